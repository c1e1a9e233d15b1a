# How well a model tells classes apart, on its held-out rows.

# The held-out rows' `observed` and `predicted` classes, their `probabilities` and their `weights`.
held_out_classes <- function(model) {
  scored <- !is.na(model$cv_fitted[, 1])
  probabilities <- model$cv_fitted[scored, model$outcome$levels, drop = FALSE]
  levels <- factor(model$outcome$levels, model$outcome$levels)
  list(
    observed = levels[model$observed[scored] + 1],
    predicted = levels[max.col(probabilities, "first")], probabilities = probabilities,
    weights = model$weights[scored] %||% rep(1, sum(scored))
  )
}

confusion_table <- function(model) {
  rows <- held_out_classes(model)
  counts <- table(observed = rows$observed, predicted = rows$predicted)
  if (!is.null(model$counted)) {
    counts[] <- tapply(rows$weights, rows[c("observed", "predicted")], sum, default = 0)
  }
  counts
}

# The table of more classes is too wide to print.
most_tabled_classes <- 12

print_confusion <- function(table) {
  if (nrow(table) <= most_tabled_classes) {
    cat("\nHow the held-out rows were classified:\n")
    dimnames(table) <- lapply(dimnames(table), short_labels, 14)
    print(table)
  } else {
    cat("\nThe commonest mistakes on the held-out rows:\n")
    cells <- as.data.frame(table, responseName = "rows")
    cells <- cells[cells$observed != cells$predicted & cells$rows > 0, ]
    print_table(cells[order(-cells$rows), ], 10)
  }
}

# The share of the commonest class, named by it.
base_rate <- function(model) {
  rows <- held_out_classes(model)
  shares <- proportions(tapply(rows$weights, rows$observed, sum, default = 0))
  shares[which.max(shares)]
}

format_percent <- function(share) {
  paste0(round(100 * share, 1), "%")
}

describe_hit_rate <- function(model) {
  base <- base_rate(model)
  paste0(
    format_percent(model$metrics[["accuracy"]]), ", against a base rate of ", format_percent(base),
    " for always predicting ", quote_text(names(base))
  )
}

describe_class_accuracy <- function(model, baseline) {
  metrics <- model$metrics
  paste0(
    "On ", if (is.null(model$design$batch)) "rows" else "batches",
    " that it had not seen, the model's accuracy was ", describe_hit_rate(model),
    ". Its balanced accuracy, in which each class counts alike, was ",
    format_percent(metrics[["balanced_accuracy"]]), ", and its AUC was ",
    format_number(metrics[["AUC"]]), ". Its log loss was ", format_number(metrics[["log_loss"]]),
    ", against ", format_number(baseline), " for always giving each class its share of the rows."
  )
}
