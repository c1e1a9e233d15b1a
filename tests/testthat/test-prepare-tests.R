test_that("normality agrees with shapiro.test and nortest", {
  set.seed(1)
  long <- data.frame(replicate(8, rnorm(5300)), t = rt(5300, 25), r = round(rnorm(5300), 1))
  long$X1[1:100] <- NA
  long$short <- c(rexp(50), rep(NA, 5250))
  result <- test.normality(long)$table
  expected <- c(lapply(long[1:10], nortest::ad.test), list(shapiro.test(long$short)))
  expect_equal(result$statistic, unname(sapply(expected, `[[`, "statistic")))
  expect_equal(log(result$p.value), unname(log(sapply(expected, `[[`, "p.value"))))
  spike <- c(rnorm(6000), 1e6)
  expect_equal(test.normality(data.frame(spike))$table$statistic, nortest::ad.test(spike)[[1]][[1]])
})

test_that("normality gives verdicts, and lists what it cannot test", {
  result <- test.normality(
    data.frame(u = qnorm(ppoints(5001)), e = qexp(ppoints(5001)), k = 2, g = "a")
  )
  expect_equal(result[c("normal", "non.normal")], list(normal = "u", non.normal = "e"))
  expect_equal(result$table$verdict[3:4], c("untestable", "untestable"))
  expect_output(print(result), "Anderson-Darling.*constant.*not numeric")
  expect_draws(result)
})

test_that("correlations agree with cor.test, with ties and gaps", {
  set.seed(1)
  for (n in c(4, 7, 9, 10, 30, 49, 50, 400, 1290, 1291)) {
    d <- data.frame(a = rnorm(n), b = rnorm(n))
    d$near <- d$a + rnorm(n, sd = sqrt(n) / 4)
    d$tied <- c(1:3, sample(4, n - 3, replace = TRUE))
    d$gaps <- replace(round(-d$a + d$b, 1), n, NA)
    for (method in c("kendall", "spearman", "pearson")) {
      ours <- test.correlation(d, method)$table
      theirs <- Map(function(a, b) {
        suppressWarnings(cor.test(d[[a]], d[[b]], method = method))
      }, ours$var1, ours$var2)
      expect_equal(
        ours$estimate, unname(sapply(theirs, `[[`, "estimate")), label = paste(method, n)
      )
      expect_equal(ours$p.value, unname(sapply(theirs, `[[`, "p.value")), label = paste(method, n))
    }
  }
})

test_that("strong pairs are significant, and a constant is untested", {
  d <- data.frame(a = c(NA, 2:40), down = -(1:40)^2, noise = toy()$c, k = 1)
  for (method in c("kendall", "spearman", "pearson")) {
    result <- test.correlation(d, method)
    expect_equal(
      result$significant[c("var1", "var2", "n")], data.frame(var1 = "a", var2 = "down", n = 39)
    )
    expect_equal(is.na(result$table$estimate), result$table$var2 == "k")
  }
  expect_output(print(result), "1 of 6 pairs")
  expect_draws(result)
})
