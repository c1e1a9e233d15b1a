test_that("sentinels are gaps, in three cells or a third of a column, and are counted", {
  d <- mixer()
  for (code in c(-9999, -999, 99999, .Machine$double.xmax, -3.4028235e38)) {
    for (rows in list(c(5, 50, 99), seq(1, 150, 3))) {
      for (column in c("temp", "y")) {
        messy <- gaps <- d
        messy[rows, column] <- code
        gaps[rows, column] <- NA
        expect_read_as(messy, gaps)
        expect_equal(data.audit(messy, y ~ .)$rows, list(as.integer(rows)))
      }
    }
  }
})

test_that("slipped decimal points are gaps, upward and downward", {
  d <- mixer()
  for (factor in c(10, 100, 0.1, 0.001)) {
    for (column in c("flow", "y")) {
      messy <- gaps <- d
      messy[c(5, 99), column] <- factor * d[c(5, 99), column]
      gaps[c(5, 99), column] <- NA
      expect_read_as(messy, gaps)
    }
  }
})

test_that("real extremes, heavy tails, states and zeros stay", {
  for (seed in 1:10) {
    set.seed(seed)
    d <- data.frame(
      a = rlnorm(300), b = rt(300, 3), dose = rexp(300) * (runif(300) < 0.25),
      valve = ifelse(runif(300) < 0.3, 100, runif(300)), speed = round(runif(300, 900, 1100))
    )
    d$a[1] <- 500
    d$y <- d$a + d$dose + d$valve / 20 + rnorm(300)
    expect_equal(prepare(d)$inputs, unname(as.matrix(d[1:5])))
    expect_equal(prepare(d)$y, d$y)
    expect_equal(quietly(outliers.missing.treatment(d))$dose, d$dose)
  }
})

test_that("in new rows a well-known code is missing, and any other large value is outside", {
  m <- auto(mixer())
  row <- mixer(1)
  for (value in c(-9999, 32767, .Machine$double.xmax)) {
    expect_warning(
      predicted <- predict(m, transform(row, flow = value)), "`flow` \\(1 row\\)",
      class = "selfx_warning_repaired"
    )
    expect_equal(predicted, guess(m, transform(row, flow = NA)))
  }
  large <- transform(row[c(1, 1, 1), ], flow = c(100 * flow[1], -200, 999))
  expect_equal(as.character(predict(m, large, type = "status")), c("outside", "outside", "ok"))
})

test_that("a code that training found is missing in new rows, also in the export", {
  d <- transform(mixer(), flow = replace(flow, 1:20, -200), temp = replace(temp, 21:25, 0))
  m <- auto(d, na = list(temp = 0))
  gaps <- transform(d, flow = replace(flow, 1:20, NA), temp = replace(temp, 21:25, NA))
  expect_equal(guess(m, d), guess(auto(gaps), gaps))
  expect_exports(list(codes = m), d)
})

test_that("a code is found in every column of a logger's table, whatever its reader made of it", {
  set.seed(1)
  x <- rnorm(800)
  clean <- round(data.frame(
    co = exp(0.5 + 0.6 * x + rnorm(800, sd = 0.2)), nox = exp(5.2 + 0.7 * x + rnorm(800, sd = 0.2)),
    sensor = 1000 + 200 * x + rnorm(800, sd = 40), temp = rnorm(800, 10, 9), wind = rnorm(800)
  ), 1)
  clean[c(100:130, 400:410), ] <- NA
  clean[200:750, "nox"] <- clean[600:700, "co"] <- NA
  raw <- replace(clean, is.na(clean), -200)
  raw$co <- chartr(".", ",", raw$co)
  expect_equal(without_audit(quietly(data.repair(raw))), clean)
  for (target in c("co", "nox", "temp")) {
    formula <- reformulate(".", target)
    expect_equal(prepare(raw, formula)[c("inputs", "y")], prepare(clean, formula)[c("inputs", "y")])
  }
})

