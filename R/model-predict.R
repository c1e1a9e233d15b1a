# A model's predictions: of new rows, and of its own.

#' @rdname selfx_model
#' @export
predict.selfx_model <- function(object, newdata = NULL, interval = "none", level = 0.9, ...,
                                threads = NULL) {
  check_no_dots(...)
  object <- open_saved(object)
  check_choice(interval, "interval", c("none", "prediction"))
  fit <- if (is.null(newdata)) stats::fitted(object) else predict_table(object, newdata, threads)
  if (interval == "none") {
    return(fit)
  }
  width <- conformal_width(object$errors, check_number(level, "level", 0, 1))
  cbind(fit = fit, lwr = fit - width, upr = fit + width)
}

predict_table <- function(model, newdata, threads) {
  table <- as_table(newdata, "newdata")
  threads <- threads_for(nrow(table), threads)
  made <- design_matrix(model$design, table, threads)
  if (length(c(made$rows, made$idle)) == 0 && nrow(table) > 0 && uses_history(model$design)) {
    warn_selfx("history", "No row of `newdata` can be predicted. ", history_needed(model$design))
  }
  if (model$design$fills_gaps) report_guesses(model$design, made)
  predictions <- rep(NA_real_, nrow(table))
  predictions[made$rows] <- model_values(model, made$x, threads)
  if (length(made$idle) > 0) {
    note("Took ", count_of(length(made$idle), "row"), " for a shutdown, like those in training.")
    predictions[made$idle] <- model$design$shutdown$level
  }
  predictions
}

report_guesses <- function(design, made) {
  inputs <- made$inputs
  for (text in made$repairs$text) {
    if (made$repairs$usual) note(text) else warn_selfx("repaired", text)
  }
  for (text in describe_respelled(made$respelled)) note(text)
  unseen <- unseen_labels(design, inputs)
  if (any(unseen > 0)) {
    note(
      "Took labels that the model has not seen for typical ones in ", counts_by_name(unseen), "."
    )
  }
  blind <- if (anyNA(inputs) && !uses_history(design)) which(rowSums(!is.na(inputs)) == 0)
  if (length(blind) > 0) {
    warn_selfx(
      "missing", "No input has a value in ", count_of(length(blind), "row"), ", such as row ",
      blind[1], ". The prediction there is only a typical value."
    )
  }
}

conformal_width <- function(errors, level) {
  width <- rust("half_width", list(errors = errors, level = level))$value
  if (is.infinite(width)) {
    warn_selfx(
      "interval", "The model has ", count_of(length(errors), "held-out error"), ", too few for a ",
      "`level` of ", level, ", so the interval has no bounds."
    )
  }
  width
}

#' @rdname selfx_model
#' @export
fitted.selfx_model <- function(object, type = "training", ...) {
  check_no_dots(...)
  object <- open_saved(object)
  if (check_choice(type, "type", c("training", "cv")) == "cv") object$cv_fitted else object$fitted
}

#' @rdname selfx_model
#' @export
residuals.selfx_model <- function(object, type = "training", ...) {
  open_saved(object)$observed - stats::fitted(object, type, ...)
}
