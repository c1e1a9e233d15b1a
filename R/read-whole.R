# For functions that work on every numeric column of a table, or that hand a table back.

# The kind of each column. Names must differ, except among the empty columns that a spreadsheet
# export leaves behind.
column_kinds <- function(table, kinds = vapply(table, column_kind, "")) {
  if (nrow(table) == 0 || ncol(table) == 0) abort_selfx("rows", "`data` is empty.")
  kinds[vapply(table, function(x) is.atomic(x) && anyNA(x) && all(is.na(x)), TRUE)] <- "empty"
  check_distinct_names(table, names(table)[kinds != "empty"])
  unname(kinds)
}

# The positions of the numeric columns, at least `needed` of them. Says which others are skipped.
numeric_columns <- function(table, needed = 1, kinds = column_kinds(table), tell = TRUE) {
  numeric <- kinds %in% c("number", "numeric text")
  if (sum(numeric) < needed) {
    abort_selfx(
      "type", "`data` needs at least ", count_of(needed, "numeric column"),
      " with values, and has ", sum(numeric), ".", layout_hint(table)
    )
  }
  if (tell && !all(numeric)) {
    note("Skipped, as not numeric or empty: ", quote_names(names(table)[!numeric]), ".")
  }
  which(numeric)
}

# `data` with only some rows and columns, in its own class. Nothing is shared with a data.table,
# since its owner may later change it in place.
subset_table <- function(data, rows = NULL, columns = NULL) {
  if (!is.null(columns)) data <- data[, columns, drop = FALSE]
  if (!is.null(rows)) data <- data[rows, , drop = FALSE]
  if (inherits(data, "data.table") && isNamespaceLoaded("data.table")) {
    data <- data.table::copy(data)
  }
  data
}

# `data` with the columns at `positions` replaced by `values`.
replace_columns <- function(data, positions, values) {
  for (i in seq_along(positions)) {
    j <- positions[i]
    if (is.matrix(data)) data[, j] <- values[[i]] else data[[j]] <- values[[i]]
  }
  data
}

# The names of the columns that have one, without the empty ones that share it.
named_columns <- function(table) {
  if (nrow(table) == 0 || ncol(table) == 0 || anyDuplicated(names(table)) > 0) column_kinds(table)
  setdiff(names(table), c("", NA))
}

with_audit <- function(table, audit) {
  if (is.data.frame(table)) attr(table, "audit") <- audit
  table
}
