# Reads new rows for a design (see design.R), by the facts that training stored.

# Up to so many rows, plain numbers are read all at once, which keeps a live row quick.
few_rows <- 1000

# What has to be worked out from a design before any row is read: whether it `looks_back` and
# `has_totalizers`, the `terms` to read and which are `plain`, and any columns of the target that
# are `optional`, or hold its `raw` values.
new_reading_plan <- function(design) {
  known <- inputs_with(design, "known")
  target <- design$target
  terms <- Filter(Negate(is_age), design$inputs)
  list(
    looks_back = uses_history(design), has_totalizers = has_totalizers(design),
    terms = terms, plain = plain_terms(design, terms),
    optional = if (isTRUE(design$does_without)) {
      setdiff(target$columns, columns_of(design$inputs[-known]))
    },
    raw = if (length(known) > 0 && !is.null(design$sampling)) raw_column(design)
  )
}

# The one numeric column that the target is computed from, or NULL.
raw_column <- function(design) {
  name <- design$target$columns
  if (is_computed(design$target) && length(name) == 1 && design$readers[[name]]$kind == "number") {
    unname(name)
  }
}

# The `table` as the core takes it, and what read_terms() says of it. `lines` are the labels of the
# group that the model knows.
read_new_rows <- function(design, table, lines = NULL, plan = new_reading_plan(design)) {
  table <- with_times(table, design$time$clock)
  for (name in plan$optional) {
    if (!has_columns(table, name)) table[[name]] <- rep(NA_real_, nrow(table))
  }
  read <- read_terms(design, plan$terms, table, plain = plan$plain)
  # The core works out a batch's age, whose input comes last.
  if (length(plan$terms) < length(design$inputs)) {
    read$values <- cbind(read$values, numeric(nrow(table)))
  }
  read$table <- list(inputs = read$values, raw_target = if (!is.null(plan$raw)) {
    read$columns[[plan$raw]]
  })
  if (plan$looks_back) {
    number <- function(column) series_numbers(column, lines)
    read$table <- c(read$table, read_stamps_of_rows(design$time, table, "newdata", number))
  }
  if (!is.null(design$forecast)) read <- read_for_forecast(read, design)
  if (plan$has_totalizers) {
    read$values <- read$table$inputs <- with_increases(read$values, design, read$table)
  }
  if (!is.null(design$batch)) {
    read$values <- read$table$inputs <- with_constants(read$values, design, read$table)
  }
  if (!design$fills_gaps) predictable_rows(read$values, input_names(design))
  read
}

# New rows of a forecast may leave so many steps empty between them, and so many more for each row.
most_empty_slots <- c(all = 1e6, per_row = 20)

# A row's own inputs say nothing about its forecast, unless they were known ahead.
read_for_forecast <- function(read, design) {
  stamps <- read$table
  count <- length(stamps$times)
  if (count * design$time$bridge > most_empty_slots[["all"]]) {
    gaps <- gaps_between(
      stamps, order(stamps$series %||% numeric(count), stamps$times), design$time$step
    )
    if (sum(gaps[gaps <= design$time$bridge]) > sum(most_empty_slots * c(1, count))) {
      abort_selfx(
        "time", "The rows of `newdata` lie far further apart than the model's steps of ",
        describe_step(design$time), ". Check the unit of ", quote_names(design$time$column), "."
      )
    }
  }
  if (!is.null(read$undefined)) read$undefined[!is_known_ahead(design)] <- list(NULL)
  read
}

# The `positions` of the `terms` that are `columns` of numbers without codes or units. Between
# `lowest` and `highest`, their values need no reading.
plain_terms <- function(design, terms) {
  is_plain <- function(term) {
    if (is_computed(term) || !is.null(c(term$levels, term$part))) {
      return(FALSE)
    }
    reader <- by_name(design$readers, term$columns)[[1]]
    reader$kind == "number" && is.null(c(reader$na, reader$codes, reader$measure$unit))
  }
  positions <- which(vapply(terms, is_plain, TRUE))
  columns <- vapply(terms[positions], function(term) term$columns[[1]], "")
  limits <- vapply(by_name(design$readers, columns), FUN.VALUE = numeric(2), function(reader) {
    reader$plausible %||% c(-Inf, Inf)
  })
  list(positions = positions, columns = columns, lowest = limits[1, ], highest = limits[2, ])
}

