times <- as.POSIXct("2024-07-21 10:00", "UTC") + 3600 * 0:39
written <- function(format, at = times) withr::with_locale(c(LC_TIME = "C"), format(at, format))
aligned <- function(stamp, ..., tz = "UTC") {
  quietly(signals.align(data.frame(stamp, v = seq_along(stamp)), "stamp", ..., tz = tz))
}
expect_times <- function(stamp, expected = times, ...) {
  testthat::expect_equal(as.double(aligned(stamp, ...)$time), as.double(expected), label = stamp[1])
}

test_that("every character of a stamp counts", {
  formats <- c(
    "%d/%m/%Y %I:%M %p", "%m/%d/%Y, %I:%M:%S%p", "%d%b%Y:%H:%M:%S", "%A, %d %B %Y %H:%M:%S GMT",
    "%d.%m.%Y %H:%M:%S,000", "%Y%m%dT%H%M%SZ", "%d/%m/%Y %H:%M:%S UTC",
    " %Y-%m-%d  %H:%M:%S.0000000 "
  )
  for (format in formats) expect_times(written(format))
  dotted <- sub("PM", "p.m.", sub("AM", "a. m.", written("%d/%m/%Y %I:%M\u202f%p")))
  expect_times(dotted)
  for (zone in c(" +02", "+0200", "+02:00", " CEST", " GMT+02:00")) {
    expect_times(paste0(written("%d/%m/%Y %H:%M"), zone), times - 7200, tz = "Asia/Tokyo")
  }
  expect_times(paste(written("%F %T"), "CDT"), times + 5 * 3600, tz = "America/Chicago")
  expect_times(sub(" 00:00", "", written("%d/%m/%Y %H:%M")))
  expect_times(sub("00:00", "24:00", paste(written("%d/%m/%Y", times - 1), written("%H:%M"))))
})

test_that("months are read in other languages, and never by their first letters", {
  months <- c(Mrz = 3, mrt = 3, abr = 4, juin = 6, "juil." = 7, "D\u00e9c" = 12, MAI = 5, Sept = 9)
  for (name in names(months)) {
    expect_times(paste0(14:20, "-", name, "-24 08:00"), ISOdate(2024, months[[name]], 14:20, 8))
  }
  expect_error(aligned(paste0(14:20, "-Marec-24")), "Marec.*`format`", class = "selfx_error_time")
})

test_that("what cannot be read, or can be read two ways, is an error that shows a stamp", {
  unclear <- list(
    paste(written("%F %T"), "IST"), paste(written("%F %H:%M"), "approx"), written("%F %H:%M-23:00"),
    c("13/01/2024", "01/14/2024"), c("2024-02-28", "2024-02-30"), c("01/02/2024", "01/03/2024"),
    c("15.06.20", "15.06.21", "15.06.22"), sprintf("28.%02d.22", 1:12),
    c("2024-01-13", "14.01.2024")
  )
  for (stamp in unclear) {
    error <- expect_error(aligned(stamp), "`stamp`.*`format`", class = "selfx_error_time")
    expect_true(any(vapply(stamp, grepl, TRUE, conditionMessage(error), fixed = TRUE)))
  }
})

test_that("a year of two digits is placed only by a record without a break", {
  days <- as.Date("2022-01-01") + 0:99
  for (format in c("%d.%m.%y", "%y-%m-%d")) {
    expect_equal(as.Date(aligned(format(days, format))$time), days)
  }
  months <- seq(as.Date("2022-01-28"), by = "month", length.out = 30)
  expect_error(aligned(format(months, "%d.%m.%y")), class = "selfx_error_ambiguous")
  expect_equal(as.Date(aligned(format(months, "%d.%m.%y"), format = "%d.%m.%y")$time), months)
})

test_that("a format is obeyed, or is an error", {
  stamp <- written("%d/%m/%Y %H:%M")
  for (format in c("%m/%d/%Y %H:%M", "%d/%m/%Y", "%d.%m.%Y %H:%M", "%d/%m/%y %H:%M", "%F %R")) {
    expect_error(aligned(stamp, format = format), "does not fit", class = "selfx_error_time")
  }
  expect_error(aligned(written("%F %R"), format = "%d/%m/%Y %H:%M"), class = "selfx_error_time")
  expect_error(aligned(as.double(times), format = "%Y%m%d"), class = "selfx_error_time")
  expect_times(written("%Y|%j|%Hh"), format = "%Y|%j|%Hh")
  expect_times(written("%F %T-05:00"), times + 5 * 3600, format = "%Y-%m-%d %H:%M:%S%z")
})

