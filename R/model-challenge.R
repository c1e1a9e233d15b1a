# The contest of model.maintain(). A challenger is a function from kept rows to a model that has
# learned from them.

# The last `judged` kept rows are new to the model. Returns the `model` to use, the `action`, its
# `reason`, the winner's `errors`, and whether those stay too high and `unexplained`.
challenge <- function(model, judged, threads) {
  kept <- model$kept
  n <- length(kept$y)
  test <- seq(n - judged %/% 2 + 1, n)
  known <- seq_len(min(test) - 1)
  fresh <- function(rows) rows[rows > n - judged]
  errors_of <- function(model, rows = test) {
    kept$y[rows] - model_predictions(model, kept$x[rows, , drop = FALSE], threads)
  }
  too_high <- function(errors) {
    check <- error_check(model, errors)
    check$rmse > check$limit
  }

  champion <- errors_of(model)
  best <- list(action = "none", errors = champion)
  enter <- function(action, challenger, gain = 0.05, certainty = 2) {
    errors <- errors_of(challenger(known))
    gains <- champion^2 - errors^2
    wins <- mean(gains) > certainty * stats::sd(gains) / sqrt(length(gains)) &&
      sum(errors^2) < (1 - gain)^2 * sum(best$errors^2)
    if (wins) list(action = action, errors = errors, challenger = challenger) else best
  }
  best <- enter("bias", function(rows) {
    replace(model, "offset", model$offset + mean(errors_of(model, fresh(rows))))
  })
  refit <- function(rows) refit_on(model, rows, threads)
  # A first refit gives up the rows that the model did not keep. Later ones risk little.
  refitted <- any(model$history$action %in% c("refit", "search"))
  best <- if (refitted) enter("refit", refit, 0, 1) else enter("refit", refit)
  # The plant has changed so much that older rows mislead.
  since_change <- function(rows) utils::tail(rows, length(fresh(rows)) + rows_in_trouble(model))
  if (too_high(best$errors)) {
    best <- enter("refit", function(rows) refit(since_change(rows)))
  }
  if (too_high(best$errors) && length(since_change(known)) >= 40) {
    best <- enter("search", function(rows) search_again(model, since_change(rows), threads))
  }

  constant <- kept$y[test] - mean(kept$y[fresh(known)])
  list(
    model = if (best$action == "none") model else best$challenger(seq_len(n)),
    action = best$action, errors = best$errors, reason = describe_contest(best, champion),
    unexplained = too_high(errors_of(model, fresh(known))) && too_high(best$errors) &&
      sum(best$errors^2) > 0.8 * sum(constant^2)
  )
}

# The rows of the unbroken run of degraded batches just before this one.
rows_in_trouble <- function(model) {
  history <- model$history[model$history$rows > 0, ]
  sum(history$rows[rev(cumsum(rev(history$status != "degraded"))) == 0])
}

kept_problem <- function(model, threads) {
  c(model$kept[c("x", "y")], list(seed = model$seed, threads = threads))
}

refit_on <- function(model, rows, threads) {
  recipe <- lapply(model$recipe, function(member) {
    member$task$rows_depend <- TRUE
    member
  })
  with_members(model, fit_members(kept_problem(model, threads), recipe, rows))
}

with_members <- function(model, members) {
  model$members <- members
  model$offset <- 0
  model$kept$unseen <- 0L
  model
}

# A quick search on the kept `rows`, among the features that the model has.
search_again <- function(model, rows, threads) {
  design <- model$design
  x <- model$kept$x[rows, , drop = FALSE]
  problem <- list(
    x = x, y = model$kept$y[rows], target = model$target, rows = seq_along(rows), table_rows = 0L,
    fenced = list(as.integer(model$recipe[[1]]$task$cleaning$fenced)), skewed = FALSE,
    pooled = TRUE,
    coded = which(design$features$kind == "code"), seed = model$seed, threads = threads
  )
  problem <- with_folds(problem, blocked_folds(length(rows)), "blocked")
  sets <- list(all = fixed_set(learned_features(design)))
  if (uses_history(design)) sets$changes <- changes_set(design, sets$all)
  found <- search_models(problem, sets, "quick", 0.4)
  members <- fit_members(problem, found$members)
  fcv <- best_fold(problem, found$cv_fitted, 0.4)
  new <- new_selfx_model(problem, found$leaderboard, design, members, found$cv_fitted, fcv)
  carried <- c("history", "kept", "usual")
  model[setdiff(names(new), carried)] <- new[setdiff(names(new), carried)]
  model$usual$squared_error <- new$usual$squared_error
  model$label <- found$label
  with_members(model, members)
}

describe_contest <- function(best, champion) {
  rmse <- function(errors) format_number(sqrt(mean(errors^2)))
  on <- paste0("On the last ", count_of(length(champion), "row"), ", ")
  if (best$action == "none") {
    return(paste0(on, "no challenger clearly beat the model's RMSE of ", rmse(champion), "."))
  }
  step <- c(bias = "a bias correction", refit = "a refit", search = "a new search")[[best$action]]
  paste0(on, step, " lowered the RMSE from ", rmse(champion), " to ", rmse(best$errors), ".")
}
