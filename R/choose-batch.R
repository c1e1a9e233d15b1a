# The policy of selfx() for an end quality. There is one case for each batch, and often far more
# features than cases.

# With fewer batches, a wide search finds mostly luck. So only learners that suit such a table are
# tried, and they are blended by their own errors alone.
many_batches <- 200

# New values are held within these many widths of their training range. A tight hold is safe against
# a glitch, and a loose one follows a batch that really is extreme.
clamp_margins <- c(all = 0.25, `all, held loosely` = 1.5)
selected_batch_features <- 10

# As search_model(). A `search` that `is_stage` has only the quickest learners.
search_batches <- function(problem, design, search) {
  is_wide <- problem_rows(problem) >= many_batches && !isTRUE(search$is_stage)
  sets <- batch_sets(problem, design, search)
  items <- batch_items(problem$outcome, search)
  if (is_wide) {
    items[[1]] <- c(items[[1]], portfolio(problem_rows(problem), set_width(sets[[1]]), search, problem$outcome))
  }
  if (!is.null(search$learners)) items <- list(only_learners(items[[1]], search$learners))
  on_sets <- lapply(seq_len(min(length(sets), length(items))), function(k) {
    item_candidates(k, sets, function(...) items[[k]], FALSE, NULL)
  })
  candidates <- do.call(rbind, c(list(baseline_candidate()), on_sets))
  candidates <- candidates[!duplicated(paste(candidates$set, candidates$label)), ]
  tried <- run_trials(candidates, sets, problem, "pooled", if (is_wide) "blend" else "none")
  search$blending <- if (!is_wide) "by precision"
  list(choice = blend_of(tried, sets, problem, search), sets = sets)
}

# All features under each margin and, but for a stage, the few that RELIEF picks.
batch_sets <- function(problem, design, search) {
  features <- design$features
  columns <- learned_features(design)
  cleaning <- list(fenced = integer(), coded = which(features$kind == "code"))
  sets <- unname(Map(names(clamp_margins), clamp_margins, c("main", "other"), f = function(name, margin, role) {
    feature_set <- list(columns = columns, cleaning = cleaning, margin = margin)
    new_set(name, list(c(feature_set, list(groups = match(features$input, unique(features$input))[columns]))), role)
  }))
  can_select <- length(columns) > selected_batch_features && min(lengths(training_rows(problem))) >= 10
  if (can_select && !isTRUE(search$is_stage)) {
    all <- sets[[1]]
    all$feature_sets[[1]]$groups <- NULL
    selected <- selected_feature_sets(
      all, "relief", selected_batch_features, search$orness, problem, most_rows = 600, arrange = sort
    )
    sets <- c(sets, list(new_set("RELIEF", selected$relief, "narrow")))
  }
  sets
}

# For each of the sets, its items.
batch_items <- function(outcome, search) {
  item <- function(learner, ...) portfolio_item(learner, 1, list(...), widest = Inf)
  trees <- item("extra_trees", trees = if (isTRUE(search$is_stage)) 30 else 100, share = 1)
  if (has_classes(outcome)) {
    return(list(list(item("logistic"), trees), list(), list(item("logistic"), item("gp", starts = 1))))
  }
  list(
    list(item("screened_ridge"), item("ard"), trees),
    list(item("ard", updates = if (isTRUE(search$is_stage)) 12 else 30)),
    list(item("gp", starts = 1, tuning_rows = 300))
  )
}
