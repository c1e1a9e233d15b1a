#' The best settings that the data support
#'
#' Searches a model for the settings of its inputs that serve your goals and meet your conditions.
#' A model shows what went together in its data, so try the settings before you rely on them.
#'
#' @section Where it searches:
#' Within the range of each input, and only in combinations like those of the training rows, so not
#' between two clusters of them. Exact relations among those, such as a mixture's sum, are kept. An
#' input that was always whole stays whole, one in `factor()` keeps to its levels, and others get
#' about four digits. One in `log()` is searched by its logarithm. `limits` or `fixed` may lead
#' beyond the data, and `.status` is then `outside`.
#'
#' What cannot be set is held at its latest value: a date, a totalizer, the order of the runs, or an
#' age such as a catalyst's hours. An age is known by moving one way, but for resets. Without a
#' `time` in [selfx()], its name has to say so too, since a table may be sorted by a setting.
#' `limits` frees such an input. All others count as settings, so name those that you only measure
#' in `fixed`.
#'
#' Of an input that it does not use, a model keeps only a summary (see [selfx_model]). Goals,
#' conditions, `fixed` and `limits` may still name it. Otherwise it gets a middle value, or its
#' usual one beside a used input that it follows, or `NA` if the model keeps nothing of it.
#'
#' With lags, the settings are held steady, and the target is at the value that it settles to.
#'
#' The search is a differential evolution of up to 200 free inputs. The core proposes and predicts
#' each generation, and R computes your formulas on it, so they may use any function.
#'
#' @section Formulas:
#' They may name the targets, the inputs and your own variables. For a target `log(y)`, both
#' `log(y)` and `y` work. A class's name stands for its probability, with `.prob_` before it if an
#' input has that name too. `grade == "A"` does so in a goal, and in a condition asks for that class
#' with probability `level`.
#'
#' Conditions on inputs hold exactly, or there is an error. Those on targets hold together with
#' probability `level`, for a single new measurement. A search favours the points where the model
#' errs on the good side, so `.chance` allows for the model's own share of the error, and is lower
#' than that of [predict()][predict.selfx_model]. If no settings reach `level`, a warning names the
#' condition, and the closest settings are returned.
#'
#' @section Several goals:
#' The result has the Pareto `front`: settings that no others beat on every goal. Each goal is
#' scored from 0 at its worst on the front to 1 at its best, and [owa()] or `capacity` picks by
#' those scores.
#'
#' @param model A [selfx_model].
#' @param maximize,minimize A one-sided formula, such as `~ strength` or `~ 0.11 * cement + 0.05 *
#'   slag`, or a list of them. The list's names name the goals.
#' @param wanted Named values of targets to come close to.
#' @param subject A one-sided formula that must hold, such as `~ strength >= 35` or
#'   `~ a + b + c == 1`, or a list of them.
#' @param fixed Named values of inputs that cannot be set. A table of several rows gives an answer
#'   for each.
#' @param limits A named list of ranges or of allowed labels. Three numbers or more are the only
#'   ones allowed. The default is those of the data.
#' @param level The probability with which the conditions on targets must hold.
#' @param capacity How several goals are weighed, as in [choquet()], by their names.
#' @param n How many different settings to return.
#' @inheritParams modeling.owa
#' @return A list with `print()`, `tidy()` and `plot()`:
#' * `settings`, best first: every input that the formula offered, the predicted targets, the
#'   `.chance` that `subject` holds, and the `.status`. Classes add their probabilities, and
#'   `log(y)` adds `y`.
#' * `goals`: the value of each goal for those rows.
#' * `front`, with several goals: such rows with their goals, for each row of `fixed` in turn.
#'
#' `plot()` takes the `type` `"front"`, or `"response"` for each input's effect around the first
#' row.
#' @seealso [model.suggest()] for the next experiments, and `vignette("settings")`.
#' @export
#' @examples
#' set.seed(1)
#' mixes <- data.frame(cement = runif(200, 200, 500), water = runif(200, 140, 220))
#' mixes$strength <- 20 * mixes$cement / mixes$water + rnorm(200, sd = 2)
#' model <- selfx(strength ~ ., mixes, effort = "quick")
#' model.optimize(model, minimize = ~ cement, subject = list(~ strength >= 40, ~ water >= 160))
model.optimize <- function(model, maximize = NULL, minimize = NULL, wanted = NULL, subject = NULL,
                           fixed = NULL, limits = NULL, level = 0.9, capacity = NULL, n = 1,
                           threads = NULL) {
  check_given("model")
  model <- open_model(model)
  check_has_settings(model)
  level <- check_number(level, "level", 0.01, 0.999)
  n <- check_number(n, "n", 1, 100, whole = TRUE)
  asked <- mget(c("maximize", "minimize", "wanted", "subject", "fixed", "limits"))
  task <- new_task(model, asked, resolve_threads(threads))
  if (!is.null(capacity)) full_capacity(capacity, pluck(task$goals, "name", ""))
  task <- optimizing_task(task, model, level)
  answers <- lapply(task$fixed, function(values) {
    best_settings(task_with(task, values), n, capacity)
  })
  warn_if_unmet(answers, level)
  warn_if_far(answers)
  new_selfx_settings(answers, task, "optimum", level)
}

