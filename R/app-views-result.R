# The app's views of a model, its settings, anomalies and new rows. See app-views.R.

view_model <- function(results) {
  model <- result_of(results, "model")
  about <- summary(model)
  list(verdict = about$verdict, summary = printed(about), has_classes = !is.null(about$confusion))
}

view_errors <- function(results, choices) {
  model <- result_of(results, "model")
  types <- if (!is.null(choices$horizon)) {
    c(forecast = "The forecast after the last row", leads = "The error by lead")
  } else if (is.factor(stats::fitted(model))) {
    c(confusion = "Predicted against observed classes", calibration = "Calibration")
  } else if (!is.null(choices$batch)) {
    c(predictions = "Predicted against observed values", progress = "The error as a batch goes on")
  } else {
    c(
      predictions = "Predicted against observed values", time = "Observed and predicted, row by row"
    )
  }
  if (is.null(model$outlook)) types <- types[names(types) != "forecast"]
  Map(function(type, text) shown_figure(autoplot(model, type), text), names(types), types)
}

# The figures of what matters, and for each input that can be moved its `range` or its `labels`.
view_drivers <- function(results, choices) {
  model <- result_of(results, "model")
  importance <- result_of(results, "importance")
  ordering <- unlist(choices[c("target", "time", "batch", "group")])
  inputs <- setdiff(intersect(importance$variable, names(result_of(results, "used"))), ordering)
  inputs <- utils::head(intersect(inputs, model$columns), most_shown[["levers"]])
  figures <- list(shown_figure(autoplot(model, "importance"), "What matters most"))
  if (length(inputs) == 0) {
    return(list(figures = figures))
  }
  effects <- model.effects(model, inputs)
  levers <- lapply(split(effects, factor(effects$variable, inputs)), function(effect) {
    if (all(is.na(effect$value))) {
      list(labels = unique(effect$level))
    } else {
      list(range = range(effect$value, na.rm = TRUE))
    }
  })
  curves <- autoplot(model, "effects", variables = utils::head(inputs, 6))
  list(figures = c(figures, list(shown_figure(curves, "How each input acts"))), levers = levers)
}

# The `table` with numbers in place of any that were stored as text.
as_numbers <- function(table) {
  suppressWarnings(data.repair(table, "none"))
}

view_why <- function(results, row, inputs) {
  why <- result_of(results, "why")
  list(
    text = gsub("\n", " ", printed(why)),
    values = if (length(inputs) > 0) lapply(result_of(results, "numbers")[inputs], `[`, row),
    figure = if (!is.na(why$prediction)) shown_figure(autoplot(why), "Why this prediction")
  )
}

# The prediction of one `row` after some `moves` of its inputs. Where earlier rows count too, they
# move along, so that the row does not follow a jump.
view_trial <- function(results, row, moves, choices, has_classes) {
  table <- result_of(results, "used")
  for (input in names(moves)) {
    values <- if (is.numeric(moves[[input]])) result_of(results, "numbers")[[input]]
    is_known <- is.numeric(values) && is.finite(values[row])
    table[[input]] <- if (is_known) values + (moves[[input]] - values[row]) else moves[[input]]
  }
  if (is.null(unlist(choices[c("time", "batch", "lags", "horizon")]))) {
    table <- table[row, , drop = FALSE]
    row <- 1
  }
  interval <- if (has_classes) "none" else "prediction"
  added <- suppressWarnings(augment(
    result_of(results, "model"), newdata = table, interval = interval
  ))
  trial <- lapply(
    added[intersect(c(".fitted", ".lower", ".upper", ".status"), names(added))], `[`, row
  )
  trial$probability <- added[[paste0(".prob_", trial$.fitted)]][row]
  trial
}

view_settings <- function(results) {
  best <- result_of(results, "best")
  # There is none if only labels can be set.
  figure <- attempt(autoplot(best))
  list(
    text = printed(best),
    figures = if (!is.null(figure)) {
      list(shown_figure(figure, "The effects around the best settings"))
    }
  )
}

# The worst episodes come first.
view_anomalies <- function(results) {
  result <- result_of(results, "result")
  episodes <- result_of(results, "episodes")
  about <- summary(result)
  worst <- utils::head(order(-episodes$duration * episodes$peak), most_shown[["episodes"]])
  columns <- c(
    Batch = "batch", Start = "start", Rows = "duration", Signals = "variables", Kind = "detector"
  )
  columns <- columns[columns %in% names(episodes)]
  listed <- stats::setNames(episodes[worst, columns], names(columns))
  list(
    rows = about$rows, flagged = about$flagged, episodes = nrow(episodes),
    batches = about$batches$anomaly, shifted = as.character(about$shifted_now),
    numbers = episodes$episode[worst], listed = shown_cells(listed, length(worst)),
    figure = shown_figure(autoplot(result), "The signals and their score", 14, 8)
  )
}

view_episode <- function(results, episode) {
  result <- result_of(results, "result")
  blamed <- anomaly.explain(result, episode)
  list(
    blamed = shown_cells(blamed[!is.na(blamed$kind), ], digits = 3),
    figure = shown_figure(
      autoplot(result, episode = episode), "The episode's signals", height = 5.5
    )
  )
}

view_predictions <- function(results) {
  predictions <- as.data.frame(result_of(results, "predictions"))
  is_added <- startsWith(names(predictions), ".") | names(predictions) %in% c("anomaly", "score")
  last <- utils::tail(predictions[order(!is_added)], most_shown[["rows"]])
  list(rows = nrow(predictions), preview = shown_cells(last, digits = 5))
}
