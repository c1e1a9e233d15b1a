# The policy of selfx() on a long table. One fold is held out, and is enough to judge by. The
# portfolio races on a sample of the other rows, and only those that can win learn from them all.

race_rows <- 8000

# As choose_by_blend(). The members are fitted already, unless the held-out rows are the latest.
choose_on_holdout <- function(sets, problem, search, skewed) {
  # What a sample cannot use of a few inputs, all rows may.
  narrow <- length(set_view(sets[[1]], 0)$columns) <= 200
  sets <- Filter(function(set) !(narrow && set$name %in% c("RELIEF", "PCA/FA")), sets)
  piloted <- run_pilots(sets, sampled_problem(problem), search, skewed)
  sets <- lapply(piloted$sets, function(set) replace(set, "views", list(set$views[1])))
  main <- portfolio_candidates(replace(piloted, "sets", list(sets)), problem, search, skewed)
  candidates <- rbind(piloted$candidates[piloted$candidates$is_baseline, names(main)], main)
  split <- holdout_split(problem)
  run <- function(candidates, train, test) {
    run_on_holdout(candidates[names(main)], sets, problem, train, test)
  }
  sample <- function(rows, most) rows[thin(length(rows), most)]
  raced <- run(candidates, sample(split$train, race_rows), sample(split$test, race_rows))
  going_on <- can_win(raced, sets, problem, sample(split$test, race_rows), search)
  final <- run(candidates[going_on, ], split$train, split$test)
  left <- raced[!going_on, ]
  left$behind <- board_errors(left, problem$outcome) / min(board_errors(raced, problem$outcome))
  left$predictions <- vector("list", nrow(left))
  choice <- blend_of(rbind(final, left), sets, holdout_problem(problem, split$test), search)
  if (problem$folds$scheme != "forward") {
    fitted <- final$pipeline[by_weight(choice$weights)]
    choice$members <- Map(replace, choice$members, "pipeline", lapply(fitted, list))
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
  cases <- take_rows(problem$cases[intersect(c("y", "weights"), names(problem$cases))], rows)
  cases$x <- matrix(0, length(rows), 1)
  folds <- new_folds(rep_len(seq_len(fold_count), length(rows)), "given")
  if (problem$folds$rows_depend) folds <- new_folds(blocked_folds(length(rows)), "given")
  new_problem(cases, problem$outcome, folds, problem$seed, problem$threads)
}

# As run_trials(), with each candidate's `pipeline`.
run_on_holdout <- function(candidates, sets, problem, train, test) {
  members <- Map(candidates$method, sets[candidates$set], candidates$output,
    f = function(method, set, output) new_member(method, set_view(set, 0), output)
  )
  args <- list(
    members = members, problem = core_problem(problem), split = list(train = train, test = test),
    judge = core_problem(holdout_problem(problem, test))
  )
  verdicts <- rust("holdout", args, problem$threads, "Training")$verdicts
  candidates <- with_verdicts(candidates, verdicts, problem$outcome, "pooled")
  candidates$pipeline <- lapply(verdicts, `[[`, "pipeline")
  candidates
}

# The baselines, those in the blend of the race, and those near the best that gain most from rows.
can_win <- function(raced, sets, problem, test, search) {
  weights <- blend_of(raced, sets, holdout_problem(problem, test), search)$weights
  errors <- board_errors(raced, problem$outcome)
  grows <- row_limits(raced) > 1e6
  margin <- c(quick = 1.2, normal = 1.5, best = 2)[[search$effort]]
  raced$is_baseline | weights > 0.04 |
    (grows & errors < margin * min(errors, na.rm = TRUE)) %in% TRUE
}

# A `choice` on the held-out `rows`, for all `n`.
on_all_rows <- function(choice, rows, n) {
  places <- match(seq_len(n), rows)
  by_row <- c("held_out", "losses")
  choice$assessment[by_row] <- take_rows(choice$assessment[by_row], places)
  choice$parts <- take_rows(choice$parts, places)
  replace(choice, "folds", list(1L + 0L * places))
}
