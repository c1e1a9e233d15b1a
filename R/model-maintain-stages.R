# The stages of an end quality follow what model.maintain() decides for the model itself.

# The `model` whose stages have followed the `step` that was taken on the `new` batches. `before` is
# the model as it was.
with_stages_maintained <- function(model, before, incoming, new, step, threads) {
  model$stages <- Map(model$stages, incoming$stages, f = function(stage, snapshot) {
    reached <- which(new$place %in% snapshot$batches)
    if (length(reached) == 0) {
      return(stage)
    }
    cases <- take_rows(kept_cases(new)[intersect(names(stage$kept), c("y", "weights"))], reached)
    cases$x <- snapshot$x[match(new$place[reached], snapshot$batches), , drop = FALSE]
    if (step$action == "bias") stage$offset <- stage$offset + model$offset - before$offset
    is_refit <- step$action == "refit"
    # The errors of a predictor that is about to be replaced say little about its successor.
    if (!(is_refit && step$is_degraded)) {
      stage$errors <- utils::tail(
        c(stage$errors, stage_scores(stage, model, cases, threads)), kept_rows
      )
    }
    stage$kept <- latest_batches(joined_cases(stage$kept, cases))
    if (is_refit) {
      refit_stage(stage, model, if (step$is_degraded) step$learned_from, threads)
    } else {
      stage
    }
  })
  model
}

stage_scores <- function(stage, model, cases, threads) {
  model[names(stage)] <- stage
  scores_on(model, cases, threads)
}

# The `stage` after it has learned from the `latest` of its kept batches, or else from all.
refit_stage <- function(stage, model, latest, threads) {
  rows <- utils::tail(seq_along(stage$kept$y), max(latest %||% Inf, fewest_ended_batches))
  model$kept <- stage$kept
  stage <- with_members(stage, fit_members(stage$members, kept_problem(model, threads, rows)))
  stage$support <- fit_support(stage$kept$x, model$design, FALSE, threads, stage$support)
  stage
}
