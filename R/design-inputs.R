# From a training table's terms to the inputs and features of a design (see design.R).

most_levels <- 1e4

# For each column that the results of learn_term() give: the completed `term`, its `kind`, its
# numeric `values`, and the rows in which it is `undefined`.
describe_inputs <- function(learned) {
  as.list(unlist(recursive = FALSE, lapply(learned, function(evaluated) {
    values <- evaluated$values
    is_named_numbers <- !is_text(values) && length(evaluated$term$dotted) == 0
    several <- is.matrix(values) && (is_named_numbers || is_computed(evaluated$term))
    if (!several) {
      return(list(describe_input(evaluated$term, values, evaluated$columns)))
    }
    lapply(seq_len(ncol(values)), function(part) {
      term <- replace(evaluated$term, "part", part)
      if (ncol(values) > 1) term$name <- paste0(term$name, part)
      describe_input(term, values, evaluated$columns)
    })
  })))
}

describe_input <- function(term, values, columns) {
  kind <- if (!is.null(term$part)) {
    "number"
  } else if (is_text(values)) {
    "category"
  } else {
    column_kind(values)
  }
  if (kind == "category") term$levels <- distinct_labels(as_labels(values))
  unusable <- kind == "other" && length(term$dotted) > 0
  numbers <- if (unusable) rep(NA_real_, NROW(values)) else term_numbers(term, values)
  undefined <- undefined_rows(term, numbers, columns)
  if (is_computed(term) && kind != "category" && any(is_usable(numbers))) {
    term$extremes <- range(numbers[is_usable(numbers)])
    numbers <- within_extremes(numbers, term)
  }
  if (!all_usable(numbers)) numbers[!is_usable(numbers)] <- NA
  term$missing <- mean(is.na(numbers))
  list(term = term, kind = kind, values = numbers, undefined = undefined)
}

# Returns the `design` with the `described` inputs, and the matrix of those `inputs`. `read` is the
# repaired reading of the table.
with_inputs <- function(design, described, read, y) {
  columns <- read$columns
  for (input in described) check_level_limit(input$term)
  learned <- length(described)
  bare <- columns_of(Filter(Negate(is_computed), lapply(described, `[[`, "term")))
  sources <- columns_of(Filter(is_computed, lapply(described, `[[`, "term")))
  sources <- Filter(function(name) is_source(design$readers[[name]]), sources)
  described <- c(described, lapply(setdiff(sources, bare), function(name) {
    describe_input(column_term(name), columns[[name]], columns)
  }))
  design$inputs <- lapply(described, `[[`, "term")
  inputs <- unname(values_matrix(lapply(described, `[[`, "values"), length(y)))
  names <- input_names(design)
  design$features <- rbind(
    basic_features(design$inputs[seq_len(learned)], inputs, which(!is.na(y)), y, read$flags),
    source_features(names, match(sources, names))
  )
  design$scope <- used_scope(design$scope, c(list(design$target), design$inputs))
  list(design = design, inputs = inputs)
}

# Whether a column that calls read can be kept as one number a row, and be made again from that.
is_source <- function(reader) {
  reader$kind == "number" || !is.null(reader$levels) ||
    (reader$kind == "time" && is.null(reader$spelling))
}

check_level_limit <- function(term) {
  if (length(term$levels) > most_levels) {
    abort_selfx(
      "limit", quote_names(term$name), " has ", count_of(length(term$levels), "different label"),
      ", and the limit is ", format_count(most_levels), ". Leave it out, or merge its labels."
    )
  }
}

describe_respelled <- function(counts) {
  if (any(counts > 0)) {
    paste0(
      "Took rare spellings for the common label that differs only in case or spacing, in ",
      counts_by_name(counts), "."
    )
  }
}

# `inputs` are those of the rows that are learned from.
describe_gaps_and_labels <- function(design, inputs) {
  learned <- sort(measured_inputs(design))
  terms <- design$inputs[learned]
  names <- pluck(terms, "name", "")
  levels <- lengths(lapply(terms, `[[`, "levels"))
  gaps <- stats::setNames(colSums(is.na(inputs))[learned] * (levels == 0), names)
  c(
    if (any(gaps > 0)) paste0("Filled the gaps in ", counts_by_name(gaps), " with the median."),
    if (any(levels > 0)) {
      labelled <- paste0("`", names, "` (", count_of(levels, "label"), ")")[levels > 0]
      paste0("Took ", enumerate(labelled), " for categories.")
    }
  )
}
