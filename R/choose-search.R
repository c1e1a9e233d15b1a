# The search of selfx(). A `search` has the `effort` and the `orness`, and perhaps the `learners` to
# keep to and a function to `borrow` base models (see fit-targets.R).

quick_search <- list(effort = "quick", orness = 0.4)

# The `choice`, with what planned_sets() gives.
search_model <- function(problem, design, search) {
  if (is_end_quality(design)) {
    return(search_batches(problem, design, search))
  }
  long <- problem_rows(problem) > long_rows
  planned <- planned_sets(if (long) sampled_problem(problem) else problem, design, search)
  choose <- if (long) choose_on_holdout else choose_by_blend
  choice <- choose(planned$sets, problem, search, planned$skewed)
  planned$sets <- choice$sets
  planned$steps <- c(
    planned$steps, describe_treatments(choice$members), describe_losses(choice$members)
  )
  c(planned, list(choice = choice))
}

# The policy of selfx() on a long table. One fold is held out, and is enough to judge by. The
# portfolio races on a sample of the other rows, and only those that can win learn from them all.

# On at most so many columns, no selection of them is tried: a sample may favour one only because
# it is too small to use the other columns.
widest_unselected <- 200

# By effort, how far behind a learner may be in the race if it will learn from all rows.
catch_up_margins <- c(quick = 1.2, normal = 1.5, best = 2)

# As choose_by_blend(). The members are fitted already, unless the held-out rows are the latest.
choose_on_holdout <- function(sets, problem, search, skewed) {
  narrow <- set_width(sets[[1]]) <= widest_unselected
  sets <- Filter(function(set) !(narrow && set$name %in% c("RELIEF", "PCA/FA")), sets)
  piloted <- run_pilots(sets, sampled_problem(problem), search, skewed)
  sets <- lapply(piloted$sets, function(set) {
    replace(set, "feature_sets", list(set$feature_sets[1]))
  })
  main <- portfolio_candidates(replace(piloted, "sets", list(sets)), problem, search, skewed)
  candidates <- rbind(piloted$candidates[piloted$candidates$is_baseline, names(main)], main)
  split <- holdout_split(problem)
  run <- function(candidates, train, test) {
    run_on_holdout(candidates[names(main)], sets, problem, train, test)
  }
  sampled <- lapply(split, function(rows) rows[thin(length(rows), race_rows)])
  judge <- holdout_problem(problem, sampled$test)
  raced <- run(candidates, sampled$train, sampled$test)
  robust <- loss_candidates(raced, judge, search)
  if (NROW(robust) > 0) raced <- rbind(raced, run(robust, sampled$train, sampled$test))
  raced$behind <- race_ratios(
    raced, problem$outcome, "blend", length(sampled$test), grows = is.infinite(row_limits(raced)),
    catch_up_margins[[search$effort]], blend_of(raced, sets, judge, search)$weights
  )
  going_on <- raced$is_baseline | (is.na(raced$behind) & is.na(raced$failure))
  final <- run(raced[going_on, ], split$train, split$test)
  left <- raced[!going_on, ]
  left$predictions <- vector("list", nrow(left))
  choice <- blend_of(rbind(final, left), sets, holdout_problem(problem, split$test), search)
  if (problem$folds$scheme != "forward") {
    fitted <- final$fits[by_weight(choice$weights)]
    choice$members <- Map(replace, choice$members, "pipeline", fitted)
  }
  on_all_rows(choice, split$test, problem_rows(problem))
}

# The last split or, of forward ones, the last two together.
holdout_split <- function(problem) {
  splits <- utils::tail(problem$folds$splits, 1 + (problem$folds$scheme == "forward"))
  list(train = splits[[1]]$train, test = unlist(lapply(splits, `[[`, "test")))
}

# The held-out `rows` alone, in five parts that choose for each other.
holdout_problem <- function(problem, rows) {
  cases <- new_cases(
    matrix(0, length(rows), 1), problem$cases$y[rows], weights = problem$cases$weights[rows]
  )
  folds <- new_folds(rep_len(seq_len(fold_count), length(rows)), "given")
  if (problem$folds$rows_depend) folds <- new_folds(blocked_folds(length(rows)), "given")
  new_problem(cases, problem$outcome, folds, problem$seed, problem$threads)
}

# As run_trials(), with one of the `fits` for each candidate.
run_on_holdout <- function(candidates, sets, problem, train, test) {
  members <- Map(candidates$method, sets[candidates$set], candidates$output,
    f = function(method, set, output) new_member(method, feature_set_of(set, 0), output)
  )
  args <- list(
    members = members, problem = core_problem(problem), split = list(train = train, test = test),
    judge = core_problem(holdout_problem(problem, test))
  )
  verdicts <- rust("holdout", args, problem$threads, "Training")$verdicts
  with_verdicts(candidates, verdicts, problem$outcome, "pooled")
}

# A `choice` on the held-out `rows`, for all `n`.
on_all_rows <- function(choice, rows, n) {
  places <- match(seq_len(n), rows)
  by_row <- c("held_out", "losses")
  choice$assessment[by_row] <- take_rows(choice$assessment[by_row], places)
  choice$parts <- take_rows(choice$parts, places)
  replace(choice, "folds", list(ifelse(is.na(places), NA_integer_, 1L)))
}
