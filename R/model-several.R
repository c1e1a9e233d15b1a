# The object that holds the `models` of several targets.

new_selfx_targets <- function(models, correlations = error_correlations(models)) {
  all_of <- function(part) unique(unlist(lapply(models, `[[`, part), use.names = FALSE))
  sealed(structure(class = c("selfx_targets", "selfx_model"), list(
    target = names(models), features = all_of("features"), columns = all_of("columns"),
    metrics = do.call(rbind, lapply(models, `[[`, "metrics")), models = models,
    correlations = correlations, history = stack_targets(lapply(models, `[[`, "history"))
  )))
}

has_targets <- function(model) {
  inherits(model, "selfx_targets")
}

# A list of the models of single targets.
models_of <- function(model) {
  if (has_targets(model)) model$models else stats::setNames(list(model), model$target)
}

# The models, each under the name by which the user knows its target.
named_models <- function(model) {
  Map(function(single, name) replace(single, "target", name), models_of(model), model$target)
}

# A correlation from few rows is uncertain, so it is drawn toward 0 as if by so many unrelated rows.
correlation_prior_rows <- 5

# The correlations between the normal scores of the targets' held-out errors.
error_correlations <- function(models) {
  scores <- do.call(cbind, lapply(models, function(model) {
    ranks <- rank((model$observed - model$cv_fitted) / model$scales, "keep")
    stats::qnorm(ranks / (sum(!is.na(ranks)) + 1))[match(seq_len(model$table_rows), model$rows)]
  }))
  shared <- crossprod(!is.na(scores))
  correlations <- suppressWarnings(stats::cor(scores, use = "pairwise.complete.obs"))
  correlations[is.na(correlations)] <- 0
  correlations <- correlations * shared / (shared + correlation_prior_rows)
  diag(correlations) <- 1
  correlations
}

stack_targets <- function(tables) {
  target <- rep(names(tables), vapply(tables, nrow, 0L))
  data.frame(target, do.call(rbind, unname(tables)), row.names = NULL, check.names = FALSE)
}

# The tables that `each` gives for the targets, as one.
by_target <- function(model, each, ...) {
  stack_targets(said_once(lapply(open_saved(model)$models, each, ...)))
}

# The models of the targets that a table has, which must be at least one.
models_measured <- function(model, newdata) {
  table <- as_table(newdata, "newdata")
  is_measured <- function(single) has_columns(table, single$design$target$columns)
  measured <- Filter(is_measured, model$models)
  if (length(measured) > 0) measured else model$models[1]
}
