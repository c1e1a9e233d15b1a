# The times of an export or of a `time` with a `format`, however they are written.
# A clock has its `seconds`, and for each the `offset` from UTC or NA if it is only what a wall
# clock showed; or it has plain `numbers`.

# For one column, or a date and a time of day.
read_export_clock <- function(columns, format) {
  name <- names(columns)[1]
  if (length(columns) == 1) {
    return(column_clock(columns[[1]], name, format))
  }
  if (!is.null(format) && all(vapply(columns, is_text, TRUE))) {
    joined <- paste(columns[[1]], columns[[2]])
    if (!anyNA(by_format(utils::head(joined, 20), format))) {
      return(column_clock(joined, name, format))
    }
  }
  date <- columns[[1]]
  days <- if (inherits(date, "POSIXt")) {
    wall_clock(date, name, NULL)
  } else {
    column_clock(date, name, format)$seconds
  }
  if (is.null(days)) abort_selfx("time", "The first of two `time` columns must hold dates.")
  list(seconds = 86400 * (days %/% 86400) + time_of_day(columns[[2]], names(columns)[2]))
}

column_clock <- function(x, name, format) {
  if (!is_single_column(x)) abort_several_values(name)
  if (inherits(x, "POSIXt")) {
    return(list(seconds = as.double(x), offset = 0, zone = attr(x, "tzone")[1] %||% ""))
  }
  if (inherits(x, "Date")) {
    return(list(seconds = 86400 * as.double(x)))
  }
  if (!is_text(x)) {
    x <- column_numbers(x, name)
    digits <- if (!is.null(format)) sprintf("%.0f", x[is.finite(x)])
    if (is.null(format) || anyNA(by_format(utils::head(digits, 20), format))) {
      return(number_clock(x, name))
    }
    x <- replace(rep(NA, length(x)), is.finite(x), digits)
  }
  x <- as.character(x)
  distinct <- unique(x)
  text <- tidy_text(distinct)
  clock <- if (is.null(format) && all(matches(plain_number, text) | is_blank(text))) {
    number_clock(as.double(text), name)
  } else {
    text_clock(text, name, format)
  }
  place <- match(x, distinct)
  lapply(clock, function(own) if (length(own) == length(distinct)) own[place] else own)
}

# A spreadsheet counts days from the end of 1899, and Unix seconds or milliseconds from 1970.
# 20240131 is a date too, and 202401310830 has its time.
number_clock <- function(values, name) {
  usual <- stats::quantile(values[thin(length(values), 1000)], c(0.05, 0.95), na.rm = TRUE)
  within <- function(low, high) isTRUE(usual[1] > low && usual[2] < high)
  size <- match(TRUE, vapply(c(1, 1e4, 1e6), function(own) within(19e6 * own, 21e6 * own), TRUE))
  as_dates <- function(numbers) {
    by_format(sprintf("%.0f", numbers), c("%Y%m%d", "%Y%m%d%H%M", "%Y%m%d%H%M%S")[size])
  }
  fractions <- any(utils::head(values, 1000) %% 1 != 0, na.rm = TRUE)
  if (within(29000, 59000) && (fractions || has_word("date|day|datetime|timestamp", name))) {
    list(seconds = serial_seconds(values))
  } else if (!is.na(size) && !fractions && !anyNA(as_dates(stats::na.omit(values)))) {
    list(seconds = as_dates(values))
  } else if (within(3e8, 3e9) || within(3e11, 3e12)) {
    list(seconds = values / if (usual[1] > 3e11) 1000 else 1, offset = 0)
  } else {
    list(numbers = values)
  }
}

# Days that were written with a few decimals stand for the round times within that precision.
serial_seconds <- function(days) {
  seconds <- round(86400 * (days - 25569), 3)
  sample <- stats::na.omit(days[thin(length(days), 1000)])
  decimals <- Find(function(count) all(abs(sample - round(sample, count)) < 1e-10), 1:8)
  slack <- 43200 / 10^c(decimals, Inf)[1] + 0.001
  snapped <- function(unit) unit * round(seconds / unit)
  fits <- function(unit) {
    unit > 2 * slack && all(abs(snapped(unit) - seconds) <= slack, na.rm = TRUE)
  }
  unit <- if (!is.null(decimals)) Find(fits, c(900, 300, 60, 1))
  if (is.null(unit)) seconds else snapped(unit)
}

# strptime() passes over what follows its format, so a mark at the end shows that nothing does.
by_format <- function(text, format) {
  as.double(as.POSIXct(paste0(text, "|"), "UTC", format = paste0(sub("%S", "%OS", format), "|")))
}

text_clock <- function(text, name, format) {
  wanted <- matches("[0-9]", text)
  given <- if (!is.null(format)) by_format(text, format)
  if (any(!is.na(given)) && !anyNA(given[wanted])) {
    return(list(seconds = given, offset = if (grepl("%z", format, fixed = TRUE)) 0))
  }
  year_first <- matches("^[0-9]{4}", text)
  clock <- read_time_text(ifelse(year_first, text, NA))
  open <- which(wanted & is.na(clock$seconds))
  if (length(open) > 0) clock$seconds[open] <- by_order(text[open], name, format)
  bad <- which(wanted & is.na(clock$seconds))
  if (length(bad) > 0 || !any(wanted)) {
    abort_selfx(
      "time", quote_names(name), " holds ", quote_text(text[c(bad, 1)[1]]), ", which cannot be ",
      "read as a date and a time. Give its `format`, such as \"%d/%m/%Y %H:%M\"."
    )
  }
  clock
}

