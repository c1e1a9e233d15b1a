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

test_that("near-copies move along their curve, and the label that matters is shown", {
  set.seed(1)
  d <- data.frame(speed = runif(300, 1, 10), g = rep(paste0("G", 1:25), each = 12))
  d <- transform(d, power = speed^3 * rlnorm(300, sd = 0.02))
  m <- auto(transform(d, y = power / 100 + 10 * (g == "G9") + rnorm(300, sd = 0.05)))
  expect_message(effect <- model.effects(m, "speed"), "moved together")
  expect_equal(effect$prediction, effect$value^3 / 100 + 0.4, tolerance = 0.1)
  shown <- ggplot2::autoplot(m, type = "effects", variables = "g")$data
  expect_equal(c(nrow(shown), shown$level[which.max(shown$prediction)]), c("12", "G9"))
})
