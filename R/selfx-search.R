# The search of selfx(): pilots on every input set, the portfolio on the best, and a blend.
# `trials` holds the `fits` made so far and their cross-validation `results`.

# `sets` is a named list of input sets. The second stands in for any that is too wide for a
# learner, and one called "last known" is the input of that baseline. Returns the
# `leaderboard`, the unfitted `members`, and each row's prediction `cv_fitted`.
search_models <- function(problem, sets, effort, orness) {
  columns <- lapply(sets, columns_by_fold, problem)
  width <- vapply(columns, function(folds) length(folds[[1]]), 0)
  compared <- which(names(sets) != "last known")
  on_set <- function(items, set) {
    lapply(items, function(item) {
      too_wide <- width[set] > item$widest && length(compared) > 1
      item_fit(item, if (too_wide) 2L else set, problem, sets)
    })
  }
  run <- function(trials, fits, main = FALSE) {
    fits <- setdiff(unique(fits), trials$fits)
    results <- cross_validate(problem, fits, columns, main)
    list(fits = c(trials$fits, fits), results = c(trials$results, results))
  }
  for_each <- function(chosen, items) {
    unlist(
      lapply(chosen, function(set) on_set(items(width[[set]], effort), set)), recursive = FALSE
    )
  }
  baseline_fits <- c(
    list(item_fit(portfolio_item("mean", 1), 1L, problem)),
    lapply(which(names(sets) == "last known"), item_fit,
      item = portfolio_item("last_value", 1), problem = problem
    )
  )
  scouts <- if (length(compared) > 1) for_each(compared, pilots)
  if (length(problem$y) > racing_rows) scouts <- lapply(scouts, c, row_limit = racing_rows)
  trials <- run(NULL, c(baseline_fits, scouts))
  ahead <- sets_ahead(trial_table(trials, problem)[-seq_along(baseline_fits), ], effort, orness)
  if (length(problem$y) > racing_rows) {
    # On these sets, the portfolio repeats the pilots on more rows.
    repeated <- pluck(trials$fits, "set", 0L) %in% ahead
    trials <- lapply(trials, `[`, replace(!repeated, seq_along(baseline_fits), TRUE))
  }
  trials <- run(trials, for_each(ahead, function(...) portfolio(length(problem$y), ...)), TRUE)

  candidates <- trial_table(trials, problem)
  choice <- choose_blend(candidates, trials$results, problem, orness)
  chosen <- which(choice$weights > 0)
  needed <- unique(candidates$set[chosen])
  final <- replace(
    list(), needed, lapply(sets[needed], function(set) set(training_rows(problem), 0))
  )
  members <- lapply(chosen[order(-choice$weights[chosen])], function(k) {
    task <- new_task(trials$fits[[k]], final[[candidates$set[k]]], 0)
    list(task = task, output = 1L, weight = choice$weights[k])
  })
  list(
    leaderboard = blend_leaderboard(candidates, choice, names(sets), problem, orness),
    members = members, cv_fitted = choice$held_out,
    label = if (length(chosen) > 1) {
      paste("a blend of", length(chosen), "learners")
    } else {
      candidates$label[chosen]
    }
  )
}

# One scored row for each fit, with the training mean first.
trial_table <- function(trials, problem) {
  entries <- learner_entries()
  entries <- entries[match(pluck(trials$fits, "learner", ""), entries$learner), ]
  detrend <- pluck(trials$fits, "detrend", TRUE)
  warp <- vapply(trials$fits, function(fit) fit$cleaning$warp, TRUE)
  candidates <- data.frame(
    set = pluck(trials$fits, "set", 0L), family = entries$family,
    learner = paste0(ifelse(detrend, "ridge+", ""), entries$learner),
    label = paste0(entries$label, ifelse(detrend, " on top of ridge regression", "")),
    normalization = ifelse(warp, "log if skewed", normalisation_labels[["none"]]),
    fit = seq_along(trials$fits), output = 1L
  )
  score_candidates(candidates, trials$results, problem)
}

# The first set, and the one whose pilot wins the vote. "best" adds the runner-up.
sets_ahead <- function(pilots, effort, orness) {
  pilots <- pilots[!is.na(pilots$RMSE), ]
  ranked <- if (nrow(pilots) > 0) unique(pilots$set[order(-vote(as_losses(pilots), orness))])
  ahead <- utils::head(ranked, if (effort == "best") 2 else 1)
  if (effort == "quick" && length(ahead) > 0) ahead else union(1L, ahead)
}

