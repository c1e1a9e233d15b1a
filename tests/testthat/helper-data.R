# A small, nearly linear table.
toy <- function(n = 40, seed = 1) {
  set.seed(seed)
  d <- data.frame(a = rnorm(n), b = runif(n), c = rnorm(n))
  d$y <- 3 * d$a - d$b + rnorm(n, sd = 0.1)
  d
}

friedman <- function(n, p = 10, sd = 1) {
  x <- matrix(runif(n * p), n, dimnames = list(NULL, paste0("x", seq_len(p))))
  y <- 10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
  data.frame(x, y = y + rnorm(n, sd = sd))
}

ar1 <- function(n, phi) {
  shocks <- rnorm(n) * c(1, rep(sqrt(1 - phi^2), n - 1))
  as.numeric(stats::filter(shocks, phi, "recursive"))
}

rmse <- function(observed, predicted) {
  sqrt(mean((observed - predicted)^2))
}

quietly <- suppressMessages

fit <- function(d, x = setdiff(colnames(d), "y"), ..., seed = 5) {
  force(d)
  set.seed(seed)
  quietly(modeling.owa(d, x, "y", ..., quiet = TRUE))
}

only_lm <- list(runLM = TRUE)

# Draws a plot, so that faults which only show when it is rendered are caught.
expect_draws <- function(x, ...) {
  withr::local_pdf(NULL)
  testthat::expect_s3_class(testthat::expect_silent(plot(x, ...)), "ggplot")
}

auto <- function(d, formula = y ~ ., ..., effort = "quick", seed = 5) {
  force(d)
  set.seed(seed)
  quietly(selfx(formula, d, ..., effort = effort))
}

# For new rows of which some are outside, stale or filled, where that is not what is tested.
guess <- function(...) suppressWarnings(suppressMessages(predict(...)))

without_audit <- function(table) `attr<-`(table, "audit", NULL)