# The order of the day and the month is the one that reads all the `text`, or that of any `format`.
by_order <- function(text, name, format) {
  # C's ctime() writes the year last.
  text <- replace_all(
    "^[A-Za-z]{3} ([A-Za-z]{3} +[0-9]+) ([0-9:.]+) ([0-9]{4})$", "\\1 \\3 \\2", text
  )
  short <- !matches("[0-9]{4}", sub("[ T]+[0-9]+:.*", "", text))
  twelve_hours <- matches("[0-9 ][AaPp][Mm]$", text)
  read <- function(date) {
    seconds <- rep(NA_real_, length(text))
    times <- c("HMOS", "HM", "", "IMOSOp", "IMOp")
    for (order in outer(c(date, chartr("Y", "y", date)), times, paste0)) {
      open <- which(is.na(seconds) & short == grepl("y", order) & twelve_hours == grepl("p", order))
      seconds[open] <- lubridate::parse_date_time2(text[open], order, "UTC")
    }
    seconds
  }
  found <- lapply(c(day = "dOmY", month = "OmdY", year = "YOmd"), read)
  # A month's name shows its place.
  if (any(matches("^[0-9]+[-. /]*[A-Za-z]{3}", text))) found$month[] <- NA
  gaps <- vapply(found, function(own) sum(is.na(own)), 0)
  if (gaps[["day"]] == 0 && gaps[["month"]] == 0 && any(found$day != found$month)) {
    if (is.null(format)) {
      abort_selfx(
        c("ambiguous", "time"), quote_names(name), " holds dates such as ",
        quote_text(text[found$day != found$month][1]), ", whose day and month could be either way ",
        "round. Give the `format`, such as \"%d/%m/%Y %H:%M\" or \"%m/%d/%Y %H:%M\"."
      )
    }
    return(if (grepl("%m.*%[de]", format)) found$month else found$day)
  }
  # With two digits, a day may pass for the year. The right order keeps the dates together.
  spans <- vapply(found, function(own) diff(range(own)), 0)
  if (isTRUE(spans[["year"]] < spans[[which.min(gaps)]] / 2)) {
    found$year
  } else {
    found[[which.min(gaps)]]
  }
}

# In seconds since midnight.
time_of_day <- function(x, name) {
  if (inherits(x, "POSIXt")) {
    return(wall_clock(x, name, NULL) %% 86400)
  }
  if (is_text(x)) {
    text <- sub("^24:00(:00)?$", "23:59:60", tidy_text(x))
    return(read_clock(ifelse(is_blank(text), NA, paste("1970-01-01", text)), name)$seconds)
  }
  values <- column_numbers(x, name, list(seconds = 1))
  if (is.null(measure_of(x)) && any(values > 1 | values < 0, na.rm = TRUE)) {
    abort_selfx("time", quote_names(name), " must hold a time of day, such as \"14:30\".")
  }
  if (is.null(measure_of(x))) round(86400 * values, 3) else values
}

# The instants of a `clock` in a `zone`. In the hour that comes twice, a reading is of the second
# one once its `series` has gone back in time.
clock_instants <- function(clock, zone, series) {
  offset <- clock$offset %||% NA
  if (!anyNA(offset) || zone == "UTC") {
    offset[is.na(offset)] <- 0
    return(if (any(offset != 0)) clock$seconds - offset else clock$seconds)
  }
  shown <- unique(clock$seconds)
  place <- match(clock$seconds, shown)
  instants <- function(which) {
    as.double(lubridate::force_tz(.POSIXct(shown, "UTC"), zone, roll_dst = c("post", which)))
  }
  early <- instants("pre")
  late <- instants("post")
  times <- early[place]
  twice <- which((early != late)[place])
  runs <- paste(clock$seconds[twice] %/% 86400, series[twice])
  again <- twice[stats::ave(clock$seconds[twice], runs, FUN = has_gone_back) == 1]
  times[again] <- late[place[again]]
  ifelse(rep_len(is.na(offset), length(times)), times, clock$seconds - offset)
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

# The checked arguments `format` and `tz`, or NULL if neither is given.
check_clock <- function(format, tz, time) {
  if (!is.null(format) && !rlang::is_string(format)) abort_argument("format", "one text", format)
  if (!is.null(tz) && !(rlang::is_string(tz) && tz %in% c("UTC", OlsonNames()))) {
    abort_argument("tz", "one of OlsonNames(), such as \"Europe/Berlin\"", tz)
  }
  if (!is.null(c(format, tz))) {
    if (is.null(time)) abort_selfx("argument", "`format` and `tz` are for the column `time`.")
    list(column = time, format = format, zone = tz, usual_zone = zone_of(NULL))
  }
}

# The `table` with its column of times read as check_clock() says. Text without an offset shows the
# clock of `tz`, or else of the zone in which the arguments were given.
with_times <- function(table, clock) {
  if (!is.null(clock) && has_columns(table, clock$column)) {
    stamps <- take_column(table, clock$column)
    read <- column_clock(stamps, clock$column, clock$format)
    zone <- clock$zone %||% if (isTRUE(nzchar(read$zone))) read$zone else clock$usual_zone
    if (is.null(read$numbers)) {
      table[[find_columns(table, clock$column)]] <- .POSIXct(clock_instants(read, zone, NULL), zone)
    }
  }
  table
}
