scheme <- function(d, x = setdiff(names(d), "y")) {
  quietly(choose_fold_scheme(d, seq_len(nrow(d)), numeric_matrix(d, x), as.double(d$y), "y"))
}

test_that("dependent rows get blocked folds, and a message", {
  set.seed(1)
  d <- data.frame(a = ar1(300, 0.95), b = ar1(300, 0.9))
  d$y <- d$a + ar1(300, 0.9)
  expect_match(
    capture_messages(m <- modeling.owa(d, c("a", "b"), "y", only_lm, quiet = TRUE)), "Neighbouring",
    all = FALSE
  )
  expect_equal(m$folds, rep(1:5, each = 60))
  expect_equal(m$fold_scheme, "blocked")
  expect_equal(scheme(cbind(d, hour = 1:300)), "blocked")
  expect_equal(scheme(cbind(d, when = Sys.time() + cumsum(runif(300))), c("a", "b")), "blocked")
  expect_equal(scheme(cbind(d, day = rep(1:10, each = 30), hour = 1:30)), "blocked")
  expect_equal(scheme(data.frame(a = d$c <- rnorm(300), y = 5 * d$c + ar1(300, 0.9))), "blocked")
  expect_equal(scheme(d[sample(300), ]), "random")
})

test_that("a table that is merely sorted keeps random folds", {
  for (seed in 1:10) {
    set.seed(seed)
    d <- friedman(sample(c(60, 300, 2000), 1), sd = seed %% 2)
    d$grade <- sample(letters[1:4], nrow(d), replace = TRUE)
    d$y <- d$y + 10 * match(d$grade, letters)
    d$unused <- d$y + rnorm(nrow(d))
    for (by in c("y", "x1", "x4", "grade", "unused")) {
      sorted <- d[order(d[[by]], decreasing = seed > 5), ]
      expect_equal(scheme(sorted, paste0("x", 1:10)), "random", label = paste(seed, by))
    }
  }
  curve <- data.frame(x = seq(0, 6, length.out = 200))
  expect_equal(scheme(transform(curve, y = sin(x))), "random")
  expect_equal(scheme(transform(expand.grid(a = 1:15, b = 1:15), y = a * b)), "random")
})

test_that("given labels stay together in five balanced folds", {
  batch <- rep(paste("batch", 1:20), rep(1:4, 5))
  m <- fit(toy(50), runOPC = only_lm, folds = batch)
  expect_equal(m$fold_scheme, "given")
  expect_true(all(tapply(m$folds, batch, function(f) length(unique(f))) == 1))
  expect_equal(tabulate(m$folds), rep(10, 5))
})

test_that("bad folds are refused", {
  d <- toy()
  expect_error(fit(d, folds = 10), "one label for each of the 40 rows", class = "selfx_error")
  expect_error(fit(d, folds = "time"), "\"blocked\"", class = "selfx_error")
  expect_error(fit(d, folds = rep(1, 40)), "two different labels", class = "selfx_error")
  expect_error(fit(d, folds = c(1:39, NA)), "row 40", class = "selfx_error")
})
