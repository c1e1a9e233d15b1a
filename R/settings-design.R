# The first runs of an experiment, before there is a model (see core/src/settings/design.rs).

# A range over more decades than this is spread by its logarithm.
most_linear_decades <- 3
# Under conditions, the runs are chosen among so many random points that meet them.
design_candidates <- 4000
# They are drawn so many at a time. If too few meet them, further rounds draw near those that do.
drawn_candidates <- 20000
candidate_rounds <- 5

# What model.suggest() returns without a model. `n` may be NULL.
first_runs <- function(asked, n, threads) {
  space <- space_of_limits(asked$limits, fixed_columns(asked$fixed))
  examples <- as_settings(space$runs, space)
  task <- task_in(space, list(values = as.list(examples), inputs = names(examples)), asked, threads)
  is_wide <- function(ends) ends[1] > 0 && log10(max(ends) / ends[1]) > most_linear_decades
  task <- with_logarithms(task, names(Filter(is_wide, task$limits)))
  tables <- lapply(task$fixed, function(values) {
    answer <- task_with(task, values)
    free <- sum(is_free(answer$axes))
    if (free == 0) abort_selfx("argument", "`limits` leave no input free to vary.")
    as_settings(spread_runs(answer, n %||% min(max(2 * free + 2, 10), 100)), task$space)
  })
  structure(class = "selfx_settings", list(
    settings = do.call(rbind, tables), kind = "design",
    logged = names(Filter(length, task$space$exact))
  ))
}

# The space (see settings-space.R) of the inputs that the `limits` and the `fixed` values name. Its
# runs are only examples.
space_of_limits <- function(limits, fixed) {
  if (!is.list(limits) || !rlang::is_named(limits) || anyDuplicated(names(limits)) > 0) {
    rule <- "a named list of each input's range or labels, such as list(heat = c(60, 120))"
    abort_argument("limits", paste("given without a model, as", rule), limits)
  }
  given <- c(limits, fixed[!names(fixed) %in% names(limits)])
  count <- max(lengths(given), example_runs)
  columns <- Map(given, names(given), f = function(x, name) {
    if (!are_limits(x)) abort_argument(paste0("limits$", name), "finite numbers, or labels", x)
    if (is.numeric(x) && length(x) == 2) x <- seq(x[1], x[2], length.out = count)
    as_run_column(x[rep_len(seq_along(x), count)[sample.int(count)]])
  })
  levels <- lapply(columns, column_levels)
  runs <- as_points(list2DF(columns), list(levels = levels))
  is_logical <- vapply(columns, is.logical, TRUE)
  nothing <- lapply(columns, function(x) NULL)
  list(
    levels = levels, logical = is_logical, whole = is_logical, choices = nothing, exact = nothing,
    readers = lapply(levels, function(x) list(kind = if (is.null(x)) "number" else "category")),
    runs = runs, offered = names(columns)
  )
}

example_runs <- 12

are_limits <- function(x) {
  is.atomic(x) && length(x) > 0 && !anyNA(x) &&
    (is_text(x) || is.logical(x) || (is.numeric(x) && all(is_usable(x))))
}

# `n` points that meet the `task`'s conditions, or as many as there are.
spread_runs <- function(task, n) {
  points <- NULL
  if (length(task$input_conditions) == 0) {
    shares <- function(axis) values_along(axis, (sample.int(n) - 0.5) / n)
    runs <- matrix(vapply(task$axes, shares, numeric(n)), n)
    args <- list(axes = task$axes, runs = runs, seed = task$seed)
    points <- rust("spread_by_swaps", args, task$threads, "Planning")$points
  }
  if (is.null(points) || anyDuplicated(points) > 0) {
    candidates <- allowed_points(task)
    if (nrow(candidates) < n) note("Only ", count_of(nrow(candidates), "run"), " can differ.")
    # Distances count against the part of each axis that the conditions leave.
    axes <- Map(axis_around, task$axes, asplit(candidates, 2), reach = 0)
    args <- list(axes = axes, candidates = candidates, count = min(n, nrow(candidates)))
    rows <- rust("spread_by_exchange", args, task$threads, "Planning")$rows
    score <- function(points) list(points = points)
    points <- finished(score(candidates), rows[sample.int(length(rows))], task, score)$points
  }
  points
}

# Different points that meet the conditions. If no random one does, a search finds the first.
allowed_points <- function(task) {
  score <- function(points) {
    broken <- input_violations(task$input_conditions, as_settings(points, task$space))
    new_pool(points, cbind(stats::runif(nrow(points))), inputs = broken)
  }
  found <- NULL
  collect <- function(pool) {
    found <<- unique(rbind(found, pool$points[pool$violations == 0, , drop = FALSE]))
    pool
  }
  draw_along <- function(axes) {
    shares <- function(axis) values_along(axis, stats::runif(drawn_candidates))
    collect(score(onto_equalities(vapply(axes, shares, numeric(drawn_candidates)), task)))
  }
  draw_along(task$axes)
  if (nrow(found) == 0) check_inputs_met(evolve_settings(task, score, 100, collect, 0), task)
  for (round in seq_len(candidate_rounds)) {
    if (nrow(found) >= design_candidates) break
    draw_along(Map(axis_around, task$axes, asplit(found, 2)))
  }
  found[sample.int(nrow(found), min(nrow(found), design_candidates)), , drop = FALSE]
}

# The part of an `axis` around some `values`. By default it reaches as far again as they span.
axis_around <- function(axis, values, reach = NULL) {
  reach <- reach %||% max(diff(range(values)), 0.01 * (axis$upper - axis$lower))
  axis$lower <- max(axis$lower, min(values) - reach)
  axis$upper <- min(axis$upper, max(values) + reach)
  axis
}
