later <- 1001:1500

test_that("the error at each lead is near the least that is possible, and is reported truly", {
  d <- hourly_plant()
  model <- plant_forecast()
  # The lasting error, and from lead 6 on the part of the feed that is still to come.
  least <- sqrt(1 - 0.8^(2 * 1:12) + 4 * pmax(1 - 0.5^(2 * (1:12 - 5)), 0))
  errors <- vapply(1:12, function(lead) rmse(d$y[later], guess(model, d, horizon = lead)[later]), 0)
  expect_lt(max(errors / least), 1.3)
  expect_gt(min(errors / least), 0.85)
  expect_equal(model$metrics_by_lead$horizon, 1:12)
  expect_equal(model$metrics_by_lead$RMSE, errors, tolerance = 0.15)
  expect_equal(model$metrics[["RMSE"]], model$metrics_by_lead$RMSE[12])
  expect_equal(model$dead_times[["feed"]], 5)
  expect_equal(model$design$forecast$periods, c(day = 24))
  expect_identical(guess(model, d), guess(model, d, horizon = "12 hours"))
  expect_equal(fitted(model), guess(model, d)[model$rows])
})

test_that("the naive forecasts are on the leaderboard, with the errors that they have by hand", {
  y <- hourly_plant()$y
  model <- plant_forecast()
  rows <- model$rows[!is.na(model$folds)]
  naive <- function(back) rmse(y[rows], y[rows - back])
  expect_equal(model$metrics_by_lead$same_time_yesterday, rep(naive(24), 12), tolerance = 0.01)
  expect_equal(model$metrics_by_lead$last_value, vapply(1:12, naive, 0), tolerance = 0.01)
  board <- model$leaderboard
  shown <- board$RMSE[match(c("last_value", "same_time_yesterday"), board$learner)]
  expect_equal(shown, c(naive(12), naive(24)))
  expect_output(print(summary(model)), "error by lead.*same_time_yesterday")
})

test_that("where nothing beats a naive forecast, the model is that one and says so", {
  set.seed(2)
  walk <- data.frame(noise = rnorm(800), y = cumsum(rnorm(800)))
  expect_warning(model <- auto(walk, horizon = 8), "the last known value at leads 1 to 8")
  expect_equal(model$learner, "last_value")
  expect_equal(guess(model, walk, horizon = 3)[101:800], walk$y[98:797])
  expect_output(print(summary(model)), "clearly better than the last known value")
  # Each hour of the day wanders by itself.
  days <- data.frame(
    time = hourly_plant(1440)$time, y = c(t(apply(matrix(rnorm(1440), 60), 2, cumsum)))
  )
  model <- suppressWarnings(auto(days, time = "time", horizon = 3))
  expect_equal(model$learner, "same_time_yesterday")
  expect_equal(forecast(model, days)$.fitted, days$y[1417:1419])
})

test_that("intervals widen with the lead and hold, and chances are true", {
  d <- hourly_plant(3000, 2)
  model <- plant_forecast()
  ends <- lapply(1:12, function(lead) guess(model, d, "prediction", horizon = lead))
  cover <- vapply(ends, function(end) mean(d$y >= end[, 2] & d$y <= end[, 3], na.rm = TRUE), 0)
  expect_true(all(cover > 0.85 & cover < 0.95))
  widths <- vapply(ends, function(end) mean(end[, 3] - end[, 2], na.rm = TRUE), 0)
  expect_gt(min(widths[-1] / widths[-12]), 0.97)
  expect_gt(widths[12], 2 * widths[1])
  for (lead in c(1, 7)) {
    chance <- guess(model, d, type = "chance", spec = c(-Inf, 52), horizon = lead)
    bins <- cut(chance, c(0, 0.2, 0.5, 0.8, 1), include.lowest = TRUE)
    expect_lt(mean(abs(ave((d$y <= 52) - chance, bins)), na.rm = TRUE), 0.05)
  }
})

test_that("at every lead, no row after the origin changes a forecast but by its plan", {
  for (case in forecast_cases()) {
    rows <- case$rows
    place <- if (is.null(rows$time)) {
      seq_len(nrow(rows))
    } else {
      match(rows$time, sort(unique(rows$time)))
    }
    results <- function(rows, lead, at) {
      type <- if (is.factor(rows$y)) list(type = "prob") else list(interval = "prediction")
      values <- do.call(guess, c(list(case$model, rows, horizon = lead), type))
      if (is.list(values)) values <- do.call(cbind, values)
      status <- guess(case$model, rows, type = "status", horizon = lead)
      list(values[at, ], status[at])
    }
    for (lead in 1:6) {
      at <- sample(c(70:105, 160:200), 1)
      changed <- rows
      unknown <- place > at - lead
      for (name in intersect(c("feed", "idle", "z"), names(rows))) changed[unknown, name] <- -50
      changed$grade[unknown] <- "unheard of"
      changed$plan[place > at] <- 9
      unknown <- place > at - lead - case$delay
      changed$y[unknown] <- sample(c(stats::na.omit(rows$y)), sum(unknown), TRUE)
      expected <- results(rows, lead, place == at)
      expect_false(anyNA(expected[[1]]))
      expect_identical(results(changed, lead, place == at), expected)
      expect_identical(results(rows[place <= at, ], lead, place[place <= at] == at), expected)
    }
  }
})

