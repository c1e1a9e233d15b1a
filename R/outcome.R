# What is predicted, and how a miss is counted. An outcome names its `loss` in core/src/loss, and
# has a number of `classes`, which is 0 for numbers. Numbers keep within its `bounds`.

number_outcome <- function(bounds = c(-Inf, Inf)) {
  list(loss = "squared_error", classes = 0L, bounds = bounds)
}

within_bounds <- function(values, outcome) {
  values[which(values < outcome$bounds[1])] <- outcome$bounds[1]
  replace(values, which(values > outcome$bounds[2]), outcome$bounds[2])
}

# The target as the core takes it.
as_target <- function(y, outcome) {
  list(values = y, classes = outcome$classes)
}

# A prediction from the core, as users get it.
from_prediction <- function(prediction, outcome) {
  prediction[, 1]
}

# Rows of catalogue()$metrics.
metrics_of <- function(outcome) {
  metrics <- catalogue()$metrics
  metrics[metrics$loss == outcome$loss, ]
}

# The name of the metric that a model reports as its error.
error_name <- function(outcome) {
  metrics <- metrics_of(outcome)
  metrics$name[metrics$is_error]
}

# The metrics on which a candidate has to beat the baseline.
deciding_metrics <- function(outcome) {
  c(error_name(outcome), "RSE")
}

# The metrics that a printout shows.
headline_metrics <- function(outcome) {
  c(error_name(outcome), "MAE", "R2")
}

# The error for a mean loss.
in_error_units <- function(mean_loss, outcome) {
  sqrt(mean_loss)
}

# The error of several batches together, from theirs and their `rows`.
pool_errors <- function(errors, rows, outcome) {
  in_error_units(stats::weighted.mean(errors^2, rows), outcome)
}

# The pooled error of a leaderboard's `row`, on the `observed` values that it was scored on.
pooled_error <- function(row, observed, outcome) {
  in_error_units(row$RSE * mean((observed - mean(observed))^2), outcome)
}

# The metrics in a table of `scores` as a ballot, on which lower is better.
as_ballot <- function(scores, outcome) {
  metrics <- metrics_of(outcome)
  signs <- ifelse(metrics$higher_is_better, -1, 1)
  as.matrix(scores[metrics$name]) * rep(signs, each = nrow(scores))
}
