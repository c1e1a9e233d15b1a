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
#' shows the importance of them all. A spectrum is shuffled whole, and its importance is shared
#' among its bands as [model.explain()] shares the predictions. An effect there moves the whole
#' spectrum as it usually moves with that point.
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
#'
#'   Each point of a spectrum has the name and the importance of its `band`.
#'
#'   For a model of batches, the importance also has the rise in each quarter of a batch, from
#'   `first_quarter` to `last_quarter`, and the `part` in which it is greatest. They are `NA` for an
#'   input that hardly matters, or that holds for the whole batch. An effect there shifts a tag's
#'   whole path.
#' @seealso [model.explain()] for single rows, and [model.interactions()].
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
    tables <- said_once(lapply(model$models, model.importance, newdata, threads))
    if (any(lengths(lapply(tables, `[[`, "band")) > 0)) {
      tables <- lapply(tables, function(table) replace(table, "band", list(table$band %||% NA)))
    }
    return(stack_targets(tables))
  }
  variables <- model_variables(model)
  twins <- pluck(variables, "first", 0L)
  spectrum <- model_spectrum(model)
  points <- match(spectrum$points$variable, names(variables))
  twins[twins %in% twins[points]] <- 0L
  groups <- split(variables, twins)
  trials <- importance_trials(model, newdata, threads)
  note_twins("shuffled", groups[names(groups) != "0"])
  # The rise for each variable, or NA unless its group is `chosen`.
  rises <- function(chosen = groups, shuffle = shuffled_features, is_judged = NULL) {
    rises_of_error(trials, chosen, model, shuffle, is_judged, threads)[match(twins, names(chosen))]
  }
  table <- data.frame(variable = names(variables), importance = rises())
  if (!is.null(spectrum)) {
    bands <- spectrum$points$band
    shares <- band_model(model, 1, threads)$shares
    table$importance[points] <- table$importance[points] * shares[bands]
    table$band <- replace(rep(NA_character_, nrow(table)), points, spectrum$bands$name[bands])
  }
  if (!is.null(model$design$batch)) {
    chosen <- groups[names(groups) %in% twins[timed_variables(
      variables, table$importance, model$design
    )]]
    table <- with_parts(table, lapply(seq_along(quarter_names), function(quarter) {
      if (is_end_quality(model$design)) {
        rises(chosen, function(...) shuffled_quarter(..., quarter))
      } else {
        rises(chosen, is_judged = function(cases) quarters_of_batches(cases$groups) == quarter)
      }
    }))
  }
  data.frame(table[order(-table$importance), ], row.names = NULL)
}

# Each trial has fitted `members`, `cases` that those have not seen, and `others` to take values
# from.
importance_trials <- function(model, newdata, threads) {
  if (is.null(newdata)) {
    kept <- kept_problem(model, threads)
    return(lapply(kept$folds$splits, function(split) {
      list(
        members = fit_members(model$members, kept, split$train),
        cases = take_rows(kept_cases(kept$cases), split$test),
        others = kept$cases$x[split$train, , drop = FALSE]
      )
    }))
  }
  labelled <- read_incoming(model, newdata, threads, need_target = TRUE)$labelled
  check_enough_rows(length(labelled$y), 2, "the importance, each with the target")
  if (!has_classes(model$outcome)) labelled$y <- labelled$y - offset_for(model, labelled$groups)
  cases <- take_rows(kept_cases(labelled), thin(length(labelled$y), kept_rows))
  list(list(members = model$members, cases = cases, others = cases$x))
}

# For each of the `groups` of variables, how much the error rises when `shuffle` changes their
# features. `is_judged(cases)` may pick the cases that count.
rises_of_error <- function(trials, groups, model, shuffle, is_judged, threads) {
  if (!is.null(is_judged)) {
    trials <- lapply(trials, function(trial) {
      replace(trial, "cases", list(take_rows(trial$cases, is_judged(trial$cases))))
    })
  }
  counts <- vapply(trials, function(trial) length(trial$cases$y), 0)
  losses <- Map(trials[counts > 0], proportions(counts)[counts > 0], f = function(trial, share) {
    # A few rows are repeated, each time with values from other rows.
    repeats <- ceiling(
      min(fewest_shuffled, most_shuffled_cells / ncol(trial$others)) / length(trial$cases$y)
    )
    repeated <- take_rows(trial$cases, rep(seq_along(trial$cases$y), repeats))
    others <- trial$others[scatter(length(repeated$y), nrow(trial$others)), , drop = FALSE]
    args <- list(
      members = trial$members, data = as_dataset(repeated, model$outcome),
      loss = model$outcome$loss,
      patches = lapply(unname(groups), shuffle, repeated$x, others, model$design)
    )
    share * rust("shuffle", args, threads, "Shuffling inputs")$losses
  })
  errors <- in_error_units(Reduce(`+`, losses, rep(0, length(groups) + 1)), model$outcome)
  errors[-1] - errors[1]
}

fewest_shuffled <- 200
most_shuffled_cells <- 1e5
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
    variables <- leading_variables(model.importance(model, NULL, threads), model)
  }
  x <- model$kept$x[thin(nrow(model$kept$x), most_averaged_rows), , drop = FALSE]
  variables <- variables_to_plot(variables, varied, 6)
  groups <- split(all, pluck(all, "first", 0L))
  apart <- setdiff(variables, model_spectrum(model)$points$variable)
  note_twins("moved", Filter(function(group) any(names(group) %in% apart), groups))
  effects <- lapply(variables, function(name) {
    variable <- all[[match(name, names(all))]]
    levels <- model$design$inputs[[variable$input]]$levels
    grid <- if (is.null(levels)) variable$grid else seq_len(min(length(levels), most_effect_labels))
    moved <- all[pluck(all, "first", 0L) == variable$first]
    values <- lapply(moved, twin_values, variable, grid, model)
    cases <- do.call(rbind, lapply(seq_along(grid), function(k) {
      if (name %in% apart) {
        held_at(x, moved, lapply(values, `[`, k), model$design)
      } else {
        with_spectrum_moved(x, name, grid[k], model, threads)
      }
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

# The six most important variables that can be held at a value, with one point for a band.
leading_variables <- function(importance, model) {
  distinct <- importance$variable[!is_further_point(importance)]
  utils::head(intersect(distinct, varied_inputs(model)), 6)
}

# Whether each row of the `importance` repeats the band of an earlier one.
is_further_point <- function(importance) {
  duplicated(importance$band %||% rep(NA, nrow(importance)), incomparables = NA)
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
