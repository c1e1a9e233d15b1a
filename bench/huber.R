# What the Huber loss gains where the noise has heavy tails, and what it costs where it has not:
# Rscript bench/huber.R [EFFORT] [ROWS]
#
# The error is the RMSE against the true mean on fresh rows, and the bias is the mean of that error
# in the low and the high third of the predictions and over all, in percent of the true mean.

source("bench/common.R")
arguments <- commandArgs(trailingOnly = TRUE)
effort <- c(arguments, "normal")[1]
rows <- as.integer(c(arguments[-1], 600)[1])

# Each adds noise of mean 0.
noises <- list(
  normal = function(mean) rnorm(length(mean)),
  `Student's t, 3 df` = function(mean) rt(length(mean), 3),
  `Student's t, 2 df` = function(mean) rt(length(mean), 2),
  `2% gross errors` = function(mean) rnorm(length(mean), sd = 1 + 14 * (runif(mean) < 0.02)),
  `5% gross errors` = function(mean) rnorm(length(mean), sd = 1 + 14 * (runif(mean) < 0.05)),
  skewed = function(mean) 0.1 * mean * (rlnorm(length(mean), sdlog = 1.2) - exp(0.72))
)
means <- list(
  curved = function(x) {
    10 + 10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
  },
  linear = function(x) 10 + drop(x %*% seq(4, 0.4, length.out = 10))
)

# selfx() as it is, or with no loss ever promising enough to be tried.
fit <- function(train, with_huber) {
  usual <- selfX:::promising_variance
  utils::assignInNamespace("promising_variance", if (with_huber) usual else 0, "selfX")
  on.exit(utils::assignInNamespace("promising_variance", usual, "selfX"))
  suppressWarnings(suppressMessages(selfx(y ~ ., train, effort = effort)))
}

one_run <- function(seed, true_mean, noise, with_huber) {
  set.seed(seed)
  draw <- function(n) matrix(runif(10 * n), n, dimnames = list(NULL, paste0("x", 1:10)))
  x <- draw(rows)
  fresh <- draw(3000)
  train <- data.frame(x, y = true_mean(x) + noise(true_mean(x)))
  model <- NULL
  cpu_s <- cpu_seconds(model <- fit(train, with_huber))
  predicted <- suppressWarnings(predict(model, data.frame(fresh)))
  errors <- predicted - true_mean(fresh)
  third <- ceiling(3 * rank(predicted, ties.method = "first") / length(predicted))
  bias <- c(tapply(errors, third, mean)[c(1, 3)], mean(errors)) / mean(true_mean(fresh))
  c(error = sqrt(mean(errors^2)), cpu_s = cpu_s, setNames(100 * bias, c("low", "high", "all")))
}

# The first fit of a session also loads code.
invisible(one_run(1, means$linear, noises$normal, TRUE))
for (shape in names(means)) {
  for (kind in names(noises)) {
    runs <- function(with_huber) {
      rowMeans(vapply(1:3, one_run, numeric(5), means[[shape]], noises[[kind]], with_huber))
    }
    without <- runs(FALSE)
    with <- runs(TRUE)
    cat(sprintf(
      "%-7s %-18s error %.3f -> %.3f (%.2f)   CPU %.2f   bias %+.1f %+.1f %+.1f\n",
      shape, kind, without[["error"]], with[["error"]], with[["error"]] / without[["error"]],
      with[["cpu_s"]] / without[["cpu_s"]], with[["low"]], with[["high"]], with[["all"]]
    ))
  }
}
