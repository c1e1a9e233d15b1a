test_that("batches and replicates stay together in any order, with or without an id", {
  for (shape in list(c(30, 15, 0.05), c(60, 3, 0.02), c(60, 5, 0))) {
    d <- batches(shape[1], shape[2], shape[3])
    unit <- attr(d, "unit")
    for (rows in list(seq_along(unit), sample(length(unit)))) {
      for (table in list(d, cbind(d, batch = paste0("B", unit)))) {
        m <- fit(table[rows, ], names(d)[1:3], runOPC = only_lm)
        expect_together(m$folds, unit[rows])
        expect_output(print(m), "keep\\s+together\\s+the")
      }
    }
  }
})

test_that("the error is that on new batches, and their id is no input", {
  d <- batches(40, 10)
  m <- auto(cbind(d, lot = attr(d, "unit")))
  fresh <- batches(400, 1, seed = 2)
  expect_equal(m$metrics[["RMSE"]], rmse(fresh$y, guess(m, fresh)), tolerance = 0.25)
  expect_match(m$steps, "Left out `lot`", all = FALSE)
  expect_output(print(m), "40\\s+batches,\\s+by\\s+`lot`")
})

test_that("independent rows get random folds, also when coarse, skewed or in grades", {
  for (seed in 1:15) {
    set.seed(seed)
    n <- sample(c(30, 100, 600), 1)
    d <- data.frame(
      a = round(rnorm(n), seed %% 3), b = rlnorm(n, 0, 2), batch_size = sample(5, n, TRUE),
      grade = sample(letters[1:10], n, TRUE)
    )
    d$y <- d$a + match(d$grade, letters) + rnorm(n)
    prepared <- add_units(prepare(d), d, 1)
    expect_null(prepared$units$finding)
    expect_true("grade" %in% design_columns(prepared$design))
  }
})

test_that("selfx() takes its folds as modeling.owa() does", {
  d <- toy(60)
  expect_equal(auto(d, folds = "blocked")$folds, rep(1:10, each = 6))
  expect_equal(auto(d, folds = rep(1:3, 20))$folds, rep(1:3, 20))
  expect_equal(auto(batches(20, 3), folds = "random")$fold_scheme, "random")
  expect_error(
    auto(d, folds = "random", lags = 2), "`folds` cannot", class = "selfx_error_argument"
  )
})

test_that("the reported error is pooled over the held-out rows", {
  d <- toy(23)
  for (m in list(auto(d), fit(d, runOPC = only_lm))) {
    errors <- residuals(m, type = "cv")
    expect_equal(m$metrics[c("RMSE", "MAE")], c(RMSE = rmse(errors, 0), MAE = mean(abs(errors))))
  }
  expect_equal(m$leaderboard$RMSE[1], mean(tapply(errors, m$folds, rmse, 0)))
})

test_that("a serial number tells batches under any name, and a setting in whole numbers does not", {
  set.seed(1)
  order <- sample(rep(1:30, 10))
  d <- data.frame(matrix(rnorm(90), 30)[order, ] + rnorm(900, sd = 0.3), work_order = 4000 + order)
  m <- auto(transform(d, y = X1 + rnorm(30)[order] + rnorm(300, sd = 0.1)))
  expect_false("work_order" %in% m$features)
  expect_gt(m$metrics[["RMSE"]], 0.6)
  m <- auto(transform(d, y = sin(work_order / 4) + rnorm(300, sd = 0.1)))
  expect_true("work_order" %in% m$features)
})
