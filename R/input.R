# The one door in: from a user's table to checked numbers.

max_rows <- 2e7
max_columns <- 1e4
# Squares of larger numbers, summed over a table, could overflow.
max_magnitude <- 1e100

# A plain data frame that shares its columns with `data`.
as_table <- function(data, arg = "data") {
  if (is.matrix(data)) {
    if (is.null(colnames(data))) {
      abort_selfx("data", "`", arg, "` is a matrix without column names. Set `colnames()` first.")
    }
  } else if (!is.data.frame(data)) {
    abort_selfx(
      "data", "`", arg, "` must be a data frame, or a matrix with column names. It is ",
      describe_value(data), "."
    )
  }
  if (nrow(data) > max_rows || ncol(data) > max_columns) {
    abort_selfx(
      "limit", "`", arg, "` has ", count_of(nrow(data), "row"), " and ",
      count_of(ncol(data), "column"), ". The limits are ", count_of(max_rows, "row"), " and ",
      count_of(max_columns, "column"), "."
    )
  }
  columns <- if (is.matrix(data)) {
    lapply(seq_len(ncol(data)), function(j) unname(data[, j]))
  } else {
    .subset(data, seq_along(data))
  }
  names <- if (is.matrix(data)) colnames(data) else names(data)
  structure(columns, names = names, class = "data.frame", row.names = .set_row_names(nrow(data)))
}

# The positions of the columns called `wanted`.
find_columns <- function(table, wanted, arg = "data") {
  positions <- match(wanted, names(table))
  if (anyNA(positions)) {
    absent <- wanted[is.na(positions)]
    plain <- function(x) tolower(gsub("[^A-Za-z0-9]", "", x, useBytes = TRUE))
    alike <- names(table)[plain(names(table)) == plain(absent[1])]
    abort_selfx(
      "column", "`", arg, "` has no column ", quote_names(absent, last = "or"), ". ",
      if (length(alike) > 0) {
        paste0("Did you mean ", quote_names(alike[1]), "?")
      } else {
        paste0("Its columns are ", if (ncol(table) > 0) quote_names(names(table)) else "none", ".")
      },
      separator_hint(table)
    )
  }
  check_distinct_names(table, wanted, arg)
  positions
}

separator_hint <- function(table) {
  first <- if (ncol(table) == 1) c(names(table), as.character(utils::head(table[[1]], 1)))
  if (any(grepl("[;\t]", first, useBytes = TRUE))) {
    " The file seems to have been read with the wrong separator: try read.csv2() or read.delim()."
  }
}

check_distinct_names <- function(table, wanted = names(table), arg = "data") {
  repeated <- wanted[wanted %in% names(table)[duplicated(names(table))]]
  if (length(repeated) > 0) {
    abort_selfx(
      "duplicate", "Column names must differ, but `", arg, "` has ", quote_names(repeated[1]),
      " at positions ", enumerate(which(names(table) %in% repeated[1])), ". Rename or remove one."
    )
  }
}

# "number", "time", "numeric text" (see input-text.R), "category", "empty" or "other".
column_kind <- function(x) {
  if (inherits(x, c("Date", "POSIXt"))) {
    "time"
  } else if (is.list(x) || NCOL(x) != 1) {
    "other"
  } else if (is.character(x) || is.factor(x)) {
    text_kind(x)
  } else if (typeof(x) %in% c("double", "integer", "logical")) {
    "number"
  } else {
    "other"
  }
}

# One column as doubles. Dates count in days, and times and durations in seconds.
column_numbers <- function(x, name, kind = column_kind(x)) {
  if (kind == "numeric text") {
    abort_selfx("text", numeric_text_problem(x, name))
  }
  if (kind %in% c("category", "other")) {
    example <- if (kind == "category") paste0(", such as ", quote_text(x[!is_blank(x)][1]))
    abort_selfx(
      "type", "Numbers are needed, but ", quote_names(name), " holds ",
      if (is.character(x)) "text" else paste("a", setdiff(c(class(x), typeof(x)), "AsIs")[1]),
      example, ". Leave it out, or use selfx(), which handles categories.",
      if (kind == "category") " If that is status text, read it as missing with `na.strings`."
    )
  }
  if (kind == "empty") {
    rep(NA_real_, length(x))
  } else if (inherits(x, "integer64")) {
    rlang::check_installed("bit64")
    suppressWarnings(as.double(x))
  } else if (inherits(x, "difftime")) {
    as.double(x, units = "secs")
  } else if (inherits(x, "POSIXlt")) {
    as.double(x)
  } else {
    as.double(unclass(x))
  }
}

