# Maintenance of a model's predictor for familiar rows (see trust-familiar.R). It stays for as long
# as it is ahead of the model on such rows.

least_judged_familiar <- 10

# The `step` of model.maintain() on the `new` rows, with that predictor judged.
with_familiar_judged <- function(step, new, is_degraded, threads) {
  model <- step$model
  cases <- take_rows(kept_cases(new), is_familiar(model, new$x, threads))
  if (length(cases$y) >= least_judged_familiar) {
    own <- predict_cases(model$familiar, model, cases, threads, judged = TRUE)
    args <- list(
      loss = model$outcome$loss, target = as_target(cases, model$outcome), new = own$value,
      old = model_predictions(model, cases$x, threads, cases$groups)
    )
    stays <- !isTRUE(rust("contest", args)$certainty < 0)
    if (!has_classes(model$outcome) && !model$familiar$has_copies_only) {
      errors <- c(model$familiar$errors, (cases$y - own$value[, 1]) / own$scales)
      step$model$familiar$errors <- utils::tail(errors, kept_rows)
    }
  } else {
    stays <- !is_degraded
  }
  if (!stays) {
    step$model$familiar <- NULL
    step$reason <- paste(
      step$reason, "What the model knew of earlier batches and copies no longer holds, so their",
      "rows are now predicted like any other."
    )
  }
  step
}
