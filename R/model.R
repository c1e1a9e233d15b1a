#' A chosen model
#'
#' What [selfx()] and [modeling.owa()] return. It is a plain list, so [saveRDS()] keeps it whole, and
#' every later version of selfX reads it. It holds the target of every training row and the inputs of
#' up to 3,000, so share it only with those who may see the data.
#'
#' @section Elements:
#' * `features`, `algorithm`, `normalization`, `fcv`: the four lines of the FINAL SELECTION.
#' * `learner`: the winner's name in [selfX-learners].
#' * `metrics`: the winner's MSE, RSE, RMSE, MAPE, MAE and R2 on rows that it was not trained on.
#' * `leaderboard`: one row for each candidate and one for the training mean. It has the six
#'   metrics, the standard error of the RMSE over folds (`RMSE_se`), the RMSE on the training rows
#'   (`RMSE_train`), `status` (`"ok"`, or why it cannot win) and a `note` on the fit. `owa` is the
#'   learner's score on all its normalisations together. The winner comes first, and the others
#'   follow by that score. [selfx()] adds each candidate's `weight` in the model.
#' * `steps`: what [selfx()] did to the data, as sentences.
#' * `folds`, `fold_scheme`: each row's fold, and how the folds were made.
#' * `rows`: the rows of the data that were used. `folds`, [fitted()] and [residuals()] have one
#'   value for each.
#'
#' The other elements are for selfX's own use.
#'
#' @param object A `selfx_model`.
#' @param newdata A table with the model's inputs, which are matched by name. Without it, the
#'   result is `fitted(object)`.
#' @param type `"training"` for the final model's predictions of its own training rows, as for
#'   [lm()]. These flatter the model. `"cv"` gives each row's prediction from the fold that left it
#'   out, which shows the error to expect.
#' @param ... Not used.
#' @inheritParams modeling.owa
#' @return `predict()` gives a numeric vector with one value for each row of `newdata`. For a model
#'   from [modeling.owa()] it is `NA` where an input is missing or infinite.
#'   `fitted()` and `residuals()` give numeric vectors.
#' @seealso [summary.selfx_model()], [plot.selfx_model()], [tidy.selfx_model()]
#' @name selfx_model
#' @examples
#' set.seed(1)
#' model <- modeling.owa(mtcars, c("hp", "wt"), "mpg", list(runLM = TRUE, runSVM = TRUE))
#' predict(model, mtcars[1:3, ])
#' sd(residuals(model))
#' sd(residuals(model, type = "cv"))
NULL

# A model keeps at most this many rows of its data.
kept_rows <- 3000

# `members` are the fitted learners whose weighted sum is the prediction from `problem$x`, which
# `design` makes from a table.
new_selfx_model <- function(problem, leaderboard, design, members, cv_fitted, fcv, ...) {
  n <- length(problem$y)
  kept <- if (problem$rows_depend) utils::tail(seq_len(n), kept_rows) else thin(n, kept_rows)
  model <- list(
    features = design_columns(design),
    algorithm = leaderboard$family[1],
    normalization = leaderboard$normalization[1],
    fcv = fcv,
    learner = leaderboard$learner[1],
    metrics = unlist(leaderboard[1, metric_names]),
    leaderboard = leaderboard,
    folds = problem$folds,
    fold_scheme = problem$fold_scheme,
    target = problem$target,
    rows = problem$rows,
    table_rows = problem$table_rows,
    observed = problem$y,
    fitted = predict_members(members, problem$x, problem$threads),
    cv_fitted = cv_fitted,
    design = design,
    members = members,
    seed = problem$seed,
    kept = list(
      x = unname(problem$x[kept, , drop = FALSE]), y = problem$y[kept],
      folds = if (problem$rows_depend) blocked_folds(length(kept)) else problem$folds[kept]
    ),
    format_version = format_version
  )
  structure(c(model, list(...)), class = "selfx_model")
}

#' @rdname selfx_model
#' @export
predict.selfx_model <- function(object, newdata = NULL, ..., threads = NULL) {
  check_no_dots(...)
  if (is.null(newdata)) {
    return(stats::fitted(object))
  }
  check_saved(object, list(features = is_names, members = is.list, design = is_design))
  table <- as_table(newdata, "newdata")
  threads <- threads_for(nrow(table), threads)
  made <- design_matrix(object$design, table, threads)
  replace(rep(NA_real_, nrow(table)), made$rows, predict_members(object$members, made$x, threads))
}

# The matrix `x`, the target `y` and the positions of the `rows` of `table` that have both.
labelled_rows <- function(model, table, threads, needed) {
  y <- design_target(model$design, table)
  if (is.null(y)) find_columns(table, all.vars(model$design$target$call), "newdata")
  made <- design_matrix(model$design, table, threads)
  known <- !is.na(y[made$rows])
  check_enough_rows(sum(known), needed, "this, each with the target")
  list(x = made$x[known, , drop = FALSE], y = y[made$rows[known]], rows = made$rows[known])
}

#' @rdname selfx_model
#' @export
fitted.selfx_model <- function(object, type = "training", ...) {
  check_no_dots(...)
  check_saved(object, list(fitted = is.double, cv_fitted = is.double, observed = is.double))
  if (check_choice(type, "type", c("training", "cv")) == "cv") object$cv_fitted else object$fitted
}

#' @rdname selfx_model
#' @export
residuals.selfx_model <- function(object, type = "training", ...) {
  object$observed - stats::fitted(object, type, ...)
}