# The named columns as a double matrix, which may hold missing and infinite values.
numeric_matrix <- function(table, names, arg = "data") {
  columns <- .subset(table, find_columns(table, names, arg))
  # The matrix, and the copies that a procedure makes of it.
  check_memory(3 * nrow(table) * length(names))
  # Plain numbers need no conversion, which keeps a single live row quick.
  odd <- which(!vapply(columns, is.vector, TRUE, "numeric"))
  if (length(odd) > 0) {
    kinds <- vapply(columns[odd], column_kind, "")
    check_no_numeric_text(columns[odd], kinds)
    columns[odd] <- Map(column_numbers, columns[odd], names[odd], kinds)
  }
  x <- as.double(unlist(columns, use.names = FALSE))
  dim(x) <- c(nrow(table), length(names))
  dimnames(x) <- list(NULL, names)
  x
}

is_usable <- function(x) {
  !is.na(x) & abs(x) <= max_magnitude
}

# Needs no memory of the size of `x`.
all_usable <- function(x) {
  all(is_usable(c(min(x, 0), max(x, 0))))
}

# Where the matrix `x` first holds an unusable value, or NULL. `rows` are its rows in the table.
describe_unusable <- function(x, rows = seq_len(nrow(x)), missing_ok = FALSE) {
  for (j in if (!all_usable(x)) seq_len(ncol(x))) {
    bad <- which(!is_usable(x[, j]) & !(missing_ok & is.na(x[, j])))
    if (length(bad) > 0) {
      value <- x[bad[1], j]
      what <- if (is.na(value)) {
        "missing"
      } else if (is.infinite(value)) {
        "infinite"
      } else {
        paste0("too large (", format_number(value), "; the limit is ", max_magnitude, ")")
      }
      more <- if (length(bad) > 1) paste(", and unusable in", count_of(length(bad) - 1, "more row"))
      return(paste0(quote_names(colnames(x)[j]), " is ", what, " in row ", rows[bad[1]], more, "."))
    }
  }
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

# The inputs as `x` and the target as `y`, on the `rows` that are not empty.
inputs_and_target <- function(table, inputs, target) {
  columns <- .subset(table, find_columns(table, c(inputs, target)))
  check_no_numeric_text(columns, vapply(columns, column_kind, ""))
  x <- numeric_matrix(table, inputs)
  y <- numeric_matrix(table, target)
  totals <- totals_row(y)
  if (length(totals) > 0) {
    abort_selfx(
      "totals", "Row ", totals, " holds totals: its ", quote_names(target), " is the sum of the ",
      "other rows. Remove it."
    )
  }
  if (all_usable(x) && all_usable(y)) {
    return(list(x = x, y = y[, 1], rows = seq_len(nrow(x))))
  }
  clean <- complete_rows(cbind(x, y))
  list(x = x[clean$rows, , drop = FALSE], y = y[clean$rows, 1], rows = clean$rows)
}

# The first or last value, if it is far beyond the others and is their sum.
totals_row <- function(y) {
  known <- which(is.finite(y))
  is_sum <- function(row) {
    others <- y[setdiff(known, row)]
    abs(y[row]) > 3 * max(abs(others)) && abs(sum(others) / y[row] - 1) < 1e-3
  }
  if (length(known) >= 8) Find(is_sum, range(known))
}

check_column_limit <- function(n, most, what) {
  if (n > most) {
    abort_selfx(
      "limit", "The table has ", count_of(n, "column"), " to use, and the limit for ", what, " is ",
      format_count(most), "."
    )
  }
}

check_enough_rows <- function(n, needed, purpose) {
  if (n < needed) {
    abort_selfx(
      "rows", "At least ", needed, " rows are needed for ", purpose, ". The table has ",
      count_of(n, "usable row"), "."
    )
  }
}

check_target_varies <- function(y, name) {
  if (all(y == y[1])) {
    abort_selfx(
      "constant", "The target ", quote_names(name), " is ", format(y[1]),
      " in every row, so there is nothing to learn."
    )
  }
}

check_target_is_no_input <- function(inputs, target) {
  if (target %in% inputs) {
    abort_selfx(
      "column", "The target ", quote_names(target), " is also among the inputs. Leave it out of ",
      "them: a model that is handed the answer learns nothing."
    )
  }
}