# The values of the `plain` terms as a matrix, or NULL if any needs reading after all.
read_plain_terms <- function(plain, table, arg) {
  columns <- .subset(table, find_columns(table, plain$columns, arg))
  if (all(vapply(columns, is.vector, TRUE, "numeric"))) {
    count <- .row_names_info(table, 2L)
    values <- as.double(unlist(columns, use.names = FALSE))
    is_beyond <- values < rep(plain$lowest, each = count) |
      values > rep(plain$highest, each = count)
    if (!any(is_beyond, na.rm = TRUE)) `dim<-`(values, c(count, length(columns)))
  }
}

# Returns the `values` of `terms`, a column each. For those that are not `plain`, it may also have
# the `columns` that they read; what read_column() says of those with `gaps` of its making; for each
# term the rows in which it is `undefined`; and the numbers of `respelled` labels.
read_terms <- function(design, terms, table, arg = "newdata", plain = NULL) {
  is_quick <- length(plain$positions) > 0 && .row_names_info(table, 2L) <= few_rows
  numbers <- if (is_quick) read_plain_terms(plain, table, arg)
  if (is.null(numbers)) {
    return(read_each_term(design, terms, table, arg))
  }
  if (length(plain$positions) == length(terms)) {
    return(list(values = numbers))
  }
  read <- read_each_term(design, terms[-plain$positions], table, arg)
  places <- order(c(plain$positions, seq_along(terms)[-plain$positions]))
  read$values <- cbind(numbers, read$values)[, places, drop = FALSE]
  read$undefined <- c(vector("list", length(plain$positions)), read$undefined)[places]
  read
}

read_each_term <- function(design, terms, table, arg) {
  names <- columns_of(terms)
  read <- Map(read_column, take_columns(table, names, arg), names, by_name(design$readers, names))
  columns <- lapply(read, `[[`, "values")
  values <- evaluate_terms(terms, columns, design$scope)
  numbers <- Map(term_numbers, terms, values)
  list(
    values = unname(values_matrix(Map(within_extremes, numbers, terms), nrow(table))),
    gaps = Filter(function(column) length(column$unread) + length(column$coded) > 0, read),
    columns = columns, undefined = Map(undefined_rows, terms, numbers, list(columns)),
    respelled = stats::setNames(
      as.double(Map(count_respelled, terms, values, numbers)), pluck(terms, "name", "")
    )
  )
}

# The gaps that read_terms() made, as one `text` or NULL. They are `usual` if training had some too.
describe_new_repairs <- function(design, terms, read) {
  if (length(read$gaps) > 0 || any(lengths(read$undefined) > 0)) {
    undefined <- describe_undefined(terms, read$undefined)
    had_gaps <- function(reader) isTRUE(reader$gaps > 0)
    usual <- vapply(design$readers[names(read$gaps)], had_gaps, TRUE)
    text <- paste(c(describe_new_gaps(read$gaps), undefined), collapse = " ")
    list(text = text, usual = all(usual) && is.null(undefined))
  }
}

# The target `y` in `table`, with NA where it is unusable, its `raw` column, and the number of rows
# of an `unknown` class; or NULL if the table lacks it.
design_target <- function(design, table) {
  if (has_columns(table, design$target$columns)) {
    read <- read_terms(design, list(design$target), table)
    for (text in describe_new_repairs(design, list(design$target), read)$text) note(text)
    y <- replace(read$values[, 1], !is_usable(read$values[, 1]), NA)
    unknown <- 0
    if (!is.null(design$target$levels)) {
      unknown <- sum(y == 0, na.rm = TRUE)
      y <- known_classes(y, design$target)
    }
    list(y = y, unknown = unknown, raw = raw_target(design$target, read$columns, y))
  }
}

# The one numeric column that the target is computed from, or else the target `y` itself.
raw_target <- function(term, columns, y) {
  raw <- columns[term$columns]
  if (length(raw) == 1 && is.vector(raw[[1]], "double")) raw[[1]] else y
}

# The target `y` of new rows with NA between its samples, if training found it to be sampled.
only_samples <- function(design, y, raw, timeline) {
  if (is.null(design$sampling)) {
    return(y)
  }
  sequence <- list(order = timeline$order, times = timeline$times, series = timeline$series)
  args <- list(values = replace(raw, is.na(y), NA), sequence = sequence, sampling = design$sampling)
  without_rows(y, rust("filled_rows", args)$rows)
}

# For each category, the number of rows with a label which the model has not seen.
unseen_labels <- function(design, inputs) {
  labelled <- is_labelled(design$inputs)
  counts <- colSums(inputs[, labelled, drop = FALSE] == 0, na.rm = TRUE)
  stats::setNames(counts, pluck(design$inputs[labelled], "name", ""))
}
