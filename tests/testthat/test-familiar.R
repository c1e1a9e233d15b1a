# Settings that each have an effect of their own, measured again and again.
recurring <- function(seed = 1) {
  set.seed(seed)
  new <- function(n) {
    d <- data.frame(a = rnorm(n), b = rnorm(n))
    transform(d, y = d$a + rnorm(n))
  }
  pool <- new(80)
  list(new = new, again = function(n) {
    d <- pool[sample(80, n, TRUE), ]
    transform(d, y = d$y + rnorm(n, sd = 0.1))
  })
}

covered <- function(model, rows) {
  found <- guess(model, rows, interval = "prediction")
  c(
    cover = mean(rows$y >= found[, "lwr"] & rows$y <= found[, "upr"]),
    width = median(found[, "upr"] - found[, "lwr"]), rmse = rmse(rows$y, found[, "fit"])
  )
}

test_that("a setting that comes again gets what its replicates tell, and a new one does not", {
  plant <- recurring()
  train <- plant$again(500)
  model <- auto(train)
  again <- covered(model, plant$again(1000))
  fresh <- plant$new(1000)
  new <- covered(model, fresh)
  expect_lt(again[["rmse"]], 0.2)
  expect_lt(again[["width"]], 0.6)
  expect_gt(min(again[["cover"]], new[["cover"]]), 0.82)
  expect_equal(model$metrics[["RMSE"]], new[["rmse"]], tolerance = 0.25)
  expect_equal(summary(model)$familiar[["RMSE"]], again[["rmse"]], tolerance = 0.3)
  expect_output(print(summary(model)), "On familiar rows")
  alone <- sealed(replace(model, "familiar", NULL))
  expect_gt(mean(guess(model, fresh) == guess(alone, fresh)), 0.97)
  expect_equal(fitted(model), guess(model, train))
  narrow <- guess(model, interval = "prediction")
  expect_lt(median(narrow[, "upr"] - narrow[, "lwr"]), 0.6)
  expect_exports(model, rbind(train[1:20, ], fresh[1:20, ], NA))
})

test_that("later rows of a batch are recognised by their closeness, also for classes", {
  d <- batches(60, 10, blur = 0.03)
  later <- rep(c(FALSE, TRUE), c(7, 3))
  model <- auto(d[sample(which(!rep(later, 60))), ])
  expect_lt(covered(model, d[later, ])[["rmse"]], 0.35)
  expect_gt(covered(model, batches(300, 2, seed = 2))[["cover"]], 0.8)
  expect_gt(model$metrics[["RMSE"]], 0.75)

  d$y <- factor(ave(d$y, attr(d, "unit")) > 0)
  train <- d[sample(which(!rep(later, 60))), ]
  model <- auto(train)
  expect_gt(mean(guess(model, d[later, ]) == d$y[later]), 0.95)
  expect_lt(model$metrics[["accuracy"]], 0.9)
  expect_equal(guess(model, type = "prob"), guess(model, train, type = "prob"))
  expect_exports(model, d[later, ])
})

test_that("rows that were copied whole give their value, and promise no narrow interval", {
  set.seed(1)
  d <- recurring()$new(150)
  model <- auto(d[sample(rep(1:150, 2)), ])
  found <- covered(model, d)
  expect_lt(found[["rmse"]], 0.05)
  expect_gt(found[["width"]], 2)
})

test_that("replicates that differ only by noise leave the model alone", {
  set.seed(1)
  d <- data.frame(a = rnorm(60), b = rnorm(60))[sample(rep(1:60, 4)), ]
  model <- auto(transform(d, y = a + b + rnorm(240)))
  expect_equal(model$fold_scheme, "grouped")
  expect_null(model$familiar)
})

test_that("maintenance keeps what is known of familiar rows until it no longer holds", {
  plant <- recurring()
  model <- maintain(auto(plant$again(500)), plant$again(100))
  expect_lt(covered(model, plant$again(300))[["rmse"]], 0.2)
  changed <- transform(plant$again(200), y = a + rnorm(200))
  model <- maintain(model, changed, trust = TRUE)
  expect_null(model$familiar)
  expect_match(tail(model$history$reason, 1), "no longer holds")
})

test_that("loose batches are held out whole, and a wavy continuum is not taken for any", {
  loose <- function(count, seed) {
    set.seed(seed)
    unit <- sample(rep(seq_len(count), sample(6:14, count, TRUE)))
    x <- matrix(rnorm(5 * count), count)[unit, ] + rnorm(5 * length(unit), sd = 0.25)
    data.frame(x, y = x[, 1] + rnorm(count)[unit] + rnorm(length(unit), sd = 0.1))
  }
  for (seed in 1:3) {
    model <- auto(loose(35, seed))
    fresh <- loose(200, 10)
    expect_gt(model$metrics[["RMSE"]], 0.65 * rmse(fresh$y, guess(model, fresh)))
    x <- matrix(rnorm(900), 300)
    wavy <- data.frame(x, y = sin(3 * x[, 1]) * cos(2 * x[, 2]) + rnorm(300, sd = 0.1))
    expect_equal(auto(wavy)$fold_scheme, "random")
  }
})

test_that("rows of a crowded coarse table repeat by chance, and are all learned from", {
  set.seed(1)
  d <- as.data.frame(matrix(sample(0:2, 6000, TRUE, c(0.65, 0.25, 0.1)), 1000))
  model <- auto(transform(d, y = V1 + V2 > V3))
  expect_equal(model$fold_scheme, "random")
})

test_that("a long table of batches knows its familiar rows too", {
  skip_on_cran()
  d <- batches(220, 102, blur = 0.01)
  later <- seq_len(nrow(d)) %% 102 < 3
  model <- auto(d[sample(which(!later)), ])
  expect_gt(model$metrics[["RMSE"]], 0.6)
  expect_lt(covered(model, d[later, ])[["rmse"]], 0.3)
})
