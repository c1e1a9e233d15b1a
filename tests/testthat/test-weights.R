weighted <- transform(toy(120), w = rep(1:4, 30))
weighted$y <- weighted$y + (weighted$w == 1) * weighted$c

test_that("for least squares, whole weights are repeated rows", {
  expected <- unname(predict(lm(y ~ a + b + c, weighted, weights = w), weighted))
  model <- auto(weighted, weights = "w", learners = "lm")
  expect_equal(predict(model, weighted[1:3]), expected)
  repeated <- weighted[rep(1:120, weighted$w), 1:4]
  expect_equal(predict(auto(repeated, learners = "lm"), weighted), expected)
  expect_equal(model$metrics[["RMSE"]], sqrt(weighted.mean(residuals(model, "cv")^2, weighted$w)))
})

test_that("only the weights' ratios count, and a weight of 0 leaves a row out", {
  predictions <- function(d, ...) guess(auto(d, ...), weighted)
  expect_identical(
    predictions(transform(weighted, w = w * 1e7 / 3), weights = "w"),
    predictions(weighted, weights = "w")
  )
  expect_identical(
    predictions(transform(weighted, w = 7), weights = "w"), predictions(weighted[1:4])
  )
  spoiled <- transform(weighted, y = y + 50 * (w == 1), w = 1 * (w > 1))
  expect_equal(predictions(spoiled, weights = "w"), predictions(weighted[weighted$w > 1, 1:4]))
})

test_that("bad weights are named", {
  for (bad in c(NA, -1, Inf)) {
    d <- transform(weighted, w = replace(w, 7, bad))
    expect_error(auto(d, weights = "w"), "`w`.*row 7", class = "selfx_error_weights")
  }
  expect_error(auto(weighted, y ~ a + w, weights = "w"), "`w`", class = "selfx_error_column")
})

test_that("weights count for classes, in learners without any, and in maintenance", {
  set.seed(1)
  d <- data.frame(a = rnorm(600), y = runif(600) < 0.5)
  p <- guess(suppressWarnings(auto(transform(d, w = 1 + 3 * y), weights = "w")), d, type = "prob")
  expect_equal(mean(p[, "TRUE"]), 0.8, tolerance = 0.05)
  d <- data.frame(a = rnorm(300), w = c(20, 1))
  d$y <- ifelse(d$w > 1, d$a, -d$a) + rnorm(300, sd = 0.1)
  model <- auto(d, weights = "w", learners = "svm_default")
  expect_lt(rmse(guess(model, d), d$a), 0.35)
  later <- transform(d, a = a + 0.001)
  expect_equal(model.health(model, later)$status, "ok")
  expect_length(maintain(model, later)$kept$weights, 600)
})

test_that("weights may be named without quotes, and a column of them is no input", {
  d <- transform(toy(60), w = 1 + y^2)
  expected <- coef(lm(y ~ a + b + c, d, weights = w))
  expect_equal(coef(quietly(selfx(y ~ ., d, weights = w, learners = "lm"))), expected)
  expect_equal(coef(auto(d, weights = d$w, learners = "lm")), expected)
  expect_equal(coef(quietly(selfx(y ~ . - w, d, weights = 1 + y^2, learners = "lm"))), expected)
  expect_error(selfx(y ~ ., d, time = stamp), "stamp", class = "selfx_error")
})

test_that("intervals follow the rows that count", {
  set.seed(1)
  d <- data.frame(a = runif(400, 0, 10), w = c(1e-6, 1))
  d$y <- d$a + rnorm(400, sd = ifelse(d$w < 1, 10, 0.5))
  ends <- predict(auto(d, y ~ a, weights = "w"), data.frame(a = 5), interval = "prediction")
  expect_equal(diff(unname(ends[1, 2:3])), 2 * qnorm(0.95) * 0.5, tolerance = 0.25)
})

test_that("whole weights on rows with equal inputs are counts", {
  p <- plogis(1:8 - 4.5)
  d <- data.frame(a = 1:8, y = rep(c("bad", "ok"), each = 8), n = round(400 * c(p, 1 - p)))
  model <- auto(d, y ~ a, weights = "n")
  expect_lt(max(abs(guess(model, d[1:8, ], type = "prob")[, "bad"] - p)), 0.04)
  entropy <- -mean(p * log(p) + (1 - p) * log(1 - p))
  expect_equal(model$metrics[["log_loss"]], entropy, tolerance = 0.05)
  expect_equal(model$rows, 1:16)
  expect_equal(fitted(model), guess(model, d))
  expect_equal(rowSums(summary(model)$confusion), c(bad = 1600, ok = 1600), tolerance = 0.01)
  expect_output(print(model), "3,200 rows in 5")
})

test_that("a table of four cells is enough, and counts in the millions are not written out", {
  d <- data.frame(line = c("A", "B"), y = rep(c("scrap", "good"), each = 2), n = c(30, 10, 70, 90))
  for (factor in c(2, 1e6)) {
    model <- auto(transform(d, n = factor * n), weights = "n", learners = "logistic")
    expect_equal(guess(model, d[1:2, ], type = "prob")[, "scrap"], c(0.3, 0.1), tolerance = 0.1)
  }
})
