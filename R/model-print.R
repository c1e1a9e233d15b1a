#' Describe a model in plain words
#'
#' `print()` says what won and what error to expect. `summary()` adds the comparison with the
#' training mean, the best candidates, and anything that calls for caution.
#'
#' @param x,object A [selfx_model].
#' @param ... Not used.
#' @return `summary()` gives a list that prints itself, with the `metrics`, the `baseline` row and
#'   the `best` rows of the leaderboard, any metrics on `familiar` rows (see [selfX-modelling]), and
#'   for classes the held-out `confusion` table. Where a class has less than half of an equal share
#'   of the rows, `thresholds` has what an alarm on its probability would have `caught` and
#'   `missed`, and its `false_alarms`. `verdict` has the sentences that [selfx.report()] opens with.
#'   `print()` returns its argument invisibly.
#' @export
#' @examples
#' set.seed(1)
#' summary(modeling.owa(mtcars, c("hp", "wt"), "mpg", quiet = TRUE))
summary.selfx_model <- function(object, ...) {
  object <- open_model(object)
  summary <- list(
    headline = model_headline(object),
    verdict = model_verdict(object),
    steps = c(object$steps, describe_made(object)),
    audit = object$audit,
    details = member_details(object),
    findings = model_findings(object),
    metrics = object$metrics,
    familiar = object$familiar$metrics,
    by_progress = object$metrics_by_progress,
    by_lead = object$metrics_by_lead,
    baseline = baseline_row(object$leaderboard),
    best = best_rows(object),
    shown = headline_metrics(object$outcome),
    confusion = if (has_classes(object$outcome)) confusion_table(object),
    thresholds = if (has_classes(object$outcome)) threshold_table(object)
  )
  structure(summary, class = "summary.selfx_model")
}

#' @rdname summary.selfx_model
#' @export
print.selfx_model <- function(x, ...) {
  x <- open_model(x)
  print_fields(model_headline(x))
  invisible(x)
}

#' @export
print.summary.selfx_model <- function(x, ...) {
  print_fields(x$headline)
  if (length(x$steps) > 0) cat("\nWhat was done to the data:\n")
  for (step in x$steps) say("- ", step, indent = 2)
  if (NROW(x$audit) > 0) {
    cat("\nThe audit found the following (`$audit` has the details):\n")
    print_table(audit_table(x$audit)[c("kind", "column", "rows", "action")], most = 15)
  }
  for (finding in x$findings) {
    cat("\n")
    say(finding)
  }
  if (!is.null(x$by_progress)) {
    cat("\nThe error as a batch goes on:\n")
    errors <- x$by_progress
    errors$progress <- paste0(round(100 * errors$progress), "%")
    print_table(errors, most = 20)
  }
  if (!is.null(x$by_lead)) {
    cat("\nThe error by lead, beside that of the naive forecasts:\n")
    print_table(x$by_lead[thin(nrow(x$by_lead), 24), ], most = 24)
  }
  if (!is.null(x$confusion)) print_confusion(x$confusion)
  if (!is.null(x$thresholds)) print_thresholds(x$thresholds)
  if (length(x$details) > 0) writeLines(c("", x$details))
  cat("\nThe best candidates", if (!is.null(x$by_lead)) " at the longest lead", ":\n", sep = "")
  last <- if (is.null(x$best$weight)) "owa" else "weight"
  shown <- x$best[c("input_set", "learner", "normalization", x$shown, last)]
  shown$normalization <- sub(" [(].*", "", shown$normalization)
  if (length(unique(stats::na.omit(shown$input_set))) < 2) shown$input_set <- NULL
  print_table(shown, most = 20)
  invisible(x)
}

# The model's members, and the best of the others.
best_rows <- function(model) {
  board <- model$leaderboard
  eligible <- model$standing == "eligible"
  best <- utils::head(rownames(best_per_learner(board[eligible, ], "eligible")), 8)
  is_shown <- board$weight > 0 | (is_forecast(model) & is_naive(board$learner))
  board[rownames(board) %in% c(best, rownames(board)[which(is_shown)]), ]
}

