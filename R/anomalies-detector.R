#' Monitor live data for anomalies
#'
#' `anomaly.detector()` learns what is normal from reference rows, by the calibrated method of
#' [unsupervised.anomalies.detection.owa()]. `predict()` judges the rows that follow those seen so
#' far, and `update()` returns the detector moved past them.
#'
#' Chunks of any size give the same result as one pass, and episodes keep their numbers. The
#' detector's size does not grow with the rows that it has seen, and [saveRDS()] keeps it whole.
#'
#' Sentinels, totals, dropouts and a start-up are left out of the reference, and the detector's
#' `$audit` lists them. New rows are not repaired: see [selfX-tables].
#'
#' @section Accepting a change:
#' A signal that has left the reference's normal is alarmed or `shifted` until it returns. If the
#' change is wanted, give the rows since the change to `update(normal = TRUE)`. Their levels, noise,
#' gaps and resting values are then normal too, as the reference's stay. Each signal remembers the
#' last level that was accepted. With `mode`, 30 rows of a new label teach the detector that mode.
#'
#' @section Rows that come late or twice:
#' With `time`, rows are put in order, and a row that is sent twice counts once. `update()` skips
#' rows from before the last that it saw. `predict()` judges those as a run of their own, and gives
#' them no `episode`. After a gap of over 15 usual steps a new run starts, in which only the repeats
#' of a stuck reading still count. If later rows go on from before such a gap, its stamp was a stray
#' one, and the detector goes back.
#'
#' @section Lines and totalizers:
#' If the labels of `mode` take turns row by row, they are lines side by side, and each is monitored
#' against its own past. A totalizer is monitored by its increase in one step.
#'
#' @section Batches:
#' With `batch`, the detector learns the normal path of each signal through a batch, and sets its
#' limits for whole batches. See [selfX-batches], and [anomaly.batches()] for the verdicts.
#'
#' @param reference A table of normal operation.
#' @inheritParams unsupervised.anomalies.detection.owa
#' @param orness See [owa()].
#' @param batch,phase The names of the columns that hold each row's batch, and its step of the
#'   recipe.
#' @return `anomaly.detector()` and `update()` give a `selfx_detector`. `predict()` gives a table
#'   like that of [unsupervised.anomalies.detection.owa()].
#' @seealso [summary.selfx_detector()], [anomaly.episodes()], [anomaly.explain()]
#' @export
#' @examples
#' sensors <- c("feed", "steam", "temperature", "pressure")
#' detector <- anomaly.detector(plant[1:800, ], sensors, time = "time")
#' for (day in split(plant[801:1100, ], rep(1:3, each = 100))) {
#'   print(sum(predict(detector, day)$anomaly))
#'   detector <- update(detector, day)
#' }
#' detector
anomaly.detector <- function(reference, varsINPUT = NULL, threshold = 1.5, orness = 0.9,
                             threads = NULL, mode = NULL, time = NULL, follow = TRUE,
                             repairs = "auto", na = NULL, format = NULL, tz = NULL,
                             batch = NULL, phase = NULL) {
  check_given("reference")
  table <- as_table(reference, "reference")
  repairs <- new_repairs(repairs, na, table)
  arguments <- check_detector_arguments(
    table, threshold, orness, mode, time, follow, repairs, "reference"
  )
  arguments$clock <- learn_conversion(table, arguments$time, format, tz, "instants")
  table <- with_times(table, arguments$clock)
  threads <- resolve_threads(threads)
  arguments$batch <- column_name(table, batch, "batch", "reference")
  arguments$phase <- column_name(table, phase, "phase", "reference")
  if (!is.null(batch)) {
    return(fit_batch_detector(table, varsINPUT, arguments, threads))
  }
  if (!is.null(phase)) {
    abort_selfx("argument", "`phase` names the step of a batch, so it needs `batch`.")
  }
  signals <- read_signals(table, varsINPUT, arguments, detector_rules, threads, arg = "reference")
  rows <- check_reference(NULL, nrow(table))
  fit_detector(table, signals, rows, TRUE, arguments, threads, primed = TRUE)$detector
}

