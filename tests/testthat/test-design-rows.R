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
  expect_match(m$steps, "held in 1,100 rows between 100 real samples", all = FALSE)
  expect_equal(guess(m, held), guess(auto(sparse, delay = 3), sparse))
  expect_equal(model.health(m, held)$error$rows, model.health(m, sparse)$error$rows)
  expect_lte(model.health(m, held)$error$rows, 100)
  expect_warning(fit(held, runOPC = only_lm), "100 real samples", class = "selfx_warning_rows")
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

test_that("shutdown rows are counted, left out of the error, and predicted as idle", {
  d <- mixer(600)
  off <- c(60:90, 200:230, 350:380, 480:510)
  d[off, ] <- abs(rnorm(5 * length(off), sd = 0.001))
  m <- auto(d)
  expect_match(m$steps, "124 rows of a shutdown", all = FALSE)
  expect_equal(m$rows, setdiff(1:600, off))
  expect_equal(m$metrics[["RMSE"]], 0.5, tolerance = 0.15)
  expect_message(predicted <- predict(m, d), "124 rows for a shutdown")
  expect_lt(max(abs(predicted[off])), 0.01)
  expect_equal(quietly(model.health(m, d))$error$rows, 476)
  expect_warning(fit(d, runOPC = only_lm), "124 rows", class = "selfx_warning_rows")
})

test_that("a target that runs down to zero, or a grade with a low one, is no shutdown", {
  set.seed(1)
  d <- data.frame(wind = runif(400, 0, 15), b = rnorm(400))
  expect_false(anyNA(prepare(transform(d, y = pmax(0, wind - 4)^2))$y))
  d$grade <- c("thin", "thick")
  for (low in list(15 + rnorm(400), 3 * d$b)) {
    expect_false(anyNA(prepare(transform(d, y = low + 1000 * (grade == "thick")))$y))
  }
})

test_that("rows in which the logger froze are not learned from", {
  d <- mixer(200)
  d[51:80, ] <- d[50, ]
  expect_equal(which(is.na(prepare(d)$y)), 51:80)
})

test_that("samples are found in reverse, with gaps, lost rows, two lines or a transform", {
  d <- lab_plant()
  samples <- seq(1, 1200, 24)
  held <- filled(d, samples, "constant")
  straight <- filled(d, samples, "linear")
  lost <- sample(setdiff(1:1200, c(samples - 1, samples, samples + 1)), 24)
  tables <- list(
    held[1200:1, ], transform(held, y = replace(y, sample(setdiff(1:1200, samples), 100), NA)),
    cbind(line = rep(c("A", "B"), each = 600), held)[order(rep(1:600, 2)), ], straight[-lost, ]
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

test_that("a shutdown may end at ambient values, or come slowly", {
  d <- transform(mixer(500), y = y + 300, temp = temp + 180)
  off <- c(61:160, 301:400)
  d[off, c("flow", "pump")] <- 0
  d$temp[off] <- rnorm(200, 22)
  d$y[off] <- d$temp[off]
  expect_equal(which(is.na(prepare(d)$y)), off)
  slow <- mixer(500)
  slow[off, c("flow", "y")] <- slow[off, c("flow", "y")] * exp(-(0:99) / 6)
  expect_equal(sum(is.na(prepare(slow)$y)), 155, tolerance = 0.1)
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

test_that("a shutdown is found although the analyser holds its last value", {
  d <- transform(toy(400), a = a + 50, b = b + 20, c = c + 300)
  for (start in c(50, 250)) {
    d[start + 1:40, ] <- data.frame(a = 0, b = 1, c = rnorm(40, 25), y = d$y[start])
  }
  m <- auto(d, learners = "lm")
  expect_match(m$steps, "80 rows of a shutdown", all = FALSE)
  expect_lt(m$metrics[["RMSE"]], 0.15)
})
