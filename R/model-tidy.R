#' A model as data frames
#'
#' @param x A [selfx_model].
#' @param data The table that the model was fitted on, whose columns are then kept.
#' @param newdata Another table to predict.
#' @param ... Not used.
#' @return `tidy()` gives the leaderboard, and `glance()` one row on the winner. `augment()` adds
#'   `.fitted` to a table, and `.resid` if it holds the target. For the training rows it also adds
#'   `.fold` and the out-of-fold prediction `.cv_fitted`.
#' @export
#' @examples
#' set.seed(1)
#' model <- modeling.owa(mtcars, c("hp", "wt"), "mpg", list(runLM = TRUE), quiet = TRUE)
#' glance(model)
#' head(augment(model, mtcars))
tidy.selfx_model <- function(x, ...) {
  x <- open_model(x)
  x$leaderboard
}

#' @rdname tidy.selfx_model
#' @export
glance.selfx_model <- function(x, ...) {
  x <- open_model(x)
  data.frame(
    x[c("algorithm", "learner", "normalization")], as.list(x$metrics),
    stats::setNames(list(baseline_error(x)), paste0("baseline_", error_name(x$outcome))),
    fold_scheme = x$fold_scheme,
    n_features = length(x$features), nobs = length(x$observed)
  )
}

#' @rdname tidy.selfx_model
#' @export
augment.selfx_model <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  x <- open_model(x)
  if (is.null(data) && is.null(newdata)) {
    observed <- stats::setNames(data.frame(x$observed), x$target)
    return(add_columns(observed, training_columns(x)))
  }
  table <- as_table(newdata %||% data)
  observed <- design_target(x$design, table)$y
  added <- list(.fitted = stats::predict(x, table))
  if (!is.null(observed)) added$.resid <- observed - added$.fitted
  if (is.null(newdata) && nrow(table) == x$table_rows && identical(observed[x$rows], x$observed)) {
    place <- match(seq_len(nrow(table)), x$rows)
    added <- c(added, lapply(training_columns(x)[c(".fold", ".cv_fitted")], `[`, place))
  }
  add_columns(newdata %||% data, added)
}

training_columns <- function(model) {
  list(
    .fitted = model$fitted, .resid = model$observed - model$fitted,
    .fold = model$folds, .cv_fitted = model$cv_fitted
  )
}

add_columns <- function(data, columns) {
  if (is.matrix(data)) data <- as.data.frame(data)
  for (name in names(columns)) data[[name]] <- columns[[name]]
  data
}
