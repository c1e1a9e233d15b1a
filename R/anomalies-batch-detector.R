# A detector of batches. Beside the parts of any detector (see new_detector()) it has its `batch`
# (see anomalies-batch-rows.R), the rows of the `reference` batches that it has kept, and those of
# the `open` ones, which may go on. The core keeps no state, and scores an open batch from its
# start.

least_reference_batches <- 8
least_batch_rows <- 4
# So many batches stay open, the latest first.
most_open_batches <- 200

fit_batch_detector <- function(table, names, arguments, threads) {
  if (!is.null(arguments$mode)) {
    abort_selfx(
      "argument", "`mode` cannot be given with `batch`. Make one detector for each recipe."
    )
  }
  signals <- read_signals(table, names, arguments, reference_rules, threads, arg = "reference")
  x <- values_matrix(signals$columns, nrow(table))
  check_column_limit(ncol(x), most_signals, "a detector of batches")
  check_some_signal(x, seq_len(nrow(x)))
  check_magnitudes(x)
  time <- if (!is.null(arguments$time)) learn_batch_time(table, arguments)
  detector <- new_detector(signals$readers, arguments, 0, time, NULL, NULL)
  detector$batch <- list(column = arguments$batch, phase_column = arguments$phase)
  class(detector) <- c("selfx_batch_detector", class(detector))
  rows <- read_batch_rows(detector, table, x, "reference")
  rows$name[signals$dropped$rows] <- NA
  odd <- if (arguments$repairs$mode == "auto") odd_batch_findings(detector, rows, threads)
  rows$name[unlist(odd$rows[odd$action == "drop"])] <- NA
  # A value that was only in doubt has been kept, and the normal path shows where it belongs.
  is_doubt <- signals$audit$kind == "sentinel" & signals$audit$action == "keep"
  audit <- rbind(signals$audit[!is_doubt, ], odd)
  detector <- learn_batches(detector, rows, threads)
  tell_findings(audit, "detector$audit")
  detector$audit <- discreet_audit(as_audit(audit, table), detector$variables)
  sealed(detector)
}

# As learn_time(), with the step within a batch.
learn_batch_time <- function(table, arguments) {
  names <- label_codes(take_column(table, arguments$batch))
  table <- take_columns(table, arguments$time) |> take_rows(!is.na(names)) |> list2DF()
  time <- learn_time(table, arguments$time, seq_len(nrow(table)), "reference")
  records <- lapply(split(row_times(table, time, "reference"), names[!is.na(names)]), sort)
  steps <- unlist(lapply(records, diff))
  if (!any(steps > 0)) {
    abort_selfx(
      "time", quote_names(arguments$time),
      " never changes within a batch, so it cannot put its rows in order."
    )
  }
  time$step <- stats::median(steps[steps > 0])
  time$origin <- if (is.null(time$zone)) {
    shared_origin(vapply(records, min, 0), vapply(records, max, 0), time$step)
  }
  time[!names(time) %in% c("last", "row")]
}

# The `detector` with the `phases` of the `rows`, and those rows `arranged` for it.
with_phases <- function(detector, rows) {
  detector$batch[c("phases", "shortest", "longest")] <- NULL
  arranged <- arranged_rows(rows, detector)
  count <- length(arranged$core$starts)
  rows_each <- stats::median(tabulate(arranged$batch))
  if (count < least_reference_batches || rows_each < least_batch_rows) {
    abort_selfx(
      c("batch", "rows"), "Learning what is normal needs at least ", least_reference_batches,
      " good batches of ", least_batch_rows, " rows each. ", quote_names(detector$batch$column),
      " names ", count, ", of about ", count_of(round(rows_each), "row"), " each."
    )
  }
  check_one_start_each(rows, arranged, detector)
  if (!is.null(detector$batch$phase_column)) {
    visits <- visits_of(rows$phase[arranged$order], arranged$batch)
    detector$batch$phases <- check_phases(
      learn_phases(visits, arranged$batch), length(arranged$order) / count, detector
    )
    arranged$core$phases <- phase_numbers(visits, detector$batch$phases)
  }
  list(detector = detector, arranged = arranged)
}

check_phases <- function(phases, usual_rows, detector) {
  if (length(phases$label) == 0 || length(phases$label) > usual_rows / 2) {
    abort_selfx(
      c("phase", "column"),
      "`phase` must name the step of the recipe, which lasts for several rows. ",
      quote_names(detector$batch$phase_column), " has ", count_of(length(phases$label), "step"),
      " in batches of about ",
      count_of(round(usual_rows), "row"), "."
    )
  }
  phases
}

