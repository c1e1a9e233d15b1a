#' A chosen model
#'
#' What [selfx()] and [modeling.owa()] return. It is a plain list, so [saveRDS()] keeps it whole,
#' and every later version of selfX reads it. It has checksums, so a part that is changed or lost is
#' an error. You may add elements of your own.
#'
#' @section The data that it holds:
#' Share a model only with those who may see the columns that it uses. It holds the target of every
#' training row; any time, group and weight of each; up to 3,000 rows of the inputs in `columns`,
#' and 100 more that lack the target; and the labels of those that are categories. Some learners
#' hold more rows: a support vector regression its support vectors, which may be nearly all that it
#' trained on; a Gaussian process and nearest neighbours their points; and fuzzy rules their
#' centres. A model that knows familiar rows (see [selfX-modelling]) holds the centre of every
#' batch, which for a single row is that row. No model holds stray text from a column of numbers.
#'
#' Of an input that the formula offered and the model does not use, it holds no rows. So that
#' [model.optimize()] and [model.suggest()] can still set such an input, it keeps a summary:
#' * Of numbers, the range rounded inward to a few digits, and the rounded median. A constant is
#'   kept only if it has at most three digits. Of a counter or an age it keeps the latest value,
#'   rounded up to three digits, and numbers in `factor()` count as labels.
#' * Of a category with at most 12 labels, those that are in several rows and in 2% of them. Of
#'   other text, and of times, it keeps nothing.
#' * Any exact linear relation, such as a mixture's sum, or else a rounded straight line on a used
#'   input that it closely follows. An unused input can be worked out as far as that ties it to the
#'   used ones.
#'
#' To keep even that out, leave the column out of the formula, as in `y ~ . - salary`. With several
#' targets, a column counts as used if any of their models uses it. A model that is only the mean
#' has all its inputs in `columns`, so that [model.maintain()] can still learn from them. Models
#' that were saved in formats 1 and 2 stay as they were, and may hold rows of every offered input.
#'
#' @section Elements:
#' * `features`, `algorithm`, `normalization`, `fcv`: the four lines of the FINAL SELECTION.
#' * `columns`: all that [predict()] needs. A model of a series may need its time, its group and
#'   the target's own past besides the `features`.
#' * `learner`: the winner's name in [selfX-learners].
#' * `metrics`: the winner's MSE, RSE, RMSE, MAPE, MAE and R2 pooled over rows that it was not
#'   trained on. For classes: the log loss, Brier score, accuracy, balanced accuracy and AUC.
#' * `leaderboard`: one row for each candidate and one for the training mean. It has the six
#'   metrics, the standard error of the RMSE over folds (`RMSE_se`), the RMSE on up to 400 training
#'   rows (`RMSE_train`), `status` (`"ok"`, or why it cannot win) and a `note` on the fit. `owa` is
#'   the learner's score on all its normalisations together. The winner comes first, and the others
#'   follow by that score. [selfx()] adds each candidate's `weight` in the model.
#' * `dead_times`: with `lags`, the rows after which each input acts on the target, or `NA` where
#'   no effect is clear.
#' * `history`: the decisions of [model.maintain()].
#' * `audit`: the findings in the table, as [data.audit()] gives them. Their reasons quote no stray
#'   text, and nothing of a column that the model does not use.
#' * `metrics_by_state`: if the table had idle rows, the held-out RMSE and MAE of the running and of
#'   the idle ones, and the RMSE of each state's mean. `metrics` pools both.
#' * `metrics_by_progress`: with a `batch`, the held-out error by the share of it that has run.
#' * `metrics_by_lead`: with a `horizon`, the held-out error at each lead, beside those of the naive
#'   forecasts. `metrics`, the `leaderboard` and [fitted()] are those of the longest lead.
#' * `steps`: what [selfx()] did to the data, as sentences.
#' * `folds`, `fold_scheme`: each row's fold, and how the folds were made: `"random"`, `"grouped"`,
#'   `"blocked"`, `"forward"`, `"given"` or `"resamples"`. A row that is never held out, such as
#'   the earliest of a series, has `NA`. `fold_finding` names any copies or batches that were kept
#'   together.
#' * `rows`: the rows of the data that were used. `folds`, [fitted()] and [residuals()] have one
#'   value for each.
#'
#' The other elements are for selfX's own use.
#'
#' @param object A `selfx_model`.
#' @param type `"training"` for the final model's predictions of its own training rows, as for
#'   [lm()]. These flatter the model. `"cv"` gives each row's prediction from the fold that left it
#'   out, which shows the error to expect.
#' @param ... Not used.
#' @return `fitted()` and `residuals()` give numeric vectors.
#' @seealso [coef.selfx_model()], [predict.selfx_model()], [summary.selfx_model()],
#'   [plot.selfx_model()], [tidy.selfx_model()]
#' @name selfx_model
#' @examples
#' set.seed(1)
#' model <- modeling.owa(mtcars, c("hp", "wt"), "mpg", list(runLM = TRUE, runSVM = TRUE))
#' predict(model, mtcars[1:3, ])
#' sd(residuals(model))
#' sd(residuals(model, type = "cv"))
NULL

