bell <- function(x, position, height, width) height * exp(-4 * log(2) * ((x - position) / width)^2)
x <- 1:1000

test_that("peaks on a sloping, noisy baseline are found and measured", {
  for (seed in 1:5) {
    set.seed(seed)
    y <- 5 + x / 40 + bell(x, 150, 10, 8) + bell(x, 420, 3, 40) + bell(x, 800, 20, 20)
    peaks <- signals.peaks(y + rnorm(1000, sd = 0.3), x / 10)
    expect_equal(peaks$position, c(15, 42, 80), tolerance = 0.004)
    expect_equal(peaks$height, c(10, 3, 20), tolerance = 0.04)
    expect_equal(peaks$width, c(0.8, 4, 2), tolerance = 0.1)
    expect_equal(peaks$area, c(8, 12, 40) * sqrt(pi / 4 / log(2)), tolerance = 0.08)
  }
  expect_named(peaks, c("position", "height", "width", "area", "prominence"))
  expect_equal(signals.peaks(rev(y), rev(x), count = 1)$position, 800, tolerance = 1e-3)
  expect_draws(peaks)
  many <- signals.peaks(rep(y, 20) - x / 40 + rnorm(20000, sd = 0.3))
  expect_equal(many$height, rep(c(10, 3, 20), 20), tolerance = 0.06)
})

test_that("noise, a slope, a step and a constant have none", {
  set.seed(1)
  count <- function(y) nrow(signals.peaks(y))
  expect_lte(sum(replicate(40, count(rnorm(1000) + x / 100))), 1)
  expect_lte(sum(replicate(20, count(ar1(1000, 0.8)))), 1)
  expect_equal(c(count(rep(3, 50)), count(x), count(10 * (x > 500) + rnorm(1000))), c(0, 0, 0))
  expect_draws(signals.peaks(rnorm(100)))
})

test_that("a flat or clipped top is one peak, at its centre", {
  set.seed(1)
  clipped <- pmin(bell(x, 500, 30, 100), 10)
  for (y in list(clipped, clipped + rnorm(1000, sd = 0.3), 5 * (abs(x - 500) < 40))) {
    peaks <- signals.peaks(y)
    expect_equal(peaks$position, 500, tolerance = 0.005)
    expect_true(peaks$width > 0 && peaks$area > 0)
  }
  expect_equal(signals.peaks(c(0, 0, 0, 1, 3, 3, 3, 1, 0, 0, 0))$position, 6)
})

test_that("overlapping peaks are separated, with honest errors", {
  errors <- vapply(1:12, FUN.VALUE = numeric(2), function(seed) {
    set.seed(seed)
    y <- 3 + x / 500 + bell(x, 480, 10, 60) + bell(x, 530, 6, 60) + rnorm(1000, sd = 0.1)
    expect_equal(nrow(signals.peaks(y)), 1)
    peaks <- signals.peaks(y, separate = TRUE)
    expect_equal(peaks$height, c(10, 6), tolerance = 0.05)
    (peaks$position - c(480, 530)) / peaks$position_se
  })
  expect_equal(sqrt(mean(errors^2)), 1, tolerance = 0.5)
})

test_that("other shapes are fitted", {
  set.seed(1)
  lorentz <- function(at, height) height / (1 + 4 * ((x - at) / 30)^2)
  tail <- function(at, height) {
    smeared <- c(stats::filter(bell(x, at, 1, 20), exp(-1 / 15), "recursive"))
    height * smeared / max(smeared)
  }
  for (case in list(
    list(lorentz, "lorentzian"), list(tail, "tailing"), list(tail, tail(500, 1)[450:650])
  )) {
    parts <- cbind(case[[1]](400, 10), case[[1]](440, 5))
    y <- rowSums(parts) + 2 + rnorm(1000, sd = 0.05)
    peaks <- signals.peaks(y, separate = TRUE, shape = case[[2]], count = 2)
    expect_equal(peaks$position, apply(parts, 2, which.max), tolerance = 0.003)
    expect_equal(peaks$area, colSums(parts), tolerance = 0.05)
  }
  expect_draws(peaks)
  expect_error(signals.peaks(y, shape = 1:9), "`shape`", class = "selfx_error_argument")
})

