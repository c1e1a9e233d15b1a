# An input set is the view that a trial takes of the matrix. It has a view for the final fit and one
# for each split, or a single one for all. Its `role` in a search is "main", "narrow" (it stands in
# where another is too wide for a learner), "other", or "baseline".

new_set <- function(name, views, role = "other") {
  list(name = name, views = views, role = role)
}

set_view <- function(set, split) {
  set$views[[min(split + 1, length(set$views))]]
}

set_width <- function(set, split = 0) {
  length(set_view(set, split)$columns)
}

# The first set is the main one, and the second the narrow one if it has no more columns.
with_roles <- function(sets) {
  widths <- vapply(sets, set_width, 0L)
  second <- if (isTRUE(widths[2] <= widths[1])) "narrow" else "other"
  roles <- c("main", second, rep("other", length(sets)))[seq_along(sets)]
  unname(Map(replace, sets, "role", roles))
}

# For each of the `methods`, the views of the best `k` columns of `set`, chosen anew in each split
# on at most `most_rows`. `arrange` orders their columns.
selected_views <- function(set, methods, k, orness, problem, most_rows = Inf, arrange = identity,
                           factored = most_factored) {
  rows <- lapply(training_rows(problem), function(rows) rows[thin(length(rows), most_rows)])
  samples <- lapply(seq_along(rows), function(k) {
    list(view = set_view(set, k - 1), rows = rows[[k]])
  })
  weighed <- weigh_inputs(
    as_dataset(problem$cases, problem$outcome), problem$seed, problem$threads, samples,
    problem$folds$rows_depend, relief = if ("relief" %in% methods) relief_plan(k),
    most_factored = if ("pca.fa" %in% methods) factored
  )
  views <- rep(lapply(samples, `[[`, "view"), length(methods))
  method <- rep(methods, each = length(samples))
  criteria_of <- function(method, evidence, view) {
    if (method == "relief") {
      relief_criteria(evidence)
    } else {
      component_criteria(evidence, paste(view$columns))
    }
  }
  criteria <- Map(method, rep(weighed, length(methods)), views, f = criteria_of)
  chosen <- Map(views, rank_variables(criteria, orness), f = function(view, ranked) {
    replace(view, "columns", list(arrange(view$columns[utils::head(ranked$order, k)])))
  })
  split(chosen, factor(method, methods))
}
