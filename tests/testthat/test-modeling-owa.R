test_that("the paper's three modelling scripts run and print the final selection", {
  library(foreach)
  withr::defer(detach("package:foreach"))
  sets <- list(c("cyl", "disp", "wt"), names(mtcars)[-1])
  block <- paste0(
    "FINAL SELECTION\nSelf-X feature selection: cyl disp .*wt.*\nSelf-X selected algorithm: %s\n",
    "Self-X selected normalization: (Z-Score|min-max \\(between 0-1\\)|non-normalized)\n",
    "Self-X selected FCV: [1-5]\n... completed successfully ...$"
  )
  set.seed(1)
  expect_output(m <- quietly(modeling.owa(mtcars, sets, "mpg")), sprintf(block, "[A-Za-z -]+"))
  expect_equal(nrow(m$leaderboard), 2 * 14 * 3 + 1)
  expect_equal(m$fold_scheme, "random")

  run <- list(runLM = FALSE, runNN = FALSE, runSVM = TRUE, runRF = TRUE, runFRBS = FALSE)
  expect_output(
    quietly(modeling.owa(mtcars, sets, "mpg", run)),
    sprintf(block, "(Random Forest|Support Vector Machines)")
  )
  run <- list(runLM = FALSE, runNN = TRUE, runSVM = FALSE, runRF = FALSE, runFRBS = TRUE)
  expect_output(
    quietly(modeling.owa(mtcars, sets, "mpg", run, selfX = FALSE)),
    paste0("DEBUGGING MODE.*running OWA.*", sprintf(block, "(Neural Networks|Fuzzy[A-Za-z -]+)"))
  )
})

test_that("the metrics are those of lm run by hand on the same folds", {
  d <- transform(toy(43), y = y + 20)
  m <- fit(d, runOPC = only_lm)
  predicted <- numeric(43)
  training <- numeric(5)
  for (k in 1:5) {
    reference <- lm(y ~ ., d[m$folds != k, ])
    predicted[m$folds == k] <- predict(reference, d[m$folds == k, ])
    training[k] <- rmse(residuals(reference), 0)
  }
  e <- d$y - predicted
  by_fold <- function(v) tapply(v, m$folds, mean)
  rse <- sum(e^2) / sum((d$y - mean(d$y))^2)
  expect_equal(unlist(m$leaderboard[1, names(m$metrics)]), c(
    MSE = mean(by_fold(e^2)), RSE = rse, RMSE = mean(sqrt(by_fold(e^2))),
    MAPE = 100 * mean(by_fold(abs(e / d$y))), MAE = mean(by_fold(abs(e))), R2 = 1 - rse
  ))
  expect_equal(m$leaderboard$RMSE_se[1], sd(sqrt(by_fold(e^2))) / sqrt(5))
  expect_equal(m$leaderboard$RMSE_train[1], mean(training))
  expect_equal(fitted(m, "cv"), predicted)
  expect_equal(residuals(m), unname(residuals(lm(y ~ ., d))))
  expect_equal(c(m$learner, m$normalization), c("lm", "non-normalized"))
  expect_true(is.na(fit(toy(), runOPC = only_lm)$metrics[["MAPE"]]))
})

test_that("the winner is the one that the OWA steps give by hand", {
  set.seed(2)
  m <- fit(friedman(80, 6), list(few = c("x1", "x4"), all = paste0("x", 1:6)))
  board <- m$leaderboard[!is.na(m$leaderboard$input_set), ]
  losses <- function(rows) cbind(as.matrix(rows[c("MSE", "RSE", "RMSE", "MAPE", "MAE")]), -rows$R2)
  top <- function(x) which.max(owa(apply(-x, 2, rank)))
  best <- do.call(rbind, lapply(split(board, board$input_set), function(set) {
    set <- set[set$learner %in% set$learner[set$status == "ok"], ]
    together <- function(rows) {
      raw <- rows$normalization == "non-normalized"
      scaled <- losses(rows[!raw, ])[order(rows$normalization[!raw]), ]
      c(scaled, pmin(losses(rows[raw, ]), apply(scaled, 2, max)))
    }
    own <- split(set, set$learner)
    chosen <- own[[top(t(vapply(own, together, numeric(18))))]]
    chosen[top(losses(chosen)), ]
  }))
  expect_equal(m$leaderboard$RMSE[1], best$RMSE[top(losses(best))])
  expect_equal(m$leaderboard$input_set[1], "all")
})

test_that("refit = FALSE keeps the model of the reported fold", {
  d <- toy()
  m <- fit(d, runOPC = list(runRF = TRUE), refit = FALSE)
  held_out <- m$folds == m$fcv
  expect_identical(predict(m, d[held_out, ]), fitted(m, "cv")[held_out])
})

