test_that("the end quality is predicted as well as reported, from whole held-out batches", {
  model <- quality_model()
  fresh <- withr::with_seed(2, made_batches(1:200))
  ends <- is_last(fresh$batch)
  error <- rmse(fresh$y[ends], guess(model, fresh)[ends])
  expect_lt(error, 0.35)
  expect_equal(model$metrics[["RMSE"]], error, tolerance = 0.3)
  expect_equal(nobs(model), 60)
  expect_false("batch" %in% model$features)
})

test_that("the interval narrows as a batch goes on, and holds at every stage", {
  fresh <- withr::with_seed(2, made_batches(1:300))
  ranges <- guess(quality_model(), fresh, interval = "prediction")
  length <- ave(fresh$t, fresh$batch, FUN = max)
  at <- sapply(c(0.25, 0.5, 0.75, 1), function(share) fresh$t == round(share * length))
  covers <- apply(at, 2, function(rows) {
    mean((fresh$y >= ranges[, 2] & fresh$y <= ranges[, 3])[rows])
  })
  widths <- apply(at, 2, function(rows) median((ranges[, 3] - ranges[, 2])[rows]))
  expect_true(all(covers > 0.82 & covers < 0.98))
  expect_false(is.unsorted(-widths + 1e-6 * 1:4))
  expect_lt(widths[4], widths[1] / 3)
  by_progress <- summary(quality_model())$by_progress
  # At first the second half's heat is unknown, and it has a standard deviation of 2.
  expect_equal(by_progress$RMSE[1], 2, tolerance = 0.25)
  expect_equal(tail(by_progress$RMSE, 1), quality_model()$metrics[["RMSE"]])
})

test_that("a batch that may yet go on has an interval that holds too", {
  steady <- function(names) {
    do.call(rbind, lapply(names, function(batch) {
      a <- cumsum(rnorm(sample(20:50, 1), sd = 0.3))
      data.frame(batch, a, b = rnorm(length(a)), y = a[length(a)] + rnorm(1, sd = 0.1))
    }))
  }
  set.seed(1)
  model <- auto(steady(1:80), batch = "batch")
  fresh <- steady(1:200)
  ranges <- guess(model, fresh, interval = "prediction")
  is_late <- ave(fresh$a, fresh$batch, FUN = seq_along) > 25
  expect_gt(mean((fresh$y >= ranges[, 2] & fresh$y <= ranges[, 3])[is_late]), 0.85)
})

test_that("a quality on one row, and a constant on the first, give the same model as on all", {
  d <- withr::with_seed(1, made_batches(1:24))
  sparse <- transform(d, y = ifelse(t == 7, y, NA), raw = ifelse(t == 1, raw, NA))
  expect_equal(
    guess(auto(sparse, batch = "batch", time = "t"), sparse),
    guess(auto(d, batch = "batch", time = "t"), d)
  )
})

test_that("several qualities and a class are predicted from 20 batches", {
  set.seed(1)
  record <- function(names) {
    transform(made_batches(names), z = 3 * raw, grade = ifelse(raw > 0, "a", "b"))
  }
  d <- record(1:20)
  fresh <- record(1:100)
  ends <- is_last(fresh$batch)
  both <- guess(auto(d, cbind(y, z) ~ raw + heat + press, batch = "batch"), fresh)
  expect_lt(rmse(both[ends, "y"], fresh$y[ends]), 1)
  expect_lt(rmse(both[ends, "z"], fresh$z[ends]), 0.5)
  grades <- guess(auto(d, grade ~ raw + heat + press, batch = "batch"), fresh)
  expect_gt(mean(grades[ends] == fresh$grade[ends]), 0.75)
})

test_that("one wild reading does not throw the prediction far", {
  rows <- withr::with_seed(3, made_batches("a"))
  spiked <- replace(rows, "press", list(replace(rows$press, 30, 500)))
  expect_lt(
    max(abs(guess(quality_model(), spiked) - guess(quality_model(), rows))),
    sd(quality_model()$observed)
  )
  expect_equal(as.character(tail(predict(quality_model(), spiked, type = "status"), 1)), "outside")
})

test_that("a quality that the batch says nothing of gets a warning", {
  d <- withr::with_seed(1, made_batches(1:30))
  is_warned <- vapply(1:8, FUN.VALUE = TRUE, function(seed) {
    d$y <- withr::with_seed(100 + seed, rnorm(30))[d$batch]
    fit <- function() is.null(suppressMessages(selfx(y ~ ., d, batch = batch, time = t)))
    tryCatch(fit(), selfx_warning_baseline = function(warning) TRUE)
  })
  expect_gte(sum(is_warned), 6)
})

