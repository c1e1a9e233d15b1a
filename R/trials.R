# The table of candidates. Each is one output of a `method` on an input `set`. The first is the
# baseline that all others have to beat. Running them adds their out-of-fold `predictions`, their
# metrics and their `standing`: "eligible", "behind" the baseline, "failed" or "left" the race.

normalisation_labels <- c(
  none = "non-normalized", zscore = "Z-Score", minmax = "min-max (between 0-1)"
)

# `entries` are rows of catalogue()$entries, and `normalization` is what the leaderboard shows.
new_candidates <- function(entries, set, methods, normalization) {
  detrend <- pluck(methods, "detrend", TRUE)
  loss_words <- vapply(methods, FUN.VALUE = "", USE.NAMES = FALSE, function(method) {
    if (is.null(method$loss)) "" else paste(" with the", loss_labels(method$loss))
  })
  list2DF(list(
    set = rep_len(set, nrow(entries)), family = entries$family,
    learner = paste0(ifelse(detrend, "ridge+", ""), entries$learner),
    label = paste0(entries$label, loss_words, ifelse(detrend, " on top of ridge regression", "")),
    normalization = rep_len(unname(normalization), nrow(entries)), method = unname(methods),
    output = entries$output, is_baseline = entries$switch == "baseline"
  ))
}

baseline_candidate <- function(learner = "mean", set = 1L) {
  new_candidates(
    entries_of(learner), set, list(new_method(learner)), normalisation_labels[["none"]]
  )
}

# The most rows that each candidate's learner trains on.
row_limits <- function(candidates) {
  pluck(catalogue()$learners[pluck(candidates$method, "learner", "")], "row_limit", 0)
}

# Equal for candidates that come from the same fits.
trial_keys <- function(candidates) {
  paste(candidates$set, vapply(candidates$method, rlang::hash, ""))
}

# The `candidates` with their results. Their metrics are "pooled" over the rows, or "averaged" over
# the folds as in the paper. Those that `kept_fits` names also have their `fits`: "none", "all", or
# those that a model could have "averaged".
run_trials <- function(candidates, sets, problem, summary, race = "none", kept_fits = "none") {
  keys <- trial_keys(candidates)
  distinct <- which(!duplicated(keys))
  trials <- Map(list, method = candidates$method[distinct], set = candidates$set[distinct])
  verdicts <- run_grid(problem, sets, trials, race, kept_fits)[match(keys, keys[distinct])]
  with_verdicts(candidates, verdicts, problem$outcome, summary)
}

with_verdicts <- function(candidates, verdicts, outcome, summary) {
  outputs <- Map(function(verdict, output) verdict$outputs[[output]], verdicts, candidates$output)
  of_outputs <- function(name, k = 1) {
    vapply(outputs, function(output) output[[name]][k] %||% NA_real_, 0)
  }
  names <- metrics_of(outcome)$name
  candidates[names] <- lapply(seq_along(names), of_outputs, name = summary)
  candidates$standard_error <- of_outputs("standard_error")
  candidates$training_error <- of_outputs("training_error")
  candidates$gain <- of_outputs("gain")
  candidates$predictions <- lapply(outputs, `[[`, "predictions")
  candidates$fits <- lapply(verdicts, `[[`, "fits")
  candidates$note <- vapply(verdicts, function(verdict) verdict$note %||% "", "")
  candidates$failure <- vapply(verdicts, function(verdict) verdict$failure %||% NA_character_, "")
  candidates$behind <- vapply(verdicts, function(verdict) verdict$behind %||% NA_real_, 0)
  candidates
}

with_standing <- function(candidates, outcome) {
  # The margin keeps a learner that merely reproduces the mean from winning by rounding.
  beats_baseline <- function(errors) errors < errors[1] * (1 - 1e-6)
  beats <- Reduce(`&`, lapply(candidates[deciding_metrics(outcome)], beats_baseline))
  standing <- ifelse(beats %in% TRUE, "eligible", "behind")
  standing[1] <- "eligible"
  standing[!is.na(candidates$failure)] <- "failed"
  standing[!is.na(candidates$behind)] <- "left"
  replace(candidates, "standing", list(standing))
}

# The positions of the weights that are not 0, heaviest first.
by_weight <- function(weights) {
  order(weights == 0, -weights)[seq_len(sum(weights != 0))]
}

# The members for the candidates that have a `weight`, heaviest first, with the feature sets of a
# `split`.
chosen_members <- function(candidates, weights, sets, split = 0) {
  lapply(by_weight(weights), function(k) {
    feature_set <- feature_set_of(sets[[candidates$set[k]]], split)
    new_member(
      candidates$method[[k]], feature_set, candidates$output[k], weights[k], candidates$gain[k]
    )
  })
}

# A race on a long table learns from a sample of so many rows.
race_rows <- 8000

# For each of the `raced` candidates that leaves the race, its error over the best, and otherwise
# NA. The arguments are those of `Rule` in core/src/search/racing.rs. `catch_up` is the margin of a
# candidate that `grows`, which means that it will learn from many more rows than in the race.
race_ratios <- function(raced, outcome, race, rows, grows, catch_up, weights = NULL) {
  args <- list(
    race = race, rows = rows, errors = board_errors(raced, outcome), weights = weights,
    catch_up = ifelse(grows, catch_up, 0)
  )
  behind <- rust("race", args)$behind
  replace(behind, is.nan(behind), NA)
}

# What a policy has chosen.
#
# * `policy`: "blend" or "vote".
# * `candidates`: all that were tried, in the leaderboard's order.
# * `sets`: the input sets that they refer to.
# * `members`: those of the model, heaviest first. They may be fitted already.
# * `plans`: which fits each member is to average (see planned_fits()), if not just one.
# * `parts`: each member's held-out predictions.
# * `assessment`: what assess() gives for the model's held-out predictions.
# * `split`: the split whose training rows the members learn from, or 0 for all rows.
# * `folds`: each row's fold, if they are not those of the problem.
# * `weights`: of a blend, each candidate's weight, in the order in which they were tried.
# * `tried`: of a vote or a forecast, the candidates in that order.
# * `per_set`: of a vote, the best candidate on each set.
#
# That of a forecast gains its `lead_factors` (see trust-leads.R).
new_choice <- function(policy, candidates, sets, members, parts, assessment, split = 0,
                       folds = NULL, weights = NULL, tried = NULL, per_set = NULL,
                       plans = NULL) {
  new_record(
    "selfx_choice", policy = policy, candidates = candidates, sets = sets, members = members,
    parts = parts, assessment = assessment, split = split, folds = folds, weights = weights,
    tried = tried, per_set = per_set, plans = plans
  )
}

# The `pooled` metrics of a choice's `held_out` predictions, their `standard_error`, the
# `best_fold`, and each row's `losses`.
assess <- function(held_out, problem, orness) {
  held_out <- within_bounds(held_out, problem$outcome)
  args <- list(problem = core_problem(problem), held_out = held_out, orness = orness)
  scores <- rust("assess", args, problem$threads)
  names(scores$pooled) <- metrics_of(problem$outcome)$name
  c(scores, list(held_out = held_out))
}
