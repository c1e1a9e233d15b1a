faults <- function(n = 240, seed = 1) {
  set.seed(seed)
  d <- data.frame(a = rnorm(n), b = rnorm(n), line = sample(c("north", "south"), n, TRUE))
  scores <- cbind(0, 3 * d$a, 3 * d$b - (d$line == "north")) - log(-log(runif(3 * n)))
  d$y <- c("ok", "off spec", "0")[max.col(scores)]
  d
}
log_loss <- function(p, y) -mean(log(p[cbind(seq_along(y), match(y, colnames(p)))]))
fresh <- faults(3000, 2)
model <- auto(faults())

test_that("each column holds its class, whatever the order of rows and levels", {
  d <- faults()
  d$y <- factor(d$y, c("unused", "0", "ok", "off spec"))
  sorted <- auto(d[order(d$y, decreasing = TRUE), ])
  p <- guess(sorted, fresh, type = "prob")
  expect_equal(colnames(p), levels(d$y))
  expect_true(all(p[, "unused"] == 0) && all(abs(rowSums(p) - 1) < 1e-12))
  best <- proportions(exp(cbind(0, 3 * fresh$a, 3 * fresh$b - (fresh$line == "north"))), 1)
  colnames(best) <- c("ok", "off spec", "0")
  expect_lt(log_loss(p, fresh$y), 1.15 * log_loss(best, fresh$y))
  expect_equal(guess(sorted, fresh), factor(colnames(p)[max.col(p)], levels(d$y)))
  expect_equal(is.na(guess(sorted, fresh, abstain = 0.8)), apply(p, 1, max) < 0.8)
  expect_equal(sorted$fold_scheme, "random")
  expect_lte(max(apply(table(sorted$folds, sorted$observed), 2, function(n) diff(range(n)))), 1)
  expect_equal(dim(predict(sorted, fresh[0, ], type = "prob")), c(0, 4))
})

test_that("the metrics are those of the held-out rows", {
  y <- faults()$y
  p <- model$cv_fitted
  auc <- function(k) wilcox.test(p[y == k, k], p[y != k, k])$statistic / prod(table(y == k))
  hits <- fitted(model, "cv") == y
  expect_equal(model$metrics, tolerance = 1e-9, c(
    log_loss = log_loss(p, y), Brier = mean(rowSums((p - outer(y, colnames(p), `==`))^2)),
    accuracy = mean(hits), balanced_accuracy = mean(tapply(hits, y, mean)),
    AUC = mean(sapply(colnames(p), auc))
  ))
  expect_equal(c(summary(model)$confusion), c(table(y, fitted(model, "cv"))))
  expect_output(print(summary(model)), "base rate.*balanced")
})

test_that("probabilities are right for a rare class, and near the base rate on noise", {
  make <- function(n) transform(data.frame(a = rnorm(n)), y = runif(n) < plogis(1.5 * a - 5.6))
  set.seed(1)
  d <- make(4000)
  new <- make(20000)
  p <- guess(auto(d), new, type = "prob")
  expect_equal(colnames(p), c("FALSE", "TRUE"))
  expect_equal(mean(p[, "TRUE"]) / mean(d$y), 1, tolerance = 0.15)
  noise <- suppressWarnings(auto(transform(faults(), y = sample(y))))
  expect_lt(max(apply(guess(noise, fresh, type = "prob"), 2, sd)), 0.04)
})

test_that("classes are spelled as labels are, and an id is refused", {
  d <- faults()
  d$y[1:3] <- c(" ok ", "OK", "burst")
  said <- capture_messages(spelled <- selfx(y ~ ., d, effort = "quick"))
  expect_match(said, "one row of \"burst\"", all = FALSE)
  expect_setequal(spelled$outcome$labels, c("0", "burst", "off spec", "ok"))
  d$y[d$y == "ok"][1:30] <- "OK"
  expect_warning(auto(d), "\"OK\" and \"ok\"", class = "selfx_warning_spelling")
  expect_error(auto(transform(d, y = paste0("lot", 1:240))), "an id", class = "selfx_error")
  expect_error(fit(d, "a"), "selfx\\(\\)", class = "selfx_error_type")
  copied <- auto(transform(faults(), code = match(y, unique(y))))
  expect_false("code" %in% copied$features)
  expect_error(predict(model, fresh, "prediction"), "prob", class = "selfx_error_argument")
})

test_that("batches stay in one fold, and a class in one run is still learned", {
  set.seed(1)
  d <- data.frame(lot = rep(1:40, each = 6), a = rnorm(240), b = rep(rnorm(40), each = 6))
  d$y <- rep(c("good", "scrap")[1 + (1:40 %% 4 == 0)], each = 6)
  batched <- suppressWarnings(auto(d, group = "lot"))
  expect_true(all(tapply(batched$folds, d$lot, var) == 0))
  expect_true(all(table(batched$folds, d$y) > 0))
  runs <- data.frame(a = ar1(300, 0.9) + 6 * rep(0:2, each = 100), b = ar1(300, 0.9))
  runs <- auto(cbind(runs, y = rep(c("x", "y", "z"), each = 100)))
  expect_equal(runs$fold_scheme, "blocked")
  expect_gt(runs$metrics[["accuracy"]], 0.95)
})

