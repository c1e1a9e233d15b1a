# The challengers of model.maintain(): each makes a model that has learned from some kept rows.

# Each line among the kept `rows` gets its own correction.
correct_bias <- function(model, rows, threads) {
  cases <- take_rows(kept_cases(model$kept), rows)
  predicted <- model_predictions(model, cases$x, threads, cases$groups)
  if (has_classes(model$outcome)) {
    # The classes' shares have moved. A few rows' worth of doubt keeps the step finite.
    moved <- log((tabulate(cases$y + 1, ncol(predicted)) + 2) / (colSums(predicted) + 2))
    return(replace(model, "offset", list(model$offset + moved)))
  }
  errors <- cases$y - predicted[, 1]
  lines <- line_numbers(model, cases$groups, length(errors))
  if (all(lines == 0)) model$offset <- model$offset + mean(errors)
  for (line in names(model$lines)[which(tabulate(lines) >= 5)]) {
    before <- offset_for(model, line) - model$offset
    model$line_offsets[line] <- before + mean(errors[cases$groups %in% line])
  }
  model
}

refit_on <- function(model, rows, threads) {
  model <- with_members(model, fit_members(model$members, kept_problem(model, threads, rows)))
  model$kept$unseen <- 0L
  model
}

# A blend may hold the training mean as a guard against drift, which a maintained model can do
# without. Returns the `model` without that member, or NULL.
without_mean <- function(model) {
  is_mean <- !vapply(model$members, is_learner, TRUE)
  if (any(is_mean) && !all(is_mean) && !has_classes(model$outcome)) {
    members <- model$members[!is_mean]
    weights <- proportions(pluck(members, "weight", 0))
    replace(model, "members", list(Map(replace, members, "weight", weights)))
  }
}

with_members <- function(predictor, members) {
  predictor[c("members", "offset", "line_offsets")] <- list(members, 0, NULL)
  predictor
}

# A quick search on the kept `rows`, among the features that the model has.
search_again <- function(model, rows, threads) {
  problem <- kept_problem(model, threads, rows)
  problem$cases$inputs <- NULL
  search <- c(quick_search, list(learners = model$learners))
  choice <- if (is_forecast(model)) {
    choose_forecast(problem, model$design, search)
  } else {
    choose_by_blend(sets_again(model$design, model$members), problem, search, FALSE)
  }
  choice$lead_factors <- model$lead_scales$factors
  record <- c(
    choice_record(choice, choice$sets, model$outcome),
    training_record(fit_predictor(choice, problem, model$design), choice, problem),
    list(table_rows = 0L, line_offsets = NULL)
  )
  model[names(record)] <- record
  model[c("familiar", "counted")] <- NULL
  loss <- rust("profiles", list(x = cbind(choice$assessment$losses)))$columns
  model$profiles["loss"] <- loss
  model$lines[] <- lapply(model$lines, replace, "loss", loss)
  model$kept[c("rows_depend", "unseen")] <- list(TRUE, 0L)
  model
}

# The `model` with any fallback fitted on the `recent` rows, if they are enough.
with_fallback_on <- function(model, recent, threads) {
  if (!is.null(model$fallback)) {
    rows <- if (length(recent) >= 200) recent else seq_along(model$kept$y)
    members <- fit_members(model$fallback$members, kept_problem(model, threads, rows))
    model$fallback <- with_members(model$fallback, members)
  }
  model
}
