true_mean <- function(d) {
  10 + 6 * d$a + 4 * sin(5 * d$b) + 5 * d$a * d$c
}

noisy_rows <- function(n, seed, noise = function(mean) 0) {
  set.seed(seed)
  d <- data.frame(a = runif(n), b = runif(n), c = runif(n), e = runif(n))
  d$y <- true_mean(d) + noise(true_mean(d))
  d
}

gross_errors <- function(mean) rnorm(length(mean), sd = ifelse(runif(mean) < 0.05, 10, 0.3))
skewed_noise <- function(mean) 0.15 * mean * (rlnorm(length(mean)) - exp(0.5))

huber_weight <- function(model) {
  sum(vapply(model$members, function(member) member$weight * !is.null(member$method$loss), 0))
}

fit_with_loss <- function(learner, d, loss = "huber", weights = NULL) {
  method <- c(new_method(learner), loss = loss)
  problem <- bare_problem(as.matrix(d[1:4]), d$y)
  problem$cases$weights <- weights
  fit_members(list(new_member(method, list(columns = 1:4))), problem)
}

predict_rows <- function(members, d) predict_members(members, as.matrix(d[1:4]), 1)[, 1]

test_that("a linear fit with the Huber loss solves the equations of Huber's Proposal 2", {
  d <- noisy_rows(300, 1, gross_errors)
  weights <- rep(c(1, 2, 3), 100)
  # Reweighted least squares, with the scale's equation solved beside it.
  fitted <- lm(y ~ ., d, weights = weights)
  scale <- 1
  beta <- integrate(function(u) pmin(u^2, 1.345^2) * dnorm(u), -Inf, Inf)$value
  for (round in 1:200) {
    errors <- residuals(fitted)
    scale <- sqrt(weighted.mean(pmin(errors^2, (1.345 * scale)^2), weights) / beta)
    heed <- weights * pmin(1, 1.345 * scale / abs(errors))
    fitted <- lm(y ~ a + b + c + e, d, weights = heed)
  }
  slopes <- fit_with_loss("lm", d, weights = weights)[[1]]$pipeline$state$slopes
  expect_equal(slopes, unname(coef(fitted)[-1]), tolerance = 1e-3)
})

test_that("boosting and networks with the Huber loss resist gross errors", {
  d <- noisy_rows(500, 1, gross_errors)
  fresh <- noisy_rows(1000, 2)
  for (learner in c("gbm", "nets", "dense")) {
    error <- function(loss) rmse(fresh$y, predict_rows(fit_with_loss(learner, d, loss), fresh))
    expect_lt(error("huber"), 0.7 * error(NULL), label = learner)
  }
})

test_that("a learner or a target that cannot take a loss refuses it", {
  d <- noisy_rows(50, 1)
  expect_error(fit_with_loss("gp", d), "loss", class = "selfx_error")
  expect_error(fit_with_loss("gbm", d, "log_loss"), "loss", class = "selfx_error")
})

test_that("with skewed noise, predictions are means over all and in the low and high thirds", {
  d <- noisy_rows(6000, 1, skewed_noise)
  fresh <- noisy_rows(3000, 2)
  bias <- function(predicted) {
    third <- ceiling(3 * rank(predicted, ties.method = "first") / length(predicted))
    by_third <- tapply(predicted, third, sum) / tapply(fresh$y, third, sum)
    c(mean(predicted) / mean(fresh$y), by_third) - 1
  }
  for (learner in c("ridge", "gbm", "nets", "dense")) {
    members <- fit_with_loss(learner, d)
    expect_lt(max(abs(bias(predict_rows(members, fresh)))), 0.02, label = learner)
    members[[1]]$pipeline$correction[c("shift", "slope")] <- 0
    expect_lt(bias(predict_rows(members, fresh))[1], -0.035, label = learner)
  }
  model <- auto(d)
  expect_gt(huber_weight(model), 0)
  expect_lt(max(abs(bias(predict(model, fresh)))), 0.02)
})

test_that("selfx() keeps the Huber loss where it helps, says so, and refits it", {
  d <- noisy_rows(600, 4, gross_errors)
  fresh <- noisy_rows(1000, 2)
  model <- auto(d)
  expect_gt(huber_weight(model), 0.5)
  expect_match(model$steps, "Huber loss", all = FALSE)
  expect_match(model$leaderboard$learner, "(Huber loss)", fixed = TRUE, all = FALSE)

  later <- noisy_rows(600, 3, gross_errors)
  later$y <- later$y + 8 * (later$a - 0.5)
  maintained <- suppressMessages(model.maintain(model, later, trust = TRUE))
  expect_true(maintained$history$action %in% c("refit", "search"))
  expect_gt(huber_weight(maintained), 0.5)
  moved <- fresh$y + 8 * (fresh$a - 0.5)
  expect_lt(rmse(moved, predict(maintained, fresh)), 0.7 * rmse(moved, predict(model, fresh)))

  usual <- promising_variance
  withr::defer(utils::assignInNamespace("promising_variance", usual, "selfX"))
  utils::assignInNamespace("promising_variance", 0, "selfX")
  expect_lt(rmse(fresh$y, predict(model, fresh)), 0.7 * rmse(fresh$y, predict(auto(d), fresh)))
})

test_that("it is also tried on a long table", {
  skip_on_cran()
  expect_gt(huber_weight(auto(noisy_rows(21000, 1, gross_errors))), 0.5)
})

test_that("it is not tried on normal noise, nor for linear learners alone", {
  normal <- auto(noisy_rows(400, 1, function(mean) rnorm(length(mean))))
  expect_no_match(normal$leaderboard$learner, "Huber")
  d <- noisy_rows(400, 1, gross_errors)
  expect_equal(coef(auto(d, learners = "lm")), coef(lm(y ~ ., d)))
})

test_that("a few huge errors do not hide a plain gain over the mean, nor fake one", {
  d <- noisy_rows(
    400, 1, function(mean) rnorm(length(mean), sd = ifelse(runif(mean) < 0.03, 100, 0.3))
  )
  expect_false(auto(d)$learner == "mean")
  learners <- vapply(1:6, FUN.VALUE = "", function(seed) {
    set.seed(seed)
    noise <- data.frame(a = rnorm(200), b = rnorm(200), y = rlnorm(200, sdlog = 1.5))
    suppressWarnings(auto(noise))$learner
  })
  expect_gte(sum(learners == "mean"), 5)
})
