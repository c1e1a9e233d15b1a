# A predictor is fitted `members`, an `offset`, and what tells how far to trust them: the `noise`
# (see core/src/trust/noise.rs), and held-out `errors` over their rows' scales, which may be taken
# for `symmetric`. A model is one, and so is its fallback. Probabilities need none of the three.

# A model keeps at most this many rows of its data, and as many of its errors.
kept_rows <- 3000

# The predictor of a `choice`, with the `fitted` values and the `scales` of the problem's rows.
fit_predictor <- function(choice, problem, design) {
  cases <- problem$cases
  members <- choice$members
  if (is.null(members[[1]]$pipeline)) {
    rows <- training_rows(problem)[[choice$split + 1]]
    members <- fit_members(members, problem, rows, choice$split)
  }
  fitted <- within_bounds(predict_members(members, cases$x, problem$threads), problem$outcome)
  if (has_classes(problem$outcome)) {
    return(list(predictor = list(members = members, offset = 0), fitted = fitted))
  }
  held_out <- choice$assessment$held_out
  # The first rows of a series are never held out.
  completed <- function(own) replace(own, is.na(held_out), fitted[is.na(held_out)])
  errors <- cases$y - held_out[, 1]
  drawn <- drawn_by_weight(which(!is.na(errors)), cases$weights)
  errors[-drawn] <- NA
  args <- list(
    members = members, x = cases$x, features = design$features,
    parts = lapply(choice$parts, completed), held_out = completed(held_out)[, 1], errors = errors,
    ages = ages_for(design, cases$ages[, 1], length(errors)),
    absent = absent_labels(design, cases$inputs), rows_depend = problem$folds$rows_depend,
    seed = problem$seed
  )
  found <- rust("fit_noise", args, problem$threads, "Sizing the intervals")
  scores <- (errors / found$scales)[drawn]
  list(
    predictor = list(
      members = members, offset = 0, noise = found$noise,
      errors = scores[thin(length(scores), kept_rows)],
      # In a series, errors to one side are mostly the luck of a few stretches.
      symmetric = problem$folds$rows_depend || length(scores) < 200
    ),
    fitted = fitted, scales = found$scales
  )
}

# As many of the `rows` as their `weights` are worth by Kish's formula, each as often as its weight
# says. Their errors are then a plain sample of those that count.
drawn_by_weight <- function(rows, weights) {
  weights <- weights[rows]
  if (length(weights) == 0) {
    return(rows)
  }
  count <- max(round(sum(weights)^2 / sum(weights^2)), min(length(rows), 20))
  rows[findInterval((seq_len(count) - 0.5) / count, cumsum(weights) / sum(weights)) + 1]
}

# The ages of the latest known target in `n` rows, as the noise takes them.
ages_for <- function(design, ages, n) {
  if (is.null(design$ages)) numeric() else ages %||% rep(NA_real_, n)
}

# The cells of a design's matrix that stand in for a missing or unseen label among the `inputs`.
absent_labels <- function(design, inputs = NULL) {
  labelled <- if (!is.null(inputs)) which(is_labelled(design$inputs))
  if (length(labelled) == 0) {
    return(list(rows = integer(), columns = integer()))
  }
  codes <- inputs[, labelled, drop = FALSE]
  cells <- which(is.na(codes) | codes == 0, arr.ind = TRUE, useNames = FALSE)
  list(rows = cells[, 1], columns = match(labelled, design$features$input)[cells[, 2]])
}

as_scores <- function(predictor) {
  list(values = predictor$errors, symmetric = predictor$symmetric)
}

# Where the rows `x` are (see core/src/trust/support.rs), and those of an `earlier` support.
fit_support <- function(x, design, rows_depend, threads, earlier = NULL) {
  args <- list(
    x = x, features = design$features, rows_depend = rows_depend, earlier = earlier$ranges
  )
  rust("fit_support", args, threads, "Mapping the data")
}
