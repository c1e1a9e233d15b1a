# What lm() would say of the uncertainty of a model from `learners = "lm"`. It needs all training
# rows, so it is worked out while they are at hand. model-inference.R shows it.

most_tested_coefficients <- 1000
most_tested_cells <- 1e8

# The `model` of one target, with its `least_squares` if those apply. `given` has the training
# `table`, its repaired reading `read`, and the `config`.
with_least_squares <- function(model, formula, given) {
  is_asked <- identical(given$config$learners, "lm") || identical(given$config$learners, "glm")
  if (is_asked && !has_classes(model$outcome) && !uses_history(model$design)) {
    # Not every name of a column can stand in R's own model frames.
    model$least_squares <- attempt(least_squares_of(model, formula, given))
    model <- sealed(model)
  }
  model
}

# NULL for a huge design. Otherwise the `coefficients`, their `covariances`, the residual `freedom`
# and the `anova` table; how many rows were `left_out` for their gaps; and whether any term
# `crosses_labels` with another.
least_squares_of <- function(model, formula, given) {
  columns <- given$read$columns
  columns <- Map(as_lm_column, columns, take_columns(given$table, names(columns)))
  used <- names(columns) %in% c(model$columns, model$design$target$columns)
  in_reach <- names(given$table) %in% c(names(columns)[used], all.vars(formula))
  formula <- stats::formula(stats::terms(formula, data = given$table[in_reach], simplify = TRUE))
  rows <- if (is.null(given$config$origin)) model$rows else seq_len(nrow(given$table))
  weights <- if (!is.null(given$config$weights)) {
    read_numbers(take_column(given$table, given$config$weights), given$config$weights)$values[rows]
  }
  sizes <- vapply(columns[used], function(x) max(nlevels(x), 1), 0)
  width <- max(sum(sizes), nrow(model$design$features))
  if (width > most_tested_coefficients || width * length(rows) > most_tested_cells) {
    return(NULL)
  }
  table <- list2DF(take_rows(lapply(columns, without_infinite), rows))
  fit <- do.call(stats::lm, list(formula, table, weights = weights, na.action = stats::na.omit))
  classes <- attr(fit$terms, "dataClasses")
  crossed <- attr(fit$terms, "factors")[, attr(fit$terms, "order") > 1, drop = FALSE]
  list(
    coefficients = fit$coefficients, covariances = suppressWarnings(stats::vcov(fit)),
    freedom = fit$df.residual, anova = suppressWarnings(stats::anova(fit)),
    left_out = if (anyNA(model$kept$x) || any(model$filled)) length(fit$na.action) else 0,
    crosses_labels = any(classes[rownames(crossed)[rowSums(crossed) > 0]] %in% label_classes)
  )
}

label_classes <- c("factor", "ordered", "character")

# The repaired `values` of a column, with the type and the order of levels that it was `given` in.
as_lm_column <- function(values, given) {
  if (is.logical(given) && is_single_column(given)) {
    as.logical(values)
  } else if (is_text(values) && is_single_column(values)) {
    labels <- as_labels(values)
    levels <- union(intersect(as_labels(levels(given)), labels), sort(unique(labels)))
    factor(labels, levels, ordered = is.ordered(given))
  } else {
    values
  }
}
