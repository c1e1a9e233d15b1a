# From a table to the stream that a detector takes: its readings in time order, with their clock and
# their modes. A detector's `time` has the `column`, its `zone`, the clock's `origin` and usual
# `step`, and the `last` time seen with a checksum of that `row`. Its `mode` has the `column` and
# the `levels`.

# Under watch, text is converted and the values of `na` are missing. Status text that tells of a
# failure becomes an infinite value, which is alarmed. Nothing else is repaired.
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

learn_row_clock <- function(table, column, rows, arg) {
  stamps <- take_column(table, column, arg)
  time <- list(column = column, last = -Inf, row = "", measure = measure_of(stamps))
  if (!column_kind(stamps) %in% c("number", "numeric text")) time$zone <- zone_of(stamps)
  times <- sort(row_times(table, time, arg)[rows])
  steps <- diff(times)
  if (!any(steps > 0)) {
    abort_selfx("time", quote_names(column), " is the same in every row, so it gives no order.")
  }
  c(time, list(origin = times[1], step = stats::median(steps[steps > 0])))
}

least_mode_rows <- 30
most_modes <- 50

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

# The `stream` of the rows that the detector has not seen, and their `rows` in the table. `source`
# gives for each row of the table the first that is the same reading, and `seen` lists those that
# are not later than the detector's last.
read_stream <- function(detector, table, x, arg = "newdata") {
  parts <- list(x = x)
  if (!is.null(detector$mode)) {
    found <- match_levels(take_column(table, detector$mode$column, arg), detector$mode$levels)
    parts$modes <- as.integer(replace(found, is.na(found), 0))
  }
  time <- detector$time
  if (is.null(time)) {
    return(list(stream = parts, rows = seq_len(nrow(x))))
  }
  times <- row_times(table, time, arg)
  parts$clock <- (times - time$origin) / time$step
  source <- first_copies(times, x)
  rows <- which(source == seq_along(source))
  if (is.unsorted(times)) rows <- rows[order(times[rows])]
  old <- times[rows] < time$last
  tied <- which(times[rows] == time$last)
  if (length(tied) > 0) old[tied] <- seq_along(tied) <= match(time$row, row_sums(x, rows[tied]), 0)
  take <- function(rows) if (identical(rows, seq_along(times))) parts else take_rows(parts, rows)
  list(
    stream = take(rows[!old]), rows = rows[!old], source = source, times = times, seen = rows[old],
    seen_stream = if (any(old)) take(rows[old])
  )
}

row_sums <- function(x, rows) {
  checksums(lapply(rows, function(row) as.vector(x[row, ])))
}

# Rows with one time are the same reading only if their values agree too.
first_copies <- function(times, x) {
  source <- seq_along(times)
  if (anyDuplicated(times) > 0) {
    tied <- which(times %in% times[duplicated(times)])
    keys <- row_sums(cbind(times[tied], x[tied, , drop = FALSE]), seq_along(tied))
    source[tied] <- tied[match(keys, keys)]
  }
  source
}

# Without `time`, the rows' order is all that a detector knows.
warn_if_out_of_order <- function(table) {
  for (j in if (nrow(table) > 1) which(!vapply(table, is.numeric, TRUE))) {
    stamps <- table[[j]]
    seconds <- if (inherits(stamps, c("Date", "POSIXt"))) {
      if (!is_time_of_day(stamps)) as.double(stamps)
    } else if (is_time_text(stamps)) {
      clock <- read_time_text(stamps[thin(length(stamps), 2e4)])
      clock$seconds - replace(clock$offset, is.na(clock$offset), 0)
    }
    if (!is.null(seconds) && is.unsorted(seconds, na.rm = TRUE)) {
      warn_selfx(
        "order", "The rows are not in the order of ", quote_names(names(table)[j]), ", so the ",
        "result may be wrong. Name that column in `time`, or sort the rows."
      )
    }
    if (!is.null(seconds)) break
  }
}
