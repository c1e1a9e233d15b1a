# The one reader of timestamps.
#
# It gives a `clock`: the `seconds` since 1970 of each stamp, and whether that `is_instant` or only
# what a wall clock showed, as one flag for all or one for each. Date-times also give their `zone`.
# Training learns the `spelling` of a column (see read-time-text.R), so that no new row is
# ambiguous. Its `midnight_ends_day` if 00:00 comes after the other readings of its date.

# Text is read by the `spelling` of training, or as year first. Without one, it is learned.
read_clock <- function(x, name, spelling = NULL) {
  if (inherits(x, "Date")) {
    return(list(seconds = day_seconds * as.double(x), is_instant = FALSE))
  }
  if (inherits(x, "POSIXt")) {
    # Unlike as.double(), this does not copy a long column.
    seconds <- `attributes<-`(unclass(as.POSIXct(x)), NULL)
    if (is.integer(seconds)) seconds <- as.double(seconds)
    return(list(seconds = seconds, is_instant = TRUE, zone = attr(x, "tzone")[1] %||% ""))
  }
  text <- as.character(x)
  if (is.null(c(spelling$date, spelling$format))) {
    return(learn_text_clock(text, name, zone = spelling$zone))
  }
  clock <- read_stamp_text(text, spelling)
  if (isTRUE(spelling$midnight_ends_day)) clock <- with_later_midnights(clock)
  if (!matches("^%Y.?%d", toString(spelling$format))) {
    clock <- with_year_first(clock, text, spelling)
  }
  check_all_read(clock, text, name, spelling, is_new = TRUE)
  c(clock, list(spelling = spelling))
}

# The `clock`, with those of its unread stamps that start with the year. They have only one reading.
with_year_first <- function(clock, text, spelling) {
  if (length(clock$unread) == 0) {
    return(clock)
  }
  year_first <- list(date = year_first_dates, zone = spelling$zone)
  with_reread(clock, read_stamp_text(text[clock$unread], year_first))
}

# The clock of the one spelling that reads all the `text`, which is the `format` if that is given.
learn_text_clock <- function(text, name, format = NULL, zone = NULL) {
  spellings <- list(list(format = format, zone = zone))
  if (is.null(format)) spellings <- likely_spellings(text, zone)
  clocks <- lapply(spellings, function(spelling) {
    clock <- read_stamp_text(text, spelling)
    if (isTRUE(spelling$date %in% year_first_dates)) clock <- with_year_first(clock, text, spelling)
    c(clock, list(spelling = spelling))
  })
  unread <- lengths(lapply(clocks, `[[`, "unread"))
  clocks <- clocks[unread == min(unread)]
  check_all_read(clocks[[1]], text, name, clocks[[1]]$spelling)
  if (length(clocks) == 1) {
    return(clocks[[1]])
  }
  is_alike <- vapply(clocks, function(clock) identical(clock$seconds, clocks[[1]]$seconds), TRUE)
  orders <- vapply(clocks, function(clock) replace_all("[^dmByY]", "", clock$spelling$date), "")
  if (all(is_alike)) {
    # Orders that agree here, as on 1 January, are left for new rows to settle.
    if (any(orders != orders[1])) clocks[[1]]$spelling$date <- NULL
    return(clocks[[1]])
  }
  choose_year(clocks, orders) %||% abort_ambiguous_time(text, name, clocks)
}

# A year of two digits may be first or last. If only one of those readings is a record without a
# break, that settles it. Nothing settles whether the day or the month is first.
choose_year <- function(clocks, orders) {
  is_unbroken <- vapply(clocks, function(clock) is_unbroken_record(clock$seconds), TRUE)
  is_year_first <- startsWith(orders, "y")
  chosen <- is_year_first %in% is_year_first[is_unbroken]
  if (sum(chosen) == 1) clocks[[which(chosen)]]
}

# Whether readings go on through most midnights, or for four weeks day after day. Read the wrong way
# round, the first would jump by a year each night, and the second would take 28 years.
is_unbroken_record <- function(seconds) {
  seconds <- sort(unique(seconds))
  days <- seconds %/% day_seconds
  over_night <- diff(seconds)[diff(days) > 0]
  runs <- rle(diff(unique(days)))
  isTRUE(mean(over_night <= day_seconds / 2) >= 0.8) || any(runs$values == 1 & runs$lengths >= 27)
}