# An input that moves with the target, and not before it, tells a forecast nothing of what is to
# come.
leading_dead_times <- function(model) {
  dead_times <- model$dead_times
  if (!is_forecast(model)) {
    return(dead_times)
  }
  dead_times[which(dead_times > 0 & names(dead_times) %in% model$features)]
}

describe_dead_times <- function(dead_times, time) {
  clear <- dead_times[!is.na(dead_times)]
  if (length(clear) > 0) {
    enumerate(paste0(names(clear), " (", describe_span(clear, time), ")"), most = 12)
  }
}

describe_extras <- function(design) {
  extras <- c(
    if (!is.null(design$forecast)) {
      delay <- design$time$delay
      paste0(
        "the target's own past",
        if (delay > 0) paste(",", describe_span(delay, design$time), "late")
      )
    } else if (uses_known(design)) {
      paste(
        "the target's own values from", describe_span(design$time$delay, design$time), "earlier"
      )
    },
    if (any(feature_is(design$features, "calendar"))) "the calendar",
    if (!is.null(design$batch)) "the earlier rows of the batch"
  )
  if (length(extras) > 0) enumerate(extras)
}

describe_history <- function(model) {
  history <- model$history
  if (nrow(history) > 0) {
    last <- history[nrow(history), ]
    recent <- utils::tail(history[history$rows > 0, ], 10)
    paste0(
      "It has been maintained ", if (last$batch == 1) "once" else count_of(last$batch, "time"),
      if (nrow(recent) > 0) {
        error <- pool_errors(recent$rmse, recent$rows, model$outcome)
        paste0(
          ", and its ", error_words(model$outcome), " was ", format_number(error), " on the last ",
          count_of_cases(sum(recent$rows), model$design)
        )
      },
      ". The last status was ", quote_text(last$status), ", and the action ",
      quote_text(last$action), ". ", last$reason
    )
  }
}

describe_state_errors <- function(errors) {
  if (!is.null(errors)) {
    text <- paste0(
      "RMSE ", format_number(errors$RMSE), ", MAE ", format_number(errors$MAE), ", on ",
      count_of(errors$rows, "row"), " (their mean alone has RMSE ",
      format_number(errors$RMSE_of_mean), ")"
    )
    stats::setNames(text, paste("While", errors$state))
  }
}

describe_validation <- function(model) {
  measured <- model$counted %||%
    c(rows = sum(!is.na(model$folds)), folds = max(model$folds, na.rm = TRUE))
  paste0(
    count_of_cases(measured[["rows"]], model$design), " in ",
    describe_folds(model$fold_scheme, measured[["folds"]], model$fold_finding)
  )
}

# Familiar rows gain from their own predictor, and may still be the harder ones of a table.
has_easy_familiar_rows <- function(model) {
  isTRUE(model$familiar$metrics[[error_name(model$outcome)]] < model_error(model))
}

describe_familiar <- function(model) {
  familiar <- model$familiar
  if (!is.null(familiar)) {
    paste0(
      "That error is for rows of new batches, and for rows unlike any in the table. A row that is ",
      "close to one of the table's batches or repeats one of its rows is familiar, and gets what ",
      "those tell. The ", error_words(model$outcome), " on ", count_of(familiar$rows, "such row"),
      " was ", format_number(familiar$metrics[[error_name(model$outcome)]]), ".",
      if (!has_easy_familiar_rows(model)) " Without what those tell, it was higher still.",
      if (familiar$has_copies_only) {
        " Exact copies do not show how well a measurement repeats, so their intervals stay wide."
      }
    )
  }
}

describe_horizon <- function(design) {
  ahead <- design$forecast$ahead
  paste0(
    "a forecast up to ", describe_lead(design$forecast$horizon, design), " ahead",
    if (length(ahead) > 0) paste0(", which knows ", quote_names(ahead), " in advance")
  )
}

describe_learner <- function(model) {
  if (is_forecast(model)) {
    return(paste(describe_band_learners(model), collapse = "; "))
  }
  paste0(model$label, if (model$learner != "blend") paste0(" (", model$learner, ")"))
}

