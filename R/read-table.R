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

# A long export, with one row for each reading and a column of tags.

# The name of the column that says which signal each row's `value` belongs to, or NULL. Such a table
# has no measurement but that one. `time` names a column that is known to hold the times.
tag_column <- function(table, value, y, time = NULL) {
  if (ncol(table) > 8 || nrow(table) < 12) {
    return(NULL)
  }
  rows <- thin(nrow(table), 5000)
  others <- lapply(Filter(is_single_column, as.list(table)[names(table) != value]), `[`, rows)
  kinds <- vapply(others, column_kind, "")
  timed <- kinds == "time" | vapply(others, is_time_text, TRUE) | names(others) %in% time |
    has_word("t|ts|time|timestamp|date|datetime", names(others))
  varied <- vapply(others, function(x) length(unique(x)), 0)
  counter <- has_word("id|index|row|x", names(others)) & varied == length(rows)
  if (any(kinds %in% c("number", "numeric text") & !timed & !counter & varied > 5)) {
    return(NULL)
  }
  is_tag <- function(name) {
    codes <- label_codes(others[[name]])
    named <- has_word("tag|tagname|signal|sensor|variable|parameter|point|channel|name", name) &&
      has_word("value|val|reading|result|measurement", value)
    named || (any(timed) && are_separate_signals(y[rows], codes, others[[which(timed)[1]]]))
  }
  Find(is_tag, names(others)[kinds == "category" & !timed & varied > 1])
}

# Series that run side by side in time, and whose values hardly overlap.
are_separate_signals <- function(y, codes, stamps) {
  known <- which(is.finite(y) & !is.na(codes))
  moments <- match(stamps, unique(stamps))[known]
  y <- y[known]
  codes <- codes[known]
  within <- stats::var(y - stats::ave(y, codes))
  isTRUE(within < 0.02 * stats::var(y)) && min(table(codes)) >= 5 && mean(duplicated(moments)) > 0.3
}

# For the paper's functions. The last of the numeric `columns` would be the one of values.
warn_if_long <- function(table, columns) {
  value <- names(columns)[length(columns)]
  tag <- if (length(columns) > 0) tag_column(table, value, columns[[length(columns)]])
  if (!is.null(tag)) warn_selfx("faults", describe_long_table(tag, value))
}
