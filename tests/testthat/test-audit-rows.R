lab_plant <- function(n = 1200) {
  set.seed(1)
  d <- data.frame(a = ar1(n, 0.95), b = ar1(n, 0.95))
  transform(d, y = 20 + 4 * d$a - 2 * d$b + rnorm(n, sd = 0.1))
}

filled <- function(d, samples, method, digits = 10) {
  transform(d, y = round(approx(samples, d$y[samples], seq_along(d$y), method, rule = 2)$y, digits))
}

test_that("a lab value that was held or interpolated is thinned to its samples", {
  d <- lab_plant()
  for (samples in list(seq(1, 1200, 12), cumsum(c(1, sample(8:16, 90, TRUE))))) {
    for (method in c("constant", "linear")) {
      for (digits in c(3, 10)) {
        kept <- which(!is.na(prepare(filled(d, samples, method, digits))$y))
        expect_lte(length(setdiff(kept, samples)), 1)
        expect_gt(mean(samples %in% kept), 0.95)
      }
    }
  }
})

test_that("such a value gives the model of the sparse one, also through its lags", {
  d <- round(lab_plant(), 10)
  samples <- seq(1, 1200, 12)
  sparse <- transform(d, y = replace(y, -samples, NA))
  held <- filled(d, samples, "constant")
  m <- auto(held, delay = 3)
  expect_match(m$steps, "held values in `y` \\(1,100 rows\\).*100 samples", all = FALSE)
  expect_equal(guess(m, held), guess(auto(sparse, delay = 3), sparse))
  expect_equal(model.health(m, held)$error$rows, model.health(m, sparse)$error$rows)
  expect_lte(model.health(m, held)$error$rows, 100)
  expect_warning(fit(held, runOPC = only_lm), "100 samples", class = "selfx_finding")
})

test_that("counts, coarse rounding, runs at zero and smooth curves are not thinned", {
  d <- lab_plant()
  slow <- as.numeric(stats::filter(d$a, rep(1, 30), circular = TRUE))
  targets <- list(
    rpois(1200, exp(d$a) / 3), round(slow / 10), pmax(0, d$a - 0.5), pmin(d$y, 19),
    sin(1:1200 / 90), round(sin(1:1200 / 90), 3), seq_len(1200) / 7
  )
  for (target in targets) expect_false(anyNA(prepare(transform(d, y = target))$y))
})

test_that("a standard, a set point or a programmed ramp that an input follows is not thinned", {
  for (seed in 1:5) {
    set.seed(seed)
    steps <- rep(sample(5:300, 30), each = 10)
    ramps <- approx(seq(1, 301, 12), runif(26, 20, 90), 1:300)$y
    for (y in list(steps, ramps)) {
      d <- data.frame(
        t = 1:300, a = ar1(300, 0.9), b = rnorm(300), signal = y + rnorm(300, sd = 2), y
      )
      expect_equal(actions(d, time = "t"), character())
    }
    inflow <- (steps - 150) / 100
    tank <- data.frame(t = 1:300, net = inflow + rnorm(300, sd = 0.02), y = 500 + cumsum(inflow))
    expect_equal(actions(tank, time = "t"), character())
  }
})

test_that("the repeats of a sampled target are told from earlier rows alone", {
  d <- lab_plant(600)
  d$y <- d$y + cumsum(rnorm(600, sd = 0.5))
  for (method in c("constant", "linear")) {
    m <- auto(filled(d, seq(1, 600, 6), method), y ~ a, delay = 1)
    expect_true(uses_known(m$design))
    new <- filled(d, cumsum(c(1, sample(3:9, 60, TRUE))), method)[1:120, ]
    new$y[sample(120, 8)] <- NA
    whole <- guess(m, new, interval = "prediction")
    for (last in 50:70) {
      expect_equal(guess(m, new[1:last, ], interval = "prediction"), whole[1:last, ])
      changed <- transform(new, y = replace(y, last:120, rnorm(121 - last)))
      expect_equal(
        guess(m, changed, interval = "prediction")[1:(last - 1), ], whole[1:(last - 1), ]
      )
    }
  }
})

