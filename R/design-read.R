# Reads the terms of a design (see design.R) from a new table, as they were read in training.

# Returns the `values` of `terms`, a column each; the `columns` that they read; the `repairs` that
# each column of the table needed; and for each term the rows in which it is `undefined`, and its
# number of `respelled` labels. Where more than the share `most_slips` of a column has slipped, it
# is left as it is.
read_terms <- function(design, terms, table, arg = "newdata", most_slips = 1) {
  names <- columns_of(terms)
  found <- Map(
    read_column, take_columns(table, names, arg), names, design$readers[names], most_slips
  )
  columns <- lapply(found, `[[`, "values")
  values <- evaluate_terms(terms, columns, design$scope)
  numbers <- Map(term_numbers, terms, values)
  list(
    values = unname(values_matrix(Map(within_extremes, numbers, terms), nrow(table))),
    repairs = Filter(length, lapply(found, `[[`, "repairs")),
    columns = columns, undefined = Map(undefined_rows, terms, numbers, list(columns)),
    respelled = stats::setNames(
      unlist(Map(count_respelled, terms, values, numbers)), pluck(terms, "name", "")
    )
  )
}

# The column's `values`, and any `repairs`.
read_column <- function(x, name, reader, most_slips = 1) {
  if (reader$kind %in% c("clock", "time")) check_stamps(x, name)
  switch(reader$kind,
    plain = list(values = column_numbers(x, name, measure = reader$measure)),
    number = read_numbers(x, name, reader, most_slips),
    category = list(values = read_labels(x, reader)),
    clock = list(values = wall_clock(x, name, reader$zone)),
    time = list(values = read_stamps(x, name, reader))
  )
}

read_numbers <- function(x, name, reader, most_slips) {
  repairs <- NULL
  if (!is_single_column(x)) abort_several_values(name)
  if (is_text(x)) {
    repairs <- read_number_text(x, name, reader)
    x <- repairs$values
    repairs <- if (length(repairs$status) > 0) repairs["status"]
  } else if (inherits(x, c("Date", "POSIXt"))) {
    abort_other_type(name, "numbers", "times")
  } else if (is.vector(x, "numeric")) {
    warn_of_fractions(x, name, reader)
  }
  values <- if (is.vector(x, "numeric")) {
    as.double(x)
  } else {
    column_numbers(x, name, measure = reader$measure)
  }
  found <- screen_values(values, reader$codes, reader$span)
  if (length(found$slips) > most_slips * length(values)) found$slips <- integer()
  bad <- unlist(found)
  if (length(bad) > 0) {
    repairs <- c(repairs, found, list(codes = unique(values[found$sentinels])))
    values[bad] <- NA
  }
  list(values = values, repairs = repairs)
}

read_number_text <- function(x, name, reader) {
  unit <- reader$measure$unit
  read <- repair_numbers(x, name, reader$mark, unit)
  if (all(is.na(read$values)) && length(unique(read$status)) > 5) column_numbers(x, name)
  check_no_thousands_points(x, read, name, reader$span)
  if (length(unique(unit_key(c(unit, read$unit)))) > 1) abort_other_unit(name, unit, read$unit)
  # A unit that training did not name shows only in the size of the values.
  if (is.null(unit) && !is.null(read$unit) && !is.null(reader$span)) {
    ends <- reader$span[1:2]
    if (abs(stats::median(read$values, na.rm = TRUE) - mean(ends)) > 0.75 * diff(ends)) {
      was <- paste("numbers from", paste(format_number(ends), collapse = " to "))
      abort_other_type(name, was, paste("others, in", read$unit))
    }
  }
  read
}

# "1.250" is doubtful if only 1250 would be like the values in training.
check_no_thousands_points <- function(x, read, name, span) {
  if (!is.null(span) && !identical(read$mark, ",")) {
    is_near <- function(values) abs(values - mean(span[1:2])) <= 0.6 * diff(span[1:2])
    doubtful <- which(!is_near(read$values) & is_near(1000 * read$values))
    doubtful <- doubtful[matches("(^|[^0-9.])[1-9][0-9]{0,2}[.][0-9]{3}($|[^0-9.])", x[doubtful])]
    if (length(doubtful) > 0) abort_ambiguous(name, x[doubtful[1]])
  }
}

# A spreadsheet shows 12% and holds 0.12, and readers differ in which they give.
warn_of_fractions <- function(values, name, reader) {
  in_percent <- identical(reader$measure$unit, "%") && isTRUE(reader$span[2] > 2)
  if (in_percent && any(values != 0, na.rm = TRUE) && all(abs(values) <= 1, na.rm = TRUE)) {
    warn_selfx(
      "unit", quote_names(name), " was in percent in training, and no value is now above 1. If ",
      "these are fractions, multiply them by 100."
    )
  }
}

read_labels <- function(x, reader) {
  if (!is.null(reader$coding) && is.numeric(x)) {
    codes <- as.double(without_value_labels(x))
    x <- ifelse(codes %in% reader$coding, names(reader$coding)[match(codes, reader$coding)], codes)
  }
  if (!is.null(reader$levels)) {
    found <- match_levels(x, reader$levels)
    x <- replace(as_labels(x), which(found > 0), reader$levels[found[which(found > 0)]])
  }
  if (is.null(reader$factor)) {
    x
  } else {
    factor(x, reader$factor$levels, ordered = reader$factor$ordered)
  }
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
  ifelse(spelling_of(text) == reader$spelling, text, format(times, reader$spelling))
}

# What read_terms() repaired, as one `text` or NULL. It is `usual` if training had such gaps too.
describe_new_repairs <- function(design, terms, read) {
  if (length(read$repairs) > 0 || any(lengths(read$undefined) > 0)) {
    status <- lengths(lapply(read$repairs, `[[`, "status"))
    gaps <- c(
      if (any(status > 0)) paste("text that is no number in", counts_by_name(status)),
      describe_bad_cells(read$repairs)
    )
    undefined <- describe_undefined(terms, read$undefined)
    usual <- vapply(design$readers[names(read$repairs)], function(own) isTRUE(own$gaps), TRUE)
    sentences <- c(paste0("Took the ", gaps, " for missing values.", recycle0 = TRUE), undefined)
    list(text = paste(sentences, collapse = " "), usual = all(usual) && is.null(undefined))
  }
}

# For each category, the number of rows with a label which the model has not seen.
unseen_labels <- function(design, inputs) {
  labelled <- is_labelled(design$inputs)
  counts <- colSums(inputs[, labelled, drop = FALSE] == 0, na.rm = TRUE)
  stats::setNames(counts, pluck(design$inputs[labelled], "name", ""))
}
