# Lengths of time, as users give them.

is_duration <- function(x) {
  is.character(x) || inherits(x, "difftime") || is_timespan(x)
}

# "2 hours", "90 min", "1h", a difftime or one of lubridate's spans, in seconds.
check_duration <- function(x, name) {
  units <- c(
    "ms|milliseconds?" = 0.001, "s|secs?|seconds?" = 1, "m|mins?|minutes?" = 60,
    "h|hrs?|hours?" = 3600, "d|days?" = 86400, "w|weeks?" = 604800
  )
  seconds <- if (is.character(x) && length(x) == 1) {
    patterns <- paste0("(?i)^([0-9]*[.]?[0-9]*) *(", names(units), ")$")
    unit <- which(vapply(patterns, matches, TRUE, tidy_text(x)))
    count <- if (length(unit) == 1) replace_all(patterns[unit], "\\1", tidy_text(x))
    units[unit] * suppressWarnings(as.double(ifelse(nzchar(count), count, "1")))
  } else if (is_duration(x) && !is.character(x)) {
    in_measure(x, list(seconds = 1), name)
  }
  if (length(seconds) != 1 || !is.finite(seconds) || seconds < 0) {
    abort_argument(name, "a duration such as \"30 min\" or \"2 hours\"", x)
  }
  unname(seconds)
}

# A number of rows, or a difftime in seconds.
check_span <- function(x, name, min, max) {
  if (is_duration(x)) {
    .difftime(check_duration(x, name), "secs")
  } else {
    check_number(x, name, min, max, whole = TRUE)
  }
}
