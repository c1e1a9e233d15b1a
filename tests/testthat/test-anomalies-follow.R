test_that("a slow drift raises few alarms, and is never hidden", {
  d <- sensors(9000)
  d$temp <- d$temp + pmax(1:9000 - 1000, 0) / 2000
  followed <- detect_after(d, 1000)
  frozen <- detect_after(d, 1000, follow = FALSE)
  expect_lt(mean(followed$anomaly), 0.02)
  expect_gt(mean(tail(frozen$anomaly, 2000)), 0.95)
  expect_true(all(is.na(frozen$shifted)))
  expect_gt(mean((followed$anomaly | followed$shifted %in% "temp")[frozen$anomaly]), 0.995)
  expect_true(all(is.na(head(followed$shifted, 500))))
})

test_that("a lasting step is alarmed and then shifted, until it returns", {
  d <- sensors(5000)
  d$temp[1501:4000] <- d$temp[1501:4000] + 7
  result <- detect_after(d, 1000)
  expect_gt(mean(result$anomaly[501:1400]), 0.99)
  expect_lt(mean(result$anomaly[1700:3000]), 0.01)
  expect_true(all(result$shifted[1700:3000] %in% "temp"))
  expect_true(all(is.na(result$shifted[3100:4000])))
  expect_lt(mean(result$anomaly[3020:4000]), 0.01)
  d$temp[1501:4000] <- d$temp[1501:4000] + 200
  expect_true(all(detect_after(d, 1000)$anomaly[501:3000]))
})

test_that("an operator accepts a change, and other faults are still found", {
  d <- sensors(3000)
  d$feed[1201:2600] <- d$feed[1201:2600] + 9
  d$feed[2001:2050] <- d$feed[2001:2050] + 6
  start <- update(anomaly.detector(d[1:1000, ]), d[1001:1200, ])
  for (rows in list(1201:1220, 1201:1500)) {
    accepted <- update(start, d[rows, ], normal = TRUE)
    expect_equal(object.size(accepted), object.size(start))
    later <- (max(rows) + 1):3000
    result <- predict(accepted, d[later, ])
    expect_lt(mean(result$anomaly[later < 2000 | later > 2620]), 0.02)
    expect_lt(mean(!is.na(result$shifted)), 0.03)
    expect_gt(mean(result$anomaly[later %in% 2001:2050]), 0.95)
  }
  expect_true(all(predict(update(start, d[1201:1500, ]), d[1501:1900, ])$anomaly))
})

test_that("a shutdown, a new state and louder noise can be accepted too", {
  d <- cbind(sensors(2400), pump = 1)
  d[1001:2400, c("feed", "pump")] <- 0
  d$temp[1001:2400] <- 180 + rnorm(1400, sd = 5)
  start <- anomaly.detector(d[1:1000, ])
  expect_gt(mean(predict(start, d[1001:1400, ])$anomaly), 0.9)
  result <- predict(update(start, d[1001:1400, ], normal = TRUE), d[1401:2400, ])
  expect_lt(mean(result$anomaly | !is.na(result$shifted)), 0.1)
})

test_that("a historian's lines and a set point's jumps are no faults", {
  d <- sensors(6000)
  knots <- c(1, sort(sample(2:5999, 80)), 6000)
  d$line <- approx(knots, rnorm(82), 1:6000)$y
  d$set <- rep(sample(c(10, 12, 15, 11), 20, TRUE), each = 300) + rnorm(6000, sd = 0.02)
  expect_lt(mean(detect_after(d, 3000)$anomaly), 0.01)
  d$line[5000:5100] <- d$line[5000:5100] + 20
  expect_gt(mean(detect_after(d, 3000)$anomaly[2000:2100]), 0.95)
})

test_that("angles wrap, in degrees or radians", {
  d <- sensors(1500)
  turned <- 3 * ar1(1500, 0.8) + 90 * (1:1500 > 1300)
  for (angle in list(turned %% 360, turned %% 360 - 180, (turned * pi / 180) %% (2 * pi))) {
    flags <- detect_after(cbind(d, angle), 1000)$anomaly
    expect_true(mean(flags[1:300]) < 0.02 && mean(flags[301:500]) > 0.9)
  }
  wind <- cumsum(rnorm(1500, sd = 15)) %% 360
  expect_lt(mean(detect_after(cbind(d, wind), 1000)$anomaly), 0.02)
})

