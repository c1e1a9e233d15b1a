# The values of a term (see formula.R).

# `columns` is a named list of columns, each as the term's call is to get it.
evaluate_term <- function(term, columns, scope) {
  columns <- columns[term$columns]
  if (is.null(term$call)) {
    return(columns[[1]])
  }
  rows <- NROW(columns[[1]])
  columns <- lapply(columns, without_infinite)
  # poly(a, b) takes a single `b` for its degree.
  if (rows == 1) columns <- lapply(columns, take_cells, c(1, 1))
  evaluate <- function(columns) {
    evaluate_call(term$call, stats::setNames(columns, names(term$columns)), scope)
  }
  values <- tryCatch(evaluate(columns), error = function(cause) {
    if (rows == 0) {
      numeric()
    } else {
      attempt(around_gaps(evaluate, columns)) %||% abort_term(term, cause)
    }
  })
  if (NROW(values) != NROW(columns[[1]])) {
    abort_selfx("formula", "The term ", quote_names(term$name), " must give one value a row.")
  }
  if (rows == 1) take_cells(values, 1) else values
}

# A term of several columns is evaluated once for all its parts, which follow each other.
evaluate_terms <- function(terms, columns, scope) {
  values <- vector("list", length(terms))
  for (k in seq_along(terms)) {
    again <- k > 1 && !is.null(terms[[k]]$part) && identical(terms[[k]]$call, terms[[k - 1]]$call)
    values[[k]] <- if (again) values[[k - 1]] else evaluate_term(terms[[k]], columns, scope)
  }
  values
}

# For a function that stops at a gap, such as ns(): its values, with NA in those rows.
around_gaps <- function(evaluate, columns) {
  numeric <- vapply(columns, is.vector, TRUE, "numeric")
  gaps <- Reduce(`|`, lapply(columns[numeric], Negate(is.finite)), FALSE)
  columns[numeric] <- lapply(columns[numeric], function(x) {
    replace(x, !is.finite(x), c(x[is.finite(x)], 1)[1])
  })
  if (any(gaps)) replace(evaluate(columns), gaps, NA)
}

abort_term <- function(term, cause) {
  abort_selfx(
    "formula", "The term ", quote_names(term$name), " cannot be computed: ", conditionMessage(cause)
  )
}

evaluate_call <- function(call, columns, scope) {
  if (rlang::is_call(call, ":")) {
    return(do.call(interact, lapply(as.list(call)[-1], evaluate_call, columns, scope)))
  }
  evaluate_code(call, columns, scope)
}

evaluate_code <- function(code, columns, scope) {
  suppressWarnings(eval(code, columns, list2env(scope, parent = asNamespace("stats"))))
}

# `a:b` is the pair of two labels, or the product of each column of `a` with each of `b`.
interact <- function(a, b) {
  if (is_text(a) && is_text(b)) {
    return(replace(paste(a, b, sep = ":"), is_blank(a) | is_blank(b), NA))
  }
  a <- as.matrix(unclass(a))
  b <- as.matrix(unclass(b))
  products <- a[, rep(seq_len(ncol(a)), ncol(b))] * b[, rep(seq_len(ncol(b)), each = ncol(a))]
  if (is.matrix(products)) unname(products) else as.vector(products)
}

# A term's `values` as numbers. A category's are its level's number, or 0 for an unseen one.
term_numbers <- function(term, values) {
  if (!is.null(term$part) && length(values) > 0) values <- unclass(values)[, term$part]
  if (!is.null(term$levels)) {
    if (!is_single_column(values)) abort_several_values(term$name)
    match_levels(values, term$levels)
  } else if (is.vector(values, "numeric")) {
    as.double(values)
  } else {
    if (is_time_text(values, year_first_dates)) values <- parse_times(values, term$name)
    if (is_text(values)) {
      read_numbers(values, term$name)$values
    } else {
      column_numbers(values, term$name, term$measure)
    }
  }
}

# How many labels were read as a level that is spelled in another case.
count_respelled <- function(term, values, numbers) {
  if (is.null(term$levels) || !is_text(values)) {
    return(0)
  }
  known <- which(numbers > 0)
  sum(as_labels(values[known]) != term$levels[numbers[known]])
}

# The rows in which a computed term has no finite number, although its `columns` have values.
undefined_rows <- function(term, numbers, columns) {
  rows <- if (!is.null(term$call)) which(!is_usable(numbers))
  for (column in columns[term$columns]) {
    if (is.null(dim(column))) rows <- rows[!is_blank(without_infinite(column[rows]))]
  }
  rows
}

# An infinite value, such as log(0), lies beyond all others, and so gets the term's nearest extreme.
within_extremes <- function(numbers, term) {
  if (!is.null(term$extremes)) {
    numbers[which(numbers < -max_magnitude)] <- term$extremes[1]
    numbers[which(numbers > max_magnitude)] <- term$extremes[2]
  }
  numbers
}

# "`log(x)` (2 rows, from `x`)", for the `terms` with undefined `rows`.
describe_undefined <- function(terms, rows) {
  affected <- which(lengths(rows) > 0)
  if (length(affected) > 0) {
    places <- vapply(affected, function(k) {
      paste0(
        quote_names(terms[[k]]$name), " in ", count_of(length(rows[[k]]), "row"), " (see ",
        quote_names(terms[[k]]$columns), " in row ", rows[[k]][1], ")"
      )
    }, "")
    paste0(
      "There is no finite value of ", enumerate(places, most = 4), ". An infinite one was taken ",
      "for the term's nearest extreme in training, and any other for missing."
    )
  }
}

columns_of <- function(terms) {
  as.character(unique(unlist(lapply(terms, `[[`, "columns"), use.names = FALSE)))
}

is_computed <- function(term) {
  !is.null(term$call)
}
