# Whether a table needs blocked folds. The statistic is in core/src/dependence.rs.

choose_fold_scheme <- function(table, rows, x, y, target) {
  sorting <- sort_keys(key_candidates(table, rows, c(colnames(x), target)))
  args <- list(x = x, y = y, runs = sorting$runs)
  if (target %in% sorting$keys || sorting$depth > 1) {
    args$free_inputs <- which(!colnames(x) %in% sorting$keys)
  }
  found <- rust("neighbours", args)
  if (found$dependent == 0) {
    return("random")
  }
  note(
    "Neighbouring rows depend on each other (autocorrelation ", format_number(found$strength, 2),
    "), so each fold is a block of consecutive rows: random folds would understate the error."
  )
  "blocked"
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
sort_keys <- function(columns) {
  found <- list(keys = character(), runs = integer(), depth = 0)
  tied <- rep(TRUE, length(columns[[1]]) - 1)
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
