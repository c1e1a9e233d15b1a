# The paper's policy: every learner on every set under three normalisations, and then the successive
# OWA steps of Algorithm 8.

# Simplest first, which is the order that breaks ties.
paper_candidates <- function(entries, options, set_sizes) {
  grid <- expand.grid(
    normalisation = names(normalisation_labels), entry = seq_len(nrow(entries)),
    set = order(set_sizes), stringsAsFactors = FALSE
  )
  entries <- entries[grid$entry, ]
  scaling <- ifelse(entries$uses_scale, grid$normalisation, "none")
  methods <- Map(new_method, entries$engine, c(options, list())[entries$engine], scaling)
  rbind(
    baseline_candidate(),
    new_candidates(entries, grid$set, methods, normalisation_labels[grid$normalisation])
  )
}

# Gives a new_choice(). Without a `refit`, the model is the winner as it was in its best fold.
choose_by_vote <- function(candidates, sets, problem, orness, refit) {
  outcome <- problem$outcome
  candidates <- with_standing(race_for_winner(candidates, sets, problem), outcome)
  per_set <- best_in_sets(candidates, outcome, orness)
  winner <- c(best_of(candidates, list(per_set), outcome, orness), 1L)[1]
  assessment <- assess(candidates$predictions[[winner]], problem, orness)
  split <- if (refit) 0 else assessment$best_fold
  new_choice(
    "vote", rank_by_learner(candidates, winner, outcome, orness), sets,
    members = chosen_members(
      candidates, as.double(seq_len(nrow(candidates)) == winner), sets, split
    ),
    parts = candidates$predictions[winner], split = split, assessment = assessment,
    tried = candidates, per_set = per_set
  )
}

# A table with more cells than this is large, even if it is not long.
most_unraced_cells <- 5e5

# A learner that will get more rows than this may catch up, and so has this margin in the race.
growing_rows <- 10000
catch_up_margin <- 1.5

# As run_trials(). On a large table, candidates first run on a sample in one fold, and those that
# are far behind leave.
race_for_winner <- function(candidates, sets, problem) {
  run <- function(racers) run_trials(racers, sets, problem, "averaged", "winner")
  if (problem_rows(problem) <= long_rows && length(problem$cases$x) < most_unraced_cells) {
    return(run(candidates))
  }
  sampled <- sampled_problem(problem, race_rows, 1)
  last <- lapply(sets, function(set) {
    replace(set, "feature_sets", list(list(feature_set_of(set, length(problem$folds$splits)))))
  })
  raced <- run_trials(lightened(candidates, lighter$race), last, sampled, "averaged")
  raced$behind <- race_ratios(
    raced, problem$outcome, "winner", length(sampled$folds$splits[[1]]$test),
    grows = pmin(row_limits(raced), problem_rows(problem)) > growing_rows, catch_up_margin
  )
  # Least squares costs next to nothing, and is what a reader compares the winner with.
  leaves <- !is.na(raced$behind) & !raced$is_baseline & !raced$learner %in% c("lm", "glm")
  raced[leaves, c(metrics_of(problem$outcome)$name, "standard_error")] <- NA
  raced$predictions <- vector("list", nrow(raced))
  options <- c(lighter$folds, if (problem_rows(problem) > long_rows) lighter$long)
  raced[!leaves, ] <- run(lightened(candidates[!leaves, ], options))
  replace(raced, "method", list(candidates$method))
}

# Options that are enough to judge a learner by on a large table. The winner is fitted in full.
lighter <- list(
  race = list(rf_regression = list(trees = 30), nnet_tuned = list(iterations = 200)),
  folds = list(rf_regression = list(trees = 100)), long = list(mlp = list(epochs = 70))
)

# The `candidates` with these `options`, by learner, unless the user has set them.
lightened <- function(candidates, options) {
  candidates$method <- lapply(candidates$method, function(method) {
    light <- options[[method$learner]]
    if (!is.null(light)) method$options <- utils::modifyList(light, as.list(method$options))
    method
  })
  candidates
}

# In each of the `groups` of rows, the one that wins the vote of the metrics.
best_of <- function(candidates, groups, outcome, orness) {
  groups <- Filter(length, groups)
  ballots <- lapply(groups, function(rows) as_ballot(candidates[rows, ], outcome))
  unlist(
    Map(function(rows, scores) rows[which.max(scores)], groups, votes(ballots, orness)),
    use.names = FALSE
  )
}

# The rows of the learners that may win under some normalisation, on their set.
contending_rows <- function(candidates) {
  learner <- paste(candidates$set, candidates$learner)
  setdiff(which(learner %in% learner[candidates$standing == "eligible"]), 1)
}

# For each of the `groups` of rows, one score a row: that of its learner, on its metrics under all
# normalisations. A learner's rows stand together, with "none" first.
#
# Raw inputs saturate a network, which says nothing about the learner: held against it, they would
# hand the vote to learners with many times its error. So they count as no worse than its other
# normalisations.
vote_on_learners <- function(candidates, groups, outcome, orness) {
  ballots <- lapply(groups, function(rows) {
    by_kind <- lapply(split(rows, seq_along(normalisation_labels)), function(of_kind) {
      as_ballot(candidates[of_kind, ], outcome)
    })
    by_kind[[1]] <- pmin(by_kind[[1]], do.call(pmax, by_kind[-1]), na.rm = TRUE)
    do.call(cbind, by_kind)
  })
  lapply(votes(ballots, orness), rep, each = length(normalisation_labels))
}

# Within each set that has an eligible candidate, the best learner and then its best normalisation.
best_in_sets <- function(candidates, outcome, orness) {
  rows <- contending_rows(candidates)
  groups <- split(rows, factor(candidates$set[rows], unique(candidates$set[rows])))
  scores <- vote_on_learners(candidates, groups, outcome, orness)
  finalists <- Map(groups, scores, f = function(rows, scores) {
    learner <- candidates$learner[rows]
    rows[learner == learner[which.max(scores)] & candidates$standing[rows] == "eligible"]
  })
  best_of(candidates, finalists, outcome, orness)
}

# The winner, then the other candidates that could have won by their learner's score, then the
# baseline, then the rest by their error.
rank_by_learner <- function(candidates, winner, outcome, orness) {
  eligible <- candidates$standing == "eligible"
  learner <- paste(candidates$set, candidates$learner)
  voted <- contending_rows(candidates)
  candidates$owa <- NA_real_
  within_learner <- numeric(nrow(candidates))
  if (length(voted) > 0) {
    candidates$owa[voted] <- vote_on_learners(candidates, list(voted), outcome, orness)[[1]]
    groups <- split(voted, learner[voted])
    ballots <- lapply(groups, function(rows) as_ballot(candidates[rows, ], outcome))
    within_learner[unlist(groups)] <- unlist(votes(ballots, orness))
  }
  candidates$owa[!eligible] <- NA
  error <- ifelse(eligible, 0, board_errors(candidates, outcome))
  candidates[order(
    seq_along(eligible) != winner, !eligible, -candidates$owa, error, match(learner, learner),
    -within_learner
  ), ]
}
