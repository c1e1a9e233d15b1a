runs <- function(names, lengths = 57:63) {
  do.call(rbind, lapply(names, function(batch) {
    n <- lengths[sample.int(length(lengths), 1)]
    share <- seq_len(n) / n
    data.frame(
      batch, t = seq_len(n), step = ifelse(share > 0.6, "cool", "heat"),
      temp = 40 + 60 * pmin(share, 0.6) - 50 * pmax(share - 0.6, 0) + rnorm(n, sd = 0.5),
      level = 100 * share + rnorm(n, sd = 0.5), press = 5 + rnorm(n, sd = 0.1)
    )
  }))
}
tags <- c("temp", "level", "press")
watch <- function(d, ...) suppressMessages(anomaly.detector(d, tags, batch = "batch", ...))
verdicts <- function(detector, d) anomaly.batches(predict(detector, d))
with_fault <- function(d, name, from = 30) {
  replace(d, "press", list(d$press - 0.8 * (d$batch == name & d$t >= from)))
}

test_that("good batches raise few alarms, however they are aligned", {
  set.seed(1)
  for (lengths in list(60, 57:63, 45:80)) {
    for (phase in list(NULL, "step")) {
      detector <- watch(runs(1:30, lengths), phase = phase)
      expect_lt(mean(verdicts(detector, runs(1:100, lengths))$anomaly), 0.06)
      expect_equal(nrow(detector$audit), 0)
    }
  }
})

test_that("a fault is found at once and blamed on its tag, and spoils no later batch", {
  set.seed(2)
  detector <- watch(runs(1:30), phase = "step", time = "t")
  fresh <- runs(c("a", "b", "c"))
  found <- verdicts(detector, with_fault(fresh, "b"))
  expect_equal(found$anomaly, c(FALSE, TRUE, FALSE))
  expect_true(found$first[2] %in% 30:33)
  expect_equal(
    unlist(found[2, c("batch", "phase", "variable")]),
    c(batch = "b", phase = "heat", variable = "press")
  )
  expect_equal(found$score[-2], verdicts(detector, fresh)$score[-2])
  result <- predict(detector, with_fault(fresh, "b"))
  expect_equal(anomaly.episodes(result)$batch, "b")
  expect_equal(anomaly.explain(result)$variable[1], "press")
  plot <- autoplot(result)
  expect_equal(levels(plot$data$panel)[1], "press")
  expect_match(plot$labels$title, "Batch b")
  expect_draws(result, batch = "a")
  expect_draws(detector)
  expect_output(print(summary(result)), "Flagged 1 of 3 batches")
  expect_output(print(summary(detector)), "30 batches")
})

test_that("batches of their own pace are aligned, so that a fault in a steep tag shows", {
  set.seed(3)
  detector <- watch(runs(1:30, 45:80))
  fresh <- runs(1:20, 45:80)
  # The clock alone would leave the temperature a spread of about 4 here.
  fresh$temp <- fresh$temp + 6 * (fresh$level > 30 & fresh$level < 50)
  expect_gt(mean(verdicts(detector, fresh)$anomaly), 0.9)
})

test_that("a batch that runs too long, a stuck sensor and an unknown phase are anomalies", {
  set.seed(4)
  detector <- watch(runs(1:30), phase = "step")
  good <- runs("a", 60)
  long <- rbind(
    good,
    transform(
      good[rep(60, 20), ], temp = temp + rnorm(20, sd = 0.5), level = level + rnorm(20, sd = 0.5),
      press = 5 + rnorm(20, sd = 0.1)
    )
  )
  expect_equal(verdicts(detector, long)$variable, "(duration)")
  expect_gt(verdicts(detector, long)$first, 60)
  expect_equal(
    verdicts(detector, transform(good, press = replace(press, 20:50, 5)))$variable, "press"
  )
  expect_equal(
    verdicts(detector, transform(good, press = replace(press, 20:50, NA)))$variable, "press"
  )
  expect_equal(
    verdicts(detector, transform(good, step = replace(step, 20:25, "hold")))$phase, "hold"
  )
  expect_false(
    verdicts(detector, transform(good, press = replace(press, c(5, 9:11, 40), NA)))$anomaly
  )
})

