# A task is what model.optimize() or model.suggest() was asked.

# `asked` has the user's arguments. A task has:
#
# * `models`: one for each target.
# * `whole_space`: all inputs (see settings-space.R); and `space`: those that are searched.
# * `goals`, `input_conditions` and `target_conditions` (see settings-formulas.R).
# * `relations`: the conditions that the runs have always met, such as a mixture's sum.
# * `limits`, and in `fixed` the fixed values of each answer that is asked for. Among those are
#   the inputs that are `held`, since they cannot be set.
# * `sums`: those that the targets keep (see model-sums.R).
#
# The two functions then set the `region`, the `level` of the conditions on targets, and each
# target's function in `predictives` (see settings-predictive.R). task_with() sets the rest.
new_task <- function(model, asked, threads) {
  models <- named_models(model)
  space <- new_space(model, list(asked$limits, fixed_columns(asked$fixed)))
  check_settable_model(models, space)
  known <- known_values(models, space, threads)
  task <- task_in(space, known, asked, threads)
  task$models <- models
  task$sums <- core_sums(model)
  task$goals <- read_goals(asked$maximize, asked$minimize, asked$wanted, known)
  task$relations <- relation_conditions(models, space)
  check_something_to_set(task)
  with_logarithms(task, columns_given_to(model, log_functions))
}

# The parts of a task that need no model.
task_in <- function(space, known, asked, threads) {
  conditions <- read_conditions(asked$subject, known)
  on_targets <- lengths(lapply(conditions, `[[`, "outputs")) > 0
  limits <- read_limits(asked$limits, space)
  fixed <- read_fixed(asked$fixed, space)
  held <- space$held[!names(space$held) %in% c(names(limits), names(fixed[[1]]))]
  list(
    whole_space = space, space = space, threads = threads, seed = draw_seed(),
    input_conditions = conditions[!on_targets], target_conditions = conditions[on_targets],
    limits = limits, fixed = lapply(fixed, c, held), held = names(held), goes_beyond = FALSE
  )
}

check_something_to_set <- function(task) {
  names <- names(task$space$levels)
  free <- setdiff(names[is_free(new_axes(task$space, task$limits))], task$held)
  if (length(c(free, task$limits)) == 0 && length(task$fixed[[1]]) == length(task$held)) {
    abort_nothing_to_set(task$held)
  }
}

abort_nothing_to_set <- function(held = NULL) {
  abort_selfx(
    "column", "The model has no input that can be set. Time, the target's own past and constants ",
    "cannot be",
    if (length(held) > 0) {
      paste0(
        ", and ", quote_names(held),
        " only moved on from run to run. If you can set that, give its ",
        "range in `limits`"
      )
    },
    "."
  )
}

# The `task` with the points holding the logarithms of the inputs that have these `names`. Each then
# has the `exact` values that the user gave, and the ends of its runs. An input stays as it is if it
# can be 0, has listed values, or takes part in an equality.
with_logarithms <- function(task, names) {
  equalities <- Filter(function(condition) condition$is_equality, task$input_conditions)
  space <- task$space
  for (j in which(names(space$levels) %in% names)) {
    name <- names(space$levels)[j]
    limit <- task$limits[[name]]
    exact <- c(range(space$runs[, j]), limit, unlist(lapply(task$fixed, `[[`, name)))
    is_sliding <- is.null(c(space$levels[[j]], space$choices[[j]], attr(limit, "listed")))
    is_tied <- name %in% names_in(c(equalities, task$relations), "inputs")
    if (is_sliding && min(exact) > 0 && !is_tied) {
      space$exact[[j]] <- structure(exact, whole = space$whole[[j]])
      space$whole[j] <- FALSE
      space$runs[, j] <- log10(space$runs[, j])
      logged <- function(values) {
        replace(values, names(values) == name, lapply(values[names(values) == name], log10))
      }
      task$limits <- logged(task$limits)
      task$fixed <- lapply(task$fixed, logged)
    }
  }
  replace(task, c("space", "whole_space"), list(space, space))
}

# The columns that settings must supply to the `models`.
model_columns <- function(models) {
  columns <- lapply(models, function(model) {
    columns_of(model$design$inputs[set_inputs(model$design)])
  })
  unique(unlist(columns))
}

