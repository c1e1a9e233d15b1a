# From a table to the stream that a detector takes: its signals in time order, with their clock and
# their modes.

# The rules of the audit for rows that are to be normal.
reference_rules <- c("total", "sentinel")
detector_rules <- c(reference_rules, "totalizer in signals")

# The repaired reading (see audit.R) of the signals, which are by default the numeric columns but
# the time and the mode. The rules judge only the `rows`, or else all.
read_signals <- function(table, names, arguments, rules, threads, rows = NULL, arg = "data") {
  others <- c(arguments$time, arguments$mode, arguments$batch, arguments$phase)
  if (any(others %in% names)) {
    abort_selfx(
      "column", quote_names(intersect(others, names)), " is the `time`, `mode`, `batch` or ",
      "`phase`, so it cannot also be a signal."
    )
  }
  check_na_columns(arguments$repairs$na, others)
  if (is.null(names)) {
    rest <- table[!names(table) %in% others]
    kinds <- column_kinds(rest, chosen_kinds(rest, arguments$repairs))
    names <- names(rest)[numeric_columns(rest, kinds = kinds)]
  }
  names <- check_names(names, "varsINPUT")
  roles <- new_roles(
    rows = if (length(rows) < nrow(table)) rows, time = take_columns(table, arguments$time, arg),
    sequence = if (length(others) > 0) first_of_sequence(table, arguments, rows)
  )
  columns <- take_columns(table, names, arg)
  read <- carry_out(audit_numbers(table, columns, arguments$repairs, rules, threads, roles))
  is_kept <- !names %in% read$dropped$columns
  read$columns <- read$columns[is_kept]
  read$readers <- read$readers[is_kept]
  read
}

# The rules judge the order of no more rows than this, which spares a long reference a sort.
most_sequence_rows <- 5e4

# How the first of the `rows` follow each other, as row_sequence() gives it.
first_of_sequence <- function(table, arguments, rows) {
  rows <- utils::head(rows %||% seq_len(nrow(table)), most_sequence_rows)
  group <- arguments$batch %||% arguments$mode
  columns <- take_columns(table, c(arguments$time, group))
  sequence <- row_sequence(list2DF(take_rows(columns, rows)), arguments$time, group)
  spread <- function(values) if (!is.null(values)) replace(numeric(max(rows, 0)), rows, values)
  list(
    order = rows[sequence$order], times = spread(sequence$times), series = spread(sequence$series)
  )
}

# A sentinel in a monitored row is a fault to be flagged, so the readers must not blank it.
without_codes <- function(readers) {
  lapply(readers, function(reader) reader[names(reader) != "codes"])
}

# In monitored rows, text is converted and the values of `na` are missing. Status text that tells of
# a failure becomes an infinite value, which is alarmed. Nothing else is repaired.
live_matrix <- function(detector, table) {
  numeric_matrix(table, detector$variables, "newdata", detector$readers, failure = Inf)
}

row_times <- function(table, time, arg) {
  stamps <- take_column(table, time$column, arg)
  times <- if (is.null(time$zone)) {
    if (inherits(stamps, c("Date", "POSIXt"))) abort_other_type(time$column, "numbers", "times")
    read_numbers(stamps, time$column, list(measure = time$measure))$values
  } else if (inherits(stamps, "POSIXct")) {
    as.double(stamps)
  } else {
    check_stamps(stamps, time$column)
    as.double(parse_times(stamps, time$column, time$zone))
  }
  if (!all(is.finite(times))) {
    abort_selfx(
      "time", "Row ", which(!is.finite(times))[1], " has no ", quote_names(time$column),
      ". Give it one, or leave the row out."
    )
  }
  times
}

