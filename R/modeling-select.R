# From out-of-fold predictions to a winner: the successive OWA steps of Algorithm 8.

# Adds the metrics, `status` and `note` to the candidates, whose first row is the baseline.
score_candidates <- function(candidates, results, problem) {
  candidates[c(metric_names, "RMSE_se", "RMSE_train")] <- NA_real_
  candidates$status <- "ok"
  candidates$note <- ""
  for (fit in seq_along(results)) {
    rows <- which(candidates$fit == fit)
    result <- results[[fit]]
    if (!is.null(result$error)) {
      candidates$status[rows] <- result$error
      next
    }
    output <- candidates$output[rows]
    scores <- score_predictions(problem, result$predictions)[output]
    candidates[rows, metric_names] <- t(pluck(scores, "overall", numeric(6)))
    candidates$RMSE_se[rows] <- pluck(scores, "rmse_se", 0)
    candidates$RMSE_train[rows] <- result$training_rmse[output]
    candidates$note[rows] <- result$note
  }
  # The margin keeps a learner that merely reproduces the mean from winning by rounding.
  beats <- function(metric) candidates[[metric]] < candidates[[metric]][1] * (1 - 1e-6)
  behind <- candidates$status == "ok" & !(beats("RMSE") & beats("RSE")) %in% TRUE
  candidates$status[setdiff(which(behind), 1)] <- "no better than the training mean"
  candidates
}

# The six metrics, turned so that lower is better.
as_losses <- function(metrics) {
  losses <- as.matrix(metrics[, metric_names, drop = FALSE])
  losses[, "R2"] <- -losses[, "R2"]
  losses
}

# One score for each learner in `rows`, on its metrics under all normalisations. `rows` holds each
# learner's normalisations together, with "none" first.
#
# Raw inputs saturate a network, which says nothing about the learner: held against it, they would
# hand the vote to learners with many times its error. So they count as no worse than its other
# normalisations.
vote_on_learners <- function(candidates, rows, orness) {
  per_learner <- length(normalisation_labels)
  losses <- matrix(t(as_losses(candidates[rows, ])), ncol = 6 * per_learner, byrow = TRUE)
  losses[, 1:6] <- pmin(losses[, 1:6], pmax(losses[, 7:12], losses[, 13:18]), na.rm = TRUE)
  rep(vote(losses, orness), each = per_learner)
}

best_of <- function(candidates, rows, orness) {
  rows[which.max(vote(as_losses(candidates[rows, ]), orness))]
}

best_fold <- function(problem, predictions, orness) {
  which.max(vote(as_losses(score_predictions(problem, predictions)[[1]]$by_fold), orness))
}

# The row of the winner within one input set, or nothing if no candidate may win.
choose_in_set <- function(candidates, set, orness) {
  rows <- setdiff(which(candidates$set == set), 1)
  eligible <- rows[candidates$status[rows] == "ok"]
  rows <- rows[candidates$learner[rows] %in% candidates$learner[eligible]]
  if (length(rows) > 0) {
    learner <- candidates$learner[rows[which.max(vote_on_learners(candidates, rows, orness))]]
    best_of(candidates, eligible[candidates$learner[eligible] == learner], orness)
  }
}

# `per_set` holds each input set's best row, and `winner` the best of those or else the baseline.
choose_winner <- function(candidates, orness) {
  sets <- unique(candidates$set[-1])
  per_set <- unlist(lapply(sets, choose_in_set, candidates = candidates, orness = orness))
  winner <- if (length(per_set) > 0) best_of(candidates, per_set, orness) else 1L
  list(per_set = per_set, winner = winner)
}

# The winner, then the other candidates that could have won by their learner's score, then the
# baseline, then the rest by their error.
rank_candidates <- function(candidates, winner, orness) {
  eligible <- candidates$status == "ok"
  learner <- paste(candidates$set, candidates$learner)
  voted <- setdiff(which(learner %in% learner[eligible]), 1)
  candidates$owa <- NA_real_
  within_learner <- numeric(nrow(candidates))
  if (length(voted) > 0) {
    candidates$owa[voted] <- vote_on_learners(candidates, voted, orness)
    for (rows in split(voted, learner[voted])) {
      within_learner[rows] <- vote(as_losses(candidates[rows, ]), orness)
    }
  }
  candidates$owa[!eligible] <- NA
  candidates[order(
    seq_along(eligible) != winner, !eligible, -candidates$owa, ifelse(eligible, 0, candidates$RMSE),
    match(learner, learner), -within_learner
  ), ]
}

as_leaderboard <- function(ranked, set_names) {
  data.frame(
    input_set = set_names[ifelse(ranked$engine == "mean", NA_integer_, ranked$set)],
    ranked[c("family", "learner")],
    normalization = unname(normalisation_labels[ranked$normalisation]),
    ranked[c(metric_names, "RMSE_se", "RMSE_train", "owa", "status", "note")],
    row.names = NULL
  )
}
