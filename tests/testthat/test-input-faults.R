test_that("sentinels are gaps, in three cells or a third of a column, and are counted", {
  d <- mixer()
  for (code in c(-9999, -999, 99999, .Machine$double.xmax, -3.4028235e38)) {
    for (rows in list(c(5, 50, 99), seq(1, 150, 3))) {
      for (column in c("temp", "y")) {
        messy <- gaps <- d
        messy[rows, column] <- code
        gaps[rows, column] <- NA
        expect_read_as(messy, gaps)
        counted <- paste0("sentinels .* in `", column, "` \\(", length(rows), " rows")
        expect_match(prepare(messy)$steps, counted, all = FALSE)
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

test_that("a prediction repairs a sentinel or a slip, and says so", {
  m <- auto(mixer())
  row <- mixer(1)
  for (value in c(-9999, 100 * row$flow, .Machine$double.xmax)) {
    expect_warning(
      predicted <- predict(m, transform(row, flow = value)), "`flow` \\(1 row\\)",
      class = "selfx_warning_repaired"
    )
    expect_equal(predicted, guess(m, transform(row, flow = NA)))
  }
  expect_gt(guess(m, transform(row, flow = 3000)), predict(m, transform(row, flow = 2400)) + 4)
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
  centred <- rbind(expand.grid(a = c(10, 20, 30), b = c(1, 2, 3), c = c(0, 4)), c(20, 2, 2))
  expect_false(anyNA(prepare(transform(centred, y = a + b + c))$y))
})

test_that("the paper's functions name each fault and its remedy, and change nothing", {
  d <- mixer(60)
  sentinel <- transform(d, temp = replace(temp, 1:3, -9999))
  calls <- list(test.correlation, test.normality, normalization.owa, pca.fa.owa, clustering.owa)
  for (call in calls) {
    expect_warning(
      quietly(call(sentinel)), "-9999.*`temp` \\(3 rows\\).*NA", class = "selfx_warning_faults"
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
  watched <- transform(mixer(20, seed = 2), temp = replace(temp, 10, -9999))
  result <- expect_silent(predict(anomaly.detector(d), watched))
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
