test_that("many labels are learned as well as by a model made by hand", {
  set.seed(1)
  label <- sample(150, 3500, TRUE)
  d <- data.frame(label = paste0("L", label), a = runif(3500))
  d$y <- rnorm(150, sd = 2)[label] + 2 * sin(6 * d$a) + rnorm(3500, sd = 0.3)
  train <- d[1:1500, ]
  by_hand <- predict(lm(y ~ label + sin(6 * a), train), d[-(1:1500), ])
  expect_lt(
    rmse(guess(auto(train), d[-(1:1500), ]), d$y[-(1:1500)]), 1.2 * rmse(by_hand, d$y[-(1:1500)])
  )
  native <- new_member(
    new_method("gbm", list(depth = 1, rate = 1, rounds = 1, stop_early = 0), native = TRUE),
    list(columns = 1L, cleaning = list(fenced = integer(), coded = 1L))
  )
  x <- cbind(as.double(label))
  stump <- fit_members(list(native), bare_problem(x, label %% 2))
  expect_equal(c(predict_members(stump, x, 1)), label %% 2, tolerance = 0.01)
})

test_that("a skewed target is learned in logs, and predicted as a mean", {
  set.seed(1)
  d <- data.frame(a = rnorm(3600), b = rnorm(3600))
  mean <- exp(d$a - 0.5 * d$b)
  d$y <- mean * rlnorm(3600, -0.18, 0.6)
  model <- auto(d[1:600, ])
  expect_match(model$steps, "logarithm", all = FALSE)
  expect_equal(median(guess(model, d) / mean), 1, tolerance = 0.1)
})

test_that("the filters of a spectrum are exact on a parabola, and scatter is removed", {
  at <- 1:30
  set.seed(1)
  shape <- matrix(rnorm(150), 50)
  x <- shape %*% rbind(1, at, at^2)
  treated <- function(x, y, ...) {
    feature_set <- list(columns = at, spectrum = list(places = at, ...))
    members <- fit_members(list(new_member(new_method("lm"), feature_set)), bare_problem(x, y))
    members[[1]]$pipeline$state$centre
  }
  expect_equal(
    treated(x, x[, 1], scatter = FALSE, derivative = 0, half_width = 3)[4:27], colMeans(x)[4:27]
  )
  slopes <- mean(shape[, 2]) + 2 * at * mean(shape[, 3])
  expect_equal(
    treated(x, x[, 1], scatter = FALSE, derivative = 1, half_width = 3)[4:27], slopes[4:27]
  )
  expect_equal(
    treated(x, x[, 1], scatter = FALSE, derivative = 2, half_width = 2),
    2 * mean(shape[, 3]) + 0 * at
  )
  expect_equal(
    treated(x, x[, 1], scatter = TRUE, derivative = 0, half_width = 0), rowMeans(scale(t(x)))
  )

  shares <- proportions(matrix(runif(900, 0.5, 1.5), 300), 1)
  bands <- outer(c(15, 30, 45), 1:60, function(centre, at) exp(-((at - centre) / 7)^2))
  d <- data.frame(
    (shares %*% bands) * rlnorm(300, 0, 0.3) + rnorm(300, sd = 0.2) + rnorm(18000, sd = 1e-3)
  )
  d$y <- 100 * shares[, 1] + rnorm(300, sd = 0.2)
  model <- auto(d[1:80, ])
  expect_match(model$steps, "SNV", all = FALSE)
  expect_lt(rmse(guess(model, d[-(1:80), ]), d$y[-(1:80)]), 0.5)
  expect_lt(rmse(guess(model, transform(d[-(1:80), ], X20 = NA, X21 = NA)), d$y[-(1:80)]), 0.7)
})

test_that("a long table races on a sample, and its error is that of the model kept", {
  set.seed(1)
  d <- friedman(26000, 6)
  model <- auto(d[1:21000, ])
  expect_true("left" %in% model$standing)
  held <- !is.na(model$folds)
  expect_equal(fitted(model, "cv")[held], fitted(model)[held], tolerance = 0.01)
  error <- rmse(guess(model, d[-(1:21000), ]), d$y[-(1:21000)])
  expect_true(error < 1.1 && abs(model$metrics[["RMSE"]] / error - 1) < 0.05)
  expect_output(print(summary(model)), "1 of the random folds")
  expect_equal(model.health(model, d[21001:22000, ])$status, "ok")
  in_time <- auto(transform(d[1:21000, ], t = 1:21000, y = y > 14), time = "t")
  expect_gt(mean(guess(in_time, d[-(1:21000), ]) == (d$y[-(1:21000)] > 14)), 0.9)
})

test_that("a wide table gives the ridge regression of its columns", {
  set.seed(1)
  x <- matrix(rnorm(20 * 50), 20)
  y <- rnorm(20)
  z <- scale(x)
  expected <- mean(y) + z %*% solve(crossprod(z) + 20 * 0.3 * diag(50), crossprod(z, y - mean(y)))
  expect_equal(fit_learner("ridge", x, y, options = list(penalty = 0.3))$predict(x), c(expected))
})

test_that("Kendall's tau of a long table is that of its repeated rows", {
  set.seed(1)
  d <- data.frame(a = rnorm(300))
  d$b <- d$a + rnorm(300)
  # Each row becomes a cluster of 300 that rise together.
  long <- d[rep(1:300, each = 300), ] + 1e-12 * (1:300)
  pairs <- c(between = choose(300, 2) * 300^2, within = 300 * choose(300, 2))
  expected <- weighted.mean(c(cor(d$a, d$b, method = "kendall"), 1), pairs)
  expect_equal(test.correlation(long, "kendall")$table$estimate, expected)
})
