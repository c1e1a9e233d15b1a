# The task table: which fits the candidates need, each listed once.

# One row a candidate, simplest first, which is the order that breaks ties. The baseline leads.
# Candidates with the same `fit` number come from the same fitted model.
plan_candidates <- function(entries, baseline, set_sizes) {
  grid <- expand.grid(
    normalisation = names(normalisation_labels), entry = seq_len(nrow(entries)),
    set = order(set_sizes), stringsAsFactors = FALSE
  )
  candidates <- rbind(
    data.frame(baseline, set = 1L, normalisation = "none"),
    data.frame(entries[grid$entry, ], grid[c("set", "normalisation")])
  )
  candidates$scaling <- ifelse(candidates$uses_scale, candidates$normalisation, "none")
  key <- paste(candidates$set, candidates$engine, candidates$scaling)
  candidates$fit <- match(key, unique(key))
  rownames(candidates) <- NULL
  candidates
}

# What to fit, before the columns and rows are known. `...` takes the optional fields of `Recipe`
# in core/src/model.rs.
new_fit <- function(learner, set = 1L, normalisation = "none", options = NULL, ...) {
  list(learner = learner, set = set, normalisation = normalisation, options = as.list(options), ...)
}

plan_fits <- function(candidates, options) {
  first <- candidates[!duplicated(candidates$fit), ]
  fits <- Map(new_fit, first$engine, first$set, first$scaling, options[first$engine])
  unname(fits)
}

# `split` is the fold's number, or 0 for the fit on all rows.
new_task <- function(fit, columns, split) {
  fit$set <- NULL
  fit$changes <- attr(columns, "changes")
  fenced <- fit$cleaning$fenced
  if (!is.null(fenced)) fit$cleaning$fenced <- fenced[[min(split + 1, length(fenced))]]
  c(fit, list(columns = as.integer(columns), split = as.integer(split)))
}

# `columns[[set]][[split]]` holds the columns that an input set has in a fold. Returns the distinct
# `tasks`, and for each fit the numbers of its tasks in `of_fit`.
plan_tasks <- function(fits, columns) {
  tasks <- unlist(recursive = FALSE, lapply(fits, function(fit) {
    Map(new_task, list(fit), columns[[fit$set]], seq_along(columns[[fit$set]]))
  }))
  key <- vapply(tasks, rlang::hash, "")
  distinct <- !duplicated(key)
  owner <- rep(seq_along(fits), each = length(columns[[1]]))
  list(tasks = tasks[distinct], of_fit = unname(split(match(key, key[distinct]), owner)))
}
