# A problem is all that the trials share.
#
# * `cases`: what there is for each row, kept aligned: the matrix `x`, the target `y`, the design's
#   `inputs` and the `rows` of the user's table; perhaps also `weights`, `times` and `groups`, and
#   the `ages` of the known target with the rows' `slots` in time.
# * `outcome` (see outcome.R), `folds` (see folds.R), `seed` and `threads`.

new_problem <- function(cases, outcome, folds, seed, threads) {
  cases$inputs <- cases$inputs %||% cases$x
  cases$rows <- cases$rows %||% seq_along(cases$y)
  if (!is.null(folds$order)) cases <- take_rows(cases, folds$order)
  list(cases = cases, outcome = outcome, folds = folds, seed = seed, threads = threads)
}

problem_rows <- function(problem) {
  length(problem$cases$y)
}

as_dataset <- function(cases, outcome) {
  list(x = cases$x, target = as_target(cases, outcome))
}

# As core/src/search/problem.rs takes it.
core_problem <- function(problem) {
  folds <- problem$folds
  list(
    data = as_dataset(problem$cases, problem$outcome), loss = problem$outcome$loss,
    splits = folds$splits, training = folds$training, forward = folds$scheme == "forward",
    rows_depend = folds$rows_depend, seed = problem$seed
  )
}

# The training rows of the final fit, and then those of each split.
training_rows <- function(problem) {
  c(list(problem$folds$training), lapply(problem$folds$splits, `[[`, "train"))
}

# At most `most` rows of a problem, in `count` of its splits.
sampled_problem <- function(problem, most = 6000, count = 2 + (problem$folds$scheme == "forward")) {
  rows <- thin(problem_rows(problem), most)
  folds <- problem$folds
  among <- function(part) which(rows %in% part)
  folds$splits <- lapply(utils::tail(folds$splits, count), lapply, among)
  folds[c("fold", "training")] <- list(folds$fold[rows], among(folds$training))
  replace(problem, c("cases", "folds"), list(take_rows(problem$cases, rows), folds))
}
