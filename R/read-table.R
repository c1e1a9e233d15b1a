# Every table enters here. It becomes a plain one, whose columns are found by name.

max_rows <- 2e7
max_columns <- 1e4

# A plain data frame that shares its columns with `data`.
as_table <- function(data, arg = "data") {
  is_table <- if (is.matrix(data)) !is.null(colnames(data)) else is.data.frame(data)
  if (!is_table) abort_no_table(data, arg)
  if (nrow(data) > max_rows || ncol(data) > max_columns) {
    abort_large_table(data, arg, max_rows, max_columns)
  }
  columns <- if (is.matrix(data)) {
    lapply(seq_len(ncol(data)), function(j) as.vector(unclass(data[, j])))
  } else {
    .subset(data, seq_along(data))
  }
  names <- (if (is.matrix(data)) colnames(data) else names(data)) %||% character(ncol(data))
  structure(columns, names = names, class = "data.frame", row.names = .set_row_names(nrow(data)))
}

# The positions of the columns called `wanted`, or NA, however either name is encoded.
match_columns <- function(wanted, table) {
  positions <- match(wanted, names(table))
  if (anyNA(positions)) match(as_utf8(wanted), as_utf8(names(table))) else positions
}

has_columns <- function(table, wanted) {
  !anyNA(match_columns(wanted, table))
}

find_columns <- function(table, wanted, arg = "data") {
  positions <- match_columns(wanted, table)
  if (anyNA(positions)) abort_absent(wanted[is.na(positions)], table, arg)
  check_distinct_names(table, names(table)[positions], arg)
  positions
}

# A list of the columns called `wanted`, under those names.
take_columns <- function(table, wanted, arg = "data") {
  stats::setNames(.subset(table, find_columns(table, wanted, arg)), wanted)
}

take_column <- function(table, name, arg = "data") {
  column <- .subset2(table, find_columns(table, name, arg))
  if (!is_single_column(column)) abort_several_values(name)
  column
}

# The table's own name for the column that the argument `arg` names, or NULL.
column_name <- function(table, name, arg, table_arg = "data") {
  if (!is.null(name)) names(table)[find_columns(table, check_names(name, arg, TRUE), table_arg)]
}

check_distinct_names <- function(table, wanted = names(table), arg = "data") {
  repeated <- wanted[wanted %in% names(table)[duplicated(names(table))]]
  if (length(repeated) > 0) abort_repeated_name(repeated[1], table, arg)
}
