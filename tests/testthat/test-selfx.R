test_that("selfx beats least squares, and reports about the error that it then makes", {
  set.seed(1)
  train <- friedman(300, 6)
  test <- friedman(2000, 6)
  m <- auto(train)
  error <- rmse(test$y, predict(m, test))
  expect_lt(error, 0.55 * rmse(test$y, predict(lm(y ~ ., train), test)))
  expect_equal(m$metrics[["RMSE"]], error, tolerance = 0.15)
  expect_equal(m$leaderboard$RMSE[1], rmse(train$y, fitted(m, type = "cv")))
  # The training rows flatter it, and must not be what is reported.
  expect_lt(rmse(train$y, fitted(m)), 0.85 * m$metrics[["RMSE"]])
  expect_equal(m$metrics[["MAE"]], mean(abs(residuals(m, type = "cv"))))
  expect_equal(sum(m$leaderboard$weight, na.rm = TRUE), 1)
  expect_setequal(na.omit(m$leaderboard$input_set), c("all", "RELIEF", "PCA/FA"))
})

test_that("the model is made of the learners that were scored, at every effort", {
  set.seed(7)
  train <- friedman(80, 5, sd = 0.1)
  test <- friedman(1000, 5, sd = 0.1)
  for (effort in efforts) {
    expect_warning(m <- auto(train, effort = effort), NA)
    board <- m$leaderboard
    # The weights lie on learners that scored well.
    members_error <- sum(board$weight * board$RMSE, na.rm = TRUE)
    expect_lt(members_error, 2 * min(board$RMSE, na.rm = TRUE))
    expect_lt(rmse(test$y, predict(m, test)), 1.5 * m$metrics[["RMSE"]])
  }
  expect_match(board$learner, "^evolved", all = FALSE)
})

test_that("noise with many inputs is not reported as skill", {
  models <- lapply(1:6, function(seed) {
    set.seed(seed)
    suppressWarnings(auto(data.frame(matrix(rnorm(60 * 110), 60), y = rnorm(60))))
  })
  expect_gte(sum(pluck(models, "learner", "") == "mean"), 4)
  expect_lt(mean(vapply(models, function(m) m$metrics[["R2"]], 0)), 0.05)
  m <- Find(function(m) m$learner == "mean", models)
  expect_warning(warn_if_only_mean(m), class = "selfx_warning_baseline")
  expect_equal(fitted(m), rep(mean(m$observed), 60))
})

test_that("the blend finds weights that cancel errors, without the fold that it scores", {
  set.seed(3)
  y <- rnorm(200)
  e <- rnorm(200)
  choose <- function(...) {
    candidates <- lapply(list(0 * y, ...), as.matrix)
    problem <- core_problem(bare_problem(matrix(y), y, rep(1:5, 40)))
    eligible <- seq_along(candidates)[-1]
    rust(
      "choose",
      list(
        problem = problem, candidates = candidates, eligible = eligible, orness = 0.4,
        blending = "greedy"
      )
    )
  }
  expect_lt(max(abs(choose(y + e, y - 2 * e, rnorm(200))$weights - c(0, 2, 1, 0) / 3)), 0.06)
  # The second is perfect but in the first fold, which is where it would have been chosen.
  lucky <- choose(y + 0.1, y + 0.5 * (1:200 %% 5 == 1))$held_out - y
  expect_equal(lucky[1], 0.5, tolerance = 0.1)
  expect_lt(max(lucky[2:5]), 0.2)
})

test_that("a seed repeats the model on any threads, and it survives saving", {
  d <- toy(60)
  m <- auto(d, threads = 1)
  expect_identical(auto(d, threads = 2), m)
  expect_identical(predict(unserialize(serialize(m, NULL)), d), predict(m, d))
  m$design$features$input[1] <- 99L
  expect_error(predict(m, d), class = "selfx_error_damaged")
})

test_that("groups stay in one fold, which exposes a batch effect", {
  set.seed(4)
  batch <- rep(1:20, each = 6)
  d <- data.frame(batch, a = rnorm(120), level = rnorm(20)[batch])
  d$y <- 2 * d$a + rnorm(20)[batch] + rnorm(120, sd = 0.05)
  m <- auto(d, group = "batch")
  expect_true(all(tapply(m$folds, batch, sd) == 0))
  expect_false("batch" %in% m$features)
  expect_gt(m$metrics[["RMSE"]], 0.5)
})

test_that("outliers are replaced where they are faults, and kept where they are real", {
  d <- toy(150)
  d$c <- rexp(150)^2
  d$y <- d$y + d$c
  d$a[c(10, 70, 140)] <- c(4121.3, 6557.9, 3800.4)
  expect_match(auto(d)$steps, "outliers of `a` for missing", all = FALSE)
})

test_that("the summary says what was done, what won and what to expect", {
  d <- toy(60)
  d$a[3] <- NA
  text <- paste(capture.output(summary(auto(d))), collapse = " ")
  expect_match(text, "Filled the gaps in `a`.*off by.*always predicting the mean")
})

test_that("bad arguments are named", {
  d <- toy()
  expect_error(selfx("y", d), "`formula`", class = "selfx_error_argument")
  expect_error(selfx(y ~ ., d, effort = "max"), "`effort`", class = "selfx_error_argument")
  expect_error(selfx(y ~ ., d, group = "lot"), "`lot`", class = "selfx_error_column")
  expect_error(selfx(y ~ ., d[1:5, ]), "At least 8 rows", class = "selfx_error_rows")
  expect_error(selfx(t ~ ., series()), "`t`", class = "selfx_error_type")
  expect_error(selfx(y ~ 1, d), "No input", class = "selfx_error_column")
})
