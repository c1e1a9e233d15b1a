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
#' An input is a column of your table. Its lags and windows, and the terms that are computed from
#' it, change with it. Near-copies (a rank correlation above 0.98) change together too, and each
#' shows the importance of them all.
#'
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
  check_given("model")
  model <- open_model(model)
  threads <- resolve_threads(threads)
  variables <- model_variables(model)
  twins <- near_copies(model, variables)
  groups <- split(variables, twins)
  shuffled <- function(members, x, y, donors) {
    # A few rows are repeated, each time with other donors.
    rows <- rep(seq_along(y), ceiling(200 / length(y)))
    x <- x[rows, , drop = FALSE]
    donors <- donors[scatter(length(rows), nrow(donors)), , drop = FALSE]
    patches <- lapply(unname(groups), shuffled_features, x = x, donors = donors, model = model)
    args <- list(members = members, x = x, y = y[rows], patches = patches)
    rust("shuffle", args, threads, "Shuffling inputs")$squares * length(y) / length(rows)
  }
  if (is.null(newdata)) {
    kept <- kept_problem(model, threads)
    rows <- length(kept$y)
    squares <- Reduce(`+`, lapply(kept_splits(model), function(split) {
      members <- fit_members(kept, model$recipe, split$train)
      donors <- kept$x[split$train, , drop = FALSE]
      shuffled(members, kept$x[split$test, , drop = FALSE], kept$y[split$test], donors)
    }))
  } else {
    batch <- read_batch(model, newdata, threads, need_target = TRUE)$labelled
    check_enough_rows(length(batch$y), 2, "the importance, each with the target")
    sample <- thin(length(batch$y), kept_rows)
    rows <- length(sample)
    x <- batch$x[sample, , drop = FALSE]
    squares <- shuffled(model$members, x, batch$y[sample] - model$offset, x)
  }
  together <- vapply(
    groups[lengths(groups) > 1], function(group) quote_names(names(group), most = 4), ""
  )
  if (length(together) > 0) {
    note(
      "Shuffled together, as near-copies: ", paste(utils::head(together, 5), collapse = "; "), "."
    )
  }
  errors <- sqrt(squares / rows)
  importance <- (errors[-1] - errors[1])[match(twins, names(groups))]
  table <- data.frame(variable = names(variables), importance)
  data.frame(table[order(-table$importance), ], row.names = NULL)
}

# `count` positions out of `n`, evenly spread and in no order, by the golden ratio.
scatter <- function(count, n) {
  floor((seq_len(count)^2 * (sqrt(5) - 1) / 2) %% 1 * n) + 1
}

#' @rdname model.importance
#' @export
model.effects <- function(model, variables = NULL, threads = NULL) {
  check_given("model")
  model <- open_model(model)
  threads <- resolve_threads(threads)
  all <- model_variables(model)
  varied <- varied_inputs(model)
  if (is.null(variables) && length(varied) > 1) {
    variables <- utils::head(intersect(model.importance(model, NULL, threads)$variable, varied), 6)
  }
  twins <- near_copies(model, all)
  x <- model$kept$x[thin(nrow(model$kept$x), 200), , drop = FALSE]
  effects <- lapply(variables_to_plot(variables, varied, 6), function(name) {
    k <- match(name, names(all))
    levels <- model$design$inputs[[all[[k]]$input]]$levels
    known <- model$kept$x[, all[[k]]$feature]
    grid <- if (is.null(levels)) effect_grid(known) else seq_len(min(length(levels), 15))
    moved <- all[twins == twins[k]]
    cases <- do.call(rbind, lapply(grid, function(value) {
      values <- lapply(moved, function(twin) along_with(model$kept$x[, twin$feature], known, value))
      values[[name]] <- value
      held_at(x, moved, values, model$design)
    }))
    data.frame(
      variable = name, value = if (is.null(levels)) grid else NA_real_,
      level = if (is.null(levels)) NA_character_ else levels[grid],
      prediction = colMeans(matrix(model_predictions(model, cases, threads), nrow(x)))
    )
  })
  do.call(rbind, effects)
}

# What a near-copy reads when the `known` signal is at `value`.
along_with <- function(twin, known, value) {
  both <- which(!is.na(twin + known))
  slope <- stats::cov(twin[both], known[both]) / stats::var(known[both])
  mean(twin[both]) + slope * (value - mean(known[both]))
}

# The kept rows' folds, merged into at most five.
kept_splits <- function(model) {
  folds <- match(model$kept$folds, unique(model$kept$folds))
  fold_splits((folds - 1L) %% fold_count + 1L)
}

effect_grid <- function(values) {
  values <- values[!is.na(values)]
  if (length(unique(values)) <= 20) {
    return(if (length(values) > 0) sort(unique(values)) else 0)
  }
  q <- stats::quantile(values, c(0.01, 0.25, 0.75, 0.99), names = FALSE)
  reach <- if (q[3] > q[2]) 3 * (q[3] - q[2]) else Inf
  ends <- range(values[values >= max(q[1], q[2] - reach) & values <= min(q[4], q[3] + reach)])
  seq(ends[1], ends[2], length.out = 20)
}
