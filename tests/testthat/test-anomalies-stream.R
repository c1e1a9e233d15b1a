timed_sensors <- function(n) {
  d <- data.frame(t = .POSIXct(1.7e9 + 60 * 1:n, "UTC"), sensors(n))
  d$temp[701:740] <- d$temp[701:740] + 9
  d$feed[901:905] <- d$feed[901:905] - 12
  d
}
verdicts <- function(result) as.list(result)[c("score", "variable", "episode", "shifted")]

test_that("with `time`, rows may come in any order and twice", {
  d <- timed_sensors(1200)
  detector <- anomaly.detector(d[500:1, ], time = "t")
  tidy <- predict(detector, d[501:1200, ])
  mixed <- sample(c(1:700, 190:220))
  result <- predict(detector, transform(d[500 + mixed, ], t = format(t)))
  expect_identical(verdicts(result), verdicts(tidy[mixed, ]))
  expect_equal(anomaly.episodes(result)[-(1:2)], anomaly.episodes(tidy)[-(1:2)])
  once <- update(detector, d[501:1000, ])
  expect_identical(update(update(detector, d[501:800, ]), d[701:1000, ]), once)
  expect_message(again <- predict(once, d[881:1200, ]), "120 rows")
  expect_identical(verdicts(again[-(1:120), ]), verdicts(tidy[501:700, ]))
  expect_true(again$anomaly[22] && all(is.na(again$episode[1:120])))
  whole <- unsupervised.anomalies.detection.owa(d[1200:1, ], reference = 701:1200, time = "t")
  expect_identical(rev(whole$score)[501:1200], tidy$score)
  expect_error(predict(detector, d[c(600, NA), ]) |> suppressWarnings(), "Row 2 has no `t`")
})

test_that("a gap in time is no step, and rows out of order get a warning without `time`", {
  set.seed(1)
  d <- data.frame(t = 1:3000, a = ar1(3000, 0.999))
  d$a[2001:3000] <- d$a[2001:3000] - d$a[2001] + d$a[2000] + 0.8
  d$t[2001:3000] <- d$t[2001:3000] + 5000
  expect_true(detect_after(d, 2000, "a")$anomaly[1])
  expect_false(detect_after(d, 2000, time = "t")$anomaly[1])
  d <- timed_sensors(1000)[1000:1, ]
  expect_warning(quietly(anomaly.detector(d)), "order of `t`", class = "selfx_warning_order")
})

test_that("chunks of any size give the same verdicts and episodes as one pass", {
  d <- timed_sensors(1000)
  d$cycle <- 10 * sin(1:1000 / 5) + rnorm(1000)
  d <- d[-c(610:612, 800:850), ]
  for (time in list(NULL, "t")) {
    start <- detector <- quietly(anomaly.detector(d[1:500, ], time = time))
    live <- d[-(1:500), ]
    whole <- predict(detector, live)
    chunks <- list()
    for (chunk in split(live, findInterval(seq_len(nrow(live)), c(2, 3, 110, 200:204, 215, 349)))) {
      chunks <- c(chunks, list(predict(detector, chunk)))
      detector <- update(detector, chunk)
    }
    joined <- do.call(rbind, chunks)
    expect_identical(verdicts(joined), verdicts(whole))
    expect_identical(detector, update(start, live))
    expect_equal(anomaly.episodes(joined), anomaly.episodes(whole))
  }
})

test_that("an episode is explained and measured in the signal's units", {
  d <- sensors(1000)
  dip <- c(seq(3, 30, 3), seq(29, 0))
  d$temp[701:740] <- d$temp[701:740] - dip
  d$third <- d$feed + d$level + rnorm(1000, sd = 0.1)
  d$fourth <- d$level - d$temp + c(numeric(700), -dip, numeric(260)) + rnorm(1000, sd = 0.1)
  d$level[851:900] <- d$level[851:900] + 1.5
  result <- detect_after(d, 600)
  episodes <- subset(anomaly.episodes(result), duration > 20)
  expect_equal(episodes$depth[1], 30, tolerance = 0.1)
  expect_equal(episodes$lost[1], sum(dip), tolerance = 0.1)
  expect_equal(episodes$recovery[1], 30, tolerance = 0.2)
  expect_true(episodes$resilience[1] > 0 && episodes$resilience[1] < episodes$resilience[2])
  first <- anomaly.explain(result, episodes$episode[1])
  expect_named(first, c("variable", "share", "kind", "expected", "actual", "first"))
  expect_equal(first[1, c(1, 3)], data.frame(variable = "temp", kind = "level"))
  expect_equal(c(first$expected[1], sum(first$share)), c(180, 1), tolerance = 0.01)
  expect_true(first$first[1] %in% 101:103)
  second <- anomaly.explain(result, episodes$episode[2])
  expect_equal(second[1, c(1, 3)], data.frame(variable = "level", kind = "relation"))
  area <- (second$actual[1] - second$expected[1]) * episodes$duration[2]
  expect_equal(area, 1.5 * 50, tolerance = 0.2)
  expect_error(anomaly.explain(result, 99), "`episode`", class = "selfx_error")
  paper <- detect(d[1:3], method = "paper")
  deepest <- with(anomaly.episodes(paper), episode[which.max(depth)])
  expect_equal(anomaly.explain(paper, deepest)$variable[1], "temp")
})

test_that("detectors and their results have summaries, tables and plots", {
  d <- timed_sensors(3000)
  d$level[1001:3000] <- d$level[1001:3000] + 6
  detector <- anomaly.detector(d[1:500, ], time = "t")
  result <- predict(detector, d[501:3000, ])
  expect_output(print(summary(result)), "`level` is still shifted")
  expect_equal(tidy(result), anomaly.episodes(result))
  expect_equal(tidy(result)$start[1], d$t[701])
  expect_equal(levels(autoplot(result)$data$panel)[1], "level")
  expect_draws(result)
  expect_draws(result[1:50, ])
  expect_equal(nrow(tidy(result[1:50, ])), 0)
  expect_s3_class(summary(result[c("feed", "score")]), "table")
  detector <- update(detector, d[501:3000, ])
  expect_equal(tidy(detector)$normal, c(50, 26, 180), tolerance = 0.005)
  expect_output(print(summary(detector)), "Shifted: +level")
  expect_draws(detector)
})
