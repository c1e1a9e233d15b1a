# What both methods of finding anomalies take and give.

# The repaired reading (see audit.R) of the signals, which are by default the numbers but the time
# and the mode. The rules judge only the `rows`, or else all.
read_signals <- function(table, names, settings, rules, threads, rows = NULL, arg = "data") {
  others <- c(settings$time, settings$mode)
  if (any(others %in% names)) {
    abort_selfx("column", quote_names(intersect(others, names)), " cannot also be a signal.")
  }
  check_na_columns(settings$repairs$na, others)
  offered <- function() {
    rest <- table[!names(table) %in% others]
    kinds <- column_kinds(rest, chosen_kinds(rest, settings$repairs))
    names(rest)[numeric_columns(rest, kinds = kinds)]
  }
  names <- check_names(names %||% offered(), "varsINPUT")
  roles <- new_roles(rows = if (length(rows) < nrow(table)) rows)
  columns <- take_columns(table, names, arg)
  read <- carry_out(audit_numbers(table, columns, settings$repairs, rules, threads, roles))
  watched <- !names %in% read$dropped$columns
  replace(read, c("columns", "readers"), lapply(read[c("columns", "readers")], `[`, watched))
}

reference_rules <- c("total", "sentinel")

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
