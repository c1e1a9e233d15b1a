cube <- function(n, names, seed = 1) {
  set.seed(seed)
  data.frame(matrix(runif(n * length(names)), n, dimnames = list(NULL, names)))
}
noisy <- function(x, sd = 0.02) x + rnorm(length(x), sd = sd)

hill <- transform(cube(200, c("a", "b", "idle")), y = noisy(1 - (a - 0.3)^2 - (b - 0.7)^2, 0.005))
on_hill <- auto(hill)
slope <- transform(cube(300, c("a", "b")), y = noisy(a + 2 * b, 0.1))
on_slope <- auto(slope, learners = "lm")

test_that("it finds the optimum, returns every input, and repeats for a seed", {
  set.seed(1)
  found <- model.optimize(on_hill, maximize = ~ y, n = 3)
  expect_named(found$settings, c("a", "b", "idle", "y", ".chance", ".status"))
  expect_lt(max(abs(unlist(found$settings[1, 1:2]) - c(0.3, 0.7))), 0.04)
  expect_equal(found$settings$y, predict(on_hill, found$settings))
  expect_false(is.unsorted(-found$settings$y))
  expect_gt(min(dist(found$settings[1:3])), 0.05)
  set.seed(1)
  expect_identical(model.optimize(on_hill, ~ y, n = 3, threads = 1), found)
  expect_identical(tidy(found), found$settings)
  expect_draws(found)
  expect_equal(model.optimize(on_hill, wanted = c(y = 0.8))$settings$y, 0.8, tolerance = 1e-3)
})

test_that("a condition on the target holds with its level, at nearly the least cost", {
  for (level in c(0.6, 0.9, 0.99)) {
    found <- model.optimize(on_slope, minimize = ~ a + b, subject = ~ y >= 1, level = level)
    expect_gte(found$settings$.chance, level)
    expect_gte(predict(on_slope, found$settings, type = "chance", spec = c(1, Inf)), level)
    expect_equal(found$goals[[1]], (1 + 0.1 * qnorm(level)) / 2, tolerance = 0.08)
  }
  expect_output(print(found), "`y >= 1` has a chance of 99%, and limits the result")
  expect_output(print(found), "the lowest in the data")
  band <- model.optimize(on_slope, maximize = ~ a, subject = ~ y >= 1 & y <= 1.6)$settings
  expect_gte(diff(pnorm(c(1, 1.6), band$a + 2 * band$b, 0.1)), 0.9)
})

test_that("it keeps to correlated inputs, also to one that the model has dropped", {
  d <- transform(cube(300, "a"), b = noisy(a, 0.03))
  d$y <- noisy(d$a)
  for (formula in list(y ~ ., y ~ a + b)) {
    found <- model.optimize(auto(d, formula), maximize = ~ y - 2 * b)$settings
    expect_lte(abs(found$a - found$b), 1.1 * max(abs(d$a - d$b)))
    expect_equal(as.character(found$.status), "ok")
  }
  asked <- model.optimize(auto(d), ~ y, limits = list(a = c(0.8, 0.9)), fixed = list(b = 0.1))
  expect_equal(as.character(asked$settings$.status), "outside")
  expect_gte(asked$settings$a, 0.8)
})

test_that("it goes beyond the data only by limits, and says so", {
  expect_lte(model.optimize(on_slope, ~ y)$settings$b, max(slope$b))
  found <- model.optimize(on_slope, ~ y, limits = list(b = c(0, 1.5), a = c(NA, 0.5)))
  expect_equal(unlist(found$settings[1:2]), c(a = 0.5, b = 1.5))
  expect_equal(as.character(found$settings$.status), "outside")
  expect_output(print(found), "may be far off")
})

test_that("conditions on inputs hold exactly, after whole numbers are rounded", {
  d <- transform(cube(200, c("a", "b", "c")), a = round(9 * a), b = round(9 * b))
  model <- auto(transform(d, y = noisy(a + 1.4 * b + c)), learners = "lm")
  found <- model.optimize(model, ~ y, subject = list(~ 2 * a + 3 * b + c <= 20.5, ~ b < 5), n = 5)
  expect_true(all(with(found$settings, 2 * a + 3 * b + c <= 20.5 & b < 5 & a %% 1 + b %% 1 == 0)))
  expect_equal(unlist(found$settings[1, 1:3]), c(a = 8, b = 1, c = max(d$c)))
  summed <- model.optimize(model, ~ y, subject = ~ sum(a, b) == 11)$settings
  expect_equal(unlist(summed[1:2]), c(a = 2, b = 9))
  ratio <- model.optimize(on_slope, ~ y, subject = ~ a / b == 2.5)$settings
  expect_equal(ratio$a / ratio$b, 2.5, tolerance = 1e-12)
  expect_gt(ratio$a, 0.99)
})

