# Works out a design (see design.R) from the training table. What is fitted to the rows, such as
# the filling of gaps, is learned inside the folds by core/src/model/steps.

# Returns the `design`, the matrix of `inputs` and the target `y` for all rows, the columns that
# the formula `offered`, and the `steps` taken, as sentences. `y` is NA in the rows that are not to
# be learned from. `time` and `group` name the columns that order the rows.
learn_design <- function(formula, table, time = NULL, group = NULL, threads = 1) {
  design <- c(read_formula(formula, table, c(time, group)), fills_gaps = TRUE, needs_input = TRUE)
  design$group <- group
  terms <- c(list(design$target), design$inputs)
  computed <- columns_of(c(terms[1], Filter(is_computed, terms)))
  read <- learn_columns(table, columns_of(terms), computed, threads)
  design$readers <- read$readers
  learn <- function(term, ...) learn_term(term, read$columns, design$scope, table, ...)

  target <- learn(design$target, checked = FALSE)
  design$target <- target$term
  y <- target_numbers(target$values, design$target$name, table)
  check_not_long(table, design, y, time, group)
  offered <- lapply(unique(unlist(lapply(design$inputs, `[[`, "dotted"))), column_term, TRUE)
  own <- Filter(function(term) length(term$dotted) == 0, design$inputs)
  described <- describe_inputs(lapply(c(offered, own), learn))
  reasons <- reasons_to_leave_out(described, y)
  raw <- raw_target(design$target, read$columns, y)
  rows <- screen_rows(described[is.na(reasons)], y, raw, table, time, group, design$target$name)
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
  prepared$steps <- c(
    describe_repairs(read$repairs[used]),
    if (length(read$summaries) > 0) {
      paste0("Did not train on ", describe_summaries(read$summaries), ".")
    },
    describe_left_out(names, reasons),
    describe_target(y, rows$extremes, target$values, design$target$name, read$summaries),
    rows$steps, describe_undefined(lapply(kept, `[[`, "term"), lapply(kept, `[[`, "undefined")),
    describe_respelled(stats::setNames(pluck(kept, "respelled", 0), described_names(kept)))
  )
  prepared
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

target_numbers <- function(values, name, table) {
  if (!column_kind(values) %in% c("number", "empty")) {
    example <- if (is.atomic(values) && NCOL(values) == 1) values[!is_blank(values)][1]
    abort_selfx(
      "type", "The target ", quote_names(name), " must be one numeric column, and it holds ",
      if (is.null(example)) "several" else paste("values such as", quote_text(example)),
      ". selfx() predicts numbers, not classes or times.", layout_hint(table)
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
describe_target <- function(y, far, values, name, summaries) {
  gaps <- sum(is.na(y)) - length(summaries)
  c(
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
