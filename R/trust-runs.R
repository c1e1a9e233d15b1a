# The `runs` of a model: a `table` of every input that the formula offered, as the user knows it,
# with the `readers` of its columns and the target `y`. Settings are searched for among them.

# So that a wide table does not make a large model.
most_runs <- function(columns) {
  min(kept_rows, max(200, 2e5 %/% max(columns, 1)))
}

# `offer` has the `columns` of the whole table, and their `readers`.
new_runs <- function(offer, cases) {
  columns <- Filter(is_single_column, offer$columns)
  kept <- thin(length(cases$y), most_runs(length(columns)))
  columns <- lapply(columns, function(x) {
    x <- x[cases$rows[kept]]
    if (!is_text(x)) {
      return(if (is.object(x) || is.logical(x)) x else replace(as.double(x), !is_usable(x), NA))
    }
    as_run_labels(x, distinct_labels(as_labels(x)))
  })
  list(table = list2DF(columns, length(kept)), readers = offer$readers, y = cases$y[kept])
}

as_run_labels <- function(x, levels) {
  factor(match_levels(x, levels), seq_along(levels), levels)
}

# The `columns` of the runs in a new `table`, with NA for one that it lacks or that cannot be read.
read_runs <- function(runs, table) {
  columns <- Map(runs$table, names(runs$table), f = function(old, name) {
    new <- attempt(read_column(take_column(table, name), name, runs$readers[[name]])$values)
    if (is.null(new)) {
      old[rep(NA_integer_, nrow(table))]
    } else if (is.factor(old)) {
      as_run_labels(new, levels(old))
    } else if (is.logical(old)) {
      as.logical(new)
    } else {
      new
    }
  })
  list2DF(columns, nrow(table))
}

# The oldest runs make room for those of the `table`.
with_runs <- function(runs, table, y) {
  kept <- utils::tail(seq_len(length(runs$y) + length(y)), most_runs(ncol(runs$table)))
  columns <- Map(function(old, new) c(old, new)[kept], runs$table, read_runs(runs, table))
  list(table = list2DF(columns, length(kept)), readers = runs$readers, y = c(runs$y, y)[kept])
}
