cover <- function(p, y) mean(y >= p[, "lwr"] & y <= p[, "upr"], na.rm = TRUE)
width <- function(p) unname(p[, "upr"] - p[, "lwr"])
band <- function(...) guess(..., interval = "prediction")
status <- function(...) as.character(testthat::expect_silent(predict(..., type = "status")))

plain <- auto(mixer(400))
fresh <- mixer(3000, seed = 2)
row <- data.frame(flow = 1600, temp = 5, conc = 0.1, pump = 1)

test_that("with even noise, intervals are the conformal quantile of the held-out errors", {
  m <- fit(toy(150), runOPC = only_lm)
  expected <- sort(abs(residuals(m, type = "cv")))[ceiling(151 * 0.9)]
  expect_equal(median(width(band(m, toy(200, 2)))), 2 * expected)
  expect_equal(colnames(band(m, toy(3))), c("fit", "lwr", "upr"))
  expect_equal(band(m)[, "fit"], fitted(m))
  expect_warning(predict(m, toy(3), "prediction", 0.999), class = "selfx_warning_interval")
  for (level in c(0.5, 0.9)) {
    expect_equal(cover(band(plain, fresh, level = level), fresh$y), level, tolerance = 0.1)
  }
})

test_that("each row gets the worst status that applies, whatever rows come with it", {
  rows <- row[rep(1, 6), ]
  rows$flow[2:4] <- c(NA, -9999, 4000)
  rows$temp[4] <- NA
  rows[5, ] <- NA
  rows$conc <- replace(as.character(rows$conc), 6, "Bad Input")
  expected <- c("ok", "filled", "filled", "outside", "none", "filled")
  expect_equal(status(plain, rows), expected)
  expect_equal(vapply(1:6, function(i) status(plain, rows[i, ]), ""), expected)
  expect_equal(band(plain, rows)[2:4, ], band(plain, rows[2:4, ]))
  expect_equal(is.na(guess(plain, rows)), expected == "none")
  expect_length(capture_warnings(predict(plain, rows, "prediction")), 1)
  expect_warning(predict(plain, rows), "range of `flow` \\(1 row\\).*gaps in `flow` \\(2 rows")
  expect_gt(mean(status(plain, fresh) == "ok"), 0.99)
  expect_silent(predict(plain, fresh[1:200, ]))
  expect_equal(dim(band(plain, rows[0, ])), c(0, 3))
})

test_that("a new combination of ordinary values is outside", {
  set.seed(1)
  u <- runif(400, -1, 1)
  mode <- rep(c(-1, 1), 200)
  shapes <- list(
    list(a = u, b = u, new = c(0.7, -0.7)), list(a = u, b = u^2, new = c(0, 0.9)),
    list(a = sin(pi * u), b = cos(pi * u), new = c(0, 0)), list(a = mode, b = mode, new = c(0, 0))
  )
  for (shape in shapes) {
    d <- data.frame(a = shape$a + rnorm(400, sd = 0.03), b = shape$b + rnorm(400, sd = 0.03))
    m <- fit(
      transform(d, y = a + b + rnorm(400, sd = 0.1))[1:300, ], runOPC = only_lm, folds = "random"
    )
    new <- data.frame(a = shape$new[1], b = shape$new[2])
    expect_warning(predict(m, new), "new combination", class = "selfx_warning_outside")
    expect_gt(mean(status(m, d[301:400, ]) == "ok"), 0.97)
    expect_gt(width(band(m, new)), 1.5 * median(width(band(m, d))))
  }
  grid <- transform(expand.grid(a = c(150, 200), b = 1:3, twice = 1:8), y = a + b + rnorm(48))
  m <- fit(grid, c("a", "b"), runOPC = only_lm)
  expect_equal(status(m, data.frame(a = 175, b = 1.5)), "ok")
})

test_that("gaps that training had too raise no warning", {
  m <- auto(transform(mixer(200), temp = replace(temp, 1:20, NA)))
  expect_silent(predict(m, transform(row, temp = NA)))
  expect_equal(status(m, transform(row, temp = NA)), "filled")
  expect_warning(predict(m, transform(row, conc = NA)), "`conc`", class = "selfx_warning_filled")
  expect_equal(which(augment(m)$.status == "filled"), 1:20)
})

test_that("intervals cover with any input down, and widen with the distance from the data", {
  for (down in list("flow", "temp", "conc", "pump", c("flow", "temp"))) {
    expect_gt(cover(band(plain, replace(fresh, down, NA)), fresh$y), 0.86)
  }
  widths <- width(band(plain, transform(row[rep(1, 3), ], flow = c(1600, 3000, 4000))))
  expect_false(is.unsorted(widths, strictly = TRUE))
  d <- transform(mixer(400), grade = rep(c("p", "q"), 200))
  d$y <- d$y + 8 * (d$grade == "q")
  expect_gt(cover(band(auto(d), transform(d, grade = NA)), d$y), 0.86)
})

