# Runs the planned tasks. A `problem` holds what they share: `x`, `y`, `splits`, `seed`, `threads`.

metric_names <- c("MSE", "RSE", "RMSE", "MAPE", "MAE", "R2")

run_tasks <- function(problem, tasks) {
  args <- c(problem[c("x", "y", "splits", "seed")], list(tasks = tasks))
  rust("run_tasks", args, problem$threads, "Cross-validating")$results
}

# For each fit, its out-of-fold `predictions` (a column for each output), `training_rmse` and
# `note`; or an `error` if any fold failed.
cross_validate <- function(problem, fits, columns) {
  plan <- plan_tasks(fits, columns)
  results <- run_tasks(problem, plan$tasks)
  lapply(plan$of_fit, function(tasks) join_folds(results[tasks], problem))
}

join_folds <- function(folds, problem) {
  errors <- unlist(lapply(folds, `[[`, "error"))
  if (length(errors) > 0) {
    return(list(error = errors[1]))
  }
  predictions <- matrix(NA_real_, length(problem$y), ncol(folds[[1]]$predictions))
  for (k in seq_along(folds)) {
    predictions[problem$splits[[k]]$test, ] <- folds[[k]]$predictions
  }
  notes <- unlist(strsplit(pluck(folds, "note", ""), "; ", fixed = TRUE))
  list(
    predictions = predictions,
    training_rmse = colMeans(do.call(rbind, lapply(folds, `[[`, "training_rmse"))),
    note = paste(unique(notes), collapse = "; ")
  )
}

# For each column of `predictions`: `overall` and `by_fold` metrics, and `rmse_se`. The first
# forward split is not scored: it only gives the second something to choose a blend by.
score_predictions <- function(problem, predictions) {
  splits <- if (identical(problem$fold_scheme, "forward")) problem$splits[-1] else problem$splits
  args <- list(y = problem$y, splits = splits, predictions = as.matrix(predictions))
  lapply(rust("score", args, problem$threads)$scores, function(score) {
    names(score$overall) <- colnames(score$by_fold) <- metric_names
    score
  })
}

fit_models <- function(problem, tasks, rows = seq_along(problem$y)) {
  args <- c(problem[c("x", "y", "seed")], list(tasks = tasks, rows = rows))
  rust("fit", args, problem$threads, "Fitting the winner")$models
}

# Fits the `members` on `rows`. Each has its `task`, `output` and `weight`.
fit_members <- function(problem, members, rows = seq_along(problem$y)) {
  models <- fit_models(problem, lapply(members, `[[`, "task"), rows)
  Map(function(member, model) replace(member, "model", list(model)), members, models)
}

predict_members <- function(members, x, threads) {
  rust("predict", list(members = members, x = x), threads, "Predicting")$value
}
