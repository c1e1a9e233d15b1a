# Timestamps, in any zone and as a reader may leave them.

time_pattern <- paste0(
  "^(\\d{4})[-/.](\\d{1,2})[-/.](\\d{1,2})(?:[T ]+(\\d{1,2})(:\\d{2})(:\\d{2}(?:\\.\\d+)?)?",
  "(?: ?([AaPp])[Mm])?)? ?(Z|UTC|GMT)?([-+]\\d{2}:?(?:\\d{2})?)?$"
)

is_time_text <- function(x) {
  if (!is_text(x) || !is_single_column(x)) {
    return(FALSE)
  }
  text <- tidy_text(utils::head(x[!is.na(x)], 200))
  isTRUE(mean(matches(time_pattern, text[nzchar(text)])) > 0.9)
}

# Year-first text as the `seconds` on its clock, or NA, and that clock's `offset` from UTC if the
# text gives it. Other orders are not read: 01/02/2024 has two readings.
read_time_text <- function(x) {
  text <- tidy_text(x)
  readable <- matches(time_pattern, text)
  part <- function(groups) replace_all(time_pattern, groups, text[readable])
  or_else <- function(value, default) ifelse(nzchar(value), value, default)
  hour <- as.integer(part("0\\4"))
  half <- toupper(part("\\7"))
  hour <- ifelse(nzchar(half), hour %% 12 + 12 * (half == "P"), hour)
  clock <- paste0(
    part("\\1-\\2-\\3 "), hour, or_else(part("\\5"), ":00"), or_else(part("\\6"), ":00"),
    recycle0 = TRUE
  )
  zone <- as.integer(substr(paste0(or_else(sub(":", "", part("\\9")), "+00"), "00"), 1, 5))
  offset <- sign(zone) * (3600 * abs(zone) %/% 100 + 60 * abs(zone) %% 100)
  none <- rep(NA_real_, length(x))
  list(
    seconds = replace(none, readable, as.POSIXct(clock, "UTC", format = "%Y-%m-%d %H:%M:%OS")),
    offset = replace(none, readable, ifelse(nzchar(part("\\8\\9")), offset, NA))
  )
}

# As read_time_text(), for dates and times too. It refuses text that it cannot read, but among
# times a word such as "Total" counts as missing.
read_clock <- function(x, name) {
  if (inherits(x, "Date")) {
    return(list(seconds = 86400 * as.double(x), offset = rep(NA_real_, length(x))))
  }
  if (inherits(x, "POSIXt")) {
    return(list(seconds = as.double(x), offset = numeric(length(x))))
  }
  clock <- read_time_text(x)
  bad <- which(is.na(clock$seconds) & !is_blank(x))
  if (length(bad) < sum(!is.na(clock$seconds))) bad <- bad[matches("\\d", x[bad])]
  if (length(bad) > 0) {
    abort_selfx(
      "time", "Row ", bad[1], " of ", quote_names(name), " is ", quote_text(x[bad[1]]), ". Times ",
      "in text must start with the year and look like \"2024-03-01 14:30\", with any zone as an ",
      "offset such as +02:00. Convert other forms with as.POSIXct(), its `format` and its `tz`."
    )
  }
  clock
}

# Whether the stamps are instants, and not only what some clock on a wall showed.
has_zone <- function(stamps) {
  inherits(stamps, "POSIXt") ||
    (is_text(stamps) && any(!is.na(read_time_text(utils::head(stamps, 200))$offset)))
}

# Times without a zone are in the session's, which a saved model must remember.
zone_of <- function(stamps) {
  zone <- if (is_text(stamps) && has_zone(stamps)) "UTC" else attr(stamps, "tzone")[1]
  if (!isTRUE(nzchar(zone))) zone <- session_zone()
  if (is.na(zone)) "UTC" else zone
}

# Sys.timezone() asks timedatectl first, which complains aloud where systemd is not running.
session_zone <- function() {
  linked <- sub(".*/zoneinfo/(posix/)?", "", Sys.readlink("/etc/localtime"))
  if (!nzchar(Sys.getenv("TZ")) && linked %in% OlsonNames()) {
    linked
  } else {
    suppressWarnings(Sys.timezone())
  }
}

# The stamps as times in `zone`. Those that give no zone of their own show its clock.
parse_times <- function(x, name, zone = "UTC") {
  clock <- read_clock(x, name)
  times <- clock$seconds - clock$offset
  local <- which(is.na(clock$offset))
  shown <- as.POSIXlt(.POSIXct(clock$seconds[local], "UTC"))
  shown$isdst[] <- -1L
  .POSIXct(replace(times, local, as.POSIXct(shown, zone)), zone)
}

# Seconds as the clock on the wall counts them in `zone` or, without one, in the stamps' own.
wall_clock <- function(x, name, zone) {
  clock <- read_clock(x, name)
  zoned <- which(!is.na(clock$offset))
  zone <- zone %||% (if (inherits(x, "POSIXt")) attr(x, "tzone")[1] %||% "" else "UTC")
  local <- as.POSIXlt(.POSIXct(clock$seconds[zoned] - clock$offset[zoned], zone))
  seconds <- 86400 * as.double(as.Date(local)) + 3600 * local$hour + 60 * local$min + local$sec
  replace(clock$seconds, zoned, seconds)
}

# The format in which each time text is written.
spelling_of <- function(text) {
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
