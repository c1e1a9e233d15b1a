# From a prepared table (see new_prepared()) to a problem.

# The inputs that are numbers.
numeric_inputs <- function(design, inputs) {
  numeric <- !is_labelled(design$inputs)
  `colnames<-`(inputs[, numeric, drop = FALSE], input_names(design)[numeric])
}

check_feature_limit <- function(design) {
  check_column_limit(
    nrow(design$features), most_features, "selfx(), counting flags, lags and statistics of batches"
  )
}

# Finds the rows that belong together. The id of a batch is no input, unless the formula names it.
add_units <- function(prepared, table, threads) {
  design <- prepared$design
  check_feature_limit(design)
  rows <- which(!is.na(prepared$y))
  numbers <- numeric_inputs(design, prepared$inputs[rows, , drop = FALSE])
  prepared$units <- find_units(
    table[!names(table) %in% design$target$columns], rows, numbers, prepared$y[rows],
    columns_of(design$inputs), threads
  )
  id <- prepared$units$column
  ids <- which(vapply(design$inputs, function(term) any(id %in% term$dotted), TRUE))
  if (length(ids) > 0) {
    others <- setdiff(learned_features(design), which(design$features$input %in% ids))
    kept <- with_sources(design, others)
    prepared$inputs <- prepared$inputs[, inputs_behind(design, kept), drop = FALSE]
    prepared$design <- prune_design(design, kept)
    prepared$offer <- lapply(prepared$offer, function(by_column) by_column[names(by_column) != id])
    prepared$steps <- c(prepared$steps, paste0(
      "Left out ", quote_names(id), ", as naming the batches, which will be new in new rows. ",
      "Name a column in the formula to keep it."
    ))
  }
  prepared
}

# Up to so many rows, a table gets ten folds, so that each fit learns from more of them.
most_rows_in_ten_folds <- 500
most_folds <- 10L

# A long table holds out only one fold. About so many rows are enough to judge by, as long as they
# are between a twentieth and an eighth of the table.
holdout_rows <- 10000L
holdout_fold_counts <- c(least = 8L, most = 20L)

# The number of folds for `n` rows. An `asked` number is used unless the table is long.
suitable_fold_count <- function(n, asked) {
  if (n > long_rows) {
    count <- max(holdout_fold_counts[["least"]], n %/% holdout_rows)
    return(min(holdout_fold_counts[["most"]], count))
  }
  asked %||% if (n <= most_rows_in_ten_folds) most_folds else fold_count
}

# `count` is the number of folds, by default one that suits the rows.
table_problem <- function(prepared, table, folds, bounds, threads, count = NULL) {
  design <- prepared$design
  check_feature_limit(design)
  check_grid_memory(sum(!is.na(prepared$y)), nrow(design$features), 25, threads)
  timeline <- prepared$timeline %||% table_order(table)
  derived <- training_matrix(design, prepared$inputs, prepared$y, timeline, threads)
  rows <- derived$rows
  if (!is.null(design$time) && is.null(design$batch)) {
    check_enough_history(length(rows), design, timeline)
  }
  groups <- group_labels(design, table)
  if (!is.null(design$batch)) groups <- batch_names(groups, prepared$batches)
  cases <- new_cases(
    derived$x, prepared$y[rows], prepared$inputs[rows, , drop = FALSE], rows,
    weights = relative_weights(prepared$weights[rows]), times = times_of(rows, timeline, design),
    groups = groups[rows], ages = derived$ages, slots = derived$slots,
    elapsed = timeline$ages[rows]
  )
  outcome <- if (is.null(design$target$levels)) {
    number_outcome(
      target_bounds(bounds %||% countdown_bounds(design, cases), cases$y, rows, design$target)
    )
  } else if (is.null(bounds)) {
    class_outcome(design$target)
  } else {
    abort_selfx("argument", "`bounds` are for numbers, and the target holds classes.")
  }
  seed <- draw_seed()
  count <- suitable_fold_count(length(rows), count)
  prepared$timeline <- timeline
  folds <- table_folds(prepared, table, cases, folds, count, if (has_classes(outcome)) cases$y)
  new_problem(cases, outcome, folds, seed, threads)
}

# A remaining life that was never negative cannot be, and neither can it pass its cap.
countdown_bounds <- function(design, cases) {
  if (isTRUE(design$batch$counts_down) && all(cases$y >= 0)) {
    structure(c(0, cap_of(cases$y, split(seq_along(cases$y), cases$groups))), guessed = TRUE)
  }
}

# Events in less than this share of the rows are so rare that a fold could lack them by chance.
rare_event_share <- 0.1

# A number that has two values, or rests at one but for rare events, is dealt out like classes.
# Otherwise one block of rows could hold all that there is to learn.
event_strata <- function(y) {
  is_event <- y != sort(y)[ceiling(length(y) / 2)]
  if (mean(is_event) < rare_event_share || length(unique(y[is_event])) == 1) as.double(is_event)
}

# Each fold gets its share of each of the `strata`.
table_folds <- function(prepared, table, cases, folds, count, strata) {
  design <- prepared$design
  rows <- cases$rows
  labels <- if (!is.null(design$group)) take_column(table, design$group)
  if (is_end_quality(design)) {
    end_folds(cases, design, count, strata)
  } else if (!is.null(design$units)) {
    labels <- cases$groups %||% label_codes(take_column(table, design$units))[rows]
    unit_folds(labels, design$units, count, strata)
  } else if (!is.null(design$time)) {
    if (!is.null(labels)) labels <- fold_labels(labels, nrow(table), rows, "group")
    # A forecast is made before its lead's rows are there to learn from.
    lead <- min(design$forecast$band[2] %||% 0, length(rows) %/% forward_blocks)
    forward_folds(prepared$timeline$position[rows], labels, design$time$delay + lead)
  } else if (is.null(prepared$units)) {
    name <- if (is.null(labels)) "folds" else "group"
    asked_folds(labels %||% folds, table, rows, count, name, strata)
  } else {
    numbers <- numeric_inputs(design, cases$inputs)
    purged(automatic_folds(
      table, rows, numbers, cases$y, design$target$name, prepared$units, count,
      strata %||% event_strata(cases$y)
    ))
  }
}

# The problem of a table that must be clean, as the paper has it. It also has the `readers` of the
# columns, and their `audit`.
clean_problem <- function(table, inputs, target, folds, threads) {
  if (reading_kind(take_column(table, target)) == "category") {
    abort_selfx(
      "type", "The target ", quote_names(target), " holds labels, and modeling.owa() predicts ",
      "numbers. For classes, use selfx().", layout_hint(table)
    )
  }
  read <- inputs_and_target(table, inputs, target, threads, c("filled", "idle", "far"))
  cases <- new_cases(read$x, read$y, rows = read$rows)
  check_enough_rows(length(cases$rows), fold_count, "five folds")
  check_target_varies(cases$y, target)
  folds <- if (identical(folds, "auto")) {
    units <- find_units(table, cases$rows, cases$x, cases$y, inputs, threads)
    automatic_folds(table, cases$rows, cases$x, cases$y, target, units)
  } else {
    asked_folds(folds, table, cases$rows)
  }
  c(new_problem(cases, number_outcome(), folds, draw_seed(), threads), read[c("readers", "audit")])
}
