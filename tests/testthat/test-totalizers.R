metered <- function(n = 600, seed = 1) {
  set.seed(seed)
  flow <- 50 + 5 * ar1(n, 0.7)
  d <- data.frame(
    t = .POSIXct(60 * seq_len(n), "UTC"), total = (5000 + cumsum(flow)) %% 1e4, temp = rnorm(n)
  )
  list(flow = flow, d = transform(d, y = flow + d$temp + rnorm(n, sd = 0.3)))
}

test_that("a series learns from a totalizer's increase, and is served and exported with it", {
  d <- metered()$d
  expect_message(
    model <- selfx(y ~ ., d[1:400, ], time = "t", effort = "quick"), "increase of `total`"
  )
  later <- d[401:600, ]
  predicted <- guess(model, later)
  expect_lt(rmse(predicted[-1], later$y[-1]), 0.4)
  expect_equal(as.character(predict(model, later[1:3, ], type = "status")), c("none", "ok", "ok"))
  expect_equal(quietly(model.health(model, later))$status, "ok")
  expect_equal(model.importance(model)$variable[1], "total")
  later$total[c(20, 50, 51)] <- c(NA, 0, 0)
  expect_exports(model, later[-(100:110), ])
})

test_that("without time a totalizer gets a warning, and one whose total matters stays as it is", {
  plant <- metered()
  expect_warning(auto(plant$d[-1]), "totalizers in `total`.*`time`")
  ageing <- transform(plant$d, total = cumsum(plant$flow), y = y - cumsum(plant$flow) / 5000)
  model <- auto(ageing, time = "t")
  expect_equal(model$audit$action, "keep")
  expect_false(has_totalizers(model$design))
})

test_that("sorted columns, clocks, counts and sweeps are no totalizers", {
  set.seed(1)
  d <- data.frame(
    sorted = sort(rnorm(300)), skewed = sort(rlnorm(300)), age = 1:300 %% 100, run = 1:300 %/% 10,
    dose = 2^(1:300 %% 6), band = round(10^(2 + 1:300 %% 20 / 10)),
    walk = cumsum(rnorm(300, 0.5)), y = rnorm(300)
  )
  expect_false("totalizer" %in% data.audit(d, y ~ .)$kind)
  timed <- cbind(d[-(1:2)], t = cumsum(runif(300)))
  expect_false(
    "totalizer" %in%
      data.audit(transform(timed, hours = t / 3600, age = NULL), y ~ ., time = "t")$kind
  )
})

test_that("a detector monitors the increase, across rollovers and in chunks of any size", {
  plant <- metered(1500)
  flow <- replace(plant$flow, 1301:1340, 0)
  d <- transform(plant$d[1:3], total = (5000 + cumsum(flow)) %% 1e4)
  for (time in list(NULL, "t")) {
    detector <- quietly(anomaly.detector(d[1:700, ], c("total", "temp"), time = time))
    whole <- predict(detector, d[701:1500, ])
    expect_lt(mean(whole$anomaly[1:600]), 0.01)
    expect_equal(unique(whole$variable[601:640]), "total")
    expect_true(all(whole$anomaly[601:640]))
    expect_identical(
      predict(update(detector, d[701:1000, ]), d[1001:1500, ])$score, whole$score[301:800]
    )
  }
  expect_lt(anomaly.explain(whole, whole$episode[620])$actual[1], 10)
  expect_equal(tidy(detector)$normal[1], 50, tolerance = 0.05)
  expect_draws(whole)
})
