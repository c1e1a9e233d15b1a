# The input sets of modeling.owa().

# Each set as the `names` that it may draw on and the `size` that it ends up with.
check_input_sets <- function(sets, target) {
  if (!is.list(sets)) sets <- list(sets)
  if (length(sets) == 0) abort_argument("varsINPUTlist", "a list of sets of column names", sets)
  checked <- lapply(seq_along(sets), function(i) {
    names <- check_names(sets[[i]], paste0("varsINPUTlist[[", i, "]]"))
    check_target_is_no_input(names, target)
    list(names = names, size = length(names))
  })
  stats::setNames(checked, names(sets))
}

# What the leaderboard calls each set: its name in the list, or else its position.
input_set_names <- function(sets) {
  given <- rlang::names2(sets)
  numbers <- seq_along(sets)
  if (all(given == "")) numbers else make.unique(ifelse(given == "", numbers, given))
}

# The set's columns of `problem$x`, for a model that trains on `rows`.
input_set_columns <- function(set, problem, rows) {
  match(set$names, colnames(problem$x))
}
