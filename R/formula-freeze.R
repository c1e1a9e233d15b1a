# A row's prediction must not depend on the rows that come with it. So whatever a term takes from
# the whole of a column is fixed at its value in training, or else the term is refused.

# So many of a category's labels get a slope of their own in an interaction.
most_flags <- 200

# `term` with such a call. `columns` are those of the training table.
freeze_term <- function(term, columns, scope) {
  columns <- stats::setNames(columns[term$columns], names(term$columns))
  whole <- which(
    Reduce(`&`, lapply(Filter(function(x) is.null(dim(x)), columns), Negate(is_blank)), TRUE)
  )
  if (length(whole) > 1 && length(whole) < NROW(columns[[1]])) {
    columns <- lapply(columns, take_cells, whole)
  }
  term$call <- freeze_interaction(term$call, columns, scope)
  term
}

# Labels that are joined with a number become a flag for each common one.
freeze_interaction <- function(call, columns, scope) {
  if (!rlang::is_call(call, ":")) {
    return(freeze_code(call, columns, scope, nested = FALSE))
  }
  parts <- lapply(as.list(call)[-1], freeze_interaction, columns, scope)
  values <- lapply(parts, function(part) attempt(evaluate_call(part, columns, scope)))
  labelled <- vapply(values, is_text, TRUE)
  if (sum(labelled) == 1) {
    levels <- utils::head(distinct_labels(as_labels(values[labelled][[1]])), most_flags)
    parts[labelled] <- list(bquote(outer(as.character(.(parts[labelled][[1]])), .(levels), "==")))
  }
  as.call(c(quote(`:`), parts))
}

# A part of a call need not work alone, and is then left as it is.
freeze_code <- function(code, columns, scope, nested = TRUE) {
  if (!is.call(code) || rlang::is_call(code, c("function", "~", "quote", "::", "with", "{"))) {
    return(if (is.call(code)) rlang::zap_srcref(code) else code)
  }
  if (rlang::is_call(code, ns = c("base", "stats"))) code[[1]] <- standard_name(code[[1]], scope)
  for (k in which(vapply(as.list(code), is.call, TRUE))) {
    if (k > 1 || !rlang::is_call(code[[1]], "::")) {
      code[[k]] <- freeze_code(code[[k]], columns, scope)
    }
  }
  frozen_call(code, attempt(evaluate_code(code, columns, scope)), NROW(columns[[1]]), nested)
}

# What stands for a call that has this `value` on so many training `rows`.
frozen_call <- function(code, value, rows, nested) {
  if (is.function(value)) {
    detached(value, new.env())
  } else if (is.null(value) || !is.atomic(value)) {
    code
  } else if (NROW(value) != rows) {
    if (nested && length(value) <= max(rows / 2, 5)) value else code
  } else if (is.factor(value) && nested) {
    bquote(factor(as.character(.(code)), .(levels(value)), ordered = .(is.ordered(value))))
  } else {
    with_training_values(code, value)
  }
}

# `scale` for `base::scale`, which makepredictcall() would not know.
standard_name <- function(qualified, scope) {
  if (as.character(qualified[[3]]) %in% names(scope)) qualified else qualified[[3]]
}

with_training_values <- function(code, value) {
  if (rlang::is_call(code, "scale")) code <- attempt(match.call(base::scale, code)) %||% code
  attempt(stats::makepredictcall(value, code)) %||% code
}

# Refuses a term that gives a row another value alone than among the training rows.
check_rows_independent <- function(term, values, columns, scope) {
  columns <- columns[term$columns]
  n <- NROW(values)
  telling <- lapply(Filter(is.numeric, columns), function(x) {
    c(which.min(x), which.max(x), utils::head(which(is.na(x)), 1))
  })
  singles <- utils::head(unique(c(thin(n, 4), unlist(telling))), 12)
  comparable <- function(x) {
    if (inherits(x, "difftime")) x <- as.double(x, units = "secs")
    # A missing value may be of any type.
    if (is_text(x) || all(is.na(x))) as.character(x) else as.vector(unclass(x)) + 0
  }
  for (rows in c(as.list(singles[singles <= n]), list(rev(thin(n, 30))[-1]))) {
    alone <- attempt(evaluate_term(term, lapply(columns, take_cells, rows), scope))
    same <- attempt(all.equal(comparable(alone), comparable(take_cells(values, rows))))
    # Some functions refuse a row without a value, which predict() then reports.
    blank <- is.null(alone) && anyNA(unlist(lapply(columns, take_cells, rows)))
    if (!isTRUE(same) && !blank) abort_other_rows(term)
  }
}

abort_other_rows <- function(term) {
  abort_selfx(
    "formula", "The term ", quote_names(term$name), " depends on the other rows or on chance, so ",
    "a new row would not get the value that it had in training. For earlier rows, use the ",
    "arguments `lags` and `delay`. Otherwise write the term with fixed numbers, such as the ",
    "breaks of cut(), or make it a column of the table."
  )
}
