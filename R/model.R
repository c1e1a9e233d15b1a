#' A chosen model
#'
#' What [selfx()] and [modeling.owa()] return. It is a plain list, so [saveRDS()] keeps it whole,
#' and every later version of selfX reads it. It has checksums, so a part that is changed or lost is
#' an error. You may add elements of your own.
#'
#' @section The data that it holds:
#' Share a model only with those who may see its table. It holds the target of every training row,
#' the inputs of up to 3,000 rows, and the labels of its categories. Some learners hold more rows:
#' a support vector regression its support vectors, which may be nearly all that it trained on; a
#' Gaussian process its points; and fuzzy rules their centres. It holds no other column, and no
#' stray text from a column of numbers.
#'
#' @section Elements:
#' * `features`, `algorithm`, `normalization`, `fcv`: the four lines of the FINAL SELECTION.
#' * `learner`: the winner's name in [selfX-learners].
#' * `metrics`: the winner's MSE, RSE, RMSE, MAPE, MAE and R2 pooled over rows that it was not
#'   trained on.
#' * `leaderboard`: one row for each candidate and one for the training mean. It has the six
#'   metrics, the standard error of the RMSE over folds (`RMSE_se`), the RMSE on the training rows
#'   (`RMSE_train`), `status` (`"ok"`, or why it cannot win) and a `note` on the fit. `owa` is the
#'   learner's score on all its normalisations together. The winner comes first, and the others
#'   follow by that score. [selfx()] adds each candidate's `weight` in the model.
#' * `dead_times`: with `lags`, the rows after which each input acts on the target, or `NA` where
#'   no effect is clear.
#' * `history`: the decisions of [model.maintain()].
#' * `steps`: what [selfx()] did to the data, as sentences.
#' * `folds`, `fold_scheme`: each row's fold, and how the folds were made: `"random"`, `"grouped"`,
#'   `"blocked"`, `"forward"` or `"given"`. With forward folds, the earliest rows are never
#'   predicted and have `NA`. `fold_finding` names any copies or batches that were kept together.
#' * `rows`: the rows of the data that were used. `folds`, [fitted()] and [residuals()] have one
#'   value for each.
#'
#' The other elements are for selfX's own use.
#'
#' @param object A `selfx_model`.
#' @param newdata A table with the model's inputs, which are matched by name. Without it, the
#'   result is `fitted(object)`.
#' @param interval `"prediction"` adds an interval that holds the true value in the share `level` of
#'   new rows. It is conformal: its width is a quantile of the model's errors on held-out rows, so
#'   it assumes no distribution, only that the plant behaves as it did. [model.maintain()] keeps it
#'   up to date.
#' @param level The share of rows that the interval should hold.
#' @param type `"training"` for the final model's predictions of its own training rows, as for
#'   [lm()]. These flatter the model. `"cv"` gives each row's prediction from the fold that left it
#'   out, which shows the error to expect.
#' @param ... Not used.
#' @inheritParams modeling.owa
#' @return `predict()` gives a numeric vector with one value for each row of `newdata`. For a model
#'   from [modeling.owa()] it is `NA` where an input is missing or infinite. With an `interval` it
#'   gives a matrix with the columns `fit`, `lwr` and `upr`. `fitted()` and `residuals()` give
#'   numeric vectors.
#' @seealso [summary.selfx_model()], [plot.selfx_model()], [tidy.selfx_model()]
#' @name selfx_model
#' @examples
#' set.seed(1)
#' model <- modeling.owa(mtcars, c("hp", "wt"), "mpg", list(runLM = TRUE, runSVM = TRUE))
#' predict(model, mtcars[1:3, ])
#' sd(residuals(model))
#' sd(residuals(model, type = "cv"))
NULL

# A model keeps at most this many rows of its data, and as many of its errors.
kept_rows <- 3000