test_that("importance names the tag and the part of the batch", {
  importance <- model.importance(quality_model())
  expect_equal(importance$variable[1:2], c("heat", "raw"))
  expect_gt(
    min(importance[1, c("third_quarter", "last_quarter")]), 3 * abs(importance$first_quarter[1])
  )
  expect_equal(is.na(importance$part[1:2]), c(FALSE, TRUE))
  effects <- model.effects(quality_model(), c("heat", "raw"))
  slopes <- sapply(split(effects, effects$variable), function(e) {
    coef(lm(prediction ~ value, e))[[2]]
  })
  expect_equal(slopes, c(heat = 2, raw = 1), tolerance = 0.2)
  of_life <- model.importance(life_model())
  expect_equal(of_life$variable[1], "wear")
})

test_that("a remaining life gains from smoothing, and its error holds on new units", {
  fresh <- withr::with_seed(2, engines(1:60))
  error <- rmse(fresh$left, guess(life_model(), fresh))
  expect_equal(life_model()$metrics[["RMSE"]], error, tolerance = 0.3)
  by_row <- auto(withr::with_seed(1, engines(1:30)), left ~ wear + cycle)
  expect_lt(error, 0.85 * rmse(fresh$left, guess(by_row, fresh)))
  expect_true(
    all(tapply(life_model()$folds, life_model()$groups, function(fold) length(unique(fold))) == 1)
  )
  expect_gte(min(guess(life_model(), fresh)), 0)
})

test_that("running units are used, and never taken for failed", {
  set.seed(1)
  d <- engines(1:50)
  running <- unique(d$unit[d$cycle > 80])
  d <- d[d$cycle <= 80, ]
  d$left <- pmin(ifelse(d$unit %in% running, 80 - d$cycle, d$left), 50)
  fresh <- transform(engines(1:40), left = pmin(left, 50))
  error_of <- function(d, ...) {
    model <- auto(d, left ~ ., batch = "unit", time = "cycle", ...)
    rmse(fresh$left, guess(model, fresh))
  }
  error <- error_of(d, running = running)
  expect_lt(error, 0.6 * error_of(d))
  expect_lt(error, 0.8 * error_of(d[!d$unit %in% running, ]))
  expect_equal(
    error_of(transform(d, left = ifelse(unit %in% running, NA, left)), running = running), error
  )
  expect_equal(model.health(life_model(), d[d$unit %in% running, ], running = running)$error, NULL)
})

test_that("units are found without `batch`, and held out whole", {
  d <- withr::with_seed(1, engines(1:20))
  for (model in list(
    auto(d[sample(nrow(d)), ], left ~ .), auto(d, left ~ ., group = "unit", time = "cycle")
  )) {
    expect_true("units" %in% model$audit$kind)
    expect_false("unit" %in% model$features)
    expect_equal(model$fold_scheme, "grouped")
    expect_length(model$lines, 0)
  }
  expect_true(
    all(tapply(model$folds, d$unit[model$rows], function(fold) length(unique(fold))) == 1)
  )
  expect_equal(data.repair(d), d, ignore_attr = TRUE) |> suppressMessages()
})

test_that("lines, and grids with a constraint, are no units", {
  set.seed(1)
  lines <- expand.grid(hour = 1:60, line = 1:10)
  mixture <- subset(expand.grid(a = 0:20, b = 0:20), a + b <= 20)
  few <- engines(1:4)[1:3]
  for (d in list(lines, mixture, few)) {
    d$y <- rnorm(nrow(d))
    expect_false("units" %in% data.audit(d, y ~ .)$kind)
  }
})

test_that("health judges new batches, also under old names", {
  set.seed(4)
  fresh <- made_batches(1:25)
  expect_equal(model.health(quality_model(), fresh)$status, "ok")
  expect_equal(model.health(quality_model(), transform(fresh, y = y + 2))$status, "degraded")
  expect_equal(
    model.health(quality_model(), transform(fresh, raw = raw + 3, y = NULL))$status, "drift"
  ) |> suppressWarnings()
  expect_equal(model.health(quality_model(), fresh[fresh$t < 20, ])$status, "unknown")
  units <- engines(1:10)
  expect_equal(model.health(life_model(), units)$status, "ok")
  expect_equal(
    model.health(life_model(), units[units$cycle < 30, names(units) != "left"])$status, "ok"
  )
  expect_equal(model.health(life_model(), transform(units, left = left + 80))$status, "degraded")
})

test_that("maintenance waits for enough batches, and then corrects every stage", {
  set.seed(5)
  shifted <- transform(made_batches(1:30), y = y + 2)
  maintain <- function(...) suppressMessages(model.maintain(...))
  waiting <- maintain(quality_model(), shifted[shifted$batch <= 10, ])
  expect_match(waiting$history$reason, "20 new batches")
  model <- maintain(waiting, shifted)
  expect_equal(model$history$rows, c(10, 20))
  expect_equal(
    range(guess(model, shifted) - guess(quality_model(), shifted)), c(2, 2), tolerance = 0.15
  )

  reversed <- function(names) transform(made_batches(names), y = y - 2 * raw)
  refitted <- maintain(quality_model(), reversed(1:60))
  fresh <- reversed(1:60)
  for (rows in list(is_last(fresh$batch), fresh$t == 36)) {
    expect_lt(rmse(fresh$y[rows], guess(refitted, fresh)[rows]), 0.8)
  }
})

