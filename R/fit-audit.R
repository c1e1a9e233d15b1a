# The audit of selfx(): one for all its targets, and what a model keeps of it.

is_in_time <- function(config) {
  !is.null(config$time) || isTRUE(config$lags > 0) || isTRUE(is.finite(config$delay))
}

# The reading (see audit.R) of a table for one formula for each target.
audit_formulas <- function(formulas, table, config, lenient = FALSE) {
  reserved <- c(config$time, config$group, config$weights, target_columns(formulas, table))
  designs <- lapply(unname(formulas), read_formula, table, reserved)
  read <- audit_designs(
    designs, table, config$time, config$group, config$repairs, config$threads, lenient
  )
  replace(read, "audit", list(with_usable_totalizers(read$audit, designs, is_in_time(config))))
}

target_columns <- function(formulas, table) {
  if (length(formulas) > 1) {
    columns_of(lapply(formulas, function(formula) variable_term(formula[[2]], table)))
  }
}

# The repaired reading, whose findings the user has been told of.
read_training <- function(formulas, table, config) {
  read <- audit_formulas(formulas, table, config)
  # As in lm(), a linear model has the formula's terms and no others.
  if (are_linear(config$learners) && config$repairs$mode == "auto") {
    read$audit <- with_action(read$audit, "flag", "keep")
  }
  for (j in which(pluck(read$readers, "kind", "") == "number")) {
    check_magnitudes(values_matrix(read$columns[j], nrow(table)))
  }
  tell_findings(read$audit, "model$audit", read$columns)
  read <- with_ranges(carry_out(read), config$repairs, config$threads)
  c(read, list(repairs = config$repairs$mode, shown = as_audit(read$audit, table)))
}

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
