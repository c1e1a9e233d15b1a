start <- as.POSIXct("2024-03-14 08:00", "UTC")
align <- function(...) without_audit(quietly(signals.align(...)))
long <- function(d, ...) align(d, "t", tag = "tag", value = "value", ...)

export <- function(seed = 1) {
  set.seed(seed)
  own <- function(tag, seconds) data.frame(t = start + seconds, tag, value = rnorm(length(seconds)))
  rbind(
    own("flow", 60 * setdiff(0:599, 200:299) + runif(500, -3, 3)), own("slow", 300 * 0:119 + 7),
    own("set point", c(0, 500, 530, 9000))
  )
}

test_that("a row has each tag's latest reading, in any order and from any number of tables", {
  d <- export()
  expect_message(
    signals.align(d, "t", tag = "tag", value = "value"), "1 minute.*`flow` \\(9\\d rows"
  )
  aligned <- long(d)
  expect_equal(unique(diff(as.double(aligned$time))), 60)
  for (tag in unique(d$tag)) {
    own <- d[d$tag == tag, ]
    latest <- c(NA, own$value)[findInterval(aligned$time, own$t) + 1]
    if (tag == "flow") latest[is.na(aligned$flow)] <- NA
    expect_identical(aligned[[tag]], latest)
  }
  expect_true(all(is.na(aligned$flow[206:299])) && !anyNA(aligned$flow[-c(1, 203:302)]))
  mixed <- d[sample(c(seq_len(nrow(d)), 1:50)), ]
  expect_identical(long(mixed)[names(aligned)], aligned)
  wide <- setNames(d[d$tag == "slow", -2], c("t", "slow"))
  expect_identical(long(list(d[d$tag != "slow", ], wide))[names(aligned)], aligned)
})

test_that("what happens after a time changes no row up to it", {
  for (seed in 1:5) {
    d <- export(seed)
    cut <- start + runif(1, 3000, 30000)
    later <- d$t > cut
    changed <- transform(d, value = value + later)[!later | runif(nrow(d)) < 0.5, ]
    rows <- function(d) subset(long(d, every = "2 min"), time <= cut)
    expect_identical(rows(changed), rows(d))
  }
})

test_that("status text is a gap, labels are carried along, and samples are never spread", {
  d <- data.frame(
    t = start + 60 * c(0:4, 0, 3), tag = rep(c("a", "grade"), c(5, 2)),
    value = c("1,5", "2", "Bad Input", "4", "5", "A1", "B2")
  )
  lab <- data.frame(t = start + c(50, 175, 185, 9999), purity = c("98", "<1", "3", "7"))
  expect_equal(long(d, lab = lab), data.frame(
    time = start + 60 * 0:4, a = c(1.5, 2, NA, 4, 5), grade = rep(c("A1", "B2"), 3:2),
    purity = c(NA, 98, NA, 2, NA)
  ))
  expect_error(long(d, lab = setNames(lab, c("t", "a"))), "`a`", class = "selfx_error_duplicate")
})

test_that("times are read in every usual form", {
  withr::local_timezone("UTC")
  times <- start + 1800 * 0:59
  wanted <- data.frame(time = times, a = 1:60 + 0)
  read <- function(..., format = NULL) {
    d <- data.frame(..., a = 1:60)
    align(d, setdiff(names(d), "a"), format = format)
  }
  for (format in c(
    "%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%d-%b-%y %H:%M:%S",
    "%b %d, %Y %H:%M", "%Y%m%d %H%M%S", "%d/%m/%y %H:%M"
  )) {
    expect_equal(read(t = format(times, format)), wanted, label = format)
  }
  serial <- as.double(times) / 86400 + 25569
  expect_equal(read(t = serial), wanted)
  expect_equal(read(t = as.double(times)), wanted)
  expect_equal(read(date = format(times, "%d/%m/%Y"), hour = format(times, "%H:%M")), wanted)
  expect_equal(read(date = as.Date(times), hour = serial %% 1), wanted)
  midnight <- trunc(times, "days")
  excel <- as.POSIXct("1899-12-31", "UTC") + as.double(times) %% 86400
  expect_equal(read(date = as.POSIXct(midnight), hour = excel), wanted)
  early <- format(times - 86400 * 10, "%d/%m/%Y %H:%M")
  expect_error(read(t = early), "`format`", class = "selfx_error_time")
  expect_equal(read(t = early, format = "%d/%m/%Y %H:%M")$time, times - 86400 * 10)
})

test_that("a change of the clocks loses no reading", {
  for (day in c("2024-10-26 22:00", "2024-03-30 22:00")) {
    times <- as.POSIXct(day, "Europe/Berlin") + 900 * 0:39
    d <- data.frame(t = format(times, "%Y-%m-%d %H:%M"), a = 1:40 + 0)
    expect_equal(align(d, "t", tz = "Europe/Berlin"), data.frame(time = times, a = d$a))
    expect_equal(align(d[40:1, ], "t", tz = "Europe/Berlin")$a, d$a)
  }
  expect_error(long(export(), every = "soon"), "`every`", class = "selfx_error_argument")
})

