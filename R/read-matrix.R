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
