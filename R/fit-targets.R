# Several targets: a model of each, and what ties them together.

# For `cbind(a, b) ~ ...`, a named list with a formula for each target. Otherwise NULL.
several_targets <- function(formula) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    return(NULL)
  }
  if (rlang::is_call(formula[[2]], "cbind", ns = c("", "base"))) {
    targets <- as.list(formula[[2]])[-1]
    spelled <- function(code) if (is.name(code)) as.character(code) else deparse1(code)
    names <- vapply(targets, spelled, "")
    names <- ifelse(nzchar(rlang::names2(targets)), rlang::names2(targets), names)
    if (length(names) < 2 || anyDuplicated(names) > 0) {
      abort_selfx("formula", "cbind() in `formula` must name two or more different targets.")
    }
    lapply(stats::setNames(targets, names), function(code) {
      formula[[2]] <- code
      formula
    })
  }
}

check_range_list <- function(bounds, formulas) {
  names <- names(formulas)
  are_known <- rlang::is_named(bounds) && all(names(bounds) %in% names)
  if (is.list(bounds) && !is.null(names) && !are_known) {
    abort_argument("bounds", paste("a list that is named by", quote_names(names)), bounds)
  }
}

fit_targets <- function(formulas, table, read, config, bounds) {
  names <- names(formulas)
  columns <- target_columns(formulas, table)
  # A forecast reads the other targets' past like any tag's, unless they are known late.
  withheld <- if (is.null(config$horizon) || config$delay > 0) columns
  prepared <- said_once(lapply(formulas, prepare_target, table, read, config, withheld))
  for (target in prepared) check_among_targets(target$design, withheld)
  if (!is.null(config$horizon)) check_ahead_is_no_target(config$ahead, columns)
  # One target on a short table would get ten folds. With several, that takes too long.
  if (is.null(config$batch)) config$count <- fold_count
  models <- said_once(lapply(stats::setNames(nm = names), function(name) {
    ends <- if (is.list(bounds)) bounds[[name]] else bounds
    borrow <- if (is.null(config$horizon)) borrower(prepared, name, table, config)
    fit_target(prepared[[name]], table, config, ends, borrow)
  }))
  model <- new_selfx_targets(models)
  model$sums <- find_sums(model)
  model$audit <- discreet_audit(read$shown, c(model$columns, columns))
  model
}

check_among_targets <- function(design, targets) {
  if (!is.null(design$target$levels)) {
    abort_selfx(
      "type", quote_names(design$target$name), " holds classes, and cbind() takes only numbers. ",
      "Give it a model of its own."
    )
  }
  inputs <- columns_of(design$inputs[measured_inputs(design)])
  for (target in setdiff(targets, design$target$columns)) check_target_is_no_input(inputs, target)
}

# Each base model costs a search of its own, and needs enough rows for five folds.
most_base_models <- 3
fewest_base_rows <- 30

# A rarely measured target may start from the predictions of a base model, which is the model of
# another target. That target must have at least as many rows again in which this one is missing.
# The base model learns from those alone, so it knows nothing of the rows that are tested on.
#
# Returns the function that gives such candidates for the target `name`, or NULL.
borrower <- function(prepared, name, table, config) {
  target <- prepared[[name]]
  measured <- !is.na(target$y)
  spare <- vapply(prepared, function(other) sum(!is.na(other$y) & !measured), 0)
  spare <- spare[spare >= max(sum(measured), fewest_base_rows)]
  base_targets <- utils::head(names(sort(spare, decreasing = TRUE)), most_base_models)
  if (length(base_targets) == 0 || are_linear(config$learners) || !is.null(config$batch)) {
    return(NULL)
  }
  function(problem, sets, main) {
    feature_set <- feature_set_of(sets[[main]], 0)
    has_same_columns <- function(other) identical(other$columns, feature_set$columns)
    is_fixed <- all(vapply(sets[[main]]$feature_sets, has_same_columns, TRUE))
    if (!is_fixed || !is.null(feature_set$changes)) {
      return(NULL)
    }
    do.call(rbind, lapply(base_targets, function(other) {
      base <- target
      base$y <- replace(prepared[[other]]$y, measured, NA)
      base$weights <- prepared[[other]]$weights
      borrowing_candidates(fit_base_model(base, table, config, feature_set), other, main)
    }))
  }
}

# The fitted members of a base model, on the columns of a `feature_set`.
fit_base_model <- function(prepared, table, config, feature_set) {
  folds <- if (is.null(prepared$design$time)) "blocked" else "auto"
  prepared$units <- prepared$design$group <- prepared$design$units <- NULL
  problem <- table_problem(prepared, table, folds, c(-Inf, Inf), config$threads, fold_count)
  sets <- with_roles(list(new_set("all", list(feature_set))))
  choose <- if (problem_rows(problem) > long_rows) choose_on_holdout else choose_by_blend
  members <- choose(sets, problem, config[c("effort", "orness", "learners")], FALSE)$members
  list(members = renumber_members(fit_members(members, problem), feature_set$columns))
}

borrowing_candidates <- function(base_model, name, set) {
  learners <- c("mean", "elastic_net", "gp")
  methods <- lapply(learners, new_method, base_model = base_model)
  candidates <- new_candidates(entries_of(learners), set, methods, normalisation_labels[["none"]])
  candidates$label <- paste0(
    "the model of ", quote_names(name), c(", rescaled", paste(" plus", candidates$label[-1]))
  )
  candidates$learner <- paste0(name, "+", learners)
  replace(candidates, c("family", "is_baseline"), list("Borrowed", FALSE))
}
