same_model <- function(a, b) {
  testthat::expect_identical(a[c("leaderboard", "fitted")], b[c("leaderboard", "fitted")])
}

test_that("any column name works and comes back unchanged", {
  d <- toy()
  odd <- c("1TI-204.PV {stop()}", "flow (m\u00b3/h) 50% %s%n", "")
  m <- fit(setNames(d, c(odd, "y")))
  same_model(m, fit(d))
  expect_identical(m$features, odd)
  expect_output(print(m), "{stop()}", fixed = TRUE)
  expect_error(predict(m, d), "1TI-204.PV {stop()}", fixed = TRUE, class = "selfx_error_column")
})

test_that("every kind of table gives the same model and is left alone", {
  d <- toy()
  m <- fit(d)
  table <- data.table::as.data.table(d)
  for (other in list(tibble::as_tibble(d), table, as.matrix(d))) same_model(fit(other), m)
  expect_identical(table, data.table::as.data.table(toy()))
  expect_error(fit(as.list(d), "a"), "must be a data frame", class = "selfx_error_data")
  expect_error(fit(unname(as.matrix(d)), "a"), "column names", class = "selfx_error_data")
})

test_that("every kind of number gives the same model", {
  d <- transform(toy(), a = round(10 * a), b = as.double(b > 0.5), c = round(100 * c))
  other <- transform(d, a = as.integer(a), b = b == 1, c = bit64::as.integer64(c))
  same_model(fit(other), fit(d))
})

test_that("a large offset costs no precision", {
  d <- transform(toy(), a = round(10 * a))
  run <- list(runLM = TRUE, runSVM = TRUE, runRF = TRUE)
  shifted <- transform(d, a = as.POSIXct("2024-01-01", tz = "UTC") + a)
  expect_equal(
    fit(shifted, runOPC = run)$leaderboard$RMSE, fit(d, runOPC = run)$leaderboard$RMSE,
    tolerance = 1e-3
  )
})

test_that("empty rows are left out, and other gaps are errors that name the place", {
  d <- toy()
  padded <- d[c(1:10, NA, 11:40, NA), ]
  same_model(fit(padded), fit(d))
  for (value in c(NA, NaN, Inf, -1e300)) {
    padded$b[15] <- value
    expect_error(
      fit(padded), "`b` is .* in row 15.*outliers.missing", class = "selfx_error_missing"
    )
  }
})

test_that("numbers stored as text give the same model, and status text is a gap", {
  clean <- round(toy(), 5)
  d <- transform(clean, a = chartr(".", ",", a))
  same_model(fit(d), fit(clean))
  same_model(fit(transform(d, a = factor(a))), fit(clean))
  expect_equal(predict(fit(d), d), predict(fit(clean), clean))
  d$b[4] <- "Bad Input"
  expect_error(fit(d), "`b` is missing in row 4", class = "selfx_error_missing")
})

test_that("text is told from numbers stored as text", {
  numeric <- list(
    c("1.234,5", "12,5"), c("45%", "47.5%"), c("2.5 bar", "3 bar"), c("\u22121.5", " 2\u00a0"),
    c(rep("Shutdown", 50), 1:9), c("1", "2", "caf\xe9")
  )
  for (x in numeric) expect_equal(column_kind(x), "numeric text")
  for (x in list(c("A1", "B2"), c("01.02.2024", "02.02.2024"), factor(c(4, 6, 8)))) {
    expect_equal(column_kind(x), "category")
  }
})

test_that("categories, repeated names and absent columns are named", {
  d <- toy()
  expect_error(fit(cbind(d, g = gl(4, 10))), "`g` holds a factor", class = "selfx_error_type")
  expect_error(fit(cbind(d, g = I(as.list(1:40)))), "`g` holds a list", class = "selfx_error_type")
  expect_error(
    fit(setNames(d, c("a", "a", "c", "y"))), "`a` at positions 1 and 2",
    class = "selfx_error_duplicate"
  )
  expect_error(fit(d, "A"), "Did you mean `a`", class = "selfx_error_column")
  expect_error(fit(data.frame(a.y = "1;2"), "a"), "read.csv2", class = "selfx_error_column")
})

test_that("a table past the limits is refused", {
  wide <- matrix(0, 1, 10001, dimnames = list(NULL, 1:10001))
  expect_error(fit(wide, "1"), "10,000 columns", class = "selfx_error_limit")
})
