# The contest of model.maintain(). A challenger is a function from kept rows to a model that has
# learned from them.

# The last `judged` kept rows are new to the model. Returns the `model` to use, the `action`, its
# `reason`, the winner's `errors`, and whether those stay too high and `unexplained`.
challenge <- function(model, judged, threads) {
  n <- length(model$kept$y)
  contest <- new_contest(model, seq(n - judged %/% 2 + 1, n), threads)
  fresh <- function(rows) rows[rows > n - judged]
  # The plant has changed so much that older rows mislead.
  since_change <- function(rows) utils::tail(rows, length(fresh(rows)) + rows_in_trouble(model))
  refit <- function(rows) refit_on(model, rows, threads)

  contest <- enter(contest, "bias", function(rows) correct_bias(model, fresh(rows), threads))
  # A first refit gives up the rows that the model did not keep. Later ones risk little.
  refitted <- any(model$history$action %in% c("refit", "search"))
  contest <- if (refitted) enter(contest, "refit", refit, 0, 1) else enter(contest, "refit", refit)
  if (is_too_high(contest$best$check)) {
    contest <- enter(contest, "refit", function(rows) refit(since_change(rows)))
  }
  if (is_too_high(contest$best$check) && length(since_change(contest$known)) >= 40) {
    contest <- enter(contest, "search", function(rows) {
      search_again(model, since_change(rows), threads)
    })
  }

  best <- contest$best
  list(
    model = if (best$action == "none") model else best$challenger(seq_len(n)), action = best$action,
    errors = model$kept$y[contest$test] - from_prediction(best$predicted, model$outcome),
    reason = describe_contest(contest), unexplained = is_unexplained(contest, fresh(contest$known))
  )
}

# Challengers learn from the `known` rows, which come before those of the `test`.
new_contest <- function(model, test, threads) {
  champion <- c(kept_errors(model, test, threads), action = "none")
  list(
    model = model, test = test, known = seq_len(min(test) - 1), threads = threads,
    champion = champion, best = champion
  )
}

# A model's `predicted` values on some kept `rows`, and the `check` of their error. `standard` is
# the model whose held-out errors set the limit.
kept_errors <- function(model, rows, threads, standard = model) {
  predicted <- model_predictions(model, model$kept$x[rows, , drop = FALSE], threads)
  list(predicted = predicted, check = error_check(standard, model$kept$y[rows], predicted))
}

# The challenger becomes the best if it lowers the error by the share `gain`, and is ahead of the
# champion by `certainty` standard errors.
enter <- function(contest, action, challenger, gain = 0.05, certainty = 2) {
  model <- contest$model
  entry <- kept_errors(challenger(contest$known), contest$test, contest$threads, model)
  found <- rust("contest", list(
    loss = model$outcome$loss, target = as_target(model$kept$y[contest$test], model$outcome),
    old = contest$champion$predicted, new = entry$predicted
  ))
  if (found$certainty > certainty && found$error < (1 - gain) * contest$best$check$rmse) {
    contest$best <- c(entry, list(action = action, challenger = challenger))
  }
  contest
}

# Whether the error is too high throughout the batch, and hardly below that of its `first` rows'
# mean.
is_unexplained <- function(contest, first) {
  model <- contest$model
  constant <- matrix(mean(model$kept$y[first]), length(contest$test))
  is_too_high(kept_errors(model, first, contest$threads)$check) &&
    is_too_high(contest$best$check) &&
    contest$best$check$rmse > sqrt(0.8) * error_check(
      model, model$kept$y[contest$test], constant
    )$rmse
}

# The rows of the unbroken run of degraded batches just before this one.
rows_in_trouble <- function(model) {
  history <- model$history[model$history$rows > 0, ]
  sum(history$rows[rev(cumsum(rev(history$status != "degraded"))) == 0])
}

correct_bias <- function(model, rows, threads) {
  replace(model, "offset", model$offset + kept_errors(model, rows, threads)$check$bias)
}

refit_on <- function(model, rows, threads) {
  with_members(model, fit_members(model$members, kept_problem(model, threads, rows)))
}

with_members <- function(model, members) {
  model$members <- members
  model$offset <- 0
  model$kept$unseen <- 0L
  model
}

# A quick search on the kept `rows`, among the features that the model has.
search_again <- function(model, rows, threads) {
  problem <- kept_problem(model, threads, rows)
  sets <- sets_again(model$design, model$members)
  choice <- choose_by_blend(sets, problem, "quick", 0.4, skewed = FALSE)
  members <- fit_members(choice$members, problem)
  record <- c(
    choice_record(choice, sets, model$outcome), training_record(choice, members, problem),
    table_rows = 0L
  )
  model[names(record)] <- record
  model$profiles$loss <- choice$assessment$profiles$loss
  model$kept$rows_depend <- TRUE
  with_members(model, members)
}

describe_contest <- function(contest) {
  name <- error_name(contest$model$outcome)
  before <- format_number(contest$champion$check$rmse)
  best <- contest$best
  on <- paste0("On the last ", count_of(length(contest$test), "row"), ", ")
  if (best$action == "none") {
    return(paste0(on, "no challenger clearly beat the model's ", name, " of ", before, "."))
  }
  step <- c(bias = "a bias correction", refit = "a refit", search = "a new search")[[best$action]]
  paste0(
    on, step, " lowered the ", name, " from ", before, " to ", format_number(best$check$rmse), "."
  )
}
