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
  errors <- batch$labelled$y - model_predictions(model, batch$labelled$x, threads)
  assess_health(model, batch, errors, find_faults(model, batch)$reasons)
}

assess_health <- function(model, batch, errors, faults) {
  inputs <- input_drift(batch)
  error <- error_check(model, errors)
  moved <- inputs$table$variable[inputs$table$moved]
  degraded <- isTRUE(error$rmse > error$limit)
  unseen <- unseen_labels(model$design, batch$inputs)
  unseen <- unseen[unseen > nrow(batch$inputs) / 4]
  drift <- c(
    if (length(unseen) > 0) {
      paste0("Labels that are new to the model: ", counts_by_name(unseen), ".")
    },
    if (length(moved) > 0) paste0("Moved from the training level: ", quote_names(moved), "."),
    if (inputs$far_outside > 0.25) {
      paste0(round(100 * inputs$outside), "% of the rows lie outside the training range.")
    },
    faults
  )
  structure(class = "selfx_health", list(
    status = if (degraded) "degraded" else if (length(drift) > 0) "drift" else "ok",
    reasons = c(describe_error(error), drift), inputs = inputs$table, outside = inputs$outside,
    error = error, faults = faults, errors = errors, target = model$target
  ))
}

# The standard deviation of the mean of `rows` rows of a signal, and its degrees of freedom.
mean_spread <- function(usual, rows) {
  sizes <- 2^(seq_along(usual$wander) - 1)
  k <- findInterval(rows, sizes)
  # A long memory may go on past the longest block, so the spread keeps falling at its last pace.
  pace <- if (k > 2) min(max(log2(usual$wander[k - 2] / usual$wander[k]) / 2, 0), 0.5) else 0.5
  spread <- max(
    usual$wander[k] * (sizes[k] / rows)^pace, usual$wander[1] / sqrt(rows), na.rm = TRUE
  )
  list(sd = spread * sqrt(1 + rows / usual$rows), df = max(usual$rows %/% sizes[k] - 1, 1))
}

input_drift <- function(batch) {
  inputs <- seq_along(batch$watched)
  beyond <- function(margin) {
    matrix(nrow = nrow(batch$signals), vapply(inputs, function(j) {
      ends <- range(batch$usual[[j]]$quantiles)
      (abs(batch$signals[, j] - mean(ends)) > (0.5 + margin) * diff(ends)) %in% TRUE
    }, logical(nrow(batch$signals))))
  }
  shifts <- vapply(inputs, FUN.VALUE = numeric(2), function(j) {
    values <- stats::na.omit(batch$signals[, j])
    usual <- batch$usual[[j]]
    spread <- mean_spread(usual, max(length(values), 1))
    limit <- stats::qt(1 - 0.001 / length(inputs), spread$df) * spread$sd
    c(mean(values) - usual$mean, limit) / usual$wander[1]
  })
  limit <- pmax(shifts[2, ], 0.5)
  outside <- beyond(1e-9)
  # Some of many rows and inputs pass the old extremes by chance.
  margin <- 0.1 + 5 / min(pluck(batch$usual, "rows", 0L), Inf)
  list(
    table = data.frame(
      variable = batch$names[inputs], shift = shifts[1, ], limit,
      moved = (abs(shifts[1, ]) > limit) %in% TRUE, outside = colMeans(outside)
    ),
    outside = mean(rowSums(outside) > 0), far_outside = mean(rowSums(beyond(margin)) > 0)
  )
}

# The mean squared error is taken to be a scaled chi-squared, with the spread that it had before.
error_check <- function(model, errors) {
  if (length(errors) > 0) {
    usual <- model$usual$squared_error
    degrees <- function(sd) min(2 * (usual$mean / sd)^2, 1e6, na.rm = TRUE)
    ratio <- stats::qf(
      0.999, degrees(mean_spread(usual, length(errors))$sd),
      degrees(usual$wander[1] / sqrt(usual$rows))
    )
    rounding <- 1e-6 * model$usual$target$wander[1]
    list(
      rmse = sqrt(mean(errors^2)), expected = sqrt(usual$mean),
      limit = sqrt(usual$mean) * max(sqrt(ratio), 1.4) + rounding, bias = mean(errors),
      rows = length(errors)
    )
  }
}

describe_error <- function(error) {
  if (is.null(error)) {
    return("No row has both the target and a prediction, so the error is unknown.")
  }
  paste0(
    "The RMSE on ", count_of(error$rows, "row"), " is ", format_number(error$rmse), ", where ",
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
