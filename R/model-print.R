#' Describe a model in plain words
#'
#' `print()` says what won and what error to expect. `summary()` adds the comparison with the
#' training mean, the best candidates, and anything that calls for caution.
#'
#' @param x,object A [selfx_model].
#' @param ... Not used.
#' @return `summary()` gives a list that prints itself, with the `metrics`, the `baseline` row and
#'   the `best` rows of the leaderboard. `print()` returns its argument invisibly.
#' @export
#' @examples
#' set.seed(1)
#' summary(modeling.owa(mtcars, c("hp", "wt"), "mpg", quiet = TRUE))
summary.selfx_model <- function(object, ...) {
  object <- open_model(object)
  summary <- list(
    headline = model_headline(object),
    steps = object$steps,
    details = unlist(lapply(object$members, member_details, object$design$features$name)),
    findings = model_findings(object),
    metrics = object$metrics,
    baseline = baseline_row(object),
    best = best_rows(object$leaderboard)
  )
  structure(summary, class = "summary.selfx_model")
}

#' @rdname summary.selfx_model
#' @export
print.selfx_model <- function(x, ...) {
  x <- open_model(x)
  print_fields(model_headline(x))
  invisible(x)
}

#' @export
print.summary.selfx_model <- function(x, ...) {
  print_fields(x$headline)
  if (length(x$steps) > 0) cat("\nWhat was done to the data:\n")
  for (step in x$steps) say("- ", step, indent = 2)
  for (finding in x$findings) {
    cat("\n")
    say(finding)
  }
  if (length(x$details) > 0) writeLines(c("", x$details))
  cat("\nThe best candidates:\n")
  last <- if (is.null(x$best$weight)) "owa" else "weight"
  shown <- x$best[c("input_set", "learner", "normalization", "RMSE", "MAE", "R2", last)]
  shown$normalization <- sub(" [(].*", "", shown$normalization)
  if (length(unique(stats::na.omit(shown$input_set))) < 2) shown$input_set <- NULL
  print_table(shown, most = 20)
  invisible(x)
}

open_model <- function(model) {
  if (!inherits(model, "selfx_model")) abort_argument("model", "a selfx_model", model)
  open_saved(model, list(
    features = is_names, target = is_names, metrics = is.double, leaderboard = is.data.frame,
    observed = is.double, cv_fitted = is.double, folds = is.integer, fold_scheme = is_names,
    design = is_design, members = is.list, kept = is.list, offset = is_number, usual = is.list,
    recipe = is.list, history = is.data.frame, errors = is.double
  ))
}

baseline_row <- function(model) {
  model$leaderboard[model$leaderboard$learner == "mean", ]
}

# Pooled like the model's own RMSE, whatever the leaderboard shows.
baseline_rmse <- function(model) {
  observed <- model$observed[!is.na(model$cv_fitted)]
  sqrt(baseline_row(model)$RSE * mean((observed - mean(observed))^2))
}

best_per_learner <- function(board) {
  board[!duplicated(board[c("input_set", "learner")]), ]
}

# The model's members, and the best of the others.
best_rows <- function(board) {
  best <- utils::head(rownames(best_per_learner(board[board$status == "ok", ])), 8)
  board[rownames(board) %in% c(best, rownames(board)[which(board$weight > 0)]), ]
}

model_headline <- function(model) {
  metrics <- stats::setNames(format_number(model$metrics), metric_names)
  c(
    paste0("A selfX model of ", quote_names(model$target)),
    Learner = paste0(model$label, if (model$learner != "blend") paste0(" (", model$learner, ")")),
    Inputs = enumerate(model$features, most = 12),
    Normalization = if (model$design$strict) model$normalization,
    `Dead times` = describe_dead_times(model$dead_times),
    `Error on new rows` = paste0(
      "RMSE ", metrics[["RMSE"]], ", MAE ", metrics[["MAE"]], ", R2 ", metrics[["R2"]]
    ),
    `Measured on` = paste0(
      count_of(sum(!is.na(model$folds)), "row"), " in ",
      describe_folds(model$fold_scheme, max(model$folds, na.rm = TRUE), model$fold_finding)
    ),
    Maintenance = describe_history(model$history)
  )
}

model_findings <- function(model) {
  board <- model$leaderboard
  rmse <- model$metrics[["RMSE"]]
  baseline <- baseline_rmse(model)
  lowest <- board[which.min(board$RMSE), ]
  failed <- sum(startsWith(board$status, "failed"))
  errors <- abs(model$observed - model$cv_fitted)
  c(
    if (model$learner == "mean") {
      "No learner did better than always predicting the mean, so the model is that mean."
    } else {
      paste0(
        "On rows that it had not seen, the model was off by ",
        format_number(model$metrics[["MAE"]]),
        " on average, and by less than ", format_number(stats::quantile(errors, 0.9, na.rm = TRUE)),
        " nine times in ten. Its RMSE is ", round(100 * (1 - rmse / baseline)),
        "% below that of always predicting the mean (", format_number(baseline), ")."
      )
    },
    if ("last_value" %in% board$learner[-1]) {
      last <- board$RMSE[board$learner == "last_value"]
      paste0("Taking the last known value instead would give an RMSE of ", format_number(last), ".")
    },
    if (uses_history(model$design)) history_needed(model$design),
    if (model$learner != "mean" && baseline - rmse < 2 * board$RMSE_se[1]) {
      "That gain is small beside the differences between folds, and may be luck."
    },
    if (!model$design$strict && lowest$RMSE < rmse) {
      paste0(
        "The best of many candidates is partly lucky, so the model's error was measured with each ",
        "fold left out of the choice. That is why some candidates below show a lower one."
      )
    },
    if (model$design$strict && lowest$RMSE < 0.95 * board$RMSE[1]) {
      paste0(
        "One candidate, ", lowest$learner, ", has a lower RMSE of ",
        format_number(lowest$RMSE), ". It lost the vote, which counts all six metrics under every ",
        "normalization."
      )
    },
    if (isFALSE(model$refit)) paste0("The model was trained without fold ", model$fcv, "."),
    if (nzchar(board$note[1])) paste0("A note on the fit: ", board$note[1], "."),
    if (failed > 0) paste0(count_of(failed, "candidate"), " failed; the leaderboard says why.")
  )
}
