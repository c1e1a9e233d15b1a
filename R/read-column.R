# The one way from a column to its values, in training and in new rows.
#
# A reader holds the facts that training stored about a column. Its `kind` is "number", "category",
# "time" or "clock", and `na` has the values that were declared to mean no reading.
# * Numbers may have a decimal `mark`, a `measure` (see measure_of()), the `range` of training, the
#   `codes` found there, the interval in which a well-known code is `plausible`, and `gaps`.
# * Categories may have haven's `coding`, a `first` level and an `order`. For a formula's calls
#   they have the `levels` of training, and what a `factor` had.
# * Times have their `zone` and `spelling`, or are `dates`.

# "number", "time", "numeric text" (see read-number-cells.R), "category", "empty" or "other".
column_kind <- function(x, is_target = FALSE) {
  if (inherits(x, c("Date", "POSIXt"))) {
    "time"
  } else if (!is_single_column(x)) {
    "other"
  } else if (is_text(x)) {
    text_kind(without_value_labels(x), is_target)
  } else if (typeof(x) %in% c("double", "integer", "logical")) {
    "number"
  } else {
    "other"
  }
}

# The column's `values`. For numbers, also the rows whose text is `unread`, those of them that tell
# of a `failure`, and the rows that are `coded`, with their `codes`.
read_column <- function(x, name, reader) {
  if (reader$kind %in% c("clock", "time")) check_stamps(x, name)
  switch(reader$kind,
    number = read_numbers(x, name, reader),
    category = list(values = read_labels(x, reader)),
    clock = list(values = wall_clock(x, name, reader$zone)),
    time = list(values = read_stamps(x, name, reader))
  )
}

read_numbers <- function(x, name, reader = NULL) {
  # Plain numbers that can hold no code need no reading, which keeps a single live row quick.
  if (is.vector(x, "numeric") && is.null(c(reader$na, reader$codes, reader$measure$unit)) &&
        !any(x < reader$plausible[1], x > reader$plausible[2], na.rm = TRUE)) {
    return(list(values = as.double(x)))
  }
  if (!is_single_column(x)) abort_several_values(name)
  read <- if (is_text(x)) {
    read_new_number_text(without_declared(x, reader$na), name, reader)
  } else {
    if (!is.null(reader$range) && inherits(x, c("Date", "POSIXt"))) {
      abort_other_type(name, "numbers", "times")
    }
    if (identical(reader$measure$unit, "%")) warn_of_fractions(x, name, reader)
    list(values = column_numbers(x, name, reader$measure))
  }
  values <- without_declared(read$values, reader$na)
  coded <- if (length(reader$codes) > 0) which(values %in% reader$codes)
  beyond <- which(values < reader$plausible[1] | values > reader$plausible[2])
  if (length(beyond) > 0) {
    coded <- union(coded, beyond[rust("well_known", list(values = values[beyond]))$value == 1])
  }
  read[c("values", "coded", "codes")] <- list(without_rows(values, coded), coded, values[coded])
  read
}

# A column that is no text, as doubles. Dates count in days and times in seconds. A column with a
# unit counts in that of `measure`, or else in its own.
column_numbers <- function(x, name, measure = NULL) {
  if (is.vector(x, "numeric")) {
    as.double(x)
  } else if (is_text(x) || column_kind(x) == "other") {
    if (!is_text(x) || !all(is_blank(x))) abort_not_numbers(x, name)
    rep(NA_real_, length(x))
  } else if (inherits(x, c("integer64", "POSIXlt"))) {
    if (inherits(x, "integer64")) rlang::check_installed("bit64")
    suppressWarnings(as.double(x))
  } else if (!is.null(measure_of(x))) {
    in_measure(x, measure, name)
  } else {
    as.double(unclass(without_value_labels(x)))
  }
}

# The rows of a column that hold one of the `na` values, as a number or as text.
declared_rows <- function(x, na) {
  if (length(na) == 0 || !is_single_column(x) || inherits(x, c("Date", "POSIXt"))) {
    integer()
  } else if (is_text(x)) {
    which(as_labels(x) %in% stats::na.omit(as_labels(na)))
  } else {
    which(column_numbers(x, "") %in% declared_numbers(na))
  }
}

declared_numbers <- function(na) {
  setdiff(suppressWarnings(as.double(na)), NA)
}

without_declared <- function(x, na) {
  without_rows(x, declared_rows(x, na))
}

# The column is copied only if there are `rows` to blank.
without_rows <- function(x, rows) {
  if (length(rows) > 0) x[rows] <- NA
  x
}

read_labels <- function(x, reader) {
  x <- without_declared(x, reader$na)
  if (!is.null(reader$coding) && is.numeric(x)) {
    codes <- as.double(without_value_labels(x))
    x <- ifelse(codes %in% reader$coding, names(reader$coding)[match(codes, reader$coding)], codes)
  }
  if (!is.null(reader$levels)) {
    places <- match_levels(x, reader$levels)
    x <- replace(as_labels(x), which(places > 0), reader$levels[places[which(places > 0)]])
  }
  if (is.null(reader$factor)) x else do.call(factor, c(list(x), reader$factor))
}

# Dates, times in the zone of training, or text in its spelling.
read_stamps <- function(x, name, reader) {
  if (reader$dates) {
    return(if (inherits(x, "Date")) x else .Date(floor(wall_clock(x, name, NULL) / 86400)))
  }
  if (is.null(reader$zone) && inherits(x, "POSIXt")) {
    return(as.POSIXct(x))
  }
  times <- parse_times(x, name, reader$zone %||% "UTC")
  if (is.null(reader$spelling)) {
    return(times)
  }
  text <- if (is_text(x)) tidy_text(x) else character(length(x))
  ifelse(written_as(text) == reader$spelling, text, format(times, reader$spelling))
}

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

# An infinite number is no reading.
without_infinite <- function(column) {
  if (is.double(column) && !is.object(column)) {
    without_rows(column, which(abs(column) > max_magnitude))
  } else {
    column
  }
}
