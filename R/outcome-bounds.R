# The lowest and highest values that a numeric target can take.

# Returns NULL, or the two with an infinite one for NA.
check_range <- function(x, name) {
  if (is.null(x)) {
    return(NULL)
  }
  sound <- is.vector(x, "numeric") && length(x) == 2
  ends <- if (sound) ifelse(is.na(x), c(-Inf, Inf), x)
  if (!sound || ends[1] > ends[2]) {
    abort_argument(name, "a lower and an upper limit, such as c(0, 100) or c(0, Inf)", x)
  }
  as.double(ends)
}

# Those `given`, or else those that the values `y` of the `target` suggest. They are in these `rows`
# of the table.
target_bounds <- function(given, y, rows, target) {
  if (is.null(given)) {
    # That a logarithm was never negative says nothing.
    is_log <- rlang::is_call(target$call, c("log", "log10", "log2"))
    bounds <- if (is_log) c(-Inf, Inf) else rust("natural_bounds", list(y = y))$value
    return(structure(bounds, guessed = TRUE))
  }
  beyond <- which(y < given[1] | y > given[2])
  if (length(beyond) > 0) {
    abort_selfx(
      "argument", quote_names(target$name), " lies beyond `bounds` in ",
      count_of(length(beyond), "row"), ", such as ", format_number(y[beyond[1]]), " in row ",
      rows[beyond[1]], ". Widen the bounds, or correct those values."
    )
  }
  given
}

# A bound that was only guessed goes once the values `y` pass it.
bounds_after <- function(bounds, y) {
  if (isTRUE(attr(bounds, "guessed"))) {
    passed <- c(any(y < bounds[1]), any(y > bounds[2]))
    bounds[passed] <- c(-Inf, Inf)[passed]
  }
  bounds
}

describe_bounds <- function(bounds) {
  if (any(is.finite(bounds))) {
    paste0(
      enumerate(paste(c("at least", "at most"), format_number(bounds, 6))[is.finite(bounds)]),
      if (isTRUE(attr(bounds, "guessed"))) ", as the data suggest"
    )
  }
}
