# Input sets with a treatment that an expert would try (see core/src/model/steps).

with_feature_sets <- function(set, name, change) {
  new_set(name, lapply(set$feature_sets, change))
}

with_features <- function(set, name, added) {
  with_feature_sets(set, name, function(feature_set) {
    replace(feature_set, "columns", list(sort(c(feature_set$columns, added))))
  })
}

may_take_logs <- function(problem) {
  !has_classes(problem$outcome) && rust("is_skewed", list(y = problem$cases$y))$value == 1
}

logged_set <- function(set) {
  name <- if (set$name == "all") "log target" else paste0(set$name, ", log target")
  with_feature_sets(set, name, function(feature_set) c(feature_set, logged = TRUE))
}

# The flags of the inputs whose labels are so many that they also have a mean.
spare_flags <- function(features) {
  which(features$input %in% features$input[features$kind == "code"] & feature_is(features, "flag"))
}

# In the `main` set, an input with many labels is only the target's mean for each label. These sets
# add a flag for each label, or use its effect beside the other inputs in place of the mean.
label_sets <- function(main, design, outcome) {
  spare <- spare_flags(design$features)
  if (length(spare) > 0) {
    with_effects <- function(feature_set) c(feature_set, effects = TRUE)
    c(list(with_features(main, "label flags", spare)), if (!has_classes(outcome)) {
      list(with_feature_sets(main, "label effects", with_effects))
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

# Fewer inputs than this are too few to smooth as a spectrum, and so many rows suffice to find one.
least_spectrum_points <- 20
spectrum_search_rows <- 300

# Those of the `readings`, which are columns of the features `x`, that look like a spectrum.
spectrum_among <- function(x, readings, design) {
  if (length(readings) >= least_spectrum_points && !uses_history(design)) {
    x <- x[thin(nrow(x), spectrum_search_rows), readings, drop = FALSE]
    readings[rust("find_spectrum", list(x = x))$places]
  }
}

# If a run of inputs looks like a spectrum, gives a set for each of the usual treatments of one.
spectrum_sets <- function(main, problem, design) {
  columns <- feature_set_of(main, 0)$columns
  run <- spectrum_among(problem$cases$x, columns[design$features$kind[columns] == "value"], design)
  # The smoothing window spans about a twentieth of the spectrum, and from 5 to 25 points.
  half_width <- max(2, min(12, round(length(run) / 40)))
  treatment <- function(scatter, derivative, half_width) {
    list(scatter = scatter, derivative = derivative, half_width = half_width)
  }
  treatments <- list(
    spectrum = treatment(FALSE, 0, 0), SNV = treatment(TRUE, 0, half_width),
    `SNV, 1st derivative` = treatment(TRUE, 1, half_width),
    `1st derivative` = treatment(FALSE, 1, half_width),
    `2nd derivative` = treatment(FALSE, 2, 2 * half_width)
  )
  treated <- function(name, treatment) {
    with_feature_sets(main, name, function(feature_set) {
      feature_set$cleaning$fenced <- setdiff(feature_set$cleaning$fenced, run)
      c(feature_set, list(spectrum = c(list(places = match(run, feature_set$columns)), treatment)))
    })
  }
  if (length(run) > 0) unname(Map(treated, names(treatments), treatments))
}

# Sentences on the treatments that a model's `members` have.
describe_treatments <- function(members) {
  feature_sets <- lapply(members, `[[`, "feature_set")
  any_has <- function(part) {
    any(vapply(feature_sets, function(feature_set) !is.null(feature_set[[part]]), TRUE))
  }
  spectra <- lapply(feature_sets, `[[`, "spectrum")
  spectra <- Filter(function(spectrum) isTRUE(spectrum$half_width > 0), spectra)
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
