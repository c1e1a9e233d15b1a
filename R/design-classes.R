# A target that holds classes. Its term has the `levels` that occur, and all its `labels`.

most_classes <- 100

# Whether a column is to be read as classes, although it may look like numbers.
holds_classes <- function(x) {
  if (!is_text(x) || !is_single_column(x)) {
    return(is.logical(x) && is_single_column(x) && !all(is.na(x)))
  }
  cells <- number_cells(x[!is_blank(x)])
  words <- !cells$numeric & !matches(status_text, cells$text)
  length(cells$text) <= 20 && !any(matches("[.,]", cells$digits[cells$numeric])) &&
    (is.factor(x) || sum(cells$rows[words]) >= 3)
}

# The `term` of a target with these `values`, its classes `y` from 0, and the `steps` taken.
learn_classes <- function(term, values) {
  labels <- without_not_available(as_labels(values))
  found <- learn_levels(labels)
  check_classes(found, sum(!is.na(labels)), term$name)
  declared <- if (is.factor(values)) unique(without_not_available(as_labels(levels(values))))
  # A spelling that is read as another is no class, and a level without rows stays one.
  declared <- setdiff(declared, c(setdiff(labels, found), NA))
  term$labels <- union(declared, sort(found, method = "radix"))
  term$levels <- intersect(term$labels, found)
  term$ordered <- is.ordered(values)
  y <- match_levels(labels, term$levels) - 1
  warn_of_spellings(term)
  single <- term$levels[tabulate(y + 1, length(found)) == 1]
  steps <- c(
    paste0("Took the ", length(found), " labels of ", quote_names(term$name), " for classes."),
    describe_respelled(stats::setNames(count_respelled(term, values, y + 1), term$name)),
    if (length(single) > 0) {
      paste0(
        "There is only one row of ", enumerate(quote_text(single)), ", which is too few to learn ",
        "or to test a class."
      )
    }
  )
  list(term = term, y = y, steps = steps)
}

without_not_available <- function(labels) {
  replace(labels, labels %in% c("N/A", "n/a", "#N/A"), NA)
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

# As screen_rows() for classes. An input that came through `.` is a copy of the target if its values
# and the classes go one to one, and another input is left.
screen_class_rows <- function(described, y) {
  is_copy <- vapply(described, FUN.VALUE = TRUE, function(input) {
    values <- input$values[!is.na(y)]
    first <- values[match(y[!is.na(y)], y[!is.na(y)])]
    length(input$term$dotted) > 0 && length(values) >= 20 && identical(values, first) &&
      length(unique(values)) == max(y, na.rm = TRUE) + 1
  })
  list(y = y, copies = if (!all(is_copy)) which(is_copy))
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
