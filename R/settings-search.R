# The loop of a search. The core proposes each generation of points and picks the survivors (see
# core/src/settings). In between, `score(points)` gives a pool.

# What a point may violate, from the mildest to the worst: nothing, the conditions on the targets,
# those on the inputs, and the region of the data.
severities <- c(none = 0, targets = 1, inputs = 2, region = 3)
# Violations count no more than this, so that even infinite ones can be compared.
largest_violation <- 999

# A pool has a row for each of the `points`, with:
#
# * `losses`: a column for each goal.
# * `severities`: the worst of the three kinds of violation that the point has.
# * `violations`: the size of that violation, or 0.
# * `chances`: that all conditions on the targets hold, and then each.
# * `distances`: from the runs.
new_pool <- function(points, losses, targets = 0, inputs = 0, region = 0, chances = NULL,
                     distances = NULL) {
  sizes <- list(targets = targets, inputs = inputs, region = region)
  severity <- violation <- numeric(nrow(points))
  for (kind in names(sizes)) {
    rows <- which(sizes[[kind]] > 0)
    severity[rows] <- severities[[kind]]
    violation[rows] <- pmin(sizes[[kind]][rows], largest_violation)
  }
  list(
    points = points, losses = losses, severities = severity, violations = violation,
    chances = chances, distances = distances
  )
}

most_starting_runs <- 400
most_pool_size <- 200
# A search has settled once so many generations bring next to no gain. While it still violates a
# condition, it gets more time.
settling_generations <- 10
least_infeasible_generations <- 40

first_points <- function(task) {
  runs <- task$space$runs
  runs <- runs[thin(nrow(runs), most_starting_runs), , drop = FALSE]
  args <- list(
    axes = task$axes, runs = runs, count = 200 + 10 * length(task$axes), seed = task$seed
  )
  onto_equalities(rust("starts", args)$points, task)
}

# The last pool, best first, with the number of its `leading` rows. `seen(pool)` gets each one.
evolve_settings <- function(task, score, generations, seen = identity, tolerance = NULL) {
  pool <- seen(score(first_points(task)))
  has_front <- ncol(pool$losses) > 1
  size <- if (has_front) most_pool_size else min(40 + 6 * sum(is_free(task$axes)), most_pool_size)
  tolerance <- tolerance %||% (2e-4 * stats::IQR(pool$losses[, 1]))
  show <- new_progress("Searching", environment())
  # Progress is that of the point a quarter of the way down the pool, so that many must agree.
  marker <- size %/% 4
  progress <- matrix(NA_real_, generations, 3)
  for (number in seq_len(generations)) {
    compared <- pool[c("points", "losses", "severities", "violations")]
    generation <- rust("generation", list(
      axes = task$axes, pool = compared, size = size, seed = task$seed, number = number
    ))
    pool <- take_rows(pool, generation$kept)
    progress[number, ] <- c(pool$severities[marker], pool$violations[marker], pool$losses[marker])
    may_stop <- !has_front && number > settling_generations &&
      (pool$violations[marker] == 0 || number > least_infeasible_generations)
    gains <- if (may_stop) progress[number - settling_generations, ] - progress[number, ] else Inf
    if (all(abs(gains) <= c(0, 1e-4, tolerance)) || number == generations) break
    pool <- bind_pools(list(pool, seen(score(onto_equalities(generation$children, task)))))
    show(number, generations)
  }
  structure(pool, leading = generation$leading)
}

bind_pools <- function(pools) {
  do.call(Map, c(list(f = function(...) if (is.matrix(..1)) rbind(...) else c(...)), pools))
}

equality_gaps <- function(points, task) {
  table <- as_settings(points, task$space)
  gaps <- lapply(task$equalities, function(equality) equality$slack(table) / equality$scale)
  matrix(replace(unlist(gaps), !is.finite(unlist(gaps)), 0), nrow(points))
}

# By Newton's method, with derivatives from finite differences.
most_newton_steps <- 6

# Moves the `points` onto the task's equalities by Newton's method.
onto_equalities <- function(points, task) {
  names <- names(task$space$levels)
  moving <- which(names %in% names_in(task$equalities, "inputs") & is_sliding(task$axes))
  if (length(moving) == 0) {
    return(points)
  }
  rows <- seq_len(nrow(points))
  for (iteration in seq_len(most_newton_steps)) {
    gaps <- equality_gaps(points[rows, , drop = FALSE], task)
    is_off <- rowSums(abs(gaps)) > 1e-12
    rows <- rows[is_off]
    if (length(rows) == 0) break
    args <- list(
      axes = task$axes, points = points[rows, , drop = FALSE], gaps = gaps[is_off, , drop = FALSE]
    )
    args$gradients <- gap_gradients(args$points, args$gaps, moving, task)
    points[rows, ] <- rust("project", args)$points
  }
  points
}