test_that("the steps of a coarse sensor and dark counts are no peaks", {
  set.seed(1)
  flat <- list(round(rnorm(1000, sd = 0.25)), rpois(1000, 0.3), round(rnorm(1000, 5, 0.04), 1))
  for (y in flat) expect_equal(nrow(signals.peaks(y)), 0)
  counts <- rpois(1000, 0.3 + 20 * exp(-((1:1000 - 400) / 8)^2))
  expect_equal(signals.peaks(counts)$position, 400, tolerance = 0.01)
})

test_that("a train of peaks is no wandering noise", {
  set.seed(1)
  for (period in c(10, 20, 50)) {
    found <- signals.peaks(-cos(2 * pi * 0:1000 / period) + rnorm(1001, sd = 0.1))
    expect_equal(found$position, seq(period / 2, 1000, period) + 1, tolerance = 0.002)
  }
})

test_that("a gap in a slope, a dip and growing noise make no peaks", {
  set.seed(1)
  x <- 1:1000
  traces <- list(
    replace(x / 10 + rnorm(1000, sd = 0.05), 600:620, NA), rnorm(1000, sd = 0.1 + x / 500),
    100 - 10 * exp(-(x - 300)^2 / 200) + rnorm(1000, sd = 0.1)
  )
  for (y in traces) expect_equal(nrow(signals.peaks(y)), 0)
})

test_that("dips are no peaks, and spoil no baseline", {
  set.seed(1)
  dips <- bell(x, 300, 8, 15) + bell(x, 560, 4, 50)
  y <- x / 100 + bell(x, 150, 5, 15) + bell(x, 800, 3, 15) - dips + rnorm(1000, sd = 0.05)
  peaks <- signals.peaks(y)
  expect_equal(peaks$position, c(150, 800), tolerance = 0.002)
  expect_equal(peaks$area, c(5, 3) * 15 * sqrt(pi / 4 / log(2)), tolerance = 0.05)
  expect_equal(signals.peaks(-y)$position, c(300, 560), tolerance = 0.002)
})

test_that("noise that grows with the level does not break up a peak", {
  set.seed(1)
  level <- bell(x, 250, 500, 50) + bell(x, 700, 40, 15)
  traces <- list(
    rpois(1000, level), rpois(1000, level + 3) / 3.7, rpois(1000, level + 5) - 5.2,
    (level + 2) * rnorm(1000, 1, 0.05)
  )
  for (y in traces) expect_equal(signals.peaks(y)$position, c(250, 700), tolerance = 0.005)
})

test_that("a trace on a finer grid has the peaks of its measured points", {
  set.seed(1)
  for (count in c(60, 170, 330)) {
    at <- seq(1, 1000, length.out = count)
    y <- bell(at, 300, 5, 80) + bell(at, 700, 2, 80) + rnorm(count, sd = 0.05)
    finer <- list(
      approx(at, y, x)$y, round(approx(at, y, x)$y, 4), approx(at, y, x, "constant")$y,
      spline(at, y, xout = x)$y
    )
    for (y in finer) expect_equal(signals.peaks(y)$height, c(5, 2), tolerance = 0.05)
  }
})

test_that("a trace without noise, or with coarse steps, is not taken for an interpolated one", {
  set.seed(1)
  smooth <- rowSums(sapply(1:20 * 48, function(at) bell(x, at, runif(1, 1, 5), 12)))
  boxes <- rep(c(rbind(0, runif(24, 1, 3)), 0), each = 20)
  coarse <- round(10 * smooth + rnorm(1000, sd = 0.5))
  counts <- vapply(
    list(smooth, round(smooth, 2), coarse, boxes), function(y) nrow(signals.peaks(y)), 0
  )
  expect_equal(counts, c(20, 20, 20, 24))
})

test_that("a tail or a wide foot is not taken for further peaks, and a shoulder still is one", {
  set.seed(1)
  x <- 1:500
  tailing <- function(at) 20 * exp(0.125 - (x - at) / 10) * pnorm((x - at) / 5 - 0.5)
  lorentzian <- function(at) 10 / (1 + ((x - at) / 8)^2)
  count <- function(y) nrow(signals.peaks(y + rnorm(500, sd = 0.05), separate = TRUE))
  expect_equal(count(tailing(120) + tailing(330) / 2), 2)
  expect_equal(count(lorentzian(150) + lorentzian(350)), 2)
  expect_equal(count(200 * dnorm(x, 240, 9) + 80 * dnorm(x, 259, 9)), 2)
})