# Fits the members of a policy's `choice`, and keeps only what they use of the `design`. `...` adds
# or replaces elements.
new_selfx_model <- function(choice, sets, problem, design, ...) {
  used <- with_sources(design, member_columns(choice$members))
  members <- renumber_members(choice$members, used)
  if (length(used) < ncol(problem$cases$x)) problem$cases$x <- problem$cases$x[, used, drop = FALSE]
  members <- fit_members(members, problem, training_rows(problem)[[choice$split + 1]], choice$split)
  profiles <- choice$assessment$profiles
  profiles$inputs <- profiles$inputs[inputs_behind(design, used)]
  design <- prune_design(design, used)
  model <- c(
    list(features = design_columns(design), target = design$target$name),
    choice_record(choice, sets, problem$outcome), training_record(choice, members, problem),
    list(
      history = new_history(), design = design, outcome = problem$outcome, members = members,
      offset = 0, seed = problem$seed, profiles = profiles, kept = rows_to_keep(problem)
    )
  )
  added <- list(...)
  sealed(structure(replace(model, names(added), added), class = "selfx_model"))
}

choice_record <- function(choice, sets, outcome) {
  winner <- choice$candidates[1, ]
  list(
    algorithm = winner$family, normalization = winner$normalization,
    fcv = choice$assessment$best_fold, learner = winner$learner, label = winner$label,
    metrics = choice$assessment$pooled,
    leaderboard = as_leaderboard(choice$candidates, sets, outcome),
    standing = choice$candidates$standing, policy = choice$policy
  )
}

# What users read is in the order of their table, and the `errors` in the order of time.
training_record <- function(choice, members, problem) {
  cases <- problem$cases
  fitted <- predict_members(members, cases$x, problem$threads)
  predictions <- lapply(
    list(fitted = fitted, cv_fitted = choice$assessment$held_out), from_prediction, problem$outcome
  )
  errors <- (cases$y - predictions$cv_fitted)[!is.na(predictions$cv_fitted)]
  by_row <- c(list(folds = problem$folds$fold, rows = cases$rows, observed = cases$y), predictions)
  c(take_rows(by_row, order(cases$rows)), list(
    fold_scheme = problem$folds$scheme, fold_finding = problem$folds$finding,
    errors = errors[thin(length(errors), kept_rows)]
  ))
}

rows_to_keep <- function(problem) {
  cases <- problem$cases
  in_time <- problem$folds$scheme %in% c("blocked", "forward")
  n <- problem_rows(problem)
  rows <- if (in_time) utils::tail(seq_len(n), kept_rows) else thin(n, kept_rows)
  list(
    x = unname(cases$x[rows, , drop = FALSE]), y = cases$y[rows],
    folds = if (in_time) blocked_folds(length(rows)) else problem$folds$fold[rows],
    rows_depend = problem$folds$rows_depend, unseen = 0L,
    until = if (!is.null(cases$times)) max(cases$times)
  )
}

# The problem of the kept `rows`, in blocks of time or else in their own folds, merged into five.
kept_problem <- function(model, threads, rows = NULL) {
  kept <- model$kept
  folds <- if (is.null(rows)) {
    fold <- (match(kept$folds, unique(kept$folds)) - 1L) %% fold_count + 1L
    new_folds(fold, "given", rows_depend = kept$rows_depend)
  } else {
    new_folds(blocked_folds(length(rows)), "blocked")
  }
  cases <- if (is.null(rows)) kept[c("x", "y")] else take_rows(kept[c("x", "y")], rows)
  new_problem(cases, model$outcome, folds, model$seed, threads)
}

new_history <- function() {
  data.frame(
    batch = integer(), time = numeric(), rows = integer(), status = character(), rmse = numeric(),
    expected = numeric(), limit = numeric(), action = character(), reason = character()
  )
}

open_model <- function(model) {
  if (!inherits(model, "selfx_model")) abort_argument("model", "a selfx_model", model)
  open_saved(model)
}

# As the core gives them.
model_predictions <- function(model, x, threads) {
  predict_members(model$members, x, threads) + model$offset
}

# As users get them.
model_values <- function(model, x, threads) {
  from_prediction(model_predictions(model, x, threads), model$outcome)
}

warn_if_only_mean <- function(model) {
  if (model$learner == "mean") {
    warn_selfx(
      "baseline", "No learner predicts ", quote_names(model$target),
      " better than its mean does, so the ",
      "model is that mean. The inputs may say nothing about it, or the rows may be too few."
    )
  }
}