test_that("a model of classes is explained, plotted and reported", {
  importance <- model.importance(model)
  expect_setequal(importance$variable[1:2], c("a", "b"))
  effects <- model.effects(model, "a")
  expect_equal(c(tapply(effects$prediction, effects$value, sum)), rep(1, nrow(effects) / 3),
    ignore_attr = TRUE
  )
  expect_gt(with(subset(effects, class == "off spec"), cor(value, prediction)), 0.9)
  for (type in c("leaderboard", "confusion", "calibration", "roc", "abstain")) {
    expect_draws(model, type = type)
  }
  expect_draws(model, type = "effects", variables = model$features)
  expect_equal(augment(model, faults())$.cv_fitted, fitted(model, "cv"))
  expect_equal(
    as.character(predict(model, transform(fresh[1, ], a = 99), type = "status")), "outside"
  )
  page <- selfx.report(model, withr::local_tempfile(fileext = ".html"))
  expect_match(readLines(page), "expect an accuracy", all = FALSE)
})

test_that("it is kept healthy, and takes lags and its own past", {
  expect_equal(model.health(model, fresh[1:300, ])$status, "ok")
  changed <- transform(fresh, a = -a)
  expect_equal(model.health(model, changed[1:300, ])$status, "degraded")
  mended <- maintain(model, changed[1:600, ], trust = TRUE)
  expect_gt(mean(guess(mended, changed) == changed$y), 0.7)
  expect_warning(model.health(model, transform(fresh[1:50, ], y = replace(y, 2, "new"))), "row 2")
  d <- transform(series(500), y = ifelse(y > 0, "high", "low"))
  sensor <- auto(d[1:400, ], time = "t", lags = 4, delay = 2)
  expect_gt(mean((guess(sensor, d) == d$y)[401:500]), 0.85)
  d$y <- c("on", "off")[1 + cumsum(runif(500) < 0.03) %% 2]
  state <- auto(d[1:400, ], y ~ a, time = "t", delay = 1)
  expect_gt(mean((guess(state, d) == d$y)[401:500]), 0.85)
})

test_that("N/A is no class, and a batch full of a new class has drifted", {
  d <- transform(toy(150), y = ifelse(y > 0, "good", "scrap"))
  m <- auto(transform(d, y = replace(y, 1:10, "N/A")))
  expect_equal(levels(guess(m, d)), c("good", "scrap"))
  new <- transform(toy(100, 2), y = replace(ifelse(y > 0, "good", "scrap"), 1:60, "burnt"))
  expect_warning(health <- model.health(m, new), "does not know")
  expect_match(health$reasons, "60 rows are of a class that is new", all = FALSE)
  expect_false(health$status == "ok")
})

test_that("`costs` chooses the class of least expected cost, and the summary has thresholds", {
  set.seed(1)
  d <- data.frame(a = rnorm(600), b = rnorm(600))
  d$y <- ifelse(runif(600) < plogis(2 * d$a - 4), "fault", "ok")
  model <- auto(d)
  risk <- predict(model, d, type = "prob")[, "fault"]
  costs <- matrix(c(0, 9, 1, 0), 2, dimnames = list(c("ok", "fault"), c("ok", "fault")))
  expect_equal(predict(model, d, costs = costs) == "fault", risk > 0.1)
  expect_equal(predict(model, d, costs = unname(costs[2:1, 2:1])), predict(model, d, costs = costs))
  expect_equal(predict(model, d, costs = costs[, 2:1]), predict(model, d, costs = costs))
  expect_equal(predict(model, d, costs = 1 - diag(2)), predict(model, d))
  expect_error(predict(model, d, costs = diag(3)), "\"fault\" and \"ok\"", class = "selfx_error")
  expect_error(predict(model, d, costs = `rownames<-`(costs, 1:2)), "lacks", class = "selfx_error")
  expect_error(predict(model, d, costs = costs, type = "prob"), "costs", class = "selfx_error")
  expect_error(predict(auto(toy()), toy(), costs = costs), "classes", class = "selfx_error")

  table <- summary(model)$thresholds
  alarms <- outer(model$cv_fitted[, "fault"], table$threshold, ">=")
  expect_equal(table$caught, colSums(alarms[d$y == "fault", ]))
  expect_equal(table$false_alarm_share, colMeans(alarms[d$y == "ok", ]))
  expect_output(print(summary(model)), "false alarms")
  expect_null(summary(auto(iris, Species ~ .))$thresholds)
})

test_that("`mode` says whether codes are classes", {
  d <- data.frame(a = rep(1:21, 8) + rnorm(168, sd = 0.1), y = factor(rep(1:21, 8), 0:21))
  expect_equal(levels(predict(auto(d, mode = "classification"), d)), levels(d$y))
  d$y <- rep(1:21, 8)
  expect_gt(mean(predict(auto(d, mode = "classification"), d) == d$y), 0.9)
  expect_type(predict(auto(transform(d, y = factor(y %/% 8)), mode = "regression"), d), "double")
  expect_error(auto(iris, Species ~ ., mode = "regression"), "Species", class = "selfx_error")
})