# The `weights` of the candidates: a blend, the single winner of the vote, or the mean. Blend and
# single learner are compared on `held_out` predictions, for which each fold's choice was made
# without that fold. Those are also what the model's error is reported from.
choose_blend <- function(candidates, results, problem, orness) {
  usable <- which(!is.na(candidates$RMSE))
  # A learner may have several outputs, of which only the first is a candidate.
  predictions <- vapply(results[usable], function(result) result$predictions[, 1], problem$y)
  select <- function(steps) {
    args <- c(problem[c("y", "splits")], list(predictions = predictions, steps = steps))
    args$forward <- problem$fold_scheme == "forward"
    found <- rust("blend", args, problem$threads, "Blending")
    replace(found, "weights", list(replace(numeric(nrow(candidates)), usable, found$weights)))
  }
  only <- function(k) as.double(seq_len(nrow(candidates)) == k)
  blend <- select(30)
  single <- select(1)
  eligible <- setdiff(which(candidates$status == "ok"), 1)
  # By how many standard errors over the folds `a` is better than `b`.
  lead <- function(a, b) {
    gains <- tapply((b - problem$y)^2 - (a - problem$y)^2, problem$folds, mean)
    mean(gains) / max(stats::sd(gains) / sqrt(length(gains)), 1e-300)
  }
  blended <- sum(blend$weights > 0) > 1 && lead(single$held_out, blend$held_out) < 1
  chosen <- if (blended) blend else single
  if (length(eligible) == 0 || !beats_mean(chosen$held_out, predictions[, 1], problem$y)) {
    list(weights = only(1), held_out = replace(predictions[, 1], is.na(problem$folds), NA))
  } else if (blended) {
    blend
  } else {
    voted <- predictions[, match(eligible, usable), drop = FALSE]
    list(
      weights = only(best_of(candidates, eligible, orness)),
      held_out = held_out_votes(voted, problem, orness)
    )
  }
}

# Each fold's prediction by the column of `predictions` that wins the vote on the other folds.
held_out_votes <- function(predictions, problem, orness) {
  held_out <- rep(NA_real_, length(problem$y))
  splits <- seq_along(problem$splits)
  forward <- problem$fold_scheme == "forward"
  for (k in splits[splits > forward]) {
    others <- problem$splits[if (forward) splits < k else splits != k]
    metrics <- t(pluck(score_predictions(problem, predictions, others), "overall", numeric(6)))
    colnames(metrics) <- metric_names
    rows <- problem$splits[[k]]$test
    held_out[rows] <- predictions[rows, which.max(vote(as_losses(metrics), orness))]
  }
  held_out
}

# By a standard error.
beats_mean <- function(predicted, means, y) {
  gains <- stats::na.omit((means - y)^2 - (predicted - y)^2)
  mean(gains) > stats::sd(gains) / sqrt(length(gains))
}

# The chosen model first, with the metrics of its held-out predictions; then the rest by their vote.
blend_leaderboard <- function(candidates, choice, set_names, problem, orness) {
  eligible <- candidates$status == "ok"
  candidates$owa <- NA_real_
  candidates$owa[eligible] <- vote(as_losses(candidates[eligible, ]), orness)
  candidates$weight <- choice$weights
  candidates$input_set <- replace(set_names[candidates$set], candidates$family == "Baseline", NA)
  chosen <- which(choice$weights > 0)
  first <- candidates[chosen[1], ]
  if (length(chosen) > 1) {
    first[c("family", "learner", "note")] <- list("Blend", "blend", "")
    first[c("input_set", "owa", "weight", "RMSE_train")] <- NA
    first[c("normalization", "status")] <- list("by member", "ok")
  } else {
    candidates <- candidates[-chosen, ]
  }
  score <- score_predictions(problem, choice$held_out)[[1]]
  first[c(metric_names, "RMSE_se")] <- as.list(c(score$overall, score$rmse_se))
  shown <- c(
    "input_set", "family", "learner", "normalization", metric_names, "RMSE_se", "RMSE_train", "owa",
    "weight", "status", "note"
  )
  ranked <- candidates[order(-candidates$owa, candidates$RMSE), ]
  data.frame(rbind(first, ranked)[shown], row.names = NULL)
}
