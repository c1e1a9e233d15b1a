#' The next experiments to run
#'
#' Proposes the runs from which most is to be gained, from as few as ten past ones. Run them, add
#' the results to your table, call [selfx()] again, and repeat. When you are done,
#' [model.optimize()] gives the settings to use.
#'
#' Each run has the greatest expected improvement on the best so far, times the chance that the
#' conditions on targets hold. It differs from all runs that have a result, and takes account of
#' those proposed before it. Several goals get other weights for each run, so the runs spread along
#' their front.
#'
#' Give a run that failed the result `NA`. New runs then stay nearer to one that worked than to it,
#' and never come within 6% of the inputs' ranges of it.
#'
#' The expectation and the predicted targets come from a Gaussian process of the past runs. For
#' classes, lags or more than 300 runs, the model predicts, and the Gaussian process only says where
#' it is unsure.
#'
#' A few runs cannot show that an input has no effect, so those that the model does not use are
#' varied too. The model has no past values of them (see [selfx_model]), and spreads the new runs
#' over their ranges.
#'
#' Experiments may go anywhere within `limits`, so give the ranges that are safe to run. Once there
#' are 20 runs and ten more for each input, they also keep near the combinations that have occurred.
#'
#' @section The first runs:
#' With `NULL` for the model, it plans the first runs from `limits`, `subject` and `fixed` alone.
#' They form a Latin hypercube, or under conditions come as near to one as they can, and are spread
#' as in Joseph, Gul and Ba, "Maximum Projection Designs for Computer Experiments". A positive range
#' over more than three decades is spread by its logarithm.
#'
#' @param model A [selfx_model], or `NULL` before there is one.
#' @inheritParams model.optimize
#' @param n How many runs to propose. The default for the first runs is two for each input and two
#'   more, and at least ten.
#' @return As for [model.optimize()], without a `front`. The first runs have only the inputs.
#' @export
#' @examples
#' set.seed(1)
#' limits <- list(heat = c(60, 120), time = c(10, 50))
#' runs <- model.suggest(NULL, limits = limits, subject = ~ heat + time <= 150, n = 12)$settings
#' runs$yield <- with(runs, 90 - (heat - 100)^2 / 50 - (time - 25)^2 / 30)
#' model <- selfx(yield ~ ., runs, effort = "quick")
#' model.suggest(model, maximize = ~ yield, limits = limits, subject = ~ heat + time <= 150)
model.suggest <- function(model, maximize = NULL, minimize = NULL, wanted = NULL, subject = NULL,
                          fixed = NULL, limits = NULL, n = 5, threads = NULL) {
  check_given("model")
  has_n <- !missing(n)
  n <- check_number(n, "n", 1, 100, whole = TRUE)
  asked <- mget(c("maximize", "minimize", "wanted", "subject", "fixed", "limits"))
  if (is.null(model)) {
    return(first_runs(asked, if (has_n) n, resolve_threads(threads)))
  }
  model <- open_model(model)
  check_has_settings(model)
  task <- new_task(model, asked, resolve_threads(threads))
  if (length(names_in(c(task$goals, task$target_conditions), "outputs")) == 0) {
    abort_selfx(
      "formula", "No goal or condition names a target, so no experiment can tell anything."
    )
  }
  task$level <- 0.5
  task$region <- new_region(task$space, task$threads, experiment_leeway)
  are_few <- nrow(task$space$runs) < 20 + 10 * ncol(task$space$runs)
  if (are_few && !is.null(task$region$support)) {
    task$region$support$cloud <- task$region$gaps <- NULL
  }
  task$failed <- failed_runs(task)
  probabilities <- draw_probabilities(model, experiment_draws, task$seed)
  answers <- lapply(task$fixed, function(values) {
    next_runs(task_with(task, values), probabilities, n)
  })
  new_selfx_settings(answers, task, "experiments")
}

# Experiments may lie this many times as far from the runs as settings to rely on.
experiment_leeway <- 1.3
experiment_draws <- 128

