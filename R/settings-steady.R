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
  # Feedback carries an error on and on. Where it nearly all comes back, the inputs alone say more.
  errors <- lapply(
    list(model, model$fallback), function(own) own$metrics[[error_name(model$outcome)]]
  )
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

# As serve_rows(), and whether each row of the `table` is `outside` or has a `gap`.
serve_steady <- function(steady, table, threads, scaled) {
  model <- steady$model
  design <- model$design
  set <- set_inputs(design)
  inputs <- matrix(NA_real_, nrow(table), length(design$inputs))
  read <- read_terms(design, design$inputs[set], table)
  inputs[, set] <- read$values
  x <- steady_features(inputs[, design$features$input, drop = FALSE], design$features)
  made <- list(x = x, inputs = inputs, rows = seq_len(nrow(table)))
  if (!is.null(model$line_offsets)) made$groups <- group_labels(design, table, names(model$lines))
  if (uses_known(design) && identical(steady$predictor$members, model$members)) {
    made$x <- at_rest(made, steady, threads)
  }
  served <- serve_rows(steady$predictor, model, made, threads, scaled)
  served$value <- within_bounds(served$value, model$outcome)
  served$scales <- served$scales / sqrt(1 - max(steady$feedback, 0)^2)
  undefined <- made$rows %in% unlist(read$undefined) | rowSums(is.na(read$values)) > 0
  c(served, list(outside = served$blamed > 0 | undefined))
}

# The `made` features with the known target at the value that predicts itself.
at_rest <- function(made, steady, threads) {
  model <- steady$model
  known <- feature_is(model$design$features, "known")
  ends <- range(model$kept$y) + c(-1, 1) * stats::sd(model$kept$y)
  y <- rep(mean(model$kept$y), nrow(made$x))
  for (pace in if (has_classes(model$outcome)) 0 else c(1, 1, 0.7, 0.7, 0.5, 0.5, 0.3)) {
    made$x[, known] <- y
    miss <- model_predictions(model, made$x, threads, made$groups)[, 1] - y
    y <- pmin(pmax(y + pace * miss / (1 - steady$feedback), ends[1]), ends[2])
  }
  made$x[, known] <- y
  made$x
}
