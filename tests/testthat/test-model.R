d <- toy()
m <- fit(d)

test_that("new data is matched by name, and rows stay aligned", {
  expected <- predict(m, d)
  expect_identical(predict(m, d[4:1]), expected)
  expect_identical(predict(m), expected)
  expect_identical(predict(m, d[7, ]), expected[7])
  expect_identical(predict(m, d[0, ]), numeric())
  expect_error(predict(m, d[-1]), "no column `a`", class = "selfx_error_column")
  expect_error(predict(m, new_data = d), "new_data", class = "selfx_error_argument")
  d$a[3] <- NA
  expect_identical(predict(m, d), replace(expected, 3, NA))
  d$b[5] <- Inf
  expect_warning(predicted <- predict(m, d), "`b` is infinite in row 5")
  expect_identical(predicted, replace(expected, c(3, 5), NA))
})

test_that("a saved model of each family predicts identically in a new process", {
  models <- lapply(setdiff(all_entries$switch, "baseline"), function(switch) {
    fit(d, runOPC = setNames(list(TRUE), switch))
  })
  path <- withr::local_tempfile()
  saveRDS(models, path)
  reloaded <- callr::r(function(path, d) {
    loadNamespace("selfX")
    lapply(readRDS(path), predict, d)
  }, list(path, d))
  expect_identical(reloaded, lapply(models, predict, d))
})

test_that("a damaged model is an error", {
  forest <- fit(d, runOPC = list(runRF = TRUE))
  damage <- function(part, value) {
    forest$members[[1]]$pipeline$state[[part]] <- value
    expect_error(predict(forest, d), "`members`", class = "selfx_error_damaged")
    # The core checks what it gets too.
    expect_error(predict(sealed(forest), d), "damaged", class = "selfx_error_damaged")
  }
  state <- forest$members[[1]]$pipeline$state
  damage("left", 0L * state$left)
  damage("left", state$left + 1000000L)
  damage("input", -state$input)
  damage("value", state$value[-1])
  damage("value", "50% %s%s%n")
  damage("sizes", NULL)
  expect_error(predict(replace(m, "members", list(list())), d), class = "selfx_error_damaged")
  expect_error(predict(structure(1, class = "selfx_model"), d), class = "selfx_error_damaged")
  expect_error(predict(replace(m, "format_version", 99L), d), class = "selfx_error_version")
})

test_that("a model describes and plots itself", {
  expect_output(print(m), "40 rows in 5 random folds")
  expect_output(print(summary(m)), "RMSE\\sis\\s9.%")
  expect_draws(m)
  expect_draws(m, type = "predictions")
  expect_equal(autoplot(m, "predictions")$data$predicted, fitted(m, "cv"))
})

test_that("tidy, glance and augment give data frames", {
  expect_identical(tidy(m), m$leaderboard)
  expect_equal(glance(m)[c("RMSE", "nobs")], data.frame(RMSE = m$metrics[["RMSE"]], nobs = 40))
  expect_equal(augment(m)$.resid, residuals(m))
  expect_equal(augment(m, d)$.cv_fitted, fitted(m, "cv"))
  new <- augment(m, newdata = tibble::as_tibble(d[1:3]))
  expect_s3_class(new, "tbl_df")
  expect_named(new, c("a", "b", "c", ".fitted", ".status"))
})
