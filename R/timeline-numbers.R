# Numbers in a column of times. Their `spelling` is the `format` of their digits, as in 20240131; or
# the `origin` and the `unit` in seconds of what they count; or else they are `plain`.

# The years from about 1980 to 2060, in a spreadsheet's days and in Unix's seconds.
recent_times <- list(days = c(29000, 59000), seconds = c(3e8, 3e9))

# A spreadsheet's day 0, in seconds since 1970.
spreadsheet_origin <- -25569 * 86400

# Unix time counts one of these. A column's name may say which.
unix_units <- c(
  "s|secs?|seconds?" = 1, "ms|millis(econds?)?" = 1e-3, "us|micros(econds?)?" = 1e-6,
  "ns|nanos(econds?)?" = 1e-9
)

# Words that name a length of time, or a count, and so no date.
counting_words <- "elapsed|uptime|runtime|duration|ticks?|count(er)?|index|row|cycles?|sample|step"
unit_words <- paste(c(names(unix_units), "min(ute)?s?|h|hrs?|hours?"), collapse = "|")

# Numbers are dates only where nothing else is plausible. `origin` says that they are a
# spreadsheet's.
learn_number_spelling <- function(values, name, format = NULL, origin = NULL) {
  sample <- values[thin(length(values), 1000)]
  sample <- sample[is.finite(sample)]
  if (!is.null(format)) {
    return(list(format = format))
  }
  if (!is.null(origin)) {
    return(serial_spelling(sample, origin))
  }
  usual <- stats::quantile(sample, c(0.05, 0.95), names = FALSE)
  is_within <- function(ends) isTRUE(usual[1] > ends[1] && usual[2] < ends[2])
  if (has_word(counting_words, name) || length(sample) == 0) {
    return(list(plain = TRUE))
  }
  if (is_within(recent_times$days) && !has_word(unit_words, name)) {
    return(spreadsheet_spelling(sample, name))
  }
  unit <- unix_units[vapply(
    unix_units, function(unit) is_within(recent_times$seconds / unit), TRUE
  )]
  is_unix <- length(unit) == 1 && (has_word(names(unit), name) || !has_word(unit_words, name))
  digits_spelling(sample, name, is_unix) %||%
    if (is_unix) list(origin = 0, unit = unname(unit), is_instant = TRUE) else list(plain = TRUE)
}

# The spelling of whole numbers whose digits are a date, or NULL.
digits_spelling <- function(sample, name, is_unix) {
  digits <- sprintf("%.0f", sample)
  are_dates <- function(format) {
    all(sample == round(sample)) &&
      length(read_stamp_text(digits, list(format = format))$unread) == 0
  }
  ends <- c("", "%H", "%H%M", "%H%M%S")
  long_year <- paste0("%Y%m%d", ends)[match(nchar(digits[1]), c(8, 10, 12, 14))]
  if (!is.na(long_year) && all(matches("^(19|20)", digits)) && are_dates(long_year)) {
    return(list(format = long_year))
  }
  if (is_unix && nchar(digits[1]) == 10 && are_dates("%y%m%d%H%M")) {
    abort_selfx(
      c("ambiguous", "time"), quote_names(name), " holds numbers such as ", digits[1], ", which ",
      "may be Unix time or the digits of a date. Give the `format`: \"%s\" or \"%y%m%d%H%M\"."
    )
  }
}

# Numbers of the size of a spreadsheet's dates are those if their name says so, or if their many
# decimals come to round times of day.
spreadsheet_spelling <- function(sample, name) {
  spelling <- serial_spelling(sample, spreadsheet_origin)
  has_many_decimals <- any(abs(sample - round(sample, 3)) > 1e-9)
  is_named <- has_word("date|day|datetime|timestamp|stamp|datum", name)
  if (is_named || (has_many_decimals && !is.null(spelling$round_to))) {
    return(spelling)
  }
  if (any(sample != round(sample))) {
    warn_selfx(
      "time", quote_names(name), " holds numbers such as ", format_number(sample[1], 10),
      ", which were ",
      "taken as plain numbers. If they are a spreadsheet's dates, give `origin = \"1899-12-30\"`."
    )
  }
  list(plain = TRUE)
}

# Days that were written with a few decimals stand for the round times within that precision.
serial_spelling <- function(sample, origin) {
  decimals <- Find(function(count) all(abs(sample - round(sample, count)) < 1e-10), 1:8)
  slack <- day_seconds / 2 / 10^c(decimals, Inf)[1] + 0.001
  seconds <- day_seconds * sample
  fits <- function(unit) {
    unit > 2 * slack && all(abs(unit * round(seconds / unit) - seconds) <= slack)
  }
  round_to <- Find(fits, c(900, 300, 60, 1))
  list(origin = origin, unit = day_seconds, is_instant = FALSE, round_to = round_to, slack = slack)
}

# The clock (see read-time.R) of some `values`. Plain ones are its `numbers`.
read_number_clock <- function(values, name, spelling) {
  if (!is.null(spelling$format)) {
    digits <- replace(sprintf("%.15g", values), !is.finite(values), NA)
    return(read_clock(digits, name, spelling))
  }
  if (is.null(spelling$unit)) {
    return(list(numbers = values, spelling = spelling))
  }
  # Dividing by a power of ten is exact where multiplying by its inverse is not.
  seconds <- if (spelling$unit < 1) values / round(1 / spelling$unit) else values
  if (spelling$unit > 1) seconds <- round(spelling$origin + spelling$unit * values, 3)
  if (!is.null(spelling$round_to)) {
    rounded <- spelling$round_to * round(seconds / spelling$round_to)
    seconds <- replace_where(seconds, (abs(rounded - seconds) <= spelling$slack) %in% TRUE, rounded)
  }
  list(seconds = seconds, is_instant = spelling$is_instant, spelling = spelling)
}
