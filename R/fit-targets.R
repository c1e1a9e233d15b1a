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

fit_targets <- function(formulas, table, read, settings, bounds) {
  names <- names(formulas)
  columns <- target_columns(formulas, table)
  prepared <- said_once(lapply(formulas, prepare_target, table, read, settings, columns))
  for (target in prepared) check_among_targets(target$design, columns)
  # One target on a short table would get ten folds. With several, that takes too long.
  settings$count <- fold_count
  models <- said_once(lapply(stats::setNames(nm = names), function(name) {
    ends <- if (is.list(bounds)) bounds[[name]] else bounds
    borrow <- borrower(prepared, name, table, settings)
    fit_target(prepared[[name]], table, settings, ends, borrow)
  }))
  model <- new_selfx_targets(models)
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

# The function that gives the candidates with which the target `name` borrows from others, or NULL.
# A donor has at least as many rows again without it, and learns from those alone, so it knows
# nothing of the rows that the target is tested on.
most_donors <- 3
fewest_donor_rows <- 30

# A rarely measured target may borrow from another target, its donor: it starts from the donor's
# predictions. The donor must have at least as many rows again in which the target is missing. It
# learns from those alone, so it knows nothing of the rows that the target is tested on.
#
# Returns the function that gives such candidates for the target `name`, or NULL.
borrower <- function(prepared, name, table, settings) {
  target <- prepared[[name]]
  measured <- !is.na(target$y)
  spare <- vapply(prepared, function(other) sum(!is.na(other$y) & !measured), 0)
  spare <- spare[spare >= max(sum(measured), fewest_donor_rows)]
  donors <- utils::head(names(sort(spare, decreasing = TRUE)), most_donors)
  if (length(donors) == 0 || are_linear(settings$learners)) {
    return(NULL)
  }
  function(problem, sets, main) {
    view <- set_view(sets[[main]], 0)
    has_same_columns <- function(other) identical(other$columns, view$columns)
    if (!all(vapply(sets[[main]]$views, has_same_columns, TRUE)) || !is.null(view$changes)) {
      return(NULL)
    }
    do.call(rbind, lapply(donors, function(donor) {
      lending <- target
      lending$y <- replace(prepared[[donor]]$y, measured, NA)
      lending$weights <- prepared[[donor]]$weights
      borrowing_candidates(fit_donor(lending, table, settings, view), donor, main)
    }))
  }
}

# The fitted members of a donor, on the columns of a `view`.
fit_donor <- function(prepared, table, settings, view) {
  folds <- if (is.null(prepared$design$time)) "blocked" else "auto"
  prepared$units <- prepared$design$group <- NULL
  problem <- table_problem(prepared, table, folds, c(-Inf, Inf), settings$threads, fold_count)
  sets <- with_roles(list(new_set("all", list(view))))
  choose <- if (problem_rows(problem) > long_rows) choose_on_holdout else choose_by_blend
  members <- choose(sets, problem, settings[c("effort", "orness", "learners")], FALSE)$members
  list(members = renumber_members(fit_members(members, problem), view$columns))
}

borrowing_candidates <- function(donor, name, set) {
  learners <- c("mean", "elastic_net", "gp")
  methods <- lapply(learners, new_method, donor = donor)
  candidates <- new_candidates(entries_of(learners), set, methods, normalisation_labels[["none"]])
  candidates$label <- paste0(
    "the model of ", quote_names(name), c(", rescaled", paste(" plus", candidates$label[-1]))
  )
  candidates$learner <- paste0(name, "+", learners)
  replace(candidates, c("family", "is_baseline"), list("Borrowed", FALSE))
}
