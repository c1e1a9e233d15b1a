drifting <- series()
drifting$y <- drifting$y + cumsum(rnorm(300, sd = 0.2))
sensor <- auto(drifting, time = "t", lags = 4, delay = 2)

test_that("dead times are found, and useless features are left out", {
  m <- auto(series(), time = "t", lags = 6)
  expect_equal(m$dead_times, c(a = 3, b = 1, c = NA))
  expect_output(print(m), "a \\(30 minutes\\)")
  expect_lt(m$metrics[["RMSE"]], 0.13)
  expect_setequal(m$design$features$kind, c("value", "lag"))
  static <- auto(toy(200), lags = 4, delay = 1)
  expect_false(anyNA(predict(static, toy()[1:3])))
})

test_that("nothing that is unknown at a row changes its prediction", {
  expect_true("known" %in% sensor$design$features$kind)
  before <- predict(sensor, drifting)
  for (row in c(20, 151, 299)) {
    changed <- drifting
    changed[-(1:row), c("a", "b", "c")] <- NA
    changed$y[-(1:(row - 2))] <- 99
    changed$t[-(1:row)] <- changed$t[-(1:row)] + 1e5
    expect_identical(guess(sensor, changed)[1:row], before[1:row])
    changed$y[row - 2] <- 99
    expect_false(guess(sensor, changed)[row] == before[row])
  }
})

test_that("validation runs forward with a gap, against the last known value", {
  expect_equal(sensor$fold_scheme, "forward")
  expect_true(is.na(sensor$folds[1]) && !is.unsorted(na.omit(sensor$folds)))
  for (split in forward_folds(1:200, NULL, 7)$splits) {
    expect_equal(min(split$test) - max(split$train), 8)
  }
  errors <- drifting$y[sensor$rows] - drifting$y[sensor$rows - 2]
  expected <- rmse(errors[!is.na(sensor$folds)], 0)
  expect_equal(with(sensor$leaderboard, RMSE[learner == "last_value"]), expected)
})

test_that("features equal R's own lags, windows and last known values", {
  set.seed(1)
  v <- rnorm(12)
  lab <- replace(v, -c(2, 5, 9), NA)
  kind <- c("lag", "mean", "variance", "minimum", "maximum", "known", "known")
  design <- list(
    features = new_features(kind, rep(1:2, c(5, 2)), kind, c(2, 3, 3, 3, 3, 1, 2)),
    time = list(lags = 2, delay = 2), inputs = vector("list", 2), fills_gaps = TRUE
  )
  made <- training_matrix(design, cbind(v, lab), v, list(order = 1:12), 1)
  expect_equal(made$rows, 7:12)
  windows <- t(apply(embed(v, 3), 1, function(w) c(w[3], mean(w), var(w), range(w))))[5:10, ]
  expect_equal(made$x, cbind(windows, v[rep(c(5, 9), c(4, 2))], v[rep(c(2, 5), c(4, 2))]))
})

test_that("unsorted rows and times as text give the same model, in the table's own order", {
  shuffle <- sample(300)
  mixed <- transform(drifting, t = format(t, "%Y-%m-%d %H:%M"))[shuffle, ]
  m <- auto(mixed, time = "t", lags = 4, delay = 2)
  expect_identical(predict(m, mixed), predict(sensor, drifting)[shuffle])
  expect_equal(fitted(m), predict(m, mixed)[m$rows])
})

test_that("no lag spans a shutdown or a change of group", {
  d <- drifting
  d$t[101:300] <- d$t[101:300] + 86400
  expect_equal(predict(sensor, d), c(predict(sensor, d[1:100, ]), predict(sensor, d[101:300, ])))
  expect_true(is.na(predict(sensor, d)[101]))
  lines <- rbind(cbind(series(150, 1), line = "A"), cbind(series(150, 2), line = "B"))
  m <- auto(lines, time = "t", group = "line", lags = 4)
  expect_equal(which(is.na(predict(m, lines)))[1:2], 1:2)
  expect_true(is.na(predict(m, lines)[151]))
  expect_lt(m$metrics[["RMSE"]], 0.15)
})

