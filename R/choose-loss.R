# Other losses than the one that a model is judged by (see core/src/loss). They are tried only where
# the held-out residuals promise a gain, and then compete like any other candidate.

# A loss is tried if it would cut the variance of a fit to at most this share.
promising_variance <- 0.5

# The `tried` candidates' twins under each promising loss, or NULL. The predictions of `tried` are
# for the rows of the `problem`.
loss_candidates <- function(tried, problem, search) {
  # Whoever asks for linear learners alone expects the coefficients of least squares.
  if (has_classes(problem$outcome) || are_linear(search$learners)) {
    return(NULL)
  }
  tried <- tried[lengths(tried$predictions) > 0, ]
  tried <- tried[order(board_errors(tried, problem$outcome)), ]
  losses <- catalogue()$losses
  losses <- setdiff(losses$id[losses$takes_numbers], problem$outcome$loss)
  is_promising <- function(loss) {
    args <- list(
      loss = loss, target = as_target(problem$cases, problem$outcome),
      held_out = tried$predictions[[1]]
    )
    isTRUE(rust("variance_ratio", args)$value < promising_variance)
  }
  do.call(rbind, lapply(Filter(is_promising, losses), with_loss, best_for_any_loss(tried)))
}

# Of the `ranked` candidates that can take any loss, the first of each family.
best_for_any_loss <- function(ranked) {
  able <- entries_of(pluck(ranked$method, "learner", ""))$takes_any_loss
  borrows <- vapply(ranked$method, function(method) !is.null(method$donor), TRUE)
  ranked <- ranked[able & !borrows, ]
  ranked[!duplicated(ranked$family), ]
}

# The `candidates` under another `loss`, and without their results.
with_loss <- function(loss, candidates) {
  methods <- lapply(candidates$method, replace, "loss", loss)
  entries <- entries_of(pluck(methods, "learner", ""))
  new_candidates(entries, candidates$set, methods, candidates$normalization)
}

# A sentence for each such loss among a model's `members`.
describe_losses <- function(members) {
  losses <- unlist(lapply(members, function(member) member$method$loss))
  paste0(
    "Also learned with the ", loss_labels(unique(losses)), ", since a few rows had far larger ",
    "errors than the rest. Predictions are still means.",
    recycle0 = TRUE
  )
}
