# What a model predicts when its inputs hold still. A steady model has the `model`, the `predictor`
# to use, and the `feedback`: how much of a change in the known target comes back in the next one.

steady_model <- function(model, threads) {
  known <- feature_is(model$design$features, "known")
  steady <- list(model = model, predictor = model, feedback = 0)
  if (!any(known)) {
    return(steady)
  }
  if (!has_classes(model$outcome)) {
    x <- raised <- model$kept$x[thin(length(model$kept$y), 100), , drop = FALSE]
    step <- stats::sd(model$kept$y) / 4
    raised[, known] <- x[, known] + step
    moves <- model_predictions(model, raised, threads) - model_predictions(model, x, threads)
    steady$feedback <- min(mean(moves) / step, 0.98)
  }
  # At a steady state, each prediction is the next one's known target, so an error grows by the
  # factor 1 / (1 - feedback). Where that is large, the fallback, which has no feedback, wins.
  errors <- lapply(list(model, model$fallback), function(predictor) {
    predictor$metrics[[error_name(model$outcome)]]
  })
  without <- !is.null(model$fallback) &&
    (has_classes(model$outcome) || errors[[1]] / (1 - steady$feedback) > 2 * errors[[2]])
  if (without) list(model = model, predictor = model$fallback, feedback = 0) else steady
}

# The inputs of a design that settings supply.
set_inputs <- function(design) {
  setdiff(
    seq_along(design$inputs), c(inputs_with(design, "known"), inputs_with(design, "calendar"))
  )
}

# As predict_cases(), for the settings in a `table`. One with a gap counts as `outside` too.
serve_steady <- function(steady, table, threads, scaled) {
  model <- steady$model
  design <- model$design
  set <- set_inputs(design)
  inputs <- matrix(NA_real_, nrow(table), length(design$inputs))
  read <- read_terms(design, design$inputs[set], table)
  inputs[, set] <- read$values
  cases <- list(x = steady_features(inputs[, design$features$input, drop = FALSE], design$features))
  if (!is.null(model$line_offsets)) cases$groups <- group_labels(design, table, names(model$lines))
  if (uses_known(design) && identical(steady$predictor$members, model$members)) {
    cases$x <- at_equilibrium(cases, steady, threads)
  }
  predictor <- steady$predictor
  if (!scaled) predictor$noise <- NULL
  predicted <- predict_cases(predictor, model, cases, threads, judged = TRUE)
  predicted$scales <- predicted$scales / sqrt(1 - max(steady$feedback, 0)^2)
  has_gap <- seq_len(nrow(table)) %in% unlist(read$undefined) | rowSums(is.na(read$values)) > 0
  predicted$outside <- predicted$outside == 1 | has_gap
  predicted
}

# Newton's steps toward the equilibrium are damped more and more, so that they settle on trees too.
damping <- c(1, 1, 0.7, 0.7, 0.5, 0.5, 0.3)

# The features of the `cases`, with the known target at the value that predicts itself.
at_equilibrium <- function(cases, steady, threads) {
  model <- steady$model
  x <- cases$x
  known <- feature_is(model$design$features, "known")
  limits <- range(model$kept$y) + c(-1, 1) * stats::sd(model$kept$y)
  x[, known] <- y <- rep(mean(model$kept$y), nrow(x))
  if (!has_classes(model$outcome)) {
    for (share in damping) {
      residual <- model_predictions(model, x, threads, cases$groups)[, 1] - y
      y <- pmin(pmax(y + share * residual / (1 - steady$feedback), limits[1]), limits[2])
      x[, known] <- y
    }
  }
  x
}
