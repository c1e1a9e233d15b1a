# The loop of a search. The core proposes each generation of points and picks the survivors (see
# core/src/settings). In between, `score(points)` gives a pool: the `points` with their `losses` and
# `violations`, and whatever else is known of each.

first_points <- function(task) {
  runs <- task$space$runs
  runs <- runs[thin(nrow(runs), 400), , drop = FALSE]
  args <- list(
    axes = task$axes, runs = runs, count = 200 + 10 * length(task$axes), seed = task$seed
  )
  onto_equalities(rbind(rust("starts", args)$points, task$also_from), task)
}

# The last pool, best first, with the number of its `leading` rows. `seen(pool)` gets each one.
evolve_settings <- function(task, score, generations, seen = identity, tolerance = NULL) {
  pool <- seen(score(first_points(task)))
  several <- ncol(pool$losses) > 1
  size <- if (several) 200 else min(40 + 6 * sum(is_free(task$axes)), 200)
  tolerance <- tolerance %||% (2e-4 * stats::IQR(pool$losses[, 1]))
  show <- new_progress("Searching", environment())
  marks <- matrix(NA_real_, generations, 2)
  for (number in seq_len(generations)) {
    args <- list(axes = task$axes, pool = pool[c("points", "losses", "violations")], size = size)
    step <- rust("generation", c(args, seed = task$seed, number = number))
    pool <- take_rows(pool, step$kept)
    marks[number, ] <- c(pool$violations[size %/% 4], pool$losses[size %/% 4, 1])
    gains <- if (number > 10) marks[number - 10, ] - marks[number, ] else Inf
    settled <- !several && all(abs(gains) <= c(1e-4, tolerance)) &&
      (marks[number, 1] == 0 || number > 40)
    if (settled || number == generations) break
    pool <- bind_pools(list(pool, seen(score(onto_equalities(step$children, task)))))
    show(number, generations)
  }
  structure(pool, leading = step$leading)
}

bind_pools <- function(pools) {
  do.call(Map, c(list(f = function(...) if (is.matrix(..1)) rbind(...) else c(...)), pools))
}

equality_gaps <- function(points, task) {
  table <- as_settings(points, task$space)
  gaps <- lapply(task$equalities, function(own) own$slack(table) / own$scale)
  matrix(replace(unlist(gaps), !is.finite(unlist(gaps)), 0), nrow(points))
}

# By Newton's method, with slopes from differences.
onto_equalities <- function(points, task) {
  names <- names(task$space$levels)
  moving <- which(names %in% names_in(task$equalities, "inputs") & is_sliding(task$axes))
  open <- if (length(moving) > 0) seq_len(nrow(points))
  for (round in 1:6) {
    gaps <- if (length(open) > 0) equality_gaps(points[open, , drop = FALSE], task)
    far <- if (length(open) > 0) rowSums(abs(gaps)) > 1e-12
    open <- open[far]
    if (length(open) == 0) break
    args <- list(
      axes = task$axes, points = points[open, , drop = FALSE], gaps = gaps[far, , drop = FALSE]
    )
    slopes <- array(0, c(dim(args$points), ncol(gaps)))
    for (j in moving) {
      step <- 1e-4 * (task$axes[[j]]$upper - task$axes[[j]]$lower)
      nudged <- args$points
      nudged[, j] <- nudged[, j] + step
      slopes[, j, ] <- (equality_gaps(nudged, task) - args$gaps) / step
    }
    points[open, ] <- rust("project", c(args, list(slopes = asplit(slopes, 3))))$points
  }
  points
}

# A column for each of the `conditions`, which is 0 where it holds.
input_misses <- function(conditions, table) {
  misses <- lapply(conditions, function(own) {
    slack <- rep_len(own$slack(table), nrow(table))
    miss <- if (own$is_equality) {
      abs(slack) / own$scale - 1e-10
    } else {
      (slack < 0) * (1e-9 - slack / own$scale)
    }
    replace(pmax(miss, 0), is.na(miss), 100)
  })
  matrix(as.double(unlist(misses)), nrow(table))
}

input_violations <- function(conditions, table) {
  rowSums(input_misses(conditions, table))
}

# The `chances` that all conditions on the targets hold, and then each; and the `shortfalls`.
judge_targets <- function(task, table, believed, reaches = 0) {
  if (length(task$targets) == 0) {
    return(list(chances = matrix(1, nrow(table)), shortfalls = numeric(nrow(table))))
  }
  slacks <- lapply(task$targets, function(own) {
    on_draws(own$slack, own, table, believed$measured, -100 * own$scale) / own$scale
  })
  # A model errs more where there are fewer runs around, and a search finds that.
  allowances <- rep_len(believed$allowance * pmin(1 + 2 * reaches, 2.8), nrow(table))
  rust("judge", list(slacks = slacks, allowances = allowances, level = task$level))
}

goal_losses <- function(goals, table, fit) {
  do.call(cbind, lapply(goals, function(goal) on_draws(goal$loss, goal, table, fit, 1e100)))
}

# One number, in which leaving the region is worst, then breaking a condition on the inputs.
ranked_violations <- function(region, inputs, targets) {
  ifelse(
    region > 0, 2000 + region, ifelse(inputs > 0, 1000 + pmin(inputs, 999), pmin(targets, 999))
  )
}

# Rounding leaves an equality off in its last digit, which a nudge to one input can mend.
exactly_equal <- function(point, task) {
  equalities <- Filter(function(own) own$is_equality, task$inputs)
  unmet <- function(point) {
    table <- as_settings(point, task$space)
    sum(!vapply(equalities, function(own) isTRUE(own$value(table)), TRUE)) +
      100 * (input_violations(task$inputs, table) > 0)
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
  for (row in if (length(task$equalities) > length(task$relations)) seq_along(rows)) {
    points[row, ] <- exactly_equal(points[row, , drop = FALSE], task)
  }
  score(points)
}

# Stops if even the `best` point of a search breaks a condition on the inputs.
check_inputs_met <- function(best, task) {
  if (best$violations[1] >= 1000) {
    table <- as_settings(best$points[1, , drop = FALSE], task$space)
    broken <- task$inputs[input_misses(task$inputs, table) > 0]
    if (length(broken) == 0) broken <- task$inputs
    nearest <- unlist(lapply(if (best$violations[1] < 2000) broken, function(own) {
      if (!is.null(own$left)) {
        paste0(
          "the left side of ", quote_code(own$text), " is ", format_number(own$left(table), 5)
        )
      }
    }))
    abort_selfx(
      "infeasible", "No settings ",
      if (length(broken) > 0) {
        paste("meet", enumerate(quote_code(pluck(broken, "text", ""))))
      } else {
        "exist"
      },
      if (length(task$inputs) > length(broken)) ", with the other conditions,",
      " within the limits and where the data support the model.",
      if (length(nearest) > 0) paste0(" At the closest, ", enumerate(nearest), "."),
      " Ease the conditions, or widen `limits`."
    )
  }
}
