# From a table to the model of one target. `settings` are the checked arguments of selfx().

is_in_time <- function(settings) {
  !is.null(settings$time) || settings$lags > 0 || is.finite(settings$delay)
}

# As learn_design() gives it, with its time or its units. `read` is read_training()'s result, and
# the `others` are no inputs.
prepare_target <- function(formula, table, read, settings, others = NULL) {
  prepared <- learn_design(
    formula, table, read, settings$time, settings$group, settings$weights, others
  )
  if (is_in_time(settings)) {
    time <- c(list(column = settings$time), settings[c("group", "lags", "delay")])
    time$clock <- settings$clock
    prepared <- add_time(prepared, table, time)
    if (lacks_its_lines(formula, prepared, table)) {
      formula[[3]] <- call("+", formula[[3]], as.name(settings$group))
      return(prepare_target(formula, table, read, settings, others))
    }
  } else if (identical(settings$folds, "auto") && is.null(settings$group)) {
    prepared <- add_units(prepared, table, settings$threads)
  }
  check_some_input(prepared)
  inputs <- prepared$inputs[!is.na(prepared$y), , drop = FALSE]
  prepared$steps <- c(prepared$steps, describe_gaps_and_labels(prepared$design, inputs))
  prepared
}

# Whether `.` leaves out a group whose labels are lines, on which the target differs.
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
    stats::var(stats::ave(y, cases$groups)) > 0.02 * stats::var(y)
}

# `borrow(problem, feature set)` may give candidates that start from another target's model.
fit_target <- function(prepared, table, settings, bounds, borrow = NULL) {
  for (step in prepared$steps) note(step)
  design <- prepared$design
  plain <- are_linear(settings$learners)
  # As in lm(), a repeated row counts each time, and no bound is guessed.
  if (plain && !is.null(prepared$units)) prepared$units$original[] <- TRUE
  if (plain && is.null(design$target$levels)) bounds <- bounds %||% c(-Inf, Inf)
  problem <- table_problem(
    prepared, table, settings$folds, check_range(bounds, "bounds"), settings$threads, settings$count
  )
  check_learners_suit(settings$learners, problem$outcome)
  search <- c(settings[c("effort", "orness", "learners")], borrow = borrow)
  found <- search_model(problem, design, search)
  model <- new_selfx_model(
    found$choice, found$sets, problem, design, offered = prepared$offered,
    runs = new_runs(prepared$offer, problem$cases),
    table_rows = nrow(table), steps = c(prepared$steps, found$steps),
    dead_times = found$dead_times, effort = settings$effort, learners = settings$learners,
    fallback = choose_fallback(found$choice$members, problem, design, search)
  )
  warn_if_only_mean(model)
  with_model_audit(model, prepared$audit)
}

check_some_input <- function(prepared) {
  if (length(prepared$design$inputs) == 0) {
    abort_selfx(
      "column", "No input is left to predict ", quote_names(prepared$design$target$name), " from. ",
      paste(c(describe_audit(prepared$audit), prepared$steps), collapse = " ")
    )
  }
}
