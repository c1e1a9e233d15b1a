#' A chosen model
#'
#' What [modeling.owa()] returns. It is a plain list, so [saveRDS()] keeps it whole, and every later
#' version of selfX reads it.
#'
#' @section Elements:
#' * `features`, `algorithm`, `normalization`, `fcv`: the four lines of the FINAL SELECTION.
#' * `learner`: the winner's name in [selfX-learners].
#' * `metrics`: the winner's MSE, RSE, RMSE, MAPE, MAE and R2 on rows that it was not trained on.
#' * `leaderboard`: one row for each candidate and one for the training mean. It has the six
#'   metrics, the standard error of the RMSE over folds (`RMSE_se`), the RMSE on the training rows
#'   (`RMSE_train`), `status` (`"ok"`, or why it cannot win) and a `note` on the fit. `owa` is the
#'   learner's score on all its normalisations together. The winner comes first, and the others
#'   follow by that score.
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
#' @return `predict()` gives a numeric vector with one value for each row of `newdata`, which is
#'   `NA` where an input is missing or infinite. `fitted()` and `residuals()` give numeric vectors.
#' @seealso [summary.selfx_model()], [plot.selfx_model()], [tidy.selfx_model()]
#' @name selfx_model
#' @examples
#' set.seed(1)
#' model <- modeling.owa(mtcars, c("hp", "wt"), "mpg", list(runLM = TRUE, runSVM = TRUE))
#' predict(model, mtcars[1:3, ])
#' sd(residuals(model))
#' sd(residuals(model, type = "cv"))
NULL

# `members` are the fitted learners whose weighted sum is the prediction from `problem$x`.
new_selfx_model <- function(problem, leaderboard, members, fcv, cv_fitted, ...) {
  model <- list(
    features = colnames(problem$x),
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
    members = members,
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
  check_saved(object, list(features = is_names, members = is.list))
  x <- numeric_matrix(as_table(newdata, "newdata"), object$features, "newdata")
  rows <- predictable_rows(x)
  threads <- threads_for(nrow(x), threads)
  predicted <- predict_members(object$members, x[rows, , drop = FALSE], threads)
  replace(rep(NA_real_, nrow(x)), rows, predicted)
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
