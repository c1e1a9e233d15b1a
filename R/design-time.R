# Adds to a design the features that look back in time, and the calendar.

# `prepared` is learn_design()'s result. It gains the `timeline` too.
add_time <- function(prepared, table, time) {
  design <- prepared$design
  stamps <- if (!is.null(time$column)) take_column(table, time$column)
  time <- c(time, learn_clock(stamps))
  design$time <- time <- in_steps(time, design, table)
  numbers <- design$features[feature_is(design$features, "reading"), ]
  check_column_limit(nrow(numbers) * (time$lags + 1), most_features, "selfx(), counting lags")
  design$features <- rbind(design$features, lag_features(numbers, time$lags))
  add_input <- function(term, values, features, size) {
    design$inputs <<- c(design$inputs, list(term))
    prepared$inputs <<- cbind(prepared$inputs, values, deparse.level = 0)
    design$features <<- rbind(design$features, features(term$name, length(design$inputs), size))
  }
  if (is.finite(time$delay)) {
    term <- replace(design$target, "name", paste(design$target$name, "(earlier)"))
    known <- prepared$y + !is.null(term$levels)
    add_input(term, known, known_features, known_count(prepared$y, time$lags))
  }
  timeline <- table_timeline(design, table)
  if (length(timeline$order) == 0) {
    abort_selfx("time", quote_names(time$column %||% time$group), " holds no time.")
  }
  design$time$step <- timeline$step
  design$time$phase <- timeline$phase
  if (is.finite(time$delay) && is.null(design$target$levels)) {
    stamped <- core_stamps(timeline, nrow(table), design)
    design$time$longest_rest <- rust("longest_rest", list(stamped = stamped, y = prepared$y))$value
  }
  periods <- if (time$in_seconds && is.null(time$batches)) calendar_periods(timeline)
  if (length(periods) > 0 && is.null(design$readers[[time$column]])) {
    design$readers[[time$column]] <- list(kind = "clock", zone = time$zone)
    clock <- wall_clock(stamps, time$column, time$zone)
    add_input(column_term(time$column), clock, calendar_features, periods)
  }
  prepared$design <- design
  prepared <- convert_totalizers(prepared, timeline)
  prepared$steps <- c(prepared$steps, describe_timeline(timeline, design))
  replace(prepared, "timeline", list(timeline))
}

# The `time` with its `lags` and `delay` counted in steps, where they are durations.
in_steps <- function(time, design, table) {
  durations <- c("lags", "delay")[vapply(time[c("lags", "delay")], inherits, TRUE, "difftime")]
  if (length(durations) > 0) {
    if (!time$in_seconds) {
      abort_selfx(
        "argument", quote_names(durations),
        " can be a duration only if `time` holds dates or times."
      )
    }
    step <- table_timeline(c(design, list(time = time)), table)$step
    # A value is never taken as known before it is.
    steps <- c(
      lags = round(as.double(time$lags) / step),
      delay = ceiling(as.double(time$delay) / step - 0.01)
    )
    time[durations] <- as.list(pmax(steps, c(time$lags > 0, 1))[durations])
    if (time$lags > most_lags) {
      abort_selfx(
        "limit", "`lags` is ", format_count(time$lags), " steps of ", describe_duration(step),
        ", and the limit is ", format_count(most_lags), ". Use a coarser grid: see signals.align()."
      )
    }
  }
  # A lag reaches across three missing rows, or a third of its own length.
  c(time, bridge = max(3, time$lags %/% 3))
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
