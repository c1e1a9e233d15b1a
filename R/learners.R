# The learners that Rust offers, and the user's choice among them.

normalisation_labels <- c(
  none = "non-normalized", zscore = "Z-Score", minmax = "min-max (between 0-1)"
)

learner_list <- function() {
  learners <- rust("learners")$learners
  stats::setNames(learners, pluck(learners, "id", ""))
}

pluck <- function(items, name, type) {
  vapply(items, `[[`, type, name, USE.NAMES = FALSE)
}

# One row for each name on the leaderboard. Entries with the same `engine` share a fit.
learner_entries <- function(learners = learner_list()) {
  rows <- lapply(unname(learners), function(learner) {
    data.frame(
      learner = pluck(learner$entries, "id", ""),
      label = pluck(learner$entries, "label", ""),
      output = pluck(learner$entries, "output", 0L),
      engine = learner$id, family = learner$family, switch = learner$switch,
      in_paper = learner$in_paper == 1, uses_scale = learner$uses_scale == 1
    )
  })
  do.call(rbind, rows)
}

# The entries that `runOPC` switches on.
chosen_entries <- function(run, entries) {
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
check_learner_options <- function(options, learners, entries) {
  if (!is.list(options) || (length(options) > 0 && !rlang::is_named(options))) {
    abort_argument("options", "a named list such as list(nnet_tuned = list(hidden = 20))", options)
  }
  checked <- list()
  for (id in names(options)) {
    engine <- entries$engine[entries$learner == check_choice(id, "names(options)", entries$learner)]
    settings <- learners[[engine]]$settings
    known <- pluck(settings, "name", "")
    given <- as.list(options[[id]])
    if (!all(rlang::names2(given) %in% known)) {
      abort_selfx(
        "argument", "`options$", id, "` has an unknown entry. It takes ",
        if (length(known) > 0) quote_names(known, most = Inf) else "none", "."
      )
    }
    for (name in names(given)) {
      setting <- settings[[match(name, known)]]
      checked[[engine]][name] <- list(
        check_number(given[[name]], paste0("options$", id, "$", name), setting$min, setting$max)
      )
    }
  }
  checked
}
