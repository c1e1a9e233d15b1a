# The input sets of modeling.owa().

# Each set as the `names` that it may draw on, the `size` that it ends up with, and a `label`.
check_input_sets <- function(sets, target) {
  if (!is.list(sets) || inherits(sets, "selfx_selection")) sets <- list(sets)
  if (length(sets) == 0) abort_argument("varsINPUTlist", "a list of sets of column names", sets)
  checked <- lapply(seq_along(sets), function(i) {
    if (inherits(sets[[i]], "selfx_selection")) {
      return(selection_set(sets[[i]], target))
    }
    names <- check_names(sets[[i]], paste0("varsINPUTlist[[", i, "]]"))
    check_target_is_no_input(names, target)
    list(names = names, size = length(names), label = paste(names, collapse = " "))
  })
  stats::setNames(checked, names(sets))
}

selection_set <- function(selection, target) {
  selection <- open_saved(selection, list(variables = is_names, method = is_names, k = is.numeric))
  names <- setdiff(selection$variables, target)
  if (length(names) == 0) check_target_is_no_input(selection$variables, target)
  size <- min(selection$k, length(names))
  label <- paste("the best", size, "by", selection_names[[selection$method]], "in each fold")
  list(names = names, size = size, label = label, selection = selection)
}

# What the leaderboard calls each set: its name in the list, or else its position.
input_set_names <- function(sets) {
  given <- rlang::names2(sets)
  numbers <- seq_along(sets)
  if (all(given == "")) numbers else make.unique(ifelse(given == "", numbers, given))
}

# The set's columns of `problem$x`, for a model that trains on `rows`.
input_set_columns <- function(set, problem, rows) {
  columns <- match(set$names, colnames(problem$x))
  if (is.null(set$selection)) {
    return(columns)
  }
  x <- problem$x[rows, columns, drop = FALSE]
  columns[select_again(set$selection, x, problem$y[rows], problem$seed, problem$threads)]
}