# A detector's `time`: the `column` with its `measure` and any `zone`, the clock's `origin` and
# usual `step`, and the `last` time seen with a checksum of that `row`. Lines side by side have
# those two each, after those of rows without a line. For its `jump`, see anomalies-jumps.R.
learn_time <- function(table, column, rows, arg) {
  stamps <- take_column(table, column, arg)
  time <- list(column = column, last = -Inf, row = "", measure = measure_of(stamps))
  if (!column_kind(stamps) %in% c("number", "numeric text")) {
    time$zone <- zone_of(read_clock(stamps[thin(length(stamps), 200)], column))
  }
  times <- sort(row_times(table, time, arg)[rows])
  steps <- diff(times)
  if (!any(steps > 0)) {
    abort_selfx(
      "time", quote_names(column), " is the same in every row, so it cannot put the rows in order."
    )
  }
  c(time, list(origin = times[1], step = stats::median(steps[steps > 0])))
}

least_mode_rows <- 30
most_modes <- 50

# Modes are lines side by side if a quarter of their runs, of which there are many, have at most so
# many rows.
longest_turn <- 2

# A detector's `mode`: the `column`, the `levels` that have enough rows to learn from, and whether
# they are `side_by_side`. `rows` are in the order of time.
learn_modes <- function(table, column, rows, arg) {
  labels <- as_labels(take_column(table, column, arg))[rows]
  levels <- learn_levels(labels)
  few <- tabulate(match_levels(labels, levels), length(levels)) < least_mode_rows
  if (all(few) || sum(!few) > most_modes) {
    abort_selfx(
      "mode", "`mode` must name a column of at most ", most_modes, " grades or states, with ",
      least_mode_rows, " reference rows each. ", quote_names(column), " has ",
      count_of(length(levels), "label"), ", and ", sum(!few), " have that many rows."
    )
  }
  runs <- rle(stats::na.omit(match_levels(labels, levels))[TRUE])$lengths
  in_turn <- length(runs) >= least_mode_rows && stats::quantile(runs, 0.25) <= longest_turn
  c(list(column = column, levels = levels[!few]), side_by_side = if (in_turn) TRUE)
}

# What a detector gets from a table:
# * `stream` and `rows`: the readings that are new to it in time order, and their rows in the table.
# * `totalizers`: the detector's, after those readings.
# With a `time`, also:
# * `late_stream` and `late_rows`: the same for readings that are not later than its last.
# * `times` and `source`: each row's time, and the first row that has the same reading.
new_detector_input <- function(detector, stream, rows, late_stream = NULL, late_rows = NULL,
                               times = NULL, source = NULL) {
  new <- with_rates(stream, detector, detector$totalizers$state)
  list(
    stream = new$stream, rows = rows, totalizers = new$totalizers, late_rows = late_rows,
    late_stream = if (!is.null(late_stream)) with_rates(late_stream, detector)$stream,
    times = times, source = source
  )
}

# The `stream` with the increase of each of the detector's totalizers, which go on from a `state`;
# and the `totalizers` after it.
with_rates <- function(stream, detector, state = NULL) {
  signals <- detector$totalizers$signals
  if (is.null(signals)) {
    return(list(stream = stream))
  }
  totals <- list(
    x = stream$x[, signals, drop = FALSE], clock = stream$clock,
    modes = if (isTRUE(detector$mode$side_by_side)) stream$modes
  )
  advanced <- rust("totalizer_rates", list(stream = totals, state = state))
  stream$x[, signals] <- advanced$rates
  list(stream = stream, totalizers = list(signals = signals, state = advanced$state))
}

# For each row of a `stream`, its place among a detector's `time$last`; or 1 for all.
lines_of <- function(stream, detector) {
  if (isTRUE(detector$mode$side_by_side)) stream$modes + 1L else 1L
}

