# Carries out the actions of an audit, and stores in the readers what new rows are to get too.

# A flag marks a few special values of a column, and at most so many.
most_flagged_values <- 10

# Repairs the columns of a reading (see new_table_reading()). It gains the `dropped` rows and
# columns, and for each column the values that get `flags`.
carry_out <- function(read) {
  audit <- read$audit
  read$flags <- list()
  # For each finding: its column's position, whether that holds numbers, and the values in its rows.
  at <- match(audit$column, names(read$columns), incomparables = NA)
  is_numeric <- pluck(read$readers, "kind", "")[at] %in% "number"
  values_at <- function(k) unique(read$columns[[at[k]]][audit$rows[[k]]])

  for (k in which(audit$action == "flag")) {
    values <- if (is_numeric[k]) stats::na.omit(values_at(k))
    if (length(values) == 0 || length(values) > most_flagged_values) abort_flag(audit[k, ])
    read$flags[[audit$column[k]]] <- union(read$flags[[audit$column[k]]], values)
  }
  for (k in which(audit$action == "missing" & audit$kind == "sentinel" & is_numeric)) {
    # A sentinel is one value. Several show that an audit without checksums is another table's.
    if (length(values_at(k)) > 1) abort_other_table(audit$column[k])
    read$readers[[at[k]]]$codes <- c(read$readers[[at[k]]]$codes, values_at(k))
  }

  # A finding removes a whole column, whole rows, or only its cells.
  removes <- audit$action %in% c("missing", "drop")
  has_rows <- lengths(audit$rows) > 0
  removes_column <- removes & !has_rows
  removes_rows <- removes & has_rows & (is.na(audit$column) | audit$action == "drop")
  removes_cells <- removes & has_rows & !removes_rows
  read$dropped <- list(
    rows = sort(unique(unlist(audit$rows[removes_rows]))),
    columns = unique(stats::na.omit(audit$column[removes_column]))
  )
  for (k in which(removes_cells)) {
    read$columns[[at[k]]] <- without_rows(read$columns[[at[k]]], audit$rows[[k]])
  }
  single <- vapply(read$columns, is_single_column, TRUE)
  read$columns[single] <- lapply(read$columns[single], without_rows, read$dropped$rows)
  read
}

# The repaired reading, whose readers of numbers know their `range` and whether they had `gaps`.
# Unless nothing is repaired, they also know where a well-known code is `plausible`.
with_ranges <- function(read, repairs, threads) {
  numeric <- which(pluck(read$readers, "kind", "") == "number")
  columns <- lapply(unname(read$columns[numeric]), function(values) list(values = values))
  ranges <- rust("ranges", list(columns = columns), threads)$columns
  facts <- c("range", "gaps", if (repairs$mode != "none") "plausible")
  read$readers[numeric] <- Map(c, read$readers[numeric], lapply(ranges, `[`, facts))
  read
}

# The `audit` with the action `to` in place of those in `from`, `except` in some kinds.
with_action <- function(audit, from, to, except = NULL) {
  audit$action[audit$action %in% from & !audit$kind %in% except] <- to
  audit
}
