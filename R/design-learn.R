# Works out a design (see design.R) from the training table. Nothing here is fitted to the target:
# what is, such as the filling of gaps, is learned inside the folds by core/src/clean.rs.

# Returns the `design`, the matrix of `inputs` and the target `y` for all rows, and the `steps`
# taken, as sentences.
learn_design <- function(formula, table, reserved) {
  design <- c(read_formula(formula, table, reserved), strict = FALSE)
  terms <- c(list(design$target), design$inputs)
  names <- intersect(unlist(lapply(terms, function(term) all.vars(term$call))), names(table))
  raw <- .subset(table, find_columns(table, names))
  check_memory(4 * nrow(table) * length(names))
  found <- Map(inspect_column, raw, names)
  design$readers <- lapply(found, `[[`, "reader")
  columns <- lapply(found, `[[`, "values")
  evaluate <- function(term) evaluate_term(term, columns, design$scope, nrow(table))

  target <- evaluate(design$target)
  design$target$call <- stats::makepredictcall(target, design$target$call)
  y <- target_numbers(target, design$target$name)
  target_steps <- describe_target(y, target, design$target$name)
  y[totals_row(y)] <- NA
  described <- unlist(recursive = FALSE, lapply(design$inputs, function(term) {
    describe_input(term, evaluate(term))
  }))
  reasons <- reasons_to_leave_out(described, y)
  kept <- described[is.na(reasons)]
  design$inputs <- lapply(kept, `[[`, "term")
  for (term in design$inputs) check_level_limit(term)
  inputs <- matrix(as.double(unlist(lapply(kept, `[[`, "values"))), nrow(table), length(kept))
  design$features <- basic_features(design$inputs, inputs[!is.na(y), , drop = FALSE])
  used <- columns_of(c(list(design$target), design$inputs), design)
  steps <- c(
    describe_repairs(found[used]),
    describe_left_out(vapply(described, function(input) input$term$name, ""), reasons),
    target_steps,
    describe_inputs(design$inputs, inputs[!is.na(y), , drop = FALSE])
  )
  list(design = design, inputs = inputs, y = y, steps = steps)
}

inspect_column <- function(x, name) {
  kind <- column_kind(x)
  if (kind == "numeric text") {
    read <- repair_numbers(x, name)
    c(read, list(reader = c(kind = "number", read[c("mark", "unit")]), repaired = TRUE))
  } else if (kind %in% c("number", "empty")) {
    list(values = column_numbers(x, name, kind), reader = list(kind = "number"))
  } else if (kind == "time") {
    list(values = x, reader = list(kind = "time", dates = inherits(x, "Date")))
  } else {
    list(values = x, reader = list(kind = "category"))
  }
}

