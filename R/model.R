#' A chosen model
#'
#' What [selfx()] and [modeling.owa()] return. It is a plain list, so [saveRDS()] keeps it whole,
#' and every later version of selfX reads it.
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
#'   from [modeling.owa()] it is `NA` where an input is missing or infinite.
#'   With an `interval` it gives a matrix with the columns `fit`, `lwr` and `upr`.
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

# A model keeps at most this many rows of its data, and as many of its errors.
kept_rows <- 3000

# `members` are the fitted learners whose weighted sum is the prediction from `problem$x`, which
# `design` makes from a table. `problem$inputs` holds the design's inputs on the training rows.
new_selfx_model <- function(problem, leaderboard, design, members, cv_fitted, fcv, ...) {
  in_time <- problem$fold_scheme %in% c("blocked", "forward")
  n <- length(problem$y)
  kept <- if (in_time) utils::tail(seq_len(n), kept_rows) else thin(n, kept_rows)
  errors <- (problem$y - cv_fitted)[!is.na(cv_fitted)]
  # What users read is in the order of their table, and the rest in the order of time.
  listed <- order(problem$rows)
  model <- list(
    features = design_columns(design),
    algorithm = leaderboard$family[1],
    normalization = leaderboard$normalization[1],
    fcv = fcv,
    learner = leaderboard$learner[1],
    metrics = score_predictions(problem, cv_fitted, pooled = TRUE)[[1]]$overall,
    leaderboard = leaderboard,
    folds = problem$folds[listed],
    fold_scheme = problem$fold_scheme,
    fold_finding = problem$fold_finding,
    target = problem$target,
    rows = problem$rows[listed],
    table_rows = problem$table_rows,
    observed = problem$y[listed],
    fitted = predict_members(members, problem$x, problem$threads)[listed],
    cv_fitted = cv_fitted[listed],
    history = new_history(),
    design = design,
    members = members,
    offset = 0,
    recipe = lapply(members, `[`, c("task", "output", "weight")),
    seed = problem$seed,
    errors = errors[thin(length(errors), kept_rows)],
    usual = list(
      inputs = describe_signals(problem$inputs %||% problem$x, problem$threads),
      target = describe_signals(problem$y)[[1]], squared_error = describe_signals(errors^2)[[1]]
    ),
    kept = list(
      x = unname(problem$x[kept, , drop = FALSE]), y = problem$y[kept],
      folds = if (in_time) blocked_folds(length(kept)) else problem$folds[kept],
      unseen = 0L, until = problem$until
    ),
    format_version = format_version
  )
  structure(c(model, list(...)), class = "selfx_model")
}

model_predictions <- function(model, x, threads) {
  predict_members(model$members, x, threads) + model$offset
}

is_number <- function(x) {
  rlang::is_scalar_double(x) && is.finite(x)
}

#' @rdname selfx_model
#' @export
predict.selfx_model <- function(object, newdata = NULL, interval = "none", level = 0.9, ...,
                                threads = NULL) {
  check_no_dots(...)
  check_choice(interval, "interval", c("none", "prediction"))
  fit <- if (is.null(newdata)) stats::fitted(object) else predict_table(object, newdata, threads)
  if (interval == "none") {
    return(fit)
  }
  object <- open_saved(object, list(errors = is.double))
  width <- conformal_width(object$errors, check_number(level, "level", 0, 1))
  cbind(fit = fit, lwr = fit - width, upr = fit + width)
}

predict_table <- function(model, newdata, threads) {
  model <- open_saved(model, list(
    features = is_names, members = is.list, design = is_design, offset = is_number
  ))
  table <- as_table(newdata, "newdata")
  threads <- threads_for(nrow(table), threads)
  made <- design_matrix(model$design, table, threads)
  if (length(c(made$rows, made$idle)) == 0 && nrow(table) > 0 && uses_history(model$design)) {
    warn_selfx("history", "No row of `newdata` can be predicted. ", history_needed(model$design))
  }
  if (!model$design$strict) report_guesses(model$design, made)
  predictions <- rep(NA_real_, nrow(table))
  predictions[made$rows] <- model_predictions(model, made$x, threads)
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

# A new error is one more among those on held-out rows, so its rank among them is uniform.
conformal_width <- function(errors, level) {
  rank <- max(1, ceiling((length(errors) + 1) * level - 1e-9))
  if (rank > length(errors)) {
    warn_selfx(
      "interval", "The model has ", count_of(length(errors), "held-out error"), ", too few for a ",
      "`level` of ", level, ", so the interval has no bounds."
    )
    return(Inf)
  }
  sort(abs(errors), partial = rank)[rank]
}

#' @rdname selfx_model
#' @export
fitted.selfx_model <- function(object, type = "training", ...) {
  check_no_dots(...)
  object <- open_saved(
    object, list(fitted = is.double, cv_fitted = is.double, observed = is.double)
  )
  if (check_choice(type, "type", c("training", "cv")) == "cv") object$cv_fitted else object$fitted
}

#' @rdname selfx_model
#' @export
residuals.selfx_model <- function(object, type = "training", ...) {
  object$observed - stats::fitted(object, type, ...)
}
