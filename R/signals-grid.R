# The times of the rows of signals.align(). Long steps follow the calendar, in which a day may have
# 23 hours and a month 28 days.

month_seconds <- 86400 * 365.25 / 12
least_calendar_step <- 4 * 3600
most_grid_cells <- 5e8
# A grid of more rows must not be so many times as long as the time in which most readings lie.
few_grid_rows <- 1e4
most_bulk_spans <- 100
# Readings set the grid's phase if this share of them are on it.
on_grid_share <- 0.8
# A stamp is at a row's time if it is later by at most this share of a step, and these seconds.
stamp_rounding <- c(share = 1e-5, seconds = 0.002)

as_grid_times <- function(times, zone) {
  if (is.null(zone)) times else .POSIXct(times, zone)
}

# The argument `every` as its `step`, and as a number of `months` if it names those.
check_every <- function(every) {
  pattern <- "(?i)^([0-9]*) *(month|quarter|year)s?$"
  if (rlang::is_string(every) && matches(pattern, tidy_text(every))) {
    count <- as.double(replace_all(pattern, "\\1", tidy_text(every)))
    unit <- c(month = 1, quarter = 3, year = 12)[[tolower(replace_all(
      pattern, "\\2", tidy_text(every)
    ))]]
    months <- check_number(unit * if (is.na(count)) 1 else count, "every", 1)
    return(list(step = months * month_seconds, months = months))
  }
  if (!is.null(every)) {
    list(
      step = check_number(
        if (is_duration(every)) check_duration(every, "every") else every, "every", 1e-6
      )
    )
  }
}

# The argument called `name` as one of the times, or NULL. It is read as those of the table are, or
# as year first. A time of day is on the `day`, if that is given.
check_moment <- function(x, name, request, spelling, day = NULL) {
  if (is.null(x)) {
    return(NULL)
  }
  is_number <- is.null(request$zone)
  is_suitable <- if (is_number) is.numeric(x) else !is.numeric(x) || !is.null(spelling$unit)
  if (length(x) != 1 || is.na(x) || !is_suitable) {
    abort_argument(name, if (is_number) "one number, as `time` holds" else "one date or time", x)
  }
  if (!is.null(day) && (inherits(x, "difftime") || matches("^[0-9]{1,2}:[0-9]{2}", x))) {
    return(from_wall_clock(day + time_of_day(x, name), request$zone)$instants)
  }
  spelling$midnight_ends_day <- NULL
  clock <- read_time_columns(stats::setNames(list(x), name), spelling)
  clock$numbers %||% clock_instants(clock, request$zone)
}

# The first times of the tag with the middle reading, when all readings are ordered from the fastest
# tag to the slowest.
typical_times <- function(tags) {
  tags <- Filter(function(tag) length(tag$times) > 1, tags)
  if (length(tags) == 0) abort_selfx("time", "No tag has two times to show a step. Give `every`.")
  steps <- lapply(tags, function(tag) diff(tag$times))
  counts <- vapply(tags, function(tag) tag$last - tag$times[1], 0) / vapply(steps, mean, 0) + 1
  order <- order(vapply(steps, stats::median, 0))
  tags[[order[which(cumsum(counts[order]) >= sum(counts) / 2)[1]]]]$times
}

# The grid that covers a `period`: the `times` one step before its first row and of each row, its
# usual `step`, and that in `words`. `sample` has some of the readings' times.
new_grid <- function(period, tags, sample, request, spelling) {
  zone <- request$zone
  readings <- if (is.null(request$every)) typical_times(tags)
  step <- request$every$step %||%
    rust("clock", list(steps = diff(readings), times = readings, in_seconds = !is.null(zone)))$step
  check_grid_size(period, step, length(tags), sample, zone)
  slack <- min(stamp_rounding[["share"]] * step, if (!is.null(zone)) stamp_rounding[["seconds"]])
  day <- if (!is.null(zone)) day_seconds * (to_wall_clock(period[1], zone) %/% day_seconds)
  start <- check_moment(request$start, "start", request, spelling, day)
  months <- request$every$months %||% if (!is.null(zone)) whole_months(step, sample, zone)
  times <- if (!is.null(months)) {
    monthly_times(period, months, start, readings, zone)
  } else if (follows_wall_clock(step, readings, zone)) {
    shown <- lapply(list(period, start, readings), function(x) {
      if (!is.null(x)) to_wall_clock(x, zone)
    })
    anchor <- shown[[2]] %||% phase_of(shown[[3]], step) %||% day
    from_wall_clock(even_times(shown[[1]], step, anchor), zone)$instants
  } else {
    midnight <- if (is.null(zone)) 0 else from_wall_clock(day, zone)$instants
    even_times(period, step, start %||% phase_of(readings, step) %||% midnight)
  }
  ends <- findInterval(period - slack, times, left.open = TRUE) + 0:1
  words <- if (is.null(months)) describe_grid_step(step, zone) else count_of(months, "month")
  list(times = times[ends[1]:ends[2]], step = step, slack = slack, words = words)
}

