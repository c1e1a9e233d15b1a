# A problem is all that the trials share.

# The rows that a model learns from. Each field has one value or one row for each of them.
#
# * `x`, `y`: the matrix of features, and the target.
# * `inputs`: the matrix of the design's inputs, from which the features were made.
# * `rows`: their numbers in the user's table.
# * `weights`, `times`, `groups`: absent unless the table has them.
# * `ages`, `slots`: in a series, how old the target's known values are, and each row's place on the
#   timeline.
# * `elapsed`: in batches, the steps since the start.
new_cases <- function(x, y, inputs = x, rows = seq_along(y), weights = NULL, times = NULL,
                      groups = NULL, ages = NULL, slots = NULL, elapsed = NULL) {
  new_record(
    "selfx_cases", x = x, y = y, inputs = inputs, rows = rows, weights = weights, times = times,
    groups = groups, ages = ages, slots = slots, elapsed = elapsed
  )
}

take_cases <- function(cases, rows) {
  structure(take_rows(cases, rows), class = class(cases))
}

# For the `outcome` see outcome.R, and for the `folds` folds.R. They may put the `cases` in order.
new_problem <- function(cases, outcome, folds, seed, threads) {
  if (!is.null(folds$order)) cases <- take_cases(cases, folds$order)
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
  replace(problem, c("cases", "folds"), list(take_cases(problem$cases, rows), folds))
}