test_that("one long-lived unit changes no model, and a unit that comes again counts once", {
  set.seed(5)
  unit <- transform(engines(1), left = left + 30)
  once <- suppressMessages(model.maintain(life_model(), unit))
  twice <- suppressMessages(model.maintain(once, unit))
  expect_equal(twice$history$action, c("none", "none"))
  expect_equal(twice$history$rows, c(nrow(unit), 0))
})

test_that("a model of batches is saved, plotted and reported", {
  fresh <- withr::with_seed(2, made_batches(1:50))
  for (model in list(quality_model(), life_model())) {
    for (type in c("progress", "time", "residuals", "importance")) expect_draws(model, type = type)
    expect_output(print(summary(model)), "as a batch goes on")
  }
  panels <- autoplot(quality_model(), type = "time", newdata = fresh)$data$panel |>
    suppressWarnings()
  expect_equal(nlevels(panels), 12)
  expect_equal(
    guess(unserialize(serialize(quality_model(), NULL)), fresh), guess(quality_model(), fresh)
  )
  file <- withr::local_tempfile(fileext = ".html")
  selfx.report(quality_model(), file)
  expect_true(any(grepl("The error as a batch goes on", readLines(file))))
})

test_that("what cannot be a table of batches is refused with its cause", {
  d <- withr::with_seed(1, made_batches(1:12))
  refused <- function(pattern, d, ...) expect_error(auto(d, ...), pattern, class = "selfx_error")
  refused("at least 8 batches", d[d$batch < 6, ], batch = "batch")
  refused(
    "Every row of a batch needs its name", transform(d, batch = ifelse(t == 1, batch, NA)),
    batch = "batch"
  )
  refused("one value in most batches", transform(d, y = replace(y, 3, 0)), batch = "batch")
  refused("names the batches", d, y ~ heat + batch, batch = "batch")
  refused("not both", d, batch = "batch", group = "step")
  refused("no such batch", d, batch = "batch", running = 13)
  refused("needs `batch`", d, running = 1)
  refused("Leave out `lags`", d, batch = "batch", lags = 2)
  expect_error(model.optimize(quality_model(), maximize = ~y), "paths", class = "selfx_error_batch")
})

test_that("a laboratory's result in a later row of its own changes nothing", {
  d <- withr::with_seed(1, made_batches(1:24))
  results <- transform(d[is_last(d$batch), ], t = t + 20 * batch, step = NA, heat = NA, press = NA)
  merged <- rbind(transform(d, y = NA), results)
  model <- auto(merged, batch = "batch", time = "t")
  expected <- guess(auto(d, batch = "batch", time = "t"), d)
  expect_equal(guess(model, merged), c(expected, expected[is_last(d$batch)]))
  expect_equal(suppressMessages(model.health(model, merged))$error$rows, 24)
})

test_that("any id names a batch, also one that comes again after a long pause", {
  d <- withr::with_seed(1, made_batches(1:24))
  d$t <- .POSIXct(60 * d$t + 86400 * d$batch, "UTC")
  fit <- function(ids) auto(transform(d, batch = ids), batch = "batch", time = "t")
  expected <- fitted(fit(d$batch))
  for (ids in list(
    2024010100000000 + d$batch, sprintf("24E%02d", d$batch), c(1:23, 9999)[d$batch]
  )) {
    model <- fit(ids)
    expect_equal(fitted(model), expected)
    expect_equal(nrow(model$audit), 0)
  }
  reused <- fit(d$batch %% 12)
  expect_equal(c(nobs(reused), is_end_quality(reused$design)), c(24, TRUE))
  detector <- anomaly.detector(
    transform(d, batch = batch %% 12), "press", batch = "batch", time = "t"
  )
  expect_equal(detector$batch$count, 24)
})

test_that("a filler in the place of the quality is named, and a code is read as a gap", {
  d <- withr::with_seed(1, made_batches(1:24))
  fit <- function(filler, ...) {
    auto(transform(d, y = ifelse(is_last(batch), y, filler)), batch = "batch", ...)
  }
  expect_error(fit(0), "say so in `na`", class = "selfx_error_batch")
  expect_equal(fitted(fit(0, na = list(y = 0))), fitted(fit(NA)))
  expect_equal(fitted(fit(-999)), fitted(fit(NA)))
})

test_that("running units need a life that counts down, by the clock or by the row", {
  d <- withr::with_seed(1, engines(1:12))
  d$left[d$unit > 8] <- NA
  expect_error(
    auto(d, log(left + 1) ~ ., batch = "unit", running = 9:12), "falls evenly",
    class = "selfx_error"
  )
  d$cycle <- .POSIXct(withr::with_seed(1, cumsum(rexp(nrow(d)) * 3600 * d$unit)), "UTC")
  model <- auto(d, left ~ ., batch = "unit", time = "cycle", running = 9:12)
  expect_equal(nobs(model), nrow(d))
  expect_gte(min(guess(model, d)), 0)
})
