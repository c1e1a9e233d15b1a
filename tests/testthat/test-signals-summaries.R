day <- as.POSIXct("2024-01-01", "UTC")
summarised <- function(d, every, summary, ...) {
  without_audit(quietly(signals.align(d, "t", every, summary = summary, ...)))
}

test_that("the summaries are those of the held signal, second by second", {
  for (seed in 1:5) {
    set.seed(seed)
    seconds <- cumsum(c(0, sample(10:25, 400, TRUE)))
    d <- data.frame(t = day + seconds, x = rnorm(401))
    held <- d$x[findInterval(0:5400, seconds)]
    by_step <- function(f, last) vapply(1:9, function(k) f(held[600 * (k - 1) + 1:(600 + last)]), 0)
    rows <- function(summary) summarised(d, "10 min", summary)$x[1:10]
    expect_equal(rows("mean"), c(NA, by_step(mean, 0)))
    expect_equal(rows("min"), c(NA, by_step(min, 1)))
    expect_equal(rows("max"), c(NA, by_step(max, 1)))
  }
})

test_that("later readings change no summary", {
  set.seed(1)
  d <- data.frame(t = day + cumsum(rexp(600, 1 / 30)), x = cumsum(runif(600)))
  for (summary in c("mean", "min", "max", "increase")) {
    whole <- suppressWarnings(summarised(d, "5 min", summary))
    cut <- whole$time[30]
    changed <- transform(d, x = x + (t > cut))[d$t <= cut | runif(600) < 0.3, ]
    expect_identical(suppressWarnings(summarised(changed, "5 min", summary))[1:30, ], whole[1:30, ])
  }
})

test_that("an outage gives NA, and one failed scan does not", {
  d <- data.frame(t = day + 60 * 0:5760, flow = 10, meter = 7 * 0:5760)
  d$flow[700] <- Inf
  d <- d[-(2800:3000), ]
  rows <- summarised(d, "1 day", c(flow = "mean", meter = "increase"))
  expect_equal(rows$flow, c(NA, 10, NA, NA, 10))
  hours <- summarised(d, "1 hour", c(meter = "increase"))$meter
  expect_equal(unique(hours), c(NA, 420))
  expect_equal(which(is.na(hours)), c(1, 48:51))
})

test_that("a totalizer's increase is its flow, across rollovers and resets", {
  set.seed(1)
  flow <- runif(1441, 5, 9)
  amounts <- c(NA, colSums(matrix(flow[-1], 60)))
  increase <- function(meter) {
    summarised(data.frame(t = day + 60 * 0:1440, meter), "1 hour", "increase")$meter
  }
  expect_equal(increase(cumsum(flow) %% 1000), amounts)
  expect_equal(increase(ave(flow, (0:1440 + 17) %/% 480, FUN = cumsum)), amounts)
  d <- data.frame(t = day + 60 * 0:1440, meter = cumsum(flow))
  expect_warning(
    rows <- quietly(signals.align(d, "t", "1 hour", summary = "mean")), "`meter`.*increase"
  )
  expect_equal(attr(rows, "audit")$kind, "totalizer")
})

test_that("shifts, days and months follow the calendar and their start", {
  hours <- as.POSIXct("2024-10-25", "Europe/Berlin") + 3600 * 0:1700
  d <- data.frame(t = hours, meter = 0:1700, grade = "A")
  shifts <- summarised(d, "8 hours", "increase", start = "06:00")
  expect_setequal(format(shifts$time, "%H:%M"), c("06:00", "14:00", "22:00"))
  expect_equal(shifts$meter[2:9], c(8, 8, 8, 8, 8, 9, 8, 8))
  expect_equal(unique(shifts$grade), "A")
  expect_identical(summarised(d, "8 hours", "increase", start = "2020-06-01 14:00"), shifts)
  months <- summarised(d, "1 month", "increase")
  expect_equal(
    list(format(months$time[2:3]), months$meter[2:3]),
    list(c("2024-12-01", "2025-01-01"), c(720, 744))
  )
  ends <- seq(as.Date("2022-02-01"), by = "month", length.out = 20) - 1
  expect_equal(as.Date(format(summarised(data.frame(t = ends, x = 1), NULL, "last")$time)), ends)
})

test_that("a summary is checked against the tags", {
  d <- data.frame(t = 1:9, x = 1:9, grade = "A")
  expect_error(summarised(d, 3, "median"), "`summary`", class = "selfx_error_argument")
  expect_error(summarised(d, 3, c(y = "mean")), "`y`", class = "selfx_error_column")
  expect_error(summarised(d, 3, c(grade = "mean")), "`grade`", class = "selfx_error_argument")
})

test_that("a period and some tags give what those rows give alone", {
  d <- data.frame(t = day + 60 * 0:99, tag = rep(c("a", "b", "c"), each = 100), value = sin(1:300))
  long <- function(d, ...) summarised(d, "5 min", "mean", tag = "tag", value = "value", ...)
  wanted <- d[d$t >= day + 600 & d$t <= day + 3600 & d$tag != "b", ]
  expect_identical(
    long(d, from = "2024-01-01 00:10", to = day + 3600, tags = c("a", "c")), long(wanted)
  )
  expect_error(long(d, from = "2025-01-01"), "`from`", class = "selfx_error_data")
  expect_error(long(d, tags = c("a", "z")), "`z`", class = "selfx_error_column")
})
