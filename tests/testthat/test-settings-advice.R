best <- function(...) model.optimize(...)$settings
next_runs_of <- function(d, formula, ...) {
  model.suggest(suppressWarnings(auto(d, formula)), ...)$settings
}

test_that("a number that stands for levels keeps to them, whether or not the model uses it", {
  set.seed(1)
  d <- data.frame(
    g = sample(c(10, 20, 35), 150, TRUE), b = runif(150), k = sample(c(2, 5), 150, TRUE)
  )
  d$y <- c(1, 5, 2)[match(d$g, c(10, 20, 35))] + d$b + rnorm(150, sd = 0.1)
  model <- auto(d, y ~ factor(g) * b + as.factor(k))
  found <- model.optimize(model, maximize = ~ y, minimize = ~ g)
  expect_true(all(found$front$g %in% d$g) && all(found$front$k %in% d$k))
  expect_equal(best(model, maximize = ~ y, limits = list(g = c(25, 50)))$g, 35)
  runs <- model.suggest(model, maximize = ~ y, n = 4)$settings
  expect_true(all(runs$g %in% d$g) && all(runs$k %in% d$k))
  expect_error(best(model, ~ y, fixed = list(g = 11)), "10, 20 and 35", class = "selfx_error")
  expect_error(best(model, ~ y, limits = list(g = c(11, 19))), "levels", class = "selfx_error")
})

test_that("nothing is advised between clusters, but a design's levels are interpolated", {
  for (seed in 1:4) {
    set.seed(seed)
    d <- data.frame(x = c(rnorm(25 * seed, 100, 4), rnorm(40, 160, 6)), z = runif(40 + 25 * seed))
    d$y <- pmin(d$x - 100, 160 - d$x) + d$z + rnorm(nrow(d), sd = 0.3)
    model <- auto(d)
    expect_lt(min(abs(best(model, maximize = ~ y)$x - d$x)), 2)
    expect_equal(
      as.character(best(model, maximize = ~ y, fixed = list(x = 130))$.status), "outside"
    )
  }
  set.seed(1)
  d <- expand.grid(x = c(10, 20, 30), z = 1:3, run = 1:4)[sample(36), 1:2]
  d$x <- d$x + rnorm(36, sd = 0.05)
  d$y <- -(d$x - 24)^2 / 10 + d$z + rnorm(36, sd = 0.05)
  expect_equal(best(auto(d, y ~ poly(x, 2) + z, learners = "lm"), ~ y)$x, 24, tolerance = 0.02)

  expect_equal(gaps_in(c(1:3, 9:11)[rep(1:6, 5)]), cbind(3, 9), ignore_attr = TRUE)
  expect_equal(nrow(gaps_in(c(runif(30), runif(30) + 3, runif(30) + 7))), 2)
  draws <- list(
    runif, rnorm, rexp, rlnorm, function(n) rpois(n, 4), function(n) 2^sample(8, n, TRUE)
  )
  has_gap <- function(draw, n) mean(replicate(100, nrow(gaps_in(draw(n))) > 0))
  expect_lt(max(outer(draws, c(12, 40, 300), Vectorize(has_gap))), 0.06)
})

test_that("clusters that no single input shows are kept to as well", {
  set.seed(2)
  along <- runif(200, -4, 4)
  across <- rep(c(-3, 3), 100) + runif(200, -0.6, 0.6)
  d <- data.frame(a = along + across, b = along - across)
  d$y <- -3 * abs(across) + along / 4 + rnorm(200, sd = 0.1)
  found <- best(auto(d), maximize = ~ y)
  expect_gt(abs(found$a - found$b) / 2, 1.8)
})

