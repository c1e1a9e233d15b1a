# From a table to each row's prediction, its scale and its status.

# For every row of `newdata`, or else of training: the `fit` and the `status`; with a `level` or if
# `scaled`, the `scale` of its error. Also the rows that have `fallen_back`, and perhaps the `ends`
# of the model's scores at that level.
serve <- function(model, newdata, threads, level = NULL, scaled = FALSE, quiet = FALSE) {
  if (is.null(newdata)) {
    status <- as_status(statuses[["ok"]] - model$filled)
    return(list(fit = model$fitted, scale = model$scales, status = status))
  }
  table <- as_table(newdata, "newdata")
  n <- nrow(table)
  threads <- threads_for(n, threads)
  design <- model$design
  made <- design_matrix(design, table, threads)
  if (!is.null(model$line_offsets)) {
    made$groups <- group_labels(design, table, names(model$lines))[made$rows]
  }
  scaled <- scaled || !is.null(level)
  own <- serve_rows(model, model, made, threads, scaled, level)
  late <- if (!is.null(model$fallback)) which(made$stale)
  if (length(late) > 0) own <- with_fallback(own, late, model, made, threads, scaled)
  fit <- matrix(NA_real_, n, max(model$outcome$classes, 1))
  scale <- rep(NA_real_, n)
  fit[made$rows, ] <- own$value
  if (scaled) scale[made$rows] <- own$scales
  if (length(made$idle) > 0) {
    fit[made$idle] <- design$shutdown$level
    scale[made$idle] <- min(model$scales)
  }
  doubts <- find_doubts(design, made, own)
  if (!quiet) report_doubts(doubts, design, made)
  list(
    fit = from_prediction(within_bounds(fit, model$outcome), model$outcome), scale = scale,
    status = status_of(doubts, made),
    fallen_back = setdiff(made$rows[late], made$idle), ends = own$ends
  )
}

# What the operation `serve` gives for a `predictor` of the `model` on the `made` rows.
serve_rows <- function(predictor, model, made, threads, scaled = TRUE, level = NULL) {
  n <- nrow(made$x)
  design <- model$design
  with_noise <- scaled && n > 0 && !is.null(predictor$noise)
  args <- list(
    members = predictor$members, x = made$x, support = model$support,
    noise = if (with_noise) predictor$noise,
    ages = if (is.null(predictor$carry)) ages_for(design, made$ages, n) else numeric(),
    absent = absent_labels(design, if (with_noise) made$inputs[made$rows, , drop = FALSE]),
    interval = if (!is.null(level)) list(scores = as_scores(predictor), level = level)
  )
  own <- rust("serve", args, threads, "Predicting")
  own$value <- with_offset(own$value, offset_for(predictor, made$groups), model$outcome)
  if (is.null(own$scales)) own$scales <- rep(1, n)
  own
}

# The model's `own` results, with those of its fallback in the `late` ones of the `made` rows.
with_fallback <- function(own, late, model, made, threads, scaled) {
  order <- made$timeline$slots
  sampled <- order[match(made$rows[late], order) - made$ages[late]]
  needed <- union(late, stats::na.omit(match(sampled, made$rows)))
  part <- take_rows(made[intersect(c("x", "rows", "groups"), names(made))], needed)
  spare <- serve_rows(model$fallback, model, c(part, made["inputs"]), threads, scaled)
  if (is.null(model$fallback$carry)) {
    own$value[late, ] <- spare$value[seq_along(late), ]
    return(own)
  }
  error <- made$inputs[sampled, inputs_with(model$design, "known")] -
    spare$value[match(sampled, part$rows)]
  carry <- carry_at(model$fallback$carry, ifelse(is.na(error), Inf, made$ages[late]))
  own$value[late] <- spare$value[seq_along(late)] + carry$share * replace(error, is.na(error), 0)
  own$scales[late] <- spare$scales[seq_along(late)] * carry$left
  own
}

# `each(predictor, rows)` for the rows that the model `served`, and for those that its fallback did.
by_predictor <- function(served, model, each) {
  values <- each(model, seq_along(served$fit))
  rows <- served$fallen_back
  if (length(rows) > 0) values[rows, ] <- each(model$fallback, rows)
  values
}