# Enough draws that 20 fall beyond the level, within these limits.
draw_count_limits <- c(200, 4000)

# The `task` with its `predictives`, `region` and `level`, and a space of only the inputs that
# matter.
optimizing_task <- function(task, model, level) {
  items <- c(task$goals, task$target_conditions)
  used <- task$models[targets_in(items, task)]
  for (single in used) check_beats_baseline(single)
  used <- task$models[with_summed_targets(names(used), task)]
  mattering <- c(
    model_columns(used), names_in(c(items, task$input_conditions, task$relations), "inputs"),
    names(task$limits), names(task$fixed[[1]])
  )
  if (all(mattering %in% task$held)) {
    if (length(used) > 0) abort_nothing_to_set(intersect(task$held, model_columns(used)))
    abort_selfx("formula", "No goal depends on the settings.")
  }
  task$space <- subspace(task$space, mattering)
  task$region <- new_region(task$space, task$threads)
  count <- min(max(20 / (1 - level), draw_count_limits[1]), draw_count_limits[2])
  if (length(used) > 1) count <- 2 * count
  probabilities <- draw_probabilities(model, round(count), task$seed)
  task$predictives <- Map(model_predictive, task$models, probabilities, task$threads)
  # A drawn class has no slack from which to take the search's optimism, so the level rises instead.
  first <- task$models[[1]]
  margin <- if (has_classes(first$outcome)) odds_error(first) else 0
  task$level <- if (margin > 0) stats::plogis(stats::qlogis(level) + margin) else level
  task
}

check_beats_baseline <- function(model) {
  if (model$learner == "mean") {
    abort_selfx(
      "baseline", "The model of ", quote_names(model$target), " is only ",
      baseline_words(model$outcome),
      ", so no settings change it. model.suggest() proposes runs to learn from."
    )
  }
}

# How much a point violates the region if a model gives it the status `outside`.
outside_violation <- 0.1

# The function that scores points for a `task`.
optimum_score <- function(task) {
  wanted <- targets_in(c(task$goals, task$target_conditions), task)
  drawn <- targets_in(task$target_conditions, task)
  function(points) {
    table <- as_settings(points, task$space)
    predicted <- predict_outputs(task, table, wanted, drawn)
    distances <- distance_from_runs(points, task$region)
    targets <- target_chances(task, table, predicted, distances)
    beyond <- pmax(distances - task$region$most_distance, 0) +
      input_violations(task$relations, table) +
      outside_violation * (predicted$outside & !task$goes_beyond)
    new_pool(
      points, goal_losses(task$goals, table, predicted$fit),
      targets = targets$shortfalls, inputs = input_violations(task$input_conditions, table),
      region = beyond, chances = targets$chances, distances = distances
    )
  }
}

search_optimum <- function(task, seen = identity) {
  free <- sum(is_free(task$axes))
  generations <- if (length(task$goals) > 1) min(40 + 8 * free, 200) else min(100 + 20 * free, 600)
  pool <- evolve_settings(task, optimum_score(task), generations, seen)
  # Fixed values may lie where the model knows no rows, although each is in its range.
  if (pool$severities[1] == severities[["region"]] && !task$goes_beyond) {
    pool <- search_optimum(replace(task, "goes_beyond", TRUE), seen)
  }
  pool
}

# What a search gives for one set of fixed values: its `task`, the pool of its `best` points, that
# of any Pareto `front`, and any conditions that are `unmet` (see unmet_conditions()).
new_answer <- function(task, best, front = NULL, unmet = NULL) {
  list(task = task, best = best, front = front, unmet = unmet)
}

