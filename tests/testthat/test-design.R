input_terms <- function(formula, d) {
  design <- prepare(d, formula)$design
  pluck(design$inputs, "name", "")[unique(design$features$input[learned_features(design)])]
}

test_that("formulas are read as R reads them", {
  d <- toy()
  names(d)[3] <- "flow (m3/h)"
  expect_equal(input_terms(y ~ . - b, d), c("a", "flow (m3/h)"))
  expect_equal(input_terms(y ~ . - (a + b) + log(b), d), c("flow (m3/h)", "log(b)"))
  expect_equal(input_terms(y ~ `flow (m3/h)` + a * b, d), c("flow (m3/h)", "a", "b", "a:b"))
  expect_equal(input_terms(I(y / b) ~ ., d), c("a", "flow (m3/h)"))
  expect_error(input_terms(y ~ . - bb, d), "`bb`", class = "selfx_error_column")
  expect_error(input_terms(y ~ a + log(y), d), "also among", class = "selfx_error_column")
  expect_error(input_terms(y ~ nothing(a), d), "nothing", class = "selfx_error_formula")
})

test_that("terms give model.matrix's numbers, also for one new row", {
  d <- toy()
  k <- 3
  cube <- function(v) v^k
  formula <- y ~ poly(a, 2) + scale(b) + cube(c) + I(k * b) + a:c
  design <- prepare(d, formula)$design
  expected <- unname(model.matrix(formula, d)[, -1])
  rm(cube)
  k <- 5
  expect_equal(
    design_matrix(design, read_new_rows(design, d[7, ]), 1)$x[, learned_features(design)],
    expected[7, ]
  )
})

test_that("a transformed target is predicted on its own scale", {
  d <- toy(60)
  d$y <- exp(d$y)
  expect_lt(rmse(log(d$y), predict(auto(d, log(y) ~ a + b), d[1:2])), 0.2)
})

test_that("column names never become code", {
  d <- toy()
  odd <- setNames(d, c("stop('x')", "{.val %s}", "a`b", "y"))
  expect_identical(predict(auto(odd), odd), predict(auto(d), d))
})

test_that("a table as a historian exports it gives the clean table's model", {
  clean <- round(toy(60), 2)
  clean$b[c(4, 9)] <- NA
  raw <- data.frame(
    date = 45000 + 1:60, id = 1:60, stamp = format(as.Date("2024-01-01") + 1:60, "%d.%m.%Y"),
    tag = paste0("S", 1:60),
    a = chartr(".", ",", clean$a), b = replace(paste(clean$b, "bar"), c(4, 9), c("Bad Input", "")),
    c = factor(clean$c), empty = NA, kelvin = clean$y + 273.15, y = chartr(".", ",", clean$y)
  )
  m <- auto(raw)
  expect_message(predicted <- predict(m, raw), "no number in `b` \\(1 row\\)")
  expect_identical(predicted, predict(auto(clean), clean))
  expect_identical(predict(m, clean), predicted)
  expect_identical(quietly(predict(m, raw[4, ])), predicted[4])
  for (word in c("`id`", "`stamp`", "`tag`", "`empty`", "`kelvin`", "Bad Input", "commas")) {
    expect_match(m$steps, word, all = FALSE, fixed = TRUE)
  }
  expect_equal(input_terms(y ~ id + kelvin, raw), c("id", "kelvin"))
})

test_that("marks are read where they are plain, and refused where they are not", {
  read <- function(..., mark = NULL) read_number_text(c(...), "v", mark)$values
  expect_equal(read("1.234,5", "2.000", "7"), c(1234.5, 2000, 7))
  expect_equal(read("1,234.5", "2,000", "1 000"), c(1234.5, 2000, 1000))
  expect_equal(read("0,125", "1,250", "Shutdown"), c(0.125, 1.25, NA))
  expect_equal(read("1,5", "2.5"), c(1.5, 2.5))
  expect_equal(read("1,250", mark = ","), 1.25)
  expect_error(read("1,250", "12,500", "980"), "`v`.*1,250", class = "selfx_error_text")
})

test_that("rare, unseen and missing labels and inputs all get a prediction", {
  d <- toy(60)
  d$g <- factor(c("z", rep(c("p", "q", "r"), length.out = 59)))
  d$y <- d$y + 5 * (d$g == "q")
  m <- auto(d)
  expect_true(all(!startsWith(m$leaderboard$status, "failed")))
  new <- data.frame(a = c(0, 0, 0, NA, Inf), b = 0.5, c = 0, g = c("p", " q", "new", NA, "p"))
  predicted <- guess(m, new)
  expect_lt(max(abs(predicted[3:5] - predicted[1])), 1)
  expect_equal(predicted[2] - predicted[1], 5, tolerance = 0.1)
  expect_equal(predict(m, new[0, ]), numeric())
})

test_that("gaps and category means are learned from the training rows alone", {
  x <- cbind(c(1, 2, 9, NA, 4, 7, 1000, 1000, NA), c(1, 1, 1, 2, 2, 2, 2, 2, 2))
  y <- c(1, 3, 5, 7, 9, 11, 1000, 1000, 1000)
  # This learner hands back the column that it gets.
  cleaned <- function(column) {
    feature_set <- list(columns = column, cleaning = list(fenced = integer(), coded = 2L))
    members <- fit_members(
      list(new_member(new_method("last_value"), feature_set)), bare_problem(x, y), 1:6
    )
    predict_members(members, x, 1)[, 1]
  }
  expect_equal(cleaned(1L), replace(x[, 1], c(4, 9), 4))
  # The shrinkage is the variance within labels over that between them.
  squares <- anova(lm(y[1:6] ~ factor(x[1:6, 2])))$`Mean Sq`
  prior <- squares[2] / ((squares[1] - squares[2]) / 3)
  expect_equal(cleaned(2L), rep(c(9 + prior * 6, 27 + prior * 6) / (3 + prior), c(3, 6)))
})

test_that("a row's own target is not in the mean that its label stands for", {
  set.seed(1)
  x <- cbind(as.double(1:200))
  feature_set <- list(columns = 1L, cleaning = list(fenced = integer(), coded = 1L))
  y <- rnorm(200)
  members <- fit_members(list(new_member(new_method("ridge"), feature_set)), bare_problem(x, y))
  expect_gt(rmse(y, predict_members(members, x, 1)), 0.8)
})