# Fits the members of a policy's `choice`, of any `fallback` and of any choice for `familiar` rows,
# and keeps only what they use of the `design`. `...` adds or replaces elements.
new_selfx_model <- function(choice, sets, problem, design, ..., fallback = NULL,
                            familiar = NULL) {
  # The stages of an end quality may need any feature, and every model of batches tells their age.
  needed <- if (is_end_quality(design)) {
    learned_features(design)
  } else {
    which(design$features$kind == "age")
  }
  # Every forecast has a lead, and an origin whose target may be stale.
  origin <- if (!is.null(design$forecast)) match(c("known", "lead"), design$features$kind)
  needed <- c(needed, origin, familiar_columns(familiar))
  used <- with_sources(design, c(member_columns(c(choice$members, fallback$members)), needed))
  problem$cases <- with_columns(problem$cases, used, inputs_behind(design, used))
  design <- prune_design(design, used)
  cases <- problem$cases
  if (uses_known(design)) design$ages <- describe_ages(cases, design)
  choice$members <- renumber_members(choice$members, used)
  if (!is.null(fallback)) {
    fallback$members <- renumber_members(fallback$members, used)
    fallback <- fit_fallback(fallback, problem, design)
    design$does_without <- TRUE
  }
  losses <- choice$assessment$losses
  profiles <- fit_profiles(cases, losses, design, problem$threads)
  lines <- line_profiles(cases, losses, design, profiles, problem$threads)
  trained <- fit_predictor(choice, problem, design)
  model <- c(
    column_record(design), choice_record(choice, sets, problem$outcome),
    training_record(trained, choice, problem),
    list(
      history = new_history(), design = design, outcome = problem$outcome, seed = problem$seed,
      support = fit_support(cases$x, design, problem$folds$rows_depend, problem$threads),
      profiles = profiles, lines = lines, kept = rows_to_keep(problem, lines, trained$fitted)
    )
  )
  model$fallback <- fallback
  if (!is.null(familiar)) model <- with_familiar(model, familiar, cases, used)
  added <- Filter(Negate(is.null), list(...))
  sealed(structure(replace(model, names(added), added), class = "selfx_model"))
}

with_columns <- function(cases, features, inputs) {
  if (length(features) < ncol(cases$x)) cases$x <- cases$x[, features, drop = FALSE]
  if (length(inputs) < ncol(cases$inputs)) cases$inputs <- cases$inputs[, inputs, drop = FALSE]
  cases
}

column_record <- function(design) {
  list(
    features = columns_of(design$inputs[sort(measured_inputs(design))]) %||% character(),
    columns = design_columns(design), target = design$target$name
  )
}

choice_record <- function(choice, sets, outcome) {
  winner <- choice$candidates[1, ]
  is_shares <- winner$learner == "mean" && has_classes(outcome)
  list(
    algorithm = winner$family, normalization = winner$normalization,
    fcv = choice$assessment$best_fold, learner = winner$learner,
    label = if (is_shares) baseline_words(outcome) else winner$label,
    metrics = choice$assessment$pooled,
    leaderboard = as_leaderboard(choice$candidates, sets, outcome),
    standing = choice$candidates$standing, policy = choice$policy
  )
}

