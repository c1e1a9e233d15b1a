# Columns that carry a unit.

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

is_timespan <- function(x) {
  isS4(x) && identical(attr(class(x), "package"), "lubridate")
}

# A column that carries its unit, as numbers in the unit of `measure`. Where that is not known,
# the measure may still give the seconds in which to count `durations`.
in_measure <- function(x, measure, name) {
  carried <- measure_of(x)
  values <- as.double(if (is_timespan(x)) lubridate::time_length(x) else unclass(x))
  unit_of <- function(measure) measure$unit %||% paste(measure$seconds, "s")
  seconds <- measure$seconds %||% measure$durations
  if (!is.null(carried$seconds) && !is.null(seconds)) {
    values * (carried$seconds / seconds)
  } else if (is.null(measure$unit %||% measure$seconds) || identical(carried, measure["unit"])) {
    values
  } else {
    converted <- convert_unit(values * (carried$seconds %||% 1), carried$unit %||% "s", measure)
    converted %||% abort_other_unit(name, unit_of(measure), unit_of(carried))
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
