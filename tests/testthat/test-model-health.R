champion <- auto(toy(300))
healthy <- toy(100, seed = 2)

test_that("health tells ok from drift from degraded", {
  status <- function(d) model.health(champion, d)$status
  expect_gte(mean(vapply(11:50, function(seed) status(toy(60, seed)), "") == "ok"), 0.95)
  expect_equal(status(transform(healthy, y = y + 0.3)), "degraded")
  moved <- model.health(champion, transform(healthy, a = a + 2, y = NULL))
  expect_equal(moved$status, "drift")
  expect_equal(moved$inputs$variable[moved$inputs$moved], "a")
  expect_equal(moved$inputs$outside[1], mean(healthy$a + 2 > max(toy(300)$a)))
  expect_null(moved$error)
  expect_output(print(moved), "drift.*`a`")
  expect_draws(moved)
  expect_equal(status(healthy[1, ]), "ok")
})

test_that("a dead sensor and a new label are drift, and usual gaps are not", {
  dead <- transform(healthy, a = "Bad Input")
  expect_match(
    quietly(model.health(champion, dead[1:3]))$reasons, "`a` is missing in 100", all = FALSE
  )
  expect_warning(maintain(champion, dead), "`a` is missing", class = "selfx_warning_rejected")
  patchy <- function(d) transform(d, a = replace(a, c(TRUE, FALSE), NA), g = c("p", "p", "q", "q"))
  m <- auto(transform(patchy(toy(300)), y = y + 5 * (g == "q")))
  expect_equal(model.health(m, patchy(healthy)[-4])$status, "ok")
  expect_equal(model.health(m, transform(patchy(healthy)[-4], g = "r"))$status, "drift")
})

test_that("maintenance takes the cheapest step that helps", {
  expect_identical(predict(maintain(champion, healthy), healthy), predict(champion, healthy))
  biased <- maintain(champion, transform(healthy, y = y + 0.5))
  expect_equal(last_action(biased), "bias")
  expect_equal(mean(predict(biased, healthy) - predict(champion, healthy)), 0.5, tolerance = 0.05)

  fresh <- toy(500, seed = 4)
  steeper <- maintain(champion, transform(healthy, y = y + a))
  expect_equal(last_action(steeper), "refit")
  expect_lt(rmse(fresh$y + fresh$a, predict(steeper, fresh)), 0.15)

  linear <- fit(toy(300), runOPC = only_lm)
  curved <- maintain(linear, transform(toy(200, seed = 2), y = y + 2 * sin(3 * a)))
  expect_equal(last_action(curved), "search")
  expect_lt(rmse(fresh$y + 2 * sin(3 * fresh$a), guess(curved, fresh)), 0.5)
  expect_output(print(summary(curved)), "new\\s+search")
  expect_draws(maintain(curved, healthy))
})

test_that("a faulty batch never becomes the truth", {
  faulty <- list(
    transform(healthy, y = 1.5), transform(healthy, y = y * 1000),
    transform(healthy, a = a * 1.8 + 32),
    transform(healthy, b = b / 1000), transform(healthy, a = 0.3), transform(healthy, y = rev(y))
  )
  for (batch in faulty) {
    expect_warning(m <- maintain(champion, batch), class = "selfx_warning_rejected")
    expect_identical(m[names(m) != "history"], champion[names(m) != "history"])
  }
  partly <- maintain(champion, transform(healthy, y = replace(y, 71:100, y[70])))
  expect_equal(tail(partly$kept$y, 69), healthy$y[1:69])
  expect_equal(
    last_action(maintain(champion, transform(healthy, y = y + 100), trust = TRUE)), "bias"
  )
})

test_that("rows count once, small batches add up, and what is kept is bounded", {
  expect_equal(maintain(champion, toy(300))$history$rows, 0)
  m <- champion
  for (k in 1:4) m <- maintain(m, transform(healthy, y = y + 0.5)[1:(5 * k), ])
  expect_equal(m$history$rows, rep(5, 4))
  expect_equal(m$history$action, c("none", "none", "none", "bias"))
  m <- maintain(champion, toy(4000, seed = 6))
  expect_equal(c(nrow(m$kept$x), length(m$errors)), c(3000, 3000))
})

