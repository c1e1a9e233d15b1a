# From the answers of a search (see new_answer()) to what the user gets. `advice` has what the
# printout says of the first settings, and `response` what the plot shows of them.

new_selfx_settings <- function(answers, task, kind, level = NULL) {
  rows_of <- function(part) {
    answered <- Filter(function(answer) !is.null(answer[[part]]), answers)
    described <- lapply(answered, function(answer) describe_points(answer[[part]], answer$task))
    lapply(c(settings = "settings", goals = "goals"), function(table) {
      do.call(rbind, lapply(described, `[[`, table))
    })
  }
  result <- rows_of("best")
  front <- rows_of("front")
  if (!is.null(front$settings)) {
    result$front <- cbind(
      front$settings, front$goals[!names(front$goals) %in% names(front$settings)]
    )
  }
  first <- answers[[1]]
  aims <- lapply(
    task$goals, function(goal) data.frame(goal[c("name", "aim")], wanted = goal$wanted %||% NA)
  )
  structure(class = "selfx_settings", c(result, list(
    kind = kind, aims = do.call(rbind, aims), answers = length(answers), level = level,
    advice = advice_on(first), response = response_around(first$best$points[1, ], first$task)
  )))
}

# The settings of every input. One that was not searched is as in the nearest run or, if the model
# has not kept its values, at its usual value.
whole_settings <- function(points, task) {
  table <- as_settings(points, task$space)
  whole <- task$whole_space
  from_runs <- setdiff(names(whole$levels)[whole$is_kept], names(table))
  if (length(from_runs) > 0) {
    rows <- nearest_points(points, task$space$runs, new_axes(task$space))$rows
    table[from_runs] <- as_settings(whole$runs[rows, , drop = FALSE], whole)[from_runs]
  }
  usual <- lapply(whole$unused[!names(whole$unused) %in% names(table)], function(summary) {
    rep(usual_values(summary, table), length.out = nrow(table))
  })
  list2DF(by_name(c(table, usual), whole$offered), nrow(table))
}

is_outside <- function(points, predicted, task) {
  predicted$outside | rowSums(is_beyond(points, task$region)) > 0 |
    distance_from_runs(points, task$region) > task$region$leeway
}

# The `settings` and the `goals` of the points of a `pool`.
describe_points <- function(pool, task) {
  table <- whole_settings(pool$points, task)
  predicted <- predict_outputs(task, table, names(task$models), NULL)
  fit <- predicted$fit
  outcome <- task$models[[1]]$outcome
  if (has_classes(outcome)) fit[[1]] <- as_classes(as.character(fit[[1]]), outcome)
  codes <- match(ifelse(is_outside(pool$points, predicted, task), "outside", "ok"), statuses)
  fit <- c(fit, do.call(c, unname(Map(untransformed, task$models, fit[names(task$models)]))))
  columns <- c(table, fit, list(.chance = pool$chances[, 1], .status = as_status(codes)))
  goals <- lapply(
    task$goals, function(goal) rep_len(goal$value(c(table, predicted$fit)), nrow(table))
  )
  list(
    settings = list2DF(stats::setNames(columns, make.unique(names(columns)))),
    goals = list2DF(stats::setNames(goals, pluck(task$goals, "name", "")))
  )
}

# For each number or class, its `fit` and the `lower` and `upper` ends of nine in ten draws.
expected_outputs <- function(predicted, task) {
  outputs_of <- function(model) {
    if (has_classes(model$outcome)) class_outputs(model) else model$target
  }
  names <- intersect(unlist(lapply(task$models, outputs_of)), names(predicted$fit))
  first <- task$models[[1]]
  # A class may have the name of its target, and then comes after it.
  output <- function(part, name) rev(predicted[[part]])[[name]]
  do.call(rbind, lapply(names, function(name) {
    ends <- apply(output("measured", name), 1, stats::quantile, c(0.05, 0.95), names = FALSE)
    shown <- c(first$outcome$labels[class_outputs(first) == name], name)[1]
    data.frame(output = shown, fit = output("fit", name), lower = ends[1, ], upper = ends[2, ])
  }))
}

# For a target such as log(y), a list of the `y` that goes with its `values`. Otherwise NULL.
untransformed <- function(model, values) {
  call <- model$design$target$call
  if (rlang::is_call(call, names(inverses), 1) && is.name(call[[2]])) {
    inverted <- eval(inverses[[as.character(call[[1]])]], list(.y = values), baseenv())
    stats::setNames(list(inverted), model$design$target$columns)
  }
}

with_untransformed <- function(expected, task) {
  for (model in task$models) {
    inverted <- untransformed(model, unlist(expected[expected$output == model$target, -1]))
    if (!is.null(inverted)) {
      expected <- rbind(expected, data.frame(output = names(inverted), t(inverted[[1]])))
    }
  }
  expected
}

