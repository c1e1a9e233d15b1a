# The error that selfx() reports, over its error on fresh rows:
# Rscript bench/honesty.R [EFFORT] [SEEDS] [KIND ...]

source("bench/common.R")
arguments <- commandArgs(trailingOnly = TRUE)
effort <- c(arguments, "quick")[1]
seeds <- as.integer(c(arguments[-1], 20)[1])

autoregressive <- function(n, phi) {
  as.numeric(stats::filter(rnorm(n + 500), phi, "recursive"))[-(1:500)] * sqrt(1 - phi^2)
}

response <- function(x) {
  2 * x[, 1] + sin(2 * x[, 2]) + 0.5 * x[, 1] * x[, 3]
}

independent <- function(n) {
  x <- matrix(rnorm(4 * n), n)
  data.frame(x, y = response(x) + rnorm(n))
}

# Each of `n / size` units gives `size` rows, shuffled. They differ by `blur` in their inputs, and
# by `noise` in their target.
repeated <- function(size, blur, noise) {
  function(n) {
    d <- independent(ceiling(n / size))
    d <- d[sample(rep(seq_len(nrow(d)), size), n), ]
    d + cbind(matrix(rnorm(4 * n, sd = blur), n), rnorm(n, sd = noise))
  }
}

series <- function(n, phi = 0.8) {
  x <- vapply(1:4, function(j) autoregressive(n, phi), numeric(n))
  data.frame(x, y = response(x) + autoregressive(n, phi))
}

# One row in `every` is a sample, and the others lie on straight lines between them.
sparse_lab <- function(n) {
  every <- if (n < 100) 3 else 10
  d <- series(n)
  samples <- seq(1, n, every)
  transform(d, y = approx(samples, d$y[samples], seq_len(n), rule = 2)$y)
}

# For each kind, how to make the training rows and the fresh ones.
kinds <- list(
  independent = list(independent, independent),
  copies = list(repeated(3, 0, 0), independent),
  replicates = rep(list(repeated(3, 0.02, 0.2)), 2),
  batches = list(function(n) repeated(if (n < 100) 5 else 15, 0.1, 0.3)(n), repeated(5, 0.1, 0.3)),
  loose_batches = list(
    function(n) repeated(if (n < 100) 5 else 10, 0.25, 0.1)(n), repeated(5, 0.25, 0.1)
  ),
  autocorrelated = list(series, series),
  sparse_lab = list(sparse_lab, series),
  slow_series = rep(list(function(n) series(n, 0.95)), 2)
)

ratio <- function(seed, kind, rows) {
  set.seed(seed)
  model <- suppressWarnings(suppressMessages(selfx(y ~ ., kind[[1]](rows), effort = effort)))
  fresh <- kind[[2]](5000)
  model$metrics[["RMSE"]] / rmse(fresh$y, suppressMessages(predict(model, fresh)))
}

for (name in if (length(arguments) > 2) arguments[-(1:2)] else names(kinds)) {
  for (rows in c(50, 500, 5000)) {
    count <- ceiling(seeds * c(`50` = 3, `500` = 1, `5000` = 0.3)[[as.character(rows)]])
    ratios <- vapply(seq_len(count), ratio, 0, kinds[[name]], rows)
    cat(sprintf(
      "%-15s %5d rows, %3d seeds: median %.2f, quartiles %.2f to %.2f\n",
      name, rows, count, median(ratios), quantile(ratios, 0.25), quantile(ratios, 0.75)
    ))
  }
}