#' @rdname anomaly.detector
#' @param object A `selfx_detector`.
#' @param newdata The next rows. Columns are matched by name.
#' @param ... Not used.
#' @export
predict.selfx_detector <- function(object, newdata, ..., threads = NULL) {
  check_no_dots(...)
  check_given("newdata")
  object <- open_saved(object)
  table <- with_times(as_table(newdata, "newdata"), object$clock)
  object <- without_stray_rows(object, table)
  x <- live_matrix(object, table)
  warn_of_empty_rows(x)
  if (is.null(object$time)) warn_if_out_of_order(table)
  input <- read_stream(object, table, x)
  warn_of_new_modes(object, table, input)
  if (length(input$late_rows) > 0) {
    note(
      "The detector has already moved past the time of ", count_of(length(input$late_rows), "row"),
      ". Such rows are scored as a separate run, and get no episode number."
    )
  }
  score_table(object, newdata, table, input, threads)
}

#' @rdname anomaly.detector
#' @param normal Whether to learn that these rows are normal.
#' @export
update.selfx_detector <- function(object, newdata, ..., normal = FALSE, threads = NULL) {
  check_no_dots(...)
  check_given("newdata")
  object <- open_saved(object)
  table <- with_times(as_table(newdata, "newdata"), object$clock)
  object <- without_stray_rows(object, table)
  x <- live_matrix(object, table)
  if (is.null(object$time)) warn_if_out_of_order(table)
  if (check_flag(normal, "normal")) object <- with_new_modes(object, table, x, threads)
  input <- read_stream(object, table, x)
  warn_of_new_modes(object, table, input)
  if (normal && length(input$late_rows) > 0) {
    object$core <- core_after_accepting(object, input$late_stream)
  }
  updated <- advanced(object, input, x, threads, normal)
  jump <- updated$time$jump
  if (isTRUE(jump$from >= max(object$time$last, -Inf)) && jump$rows <= most_stray_rows && !normal) {
    earlier <- which(input$times <= jump$from)
    if (length(earlier) > 0) {
      x <- x[earlier, , drop = FALSE]
      object <- advanced(object, read_stream(object, table[earlier, , drop = FALSE], x), x, threads)
    }
    object$time$jump <- NULL
    updated$time$jump$before <- unclass(object)[intersect(moving_parts, names(object))]
  }
  # Rows that were accepted as normal must never be undone.
  if (normal && !is.null(jump)) updated$time$jump$before <- NULL
  sealed(updated)
}

# The parts of a detector that change as it moves past rows.
moving_parts <- c("core", "time", "totalizers", "rows_seen")

advanced <- function(detector, input, x, threads, accept = FALSE) {
  detector$core <- advanced_core(detector, input$stream, threads, accept)
  detector$rows_seen <- detector$rows_seen + length(input$rows)
  moved_past(detector, input, x)
}

# The core that has accepted a `stream` of earlier rows, and is still where it was in time.
core_after_accepting <- function(detector, stream) {
  args <- list(core = detector$core, stream = stream, scoring = scoring_of(detector))
  rust("accept_earlier", args, threads_for(nrow(stream$x), NULL), "Scoring rows")
}

# The detector that has learned each unknown mode with enough rows in the table, late ones included.
with_new_modes <- function(detector, table, x, threads) {
  rewound <- detector
  if (!is.null(rewound$time)) rewound$time$last <- -Inf
  input <- read_stream(rewound, table, x)
  labels <- unknown_modes(detector, table, input)
  if (is.null(labels)) {
    return(detector)
  }
  for (label in learn_levels(labels)) {
    rows <- which(match_levels(labels, label) == 1)
    if (length(rows) >= least_mode_rows && length(detector$mode$levels) < most_modes) {
      args <- list(core = detector$core, stream = input$stream, rows = rows)
      detector$core <- rust("add_mode", args, resolve_threads(threads), "Learning limits")
      detector$mode$levels <- c(detector$mode$levels, label)
    }
  }
  detector
}
