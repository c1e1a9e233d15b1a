# The clock (see read-time.R) of the columns that a user names as `time`, whatever they hold. Plain
# numbers have no `seconds`, and are its `numbers`.

# The clock of a whole table's `columns`, which are one of times, or a date and a time of day. It
# has the `spelling` by which read_time_columns() reads other rows. Text without a zone is in
# `zone`.
learn_time_columns <- function(columns, format = NULL, zone = NULL, origin = NULL) {
  name <- names(columns)[1]
  columns <- joined_for(columns, format)
  x <- as_stamps_or_numbers(columns[[1]], name, format)
  clock <- if (is.character(x)) {
    learn_text_clock(x, name, format, zone)
  } else if (is.numeric(x)) {
    read_number_clock(x, name, learn_number_spelling(x, name, format, origin))
  } else {
    read_clock(x, name)
  }
  with_time_of_day(clock, columns)
}

read_time_columns <- function(columns, spelling) {
  name <- names(columns)[1]
  columns <- joined_for(columns, spelling$format)
  x <- as_stamps_or_numbers(columns[[1]], name, spelling$format %||% spelling$date)
  is_split <- length(columns) == 2
  of_date <- if (is_split) replace(spelling, "midnight_ends_day", FALSE) else spelling
  clock <- if (is.numeric(x)) read_number_clock(x, name, of_date) else read_clock(x, name, of_date)
  clock <- with_time_of_day(clock, columns)
  if (is_split && isTRUE(spelling$midnight_ends_day)) with_later_midnights(clock) else clock
}

# A `format` with a time of day is for a date and a time together.
joined_for <- function(columns, format) {
  if (length(columns) == 1 || !isTRUE(matches("%[HIkRT]", format))) {
    return(columns)
  }
  if (!all(vapply(columns, is_text, TRUE))) {
    return(columns)
  }
  joined <- paste(columns[[1]], columns[[2]])
  stats::setNames(list(replace(joined, is_blank(columns[[1]]), NA)), names(columns)[1])
}

# A column as dates, date-times, text or doubles. Text of nothing but numbers is those, unless it
# has a `format`.
as_stamps_or_numbers <- function(x, name, format) {
  if (!is_single_column(x)) abort_several_values(name)
  if (inherits(x, c("Date", "POSIXt"))) {
    return(x)
  }
  if (!is_text(x)) {
    return(column_numbers(x, name))
  }
  stamps <- tidy_text(some_stamps(x))
  are_numbers <- length(stamps) > 0 &&
    all(matches("^[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?$", stamps))
  if (are_numbers && is.null(format)) read_numbers(x, name)$values else as.character(x)
}

with_time_of_day <- function(clock, columns) {
  if (length(columns) == 1) {
    return(clock)
  }
  if (is.null(clock$seconds)) {
    abort_selfx("time", "The first of two `time` columns must hold dates.")
  }
  days <- if (is.null(clock$zone)) clock$seconds else to_wall_clock(clock$seconds, clock$zone)
  seconds <- day_seconds * (days %/% day_seconds) + time_of_day(columns[[2]], names(columns)[2])
  list(seconds = seconds, is_instant = FALSE, spelling = clock$spelling)
}

# In seconds since midnight.
time_of_day <- function(x, name) {
  if (inherits(x, "POSIXt")) {
    return(wall_clock(x, name, NULL) %% day_seconds)
  }
  if (is_text(x)) {
    clock <- read_stamp_text(as.character(x), list(format = c(times_of_day, "%H.%M.%S")))
    unread <- clock$unread[matches("[0-9]", x[clock$unread])]
    if (length(unread) > 0) abort_time_of_day(name, x[unread[1]])
    return(clock$seconds)
  }
  values <- column_numbers(x, name, list(seconds = 1))
  if (!is.null(measure_of(x))) {
    return(values)
  }
  beyond <- which(values > 1 | values < 0)
  if (length(beyond) > 0) abort_time_of_day(name, values[beyond[1]])
  round(day_seconds * values, 3)
}

abort_time_of_day <- function(name, example) {
  abort_selfx(
    "time", quote_names(name), " holds ", quote_text(example), ", which is no time of day such as ",
    "\"14:30\". Give the `format` of the date and the time together."
  )
}

check_format_and_zone <- function(format, tz, time) {
  if (!is.null(format) && !rlang::is_string(format)) abort_argument("format", "one text", format)
  if (!is.null(tz) && !(rlang::is_string(tz) && (tz == "UTC" || tz %in% OlsonNames()))) {
    abort_argument("tz", "one of OlsonNames(), such as \"Europe/Berlin\"", tz)
  }
  if (!is.null(c(format, tz)) && is.null(time)) {
    abort_selfx("argument", "`format` and `tz` are for the column `time`.")
  }
}

# How with_times() is to turn the `column` of times into date-times, here and in new rows. It is
# NULL if the column serves as it is, as date-times, numbers and most year-first text do. `needs`
# may be "instants", which no skipped hour may upset, or "durations", for which numbers must be
# times.
learn_conversion <- function(table, column, format, tz, needs = "order") {
  check_format_and_zone(format, tz, column)
  is_asked <- !is.null(c(format, tz))
  kind <- if (!is.null(column)) column_kind(take_columns(table, column)[[1]])
  if (!is_asked && !isTRUE(kind %in% c("category", if (needs == "durations") "number"))) {
    return(NULL)
  }
  columns <- take_columns(table, column)
  usual_zone <- session_zone()
  clock <- learn_time_columns(columns, format, tz %||% usual_zone)
  if (is_text(columns[[1]])) clock <- with_midnights_checked(clock, column)
  if (is_asked || needs == "instants" || !is_year_first(clock$spelling)) {
    clock <- with_summer_time_checked(clock, column, tz %||% usual_zone)
  }
  if (is_asked || !is_year_first(clock$spelling)) {
    spelling <- clock$spelling %||% list(format = format)
    list(column = column, spelling = spelling, zone = tz, usual_zone = usual_zone)
  }
}

# Whether a `spelling` has the year first, and nothing else that new rows would need to know.
is_year_first <- function(spelling) {
  isTRUE(spelling$date %in% year_first_dates) && all(names(spelling) %in% c("date", "zone"))
}

# The `table` with its column of times converted as learn_conversion() says. Text without an offset
# shows the clock of `tz`, or else of the zone in which the arguments were given.
with_times <- function(table, conversion) {
  if (!is.null(conversion) && has_columns(table, conversion$column)) {
    clock <- read_time_columns(take_columns(table, conversion$column), conversion$spelling)
    zone <- conversion$zone %||%
      if (isTRUE(nzchar(clock$zone))) clock$zone else conversion$usual_zone
    if (is.null(clock$numbers)) {
      table[[find_columns(table, conversion$column)]] <- .POSIXct(clock_instants(clock, zone), zone)
    }
  }
  table
}