target_numbers <- function(values, name) {
  if (!column_kind(values) %in% c("number", "empty")) {
    example <- if (is.atomic(values) && NCOL(values) == 1) values[!is_blank(values)][1]
    abort_selfx(
      "type", "The target ", quote_names(name), " must be one numeric column, and it holds ",
      if (is.null(example)) "several" else paste("values such as", quote_text(example)),
      ". selfx() predicts numbers, not classes or times."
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

# A list with the completed `term`, `kind` and numeric `values` of each column that a term gives.
describe_input <- function(term, values) {
  if (!is.name(term$call)) term$call <- stats::makepredictcall(values, term$call)
  if (is.matrix(values) && is.numeric(values) && !term$from_dot) {
    return(lapply(seq_len(ncol(values)), function(part) {
      if (ncol(values) > 1) term$name <- paste0(term$name, part)
      term$part <- part
      list(term = term, kind = "number", values = term_numbers(term, values))
    }))
  }
  kind <- if (is.factor(values) || is.character(values)) "category" else column_kind(values)
  if (kind == "category") {
    labels <- as_labels(values)
    distinct <- unique(labels[!is.na(labels)])
    counts <- tabulate(match(labels, distinct), length(distinct))
    term$levels <- distinct[order(-counts)]
  }
  unusable <- kind == "other" && term$from_dot
  numbers <- if (unusable) rep(NA_real_, NROW(values)) else term_numbers(term, values)
  term$missing <- mean(!is_usable(numbers))
  list(list(term = term, kind = kind, values = replace(numbers, !is_usable(numbers), NA)))
}

check_level_limit <- function(term) {
  if (length(term$levels) > most_levels) {
    abort_selfx(
      "limit", quote_names(term$name), " has ", count_of(length(term$levels), "different label"),
      ", and the limit is ", format_count(most_levels), ". Leave it out, or merge its labels."
    )
  }
}

# A number is itself, and a flag if it is often missing. A category is a flag for each common level
# and, if it has many, the target's mean in each.
basic_features <- function(terms, inputs) {
  parts <- lapply(seq_along(terms), function(j) {
    name <- terms[[j]]$name
    levels <- terms[[j]]$levels
    gaps <- sum(is.na(inputs[, j]))
    flagged <- seq_len(min(length(levels) - (length(levels) == 2), most_indicators))
    kind <- c(
      if (is.null(levels)) "value", rep("level", length(flagged)), if (length(levels) > 6) "code",
      if (gaps >= max(5, 0.05 * nrow(inputs))) "missing"
    )
    size <- replace(numeric(length(kind)), kind == "level", flagged)
    suffix <- c(value = "", level = " = ", code = " (mean)", missing = " (missing)")[kind]
    list(name = paste0(name, suffix, c("", levels)[size + 1]), kind = kind, size = size)
  })
  all_of <- function(field) unlist(lapply(parts, `[[`, field), use.names = FALSE)
  input <- rep(seq_along(parts), lengths(lapply(parts, `[[`, "kind")))
  new_features(as.character(all_of("name")), input, as.character(all_of("kind")), all_of("size"))
}

describe_repairs <- function(found) {
  repaired <- Filter(function(column) isTRUE(column$repaired), found)
  commas <- vapply(repaired, function(column) isTRUE(column$mark %in% c(",", "either")), TRUE)
  status <- lapply(repaired, `[[`, "status")
  c(
    if (any(!commas)) {
      paste0("Read the text in ", quote_names(names(which(!commas))), " as numbers.")
    },
    if (any(commas)) paste0("Read decimal commas in ", quote_names(names(which(commas))), "."),
    if (any(lengths(status) > 0)) {
      paste0(
        "Took status text (", enumerate(quote_text(unique(unlist(status))), most = 4),
        ") for missing values in ", counts_by_name(lengths(status)), "."
      )
    }
  )
}

# "`a` (3 rows) and `b` (1 row)", for the counts above 0.
counts_by_name <- function(counts) {
  counts <- counts[counts > 0]
  enumerate(paste0("`", names(counts), "` (", count_of(counts, "row"), ")"))
}

describe_target <- function(y, values, name) {
  quartiles <- stats::quantile(y, c(0.25, 0.75), na.rm = TRUE, names = FALSE)
  far <- which(abs(y - mean(quartiles)) > 20 * diff(quartiles) & diff(quartiles) > 0)
  totals <- totals_row(y)
  far <- setdiff(far, totals)
  c(
    if (length(totals) > 0) paste0("Did not train on row ", totals, ", which holds totals."),
    if (anyNA(y)) {
      paste0(
        "Did not train on ", count_of(sum(is.na(y)), "row"), " where ", quote_names(name),
        " is missing", if (sum(is.na(y)) > sum(is.na(values) & !is.nan(values))) " or not finite",
        "."
      )
    },
    if (length(far) > 0) {
      paste0(
        "Kept ", count_of(length(far), "extreme value"), " of the target, such as ",
        format_number(y[far[1]]), " in row ", far[1], ". Set any that are wrong to NA."
      )
    }
  )
}

describe_inputs <- function(terms, inputs) {
  names <- pluck(terms, "name", "")
  levels <- lengths(lapply(terms, `[[`, "levels"))
  gaps <- stats::setNames(colSums(is.na(inputs)) * (levels == 0), names)
  c(
    if (any(gaps > 0)) paste0("Filled the gaps in ", counts_by_name(gaps), " with the median."),
    if (any(levels > 0)) {
      labelled <- paste0("`", names, "` (", count_of(levels, "label"), ")")[levels > 0]
      paste0("Took ", enumerate(labelled), " for categories.")
    }
  )
}
