# Fits a detector, and runs it over a stream (see anomalies-stream.R).

# The `threshold` at which the limits are as they were learned.
neutral_threshold <- 1.5
# The fewest rows that a detector learns from, and the fewest values that one signal needs.
least_reference_rows <- 10
least_signal_values <- 5
# The search for relations holds a covariance for every pair of signals.
most_signals <- 3000

# A detector. Its parts are:
# * `variables` and `readers`: the signals' names, and how new rows of each are read.
# * `threshold`, `orness` and `follow`: the user's arguments.
# * `reference_rows` and `rows_seen`: the numbers of rows that it learned from, and has seen since.
# * `clock`, `time` and `mode`, if those were given: see learn_conversion(), learn_time() and
#   learn_modes().
# * `totalizers`, if there are any: which `signals` they are, and their `state`.
# * `audit` and `core`, once it is fitted: what was left out of the reference, and the limits and
#   the state, which core/src/anomaly/detector.rs saves.
new_detector <- function(readers, arguments, reference_rows, time, mode, totalizers) {
  parts <- list(
    variables = names(readers), threshold = arguments$threshold, orness = arguments$orness,
    follow = check_flag(arguments$follow, "follow"), reference_rows = reference_rows, rows_seen = 0,
    readers = without_codes(readers), clock = arguments$clock, time = time, mode = mode,
    totalizers = if (length(totalizers) > 0) list(signals = match(totalizers, names(readers)))
  )
  structure(Filter(Negate(is.null), parts), class = "selfx_detector")
}

check_detector_arguments <- function(table, threshold, orness, mode, time, follow, repairs,
                                     arg = "data") {
  list(
    threshold = check_number(threshold, "threshold", 0.01, 1000), orness = check_orness(orness),
    follow = follow, mode = column_name(table, mode, "mode", arg),
    time = column_name(table, time, "time", arg), repairs = repairs
  )
}

# The argument `reference` as ascending row numbers of a table with `n` rows.
check_reference <- function(reference, n) {
  if (is.logical(reference) && length(reference) == n && !anyNA(reference)) {
    reference <- which(reference)
  }
  rows <- reference %||% seq_len(n)
  if (!is.numeric(rows) || !isTRUE(all(rows >= 1 & rows <= n & rows == round(rows)))) {
    rule <- paste0("row numbers from 1 to ", n, ", or TRUE or FALSE for each row")
    abort_argument("reference", rule, reference)
  }
  if (is.null(reference)) check_enough_rows(n, least_reference_rows, "learning what is normal")
  if (is.unsorted(rows, strictly = TRUE)) rows <- sort(unique(rows))
  if (length(rows) < least_reference_rows) {
    abort_selfx(
      "rows", "`reference` must hold at least ", least_reference_rows, " rows. It holds ",
      length(rows), "."
    )
  }
  as.integer(rows)
}

# Returns the `detector` for these `rows` of a table, and the table's unrepaired `input` to it.
# `signals` is read_signals()'s result. Rows that are not `trusted` may hold faults. A `primed`
# detector has moved past the table.
fit_detector <- function(table, signals, rows, trusted, arguments, threads, primed = FALSE) {
  repaired <- values_matrix(signals$columns, nrow(table))
  check_column_limit(ncol(repaired), most_signals, "the calibrated method")
  check_some_signal(repaired, rows)
  if (trusted) check_magnitudes(if (primed) repaired else repaired[rows, , drop = FALSE])
  arg <- if (primed) "reference" else "data"
  time <- if (!is.null(arguments$time)) learn_time(table, arguments$time, rows, arg)
  mode <- if (!is.null(arguments$mode)) {
    in_order <- if (is.null(time)) rows else rows[order(row_times(table, time, arg)[rows])]
    learn_modes(table, arguments$mode, in_order, arg)
  }
  is_totalizer <- signals$audit$kind == "totalizer" & signals$audit$action == "convert"
  totalizers <- intersect(signals$audit$column[is_totalizer], names(signals$readers))
  detector <- new_detector(signals$readers, arguments, length(rows), time, mode, totalizers)
  if (is.null(arguments$time)) warn_if_out_of_order(table)
  was_repaired <- nrow(signals$audit) > 0
  unrepaired <- if (was_repaired) live_matrix(detector, table) else repaired
  input <- read_stream(detector, table, unrepaired, arg)
  warn_of_new_modes(detector, table, input)

  stream <- input$stream
  if (was_repaired) {
    stream$x <- repaired[input$rows, , drop = FALSE]
    stream <- with_rates(stream, detector)$stream
  }
  reference <- list(
    rows = if (is_as_given(input)) rows else which(input$rows %in% input$source[rows]),
    trusted = trusted, robust = are_robust(signals, arguments$repairs),
    day = if (!is.null(detector$time$zone)) 86400 / detector$time$step
  )
  args <- list(
    stream = stream, reference = reference, scoring = scoring_of(detector), primed = primed,
    lines = if (isTRUE(mode$side_by_side)) length(mode$levels) else 0
  )
  fit <- rust("fit_detector", args, threads, "Learning limits")

  # In rows that are not trusted, excursions are the anomalies that the user is looking for.
  excursions <- if (trusted) excursion_findings(fit$excursions, detector$variables, input$rows)
  audit <- rbind(signals$audit, bind_findings(excursions))
  tell_findings(audit, if (primed) "detector$audit" else "attr(result, \"audit\")")
  detector$audit <- discreet_audit(as_audit(audit, table), detector$variables)
  detector$core <- fit$core
  if (primed) detector <- moved_past(detector, input, unrepaired)
  list(detector = sealed(detector), input = input)
}