test_that("what only moves on is held at its latest value, and a sorted setting is not", {
  set.seed(3)
  d <- data.frame(
    RunOrder = sample(60), catalyst_hours = cumsum(rexp(60)), heat = sort(runif(60)),
    dose = runif(60)
  )
  d$y <- with(d, dose - RunOrder / 30 - catalyst_hours / 20 - 3 * heat + rnorm(60, sd = 0.05))
  model <- auto(d, learners = "lm")
  found <- model.optimize(model, maximize = ~ y)
  expect_equal(unlist(found$settings[1:2]), c(RunOrder = 60, catalyst_hours = d$catalyst_hours[60]))
  expect_lt(found$settings$heat, max(d$heat))
  expect_output(print(found), "held at its latest value")
  expect_equal(model.suggest(model, maximize = ~ y, n = 2)$settings$RunOrder, c(60, 60))
  expect_lt(best(model, maximize = ~ y, limits = list(RunOrder = c(1, 60)))$RunOrder, 30)
  expect_error(
    best(auto(d, y ~ catalyst_hours), ~ y), "no input that can be set", class = "selfx_error"
  )

  d <- data.frame(
    t = 1:300, `KI-7` = c(1:120, 1:130, 1:50) + runif(300) / 2, a = rnorm(300), check.names = FALSE
  )
  d$y <- d$a - d$`KI-7` / 30 + rnorm(300, sd = 0.1)
  expect_equal(best(auto(d, time = "t"), maximize = ~ y)$`KI-7`, d$`KI-7`[300])
  expect_null(latest_if_ageing(rep(c(3, 7, 28), 20), "age", FALSE))
  expect_null(latest_if_ageing(sample(10:50, 12), "run_time", FALSE))
  expect_null(latest_if_ageing(cumsum(rnorm(300)), "level", TRUE))
})

test_that("an unused counter is held too, and a model of the calendar has nothing to set", {
  set.seed(4)
  d <- data.frame(matrix(runif(200 * 6), 200), day = 1:200 + 1000)
  d$y <- 10 * d$X1 * d$X2 + rnorm(200, sd = 0.05)
  model <- auto(d)
  expect_equal(model.suggest(model, maximize = ~ y, n = 2)$settings$day, c(1200, 1200))
  d <- data.frame(t = as.POSIXct("2024-01-01", "UTC") + 3600 * 1:200, k = 3)
  d$y <- sin(1:200 / 12 * pi) + rnorm(200, sd = 0.1)
  for (ask in c(model.optimize, model.suggest)) {
    expect_error(ask(auto(d, time = "t"), maximize = ~ y), "can be set", class = "selfx_error")
  }
})

test_that("a class may have the name of an input", {
  set.seed(5)
  d <- data.frame(pump = runif(200, 0, 10), valve = runif(200, 0, 10))
  d$y <- ifelse(d$pump < 3, "pump", ifelse(d$valve > 8, "valve", "none"))
  found <- model.optimize(auto(d), minimize = ~ pump, subject = ~ y == "none")
  expect_true(found$settings$pump > 3 && found$settings$pump < 5)
  expect_lt(found$settings$.prob_pump, 0.1)
  expect_output(print(found), "\"pump\" with a probability")
  expect_lt(best(auto(d), maximize = ~ y == "pump")$pump, 3)
})

test_that("with many inputs, the printout says which were moved and how to hold the others", {
  set.seed(6)
  d <- data.frame(matrix(runif(300 * 20), 300))
  d$y <- rowSums(d) / 5 + 8 * d$X17 + rnorm(300, sd = 0.05)
  shown <- capture.output(model.optimize(auto(d, learners = "lm"), maximize = ~ y))
  expect_match(shown[2], "X17.*usually 0[.][45]")
  expect_match(paste(shown, collapse = " "), "moved 20 of the 20 inputs.*`fixed`")
})

test_that("runs that failed are not proposed again, and the search closes in on what works", {
  set.seed(7)
  run <- function(d) {
    transform(
      d, y = ifelse(heat > 110, NA, heat / 3 - (time - 25)^2 / 30 + rnorm(nrow(d), sd = 0.2))
    )
  }
  d <- run(data.frame(heat = runif(12, 60, 100), time = runif(12, 10, 50)))
  for (round in 1:5) {
    found <- next_runs_of(d, y ~ ., maximize = ~ y, limits = list(heat = c(60, 140)), n = 2)
    failed <- d[is.na(d$y), ]
    gaps <- sqrt(
      outer(found$heat, failed$heat, "-")^2 / 80^2 + outer(found$time, failed$time, "-")^2 / 40^2
    )
    expect_gte(min(gaps, 1), 0.05)
    d <- rbind(d, run(found[c("heat", "time")]))
  }
  expect_gt(max(d$y, na.rm = TRUE), 34.5)
})

