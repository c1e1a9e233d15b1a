# Works out a design (see design.R) from the training table. What is fitted to the rows, such as
# the filling of gaps, is learned inside the folds by core/src/model/steps.

# A training table as one target needs it, before the features are made.
#
# * `design`: how to make them (see design.R).
# * `inputs`: a matrix with a column for each of the design's inputs, and all rows of the table.
# * `y`: the target, which is NA in the rows that are not to be learned from.
# * `weights`: the weight of each row, if the user gave any.
# * `offered`: the names of the columns that the formula offered.
# * `offer`: the `columns` and `readers` of those that a search for settings can set.
# * `audit`: the findings that the user was shown.
# * `steps`: sentences on what else was done to the data.
# * `timeline`: the order of the rows in time, which add_time() adds to a series.
# * `units`: the rows that belong together, which add_units() adds to other tables.
# * `batches`: the rows of each, which add_batches() adds.
# * `is_running`: for each row, whether its unit has not failed yet, if any has not.
new_prepared <- function(design, inputs, y, weights, offered, offer, audit, steps) {
  new_record(
    "selfx_prepared", design = design, inputs = inputs, y = y, weights = weights, offered = offered,
    offer = offer, audit = audit, steps = steps
  )
}

# Gives a new_prepared(). `read` is the repaired reading of the table (see audit.R). `time` and
# `group` name the columns that order the rows, and `weights` that of the weights. The `others` are
# no inputs either.
learn_design <- function(formula, table, read, time = NULL, group = NULL, weights = NULL,
                         others = NULL) {
  parsed <- read_formula(formula, table, c(time, group, weights, others))
  terms <- c(list(parsed$target), parsed$inputs)
  check_weights_are_no_term(weights, terms)
  check_target_is_kept(parsed$target, read)
  design <- new_design(
    parsed$target, parsed$inputs, read$readers[columns_of(terms)],
    fills_gaps = TRUE, needs_input = TRUE, scope = parsed$scope, group = group, weights = weights
  )
  learn <- function(term, ...) learn_term(term, read$columns, design$scope, table, ...)

  learned <- learn(design$target, checked = FALSE)
  if (identical(read$target_mode, "classification") && is.vector(learned$values, "numeric")) {
    learned$values <- factor(without_infinite(learned$values))
  }
  target <- learn_target(learned, table, weights)
  design$target <- target$term
  y <- target$y
  if (is.null(design$target$levels)) check_not_long(table, design, y, time, group)
  if (read$repairs != "none") design$sampling <- learn_sampling(design$target, read, y)
  offered <- columns_of(design$inputs)
  is_left <- function(term) !any(term$columns %in% read$dropped$columns)
  described <- describe_inputs(lapply(Filter(is_left, design$inputs), learn))
  # A batch's rows without the target are part of its path.
  is_used <- !is.na(y) | isTRUE(read$of_batches)
  varies <- vapply(described, function(input) is_varying(input$values[is_used]), TRUE)
  kept <- described[varies]
  if (!is.null(weights)) design$usual_weight <- mean(target$weights[!is.na(y)])
  completed <- with_inputs(design, kept, read, y)

  steps <- c(
    target$steps,
    if (!all(varies)) {
      paste0(
        "Left out ", quote_names(described_names(described[!varies])), ", as empty or constant."
      )
    },
    describe_target(target, read),
    describe_undefined(lapply(kept, `[[`, "term"), lapply(kept, `[[`, "undefined"))
  )
  new_prepared(
    completed$design, completed$inputs, y, target$weights, offered,
    offer = offer_of(c(kept, described[!varies]), read, table), audit = read$shown, steps = steps
  )
}

# A column of one value still tells something if the value is there in so many rows, and missing in
# as many others.
least_rows_each_way <- 5

is_varying <- function(values) {
  known <- values[!is.na(values)]
  gaps <- length(values) - length(known)
  any(known != known[1]) || min(length(known), gaps) >= least_rows_each_way
}

described_names <- function(described) {
  vapply(described, function(input) input$term$name, "")
}