# Whether the stream of an `input` has all rows of its table, in their order.
is_as_given <- function(input) {
  is.null(input$source) || identical(input$rows, seq_along(input$source))
}

# `table_rows` has the table's row for each row of the stream.
excursion_findings <- function(excursions, signals, table_rows) {
  Map(excursions, signals, f = function(excursion, signal) {
    rows <- sort(table_rows[excursion$rows])
    if (length(rows) > 0) new_finding("excursion", signal, rows, "missing")
  })
}

# Whether each signal's excursions are left out of the reference. They are not once the user has
# chosen what becomes of them, or has kept a sentinel.
are_robust <- function(signals, repairs) {
  audit <- repairs$audit
  is_kept <- audit$kind == "sentinel" & audit$action == "keep"
  settled <- audit$column[audit$kind == "excursion" | is_kept]
  repairs$mode != "none" & !names(signals$columns) %in% settled
}

check_some_signal <- function(x, rows) {
  has_values <- function(j, rows) sum(is_usable(x[rows, j])) >= least_signal_values
  # The first rows nearly always settle it, which spares a pass over a long table.
  first_rows <- utils::head(rows, 100)
  is_known <- function(j) has_values(j, first_rows) || has_values(j, rows)
  known <- vapply(seq_len(ncol(x)), is_known, TRUE)
  if (!any(known)) {
    abort_selfx("missing", "No signal has ", least_signal_values, " values to learn from.")
  }
  if (!all(known)) {
    warn_selfx(
      "missing", "The detector ignores ", quote_names(colnames(x)[!known]), ", because it needs ",
      least_signal_values, " values of a signal to learn from."
    )
  }
}

# The labels of the stream's rows whose mode the detector does not know, and NA for the others.
unknown_modes <- function(detector, table, input) {
  if (any(input$stream$modes == 0)) {
    labels <- as_labels(take_column(table, detector$mode$column))[input$rows]
    replace(labels, input$stream$modes > 0, NA)
  }
}

warn_of_new_modes <- function(detector, table, input) {
  labels <- unknown_modes(detector, table, input)
  labels <- labels[!is.na(labels)]
  if (length(labels) > 0) {
    warn_selfx(
      "mode", "The detector has not learned ", enumerate(quote_text(unique(labels))), " in ",
      quote_names(detector$mode$column), " (", count_of(length(labels), "row"), "), so it used ",
      "the nearest mode that it knows. To teach it a mode, give at least ", least_mode_rows,
      " rows of that mode to update(normal = TRUE)."
    )
  }
}

# The detector that remembers the time and the readings of each line's last row in its `input`.
moved_past <- function(detector, input, x) {
  detector$totalizers <- input$totalizers
  time <- detector$time
  if (is.null(time) || length(input$rows) == 0) {
    return(detector)
  }
  time$jump <- next_jump(time, input$times[input$rows])
  lines <- lines_of(input$stream, detector)
  last <- if (length(lines) == 1) length(input$rows) else which(!duplicated(lines, fromLast = TRUE))
  lines <- unique(lines, fromLast = TRUE)
  time$last[lines] <- input$times[input$rows[last]]
  time$last[is.na(time$last)] <- -Inf
  time$row[lines] <- row_checksums(x, input$rows[last])
  replace(detector, "time", list(time))
}

scoring_of <- function(detector) {
  list(
    limit_factor = detector$threshold / neutral_threshold, orness = detector$orness,
    follow = detector$follow
  )
}

# The detector's `core` after the rows of a `stream`. With `accept`, it learns that they are normal.
advanced_core <- function(detector, stream, threads, accept) {
  args <- list(
    core = detector$core, stream = stream, scoring = scoring_of(detector), accept = accept
  )
  rust("advance_detector", args, threads_for(nrow(stream$x), threads), "Scoring rows")
}

# The verdicts on the rows of a `stream`. `trace` adds each signal's details.
score_stream <- function(detector, stream, threads, trace) {
  args <- list(core = detector$core, stream = stream, scoring = scoring_of(detector), trace = trace)
  rust("score_stream", args, threads_for(nrow(stream$x), threads), "Scoring rows")
}

# The verdicts on the late rows of an `input`, as a separate run that makes no episode, and then on
# the new ones.
score_input <- function(detector, input, threads, trace = FALSE) {
  new <- score_stream(detector, input$stream, threads, trace)
  if (is.null(input$late_stream)) {
    return(new)
  }
  late <- score_stream(detector, input$late_stream, threads, trace)
  late$episode[] <- 0L
  join <- function(a, b) {
    if (is.list(a)) Map(join, a, b) else if (is.matrix(a)) rbind(a, b) else c(a, b)
  }
  join(late, new)
}
