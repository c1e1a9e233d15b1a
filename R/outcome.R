# What is predicted, and how it is judged. An outcome names the `loss` in core/src/loss that its
# models are judged by, whatever their members minimise. It has a number of `classes`, which is 0
# for numbers. Numbers keep within its `bounds`. Classes are counted from 0 in the order of its
# `levels`, and users see all its `labels`.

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

# The facts about each kind of target.
#
# * `name`: what is predicted, in a sentence.
# * `takes`: the column of catalogue()$entries that marks its learners.
# * `baseline`: what the baseline predicts, in a sentence and on the leaderboard.
# * `deciding`, `headline`: besides its error, the metrics on which a candidate has to beat the
#   baseline, and those that a printout shows.
# * `to_error`, `to_loss`: from a mean loss to the error that users read, and back.
outcome_kinds <- list(
  number = list(
    name = "numbers", takes = "takes_numbers",
    baseline = c(sentence = "the mean", board = "the training mean"),
    deciding = "RSE", headline = c("MAE", "R2"), to_error = sqrt, to_loss = function(error) error^2
  ),
  classes = list(
    name = "classes", takes = "takes_classes",
    baseline = c(sentence = "the classes' shares", board = "the shares"),
    deciding = NULL, headline = c("accuracy", "AUC"), to_error = identity, to_loss = identity
  )
)

outcome_kind <- function(outcome) {
  outcome_kinds[[if (has_classes(outcome)) "classes" else "number"]]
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
# With `costs`, the cheapest class is named in place of the likeliest.
as_response <- function(values, outcome, abstain = 0, costs = NULL) {
  if (!has_classes(outcome)) {
    return(values)
  }
  top <- max.col(if (is.null(costs)) values else -values %*% costs, "first")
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
  outcome_kind(outcome)$baseline[["sentence"]]
}

# The metrics on which a candidate has to beat the baseline.
deciding_metrics <- function(outcome) {
  c(error_name(outcome), outcome_kind(outcome)$deciding)
}

# The metrics that a printout shows.
headline_metrics <- function(outcome) {
  c(error_name(outcome), outcome_kind(outcome)$headline)
}

# The error for a mean loss.
in_error_units <- function(mean_loss, outcome) {
  outcome_kind(outcome)$to_error(mean_loss)
}

# The error of several batches together, from theirs and their `rows`.
pool_errors <- function(errors, rows, outcome) {
  losses <- outcome_kind(outcome)$to_loss(errors)
  in_error_units(stats::weighted.mean(losses, rows), outcome)
}

# The metrics in a table of `scores` as a ballot, on which lower is better.
as_ballot <- function(scores, outcome) {
  metrics <- metrics_of(outcome)
  signs <- ifelse(metrics$higher_is_better, -1, 1)
  as.matrix(scores[metrics$name]) * rep(signs, each = nrow(scores))
}

# Checks the lowest and the highest value that a number can take. Returns NULL, or the two with an
# infinite one for NA.
check_range <- function(x, name) {
  if (is.null(x)) {
    return(NULL)
  }
  sound <- is.vector(x, "numeric") && length(x) == 2
  ends <- if (sound) ifelse(is.na(x), c(-Inf, Inf), x)
  if (!sound || ends[1] > ends[2]) {
    abort_argument(name, "a lower and an upper limit, such as c(0, 100) or c(0, Inf)", x)
  }
  as.double(ends)
}

# The bounds `given`, or else those that the values `y` of the `target` suggest. They are in these
# `rows` of the table.
target_bounds <- function(given, y, rows, target) {
  if (is.null(given)) {
    # That a logarithm was never negative says nothing.
    is_log <- rlang::is_call(target$call, c("log", "log10", "log2"))
    bounds <- if (is_log) c(-Inf, Inf) else rust("natural_bounds", list(y = y))$value
    return(structure(bounds, guessed = TRUE))
  }
  beyond <- which(y < given[1] | y > given[2])
  if (length(beyond) > 0) {
    abort_selfx(
      "argument", quote_names(target$name), " lies beyond `bounds` in ",
      count_of(length(beyond), "row"), ", such as ", format_number(y[beyond[1]]), " in row ",
      rows[beyond[1]], ". Widen the bounds, or correct those values."
    )
  }
  given
}

# A bound that was only guessed goes once the values `y` pass it.
bounds_after <- function(bounds, y) {
  if (isTRUE(attr(bounds, "guessed"))) {
    passed <- c(any(y < bounds[1]), any(y > bounds[2]))
    bounds[passed] <- c(-Inf, Inf)[passed]
  }
  bounds
}

describe_bounds <- function(bounds) {
  if (any(is.finite(bounds))) {
    paste0(
      enumerate(paste(c("at least", "at most"), format_number(bounds, 6))[is.finite(bounds)]),
      if (isTRUE(attr(bounds, "guessed"))) ", as the data suggest"
    )
  }
}
