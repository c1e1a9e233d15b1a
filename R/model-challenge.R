# The contest of model.maintain(). A challenger is a function from kept rows to a model that has
# learned from them.

# The last `judged` kept rows are new to the model. Returns the `model` to use, the `action`, its
# `reason`, the winner's `scores`, how many rows are to be `learned_from` if the plant has changed,
# and whether its errors stay too high and `unexplained`. It may be known that the plant
# `has_changed`.
challenge <- function(model, judged, threads, has_changed = FALSE) {
  n <- length(model$kept$y)
  contest <- new_contest(model, seq(n - judged + 1, n), threads)
  fresh <- function(rows) rows[rows > n - judged]
  # These rows are all that a challenger should learn from if the plant has changed.
  recent <- function(rows) {
    utils::tail(setdiff(rows, contest$apart), length(fresh(rows)) + rows_in_trouble(model))
  }
  since_change <- function(rows) sort(c(contest$apart, recent(rows)))
  refit <- function(rows) refit_on(model, rows, threads)

  contest <- enter(contest, "bias", function(rows) correct_bias(model, fresh(rows), threads))
  # A first refit gives up the rows that the model did not keep. Later ones risk little.
  refitted <- has_changed || any(model$history$action %in% c("refit", "search"))
  contest <- if (refitted) enter(contest, "refit", refit, 0, 1) else enter(contest, "refit", refit)
  unshrunk <- without_mean(model)
  if (!is.null(unshrunk)) {
    contest <- enter(contest, "refit", function(rows) refit_on(unshrunk, rows, threads))
  }
  refit_since_change <- function(rows) refit(since_change(rows))
  if (has_changed) {
    contest <- enter(contest, "refit", refit_since_change, 0, 1)
  } else if (is_too_high(contest$best$check)) {
    contest <- enter(contest, "refit", refit_since_change)
  }
  may_search <- length(recent(contest$known)) >= 40 && is.null(model$design$batch)
  if (is_too_high(contest$best$check) && may_search) {
    contest <- enter(contest, "search", function(rows) {
      search_again(model, since_change(rows), threads)
    })
  }

  best <- contest$best
  tested <- take_rows(kept_cases(model$kept), contest$test)
  winner <- if (best$action == "none") model else best$challenger(seq_len(n))
  proven <- !is_too_high(best$check) &&
    mean(predict_cases(model, model, tested, threads, judged = TRUE)$outside) > 0.1
  if (proven || best$action %in% c("refit", "search")) {
    kept <- winner$kept
    winner$support <- fit_support(kept$x, model$design, kept$rows_depend, threads, model$support)
  }
  list(
    model = if (best$action == "none") {
      winner
    } else {
      with_fallback_on(winner, since_change(1:n), threads)
    },
    learned_from = length(since_change(1:n)), action = best$action,
    scores = scores_on(best$model, tested, threads),
    reason = describe_contest(contest), unexplained = is_unexplained(contest, fresh(contest$known))
  )
}

# Challengers learn from the `known` rows, which come before those of the `test`: the second half of
# the `judged` ones. They must not spoil the latest of the rows that are `apart` from these.
new_contest <- function(model, judged, threads) {
  test <- utils::tail(judged, length(judged) %/% 2)
  # No batch may be both learned from and tested on.
  if (!is.null(model$design$batch)) {
    names <- unique(model$kept$groups[judged])
    test <- judged[model$kept$groups[judged] %in% utils::tail(names, length(names) %/% 2)]
  }
  cases <- take_rows(kept_cases(model$kept), judged)
  apart <- setdiff(rows_apart(model, cases), judged)
  lines <- unique(line_numbers(model, cases$groups, 1))
  contest <- list(
    model = model, test = test, known = seq_len(min(test) - 1), threads = threads, apart = apart,
    guarded = apart[latest_of_each(model$kept$groups[apart] %||% character(length(apart)), 300)],
    line = if (length(lines) == 1) lines else 0
  )
  champion <- c(kept_errors(contest, model, test), list(action = "none", model = model))
  c(contest, list(champion = champion, best = champion))
}

