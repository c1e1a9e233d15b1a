# The input sets that selfx() works out for itself (see core/src/search/lookback.rs).

# Judging needs no more rows than this.
pilot_rows <- 3000

# Returns the `sets`, whether an input is `skewed`, the `dead_times`, and `steps` that say what was
# settled.
planned_sets <- function(problem, design, search) {
  if (are_linear(search$learners)) {
    return(list(sets = with_roles(list(plain_set(design))), skewed = FALSE))
  }
  methods <- function(width) {
    items <- pilots(width, list(effort = "quick"), problem$outcome)
    lapply(items, item_method, FALSE, pilot_rows)
  }
  rows <- thin(problem_rows(problem), pilot_rows)
  features <- design$features
  features$kind[c(spare_flags(features), trial_flags(design))] <- "source"
  args <- list(
    problem = core_problem(problem), features = features,
    pilots = list(narrow = methods(1), wide = methods(Inf), widest = widest_for_pilots),
    numbers = numeric_inputs(design, problem$cases$inputs[rows, , drop = FALSE])
  )
  plan <- rust("plan_inputs", args, problem$threads, "Trying inputs")
  sets <- lapply(plan$sets, function(set) new_set(set$name, set$feature_sets))
  if (length(sets) == 1) {
    sets <- c(
      sets, selected_sets(sets[[1]], problem, search$orness),
      label_sets(sets[[1]], design, problem$outcome), spectrum_sets(sets[[1]], problem, design),
      flag_sets(sets[[1]], design)
    )
  }
  baseline <- if (!is.null(plan$last_known)) {
    list(new_set("last known", plan$last_known$feature_sets, "baseline"))
  }
  names <- input_names(design)
  list(
    sets = c(with_roles(sets), baseline), skewed = plan$skewed == 1,
    dead_times = if (length(plan$lagged) > 0) {
      stats::setNames(as.integer(plan$dead_times), names[plan$lagged])
    },
    steps = c(describe_fences(names[sort(plan$fenced)]), describe_groups(plan$offered, plan$kept))
  )
}

# Every feature as it is, but a label's mean only where it lacks flags.
plain_set <- function(design) {
  features <- design$features
  coded <- which(features$kind == "code")
  levels <- lengths(lapply(design$inputs[features$input[coded]], `[[`, "levels"))
  columns <- setdiff(learned_features(design), coded[levels <= most_indicators])
  cleaning <- list(fenced = integer(), coded = coded)
  new_set("all", list(list(columns = columns, cleaning = cleaning, effects = TRUE)))
}

# The sets that RELIEF and PCA/FA choose from the set `all`.
selected_sets <- function(all, problem, orness) {
  width <- set_width(all)
  if (width >= 4 && min(lengths(training_rows(problem))) >= 10) {
    k <- ceiling(min(width / 2, 2 * sqrt(width), 50))
    # On more than 25 columns, factor analysis would take longer than all the learners together. On
    # a long and narrow table, its set is seldom ahead.
    methods <- c("relief", if (problem_rows(problem) <= 1000 || width > 100) "pca.fa")
    feature_sets <- selected_feature_sets(
      all, methods, k, orness, problem, most_rows = 600, arrange = sort, factored = 25
    )
    unname(Map(new_set, c("RELIEF", "PCA/FA")[seq_along(methods)], feature_sets))
  }
}

# The sets for a new search among the features that a model's `members` have.
sets_again <- function(design, members) {
  listed <- function(part) {
    sort(unique(unlist(lapply(members, function(member) member$feature_set$cleaning[[part]])))) %||%
      integer()
  }
  feature_set <- list(
    columns = learned_features(design),
    cleaning = list(fenced = listed("fenced"), coded = which(design$features$kind == "code"))
  )
  changes <- if (uses_history(design)) {
    rust("changes", list(
      features = design$features, feature_set = feature_set, classes = length(design$target$levels)
    ))
  }
  treated <- Filter(x = lapply(members, `[[`, "feature_set"), function(feature_set) {
    !is.null(feature_set$spectrum) || !is.null(feature_set$effects)
  })
  treated <- unique(lapply(treated, function(parts) parts[names(parts) != "logged"]))
  names <- make.unique(rep("as before", length(treated)), sep = " ")
  with_roles(
    c(
      list(new_set("all", list(feature_set))),
      Map(new_set, names, lapply(treated, list)),
      if (!is.null(changes)) list(new_set("changes", list(changes)))
    )
  )
}

describe_fences <- function(names) {
  if (length(names) > 0) {
    paste0("Took the outliers of ", quote_names(names), " for missing, which lowered the error.")
  }
}

describe_groups <- function(offered, kept) {
  dropped <- setdiff(offered, kept)
  listed <- function(groups) paste(catalogue()$groups[groups], collapse = "; ")
  c(
    if (length(kept) > 0) {
      paste0("Added as inputs, since they lowered the error: ", listed(kept), ".")
    },
    if (length(dropped) > 0) paste0("Tried without gain: ", listed(dropped), ".")
  )
}
