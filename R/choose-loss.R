# Other losses than the one that a model is judged by (see core/src/loss). They are tried only where
# the held-out residuals promise a gain, and then compete like any other candidate.

# A loss is tried if it would cut the variance of a fit to at most this share. For Huber's, noise
# from Student's t with 3 degrees of freedom is on the border.
promising_variance <- 0.55

# The noise is judged from so many of the best candidates.
noise_judges <- 4

# A wide network sees about so many rows in all, which keeps its cost small on a longer table.
rows_seen <- 5e4

# New candidates under each promising loss, or NULL. The predictions of those that were `tried` are
# for the rows of the `problem`.
loss_candidates <- function(tried, problem, search) {
  # Whoever asks for linear learners alone expects the coefficients of least squares.
  if (has_classes(problem$outcome) || are_linear(search$learners)) {
    return(NULL)
  }
  tried <- tried[lengths(tried$predictions) > 0 & !tried$is_baseline, ]
  tried <- tried[order(board_errors(tried, problem$outcome)), ]
  losses <- catalogue()$losses
  losses <- setdiff(losses$id[losses$takes_numbers], problem$outcome$loss)
  is_promising <- function(loss) {
    args <- list(
      loss = loss, target = as_target(problem$cases, problem$outcome),
      candidates = utils::head(tried$predictions, noise_judges)
    )
    isTRUE(rust("variance_ratio", args)$value < promising_variance)
  }
  losses <- if (nrow(tried) > 0) Filter(is_promising, losses)
  if (length(losses) > 0) {
    do.call(rbind, lapply(losses, with_loss, for_any_loss(tried, search)))
  }
}

# Of the `ranked` candidates that can take any loss, the first of each family. Wide networks stand
# for the networks: under heavy-tailed noise, stopping early keeps them sounder than a penalty does.
for_any_loss <- function(ranked, search) {
  learners <- pluck(ranked$method, "learner", "")
  borrows <- vapply(ranked$method, function(method) !is.null(method$base_model), TRUE)
  offered <- ranked[entries_of(learners)$takes_any_loss & !borrows, ]
  if (is.null(search$learners) && !"dense" %in% learners) {
    options <- list(networks = 1, visits = rows_seen)
    dense <- new_candidates(
      entries_of("dense"), ranked$set[1], list(new_method("dense", options)),
      normalisation_labels[["none"]]
    )
    offered <- rbind(dense, offered[names(dense)])
  }
  offered[!duplicated(offered$family), ]
}

# The `candidates` under another `loss`, and without their results.
with_loss <- function(loss, candidates) {
  if (nrow(candidates) == 0) {
    return(NULL)
  }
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
