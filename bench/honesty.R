# The error that selfx() reports, against its error on fresh rows: Rscript bench/honesty.R

source("bench/common.R")

simulations <- list(
  friedman = friedman_table,
  linear = function(n) {
    x <- matrix(rnorm(n * 20), n)
    data.frame(x, y = drop(x[, 1:5] %*% (5:1)) / 3 + rnorm(n))
  }
)
for (name in names(simulations)) {
  for (rows in c(100, 1000)) {
    errors <- rowMeans(vapply(seq_len(if (rows == 100) 30 else 5), function(seed) {
      set.seed(seed)
      model <- suppressMessages(selfx(y ~ ., simulations[[name]](rows)))
      fresh <- simulations[[name]](5000)
      c(model$metrics[["RMSE"]], rmse(fresh$y, predict(model, fresh)))
    }, numeric(2)))
    cat(sprintf(
      "%-9s %5d rows: reported %.3f, fresh %.3f, ratio %.3f\n",
      name, rows, errors[1], errors[2], errors[1] / errors[2]
    ))
  }
}

r2 <- vapply(1:10, function(seed) {
  set.seed(seed)
  noise <- data.frame(matrix(rnorm(100 * 200), 100), y = rnorm(100))
  suppressWarnings(suppressMessages(selfx(y ~ ., noise)))$metrics[["R2"]]
}, 0)
cat(sprintf("pure noise, 100 x 200: mean R2 %.3f, largest %.3f\n", mean(r2), max(r2)))
