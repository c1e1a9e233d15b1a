# How the rows of a table follow each other. The core lays them out in time (see
# core/src/serve/timeline.rs); this file reads their times and their groups.
#
# A design's `time` has the names of the `column` and the `group`, the usual `step` between times,
# any `phase` that they keep to, `lags` and `delay` in steps, and the most missing steps that a lag
# can `bridge`. Its `clock` has any format and zone that the user gave. Without a column, the
# table's order is that of time. If each label of the group is one batch, it has `batches` too.

most_lags <- 1000

# The step of a clock is learned from at most so many rows.
most_clock_rows <- 5000

# The `times` of a table's rows and the numbers of their `series`, or NULL for either. `number`
# gives equal labels of the group equal numbers.
read_stamps_of_rows <- function(time, table, arg, number = label_codes) {
  codes <- if (!is.null(time$group)) number(take_column(table, time$group, arg))
  times <- if (!is.null(time$column)) time_values(take_column(table, time$column, arg), time)
  # A row that names no batch is in none, and so has no time.
  if (!is.null(time$batches)) {
    times <- replace(times %||% as.double(seq_along(codes)), is.na(codes), NA)
  }
  list(times = times, series = if (!is.null(codes)) as.double(match(codes, unique(codes))))
}

# Numbers for the labels of the group in new rows, from those labels alone. A label is one of the
# known `lines` in any spelling. Others are alike if they differ only in spacing.
series_numbers <- function(column, lines) {
  known <- match_levels(column, as.character(lines))
  labels <- as_labels(column)
  distinct <- unique(labels)
  spaced <- replace_all(" +", " ", distinct)
  ifelse(known == 0, length(lines) + match(spaced, spaced)[match(labels, distinct)], known)
}

core_clock <- function(time) {
  has_step <- !is.null(time$column) && isTRUE(time$step > 0)
  list(
    step = if (has_step) time$step, phase = time$phase, bridge = time$bridge %||% 0,
    batches = time$batches
  )
}

# The `times` and the `series` of so many `rows`, with the design's clock.
core_stamps <- function(stamps, rows, design) {
  list(rows = rows, times = stamps$times, series = stamps$series, clock = core_clock(design$time))
}

# A timeline has the `order` of the rows that have a time, series by series; for all rows their
# `times`, the `position` of that time among the different ones, and their `series`; the `step` and
# the `phase` of the clock, which are learned if the design has none; and the number of `breaks`.
# Rows of batches also have their `ages` in steps, and the `firsts` of their batches' rows.
table_timeline <- function(design, table, arg = "data") {
  time <- design$time
  count <- nrow(table)
  stamps <- c(read_stamps_of_rows(time, table, arg), rows = count)
  lay_out <- function() rust("timeline", c(stamps, list(clock = core_clock(time))))
  layout <- lay_out()
  if ((uses_history(design) || !is.null(time$batches)) && !is.null(layout$repeated)) {
    abort_repeated_time(time, enumerate(layout$repeated))
  }
  times <- stamps$times %||% seq_len(count)
  if (is.null(time$step)) {
    time <- c(time, learn_step(layout$steps[layout$steps > 0], times[layout$order], time))
    layout <- lay_out()
  }
  list(
    order = layout$order, times = stamps$times, position = match(times, sort(unique(times))),
    series = stamps$series %||% rep(1, count), step = time$step, phase = time$phase,
    breaks = layout$breaks, ages = layout$ages, firsts = layout$firsts
  )
}

# The numbers of steps that are missing between the rows of each series, which are in this `order`.
gaps_between <- function(stamps, order, step) {
  gaps <- round(diff(stamps$times[order]) / step) - 1
  gaps[which(gaps > 0 & diff(stamps$series[order] %||% (0 * order)) == 0)]
}

# The timeline of rows that are taken as they come.
table_order <- function(table) {
  rows <- seq_len(nrow(table))
  list(order = rows, position = rows, series = numeric(length(rows)))
}

# The usual `step` and any `phase`.
learn_step <- function(steps, times, time) {
  if (length(steps) == 0) {
    return(list(step = NA_real_))
  }
  sample <- function(values) as.double(values[thin(length(values), most_clock_rows)])
  rust("clock", list(steps = sample(steps), times = sample(times), in_seconds = time$in_seconds))
}

abort_repeated_time <- function(time, rows) {
  name <- time$column
  if (!is.null(time$batches)) abort_time_in_batch(rows, name, time$group)
  abort_selfx(
    "time", "Rows ", rows, " have the same ", quote_names(name), ", so a lag has no ",
    "meaning there. Keep one row for each time, or name the column that tells them apart in ",
    "`group`. If the clocks went back, give the times in UTC."
  )
}

# The order of `rows` by the table's first column of timestamps, or NULL.
time_order <- function(table, rows) {
  name <- stamp_column(table)
  times <- if (!is.null(name)) {
    attempt(time_values(take_column(table, name)[rows], list(column = name)))
  }
  if (!is.null(times)) order(times)
}

# Each row's label of the design's `group`, spelled as any that are `known`; or NULL without one.
group_labels <- function(design, table, known = character()) {
  if (!is.null(design$group) && has_columns(table, design$group)) {
    column <- take_column(table, design$group)
    labels <- as_labels(column)
    positions <- match_levels(column, as.character(known))
    is_known <- which(positions > 0)
    labels[is_known] <- known[positions[is_known]]
    levels <- learn_levels(labels)
    replace(levels[match_levels(labels, levels)], is.na(labels), "")
  }
}

describe_step <- function(time) {
  if (isTRUE(time$in_seconds)) describe_duration(time$step) else format_number(time$step)
}

# So many `rows` of a series, as a duration if it has a clock.
describe_span <- function(rows, time) {
  if (isTRUE(time$in_seconds)) describe_duration(rows * time$step) else count_of(rows, "row")
}

history_needed <- function(design) {
  if (!is.null(design$batch)) {
    return(paste0(
      "A row is predicted from the earlier rows of its batch, so pass each batch from its start, ",
      "with its ", quote_names(c(design$group, design$time$column)), "."
    ))
  }
  depth <- history_depth(design$features)
  rows <- max(depth$rows, has_totalizers(design))
  known <- depth$known
  if (!is.null(design$forecast)) {
    return(forecast_history_needed(design, rows, known))
  }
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

forecast_history_needed <- function(design, rows, known) {
  least <- max(rows + 1, design$time$delay + known)
  best <- own_past_rows(design) + 1
  paste0(
    "A forecast needs the last ", count_of(least, "row"), " up to its origin",
    if (!is.null(design$time$column)) paste(", in steps of", describe_step(design$time)),
    ", and ", count_of(known, "value"), " of ", quote_names(design$target$name), ".",
    if (best > least) paste0(" It is at its best with ", count_of(best, "row"), ".")
  )
}

# What time_values() gave, as users know it.
as_stamps <- function(times, time) {
  if (!isTRUE(time$in_seconds)) {
    return(times)
  }
  .POSIXct(times, if (isTRUE(time$wall)) "UTC" else time$zone %||% "UTC")
}
