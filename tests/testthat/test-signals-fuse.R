gauges <- function(sds, n = 1500, seed = 1) {
  set.seed(seed)
  truth <- 50 + 3 * ar1(n, 0.99)
  list(truth = truth, d = as.data.frame(sapply(sds, function(sd) truth + rnorm(n, sd = sd))))
}

test_that("with two good and two noisy sensors, of which a good one sticks, it beats the median", {
  for (seed in 1:5) {
    g <- gauges(c(a = 0.1, b = 0.1, c = 0.8, d = 0.8), seed = seed)
    g$d$a[500:900] <- g$d$a[500]
    fused <- signals.fuse(g$d)
    expect_lt(rmse(fused$value, g$truth), 0.55 * rmse(apply(g$d, 1, median), g$truth))
    expect_equal(c(sum(fused$trust), which.max(fused$trust)), c(1, b = 2))
  }
  expect_output(print(fused), "4 sensors")
  expect_draws(fused)
})

test_that("an offset, a jump, spikes and gaps hardly show", {
  g <- gauges(c(a = 0.2, b = 0.2, c = 0.2, d = 0.2, e = 0.2))
  d <- transform(
    g$d, a = a + 5, b = replace(b, 300:600, NA), c = c - 4 * (1:1500 > 800),
    d = replace(d, seq(50, 1500, 50), -999)
  )
  fused <- signals.fuse(d)
  expect_lt(rmse(fused$value, g$truth), 0.2)
  expect_equal(fused$offset[["a"]], 5, tolerance = 0.03)
  dead <- data.frame(a = c(1, NA, 3), b = NA_real_)
  expect_equal(signals.fuse(dead, c("a", "b"))$value, c(1, NA, 3))
})

test_that("it uses only the past, so chunks give the same as one pass", {
  d <- gauges(c(a = 0.1, b = 0.3, c = 0.5), 400)$d
  whole <- signals.fuse(d)$value
  first <- signals.fuse(d[1:150, ])
  second <- update(first, d[151:399, ])
  expect_identical(c(first$value, predict(first, d[151:399, ]), predict(second, d[400, ])), whole)
})

test_that("a sentinel is no reading, even beside only one other sensor", {
  g <- gauges(c(a = 0.1, b = 0.1), 300)
  g$d$a[c(1, 100:120)] <- -9999
  expect_lt(max(abs(signals.fuse(g$d)$value - g$truth)), 0.6)
})

test_that("a copy counts once, and a sensor that dies with some noise not at all", {
  set.seed(1)
  level <- 100 + 30 * ar1(1500, 0.99)
  sensor <- function(sd) level + rnorm(1500, sd = sd)
  error <- function(d) sqrt(mean((signals.fuse(d)$value - level)[1101:1500]^2))
  noisy <- sensor(2)
  expect_lt(error(data.frame(noisy, copy = noisy, a = sensor(0.2), b = sensor(0.2))), 0.2)
  for (rest in c(0, level[1000])) {
    dying <- replace(sensor(0.2), 1001:1500, rnorm(500, rest, 0.01))
    expect_lt(error(data.frame(dying, good = sensor(0.2))), 0.3)
  }
})

test_that("a sensor in another unit is left out, or is an error if no unit is that of most", {
  g <- gauges(c(a = 0.1, b = 0.1, c = 0.1), 400)
  d <- transform(g$d, c = 1.8 * c + 32)
  expect_warning(fused <- quietly(signals.fuse(d)), "`c`", class = "selfx_warning_scale")
  expect_equal(fused$value, signals.fuse(d[1:2])$value)
  expect_equal(predict(fused, d[1:5, ]), predict(signals.fuse(d[1:2]), d[1:5, ]))
  expect_error(signals.fuse(d[2:3]), "another unit", class = "selfx_error_scale")
  steady <- data.frame(bar = rnorm(100, 5, 0.01), psi = rnorm(100, 72.5, 0.15))
  expect_warning(signals.fuse(steady), "another unit")
})

test_that("a noisy, offset or sticking sensor is on no other scale", {
  for (seed in 1:5) {
    g <- gauges(c(a = 0.1, b = 0.1, c = 15), 400, seed)
    expect_silent(signals.fuse(transform(g$d, a = a + 4, b = replace(b, 100:300, b[100]))))
  }
})
