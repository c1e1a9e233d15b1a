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

calibrated_votes <- c("spike", "level", "drift", "noise", "stuck", "relation")

anomaly_table <- function(data, table, signals, verdicts, votes = calibrated_votes, limit = 1) {
  added <- c(
    lapply(seq_along(votes), function(k) verdicts$votes[, k]),
    list(verdicts$score, c(NA, signals)[verdicts$variable + 1], verdicts$score > limit)
  )
  names <- make.unique(c(signals, paste0("vote_", votes), "score", "variable", "anomaly"))
  if (!identical(names[length(names)], "anomaly")) {
    note("A signal is called `anomaly`, so the verdict is in `", names[length(names)], "`.")
  }
  row_names <- if (is.matrix(data)) rownames(data) else .row_names_info(data, 0L)
  structure(
    c(.subset(table, match_columns(signals, table)), added),
    names = names,
    row.names =
      if (is.null(row_names) || anyDuplicated(row_names)) attr(table, "row.names") else row_names,
    class = c("selfx_anomalies", if (inherits(data, "tbl_df")) c("tbl_df", "tbl"), "data.frame")
  )
}
