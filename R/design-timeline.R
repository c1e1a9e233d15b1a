# How the rows of a table follow each other. A design's `time` has the names of the `column` and
# the `group`, the usual `step` between times, any `phase` that they keep to, `lags` and `delay`
# in steps, and the most missing steps that a lag can `bridge`. Its `clock` has any format and
# zone that the user gave. Without a column, the table's order
# is that of time.

most_lags <- 1000

# `order` lists the rows that have a time, series by series. `slots` is the same with an NA for each
# step that is missing, and `depth` counts the slots before each since the last break. For all rows,
# `position` is the rank of their time, `times` the time, and
# `series` the number of their group.
table_timeline <- function(design, table, arg = "data", ordered = uses_history(design)) {
  n <- nrow(table)
  time <- design$time
  if (!ordered) {
    rows <- seq_len(n)
    return(
      list(order = rows, slots = rows, depth = integer(n), position = rows, series = integer(n))
    )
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
  if (is.null(time$step)) time <- c(time, learn_steps(steps[within & steps > 0], key[order], time))
  strides <- if (is.null(times)) 1 + 0 * steps else count_steps(key[order], time)
  follows <- (within & strides >= 1 & strides <= 1 + (time$bridge %||% 0)) %in% TRUE
  places <- cumsum(c(1, ifelse(follows, strides, 1)))[seq_along(order)]
  slots <- replace(rep(NA_integer_, max(places, 0)), places, order)
  starts <- seq_along(slots) %in% places[c(TRUE, !follows)]
  list(
    order = order, slots = slots, depth = seq_along(slots) - cummax(seq_along(slots) * starts),
    times = times, position = match(key, sort(unique(key))), step = time$step, phase = time$phase,
    gaps = sum(within & !follows), series = series
  )
}

# The usual `step` and any `phase`.
learn_steps <- function(steps, times, time) {
  if (length(steps) == 0) {
    return(list(step = NA_real_))
  }
  sample <- function(values) as.double(values[thin(length(values), 5000)])
  rust("clock", list(steps = sample(steps), times = sample(times), in_seconds = time$in_seconds))
}

# The whole steps from each of the `times` to the next. A phase keeps their jitter from adding up.
count_steps <- function(times, time) {
  steps <- diff(times) / time$step
  rounded <- ifelse(abs(steps - 1) <= 0.5, 1, round(steps))
  if (is.null(time$phase)) {
    return(rounded)
  }
  on_grid <- diff(round((times - time$phase) / time$step))
  ifelse(on_grid == 0 | abs(steps - 1) < 0.25, rounded, on_grid)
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
