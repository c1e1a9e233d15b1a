# The audit of the columns that formulas use, and what a design takes from it.

# The reading (see audit.R) of a table for the `designs` that read_formula() gave. `time` and
# `group` name the columns that order the rows.
audit_designs <- function(designs, table, time, group, repairs, threads, lenient = FALSE) {
  targets <- lapply(designs, `[[`, "target")
  inputs <- unlist(lapply(designs, `[[`, "inputs"), recursive = FALSE)
  named <- unlist(lapply(c(targets, inputs), function(term) setdiff(term$columns, term$dotted)))
  # The group becomes an input if its labels turn out to be lines that differ.
  columns <- take_columns(table, union(columns_of(c(targets, inputs)), group))
  roles <- new_roles(
    targets = columns_of(targets), optional = setdiff(names(columns), c(named, group)),
    computed = columns_of(c(targets, Filter(is_computed, inputs))),
    sequence = row_sequence(table, time, group), lenient = lenient
  )
  bare <- columns_of(Filter(Negate(is_computed), targets))
  kind_of <- function(x, name) if (name %in% bare) target_kind(x) else named_kind(x, name)
  audit_columns(columns, repairs, table_rules, threads, roles, kind_of)
}

target_kind <- function(x) {
  is_flag <- is.logical(x) && is_single_column(x) && !all(is.na(x))
  if (is_flag) "category" else column_kind(x, is_target = TRUE)
}

# So many missing rows do not end the run of a held value, as in core/src/audit/rules/filled.rs.
longest_bridge <- 5

# How new rows may fill in the target between its samples (see core/src/audit/sampling.rs), or NULL.
# A target that is sparse in training, and seldom repeats there, may be held in new rows.
learn_sampling <- function(term, read, y) {
  audit <- read$audit
  is_filling <- audit$kind %in% c("held", "backfilled", "interpolated")
  filling <- audit$kind[is_filling & audit$column %in% term$columns & audit$action != "keep"]
  known <- which(!is.na(y))
  every <- stats::median(diff(known))
  is_sparse <- every > 2 && mean(diff(y[known]) == 0) < 0.1 && is.null(term$levels)
  if (length(filling) > 0 || is_sparse) {
    list(
      filling = c(filling, "held")[1], bridge = min(longest_bridge, every %/% 2),
      rounding = rust("rounding", list(values = raw_target(term, read$columns, y)))$value
    )
  }
}
