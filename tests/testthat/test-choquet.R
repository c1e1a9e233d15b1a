worked <- c(a = 0.3, b = 0.5, "a+b" = 1)

all_subsets <- function(names, value) {
  sets <- unlist(lapply(seq_along(names), combn, x = names, simplify = FALSE), recursive = FALSE)
  setNames(vapply(sets, value, 0), vapply(sets, paste, "", collapse = "+"))
}

test_that("the worked case has its integral and its worths", {
  x <- c(a = 0.4, b = 0.7)
  expect_equal(choquet(x, worked), 0.55)
  expect_equal(choquet(rev(x), worked[1:2]), 0.55)
  expect_equal(
    choquet.priorities(x, worked), data.frame(criteria = c("a", "b"), worth = c(0.135, 0.075))
  )
  expect_equal(choquet.priorities(x, worked, size = 2)$worth, 0.225)
  possible <- list(a = c(0.1, 0.2, 0.5, 0.6), b = c(0.5, 0.6, 0.9, 1))
  expect_equal(
    choquet.priorities(x, worked, possible),
    data.frame(criteria = c("b", "a"), worth = c(0.125, 0.075))
  )
  expect_equal(choquet.priorities(x, worked, possible, 2)$worth, 0.2)
  expect_equal(choquet.priorities(x, worked, possible["a"])$worth, c(0.075, 0))
})

test_that("it is the weighted mean for an additive capacity, and OWA for a symmetric one", {
  set.seed(1)
  x <- matrix(rnorm(80), 20, dimnames = list(NULL, letters[1:4]))
  weights <- c(a = 0.1, b = 0.2, c = 0.3, d = 0.4)
  expect_equal(choquet(x, weights), drop(x %*% weights))
  by_size <- all_subsets(letters[1:4], function(set) (length(set) / 4)^(1 / 0.3 - 1))
  expect_equal(choquet(as.data.frame(x), by_size), owa(x, 0.3))
  expect_equal(owa(x, weights = 4:1), apply(x, 1, function(row) sum(sort(row) * weights)))
  expect_equal(choquet(data.frame(name = c("p", "q"), a = c(NA, 1), b = 0), worked), c(NA, 0.3))
})

test_that("larger subsets follow from singles and pairs, and the worth is the mean gain", {
  capacity <- c(a = 0.2, b = 0.3, c = 0.4, "a + b" = 0.7, "c+b" = 0.6)
  x <- c(a = 0.2, b = 0.9, c = 0.5)
  expect_equal(choquet(x, capacity), sum(x * capacity[1:3]) + 0.2 * 0.2 - 0.1 * 0.5)
  found <- choquet.priorities(x, capacity, size = 2)
  for (k in 1:3) {
    rising <- names(x) %in% strsplit(found$criteria[k], "+", fixed = TRUE)[[1]]
    path <- t(x + outer(rising * (1 - x), ppoints(2000)))
    expect_equal(
      found$worth[k], mean(choquet(path, capacity)) - choquet(x, capacity), tolerance = 1e-6
    )
  }
  expect_equal(choquet(c(`Na+` = 1, K = 0), c(`Na+` = 0.3, K = 0.5, `Na++K` = 1)), 0.3)
})

test_that("a capacity that is none gets an error that names the subsets", {
  x <- c(a = 0.4, b = 0.7, c = 0.1)
  refused <- function(capacity, text) {
    expect_error(choquet(x, capacity), text, class = "selfx_error")
  }
  refused(c(a = 0.5, b = 0.2, c = 0.3, "a+b" = 0.4, "a+b+c" = 1), "`a\\+b` \\(0.4\\) is below `a`")
  refused(c(a = 0.5, b = 0.4, c = 0.3), "`a\\+b\\+c` \\(1.2\\)")
  refused(c(a = 0.5, b = 0.5), "no value for `c`")
  refused(c(a = 0.5, b = 0.5, z = 0), "names `z`")
  refused(c(a = -0.1, b = 0.6, c = 0.5), "negative for `a`")
  refused(c(0.5, 0.5), "named by subsets")
  expect_error(choquet.priorities(c(a = 2, b = 0), worked), "0 to 1", class = "selfx_error")
  expect_error(owa(1:3, weights = 1:2), "3 numbers", class = "selfx_error")
})

test_that("learned weights reproduce decisions that an OWA made", {
  set.seed(1)
  x <- matrix(runif(1200), 300)
  for (truth in list(c(0, 0, 0, 1), c(0.7, 0.1, 0.1, 0.1), c(0, 0.5, 0.5, 0))) {
    totals <- owa(x, weights = truth)
    learned <- owa.learn(x[totals > median(totals), ], x[totals <= median(totals), ])
    expect_lt(max(abs(learned$weights - truth)), 0.06)
    expect_lte(nrow(learned$violated), 2)
    expect_equal(learned$orness, sum(truth * 3:0) / 3, tolerance = 0.05)
  }
})

test_that("weights stay where the decisions agree, and contradictions are listed", {
  agreed <- owa.learn(rbind(c(0.9, 0.8)), rbind(c(0.2, 0.3)), orness = 0.5)
  expect_equal(tidy(agreed)$weight, c(0.5, 0.5))
  torn <- owa.learn(rbind(c(0.9, 0.8), c(0.1, 0.1)), rbind(c(0.2, 0.3)))
  expect_equal(torn$violated, data.frame(accepted = 2L, rejected = 1L))
  expect_output(print(torn), "1 of 2 pairs")
  expect_error(
    owa.learn(data.frame(a = 1), data.frame(b = 1)), "same criteria", class = "selfx_error"
  )
  expect_error(owa.learn(rbind(c(1, NA)), rbind(1:2)), "row 1", class = "selfx_error")
})
