# From a user's capacity to its value on every subset of the criteria. Subset k + 1 has the criteria
# whose bits are set in k.

most_criteria <- 16

full_capacity <- function(capacity, criteria) {
  if (is.list(capacity) && all(lengths(capacity) == 1)) capacity <- unlist(capacity)
  if (!is.numeric(capacity) || !rlang::is_named(capacity) || !all(is.finite(capacity))) {
    rule <- "numbers that are named by subsets, as in c(a = 0.3, b = 0.5, \"a+b\" = 1)"
    abort_argument("capacity", rule, capacity)
  }
  check_column_limit(length(criteria), most_criteria, "a capacity")
  subsets <- vapply(names(capacity), subset_number, 0, criteria)
  check_subsets(subsets, criteria)
  values <- completed_capacity(subsets, capacity, length(criteria))
  check_capacity(values, criteria)
  values
}

# NA if the `name` is no subset. A criterion may have a plus in its own name.
subset_number <- function(name, criteria) {
  bit <- function(text) 2^(stats::na.omit(match(c(text, trimws(text)), criteria))[1] - 1)
  number <- bit(name)
  for (at in which(strsplit(name, "")[[1]] == "+")) {
    first <- bit(substr(name, 1, at - 1))
    if (is.na(number) && !is.na(first)) {
      number <- bitwOr(first, subset_number(substring(name, at + 1), criteria))
    }
  }
  number
}

subset_name <- function(number, criteria) {
  paste(criteria[bitwAnd(number, 2^(seq_along(criteria) - 1)) > 0], collapse = "+")
}

check_subsets <- function(subsets, criteria) {
  lacking <- criteria[!2^(seq_along(criteria) - 1) %in% subsets]
  problem <- if (anyNA(subsets)) {
    paste0(
      "names ", quote_names(names(subsets)[is.na(subsets)]), ", and the criteria are ",
      quote_names(criteria, most = Inf)
    )
  } else if (anyDuplicated(subsets) > 0) {
    paste("has two values for", quote_names(names(subsets)[anyDuplicated(subsets)]))
  } else if (length(lacking) > 0) {
    paste("has no value for", quote_names(lacking), "alone")
  }
  if (!is.null(problem)) abort_selfx("capacity", "`capacity` ", problem, ".")
}

# A subset that is left out has no interaction of its own: its Moebius mass is 0.
completed_capacity <- function(subsets, given, count) {
  all <- seq_len(2^count) - 1
  if (count == 2 && !3 %in% subsets) {
    subsets <- c(subsets, 3)
    given <- c(given, 1)
  }
  values <- numeric(length(all))
  for (k in order(subsets)) {
    mass <- given[[k]] - values[subsets[k] + 1]
    if (abs(mass) > 1e-15) values <- values + mass * (bitwAnd(all, subsets[k]) == subsets[k])
  }
  values
}

check_capacity <- function(values, criteria) {
  described <- function(k) {
    paste0(quote_names(subset_name(k, criteria)), " (", format_number(values[k + 1], 6), ")")
  }
  all <- seq_along(values) - 1
  if (any(values < -1e-9)) {
    abort_selfx(
      "capacity", "`capacity` is negative for ", described(which(values < -1e-9)[1] - 1), "."
    )
  }
  for (bit in 2^(seq_along(criteria) - 1)) {
    falls <- all[values[bitwOr(all, bit) + 1] < values - 1e-9]
    if (length(falls) > 0) {
      abort_selfx(
        "capacity", "`capacity` is not monotone: ", described(falls[1] + bit), " is below ",
        described(falls[1]), ". Adding a criterion must never lower it."
      )
    }
  }
  if (abs(values[length(values)] - 1) > 1e-6) {
    abort_selfx(
      "capacity", "`capacity` must be 1 for all criteria together, and comes to ",
      described(max(all)), ". Give that subset the value 1, or rescale the others."
    )
  }
}