test_that("lags are durations, and follow the clock past gaps and jitter", {
  d <- series(1500)
  expect_identical(
    guess(auto(d[1:300, ], time = "t", lags = "40 min", delay = "0.5 hours"), d),
    guess(auto(d[1:300, ], time = "t", lags = 4, delay = 3), d)
  )
  d <- transform(d, t = t + runif(1500, -200, 200))[runif(1500) > 0.03, ]
  predicted <- guess(auto(d[1:1000, ], time = "t", lags = "1 hour"), d[-(1:1000), ])
  expect_lt(mean(is.na(predicted)), 0.03)
  expect_lt(median(abs(predicted - d$y[-(1:1000)]), na.rm = TRUE), 0.13)
  expect_error(auto(toy(), lags = "1 hour"), "`time`", class = "selfx_error_argument")
})

test_that("named months and dates as numbers are read, and so is a column of quality", {
  long <- function(t, ...) {
    quietly(
      signals.align(data.frame(t, tag = "x", v = 1:3, ...), "t", NULL, "tag", "v", tz = "UTC")
    )
  }
  expect_equal(format(long(paste0("01-Mar-24 08:0", 0:2, ":00"))$time[3]), "2024-03-01 08:02:00")
  expect_equal(format(long(c(20240130, 20240131, 20240201))$time[3]), "2024-02-01")
  expect_equal(long(1:3, Quality = c("Good", "Bad", "Good"))$x, c(1, NA, 3))
  forgotten <- data.frame(t = 1:3, name = rep(c("a", "b"), each = 3), v = 1:6)
  expect_error(signals.align(forgotten, "t"), "`name`.*`tag`", class = "selfx_error_long")
})

counted <- function(stamps, ...) {
  align(data.frame(stamps, count = seq_along(stamps)), "stamps", ...)
}

test_that("rounded serial numbers and compact spellings lose no reading", {
  times <- as.POSIXct("2024-03-01", "UTC") + 1200 * 0:999
  spellings <- list(
    round(as.double(times) / 86400 + 25569, 4), round(as.double(times) / 86400 + 25569, 6),
    format(times, "%y-%m-%d %H:%M"), format(times, "%d.%m.%y %H:%M"), format(times, "%Y%m%d%H%M%S"),
    as.double(format(times, "%Y%m%d%H%M")),
    withr::with_locale(c(LC_TIME = "C"), format(times, "%a %b %d %H:%M:%S %Y"))
  )
  for (stamps in spellings) {
    expect_equal(counted(stamps, tz = "UTC"), data.frame(time = times, count = 1:1000))
  }
  by_format <- counted(as.double(format(times, "%y%m%d%H%M")), format = "%y%m%d%H%M", tz = "UTC")
  expect_equal(by_format$time, times)
})

test_that("days, shifts and months follow the calendar", {
  days <- as.Date("2024-03-25") + 0:240
  shifts <- paste(rep(days, each = 3), c("06:00:00", "14:00:00", "22:00:00"))
  months <- seq(as.Date("2020-01-01"), by = "month", length.out = 60)
  for (stamps in list(days, shifts, months)) {
    found <- counted(stamps, tz = "Europe/Berlin")
    expect_equal(format(found$time), format(stamps))
    expect_equal(found$count, seq_along(stamps))
  }
})

test_that("a set point holds after a ramp, and OPC's bad quality is a gap", {
  minutes <- c(0, 300, 700, 1000:1019, 0:2000)
  d <- data.frame(
    minutes, tag = rep(c("set", "flow"), c(23, 2001)), value = c(50, 52, 50:70, 0:2000)
  )
  d$quality <- replace(rep(192, nrow(d)), 30, 0)
  found <- quietly(signals.align(d, "minutes", tag = "tag", value = "value"))
  expect_equal(found$set[1020:2001], rep(70, 982))
  expect_equal(which(is.na(found$flow)), 7)
})

test_that("flags of quality, one decimal mark for all tags, and a second clock are heeded", {
  long <- function(value, ...) {
    d <- data.frame(minute = 1:4, tag = rep(c("a", "b"), each = 4), value, ...)
    quietly(signals.align(d, "minute", tag = "tag", value = "value"))$a
  }
  expect_equal(long(1:8, IsGood = 1:8 != 2), c(1, NA, 3, 4))
  expect_equal(long(1:8, Status = -253 * (1:8 == 2)), c(1, NA, 3, 4))
  expect_equal(
    long(c("998", "1.001", "1.003", "999", "1,5", "2,25", "3", "4")), c(998, 1001, 1003, 999)
  )
  times <- .POSIXct(60 * 1:4, "UTC")
  paired <- data.frame(times, a = 1:4, later = times + 600, b = 5:8)
  expect_warning(quietly(signals.align(paired, "times")), "`later`", class = "selfx_warning_time")
})
