# Which rows could be the last of their batch (see `Ending` in core/src/serve/batch/stages.rs). No
# row says that it is, and a later row must not change an earlier one's prediction.

# A new batch may end sooner than nearly all before it, by this share of their spread.
early_end_share <- 0.15
# The time left is learned from so many rows of each batch.
ending_rows <- 6

# The `model` with its `ending`. `prepared` and `problem` are what it learned from, and `batches`
# has the rows of some.
with_ending <- function(model, prepared, batches, problem) {
  ages <- prepared$timeline$ages
  ends <- ages[last_of_each(batches)]
  usual <- stats::quantile(ends, c(0.05, 0.95), names = FALSE)
  model$ending <- list(
    earliest = usual[1] - early_end_share * diff(usual), latest = max(ends), most_left = 0,
    variance_per_step = 0
  )
  late <- lapply(batches, function(rows) rev(rows[ages[rows] >= model$ending$earliest]))
  late <- Filter(length, late)
  if (all(lengths(late) == 1)) {
    return(model)
  }
  sampled <- lapply(late, function(rows) rows[thin(length(rows), ending_rows)])
  derived <- features_at(
    model$design, prepared$inputs, prepared$timeline, unlist(sampled), problem$threads
  )
  batch <- rep(seq_along(sampled), lengths(sampled))[match(derived$rows, unlist(sampled))]
  last <- match(vapply(late, `[`, 0L, 1)[batch], derived$rows)
  left <- ages[derived$rows[last]] - ages[derived$rows]
  timing <- fit_time_left(derived$x, left, batch, model$design, problem)
  at_ends <- timing$held_out[left == 0]
  most_left <- max(stats::quantile(at_ends, 0.95), stats::median(at_ends) + 3 * stats::mad(at_ends))
  model$ending[c("members", "most_left")] <- list(timing$members, most_left)

  # The model's own predictor will see these rows too, so they are within its ranges.
  passing <- which(timing$held_out <= most_left)
  model$support$ranges <- fit_support(
    derived$x[passing, , drop = FALSE], model$design, FALSE, problem$threads, model$support
  )$ranges
  if (!has_classes(model$outcome)) {
    predicted <- predict_members(model$members, derived$x, problem$threads)[, 1]
    seems_left <- pmax(pmin(timing$held_out, max(ends) - ages[derived$rows]), 0)
    # A sampled row stands for several of its batch.
    total <- function(values) sum((values * (lengths(late) / lengths(sampled))[batch])[passing])
    model$ending$variance_per_step <- total((predicted[last] - predicted)^2) /
      max(total(seems_left), 1)
  }
  model
}

# The `members` that predict the time that is `left` from the features `x`, and their `held_out`
# predictions.
fit_time_left <- function(x, left, batch, design, problem) {
  folds <- new_folds(grouped_folds(batch), "given")
  timing <- new_problem(new_cases(x, left), number_outcome(), folds, problem$seed, problem$threads)
  sets <- batch_sets(timing, design, list(is_stage = TRUE))["all"]
  tried <- run_trials(baseline_candidate("ard"), sets, timing, "pooled")
  list(
    members = fit_members(chosen_members(tried, 1, sets), timing),
    held_out = tried$predictions[[1]][, 1]
  )
}
