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

# A class is rare if it has less than this share of the rows that equal classes would give it.
rare_class_share <- 0.5
most_rare_classes <- 3
shown_thresholds <- c(0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)

# For the rarest classes and some thresholds on their probability, what an alarm at that threshold
# would have done in the held-out rows. NULL if no class is rare.
threshold_table <- function(model) {
  rows <- held_out_classes(model)
  counts <- if (is.null(model$counted)) rep(1, length(rows$observed)) else rows$weights
  shares <- proportions(tapply(counts, rows$observed, sum, default = 0))
  rare <- names(sort(shares[shares > 0 & shares < rare_class_share / length(shares)]))
  do.call(rbind, lapply(utils::head(rare, most_rare_classes), function(class) {
    # Far below the class's own share, nearly every row raises an alarm.
    threshold <- shown_thresholds[shown_thresholds >= shares[[class]] / 4]
    if (length(threshold) == 0) threshold <- min(shown_thresholds)
    is_class <- rows$observed == class
    alarms <- function(among) {
      vapply(
        threshold, function(least) sum(counts[among & rows$probabilities[, class] >= least]), 0
      )
    }
    caught <- alarms(is_class)
    false_alarms <- alarms(!is_class)
    data.frame(
      class, threshold, caught, missed = sum(counts[is_class]) - caught, false_alarms,
      caught_share = caught / sum(counts[is_class]),
      false_alarm_share = false_alarms / sum(counts[!is_class])
    )
  }))
}

print_thresholds <- function(table) {
  for (class in unique(table$class)) {
    rows <- table[table$class == class, ]
    cat("\n")
    say(
      "The class ", quote_text(class), " is rare. An alarm whenever its probability reaches a ",
      "threshold would have done this on the held-out rows:"
    )
    with_share <- function(counts, shares) {
      format(paste0(format_count(counts), " (", format_percent(shares), ")"), justify = "right")
    }
    print_table(most = Inf, data.frame(
      threshold = rows$threshold, caught = with_share(rows$caught, rows$caught_share),
      missed = rows$missed, `false alarms` = with_share(rows$false_alarms, rows$false_alarm_share),
      check.names = FALSE
    ))
  }
  say(
    "If a miss costs k times as much as a false alarm, the best threshold is 1 / (1 + k). `costs` ",
    "in predict() applies it."
  )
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
