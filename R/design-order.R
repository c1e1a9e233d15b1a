# The order and the groups of a design's rows.

# The order of `rows` by the table's first column of timestamps, or NULL.
time_order <- function(table, rows) {
  name <- stamp_column(table)
  times <- if (!is.null(name)) {
    attempt(time_values(take_column(table, name)[rows], list(column = name)))
  }
  if (!is.null(times)) order(times)
}

# Each row's label of the design's `group`, spelled as any that are `known`; or NULL without one.
group_labels <- function(design, table, known = character()) {
  if (!is.null(design$group) && has_columns(table, design$group)) {
    column <- take_column(table, design$group)
    labels <- as_labels(column)
    found <- which(match_levels(column, as.character(known)) > 0)
    labels[found] <- known[match_levels(column[found], as.character(known))]
    levels <- learn_levels(labels)
    replace(levels[match_levels(labels, levels)], is.na(labels), "")
  }
}