# They reach a little beyond the `period` on either side.
even_times <- function(period, step, anchor) {
  ends <- round((period - anchor) / step) + c(-2, 2)
  anchor + step * seq(ends[1], ends[2])
}

# The share of the `readings` that are whole steps from their middle one.
share_on_grid <- function(readings, step) {
  steps <- (readings - readings[length(readings) %/% 2 + 1]) / step
  mean(abs(steps - round(steps)) < 1e-6)
}

phase_of <- function(readings, step) {
  if (isTRUE(share_on_grid(readings, step) >= on_grid_share)) readings[length(readings) %/% 2 + 1]
}

# Unless the readings keep to UTC.
follows_wall_clock <- function(step, readings, zone) {
  !is.null(zone) && step >= least_calendar_step &&
    !isTRUE(share_on_grid(readings, step) > share_on_grid(to_wall_clock(readings, zone), step))
}

# The `step` in months, if the `times` keep to one day of the month as those of every 30 days do
# not.
whole_months <- function(step, times, zone) {
  months <- round(step / month_seconds)
  if (months > 0 && abs(step / month_seconds - months) < 0.09) {
    days <- day_of_month(.POSIXct(to_wall_clock(unique(times), zone), "UTC"))
    if (max(table(days)) >= on_grid_share * length(days)) months
  }
}

# The last day of any month counts as the 31st.
day_of_month <- function(dates) {
  ifelse(as.POSIXlt(dates + day_seconds)$mday == 1, 31, as.POSIXlt(dates)$mday)
}

# The grid keeps the day and the time of its `start`, or else of the usual one of the `readings`, or
# else starts with the year.
monthly_times <- function(period, months, start, readings, zone) {
  shown <- function(times) .POSIXct(to_wall_clock(times, zone), "UTC")
  anchors <- if (is.null(c(start, readings))) .POSIXct(0, "UTC") else shown(start %||% readings)
  days <- if (is.null(start)) day_of_month(anchors) else as.POSIXlt(anchors)$mday
  usual <- which.max(stats::ave(days, days, FUN = length))
  month_number <- function(dates) 12 * (as.POSIXlt(dates)$year - 70) + as.POSIXlt(dates)$mon
  numbers <- even_times(month_number(shown(period)), months, month_number(anchors[usual]))
  first_of <- function(numbers) as.double(ISOdate(1970 + numbers %/% 12, numbers %% 12 + 1, 1, 0))
  midnights <- pmin(first_of(numbers) + day_seconds * days[usual], first_of(numbers + 1)) -
    day_seconds
  seconds <- midnights + as.double(anchors[usual]) %% day_seconds
  from_wall_clock(seconds, zone)$instants
}

describe_grid_step <- function(step, zone) {
  if (is.null(zone)) format_number(step) else describe_duration(step)
}

check_grid_size <- function(period, step, tags, sample, zone) {
  rows <- ceiling(diff(period) / step) + 1
  bulk <- stats::quantile(sample, c(0.02, 0.98), names = FALSE, type = 1)
  is_mostly_empty <- rows > few_grid_rows && diff(period) > most_bulk_spans * diff(bulk)
  if (rows > min(max_rows, most_grid_cells / tags) || is_mostly_empty) {
    span <- function(ends) paste(format(as_grid_times(ends, zone), trim = TRUE), collapse = " to ")
    abort_selfx(
      "limit", "A grid in steps of ", describe_grid_step(step, zone), " from ", span(period),
      " would have ", count_of(rows, "row"), ", which is too many. Most readings are from ",
      span(bulk), ". Leave out any stray times with `from` and `to`, or give a longer `every`."
    )
  }
  check_memory(2 * rows * tags)
}
