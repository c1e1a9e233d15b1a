# A task is what model.optimize() or model.suggest() was asked: the `goals`; the conditions on the
# `inputs` and on the `targets`; the `limits`; and the `fixed` values of each answer. It has the
# `models`, the `whole_space`, and the `space` of the inputs that are searched.

# `asked` has the user's arguments.
new_task <- function(model, asked, threads) {
  models <- named_models(model)
  space <- new_space(model)
  check_settable_model(models, space)
  known <- known_values(models, space, threads)
  conditions <- read_conditions(asked$subject, known)
  on_targets <- lengths(lapply(conditions, `[[`, "outputs")) > 0
  list(
    models = models, whole_space = space, space = space, threads = threads, seed = draw_seed(),
    goals = read_goals(asked$maximize, asked$minimize, asked$wanted, known),
    inputs = conditions[!on_targets], targets = conditions[on_targets],
    relations = exact_relations(space), limits = read_limits(asked$limits, space),
    fixed = read_fixed(asked$fixed, space)
  )
}

model_columns <- function(models) {
  unique(
    unlist(lapply(models, function(own) columns_of(own$design$inputs[set_inputs(own$design)])))
  )
}

check_settable_model <- function(models, space) {
  lost <- setdiff(model_columns(models), names(space$levels))
  if (length(lost) > 0 || length(space$levels) == 0) {
    abort_selfx(
      "column", "The model has kept no values of ",
      if (length(lost) > 0) quote_names(lost) else "its inputs",
      " to search among. Fit it again, with one column for each input."
    )
  }
}

# See settings-formulas.R.
known_values <- function(models, space, threads) {
  table <- as_settings(space$runs[thin(nrow(space$runs), 12), , drop = FALSE], space)
  outputs <- lapply(unname(models), function(model) {
    middle <- matrix(0.5, 1, 1 + length(model$outcome$labels))
    model_belief(model, middle, threads)(table, FALSE)$fit
  })
  values <- c(table, do.call(c, outputs))
  orders <- c(
    lapply(space$readers, `[[`, "order"),
    lapply(models, function(own) if (isTRUE(own$outcome$ordered)) own$outcome$labels)
  )
  list(
    values = values[!duplicated(names(values))], inputs = names(table), models = models,
    orders = Filter(length, orders)
  )
}

# The targets whose outputs some goals or conditions read.
targets_in <- function(items, task) {
  outputs <- names_in(items, "outputs")
  names(Filter(function(model) any(output_names(model) %in% outputs), task$models))
}

# The `task` for one answer, with its `axes` and its `region`. Each of its `equalities` can be met.
task_with <- function(task, fixed) {
  equalities <- Filter(function(own) own$is_equality, task$inputs)
  for (name in names(fixed)) {
    if (!is.character(task$space$levels[[name]]) && is.object(fixed[[name]])) {
      task$space$levels[[name]] <- fixed[[name]]
    }
  }
  task$equalities <- c(equalities, task$relations)
  task$axes <- new_axes(task$space, task$limits, fixed, names_in(task$equalities, "inputs"))
  task$given <- names(fixed)
  check_column_limit(sum(is_free(task$axes)), most_settings, "a search, counting free inputs")
  if (!any(input_violations(task$relations, as_settings(first_points(task), task$space)) == 0)) {
    task$equalities <- equalities
  }
  task$relations <- task$equalities[seq_along(task$equalities) > length(equalities)]
  within_reach(task)
}

# Where the user's limits or fixed values leave no settings that the data vouch for, the region
# grows until it has some.
within_reach <- function(task) {
  ends <- rbind(pluck(task$axes, "lower", 0), pluck(task$axes, "upper", 0))
  names <- names(task$space$levels)
  asked <- names %in% c(names(task$limits), task$given)
  task$goes_beyond <- any(is_beyond(ends, task$region)) ||
    any(vapply(task$models, is_beyond_model, TRUE, ends[, asked, drop = FALSE], names[asked]))
  if (length(task$limits) + length(task$given) > 0) {
    score <- function(points) {
      losses <- cbind(reach_of(points, task$region, task$space))
      list(points = points, losses = losses, violations = numeric(nrow(points)))
    }
    free <- replace(task, "equalities", list(task$relations))
    least <- min(score(first_points(free))$losses)
    if (least > 0.9) least <- min(evolve_settings(free, score, 40)$losses)
    task$region$most <- max(1, 1.1 * least)
  }
  task$goes_beyond <- task$goes_beyond || task$region$most > 1
  task
}

# After maintenance, the runs may reach further than the rows that the members learned from.
is_beyond_model <- function(model, ends, names) {
  features <- value_features(model$design)[match(names, input_names(model$design))]
  allowed <- model$support$ranges[3:4, features, drop = FALSE]
  any(ends[1, ] < allowed[1, ] | ends[2, ] > allowed[2, ], na.rm = TRUE)
}
