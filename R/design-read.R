# Reads the terms of a design (see design.R) from new rows, by the facts that training stored.

# Returns the `values` of `terms`, a column each; the `columns` that they read; what read_column()
# says of those with `gaps` of its making; and for each term the rows in which it is `undefined`,
# and its number of `respelled` labels.
read_terms <- function(design, terms, table, arg = "newdata") {
  names <- columns_of(terms)
  found <- Map(read_column, take_columns(table, names, arg), names, by_name(design$readers, names))
  columns <- lapply(found, `[[`, "values")
  values <- evaluate_terms(terms, columns, design$scope)
  numbers <- Map(term_numbers, terms, values)
  list(
    values = unname(values_matrix(Map(within_extremes, numbers, terms), nrow(table))),
    gaps = Filter(function(own) length(own$unread) + length(own$coded) > 0, found),
    columns = columns, undefined = Map(undefined_rows, terms, numbers, list(columns)),
    respelled = stats::setNames(
      unlist(Map(count_respelled, terms, values, numbers)), pluck(terms, "name", "")
    )
  )
}

# The one numeric column that the target is computed from, or else the target `y` itself.
raw_target <- function(term, columns, y) {
  raw <- columns[term$columns]
  if (length(raw) == 1 && is.vector(raw[[1]], "double")) raw[[1]] else y
}

# The target `y` of new rows with NA between its samples, if training found it to be sampled.
only_samples <- function(design, y, raw, timeline) {
  if (is.null(design$sampling)) {
    return(y)
  }
  sequence <- list(
    order = timeline$order, times = timeline$times, series = as.double(timeline$series)
  )
  args <- list(values = replace(raw, is.na(y), NA), sequence = sequence, sampling = design$sampling)
  without_rows(y, rust("filled_rows", args)$rows)
}

# The rows that a design's `shutdown` marks: all its inputs that have a value lie in their limits.
idle_rows <- function(shutdown, inputs) {
  if (!is.null(shutdown)) {
    x <- t(inputs[, shutdown$inputs, drop = FALSE])
    known <- is_usable(x)
    which(colSums(known) > 0 & colSums(known & (x < shutdown$lower | x > shutdown$upper)) == 0)
  }
}

# For each category, the number of rows with a label which the model has not seen.
unseen_labels <- function(design, inputs) {
  labelled <- is_labelled(design$inputs)
  counts <- colSums(inputs[, labelled, drop = FALSE] == 0, na.rm = TRUE)
  stats::setNames(counts, pluck(design$inputs[labelled], "name", ""))
}