best_settings <- function(task, n, capacity) {
  pools <- list()
  pool <- search_optimum(task, function(scored) {
    if (n > 1) pools[[length(pools) + 1]] <<- take_rows(scored, scored$violations == 0)
    scored
  })
  check_inputs_met(pool, task)
  score <- optimum_score(replace(task, "goes_beyond", TRUE))
  if (pool$violations[1] > 0) {
    return(new_answer(task, finished(pool, 1, task, score), unmet = unmet_conditions(task)))
  }
  front <- if (length(task$goals) > 1) finished(pool, seq_len(attr(pool, "leading")), task, score)
  pool <- front %||% bind_pools(c(list(pool), pools))
  ranks <- if (is.null(front)) {
    pool$losses[, 1]
  } else {
    -front_scores(front$losses, task$goals, capacity)
  }
  feasible <- which(pool$violations == 0)
  rows <- feasible[order(ranks[feasible])]
  rows <- rows[spaced_rows(pool$points[rows, , drop = FALSE], task$axes, n)]
  new_answer(task, finished(pool, rows, task, score), front)
}

# A difference of less than this share of a goal's spread in the runs hardly matters.
negligible_goal_share <- 0.1
# Settings differ clearly if they are this far apart, where each input's range has the length 1.
clear_distance <- 0.1

front_scores <- function(losses, goals, capacity) {
  ends <- apply(losses, 2, range)[, col(losses), drop = FALSE]
  # A goal that hardly differs along the front must not decide by its last digits.
  least <- rep(negligible_goal_share * pluck(goals, "spread", 0), each = nrow(losses))
  scores <- 1 - (losses - ends[1, ]) / pmax(ends[2, ] - ends[1, ], least, 1e-300)
  colnames(scores) <- pluck(goals, "name", "")
  # Among equal scores, the point that is better on the whole wins.
  tie_break <- 1e-6 * rowMeans(scores)
  (if (is.null(capacity)) owa(scores) else choquet(scores, capacity)) + tie_break
}

# Up to `n` rows, each the first that differs clearly from those before it, or else differs at all.
spaced_rows <- function(points, axes, n) {
  rows <- 1
  gaps <- Inf
  while (length(rows) < n) {
    last <- points[rows[length(rows)], , drop = FALSE]
    gaps <- pmin(gaps, nearest_points(points, last, axes)$distances)
    if (max(gaps) == 0) break
    rows <- c(rows, which(gaps >= min(clear_distance, max(gaps)))[1])
  }
  sort(rows)
}

# The conditions on targets that cannot be met even alone, with their best `chance` and the `value`
# of their left side there. If there is none, they only fail together.
unmet_conditions <- function(task) {
  task$goals <- task$goals[1]
  rows <- lapply(task$target_conditions, function(condition) {
    alone <- replace(task, "target_conditions", list(list(condition)))
    best <- take_rows(search_optimum(alone), 1)
    table <- as_settings(best$points, task$space)
    fit <- predict_outputs(task, table, targets_in(list(condition), task), NULL)$fit
    value <- if (is.null(condition$left)) NA_real_ else condition$left(c(table, fit))
    data.frame(
      condition = condition$text, chance = best$chances[1], value, met = best$violations == 0
    )
  })
  do.call(rbind, rows)
}

warn_if_unmet <- function(answers, level) {
  failed <- which(lengths(lapply(answers, `[[`, "unmet")) > 0)
  if (length(failed) > 0) {
    first <- answers[[failed[1]]]
    rows <- if (length(answers) > 1) {
      paste0(
        "The conditions cannot be met for ", count_of(length(failed), "row"), " of `fixed`. ",
        "For row ", failed[1], ": "
      )
    }
    warn_selfx("infeasible", rows, describe_unmet(first$unmet, first$best$chances[1], level))
  }
}

# Warns if no settings, not even on a front, come near a `wanted` value.
warn_if_far <- function(answers) {
  goals <- answers[[1]]$task$goals
  gaps <- vapply(answers, FUN.VALUE = numeric(length(goals)), function(answer) {
    apply(rbind(answer$best$losses, answer$front$losses), 2, min)
  })
  gaps <- apply(matrix(gaps, length(goals)), 1, max)
  negligible <- negligible_goal_share * pluck(goals, "spread", 0)
  far <- pluck(goals, "aim", "") == "nearest" & gaps > negligible
  if (any(far)) {
    warn_selfx(
      "infeasible", "No settings that are allowed reach the `wanted` value of ",
      quote_names(pluck(goals[far], "name", "")), ". The closest miss it by ",
      enumerate(format_number(gaps[far])), "."
    )
  }
}
