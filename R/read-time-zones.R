# Time zones. An instant counts seconds since 1970 in UTC, and a wall clock those that it shows.

day_seconds <- 86400

# Clocks are taken not to change outside the years 1900 to 2100. These are days since 1970.
zone_days <- c(-25567, 47847)

# Sys.timezone() asks timedatectl first, which complains aloud where systemd is not running.
session_zone <- function() {
  linked <- sub(".*/zoneinfo/(posix/)?", "", Sys.readlink("/etc/localtime"))
  zone <- if (!nzchar(Sys.getenv("TZ")) && linked %in% OlsonNames()) {
    linked
  } else {
    suppressWarnings(Sys.timezone())
  }
  if (is.na(zone)) "UTC" else zone
}

# How far the wall clock of a `zone` is ahead of UTC at some `instants`.
zone_offsets <- function(instants, zone) {
  local <- as.POSIXlt(.POSIXct(instants, zone))
  day_seconds *
    as.double(as.Date(local)) +
    3600 * local$hour +
    60 * local$min +
    local$sec -
    instants
}

# The instants `at` which the clocks of a `zone` change around some `times`, and the `offsets`
# before the first change and after each.
zone_changes <- function(zone, times) {
  if (zone == "UTC") {
    return(list(at = numeric(), offsets = 0))
  }
  ends <- suppressWarnings(c(min(times, na.rm = TRUE), max(times, na.rm = TRUE))) %/% day_seconds
  ends <- pmin(pmax(if (all(is.finite(ends))) ends + c(-1, 2) else 0:1, zone_days[1]), zone_days[2])
  days <- day_seconds * seq(ends[1], ends[2])
  offsets <- zone_offsets(days, zone)
  changing <- which(diff(offsets) != 0)
  # Clocks change only at whole quarters of an hour.
  at <- vapply(changing, FUN.VALUE = 0, function(k) {
    quarters <- days[k] + 900 * 1:96
    quarters[zone_offsets(quarters, zone) != offsets[k]][1]
  })
  list(at = at, offsets = offsets[c(1, changing + 1)])
}

to_wall_clock <- function(instants, zone) {
  changes <- zone_changes(zone, instants)
  instants + changes$offsets[findInterval(instants, changes$at) + 1]
}

# What a wall clock `shown` in a `zone` means: its `instants`, and the rows that are `skipped` when
# the clocks go forward, which are read as if they had not yet. In the hour that comes twice, a
# reading is of the second one once its `series` has gone back in time.
from_wall_clock <- function(shown, zone, series = NULL) {
  changes <- zone_changes(zone, shown)
  offsets <- changes$offsets
  if (length(offsets) == 1) {
    return(list(instants = if (offsets == 0) shown else shown - offsets))
  }
  before <- offsets[-length(offsets)]
  after <- offsets[-1]
  # Odd stretches are the hours that are skipped or come twice.
  starts <- c(rbind(changes$at + pmin(before, after), changes$at + pmax(before, after)))
  stretch <- findInterval(shown, starts)
  instants <- shown - rep(offsets, each = 2)[stretch + 1L]
  doubtful <- which(stretch %% 2L == 1L)
  change <- (stretch[doubtful] + 1L) %/% 2L
  is_twice <- after[change] < before[change]
  twice <- doubtful[is_twice]
  runs <- paste(change[is_twice], series[twice])
  is_second <- stats::ave(shown[twice], runs, FUN = has_gone_back) == 1
  instants[twice[is_second]] <- shown[twice[is_second]] - after[change[is_twice][is_second]]
  list(instants = instants, skipped = doubtful[!is_twice])
}

# Rows may be in order, newest first, or in none. Then only a repeated time shows the second hour.
has_gone_back <- function(seconds) {
  steps <- diff(seconds)
  if (sum(steps <= 0) <= 1) {
    cumsum(c(0, steps <= 0))
  } else if (sum(steps >= 0) == 1) {
    1 - cumsum(c(0, steps >= 0))
  } else {
    duplicated(seconds)
  }
}

# The instants of a `clock` (see read-time.R), whose wall clock is that of the `zone`, or else keeps
# the `fixed_offset` of its spelling.
clock_instants <- function(clock, zone, series = NULL) {
  if (all(clock$is_instant)) {
    return(clock$seconds)
  }
  fixed <- clock$spelling$fixed_offset
  shown <- clock$seconds
  instants <- if (is.null(fixed)) from_wall_clock(shown, zone, series)$instants else shown - fixed
  replace_where(instants, clock$is_instant, shown)
}

# The `values`, with the `others` where `chosen` says so. That may be one flag for all.
replace_where <- function(values, chosen, others) {
  if (any(chosen)) values[chosen] <- others[chosen]
  values
}

# A logger that goes on through the hour which the clocks skip keeps no summer time. Its `clock`
# then gets the zone's standard offset for the whole year.
with_summer_time_checked <- function(clock, name, zone) {
  if (all(clock$is_instant) || !is.null(clock$numbers)) {
    return(clock)
  }
  shown <- clock$seconds
  if (any(clock$is_instant)) shown[clock$is_instant] <- NA
  read <- from_wall_clock(shown, zone)
  skipped <- read$skipped
  if (length(skipped) > 0) {
    hours <- shown[skipped] %/% 3600
    keeps_none <- length(skipped) >= sum((shown %/% 3600) %in% (hours - 1)) / 2
    if (keeps_none) clock$spelling$fixed_offset <- shown[skipped[1]] - read$instants[skipped[1]]
    warn_selfx(
      "zone", "In ", count_of(length(skipped), "row"), ", ", quote_names(name), " has a time such ",
      "as ", format(.POSIXct(shown[skipped[1]], "UTC"), "%Y-%m-%d %H:%M"),
      " that does not exist in ", zone, ", because the clocks went forward. ",
      if (keeps_none) {
        "So its clock was taken to keep winter time all year. If it is in UTC, give `tz = \"UTC\"`."
      } else {
        "Such a time was read as one hour later."
      }
    )
  }
  clock
}

# The offset that each abbreviation of a zone stands for, as in "+0200". Those that differ between
# countries, such as CST and IST, count only if they are the `zone`'s own.
zone_abbreviations <- function(zone) {
  hours <- c(
    UTC = 0, GMT = 0, WET = 0, WEST = 1, CET = 1, MEZ = 1, CEST = 2, MESZ = 2, EET = 2, EEST = 3,
    EST = -5, EDT = -4, MST = -7, MDT = -6, PST = -8, PDT = -7
  )
  seasons <- as.POSIXct(c("2020-01-15", "2020-07-15"), zone %||% "UTC")
  of_zone <- stats::setNames(format(seasons, "%z"), format(seasons, "%Z"))
  c(of_zone, stats::setNames(sprintf("%+03d00", hours), names(hours)))
}
