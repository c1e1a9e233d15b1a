# How much each row counts. A design's `weights` names their column.

# The weights of a table's rows. Only the rows that are `needed` must have one.
read_weights <- function(table, name, needed = TRUE, arg = "data") {
  column <- take_column(table, name, arg)
  weights <- read_numbers(column, name)$values
  bad <- which(!(is_usable(weights) & weights >= 0) & needed)
  if (length(bad) > 0) {
    abort_selfx(
      c("weights", "argument"), "The weights in ", quote_names(name), " must be 0 or more, but ",
      "row ", bad[1], " has ", if (is.na(weights[bad[1]])) "none" else format(weights[bad[1]]),
      if (length(bad) > 1) paste0(", like ", count_of(length(bad) - 1, "other row")),
      ". Give a row that is not to count the weight 0."
    )
  }
  weights
}

# Weights whose mean is 1, with the same bits for any multiple of them; or NULL if they are equal.
relative_weights <- function(weights) {
  if (any(weights != weights[1])) signif(weights / mean(weights), 10)
}

# The column that holds these `weights`, so that `.` leaves it out; or else a name for them.
weights_column <- function(weights, table, formula) {
  holds <- function(column) is.numeric(column) && isTRUE(all(unclass(column) == unclass(weights)))
  name <- utils::head(setdiff(names(Filter(holds, table)), all.vars(formula)), 1)
  if (length(name) > 0 && "." %in% all.vars(formula)) {
    note(quote_names(name), " holds the weights, so `.` leaves it out.")
  }
  c(name, "(weights)")[1]
}
