#' What drives a model
#'
#' `model.importance()` shuffles one input at a time and measures how much the error grows.
#' `model.effects()` sets one input to a range of values, and averages the predictions over the
#' rows (partial dependence). `plot(model, type = "importance")` and `type = "effects"` draw them.
#'
#' On its own training rows a model seems to need even the noise that it memorised. So without
#' `newdata`, the importance comes from fitting the model's learners again on each fold of the rows
#' that it keeps (see [selfx_model]), which can take some seconds.
#'
#' An input's lags and windows are shuffled or set together.
#' Both describe the model, not the plant. Inputs that move together share their importance, and an
#' effect is not a cause.
#'
#' @param model A [selfx_model].
#' @param newdata A table with the inputs and the target, that the model was not trained on.
#' @param variables The inputs to vary. The default is the six most important.
#' @inheritParams modeling.owa
#' @return A data frame. `model.importance()` has a row for each input, most important first: the
#'   `variable`, and its `importance` as the rise of the RMSE. `model.effects()` has the `variable`,
#'   its numeric `value` or its `level`, and the mean `prediction`.
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(mpg ~ wt + hp + qsec, mtcars, effort = "quick")
#' model.importance(model)
#' plot(model, type = "effects")
model.importance <- function(model, newdata = NULL, threads = NULL) {
  check_model(model)
  threads <- resolve_threads(threads)
  groups <- split(seq_len(nrow(model$design$features)), model$design$features$input)
  shuffled <- function(members, x, y, donors) {
    args <- list(
      members = members, x = x, y = y, donors = donors, seed = model$seed,
      groups = lapply(unname(groups), function(columns) list(columns = columns))
    )
    rust("shuffle", args, threads, "Shuffling inputs")$squares
  }
  if (is.null(newdata)) {
    kept <- kept_problem(model, threads)
    rows <- length(kept$y)
    squares <- Reduce(`+`, lapply(kept_splits(model), function(split) {
      members <- fit_members(kept, model$recipe, split$train)
      shuffled(members, kept$x[split$test, , drop = FALSE], kept$y[split$test], kept$x)
    }))
  } else {
    batch <- read_batch(model, newdata, threads, need_target = TRUE)$labelled
    check_enough_rows(length(batch$y), 2, "the importance, each with the target")
    sample <- thin(length(batch$y), kept_rows)
    rows <- length(sample)
    x <- batch$x[sample, , drop = FALSE]
    squares <- shuffled(model$members, x, batch$y[sample] - model$offset, x)
  }
  errors <- sqrt(squares / rows)
  table <- data.frame(variable = input_names(model), importance = errors[-1] - errors[1])
  data.frame(table[order(-table$importance), ], row.names = NULL)
}

#' @rdname model.importance
#' @export
model.effects <- function(model, variables = NULL, threads = NULL) {
  check_model(model)
  threads <- resolve_threads(threads)
  names <- input_names(model)
  varied <- varied_inputs(model)
  if (is.null(variables) && length(varied) > 1) {
    variables <- utils::head(intersect(model.importance(model, NULL, threads)$variable, varied), 6)
  }
  x <- model$kept$x[thin(nrow(model$kept$x), 200), , drop = FALSE]
  effects <- lapply(variables_to_plot(variables, varied, 6), function(name) {
    input <- match(name, names)
    levels <- model$design$inputs[[input]]$levels
    grid <- if (is.null(levels)) effect_grid(model, input) else seq_len(min(length(levels), 15))
    cases <- do.call(rbind, lapply(grid, with_input, x = x, model = model, input = input))
    data.frame(
      variable = name, value = if (is.null(levels)) grid else NA_real_,
      level = if (is.null(levels)) NA_character_ else levels[grid],
      prediction = colMeans(matrix(model_predictions(model, cases, threads), nrow(x)))
    )
  })
  do.call(rbind, effects)
}

input_names <- function(model) {
  pluck(model$design$inputs, "name", "")
}

# The inputs that can be held at a value, unlike the clock.
varied_inputs <- function(model) {
  features <- model$design$features
  input_names(model)[unique(features$input[features$kind %in% c(steady_kinds, "level")])]
}

# The kept rows' folds, merged into at most five.
kept_splits <- function(model) {
  folds <- match(model$kept$folds, unique(model$kept$folds))
  fold_splits((folds - 1L) %% fold_count + 1L)
}

# The kinds of feature that equal their input when it is held steady.
steady_kinds <- c("value", "code", "mean", "minimum", "maximum", "known")

effect_grid <- function(model, input) {
  features <- model$design$features
  values <- model$kept$x[, which(features$input == input & features$kind %in% steady_kinds)[1]]
  values <- values[!is.na(values)]
  if (length(unique(values)) <= 20) {
    return(if (length(values) > 0) sort(unique(values)) else 0)
  }
  q <- stats::quantile(values, c(0.01, 0.25, 0.75, 0.99), names = FALSE)
  reach <- if (q[3] > q[2]) 3 * (q[3] - q[2]) else Inf
  ends <- range(values[values >= max(q[1], q[2] - reach) & values <= min(q[4], q[3] + reach)])
  seq(ends[1], ends[2], length.out = 20)
}

# The rows `x` as they would be with one input held at `value`.
with_input <- function(value, x, model, input) {
  features <- model$design$features
  for (j in which(features$input == input)) {
    steady <- features$kind[j] %in% steady_kinds
    x[, j] <- if (steady) value else features$kind[j] == "level" && features$size[j] == value
  }
  x
}
