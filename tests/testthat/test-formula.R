learned_matrix <- function(formula, d, new = d) {
  design <- prepare(d, formula)$design
  design_matrix(design, read_new_rows(design, new), 1)$x[, learned_features(design), drop = FALSE]
}

test_that("terms span what lm()'s do, and keep their training values for new rows", {
  d <- transform(toy(60), g = c("p", "q", "r"), leak = y + rnorm(60))
  numbers <- d[c("a", "b", "c", "leak", "y")]
  formulas <- c(
    y ~ (. - leak)^2, y ~ (. - leak - c) * c, y ~ (. - leak)^3 - a:b, y ~ . - leak + log(b),
    y ~ scale(a) * b, y ~ poly(a, 2) * poly(b, 2), y ~ poly(a, b, degree = 2),
    y ~ splines::ns(a, 3):c, y ~ I(scale(a)^2) + base::scale(b, 0.5),
    y ~ I(a - mean(a)) + I(b / max(b)),
    y ~ pmin(a, quantile(a, 0.9)), y ~ a + a:g, y ~ as.numeric(factor(g)) + ecdf(b)(b)
  )
  for (formula in formulas) {
    table <- if ("." %in% all.vars(formula)) numbers else d
    x <- learned_matrix(formula, table)
    expect_equal(fitted(lm(d$y ~ x)), fitted(lm(formula, table)), label = deparse1(formula))
    for (rows in list(7, order(d$a)[1:5])) {
      expect_equal(learned_matrix(formula, table, table[rows, ]), x[rows, , drop = FALSE])
    }
  }
})

test_that("a column that is taken from `.` stays out, however wide the table", {
  wide <- transform(data.frame(matrix(rnorm(60 * 80), 60)), leak = rnorm(60), y = rnorm(60))
  expect_equal(design_columns(prepare(wide, y ~ (. - leak)^2)$design), paste0("X", 1:80))
  with_id <- cbind(toy(), id = 1:40)
  expect_equal(design_columns(prepare(with_id, y ~ .^2)$design), c("a", "b", "c"))
})

test_that("a factor keeps its levels inside a term", {
  d <- transform(toy(60), g = factor(c("low", "mid", "high"), c("low", "mid", "high")))
  expect_equal(c(learned_matrix(y ~ as.integer(g), d, data.frame(g = c("high", "Low ")))), c(3, 1))
})

test_that("a term that cannot be frozen is refused with the remedy", {
  centre <- function(v) v - mean(v)
  capped <- function(v) pmin(v, quantile(v, 0.99))
  formulas <- c(
    y ~ lag(a, 3), y ~ a + lag(y), y ~ c(NA, diff(a)), y ~ cumsum(a), y ~ rank(a), y ~ cut(a, 3),
    y ~ centre(a), y ~ capped(a), y ~ ave(a, b > 0.5), y ~ I(a + runif(length(a)))
  )
  for (formula in formulas) {
    expect_error(prepare(toy(), formula), "other rows.*`lags`", class = "selfx_error_formula")
  }
  outside <- rnorm(40)
  expect_error(prepare(toy(), y ~ I(a * outside)), "`outside`", class = "selfx_error_column")
  expect_error(prepare(toy(), y ~ log(t)), "`t`", class = "selfx_error_column")
})

test_that("a helper behaves as in training, and brings nothing else along", {
  make <- function() {
    secret <- "not for the model"
    settings <- list(power = 3, owner = secret)
    raise <- function(v, times) if (times == 1) v else v * raise(v, times - 1)
    cube <- function(v) {
      # A comment, not for the model
      raise(v, settings$power)
    }
    d <- transform(toy(80), y = b^3, note = secret)
    m <- auto(d, y ~ cube(b) + sapply(a, function(v) v * settings$power))
    settings$power <- 1
    m
  }
  m <- make()
  expect_length(grepRaw("not for the model", serialize(m, NULL)), 0)
  expect_equal(predict(m, data.frame(a = 0, b = 0.5)), 0.125, tolerance = 0.01)
})

test_that("stray text reaches neither the model nor the report", {
  d <- mixer(60)
  d$temp[3:4] <- c("ask the night shift", "Bad Input")
  m <- auto(d)
  expect_length(grepRaw("night shift", serialize(m, NULL)), 0)
  page <- readLines(selfx.report(m, withr::local_tempfile(fileext = ".html")))
  expect_false(any(grepl("night shift|Bad Input", page)))
  expect_match(page, "The text says that there is no reading", all = FALSE)
})

test_that("a value that a transform cannot take is never passed over", {
  d <- transform(toy(100), y = 3 * log(b))
  m <- auto(d, y ~ log(b))
  expect_warning(
    predicted <- predict(m, data.frame(b = c(0, min(d$b), -1, NA))), "`log\\(b\\)` in 2 rows",
    class = "selfx_warning_repaired"
  )
  expect_equal(predicted[1], predicted[2])
  expect_match(
    prepare(transform(d, b = replace(b, 4, 0)), y ~ log(b))$steps, "`b` in row 4", all = FALSE
  )
  scaling <- normalization.owa(data.frame(v = 1 / qunif(ppoints(200), 0.02, 1)))
  expect_warning(predict(scaling, data.frame(v = 1e6), inverse = TRUE), "invert.*`v`")
})

test_that("effects and importance speak of the user's columns", {
  d <- transform(toy(300), y = a^2 + 4 * a * b + c)
  m <- auto(d, y ~ I(a^2) + a:b + I(c - 0.001 * b))
  expect_equal(model.importance(m)$variable, c("a", "b", "c"))
  effect <- model.effects(m, "a")
  expect_equal(
    effect$prediction, effect$value^2 + 4 * mean(d$b) * effect$value + mean(d$c), tolerance = 0.05
  )
  small <- model.importance(auto(transform(d, y = c), y ~ I(c - 0.001 * b)))
  expect_lt(small$importance[2], 0.01 * small$importance[1])
})

test_that("near-copies of a sensor move together", {
  d <- transform(toy(200), twin = c + rnorm(200, sd = 0.001), y = y + rnorm(200))
  m <- fit(d, runOPC = only_lm)
  expect_message(importance <- model.importance(m), "together: `c` and `twin`")
  expect_equal(importance$variable[1], "a")
  expect_lt(diff(range(quietly(model.effects(m, "twin"))$prediction)), 1)
})

test_that("the table may come first", {
  d <- toy()
  expect_equal(auto(y ~ a, d)$fitted, auto(d, y ~ a)$fitted)
})

test_that("a spline takes a gap in one live row, and an infinite value among others", {
  m <- auto(toy(80), y ~ splines::ns(a, 3) + b, learners = "lm")
  new <- data.frame(a = c(NA, Inf, 0.5), b = 0.5)
  expect_equal(guess(m, new[1, ]), guess(m, new)[1])
  expect_equal(guess(m, new)[3], guess(m, new[3, ]))
  expect_equal(predict(m, new, type = "status") == "ok", c(FALSE, FALSE, TRUE))
})

test_that("each of many labels gets its own slope", {
  d <- transform(toy(600), g = paste0("L", 1:50))
  d$y <- d$a * rnorm(50) + rnorm(600, sd = 0.1)
  expect_equal(guess(auto(d, y ~ a * g, learners = "lm"), d), d$y, tolerance = 0.2)
})