test_that("a doubtful value in an input gets a flag, which is right for a code and for a level", {
  for (effect in c(0, 6)) {
    make <- function(n) {
      d <- data.frame(a = rnorm(n), dose = ifelse(runif(n) < 0.08, 150, runif(n, 0, 20)))
      transform(d, y = a + ifelse(dose == 150, effect, dose / 5) + rnorm(n, sd = 0.1))
    }
    set.seed(1)
    d <- make(300)
    fresh <- make(500)
    expect_equal(actions(d), "sentinel flag")
    m <- expect_no_warning(auto(d))
    expect_lt(rmse(fresh$y, guess(m, fresh)), 0.15)
    effects <- model.effects(m, "dose")
    expect_equal(
      effects$prediction[effects$value < 20], effects$value[effects$value < 20] / 5, tolerance = 0.1
    )
    expect_equal(coef(auto(d, learners = "lm")), coef(lm(y ~ ., d)))
  }
})

test_that("an upset of the target stays, and the warning has the line that would remove it", {
  set.seed(1)
  d <- data.frame(load = rnorm(400, 190, 50))
  d$y <- round(pmax(4, 10 + d$load / 20 + rnorm(400, sd = 5)))
  for (rows in list(60:62, c(30, 160, 290))) {
    upset <- transform(d, y = replace(y, rows, c(150, 320, 2000)))
    warning <- expect_warning(
      m <- auto(upset), paste(rows[1:2], collapse = ", "), class = "selfx_finding"
    )
    expect_equal(nobs(m), 400)
    line <- sub(".*pass `(.*)`.*", "\\1", conditionMessage(warning))
    expect_equal(eval(str2lang(paste0("auto(upset, ", line, ")")))$rows, setdiff(1:400, rows))
  }
})

test_that("a rare grade, a stretch in another unit and a row with a gap are no slips", {
  d <- mixer(240)
  for (grade in list(rep(letters[1:20], 12), rep(1:20, 12), c(1, 2, rep(3:4, 119)))) {
    graded <- transform(d, grade, y = y * ifelse(grade == grade[2], 10, 1))
    expect_equal(actions(graded), character())
  }
  stretch <- transform(d, y = replace(y, 50:59, 10 * y[50:59]))
  expect_equal(actions(stretch), "slip keep")
  warning <- expect_warning(model <- auto(stretch), "rows 50, 51", class = "selfx_finding")
  line <- sub(".*pass `(.*)`.*", "\\1", conditionMessage(warning))
  expect_equal(nobs(eval(str2lang(paste0("auto(stretch, ", line, ")")))), 230)
  expect_equal(actions(transform(toy(60), a = replace(a, 1:5, NA))), character())
})

test_that("a column that varies only by rounding is constant", {
  d <- mixer()
  noisy <- transform(d, ratio = 0.7 * flow / flow, rest = (temp + 0.1) - temp - 0.1)
  expect_gt(var(noisy$ratio) * var(noisy$rest), 0)
  expect_read_as(noisy, d)
  expect_equal(quietly(initial.cleandata(noisy)), d)
  m <- fit(noisy, runOPC = only_lm)
  expect_silent(predict(m, noisy))
  expect_equal(guess(m, transform(noisy, ratio = 0.71)), unname(fitted(lm(y ~ ., d))))
})

test_that("totals, means and subtotals are not learned from", {
  d <- mixer(60)
  foot <- rbind(d, colSums(d), colMeans(d), sapply(d, max), sapply(d, sd))
  expect_equal(prepare(foot)$y, c(d$y, rep(NA, 4)))
  expect_equal(prepare(rbind(round(colMeans(d), 3), d))$y, c(NA, d$y))
  daily <- do.call(
    rbind, lapply(split(d, rep(1:6, each = 10)), function(day) rbind(day, colSums(day)))
  )
  expect_equal(which(is.na(prepare(daily)$y)), 11 * 1:6)
  spoiled <- rbind(d, colSums(d))
  spoiled[1:3, c("flow", "conc", "y")] <- -9999
  expect_equal(which(is.na(prepare(spoiled)$y)), c(1:3, 61))
  centred <- rbind(expand.grid(a = c(10, 20, 30), b = c(1, 2, 3), c = c(0, 4)), c(20, 2, 2))
  expect_false(anyNA(prepare(transform(centred, y = a + b + c))$y))
})

