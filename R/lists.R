# Small tools for lists and positions.

# A list of this `class` with the fields in `...` that are not NULL.
new_record <- function(class, ...) {
  structure(Filter(Negate(is.null), list(...)), class = class)
}

pluck <- function(items, name, type) {
  vapply(items, `[[`, type, name, USE.NAMES = FALSE)
}

# At most `most` evenly spaced positions out of `n`.
thin <- function(n, most) {
  unique(round(seq(1, n, length.out = min(n, most))))
}

# The `rows` of a vector or a matrix.
take_cells <- function(x, rows) {
  if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]
}

# The `rows` of each of the `parts`.
take_rows <- function(parts, rows) {
  lapply(parts, take_cells, rows)
}

# A data frame with a row for each of the `items`, which have the same single values.
as_rows <- function(items) {
  list2DF(lapply(stats::setNames(nm = names(items[[1]])), function(name) {
    unlist(lapply(items, `[[`, name), use.names = FALSE)
  }))
}

# Unlike `[`, this also finds an empty name.
by_name <- function(items, names) {
  items[match(names, names(items))]
}