# A batch may have so many times twice, as in core/src/serve/timeline.rs.
stray_ties <- 2

# Two batches of one name, each with its own clock, would be shuffled into one.
check_one_start_each <- function(rows, arranged, detector) {
  order <- arranged$order
  tied <- which(diff(rows$time[order]) == 0 & diff(arranged$batch) == 0 & abs(diff(order)) > 1)
  tied <- tied[tabulate(arranged$batch[tied])[arranged$batch[tied]] > stray_ties]
  if (length(tied) > 0) {
    abort_time_in_batch(
      enumerate(order[tied[1] + 0:1]), detector$time$column, detector$batch$column
    )
  }
}

odd_batch_findings <- function(detector, rows, threads) {
  learned <- with_phases(detector, rows)
  arranged <- learned$arranged
  odd <- rust("odd_batches", list(rows = arranged$core), threads, "Checking the batches")$odd
  spare <- length(arranged$core$starts) - least_reference_batches
  bind_findings(lapply(seq_along(odd), function(k) {
    own <- which(arranged$batch[arranged$place] == odd[[k]]$batch)
    vote <- anomaly_methods$batch$votes[odd[[k]]$vote]
    what <- if (odd[[k]]$tag == 0) {
      "its duration"
    } else {
      paste0(quote_names(detector$variables[odd[[k]]$tag]), " (", vote, ")")
    }
    new_finding(
      "batch", NA, own, if (k <= spare) "drop" else "warn", label = rows$name[own[1]], what = what
    )
  }))
}

# The `detector` that has learned from the good batches in the `rows`.
learn_batches <- function(detector, rows, threads) {
  learned <- with_phases(detector, rows)
  detector <- learned$detector
  arranged <- learned$arranged
  fit <- rust("fit_batch_detector", list(rows = arranged$core), threads, "Learning limits")
  ends <- arranged$core$ages[!duplicated(arranged$batch, fromLast = TRUE)]
  detector$batch[c("shortest", "longest", "count")] <- list(min(ends), max(ends), length(ends))
  detector[c("core", "reference_rows")] <- list(fit$core, length(arranged$order))
  is_kept <- arranged$batch %in% fit$kept
  detector$reference <- take_rows(rows, arranged$order[is_kept])
  detector$reference$name <- as.character(arranged$batch[is_kept])
  detector
}

#' @export
predict.selfx_batch_detector <- function(object, newdata, ..., threads = NULL) {
  check_no_dots(...)
  check_given("newdata")
  object <- open_saved(object)
  table <- with_times(as_table(newdata, "newdata"), object$clock)
  read <- read_with_open_batches(object, table)
  warn_of_empty_rows(read$rows$x[read$new, , drop = FALSE])
  verdicts <- score_batches(object, read, threads)
  outside <- which(is.na(verdicts$score))
  if (length(outside) > 0) {
    note(
      "Did not judge ", count_of(length(outside), "row"), " without a ",
      quote_names(object$batch$column), "."
    )
    verdicts$votes[outside, ] <- verdicts$score[outside] <- verdicts$variable[outside] <- 0L
  }
  anomaly_table(newdata, table, object$variables, verdicts, object)
}

#' @export
update.selfx_batch_detector <- function(object, newdata, ..., normal = FALSE, threads = NULL) {
  check_no_dots(...)
  check_given("newdata")
  object <- open_saved(object)
  table <- with_times(as_table(newdata, "newdata"), object$clock)
  read <- read_with_open_batches(object, table)
  arranged <- read$arranged
  numbers <- arranged$batch[arranged$place]
  is_first_copy <- seq_along(numbers) %in% arranged$order
  object$rows_seen <- object$rows_seen + sum(is_first_copy[read$new])
  if (check_flag(normal, "normal")) {
    accepted <- which(is_first_copy & numbers %in% numbers[read$new])
    rows <- replace(take_rows(read$rows, accepted), "name", list(paste("new", numbers[accepted])))
    object <- learn_batches(object, joined_rows(object$reference, rows), resolve_threads(threads))
  }
  latest <- unique(rev(numbers[!is.na(numbers) & !duplicated(read$rows$name, fromLast = TRUE)]))
  is_open <- is_first_copy & numbers %in% utils::head(latest, most_open_batches)
  object$open <- take_rows(read$rows, is_open)
  sealed(object)
}
