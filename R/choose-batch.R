# The policy of selfx() for an end quality. There is one case for each batch, and often far more
# features than cases.

# With fewer batches, a wide search finds mostly luck. So only learners that suit such a table are
# tried, and they are blended by their own errors alone.
many_batches <- 200

# New values are held within these many widths of their training range. A tight hold is safe against
# a glitch, and a loose one follows a batch that really is extreme.
clamp_margins <- c(tight = 0.25, loose = 1.5)
selected_batch_features <- 10

# A Gaussian process tunes a length scale for each of at most so many columns.
widest_for_kernels <- 100

# As search_model(). A `search` that `is_stage` has only the quickest learners.
search_batches <- function(problem, design, search) {
  is_wide <- problem_rows(problem) >= many_batches && !isTRUE(search$is_stage)
  sets <- batch_sets(problem, design, search)
  items <- batch_items(problem$outcome, search)
  if (is_wide) {
    rows <- problem_rows(problem)
    items$outline <- portfolio(rows, set_width(sets$outline), search, problem$outcome)
    # On so many batches, boosting does the work of the random trees in less time.
    items$all <- Filter(function(item) item$learner != "extra_trees", items$all)
    items$all <- c(items$all, list(portfolio_item("gbm", list(rate = 0.2))))
  }
  if (!is.null(search$learners)) {
    items <- lapply(list(all = items$all, outline = items$outline), only_learners, search$learners)
  }
  items <- by_name(items, names(sets))
  sets <- unname(sets)
  on_sets <- lapply(seq_along(sets), function(k) {
    item_candidates(k, sets, function(...) items[[k]], FALSE, NULL)
  })
  candidates <- do.call(rbind, c(list(baseline_candidate()), on_sets))
  candidates <- candidates[!duplicated(trial_keys(candidates)), ]
  tried <- run_trials(candidates, sets, problem, "pooled", if (is_wide) "blend" else "none")
  search$blending <- if (isTRUE(search$is_stage)) {
    "always by precision"
  } else {
    if (!is_wide) "by precision"
  }
  list(choice = blend_of(tried, sets, problem, search), sets = sets)
}

# A named list of the sets: all features under each margin; an outline of each tag, in which a
# curved or a joint effect is easier to find; and, for classes or very many tags, the few features
# that RELIEF picks.
batch_sets <- function(problem, design, search) {
  features <- design$features
  all <- learned_features(design)
  set_of <- function(name, columns, margin, role = "other", groups = NULL) {
    cleaning <- list(fenced = integer(), coded = which(features$kind == "code"))
    feature_set <- list(columns = columns, cleaning = cleaning, margin = clamp_margins[[margin]])
    new_set(name, list(c(feature_set, if (!is.null(groups)) list(groups = groups))), role)
  }
  groups <- match(features$input, unique(features$input))[all]
  outline <- all[!feature_is(features, "path")[all] |
    features$kind[all] %in% c("batch mean", "last")]
  sets <- list(
    all = set_of("all", all, "tight", "main", groups),
    loose = set_of("all, held loosely", all, "loose", groups = groups),
    outline = set_of("means and last values", outline, "tight")
  )
  can_select <- length(all) > selected_batch_features && min(lengths(training_rows(problem))) >= 10
  is_needed <- has_classes(problem$outcome) || length(outline) > widest_for_kernels
  if (can_select && is_needed && !isTRUE(search$is_stage)) {
    selected <- selected_feature_sets(
      set_of("all", all, "tight"), "relief", selected_batch_features, search$orness, problem,
      most_rows = 300, arrange = sort
    )
    sets$selected <- new_set("RELIEF", selected$relief, "narrow")
  }
  sets
}

# For each of the sets, its items.
batch_items <- function(outcome, search) {
  is_stage <- isTRUE(search$is_stage)
  item <- function(learner, ...) portfolio_item(learner, list(...))
  trees <- item("extra_trees", trees = if (is_stage) 30 else 100, share = 1)
  curved <- if (!is_stage) {
    list(portfolio_item("gp", list(starts = 1, tuning_rows = 300), widest = widest_for_kernels))
  }
  if (has_classes(outcome)) {
    logistic <- list(item("logistic"))
    narrow <- c(logistic, curved)
    return(list(all = c(logistic, list(trees)), outline = narrow, selected = narrow))
  }
  list(
    all = list(item("screened_ridge"), item("ard"), trees),
    loose = list(item("ard", updates = if (is_stage) 12 else 30)), outline = curved,
    selected = curved
  )
}