# Among times, a word such as "Total" counts as missing.
check_all_read <- function(clock, text, name, spelling, is_new = FALSE) {
  unread <- clock$unread
  if (length(unread) == 0) {
    return(invisible())
  }
  read <- sum(!is.na(clock$seconds))
  if (length(unread) < read) unread <- unread[matches("[0-9]", text[unread])]
  if (length(unread) == 0) {
    return(invisible())
  }
  stamp <- text[unread[1]]
  abort_selfx(
    "time", "Row ", format_count(unread[1]), " of ", quote_names(name), " is ",
    quote_text(clip_text(stamp, 60)), ", which ",
    if (!is.null(spelling$format)) {
      paste0("does not fit the `format` ", quote_text(spelling$format), " in every character.")
    } else if (is_new) {
      paste0("is no time in the `format` that was learned. Write its date as ", spelling$date, ".")
    } else if (read > 0) {
      "is no time in the format of the other rows. Mend it, or give their `format`."
    } else {
      "cannot be read as a time. Give its `format`, such as \"%d/%m/%Y %H:%M\"."
    },
    if (matches("[0-9] +[A-Z]{3,5}$", stamp)) " For a zone's abbreviation, give that zone as `tz`."
  )
}

abort_ambiguous_time <- function(text, name, clocks) {
  row <- c(which(clocks[[1]]$seconds != clocks[[2]]$seconds), which(!is.na(clocks[[1]]$seconds)))[1]
  time <- c("", " %H:%M", " %H:%M:%S")[min(nchar(replace_all("[^:]", "", text[row])), 2) + 1]
  formats <- vapply(clocks, function(clock) paste0(clock$spelling$date, time), "")
  abort_selfx(
    c("ambiguous", "time"), quote_names(name), " holds dates such as ", quote_text(text[row]),
    ", whose day, month and year could be in more than one order. Give the `format`, such as ",
    enumerate(quote_text(formats), last = "or"), "."
  )
}

with_later_midnights <- function(clock) {
  shown <- clock$seconds
  if (all(clock$is_instant) && !is.null(clock$zone)) shown <- to_wall_clock(shown, clock$zone)
  midnights <- which(shown %% day_seconds == 0)
  later <- shown[midnights] + day_seconds
  if (!is.null(clock$zone)) later <- from_wall_clock(later, clock$zone)$instants
  clock$seconds[midnights] <- later
  clock
}

# The `clock` of a whole table, with its midnights moved if they all come after the other readings
# of their date.
with_midnights_checked <- function(clock, name) {
  early <- if (is.null(clock$numbers)) rust("rows_a_day_early", list(times = clock$seconds))$rows
  if (length(early) == 0) {
    return(clock)
  }
  moved <- with_later_midnights(clock)
  midnights <- which(moved$seconds != clock$seconds)
  # The last midnight of each series has no later row to show where it belongs.
  if (!all(early %in% midnights) || length(early) < length(midnights) / 2) {
    return(clock)
  }
  note(
    "In ", quote_names(name), ", 00:00 comes after the other readings of its date. It was read as ",
    "the end of that day, in ", count_of(length(midnights), "row"), "."
  )
  moved$spelling$midnight_ends_day <- TRUE
  moved
}

# The zone of a `clock`. Times without one are in the session's, which a saved model must remember.
zone_of <- function(clock) {
  zone <- clock$zone %||% if (any(clock$is_instant)) "UTC"
  if (isTRUE(nzchar(zone))) zone else session_zone()
}

# The stamps as times in `zone`. Those that give no zone of their own show its clock.
parse_times <- function(x, name, zone = "UTC", spelling = NULL) {
  .POSIXct(clock_instants(read_clock(x, name, spelling), zone), zone)
}

# Seconds as the clock on the wall counts them in `zone` or, without one, in the stamps' own.
wall_clock <- function(x, name, zone, spelling = NULL) {
  clock <- read_clock(x, name, spelling)
  if (!any(clock$is_instant)) {
    return(clock$seconds)
  }
  shown <- to_wall_clock(clock$seconds, zone %||% clock$zone %||% "UTC")
  replace_where(shown, !clock$is_instant, clock$seconds)
}

# The format in which year-first `text` is written, so that a formula's calls get new rows that way.
written_as <- function(text) {
  parts <- c(
    "^\\d{4}(\\D)\\d+(\\D)\\d+" = "%Y\\1%m\\2%d", "[-+]\\d{2}:?(\\d{2})?$" = "%z",
    "\\d+:\\d+" = "%H:%M", ":\\d[\\d.]*" = ":%S", "%H(.*)[AaPp][Mm]" = "%I\\1%p"
  )
  Reduce(function(text, k) replace_all(names(parts)[k], parts[[k]], text), seq_along(parts), text)
}

# Spreadsheets put a time without a date on their first day, around 1900. Other readers put it on
# R's first day, where only its repeating gives it away.
is_time_of_day <- function(stamps) {
  if (!inherits(stamps, "POSIXt") || all(is.na(stamps))) {
    return(inherits(stamps, "hms"))
  }
  days <- format(range(stamps, na.rm = TRUE), "%Y-%m-%d")
  repeats <- function() mean(duplicated(as.double(stamps))) > 0.6
  days[1] == days[2] && (matches("^(1899|190[04])", days[1]) ||
    (days[1] == "1970-01-01" && repeats()))
}

check_stamps <- function(x, name) {
  if (!is_single_column(x)) abort_several_values(name)
  if (is.numeric(x) && !all(is.na(x))) abort_other_type(name, "times", "plain numbers")
}