check_target_is_kept <- function(target, read) {
  audit <- read$audit
  for (name in intersect(target$columns, read$dropped$columns)) {
    abort_selfx(
      "constant", "The target ", quote_names(name), " was left out, so there is nothing to learn. ",
      audit$reason[audit$column %in% name & lengths(audit$rows) == 0][1]
    )
  }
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

# The rows that are not trained on, beyond those that the audit tells of.
describe_target <- function(target, read) {
  name <- target$term$name
  audit <- read$audit
  is_blanked <- audit$column %in% target$term$columns & audit$action == "missing"
  gaps <- setdiff(
    which(is.na(target$y)),
    c(read$dropped$rows, unlist(audit$rows[is_blanked]), target$weightless)
  )
  values <- if (is.null(target$term$levels)) as.double(unclass(target$values))[gaps]
  c(
    if (length(target$weightless) > 0) {
      paste0("Did not train on ", count_of(length(target$weightless), "row"), " of weight 0.")
    },
    if (length(gaps) > 0 && !isTRUE(read$of_batches)) {
      paste0(
        "Did not train on ", count_of(length(gaps), "row"), " where ", quote_names(name),
        " is missing", if (any(!is.na(values) | is.nan(values))) " or not finite", "."
      )
    }
  )
}

# The audit of the columns that formulas use, and what a design takes from it.

# The reading (see audit.R) of a table for the `designs` that read_formula() gave. `time` and
# `group` name the columns that order the rows.
audit_designs <- function(designs, table, time, group, repairs, threads, lenient = FALSE,
                          batch = NULL, mode = NULL) {
  targets <- lapply(designs, `[[`, "target")
  inputs <- unlist(lapply(designs, `[[`, "inputs"), recursive = FALSE)
  named <- unlist(lapply(c(targets, inputs), function(term) setdiff(term$columns, term$dotted)))
  # The group becomes an input if its labels turn out to be lines that differ.
  columns <- take_columns(table, union(columns_of(c(targets, inputs)), setdiff(group, batch)))
  roles <- new_roles(
    targets = columns_of(targets), optional = setdiff(names(columns), c(named, group)),
    computed = columns_of(c(targets, Filter(is_computed, inputs))),
    sequence = row_sequence(table, time, group), lenient = lenient, time = take_columns(table, time)
  )
  bare <- columns_of(Filter(Negate(is_computed), targets))
  kind_of <- function(x, name) if (name %in% bare) target_kind(x, mode) else named_kind(x, name)
  read <- audit_columns(columns, repairs, rules_for(batch), threads, roles, kind_of)
  read$target_mode <- mode
  read
}

# `mode` is the argument of selfx().
target_kind <- function(x, mode = NULL) {
  is_flag <- is.logical(x) && is_single_column(x) && !all(is.na(x))
  kind <- if (is_flag) "category" else column_kind(x, is_target = TRUE)
  if (identical(mode, "classification") && is_single_column(x)) {
    "category"
  } else if (identical(mode, "regression") && kind == "category") {
    if (is_flag) "number" else "numeric text"
  } else {
    kind
  }
}

filling_kinds <- c("held", "backfilled", "interpolated")

# How new rows may fill in the target between its samples (see core/src/audit/sampling.rs), or NULL.
# A target that is sparse in training, and seldom repeats there, may be held in new rows.
learn_sampling <- function(term, read, y) {
  audit <- read$audit
  is_filling <- audit$kind %in% filling_kinds
  filling <- audit$kind[is_filling & audit$column %in% term$columns & audit$action != "keep"]
  known <- which(!is.na(y))
  every <- stats::median(diff(known))
  is_sparse <- every > 2 && mean(diff(y[known]) == 0) < 0.1 && is.null(term$levels)
  if (length(filling) > 0 || is_sparse) {
    list(
      filling = c(filling, "held")[1], bridge = min(catalogue()$longest_bridge, every %/% 2),
      rounding = rust("rounding", list(values = raw_target(term, read$columns, y)))$value
    )
  }
}
