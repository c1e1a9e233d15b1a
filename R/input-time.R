# Timestamps that a reader left as text.

# Year-first text as a time in UTC, or NA. Other orders are not read: 01/02/2024 has two readings.
read_times <- function(x) {
  text <- tidy_text(x)
  pattern <- paste0(
    "^(\\d{4})[-/.](\\d{1,2})[-/.](\\d{1,2})(?:[T ](\\d{1,2})(:\\d{2})(:\\d{2}(?:\\.\\d+)?)?",
    "(?: ?([AaPp])[Mm])?)? ?(?:Z|UTC|([-+]\\d{2}:?(?:\\d{2})?))?$"
  )
  readable <- matches(pattern, text)
  part <- function(groups) replace_all(pattern, groups, text[readable])
  or_else <- function(value, default) ifelse(nzchar(value), value, default)
  hour <- as.integer(part("0\\4"))
  half <- toupper(part("\\7"))
  hour <- ifelse(nzchar(half), hour %% 12 + 12 * (half == "P"), hour)
  clock <- paste0(
    part("\\1-\\2-\\3 "), hour, or_else(part("\\5"), ":00"), or_else(part("\\6"), ":00")
  )
  zone <- as.integer(substr(paste0(or_else(sub(":", "", part("\\8")), "+00"), "00"), 1, 5))
  offset <- sign(zone) * (3600 * abs(zone) %/% 100 + 60 * abs(zone) %% 100)
  times <- .POSIXct(rep(NA_real_, length(x)), "UTC")
  times[readable] <- as.POSIXct(clock, "UTC", format = "%Y-%m-%d %H:%M:%OS") - offset
  times
}

# Refuses what it cannot read. Among times, a word such as "Total" counts as missing.
parse_times <- function(x, name) {
  times <- read_times(x)
  bad <- which(is.na(times) & !is_blank(x))
  if (length(bad) < sum(!is.na(times))) bad <- bad[matches("\\d", x[bad])]
  if (length(bad) > 0) {
    abort_selfx(
      "time", "Row ", bad[1], " of ", quote_names(name), " is ", quote_text(x[bad[1]]), ". Times ",
      "in text must start with the year, and look like \"2024-03-01 14:30\". Convert other forms ",
      "with as.POSIXct() and their `format`."
    )
  }
  times
}