test_that("a soft sensor takes its history from the batch", {
  d <- series(500)
  d$y[401:500] <- d$y[401:500] + 1
  m <- maintain(auto(d[1:400, ], time = "t", lags = 4), d[390:500, ])
  expect_equal(
    m$history[c("time", "rows", "action")],
    data.frame(time = d$t[500], rows = 100L, action = "bias")
  )
  expect_error(model.maintain(m, d[1:4]), "has no column `y`", class = "selfx_error_column")
})

test_that("a batch with nothing to judge is unknown", {
  blank <- transform(healthy, a = NA, b = NA, c = NA)
  for (batch in list(blank, blank[1, 1:3], healthy[0, ])) {
    health <- model.health(champion, batch)
    expect_equal(health$status, "unknown")
    expect_output(print(health), "No running row")
    expect_draws(health)
  }
  expect_equal(maintain(champion, blank)$history$status, "unknown")
  expect_equal(last_action(maintain(champion, healthy[0, ])), "none")
})

test_that("a shift in the shares of labels is drift", {
  graded <- function(n, shares, seed) {
    d <- transform(toy(n, seed), g = sample(c("p", "q", "r"), n, TRUE, shares))
    transform(d, y = y + 5 * (g == "r") + 2 * (g == "q"))
  }
  m <- auto(graded(400, c(10, 10, 1), 1))
  expect_match(model.health(m, graded(200, c(1, 1, 2), 2))$reasons, "shares.*`g`", all = FALSE)
  statuses <- vapply(2:21, function(k) model.health(m, graded(60, c(10, 10, 1), k))$status, "")
  expect_gte(mean(statuses == "ok"), 0.95)
})

test_that("a model that is worse than a constant is degraded, however its errors wander", {
  set.seed(1)
  d <- data.frame(a = ar1(500, 0.9))
  d$y <- 3 * d$a + 0.5 * ar1(500, 0.995)
  m <- auto(d[1:400, , drop = FALSE], lags = 1)
  late <- d[401:500, ]
  late$y <- late$y + 1.5 * sd(late$y)
  expect_equal(model.health(m, late)$status, "degraded")
})

test_that("health and maintenance agree about a batch", {
  batches <- list(
    healthy, transform(healthy, y = y + 0.3), transform(healthy, a = a + 2, y = y + 6),
    transform(healthy, y = replace(y, 71:100, y[70])),
    rbind(toy(300), transform(healthy, y = y + 0.2))
  )
  for (batch in batches) {
    health <- model.health(champion, batch)
    history <- suppressWarnings(maintain(champion, batch))$history
    expect_equal(list(history$status, history$rmse), list(health$status, health$error$rmse))
  }
})

test_that("one large row is named, but it takes several to make a drift", {
  make <- function(n) transform(data.frame(area = rlnorm(n)), y = log(area) + rnorm(n, sd = 0.3))
  set.seed(1)
  m <- auto(make(1000))
  status <- function(rows) {
    new <- make(500)
    new$area[rows] <- 400
    quietly(model.health(m, new["area"]))$status
  }
  expect_equal(c(status(7), status(1:10 * 40)), c("ok", "drift"))
})

test_that("a bias beyond the target's whole spread is degraded, however the errors wander", {
  set.seed(1)
  d <- data.frame(a = ar1(1300, 0.9))
  d$y <- d$a + 0.45 * ar1(1300, 0.99)
  m <- auto(d[1:1000, ], lags = 1)
  late <- d[1001:1300, ]
  expect_false(model.health(m, late)$status == "degraded")
  late$y <- late$y - mean(late$y - guess(m, late), na.rm = TRUE) + 1.2 * sd(d$y[1:1000])
  expect_equal(model.health(m, late)$status, "degraded")
})
