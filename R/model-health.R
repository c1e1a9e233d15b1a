#' Check a model against new rows
#'
#' Says whether a model can still be trusted on a batch of new rows. It changes nothing;
#' [model.maintain()] acts on the same evidence.
#'
#' @section The status:
#' * `"degraded"`: the error is beyond what the model's held-out errors allow for a batch of this
#'   size (at the 0.1% level), and at least 40% above their RMSE. From ten rows on, an error is also
#'   too high if it is twice that RMSE and 20% above the batch's own standard deviation, or if it is
#'   40% above that RMSE with a bias larger than the target's standard deviation in training.
#' * `"unknown"`: there is nothing to judge, since no running row has a value of any input.
#' * `"drift"`: the error is fine or unknown, but an input's mean or a label's share has moved by
#'   more than half a standard deviation and beyond chance (0.2% over all inputs); or a quarter of
#'   the rows lie well outside the training range, have a new label or are stale; or a signal is
#'   stuck, has lost a quarter of its readings or seems to be in another unit.
#' * `"ok"` otherwise.
#'
#' Chance is measured on stretches of the training rows of about the batch's length, so a slow
#' signal may wander as it always did. Rows that the model has learned from count towards the error
#' only if the batch has no others.
#'
#' @section Lines:
#' Up to 12 labels of `group` that run side by side, or that are an input, are lines. Each is judged
#' against its own training rows, and the status is that of the worst. Other groups are batches,
#' which follow each other, and whose clock may restart.
#'
#' @param model A [selfx_model].
#' @param newdata New rows with the model's inputs and, if it is known, the target.
#' @inheritParams modeling.owa
#' @param running For a model with a `batch`, the names of those that have not ended. Their target
#'   is not used. See [selfX-batches].
#' @return A list with `print` and `plot` methods:
#'   * `status`, and the `reasons` for it as sentences.
#'   * `inputs`: for each numeric input its `shift` and that shift's `limit` in standard deviations,
#'     whether it `moved`, and the share of rows `outside` its training range.
#'   * `outside`: the share of rows with any input outside that range.
#'   * `error`: the `rmse`, the `expected` one, its `limit`, the `bias` and the number of `rows`. It
#'     is the log loss for classes, and `NULL` without the target. With several lines, this and
#'     `inputs` show the worst.
#'   * `targets`: for several, the health of each. The other elements are then the worst's.
#'   * `faults`: sentences on signals that are stuck, down or off scale.
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(purity ~ feed + temperature, plant[1:1400, ], "time", lags = 6, effort = "quick")
#' model.health(model, plant[2200:2400, ])
#' model.health(model, plant[2800:3000, ])
model.health <- function(model, newdata, threads = NULL, running = NULL) {
  check_given(c("model", "newdata"))
  model <- open_model(model)
  threads <- resolve_threads(threads)
  if (has_targets(model)) {
    return(joint_health(said_once(lapply(model$models, model.health, newdata, threads, running))))
  }
  bands <- bands_of(model)
  incoming <- read_for_bands(bands, newdata, threads, running = running)
  health_of_bands(bands, Map(bands, incoming, f = function(band, rows) {
    assess_health(band, rows, rows$new, inspect_incoming(band, rows), threads)
  }))
}

# The worst of several `healths`, with the reasons of all. Those that only some have start with
# their `labels`.
worst_health <- function(healths, labels) {
  rank <- match(pluck(healths, "status", ""), c("degraded", "drift", "ok", "unknown"))
  health <- healths[[which.min(rank)]]
  reasons <- lapply(healths, `[[`, "reasons")
  shared <- Reduce(intersect, reasons)
  specific <- Map(labels, reasons, f = function(label, own) {
    paste0(label, ": ", setdiff(own, shared), recycle0 = TRUE)
  })
  replace(health, "reasons", list(c(unlist(specific, use.names = FALSE), shared)))
}

joint_health <- function(targets) {
  health <- worst_health(targets, paste0("`", names(targets), "`"))
  replace(health, c("target", "targets"), list(names(targets), targets))
}

# Any model but a forecast has one band.
health_of_bands <- function(bands, healths) {
  if (length(bands) == 1) {
    return(healths[[1]])
  }
  labels <- paste("At", vapply(bands, function(band) describe_band(band_of(band)), ""))
  worst_health(rev(healths), rev(labels))
}

# For each of the `bands` of a model, what read_incoming() gives, and its labelled rows that are
# `new`. Only the nearest band can tell those, since the others meet a row at any of their leads.
read_for_bands <- function(bands, newdata, threads, ...) {
  incoming <- said_once(lapply(bands, read_incoming, newdata, threads, ...))
  new <- new_rows(bands[[1]], incoming[[1]])
  Map(incoming, seq_along(bands), f = function(rows, band) {
    labelled <- rows$labelled
    c(rows, list(new = if (band == 1) new else take_rows(labelled, labelled$rows %in% new$rows)))
  })
}

# The labelled rows of the batch that the model has not seen.
new_rows <- function(model, incoming) {
  rows <- incoming$labelled
  features <- model$design$features
  # These depend on how much history comes with a row.
  is_open_ended <- features$kind == "known mean" | feature_is(features, "cycles") > 0
  telling <- function(cases) {
    if (any(is_open_ended)) cases$x <- cases$x[, !is_open_ended, drop = FALSE]
    cases
  }
  are_new <- is_new(telling(rows), telling(model$kept), isTRUE(model$design$time$in_seconds))
  take_rows(rows, if (is.null(model$design$batch)) are_new else new_in_batches(are_new, rows$place))
}

stray_share <- 0.005