# The elements of a model that have a value for each of its rows.
row_fields <- c(
  "folds", "rows", "observed", "fitted", "cv_fitted", "scales", "times", "groups", "elapsed",
  "weights", "filled"
)

# The `trained` predictor, and what users read of its rows, in the order of their table.
training_record <- function(trained, choice, problem) {
  cases <- problem$cases
  predictions <- lapply(
    list(fitted = trained$fitted, cv_fitted = choice$assessment$held_out), from_prediction,
    problem$outcome
  )
  by_row <- c(
    list(folds = choice$folds %||% problem$folds$fold, rows = cases$rows, observed = cases$y),
    predictions,
    list(
      scales = trained$scales, times = cases$times, groups = cases$groups,
      elapsed = cases$elapsed, weights = cases$weights, filled = !stats::complete.cases(cases$x)
    )
  )
  c(
    take_rows(Filter(Negate(is.null), by_row), order(cases$rows)), trained$predictor,
    list(fold_scheme = problem$folds$scheme, fold_finding = problem$folds$finding)
  )
}

# The problem of the kept `rows`, in blocks of time or else in their own folds, merged into five.
kept_problem <- function(model, threads, rows = NULL) {
  kept <- model$kept
  folds <- if (is.null(rows)) {
    fold <- (match(kept$folds, unique(kept$folds)) - 1L) %% fold_count + 1L
    new_folds(fold, "given", rows_depend = kept$rows_depend)
  } else {
    new_folds(blocked_folds(length(rows)), "blocked")
  }
  taken <- take_rows(kept_cases(kept), rows %||% TRUE)
  cases <- new_cases(
    taken$x, taken$y, weights = taken$weights, times = taken$times, groups = taken$groups
  )
  new_problem(cases, model$outcome, folds, model$seed, threads)
}

new_history <- function() {
  data.frame(
    batch = integer(), time = numeric(), rows = integer(), status = character(), rmse = numeric(),
    expected = numeric(), limit = numeric(), action = character(), reason = character()
  )
}

open_model <- function(model) {
  if (!inherits(model, "selfx_model")) abort_argument("model", "a selfx_model", model)
  open_saved(model)
}

# What maintenance has added to the predictions, for rows of these `groups`.
offset_for <- function(predictor, groups = NULL) {
  lines <- match(groups, names(predictor$line_offsets), 0L)
  predictor$offset + if (length(lines) > 0) unname(c(0, predictor$line_offsets)[lines + 1]) else 0
}

# What a `predictor` of the `model` gives for `cases` whose features `x` are at hand: the `value`,
# and if they are to be `judged`, also the `scales` and whether each is `outside`.
predict_cases <- function(predictor, model, cases, threads, judged = FALSE) {
  uses_ages <- judged && is.null(predictor$carry)
  rust("predict_features", threads = threads, progress = "Predicting", args = list(
    predictor = core_predictor(predictor), bounds = as.double(model$outcome$bounds), x = cases$x,
    lines = match(cases$groups, names(predictor$line_offsets), 0L),
    support = if (judged) model$support,
    ages = if (uses_ages) ages_for(model$design, cases$ages, nrow(cases$x)) else numeric()
  ))
}

# As the core gives them.
model_predictions <- function(model, x, threads, groups = NULL) {
  predict_cases(model, model, list(x = x, groups = groups), threads)$value
}

# As users get them.
model_values <- function(model, x, threads) {
  from_prediction(model_predictions(model, x, threads), model$outcome)
}

# Whether a model's held-out errors are within a standard error of those of the other rows' mean.
is_near_mean <- function(model) {
  y <- model$observed
  gains <- (y - (sum(y) - y) / (length(y) - 1))^2 - (y - model$cv_fitted)^2
  mean(gains) < stats::sd(gains) / sqrt(length(y))
}

