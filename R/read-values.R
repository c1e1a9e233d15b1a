# The plain values of a column, whatever it holds.

is_text <- function(x) {
  is.character(x) || is.factor(x)
}

# A column from haven as a plain one, with NA where its file declares a value to be missing.
without_value_labels <- function(x) {
  if (!inherits(x, "haven_labelled")) {
    return(x)
  }
  values <- as.vector(unclass(x))
  span <- attr(x, "na_range") %||% c(NA, NA)
  declared <- values %in% attr(x, "na_values") | (values >= span[1] & values <= span[2])
  replace(values, which(declared), NA)
}

is_single_column <- function(x) {
  inherits(x, "POSIXlt") || (!is.list(x) && length(x) == NROW(x))
}

# Squares of larger numbers, summed over a table, could overflow.
max_magnitude <- 1e100

is_usable <- function(x) {
  !is.na(x) & abs(x) <= max_magnitude
}

# Needs no memory of the size of `x`.
all_usable <- function(x) {
  all(is_usable(c(min(x, 0), max(x, 0))))
}
