# Shapley values by their definition, from predict() on tables whose columns are mixed.
by_definition <- function(model, row, reference, columns, value = guess) {
  sets <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), length(columns))))
  worths <- apply(sets, 1, function(kept) {
    reference[columns[kept]] <- row[rep(1, nrow(reference)), columns[kept]]
    mean(value(model, reference))
  })
  shares <- 1 / (length(columns) * choose(length(columns) - 1, rowSums(sets)))
  values <- vapply(seq_along(columns), FUN.VALUE = 0, function(j) {
    without <- which(!sets[, j])
    sum(shares[without] * (worths[without + 2^(j - 1)] - worths[without]))
  })
  setNames(values, columns)
}

explained <- function(...) suppressWarnings(quietly(model.explain(...)))

expect_adds_up <- function(explanation, prediction) {
  total <- rowSums(explanation$contributions) + explanation$baseline
  testthat::expect_equal(total, unname(prediction))
}

set.seed(1)
mixed <- data.frame(
  a = rnorm(200), b = runif(200, 1, 3), `c (%)` = rnorm(200),
  g = sample(c("p", "q", "r"), 200, TRUE),
  check.names = FALSE
)
mixed$y <- with(mixed, a * b + sin(2 * `c (%)`) + (g == "p") * a + rnorm(200, sd = 0.2))
mixed$b[1:12] <- NA
columns <- names(mixed)[1:4]

test_that("with few inputs, the contributions are the Shapley values", {
  formulas <- c(y ~ ., y ~ a * b + g + poly(`c (%)`, 3), y ~ I(a / b) + a:g + log(b) + `c (%)`)
  for (formula in formulas) {
    model <- auto(mixed, formula, learners = c("gbm", "ridge"))
    for (reference in list(mixed[20, ], mixed[10:30, ])) {
      explanation <- explained(model, mixed[c(1, 50), ], reference)
      expect_equal(explanation$baseline, mean(guess(model, reference)))
      expect_equal(max(explanation$errors), 0)
      for (k in 1:2) {
        expected <- by_definition(model, mixed[c(1, 50)[k], ], reference, columns)
        expect_equal(explanation$contributions[k, columns], expected)
      }
    }
  }
})

test_that("classes are explained by their probability", {
  model <- auto(iris, Species ~ .)
  probability <- function(model, rows) guess(model, rows, type = "prob")[, "versicolor"]
  reference <- iris[c(1, 60, 110, 140), ]
  explanation <- explained(model, iris[71, ], reference, class = "versicolor")
  expected <- by_definition(model, iris[71, ], reference, names(iris)[1:4], probability)
  expect_equal(explanation$contributions[1, ], expected)
  expect_equal(explained(model, iris[1, ])$class, "setosa")
  expect_error(explained(model, iris, class = "rose"), "setosa", class = "selfx_error")
  two <- auto(replace(mixed, "y", list(mixed$y > 0)))
  expect_adds_up(explained(two, mixed[1:5, ]), guess(two, mixed[1:5, ], type = "prob")[, "TRUE"])
})

test_that("the default reference has the means of the training rows", {
  set.seed(2)
  d <- data.frame(matrix(rexp(2000 * 15), 2000))
  d$y <- c(as.matrix(d) %*% 1:15) + rnorm(2000)
  model <- auto(d, learners = "lm")
  explanation <- explained(model, d[1:3, ])
  expected <- sweep(scale(d[1:15], scale = FALSE)[1:3, ], 2, coef(model)[-1], "*")
  expect_equal(explanation$contributions, expected, ignore_attr = TRUE, tolerance = 1e-6)
  expect_equal(explanation$baseline, mean(d$y))
})

test_that("sampled values are within their reported errors, and depend on no other row or thread", {
  set.seed(3)
  d <- data.frame(matrix(runif(400 * 9, -1, 1), 400))
  d$y <- with(d, 8 * X1 * X2 * X3 + 4 * (X4 > 0) * (X5 > 0) * X6 + X7 + X8 + X9 + rnorm(400) / 10)
  model <- auto(d, y ~ X1:X2:X3 + I((X4 > 0) * (X5 > 0) * X6) + X7 + X8 + X9, learners = "lm")
  exact_against <- function(rows) {
    each <- lapply(rows, function(row) explained(model, d[1:6, ], d[row, ])$contributions)
    Reduce(`+`, each) / length(rows)
  }
  against <- list(
    given = explained(model, d[1:6, ], d[101:130, ]), all = explained(model, d[1:6, ])
  )
  exact <- list(given = exact_against(101:130), all = exact_against(1:400))
  for (name in names(against)) {
    ratio <- rmse(against[[name]]$contributions, exact[[name]]) / rmse(against[[name]]$errors, 0)
    expect_true(ratio > 0.3 && ratio < 1.8, label = paste(name, ratio))
    expect_adds_up(against[[name]], predict(model, d[1:6, ]))
  }
  alone <- explained(model, d[4, ], threads = 1)
  expect_equal(alone$contributions[1, ], against$all$contributions[4, ])
  expect_identical(explained(model, d[1:6, ], threads = 1), explained(model, d[1:6, ], threads = 2))
  expect_output(print(alone), "sampled")
})

