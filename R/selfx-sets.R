# What selfx() settles before its main search: whose outliers to replace, and the input sets.
# An input set is a function from training rows and their split (0 for all rows) to columns of
# `problem$x`. Their attribute `changes` is for core/src/changes.rs.

# Judging needs no more rows than this.
pilot_rows <- 3000

# The columns with their gaps filled, on a sample of `rows`.
filled_sample <- function(problem, rows, columns = seq_len(ncol(problem$x)), split = 0) {
  rows <- rows[thin(length(rows), pilot_rows)]
  task <- new_task(item_fit(portfolio_item("mean", 1), 1, problem), columns, split)
  x <- rust("cleaned", c(problem[c("x", "y", "seed")], list(task = task, rows = rows)))$x
  colnames(x) <- columns
  list(x = x, y = problem$y[rows])
}

# Returns the `sets`, the columns to be `fenced` in each split, and `steps` that say so. `all` is
# the set to choose among.
plain_sets <- function(problem, design, orness, all = fixed_set(learned_features(design))) {
  inputs <- replace(design$features$input, design$features$kind != "value", NA)
  problem$fenced <- choose_fenced(problem, all, inputs)
  names <- pluck(design$inputs, "name", "")[unique(inputs[problem$fenced[[1]]])]
  list(
    sets = c(list(all = all), selected_sets(problem, all, orness)), fenced = problem$fenced,
    steps = if (length(names) > 0) {
      paste0("Took the outliers of ", quote_names(names), " for missing, which lowered the error.")
    }
  )
}

# For each of the `sets`, with the matching one of `fenced`: the squared errors of the pilots, with
# a row for each split.
pilot_squares <- function(problem, sets, fenced = list(integer())) {
  columns <- lapply(sets, columns_by_fold, problem)
  fits <- Map(set = seq_along(sets), fenced = fenced, function(set, fenced) {
    problem$fenced <- list(fenced)
    fits <- lapply(pilots(length(columns[[set]][[1]]), "quick"), item_fit, set, problem, sets)
    lapply(fits, c, row_limit = pilot_rows)
  })
  results <- cross_validate(problem, unlist(fits, recursive = FALSE), columns)
  squares <- lapply(results, function(fit) {
    vapply(problem$splits, FUN.VALUE = 0, function(split) {
      if (is.null(fit$error)) {
        sum((fit$predictions[split$test, 1] - problem$y[split$test])^2)
      } else {
        Inf
      }
    })
  })
  lapply(split(squares, rep(seq_along(sets), lengths(fits))), function(own) do.call(cbind, own))
}

# Makes a choice for all rows, and again for each split from the errors in the other splits, so that
# no split is scored on a choice that it helped to make. `choose` gets a function from a list of
# choices to their errors, and `squares_of` gives pilot_squares() for such a list. A split chooses
# only among what was tried for all rows.
choose_by_split <- function(problem, choose, squares_of) {
  tried <- new.env()
  errors_without <- function(split) {
    function(choices) {
      keys <- vapply(choices, function(choice) paste(c("=", sort(choice)), collapse = " "), "")
      new <- split == 0 & !keys %in% names(tried)
      if (any(new)) list2env(stats::setNames(squares_of(choices[new]), keys[new]), tried)
      vapply(mget(keys, tried, ifnotfound = list(NULL)), FUN.VALUE = 0, function(squares) {
        if (is.null(squares)) {
          Inf
        } else {
          sqrt(min(colSums(squares[seq_len(nrow(squares)) != split, , drop = FALSE])))
        }
      })
    }
  }
  lapply(c(0, seq_along(problem$splits)), function(split) choose(errors_without(split)))
}

# An extra step has to bring the pilots' error down to this share.
worthwhile <- 0.98

fixed_set <- function(columns) {
  force(columns)
  function(rows, split) columns
}

# The sets that RELIEF and PCA/FA choose from the set `all`, anew for any rows.
selected_sets <- function(problem, all, orness) {
  width <- length(all(seq_along(problem$y), 0))
  k <- ceiling(min(width / 2, 2 * sqrt(width), 50))
  chosen_by <- function(method) {
    function(rows, split) {
      columns <- all(rows, split)
      known <- filled_sample(problem, rows[thin(length(rows), 1500)], columns, split)
      selection <- list(method = method, k = k, orness = orness)
      # On more columns, factor analysis would take longer than all the learners together.
      chosen <- select_again(
        selection, known$x, known$y, problem$seed, problem$threads, most_factored = 25
      )
      sort(columns[chosen])
    }
  }
  if (width >= 4 && min(lengths(lapply(problem$splits, `[[`, "train"))) >= 10) {
    list(RELIEF = chosen_by("relief"), `PCA/FA` = chosen_by("pca.fa"))
  }
}

columns_by_fold <- function(set, problem) {
  Map(function(split, k) set(split$train, k), problem$splits, seq_along(problem$splits))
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

# For all rows and each split, the columns whose outliers are better treated as missing. `inputs`
# gives each column's input, or NA if it has no outliers by nature; an input's columns are treated
# alike.
choose_fenced <- function(problem, set, inputs) {
  columns <- set(seq_along(problem$y), 0)
  reach <- outlier_reach(problem$x[, columns, drop = FALSE])
  suspects <- unique(stats::na.omit(inputs[columns][order(-reach)][seq_len(sum(reach > 3))]))
  if (length(suspects) == 0) {
    return(list(integer()))
  }
  columns_of_choice <- function(choice) which(inputs %in% choice)
  choose <- function(errors) fence_search(suspects, errors)
  choices <- choose_by_split(problem, choose, function(choices) {
    pilot_squares(problem, rep(list(set), length(choices)), lapply(choices, columns_of_choice))
  })
  lapply(choices, columns_of_choice)
}

# Starts from the better of all `suspects` and none, and tries the opposite for each of the worst.
fence_search <- function(suspects, errors) {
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
  chosen
}
