test_that("owa follows the RIM quantifier", {
  set.seed(1)
  for (n in 1:8) {
    x <- rnorm(n)
    orness <- runif(1, 0.05, 0.95)
    weights <- diff((0:n / n)^(1 / orness - 1))
    expect_equal(owa(x, orness), sum(weights * sort(x, decreasing = TRUE)))
    expect_equal(c(owa(x, 0), owa(x, 0.5), owa(x, 1)), c(min(x), mean(x), max(x)))
  }
})

test_that("owa gives one value a row, and keeps NA", {
  x <- rbind(p = 1:3, q = c(4L, NA, 1L))
  expect_equal(owa(x), c(p = owa(c(1, 2, 3)), q = NA))
  expect_equal(owa(as.data.frame(x)), owa(x))
  expect_equal(owa(c(Inf, 1), 0), 1)
  expect_length(owa(x[0, ]), 0)
})

test_that("owa refuses bad arguments", {
  expect_error(owa("1"), "`x`", class = "selfx_error_argument")
  expect_error(owa(numeric()), "no scores", class = "selfx_error")
  expect_error(owa(1:3, 1.2), "`orness`", class = "selfx_error")
})

test_that("a vote averages tied ranks, puts NA last and skips an empty criterion", {
  losses <- cbind(c(1, 1, 3), c(NA, 2, 1), NA)
  expect_equal(vote(losses, 0.4), owa(cbind(c(2.5, 2.5, 1), c(1, 2, 3)) / 3))
})
