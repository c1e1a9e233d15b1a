# What automatic folds need to know about a table. The statistic is in core/src/dependence.rs.

# The `scheme`. If rows depend on each other only once they are sorted by time, also that `order`.
choose_fold_scheme <- function(table, rows, x, y, target) {
  found <- find_dependence(table, rows, x, y, target)
  order <- if (found$dependent == 0) time_order(table, rows)
  if (!is.null(order)) {
    found <- find_dependence(table, rows[order], x[order, , drop = FALSE], y[order], target)
  }
  if (found$dependent == 0) {
    return(list(scheme = "random"))
  }
  note(
    "Neighbouring rows depend on each other (autocorrelation ", format_number(found$strength, 2),
    if (!is.null(order)) ", in the order of their timestamps",
    "), so each fold is a block of consecutive rows: random folds would understate the error."
  )
  list(scheme = "blocked", order = order)
}

find_dependence <- function(table, rows, x, y, target) {
  sorting <- sort_keys(key_candidates(table, rows, c(colnames(x), target)), length(rows))
  args <- list(x = x, y = y, runs = sorting$runs)
  if (target %in% sorting$keys || sorting$depth > 1) {
    args$free_inputs <- which(!colnames(x) %in% sorting$keys)
  }
  rust("neighbours", args)
}

# The order of `rows` by the table's first column of timestamps, unless they are in it already.
time_order <- function(table, rows) {
  is_time <- function(x) {
    is_text <- is.character(x) || is.factor(x)
    inherits(x, c("Date", "POSIXt")) || (is_text && !is.na(read_times(x[rows[1]])))
  }
  stamps <- Find(is_time, table)[rows]
  if (!is.null(stamps)) {
    times <- as.double(if (inherits(stamps, c("Date", "POSIXt"))) stamps else read_times(stamps))
    if (is.unsorted(times, na.rm = TRUE)) order(times)
  }
}

# Numbers the rows so that copies, as from overlapping exports, share a number and so a fold. A few
# copies do no harm. Where rows are repeated many times over, new rows will be repeats too.
group_copies <- function(x, y) {
  n <- length(y)
  first <- match(y, y)
  copies <- function() sum(first != seq_len(n))
  for (j in seq_len(ncol(x))) {
    if (copies() <= 0.03 * n) break
    key <- first * as.double(n) + match(x[, j], x[, j])
    first <- match(key, key)
  }
  if (copies() <= 0.03 * n || n - copies() < max(10, n / 4)) {
    return(seq_len(n))
  }
  note(
    "Found ", count_of(copies(), "repeated row"), ". Each stays in the fold of its original, or ",
    "the model would be tested on rows that it knows."
  )
  match(first, unique(first))
}

# The columns that the table may be sorted by, as numbers. An unused clock, row counter or label of
# single rows is none: it only records the order that the rows are in.
key_candidates <- function(table, rows, used) {
  as_key <- function(column, name) {
    if (is.character(column) || is.factor(column)) {
      codes <- match(column[rows], unique(column[rows]))
      return(if (max(codes) * 5 <= length(rows)) codes)
    }
    kind <- column_kind(column)
    if (kind == "number" || (kind == "time" && name %in% used)) {
      values <- column_numbers(column, name, kind)[rows]
      if (all(is.finite(values)) && (name %in% used || !is_counter(values))) values
    }
  }
  keys <- Map(as_key, table, names(table))
  keys[lengths(keys) > 0]
}

is_counter <- function(values) {
  steps <- diff(values)
  typical <- stats::median(steps)
  typical != 0 && mean(abs(steps - typical) <= 1e-3 * abs(typical)) > 0.8
}

# The columns that only rise or only fall, then those that do so within their ties, and so on.
# `runs` holds the lengths of the first level's ties, and `depth` counts the levels.
sort_keys <- function(columns, rows) {
  found <- list(keys = character(), runs = integer(), depth = 0)
  tied <- rep(TRUE, rows - 1)
  while (length(columns) > 0 && sum(tied) >= 10) {
    ways <- vapply(columns, function(v) {
      steps <- diff(v)[tied]
      any(steps > 0) + any(steps < 0)
    }, 0)
    if (!any(ways == 1)) break
    for (key in columns[ways == 1]) tied <- tied & diff(key) == 0
    if (found$depth == 0) found$runs <- diff(c(0L, which(!tied), length(tied) + 1L))
    found$keys <- c(found$keys, names(columns)[ways < 2])
    found$depth <- found$depth + 1
    columns <- columns[ways == 2]
  }
  found
}
