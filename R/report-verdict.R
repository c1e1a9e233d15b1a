# What a report opens with: what the model is good for, and where.

# A named character vector.
model_verdict <- function(model) {
  c(
    `Good for` = describe_use(model), Error = describe_plain_error(model),
    Period = describe_period(model), Dropped = describe_dropped(model)
  )
}

# The error of the best guess that needs no model, named by what that is.
naive_error <- function(model) {
  naive <- model$leaderboard[is_naive(model$leaderboard$learner), ]
  guesses <- c(baseline_error(model), board_errors(naive, model$outcome))
  names(guesses) <- c(
    "always guessing the mean", paste("repeating the", in_words(naive$learner), recycle0 = TRUE)
  )
  guesses[which.min(guesses)]
}

# What a model is good for, by the most that its error may be as a share of the naive one.
use_limits <- c(any = 0.95, trends = 0.7, classes = 0.5, single_rows = 0.33)

describe_use <- function(model) {
  # Telling idle rows from running ones is no feat.
  running <- model$metrics_by_state[1, ]
  share <- max(model_error(model) / naive_error(model), running$RMSE / running$RMSE_of_mean)
  target <- quote_names(model$target)
  use <- if (is_forecast(model)) {
    describe_use_of_forecast(model)
  } else if (share > use_limits[["any"]]) {
    paste0("Nothing yet: it predicts ", target, " hardly better than a guess. Do not act on it.")
  } else if (has_classes(model$outcome)) {
    is_rough <- share > use_limits[["classes"]]
    paste0(
      if (is_rough) "Ranking rows by their chance of each class of " else "Naming each row's ",
      target, ". Check the rows whose probability is not high."
    )
  } else if (share > use_limits[["trends"]]) {
    paste0("Rough trends of ", target, ". Its error is too large to judge single rows.")
  } else if (share > use_limits[["single_rows"]]) {
    paste0("Following ", target, " and giving early warning. Confirm close calls by measuring.")
  } else {
    paste0("Estimating ", target, " row by row, wherever the error below is small enough for you.")
  }
  last <- utils::tail(model$history, 1)
  ailing <- any(last$status == "degraded" & last$action %in% c("none", "rejected"))
  caution <- "Not now: its error on the last batch was too high. As first fitted, its use was: "
  paste0(if (ailing) caution, use)
}

describe_use_of_forecast <- function(model) {
  errors <- model$metrics_by_lead
  naive <- do.call(pmin, c(unname(errors[-(1:2)]), baseline_error(model)))
  gaining <- errors$horizon[errors[[2]] <= use_limits[["any"]] * naive]
  target <- quote_names(model$target)
  if (length(gaining) == 0) {
    return(paste0("Nothing new: it forecasts ", target, " hardly better than a naive guess."))
  }
  paste0(
    "Forecasting ", target, ". It beats every naive guess by 5% or more at ",
    if (length(gaining) < sum(errors$horizon >= gaining[1] & errors$horizon <= max(gaining))) {
      "some of "
    },
    describe_band(range(gaining)), "."
  )
}

describe_plain_error <- function(model) {
  when <- if (is_forecast(model)) {
    paste(describe_lead(model$design$forecast$horizon, model$design), "ahead")
  } else {
    "On new rows"
  }
  if (has_classes(model$outcome)) {
    return(paste0(when, ", expect an accuracy of ", describe_hit_rate(model), "."))
  }
  unit <- model$design$readers[[model$design$target$name]]$measure$unit
  amount <- function(value) paste(c(format_number(value), unit), collapse = " ")
  naive <- naive_error(model)
  states <- model$metrics_by_state
  errors <- abs(model$observed - model$cv_fitted)
  paste0(
    when, ", expect an ", error_name(model$outcome), " of ", amount(model_error(model)),
    ", against ", amount(naive), " for ", names(naive), ". Nine in ten errors are below ",
    amount(stats::quantile(errors, 0.9, na.rm = TRUE)), ".",
    paste0(
      " While ", states$state, ", the RMSE is ", format_number(states$RMSE), ".", collapse = "",
      recycle0 = TRUE
    )
  )
}

describe_period <- function(model) {
  times <- c(model$times, model$kept$times)
  rows <- count_of_cases(length(model$observed), model$design)
  if (all(is.na(times))) {
    return(paste0(
      "The model learned from ", rows, ", and is valid while the plant runs as it did in them."
    ))
  }
  ends <- format(as_stamps(range(times, na.rm = TRUE), model$design$time), trim = TRUE)
  paste0(
    "The model has seen the plant from ", ends[1], " to ", ends[2], ", and is valid while the ",
    "plant runs as it did then. Check later rows with model.health()."
  )
}

describe_dropped <- function(model) {
  # The rows of a batch count through its features.
  rows <- if (is.null(model$design$batch)) model$table_rows - length(model$observed) else 0
  unused <- setdiff(model$offered, model$columns)
  dropped <- c(
    if (length(unused) > 0) paste0("The model does not use ", quote_names(unused, most = 20), "."),
    if (rows > 0) paste0("The model did not learn from ", count_of(rows, "row"), " of the table.")
  )
  if (is.null(dropped)) "No input or row was dropped." else paste(dropped, collapse = " ")
}

# A row for each input, with the range or the labels that the model knows.
known_ranges <- function(model) {
  design <- model$design
  inputs <- setdiff(match(varied_inputs(model), input_names(design)), inputs_with(design, "known"))
  features <- value_features(design)
  ranges <- vapply(inputs, FUN.VALUE = "", function(j) {
    levels <- design$inputs[[j]]$levels
    if (!is.null(levels)) {
      return(enumerate(levels, last = "or"))
    }
    ends <- model$support$ranges[1:2, features[j]]
    if (!all(is.finite(ends))) ends <- model$profiles$inputs[[j]]$quantiles[c(1, 4)]
    paste(format_number(ends, 4), collapse = " to ")
  })
  data.frame(input = input_names(design)[inputs], holds_for = ranges)
}