test_that("a mixture keeps its sum, whether or not that is asked", {
  parts <- -log(cube(200, c("a", "b", "c")))
  d <- transform(parts / rowSums(parts), y = noisy(9 * a * b * c + a, 0.01))
  model <- auto(d)
  expect_equal(sum(model.optimize(model, ~ y)$settings[1:3]), 1)
  found <- model.optimize(model, ~ y, subject = list(~ a + b + c == 1, ~ a <= 0.4), n = 4)
  expect_true(all(with(found$settings, a + b + c == 1 & a <= 0.4)))
  expect_equal(found$settings$b[1], 0.3, tolerance = 0.2)
  expect_equal(rowSums(model.suggest(model, ~ y, n = 2)$settings[1:3]), c(1, 1))
  expect_draws(found)
})

test_that("it takes labels, odd names, terms, your own functions and a table of fixed values", {
  d <- cube(240, c("heat (C)", "air"))
  names(d)[1] <- "heat (C)"
  d$`{oil}` <- rep(c("x", "y y", "z"), 80)
  d$y <- exp(noisy(-4 * (d[[1]] - d$air)^2 + match(d[[3]], c("x", "z", "y y"))))
  model <- auto(d, log(y) ~ I(`heat (C)`^2) + .)
  found <- model.optimize(model, ~ y, fixed = data.frame(air = c(0.2, 0.8)))
  expect_equal(found$settings$`heat (C)`, c(0.2, 0.8), tolerance = 0.1)
  expect_equal(found$settings$`{oil}`, c("y y", "y y"))
  expect_equal(found$goals$y, exp(found$settings$`log(y)`))
  price <- function(oil) switch(oil, x = 0, z = 0.5, 5)
  expect_equal(model.optimize(model, ~ log(y) - price(`{oil}`))$settings$`{oil}`, "z")
  expect_equal(model.optimize(model, ~ y, limits = list(`{oil}` = "x"))$settings$`{oil}`, "x")
  expect_equal(model.optimize(model, ~ y, subject = ~ `{oil}` != "y y")$settings$`{oil}`, "z")
})

test_that("several goals give a front, and the capacity moves the choice along it", {
  goals <- list(model = on_slope, maximize = ~ y, minimize = list(cost = ~ a^2 + b^2))
  found <- do.call(model.optimize, goals)
  front <- found$front[order(found$front$cost), ]
  expect_false(is.unsorted(front$y))
  inner <- front[front$b < 0.95 & front$b > 0.1, ]
  expect_equal(inner$y, sqrt(5 * inner$cost), tolerance = 0.02)
  chosen <- function(capacity) {
    do.call(model.optimize, c(goals, list(capacity = capacity)))$settings$y
  }
  expect_gt(chosen(c(y = 0.9, cost = 0.1)), found$settings$y)
  expect_lt(chosen(c(y = 0.1, cost = 0.9)), found$settings$y)
  expect_draws(found)
  expect_error(chosen(c(y = 0.5, price = 0.5)), "`price`", class = "selfx_error")
})

test_that("it works for classes and for several targets", {
  d <- cube(500, c("a", "b"))
  d$grade <- ifelse(runif(500) < plogis(12 * (d$a - 0.5)), "good", "off spec")
  model <- auto(d, grade ~ .)
  for (subject in list(~ good >= 0.9, ~ grade == "good")) {
    found <- model.optimize(model, minimize = ~ a, subject = subject)
    expect_gte(found$settings$good, 0.9)
    expect_equal(found$settings$a, 0.72, tolerance = 0.1)
  }
  expect_output(print(found), "with a probability of")
  expect_draws(found)
  expect_lt(model.optimize(model, ~ `off spec`)$settings$a, 0.3)
  expect_gt(min(model.suggest(model, ~ grade == "good", n = 2)$settings$a), 0.6)

  two <- auto(transform(slope, z = noisy(a, 0.05)), cbind(y, z) ~ ., learners = "lm")
  found <- model.optimize(two, minimize = ~ b, subject = list(~ y >= 1.5, ~ z <= 0.5))
  spec <- list(y = c(1.5, Inf), z = c(-Inf, 0.5))
  expect_gte(predict(two, found$settings, type = "chance", spec = spec), 0.9)
  expect_equal(found$settings$b, 0.65, tolerance = 0.1)
  expect_draws(found)
  expect_equal(nrow(model.suggest(two, ~ y, ~ z, n = 3)$settings), 3)
})

