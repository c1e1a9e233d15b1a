# What a model that leans on the target's known values does without them: a second predictor, and
# the `carry` of its last known error (see core/src/trust/carry.rs).

# A quick choice among the other features, or NULL if the `members` use no known value.
choose_fallback <- function(members, problem, design, search) {
  known <- feature_is(design$features, "known")
  if (any(known[member_columns(members)])) {
    design$features$kind[known] <- "source"
    if (length(learned_features(design)) > 0) {
      search <- c(effort = "quick", search[c("orness", "learners")])
      search_model(problem, design, search)$choice
    }
  }
}

fit_fallback <- function(choice, problem, design) {
  errors <- problem$cases$y - choice$assessment$held_out[, 1]
  scored <- !is.na(errors)
  design$ages <- NULL
  c(fit_predictor(choice, problem, design)$predictor, list(
    carry = if (!has_classes(problem$outcome)) {
      rust("carry", list(errors = errors[scored], places = problem$cases$places[scored]))
    },
    metrics = choice$assessment$pooled
  ))
}

# For known values of these `ages`, the `share` of their error to add and the scale that is `left`.
carry_at <- function(carry, ages) {
  lapply(carry[c("share", "left")], function(values) {
    stats::approx(log(carry$ages), values, log(ages), rule = 2)$y
  })
}
