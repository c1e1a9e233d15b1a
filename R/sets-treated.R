# Input sets with a treatment that an expert would try (see core/src/model/steps).

with_views <- function(set, name, change) {
  new_set(name, lapply(set$views, change))
}

with_features <- function(set, name, added) {
  with_views(set, name, function(view) replace(view, "columns", list(sort(c(view$columns, added)))))
}

may_take_logs <- function(problem) {
  !has_classes(problem$outcome) && rust("is_skewed", list(y = problem$cases$y))$value == 1
}

logged_set <- function(set) {
  name <- if (set$name == "all") "log target" else paste0(set$name, ", log target")
  with_views(set, name, function(view) c(view, logged = TRUE))
}

# The flags of the inputs whose labels are so many that they also have a mean.
spare_flags <- function(features) {
  which(features$input %in% features$input[features$kind == "code"] & feature_is(features, "flag"))
}

# The `main` set has those means alone. These have the flags too, or the labels' effects.
label_sets <- function(main, design, outcome) {
  spare <- spare_flags(design$features)
  if (length(spare) > 0) {
    c(list(with_features(main, "label flags", spare)), if (!has_classes(outcome)) {
      list(with_views(main, "label effects", function(view) c(view, effects = TRUE)))
    })
  }
}

# The flags of doubtful values, which are on trial: one that is not needed only blurs a smooth fit.
# The sets of a series are chosen another way, and all have them.
trial_flags <- function(design) {
  if (!uses_history(design)) which(feature_is(design$features, "equals"))
}

flag_set_name <- "value flags"

flag_sets <- function(main, design) {
  if (length(trial_flags(design)) > 0) list(with_features(main, flag_set_name, trial_flags(design)))
}

# For a run of inputs that looks like a spectrum.
spectrum_sets <- function(main, problem, design) {
  columns <- set_view(main, 0)$columns
  readings <- which(design$features$kind[columns] == "value")
  if (length(readings) < 20 || uses_history(design)) {
    return(NULL)
  }
  x <- problem$cases$x[thin(problem_rows(problem), 300), columns[readings], drop = FALSE]
  run <- columns[readings[rust("find_spectrum", list(x = x))$places]]
  # The points on either side of the one that is smoothed.
  reach <- max(2, min(12, round(length(run) / 40)))
  treatment <- function(scatter, derivative, reach) {
    list(scatter = scatter, derivative = derivative, reach = reach)
  }
  treatments <- list(
    spectrum = treatment(FALSE, 0, 0), SNV = treatment(TRUE, 0, reach),
    `SNV, 1st derivative` = treatment(TRUE, 1, reach),
    `1st derivative` = treatment(FALSE, 1, reach), `2nd derivative` = treatment(FALSE, 2, 2 * reach)
  )
  treated <- function(name, treatment) {
    with_views(main, name, function(view) {
      view$cleaning$fenced <- setdiff(view$cleaning$fenced, run)
      c(view, list(spectrum = c(list(places = match(run, view$columns)), treatment)))
    })
  }
  if (length(run) > 0) unname(Map(treated, names(treatments), treatments))
}

# Sentences on the treatments that a model's `members` have.
describe_treatments <- function(members) {
  views <- lapply(members, `[[`, "view")
  any_has <- function(part) any(vapply(views, function(view) !is.null(view[[part]]), TRUE))
  spectra <- lapply(views, `[[`, "spectrum")
  spectra <- Filter(function(spectrum) isTRUE(spectrum$reach > 0), spectra)
  c(
    if (any_has("logged")) {
      "Also learned the target's logarithm, which lowered the error. Predictions are still means."
    },
    if (any_has("effects")) "Gave each label its effect beside the other inputs.",
    if (length(spectra) > 0) {
      spectrum <- spectra[[1]]
      done <- c("smoothed", "took the first derivative of", "took the second derivative of")
      paste0(
        "Found a spectrum of ", length(spectrum$places), " inputs, ",
        if (spectrum$scatter) "corrected it for scatter (SNV), ", "and ",
        done[spectrum$derivative + 1], " it."
      )
    }
  )
}