# For each equality, the gradient of its `gaps` at the `points` along the `moving` axes, by forward
# differences.
gap_gradients <- function(points, gaps, moving, task) {
  gradients <- array(0, c(dim(points), ncol(gaps)))
  for (j in moving) {
    step <- 1e-4 * (task$axes[[j]]$upper - task$axes[[j]]$lower)
    nudged <- points
    nudged[, j] <- nudged[, j] + step
    gradients[, j, ] <- (equality_gaps(nudged, task) - gaps) / step
  }
  asplit(gradients, 3)
}

# A condition that cannot be computed is violated by so many times its scale.
undefined_violation <- 100

# A column for each of the `conditions`, which is 0 where it holds.
violations_by_condition <- function(conditions, table) {
  violations <- lapply(conditions, function(condition) {
    slack <- rep_len(condition$slack(table), nrow(table))
    violation <- if (condition$is_equality) {
      abs(slack) / condition$scale - 1e-10
    } else {
      (slack < 0) * (1e-9 - slack / condition$scale)
    }
    replace(pmax(violation, 0), is.na(violation), undefined_violation)
  })
  matrix(as.double(unlist(violations)), nrow(table))
}

input_violations <- function(conditions, table) {
  rowSums(violations_by_condition(conditions, table))
}

# The `chances` that all conditions on the targets hold, and then each; and the `shortfalls` from
# the task's level. `distances` are those of the settings from the runs.
target_chances <- function(task, table, predicted, distances = 0) {
  if (length(task$target_conditions) == 0) {
    return(list(chances = matrix(1, nrow(table)), shortfalls = numeric(nrow(table))))
  }
  slacks <- lapply(task$target_conditions, function(condition) {
    worst <- -undefined_violation * condition$scale
    on_draws(condition$slack, condition, table, predicted$measured, worst) / condition$scale
  })
  # A model errs more where there are fewer runs around, and a search finds that.
  margins <- rep_len(predicted$optimism * pmin(1 + 2 * distances, 2.8), nrow(table))
  rust("condition_chances", list(slacks = slacks, margins = margins, level = task$level))
}

goal_losses <- function(goals, table, fit) {
  do.call(cbind, lapply(goals, function(goal) on_draws(goal$loss, goal, table, fit, 1e100)))
}

# Rounding leaves an equality off in its last digit, which a nudge to one input can mend.
exactly_equal <- function(point, task) {
  equalities <- Filter(function(equality) equality$is_equality, task$input_conditions)
  # Mending an equality is never worth breaking another condition.
  unmet <- function(point) {
    table <- as_settings(point, task$space)
    sum(!vapply(equalities, function(equality) isTRUE(equality$value(table)), TRUE)) +
      100 * (input_violations(task$input_conditions, table) > 0)
  }
  smooth <- vapply(task$axes, function(axis) is.null(axis$decimals) && is.null(axis$choices), TRUE)
  for (j in rep(which(smooth & is_free(task$axes)), 2)) {
    axis <- task$axes[[j]]
    for (equality in equalities) {
      slack <- function(value) equality$slack(as_settings(replace(point, j, value), task$space))
      step <- 1e-4 * (axis$upper - axis$lower)
      value <- point[j] - slack(point[j]) * step / (slack(point[j] + step) - slack(point[j]))
      near <- isTRUE(
        value >= axis$lower && value <= axis$upper && abs(value - point[j]) < step / 1e3
      )
      if (near && unmet(replace(point, j, value)) < unmet(point)) point[j] <- value
    }
  }
  point
}

# A part of a `pool`, with its equalities exact and its scores to match.
finished <- function(pool, rows, task, score) {
  points <- pool$points[rows, , drop = FALSE]
  if (any(pluck(task$input_conditions, "is_equality", TRUE))) {
    for (row in seq_along(rows)) points[row, ] <- exactly_equal(points[row, , drop = FALSE], task)
  }
  score(points)
}

# Stops if even the best point of a `pool` breaks a condition on the inputs, or leaves the region.
check_inputs_met <- function(pool, task) {
  if (pool$severities[1] < severities[["inputs"]]) {
    return(invisible())
  }
  table <- as_settings(pool$points[1, , drop = FALSE], task$space)
  broken <- task$input_conditions[violations_by_condition(task$input_conditions, table) > 0]
  if (length(broken) == 0) broken <- task$input_conditions
  comparisons <- Filter(function(condition) !is.null(condition$left), broken)
  closest <- vapply(comparisons, FUN.VALUE = "", function(condition) {
    value <- format_number(condition$left(table), 5)
    paste0("the left side of ", quote_code(condition$text), " is ", value)
  })
  is_in_region <- pool$severities[1] < severities[["region"]]
  abort_selfx(
    "infeasible", "No settings ",
    if (length(broken) > 0) {
      paste("meet", enumerate(quote_code(pluck(broken, "text", ""))))
    } else {
      "exist"
    },
    if (length(task$input_conditions) > length(broken)) ", with the other conditions,",
    " within the limits", if (length(task$models) > 0) " and where the data support the model", ".",
    if (is_in_region && length(closest) > 0) paste0(" At the closest, ", enumerate(closest), "."),
    " Ease the conditions, or widen `limits`."
  )
}