test_that("a held-out row has no say in its fold's models", {
  d <- toy()
  run <- list(runNN = TRUE)
  folds <- rep(1:5, 8)
  candidate <- new_candidates(
    entries_of("nnet_default"), 1L, list(new_method("nnet_default", NULL, "minmax")), ""
  )
  predictions <- lapply(list(d, rbind(c(1e6, -1e6, 0, 1e6), d[-1, ])), function(d) {
    problem <- bare_problem(as.matrix(d[1:2]), d$y, folds)
    tried <- run_trials(
      candidate, list(new_set("all", list(list(columns = 1:2)))), problem, "pooled"
    )
    tried$predictions[[1]][folds == 1][-1]
  })
  expect_identical(predictions[[1]], predictions[[2]])
  expect_equal(fit(d, runOPC = run, folds = folds)$folds, folds)
})

test_that("when nothing beats the mean, the model is the mean", {
  d <- data.frame(a = rep(1, 20), y = rep(1:2, 10))
  expect_warning(m <- fit(d, runOPC = only_lm), class = "selfx_warning_baseline")
  expect_equal(predict(m, d), rep(1.5, 20))
  expect_equal(unique(m$leaderboard$status[-1]), "no better than the training mean")
  expect_output(print(summary(m)), "No learner did better")
  expect_draws(m)
})

test_that("a learner that fails is a row with a reason", {
  m <- fit(transform(toy(), c = c * 1e60), runOPC = list(runNN = TRUE))
  expect_match(m$leaderboard$status, "^failed: ", all = FALSE)
  expect_gt(m$metrics[["R2"]], 0.9)
})

test_that("runOPC picks the families", {
  families <- function(run) setdiff(fit(toy(), runOPC = run)$leaderboard$family, "Baseline")
  expect_equal(families(list(runSVM = TRUE, runRF = FALSE)), "Support Vector Machines")
  expect_setequal(
    families(list(runNN = FALSE, runRF = FALSE, runFRBS = FALSE)),
    c("Linear Models", "Support Vector Machines")
  )
  expect_error(families(list(runXYZ = TRUE)), "runXYZ", class = "selfx_error")
  expect_error(families(list(runLM = NA)), "runLM", class = "selfx_error")
  expect_error(families(list(TRUE)), "named list", class = "selfx_error")
})

test_that("work that gives the same answer is planned once", {
  candidates <- paper_candidates(all_entries[all_entries$in_paper, ], list(), c(2, 2))
  distinct <- candidates[!duplicated(trial_keys(candidates)), ]
  wanted <- rust("trials", list(
    problem = core_problem(bare_problem(as.matrix(toy()[1:2]), toy()$y)),
    sets = rep(list(list(feature_sets = list(list(columns = 1:2)))), 2),
    trials = Map(list, method = distinct$method, set = distinct$set), race = "none",
    kept_fits = "none", done = list()
  ))$wanted
  # The mean, seven learners that ignore scale, and four networks under three normalisations.
  expect_length(wanted, 5 * (1 + 7 + 4 * 3))
})

test_that("bad arguments are named", {
  d <- toy()
  expect_error(modeling.owa(d, "a"), "varsOUTPUT", class = "selfx_error")
  expect_error(modeling.owa(d, "a", c("y", "b")), "varsOUTPUT", class = "selfx_error")
  expect_error(fit(d, list("a", 2)), "varsINPUTlist[[2]]", fixed = TRUE, class = "selfx_error")
  expect_error(fit(d, c("a", "y")), "also among the inputs", class = "selfx_error")
  expect_error(fit(d, threads = 0), "threads", class = "selfx_error")
  expect_error(fit(d, options = list(mlp = list(speed = 1))), "`epochs`", class = "selfx_error")
  expect_error(fit(d, options = list(mlp = list(rate = -1))), "rate", class = "selfx_error")
  expect_error(fit(d[1:4, ]), "At least 5 rows", class = "selfx_error_rows")
  expect_error(fit(transform(d, y = 3)), "`y` is 3 in every row", class = "selfx_error_constant")
})

test_that("networks answer in the target's units", {
  d <- transform(toy(), y = 100 * y - 500)
  expect_lt(rmse(d$y, predict(fit(d, runOPC = list(runNN = TRUE)), d)), 0.1 * sd(d$y))
})

test_that("a network wins where it is far ahead, though raw inputs defeat it", {
  set.seed(1)
  d <- friedman(200, 5, sd = 0.1)
  d[1:5] <- 1000 + 500 * d[1:5]
  expect_equal(fit(d)$algorithm, "Neural Networks")
})

test_that("a large table is judged by shortened fits, and its winner is fitted in full", {
  set.seed(1)
  d <- transform(friedman(21000, 5), y = 10 * (x1 > 0.5) + rnorm(21000, sd = 0.1))
  m <- fit(d, "x1", runOPC = list(runRF = TRUE))
  expect_length(m$members[[1]]$method$options, 0)
  expect_equal(m$metrics[["RMSE"]], 0.1, tolerance = 0.25)
})