test_that("forecast() gives what predict() does for the steps after the last row", {
  d <- hourly_plant()
  model <- plant_forecast()
  coming <- forecast(model, d[1:1200, ], d[1201:1212, "plan", drop = FALSE], spec = c(48, Inf))
  expect_named(coming, c("time", "horizon", ".fitted", ".lower", ".upper", ".chance", ".status"))
  expect_equal(coming$time, d$time[1201:1212])
  expect_equal(coming$horizon, 1:12)
  at <- function(lead, ...) unname(take_cells(guess(model, d, ..., horizon = lead), 1200 + lead))
  expect_equal(unname(as.matrix(coming[3:5])), t(vapply(1:12, at, numeric(3), "prediction")))
  expect_equal(coming$.chance, vapply(1:12, at, 0, type = "chance", spec = c(48, Inf)))
  # A plan with times may be in any order, and hold more.
  shuffled <- forecast(
    model, d[sample(1200), ], d[sample(1500), c("time", "plan")], horizon = "2 hours"
  )
  expect_equal(shuffled$.fitted, coming$.fitted[1:2])
  expect_draws(coming)
  expect_draws(model)
  expect_draws(model, "time", newdata = d[1:200, ], horizon = 1)
})

test_that("lines, classes, several targets and late values are forecast too", {
  cases <- forecast_cases()
  ahead <- function(case, rows = case$rows) {
    suppressWarnings(quietly(forecast(case$model, rows, data.frame(plan = numeric(6)))))
  }
  for (case in cases) {
    expect_false(anyNA(ahead(case)$.fitted))
    expect_draws(ahead(case))
    expect_output(print(summary(case$model)), "error by lead")
  }
  lines <- ahead(cases[[3]])
  expect_equal(lines$line, rep(c("A", "B"), each = 6))
  alone <- cases[[3]]$rows
  expect_equal(ahead(cases[[3]], alone[alone$line == "B", ])$.fitted, lines$.fitted[7:12])
  classes <- ahead(cases[[4]])
  expect_equal(unname(rowSums(classes[paste0(".prob_", c("low", "mid", "high"))])), rep(1, 6))
  by_lead <- cases[[4]]$model$metrics_by_lead
  expect_true(all(by_lead$log_loss < by_lead$last_value))
  expect_equal(ahead(cases[[5]])$target, rep(c("y", "z"), each = 6))
  expect_equal(ahead(cases[[6]])$time, nrow(cases[[6]]$rows) + 1:6)
  expect_equal(ahead(cases[[7]])$time, 130 + 1:6 / 2)
})

test_that("a target that has stopped coming makes the forecast stale and wider", {
  d <- hourly_plant()[1:1200, ]
  plan <- data.frame(plan = numeric(12))
  fresh <- forecast(plant_forecast(), d, plan)
  d$y[1181:1200] <- NA
  expect_warning(stale <- forecast(plant_forecast(), d, plan), "stale")
  expect_equal(as.character(stale$.status), rep("stale", 12))
  expect_gt(stale$.upper[1] - stale$.lower[1], fresh$.upper[1] - fresh$.lower[1])
})

test_that("the steps to come keep to the calendar", {
  set.seed(1)
  y <- 10 + 3 * sin(2 * pi * (1:96) / 12) + ar1(96, 0.3) / 2
  firsts <- seq(as.Date("2015-01-01"), by = "month", length.out = 100)
  for (dates in list(firsts, firsts - 1)) {
    d <- data.frame(month = dates[1:96], y)
    model <- auto(d, time = "month", horizon = 4)
    expect_equal(model$design$forecast$periods, c(year = 12))
    expect_equal(forecast(model, d)$time, dates[97:100])
  }
  days <- seq(as.POSIXct("2023-12-25", "Europe/Berlin"), by = "DSTday", length.out = 100)
  d <- data.frame(day = days[1:96], y)
  expect_equal(forecast(auto(d, time = "day", horizon = 4), d)$time, days[97:100])
})

test_that("a forecast goes on after a weekend without rows", {
  d <- hourly_plant(2500)
  d <- d[as.POSIXlt(d$time)$wday %in% 1:5, ]
  model <- auto(d[1:1200, ], time = "time", horizon = 3)
  expect_false(anyNA(guess(model, d)[-(1:200)]))
})