test_that("the paper's functions name each fault and its remedy, and change nothing", {
  d <- mixer(60)
  sentinel <- transform(d, temp = replace(temp, 1:3, -9999))
  calls <- list(test.correlation, test.normality, normalization.owa, pca.fa.owa, clustering.owa)
  for (call in calls) {
    expect_warning(
      quietly(call(sentinel)), "rows 1, 2 and 3 of `temp`. -9999.*data.repair",
      class = "selfx_warning_faults"
    )
    expect_warning(quietly(call(rbind(d, colSums(d)))), "row 61", class = "selfx_warning_faults")
    expect_error(call(transform(d, temp = 1e101 * pump)), "`temp`", class = "selfx_error_limit")
  }
  expect_warning(m <- fit(sentinel, runOPC = only_lm), "sentinels", class = "selfx_warning_faults")
  expect_equal(fitted(m), unname(fitted(lm(y ~ ., sentinel))))
  expect_error(auto(transform(d, temp = 1e101 * pump)), "`temp`", class = "selfx_error_limit")
})

test_that("the outlier treatment replaces sentinels that fill a third of a column", {
  d <- mixer()
  d$temp[1:50] <- -9999
  expect_equal(quietly(outliers.missing.treatment(d))$temp[1:50], rep(mean(d$temp[-(1:50)]), 50))
})

test_that("rows under a detector's watch are not repaired", {
  d <- mixer(300)
  live <- transform(mixer(20, seed = 2), temp = replace(temp, 10, -9999))
  result <- expect_silent(predict(anomaly.detector(d), live))
  expect_equal(result$temp[10], -9999)
  expect_true(result$anomaly[10])
})

test_that("a title above the header and a long export are named", {
  lines <- c("Plant report,,,,", capture.output(write.csv(mixer(30), row.names = FALSE)))
  expect_error(auto(read.csv(text = lines)), "skip = 1", class = "selfx_error_column")
  expect_error(test.correlation(read.csv(text = lines)), "skip = 1", class = "selfx_error_text")
  expect_error(auto(read.csv(text = lines[-1], header = FALSE)), "header = TRUE")
  long <- data.frame(
    t = 1:50, item = rep(c("AT", "TIT"), each = 50), y = rnorm(100, rep(c(15, 1080), each = 50))
  )
  expect_error(auto(long, time = "t"), "`item`", class = "selfx_error_long")
  expect_warning(test.normality(long), "`item`", class = "selfx_warning_faults")
  expect_equal(auto(long, y ~ item)$features, "item")
})

test_that("a mass balance's residue is constant, and a tiny reading is not", {
  d <- mixer(seed = 2)
  expect_read_as(transform(d, balance = (temp + conc) - temp - conc), d)
  expect_equal(ncol(prepare(transform(d, current = rnorm(150) * 1e-13))$inputs), 5)
})

test_that("a common set point stays, and slips in a fifth of the target go", {
  d <- transform(mixer(), speed = ifelse(runif(150) < 0.3, 3000, rnorm(150, 200, 10)))
  expect_equal(prepare(d)$inputs[, 5], d$speed)
  slipped <- seq(1, 150, 5)
  expect_equal(
    which(is.na(prepare(transform(d, y = replace(y, slipped, 10 * y[slipped])))$y)), slipped
  )
})

test_that("a code within a column's range is found, and a floor that an input explains stays", {
  d <- transform(toy(200), y = 300 * y)
  expect_equal(actions(transform(d, y = replace(y, 1:30 * 6, -999))), "sentinel missing")
  expect_equal(actions(transform(d, y = ifelse(a < -1, -5, 1500 + y))), "sentinel keep")
})
