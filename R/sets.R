# A feature set is some columns of the matrix and their treatment (see core/src/model/recipe.rs). An
# input set has one for the final fit and one for each split, or a single one for all. Its `role` in
# a search is "main", "narrow" (it stands in where another is too wide for a learner), "other", or
# "baseline".

new_set <- function(name, feature_sets, role = "other") {
  list(name = name, feature_sets = feature_sets, role = role)
}

feature_set_of <- function(set, split) {
  set$feature_sets[[min(split + 1, length(set$feature_sets))]]
}

set_width <- function(set, split = 0) {
  length(feature_set_of(set, split)$columns)
}

# The first set is the main one, and the second the narrow one if it has no more columns.
with_roles <- function(sets) {
  widths <- vapply(sets, set_width, 0L)
  second <- if (isTRUE(widths[2] <= widths[1])) "narrow" else "other"
  roles <- c("main", second, rep("other", length(sets)))[seq_along(sets)]
  unname(Map(replace, sets, "role", roles))
}

# For each of the `methods`, the feature sets of the best `k` columns of `set`, chosen anew in
# each split on at most `most_rows`. `arrange` orders their columns.
selected_feature_sets <- function(set, methods, k, orness, problem, most_rows = Inf,
                                  arrange = identity, factored = most_factored) {
  rows <- lapply(training_rows(problem), function(rows) rows[thin(length(rows), most_rows)])
  samples <- lapply(seq_along(rows), function(k) {
    list(feature_set = feature_set_of(set, k - 1), rows = rows[[k]])
  })
  weighed <- weigh_inputs(
    as_dataset(problem$cases, problem$outcome), problem$seed, problem$threads, samples,
    problem$folds$rows_depend, relief = if ("relief" %in% methods) relief_plan(k),
    most_factored = if ("pca.fa" %in% methods) factored
  )
  feature_sets <- rep(lapply(samples, `[[`, "feature_set"), length(methods))
  method <- rep(methods, each = length(samples))
  criteria_of <- function(method, evidence, feature_set) {
    if (method == "relief") {
      relief_criteria(evidence)
    } else {
      component_criteria(evidence, paste(feature_set$columns))
    }
  }
  criteria <- Map(method, rep(weighed, length(methods)), feature_sets, f = criteria_of)
  chosen <- Map(feature_sets, rank_variables(criteria, orness), f = function(feature_set, ranked) {
    best <- feature_set$columns[utils::head(ranked$order, k)]
    replace(feature_set, "columns", list(arrange(best)))
  })
  split(chosen, factor(method, methods))
}

# The sets that a user gives to modeling.owa(), each as the `names` that it may draw on, the `size`
# that it ends up with, and a `label`.
check_input_sets <- function(sets, target) {
  if (!is.list(sets) || inherits(sets, "selfx_selection")) sets <- list(sets)
  if (length(sets) == 0) abort_argument("varsINPUTlist", "a list of sets of column names", sets)
  checked <- lapply(seq_along(sets), function(i) {
    if (inherits(sets[[i]], "selfx_selection")) {
      return(check_selection(open_saved(sets[[i]]), target))
    }
    names <- check_names(sets[[i]], paste0("varsINPUTlist[[", i, "]]"))
    check_target_is_no_input(names, target)
    list(names = names, size = length(names), label = paste(names, collapse = " "))
  })
  stats::setNames(checked, names(sets))
}

check_selection <- function(selection, target) {
  names <- setdiff(selection$variables, target)
  if (length(names) == 0) check_target_is_no_input(selection$variables, target)
  size <- min(selection$k, length(names))
  label <- paste("the best", size, "by", selection_names[[selection$method]], "in each fold")
  list(names = names, size = size, label = label, selection = selection)
}

# The leaderboard calls each set by its name in the list, or else by its position.
given_sets <- function(given, problem) {
  names <- rlang::names2(given)
  numbers <- seq_along(given)
  names <- if (all(names == "")) numbers else make.unique(ifelse(names == "", numbers, names))
  Map(unname(given), names, f = function(entry, name) {
    set <- new_set(name, list(list(columns = match(entry$names, colnames(problem$cases$x)))))
    selection <- entry$selection
    if (!is.null(selection)) {
      set$feature_sets <- selected_feature_sets(
        set, selection$method, selection$k, selection$orness, problem
      )[[1]]
    }
    c(set, entry[c("size", "label")])
  })
}
