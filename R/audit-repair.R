# Carries out the actions of an audit, and stores in the readers what new rows are to get too.

# A flag is for a few values. More of them are no level of their own.
most_flagged_values <- 10

# The reading (see audit.R) with its columns repaired. It gains the `dropped` rows and columns, and
# for each column the values that get `flags`.
carry_out <- function(read) {
  audit <- read$audit
  read$flags <- list()
  at <- match(audit$column, names(read$columns), incomparables = NA)
  values_at <- function(k) unique(read$columns[[at[k]]][audit$rows[[k]]])
  is_numeric <- pluck(read$readers, "kind", "")[at] %in% "number"
  for (k in which(audit$action == "flag")) {
    values <- if (is_numeric[k]) stats::na.omit(values_at(k))
    if (!length(values) %in% seq_len(most_flagged_values)) abort_flag(audit[k, ])
    read$flags[[audit$column[k]]] <- union(read$flags[[audit$column[k]]], values)
  }
  for (k in which(audit$action == "missing" & audit$kind == "sentinel" & is_numeric)) {
    # An audit that has lost its checksums still shows by this that it is another table's.
    if (length(values_at(k)) > 1) abort_other_table(audit$column[k])
    read$readers[[at[k]]]$codes <- c(read$readers[[at[k]]]$codes, values_at(k))
  }
  is_gone <- audit$action %in% c("missing", "drop")
  of_column <- lengths(audit$rows) == 0
  of_rows <- !of_column & (is.na(audit$column) | audit$action == "drop")
  read$dropped <- list(
    rows = sort(unique(unlist(audit$rows[is_gone & of_rows]))),
    columns = unique(stats::na.omit(audit$column[is_gone & of_column]))
  )
  for (k in which(is_gone & !of_column & !of_rows)) {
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
  found <- rust("ranges", list(columns = columns), threads)$columns
  facts <- c("range", "gaps", if (repairs$mode != "none") "plausible")
  read$readers[numeric] <- Map(c, read$readers[numeric], lapply(found, `[`, facts))
  read
}

# The `audit` with the action `to` in place of those in `from`, `except` in some kinds.
with_action <- function(audit, from, to, except = NULL) {
  audit$action[audit$action %in% from & !audit$kind %in% except] <- to
  audit
}
