shapes <- function(n = 500) {
  set.seed(1)
  data.frame(
    standard = rnorm(n), flag = rep_len(0:1, n), constant = 5, even = runif(n, 200, 900),
    bell = 1e9 + rnorm(n, sd = 15), wild = c(rnorm(n - 6, 50), c(-900, 1000) + 1:6 / 7),
    skewed = 1000 * rlnorm(n), left = -rexp(n), tag = "a"
  )
}

test_that("each shape of column gets the method that suits it", {
  result <- quietly(normalization.owa(shapes()))
  expected <- c(
    "none", "none", "none", "min-max", "z-score", "median/IQR", "Yeo-Johnson", "Yeo-Johnson"
  )
  expect_equal(result$table$method, expected)
  expect_output(print(result), "3 none, 1 min-max")
  expect_draws(result)
})

test_that("predict applies the choice by name, and inverse undoes it", {
  d <- shapes()
  result <- quietly(normalization.owa(d))
  scaled <- predict(result, d[9:1])
  expect_equal(scaled$bell, c(scale(d$bell)), tolerance = 1e-6)
  expect_equal(scaled$even, (d$even - min(d$even)) / diff(range(d$even)))
  expect_equal(scaled$wild, (d$wild - median(d$wild)) / IQR(d$wild))
  expect_gt(cor(scaled$skewed, log(d$skewed)), 0.99)
  d[2, 1:8] <- NA
  d$skewed[3] <- -50
  expect_equal(predict(result, predict(result, d), inverse = TRUE), d)
  result$transforms <- result$transforms[-1, ]
  expect_error(predict(result, d), class = "selfx_error_damaged")
})
