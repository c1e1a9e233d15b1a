# Hands a model and a table to core/src/serve, which gives each row's prediction, interval and
# status.

# For every row: the `fit` as users get it and the `status`; and on request the `scales` of the
# errors and the two ends of the `interval`. Its `predictors` say who predicted it: 0 for the
# model itself, and otherwise one of its other_predictors(). A batch with an end quality keeps a
# prediction from row to row, and `sources` has the row at which each was made.
new_served <- function(fit, status, scales = NULL, interval = NULL,
                       predictors = integer(length(status)), sources = NULL) {
  list(
    fit = fit, status = as_status(status), scales = scales, interval = interval,
    predictors = predictors, sources = sources
  )
}

other_predictors <- function(model) {
  c(Filter(Negate(is.null), list(model$fallback, model$familiar)), model$stages)
}

# A model as core/src/serve takes it.
core_model <- function(model) {
  list(
    design = core_design(model$design), support = model$support, predictor = core_predictor(model),
    fallback = if (!is.null(model$fallback)) core_predictor(model$fallback),
    familiar = core_familiar(model), stages = core_stages(model),
    bounds = as.double(model$outcome$bounds)
  )
}

core_familiar <- function(model) {
  if (!is.null(model$familiar)) {
    list(vicinity = model$familiar$vicinity, predictor = core_predictor(model$familiar))
  }
}

# The results for the rows of `newdata`, or else for those of training. An interval comes with a
# `level`.
serve <- function(model, newdata, threads, level = NULL, scaled = FALSE, quiet = FALSE) {
  if (is.null(newdata)) {
    return(serve_training_rows(model, model$fitted, level))
  }
  table <- as_table(newdata, "newdata")
  design <- model$design
  prepared <- kept_with(model, "serving", function() {
    list(model = core_model(model), plan = new_reading_plan(design))
  })
  read <- read_new_rows(design, table, names(model$lines), prepared$plan)
  request <- new_request(read, offset_lines(model, table), level, scaled)
  result <- run_request(request, prepared$model, design, threads)
  if (!quiet) report_doubts(result, design, read)
  if (!is.null(level)) warn_if_unbounded(model, result$predictors, level)
  as_served(result, model)
}

# As core/src/serve takes it. `read` is what read_new_rows() gave.
new_request <- function(read, lines, level, scaled) {
  list(
    table = read$table, lines = lines, level = level, wants_scales = scaled,
    undefined = list(
      rows = as.integer(unlist(read$undefined)),
      inputs = rep(seq_along(read$undefined), lengths(read$undefined))
    )
  )
}

# The core's result. `core` is the core_model() with this `design`.
run_request <- function(request, core, design, threads) {
  threads <- threads_for(nrow(request$table$inputs), threads)
  naming_times(design, rust("serve", list(model = core, request = request), threads, "Predicting"))
}

as_served <- function(result, model) {
  fit <- from_prediction(result$fit, model$outcome)
  new_served(fit, result$status, result$scales, result$interval, result$predictors, result$sources)
}

# `fit` has a prediction for each training row.
serve_training_rows <- function(model, fit, level) {
  predictors <- integer(NROW(fit))
  scales <- model$scales
  familiar_rows <- which(!is.na(model$familiar$scales))
  predictors[familiar_rows] <- 1L
  if (length(familiar_rows) > 0) scales[familiar_rows] <- model$familiar$scales[familiar_rows]
  interval_of <- function(predictor) {
    rust("interval", list(
      fit = fit, scales = scales, scores = as_scores(predictor), level = level,
      bounds = as.double(model$outcome$bounds)
    ))$value
  }
  interval <- NULL
  if (!is.null(level)) {
    warn_if_unbounded(model, predictors, level)
    interval <- interval_of(model)
    if (length(familiar_rows) > 0) {
      interval[familiar_rows, ] <- interval_of(model$familiar)[familiar_rows, ]
    }
  }
  new_served(fit, match("ok", statuses) - model$filled, scales, interval, predictors)
}

# For each row of a `table`, the position of its line among those that have an offset, or 0.
offset_lines <- function(model, table) {
  group <- model$design$group
  if (length(model$line_offsets) == 0 || !has_columns(table, group)) {
    return(integer())
  }
  lines <- union(names(model$lines), names(model$line_offsets))
  labels <- c(NA, lines)[match_levels(take_column(table, group), lines) + 1]
  match(labels, names(model$line_offsets), 0L)
}

# A new error is one more among those that were held out, so `n` of them vouch for n in n + 1 rows.
warn_if_unbounded <- function(model, predictors, level) {
  count <- length(model$errors)
  for (other in other_predictors(model)[unique(predictors)]) {
    count <- min(count, length(other$errors))
  }
  if ((count + 1) * level - 1e-9 > count) {
    warn_selfx(
      "interval", "The model has ", count_of(count, "held-out error"),
      ", too few for a `level` of ", level, ", so the interval has no bounds."
    )
  }
}

# The predictions of the rows that were `served`, beside their intervals.
with_interval <- function(served) {
  `dimnames<-`(cbind(served$fit, served$interval), list(NULL, c("fit", "lwr", "upr")))
}