test_that("with lags and a known target, the settings are steady ones", {
  set.seed(1)
  u <- rep(runif(100), each = 6)
  y <- c(stats::filter(noisy(c(0, u[-600])), 0.8, "recursive"))
  model <- auto(data.frame(u, y), lags = 2, delay = 1)
  found <- model.optimize(model, wanted = c(y = 3))
  expect_equal(found$settings$u, 3 * (1 - 0.8), tolerance = 0.05)
  expect_output(print(found), "held steady")
})

test_that("what cannot be met is named, with how close it comes", {
  expect_warning(
    found <- model.optimize(on_slope, minimize = ~ a, subject = list(~ y >= 0.5, ~ y >= 5)),
    "meet `y >= 5` with .* closest settings give 2.9", class = "selfx_warning_infeasible"
  )
  expect_equal(found$settings$.chance, 0)
  expect_output(print(found), "^No settings")
  expect_warning(model.optimize(on_slope, ~ a, subject = ~ y > 2 & y < 1), "together")
  expect_error(
    model.optimize(on_slope, ~ y, subject = ~ a + b >= 3), "`a \\+ b >= 3` is 1.9",
    class = "selfx_error_infeasible"
  )
})

test_that("bad requests get errors that name the cause", {
  refused <- function(text, ...) {
    expect_error(model.optimize(on_slope, ...), text, class = "selfx_error")
  }
  refused("Give a goal")
  refused("one-sided", "y")
  refused("`strenght`", ~ strenght)
  refused("`t`", ~ y - t)
  refused("TRUE or FALSE", ~ y, subject = ~ a + 1)
  refused("use `wanted`", ~ a, subject = ~ y == 1)
  refused("`y`, and the model's inputs", ~ y, fixed = list(y = 1))
  refused("lacks a value", ~ y, fixed = list(a = NA))
  refused("limits\\$a", ~ y, limits = list(a = c(1, 0)))
  noise <- suppressWarnings(auto(transform(cube(60, "a"), y = rnorm(60))))
  expect_error(model.optimize(noise, ~ y), "only the mean", class = "selfx_error")
})

test_that("experiments close in on an optimum, from ten runs, and vary every input", {
  truth <- function(d) (d$a - 0.3)^2 + (d$b - 0.8)^2
  runs <- cube(10, c("a", "b", "idle"))
  for (round in 1:3) {
    model <- suppressWarnings(auto(transform(runs, y = truth(runs))))
    found <- model.suggest(model, minimize = ~ y, limits = list(a = 0:1, b = 0:1), n = 4)
    runs <- rbind(runs, found$settings[1:3])
  }
  expect_lt(min(truth(runs)), 1e-3)
  expect_gt(min(dist(runs)), 0.003)
  expect_gt(sd(runs$idle[-(1:10)]), 0.05)
  expect_output(print(found), "Experiments to run next")
  expect_draws(found)
})

test_that("no experiment is suggested twice, even after maintenance, and conditions hold", {
  grid <- expand.grid(a = 1:4, kind = c("p", "q", "r", "s"), stringsAsFactors = FALSE)
  grid$y <- noisy(grid$a + (grid$kind == "q"))
  left <- c(4, 6, 8, 15)
  model <- auto(grid[-left, ])
  expect_message(found <- model.suggest(model, ~ y), "Only 4 runs")
  expect_setequal(do.call(paste, found$settings[1:2]), do.call(paste, grid[left, 1:2]))
  expect_equal(do.call(paste, found$settings[1, 1:2]), "4 q")
  later <- quietly(model.maintain(model, grid[left[1:3], ]))
  expect_equal(do.call(paste, model.suggest(later, ~ y, n = 1)$settings[1:2]), "3 s")
  found <- model.suggest(on_slope, minimize = ~ a + b, subject = list(~ y >= 1, ~ a >= b), n = 3)
  expect_true(all(with(found$settings, a >= b & abs(a + 2 * b - 1) < 0.4)))
})

