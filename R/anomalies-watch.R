# Fits a detector, and runs it over a stream (see anomalies-stream.R).

detector_settings <- function(detector) {
  list(leniency = detector$threshold / 1.5, orness = detector$orness, follow = detector$follow)
}

# The `detector` for these `rows` of a table, and the table's stream as it was `read`, with nothing
# repaired. `signals` is read_signals()'s result, and `settings` are the user's arguments. Rows that
# are not `trusted` may hold faults. A `primed` detector has moved past the rows.
new_detector <- function(table, signals, rows, trusted, settings, threads, primed = FALSE) {
  x <- values_matrix(signals$columns, nrow(table))
  check_column_limit(ncol(x), 3000, "the calibrated method")
  check_some_signal(x, rows)
  if (trusted) check_magnitudes(if (primed) x else x[rows, , drop = FALSE])
  arg <- if (primed) "reference" else "data"
  detector <- list(
    variables = colnames(x), threshold = settings$threshold, orness = settings$orness,
    follow = check_flag(settings$follow, "follow"), reference_rows = length(rows), rows_seen = 0,
    readers = lapply(signals$readers, function(reader) reader[names(reader) != "codes"]),
    clock = settings$clock,
    time = if (!is.null(settings$time)) learn_row_clock(table, settings$time, rows, arg),
    mode = if (!is.null(settings$mode)) learn_modes(table, settings$mode, rows, arg)
  )
  if (is.null(settings$time)) warn_if_out_of_order(table)
  watched <- if (nrow(signals$audit) > 0) live_matrix(detector, table) else x
  read <- read_stream(detector, table, watched, arg)
  warn_of_new_modes(detector, table, read)
  repaired <- if (nrow(signals$audit) > 0) x[read$rows, , drop = FALSE] else read$stream$x
  args <- list(
    stream = replace(read$stream, "x", list(repaired)),
    robust = are_robust(signals, settings$repairs),
    reference = if (is.null(read$source)) rows else which(read$rows %in% read$source[rows]),
    trusted = trusted, day = if (!is.null(detector$time$zone)) 86400 / detector$time$step,
    settings = detector_settings(detector), primed = primed
  )
  found <- rust("fit_detector", args, threads, "Learning limits")
  # Without a trusted reference, excursions are what is looked for, and no finding.
  excursions <- if (trusted) Map(found$excursions, colnames(x), f = function(own, name) {
    if (length(own$rows) > 0) new_finding("excursion", name, sort(read$rows[own$rows]), "missing")
  })
  audit <- rbind(signals$audit, bind_findings(excursions))
  tell_findings(audit, if (primed) "detector$audit" else "attr(result, \"audit\")")
  detector$audit <- discreet_audit(as_audit(audit, table), colnames(x))
  detector$core <- found$core
  detector <- structure(Filter(Negate(is.null), detector), class = "selfx_detector")
  if (primed) detector <- moved_past(detector, read, watched)
  list(detector = sealed(detector), read = read)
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
  known <- vapply(seq_len(ncol(x)), function(j) {
    sum(is_usable(x[utils::head(rows, 100), j])) >= 5 || sum(is_usable(x[rows, j])) >= 5
  }, TRUE)
  if (!any(known)) abort_selfx("missing", "No signal has five values to learn from.")
  if (!all(known)) {
    warn_selfx(
      "missing", "Not watched, for lack of values to learn from: ",
      quote_names(colnames(x)[!known]), "."
    )
  }
}

# The labels of the stream's rows whose mode the detector does not know, and NA for the others.
new_modes <- function(detector, table, read) {
  if (any(read$stream$modes == 0)) {
    labels <- as_labels(take_column(table, detector$mode$column))[read$rows]
    replace(labels, read$stream$modes > 0, NA)
  }
}

warn_of_new_modes <- function(detector, table, read) {
  labels <- stats::na.omit(new_modes(detector, table, read))
  if (length(labels) > 0) {
    warn_selfx(
      "mode", "No normal is known for ", enumerate(quote_text(unique(labels))), " in ",
      quote_names(detector$mode$column), " (", count_of(length(labels), "row"), "), so the ",
      "nearest mode was used. To teach one, give ", least_mode_rows, " of its rows or more to ",
      "update(normal = TRUE)."
    )
  }
}

moved_past <- function(detector, read, x) {
  last <- utils::tail(read$rows, 1)
  if (!is.null(detector$time) && length(last) > 0) {
    detector$time[c("last", "row")] <- list(read$times[last], row_sums(x, last))
  }
  detector
}

advance <- function(detector, stream, threads, traced = FALSE, normal = FALSE, kept = FALSE) {
  args <- list(
    core = detector$core, stream = stream, settings = detector_settings(detector), traced = traced,
    normal = normal, kept = kept
  )
  rust("advance_detector", args, threads_for(nrow(stream$x), threads), "Scoring rows")
}

# The verdicts on the rows that were `seen` before, as a run of their own that makes no episode, and
# then on the new ones.
judge_stream <- function(detector, read, threads, traced = FALSE) {
  new <- advance(detector, read$stream, threads, traced)
  if (is.null(read$seen_stream)) {
    return(new)
  }
  old <- advance(detector, read$seen_stream, threads, traced)
  old$episode[] <- 0L
  join <- function(old, new) {
    if (is.list(old)) Map(join, old, new) else if (is.matrix(old)) rbind(old, new) else c(old, new)
  }
  join(old, new)
}

check_watch_settings <- function(table, threshold, orness, mode, time, follow, repairs,
                                 arg = "data") {
  list(
    threshold = check_threshold(threshold), orness = check_orness(orness), follow = follow,
    mode = column_name(table, mode, "mode", arg), time = column_name(table, time, "time", arg),
    repairs = repairs
  )
}