advice_on <- function(answer) {
  task <- answer$task
  best <- take_rows(answer$best, 1)
  table <- whole_settings(best$points, task)
  predicted <- predict_outputs(task, table, names(task$models), names(task$models))
  slacks <- vapply(task$input_conditions, FUN.VALUE = 0, function(condition) {
    condition$slack(table) / condition$scale
  })
  chances <- best$chances[-1]
  # A condition on a target binds if the joint chance is about at the level, and it has a quarter or
  # more of the risk. One on the inputs binds if it has next to no slack.
  is_at_level <- best$chances[1] < task$level + 0.03
  has_much_risk <- chances < 1 - (1 - best$chances[1]) / 4
  conditions <- data.frame(
    text = pluck(c(task$target_conditions, task$input_conditions), "text", ""),
    chance = c(chances, NA * slacks), binds = c(is_at_level & has_much_risk, slacks < 0.01)
  )
  list(
    notes = input_notes(best$points, task, names(table)), conditions = conditions,
    moves = if (ncol(table) > most_listed_inputs) input_moves(best$points, task),
    held = intersect(task$held, names(table)),
    expected = with_untransformed(expected_outputs(predicted, task), task), unmet = answer$unmet,
    of_classes = has_classes(task$models[[1]]$outcome),
    at_edge = best$distances > 0.98 * task$region$most_distance,
    steady = any(vapply(task$models, function(model) uses_history(model$design), TRUE))
  )
}

# For each of the inputs called `names`, what holds it at its value.
input_notes <- function(point, task, names) {
  searched <- names(task$space$levels)
  lower <- pluck(task$axes, "lower", 0)
  upper <- pluck(task$axes, "upper", 0)
  end <- ifelse(point - lower < upper - point, "lowest", "highest")
  at_end <- pmin(point - lower, upper - point) <= 0.002 * (upper - lower)
  notes <- ifelse(searched %in% names(task$limits), "that `limits` allow", "in the data")
  notes <- ifelse(
    at_end & is_sliding(task$axes) & !task$space$logical, paste("the", end, notes), ""
  )
  notes[searched %in% task$fixed_names] <- "fixed"
  notes[searched %in% task$held] <- "held at its latest value"
  beyond <- c(is_beyond(point, task$region))
  notes[beyond] <- paste0(
    notes[beyond], ifelse(nzchar(notes[beyond]), ", and ", ""), "beyond the data"
  )
  notes <- notes[match(names, searched)]
  stats::setNames(replace(notes, is.na(notes), "no effect found"), names)
}

# With more inputs than this, a printout lists those that were moved, and at most so many.
most_listed_inputs <- 12

# For each input that the search has moved: its `name` and its `usual` value. The first are those
# whose return to that value would change the goals and the targets most, for their spread.
input_moves <- function(point, task) {
  usual <- filled_points(point * NA, task$space$runs)
  moved <- which(is_free(task$axes) & point != usual)
  points <- matrix(point, length(moved) + 1, length(point), byrow = TRUE)
  points[cbind(seq_along(moved) + 1, moved)] <- usual[moved]
  table <- as_settings(points, task$space)
  fit <- predict_outputs(
    task, table, targets_in(c(task$goals, task$target_conditions), task), NULL
  )$fit
  values <- cbind(goal_losses(task$goals, table, fit), do.call(cbind, Filter(is.double, fit)))
  changes <- abs(sweep(values, 2, values[1, ]))[-1, , drop = FALSE]
  effects <- rowSums(proportions(changes + .Machine$double.xmin, 2))
  shown <- vapply(as_settings(usual, task$space)[moved], format, "", digits = 4)
  data.frame(name = names(shown), usual = unname(shown))[order(-effects), ]
}

# The outputs as each of up to 12 inputs moves from the `point`, and any equalities follow.
response_around <- function(point, task) {
  moving <- which(is_sliding(task$axes))
  wanted <- targets_in(c(task$goals, task$target_conditions), task)
  if (length(wanted) == 0) wanted <- names(task$models)
  do.call(rbind, lapply(utils::head(moving, 12), function(j) {
    axis <- task$axes[[j]]
    grid <- seq(axis$lower, axis$upper, length.out = 25)
    grid <- sort(unique(c(if (identical(axis$decimals, 0)) round(grid) else grid, point[j])))
    points <- matrix(point, length(grid), length(point), byrow = TRUE)
    points[, j] <- grid
    task$axes[[j]]$upper <- axis$lower
    points <- onto_equalities(points, task)
    table <- as_settings(points, task$space)
    predicted <- predict_outputs(task, table, wanted, wanted)
    data.frame(
      input = names(task$space$levels)[j], value = as.double(table[[j]]), chosen = grid == point[j],
      outside = is_outside(points, predicted, task), expected_outputs(predicted, task)
    )
  }))
}

as_percent <- function(share) {
  ifelse(
    share == 1, "over 99%",
    ifelse(share == 0, "under 1%", paste0(floor(1000 * share + 1e-6) / 10, "%"))
  )
}

describe_unmet <- function(unmet, chance, level) {
  failed <- unmet[!unmet$met, ]
  with_level <- paste(" with a chance of", as_percent(level))
  if (nrow(failed) == 0) {
    return(paste0(
      "No settings meet ", enumerate(quote_code(unmet$condition)), " together", with_level,
      ", although each can be met alone. The closest settings have a chance of ",
      as_percent(chance), "."
    ))
  }
  paste0(
    "No settings that the data support meet ", quote_code(failed$condition), with_level,
    ". The closest settings ",
    ifelse(is.na(failed$value), "", paste("give", format_number(failed$value, 4), "and ")),
    "have a chance of ", as_percent(failed$chance), ".", collapse = " "
  )
}
