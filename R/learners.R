# The user's choice among the learners, and their hyperparameters.

# The entries that `runOPC` switches on.
chosen_entries <- function(run) {
  entries <- catalogue()$entries
  entries <- entries[entries$takes_numbers, ]
  switches <- setdiff(entries$switch, "baseline")
  if (length(run) > 0 && (!is.vector(run) || !rlang::is_named(run))) {
    abort_argument("runOPC", "a named list such as list(runRF = TRUE)", run)
  }
  unknown <- setdiff(names(run), switches)
  if (length(unknown) > 0) {
    abort_selfx(
      "argument", "`runOPC` has the unknown entry ", quote_names(unknown), ". The entries are ",
      quote_names(switches, most = Inf), "."
    )
  }
  on <- as.logical(unlist(Map(check_flag, run, paste0("runOPC$", names(run), recycle0 = TRUE))))
  chosen <- if (any(on)) {
    entries$switch %in% names(run)[on]
  } else {
    entries$in_paper & !entries$switch %in% names(run)
  }
  if (!any(chosen)) {
    abort_selfx("argument", "`runOPC` switches every family off. Set at least one entry to TRUE.")
  }
  entries[chosen, ]
}

# The user's options, checked and listed by engine.
check_learner_options <- function(options) {
  entries <- catalogue()$entries
  if (!is.list(options) || (length(options) > 0 && !rlang::is_named(options))) {
    abort_argument("options", "a named list such as list(nnet_tuned = list(hidden = 20))", options)
  }
  checked <- list()
  for (id in names(options)) {
    engine <- entries$engine[entries$learner == check_choice(id, "names(options)", entries$learner)]
    hyperparameters <- catalogue()$learners[[engine]]$hyperparameters
    known <- pluck(hyperparameters, "name", "")
    given <- as.list(options[[id]])
    if (!all(rlang::names2(given) %in% known)) {
      abort_selfx(
        "argument", "`options$", id, "` has an unknown entry. It takes ",
        if (length(known) > 0) quote_names(known, most = Inf) else "none", "."
      )
    }
    for (name in names(given)) {
      allowed <- hyperparameters[[match(name, known)]]
      checked[[engine]][name] <- list(
        check_number(given[[name]], paste0("options$", id, "$", name), allowed$min, allowed$max)
      )
    }
  }
  checked
}

# The `learners` that selfx() is limited to, or NULL.
check_learners <- function(learners) {
  if (!is.null(learners)) {
    entries <- catalogue()$entries
    known <- entries$learner[entries$switch != "baseline"]
    if (!is.character(learners) || length(learners) == 0) {
      abort_argument("learners", "names from ?\"selfX-learners\"", learners)
    }
    vapply(unique(learners), check_choice, "", "learners", known, USE.NAMES = FALSE)
  }
}

check_learners_suit <- function(learners, outcome) {
  kind <- outcome_kind(outcome)
  others <- learners[!entries_of(learners)[[kind$takes]]]
  if (length(others) > 0) {
    abort_selfx(
      "argument", quote_names(others), " in `learners` cannot predict ", kind$name,
      ". See ?\"selfX-learners\"."
    )
  }
}

are_linear <- function(learners) {
  linear <- c("lm", "glm", "ridge", "pls", "elastic_net", "logistic")
  length(learners) > 0 && all(learners %in% linear)
}
