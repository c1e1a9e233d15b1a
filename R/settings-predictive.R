# The predictive distribution of the targets at some settings.
#
# Each target has a predictive function of a table of settings, and of whether `drawn` values are
# wanted. A target's outputs are its value and, for classes, a probability for each class. The
# function gives:
#
# * `fit`: the predicted value of each output.
# * `measured`: draws of a new measurement of each output, with a column for each draw.
# * `optimism`: how much too good a search's result typically looks, in standard deviations of the
#   draws. A search favours the points where the model errs on the good side.
# * `outside`: whether each row lies outside the training data.
#
# A third argument, `error_factor`, scales the spread of the draws.

output_names <- function(model) {
  c(model$target, class_outputs(model))
}

# A matrix of `count` probabilities for each target, which are tied as their errors are.
draw_probabilities <- function(model, count, seed) {
  first <- models_of(model)[[1]]
  correlations <- model$correlations %||% diag(1 + length(first$outcome$labels))
  probabilities <- rust(
    "probabilities", list(count = count, correlations = correlations, seed = seed)
  )$value
  if (has_targets(model)) lapply(asplit(probabilities, 2), as.matrix) else list(probabilities)
}

model_predictive <- function(model, probabilities, threads) {
  steady <- steady_model(model, threads)
  if (has_classes(model$outcome)) {
    return(class_predictive(steady, probabilities, threads))
  }
  args <- list(scores = as_scores(steady$predictor), probabilities = c(probabilities))
  scores <- rust("score_quantiles", args)$value
  optimism <- model_error_share(model)
  function(table, drawn, error_factor = 1) {
    served <- serve_steady(steady, table, threads, drawn)
    named <- function(values) stats::setNames(list(values), model$target)
    fit <- served$value[, 1]
    draws <- if (drawn) {
      within_bounds(fit + tcrossprod(error_factor * served$scales, scores), model$outcome)
    }
    list(fit = named(fit), measured = named(draws), optimism = optimism, outside = served$outside)
  }
}

# The two errors below are too noisy to trust a share of the variance outside these limits.
error_share_limits <- c(0.03, 0.4)

# The share of an error's size that comes from the model and not from noise, and that a search can
# therefore exploit. For a linear smoother, the noise's variance is about the training error times
# the held-out one.
model_error_share <- function(model) {
  errors <- cbind(model$observed - model$fitted, model$observed - model$cv_fitted)
  sizes <- sqrt(colMeans(errors^2, na.rm = TRUE))
  share <- max(1 - sizes[1] / sizes[2], error_share_limits[1], na.rm = TRUE)
  sqrt(min(share, error_share_limits[2]))
}

most_odds_error <- 1.5

# The standard error of a class's log odds, as in a logistic regression with twice the inputs.
odds_error <- function(model) {
  spread <- mean(1 - rowSums(model$cv_fitted^2), na.rm = TRUE) / 2
  min(sqrt(2 * (length(model$features) + 1) / (length(model$observed) * spread)), most_odds_error)
}

class_predictive <- function(steady, probabilities, threads) {
  model <- steady$model
  labels <- model$outcome$labels
  shocks <- stats::qnorm(probabilities[, -1]) * odds_error(model) / sqrt(2)
  as_target <- function(numbers) {
    if (is_yes_or_no(model$outcome)) labels[numbers] == "TRUE" else labels[numbers]
  }
  named <- function(class, shares) {
    stats::setNames(c(list(as_target(class)), shares), output_names(model))
  }
  function(table, drawn, error_factor = 1) {
    served <- serve_steady(steady, table, threads, FALSE)
    fit <- unname(from_prediction(served$value, model$outcome))
    shares <- lapply(seq_along(labels), function(k) fit[, k])
    predicted <- list(
      fit = named(max.col(fit, "first"), shares), optimism = 0, outside = served$outside
    )
    if (drawn) {
      odds <- lapply(seq_along(labels), function(k) {
        fit[, k] * exp(tcrossprod(rep_len(error_factor, nrow(fit)), shocks[, k]))
      })
      below <- lapply(
        Reduce(`+`, shares, accumulate = TRUE)[-length(labels)], outer, probabilities[, 1], `<`
      )
      predicted$measured <- named(1 + Reduce(`+`, below), lapply(odds, `/`, Reduce(`+`, odds)))
    }
    predicted
  }
}

# What the task's predictive functions say of the `wanted` targets, joined. Those that are `drawn`
# get draws.
predict_outputs <- function(task, table, wanted, drawn) {
  needed <- with_summed_targets(wanted, task)
  by_target <- lapply(needed, function(name) task$predictives[[name]](table, name %in% drawn))
  by_target <- unname(balanced_outputs(stats::setNames(by_target, needed), task)[wanted])
  all_of <- function(part) do.call(c, lapply(by_target, `[[`, part))
  list(
    fit = all_of("fit"), true = all_of("true"), measured = all_of("measured"),
    optimism = max(all_of("optimism")[wanted %in% drawn], 0),
    outside = Reduce(`|`, lapply(by_target, `[[`, "outside"), logical(nrow(table)))
  )
}

# The `names` of some targets, with those that are in a sum with them.
with_summed_targets <- function(names, task) {
  sums <- lapply(task$sums, function(kept) names(task$models)[kept$targets])
  union(names, unlist(Filter(function(targets) any(targets %in% names), sums)))
}

# What the predictive functions gave `by_target`, moved so that it keeps the task's sums.
balanced_outputs <- function(by_target, task) {
  if (length(task$sums) == 0 || length(by_target) == 0) {
    return(by_target)
  }
  places <- match(names(by_target), names(task$models))
  fits <- matrix(NA_real_, length(by_target[[1]]$fit[[1]]), length(task$models))
  fits[, places] <- unlist(lapply(by_target, `[[`, "fit"))
  moves <- balanced_fits(fits, task$sums) - fits
  Map(by_target, places, f = function(outputs, place) {
    for (part in intersect(c("fit", "true", "measured"), names(outputs))) {
      values <- outputs[[part]][[1]]
      if (length(values) > 0) outputs[[part]][[1]] <- values + moves[, place]
    }
    outputs
  })
}

# `compute(values)` for a goal or a condition, the `item`, on the `draws` for a `table`. The result
# has a row for each setting and a column for each draw. A failure counts as the `worst`.
on_draws <- function(compute, item, table, draws, worst) {
  count <- if (length(item$outputs) > 0) length(draws[[item$outputs[1]]]) / nrow(table) else 1
  values <- c(lapply(table[item$inputs], rep, count), lapply(draws[item$outputs], c))
  results <- rep_len(compute(values), nrow(table) * count)
  if (!all_usable(results)) results[!is_usable(results)] <- worst
  matrix(results, nrow(table))
}