test_that("the contributions are those of shap on the exported model", {
  python <- onnx_pythons()[1]
  set.seed(4)
  d <- friedman(150, 5)
  model <- auto(d)
  files <- c(withr::local_tempfile(), withr::local_tempfile())
  writeBin(as.double(as.matrix(d[1:25, model$columns])), files[1])
  quietly(model.export(model, files[2]))
  said <- system2(
    python, c(test_path("shap_values.py"), files, 5, 0, 1), TRUE, env = "LD_LIBRARY_PATH="
  )
  ours <- explained(model, d[1:5, ], d[6:25, ])$contributions[, model$columns]
  expect_equal(c(ours), head(scan(text = said, quiet = TRUE), -1), tolerance = 1e-7)
})

test_that("a tag's lags count together, and a late target is explained too", {
  set.seed(5)
  d <- data.frame(t = 1:400, a = ar1(400, 0.3), b = ar1(400, 0.3))
  d$y <- 2 * c(0, 0, head(d$a, -2)) + c(0, head(d$a, -1)) + d$b + ar1(400, 0.95)
  linear <- auto(d, time = "t", lags = 3, learners = "lm")
  explanation <- explained(linear, d[101:110, ], d[201:204, ])
  expect_equal(colnames(explanation$contributions), c("a", "b"))
  expect_true(all(is.na(explanation$contributions[1:3, ])))
  swapped <- replace(d[201:204, ], "a", d$a[107:110])
  expect_equal(
    explanation$contributions[[10, "a"]], guess(linear, swapped)[4] - explanation$baseline
  )
  expect_error(explained(linear, d, d[1, ]), "rows that came before", class = "selfx_error")

  model <- auto(d, time = "t", lags = 3, delay = 1)
  late <- replace(d[301:360, ], "y", list(replace(d$y[301:360], 30:60, NA)))
  expect_true("stale" %in% guess(model, late, type = "status"))
  expect_adds_up(explained(model, late), guess(model, late))
  expect_adds_up(explained(model, d[1:30, ], late), guess(model, d[1:30, ]))
  expect_output(print(explained(model, d[1:30, ])), "the\\searlier\\s`y`")
})

test_that("a batch is explained at each stage, against batches at the same stage", {
  model <- auto(reactor, viscosity ~ ., time = "minute", batch = "batch")
  batches <- split(reactor, reactor$batch)
  two <- rbind(batches[[1]], batches[[2]])
  expect_adds_up(explained(model, two), guess(model, two))
  itself <- explained(model, batches[[1]], batches[[1]])
  expect_adds_up(itself, guess(model, batches[[1]]))
  expect_equal(max(abs(itself$contributions[1, colnames(itself$contributions) != "minute"])), 0)
})

test_that("familiar rows and the offsets of lines are part of the explanation", {
  set.seed(6)
  centres <- matrix(rnorm(30 * 5), 30)[rep(1:30, 10), ]
  d <- data.frame(centres + rnorm(1500, sd = 0.02))
  d$y <- d$X1 + rep(rnorm(30), 10) + rnorm(300, sd = 0.1)
  model <- auto(d)
  expect_false(is.null(model$familiar))
  explanation <- explained(model, d[1, ], d[2:4, ])
  expect_equal(
    explanation$contributions[1, ], by_definition(model, d[1, ], d[2:4, ], names(d)[1:5])
  )

  d <- data.frame(t = rep(1:100, 2), line = rep(c("north", "south"), each = 100), a = rnorm(200))
  d$y <- d$a + rnorm(200, sd = 0.1)
  model <- auto(d, y ~ a, time = "t", group = "line")
  model <- sealed(replace(model, "line_offsets", list(c(south = 2))))
  explanation <- explained(model, d[150, ], d[1:5, ])
  expect_adds_up(explanation, guess(model, d[150, ]))
  expect_equal(explanation$contributions[[1, "line"]], 2)
})

spectra <- function(n) {
  peak <- function(at, width) exp(-((1:120 - at) / width)^2)
  y <- runif(n)
  x <- outer(y, 0.05 * peak(80, 5)) + outer(rnorm(n), peak(30, 50)) +
    outer(rnorm(n), peak(90, 60)) +
    rnorm(n) + rnorm(120 * n, sd = 2e-4)
  data.frame(y, `colnames<-`(x, paste0("nm", seq(1000, by = 2, length.out = 120))))
}

