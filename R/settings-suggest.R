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
#' The expectation and the predicted targets come from a Gaussian process of the past runs. It uses
#' every input that the formula offered, since a few runs cannot show that one is idle. For classes,
#' lags or more than 300 runs, the model predicts, and the process only says where it is unsure.
#'
#' Experiments may go anywhere within `limits`, so give the ranges that are safe to run. Once there
#' are 20 runs and ten more for each input, they also keep near the combinations that have occurred.
#'
#' @inheritParams model.optimize
#' @param n How many runs to propose.
#' @return As for [model.optimize()], without a `front`.
#' @export
#' @examples
#' set.seed(1)
#' runs <- data.frame(heat = runif(12, 60, 120), time = runif(12, 10, 50))
#' runs$yield <- with(runs, 90 - (heat - 100)^2 / 50 - (time - 25)^2 / 30)
#' model <- selfx(yield ~ ., runs, effort = "quick")
#' model.suggest(model, maximize = ~ yield, limits = list(heat = c(60, 120)), n = 3)
model.suggest <- function(model, maximize = NULL, minimize = NULL, wanted = NULL, subject = NULL,
                          fixed = NULL, limits = NULL, n = 5, threads = NULL) {
  check_given("model")
  model <- open_model(model)
  n <- check_number(n, "n", 1, 100, whole = TRUE)
  asked <- mget(c("maximize", "minimize", "wanted", "subject", "fixed", "limits"))
  task <- new_task(model, asked, resolve_threads(threads))
  if (length(names_in(c(task$goals, task$targets), "outputs")) == 0) {
    abort_selfx(
      "formula", "No goal or condition names a target, so no experiment can tell anything."
    )
  }
  task$level <- 0.5
  task$region <- c(new_region(task$space, task$threads), loose = 1.3)
  if (nrow(task$space$runs) < 20 + 10 * ncol(task$space$runs)) task$region$support$cloud <- NULL
  probabilities <- draw_probabilities(model, 128, task$seed)
  answers <- lapply(task$fixed, function(own) next_runs(task_with(task, own), probabilities, n))
  new_selfx_settings(answers, task, "experiments")
}

# An answer, as in best_settings().
next_runs <- function(task, probabilities, n) {
  surrogates <- Map(surrogate_of, task$models, probabilities, list(task))
  pending <- task$space$runs[0, , drop = FALSE]
  believing <- function(pending) {
    replace(task, "belief", list(lapply(surrogates, function(own) own(pending))))
  }
  for (number in seq_len(n)) {
    own <- believing(pending)
    own$seed <- (task$seed + number) %% .Machine$integer.max
    score <- improvement_score(own, pending, goal_weights(length(task$goals), number, n))
    pool <- evolve_settings(own, score, 80, tolerance = 0.02)
    if (number == 1) check_inputs_met(pool, task)
    if (pool$violations[1] > 0) break
    pending <- rbind(pending, finished(pool, 1, own, score)$points)
  }
  if (nrow(pending) == 0) {
    abort_selfx("infeasible", "All the settings that are allowed have been run.")
  }
  if (nrow(pending) < n) {
    note("Only ", count_of(nrow(pending), "run"), " can differ from the others.")
  }
  task <- believing(pending[0, , drop = FALSE])
  best <- improvement_score(task, pending[0, , drop = FALSE], rep(1, length(task$goals)))(pending)
  list(task = task, best = best)
}

# For the run with this `number`: even weights first, and then ones that spread over the goals.
goal_weights <- function(count, number, n) {
  steps <- c((sqrt(5) - 1) / 2, sqrt(2:(count + 1) + 0.5))[seq_len(count - 1)]
  cuts <- if (number == 1) seq_len(count - 1) / count else sort((0.5 + (number - 1) * steps) %% 1)
  diff(c(0, cuts, 1)) + 0.02
}

# The function that scores points. Its loss falls with the expected improvement of the worst of the
# goals, each scaled by its range in the runs and by its weight.
improvement_score <- function(task, pending, weights) {
  wanted <- targets_in(c(task$goals, task$targets), task)
  assess <- function(points) {
    table <- as_settings(points, task$space)
    believed <- believe(task$belief, table, wanted, targets_in(task$targets, task))
    judged <- judge_targets(task, table, believed)
    c(believed, judged, list(table = table, broken = input_violations(task$inputs, table)))
  }
  runs <- rbind(task$space$runs, pending)
  past <- assess(comparable_runs(runs, task))
  ends <- apply(goal_losses(task$goals, past$table, past$fit), 2, range)
  combined <- function(table, draws) {
    losses <- lapply(seq_along(task$goals), function(k) {
      own <- on_draws(task$goals[[k]]$loss, task$goals[[k]], table, draws, 1e100)
      weights[k] * (c(own) - ends[1, k]) / max(ends[2, k] - ends[1, k], 1e-100)
    })
    matrix(do.call(pmax, losses) + 0.05 * Reduce(`+`, losses), nrow(table))
  }
  losses <- combined(past$table, past$fit)
  best <- min(losses[past$broken == 0 & past$shortfalls == 0], max(losses) + 1)
  # Many runs have settled the fine detail, and leave only other regions to try.
  apart <- if (nrow(runs) < 60) 0.03 else 0.1
  function(points) {
    own <- assess(points)
    gains <- rust("improvement", list(losses = combined(own$table, own$true), best = best))$value
    chances <- pmax(own$chances[, 1], 1e-4 / (1 + own$shortfalls)^4)
    reaches <- reach_of(points, task$region, task$space)
    beyond <- pmax(reaches - task$region$loose * task$region$most, 0) +
      input_violations(task$relations, own$table)
    crowding <- pmax(0.004 - nearest_points(points, runs, task$axes)$distances, 0) +
      pmax(apart - nearest_points(points, pending, task$axes)$distances, 0)
    list(
      points = points,
      losses = cbind(ifelse(gains > 0, -log(abs(gains)), 100 - gains) - log(chances)),
      violations = ranked_violations(beyond, own$broken, crowding), chances = own$chances,
      reaches = reaches
    )
  }
}

# The `runs` as they would be within the limits, and at the fixed values.
comparable_runs <- function(runs, task) {
  args <- list(axes = task$axes, runs = utils::tail(runs, 1000), count = 0, seed = task$seed)
  rust("starts", args)$points
}
