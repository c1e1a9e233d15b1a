# From a prepared table to a forecast: a model for each band of leads.

# A longer table gives so many cases, which are spread over all of it.
most_forecast_cases <- 1e5

# The `config` with the arguments of a forecast.
with_horizon <- function(config, table, horizon, ahead) {
  if (is.null(horizon)) {
    if (!is.null(ahead)) {
      abort_selfx("argument", "`ahead` is for forecasts, so give a `horizon` too.")
    }
    return(config)
  }
  if (!is.null(config$batch)) {
    abort_selfx(
      "argument", "Give `horizon` or `batch`, not both. To forecast within each batch, name its ",
      "column as `group`."
    )
  }
  if (identical(config$delay, Inf)) {
    abort_selfx(
      "argument", "A forecast starts from the target's own past, so `delay` cannot be Inf. Give ",
      "the time after which a value is known."
    )
  }
  config$horizon <- check_span(horizon, "horizon", 1, most_lags)
  if (length(ahead) > 0) config$ahead <- names(take_columns(table, check_names(ahead, "ahead")))
  config
}

check_ahead_is_no_target <- function(ahead, targets) {
  for (name in intersect(ahead, targets)) {
    abort_selfx("argument", "`ahead` names ", quote_names(name), ", which is to be forecast.")
  }
}

check_ahead <- function(ahead, prepared) {
  design <- prepared$design
  check_ahead_is_no_target(ahead, design$target$columns)
  unused <- setdiff(ahead, c(prepared$offered, design$time$column, design$time$group))
  if (length(unused) > 0) {
    abort_selfx(
      "argument", "`ahead` names ", quote_names(unused), ", which the formula does not use."
    )
  }
}

# As fit_target(). The model is that of the last band, and holds the `nearer` ones.
fit_forecast <- function(prepared, table, config, bounds) {
  for (step in prepared$steps) note(step)
  bounds <- check_range(bounds, "bounds")
  bands <- lapply(
    lead_bands(prepared$design$forecast$horizon), fit_band, prepared, table, config, bounds
  )
  errors <- do.call(rbind, lapply(bands, `[[`, "errors"))
  bands <- lapply(bands, `[[`, "model")
  if (!has_classes(bands[[1]]$outcome)) bands <- with_widening_intervals(bands)
  last <- length(bands)
  bands[-last] <- lapply(bands[-last], function(band) {
    replace(band, "runs", list(list(table = list2DF(), readers = list(), y = numeric())))
  })
  model <- joined_bands(bands)
  model$metrics_by_lead <- errors
  warn_if_only_naive(model)
  with_outlook(with_model_audit(model, prepared$audit), table, config$threads)
}

# The `model` of one `band`, and its `errors` by lead.
fit_band <- function(band, prepared, table, config, bounds) {
  design <- for_band(prepared$design, band)
  check_feature_limit(design)
  measured <- intersect(prepared$timeline$order, which(!is.na(prepared$y)))
  measured <- measured[thin(length(measured), most_forecast_cases)]
  check_grid_memory(2 * length(measured), nrow(design$features), 25, config$threads)
  # A row that has the history for the last lead has it for all.
  at_last_lead <- features_at(design, prepared$inputs, prepared$timeline, measured, config$threads)
  prepared$y[!seq_along(prepared$y) %in% at_last_lead$rows] <- NA
  prepared$design <- with_mixed_leads(design, prepared$timeline)
  problem <- table_problem(prepared, table, "auto", bounds, config$threads)
  check_learners_suit(config$learners, problem$outcome)
  search <- config[c("effort", "orness", "learners")]
  choice <- choose_forecast(problem, design, search)
  last <- judged_at_lead(choice, at_last_lead$x, problem, config$orness)
  by_lead <- errors_by_lead(choice, last, prepared, problem)
  if (!has_classes(problem$outcome)) choice$lead_factors <- lead_factors(by_lead)
  model <- new_selfx_model(
    choice, choice$sets, problem, design, offered = prepared$offered,
    runs = new_runs(prepared$offer, problem$cases), table_rows = nrow(table),
    steps = prepared$steps, dead_times = prepared$dead_times, effort = config$effort,
    learners = config$learners, fallback = choose_forecast_fallback(problem, design, search)
  )
  list(
    model = shown_at_last_lead(model, last, at_last_lead, design, problem), errors = by_lead$errors
  )
}

# The `model` with what users read of its errors and its rows at the last lead of its band. `last`
# is its choice there, and `derived` the features of the whole `design`.
shown_at_last_lead <- function(model, last, derived, design, problem) {
  x <- derived$x[, match(feature_keys(model$design), feature_keys(design)), drop = FALSE]
  cases <- list(x = x, ages = derived$ages[, 1])
  predicted <- predict_cases(model, model, cases, problem$threads, !has_classes(model$outcome))
  by_row <- list(
    fitted = from_prediction(predicted$value, model$outcome),
    cv_fitted = from_prediction(last$assessment$held_out, model$outcome),
    scales = if (!has_classes(model$outcome)) predicted$scales, filled = !stats::complete.cases(x)
  )
  record <- c(
    choice_record(last, last$sets, model$outcome),
    take_rows(Filter(Negate(is.null), by_row), order(derived$rows))
  )
  replace(model, names(record), record)
}

# Equal for the same feature in two designs of one table.
feature_keys <- function(design) {
  features <- design$features
  paste(input_names(design)[features$input], features$kind, features$size, features$name)
}
