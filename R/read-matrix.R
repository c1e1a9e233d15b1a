# Columns as a matrix of numbers, for the functions that need a clean table.

# The named columns of new rows as a double matrix, which may hold missing and infinite values.
# `readers` are those of training. Status text that tells of a failure gets the value `failure`.
numeric_matrix <- function(table, names, arg = "data", readers = NULL, failure = NA) {
  columns <- take_columns(table, names, arg)
  # The matrix, and the copies that a procedure makes of it.
  check_memory(3 * nrow(table) * length(names))
  has_facts <- lengths(by_name(c(readers, list()), names)) > 1
  for (j in which(has_facts | !vapply(columns, is.vector, TRUE, "numeric"))) {
    read <- read_numbers(columns[[j]], names[j], readers[[match(names[j], names(readers))]])
    columns[[j]] <- replace(read$values, read$failure, failure)
  }
  values_matrix(columns, nrow(table))
}

# Drops the wholly missing rows of `x`, and refuses any other gap. Returns `x` and its `rows`.
complete_rows <- function(x) {
  rows <- if (anyNA(x)) which(rowSums(!is.na(x)) > 0) else seq_len(nrow(x))
  if (length(rows) < nrow(x)) {
    note("Left out ", count_of(nrow(x) - length(rows), "empty row"), ".")
    x <- x[rows, , drop = FALSE]
  }
  problem <- describe_unusable(x, rows)
  if (!is.null(problem)) {
    abort_selfx(
      "missing", "Every value must be a finite number, but ", problem,
      " Clean the table with outliers.missing.treatment(), or use selfx(), which handles gaps."
    )
  }
  list(x = x, rows = rows)
}

# The positions of the rows of `x` that a model can take. A missing value passes in silence, since
# its result is plainly missing too.
predictable_rows <- function(x, names = colnames(x)) {
  if (all_usable(x)) {
    return(seq_len(nrow(x)))
  }
  colnames(x) <- names
  problem <- describe_unusable(x, bad = function(v) abs(v) > max_magnitude)
  if (!is.null(problem)) warn_selfx("infinite", problem, " Such rows get NA.")
  which(rowSums(!is_usable(x)) == 0)
}

varying_columns <- function(x) {
  varies <- function(j) x[nrow(x), j] != x[1, j] || any(x[, j] != x[1, j])
  which(vapply(seq_len(ncol(x)), varies, TRUE))
}

# A matrix of the named, numeric `columns`.
values_matrix <- function(columns, rows) {
  x <- as.double(unlist(columns, use.names = FALSE))
  dim(x) <- c(rows, length(columns))
  dimnames(x) <- list(NULL, names(columns))
  x
}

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
