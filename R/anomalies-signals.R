# What both methods of finding anomalies take and give.

signal_matrix <- function(table, names, arg = "data") {
  names <- check_names(names %||% names(table)[numeric_columns(table)], "varsINPUT")
  numeric_matrix(table, names, arg)
}

check_threshold <- function(threshold) {
  check_number(threshold, "threshold", 0.01, 1000)
}

reference_rows <- function(reference, n) {
  if (is.logical(reference) && length(reference) == n && !anyNA(reference)) {
    reference <- which(reference)
  }
  rows <- reference %||% seq_len(n)
  if (!is.numeric(rows) || !isTRUE(all(rows >= 1 & rows <= n & rows == round(rows)))) {
    rule <- paste0("row numbers from 1 to ", n, ", or TRUE or FALSE for each row")
    abort_argument("reference", rule, reference)
  }
  if (is.null(reference)) check_enough_rows(n, 10, "learning what is normal")
  if (is.unsorted(rows, strictly = TRUE)) rows <- sort(unique(rows))
  if (length(rows) < 10) {
    abort_selfx("rows", "`reference` must hold at least 10 rows. It holds ", length(rows), ".")
  }
  as.integer(rows)
}
