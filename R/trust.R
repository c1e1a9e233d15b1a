# A predictor is fitted `members`, an `offset`, and what tells how far to trust them: the `noise`
# (see core/src/trust/noise.rs), and held-out `errors` over their rows' scales, which may be taken
# for `symmetric`. A model is one, and so is its fallback. Probabilities need none of the three.
# The scales of a forecast also have `lead_scales` (see core/src/serve/forecast.rs).

# A model keeps at most this many rows of its data, and as many of its errors.
kept_rows <- 3000

# Fewer errors cannot show that they are larger on one side.
least_for_lopsided <- 200

# Each prototype of a model's support is the mean of so many rows, so that it gives none of them
# away. Three is the usual least in microaggregation, and more would blur the edge of the data.
rows_per_prototype <- 3

# The predictor of a `choice`, with the `fitted` values and the `scales` of the problem's rows.
fit_predictor <- function(choice, problem, design) {
  cases <- problem$cases
  is_fitted <- !is.null(choice$members[[1]]$pipeline)
  members <- if (is_fitted) choice$members else fit_as_planned(choice, problem)
  fitted <- within_bounds(predict_members(members, cases$x, problem$threads), problem$outcome)
  if (has_classes(problem$outcome)) {
    return(list(predictor = list(members = members, offset = 0), fitted = fitted))
  }
  held_out <- choice$assessment$held_out
  # The first rows of a series are never held out.
  completed <- function(values) replace(values, is.na(held_out), fitted[is.na(held_out)])
  lead_scales <- if (!is.null(choice$lead_factors)) {
    list(
      feature = lead_column(design), first = design$forecast$band[1], factors = choice$lead_factors
    )
  }
  factors <- lead_scales$factors[cases$x[, lead_scales$feature] - lead_scales$first + 1] %||% 1
  errors <- (cases$y - held_out[, 1]) / factors
  drawn <- drawn_by_weight(which(!is.na(errors)), cases$weights)
  errors[-drawn] <- NA
  args <- list(
    members = members, x = cases$x, features = design$features,
    parts = lapply(choice$parts, completed), held_out = completed(held_out)[, 1], errors = errors,
    ages = ages_for(design, cases$ages[, 1], length(errors)), inputs = cases$inputs,
    is_label = is_labelled(design$inputs), rows_depend = problem$folds$rows_depend,
    seed = problem$seed
  )
  noise <- rust("fit_noise", args, problem$threads, "Sizing the intervals")
  # A forecast gains much from the rows that its folds lacked, which leaves it margin enough.
  widening <- if (is.null(design$forecast)) noise$widening else 1
  scores <- widening * (errors / noise$scales)[drawn]
  predictor <- list(
    members = members, offset = 0, noise = noise$noise,
    errors = scores[thin(length(scores), kept_rows)],
    # In a series, errors to one side are mostly the luck of a few stretches.
    symmetric = problem$folds$rows_depend || length(scores) < least_for_lopsided
  )
  predictor$lead_scales <- lead_scales
  list(predictor = predictor, fitted = fitted, scales = noise$scales * factors)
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

as_scores <- function(predictor) {
  list(values = predictor$errors, symmetric = predictor$symmetric)
}

# As core/src/serve/predictor.rs takes it.
core_predictor <- function(predictor) {
  list(
    members = predictor$members, offset = predictor$offset, line_offsets = predictor$line_offsets,
    noise = predictor$noise, scores = if (!is.null(predictor$errors)) as_scores(predictor),
    carry = predictor$carry, lead_scales = predictor$lead_scales
  )
}

# Where the rows `x` are (see core/src/trust/support.rs), and those of an `earlier` support.
fit_support <- function(x, design, rows_depend, threads, earlier = NULL,
                        prototype_size = rows_per_prototype) {
  args <- list(
    x = x, features = design$features, rows_depend = rows_depend, earlier = earlier$ranges,
    rows_per_prototype = prototype_size
  )
  rust("fit_support", args, threads, "Mapping the data")
}

# For a model that leans on the target's known values: a quick choice among the other features, to
# use when those values are late. It is NULL if the `members` use no known value.
choose_fallback <- function(members, problem, design, search) {
  known <- feature_is(design$features, "known")
  if (any(known[member_columns(members)])) {
    design$features$kind[known] <- "source"
    if (length(learned_features(design)) > 0) {
      search <- c(effort = "quick", search[c("orness", "learners")])
      search_model(problem, design, search)$choice
    }
  }
}

# The predictor of that `choice`, with the `carry` of its last known error (see
# core/src/trust/carry.rs).
fit_fallback <- function(choice, problem, design) {
  errors <- problem$cases$y - choice$assessment$held_out[, 1]
  scored <- !is.na(errors)
  design$ages <- NULL
  c(fit_predictor(choice, problem, design)$predictor, list(
    carry = if (!has_classes(problem$outcome)) {
      rust("carry", list(errors = errors[scored], slots = problem$cases$slots[scored]))
    },
    metrics = choice$assessment$pooled
  ))
}