error_heading <- function(design) {
  if (!is.null(design$forecast)) {
    paste("Error at lead", design$forecast$horizon)
  } else if (is_end_quality(design)) {
    "Error at a batch's end"
  } else {
    "Error on new rows"
  }
}

model_headline <- function(model) {
  shown <- headline_metrics(model$outcome)
  describe_metrics <- function(metrics) {
    toString(paste(in_words(shown), format_number(metrics[shown])))
  }
  c(
    paste0("A selfX model of ", quote_names(model$target)),
    Horizon = if (is_forecast(model)) describe_horizon(model$design),
    Learner = describe_learner(model),
    Inputs = if (length(model$features) > 0) enumerate(model$features, most = 12) else "none",
    `Also uses` = describe_extras(model$design),
    Classes = if (has_classes(model$outcome)) enumerate(model$outcome$levels, most = 12),
    Weights = model$design$weights,
    Bounds = describe_bounds(model$outcome$bounds),
    Normalization = if (model$policy == "vote") model$normalization,
    `Dead times` = describe_dead_times(leading_dead_times(model), model$design$time),
    `Error at lead 1` = if (length(model$nearer) > 0) describe_metrics(model$nearer[[1]]$metrics),
    stats::setNames(describe_metrics(model$metrics), error_heading(model$design)),
    `On familiar rows` = if (has_easy_familiar_rows(model)) {
      describe_metrics(model$familiar$metrics)
    },
    describe_state_errors(model$metrics_by_state),
    `Measured on` = describe_validation(model),
    Maintenance = describe_history(model)
  )
}

model_findings <- function(model) {
  failed <- sum(model$standing == "failed")
  note <- model$leaderboard$note[1]
  c(
    if (is_forecast(model)) describe_forecast(model) else describe_accuracy(model),
    describe_familiar(model), if (!is_forecast(model)) describe_rivals(model),
    if (isFALSE(model$refit)) paste0("The model was trained without fold ", model$fcv, "."),
    if (nzchar(note)) paste0("A note on the fit: ", note, "."),
    if (failed > 0) paste0(count_of(failed, "candidate"), " failed; the leaderboard says why.")
  )
}

describe_forecast <- function(model) {
  errors <- model$metrics_by_lead
  name <- error_words(model$outcome)
  compared_at <- function(row) {
    naive <- unlist(errors[row, -(1:2), drop = FALSE])
    paste0(
      describe_lead(errors$horizon[row], model$design), " ahead, the ", name, " is ",
      format_number(errors[row, 2]), ", against ", format_number(min(naive)), " for the ",
      in_words(names(which.min(naive))), "."
    )
  }
  c(
    describe_naive_leads(model),
    paste(c(
      vapply(unique(c(1, nrow(errors))), compared_at, ""),
      paste0(
        "Always predicting ", baseline_words(model$outcome), " gives ",
        format_number(baseline_error(model)), "."
      )
    ), collapse = " "),
    history_of_bands(model)
  )
}

describe_accuracy <- function(model) {
  board <- model$leaderboard
  name <- error_words(model$outcome)
  with_article <- paste(if (has_classes(model$outcome)) "a" else "an", name)
  error <- model_error(model)
  baseline <- baseline_error(model)
  standard_error <- board_errors(board, model$outcome, "_se")[1]
  last <- board_errors(board, model$outcome)[board$learner == "last_value"]
  c(
    if (model$learner == "mean") {
      paste0(
        "No learner did better than always predicting ", baseline_words(model$outcome),
        ", so the model does just that."
      )
    } else if (has_classes(model$outcome)) {
      describe_class_accuracy(model, baseline)
    } else {
      errors <- abs(model$observed - model$cv_fitted)
      errors <- errors[drawn_by_weight(which(!is.na(errors)), model$weights)]
      paste0(
        "On ", if (is.null(model$design$batch)) "rows" else "batches",
        " that it had not seen, the model was off by ",
        format_number(model$metrics[["MAE"]]), " on average, and by less than ",
        format_number(stats::quantile(errors, 0.9)), " nine times in ten. Its ", name,
        " is ", round(100 * (1 - error / baseline)),
        "% below that of always predicting the mean (", format_number(baseline), ")."
      )
    },
    if ("last_value" %in% board$learner[-1]) {
      paste0(
        "Repeating the last known value instead would give ", with_article, " of ",
        format_number(last), "."
      )
    },
    if (!is.null(model$fallback)) {
      paste0(
        "If measurements of ", quote_names(model$target), " stop coming, expect ", with_article,
        " of ", format_number(model$fallback$metrics[[error_name(model$outcome)]]), "."
      )
    },
    if (uses_history(model$design)) history_needed(model$design),
    if (model$learner != "mean" && baseline - error < 2 * standard_error) {
      paste(
        "The model's gain over", baseline_words(model$outcome),
        "is small beside the differences between folds, and may be luck."
      )
    }
  )
}

