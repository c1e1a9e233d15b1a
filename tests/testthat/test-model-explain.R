test_that("importance and effects recover a known linear model", {
  d <- toy(300)
  for (m in list(fit(d, runOPC = only_lm), auto(d))) {
    importance <- model.importance(m)
    expect_equal(importance$variable[1:2], c("a", "b"))
    expect_equal(importance$importance[1], sqrt(2 * 9 * var(d$a)) - 0.1, tolerance = 0.1)
    effect <- model.effects(m, "a")
    expect_equal(coef(lm(prediction ~ value, effect))[[2]], 3, tolerance = 0.03)
  }
  expect_equal(model.importance(m, toy(100, seed = 9))$variable[1], "a")
  expect_error(model.effects(m, "zz"), "`zz`", class = "selfx_error_column")
})

test_that("a model that memorises noise does not call it important", {
  importance <- model.importance(fit(toy(200), runOPC = list(runRF = TRUE)))
  expect_lt(importance$importance[importance$variable == "c"], 0.1 * importance$importance[1])
})

test_that("a category is one input, with an effect for each label", {
  d <- toy(90)
  d$g <- rep(c("p", "q", "r"), 30)
  d$y <- d$y + 20 * (d$g == "q")
  m <- auto(d)
  expect_equal(model.importance(m)$variable[1], "g")
  expect_equal(diff(model.effects(m, "g")$prediction), c(20, -20), tolerance = 0.05)
  for (type in c("leaderboard", "predictions", "importance", "effects")) {
    expect_draws(m, type = type)
  }
})