test_that("intervals follow noise that grows or is lopsided, and chances are calibrated", {
  make <- function(n) {
    d <- data.frame(a = runif(n, 1, 10), b = runif(n))
    transform(d, y = a * (1 + b) - 20 + 0.03 * a^2 * (rexp(n) - 1))
  }
  set.seed(1)
  m <- auto(make(1500))
  new <- make(5000)
  p <- band(m, new)
  held <- tapply(new$y >= p[, "lwr"] & new$y <= p[, "upr"], cut(new$a, 5), mean)
  expect_true(all(held > 0.83 & held < 0.97))
  expect_gt(mean(p[, "upr"] - p[, "fit"]), 1.4 * mean(p[, "fit"] - p[, "lwr"]))
  chance <- guess(m, new, type = "chance", spec = c(-12, -8))
  bins <- cut(chance, 0:5 / 5, include.lowest = TRUE)
  expect_lt(max(abs(tapply((new$y >= -12 & new$y <= -8) - chance, bins, mean))), 0.08)
  expect_equal(guess(m, new[1, ], type = "chance", spec = p[1, 2:3]), 0.9, tolerance = 0.01)
})

test_that("predictions, intervals and chances keep within the bounds", {
  set.seed(1)
  d <- data.frame(wind = runif(500, 0, 15), z = rnorm(500))
  d$y <- pmax(0, pmin(d$wind, 12) - 4)^2 * exp(rnorm(500, sd = 0.1))
  m <- auto(d[1:300, ])
  expect_output(print(m), "at least 0")
  expect_equal(min(band(m, d), fitted(m), fitted(m, "cv")), 0)
  expect_equal(unique(guess(m, d, type = "chance", spec = c(0, Inf))), 1)
  expect_equal(unique(guess(m, d, type = "chance", spec = c(-5, -1))), 0)
  expect_lt(min(band(auto(d[1:300, ], bounds = c(-Inf, Inf)), d)), 0)
  capped <- auto(transform(d, y = pmin(y, 40)), bounds = c(0, 40))
  expect_equal(range(band(capped, d)), c(0, 40))
  expect_error(auto(d, bounds = c(0, 40)), "beyond `bounds`", class = "selfx_error_argument")
  passed <- auto(transform(d, y = 1 * (y > 20)))
  expect_equal(range(band(passed, d)), 0:1)
  expect_equal(guess(passed, d, type = "chance", spec = c(0.5, 2)), guess(passed, d))
  summer <- auto(transform(d, y = 22 + 3 * z + rnorm(500)))
  expect_equal(summer$outcome$bounds, c(-Inf, Inf), ignore_attr = TRUE)
})

test_that("a value just past a fence is used, and none falls off a cliff", {
  d <- toy(200)
  d$a[c(10, 70, 140)] <- c(412, 655, 380)
  predicted <- guess(auto(d), data.frame(a = seq(2, 30, 0.1), b = 0.5, c = 0))
  expect_gt(min(predicted[1:50]), 5)
  expect_lt(max(abs(diff(predicted))), 0.5)
})

test_that("a model falls back when the laboratory is late, with an interval to match", {
  set.seed(1)
  d <- data.frame(a = ar1(1500, 0.9))
  d$y <- 2 * c(0, 0, d$a[1:1498]) + 1.5 * ar1(1500, 0.98) + rnorm(1500, sd = 0.05)
  m <- auto(d[1:900, ], y ~ a, lags = 4, delay = 2)
  expect_equal(m[c("features", "columns")], list(features = "a", columns = c("a", "y")))
  stopped <- transform(d, y = replace(y, 901:1500, NA))
  expect_warning(p <- predict(m, stopped, "prediction"), "`y`", class = "selfx_warning_stale")
  expect_equal(status(m, stopped)[c(1, 902, 903, 1500)], c("none", "ok", "stale", "stale"))
  expect_false(is.unsorted(width(p)[c(902, 910, 1400)], strictly = TRUE))
  expect_gt(cover(p[-(1:900), ], d$y[-(1:900)]), 0.8)
  thinned <- transform(d, y = replace(y, seq_along(y) %% 10 != 0, NA))
  late <- band(m, thinned)[-(1:900), ]
  expect_gt(cover(late, d$y[-(1:900)]), 0.8)
  expect_lt(rmse(late[, "fit"], d$y[-(1:900)]), 0.7 * rmse(p[-(1:900), "fit"], d$y[-(1:900)]))
  expect_lt(mean(is.na(guess(m, transform(d, y = NA)))), 0.01)
  expect_match(model.health(m, thinned[901:1500, ])$reasons, "stale", all = FALSE)
})

