#' How certain the coefficients of a linear model are
#'
#' For a model from `selfx(learners = "lm")`, these give what they give for [lm()] on the repaired
#' table, with the same names and contrasts. As there, rows with a gap are left out, and `anova()`
#' adds the terms in turn or compares several models.
#'
#' They assume that the rows' errors are independent. If the rows are a series or come in batches,
#' the intervals are too narrow, and a warning says so. A model with lags has none, and neither has
#' one with more than 1,000 coefficients or one that has been maintained.
#'
#' @param object A [selfx_model] of one target. Of several, take one from `model$models`.
#' @param parm The names or the numbers of the coefficients. The default is all.
#' @param level The confidence level.
#' @param ... For `anova()`, further models of the same rows to compare with.
#' @return A matrix of covariances, a matrix of intervals, and a table of class `anova`.
#' @seealso [coef.selfx_model()]
#' @name selfx_inference
#' @examples
#' model <- selfx(mpg ~ wt * factor(am), mtcars, learners = "lm")
#' confint(model)
#' anova(model)
NULL

# The least squares of a model (see fit-least-squares.R), after saying what limits them.
least_squares <- function(object) {
  model <- open_model(object)
  if (has_targets(model)) {
    abort_selfx("type", "The model has several targets. Take one of them from `model$models`.")
  }
  if (nrow(model$history) > 0) {
    abort_selfx(
      "type", "The model has been maintained, so it is no longer the least squares of one table. ",
      "Fit it again on all the rows."
    )
  }
  fit <- model$least_squares
  if (is.null(fit)) {
    abort_selfx(
      "type", "Only a model that this version of selfx() fitted with `learners = \"lm\"` has ",
      "standard errors, and only without lags and with at most 1,000 coefficients. For the ",
      "uncertainty of a prediction, use `interval` in predict()."
    )
  }
  if (fit$left_out > 0) {
    note(
      "Left out ", count_of(fit$left_out, "row"), " with a gap, as lm() does. The model itself ",
      "filled them, so coef() differs a little."
    )
  }
  if (isTRUE(model$kept$rows_depend) || !is.null(c(model$design$group, model$design$units))) {
    warn_selfx(
      "dependence", "The rows are a series or come in groups. These formulas take them for ",
      "independent, so the standard errors and p-values may be far too small."
    )
  }
  fit
}

#' @rdname selfx_inference
#' @export
vcov.selfx_model <- function(object, ...) {
  least_squares(object)$covariances
}

#' @rdname selfx_inference
#' @export
confint.selfx_model <- function(object, parm = NULL, level = 0.95, ...) {
  check_no_dots(...)
  tail <- (1 - check_number(level, "level", 0, 1)) / 2
  fit <- least_squares(object)
  names <- names(fit$coefficients)
  chosen <- if (is.character(parm)) match(parm, names) else seq_along(names)[parm %||% TRUE]
  if (anyNA(chosen)) abort_argument("parm", paste("among", quote_names(names)), parm)
  errors <- sqrt(diag(fit$covariances))[chosen]
  ends <- fit$coefficients[chosen] + errors %o% stats::qt(c(tail, 1 - tail), fit$freedom)
  percents <- format(100 * c(tail, 1 - tail), trim = TRUE, scientific = FALSE, digits = 3)
  `colnames<-`(ends, paste(percents, "%"))
}

#' @rdname selfx_inference
#' @export
anova.selfx_model <- function(object, ...) {
  if (!is.null(...names())) check_no_dots(...)
  models <- list(object, ...)
  tables <- said_once(lapply(models, function(model) least_squares(model)$anova))
  if (length(models) == 1) tables[[1]] else compare_least_squares(tables, models)
}

compare_least_squares <- function(tables, models) {
  sizes <- vapply(tables, function(table) c(sum(table$Df), sum(table$`Sum Sq`)), numeric(2))
  if (!isTRUE(all.equal(c(sizes), rep(sizes[, 1], length(tables))))) {
    abort_selfx("rows", "The models must have been fitted to the same target in the same rows.")
  }
  freedom <- vapply(tables, function(table) utils::tail(table$Df, 1), 0)
  squares <- vapply(tables, function(table) utils::tail(table$`Sum Sq`, 1), 0)
  table <- data.frame(
    Res.Df = freedom, RSS = squares, Df = c(NA, -diff(freedom)),
    `Sum of Sq` = c(NA, -diff(squares)), check.names = FALSE,
    row.names = as.character(seq_along(models))
  )
  largest <- which.min(freedom)
  table <- stats::stat.anova(
    table, "F", squares[largest] / freedom[largest], freedom[largest], sizes[1, 1] + 1
  )
  formulas <- vapply(models, function(model) deparse1(stats::formula(model)), "")
  heading <- paste0("Model ", seq_along(models), ": ", formulas, collapse = "\n")
  structure(
    table, heading = c("Analysis of Variance Table\n", heading), class = c("anova", "data.frame")
  )
}