test_that("chunks of any size give the result of one pass, also for batches side by side", {
  set.seed(5)
  for (time in list(NULL, "t")) {
    detector <- watch(runs(1:20, 45:80), phase = "step", time = time)
    fresh <- with_fault(runs(c(1, 2, 3, 1), 45:80), 2)
    together <- runs(7:9)
    fresh <- rbind(fresh, together[order(together$t), ])
    whole <- predict(detector, fresh)
    expect_equal(anomaly.batches(whole)$batch, c(1, 2, 3, 1, 7, 8, 9))
    live <- detector
    scores <- NULL
    for (chunk in split(fresh, cumsum(runif(nrow(fresh)) < 0.15))) {
      scores <- c(scores, predict(live, chunk)$score)
      live <- unserialize(serialize(update(live, chunk), NULL))
    }
    expect_identical(scores, whole$score)
  }
})

test_that("rows that are sent again get the same verdict, and count once", {
  set.seed(6)
  detector <- watch(runs(1:20), time = "t")
  fresh <- runs("a")
  live <- update(detector, fresh[1:30, ])
  whole <- predict(detector, fresh)$score
  expect_identical(predict(live, fresh)$score, whole)
  expect_identical(predict(live, fresh[25:40, ])$score, whole[25:40])
  expect_equal(update(live, fresh[25:40, ])$rows_seen, 40)
})

test_that("bad batches in the reference are findings, and do not widen the limits", {
  set.seed(7)
  d <- with_fault(with_fault(runs(1:30), 4), 9)
  d <- d[d$batch != 20 | d$t < 15, ]
  expect_message(
    detector <- anomaly.detector(d, tags, batch = "batch"), "unlike the others in `press`"
  )
  expect_equal(vapply(detector$audit$rows, function(rows) unique(d$batch[rows]), 0), c(4, 9, 20))
  expect_true(verdicts(detector, with_fault(runs(1), 1))$anomaly)
  kept <- watch(d, repairs = within(watch(d)$audit, action[3] <- "keep"))
  expect_equal(
    c(detector$batch$count, kept$batch$count, watch(d, repairs = "none")$batch$count), c(27, 28, 30)
  )
})

test_that("batches that are accepted become normal", {
  set.seed(8)
  moved <- function(names) transform(runs(names), press = press + 1)
  detector <- watch(runs(1:20))
  expect_true(all(verdicts(detector, moved(1:10))$anomaly))
  accepted <- update(detector, moved(1:10), normal = TRUE)
  expect_lt(mean(verdicts(accepted, rbind(moved(21:40), runs(41:60)))$anomaly), 0.15)
})

test_that("a detector of batches names what it cannot take", {
  d <- withr::with_seed(1, runs(1:10))
  expect_error(watch(d[d$batch < 5, ]), "at least 8", class = "selfx_error_batch")
  expect_error(watch(d, phase = "t"), "step of the recipe", class = "selfx_error_phase")
  expect_error(watch(d, mode = "step"), "one detector for each", class = "selfx_error")
  expect_error(anomaly.detector(d, tags, phase = "step"), "needs `batch`", class = "selfx_error")
  expect_error(watch(rbind(d, runs(1)), time = "t"), "two batches", class = "selfx_error_batch")
  expect_error(
    anomaly.batches(predict(anomaly.detector(d, tags), d)), "`batch`", class = "selfx_error"
  )
  expect_equal(nrow(verdicts(watch(d), d[0, ])), 0)
  d$batch[1:3] <- NA
  expect_message(result <- predict(watch(d), d), "3 rows without a `batch`")
  expect_false(any(result$anomaly[1:3]))
})
