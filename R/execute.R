# Runs the planned tasks. A `problem` holds what they share: `x`, `y`, `splits`, `seed`, `threads`.

metric_names <- c("MSE", "RSE", "RMSE", "MAPE", "MAE", "R2")

run_tasks <- function(problem, tasks) {
  args <- c(problem[c("x", "y", "splits", "seed")], list(tasks = tasks))
  rust("run_tasks", args, problem$threads, "Cross-validating")$results
}

# On a longer table, hopeless fits leave after two folds.
racing_rows <- 1e4

# For each fit, its out-of-fold `predictions` (a column for each output), `training_rmse` and
# `note`; or an `error` that says why there are none. The `main` grid may race, and use workers.
cross_validate <- function(problem, fits, columns, main = FALSE) {
  if (length(fits) == 0) {
    return(list())
  }
  plan <- plan_tasks(fits, columns)
  workers <- if (main && has_workers()) open_workers(problem)
  results <- vector("list", length(plan$tasks))
  run <- function(numbers) {
    numbers <- setdiff(unlist(numbers), which(lengths(results) > 0))
    tasks <- plan$tasks[numbers]
    results[numbers] <<- if (is.null(workers)) run_tasks(problem, tasks) else workers$run(tasks)
  }
  behind <- rep(NA, length(fits))
  if (main && length(problem$y) > racing_rows && length(problem$splits) > 2) {
    # Of forward folds, the last have the most rows to learn from.
    heats <- utils::tail(seq_along(problem$splits), 2)
    run(lapply(plan$of_fit, `[`, heats))
    behind <- hopeless(problem, fits, lapply(plan$of_fit, function(own) results[own[heats]]), heats)
  }
  run(plan$of_fit[is.na(behind)])
  if (!is.null(workers)) workers$close()
  Map(plan$of_fit, behind, f = function(own, behind) {
    if (is.na(behind)) {
      join_folds(results[own], problem)
    } else {
      list(
        error = paste("left after 2 folds, with", format_number(behind, 2), "times the best RMSE")
      )
    }
  })
}

# For each costly fit that is far behind in all `heats`, by what factor; otherwise NA.
hopeless <- function(problem, fits, results, heats) {
  errors <- vapply(results, FUN.VALUE = numeric(length(heats)), function(own) {
    mapply(own, problem$splits[heats], FUN = function(result, split) {
      if (is.null(result$error)) {
        sqrt(min(colMeans((result$predictions - problem$y[split$test])^2)))
      } else {
        NA
      }
    })
  })
  behind <- apply(errors / apply(errors, 1, min, Inf, na.rm = TRUE), 2, min)
  costly <- pluck(learner_list()[pluck(fits, "learner", "")], "cost", 0L) > 1
  ifelse(costly & behind > 1.3, behind, NA)
}

join_folds <- function(folds, problem) {
  errors <- unlist(lapply(folds, `[[`, "error"))
  if (length(errors) > 0) {
    return(list(error = paste("failed:", errors[1])))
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

# The first forward split is not scored: it only gives the second something to choose a blend by.
scored_splits <- function(problem) {
  if (identical(problem$fold_scheme, "forward")) problem$splits[-1] else problem$splits
}

# For each column of `predictions`: `overall` and `by_fold` metrics, and `rmse_se`. The overall
# ones are `pooled` over the rows, or else are the paper's means over the folds.
score_predictions <- function(problem, predictions, splits = scored_splits(problem),
                              pooled = problem$pooled) {
  args <- list(
    y = problem$y, splits = splits, predictions = as.matrix(predictions), pooled = pooled
  )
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
