# What one column holds, and its values as numbers.

# "number", "time", "numeric text" (see input-number-text.R), "category", "empty" or "other".
column_kind <- function(x) {
  if (inherits(x, c("Date", "POSIXt"))) {
    "time"
  } else if (!is_single_column(x)) {
    "other"
  } else if (is_text(x)) {
    text_kind(without_value_labels(x))
  } else if (typeof(x) %in% c("double", "integer", "logical")) {
    "number"
  } else {
    "other"
  }
}

seconds_in <- c(secs = 1, mins = 60, hours = 3600, days = 86400, weeks = 604800)

# The unit that a column carries, or NULL: a `unit` of the units package, or the `seconds` that
# one unit of a duration lasts.
measure_of <- function(x) {
  if (inherits(x, "units")) {
    rlang::check_installed("units")
    list(unit = units::deparse_unit(x))
  } else if (inherits(x, "difftime")) {
    list(seconds = seconds_in[[attr(x, "units")]])
  } else if (is_timespan(x)) {
    list(seconds = 1)
  }
}

# The measures of those named `columns` that have one.
measures_of <- function(columns) {
  Filter(length, lapply(Filter(is.object, columns), measure_of))
}

is_timespan <- function(x) {
  isS4(x) && identical(attr(class(x), "package"), "lubridate")
}

# A column that carries its unit, as numbers in the unit of `measure`. Where that is not known,
# the measure may still give the seconds in which to count `durations`.
in_measure <- function(x, measure, name) {
  own <- measure_of(x)
  values <- as.double(if (is_timespan(x)) lubridate::time_length(x) else unclass(x))
  unit_of <- function(measure) measure$unit %||% paste(measure$seconds, "s")
  seconds <- measure$seconds %||% measure$durations
  if (!is.null(own$seconds) && !is.null(seconds)) {
    values * (own$seconds / seconds)
  } else if (is.null(measure$unit %||% measure$seconds) || identical(own, measure["unit"])) {
    values
  } else {
    converted <- convert_unit(values * (own$seconds %||% 1), own$unit %||% "s", measure)
    converted %||% abort_other_unit(name, unit_of(measure), unit_of(own))
  }
}

# NULL if the units do not measure the same thing.
convert_unit <- function(values, from, measure) {
  rlang::check_installed("units", "to convert between units.")
  with_unit <- function(x, unit) units::set_units(x, unit, mode = "standard")
  tryCatch(
    as.double(with_unit(with_unit(values, from), measure$unit %||% "s")) / (measure$seconds %||% 1),
    error = function(cause) NULL
  )
}

abort_other_unit <- function(name, was, is) {
  abort_other_type(name, paste("values in", was), paste("values in", is))
}

# One column as doubles. Dates count in days and times in seconds. A column with a unit counts in
# that of `measure`, or else in its own.
column_numbers <- function(x, name, kind = column_kind(x), measure = NULL) {
  if (kind == "numeric text") abort_selfx("text", numeric_text_problem(x, name))
  if (kind %in% c("category", "other")) abort_not_numbers(x, name, kind)
  if (kind == "empty") {
    rep(NA_real_, length(x))
  } else if (inherits(x, "integer64")) {
    rlang::check_installed("bit64")
    suppressWarnings(as.double(x))
  } else if (inherits(x, "POSIXlt")) {
    as.double(x)
  } else if (!is.null(measure_of(x))) {
    in_measure(x, measure, name)
  } else {
    as.double(unclass(without_value_labels(x)))
  }
}

abort_not_numbers <- function(x, name, kind) {
  example <- if (kind == "category") paste0(", such as ", quote_text(x[!is_blank(x)][1]))
  abort_selfx(
    "type", "Numbers are needed, but ", quote_names(name), " holds ",
    if (is.character(x)) "text" else paste("a", setdiff(c(class(x), typeof(x)), "AsIs")[1]),
    example, ". Leave it out, or use selfx(), which handles categories.",
    if (kind == "category") " If that is status text, read it as missing with `na.strings`."
  )
}