check_settable_model <- function(models, space) {
  lost <- setdiff(model_columns(models), names(space$levels))
  if (length(lost) > 0) {
    abort_selfx(
      "column", "The model has kept no values of ", quote_names(lost),
      " to search among. Fit it again, with one column for each input."
    )
  }
  if (length(space$levels) == 0) abort_nothing_to_set()
}

# What the names in a goal or a condition may stand for (see settings-formulas.R).
known_values <- function(models, space, threads) {
  table <- as_settings(space$runs[thin(nrow(space$runs), 12), , drop = FALSE], space)
  outputs <- lapply(unname(models), function(model) {
    middle <- matrix(0.5, 1, 1 + length(model$outcome$labels))
    model_predictive(model, middle, threads)(table, FALSE)$fit
  })
  values <- c(table, do.call(c, outputs))
  orders <- c(
    lapply(space$readers, `[[`, "order"),
    lapply(models, function(model) if (isTRUE(model$outcome$ordered)) model$outcome$labels)
  )
  list(
    values = values[!duplicated(names(values))], inputs = names(table), models = models,
    orders = Filter(length, orders), valueless = setdiff(space$offered, names(table))
  )
}

# The targets whose outputs some goals or conditions read.
targets_in <- function(items, task) {
  outputs <- names_in(items, "outputs")
  names(Filter(function(model) any(output_names(model) %in% outputs), task$models))
}

# The `task` for one answer, with the `fixed_names`, the `axes`, and the `equalities` to move points
# onto. It gives up the relations of the runs if the limits and fixed values rule them out.
task_with <- function(task, fixed) {
  equalities <- Filter(function(condition) condition$is_equality, task$input_conditions)
  for (name in names(fixed)) {
    if (!is.character(task$space$levels[[name]]) && is.object(fixed[[name]])) {
      task$space$levels[[name]] <- fixed[[name]]
    }
  }
  task$equalities <- c(equalities, task$relations)
  task$axes <- new_axes(task$space, task$limits, fixed, names_in(task$equalities, "inputs"))
  task$fixed_names <- names(fixed)
  check_column_limit(sum(is_free(task$axes)), most_free_inputs, "a search, counting free inputs")
  if (!any(input_violations(task$relations, as_settings(first_points(task), task$space)) == 0)) {
    task$equalities <- equalities
  }
  task$relations <- task$equalities[seq_along(task$equalities) > length(equalities)]
  if (is.null(task$region)) task else with_attainable_region(task)
}

# The region is widened to this many times the distance of the nearest allowed point.
region_widening <- 1.1

# Where the user's limits or fixed values leave no settings that the data support, the region grows
# until it has some. The task then `goes_beyond` the data, as it does if a limit lies outside them.
with_attainable_region <- function(task) {
  ends <- rbind(pluck(task$axes, "lower", 0), pluck(task$axes, "upper", 0))
  names <- names(task$space$levels)
  asked <- names %in% c(names(task$limits), task$fixed_names)
  is_logged <- rep(lengths(task$space$exact) > 0, each = 2)
  given <- replace(ends, is_logged, 10^ends[is_logged])[, asked, drop = FALSE]
  task$goes_beyond <- any(is_beyond(ends, task$region)) ||
    any(vapply(task$models, is_beyond_model, TRUE, given, names[asked]))
  if (any(asked)) {
    score <- function(points) new_pool(points, cbind(distance_from_runs(points, task$region)))
    free <- replace(task, "equalities", list(task$relations))
    nearest <- min(score(first_points(free))$losses)
    # Only a search can tell whether a point near the edge is the nearest.
    if (nearest > 0.9) nearest <- min(evolve_settings(free, score, generations = 40)$losses)
    task$region$most_distance <- max(1, region_widening * nearest)
  }
  task$goes_beyond <- task$goes_beyond || task$region$most_distance > 1
  task
}

# After maintenance, the runs may extend further than the rows that the members learned from.
is_beyond_model <- function(model, ends, names) {
  features <- value_features(model$design)[match(names, input_names(model$design))]
  allowed <- model$support$ranges[3:4, features, drop = FALSE]
  any(ends[1, ] < allowed[1, ] | ends[2, ] > allowed[2, ], na.rm = TRUE)
}
