# Works out a design (see design.R) from the training table. What is fitted to the rows, such as
# the filling of gaps, is learned inside the folds by core/src/model/steps.

# Returns the `design`, the matrix of `inputs` and the target `y` for all rows, the columns that
# the formula `offered`, the `offer` of those that can be set, and the `steps` taken, as sentences.
# `y` is NA in the rows that are not to
# be learned from. `time` and `group` name the columns that order the rows, and `weights` that of
# the weights. The `others` are no inputs either.
learn_design <- function(formula, table, time = NULL, group = NULL, threads = 1, weights = NULL,
                         others = NULL) {
  design <- read_formula(formula, table, c(time, group, weights, others))
  design <- c(design, fills_gaps = TRUE, needs_input = TRUE, group = group, weights = weights)
  terms <- c(list(design$target), design$inputs)
  check_weights_are_no_term(weights, terms)
  computed <- columns_of(c(terms[1], Filter(is_computed, terms)))
  bare <- if (!is_computed(design$target)) design$target$columns
  read <- learn_columns(table, columns_of(terms), computed, threads, bare)
  design$readers <- read$readers
  learn <- function(term, ...) learn_term(term, read$columns, design$scope, table, ...)

  target <- learn_target(learn(design$target, checked = FALSE), table, weights)
  design$target <- target$term
  y <- target$y
  numbers <- is.null(design$target$levels)
  if (numbers) check_not_long(table, design, y, time, group)
  offered <- lapply(unique(unlist(lapply(design$inputs, `[[`, "dotted"))), column_term, TRUE)
  own <- Filter(function(term) length(term$dotted) == 0, design$inputs)
  described <- describe_inputs(lapply(c(offered, own), learn))
  reasons <- reasons_to_leave_out(described, y)
  rows <- if (numbers) {
    raw <- raw_target(design$target, read$columns, y)
    screen_rows(described[is.na(reasons)], y, raw, table, time, group, design$target$name)
  } else {
    screen_class_rows(described[is.na(reasons)], y)
  }
  reasons[which(is.na(reasons))[rows$copies]] <- "copy"
  names <- described_names(described)
  crossed <- Filter(x = design$inputs, function(term) {
    is_computed(term) && length(term$dotted) > 0 && !any(term$dotted %in% names[!is.na(reasons)])
  })
  wanted <- !seq_along(described) %in% seq_along(offered) |
    names %in% input_names(design)
  kept <- c(described[is.na(reasons) & wanted], describe_inputs(lapply(crossed, learn)))
  prepared <- with_inputs(design, kept, read$columns, rows)

  used <- columns_of(c(list(design$target), prepared$design$inputs))
  prepared$offered <- columns_of(design$inputs)
  prepared$offer <- offer_of(c(kept, described[reasons %in% "empty" & wanted]), read, table)
  prepared$weights <- target$weights
  if (!is.null(weights)) prepared$design$usual_weight <- mean(target$weights[!is.na(prepared$y)])
  prepared$steps <- c(
    describe_repairs(read$repairs[used]),
    if (length(read$summaries) > 0) {
      paste0("Did not train on ", describe_summaries(read$summaries), ".")
    },
    target$steps, describe_left_out(names, reasons),
    describe_target(target, rows$extremes, read$summaries),
    rows$steps, describe_undefined(lapply(kept, `[[`, "term"), lapply(kept, `[[`, "undefined")),
    describe_respelled(stats::setNames(pluck(kept, "respelled", 0), described_names(kept)))
  )
  prepared
}

# The `columns` of the `described` inputs that have a value, and their `readers`.
offer_of <- function(described, read, table) {
  valued <- Filter(function(input) !all(is.na(input$values)), described)
  names <- intersect(names(read$columns), columns_of(lapply(valued, `[[`, "term")))
  offer <- lapply(read[c("columns", "readers")], `[`, names)
  flags <- vapply(take_columns(table, names), is.logical, TRUE)
  offer$columns[flags] <- lapply(offer$columns[flags], as.logical)
  offer
}

