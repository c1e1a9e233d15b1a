readings <- c(7.1, 7.2, 0, 0, 7.3, 7.1)
with_codes <- function(name, codes, ...) {
  d <- setNames(data.frame(1:6, "flow", readings, codes), c("t", "tag", "value", name))
  quietly(signals.align(d, "t", tag = "tag", value = "value", ...))$flow
}
marked <- function(good, bad) c(good[1], good[1], rep_len(bad, 2), good[1], good[length(good)])

test_that("each system's codes of quality are known", {
  systems <- list(
    Status = marked(c(0, 4), 2), Quality = marked(c(0, 133), 1), Quality = marked(192, c(0, 500)),
    OPCQuality = marked(c("192", "216"), "24"), StatusCode = marked(0, 2^31),
    Status = marked(0, -253), StatusCode = marked("0x00000000", "0x80310000"),
    Good = marked("True", "False"), Questionable = marked(FALSE, TRUE), IsGood = marked(1, 0),
    Code = marked("Good", "Bad_NoComm"), Kwaliteit = marked(192, 0)
  )
  for (k in seq_along(systems)) {
    flow <- expect_silent(with_codes(names(systems)[k], systems[[k]]))
    expect_equal(flow, replace(readings, 3:4, NA), label = names(systems)[k])
  }
})

test_that("codes that do not show their system are named in a warning, until `good` is given", {
  for (codes in list(marked(0, 1), marked(2, 0), marked("G", "X"))) {
    expect_warning(flow <- with_codes("Quality", codes), "`Quality`.*`good`")
    expect_equal(flow, readings)
    expect_warning(with_codes("Merkmal", codes), "`Merkmal`.*`quality`")
    expect_equal(
      with_codes("Merkmal", codes, quality = "Merkmal", good = codes[1]), replace(readings, 3:4, NA)
    )
  }
  expect_error(with_codes("Unit", "kg", good = 0), "`quality`", class = "selfx_error_argument")
  expect_error(with_codes("Unit", "kg", quality = "Q"), "`Q`", class = "selfx_error_column")
})

test_that("in a wide table, codes are about their own tag, and a product's quality about none", {
  d <- data.frame(t = 1:6, flow = readings, flow_quality = marked(192, 0), temp = 21:26)
  rows <- quietly(signals.align(d, "t"))
  expect_equal(list(rows$flow, rows$temp), list(replace(readings, 3:4, NA), 21:26))
  d <- transform(d[-3], quality = marked("good", "bad"))
  expect_warning(
    rows <- quietly(signals.align(d, "t")), "`quality`", class = "selfx_warning_quality"
  )
  expect_equal(rows$flow, readings)
  expect_equal(which(is.na(quietly(signals.align(d, "t", quality = "quality"))$temp)), 3:4)
})

lines <- function(offset = 0) {
  set.seed(1)
  d <- expand.grid(line = c("A", "B"), t = 1:40, tag = c("flow", "temp"), stringsAsFactors = FALSE)
  transform(
    d, t = t - offset * (line == "B"), value = rnorm(160) + 100 * (line == "B"), unit = d$tag
  )
}
long <- function(d, tag = "tag", ...) {
  without_audit(quietly(signals.align(d, "t", 1, tag, "value", ...)))
}

test_that("lines that share a tag's name are kept apart", {
  d <- lines()
  expected <- data.frame(time = 1:40, split(d$value, d[c("tag", "line")])[c(1, 3, 2, 4)])
  expect_equal(expect_silent(long(d)), expected)
  expect_equal(long(lines(0.5)), expected)
  expect_equal(long(d, c("tag", "line")), expected)
  expect_equal(long(transform(d, line = match(line, LETTERS)))$flow.2, expected$flow.B)
  expect_equal(long(d, summary = c(flow = "max"))$temp.B, expected$temp.B)
  wide <- data.frame(d[1:80, 1:2], flow = d$value[1:80], temp = d$value[81:160])
  expect_equal(without_audit(quietly(signals.align(wide, "t"))), expected)
  expect_equal(without_audit(quietly(signals.align(wide, "t", tag = "line"))), expected)
  expect_warning(quietly(signals.align(wide[-1], "t")), "`tag`", class = "selfx_warning_series")
})

test_that("a label that changes over time splits no series, and is not passed over", {
  d <- transform(
    subset(lines(), line == "A", -line), shift = c("early", "late")[1 + (t %/% 8) %% 2]
  )
  expect_warning(rows <- long(d), "`shift`", class = "selfx_warning_series")
  expect_named(rows, c("time", "flow", "temp"))
  wide <- data.frame(t = 1:40, a = rnorm(40), b = rnorm(40), crew = sample(c("x", "y"), 40, TRUE))
  expect_named(expect_silent(quietly(signals.align(wide, "t"))), c("time", names(wide)[-1]))
})

test_that("a rare spelling of a tag is that tag, unless both have a reading at one time", {
  d <- subset(lines(), line == "A", -c(line, unit))
  expect_equal(long(within(d, tag[1] <- "FLOW")), long(d))
  expect_named(
    long(rbind(d, data.frame(t = 5, tag = "FLOW", value = 9))), c("time", "flow", "temp", "FLOW")
  )
})

test_that("a long export is judged by its digest as a short one is by all its rows", {
  set.seed(1)
  count <- 60000
  d <- data.frame(
    t = 1:count, tag = rep(c("a", "b"), each = count), value = round(rnorm(2 * count, 50), 3)
  )
  coded <- c(33333L, 44444L)
  d$value[coded] <- -9999
  for (value in list(d$value, replace(chartr(".", ",", d$value), 70000, "Bad Input"))) {
    d$value <- value
    rows <- quietly(signals.align(d, "t", tag = "tag", value = "value"))
    expect_equal(which(is.na(rows$a)), coded)
    audit <- attr(rows, "audit")
    expect_equal(audit$rows[audit$kind == "sentinel"], list(coded))
  }
  expect_equal(which(is.na(rows$b)), 10000)
})

test_that("codes that are named after their tag spoil no other, and odd ones are refused", {
  set.seed(1)
  d <- data.frame(t = 1:40, flow = rnorm(40), temp = rnorm(40), Quality.flow = c(192, 0, 192, 192))
  rows <- expect_silent(quietly(signals.align(cbind(d, pump_status = 0:1), "t")))
  expect_equal(list(rows$flow, rows$temp), list(replace(d$flow, d[[4]] == 0, NA), d$temp))
  expect_error(with_codes("Quality", 192, good = "Good"), "192", class = "selfx_error_argument")
  expect_error(signals.align(d[0, ], "t"), class = "selfx_error_data")
  expect_warning(rows <- quietly(signals.align(d[1:2], "t", summary = "increase")), "`flow`")
  expect_equal(rows$flow, d$flow)
})
