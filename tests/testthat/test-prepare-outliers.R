treat <- function(...) without_audit(quietly(outliers.missing.treatment(...)))

test_that("outliers and gaps become the mean of the rest, by R's quartiles", {
  for (seed in 1:10) {
    set.seed(seed)
    d <- data.frame(a = replace(rt(57, 1), 3:4, NA), b = runif(57), id = letters[1:3])
    threshold <- runif(1, 1, 3)
    q <- quantile(d$a, c(0.25, 0.75), na.rm = TRUE)
    bad <- is.na(d$a) | d$a < q[1] - threshold * diff(q) | d$a > q[2] + threshold * diff(q)
    expect_equal(treat(d, threshold), transform(d, a = replace(a, bad, mean(a[!bad]))))
  }
})

test_that("infinite values are outliers, and the counts are reported", {
  d <- toy()
  d$a[2] <- Inf
  d$b[5] <- NaN
  expect_message(
    clean <- outliers.missing.treatment(d), "`a`: 1 outlier, 0 missing.*`b`: 0 outliers, 1 missing"
  )
  expect_equal(clean$a[2], mean(d$a[-2]))
})

test_that("hopeless rows and columns go, and rare on/off states stay", {
  s <- data.frame(k = 7, v = rep(c(0, 0, 0, 0, 1), 40))
  expect_identical(treat(s), s["v"])
  d <- cbind(toy(), wild = c(rep(Inf, 30), 1:10))
  d[7, ] <- c(NA, 50, NA, NA, Inf)
  expect_identical(treat(d), toy()[-7, ])
})

test_that("integers and other classes of table give the same values, and stay untouched", {
  d <- transform(toy(), a = c(NA, 2:40))
  expected <- treat(transform(d, a = as.double(a)))
  table <- data.table::as.data.table(d)
  expect_equal(treat(d), expected)
  expect_equal(as.data.frame(treat(table)), expected)
  expect_equal(treat(as.matrix(d)), as.matrix(expected))
  expect_equal(treat(tibble::as_tibble(d)), tibble::as_tibble(expected))
  data.table::set(treat(table), 1L, "b", 99)
  expect_equal(as.data.frame(table), d)
})