# The `term` as new rows are to get it, with its `values` and the `columns` that it reads.
learn_term <- function(term, columns, scope, table, checked = TRUE) {
  if (is_computed(term)) {
    if (length(term$columns) > 0) term <- freeze_term(term, columns, scope)
    check_own_columns(term, columns, scope, table)
  }
  values <- evaluate_term(term, columns, scope)
  if (is_computed(term) && checked) check_rows_independent(term, values, columns, scope)
  term$measure <- measure_of(values)
  list(term = term, values = values, columns = columns[term$columns])
}

# A value for each row must come from the table, or new rows will have none. And a name that only
# finds a function, such as `t`, is most likely that of a column which is not there.
check_own_columns <- function(term, columns, scope, table) {
  names <- setdiff(global_names(as.function(list(term$call)))$variables, names(term$columns))
  values <- lapply(names, function(name) scope[[name]] %||% get0(name, baseenv()))
  by_row <- vapply(
    values, function(value) nrow(table) %in% lengths(c(list(value), if (is.list(value)) value)),
    TRUE
  )
  fails <- length(term$columns) == 0 ||
    (length(names) > 0 && is.null(attempt(evaluate_term(term, columns, scope))))
  find_columns(table, names[by_row | (fails & vapply(values, is.function, TRUE))])
  if (length(term$columns) == 0) {
    abort_selfx("formula", "The term ", quote_names(term$name), " uses no column of `data`.")
  }
}

check_weights_are_no_term <- function(weights, terms) {
  if (any(weights %in% columns_of(terms))) {
    abort_selfx(
      "column", quote_names(weights), " holds the weights, so the formula cannot name it too. New ",
      "rows will have none."
    )
  }
}

# For what learn_term() gave of the target: its `term` and `values`, the `y` to learn from, the
# `weights`, the rows that are `idle` for lack of weight, and any `steps`.
learn_target <- function(learned, table, weights) {
  values <- learned$values
  idle <- integer()
  if (!is.null(weights)) {
    weights <- read_weights(table, weights, if (is_single_column(values)) !is_blank(values))
    idle <- which(weights == 0 & !is_blank(values))
    values[idle] <- NA
  }
  labelled <- is_text(values) || is.logical(values)
  labelled <- labelled && is_single_column(values) && !all(is_blank(values))
  if (labelled && !is.null(layout_hint(table))) labelled <- FALSE
  found <- if (labelled) {
    learn_classes(learned$term, values)
  } else {
    list(term = learned$term, y = target_numbers(values, learned$term$name, table))
  }
  c(found, list(values = values, weights = weights, idle = idle))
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

# Naming the column of tags, in the formula or as `group`, says that the layout is meant.
check_not_long <- function(table, design, y, time, group) {
  value <- design$target$columns[1]
  tag <- tag_column(table, value, y, time)
  named <- columns_of(Filter(function(term) length(term$dotted) == 0, design$inputs))
  if (!is.null(tag) && !tag %in% c(named, group)) {
    abort_selfx(
      "long", describe_long_table(tag, value), " If ", quote_names(tag), " is an input, name it ",
      "in the formula."
    )
  }
}

# `far` are the rows that stay although they lie far out.
describe_target <- function(target, far, summaries) {
  y <- target$y
  name <- target$term$name
  values <- if (is.null(target$term$levels)) target$values else y
  gaps <- sum(is.na(y)) - length(summaries) - length(target$idle)
  c(
    if (length(target$idle) > 0) {
      paste0("Did not train on ", count_of(length(target$idle), "row"), " of weight 0.")
    },
    if (gaps > 0) {
      paste0(
        "Did not train on ", count_of(gaps, "row"), " where ", quote_names(name), " is missing",
        if (sum(is.na(y)) > sum(is.na(values) & !is.nan(values))) " or not finite", "."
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
