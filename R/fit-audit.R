# The audit of selfx(): one for all its targets, and what a model keeps of it.

is_in_time <- function(config) {
  !is.null(c(config$time, config$batch, config$horizon)) || isTRUE(config$lags > 0) ||
    isTRUE(is.finite(config$delay))
}

# The reading (see audit.R) of a table for one formula for each target.
audit_formulas <- function(formulas, table, config, lenient = FALSE) {
  reserved <- c(config$time, config$group, config$weights, target_columns(formulas, table))
  designs <- lapply(unname(formulas), read_formula, table, reserved)
  read <- audit_designs(
    designs, table, config$time, config$group, config$repairs, config$threads, lenient,
    config$batch, config$mode
  )
  read$audit <- with_usable_totalizers(read$audit, designs, is_in_time(config))
  if (is.null(config$batch)) {
    with_units_found(read, designs, table, config)
  } else {
    read_as_batches(read, designs, table, config)
  }
}

# The reading with any finding of units. Their ids are no input, unless the formula names them.
with_units_found <- function(read, designs, table, config) {
  if (config$repairs$mode == "auto" && is.null(config$horizon)) {
    terms <- unlist(lapply(designs, `[[`, "inputs"), recursive = FALSE)
    targets <- columns_of(lapply(designs, `[[`, "target"))
    named <- unlist(lapply(terms, function(term) setdiff(term$columns, term$dotted)))
    found <- find_units_by_clock(
      table, config$time, config$group, c(targets, config$weights), "drop"
    )
    if (!is.null(found)) {
      if (found$column %in% c(named, config$group)) found$action <- "keep"
      read$audit <- rbind(read$audit, found)
    }
  }
  read
}

# The reading of a table `of_batches`. A target that has one value for each is no held laboratory
# value.
read_as_batches <- function(read, designs, table, config) {
  codes <- label_codes(take_column(table, config$batch))
  read$audit <- without_recipe_levels(read$audit, codes)
  batches <- split(seq_along(codes), codes)
  for (name in columns_of(lapply(designs, `[[`, "target"))) {
    values <- read$columns[[name]]
    if (is_single_column(values) && !any(values_by_batch(values, batches)$differs)) {
      read$audit <- read$audit[!(read$audit$column %in% name &
        read$audit$kind %in% filling_kinds), ]
    }
  }
  replace(read, "of_batches", TRUE)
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

# The `config` with the column of the `batch`, which is then its group too.
with_batch_column <- function(config, table, batch) {
  if (!is.null(batch) && !is.null(config$group)) {
    abort_selfx("argument", "Give `batch` or `group`, not both. Whole batches are held out anyway.")
  }
  config$batch <- column_name(table, batch, "batch")
  if (identical(config$batch %||% NA, config$time)) {
    abort_selfx("argument", "`batch` and `time` must be two different columns.")
  }
  replace(config, "group", list(config$batch %||% config$group))
}
