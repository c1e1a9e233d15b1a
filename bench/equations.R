# How many of the laws equation.discovery() recovers from 300 rows and one irrelevant column:
# Rscript bench/equations.R [additive|relative] [SEED] [LAWS.R]

source("bench/common.R")
args <- commandArgs(trailingOnly = TRUE)
args <- replace(c("additive", "1", "bench/laws.R"), seq_along(args), args)
source(args[3])

# `widening` 2 doubles the width of each range, upwards.
draw <- function(law, n, widening) {
  ranges <- c(law$ranges, list(other = c(1, 10)))
  d <- data.frame(lapply(ranges, function(r) runif(n, r[1], r[1] + widening * diff(r))))
  cbind(d, y = eval(law$formula, d))
}

results <- vapply(names(laws), FUN.VALUE = numeric(2), function(name) {
  set.seed(as.integer(args[2]) * 100 + match(name, names(laws)))
  train <- draw(laws[[name]], 300, 1)
  train$y <- train$y + 0.01 * rnorm(300) * if (args[1] == "relative") train$y else sd(train$y)
  fit <- timed(
    function() equation.discovery(train, setdiff(names(train), "y"), "y", threads = 2), 1
  )
  far <- draw(laws[[name]], 2000, 2)
  error <- rmse(far$y, suppressWarnings(predict(fit$value, far))) / sd(far$y)
  text <- fit$value$front$equation[fit$value$chosen]
  cat(sprintf("%-18s %6.2f%% %4.1f s  %s\n", name, 100 * error, fit$seconds, text))
  c(isTRUE(error < 0.02), fit$seconds)
})
cat(
  sprintf(
    "%d of %d recovered, the slowest in %.1f s\n", sum(results[1, ]), length(laws),
    max(results[2, ])
  )
)
