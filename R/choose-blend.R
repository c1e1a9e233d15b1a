# The policy of selfx(): pilots on every input set, the portfolio on the best, and a blend.

# Gives a new_choice(). `skewed` says whether taking logs of the inputs can change anything.
choose_by_blend <- function(sets, problem, search, skewed) {
  piloted <- run_pilots(sets, problem, search, skewed)
  sets <- piloted$sets
  tried <- piloted$candidates
  # On these sets, the portfolio repeats the pilots on more rows.
  if (problem_rows(problem) > most_piloted) {
    tried <- tried[tried$is_baseline | !tried$set %in% piloted$ahead, ]
  }
  main <- portfolio_candidates(piloted, problem, search, skewed)
  race <- if (search$effort == "best") "winner" else "blend"
  search$averages <- is.null(search$learners)
  kept_fits <- if (search$averages && has_lasting_fits(problem)) "averaged" else "none"
  tried <- rbind(tried, run_trials(untried(main, tried), sets, problem, "pooled", race, kept_fits))
  evolved <- if (is.null(search$learners) && !has_classes(problem$outcome)) {
    quiet_items(problem_rows(problem), search$effort)
  }
  if (length(evolved) > 0 && is_quiet(tried, sets, problem)) {
    best_set <- tried$set[which.min(board_errors(tried, problem$outcome))]
    last <- item_candidates(best_set, sets, function(...) evolved, skewed, NULL)
    tried <- rbind(tried, run_trials(last, sets, problem, "pooled", "winner"))
  }
  robust <- loss_candidates(tried, problem, search)
  if (NROW(robust) > 0) {
    tried <- rbind(tried, run_trials(robust, sets, problem, "pooled", kept_fits = kept_fits))
  }
  blend_of(tried, sets, problem, search)
}

untried <- function(candidates, tried) {
  keys <- trial_keys(candidates)
  candidates[!duplicated(keys) & !keys %in% trial_keys(tried), ]
}

# A table is quiet if the best error is below these shares of the baseline's and of ridge
# regression's, on at most so many columns.
quiet_limits <- list(of_baseline = 0.07, of_linear = 0.5, columns = 20)

# Whether a few inputs leave so little noise that the shape of the function is all that counts.
is_quiet <- function(candidates, sets, problem) {
  errors <- board_errors(candidates, problem$outcome)
  best <- which.min(errors)
  linear <- errors[candidates$learner %in% "ridge"]
  limit <- min(quiet_limits$of_baseline * errors[1], quiet_limits$of_linear * linear, na.rm = TRUE)
  errors[best] < limit && set_width(sets[[candidates$set[best]]]) <= quiet_limits$columns
}

blend_of <- function(candidates, sets, problem, search) {
  blend_as_choice(weighed_candidates(candidates, problem, search), sets, problem, search)
}

# The `candidates` with their `weight` and their `owa` score, and the blend's `held_out`
# predictions.
weighed_candidates <- function(candidates, problem, search) {
  candidates <- with_standing(candidates, problem$outcome)
  scored <- which(lengths(candidates$predictions) > 0)
  eligible <- which(candidates$standing == "eligible")
  # Blending one linear learner with the mean would shrink its coefficients.
  is_alone <- length(search$learners) == 1 && are_linear(search$learners)
  args <- list(
    problem = core_problem(problem), candidates = candidates$predictions[scored],
    eligible = match(eligible[-1], scored), orness = search$orness,
    blending = if (is_alone) "none" else search$blending %||% "greedy"
  )
  blend <- rust("choose", args, problem$threads, "Blending")
  candidates$weight <- replace(numeric(nrow(candidates)), scored, blend$weights)
  candidates$owa <- replace(rep(NA_real_, nrow(candidates)), eligible, blend$votes)
  list(candidates = candidates, held_out = blend$held_out)
}

# With `search$averages`, the members are to be averages of several fits.
blend_as_choice <- function(weighed, sets, problem, search) {
  candidates <- weighed$candidates
  assessment <- assess(weighed$held_out, problem, search$orness)
  fold_fits <- candidates$fits[by_weight(candidates$weight)]
  candidates$fits <- NULL
  members <- chosen_members(candidates, candidates$weight, sets)
  if (isTRUE(search$averages) && has_classes(problem$outcome)) members <- sharpened(members)
  new_choice(
    "blend", rank_behind_choice(candidates, assessment, problem$outcome), sets, members = members,
    plans = if (isTRUE(search$averages)) planned_fits(members, fold_fits, search$effort),
    parts = candidates$predictions[by_weight(candidates$weight)], assessment = assessment,
    weights = candidates$weight
  )
}

# The chosen model first, with the metrics of its held-out predictions; then the rest by their vote.
rank_behind_choice <- function(candidates, assessment, outcome) {
  # In a pool of classifiers, the baseline only calibrates the others.
  if (has_classes(outcome) && any(candidates$weight[-1] > 0)) {
    candidates$weight <- proportions(replace(candidates$weight, 1, 0))
  }
  chosen <- which(candidates$weight > 0)
  first <- candidates[chosen[1], ]
  if (length(chosen) > 1) {
    first[c("family", "learner", "note")] <- list("Blend", "blend", "")
    first$method <- list(NULL)
    first[c("set", "owa", "weight", "training_error")] <- list(NA_integer_, NA, NA, NA)
    first[c("normalization", "standing")] <- list("by member", "eligible")
    first$label <- paste("a blend of", length(chosen), "learners")
  } else {
    candidates <- candidates[-chosen, ]
  }
  first[names(assessment$pooled)] <- as.list(assessment$pooled)
  first$standard_error <- assessment$standard_error
  rbind(first, candidates[order(-candidates$owa, board_errors(candidates, outcome)), ])
}
