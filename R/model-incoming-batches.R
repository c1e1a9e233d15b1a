# New rows for a model of batches (see model-incoming.R). They are judged as the training rows were:
# the inputs batch by batch, and the target in the same rows of each batch.

# The target `y` of the rows to judge, and NA in the others. `is_running` flags the rows of batches
# that the user says have not ended.
batch_targets <- function(model, y, timeline, is_running) {
  y <- replace(y, is_running | is.na(timeline$ages), NA)
  batches <- rows_of_batches(timeline)
  if (!is_end_quality(model$design)) {
    return(every_so_many(y, batches, model$design$batch$stride))
  }
  found <- values_by_batch(y, batches)
  if (any(found$differs)) {
    abort_selfx(
      "batch", quote_names(model$target),
      " is an end quality, but has several values in the batch ",
      "that begins in row ", batches[[which(found$differs)[1]]][1], ". Keep one value for each ",
      "batch, and give two batches two names."
    )
  }
  ends <- last_of_each(batches)
  replace(
    rep(NA_real_, length(y)), ends,
    replace(found$first, timeline$ages[ends] < model$ending$earliest, NA)
  )
}

# As read_incoming(), but with a row of `inputs` for each batch. Of an end quality, only the batches
# that are old enough to have ended count. Its `stages` then have the labelled ones at each age.
read_incoming_batches <- function(model, table, read, y, running, threads) {
  design <- model$design
  timeline <- table_timeline(design, table, "newdata")
  labels <- group_labels(design, table)
  is_running <- labels %in% running_labels(running, labels, design$group)
  y <- batch_targets(model, y %||% rep(NA_real_, nrow(table)), timeline, is_running)
  weights <- incoming_weights(design, table, y)
  y[which(weights == 0)] <- NA
  batches <- rows_of_batches(timeline)
  if (is_end_quality(design)) {
    ends <- last_of_each(batches)
    batches <- batches[timeline$ages[ends] >= model$ending$earliest & !is_running[ends]]
  }
  if (design$time$in_seconds) batches <- batches[order(timeline$times[last_of_each(batches)])]
  inputs <- replace(read$values, !is_usable(read$values), NA)
  derived <- features_at(design, inputs, timeline, which(!is.na(y)), threads)
  place <- rep(seq_along(batches), lengths(batches))[match(derived$rows, unlist(batches))]
  taken <- order(place)
  rows <- derived$rows[taken]
  labelled <- list(
    x = unname(derived$x[taken, , drop = FALSE]), y = y[rows],
    times = times_of(rows, timeline, design),
    groups = labels[rows], ages = derived$ages[taken, 1], place = place[taken],
    weights = weights[rows],
    rows = rows
  )
  list(
    inputs = batch_levels(design, inputs, timeline$ages, batches),
    y = if (is_end_quality(design)) y[last_of_each(batches)], stale = 0, labelled = labelled,
    stages = if (is_end_quality(design)) {
      stage_snapshots(design, inputs, timeline, batches, pluck(model$stages, "age", 0), threads)
    }
  )
}

# A unit that the model has learned from may come again with more rows. So where a row is not `new`,
# neither are the earlier ones of its batch, which the model need not have kept. `place` numbers the
# batches, and the rows of each are in order.
new_in_batches <- function(is_new, place) {
  stats::ave(is_new, place, FUN = function(of_batch) rev(cumsum(rev(!of_batch))) == 0)
}

# The new `cases`, as sparse as the rows that the model keeps, and with each batch under a name that
# no kept one has.
as_kept_batches <- function(model, cases) {
  stride <- max(round(length(model$rows) / kept_rows), 1)
  y <- every_so_many(cases$y, split(seq_along(cases$y), cases$place), stride)
  cases <- take_rows(cases, !is.na(y))
  known <- unique(model$kept$groups)
  firsts <- !duplicated(cases$place)
  names <- utils::tail(make.unique(c(known, cases$groups[firsts]), " #"), sum(firsts))
  replace(cases, "groups", list(names[cumsum(firsts)]))
}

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