test_that("numbers are dates only where nothing else is plausible", {
  for (unit in 10^c(0, 3, 6, 9)) expect_times(unit * as.double(times))
  expect_times(bit64::as.integer64(as.double(times)) * 1000000000L)
  serial <- as.double(times) / 86400 + 25569
  expect_times(serial)
  expect_times(serial - 1462, origin = "1904-01-01")
  expect_times(as.double(written("%Y%m%d%H")))
  named <- function(name, values) {
    quietly(signals.align(setNames(data.frame(values, v = 1), c(name, "v")), name))$time
  }
  halves <- seq(36000, 36010, 0.5)
  expect_identical(named("seconds", halves), halves)
  expect_identical(named("uptime_ms", 1e9 + 1:5), 1e9 + 1:5)
  expect_warning(
    expect_identical(named("t", halves), halves), "`origin", class = "selfx_warning_time"
  )
  expect_error(aligned(as.double(written("%y%m%d%H%M"))), class = "selfx_error_ambiguous")
})

test_that("wall clocks and instants convert as R converts them", {
  set.seed(1)
  instants <- round(runif(2000, 9e8, 1.9e9))
  for (zone in c("Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kathmandu")) {
    shown <- as.double(as.POSIXct(format(.POSIXct(instants, zone), "%F %T"), "UTC"))
    expect_identical(to_wall_clock(instants, zone), shown)
    expect_identical(to_wall_clock(from_wall_clock(shown, zone)$instants, zone), shown)
  }
})

test_that("a logger without summer time loses no reading", {
  shown <- as.POSIXct("2024-03-30 20:00", "UTC") + 1800 * 0:30
  expect_warning(rows <- aligned(format(shown), tz = "Europe/Berlin"), "winter time")
  expect_equal(list(as.double(rows$time), rows$v), list(as.double(shown) - 3600, 1:31))
})

quarters <- as.POSIXct("2018-01-13", "UTC") + 900 * 1:480
late_midnights <- paste(format(quarters - 1, "%d/%m/%Y"), format(quarters, "%H:%M"))

test_that("a midnight that ends its day is put there", {
  expect_equal(aligned(late_midnights)$v, 1:480)
  expect_equal(aligned(rev(late_midnights))$v, 480:1)
  expect_equal(aligned(as.POSIXct(late_midnights, "UTC", "%d/%m/%Y %H:%M"))$v, 1:480)
  expect_times(format(quarters, "%d/%m/%Y %H:%M"), quarters)
})

test_that("a model and a detector keep the format that they learned", {
  withr::local_timezone("UTC")
  d <- transform(series(480), t = quarters)
  text <- transform(d, t = late_midnights)
  new <- transform(series(10, 2), t = as.POSIXct("2018-02-01 22:00", "UTC") + 900 * 1:10)
  new_text <- transform(new, t = paste(format(t - 1, "%d/%m/%Y"), format(t, "%H:%M")))
  model <- auto(text, time = "t", lags = 3)
  expect_equal(guess(model, new_text), guess(auto(d, time = "t", lags = 3), new))
  expect_equal(guess(model, transform(new, t = format(t, "%F %T"))), guess(model, new_text))
  expect_error(predict(model, transform(new, t = "02/13/2018 08:00")), class = "selfx_error_time")
  detector <- quietly(anomaly.detector(text, time = "t"))
  expect_equal(predict(detector, new_text[8, ])$t, new$t[8])
})

test_that("Unix time takes lags that are durations", {
  d <- transform(series(300), t = 1000 * (1.7e9 + as.double(t)))
  expect_equal(auto(d, time = "t", lags = "40 min")$design$time$lags, 4)
})

test_that("a stamp far from its neighbours is a finding", {
  d <- series(300)
  d$t[100] <- d$t[100] + 3650 * 86400
  model <- auto(d, time = "t", lags = 3)
  expect_equal(
    as.list(model$audit[c("kind", "rows", "action")]),
    list(kind = "time", rows = list(100L), action = "drop"), ignore_attr = TRUE
  )
  expect_warning(rows <- quietly(signals.align(d, "t")), "far beyond", class = "selfx_warning_time")
  expect_equal(list(nrow(rows), attr(rows, "audit")$rows), list(300, list(100L)))
  expect_error(signals.align(d, "t", repairs = "none"), "stray", class = "selfx_error_limit")
  d$t[100] <- d$t[250] + 1
  expect_equal(data.audit(d, time = "t")$rows, list(100L))
  expect_equal(nrow(data.audit(d[sample(300), ], time = "t")), 0)
})
