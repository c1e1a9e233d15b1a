cars <- transform(
  mtcars, gearbox = c("auto", "manual")[am + 1], cylinders = factor(cyl, c(8, 4, 6)),
  gears = ordered(gear), straight = vs == 1
)
# Like cars follow each other in this table, and would pass for a series.
set.seed(1)
cars <- cars[sample(32), ]

expect_as_lm <- function(model, peer) {
  testthat::expect_equal(vcov(model), vcov(peer))
  testthat::expect_equal(confint(model), confint(peer))
  testthat::expect_equal(anova(model), anova(peer))
}

test_that("vcov(), confint() and anova() are those of lm()", {
  formulas <- c(
    mpg ~ wt * hp, log(mpg) ~ poly(wt, 2) + straight + gears, mpg ~ wt * gearbox + cylinders,
    mpg ~ gearbox * cylinders, mpg ~ wt + I(2 * wt) + hp
  )
  for (formula in formulas) expect_as_lm(auto(cars, formula, learners = "lm"), lm(formula, cars))
  some <- setNames(cars[c(1, 4, 6, 7)], c("y", "power (hp)", "wt", "id"))
  expect_as_lm(auto(some, y ~ . - id, learners = "lm"), lm(y ~ . - id, some))
  model <- auto(cars, mpg ~ wt + hp, learners = "lm", weights = "qsec")
  peer <- lm(mpg ~ wt + hp, cars, weights = qsec)
  expect_as_lm(model, peer)
  expect_equal(confint(model, "wt", 0.8), confint(peer, "wt", 0.8))
  expect_equal(confint(model, -1), confint(peer, -1))
})

test_that("they hold for more rows than a model keeps, for no effect, and for several targets", {
  long <- toy(5000)
  expect_as_lm(auto(long, learners = "lm"), lm(y ~ ., long))
  expect_warning(model <- auto(long[1:30, ], c ~ b, learners = "lm"), "better than the mean")
  expect_as_lm(model, lm(c ~ b, long[1:30, ]))
  both <- auto(cars, cbind(mpg, qsec) ~ wt + hp, learners = "lm")
  expect_as_lm(both$models$qsec, lm(qsec ~ wt + hp, cars))
  expect_error(vcov(both), "models", class = "selfx_error")
})

test_that("a slope for each label is given as by lm(), and models are compared", {
  larger <- auto(cars, mpg ~ wt * cylinders, learners = "lm")
  expect_equal(coef(larger), coef(lm(mpg ~ wt * cylinders, cars)))
  smaller <- auto(cars, mpg ~ wt, learners = "lm")
  expect_equal(anova(smaller, larger), anova(lm(mpg ~ wt, cars), lm(mpg ~ wt * cylinders, cars)))
  other <- auto(cars[-1, ], mpg ~ wt, learners = "lm")
  expect_error(anova(other, larger), "same rows", class = "selfx_error")
})

test_that("gaps, dependent rows and other learners are told of", {
  model <- auto(airquality[order(airquality$Wind), ], Ozone ~ Solar.R + Temp, learners = "lm")
  expect_message(ends <- suppressWarnings(confint(model)), "5 rows with a gap")
  expect_equal(ends, confint(lm(Ozone ~ Solar.R + Temp, airquality)))
  series <- auto(cbind(toy(100), t = 1:100), learners = "lm", time = "t")
  expect_warning(vcov(series), "far too small")
  expect_error(confint(auto(toy(), learners = "ridge")), "learners", class = "selfx_error")
  expect_error(confint(auto(toy(), learners = "lm"), "z"), "parm", class = "selfx_error")
})
