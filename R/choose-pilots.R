# Quick learners decide which input sets the portfolio gets.

# On a longer table, the pilots learn from a sample.
most_piloted <- 3000

# The `sets`, with any that were added; the baselines and pilots as `candidates`; and the numbers of
# the sets that are `ahead`.
run_pilots <- function(sets, problem, search, skewed) {
  roles <- pluck(sets, "role", "")
  main <- match("main", roles)
  limit <- if (problem_rows(problem) > most_piloted) most_piloted
  pilots_on <- function(chosen) {
    items <- function(width, set) pilots(width, search, problem$outcome, set)
    do.call(rbind, lapply(chosen, item_candidates, sets, items, skewed, limit))
  }
  run <- function(new) run_trials(new[!duplicated(trial_keys(new)), ], sets, problem, "pooled")
  compared <- which(roles != "baseline")
  logged <- !are_linear(search$learners) && may_take_logs(problem)
  baselines <- lapply(which(roles == "baseline"), baseline_candidate, learner = "last_value")
  # A set of changes shifts the target, so it suits neither the mean nor a logarithm.
  of_levels <- function(set) is.null(feature_set_of(sets[[set]], 0)$changes)
  tried <- run(do.call(rbind, c(
    list(baseline_candidate(set = Find(of_levels, c(main, compared)))), baselines,
    list(if (length(compared) > 1 || logged) pilots_on(compared))
  )))
  best <- union(main, as.integer(names(which.min(set_errors(tried, problem$outcome)))))
  best <- sets[Filter(of_levels, best)]
  if (logged && length(best) > 0) {
    sets <- c(sets, lapply(best, logged_set))
    tried <- rbind(tried, run(pilots_on(utils::tail(seq_along(sets), length(best)))))
  }
  errors <- set_errors(tried, problem$outcome)
  ahead_at <- function(errors, effort) sets_ahead(errors, main, effort, problem_rows(problem))
  # Flags take the place of another set only if they gain clearly, as at the quick effort.
  flagged <- setdiff(which(pluck(sets, "name", "") == flag_set_name), ahead_at(errors, "quick"))
  ahead <- ahead_at(errors[!names(errors) %in% flagged], search$effort)
  list(sets = sets, candidates = tried, ahead = ahead)
}

# The least error of the pilots on each set, named by its number.
set_errors <- function(candidates, outcome) {
  pilots <- candidates[!candidates$is_baseline & lengths(candidates$predictions) > 0, ]
  vapply(split(board_errors(pilots, outcome), pilots$set), min, 0)
}

# The `main` set, unless another is far better; and the best other, if that is clearly better or the
# effort allows.
sets_ahead <- function(errors, main, effort, rows) {
  ratios <- sort(errors / errors[as.character(main)])
  others <- ratios[names(ratios) != main]
  # About how far the ratio of two errors moves by chance.
  luck <- 1 / sqrt(rows)
  # Another set is taken below the ratio `clear`, and replaces the main one below `far`. The pilots
  # judge a small table poorly, so there a set may even be a little behind.
  limits <- switch(effort,
    quick = list(clear = 0.98 - luck, far = 0.98 - luck, most = 1),
    normal = list(
      clear = if (rows < 300) 1.1 else 1 - luck / 2, far = min(0.85, 0.97 - 3 * luck), most = 1
    ),
    best = list(clear = 1.1, far = 0.7, most = 2)
  )
  taken <- utils::head(others[others < limits$clear], limits$most)
  union(as.integer(names(taken)), if (!any(taken < limits$far)) main)
}

# The portfolio on the sets that are ahead, and any candidates that borrow.
portfolio_candidates <- function(piloted, problem, search, skewed) {
  sets <- piloted$sets
  items <- function(width, set) portfolio(problem_rows(problem), width, search, problem$outcome)
  on_sets <- lapply(piloted$ahead, item_candidates, sets, items, skewed, NULL)
  main <- match("main", pluck(sets, "role", ""))
  borrowing <- if (!is.null(search$borrow)) search$borrow(problem, sets, main)
  do.call(rbind, c(on_sets, list(borrowing)))
}

# The candidates on one `set`. `items` gives the portfolio's items for it and its width.
item_candidates <- function(set, sets, items, skewed, row_limit) {
  width <- set_width(sets[[set]], 1)
  items <- items(width, sets[[set]])
  if (length(items) == 0) {
    return(NULL)
  }
  narrow <- match("narrow", pluck(sets, "role", ""), nomatch = set)
  set_of_item <- ifelse(width > pluck(items, "widest", 0), narrow, set)
  may_warp <- vapply(sets[set_of_item], FUN.VALUE = TRUE, function(set) {
    skewed && is.null(feature_set_of(set, 0)$changes) && is.null(feature_set_of(set, 0)$spectrum)
  })
  methods <- Map(item_method, items, may_warp, list(row_limit))
  label <- ifelse(pluck(methods, "warp", TRUE), "log if skewed", normalisation_labels[["none"]])
  new_candidates(entries_of(pluck(items, "learner", "")), set_of_item, methods, label)
}
