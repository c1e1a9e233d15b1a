# From a table to the model of one target. `config` holds the checked arguments of selfx().

# Gives a new_prepared() with its timeline or its units. `read` is read_training()'s result, and the
# `others` are columns that must not become inputs.
prepare_target <- function(formula, table, read, config, others = NULL) {
  prepared <- learn_design(
    formula, table, read, config$time, config$group, config$weights, others
  )
  prepared$steps <- c(describe_counts(config), prepared$steps)
  if (identical(config$folds, "auto") && is.null(config$horizon)) {
    found <- units_column(prepared$audit)
    prepared$design$units <- config$batch %||%
      if (is.null(config$group) || identical(found, config$group)) found
  }
  if (is_in_time(config)) {
    time <- c(list(column = config$time), config[c("group", "lags", "delay")])
    time$clock <- config$clock
    time$horizon <- config$horizon
    if (!is.null(config$batch)) time$batches <- list(longest_pause = max_magnitude)
    prepared <- add_time(prepared, table, time)
    if (!is.null(config$batch)) {
      check_some_input(prepared)
      return(add_batches(prepared, table, config$running))
    }
    if (lacks_its_lines(formula, prepared, table)) {
      formula[[3]] <- call("+", formula[[3]], as.name(config$group))
      return(prepare_target(formula, table, read, config, others))
    }
    if (!is.null(config$horizon)) {
      check_ahead(config$ahead, prepared)
      prepared <- add_forecast(prepared, table, config$ahead, config$chooses_lags, config$threads)
    }
  } else if (identical(config$folds, "auto") && is.null(c(config$group, prepared$design$units))) {
    prepared <- add_units(prepared, table, config$threads)
  }
  check_some_input(prepared)
  inputs <- prepared$inputs[!is.na(prepared$y), , drop = FALSE]
  prepared$steps <- c(prepared$steps, describe_gaps_and_labels(prepared$design, inputs))
  prepared
}

# The lines differ enough to be an input if their means explain this share of the target's variance.
least_line_variance <- 0.02

# Whether the `group` column should be an input although `.` leaves it out. That is so if its labels
# are production lines, and the target differs between them.
lacks_its_lines <- function(formula, prepared, table) {
  design <- prepared$design
  names <- all.vars(formula)
  if (is.null(design$group) || !"." %in% names || design$group %in% names) {
    return(FALSE)
  }
  rows <- intersect(prepared$timeline$order, which(!is.na(prepared$y)))
  cases <- list(groups = group_labels(design, table)[rows], times = prepared$timeline$times[rows])
  y <- prepared$y[rows]
  !is.null(cases$times) && !is.null(find_lines(cases, design)) &&
    stats::var(stats::ave(y, cases$groups)) > least_line_variance * stats::var(y)
}

# `borrow(problem, sets, main)` may give candidates that start from another target's model.
fit_target <- function(prepared, table, config, bounds, borrow = NULL) {
  if (!is.null(config$horizon)) {
    return(fit_forecast(prepared, table, config, bounds))
  }
  for (step in prepared$steps) note(step)
  design <- prepared$design
  plain <- are_linear(config$learners)
  # As in lm(), a repeated row counts each time, and no bound is guessed. So does a counted one.
  counts_each <- plain || !is.null(config$row_counts)
  if (counts_each && !is.null(prepared$units)) prepared$units$original[] <- TRUE
  if (plain && is.null(design$target$levels)) bounds <- bounds %||% c(-Inf, Inf)
  count <- config$count %||% if (config$effort == "best") most_folds
  problem <- table_problem(
    prepared, table, config$folds, check_range(bounds, "bounds"), config$threads, count
  )
  if (!is.null(prepared$is_running)) {
    problem <- with_completed_lives(problem, design, prepared$is_running[problem$cases$rows])
  }
  check_learners_suit(config$learners, problem$outcome)
  search <- c(config[c("effort", "orness", "learners")], borrow = borrow)
  searched <- search_model(problem, design, search)
  if (!is.null(problem$plausible)) {
    judged <- judged_on_plausible_lives(searched$choice, problem, config$orness)
    searched$choice <- judged$choice
    problem <- judged$problem
  }
  model <- new_selfx_model(
    searched$choice, searched$sets, problem, design, offered = prepared$offered,
    runs = new_runs(prepared$offer, problem$cases, unmeasured_rows(prepared)),
    table_rows = nrow(table), steps = c(prepared$steps, searched$steps),
    dead_times = searched$dead_times, effort = config$effort, learners = config$learners,
    fallback = choose_fallback(searched$choice$members, problem, design, search),
    familiar = choose_familiar(searched$choice, problem, design, search)
  )
  if (!is.null(config$row_counts)) model <- with_counted_rows(model, config)
  if (!is.null(design$batch)) model <- with_batch_parts(model, prepared, problem, search)
  warn_if_only_mean(model)
  with_model_audit(model, prepared$audit)
}

# The `model` of batches, with any stages, its errors by progress, and the profiles of its inputs,
# which are monitored batch by batch.
with_batch_parts <- function(model, prepared, problem, search) {
  design <- model$design
  kept <- match(input_names(design), input_names(prepared$design))
  if (length(kept) < ncol(prepared$inputs)) prepared$inputs <- prepared$inputs[, kept, drop = FALSE]
  if (is_end_quality(design)) {
    model <- with_stages(model, prepared, problem, search[c("effort", "orness", "learners")])
  }
  levels <- batch_levels(design, prepared$inputs, prepared$timeline$ages, prepared$batches)
  profiles <- fit_profiles(
    list(y = numeric(nrow(levels)), inputs = levels), 0, design, problem$threads
  )
  model$profiles[c("inputs", "flags")] <- profiles[c("inputs", "flags")]
  model$metrics_by_progress <- errors_by_progress(model)
  model
}

# The rows that are runs without a result. In a series, a row without the target is no run of its
# own, and a row of weight 0 is to count for nothing.
unmeasured_rows <- function(prepared) {
  if (is.null(prepared$design$time)) {
    which(is.na(prepared$y) & !(prepared$weights %||% NA) %in% 0)
  }
}

check_some_input <- function(prepared) {
  if (length(prepared$design$inputs) == 0) {
    abort_selfx(
      "column", "No input is left to predict ", quote_names(prepared$design$target$name), " from. ",
      paste(c(describe_audit(prepared$audit), prepared$steps), collapse = " ")
    )
  }
}
