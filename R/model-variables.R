# A model's variables are the user's columns. Changing one changes every feature made from it.

# A named list of the variables. A term whose columns are not kept is a variable itself. Each has:
#
# * `input`: its position among the inputs, and those of the inputs that are `computed` from it.
# * `first`: the first variable that it nearly copies, which may be itself.
# * `falls`: whether it falls as that one rises.
# * `grid`: for a number, the values to try.
model_variables <- function(model) {
  design <- model$design
  names <- input_names(design)
  derived <- is_derived(design)
  columns <- lapply(design$inputs[derived], `[[`, "columns")
  computed_from <- split(rep(which(derived), lengths(columns)), unlist(columns))
  inputs <- which(!derived)
  variables <- lapply(seq_along(inputs), function(k) {
    computed <- computed_from[[match(names[inputs[k]], names(computed_from))]]
    list(input = inputs[k], computed = computed, first = k, falls = 0)
  })
  features <- value_features(design)[inputs]
  numeric <- which(!is.na(features) & !is_labelled(design$inputs[inputs]))
  summaries <- rust("variables", list(x = model$kept$x[, features[numeric], drop = FALSE]))$columns
  variables[numeric] <- Map(variables[numeric], summaries, f = function(variable, column) {
    column$first <- numeric[column$first]
    replace(variable, names(column), column)
  })
  stats::setNames(variables, names[inputs])
}

# For each input, whether it can be computed again from the features that keep its columns.
is_derived <- function(design) {
  sources <- names(source_columns(design))
  derived <- vapply(
    design$inputs, function(term) is_computed(term) && all(term$columns %in% sources), TRUE
  )
  replace(derived, inputs_with(design, "known"), FALSE)
}

# The features that no learner gets, named by their column.
source_columns <- function(design) {
  sources <- which(!feature_is(design$features, "learned"))
  stats::setNames(sources, input_names(design)[design$features$input[sources]])
}

# For each input, the feature that best shows its value, or NA.
value_features <- function(design) {
  steady <- union(source_columns(design), which(feature_is(design$features, "steady")))
  steady[match(seq_along(design$inputs), design$features$input[steady])]
}

# The variables that can be held at a value, unlike the clock.
varied_inputs <- function(model) {
  design <- model$design
  held <- union(inputs_with(design, "steady"), inputs_with(design, "flag"))
  input_names(design)[setdiff(sort(held), which(is_derived(design)))]
}

# The `columns` of `x` that change, and their `values`, if the variables in `group` take their
# values from the `others`, which are as many rows.
shuffled_features <- function(group, x, others, design) {
  computed <- unique(unlist(lapply(group, `[[`, "computed")))
  columns <- which(design$features$input %in% c(pluck(group, "input", 0L), computed))
  # A term that also reads other columns keeps the row's own values of those.
  mixed <- Filter(function(input) !all(design$inputs[[input]]$columns %in% names(group)), computed)
  if (length(mixed) > 0) {
    x[, columns] <- others[, columns]
    others <- recomputed(x, mixed, design, !feature_is(design$features, "looks_back"))
  }
  list(columns = columns, values = others[, columns, drop = FALSE])
}

# The values of a `twin` at the same ranks as the `values` of the `variable`.
twin_values <- function(twin, variable, values, model) {
  if (identical(twin, variable)) {
    return(values)
  }
  columns <- value_features(model$design)[c(variable$input, twin$input)]
  both <- stats::na.omit(model$kept$x[, columns])
  ranked <- sort(both[, 2], decreasing = twin$falls != variable$falls)
  stats::approx(sort(both[, 1]), ranked, values, rule = 2, ties = mean)$y
}

# The rows `x` as they would be with the `variables` held at their `values`.
held_at <- function(x, variables, values, design) {
  for (k in seq_along(variables)) {
    x <- with_steady_input(x, design$features, variables[[k]]$input, values[[k]])
  }
  recomputed(x, unique(unlist(lapply(variables, `[[`, "computed"))), design)
}

# `x` with the `wanted` features of the computed `inputs` made again from its source features.
recomputed <- function(x, inputs, design, wanted = TRUE) {
  features <- design$features
  sources <- source_columns(design)
  terms <- design$inputs[inputs]
  columns <- lapply(stats::setNames(nm = columns_of(terms)), function(name) {
    source <- sources[[name]]
    from_source(x[, source], design$inputs[[features$input[source]]], design$readers[[name]])
  })
  values <- evaluate_terms(terms, columns, design$scope)
  numbers <- Map(within_extremes, Map(term_numbers, terms, values), terms)
  has_path <- inputs %in% features$input[feature_is(features, "path") & wanted]
  for (k in which(has_path)) x <- with_steady_input(x, features, inputs[k], numbers[[k]], wanted)
  changed <- which(features$input %in% inputs[!has_path] & wanted)
  if (length(changed) > 0) {
    held <- values_matrix(numbers[match(features$input[changed], inputs)], nrow(x))
    x[, changed] <- steady_features(held, features[changed, ])
  }
  x
}

# A source feature as the column that calls get.
from_source <- function(numbers, term, reader) {
  if (!is.null(term$levels)) {
    read_labels(c(NA, term$levels)[numbers + 1], reader)
  } else if (reader$kind != "time") {
    numbers
  } else if (reader$dates) {
    .Date(numbers)
  } else {
    .POSIXct(numbers, reader$zone)
  }
}
