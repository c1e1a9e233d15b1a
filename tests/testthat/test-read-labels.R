test_that("padding and a rare spelling make no new label, and two common ones stay apart", {
  d <- transform(mixer(), g = c("Co", "CO", "run"))
  messy <- d
  messy$g[1:3] <- c(" Co", "CO\u00a0", "RUN")
  expect_read_as(messy, d)
  expect_equal(
    unclass(data.audit(messy))[c("kind", "rows")], list(kind = "spelling", rows = list(3L))
  )
  expect_equal(match_levels(c("Run ", "co", "CO", NA), c("Co", "CO", "run")), c(3, 0, 2, NA))
  expect_equal(match_levels(c("\u00d6L", "o\u0308l."), "\u00f6l"), c(1, 1))
})

test_that("an unseen or missing label takes a common label's effect, never a rare one's", {
  for (labels in list(rep(c("run", "stop"), c(18, 2)), rep(c("a", "b", "stop"), c(9, 9, 2)))) {
    d <- transform(toy(200), g = labels)
    d$y <- d$y + 50 * (d$g == "stop")
    m <- auto(d)
    new <- data.frame(a = 0, b = 0, c = 0, g = c("idle", NA, "STOP"))
    expect_message(predicted <- predict(m, new), "only in case") |>
      expect_message("not seen") |>
      expect_warning(class = "selfx_warning_outside")
    expect_equal(predicted, c(0, 0, 50), tolerance = 0.02)
  }
})

test_that("padded group labels stay in one fold", {
  labels <- paste0(rep(letters[1:20], 2), rep(c("", " "), each = 20))
  for (m in list(
    fit(toy(), folds = labels, runOPC = only_lm), auto(cbind(toy(), labels), group = "labels")
  )) {
    expect_equal(m$folds[1:20], m$folds[21:40])
  }
})

test_that("the same instant gives the same prediction in any zone or spelling", {
  d <- data.frame(t = as.POSIXct("2024-03-20", "Europe/Berlin") + 3600 * 0:499, x = toy(500)$a)
  d$y <- 10 * sin(2 * pi * as.POSIXlt(d$t)$hour / 24) + d$x
  spellings <- list(
    .POSIXct(d$t, "Asia/Tokyo"), format(d$t, "%Y-%m-%dT%H:%M:%S%z"), format(d$t, "%Y/%m/%d %H:%M"),
    format(d$t, "%Y-%m-%d %H:%M:%SZ", tz = "UTC"), as.POSIXlt(d$t, "America/Lima")
  )
  withr::local_timezone("Europe/Berlin")
  as_text <- transform(d, t = format(t, "%Y-%m-%d %H:%M"))
  models <- list(
    auto(d, y ~ x, time = "t"), auto(d, y ~ x + as.POSIXlt(t)$hour),
    auto(as_text, y ~ x, time = "t"), auto(as_text, y ~ x + as.numeric(substr(t, 12, 13)))
  )
  withr::local_timezone("Australia/Perth")
  for (m in models) {
    expected <- predict(m, d)
    expect_lt(rmse(d$y, expected), 1)
    for (t in spellings) expect_equal(predict(m, replace(d, "t", list(t))), expected)
  }
})

test_that("a time of day alone is no time stamp", {
  d <- transform(toy(96), clock = as.POSIXct("1899-12-31", "UTC") + 3600 * 0:23)
  expect_error(auto(d, time = "clock"), "`clock` holds a time of day", class = "selfx_error_time")
  expect_equal(
    auto(transform(d, day = rep(1:4, each = 24)), y ~ a, "clock", "day")$fold_scheme, "forward"
  )
})

test_that("names and labels work in the C locale", {
  skip_on_os("windows")
  d <- transform(toy(60), g = c("\u00f6l", "gas"))
  d$y <- d$y + 5 * (d$g == "gas")
  names(d)[1] <- "flow m\u00b3/h"
  m <- auto(d, as.formula("y ~ . + I(`flow m\u00b3/h`^2)"))
  expected <- list(predict(m, d), predict(auto(d), d))
  unmarked <- d
  Encoding(names(unmarked)) <- Encoding(unmarked$g) <- "unknown"
  withr::local_locale(c(LC_CTYPE = "C"))
  for (table in list(d, unmarked)) {
    expect_equal(expect_silent(list(predict(m, table), predict(auto(table), table))), expected)
  }
})
