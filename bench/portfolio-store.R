# Stores the held-out predictions of every setting in bench/portfolio-settings.csv on many tables,
# with their CPU time, for bench/portfolio.R. It takes about 25 minutes on two cores, and goes on
# where it was stopped: Rscript bench/portfolio-store.R DATA STORE

source("bench/common.R")
source("bench/portfolio-tables.R")
source("bench/portfolio-problem.R")

store <- commandArgs(trailingOnly = TRUE)[2]
dir.create(store, showWarnings = FALSE)
settings <- read.csv("bench/portfolio-settings.csv")
sources <- c(real_sources(), simulated_sources())

# Every source gives two short tables. If it has the rows, it also gives one of middle length and a
# long one, and otherwise two more splits of all that it has.
plan_tables <- function() {
  available <- 0.75 * vapply(sources, function(source) nrow(unique(source())), 0)
  sized <- function(rows) data.frame(source = names(sources), rows = rep_len(rows, length(sources)))
  tables <- rbind(
    sized(c(50, 110, 280)), sized(c(200, 400, 80)), sized(c(700, 1600)),
    sized(5000)[available > 2500, ],
    sized(available - 1)[available < 400, ], sized(available - 2)[available < 400, ]
  )
  tables$rows <- round(pmin(tables$rows, available[tables$source]))
  unique(tables)
}

# A setting's predictions of the training rows that each fold `held_out`; and those of the test
# rows, by the folds' fits together and by a `refit` on all rows.
predictions_of <- function(item, found) {
  if (internal$set_width(found$sets[[found$set]], 1) < item$narrowest) {
    return(NULL)
  }
  problem <- found$problem
  items <- function(...) list(item)
  candidate <- internal$item_candidates(found$set, found$sets, items, found$skewed, NULL)
  fit <- function(split) {
    members <- internal$chosen_members(replace(candidate, "gain", 1), 1, found$sets, split)
    internal$fit_members(members, problem, internal$training_rows(problem)[[split + 1]], split)
  }
  predict_with <- function(members, x) internal$predict_members(members, x, 1)
  tests <- lapply(problem$folds$splits, `[[`, "test")
  fits <- held_out <- NULL
  cpu_s <- cpu_seconds({
    fits <- lapply(seq_along(tests), fit)
    held_out <- Map(predict_with, fits, lapply(tests, function(rows) {
      problem$cases$x[rows, , drop = FALSE]
    }))
  }, collect_first = FALSE)
  list(
    held_out = do.call(rbind, held_out)[order(unlist(tests)), , drop = FALSE], cpu_s = cpu_s,
    folds = Reduce(`+`, lapply(fits, predict_with, found$test$x)) / length(fits),
    refit = predict_with(fit(0), found$test$x)
  )
}

store_table <- function(source, rows) {
  file <- file.path(store, paste0(source, "-", rows, ".rds"))
  found <- search_problem(split_table(sources[[source]], rows, seed = rows))
  target <- if (found$problem$outcome$classes > 0) "classes" else "numbers"
  suited <- settings[settings$target == target, ]
  stored <- if (file.exists(file)) readRDS(file)$predictions else list()
  new <- suited[!setting_keys(suited) %in% names(stored), ]
  stored[setting_keys(new)] <- lapply(internal$as_items(new), predictions_of, found)
  found$problem$cases$x <- found$problem$cases$x[, 1, drop = FALSE]
  saveRDS(compress = FALSE, file = file, list(
    source = source, rows = rows, target = target, predictions = stored, test_y = found$test$y,
    problem = internal$core_problem(found$problem)
  ))
}

tables <- plan_tables()
results <- parallel::mcmapply(
  store_table, tables$source, tables$rows, mc.cores = 2, mc.preschedule = FALSE, SIMPLIFY = FALSE
)
print(Filter(length, results))
