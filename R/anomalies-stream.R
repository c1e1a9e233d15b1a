# From a table to the stream that a detector takes: its signals in time order, with their clock and
# their modes.

# The rules of the audit for rows that are to be normal.
reference_rules <- c("total", "sentinel")

# The repaired reading (see audit.R) of the signals, which are by default the numeric columns but
# the time and the mode. The rules judge only the `rows`, or else all.
read_signals <- function(table, names, arguments, rules, threads, rows = NULL, arg = "data") {
  others <- c(arguments$time, arguments$mode)
  if (any(others %in% names)) {
    abort_selfx(
      "column", quote_names(intersect(others, names)), " is the `time` or the `mode`, so it ",
      "cannot also be a signal."
    )
  }
  check_na_columns(arguments$repairs$na, others)
  if (is.null(names)) {
    rest <- table[!names(table) %in% others]
    kinds <- column_kinds(rest, chosen_kinds(rest, arguments$repairs))
    names <- names(rest)[numeric_columns(rest, kinds = kinds)]
  }
  names <- check_names(names, "varsINPUT")
  roles <- new_roles(rows = if (length(rows) < nrow(table)) rows)
  columns <- take_columns(table, names, arg)
  read <- carry_out(audit_numbers(table, columns, arguments$repairs, rules, threads, roles))
  is_kept <- !names %in% read$dropped$columns
  read$columns <- read$columns[is_kept]
  read$readers <- read$readers[is_kept]
  read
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
# usual `step`, and the `last` time seen with a checksum of that `row`.
learn_time <- function(table, column, rows, arg) {
  stamps <- take_column(table, column, arg)
  time <- list(column = column, last = -Inf, row = "", measure = measure_of(stamps))
  if (!column_kind(stamps) %in% c("number", "numeric text")) time$zone <- zone_of(stamps)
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

# A detector's `mode`: the `column`, and the `levels` that have enough rows to learn from.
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
  list(column = column, levels = levels[!few])
}

# What a detector gets from a table:
# * `stream` and `rows`: the readings that are new to it in time order, and their rows in the table.
# With a `time`, also:
# * `late_stream` and `late_rows`: the same for readings that are not later than its last.
# * `times` and `source`: each row's time, and the first row that has the same reading.
new_detector_input <- function(stream, rows, late_stream = NULL, late_rows = NULL, times = NULL,
                               source = NULL) {
  list(
    stream = stream, rows = rows, late_stream = late_stream, late_rows = late_rows, times = times,
    source = source
  )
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
    return(new_detector_input(stream, seq_len(nrow(x))))
  }
  times <- row_times(table, time, arg)
  stream$clock <- (times - time$origin) / time$step
  source <- first_copies(times, x)
  rows <- which(source == seq_along(source))
  if (is.unsorted(times)) rows <- rows[order(times[rows])]
  is_late <- times[rows] < time$last
  # Of the rows at the detector's last time, those up to its last reading have been seen.
  tied <- which(times[rows] == time$last)
  if (length(tied) > 0) {
    last_seen <- match(time$row, row_checksums(x, rows[tied]), nomatch = 0)
    is_late[tied] <- seq_along(tied) <= last_seen
  }
  take <- function(rows) if (identical(rows, seq_along(times))) stream else take_rows(stream, rows)
  new_detector_input(
    take(rows[!is_late]), rows[!is_late],
    late_stream = if (any(is_late)) take(rows[is_late]), late_rows = rows[is_late], times = times,
    source = source
  )
}

row_checksums <- function(x, rows) {
  checksums(lapply(rows, function(row) as.vector(x[row, ])))
}

# Rows with one time are the same reading only if their values agree too.
first_copies <- function(times, x) {
  source <- seq_along(times)
  if (anyDuplicated(times) > 0) {
    tied <- which(times %in% times[duplicated(times)])
    keys <- row_checksums(cbind(times[tied], x[tied, , drop = FALSE]), seq_along(tied))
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
    clock <- read_time_text(stamps[thin(length(stamps), 2e4)])
    clock$seconds - replace(clock$offset, is.na(clock$offset), 0)
  }
}
