# Lints all R code. selfX must be installed, so that lintr can tell which names exist.

folders <- c("R", "tests", "tools", "bench", "data-raw", "vignettes", "inst")
files <- list.files(folders, "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE)

# Scripts and tests also use the names that their helper files define.
helpers <- "/(helper-.*|common|scores|.*-tables|portfolio-problem|processes)[.]R$"
helpers <- grep(helpers, files, value = TRUE)
for (expression in unlist(lapply(helpers, function(file) as.list(parse(file))))) {
  if (identical(expression[[1]], as.name("<-"))) {
    assign(as.character(expression[[2]]), function(...) NULL, globalenv())
  }
}

lints <- unlist(parallel::mclapply(files, lintr::lint, mc.cores = 2), recursive = FALSE)
for (lint in lints) print(lint)
cat(length(lints), "lints in", length(files), "files\n")
quit(status = as.integer(length(lints) > 0))
