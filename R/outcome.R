# What is predicted, and how a miss is counted. An outcome names its `loss` in core/src/loss, and
# has a number of `classes`, which is 0 for numbers. Numbers keep within its `bounds`. Classes are
# counted from 0 in the order of its `levels`, and users see all its `labels`.

number_outcome <- function(bounds = c(-Inf, Inf)) {
  list(loss = "squared_error", classes = 0L, bounds = bounds)
}

# `target` is a design's.
class_outcome <- function(target) {
  # A factor's level may be padded, and is then matched without its padding.
  labels <- c(target$labels, target$labels)
  levels <- labels[match(target$levels, c(target$labels, as_labels(target$labels)))]
  list(
    loss = "log_loss", classes = length(levels), bounds = c(-Inf, Inf), levels = levels,
    labels = target$labels, ordered = target$ordered
  )
}

has_classes <- function(outcome) {
  outcome$classes > 0
}

within_bounds <- function(values, outcome) {
  values[which(values < outcome$bounds[1])] <- outcome$bounds[1]
  replace(values, which(values > outcome$bounds[2]), outcome$bounds[2])
}

# The target of some `cases` as the core takes it.
as_target <- function(cases, outcome) {
  list(values = cases$y, classes = outcome$classes, weights = cases$weights)
}

# A prediction from the core as users get it: numbers, or a probability for each label.
from_prediction <- function(prediction, outcome) {
  if (!has_classes(outcome)) {
    return(prediction[, 1])
  }
  all <- matrix(0 * prediction[, 1], nrow(prediction), length(outcome$labels))
  all[, match(outcome$levels, outcome$labels)] <- prediction
  `colnames<-`(all, outcome$labels)
}

# A prediction from the core, moved by a correction: a number to add, or one for each class's score.
with_offset <- function(prediction, offset, outcome) {
  if (!has_classes(outcome)) {
    return(prediction + offset)
  }
  odds <- prediction * rep(exp(offset), each = nrow(prediction))
  odds / rowSums(odds)
}

# The prediction that does best on the `cases` without inputs, for so many `rows`.
constant_prediction <- function(cases, outcome, rows) {
  level <- if (has_classes(outcome)) {
    proportions(tabulate(cases$y + 1, outcome$classes) + 0.5)
  } else {
    mean(cases$y)
  }
  matrix(level, rows, length(level), byrow = TRUE)
}

as_classes <- function(labels, outcome) {
  factor(labels, outcome$labels, ordered = outcome$ordered)
}

# The values `y` of a target as users know them.
from_target <- function(y, outcome) {
  if (has_classes(outcome)) as_classes(outcome$levels[y + 1], outcome) else y
}

# What from_prediction() gave as one value a row. No class is named below the probability `abstain`.
as_response <- function(values, outcome, abstain = 0) {
  if (!has_classes(outcome)) {
    return(values)
  }
  top <- max.col(values, "first")
  as_classes(
    outcome$labels[replace(top, values[cbind(seq_along(top), top)] < abstain, NA)], outcome
  )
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

# The names of metrics as they stand in a sentence.
in_words <- function(names) {
  chartr("_", " ", names)
}

error_words <- function(outcome) {
  in_words(error_name(outcome))
}

# What the baseline does.
baseline_words <- function(outcome) {
  if (has_classes(outcome)) "the classes' shares" else "the mean"
}

# The metrics on which a candidate has to beat the baseline.
deciding_metrics <- function(outcome) {
  c(error_name(outcome), if (!has_classes(outcome)) "RSE")
}

# The metrics that a printout shows.
headline_metrics <- function(outcome) {
  c(error_name(outcome), if (has_classes(outcome)) c("accuracy", "AUC") else c("MAE", "R2"))
}

# The error for a mean loss.
in_error_units <- function(mean_loss, outcome) {
  if (has_classes(outcome)) mean_loss else sqrt(mean_loss)
}

# The error of several batches together, from theirs and their `rows`.
pool_errors <- function(errors, rows, outcome) {
  losses <- if (has_classes(outcome)) errors else errors^2
  in_error_units(stats::weighted.mean(losses, rows), outcome)
}

# The metrics in a table of `scores` as a ballot, on which lower is better.
as_ballot <- function(scores, outcome) {
  metrics <- metrics_of(outcome)
  signs <- ifelse(metrics$higher_is_better, -1, 1)
  as.matrix(scores[metrics$name]) * rep(signs, each = nrow(scores))
}