test_that("models of the paper's function and of format 1 can be searched", {
  expect_equal(model.optimize(fit(slope, runOPC = only_lm), ~ y)$settings$b, max(slope$b))
  old <- readRDS(test_path("fixtures", "saved-1.rds"))
  found <- model.optimize(old$objects$learners, ~ z)$settings
  expect_equal(found$z, predict(old$objects$learners, found))
  expect_gt(found$z, quantile(old$data$z, 0.8))
  expect_named(model.optimize(old$objects$sensor, ~ y)$settings, c("a", "y", ".chance", ".status"))
  expect_error(model.optimize(old$objects$selfx, ~ a), "`b`.*Fit it again", class = "selfx_error")
})

test_that("a mixture keeps its sum when it is rounded, has a gap, or has few and skewed runs", {
  for (seed in 1:4) {
    parts <- -log(cube(c(14, 20, 40, 60)[seed], c("a", "b", "c"), seed))
    d <- transform(100 * parts / rowSums(parts), heat = runif(nrow(parts)))
    d$y <- with(d, noisy(0.2 * a + 0.1 * b + 0.3 * c + a * c / 100, 0.3))
    if (seed != 3) d[1:3] <- round(d[1:3], 1)
    if (seed == 4) d$b[3] <- NA
    model <- auto(d)
    expect_false(any(grepl("slipped", model$steps)))
    expect_equal(rowSums(model.suggest(model, ~ y, n = 2)$settings[1:3]), c(100, 100))
    expect_equal(sum(model.optimize(model, ~ y)$settings[1:3]), 100)
  }
})

test_that("flags, listed values and a transformed target come back as the user has them", {
  d <- transform(slope, on = runif(300) < 0.5)
  model <- auto(transform(d, y = exp(y + on)), log(y) ~ ., learners = "lm")
  found <- model.optimize(model, ~ y, subject = ~ b <= 0.6, limits = list(b = c(0.1, 0.5, 0.9)))
  expect_identical(found$settings[c("b", "on")], data.frame(b = 0.5, on = TRUE))
  expect_equal(found$settings$y, exp(predict(model, found$settings)))
  expect_output(print(found), "`y` of")
})

test_that("a wanted value is met at the least cost, or is said to be out of reach", {
  found <- model.optimize(on_slope, wanted = c(y = 1), minimize = ~ a)$settings
  expect_lt(found$a, 0.02)
  expect_equal(found$y, 1, tolerance = 0.01)
  expect_warning(
    model.optimize(on_slope, wanted = c(y = 5)), "miss it by 2", class = "selfx_warning"
  )
  classes <- auto(transform(slope, y = ifelse(y > 1.5, "ok", "low")), learners = "logistic")
  expect_error(
    model.optimize(classes, ~ a, subject = ~ y == "OK"), "no class", class = "selfx_error"
  )
})

test_that("limits reach as far as the rows that maintenance has added", {
  later <- transform(cube(100, c("a", "b"), 2), a = 1 + a / 2)
  model <- quietly(
    suppressWarnings(model.maintain(on_slope, transform(later, y = noisy(a + 2 * b + 1, 0.1))))
  )
  expect_equal(model.optimize(model, ~ y, limits = list(a = c(0, 1.5)))$settings$a, 1.5)
})

test_that("ordered labels keep their order, and a goal without a value is an error", {
  speeds <- c("low", "mid", "high")
  d <- transform(toy(90), speed = ordered(speeds, speeds), line = c("p", "q"))
  m <- auto(transform(d, y = y + 2 * as.integer(speed)), learners = "lm")
  expect_equal(model.optimize(m, ~ y, subject = ~ speed <= "mid")$settings$speed, "mid")
  expect_equal(model.optimize(m, ~ y - c(0, 5, 9)[speed])$settings$speed, "low")
  expect_error(
    model.optimize(m, ~ y - as.integer(line)), "must give a number", class = "selfx_error"
  )
})
