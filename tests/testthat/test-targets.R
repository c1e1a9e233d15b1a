qualities <- function(n, seed = 1) {
  d <- toy(n, seed)
  shared <- rnorm(n, sd = 0.5)
  d$y <- d$y + shared
  d$`z 2` <- d$c + shared + rnorm(n, sd = 0.2)
  d
}
train <- qualities(300)
train$y[1:30] <- NA
train$`z 2`[271:300] <- NA
fresh <- qualities(2000, 2)
model <- auto(train, cbind(y, `z 2`) ~ .)

test_that("each target is scored on its own rows, and predicting needs none", {
  expect_equal(glance(model)$nobs, c(270, 270))
  expect_equal(model$metrics[, "RMSE"], sqrt(colMeans(residuals(model, "cv")^2, na.rm = TRUE)))
  p <- guess(model, fresh[1:3])
  expect_true(all(colnames(p) == c("y", "z 2")) && all(sqrt(colMeans((p - fresh[4:5])^2)) < 0.6))
  intervals <- guess(model, fresh, "prediction")
  expect_equal(mean(fresh$y > intervals$y[, "lwr"] & fresh$y < intervals$y[, "upr"]), 0.9,
    tolerance = 0.06
  )
  expect_error(auto(train, cbind(y, `z 2`) ~ a + y), "`y`", class = "selfx_error_column")
  expect_error(auto(transform(train, y = y > 0), cbind(y, a) ~ .), "classes", class = "selfx_error")
})

test_that("the chance of all allows for errors that go together", {
  centre <- data.frame(a = 0, b = 0, c = 0)
  above <- lapply(as.data.frame(predict(model, centre), optional = TRUE), c, Inf)
  correlation <- 0.25 / sqrt(0.26 * 0.29)
  both <- predict(model, centre, type = "chance", spec = above)
  expect_equal(both, 0.25 + asin(correlation) / (2 * pi), tolerance = 0.15)
  expect_equal(
    predict(model, centre, type = "chance", spec = above[1]),
    predict(model$models$y, centre, type = "chance", spec = above$y)
  )
})

test_that("a rare target borrows, and its error stays honest", {
  set.seed(1)
  d <- friedman(2600, 5, 0.5)
  d$rare <- 0.5 * d$y + rnorm(2600, sd = 0.2)
  few <- transform(d[1:600, ], rare = replace(rare, -sample(600, 25), NA))
  borrowing <- auto(few, cbind(y, rare) ~ .)
  error <- rmse(guess(borrowing, d[-(1:600), ])[, "rare"], d$rare[-(1:600)])
  expect_lt(error, 0.5 * rmse(guess(auto(few, rare ~ . - y), d[-(1:600), ]), d$rare[-(1:600)]))
  expect_equal(borrowing$metrics["rare", "RMSE"] / error, 1, tolerance = 0.4)
  expect_equal(model.importance(borrowing$models$rare)$variable[1], "x4")
})

test_that("explanations, health, maintenance and the report cover each target", {
  expect_equal(subset(model.importance(model), importance > 0.3)$variable, c("a", "c"))
  expect_setequal(model.effects(model, c("a", "c"))$target, model$target)
  expect_output(print(summary(model)), "`y`.*`z 2`")
  expect_draws(model, target = "z 2", type = "predictions")
  expect_true(all(c(".fitted_y", ".resid_z 2", ".status") %in% names(augment(model, train))))
  drifted <- fresh[1:200, ]
  drifted$`z 2` <- drifted$`z 2` + 1.5
  health <- model.health(model, drifted)
  expect_equal(c(health$status, health$targets$y$status), c("degraded", "ok"))
  mended <- maintain(model, drifted)
  expect_equal(mended$history$action, c("none", "bias"))
  expect_equal(guess(mended, fresh)[, 1], guess(model, fresh)[, 1])
  page <- selfx.report(mended, withr::local_tempfile(fileext = ".html"))
  expect_match(readLines(page), "<h1>z 2</h1>", all = FALSE)
})
