# Folds for rows that belong to batches or units, which the user or the audit has named.

# Each of the `labels` stays in one fold. The rows are put in the order of their units, so that a
# learner's own validation holds out whole ones too.
unit_folds <- function(labels, column, count, strata) {
  unit <- match(labels, unique(labels))
  order <- order(sample.int(max(unit))[unit])
  new_folds(
    grouped_folds(unit, count, strata)[order], "grouped", order = order, rows_depend = TRUE,
    finding = paste0(count_of(max(unit), "batch", "batches"), ", by ", quote_names(column))
  )
}

# For `cases` that are one batch each. Those that follow each other may still be alike.
end_folds <- function(cases, design, count, strata) {
  rows <- seq_along(cases$y)
  units <- list(unit = rows, original = rows > 0, evidence = "none")
  x <- cases$x[, feature_is(design$features, "reading"), drop = FALSE]
  purged(automatic_folds(list2DF(nrow = length(rows)), rows, x, cases$y, "", units, count, strata))
}

# The column by which the `audit` has found units, or NULL.
units_column <- function(audit) {
  found <- audit$column[audit$kind == "units"]
  if (length(found) > 0) found[1]
}
