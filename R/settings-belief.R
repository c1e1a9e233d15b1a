# What is believed of the targets at some settings. A belief is a list with a function for each
# target, of a table and of whether `drawn` values are wanted. It gives the outputs' `fit`;
# `measured` draws of them, with a column for each draw; the `allowance` for a flattering point, in
# their standard deviations and for a typical point; and whether a row is `outside`. The outputs of
# classes are the target and a probability for each class.

output_names <- function(model) {
  c(model$target, model$outcome$labels)
}

# A matrix of `count` probabilities for each target, which are tied as their errors are.
draw_probabilities <- function(model, count, seed) {
  first <- models_of(model)[[1]]
  correlations <- model$correlations %||% diag(1 + length(first$outcome$labels))
  found <- rust(
    "probabilities", list(count = count, correlations = correlations, seed = seed)
  )$value
  if (has_targets(model)) lapply(asplit(found, 2), as.matrix) else list(found)
}

model_belief <- function(model, probabilities, threads) {
  steady <- steady_model(model, threads)
  if (has_classes(model$outcome)) {
    return(class_belief(steady, probabilities, threads))
  }
  args <- list(scores = as_scores(steady$predictor), probabilities = c(probabilities))
  scores <- rust("score_quantiles", args)$value
  allowance <- model_share(model)
  function(table, drawn, doubt = 1) {
    served <- serve_steady(steady, table, threads, drawn)
    named <- function(values) stats::setNames(list(values), model$target)
    fit <- served$value[, 1]
    draws <- if (drawn) {
      within_bounds(fit + tcrossprod(doubt * served$scales, scores), model$outcome)
    }
    list(fit = named(fit), measured = named(draws), allowance = allowance, outside = served$outside)
  }
}

# The share of an error's size that is the model's own, and that a search can therefore exploit. For
# a linear smoother, the noise's variance is about the training error times the held-out one.
model_share <- function(model) {
  errors <- cbind(model$observed - model$fitted, model$observed - model$cv_fitted)
  sizes <- sqrt(colMeans(errors^2, na.rm = TRUE))
  sqrt(min(max(1 - sizes[1] / sizes[2], 0.03, na.rm = TRUE), 0.4))
}

# The standard error of a class's log odds, as in a logistic regression with twice the inputs.
odds_error <- function(model) {
  spread <- mean(1 - rowSums(model$cv_fitted^2), na.rm = TRUE) / 2
  min(sqrt(2 * (length(model$features) + 1) / (length(model$observed) * spread)), 1.5)
}

class_belief <- function(steady, probabilities, threads) {
  model <- steady$model
  labels <- model$outcome$labels
  shocks <- stats::qnorm(probabilities[, -1]) * odds_error(model) / sqrt(2)
  as_target <- function(numbers) {
    if (is_yes_or_no(model$outcome)) labels[numbers] == "TRUE" else labels[numbers]
  }
  named <- function(class, shares) {
    stats::setNames(c(list(as_target(class)), shares), output_names(model))
  }
  function(table, drawn, doubt = 1) {
    served <- serve_steady(steady, table, threads, FALSE)
    fit <- unname(from_prediction(served$value, model$outcome))
    shares <- lapply(seq_along(labels), function(k) fit[, k])
    believed <- list(
      fit = named(max.col(fit, "first"), shares), allowance = 0, outside = served$outside
    )
    if (drawn) {
      odds <- lapply(seq_along(labels), function(k) {
        fit[, k] * exp(tcrossprod(rep_len(doubt, nrow(fit)), shocks[, k]))
      })
      below <- lapply(
        Reduce(`+`, shares, accumulate = TRUE)[-length(labels)], outer, probabilities[, 1], `<`
      )
      believed$measured <- named(1 + Reduce(`+`, below), lapply(odds, `/`, Reduce(`+`, odds)))
    }
    believed
  }
}

# The parts of what the `belief` says of the `wanted` targets, joined. Those that are `drawn` get
# draws.
believe <- function(belief, table, wanted, drawn) {
  found <- unname(Map(function(own, name) own(table, name %in% drawn), belief[wanted], wanted))
  all_of <- function(part) do.call(c, lapply(found, `[[`, part))
  list(
    fit = all_of("fit"), true = all_of("true"), measured = all_of("measured"),
    allowance = max(all_of("allowance")[wanted %in% drawn], 0),
    outside = Reduce(`|`, lapply(found, `[[`, "outside"), logical(nrow(table)))
  )
}

# `compute(values)` on the `draws` for a `table`, as a matrix. A failure counts as the `worst`.
on_draws <- function(compute, item, table, draws, worst) {
  count <- if (length(item$outputs) > 0) length(draws[[item$outputs[1]]]) / nrow(table) else 1
  values <- c(lapply(table[item$inputs], rep, count), lapply(draws[item$outputs], c))
  found <- rep_len(compute(values), nrow(table) * count)
  matrix(if (all_usable(found)) found else replace(found, !is_usable(found), worst), nrow(table))
}
