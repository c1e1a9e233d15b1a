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
