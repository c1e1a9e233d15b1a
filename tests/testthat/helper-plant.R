# A mixer whose target is linear in its inputs, with an error of 0.5.
mixer <- function(n = 150, seed = 1) {
  set.seed(seed)
  d <- data.frame(
    flow = round(runif(n, 800, 2400)), temp = round(rnorm(n, 5, 8), 2),
    conc = round(runif(n, 0, 0.2), 3), pump = sample(0:1, n, TRUE)
  )
  d$y <- d$flow / 100 + d$temp / 2 + 40 * d$conc + 4 * d$pump + rnorm(n, sd = 0.5)
  d
}

# What selfx() would learn from: its `design`, `inputs`, `y`, `audit` and `steps`.
prepare <- function(d, formula = y ~ ., ...) {
  table <- as_table(d)
  config <- list(repairs = new_repairs(..., table = table), threads = 1)
  learn_design(formula, table, quietly(read_training(list(formula), table, config)))
}

# The kind and the action of each finding.
actions <- function(d, formula = y ~ ., ...) {
  audit <- data.audit(d, formula, ...)
  paste(audit$kind, audit$action)
}

expect_read_as <- function(messy, clean) {
  testthat::expect_equal(prepare(messy)[c("inputs", "y")], prepare(clean)[c("inputs", "y")])
}

# Units of `size` rows that share their inputs up to `blur`, and all of their error.
batches <- function(count, size, blur = 0.05, seed = 1) {
  set.seed(seed)
  unit <- rep(seq_len(count), each = size)
  own <- matrix(rnorm(4 * count), count)[unit, ]
  structure(unit = unit, data.frame(
    own[, 1:3] + rnorm(3 * length(unit), sd = blur),
    y = own[, 1] + own[, 4] + rnorm(length(unit), sd = blur)
  ))
}

expect_together <- function(folds, unit) {
  testthat::expect_gt(mean(tapply(folds, unit, function(own) all(own == own[1]))), 0.9)
}
