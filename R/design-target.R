# The target of a design: its numbers or classes, and the weights that say how much each row counts.
# The term of a target with classes has the `levels` that occur, and all its `labels`.

# For what learn_term() gave of the target: its `term` and `values`, the `y` to learn from, the
# `weights`, the rows that are `weightless`, and any `steps`.
learn_target <- function(learned, table, weights) {
  values <- learned$values
  weightless <- integer()
  if (!is.null(weights)) {
    weights <- read_weights(table, weights, if (is_single_column(values)) !is_blank(values))
    weightless <- which(weights == 0 & !is_blank(values))
    values[weightless] <- NA
  }
  labelled <- is_text(values) || is.logical(values)
  labelled <- labelled && is_single_column(values) && !all(is_blank(values))
  if (labelled && !is.null(layout_hint(table))) labelled <- FALSE
  target <- if (labelled) {
    learn_classes(learned$term, values, table)
  } else {
    list(term = learned$term, y = target_numbers(values, learned$term$name, table))
  }
  c(target, list(values = values, weights = weights, weightless = weightless))
}

target_numbers <- function(values, name, table) {
  if (!column_kind(values) %in% c("number", "empty")) {
    example <- if (is.atomic(values) && NCOL(values) == 1) values[!is_blank(values)][1]
    abort_selfx(
      "type", "The target ", quote_names(name),
      " must be one column of numbers or classes, and it ",
      "holds ", if (is.null(example)) "several" else paste("values such as", quote_text(example)),
      ".", layout_hint(table)
    )
  }
  y <- column_numbers(values, name)
  y[!is_usable(y)] <- NA
  if (all(is.na(y)) && length(y) > 0) {
    abort_selfx("rows", "The target ", quote_names(name), " has no number in any row.")
  }
  check_enough_rows(sum(!is.na(y)), 8, paste("a model of", quote_names(name)))
  check_target_varies(y[!is.na(y)], name)
  y
}

most_classes <- 100

# The `term` of a target with these `values`, its classes `y` from 0, and the `steps` taken. A
# factor of the `table` keeps its own levels, also those that no row has.
learn_classes <- function(term, values, table) {
  labels <- as_labels(values)
  classes <- distinct_labels(labels)
  check_classes(classes, sum(!is.na(labels)), term$name)
  given <- if (is_computed(term)) values else take_column(table, term$columns)
  if (is.numeric(given)) given <- values
  term$labels <- if (is.factor(given)) {
    as_utf8(setdiff(levels(given), NA))
  } else {
    sort(classes, method = "radix")
  }
  term$levels <- intersect(as_labels(term$labels), classes)
  term$ordered <- is.ordered(values)
  y <- match_levels(labels, term$levels) - 1
  warn_of_spellings(term)
  single <- term$levels[tabulate(y + 1, length(classes)) == 1]
  steps <- c(
    paste0("Took the ", length(classes), " labels of ", quote_names(term$name), " for classes."),
    if (length(single) > 0) {
      paste0(
        "There is only one row of ", enumerate(quote_text(single)), ", which is too few to learn ",
        "or to test a class."
      )
    }
  )
  list(term = term, y = y, steps = steps)
}

check_classes <- function(levels, rows, name) {
  check_enough_rows(rows, 8, paste("a model of", quote_names(name)))
  check_target_varies(quote_text(levels), name)
  if (length(levels) > min(most_classes, rows / 2)) {
    abort_selfx(
      c("classes", "type"), "The target ", quote_names(name), " has ",
      count_of(length(levels), "different label"), " in ", count_of(rows, "row"), ", such as ",
      quote_text(levels[1]), ", so it looks like an id and not like classes. There can be ",
      most_classes, " classes at most, each with several rows."
    )
  }
}

warn_of_spellings <- function(term) {
  folded <- fold_case(term$levels)
  alike <- term$levels[folded %in% folded[duplicated(folded)]]
  if (length(alike) > 0) {
    warn_selfx(
      "spelling", "The classes ", enumerate(quote_text(alike)), " of ", quote_names(term$name),
      " differ only in case, and were kept apart. If they are the same, spell them alike."
    )
  }
}

# The classes from 0 for the numbers of new rows' `labels`.
known_classes <- function(numbers, term) {
  if (any(numbers == 0, na.rm = TRUE)) {
    warn_selfx(
      "class", quote_names(term$name), " has a class that the model does not know in ",
      count_of(sum(numbers == 0, na.rm = TRUE), "row"), ", such as row ", match(0, numbers),
      ". Such rows were left out. To teach the class, fit the model again."
    )
  }
  replace(numbers - 1, which(numbers == 0), NA)
}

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

# The weights of new rows, on the scale of the design's own, if it has any and the table gives them.
incoming_weights <- function(design, table, y) {
  if (!is.null(y) && !is.null(design$weights) && has_columns(table, design$weights)) {
    read_weights(table, design$weights, !is.na(y), "newdata") / design$usual_weight
  }
}
