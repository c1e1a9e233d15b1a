# What the benchmarks share. Each is run from the repository's root, against the installed package.

library(selfX)

# A file in the data folder, which is the script's first argument.
data_file <- function(...) {
  folder <- commandArgs(trailingOnly = TRUE)[1]
  if (is.na(folder)) stop("Give the data folder as the first argument.")
  file.path(folder, ...)
}

friedman <- function(n, p = 10) {
  x <- matrix(runif(n * p), n, dimnames = list(NULL, paste0("x", seq_len(p))))
  y <- 10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
  list(x = x, y = y + rnorm(n))
}

friedman_table <- function(n, p = 10) {
  drawn <- friedman(n, p)
  data.frame(drawn$x, y = drawn$y)
}

rmse <- function(observed, predicted) {
  sqrt(mean((observed - predicted)^2))
}

# The median wall time of `work()`, and its last value.
timed <- function(work, times = 3) {
  seconds <- numeric(times)
  for (i in seq_len(times)) {
    seconds[i] <- system.time(value <- suppressMessages(work()))[["elapsed"]]
  }
  list(seconds = median(seconds), value = value)
}

report_ratio <- function(name, ours, peer, remark = "") {
  cat(sprintf(
    "%-30s selfX %7.3f s   peer %8.3f s   %6.1f times faster   %s\n",
    name, ours$seconds, peer$seconds, peer$seconds / ours$seconds, remark
  ))
}

# The growth of this process's peak memory during `work()`, in MB. Linux only.
extra_memory <- function(work) {
  field <- function(name) {
    as.numeric(gsub("\\D", "", grep(name, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- field("VmRSS")
  suppressMessages(work())
  c(extra = field("VmHWM") - before, peak = field("VmHWM"))
}

# For fitting one learner to the `x` and `y` of `cases`, without the search around it.
bare_problem <- function(cases, seed = sample.int(1e6, 1), threads = 1) {
  folds <- selfX:::new_folds(rep_len(1:2, length(cases$y)), "given")
  cases <- selfX:::new_cases(cases$x, cases$y)
  selfX:::new_problem(cases, selfX:::number_outcome(), folds, seed, threads)
}

cpu_seconds <- function(code, collect_first = TRUE) {
  sum(system.time(code, collect_first)[c("user.self", "sys.self")])
}

# Prints the `error(model, test)` of selfx() on each table of a suite, beside the best peer's. The
# script's second argument is the effort, and any others name the tables.
run_suite <- function(suite, error, prepare = identity) {
  arguments <- commandArgs(trailingOnly = TRUE)
  effort <- c(arguments[-1], "normal")[1]
  peers <- read.csv(data_file(paste0(suite, "-peers.csv")))
  if (length(arguments) > 2) peers <- peers[peers$dataset %in% arguments, ]
  scored <- setdiff(names(peers), c("dataset", "folds", "autogluon_cpu_s"))
  one_fold <- function(k, d) {
    set.seed(k)
    train <- d[sample(which(d$fold != k)), names(d) != "fold"]
    model <- NULL
    cpu_s <- cpu_seconds(model <- suppressMessages(selfx(y ~ ., train, effort = effort)))
    found <- suppressWarnings(suppressMessages(error(model, d[d$fold == k, ])))
    c(error = found, reported = model$metrics[[selfX:::error_name(model$outcome)]], cpu_s = cpu_s)
  }
  scores <- t(mapply(peers$dataset, peers$folds, FUN = function(name, folds) {
    d <- prepare(read.csv(data_file(suite, paste0(name, ".csv"))))
    rowMeans(vapply(seq_len(folds), one_fold, numeric(3), d))
  }))
  ratio <- scores[, "error"] / apply(peers[scored], 1, min, na.rm = TRUE)
  print(round(cbind(scores, ratio, autogluon_cpu_s = peers$autogluon_cpu_s), 3))
  cat(sprintf(
    "%s: error / best peer %.3f (worst %.3f), reported / error %.3f, CPU 1/%.1f of AutoGluon's\n",
    effort, exp(mean(log(ratio))), max(ratio), exp(mean(log(scores[, 2] / scores[, 1]))),
    sum(peers$autogluon_cpu_s) / sum(scores[, "cpu_s"])
  ))
}

# The numbers that a Python peer prints. It gets a file of the `numbers`, and then the `arguments`.
python_peer <- function(script, numbers, arguments) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(as.double(numbers), file)
  # R's library path would make Python load another Python's library.
  said <- system2(
    ".build/python/bin/python", c(script, file, arguments), TRUE, env = "LD_LIBRARY_PATH="
  )
  scan(text = said, quiet = TRUE)
}
