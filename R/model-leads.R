# A forecast is a model for each band of leads (see design-forecast.R). The object is the model of
# the last band, and holds the `nearer` ones.

bands_of <- function(model) {
  c(model$nearer, list(replace(model, "nearer", NULL)))
}

joined_bands <- function(bands) {
  model <- bands[[length(bands)]]
  model$nearer <- lapply(utils::head(bands, -1), sealed)
  for (part in c("features", "columns")) {
    used <- as.character(unlist(lapply(bands, `[[`, part)))
    model[[part]] <- union(intersect(model$offered, used), used)
  }
  sealed(model)
}

# The `horizon` that a user asks a forecast for, in steps.
check_lead <- function(horizon, model) {
  if (!is_forecast(model)) {
    abort_selfx("horizon", "The model is no forecast. For one, give selfx() a `horizon`.")
  }
  design <- models_of(model)[[1]]$design
  longest <- design$forecast$horizon
  lead <- check_span(horizon %||% longest, "horizon", 1, Inf)
  if (inherits(lead, "difftime")) lead <- duration_as_lead(as.double(lead), design$time)
  if (lead > longest) {
    abort_selfx(
      c("horizon", "argument"), "`horizon` is ", describe_lead(lead, design), ", and the model ",
      "reaches ", describe_lead(longest, design), " ahead. Fit it again with a longer `horizon`."
    )
  }
  lead
}

duration_as_lead <- function(seconds, time) {
  if (!time$in_seconds) {
    abort_selfx("argument", "`horizon` can be a duration only if `time` holds dates or times.")
  }
  steps <- seconds / time$step
  if (steps < 0.5 || abs(steps - round(steps)) > 0.01) {
    abort_selfx(
      c("horizon", "argument"), "`horizon` is ", describe_duration(seconds), ", which is no whole ",
      "number of the model's steps of ", describe_step(time), "."
    )
  }
  round(steps)
}

# "6 steps", or "6 steps (90 minutes)".
describe_lead <- function(lead, design) {
  time <- design$time
  paste0(count_of(lead, "step"), if (time$in_seconds) paste0(" (", describe_span(lead, time), ")"))
}

# "lead 1" or "leads 4 to 8".
describe_band <- function(band) {
  if (band[1] == band[2]) paste("lead", band[1]) else paste("leads", band[1], "to", band[2])
}

band_of <- function(model) {
  model$design$forecast$band
}

# The opened `model` as one that predicts at this `horizon`. Its training rows are those of the
# longest lead, so for any other it needs `newdata`.
at_horizon <- function(model, horizon, has_newdata = TRUE) {
  if (is.null(horizon)) {
    return(model)
  }
  lead <- check_lead(horizon, model)
  if (lead == models_of(model)[[1]]$design$forecast$horizon) {
    return(model)
  }
  if (!has_newdata) {
    abort_selfx(
      "argument", "The model keeps its training rows at the longest lead. Give `newdata`."
    )
  }
  open_saved(kept_with(model, paste("lead", lead), function() at_lead(model, lead)))
}

at_lead <- function(model, lead) {
  if (has_targets(model)) {
    return(sealed(replace(model, "models", list(lapply(model$models, at_lead, lead)))))
  }
  band <- Find(function(band) lead <= band_of(band)[2], bands_of(model))
  band$design <- with_lead(band$design, lead)
  band$runs <- model$runs
  errors <- model$metrics_by_lead
  name <- error_name(model$outcome)
  band$metrics[[name]] <- stats::approx(errors$horizon, errors[[name]], lead)$y
  sealed(band)
}

# Each run of bands whose model is the same naive forecast or the mean, as "the mean at leads 9 to
# 24"; or all runs, if not `only_baselines`.
describe_band_learners <- function(model, only_baselines = FALSE) {
  bands <- bands_of(model)
  learners <- pluck(bands, "learner", "")
  labels <- ifelse(learners == "blend", "a blend of learners", pluck(bands, "label", ""))
  runs <- split(seq_along(bands), cumsum(c(TRUE, labels[-1] != labels[-length(labels)])))
  is_baseline <- is_naive(learners) | learners == "mean"
  runs <- Filter(function(run) !only_baselines || is_baseline[run[1]], runs)
  vapply(runs, FUN.VALUE = "", USE.NAMES = FALSE, function(run) {
    paste(labels[run[1]], "at", describe_band(range(lapply(bands[run], band_of))))
  })
}

describe_naive_leads <- function(model) {
  runs <- describe_band_learners(model, only_baselines = TRUE)
  if (length(runs) > 0) {
    paste0(
      "No learner forecasts ", quote_names(model$target), " clearly better than ", enumerate(runs),
      ", so there the model gives just that."
    )
  }
}

warn_if_only_naive <- function(model) {
  learners <- pluck(bands_of(model), "learner", "")
  if (all(is_naive(learners) | learners == "mean")) {
    warn_selfx("baseline", describe_naive_leads(model))
  } else {
    for (text in describe_naive_leads(model)) note(text)
  }
}

# What the band that looks furthest back needs of new rows.
history_of_bands <- function(model) {
  designs <- lapply(bands_of(model), `[[`, "design")
  history_needed(replace(
    model$design, "features", list(do.call(rbind, lapply(designs, `[[`, "features")))
  ))
}