test_that("augment() adds the status and the interval, and bad arguments are named", {
  added <- augment(plain, newdata = fresh[1:3, ], interval = "prediction")
  expect_equal(cbind(added$.lower, added$.upper), unname(band(plain, fresh[1:3, ])[, 2:3]))
  expect_equal(levels(added$.status), c("none", "outside", "stale", "filled", "ok"))
  for (args in list(
    list(type = "chance"), list(spec = 1:2), list(type = "chance", spec = 2:1), list(type = "p"),
    list(type = "status", interval = "prediction"), list(interval = "prediction", level = 90)
  )) {
    expect_error(do.call(predict, c(list(plain, row), args)), class = "selfx_error_argument")
  }
})

test_that("a model of format 1 keeps its interval, and gets a status", {
  saved <- readRDS(test_path("fixtures", "saved-models-1.rds"))
  m <- saved$objects$labels
  expected <- 2 * sort(abs(m$errors))[ceiling(0.9 * (length(m$errors) + 1))]
  expect_equal(range(width(band(m, saved$data))), rep(expected, 2))
  expect_equal(status(m, transform(saved$data[c(50, 50), ], b = c(b[1], 1e4))), c("ok", "outside"))
  stopped <- transform(saved$data, y = replace(y, 100:140, NA))
  expect_equal(status(saved$objects$lines, stopped)[c(90, 140)], c("ok", "stale"))
})

test_that("plots in time draw, and every plot takes the user's theme", {
  d <- series(300)
  m <- auto(d[1:200, ], time = "t", lags = 4)
  old <- ggplot2::theme_set(ggplot2::theme_dark(base_size = 20))
  withr::defer(ggplot2::theme_set(old))
  for (type in c("time", "residuals", "leaderboard", "predictions")) {
    expect_draws(m, type = type)
    expect_named(autoplot(m, type = type)$theme, "plot.title.position")
  }
  shown <- autoplot(m, type = "time", newdata = d[201:300, ])$data
  expect_equal(shown$when, d$t[205:300])
  expect_equal(shown$upr, unname(band(m, d[201:300, ])[-(1:4), "upr"]))
  expect_draws(plain, type = "residuals")
})

test_that("in a log, progress is a line now and then", {
  withr::local_options(cli.dynamic = FALSE, cli.progress_show_after = 0)
  show <- new_progress("Working", environment())
  expect_equal(capture_messages(for (done in 1:100) show(done, 100)), "Working: 1% after 0 s.\n")
})

test_that("a second operating level that training saw often is inside the data", {
  set.seed(1)
  d <- data.frame(speed = sample(c(1450, 2900), 300, TRUE, c(0.85, 0.15)) + rnorm(300, sd = 3))
  d <- transform(d, x = rnorm(300))
  m <- auto(transform(d, y = speed / 100 + x + rnorm(300, sd = 0.1)))
  new <- data.frame(speed = c(1450, 2900, 6000), x = 0)
  expect_equal(paste(predict(m, new, type = "status")), c("ok", "ok", "outside"))
  expect_lt(diff(predict(m, new[2, ], interval = "prediction")[1, 2:3]), 1)
})

test_that("chances are right for counts, and for a target that piles up at zero", {
  set.seed(1)
  d <- data.frame(w = runif(600, 0, 1.5))
  m <- auto(transform(d, y = rpois(600, exp(w) / 2)))
  for (spec in list(c(0, 0), c(0, 1), c(1, 2), c(0.5, 2.5), c(3, Inf))) {
    truth <- ppois(spec[2], exp(d$w) / 2) - ppois(ceiling(spec[1]) - 1, exp(d$w) / 2)
    expect_lt(abs(mean(guess(m, d, type = "chance", spec = spec) - truth)), 0.05)
  }
  m <- auto(transform(d, y = pmax(0, 10 * w - 6 + rnorm(600))))
  new <- data.frame(w = c(0.1, 0.6, 1.2))
  positive <- guess(m, new, type = "chance", spec = c(0.001, Inf))
  expect_lt(max(abs(positive - pnorm(10 * new$w - 6))), 0.15)
  expect_equal(guess(m, new, type = "chance", spec = c(-2, -1)), numeric(3))
  expect_equal(guess(m, new, type = "chance", spec = c(0, Inf)), rep(1, 3))
})

test_that("chances allow for the step to which the target is rounded", {
  for (step in c(0.5, 5)) {
    make <- function(n) {
      a <- runif(n, 0, 10)
      data.frame(a, y = step * round(20 + a + rnorm(n, sd = 0.4)))
    }
    set.seed(1)
    m <- auto(make(300))
    fresh <- make(3000)
    chances <- guess(m, fresh, type = "chance", spec = step * c(24, 25))
    expect_equal(mean(chances), mean(fresh$y %in% (step * 24:25)), tolerance = 0.12)
  }
})