test_that("idle rows are learned, and have an error of their own", {
  d <- mixer(600)
  off <- c(60:90, 200:230, 350:380, 480:510)
  d[off, ] <- abs(rnorm(5 * length(off), sd = 0.001))
  m <- expect_no_warning(auto(d))
  expect_equal(m$audit$rows[m$audit$kind == "idle"], list(off))
  expect_equal(m$rows, 1:600)
  errors <- residuals(m, type = "cv")
  expect_equal(m$metrics_by_state$RMSE, c(rmse(errors[-off], 0), rmse(errors[off], 0)))
  expect_equal(m$metrics_by_state$RMSE[1], 0.5, tolerance = 0.15)
  expect_lt(max(abs(predict(m, d[off, ]))), 0.3)
  expect_output(print(m), "While running.*476 rows.*While idle.*124 rows")
  expect_equal(fit(d, runOPC = only_lm)$metrics_by_state$rows, c(476, 124))
  audit <- within(m$audit, action[kind == "idle"] <- "drop")
  expect_equal(auto(d, repairs = audit)$rows, setdiff(1:600, off))
})

test_that("with one of two pumps off, the other is still followed", {
  make <- function(n) {
    on <- rep(runif(n / 10) < 0.6, each = 10)
    d <- data.frame(a = runif(n, 40, 60), b = on * runif(n, 40, 60), amps = on * runif(n, 9, 11))
    transform(d, y = d$a + d$b + rnorm(n, sd = 0.5))
  }
  set.seed(1)
  m <- auto(make(200))
  fresh <- subset(make(1000), b == 0)
  predicted <- guess(m, fresh, interval = "prediction")
  expect_lt(rmse(fresh$y, predicted[, "fit"]), 0.6)
  expect_gt(mean(fresh$y > predicted[, "lwr"] & fresh$y < predicted[, "upr"]), 0.8)
})

test_that("repeated rows stay", {
  d <- mixer(200)
  d[51:80, ] <- d[50, ]
  expect_equal(actions(d), character())
})

test_that("events in one stretch of a numeric target reach every fold", {
  d <- transform(toy(1000), y = as.double(1:1000 %in% 401:430))
  m <- auto(transform(d, a = a + 4 * y))
  expect_gt(mean(fitted(m)[401:430]), 0.5)
})

test_that("samples are found in reverse, with gaps, lost rows, two lines or a transform", {
  d <- lab_plant()
  samples <- seq(1, 1200, 24)
  held <- filled(d, samples, "constant")
  straight <- filled(d, samples, "linear")
  lost <- sample(setdiff(1:1200, c(samples - 1, samples, samples + 1)), 24)
  tables <- list(
    held[1200:1, ], transform(held, y = replace(y, sample(setdiff(1:1200, samples), 100), NA)),
    cbind(line = rep(c("A", "B"), each = 600), held)[order(rep(1:600, 2)), ],
    cbind(t = .POSIXct(60 * 1:1200), straight)[-lost, ]
  )
  for (table in tables) {
    kept <- as.integer(rownames(table))[!is.na(prepare(table)$y)]
    expect_gt(mean(samples %in% kept), 0.9)
    expect_lte(length(setdiff(kept, samples)), 3)
  }
  expect_equal(prepare(straight, log(y) ~ .)$y, log(prepare(straight)$y))
  late <- prepare(rbind(d[1:696, ], straight[697:1200, ]))$y
  expect_gt(mean(!is.na(late[1:696])), 0.6)
  expect_lte(sum(!is.na(late[697:1200])), 22)
})

test_that("a smooth target that is coarsely rounded is not taken for an interpolated one", {
  for (seed in 1:12) {
    set.seed(seed)
    u <- c(arima.sim(list(ar = c(1.7, -0.75)), 300))
    y <- c(stats::filter(u, c(1.3, -0.45), "recursive"))
    d <- data.frame(u, y = round(50 + c(3, 5, 10)[seed %% 3 + 1] * y / sd(y), 1))
    expect_false(anyNA(prepare(d)$y))
  }
})

test_that("a held value is thinned although some stretch has a reading in every row", {
  d <- toy(700)
  d$y[1:600] <- rep(d$y[seq(1, 600, 20)], each = 20)
  expect_lt(auto(d, learners = "lm")$metrics[["RMSE"]], 0.15)
})

test_that("idle rows are found at ambient values, and although the analyser holds its last value", {
  d <- transform(toy(400), a = a + 50, b = b + 20, c = c + 300)
  for (start in c(50, 250)) {
    d[start + 1:40, ] <- data.frame(a = 0, b = 1, c = rnorm(40, 25), y = d$y[start])
  }
  audit <- data.audit(d, y ~ .)
  expect_equal(audit$rows[audit$kind == "idle"], list(c(51:90, 251:290)))
})