warn_if_only_mean <- function(model) {
  if (model$learner == "mean") {
    warn_selfx(
      "baseline", "No learner predicts ", quote_names(model$target),
      " better than ", baseline_words(model$outcome), ", so the model gives just that. The ",
      "inputs may say nothing about it, or the rows may be too few."
    )
  } else if (is_end_quality(model$design) && !has_classes(model$outcome) && is_near_mean(model)) {
    warn_selfx(
      "baseline", "The model predicts ", quote_names(model$target), " hardly better than ",
      baseline_words(model$outcome), ", and that may be luck. The inputs may say little about ",
      "it, or the batches may be too few."
    )
  }
}

# The object that holds the `models` of several targets.

new_selfx_targets <- function(models, correlations = error_correlations(models)) {
  all_of <- function(part) unique(unlist(lapply(models, `[[`, part), use.names = FALSE))
  sealed(structure(class = c("selfx_targets", "selfx_model"), list(
    target = names(models), features = all_of("features"), columns = all_of("columns"),
    metrics = do.call(rbind, lapply(models, `[[`, "metrics")), models = models,
    correlations = correlations, history = stack_targets(lapply(models, `[[`, "history"))
  )))
}

is_forecast <- function(model) {
  !is.null(models_of(model)[[1]]$design$forecast)
}

has_targets <- function(model) {
  inherits(model, "selfx_targets")
}

# A list of the models of single targets.
models_of <- function(model) {
  if (has_targets(model)) model$models else stats::setNames(list(model), model$target)
}

# The models, each under the name by which the user knows its target.
named_models <- function(model) {
  Map(function(single, name) replace(single, "target", name), models_of(model), model$target)
}

# A correlation from few rows is uncertain, so it is drawn toward 0 as if by so many unrelated rows.
correlation_prior_rows <- 5

# The correlations between the normal scores of the targets' held-out errors.
error_correlations <- function(models) {
  scores <- do.call(cbind, lapply(models, function(model) {
    ranks <- rank((model$observed - model$cv_fitted) / model$scales, "keep")
    stats::qnorm(ranks / (sum(!is.na(ranks)) + 1))[table_places(model)]
  }))
  shared <- crossprod(!is.na(scores))
  correlations <- suppressWarnings(stats::cor(scores, use = "pairwise.complete.obs"))
  correlations[is.na(correlations)] <- 0
  correlations <- correlations * shared / (shared + correlation_prior_rows)
  diag(correlations) <- 1
  correlations
}

# For each row of the training table, its place among a model's rows, or NA.
table_places <- function(model) {
  match(seq_len(model$table_rows), model$rows)
}

# A column for each target with the `values` of its model, for all rows of the training table.
by_table_row <- function(model, values) {
  do.call(cbind, lapply(model$models, function(each) values(each)[table_places(each)]))
}

stack_targets <- function(tables) {
  target <- rep(names(tables), vapply(tables, nrow, 0L))
  data.frame(target, do.call(rbind, unname(tables)), row.names = NULL, check.names = FALSE)
}

# The tables that `each` gives for the targets, as one.
by_target <- function(model, each, ...) {
  stack_targets(said_once(lapply(open_saved(model)$models, each, ...)))
}

# The models of the targets that a table has, which must be at least one.
models_measured <- function(model, newdata) {
  table <- as_table(newdata, "newdata")
  is_measured <- function(single) has_columns(table, single$design$target$columns)
  measured <- Filter(is_measured, model$models)
  if (length(measured) > 0) measured else model$models[1]
}

check_has_settings <- function(model) {
  if (is_forecast(model)) {
    abort_selfx(
      "horizon", "The model is a forecast, which says where the plant is going and not where a ",
      "setting would hold it. Compare plans with forecast(), or fit a model without `horizon`."
    )
  }
  if (!is.null(models_of(model)[[1]]$design$batch)) {
    abort_selfx(
      "batch", "The model's inputs are paths through a batch, which one setting cannot describe. ",
      "Fit a model on a table with one row for each batch, and its set points as columns."
    )
  }
}
