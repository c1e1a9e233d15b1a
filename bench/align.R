# signals.align() on 10 million readings of 200 tags, beside data.table: Rscript bench/align.R

source("bench/common.R")
set.seed(1)
data.table::setDTthreads(2)

readings <- data.frame(
  t = .POSIXct(1.7e9 + rep(60 * 1:50000, each = 200) + round(runif(1e7, -5, 5), 3), "UTC"),
  tag = paste0("tag", 1:200), value = round(rnorm(1e7), 5)
)
aligned <- function(d, every = "1 min", ...) {
  function() signals.align(d, "t", every, "tag", "value", tz = "UTC", threads = 2, ...)
}
grid <- suppressMessages(aligned(readings)())$time
rolling_join <- function() {
  wanted <- data.table::CJ(tag = unique(readings$tag), t = grid)
  joined <- data.table::as.data.table(readings)[wanted, on = c("tag", "t"), roll = 210]
  matrix(joined$value, length(grid))
}
memory <- extra_memory(aligned(readings))[["extra"]] / (as.double(object.size(readings)) / 2^20)
last <- timed(aligned(readings), 5)
report_ratio(
  "Beside a rolling join", last, timed(rolling_join), sprintf("memory %.1f of the input", memory)
)
for (every in c("1 min", "10 min")) {
  times <- lapply(c("mean", "last"), function(summary) {
    timed(aligned(readings, every, summary = summary), 5)
  })
  cat(sprintf(
    "Means in steps of %s take %.2f times as long as \"last\"\n", every,
    times[[1]]$seconds / times[[2]]$seconds
  ))
}

file <- tempfile(fileext = ".csv")
seconds <- as.double(readings$t)
for (stamps in list(`whole seconds` = round(seconds), milliseconds = seconds)) {
  data.table::fwrite(transform(readings, t = .POSIXct(stamps, "UTC")), file)
  # R collects its garbage more slowly while it holds millions of strings, so the peer goes first.
  fread <- timed(function() data.table::fread(file))
  text <- data.table::fread(file, colClasses = c(t = "character"))
  cat(sprintf(
    "With %s different stamps as text: %.2f times as long as fread() (%.2f s)\n",
    format(data.table::uniqueN(text$t), big.mark = ","),
    timed(aligned(text))$seconds / fread$seconds, fread$seconds
  ))
  rm(text)
  gc()
}
unlink(file)