test_that("a cycle is expected to go on, and is found again after uncounted rows", {
  for (period in c(24, 57.3, 288)) {
    d <- sensors(30 * period)
    n <- nrow(d)
    wave <- 10 * sin(2 * pi * (1:n) / period) + 3 * cos(4 * pi * (1:n) / period)
    d$temp <- 180 + wave * (1:n < 0.9 * n) + rnorm(n, sd = 0.3)
    flags <- c(logical(n %/% 3), detect_after(d, n %/% 3)$anomaly)
    expect_true(mean(flags[1:n < 0.9 * n]) < 0.02 && mean(flags[1:n > 0.9 * n]) > 0.8)
    resumed <- predict(anomaly.detector(d[1:(n / 3), ]), d[(0.41 * n):(0.89 * n), ])
    expect_lt(mean(tail(resumed$anomaly, 10 * period)), 0.05)
  }
})

test_that("a sentinel does not blind it, and a dead or talking sensor is an anomaly", {
  d <- sensors(900)
  d$temp[c(200, 300)] <- c(-999, 41234.5)
  d$temp[601:630] <- d$temp[601:630] + 10
  d$feed[701:800] <- NA
  d$level[c(650, 660)] <- NA
  expect_message(detector <- anomaly.detector(d[1:500, ]), "`temp`")
  d$level[850] <- "Bad Input"
  result <- predict(detector, d[501:900, ])
  episodes <- anomaly.episodes(result)
  expect_equal(episodes$variables, c("temp", "feed", "level"))
  expect_equal(episodes$end[2:3], c(300, 350))
  expect_equal(anomaly.explain(result, 2)$kind[1], "dead")
  expect_true(predict(detector, d[850, ])$anomaly)
  expect_true(quietly(detect(d))$anomaly[850])
})

test_that("noise that is spread over all signals is found", {
  d <- signals(1600, 30, 0.5)
  d[1301:1600, ] <- 1.45 * d[1301:1600, ]
  flags <- detect_after(d, 1000)$anomaly
  expect_true(mean(flags[1:300]) < 0.01 && mean(flags[301:600]) > 0.7)
})

grades <- function(grade, seed = 1, lag = 0) {
  set.seed(seed)
  n <- length(grade)
  at <- function(levels) {
    c(stats::filter((1 - lag) * levels[grade], lag, "recursive", init = levels[grade[1]]))
  }
  data.frame(
    temp = at(c(150, 180, 165, 120)) + rnorm(n), flow = at(c(20, 30, 40, 5)) + rnorm(n, sd = 0.5),
    other = rnorm(n), grade = LETTERS[grade]
  )
}

test_that("each mode has its own normal, whether it is found or named", {
  for (mode in list(NULL, "grade")) {
    for (lag in c(0, 0.8)) {
      d <- grades(rep(c(1:3, 1, 3, 2, 1:3, 2), each = 250), lag = lag)
      d$temp[2351:2400] <- d$temp[2351:2400] - 8
      d$temp[2451:2480] <- d$temp[2451:2480] - 30
      detector <- quietly(anomaly.detector(d[1:1500, ], mode = mode))
      expect_length(unique(tidy(detector)$mode), 3)
      flags <- predict(detector, d[1501:2500, ])$anomaly
      expect_lt(mean(flags[1:850]), 0.015)
      expect_gt(mean(flags[c(851:900, 951:980)]), 0.95)
    }
  }
  fault <- grades(rep(1:2, c(1800, 200)))
  expect_gt(mean(detect(fault[1:3])$anomaly[1801:2000]), 0.95)
})

