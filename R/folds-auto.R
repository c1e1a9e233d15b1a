# Whether the rows of a table follow from each other. The statistic is in core/src/folds.

# The autocorrelation of the `rows`, as its `strength`, if they depend on each other; otherwise
# NULL. If they do so only once they are sorted by time, also that `order`. `x` and `y` are on the
# `rows`, and `units` is find_units()'s result.
find_dependence <- function(table, rows, x, y, target, units) {
  orders <- list(seq_along(rows), time_order(table, rows))
  if (!is.unsorted(orders[[2]])) orders <- orders[1]
  for (order in orders) {
    originals <- order[units$original[order]]
    firsts <- order[!duplicated(units$unit[order])]
    for (tested in c(list(originals), if (units$evidence != "none") list(firsts))) {
      found <- test_neighbours(table, rows[tested], x[tested, , drop = FALSE], y[tested], target)
      if (found$dependent == 1) {
        return(list(strength = found$strength, order = if (is.unsorted(order)) order))
      }
    }
  }
}

test_neighbours <- function(table, rows, x, y, target) {
  used <- cbind(x, matrix(y, dimnames = list(NULL, target)))
  sorting <- sort_keys(key_candidates(table, rows, used), length(rows))
  args <- list(x = x, y = y, runs = sorting$runs)
  if (target %in% sorting$keys || sorting$depth > 1) {
    args$free_inputs <- which(!colnames(x) %in% sorting$keys)
  }
  rust("neighbours", args)
}

# The name of the table's first column of timestamps, or NULL.
stamp_column <- function(table) {
  is_stamp <- function(x) {
    (inherits(x, c("Date", "POSIXt")) && !is_time_of_day(x)) || is_time_text(x)
  }
  position <- Position(is_stamp, table)
  if (!is.na(position) && sum(names(table) == names(table)[position], na.rm = TRUE) == 1) {
    names(table)[position]
  }
}

# The order of `rows` by that column, or NULL.
time_order <- function(table, rows) {
  name <- stamp_column(table)
  times <- if (!is.null(name)) {
    attempt(time_values(take_column(table, name)[rows], list(column = name)))
  }
  if (!is.null(times)) order(times)
}

# The columns that the table may be sorted by, as numbers. An unused clock, row counter or label of
# single rows is none: it only records the order that the rows are in. `x` has the used columns.
key_candidates <- function(table, rows, x) {
  as_key <- function(column, name) {
    if (name %in% colnames(x)) {
      return(x[, match(name, colnames(x))])
    }
    if (is_text(column) && is_single_column(column)) {
      labels <- as_labels(column[rows])
      codes <- match(labels, unique(labels))
      return(if (max(codes) * 5 <= length(rows)) codes)
    }
    if (column_kind(column) == "number") {
      values <- column_numbers(column, name, "number")[rows]
      if (all(is.finite(values)) && !is_counter(values)) values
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
