# The candidates as users see them.

# `candidates` are in their final order, and have their `owa` score and perhaps their `weight`.
as_leaderboard <- function(candidates, sets, outcome) {
  names <- unlist(lapply(sets, `[[`, "name"), use.names = FALSE)
  errors <- candidates[c("standard_error", "training_error")]
  input_set <- replace(names[candidates$set], candidates$is_baseline, NA)
  candidates$learner <- distinct_names(candidates, input_set)
  data.frame(
    input_set = input_set,
    candidates[c("family", "learner", "normalization", metrics_of(outcome)$name)],
    stats::setNames(errors, paste0(error_name(outcome), c("_se", "_train"))),
    candidates[intersect(c("owa", "weight"), names(candidates))],
    status = describe_standing(candidates, outcome), note = candidates$note, row.names = NULL
  )
}

# Each candidate's learner. In brackets follow any loss of its own and, where rows would otherwise
# look alike, what sets them apart: "gbm (Huber loss)", "gbm_deep (depth = 12)" or "ridge (pilot)".
distinct_names <- function(candidates, input_set) {
  remarks <- lapply(candidates$method, function(method) loss_labels(method$loss))
  looks <- paste(input_set, candidates$learner, candidates$normalization, remarks)
  for (alike in split(seq_along(looks), looks)) {
    if (length(alike) > 1) {
      remarks[alike] <- Map(c, remarks[alike], telling_traits(candidates$method[alike]))
    }
  }
  brackets <- paste0(" (", vapply(remarks, toString, ""), ")")
  paste0(candidates$learner, ifelse(lengths(remarks) > 0, brackets, ""))
}

# For each of some `methods` of one learner, as few of its traits as tell it from the others.
telling_traits <- function(methods) {
  traits <- do.call(rbind, lapply(methods, method_traits))
  shown <- rep(list(character()), length(methods))
  for (trait in seq_len(ncol(traits))) {
    for (alike in split(seq_along(shown), vapply(shown, toString, ""))) {
      words <- traits[alike, trait]
      if (length(unique(words)) > 1) shown[alike] <- Map(c, shown[alike], words)
    }
    shown <- lapply(shown, setdiff, "")
  }
  shown
}

# In words, all that two methods of one learner can differ in, with "" for what is not worth a word.
method_traits <- function(method) {
  describe <- function(hyperparameter) {
    value <- method$options[[hyperparameter$name]] %||% hyperparameter$default
    shown <- format(value, digits = 3, scientific = FALSE)
    if (is.na(value)) "" else paste(hyperparameter$name, "=", shown)
  }
  c(
    if (is.null(method$row_limit)) "" else "pilot",
    vapply(catalogue()$learners[[method$learner]]$hyperparameters, describe, ""),
    if (isTRUE(method$native)) "labels as they are" else "",
    if (is.null(method$made)) "" else paste(method$made, "made features")
  )
}

describe_standing <- function(candidates, outcome) {
  words <- cbind(
    eligible = "ok",
    behind = paste("no better than", outcome_kind(outcome)$baseline[["board"]]),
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