test_that("a logged input is searched by its logarithm, and given values keep their digits", {
  truth <- function(d) 10 - (log10(d$dose) + 3)^2 - (d$t - 30)^2 / 400
  set.seed(8)
  d <- data.frame(dose = 10^runif(20, -6, 0), t = runif(20, 10, 50))
  d$y <- truth(d) + rnorm(20, sd = 0.05)
  model <- auto(d, y ~ poly(log(dose), 2) + poly(t, 2), learners = "lm")
  expect_gt(max(truth(model.suggest(model, maximize = ~ y, n = 3)$settings)), 9.9)
  found <- model.optimize(model, maximize = ~ y)
  expect_equal(log10(found$settings$dose), -3, tolerance = 0.02)
  expect_draws(found)
  expect_identical(best(model, ~ y, fixed = list(dose = 0.00123456))$dose, 0.00123456)
  expect_identical(best(model, ~ y, limits = list(dose = c(0.0123456, 0.5)))$dose, 0.0123456)
  expect_gte(best(model, ~ y, subject = ~ dose >= 0.02)$dose, 0.02)
})

test_that("the first runs are a Latin hypercube that is better spread than a random one", {
  limits <- list(a = c(0, 1), `b (K)` = c(300, 400), c = c(-5, 5), kind = c("p", "q", "r"))
  set.seed(9)
  plan <- model.suggest(NULL, limits = limits, n = 12)
  runs <- plan$settings
  expect_named(runs, names(limits))
  unit <- mapply(function(x, ends) (x - ends[1]) / diff(ends), runs[1:3], limits[1:3])
  expect_true(all(apply(ceiling(12 * unit), 2, sort) == 1:12))
  expect_equal(c(table(runs$kind)), c(p = 4, q = 4, r = 4))
  expect_gt(min(dist(unit)), quantile(replicate(100, min(dist(apply(unit, 2, sample)))), 0.9))
  expect_output(print(plan), "first experiments")
  expect_draws(plan)
  wide <- model.suggest(
    NULL, limits = list(dose = c(1e-6, 1), on = c(FALSE, TRUE)), fixed = list(k = 2)
  )
  expect_equal(median(log10(wide$settings$dose)), -3, tolerance = 0.05)
  expect_equal(c(sum(wide$settings$on), unique(wide$settings$k)), c(5, 2))
  expect_draws(wide)
})

test_that("the first runs meet the conditions, or there is an error", {
  limits <- list(a = c(0, 1), b = c(0, 1), c = c(0, 1))
  set.seed(10)
  runs <- model.suggest(
    NULL, limits = limits, subject = ~ a + b + c == 1 & a >= 0.2, n = 10
  )$settings
  expect_true(all(runs$a + runs$b + runs$c == 1) && all(runs$a >= 0.2))
  expect_gt(min(dist(runs)), 0.12)
  runs <- model.suggest(NULL, limits = limits, subject = ~ a + b + c < 0.05, n = 8)$settings
  expect_true(all(rowSums(runs) < 0.05) && min(dist(runs)) > 0.004)
  few <- list(a = 1:3, g = c("p", "q"))
  expect_message(runs <- model.suggest(NULL, limits = few, n = 9)$settings, "Only 6 runs")
  expect_equal(anyDuplicated(runs), 0)
  fails <- function(cause, ...) expect_error(model.suggest(NULL, ...), cause, class = "selfx_error")
  fails("No settings meet", limits = limits, subject = ~ a > 2)
  fails("`yield`", limits = limits, subject = ~ yield > 2)
  fails("limits")
  fails("limits.a", limits = list(a = c(0, Inf)))
  fails("limits.a", limits = list(a = c(1, 0)))
})