test_that("batches that follow each other stay in one fold", {
  d <- cbind(series(240), batch = rep(1:24, each = 10))
  m <- auto(d, y ~ a + b, time = "t", group = "batch")
  expect_true(all(lengths(tapply(m$folds, d$batch, unique)) == 1))
})

test_that("a sparse laboratory value still gives a prediction for every row", {
  d <- series(600)
  truth <- d$y
  d$y[seq_len(600) %% 5 != 0] <- NA
  m <- auto(d, time = "t", lags = 4, delay = 5)
  expect_lt(rmse(truth[-(1:20)], guess(m, d)[-(1:20)]), 0.15)
})

test_that("the calendar is used where the target follows the clock", {
  d <- series(900)
  d$y <- d$c + 2 * sin(2 * pi * seq_len(900) / 144) + rnorm(900, sd = 0.1)
  m <- auto(d, time = "t")
  expect_lt(m$metrics[["RMSE"]], 0.13)
  elsewhere <- d
  attr(elsewhere$t, "tzone") <- "Asia/Tokyo"
  expect_equal(predict(m, elsewhere), predict(m, d))
})

test_that("unusable times and arguments are refused with their cause", {
  d <- series(100)
  expect_error(
    auto(d[c(1:50, 50:99), ], time = "t", lags = 2), "Rows 50 and 51", class = "selfx_error_time"
  )
  expect_error(
    auto(transform(d, t = format(t + 86400, "%d/%m/%Y %H:%M")), time = "t"), "`format`"
  )
  expect_error(auto(transform(d, t = cumsum(rexp(100)^2)), time = "t", lags = 8), "uneven step")
  expect_error(auto(d, delay = 0), "`delay`", class = "selfx_error_argument")
  expect_error(auto(d, lags = -1), "`lags`", class = "selfx_error_argument")
  expect_warning(predict(sensor, drifting[9, ]), "rows before it", class = "selfx_warning_history")
})

wandering <- function(n = 700) {
  set.seed(1)
  d <- data.frame(t = .POSIXct(600 * seq_len(n), "UTC"), a = ar1(n, 0.9))
  transform(d, y = 50 + d$a + ar1(n, 0.98) + rnorm(n, sd = 0.03))
}

test_that("a known target that is wild, held or absent is not trusted", {
  d <- wandering()
  m <- auto(d[1:500, ], y ~ a, time = "t", delay = 1)
  wild <- transform(d[590:601, ], y = replace(y, 11, 5))
  expect_warning(ends <- predict(m, wild, interval = "prediction")[12, ], "beyond the range")
  expect_true(ends[["lwr"]] < d$y[601] && d$y[601] < ends[["upr"]])

  held <- transform(d[501:700, ], y = replace(y, 21:200, y[20]))
  expect_warning(predict(m, held), "taken for held")
  expect_true(all(predict(m, held, type = "status")[25:200] != "ok"))
  stopped <- transform(held, y = replace(y, 23:200, NA))
  expect_equal(guess(m, held), guess(m, stopped))
  expect_equal(guess(m, held[c("t", "a")]), guess(m, transform(held, y = NA)))
})

test_that("beside the last known value, the baseline is still the mean", {
  d <- wandering()
  board <- auto(d, y ~ a, time = "t", delay = 1)$leaderboard
  expect_gt(board$RMSE[board$learner == "mean"], 0.8 * sd(d$y))
})

test_that("`.` includes lines that differ", {
  d <- transform(toy(200), t = rep(1:100, each = 2), line = c("A", "B"))
  expect_false(
    "line" %in% auto(transform(d, y = y - ave(y, line)), time = "t", group = "line")$columns
  )
  m <- auto(transform(d, y = y + 5 * (line == "B")), time = "t", group = "line")
  expect_equal(
    diff(guess(m, data.frame(a = 0, b = 0.5, c = 0, line = c("A", "B")))), 5, tolerance = 0.05
  )
})
