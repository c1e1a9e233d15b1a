# The input sets that a user gives to modeling.owa().

# Each set as the `names` that it may draw on, the `size` that it ends up with, and a `label`.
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
      views <- selected_views(set, selection$method, selection$k, selection$orness, problem)
      set$views <- views[[1]]
    }
    c(set, entry[c("size", "label")])
  })
}
