# What a model keeps of its audit.

# The `model` with the `audit`, as far as it may quote it, and with its error in each state.
with_model_audit <- function(model, audit) {
  design <- model$design
  model$audit <- discreet_audit(audit, c(model$columns, design$target$columns))
  model$steps <- c(describe_audit(model$audit), model$steps)
  idle <- unlist(audit$rows[audit$kind == "idle"])
  if (length(idle) > 0 && !has_classes(model$outcome)) {
    model$metrics_by_state <- errors_by_state(model, idle)
  }
  sealed(model)
}

# The held-out errors of the running and of the `idle` rows, or NULL unless there are both.
errors_by_state <- function(model, idle) {
  scored <- which(!is.na(model$cv_fitted))
  is_idle <- model$rows[scored] %in% idle
  states <- list(running = scored[!is_idle], idle = scored[is_idle])
  if (all(lengths(states) > 0)) {
    as_rows(Map(names(states), states, f = function(state, rows) {
      average <- function(x) stats::weighted.mean(x, model$weights[rows] %||% rep(1, length(rows)))
      observed <- model$observed[rows]
      errors <- observed - model$cv_fitted[rows]
      list(
        state = state, rows = length(rows), RMSE = sqrt(average(errors^2)),
        MAE = average(abs(errors)),
        RMSE_of_mean = sqrt(average((observed - average(observed))^2))
      )
    }))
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