assess_health <- function(model, incoming, new, inspection, threads) {
  judged <- if (length(new$y) > 0) new else incoming$labelled
  predicted <- model_predictions(model, judged$x, threads, judged$groups)
  rows <- split(seq_along(judged$y), line_numbers(model, judged$groups, length(judged$y)))
  checks <- Map(as.integer(names(rows)), unname(rows), f = function(line, places) {
    error <- error_check(model, take_rows(judged, places), take_cells(predicted, places), line)
    list(
      error = error,
      reason = on_line(describe_error(error, model$outcome, model$design), model, line)
    )
  })
  errors <- lapply(checks, `[[`, "error")
  worst <- which.max(pluck(errors, "rmse", 0) / pluck(errors, "limit", 0))
  error <- if (length(worst) > 0) errors[[worst]]
  drift <- c(describe_drift(model, incoming, inspection$lines), inspection$reasons)
  blank <- is.null(error) && all(is.na(incoming$inputs[, measured_inputs(model$design)]))
  # A stray row is named, but it is no drift of the plant.
  is_stray <- sum(inspection$faulty) <= stray_share * length(inspection$faulty) ||
    (sum(inspection$faulty) == 1 && length(inspection$faulty) >= 20)
  drifts <- length(setdiff(drift, if (is_stray) inspection$reasons)) > 0
  status <- c(degraded = is_too_high(error), unknown = blank, drift = drifts, ok = TRUE)
  outside <- vapply(inspection$lines, function(line) line$drift$any_outside * line$rows, 0)
  structure(class = "selfx_health", list(
    status = names(which(status))[1],
    reasons = c(
      if (is.null(error)) "No row has both the target and a prediction, so the error is unknown.",
      if (length(judged$y) < length(incoming$labelled$y) / 2) {
        paste0(
          "Left out ", count_of(length(incoming$labelled$y) - length(judged$y), "row"),
          " whose values or times the model has already learned from."
        )
      },
      pluck(checks, "reason", ""), if (blank) describe_blank(model$design), drift
    ),
    inputs = drift_table(model$design, inspection$lines),
    outside = sum(outside) / nrow(incoming$inputs), error = error, faults = inspection$reasons,
    errors = if (!has_classes(model$outcome)) judged$y - predicted[, 1], target = model$target
  ))
}

describe_blank <- function(design) {
  if (is_end_quality(design)) {
    "No batch has ended yet."
  } else {
    "No running row has a value of any input."
  }
}

# For each numeric input, its drift on the one of the `lines` where that is greatest.
drift_table <- function(design, lines) {
  variable <- input_names(design)[inputs_with(design, "reading")]
  unknown <- rep(NA_real_, length(variable))
  drifts <- lapply(lines, function(line) line$drift[c("shift", "limit", "outside")])
  drifts <- c(drifts, list(list(shift = unknown, limit = unknown, outside = unknown)))
  all <- do.call(rbind, lapply(drifts, function(drift) data.frame(variable, drift)))
  all <- all[order(-abs(all$shift) / all$limit), ]
  all <- all[match(variable, all$variable), ]
  moved <- (abs(all$shift) > all$limit) %in% TRUE
  data.frame(all[1:3], moved, outside = all$outside, row.names = NULL)
}

# A few odd rows are no drift. New labels, late laboratory values and rows far outside the training
# range are reported once they pass this share of the batch.
drift_share <- 0.25

# Rows of a new class are reported beyond this number and share, since a few may be typing errors.
most_stray_classes <- c(rows = 2, share = 0.05)

describe_drift <- function(model, incoming, lines) {
  design <- model$design
  names <- input_names(design)
  most_odd_rows <- drift_share * nrow(incoming$inputs)
  unseen <- unseen_labels(design, incoming$inputs)
  unseen <- unseen[unseen > most_odd_rows]
  most_unknown <- max(
    most_stray_classes[["rows"]], most_stray_classes[["share"]] * sum(!is.na(incoming$y))
  )
  by_line <- lapply(lines, function(line) {
    drift <- line$drift
    moved <- names[inputs_with(design, "reading")][which(abs(drift$shift) > drift$limit)]
    shares <- unique(names[design$features$input[monitored_flags(design)][drift$shares_moved == 1]])
    on_line(model = model, line = line$line, c(
      if (length(moved) > 0) paste0("Moved from the training level: ", quote_names(moved), "."),
      if (length(shares) > 0) paste0("The labels' shares have moved in ", quote_names(shares), "."),
      if (drift$far_outside > drift_share) {
        paste0(round(100 * drift$any_outside), "% of the rows lie outside the training range.")
      }
    ))
  })
  c(
    if (length(unseen) > 0) {
      paste0("Labels that are new to the model: ", counts_by_name(unseen), ".")
    },
    if (incoming$unknown > most_unknown) {
      paste0(count_of(incoming$unknown, "row"), " are of a class that is new to the model.")
    },
    unlist(by_line), if (incoming$stale > most_odd_rows) describe_stale(incoming$stale, design)
  )
}

# The error of what was `predicted` for the `cases`, against what the held-out errors of a `line`,
# or of all, allow.
error_check <- function(model, cases, predicted, line = 0) {
  profiles <- profiles_of(model, line)
  check <- rust("error_check", list(
    loss = model$outcome$loss, target = as_target(cases, model$outcome), predicted = predicted,
    target_profile = profiles$target, loss_profile = profiles$loss
  ))
  c(list(rmse = check$error), check[-1], rows = length(cases$y))
}

is_too_high <- function(error) {
  isTRUE(error$rmse > error$limit)
}

describe_error <- function(error, outcome, design) {
  paste0(
    "The ", error_words(outcome), " on ", count_of_cases(error$rows, design), " is ",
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