# The kept rows of the lines, and of the common labels, that the `new` rows lack.
rows_apart <- function(model, new) {
  kept <- model$kept
  apart <- !is.null(new$groups) & kept$groups %in% setdiff(names(model$lines), new$groups)
  apart <- which(apart)
  flags <- which(feature_is(model$design$features, "flag"))
  for (columns in split(flags, model$design$features$input[flags])) {
    label <- function(x) drop(x[, columns, drop = FALSE] %*% seq_along(columns))
    shares <- tabulate(label(kept$x) + 1) / length(kept$y)
    common <- which(shares >= max(0.05, 5 / length(new$y))) - 1
    apart <- union(apart, which(label(kept$x) %in% setdiff(common, label(new$x))))
  }
  sort(apart)
}

# A `rival`'s `predicted` values on some kept `rows`, and the `check` of their error.
kept_errors <- function(contest, rival, rows, line = contest$line) {
  cases <- take_rows(kept_cases(contest$model$kept), rows)
  predicted <- model_predictions(rival, cases$x, contest$threads, cases$groups)
  list(predicted = predicted, check = error_check(contest$model, cases, predicted, line))
}

# The errors of the `model` on the `cases`, over their scales.
scores_on <- function(model, cases, threads) {
  if (!has_classes(model$outcome)) {
    predicted <- predict_cases(model, model, cases, threads, judged = TRUE)
    (cases$y - predicted$value[, 1]) / predicted$scales
  }
}

# The challenger becomes the best if it lowers the error by the share `gain`, and is ahead of the
# champion by `certainty` standard errors.
enter <- function(contest, action, challenger, gain = 0.05, certainty = 2) {
  model <- contest$model
  rival <- challenger(contest$known)
  entry <- kept_errors(contest, rival, contest$test)
  tested <- take_rows(kept_cases(model$kept), contest$test)
  result <- rust("contest", list(
    loss = model$outcome$loss, target = as_target(tested, model$outcome),
    old = contest$champion$predicted, new = entry$predicted
  ))
  wins <- result$certainty > certainty && result$error < (1 - gain) * contest$best$check$rmse
  if (wins && !spoils_others(contest, rival)) {
    contest$best <- c(entry, list(action = action, challenger = challenger, model = rival))
  }
  contest
}

spoils_others <- function(contest, rival) {
  rows <- contest$guarded
  by_line <- split(rows, line_numbers(contest$model, contest$model$kept$groups[rows], length(rows)))
  any(vapply(names(by_line), FUN.VALUE = TRUE, function(line) {
    checks <- lapply(list(contest$model, rival), function(contestant) {
      kept_errors(contest, contestant, by_line[[line]], as.integer(line))$check
    })
    checks[[2]]$rmse > 1.15 * max(checks[[1]]$rmse, checks[[1]]$expected)
  }))
}

# Whether the error is too high throughout the batch, and hardly below that of its `first` rows'
# mean.
is_unexplained <- function(contest, first) {
  model <- contest$model
  cases <- function(rows) take_rows(kept_cases(model$kept), rows)
  constant <- constant_prediction(cases(first), model$outcome, length(contest$test))
  is_too_high(kept_errors(contest, model, first)$check) &&
    is_too_high(contest$best$check) &&
    contest$best$check$rmse > in_error_units(0.8, model$outcome) *
      error_check(model, cases(contest$test), constant)$rmse
}

# The rows of the unbroken run of degraded batches just before this one.
rows_in_trouble <- function(model) {
  history <- model$history[model$history$rows > 0, ]
  sum(history$rows[rev(cumsum(rev(history$status != "degraded"))) == 0])
}

describe_contest <- function(contest) {
  name <- error_words(contest$model$outcome)
  before <- format_number(contest$champion$check$rmse)
  best <- contest$best
  tested <- if (is.null(contest$model$design$batch)) {
    count_of(length(contest$test), "row")
  } else {
    count_of(length(unique(contest$model$kept$groups[contest$test])), "batch", "batches")
  }
  on <- paste0("On the last ", tested, ", ")
  if (best$action == "none") {
    return(paste0(on, "no challenger clearly beat the model's ", name, " of ", before, "."))
  }
  step <- c(bias = "a bias correction", refit = "a refit", search = "a new search")[[best$action]]
  paste0(
    on, step, " lowered the ", name, " from ", before, " to ", format_number(best$check$rmse), "."
  )
}