test_that("a spectrum is explained by bands, at the size of its target and where its peak is", {
  set.seed(7)
  d <- spectra(50)
  model <- auto(d, learners = "pls")
  explanation <- explained(model, d)
  expect_adds_up(explanation, predict(model, d))
  expect_lt(mean(rowSums(abs(explanation$contributions))), 2 * sd(d$y))
  at_peak <- paste0("nm", seq(1136, 1180, 2))
  expect_true(names(which.max(colSums(abs(explanation$contributions)))) %in% at_peak)
  expect_equal(range(explanation$spectrum$points$position), c(1000, 1238))
  expect_output(print(explained(model, d[1, ])), "the band nm11")
  importance <- model.importance(model)
  expect_true(importance$variable[1] %in% at_peak)
  expect_lt(sum(importance$importance[!duplicated(importance$band)]), 2 * sd(d$y))
  expect_lt(diff(range(model.effects(model, "nm1158")$prediction)), 2)
  expect_draws(explanation)
  expect_draws(explained(model, d[1, ]))
  expect_draws(model, type = "importance")
})

test_that("it says what is wrong with its input, and prints and plots what is there", {
  model <- auto(mixed)
  expect_error(model.explain(mixed, mixed), "selfx_model", class = "selfx_error")
  expect_error(model.explain(model), "newdata", class = "selfx_error")
  expect_error(explained(model, mixed, mixed[-1]), "`reference`", class = "selfx_error")
  expect_error(explained(model, mixed, class = "a"), "numbers", class = "selfx_error")
  expect_equal(dim(explained(model, mixed[0, ])$contributions), c(0, 4))
  expect_output(print(explained(model, mixed[0, ])), "nothing to explain")
  one <- explained(model, mixed[50, ], mixed[51, ])
  expect_output(print(one), "for the reference")
  expect_equal(tidy(one)$contribution, unname(one$contributions[1, ]))
  expect_draws(one)
  expect_draws(explained(model, mixed[50, ], mixed[50, ]))
  expect_draws(explained(model, mixed))
  expect_draws(explained(model, mixed), type = "waterfall")
  unused <- auto(transform(toy(), k = 1), learners = "lm")
  expect_equal(explained(unused, toy())$contributions[, "k"], numeric(40))
})

test_that("the strength of a pair is the spread of what needs both", {
  set.seed(8)
  d <- data.frame(matrix(rnorm(4000), 1000), g = sample(c("p", "q"), 1000, TRUE))
  d$y <- with(d, 3 * X1 * X2 + 2 * X3 * (g == "p") + 5 * X4 + rnorm(1000, sd = 0.1))
  pairs <- model.interactions(auto(d, y ~ X1 * X2 + X3 * g + X4, learners = "lm"))
  expect_equal(paste(pairs$first, pairs$second)[1:2], c("X1 X2", "X3 g"))
  expect_equal(pairs$strength, c(3, 1, numeric(8)), tolerance = 0.1)
  expect_output(print(pairs), "`X1` and\\s`X2`; `X3` and `g`")
  grid <- attr(pairs, "surfaces")[[1]]$grid
  expect_equal(coef(lm(prediction ~ first * second, grid))[[4]], 3, tolerance = 0.01)
  expect_draws(pairs)
  expect_draws(pairs, pair = 2)
  expect_error(plot(pairs, pair = 10), "variables", class = "selfx_error")
  expect_output(print(model.interactions(auto(toy(200)))), "No two inputs clearly")
  expect_equal(nrow(model.interactions(auto(toy(), y ~ a))), 0)
})

test_that("a blend's interaction is found among many inputs, and in the report", {
  set.seed(9)
  d <- data.frame(matrix(rnorm(300 * 36), 300))
  d$y <- rowSums(d) + 2 * d$X35 * d$X7 + rnorm(300, sd = 0.1)
  model <- auto(d, y ~ . + X35:X7, learners = "ridge")
  expect_setequal(unlist(model.interactions(model)[1, 1:2]), c("X35", "X7"))
  model <- auto(friedman(300, 5))
  expect_equal(unlist(model.interactions(model)[1, 1:2]), c(first = "x1", second = "x2"))
  skip_if_not_installed("htmltools")
  page <- readLines(selfx.report(model, withr::local_tempfile(fileext = ".html")))
  expect_match(page, "These act together.*`x1` and `x2`", all = FALSE)
})

test_that("some rows are explained as they are among all, with the others as their history", {
  set.seed(1)
  rows <- plant[1:300, ]
  model <- quietly(selfx(
    temperature ~ feed + steam, rows, time = "time", lags = 4, effort = "quick"
  ))
  all <- quietly(model.explain(model, rows))
  some <- quietly(model.explain(model, rows, rows = c(200, 50)))
  expect_equal(some$contributions, all$contributions[c(200, 50), ])
  expect_error(model.explain(model, rows, rows = 301), "1 to 300", class = "selfx_error")
})
