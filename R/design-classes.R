# A target that holds classes. Its term has the `levels` that occur, and all its `labels`.

most_classes <- 100

# The `term` of a target with these `values`, its classes `y` from 0, and the `steps` taken. A
# factor of the `table` keeps its own levels, also those that no row has.
learn_classes <- function(term, values, table) {
  labels <- as_labels(values)
  classes <- distinct_labels(labels)
  check_classes(classes, sum(!is.na(labels)), term$name)
  given <- if (is_computed(term)) values else take_column(table, term$columns)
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