test_that("a new mode is named in a warning, and can be taught", {
  d <- grades(rep(c(1, 2, 4, 1, 4), each = 200))
  detector <- anomaly.detector(d[1:400, ], mode = "grade")
  expect_warning(result <- predict(detector, d[401:600, ]), "\"D\"", class = "selfx_warning_mode")
  expect_true(all(result$anomaly))
  taught <- update(detector, d[401:600, ], normal = TRUE)
  expect_lt(mean(expect_silent(predict(taught, d[601:1000, ]))$anomaly), 0.01)
  expect_error(anomaly.detector(d[1:3], mode = "other"), "`other`", class = "selfx_error_mode")
})

test_that("dropouts and an outage in the reference do not blind the detector", {
  d <- signals(1500, 3, 0.5) + 180
  for (dropped in list(500:509, 1:40 * 20, 500:560)) {
    reference <- transform(d[1:1000, ], V1 = replace(V1, dropped, 0))
    found <- predict(quietly(anomaly.detector(reference)), transform(d[1001:1100, ], V1 = V1 + 30))
    expect_true(all(found$anomaly))
  }
  detector <- anomaly.detector(transform(d[1:1000, ], V1 = replace(V1, 300:400, NA)))
  expect_true(all(predict(detector, transform(d[1001:1100, ], V1 = NA_real_))$anomaly[10:100]))
})

test_that("a schedule of grades is no cycle, and a gap does not put a cycle out of step", {
  d <- transform(signals(1100, 2), grade = rep(c("A", "B"), each = 100, length.out = 1100))
  d$V1 <- d$V1 + 20 * (d$grade == "B")
  detector <- anomaly.detector(d[1:1000, ], mode = "grade")
  expect_true(all(predict(detector, transform(d[1001:1100, ], grade = "B"))$anomaly))

  d <- transform(signals(2000, 2), t = .POSIXct(1800 * 1:2000, "UTC"))
  d$V1 <- 0.3 * d$V1 + 10 * sin(2 * pi * 1:2000 / 48)
  found <- predict(anomaly.detector(d[1:1000, ], time = "t"), d[-c(1:1000, 1501:1512), ])
  expect_lt(sum(found$anomaly), 3)
})

test_that("a step that stays has no recovery", {
  d <- signals(2600, 2, 0.5)
  found <- predict(
    anomaly.detector(d[1:1000, ]), transform(d[-(1:1000), ], V1 = V1 + 8 * (1:1600 > 200))
  )
  expect_false(any(tail(found$anomaly, 100)))
  expect_true(is.na(anomaly.episodes(found)$recovery[1]))
})

test_that("a start-up or fouling in the reference hides no later change", {
  d <- signals(2000, 2, 0.5)
  warming <- transform(d[1:1000, ], V1 = V1 + c(seq(-160, 0, length.out = 50), numeric(950)))
  found <- predict(quietly(anomaly.detector(warming)), transform(d[1001:1100, ], V1 = V1 + 15))
  expect_true(all(found$anomaly))

  d$V1 <- 0.02 * d$V1 + c(0:999 %% 300, 1:1000) / 300
  detector <- anomaly.detector(d[1:1000, ])
  found <- predict(detector, d[1001:2000, ])
  expect_true(all((found$anomaly | found$shifted %in% "V1")[850:1000]))
  accepted <- update(detector, d[1001:2000, ], normal = TRUE)
  expect_true(all(is.na(predict(accepted, d[1951:2000, ])$shifted)))
})

test_that("a frozen sensor is stuck although it flickers, or is bridged by a line", {
  d <- signals(1200, 2, 0.5)
  detector <- anomaly.detector(d[1:1000, ])
  for (frozen in list(sample(c(0, 0.01), 200, TRUE), seq(0, 0.5, length.out = 200))) {
    found <- predict(detector, transform(d[1001:1200, ], V1 = frozen))
    expect_true(all(found$vote_stuck[100:200] > 1 & found$variable[100:200] == "V1"))
  }
})

test_that("a sentinel does not flatten its signal's panel", {
  d <- signals(700, 2)
  found <- predict(
    anomaly.detector(d[1:500, ]), transform(d[501:700, ], V1 = replace(V1, 90, -9999))
  )
  expect_gt(min(ggplot2::autoplot(found)$data$value), -100)
})