# `x` is the matrix of the table's signals.
read_stream <- function(detector, table, x, arg = "newdata") {
  stream <- list(x = x)
  if (!is.null(detector$mode)) {
    modes <- match_levels(take_column(table, detector$mode$column, arg), detector$mode$levels)
    stream$modes <- as.integer(replace(modes, is.na(modes), 0))
  }
  time <- detector$time
  if (is.null(time)) {
    return(new_detector_input(detector, stream, seq_len(nrow(x))))
  }
  times <- row_times(table, time, arg)
  stream$clock <- (times - time$origin) / time$step
  lines <- lines_of(stream, detector)
  source <- first_copies(times, x, lines)
  rows <- if (is.unsorted(source, strictly = TRUE)) which(source == seq_along(source)) else source
  if (is.unsorted(times)) rows <- rows[order(times[rows])]
  is_late <- are_late(time, times, x, rows, lines)
  take <- function(rows) if (identical(rows, seq_along(times))) stream else take_rows(stream, rows)
  new_rows <- if (any(is_late)) rows[!is_late] else rows
  new_detector_input(
    detector, take(new_rows), new_rows,
    late_stream = if (any(is_late)) take(rows[is_late]), late_rows = rows[is_late], times = times,
    source = source
  )
}

# Whether a detector's `time` has moved past each of the ascending `rows`, which are of these
# `lines`.
are_late <- function(time, times, x, rows, lines) {
  if (length(rows) == 0 || times[rows[1]] > max(time$last)) {
    return(logical(length(rows)))
  }
  lines <- rep_len(lines, length(times))[rows]
  last <- c(time$last, rep(-Inf, max(lines)))[lines]
  is_late <- times[rows] < last
  # Of the rows at a line's last time, those up to its last reading have been seen.
  tied <- which(times[rows] == last)
  for (tied in split(tied, lines[tied])) {
    last_seen <- match(time$row[lines[tied[1]]], row_checksums(x, rows[tied]), nomatch = 0)
    is_late[tied] <- seq_along(tied) <= last_seen
  }
  is_late
}

row_checksums <- function(x, rows) {
  checksums(lapply(rows, function(row) as.vector(x[row, ])))
}

# Rows with one time are the same reading only if their `lines` and their values agree too.
first_copies <- function(times, x, lines) {
  source <- seq_along(times)
  if (!is.unsorted(times, strictly = TRUE)) {
    return(source)
  }
  moments <- if (length(lines) > 1) match(times, times) * (most_modes + 1) + lines else times
  if (anyDuplicated(moments) > 0) {
    tied <- which(moments %in% moments[duplicated(moments)])
    keys <- row_checksums(cbind(moments[tied], x[tied, , drop = FALSE]), seq_along(tied))
    source[tied] <- tied[match(keys, keys)]
  }
  source
}

# Without `time`, a detector goes by the order of the rows. This checks that order against the first
# column that holds times.
warn_if_out_of_order <- function(table) {
  if (nrow(table) < 2) {
    return(invisible())
  }
  for (j in which(!vapply(table, is.numeric, TRUE))) {
    seconds <- seconds_if_times(table[[j]])
    if (is.null(seconds)) next
    if (is.unsorted(seconds, na.rm = TRUE)) {
      warn_selfx(
        "order", "The rows are not in the order of ", quote_names(names(table)[j]), ", so the ",
        "result may be wrong. Name that column in `time`, or sort the rows."
      )
    }
    break
  }
}

# NULL for a column that holds no dates. Of long text, only a sample is read.
seconds_if_times <- function(stamps) {
  if (inherits(stamps, c("Date", "POSIXt"))) {
    if (!is_time_of_day(stamps)) as.double(stamps)
  } else if (is_time_text(stamps)) {
    attempt(read_clock(stamps[thin(length(stamps), 2e4)], "")$seconds)
  }
}

warn_of_empty_rows <- function(x) {
  empty <- if (anyNA(x)) which(rowSums(!is.na(x)) == 0)
  if (length(empty) > 0) {
    warn_selfx(
      "missing", "No signal has a value in ", count_of(length(empty), "row"), ", such as row ",
      empty[1], ", so a fault there would not be detected."
    )
  }
}
