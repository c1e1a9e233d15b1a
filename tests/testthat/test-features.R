planted <- function(n, factors, each = 4) {
  common <- matrix(rnorm(n * factors), n)[, rep(seq_len(factors), each)]
  as.data.frame(common + rnorm(length(common), sd = 0.7))
}

test_that("the paper's preparation and selection scripts run", {
  set.seed(1)
  expect_identical(initial.cleandata(mtcars), mtcars)
  expect_true("mpg" %in% test.normality(mtcars)$normal)
  expect_equal(test.correlation(mtcars)$significant$var2, "disp")
  expect_equal(dim(quietly(outliers.missing.treatment(mtcars))), dim(mtcars))
  expect_length(quietly(pca.fa.owa(mtcars))$selected, 3)
  expect_true("wt" %in% relief.owa(mtcars, names(mtcars)[-1], "mpg")$selected)
})

test_that("the weights are those of prcomp and factanal, on tall and wide tables", {
  set.seed(1)
  for (d in list(planted(6, 3), planted(200, 3))) {
    result <- quietly(pca.fa.owa(d))
    table <- result$table[match(names(d), result$table$variable), ]
    pca <- prcomp(d, scale. = TRUE)
    values <- pca$sdev^2
    kept <- c(1, sum(values > 1), which(cumsum(values) >= 0.9 * sum(values))[1])
    expected <- sapply(kept, function(k) pca$rotation[, 1:k, drop = FALSE]^2 %*% values[1:k])
    expect_equal(unname(as.matrix(table[2:4])), expected)
  }
  expect_equal(table$weight4, unname(1 - factanal(d, 3)$uniquenesses), tolerance = 1e-4)
  expect_equal(table$owa, unname(owa(13 - as.matrix(table[paste0("rank", 1:4)])) / 12))
  expect_output(print(result), "Selected by PCA")
  expect_draws(result)
})

test_that("Horn's analysis finds the planted factors, and as a rule none in noise", {
  set.seed(1)
  for (factors in 1:5) expect_equal(quietly(pca.fa.owa(planted(300, factors)))$factors, factors)
  found <- replicate(60, quietly(pca.fa.owa(as.data.frame(matrix(rnorm(400), 50))))$factors)
  expect_lte(mean(found > 0), 0.15)
})

test_that("singular, tiny and constant tables still get a ranking", {
  d <- toy()
  expect_warning(
    result <- pca.fa.owa(transform(d, total = a + b)), "`a`, `b` and `total`.*PCA weights decided",
    class = "selfx_warning_singular"
  )
  expect_equal(nrow(result$table), 5)
  expect_message(result <- pca.fa.owa(d[c("a", "y")]), "fewer than three")
  expect_equal(result$selected, c("a", "y"))
  expect_draws(result)
  expect_message(pca.fa.owa(as.data.frame(poly(1:20, 3))), "no common factor")
  expect_lte(quietly(pca.fa.owa(d[1:3]))$factors, 1)
  expect_message(pca.fa.owa(d), "Heywood")
  expect_equal(quietly(pca.fa.owa(cbind(k = 1, d), k = 5))$selected[5], "k")
})

test_that("RELIEF weights agree with FSinR", {
  cases <- Filter(
    function(case) case$mode == "joint", golden("relief_weights.json")
  )
  expect_length(cases, 5)
  for (case in cases) {
    d <- if (case$dataset == "mtcars") mtcars[c(2:11, 1)] else golden("data_friedman60.csv")
    classes <- if (case$target == "class") 3 else 0
    y <- if (classes > 0) (d$y > 12) + (d$y > 17) + 0 else d[[11]]
    data <- list(x = as.matrix(d[1:10]), target = list(values = y, classes = classes))
    # No row is in any of the five folds, so each weighs them all.
    found <- weigh_inputs(
      data, 1, 1, relief = list(k = 3, neighbours = case$k, folds = rep(6L, length(y)))
    )
    expect_lt(max(abs(found[[1]]$relief$weights - case$weights)), 1e-10)
  }
})

test_that("RELIEF finds Friedman's inputs, and both of an XOR", {
  set.seed(1)
  inputs <- paste0("x", 1:10)
  found <- replicate(
    20, sum(relief.owa(friedman(500), inputs, "y", k = 5)$selected %in% inputs[1:5])
  )
  expect_gte(mean(found), 4.7)
  d <- friedman(300)
  either <- xor(d$x3 > 0.5, d$x8 > 0.5)
  for (y in list(either, as.double(either), ifelse(either, "on", "off"))) {
    d$y <- y
    result <- relief.owa(d, inputs, "y", k = 2)
    expect_setequal(result$selected, c("x3", "x8"))
  }
  expect_output(print(result), "Selected by RELIEF")
  expect_draws(result)
})

test_that("RELIEF ignores names and threads, and says what it lacks", {
  run <- function(d, ...) {
    force(d)
    withr::with_seed(1, relief.owa(d, names(d)[1:3], "y", ...))$table
  }
  odd <- setNames(toy(), c("1TI-204.PV", "flow (m\u00b3/h)", "c", "y"))
  expect_identical(run(odd, threads = 1)[-1], run(toy(), threads = 2)[-1])
  expect_equal(run(odd)$variable[1], "1TI-204.PV")
  expect_equal(run(transform(toy(), b = 1))$variable[3], "b")
  expect_error(
    run(toy()[1:4, ]), "10 rows.*five folds and the neighbours", class = "selfx_error_rows"
  )
  expect_warning(run(transform(toy(), a = 1, b = 1, c = 1)), "No input looks relevant")
})

test_that("a selection in varsINPUTlist is made again in each fold", {
  # `trap` explains the target only through the rows of the first fold.
  set.seed(1)
  d <- data.frame(real = runif(100), trap = c(runif(20), rep(0, 80)))
  d$y <- d$real + 50 * d$trap
  folds <- rep(1:5, each = 20)
  chosen <- relief.owa(d, c("real", "trap"), "y", k = 1)
  expect_equal(chosen$selected, "trap")
  m <- fit(d, list(chosen), runOPC = only_lm, folds = folds)
  expect_equal(m$features, "trap")
  expect_equal(fitted(m, "cv")[1:20], unname(predict(lm(y ~ real, d[-(1:20), ]), d[1:20, ])))
  m <- suppressWarnings(fit(toy(), quietly(pca.fa.owa(toy(), k = 2)), runOPC = only_lm))
  expect_length(setdiff(m$features, "y"), 2)
})
