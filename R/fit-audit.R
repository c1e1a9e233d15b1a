# The audit of selfx(): one for all its targets, and what a model keeps of it.

# The reading (see audit.R) of a table for one formula for each target.
audit_formulas <- function(formulas, table, settings, lenient = FALSE) {
  reserved <- c(settings$time, settings$group, settings$weights, target_columns(formulas, table))
  designs <- lapply(unname(formulas), read_formula, table, reserved)
  audit_designs(
    designs, table, settings$time, settings$group, settings$repairs, settings$threads, lenient
  )
}

target_columns <- function(formulas, table) {
  if (length(formulas) > 1) {
    columns_of(lapply(formulas, function(formula) variable_term(formula[[2]], table)))
  }
}

# The repaired reading, whose findings the user has been told of.
read_training <- function(formulas, table, settings) {
  read <- audit_formulas(formulas, table, settings)
  # As in lm(), a linear model has the formula's terms and no others.
  if (are_linear(settings$learners) && settings$repairs$mode == "auto") {
    read$audit <- with_action(read$audit, "flag", "keep")
  }
  for (j in which(pluck(read$readers, "kind", "") == "number")) {
    check_magnitudes(values_matrix(read$columns[j], nrow(table)))
  }
  tell_findings(read$audit, "model$audit", read$columns)
  read <- with_ranges(carry_out(read), settings$repairs, settings$threads)
  c(read, list(repairs = settings$repairs$mode, shown = as_audit(read$audit, table)))
}
