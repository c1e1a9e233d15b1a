# Long steps follow the calendar: a day may have 23 hours, and a month 28 days. An axis turns
# instants `to` times in which such steps are even, and back `from` them. It may fix the `step`.

month_seconds <- 86400 * 365.25 / 12

# The axis for a grid with this `step` in a `zone`, or NULL if instants serve. `sample` are some.
calendar_axis <- function(step, zone, sample) {
  if (is.null(zone) || step < 4 * 3600) {
    return(NULL)
  }
  months <- round(step / month_seconds)
  if (months > 0 && abs(step / month_seconds - months) < 0.09 && is_monthly(sample, zone)) {
    month_axis(zone, months)
  } else if (length(unique(zone_offsets(sample, zone))) > 1) {
    wall_axis(zone)
  }
}

# Whether the `times` keep to one part of the month, as those of every 30 days do not.
is_monthly <- function(times, zone) {
  dates <- .POSIXct(unique(times), zone)
  days <- lubridate::mday(dates)
  max(table(ifelse(days == lubridate::days_in_month(dates), 0, days))) >= 0.8 * length(days)
}

# Clocks change only at whole quarters of an hour.
zone_offsets <- function(times, zone) {
  quarters <- 900 * (times %/% 900)
  distinct <- unique(quarters)
  (wall_clock(.POSIXct(distinct, zone), "", zone) - distinct)[match(quarters, distinct)]
}

wall_axis <- function(zone) {
  list(
    to = function(times) times + zone_offsets(times, zone),
    from = function(shown) {
      as.double(lubridate::force_tz(.POSIXct(shown, "UTC"), zone, roll_dst = c("boundary", "post")))
    }
  )
}

month_axis <- function(zone, months) {
  wall <- wall_axis(zone)
  starts <- as.double(seq(as.POSIXct("1900-01-01", "UTC"), by = "month", length.out = 3000))
  even <- month_seconds * (seq_along(starts) - match(0, starts))
  list(
    to = function(times) stats::approx(starts, even, wall$to(times))$y,
    from = function(times) wall$from(round(stats::approx(even, starts, times)$y)),
    step = months * month_seconds, words = count_of(months, "month")
  )
}

# What timed_sources() has `read`, on an `axis`.
on_axis <- function(read, axis) {
  if (!is.null(axis)) {
    moved <- list()
    # The columns of a wide table share their times.
    for (k in seq_along(read$sources)) {
      times <- read$sources[[k]]$times
      if (!identical(times, moved$from)) moved <- list(from = times, to = axis$to(times))
      read$sources[[k]]$times <- moved$to
    }
    read$sample <- axis$to(read$sample)
  }
  read
}
