discover <- function(d, inputs = setdiff(names(d), "y"), ...) {
  force(d)
  set.seed(5)
  quietly(equation.discovery(d, inputs, "y", effort = "quick", ...))
}

set.seed(1)
growth <- data.frame(`S (g/l)` = runif(150, 0, 15), other = runif(150), check.names = FALSE)
monod <- function(s) 0.8 * s / (2.5 + s)
growth$y <- monod(growth[[1]]) + rnorm(150, sd = 0.002)
found <- discover(growth)

test_that("a law is recovered, and holds far beyond the data", {
  far <- data.frame(`S (g/l)` = c(20, 100), check.names = FALSE)
  expect_equal(all.vars(found$equation), "S (g/l)")
  expect_equal(predict(found, far), monod(far[[1]]), tolerance = 0.005)
  expect_true(all(diff(found$front$size) > 0 & diff(found$front$RMSE) < 0))
  expect_output(print(found), "y = .*`S \\(g/l\\)`")
  expect_draws(found)
})

test_that("every equation of the front evaluates to what predict gives", {
  expect_equal(eval(found$equation, growth), predict(found, growth), tolerance = 1e-12)
  set.seed(2)
  d <- friedman(80, 5)
  for (grammar in c("hand", "wikipedia")) {
    rough <- discover(d, grammar = grammar)
    for (row in seq_len(nrow(rough$front))) {
      values <- rep_len(eval(str2lang(rough$front$equation[row]), d), 80)
      expect_equal(values, predict(rough, d, row), tolerance = 1e-9)
    }
  }
})

test_that("noise gives a constant", {
  for (seed in 1:3) {
    set.seed(seed)
    noise <- data.frame(a = runif(100), b = runif(100), y = rnorm(100, 5))
    expect_equal(predict(discover(noise), noise), rep(mean(noise$y), 100), tolerance = 1e-3)
  }
})

test_that("a pole within the range is never chosen, even where it is the truth", {
  d <- data.frame(x = c(seq(0, 0.9, 0.02), seq(1.1, 2, 0.02)))
  d$y <- 1 / (d$x - 1)
  between <- data.frame(x = 1 + c(-1, 1) %x% 10^-(2:9))
  expect_true(all(abs(predict(discover(d), between)) < 1e4))
})

test_that("a seed repeats it on any threads, it survives saving, and damage is an error", {
  expect_identical(discover(growth, threads = 1), found)
  expect_identical(predict(unserialize(serialize(found, NULL)), growth), predict(found, growth))
  expect_equal(predict(found, data.frame(`S (g/l)` = NA, check.names = FALSE)), NA_real_)
  found$trees[[found$chosen]]$terms[[1]]$coefficient <- "x"
  expect_error(predict(found, growth), class = "selfx_error_damaged")
})

test_that("a grammar counts rules without evaluating anything", {
  rules <- equation.grammar(list("y = a * exp(-b / T) + 2", z ~ ln(stop) - pi), smoothing = 0)$rules
  expected <- c(
    "S -> S + F" = 1, "S -> S - F" = 1, "S -> F" = 4, "F -> F * T" = 1, "F -> F / T" = 1,
    "F -> T" = 6, "T -> R" = 2, "T -> C" = 2, "T -> V" = 4, "R -> log(S)" = 1, "R -> exp(S)" = 1
  )
  expect_equal(with(rules, setNames(count, rule)[count > 0]), expected)
  expect_equal(rules$probability[1:3], c(1, 1, 4) / 6)
  for (grammar in list(equation.grammar("a * b"), equation.grammar("wikipedia"))) {
    expect_equal(
      as.vector(with(grammar$rules, tapply(probability, substr(rule, 1, 1), sum))), rep(1, 4)
    )
  }
  expect_error(equation.grammar("quit('no')"), "no rule for", class = "selfx_error_formula")
  expect_error(equation.grammar("a +"), "not valid", class = "selfx_error_formula")
})

test_that("a function that the grammar lacks never appears", {
  d <- data.frame(x = seq(0, 6, 0.1))
  d$y <- sin(d$x)
  plain <- discover(d, grammar = equation.grammar(c("a * (b + 2)", "a / b - c"), smoothing = 0))
  expect_false(any(grepl("sin|cos|exp|log|tan", plain$front$equation)))
  expect_equal(predict(discover(d), data.frame(x = 20)), sin(20), tolerance = 1e-6)
})

test_that("equations and evolved ensembles run in modeling.owa, and summary shows them", {
  m <- fit(growth, runOPC = list(runEquation = TRUE, runLM = TRUE))
  expect_equal(m$learner, "equation")
  expect_output(print(summary(m)), "The equation: .*S \\(g/l\\)")
  m <- fit(
    growth, runOPC = list(runEvolved = TRUE), options = list(evolved = list(population = 10))
  )
  expect_lt(m$metrics[["RMSE"]], 0.01)
  expect_output(print(summary(m)), "evolved formula.*n1 .* > output")
})

test_that("an evolved ensemble without a better formula is the plain average", {
  d <- toy(11)
  x <- as.matrix(d[1:3])[1:8, ]
  expect_length(fit_learner("evolved", x, d$y[1:8])$state$formula, 0)
  predicted <- lapply(
    c("evolved", "evolved_average"), function(id) fit_learner(id, x, d$y[1:8])$predict(x)
  )
  expect_identical(predicted[[1]], predicted[[2]])
})

test_that("an exponent is written in its shortest exact form", {
  written <- vapply(c(1 / 6, 2 / 3, 7 / 6, 1.5, 2), FUN.VALUE = "", function(power) {
    call_text(factor_call(list(input = 1, power = power), "x"))
  })
  expect_equal(written, c("x^(1/6)", "x^(2/3)", "x^(7/6)", "x^1.5", "x^2"))
})

test_that("an equation has no more minus signs than it needs, and keeps its value", {
  input <- function(k) list(input = k, power = 1)
  term <- function(coefficient, ...) list(coefficient = coefficient, factors = list(...))
  of <- function(call, ..., power = 1) {
    list(call = call, power = power, of = list(terms = list(...)))
  }
  written <- function(...) call_text(tree_call(list(terms = list(...)), c("a", "b")))
  minus_b <- term(-1, input(2))
  expect_equal(written(term(-1, input(1), of("sin", minus_b))), "a * sin(b)")
  expect_equal(written(term(2, input(1)), term(3, of("tanh", minus_b))), "2 * a - 3 * tanh(b)")
  expect_equal(written(term(2, of("cos", minus_b, term(-3)))), "2 * cos(b + 3)")
  expect_equal(written(term(2, of("sin", minus_b, power = 2))), "2 * sin(b)^2")
  expect_equal(written(term(-2, of("(", minus_b, term(-1), power = -1))), "2/(b + 1)")
  expect_equal(written(term(-2, input(1), of("(", minus_b, term(5)))), "2 * a * (b - 5)")
  expect_equal(written(term(1, of("sin", term(-1, of("sin", minus_b))))), "sin(sin(b))")
  expect_equal(written(term(1, of("exp", minus_b))), "exp(-b)")
  expect_equal(written(term(1, of("(", minus_b, power = 0.5))), "sqrt(-b)")
  for (seed in 1:4) {
    set.seed(seed)
    d <- data.frame(a = runif(100, 1, 3), b = runif(100, -3, 3))
    found <- equation.discovery(transform(d, y = a * sin(b)), c("a", "b"), "y")
    expect_equal(found$front$equation[found$chosen], "a * sin(b)")
  }
})
