# The candidates as users see them.

# `candidates` are in their final order, and have their `owa` score and perhaps their `weight`.
as_leaderboard <- function(candidates, sets, outcome) {
  names <- unlist(lapply(sets, `[[`, "name"))
  errors <- candidates[c("standard_error", "training_error")]
  data.frame(
    input_set = replace(names[candidates$set], candidates$is_baseline, NA),
    candidates[c("family", "learner", "normalization", metrics_of(outcome)$name)],
    stats::setNames(errors, paste0(error_name(outcome), c("_se", "_train"))),
    candidates[intersect(c("owa", "weight"), names(candidates))],
    status = describe_standing(candidates, outcome), note = candidates$note, row.names = NULL
  )
}

describe_standing <- function(candidates, outcome) {
  words <- cbind(
    eligible = "ok",
    behind = paste(
      "no better than", if (has_classes(outcome)) "the shares" else "the training mean"
    ),
    failed = paste("failed:", candidates$failure),
    left = paste(
      "left the race with", format_number(candidates$behind, 2), "times the best",
      error_words(outcome)
    )
  )
  words[cbind(seq_len(nrow(words)), match(candidates$standing, colnames(words)))]
}

# The rows of a model's leaderboard that could have won, with the best of each learner on each set.
best_per_learner <- function(board, standing) {
  best <- !duplicated(board[c("input_set", "learner")])
  board[best & standing == "eligible", ]
}

# Each row's error, and its standard error.
board_errors <- function(board, outcome, suffix = "") {
  board[[paste0(error_name(outcome), suffix)]]
}

baseline_row <- function(board) {
  board[board$learner == "mean", ]
}
