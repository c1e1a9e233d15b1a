d <- transform(toy(80), g = rep(c("q", "p", "r"), length.out = 80), id = paste0("run", 1:80))
d$y <- d$y + (d$g == "r") + 1000

test_that("the coefficients of least squares are those of lm(), by name", {
  d$f <- factor(d$g, c("r", "p", "q"))
  formulas <- c(y ~ a + g + b, y ~ a + log(b) + a:c + f, y ~ poly(a, 2) + factor(round(2 * b)))
  for (formula in formulas) {
    expected <- coef(lm(formula, d))
    found <- coef(auto(d, formula, learners = "lm"))
    expect_setequal(names(found), names(expected))
    expect_equal(found[names(expected)], expected)
  }
  both <- coef(auto(d, cbind(y, c) ~ a + b, learners = "lm") |> suppressWarnings())
  expect_equal(both[, "y"], coef(lm(y ~ a + b, d)))
  expect_equal(coef(fit(d, c("a", "b"), runOPC = only_lm)), coef(lm(y ~ a + b, d)))
})

test_that("coefficients reproduce a blend's predictions, with gaps, lags and classes", {
  gappy <- transform(d, b = replace(b, 1:10, NA))
  model <- auto(gappy, y ~ a + b, learners = c("ridge", "pls", "elastic_net"))
  x <- with(gappy, cbind(1, a, replace(b, 1:10, 0), is.na(b)))
  expect_equal(drop(x %*% coef(model)), predict(model, gappy))
  lagged <- auto(d, y ~ a, lags = 1, learners = "lm")
  expect_equal(drop(cbind(1, embed(d$a, 2)) %*% coef(lagged)), predict(lagged, d)[-1])
  yes <- auto(transform(d, y = a + c > 0), y ~ a + b, learners = "logistic")
  odds <- drop(cbind(1, d$a, d$b) %*% coef(yes))
  expect_equal(plogis(odds), predict(yes, d, type = "prob")[, "TRUE"], tolerance = 0.002)
  expect_error(coef(auto(d, learners = "gbm")), "not linear", class = "selfx_error")
})

test_that("formula(), terms(), nobs() and update() work as for lm()", {
  model <- quietly(d |> selfx(y ~ . - c, learners = "lm"))
  expect_equal(formula(model), y ~ a + b + g, ignore_formula_env = TRUE)
  expect_equal(attr(terms(model), "term.labels"), c("a", "b", "g"))
  expect_equal(nobs(model), 80)
  twice <- function(x) 2 * x
  changed <- quietly(update(model, . ~ . - g + twice(c)))
  expect_equal(coef(changed), coef(lm(y ~ a + b + twice(c), d)))
  expect_equal(nobs(quietly(update(changed, data = d[1:50, ]))), 50)
  expect_equal(quietly(update(model, learners = "ridge"))$learner, "ridge")
  paper <- quietly(modeling.owa(d, c("a", "b"), "y", only_lm, quiet = TRUE))
  expect_equal(quietly(update(paper, . ~ . - b, quiet = TRUE))$features, "a")
  expect_error(update(model, d), "model.maintain", class = "selfx_error")
})

test_that("the record of the call holds no data", {
  d$secret <- "SECRET"
  model <- quietly(do.call(selfx, list(y ~ a, d, weights = d$b, learners = "lm")))
  expect_length(grepRaw("SECRET", serialize(model, NULL)), 0)
  expect_error(update(model), "`data` and `weights` again", class = "selfx_error")
  expect_equal(coef(model), coef(lm(y ~ a, d, weights = b)), tolerance = 1e-6)
})

test_that("every kind of result has tidy()", {
  x <- d[c("a", "b", "y")]
  rows <- function(result) nrow(tidy(result))
  expect_equal(
    quietly(c(rows(test.normality(x)), rows(test.correlation(x)), rows(normalization.owa(x)))),
    c(3, 3, 3)
  )
  expect_equal(subset(tidy(relief.owa(x, c("a", "b"), "y", 1)), selected)$variable, "a")
  expect_equal(sum(tidy(quietly(clustering.owa(iris[1:4])))$size), 150)
  expect_equal(tidy(model.health(auto(x, learners = "lm"), x))$variable, c("a", "b"))
  old <- readRDS(test_path("fixtures", "saved-1.rds"))
  for (result in c(old$objects, old[c("selection", "grammar")])) expect_gt(rows(result), 0)
})

test_that("one linear learner is not shrunk toward the mean", {
  for (seed in 1:4) {
    set.seed(seed)
    weak <- transform(data.frame(x = runif(60)), y = 2 * x + rnorm(60, sd = 0.7))
    expect_equal(coef(auto(weak, learners = "lm")), coef(lm(y ~ x, weak)))
  }
})