# Why the leaderboard may show a lower error than the model's.
describe_rivals <- function(model) {
  errors <- board_errors(model$leaderboard, model$outcome)
  lowest <- which.min(errors)
  if (model$policy == "blend" && errors[lowest] < errors[1]) {
    paste0(
      "The best of many candidates is partly lucky, so the model's error was measured with each ",
      "fold left out of the choice. That is why some candidates below show a lower one."
    )
  } else if (model$policy == "vote" && errors[lowest] < 0.95 * errors[1]) {
    paste0(
      "One candidate, ", model$leaderboard$learner[lowest], ", has a lower ",
      error_name(model$outcome), " of ", format_number(errors[lowest]),
      ". It lost the vote, which counts all six metrics under every normalization."
    )
  }
}

# Lines on the members that are an equation or an evolved ensemble.
member_details <- function(model) {
  names <- model$design$features$name
  unlist(Map(model$members, describe_members(model$members), f = function(member, shown) {
    if (!is.null(shown$networks)) {
      describe_networks(shown)
    } else if (!is.null(shown$formula)) {
      columns <- replace(names, names == "", "(unnamed)")[member$feature_set$columns]
      paste("The equation:", call_text(tree_call(shown$formula, columns)))
    }
  }))
}

# A sentence on the best made features of the heaviest members, or NULL.
describe_made <- function(model) {
  features <- model$design$features
  is_mean <- features$kind == "code"
  names <- ifelse(is_mean, input_names(model$design)[features$input], features$name)
  made <- Map(model$members, describe_members(model$members), f = function(member, shown) {
    lapply(utils::head(shown$made, 3), function(made) {
      list(operation = made$operation, parts = names[member$feature_set$columns[made$columns]])
    })
  })
  made <- unlist(made, recursive = FALSE)
  # Another member may have made the same feature the other way round.
  is_repeat <- duplicated(lapply(made, function(made) c(made$operation, sort(made$parts))))
  phrases <- vapply(made[!is_repeat], FUN.VALUE = "", function(made) {
    if (made$operation == "deviation") {
      paste(quote_names(made$parts[1]), "less its mean for the same", quote_names(made$parts[2]))
    } else {
      paste("the", made$operation, "of", quote_names(made$parts))
    }
  })
  if (length(phrases) > 0) {
    paste0(
      "Gave some learners further inputs, each made from two others. Among them are ",
      paste(utils::head(phrases, 4), collapse = "; "), "."
    )
  }
}

describe_networks <- function(shown) {
  labels <- paste0("n", seq_along(shown$networks))
  formula <- if (!is.null(shown$formula)) short_call(tree_call(shown$formula, labels))
  listed <- labels %in% c("n1", "n2", "n3", all.vars(formula))
  c(
    if (is.null(formula)) {
      paste("No evolved formula beat the plain average of the", length(labels), "networks.")
    } else {
      paste("The evolved formula, on z-scores:", call_text(formula))
    },
    "The layers of the best networks, and of any others in the formula:",
    paste0("  ", format(labels[listed]), "  ", shown$networks[listed])
  )
}
