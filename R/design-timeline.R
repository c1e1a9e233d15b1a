# How the rows of a table follow each other. A design's `time` has the names of the `column` and
# the `group`, the usual `step` between times, `lags` and `delay`. Without a column, the table's
# order is that of time.

most_lags <- 1000

# Times in seconds, or a numeric column as it is. They are instants, unless training had only the
# `wall` clock of its `zone`.
time_values <- function(x, time) {
  if (isTRUE(time$in_seconds)) check_stamps(x, time$column)
  if (!column_kind(x) %in% c("time", "category")) {
    read_numbers(x, time$column, list(measure = time$measure), 0)$values
  } else if (isTRUE(time$wall)) {
    wall_clock(x, time$column, time$zone)
  } else {
    as.double(parse_times(x, time$column, time$zone %||% "UTC"))
  }
}

# `order` lists the rows that have a time, series by series, and `depth` counts the rows before each
# since the last gap. For all rows, `position` is the rank of their time, `times` the time, and
# `series` the number of their group.
table_timeline <- function(design, table, arg = "data", ordered = uses_history(design)) {
  n <- nrow(table)
  time <- design$time
  if (!ordered) {
    return(list(order = seq_len(n), depth = integer(n), position = seq_len(n), series = integer(n)))
  }
  times <- if (!is.null(time$column)) time_values(take_column(table, time$column, arg), time)
  key <- times %||% seq_len(n)
  labels <- if (is.null(time$group)) {
    character(n)
  } else {
    label_codes(take_column(table, time$group, arg))
  }
  series <- match(labels, unique(labels))
  order <- order(series, key)
  order <- order[is.finite(key[order])]
  steps <- diff(key[order])
  within <- diff(series[order]) == 0
  if (uses_history(design) && any(within & steps == 0)) {
    abort_repeated_time(time$column, order[which(within & steps == 0)[1] + 0:1])
  }
  step <- time$step %||% stats::median(steps[within & steps > 0])
  follows <- within & (is.null(times) | abs(steps - step) <= step / 2)
  starts <- c(TRUE, !follows %in% TRUE)[seq_along(order)]
  list(
    order = order, depth = seq_along(order) - cummax(seq_along(order) * starts), times = times,
    position = match(key, sort(unique(key))), step = step, gaps = sum(within & !follows),
    series = series
  )
}

abort_repeated_time <- function(name, rows) {
  abort_selfx(
    "time", "Rows ", enumerate(rows), " have the same ", quote_names(name), ", so a lag has no ",
    "meaning there. Keep one row for each time, or name the column that tells them apart in ",
    "`group`. If the clocks went back, give the times in UTC."
  )
}

describe_step <- function(time) {
  if (isTRUE(time$in_seconds)) describe_duration(time$step) else format_number(time$step)
}

# So many `rows` of a series, as a duration if it has a clock.
describe_span <- function(rows, time) {
  if (isTRUE(time$in_seconds)) describe_duration(rows * time$step) else count_of(rows, "row")
}

history_needed <- function(design) {
  depth <- history_depth(design$features)
  rows <- depth$rows
  known <- depth$known
  needs <- c(
    if (rows > 0) paste("the", count_of(rows, "row"), "before it"),
    if (known > 0) {
      paste(
        count_of(known, "value"), "of", quote_names(design$target$name), "from at least",
        count_of(design$time$delay, "row"), "earlier"
      )
    }
  )
  paste0(
    "To be predicted, a row needs ", enumerate(needs), ", in the same table",
    if (!is.null(design$time$column)) paste(" and in steps of", describe_step(design$time)), "."
  )
}

# What time_values() gave, as users know it.
as_stamps <- function(times, time) {
  if (!isTRUE(time$in_seconds)) {
    return(times)
  }
  .POSIXct(times, if (isTRUE(time$wall)) "UTC" else time$zone %||% "UTC")
}
