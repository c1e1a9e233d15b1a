# The past runs that a model keeps, with each input as the user knows it. The search for settings
# starts from them.

# So that a wide table does not make a large model.
most_run_cells <- 2e5
fewest_kept_runs <- 200

most_runs <- function(columns) {
  min(kept_rows, max(fewest_kept_runs, most_run_cells %/% max(columns, 1)))
}

# The runs of the `cases`. `offer` has the `columns` of the whole table, and their `readers`.
#
# * `table`: a column for each input.
# * `readers`: how to read each input (see read-column.R).
# * `y`: the target.
# * `failed`: as `table`, for the latest rows that were `unmeasured`, if there are any.
#
# without_unused_columns() in model-unused.R then takes the columns that the model does not use out
# of `table`, and adds `unused`, `relations` and `offered`.
new_runs <- function(offer, cases, unmeasured = NULL) {
  columns <- Filter(is_single_column, offer$columns)
  kept <- thin(length(cases$y), most_runs(length(columns)))
  table_of <- function(rows) {
    list2DF(lapply(columns, function(x) as_run_column(x[rows])), length(rows))
  }
  runs <- list(table = table_of(cases$rows[kept]), readers = offer$readers, y = cases$y[kept])
  if (length(unmeasured) > 0) runs$failed <- table_of(utils::tail(unmeasured, most_failed_runs))
  runs
}

most_failed_runs <- 100

as_run_column <- function(x) {
  if (is_text(x)) {
    as_run_labels(x, distinct_labels(as_labels(x)))
  } else if (is.object(x) || is.logical(x)) {
    x
  } else {
    replace(as.double(x), !is_usable(x), NA)
  }
}

as_run_labels <- function(x, levels) {
  factor(match_levels(x, levels), seq_along(levels), levels)
}

# The names of all inputs that the formula offered to some models, whether or not they are used.
offered_inputs <- function(models) {
  names <- lapply(models, function(model) model$runs$offered %||% names(model$runs$table))
  unique(unlist(names, use.names = FALSE))
}

# The runs of several targets' models below each other, as a list of the columns that have a value.
stacked_runs <- function(models) {
  all_runs <- unname(lapply(models, `[[`, "runs"))
  names <- unique(unlist(lapply(all_runs, function(runs) names(runs$table))))
  parts <- lapply(all_runs, function(runs) {
    lapply(by_name(as.list(runs$table), names), `%||%`, rep(NA, length(runs$y)))
  })
  columns <- stats::setNames(.mapply(c, parts, NULL), names)
  Filter(function(x) !all(is.na(x)), columns)
}

# The columns of the runs in a new `table`, with NA for one that it lacks or that cannot be read.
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
  runs$table <- list2DF(columns, length(kept))
  runs$y <- c(runs$y, y)[kept]
  runs
}
