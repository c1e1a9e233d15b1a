skip_if_not_installed("htmltools")

test_that("a report is one page, in which the user's names stay text", {
  d <- toy(120)
  names(d) <- c("<script>alert(1)</script>", "**b** `r stop()` {{ stop() }}", "caf\u00e9 & co", "y")
  m <- maintain(auto(d[1:80, ]), d[81:120, ])
  file <- withr::local_tempfile(fileext = ".html")
  expect_equal(quietly(selfx.report(m, file, title = "<b>")), file)
  page <- paste(readLines(file, encoding = "UTF-8"), collapse = "\n")
  expect_false(grepl("<script|<b>|<strong|src=\"[^d]|href=", page))
  for (text in c("&lt;script&gt;", "**b**", "caf\u00e9 &amp; co", "no challenger", "Leaderboard")) {
    expect_match(gsub("\\s+", " ", page), text, fixed = TRUE)
  }
  expect_length(gregexpr("data:image/png", page)[[1]], 5)
})

test_that("a report never replaces a file of another kind", {
  m <- fit(toy(), runOPC = only_lm)
  expect_error(selfx.report(m, "data.csv"), "`file`", class = "selfx_error_argument")
  expect_error(
    selfx.report(m, file.path(tempfile(), "a.html")), "folder", class = "selfx_error_argument"
  )
})

test_that("the verdict gives the use, the naive error, the period, the ranges and what went", {
  d <- transform(series(200), y = paste(round(y, 3), "ppm"), spare = 1)
  m <- auto(d, time = "t", lags = 4)
  verdict <- model_verdict(m)
  expect_match(verdict[["Good for"]], "row by row")
  expect_match(verdict[["Error"]], "RMSE of [0-9.]+ ppm, against [0-9.]+ ppm for always guessing")
  expect_match(verdict[["Period"]], "to 1970-01-02 09:20")
  expect_match(verdict[["Dropped"]], "`spare`.*4 rows")
  ends <- as.double(strsplit(known_ranges(m)$holds_for[1], " to ")[[1]])
  expect_equal(ends, range(d$a), tolerance = 0.01)
  noise <- suppressWarnings(auto(transform(toy(60), y = rnorm(60))))
  expect_match(model_verdict(noise)[["Good for"]], "Do not act")
})
