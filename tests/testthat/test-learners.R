test_that("linear models and SVR give the libraries' predictions", {
  for (case in golden("lm_svm_exact.json")) {
    s <- golden_split(case$dataset)
    predicted <- fit_learner(case$learner, s$x, s$y)$predict(s$test_x)
    limit <- if (case$learner == "lm") 1e-8 else 0.005 * sd(s$y)
    expect_lt(max(abs(predicted - case$pred_test)), limit)
  }
})

test_that("lm drops dependent columns as R's lm does, also with more columns than rows", {
  set.seed(1)
  for (n in c(6, 30, 200)) {
    x <- matrix(rnorm(n * 9), n)
    x[, 3] <- x[, 1] - 2 * x[, 2]
    x[, 5] <- 7
    y <- rnorm(n)
    new <- matrix(rnorm(45), 5)
    coefficients <- coef(lm(y ~ x))
    expected <- drop(cbind(1, new) %*% replace(coefficients, is.na(coefficients), 0))
    expect_equal(fit_learner("glm", x, y)$predict(new), expected)
  }
})

test_that("the fuzzy rules and centres are those of frbs", {
  for (case in golden("fuzzy_structure.json")) {
    s <- golden_split(case$dataset)
    state <- fit_learner(tolower(case$method), s$x, s$y)$state
    expect_equal(c(state$inputs$centre, state$target$centre), case$lo)
    if (case$method == "ANFIS") {
      expect_equal(matrix(state$rules, ncol = ncol(s$x), byrow = TRUE), case$rules)
    } else {
      expect_equal(state$centres, case$centres, tolerance = 1e-8)
    }
  }
})

test_that("the repaired fuzzy learners match an independent prototype", {
  ours <- function(id) vapply(golden_splits, golden_rmse, 0, id = id, seeds = 1, USE.NAMES = FALSE)
  expect_equal(ours("wm"), c(3.85, 4.04, 0.76), tolerance = 0.005)
  expect_equal(ours("denfis"), c(2.59, 3.35, 0.78), tolerance = 0.005)
  expect_lte(max(ours("anfis") / c(2.44, 3.63, 0.37)), 1.1)
})

test_that("ANFIS gains from learning its labels", {
  s <- golden_split("smooth")
  error <- function(...) rmse(s$y, fit_learner("anfis", s$x, s$y, options = list(...))$predict(s$x))
  expect_lt(error(), 0.9 * error(step = 0))
})

test_that("every learner beats the training mean on the golden splits", {
  for (name in golden_splits) {
    s <- golden_split(name)
    for (id in all_entries$learner[all_entries$in_paper]) {
      expect_lt(golden_rmse(id, name, 1:3), rmse(s$test_y, mean(s$y)), label = paste(id, name))
    }
  }
})

test_that("random learners do as well as the libraries", {
  reference <- golden("rmse_over_seeds.csv")
  peers <- list(
    neuralnet = "neuralnet", nnet_default = c("nnet_default", "nnet_default_linout"),
    mlp = c("mlp", "mlp_linout"), rf_default = "rf_refit", rf_regression = "rf_500"
  )
  for (name in golden_splits) {
    for (id in names(peers)) {
      rows <- reference[reference$dataset == name & reference$learner %in% peers[[id]], ]
      ceiling <- 1.02 * max(tapply(rows$q90, rows$learner, min))
      expect_lte(golden_rmse(id, name), ceiling, label = paste(id, name))
    }
  }
})

test_that("the network's penalty suits both a few noisy rows and clean data", {
  expect_lte(golden_rmse("nnet_tuned", "mtcars3"), 4)
  expect_lte(golden_rmse("nnet_tuned", "smooth", 1:5), 0.1)
})

test_that("a network that runs out of iterations keeps its weights and says so", {
  m <- fit(toy(), runOPC = list(runNN = TRUE), options = list(neuralnet = list(iterations = 30)))
  rows <- m$leaderboard[m$leaderboard$learner == "neuralnet", ]
  expect_equal(unique(rows$note), "did not converge")
  expect_true(all(is.finite(rows$RMSE)))
})

test_that("the shortened forest is a prefix of the whole one", {
  s <- golden_split("smooth")
  short <- fit_learner("rf_default", s$x, s$y)
  expect_gte(short$state$best_prefix, 100)
  whole <- fit_learner("rf_regression", s$x, s$y, options = list(trees = short$state$best_prefix))
  expect_equal(short$predict(s$test_x), whole$predict(s$test_x))
})

test_that("fuzzy rules are capped on a wide table", {
  set.seed(1)
  x <- matrix(rnorm(1500 * 40), 1500)
  expect_length(fit_learner("wm", x, x[, 1])$state$outputs, 1000)
  expect_length(fit_learner("anfis", x, x[, 1])$state$rules, 100 * 40)
  expect_lte(nrow(fit_learner("denfis", x, x[, 1])$state$centres), 200)
})

test_that("the help page shows the defaults that the learners have", {
  page <- capture.output(tools::Rd2txt(tools::Rd_db("selfX")[["selfX-learners.Rd"]]))
  page <- gsub("[^[:alnum:]_.]+", "", paste(page, collapse = ""))
  rows <- grep("^[|] `", settings_section(), value = TRUE)
  expect_gt(length(rows), 20)
  for (row in gsub("[^[:alnum:]_.]+", "", rows)) expect_match(page, row, fixed = TRUE)
})

test_that("the catalogue says which learners store training rows", {
  holds_rows <- vapply(catalogue()$learners, `[[`, TRUE, "holds_rows")
  expect_setequal(names(which(holds_rows)), c(
    "neighbours", "svm_default", "svm_tuned", "wm", "denfis", "anfis", "gp_smooth", "gp", "gp_pca"
  ))
})
