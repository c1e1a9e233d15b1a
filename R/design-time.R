# Adds to a design the features that look back in time, and the calendar.

# `prepared` is learn_design()'s result. It gains the `timeline` too.
add_time <- function(prepared, table, time) {
  design <- prepared$design
  stamps <- if (!is.null(time$column)) take_column(table, time$column)
  time <- c(time, learn_clock(stamps))
  design$time <- time <- in_steps(time, design, table)
  prepared$design <- design
  is_forecast <- !is.null(time$horizon)
  if (!is_forecast) {
    numbers <- design$features[feature_is(design$features, "reading"), ]
    check_column_limit(nrow(numbers) * (time$lags + 1), most_features, "selfx(), counting lags")
    prepared$design$features <- rbind(design$features, lag_features(numbers, time$lags))
  }
  if (is.finite(time$delay)) {
    term <- replace(design$target, "name", paste(design$target$name, "(earlier)"))
    count <- known_count(prepared$y, if (is_forecast) Inf else time$lags)
    prepared <- with_input(
      prepared, term, prepared$y + !is.null(term$levels), known_features, count
    )
  }
  timeline <- table_timeline(prepared$design, table)
  if (length(timeline$order) == 0) {
    abort_selfx("time", quote_names(time$column %||% time$group), " holds no time.")
  }
  prepared$design$time$step <- timeline$step
  prepared$design$time$phase <- timeline$phase
  if (is.finite(time$delay) && is.null(design$target$levels)) {
    args <- list(stamped = core_stamps(timeline, nrow(table), prepared$design), y = prepared$y)
    prepared$design$time$longest_rest <- rust("longest_rest", args)$value
  }
  if (time$in_seconds && is.null(time$batches) && !is_forecast) {
    prepared <- with_calendar(prepared, stamps, calendar_periods(timeline))
  }
  prepared <- convert_totalizers(prepared, timeline)
  prepared$steps <- c(prepared$steps, describe_timeline(timeline, prepared$design))
  replace(prepared, "timeline", list(timeline))
}

# The `prepared` table with one more input. `features(name, input, sizes)` gives its features.
with_input <- function(prepared, term, values, features, sizes) {
  design <- prepared$design
  design$inputs <- c(design$inputs, list(term))
  design$features <- rbind(design$features, features(term$name, length(design$inputs), sizes))
  prepared$inputs <- cbind(prepared$inputs, values, deparse.level = 0)
  replace(prepared, "design", list(design))
}

# The `prepared` table with a sine and a cosine of its time `stamps` for each of the `periods`,
# unless the formula reads those itself.
with_calendar <- function(prepared, stamps, periods) {
  time <- prepared$design$time
  if (length(periods) == 0 || !is.null(prepared$design$readers[[time$column]])) {
    return(prepared)
  }
  reader <- if (time$in_seconds) {
    list(kind = "clock", zone = time$zone)
  } else {
    list(kind = "number", measure = time$measure)
  }
  prepared$design$readers[[time$column]] <- reader
  clock <- read_column(stamps, time$column, reader)$values
  with_input(prepared, column_term(time$column), clock, calendar_features, periods)
}

# The `time` with its `lags`, `delay` and `horizon` counted in steps, where they are durations.
in_steps <- function(time, design, table) {
  spans <- intersect(c("lags", "delay", "horizon"), names(time))
  durations <- spans[vapply(time[spans], inherits, TRUE, "difftime")]
  if (length(durations) > 0 && !time$in_seconds) {
    abort_selfx(
      "argument", quote_names(durations), " can be a duration only if `time` holds dates or times."
    )
  }
  needs_step <- length(durations) > 0 || !is.null(time$horizon)
  timeline <- if (needs_step) table_timeline(c(design, list(time = time)), table)
  for (name in durations) {
    time[[name]] <- span_in_steps(name, as.double(time[[name]]), timeline$step, time$horizon)
  }
  # A lag reaches across three missing rows, or a third of its own length.
  c(time, bridge = if (is.null(time$horizon)) max(3, time$lags %/% 3) else long_bridge(timeline))
}

# The argument with this `name`, which lasts so many `seconds`, in whole steps.
span_in_steps <- function(name, seconds, step, horizon) {
  # A value is never taken as known before it is.
  steps <- if (name == "lags") round(seconds / step) else ceiling(seconds / step - 0.01)
  steps <- max(steps, seconds > 0, name == "horizon", name == "delay" && is.null(horizon))
  if (name != "delay" && !isTRUE(steps <= most_lags)) {
    abort_selfx(
      "limit", "`", name, "` is ", format_count(steps), " steps of ", describe_duration(step),
      ", and the limit is ", format_count(most_lags), ". Use a coarser grid: see signals.align()."
    )
  }
  steps
}

# A forecast looks back for days, so it goes on after a night or a weekend without rows. Its gaps
# may add up to so many times the rows.
most_empty_slots_per_row <- 3

long_bridge <- function(timeline) {
  gaps <- sort(gaps_between(timeline, timeline$order, timeline$step))
  too_long <- gaps[cumsum(gaps) > most_empty_slots_per_row * length(timeline$order)]
  max(3, min(most_lags, too_long - 1))
}

# How time_values() is to read such stamps again.
learn_clock <- function(stamps) {
  if (is.null(stamps) || !column_kind(stamps) %in% c("time", "category")) {
    return(list(in_seconds = FALSE, measure = measure_of(stamps)))
  }
  clock <- read_clock(stamps[thin(length(stamps), 200)], "time")
  zone <- if (!inherits(stamps, "Date")) zone_of(clock)
  list(in_seconds = TRUE, zone = zone, wall = !any(clock$is_instant))
}

# A time of day orders the rows of one day only.
check_time_column <- function(table, time, group) {
  stamps <- take_column(table, time)
  if (is_time_of_day(stamps)) {
    series <- if (is.null(group)) numeric(nrow(table)) else label_codes(take_column(table, group))
    if (any(tapply(as.double(stamps), series, is.unsorted, na.rm = TRUE, strictly = TRUE))) {
      abort_selfx(
        "time", quote_names(time), " holds a time of day without its date, so it cannot order ",
        "rows of several days. Join the date and the time in one column, and pass that as `time`."
      )
    }
  }
}

# How many known values of the target to offer. Sparse ones reach far back, so fewer do.
known_count <- function(y, lags) {
  if (mean(is.na(y)) > 0.5) 2 else max(2, min(lags, 5))
}

# The day, the week and the year, where the table resolves them and has seen them repeat.
calendar_periods <- function(timeline) {
  periods <- 86400 * c(1, 7, 365.2425)
  span <- diff(range(timeline$times[timeline$order]))
  periods[which(periods >= 3 * timeline$step & span >= c(4, 4, 2) * periods)]
}

describe_timeline <- function(timeline, design) {
  name <- quote_names(design$time$column)
  needed <- c(if (!is.null(design$time$batches)) design$group, design$time$column)
  untimed <- length(timeline$position) - length(timeline$order)
  c(
    if (is.null(design$time$group) && is.unsorted(timeline$order)) {
      paste0("Sorted the rows by ", name, ".")
    },
    if (untimed > 0) {
      paste0(
        "Left out ", count_of(untimed, "row"), " without a ",
        paste(vapply(needed, quote_names, ""), collapse = " or a "), "."
      )
    },
    if (uses_history(design) && timeline$breaks > 0) {
      paste0(
        "Found ", count_of(timeline$breaks, "break"), " in the steps of ",
        describe_step(design$time), " of ", name, ". No lag reaches across one."
      )
    }
  )
}
