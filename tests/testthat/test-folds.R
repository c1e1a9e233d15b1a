scheme <- function(d, x = setdiff(names(d), "y")) {
  x <- numeric_matrix(d, x)
  units <- find_units(d, seq_len(nrow(d)), x, as.double(d$y), colnames(x), 1)
  quietly(automatic_folds(d, seq_len(nrow(d)), x, as.double(d$y), "y", units))$scheme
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

test_that("repeated rows stay in the fold of their original", {
  set.seed(1)
  d <- friedman(80)
  twice <- rbind(d, d)
  expect_message(selfx(y ~ ., twice, effort = "quick"), "80 repeated rows") |> quietly()
  for (m in list(auto(twice), fit(twice, runOPC = list(runRF = TRUE)))) {
    expect_equal(m$folds[1:80], m$folds[81:160])
    expect_gt(m$metrics[["RMSE"]], 1)
  }
  series <- data.frame(a = ar1(150, 0.95), y = ar1(150, 0.95))
  m <- suppressWarnings(fit(rbind(series, series), runOPC = only_lm))
  expect_equal(m$folds, rep(rep(1:5, each = 30), 2))
  recipes <- data.frame(g = sample(rep(letters[1:12], 10)))
  recipes$y <- match(recipes$g, letters)^2
  expect_gt(auto(recipes)$metrics[["R2"]], 0.99)
})

test_that("a shuffled series with timestamps gives the model of the ordered one", {
  set.seed(1)
  d <- data.frame(t = .POSIXct(600 * 1:200, "UTC"), a = ar1(200, 0.95), b = ar1(200, 0.9))
  d$y <- 3 * d$a + ar1(200, 0.9)
  shuffled <- order(d$b)
  for (make in list(auto, function(d) fit(d, c("a", "b"), runOPC = only_lm))) {
    expected <- make(d)
    for (stamps in list(d$t, format(d$t))) {
      m <- make(transform(d, t = stamps)[shuffled, ])
      expect_equal(m$fold_scheme, "blocked")
      expect_equal(m$folds, expected$folds[shuffled])
      expect_equal(fitted(m), fitted(expected)[shuffled])
    }
  }
})
