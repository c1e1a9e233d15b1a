# From the answers of a search (see best_settings()) to what the user gets. `advice` has what the
# printout says of the first settings, and `response` what the plot shows of them.

new_selfx_settings <- function(answers, task, kind, level = NULL) {
  rows_of <- function(part) {
    found <- Filter(function(answer) !is.null(answer[[part]]), answers)
    described <- lapply(found, function(answer) describe_points(answer[[part]], answer$task))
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

# With every input: one that was not searched is as in the nearest run.
whole_settings <- function(points, task) {
  table <- as_settings(points, task$space)
  if (length(table) < length(task$whole_space$levels)) {
    rows <- nearest_points(points, task$space$runs, new_axes(task$space, NULL, NULL, NULL))$rows
    idle <- as_settings(task$whole_space$runs[rows, , drop = FALSE], task$whole_space)
    table <- replace(idle, names(table), table)
  }
  table
}

is_outside <- function(points, believed, task) {
  believed$outside | rowSums(is_beyond(points, task$region)) > 0 |
    reach_of(points, task$region, task$space) > max(1, task$region$loose)
}

# The `settings` and the `goals` of the points of a `pool`.
describe_points <- function(pool, task) {
  table <- whole_settings(pool$points, task)
  believed <- believe(task$belief, table, names(task$models), NULL)
  fit <- believed$fit
  outcome <- task$models[[1]]$outcome
  if (has_classes(outcome)) fit[[1]] <- as_classes(as.character(fit[[1]]), outcome)
  codes <- ifelse(is_outside(pool$points, believed, task), statuses[["outside"]], statuses[["ok"]])
  fit <- c(fit, do.call(c, unname(Map(untransformed, task$models, fit[names(task$models)]))))
  columns <- c(table, fit, list(.chance = pool$chances[, 1], .status = as_status(codes)))
  goals <- lapply(
    task$goals, function(goal) rep_len(goal$value(c(table, believed$fit)), nrow(table))
  )
  list(
    settings = list2DF(stats::setNames(columns, make.unique(names(columns)))),
    goals = list2DF(stats::setNames(goals, pluck(task$goals, "name", "")))
  )
}

# For each number or class, its `fit` and the `lower` and `upper` ends of nine in ten draws.
expected_outputs <- function(believed, task) {
  names <- unlist(lapply(task$models, function(model) model$outcome$labels %||% model$target))
  names <- intersect(names, names(believed$fit))
  own <- function(part, name) believed[[part]][[max(which(names(believed[[part]]) == name))]]
  do.call(rbind, lapply(names, function(name) {
    ends <- apply(own("measured", name), 1, stats::quantile, c(0.05, 0.95), names = FALSE)
    data.frame(output = name, fit = own("fit", name), lower = ends[1, ], upper = ends[2, ])
  }))
}

# For a target such as log(y), a list of the `y` that goes with its `values`. Otherwise NULL.
untransformed <- function(model, values) {
  call <- model$design$target$call
  if (rlang::is_call(call, names(inverses), 1) && is.name(call[[2]])) {
    found <- eval(inverses[[as.character(call[[1]])]], list(.y = values), baseenv())
    stats::setNames(list(found), model$design$target$columns)
  }
}

with_untransformed <- function(expected, task) {
  for (model in task$models) {
    found <- untransformed(model, unlist(expected[expected$output == model$target, -1]))
    if (!is.null(found)) {
      expected <- rbind(expected, data.frame(output = names(found), t(found[[1]])))
    }
  }
  expected
}

advice_on <- function(answer) {
  task <- answer$task
  best <- take_rows(answer$best, 1)
  table <- whole_settings(best$points, task)
  believed <- believe(task$belief, table, names(task$models), names(task$models))
  slacks <- vapply(task$inputs, function(own) own$slack(table) / own$scale, 0)
  chances <- best$chances[-1]
  conditions <- data.frame(
    text = pluck(c(task$targets, task$inputs), "text", ""), chance = c(chances, NA * slacks),
    binds = c(
      chances < 1 - (1 - best$chances[1]) / 4 & best$chances[1] < task$level + 0.03, slacks < 0.01
    )
  )
  list(
    notes = input_notes(best$points, task, names(table)), conditions = conditions,
    expected = with_untransformed(expected_outputs(believed, task), task), unmet = answer$unmet,
    of_classes = has_classes(task$models[[1]]$outcome),
    at_edge = best$reaches > 0.98 * task$region$most,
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
  notes[searched %in% task$given] <- "fixed"
  beyond <- c(is_beyond(point, task$region))
  notes[beyond] <- paste0(
    notes[beyond], ifelse(nzchar(notes[beyond]), ", and ", ""), "beyond the data"
  )
  stats::setNames(c(notes, "no effect found")[match(names, searched, length(searched) + 1)], names)
}

# The outputs as each of up to 12 inputs moves from the `point`, and any equalities follow.
response_around <- function(point, task) {
  moving <- which(is_sliding(task$axes))
  wanted <- targets_in(c(task$goals, task$targets), task)
  if (length(wanted) == 0) wanted <- names(task$models)
  do.call(rbind, lapply(utils::head(moving, 12), function(j) {
    axis <- task$axes[[j]]
    grid <- seq(axis$lower, axis$upper, length.out = 25)
    grid <- sort(unique(c(if (identical(axis$decimals, 0)) round(grid) else grid, point[j])))
    points <- matrix(point, length(grid), length(point), byrow = TRUE)
    points[, j] <- grid
    task$axes[[j]]$upper <- axis$lower
    points <- onto_equalities(points, task)
    believed <- believe(task$belief, as_settings(points, task$space), wanted, wanted)
    data.frame(
      input = names(task$space$levels)[j], value = grid, chosen = grid == point[j],
      outside = is_outside(points, believed, task), expected_outputs(believed, task)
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
      ", although each ",
      "can be met alone. The closest reach ", as_percent(chance), "."
    ))
  }
  paste0(
    "No settings that the data support meet ", quote_code(failed$condition), with_level,
    ". The closest ",
    ifelse(is.na(failed$value), "have", paste("give", format_number(failed$value, 4), "and")),
    " a chance of ", as_percent(failed$chance), ".", collapse = " "
  )
}
