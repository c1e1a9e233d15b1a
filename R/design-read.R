# Reads the terms of a design (see design.R) from a table, as they were read in training.

columns_of <- function(terms, design) {
  used <- unique(unlist(lapply(terms, function(term) all.vars(term$call))))
  used[used %in% names(design$readers)]
}

# The columns that `terms` use, as numbers where they were numbers in training.
read_columns <- function(design, terms, table, arg = "newdata") {
  names <- columns_of(terms, design)
  columns <- .subset(table, find_columns(table, names, arg))
  for (j in which(!vapply(columns, is.vector, TRUE, "numeric"))) {
    columns[[j]] <- read_column(columns[[j]], names[j], design$readers[[names[j]]])
  }
  columns
}

read_column <- function(x, name, reader) {
  is_text <- is.character(x) || is.factor(x)
  if (reader$kind %in% c("clock", "time")) check_no_numbers(x, name)
  if (reader$kind == "category") {
    x
  } else if (reader$kind == "clock") {
    wall_clock(x, name, reader$zone)
  } else if (reader$kind == "time") {
    if (is_text) x <- parse_times(x, name)
    if (reader$dates) as.Date(x) else as.POSIXct(x)
  } else if (is_text) {
    read_number_text(x, name, reader)
  } else if (column_kind(x) == "time") {
    abort_other_type(name, "numbers", "times")
  } else {
    column_numbers(x, name)
  }
}

read_number_text <- function(x, name, reader) {
  read <- repair_numbers(x, name, reader$mark)
  if (all(is.na(read$values)) && length(unique(read$status)) > 5) column_numbers(x, name)
  if (length(unique(c(reader$unit, read$unit))) > 1) {
    abort_other_type(name, paste("values in", reader$unit), paste("values in", read$unit))
  }
  read$values
}

check_no_numbers <- function(x, name) {
  if (is.numeric(x) && !all(is.na(x))) abort_other_type(name, "times", "plain numbers")
}

abort_other_type <- function(name, was, is) {
  abort_selfx(
    "type", quote_names(name), " held ", was, " when the model was trained, and now holds ", is,
    ". Convert it back."
  )
}

# A term's `values` as numbers. A category's are its level's number, or 0 for an unseen one.
term_numbers <- function(term, values) {
  if (!is.null(term$part)) values <- unclass(values)[, term$part]
  if (!is.null(term$levels)) {
    level_numbers(values, term$levels)
  } else if (is.vector(values, "numeric")) {
    as.double(values)
  } else {
    column_numbers(values, term$name)
  }
}

level_numbers <- function(values, levels) {
  labels <- as_labels(values)
  found <- match(labels, levels, nomatch = 0)
  # R's readers turn the labels "01" and "F" into 1 and FALSE where no other text is beside them.
  if (is.vector(values, "numeric") || is.logical(values)) {
    alike <- suppressWarnings(if (is.logical(values)) as.logical(levels) else as.double(levels))
    found[found == 0] <- match(values[found == 0], alike, nomatch = 0)
  }
  replace(found, is.na(labels), NA) + 0
}

# A matrix with a column for each of `terms`.
term_matrix <- function(design, terms, table, arg = "newdata") {
  if (design$strict) {
    return(numeric_matrix(table, pluck(terms, "name", ""), arg))
  }
  columns <- read_columns(design, terms, table, arg)
  rows <- nrow(table)
  values <- lapply(terms, function(term) {
    term_numbers(term, evaluate_term(term, columns, design$scope, rows))
  })
  matrix(unlist(values, use.names = FALSE), rows, length(terms))
}

# For each category, the number of rows with a label which the model has not seen.
unseen_labels <- function(design, inputs) {
  labelled <- lengths(lapply(design$inputs, `[[`, "levels")) > 0
  counts <- colSums(inputs[, labelled, drop = FALSE] == 0, na.rm = TRUE)
  stats::setNames(counts, pluck(design$inputs[labelled], "name", ""))
}
