set.seed(1)
correlated <- matrix(rnorm(120 * 6), 120) %*% chol(0.5 + diag(0.5, 6))
response <- drop(correlated %*% c(2, -1, 0, 0, 0.5, 0)) + rnorm(120)
fitted_by <- function(id, ...) {
  fit_learner(id, correlated, response, options = list(...))$predict(correlated)
}

test_that("ridge solves the penalised normal equations", {
  z <- scale(correlated)
  slopes <- solve(crossprod(z) / 120 + diag(0.3, 6), crossprod(z, response) / 120)
  expect_equal(fitted_by("ridge", penalty = 0.3), drop(mean(response) + z %*% slopes))
})

test_that("PLS is least squares on the Krylov space", {
  z <- scale(correlated)
  first <- crossprod(z, response)
  scores <- z %*% cbind(first, crossprod(z) %*% first)
  expect_equal(fitted_by("pls", components = 2), unname(fitted(lm(response ~ scores))))
})

test_that("the elastic net agrees with glmnet", {
  skip_if_not_installed("glmnet")
  z <- scale(correlated)
  # glmnet rescales its ridge part by the target's root mean square.
  size <- sqrt(119 / 120)
  parts <- c(lasso = 0.05 * 0.8, ridge = 0.05 * 0.2 * size)
  peer <- glmnet::glmnet(
    z, scale(response), alpha = parts[[1]] / sum(parts), lambda = sum(parts), standardize = FALSE,
    thresh = 1e-14
  )
  expected <- mean(response) + sd(response) * drop(predict(peer, z))
  expect_equal(fitted_by("elastic_net", penalty = 0.05), expected, tolerance = 1e-6)
})

test_that("the Gaussian process is kriging with its own scales, and ignores a noise input", {
  set.seed(2)
  x <- matrix(runif(240), 80)
  y <- sin(5 * x[, 1]) + x[, 2] + rnorm(80, sd = 0.05)
  gp <- fit_learner("gp", x, y)
  r <- sqrt(5) * as.matrix(dist(t(t(scale(x)) / gp$state$scales)))
  k <- (1 + r + r^2 / 3) * exp(-r)
  expected <- mean(y) + k %*% solve(k + diag(gp$state$noise_ratio, 80), y - mean(y))
  expect_equal(gp$predict(x), as.vector(expected), tolerance = 1e-6)
  expect_equal(order(gp$state$scales), 1:3)
})

test_that("every added learner beats least squares on Friedman's function", {
  set.seed(3)
  train <- friedman(400, 6)
  test <- friedman(1000, 6)
  linear <- rmse(test$y, predict(lm(y ~ ., train), test))
  families <- c("runGP", "runGBM", "runTrees", "runNets")
  flexible <- all_entries$learner[all_entries$switch %in% families]
  for (id in flexible) {
    model <- fit_learner(id, as.matrix(train[1:6]), train$y)
    expect_lt(rmse(test$y, model$predict(as.matrix(test[1:6]))), 0.85 * linear, label = id)
  }
})

test_that("boosting agrees with LightGBM under the same settings", {
  set.seed(1)
  d <- friedman(1500, 6)
  x <- as.matrix(d[1:6])
  train <- 1:1300
  ours <- fit_learner("gbm", x[train, ], d$y[train], options = list(rounds = 150))
  peer <- golden("lightgbm.csv")$predicted
  predicted <- ours$predict(x[-train, ])
  expect_lt(rmse(peer, predicted), 0.5 * rmse(d$y[-train], peer))
  expect_equal(rmse(d$y[-train], predicted), rmse(d$y[-train], peer), tolerance = 0.05)
})

test_that("boosting stops early on noise, and an extra tree memorises its rows", {
  set.seed(4)
  x <- matrix(rnorm(3000), 600)
  y <- rnorm(600)
  expect_lt(length(fit_learner("gbm", x, y)$state$sizes), 100)
  expect_equal(fit_learner("extra_trees", x, y, options = list(trees = 1))$predict(x), y)
})

test_that("the added families run in modeling.owa only when asked", {
  added <- c("runGP", "runGBM", "runPLS", "runTrees", "runNets")
  board <- fit(toy(), runOPC = as.list(setNames(rep(TRUE, 5), added)))$leaderboard
  expected <- all_entries$learner[all_entries$switch %in% added]
  expect_setequal(board$learner[board$status == "ok"], c(expected, "mean"))
  expect_length(intersect(fit(toy())$leaderboard$learner, expected), 0)
})

test_that("ard follows MacKay's updates, also with more columns than its many rows", {
  set.seed(1)
  x <- matrix(rnorm(70 * 90), 70)
  y <- x[, 1] - x[, 2] + rnorm(70, sd = 0.3)
  standard <- function(values) scale(values) * sqrt(70 / 69)
  z <- standard(x)
  target <- c(standard(y))
  variances <- rep(0.5 / 90, 90)
  noise <- 0.5
  for (update in 0:3) {
    inverse <- solve(z %*% (variances * t(z)) + noise * diag(70))
    slopes <- variances * c(t(z) %*% inverse %*% target)
    determined <- variances * colSums(z * (inverse %*% z))
    variances <- slopes^2 / pmax(determined, 1e-9)
    noise <- sum((target - z %*% slopes)^2) / (69 - sum(determined))
  }
  member <- new_member(new_method("ard", list(updates = 3)), list(columns = 1:90))
  problem <- new_problem(new_cases(x, y), number_outcome(), new_folds(rep(1:2, 35), "given"), 1L, 1)
  fitted <- predict_members(fit_members(list(member), problem), x, 1)
  expect_equal(c(fitted), mean(y) + sd(y) * sqrt(69 / 70) * c(z %*% slopes))
})