# An answer (see new_answer()) with up to `n` runs, which are chosen one after another.
next_runs <- function(task, probabilities, n) {
  surrogates <- Map(surrogate_of, task$models, probabilities, list(task))
  expecting <- function(pending) {
    task$predictives <- lapply(surrogates, function(surrogate) surrogate(pending))
    task
  }
  pending <- no_points <- task$space$runs[0, , drop = FALSE]
  spread <- spread_axes(task, n)
  for (number in seq_len(n)) {
    search <- expecting(pending)
    search$seed <- (task$seed + number) %% .Machine$integer.max
    search$axes <- spread[[number]]
    run <- next_run(search, pending, goal_weights(length(task$goals), number))
    if (is.null(run)) break
    pending <- rbind(pending, run)
  }
  if (nrow(pending) == 0) {
    abort_selfx("infeasible", "All the settings that are allowed have been run.")
  }
  if (nrow(pending) < n) {
    note("Only ", count_of(nrow(pending), "run"), " can differ from the others.")
  }
  task <- expecting(no_points)
  new_answer(task, improvement_score(task, no_points, rep(1, length(task$goals)))(pending))
}

# The point with the greatest expected improvement, or NULL if none differs from the other runs.
next_run <- function(task, pending, weights) {
  # Where the kept inputs leave nothing new to run, a run may still differ in an unused input.
  has_unused <- !all(task$space$is_kept)
  for (may_repeat in unique(c(FALSE, has_unused))) {
    score <- improvement_score(task, pending, weights, may_repeat)
    pool <- evolve_settings(task, score, generations = 80, tolerance = 0.02)
    if (nrow(pending) == 0) check_inputs_met(pool, task)
    if (pool$violations[1] == 0) {
      return(finished(pool, 1, task, score)$points)
    }
  }
  NULL
}

# The axes for each of `n` runs. Nothing tells the search where to put an unused input that no goal,
# condition or other input bears on. So each run holds it at one value of a Latin hypercube.
spread_axes <- function(task, n) {
  items <- c(task$goals, task$input_conditions, task$target_conditions, task$relations)
  is_tied <- names(task$space$levels) %in% names_in(items, "inputs") |
    (is_follower(task$space) & !is.null(task$region$support$cloud))
  spread <- rep(list(task$axes), n)
  for (j in which(!task$space$is_kept & !is_tied & is_free(task$axes))) {
    values <- values_along(task$axes[[j]], stratified_shares(n))
    for (k in seq_len(n)) spread[[k]][[j]] <- list(lower = values[k], upper = values[k])
  }
  spread
}

# The weights of `count` goals for the run with this `number`. The first run weighs them evenly.
# Later ones cut the unit interval at multiples of irrational numbers, which never repeat.
goal_weights <- function(count, number) {
  strides <- c((sqrt(5) - 1) / 2, sqrt(2:(count + 1) + 0.5))[seq_len(count - 1)]
  cuts <- if (number == 1) seq_len(count - 1) / count else (0.5 + (number - 1) * strides) %% 1
  diff(c(0, sort(cuts), 1)) + 0.02
}