test_that("the exported file is the same at every lead", {
  cases <- forecast_cases()
  for (lead in c(1, 4, 6)) {
    models <- lapply(cases, function(case) at_horizon(case$model, lead))
    expect_exports(models, lapply(cases, `[[`, "rows"))
  }
  file <- quietly(model.export(cases[[1]]$model, withr::local_tempfile(), horizon = 4))
  near <- quietly(model.export(at_horizon(cases[[1]]$model, 4), withr::local_tempfile()))
  expect_equal(unname(tools::md5sum(file)), unname(tools::md5sum(near)))
})

test_that("an explanation adds up at each lead, and credits a tag only while it is known", {
  d <- hourly_plant()[1001:1400, ]
  model <- plant_forecast()
  sizes <- vapply(c(4, 12), FUN.VALUE = 0, function(lead) {
    why <- suppressWarnings(model.explain(model, d, horizon = lead))
    expect_equal(rowSums(why$contributions) + why$baseline, guess(model, d, horizon = lead))
    sd(why$contributions[, "feed"], na.rm = TRUE)
  })
  expect_gt(sizes[1], 1.5)
  expect_lt(sizes[2], 0.5)
  expect_true(file.exists(quietly(selfx.report(model, withr::local_tempfile(fileext = ".html")))))
})

test_that("health sees a plant that has changed, and maintenance mends every band", {
  d <- hourly_plant(2400)
  model <- plant_forecast()
  expect_equal(quietly(model.health(model, d[801:1400, ]))$status, "ok")
  moved <- 1401:2400
  d$y[moved] <- d$y[moved] - 4 * d$plan[moved]
  health <- quietly(model.health(model, d[1401:1900, ]))
  expect_equal(health$status, "degraded")
  expect_match(health$reasons, "At lead 1: The RMSE", all = FALSE)
  mended <- quietly(model.maintain(model, d[1401:1900, ]))
  expect_equal(nrow(mended$history), 1)
  for (lead in c(1, 4, 12)) {
    error <- function(model) rmse(d$y[1901:2400], guess(model, d, horizon = lead)[1901:2400])
    expect_lt(error(mended), 0.95 * error(model))
  }
  expect_message(model.maintain(mended, d[1501:1900, ]), "No new row")
})

test_that("what a forecast cannot do is refused by name", {
  d <- hourly_plant()
  model <- plant_forecast()
  plan <- data.frame(plan = numeric(12))
  refused <- function(code, text) expect_error(quietly(code), text, class = "selfx_error")
  refused(forecast(model, d), "knows `plan` ahead, so it needs `future`")
  refused(forecast(model, d, data.frame(other = 1:12)), "`future`.*`plan`")
  refused(forecast(model, d, plan[1:5, , drop = FALSE]), "no row for step 6")
  refused(forecast(model, d, d), "no row for step 1, at 2024-03-03 12:00")
  refused(forecast(model, d[1:10, ], plan), "history in `newdata` is too short.*needs the last")
  refused(predict(model, d[1:10, ]), "too short for a lead of 12 steps")
  refused(predict(model, d, horizon = 13), "reaches 12 steps")
  refused(predict(model, d, horizon = "90 min"), "no whole number")
  refused(predict(model, horizon = 2), "Give `newdata`")
  refused(predict(auto(toy()), toy(), horizon = 1), "no forecast")
  refused(forecast(auto(toy()), toy()), "no forecast")
  refused(auto(d[1:60, ], time = "time", horizon = 24), "history is too short")
  refused(auto(d, ahead = "plan"), "give a `horizon`")
  refused(auto(d, time = "time", horizon = 2, ahead = "y"), "is to be forecast")
  refused(auto(d, y ~ feed, time = "time", horizon = 2, ahead = "plan"), "formula does not use")
  refused(auto(d, time = "time", horizon = 2, delay = Inf), "cannot be Inf")
  refused(auto(d, time = "time", horizon = "100 days"), "the limit is 1,000")
  refused(model.optimize(model, maximize = "y"), "is a forecast")
  refused(coef(model), "no one set")
})

test_that("a forecast is saved, and fitted again, whole", {
  d <- hourly_plant(400)
  model <- auto(d, time = "time", horizon = 3)
  file <- withr::local_tempfile()
  saveRDS(model, file)
  expect_identical(forecast(readRDS(file), d), forecast(model, d))
  expect_equal(quietly(update(model, data = d, horizon = 2))$metrics_by_lead$horizon, 1:2)
  model$nearer[[1]]$offset <- 1
  expect_error(predict(model, d, horizon = 1), class = "selfx_error_damaged")
})
