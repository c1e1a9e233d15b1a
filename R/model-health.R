#' Check a model against new rows
#'
#' Says whether a model can still be trusted on a batch of new rows. It changes nothing;
#' [model.maintain()] acts on the same evidence.
#'
#' @section The status:
#' * `"degraded"`: the target is present, and the error is beyond what the model's held-out errors
#'   allow for a batch of this size (at the 0.1% level), and at least 40% above their RMSE.
#' * `"drift"`: the error is fine or unknown, but an input's mean has moved by more than half a
#'   standard deviation and beyond chance (0.2% over all inputs); or a quarter of the rows lie well
#'   outside the training range or have a new label; or a signal is stuck, has lost a quarter of its
#'   readings or seems to be in another unit.
#' * `"ok"` otherwise.
#'
#' Chance is measured on stretches of the training rows of about the batch's length, so a slow
#' signal may wander as it always did.
#'
#' @param model A [selfx_model].
#' @param newdata New rows with the model's inputs and, if it is known, the target.
#' @inheritParams modeling.owa
#' @return A list with `print` and `plot` methods:
#'   * `status`, and the `reasons` for it as sentences.
#'   * `inputs`: for each numeric input its `shift` and that shift's `limit` in standard deviations,
#'     whether it `moved`, and the share of rows `outside` its training range.
#'   * `outside`: the share of rows with any input outside that range.
#'   * `error`: the `rmse`, the `expected` one, its `limit`, the `bias` and the number of `rows`. It
#'     is `NULL` without the target.
#'   * `faults`: sentences on signals that are stuck, down or off scale.
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(purity ~ feed + temperature, plant[1:1400, ], "time", lags = 6, effort = "quick")
#' model.health(model, plant[2200:2400, ])
#' model.health(model, plant[2800:3000, ])
model.health <- function(model, newdata, threads = NULL) {
  check_given(c("model", "newdata"))
  model <- open_model(model)
  threads <- resolve_threads(threads)
  batch <- read_batch(model, newdata, threads)
  assess_health(model, batch, batch$labelled, inspect_batch(model, batch), threads)
}

# `judged` are the labelled rows whose error counts.
assess_health <- function(model, batch, judged, inspection, threads) {
  found <- inspection$drift
  inputs <- data.frame(
    variable = input_names(model$design)[batch$watched], shift = found$shift, limit = found$limit,
    moved = (abs(found$shift) > found$limit) %in% TRUE, outside = found$outside
  )
  predicted <- model_predictions(model, judged$x, threads)
  error <- error_check(model, judged$y, predicted)
  moved <- inputs$variable[inputs$moved]
  unseen <- unseen_labels(model$design, batch$inputs)
  unseen <- unseen[unseen > nrow(batch$inputs) / 4]
  drift <- c(
    if (length(unseen) > 0) {
      paste0("Labels that are new to the model: ", counts_by_name(unseen), ".")
    },
    if (length(moved) > 0) paste0("Moved from the training level: ", quote_names(moved), "."),
    if (found$far_outside > 0.25) {
      paste0(round(100 * found$any_outside), "% of the rows lie outside the training range.")
    },
    inspection$reasons
  )
  structure(class = "selfx_health", list(
    status = if (is_too_high(error)) "degraded" else if (length(drift) > 0) "drift" else "ok",
    reasons = c(describe_error(error, model$outcome), drift), inputs = inputs,
    outside = found$any_outside, error = error, faults = inspection$reasons,
    errors = judged$y - from_prediction(predicted, model$outcome), target = model$target
  ))
}

# The error of the `predicted` values against what the model's held-out errors allow, or NULL.
error_check <- function(model, y, predicted) {
  if (length(y) > 0) {
    found <- rust("error_check", list(
      loss = model$outcome$loss, target = as_target(y, model$outcome), predicted = predicted,
      target_profile = model$profiles$target, loss_profile = model$profiles$loss
    ))
    c(list(rmse = found$error), found[-1], rows = length(y))
  }
}

is_too_high <- function(error) {
  isTRUE(error$rmse > error$limit)
}

describe_error <- function(error, outcome) {
  if (is.null(error)) {
    return("No row has both the target and a prediction, so the error is unknown.")
  }
  paste0(
    "The ", error_name(outcome), " on ", count_of(error$rows, "row"), " is ",
    format_number(error$rmse), ", where ",
    format_number(error$expected), " is expected and up to ", format_number(error$limit),
    " is normal.",
    if (error$rmse > error$limit && abs(error$bias) > error$rmse / 2) {
      paste0(
        " The model reads ", format_number(abs(error$bias)), " too ",
        if (error$bias > 0) "low" else "high", " on average."
      )
    }
  )
}

#' @export
print.selfx_health <- function(x, ...) {
  say("The model of ", quote_names(x$target), ": ", x$status)
  for (reason in x$reasons) say("- ", reason, indent = 2)
  invisible(x)
}
