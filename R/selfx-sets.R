# What selfx() settles before its main search: whose outliers to replace, and the input sets.
# An input set is a function from training rows to columns of `problem$x`. Its attribute
# `changes` is for core/src/changes.rs.

# Judging needs no more rows than this.
pilot_rows <- 3000

# The columns with their gaps filled, on a sample of `rows`.
filled_sample <- function(problem, rows, columns = seq_len(ncol(problem$x))) {
  rows <- rows[thin(length(rows), pilot_rows)]
  task <- new_task(item_fit(portfolio_item("mean", 1), 1, problem), columns, 0)
  x <- rust("cleaned", c(problem[c("x", "y", "seed")], list(task = task, rows = rows)))$x
  colnames(x) <- columns
  list(x = x, y = problem$y[rows])
}

# Returns the `sets`, the columns to be `fenced`, and `steps` that say so.
plain_sets <- function(problem, design, orness, columns = seq_len(ncol(problem$x))) {
  inputs <- replace(design$features$input, design$features$kind != "value", NA)
  problem$fenced <- choose_fenced(problem, columns, inputs)
  names <- pluck(design$inputs, "name", "")[unique(inputs[problem$fenced])]
  list(
    sets = c(list(all = fixed_set(columns)), selected_sets(problem, columns, orness)),
    fenced = problem$fenced,
    steps = if (length(names) > 0) {
      paste0("Took the outliers of ", quote_names(names), " for missing, which lowered the error.")
    }
  )
}

# The better pilot's RMSE for each of the `sets`, with the matching one of `fenced`.
pilot_errors <- function(problem, sets, fenced = list(problem$fenced)) {
  columns <- lapply(sets, columns_by_fold, problem)
  fits <- Map(set = seq_along(sets), fenced = fenced, function(set, fenced) {
    problem$fenced <- fenced
    fits <- lapply(pilots(length(columns[[set]][[1]]), "quick"), item_fit, set, problem, sets)
    lapply(fits, c, row_limit = pilot_rows)
  })
  results <- cross_validate(problem, unlist(fits, recursive = FALSE), columns)
  error <- function(result) sqrt(mean((result$predictions - problem$y)^2, na.rm = TRUE))
  apply(matrix(vapply(results, error, 0), 2), 2, min, Inf, na.rm = TRUE)
}

# An extra step has to bring the pilots' error down to this share.
worthwhile <- 0.98

fixed_set <- function(columns) {
  force(columns)
  function(rows) columns
}

# The sets that RELIEF and PCA/FA choose among `columns`, anew for any rows.
selected_sets <- function(problem, columns, orness) {
  k <- ceiling(min(length(columns) / 2, 2 * sqrt(length(columns)), 50))
  chosen_by <- function(method) {
    function(rows) {
      known <- filled_sample(problem, rows[thin(length(rows), 1500)], columns)
      selection <- list(method = method, k = k, orness = orness)
      # On more columns, factor analysis would take longer than all the learners together.
      chosen <- select_again(
        selection, known$x, known$y, problem$seed, problem$threads, most_factored = 25
      )
      sort(columns[chosen])
    }
  }
  if (length(columns) >= 4 && min(lengths(lapply(problem$splits, `[[`, "train"))) >= 10) {
    list(RELIEF = chosen_by("relief"), `PCA/FA` = chosen_by("pca.fa"))
  }
}

columns_by_fold <- function(set, problem) {
  lapply(problem$splits, function(split) set(split$train))
}

has_skewed_column <- function(x) {
  x <- x[thin(nrow(x), pilot_rows), , drop = FALSE]
  any(colMeans(scale(x)^3, na.rm = TRUE) > 1, na.rm = TRUE)
}

# For each column, how far its values reach beyond the quartiles, in interquartile ranges.
outlier_reach <- function(x) {
  vapply(seq_len(ncol(x)), function(j) {
    q <- stats::quantile(x[, j], 0:4 / 4, na.rm = TRUE, names = FALSE)
    if (isTRUE(q[4] > q[2])) max(q[2] - q[1], q[5] - q[4]) / (q[4] - q[2]) else 0
  }, 0)
}

# The columns whose outliers are better treated as missing. `inputs` gives each column's input, or
# NA if it has no outliers by nature; an input's columns are treated alike. The search starts from
# the better of all and none, and then tries the opposite for each of the worst few inputs.
choose_fenced <- function(problem, columns, inputs) {
  reach <- outlier_reach(problem$x[, columns, drop = FALSE])
  suspects <- unique(stats::na.omit(inputs[columns][order(-reach)][seq_len(sum(reach > 3))]))
  if (length(suspects) == 0) {
    return(integer())
  }
  errors <- function(choices) {
    fenced <- lapply(choices, function(choice) which(inputs %in% choice))
    pilot_errors(problem, rep(list(fixed_set(columns)), length(choices)), fenced)
  }
  toggle <- function(choice, inputs) c(setdiff(choice, inputs), setdiff(inputs, choice))
  ends <- errors(list(NULL, suspects))
  chosen <- if (ends[2] < worthwhile * ends[1]) suspects
  if (length(suspects) > 1) {
    worst <- utils::head(suspects, 6)
    toggled <- errors(lapply(worst, toggle, choice = chosen))
    limit <- if (is.null(chosen)) worthwhile * ends[1] else ends[2]
    tried <- toggle(chosen, worst[toggled < limit])
    if (any(toggled < limit) && errors(list(tried)) < limit) chosen <- tried
  }
  which(inputs %in% chosen)
}