# The function that scores points. Its loss falls with the expected improvement of the worst of the
# goals, each scaled by its range in the runs and by its weight (an augmented Chebyshev function).
improvement_score <- function(task, pending, weights, may_repeat = FALSE) {
  wanted <- targets_in(c(task$goals, task$target_conditions), task)
  assess <- function(points) {
    table <- as_settings(points, task$space)
    predicted <- predict_outputs(task, table, wanted, targets_in(task$target_conditions, task))
    c(
      predicted, target_chances(task, table, predicted),
      list(table = table, broken = input_violations(task$input_conditions, table))
    )
  }
  runs <- rbind(task$space$runs, pending)
  past <- assess(comparable_runs(runs, task))
  ends <- apply(goal_losses(task$goals, past$table, past$fit), 2, range)
  combined <- function(table, draws) {
    losses <- lapply(seq_along(task$goals), function(k) {
      loss <- on_draws(task$goals[[k]]$loss, task$goals[[k]], table, draws, 1e100)
      weights[k] * (c(loss) - ends[1, k]) / max(ends[2, k] - ends[1, k], 1e-100)
    })
    matrix(do.call(pmax, losses) + 0.05 * Reduce(`+`, losses), nrow(table))
  }
  losses <- combined(past$table, past$fit)
  best <- min(losses[past$broken == 0 & past$shortfalls == 0], max(losses) + 1)
  function(points) {
    new <- assess(points)
    gains <- rust("improvement", list(losses = combined(new$table, new$true), best = best))$value
    # Points without any gain or chance are still told apart, by how near they come to one.
    gain_losses <- ifelse(gains > 0, -log(abs(gains)), 100 - gains)
    chances <- pmax(new$chances[, 1], 1e-4 / (1 + new$shortfalls)^4)
    distances <- distance_from_runs(points, task$region)
    beyond <- pmax(distances - task$region$leeway * task$region$most_distance, 0) +
      input_violations(task$relations, new$table)
    new_pool(
      points, cbind(gain_losses - log(chances)),
      targets = crowding(points, runs, pending, task, may_repeat) + near_failures(points, task),
      inputs = new$broken,
      region = beyond, chances = new$chances, distances = distances
    )
  }
}

# The least distance of a new run from all others, and from those proposed with it, where each
# input's range has the length 1. Many runs have settled the fine detail, and leave only other
# regions to try.
least_run_distance <- 0.004
least_pending_distance <- c(few_runs = 0.03, many_runs = 0.1)
many_runs <- 60

# By how much each of the `points` is too near to the other `runs`, in the kept inputs. One that
# `may_repeat` those need only differ from the `pending` runs, in any input.
crowding <- function(points, runs, pending, task, may_repeat) {
  compared <- (task$space$is_kept | may_repeat) & !names(task$space$levels) %in% task$held
  if (!any(compared)) {
    return(numeric(nrow(points)))
  }
  shortfall <- function(others, least) {
    nearest <- nearest_points(
      points[, compared, drop = FALSE], others[, compared, drop = FALSE], task$axes[compared]
    )
    pmax(least - nearest$distances, 0)
  }
  apart <- least_pending_distance[[if (nrow(runs) < many_runs) "few_runs" else "many_runs"]]
  shortfall(pending, apart) + if (may_repeat) 0 else shortfall(runs, least_run_distance)
}

# The runs that have no result for any target, as points.
failed_runs <- function(task) {
  space <- task$space
  tables <- Filter(length, lapply(unname(task$models), function(model) model$runs$failed))
  points <- do.call(rbind, c(list(space$runs[0, , drop = FALSE]), lapply(tables, as_points, space)))
  points <- points[rowSums(is.na(points[, space$is_kept, drop = FALSE])) == 0, , drop = FALSE]
  points[nearest_in_settings(points, space$runs, task, new_axes(space)) > 0, , drop = FALSE]
}

# The distance of each of the `points` from the nearest of the `others`, in the inputs that are kept
# and are not held.
nearest_in_settings <- function(points, others, task, axes = task$axes) {
  compared <- task$space$is_kept & !names(task$space$levels) %in% task$held
  nearest_points(
    points[, compared, drop = FALSE], others[, compared, drop = FALSE], axes[compared]
  )$distances
}

least_failure_distance <- 0.06

# By how much each of the `points` is too near to a run that failed. The edge of what works is taken
# to lie halfway to it, so further failures close in on that edge by bisection.
near_failures <- function(points, task) {
  if (nrow(task$failed) == 0) {
    return(0)
  }
  from_success <- nearest_in_settings(points, task$space$runs, task)
  from_failure <- nearest_in_settings(points, task$failed, task)
  pmax(pmax(from_success, least_failure_distance) - from_failure, 0)
}

# The `runs` as they would be within the limits, and at the fixed values.
comparable_runs <- function(runs, task) {
  args <- list(axes = task$axes, runs = utils::tail(runs, 1000), count = 0, seed = task$seed)
  rust("starts", args)$points
}
