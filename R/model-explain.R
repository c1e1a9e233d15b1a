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
#'   `variable`, and its `importance` as the rise of the error. `model.effects()` has the
#'   `variable`, its numeric `value` or one of its 200 commonest `level`s, and the mean
#'   `prediction`, which for classes is the probability of each `class`.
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
  if (has_targets(model)) {
    if (!is.null(newdata)) model$models <- models_measured(model, newdata)
    return(by_target(sealed(model), model.importance, newdata, threads))
  }
  variables <- model_variables(model)
  twins <- pluck(variables, "first", 0L)
  groups <- split(variables, twins)
  shuffled <- function(members, cases, others) {
    # A few rows are repeated, each time with values from other rows.
    repeats <- ceiling(fewest_shuffled / length(cases$y))
    repeated <- take_rows(cases, rep(seq_along(cases$y), repeats))
    others <- others[scatter(length(repeated$y), nrow(others)), , drop = FALSE]
    args <- list(
      members = members, data = as_dataset(repeated, model$outcome), loss = model$outcome$loss,
      patches = lapply(unname(groups), shuffled_features, repeated$x, others, model$design)
    )
    rust("shuffle", args, threads, "Shuffling inputs")$losses
  }
  if (is.null(newdata)) {
    kept <- kept_problem(model, threads)
    losses <- Reduce(`+`, lapply(kept$folds$splits, function(split) {
      members <- fit_members(model$members, kept, split$train)
      others <- kept$cases$x[split$train, , drop = FALSE]
      share <- length(split$test) / problem_rows(kept)
      share * shuffled(members, take_rows(kept_cases(kept$cases), split$test), others)
    }))
  } else {
    batch <- read_batch(model, newdata, threads, need_target = TRUE)$labelled
    check_enough_rows(length(batch$y), 2, "the importance, each with the target")
    if (!has_classes(model$outcome)) batch$y <- batch$y - offset_for(model, batch$groups)
    cases <- take_rows(kept_cases(batch), thin(length(batch$y), kept_rows))
    losses <- shuffled(model$members, cases, cases$x)
  }
  note_twins("shuffled", groups)
  errors <- in_error_units(losses, model$outcome)
  importance <- (errors[-1] - errors[1])[match(twins, names(groups))]
  table <- data.frame(variable = names(variables), importance)
  data.frame(table[order(-table$importance), ], row.names = NULL)
}

fewest_shuffled <- 200
most_averaged_rows <- 200
most_effect_labels <- 200

note_twins <- function(done, groups) {
  together <- vapply(
    groups[lengths(groups) > 1], function(group) quote_names(names(group), most = 4), ""
  )
  if (length(together) > 0) {
    note(
      "These inputs are near-copies of each other, so they were ", done, " together: ",
      paste(utils::head(together, 5), collapse = "; "), "."
    )
  }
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
  if (has_targets(model)) {
    return(effects_by_target(model, variables, threads))
  }
  all <- model_variables(model)
  varied <- varied_inputs(model)
  if (is.null(variables) && length(varied) > 1) {
    variables <- utils::head(intersect(model.importance(model, NULL, threads)$variable, varied), 6)
  }
  x <- model$kept$x[thin(nrow(model$kept$x), most_averaged_rows), , drop = FALSE]
  variables <- variables_to_plot(variables, varied, 6)
  groups <- split(all, pluck(all, "first", 0L))
  note_twins("moved", Filter(function(group) any(names(group) %in% variables), groups))
  effects <- lapply(variables, function(name) {
    variable <- all[[match(name, names(all))]]
    levels <- model$design$inputs[[variable$input]]$levels
    grid <- if (is.null(levels)) variable$grid else seq_len(min(length(levels), most_effect_labels))
    moved <- all[pluck(all, "first", 0L) == variable$first]
    values <- lapply(moved, twin_values, variable, grid, model)
    cases <- do.call(rbind, lapply(seq_along(grid), function(k) {
      held_at(x, moved, lapply(values, `[`, k), model$design)
    }))
    predicted <- as.matrix(model_values(model, cases, threads))
    means <- rowsum(predicted, rep(seq_along(grid), each = nrow(x))) / nrow(x)
    effect <- data.frame(
      variable = name, value = if (is.null(levels)) grid else NA_real_,
      level = if (is.null(levels)) NA_character_ else levels[grid],
      prediction = c(means)
    )
    effect$class <- rep(colnames(means), each = length(grid))
    effect
  })
  do.call(rbind, effects)
}

# A target has no rows for a variable that its model does not use.
effects_by_target <- function(model, variables, threads) {
  used <- lapply(model$models, varied_inputs)
  if (!is.null(variables)) {
    variables_to_plot(variables, unlist(used), 6)
    used <- Filter(length, lapply(used, intersect, x = variables))
  }
  stack_targets(said_once(Map(model$models[names(used)], used, f = function(single, names) {
    model.effects(single, if (!is.null(variables)) names, threads)
  })))
}
