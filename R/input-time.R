# Timestamps that a reader left as text.

# Year-first text as a time in UTC. Other orders are refused: 01/02/2024 has two readings.
parse_times <- function(x, name) {
  text <- tidy_text(x)
  pattern <- paste0(
    "^(\\d{4})[-/](\\d{1,2})[-/](\\d{1,2})(?:[T ](\\d{1,2}:\\d{2})(:\\d{2}(?:\\.\\d+)?)?)?",
    " ?(?:Z|UTC|([-+])(\\d{2}):?(\\d{2})?)?$"
  )
  readable <- matches(pattern, text)
  part <- function(groups) replace_all(pattern, groups, text[readable])
  or_else <- function(value, default) ifelse(nzchar(value), value, default)
  clock <- paste0(part("\\1-\\2-\\3 "), or_else(part("\\4"), "0:00"), or_else(part("\\5"), ":00"))
  offset <- 3600 * as.numeric(part("0\\7")) + 60 * as.numeric(part("0\\8"))
  times <- .POSIXct(rep(NA_real_, length(x)), "UTC")
  times[readable] <- as.POSIXct(clock, "UTC", format = "%Y-%m-%d %H:%M:%OS") -
    ifelse(part("\\6") == "-", -offset, offset)
  bad <- which(is.na(times) & !is_blank(x))
  if (length(bad) > 0) {
    abort_selfx(
      "time", "Row ", bad[1], " of ", quote_names(name), " is ", quote_text(x[bad[1]]),
      ". Times in ",
      "text must start with the year, as in \"2024-03-01 14:30\". Convert other forms with ",
      "as.POSIXct() and their `format`."
    )
  }
  times
}
