# The policy of selfx(): pilots on every input set, the portfolio on the best, and a blend.

# A choice, as in choose_by_vote(). `skewed` says whether taking logs can change anything.
choose_by_blend <- function(sets, problem, effort, orness, skewed) {
  candidates <- with_standing(
    search_portfolio(sets, problem, effort, orness, skewed), problem$outcome
  )
  scored <- which(lengths(candidates$predictions) > 0)
  eligible <- which(candidates$standing == "eligible")
  args <- list(
    problem = core_problem(problem), candidates = candidates$predictions[scored],
    eligible = match(eligible[-1], scored), orness = orness
  )
  found <- rust("choose", args, problem$threads, "Blending")
  candidates$weight <- replace(numeric(nrow(candidates)), scored, found$weights)
  candidates$owa <- replace(rep(NA_real_, nrow(candidates)), eligible, found$votes)
  assessment <- assess(found$held_out, problem, orness)
  list(
    policy = "blend", candidates = rank_behind_choice(candidates, assessment, problem$outcome),
    members = chosen_members(candidates, candidates$weight, sets), split = 0,
    parts = candidates$predictions[by_weight(candidates$weight)], assessment = assessment
  )
}

search_portfolio <- function(sets, problem, effort, orness, skewed) {
  roles <- pluck(sets, "role", "")
  compared <- which(roles != "baseline")
  rows <- problem_rows(problem)
  # On a long table, the pilots get a sample.
  limit <- if (rows > catalogue()$racing_rows) catalogue()$racing_rows
  on_sets <- function(chosen, items, row_limit = NULL) {
    own <- lapply(chosen, item_candidates, sets, items, skewed, row_limit)
    do.call(rbind, own)
  }
  baselines <- lapply(which(roles == "baseline"), baseline_candidate, learner = "last_value")
  first <- if (length(compared) > 1) on_sets(compared, function(width) pilots(width, effort), limit)
  first <- do.call(
    rbind, c(list(baseline_candidate(set = match("main", roles))), baselines, list(first))
  )
  tried <- run_trials(first[!duplicated(trial_keys(first)), ], sets, problem, "pooled")
  ahead <- sets_ahead(
    tried[!tried$is_baseline, ], match("main", roles), effort, problem$outcome, orness
  )
  # On these sets, the portfolio repeats the pilots on more rows.
  if (!is.null(limit)) tried <- tried[tried$is_baseline | !tried$set %in% ahead, ]
  main <- on_sets(ahead, function(width) portfolio(rows, width, effort))
  keys <- trial_keys(main)
  new <- main[!duplicated(keys) & !keys %in% trial_keys(tried), ]
  rbind(tried, run_trials(new, sets, problem, "pooled", main = TRUE))
}

# The candidates on one `set`. `items` gives the portfolio's items for its width.
item_candidates <- function(set, sets, items, skewed, row_limit) {
  width <- length(set_view(sets[[set]], 1)$columns)
  items <- items(width)
  narrow <- match("narrow", pluck(sets, "role", ""), nomatch = set)
  own <- ifelse(width > pluck(items, "widest", 0), narrow, set)
  may_warp <- vapply(sets[own], function(set) skewed && is.null(set_view(set, 0)$changes), TRUE)
  methods <- Map(item_method, items, may_warp, list(row_limit))
  label <- ifelse(pluck(methods, "warp", TRUE), "log if skewed", normalisation_labels[["none"]])
  new_candidates(entries_of(pluck(items, "learner", "")), own, methods, label)
}

# The `main` set, and the one whose pilot wins the vote. "best" adds the runner-up.
sets_ahead <- function(pilots, main, effort, outcome, orness) {
  pilots <- pilots[lengths(pilots$predictions) > 0, ]
  ranked <- if (nrow(pilots) > 0) {
    unique(pilots$set[order(-vote(as_ballot(pilots, outcome), orness))])
  }
  ahead <- utils::head(ranked, if (effort == "best") 2 else 1)
  if (effort == "quick" && length(ahead) > 0) ahead else union(main, ahead)
}

# The chosen model first, with the metrics of its held-out predictions; then the rest by their vote.
rank_behind_choice <- function(candidates, assessment, outcome) {
  chosen <- which(candidates$weight > 0)
  first <- candidates[chosen[1], ]
  if (length(chosen) > 1) {
    first[c("family", "learner", "note")] <- list("Blend", "blend", "")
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
