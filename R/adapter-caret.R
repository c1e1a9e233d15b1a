#' selfX in caret and DALEX
#'
#' `selfx_caret()` is a model definition for `caret::train()`, whose one parameter is the `effort`.
#' Other arguments of `train()` go to [selfx()], and an `effort` there is the only one tried.
#' Pass `x` and `y`, not a formula, to keep labels and gaps as they are. With `classProbs = TRUE`,
#' caret itself refuses class labels that are not valid R names, such as `"0"` or `"off spec"`.
#'
#' `DALEX::explain()` takes a [selfx_model] of one target, and without `data` uses the rows that the
#' model keeps. Give it `y` too for `model_parts()` and the residuals. DALEX changes single rows,
#' which then have no history, so a model with lags predicts such a row as if its inputs had held
#' still. [model.explain()] explains lags and batches as they were.
#'
#' @return A list, for the `method` of `train()`.
#' @seealso [selfx_auto()] for tidymodels.
#' @export
#' @examplesIf rlang::is_installed("caret")
#' set.seed(1)
#' control <- caret::trainControl("cv", 2)
#' suppressMessages(
#'   caret::train(mtcars[2:6], mtcars$mpg, selfx_caret(), tuneLength = 1, trControl = control)
#' )
selfx_caret <- function() {
  list(
    label = "selfX", library = "selfX", type = c("Regression", "Classification"),
    parameters = data.frame(parameter = "effort", class = "character", label = "Effort"),
    # A greater effort is seldom worse, so the default grid has no use for the slowest.
    grid = function(x, y, len = 2, search = "grid") {
      data.frame(effort = effort_of_train(parent.frame()) %||% efforts[seq_len(min(len, 2))])
    },
    fit = fit_for_caret,
    predict = function(modelFit, newdata, ...) stats::predict(modelFit, newdata),
    prob = function(modelFit, newdata, ...) {
      as.data.frame(stats::predict(modelFit, newdata, type = "prob"))
    },
    varImp = function(object, ...) {
      ranked <- model.importance(object)
      data.frame(Overall = ranked$importance, row.names = ranked$variable)
    },
    predictors = function(x, ...) x$features, levels = function(x) x$outcome$labels,
    sort = function(x) x[order(match(x$effort, efforts)), , drop = FALSE]
  )
}

# train() hands its further arguments to the fit, but not to the grid, which it calls from `frame`.
effort_of_train <- function(frame) {
  given <- if (exists("...", frame, inherits = FALSE)) eval(quote(list(...)), frame)[["effort"]]
  if (!is.null(given)) check_effort(given)
}

# An `effort` among the arguments of train() is in the grid already.
fit_for_caret <- function(x, y, wts, param, lev, last, classProbs, ..., effort = NULL) {
  table <- as.data.frame(x)
  table$.outcome <- y
  selfx(
    .outcome ~ ., table, effort = as.character(param$effort), weights = wts,
    mode = if (is.factor(y)) "classification" else "regression", ...
  )
}

#' @exportS3Method DALEX::model_info
model_info.selfx_model <- function(model, is_multiclass = FALSE, ...) { # nolint: object_name.
  classes <- length(open_saved(model)$outcome$labels)
  type <- if (classes == 0) "regression" else if (classes == 2) "classification" else "multiclass"
  structure(
    class = "model_info",
    list(package = "selfX", ver = format(utils::packageVersion("selfX")), type = type)
  )
}

# DALEX shuffles columns on purpose, so its rows are often outside the data.
#' @exportS3Method DALEX::yhat
yhat.selfx_model <- function(X.model, newdata, ...) { # nolint: object_name.
  if (has_targets(X.model)) {
    abort_selfx("type", "Explain one target at a time, from `model$models`.")
  }
  model <- open_saved(X.model)
  predicted <- suppressMessages(
    suppressWarnings(predict_for_dalex(model, as_table(newdata, "newdata")), "selfx_warning")
  )
  chosen <- attr(X.model, "predict_function_target_column") %||% if (NCOL(predicted) == 2) 2
  if (is.null(chosen)) predicted else predicted[, chosen]
}

# Numbers, or the probabilities of classes. A row without a history is predicted as held steady.
predict_for_dalex <- function(model, table) {
  as_given <- function() serve(model, table, NULL, quiet = TRUE)$fit
  if (!uses_history(model$design) || !is.null(model$design$batch)) {
    return(as_given())
  }
  threads <- resolve_threads(NULL)
  steady <- serve_steady(steady_model(model, threads), table, threads, FALSE)$value
  steady <- from_prediction(steady, model$outcome)
  predicted <- tryCatch(as_given(), selfx_error_time = function(cause) steady)
  replace(predicted, is.na(predicted), steady[is.na(predicted)])
}
