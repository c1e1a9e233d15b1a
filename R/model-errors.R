# A model's held-out error, and that of guessing the mean.

model_error <- function(model) {
  model$metrics[[error_name(model$outcome)]]
}

# Pooled like the model's own error, whatever the leaderboard shows.
baseline_error <- function(model) {
  row <- baseline_row(model$leaderboard)
  if (model$policy == "blend") {
    return(board_errors(row, model$outcome))
  }
  sqrt(row$RSE * mean((model$observed - mean(model$observed))^2))
}
