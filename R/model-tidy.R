#' A model as data frames
#'
#' @param x A [selfx_model].
#' @param data The table that the model was fitted on, whose columns are then kept.
#' @param newdata Another table to predict.
#' @param ... Not used.
#' @inheritParams predict.selfx_model
#' @return `tidy()` gives the leaderboard, and `glance()` one row on the winner. `augment()` adds
#'   `.fitted` and `.status` to a table, `.resid` if it holds the target, and `.lower` and `.upper`
#'   with an `interval`. Classes get a `.prob_` column each in place of `.resid`.
#'   For the training rows it also adds `.fold` and the out-of-fold prediction
#'   `.cv_fitted`.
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
augment.selfx_model <- function(x, data = NULL, newdata = NULL, ..., interval = "none",
                                level = 0.9, horizon = NULL) {
  check_no_dots(...)
  x <- at_horizon(open_model(x), horizon, !is.null(newdata %||% data))
  level <- check_interval(interval, level, x$outcome)
  given <- newdata %||% data
  table <- if (!is.null(given)) as_table(given)
  observed <- if (is.null(table)) x$observed else design_target(x$design, table)$y
  served <- serve(x, table, NULL, level)
  added <- list(.fitted = as_response(served$fit, x$outcome))
  if (has_classes(x$outcome)) {
    added[paste0(".prob_", x$outcome$labels)] <- as.data.frame(served$fit)
  } else if (!is.null(observed)) {
    added$.resid <- observed - added$.fitted
  }
  held_out <- as_response(x$cv_fitted, x$outcome)
  if (is.null(table)) {
    given <- stats::setNames(data.frame(from_target(observed, x$outcome)), x$target)
    added <- c(added, list(.fold = x$folds, .cv_fitted = held_out))
  } else if (is.null(newdata) && is.null(horizon) && nrow(table) == x$table_rows &&
               identical(observed[x$rows], x$observed)) {
    place <- match(seq_len(nrow(table)), x$rows)
    added <- c(added, list(.fold = x$folds[place], .cv_fitted = held_out[place]))
  }
  if (!is.null(level)) {
    added[c(".lower", ".upper")] <- list(served$interval[, 1], served$interval[, 2])
  }
  add_columns(given, c(added, list(.status = served$status)))
}

add_columns <- function(data, columns) {
  if (is.matrix(data)) data <- as.data.frame(data)
  for (name in names(columns)) data[[name]] <- columns[[name]]
  data
}

#' @export
tidy.selfx_health <- function(x, ...) {
  if (is.null(x$targets)) x$inputs else stack_targets(lapply(x$targets, tidy))
}
