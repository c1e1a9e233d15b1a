# A model's variables are the user's columns. Changing one changes every feature made from it.

# The kinds of feature that equal their input when it is held steady.
steady_kinds <- c("source", "value", "code", "mean", "minimum", "maximum", "known")

input_names <- function(model) {
  pluck(model$design$inputs, "name", "")
}

# A named list. Each variable has its own `input`, the `feature` that holds its value or NA, and the
# inputs that are `computed` from it. A term whose columns are not kept is a variable itself.
model_variables <- function(model) {
  design <- model$design
  features <- design$features
  names <- input_names(model)
  sources <- names[features$input[features$kind == "source"]]
  derived <- vapply(
    design$inputs, function(term) is_computed(term) && all(term$columns %in% sources), TRUE
  )
  derived[features$input[features$kind == "known"]] <- FALSE
  steady <- which(features$kind %in% steady_kinds)
  steady <- steady[order(features$kind[steady] != "source")]
  own <- steady[match(seq_along(names), features$input[steady])]
  columns <- lapply(design$inputs[derived], `[[`, "columns")
  readers <- split(rep(which(derived), lengths(columns)), unlist(columns))
  variables <- lapply(which(!derived), function(input) {
    list(input = input, feature = own[input], computed = readers[[names[input]]])
  })
  stats::setNames(variables, names[!derived])
}

# The variables that can be held at a value, unlike the clock.
varied_inputs <- function(model) {
  features <- model$design$features
  variables <- model_variables(model)
  held <- features$input[features$kind %in% c(steady_kinds, "level")]
  names(variables)[pluck(variables, "input", 0L) %in% held]
}

# For each variable, the number of the first that it nearly copies, or its own.
near_copies <- function(model, variables) {
  twins <- seq_along(variables)
  features <- pluck(variables, "feature", 0L)
  inputs <- model$design$inputs[pluck(variables, "input", 0L)]
  numeric <- which(
    lengths(lapply(inputs, `[[`, "levels")) == 0 &
      !model$design$features$kind[features] %in% c("known", NA)
  )
  x <- fill_gaps(model$kept$x[thin(nrow(model$kept$x), 300), features[numeric], drop = FALSE])
  # Ranks keep one wild row from making twins.
  z <- scale(apply(x, 2, rank)) / sqrt(nrow(x) - 1)
  for (j in seq_along(numeric)) {
    if (twins[numeric[j]] == numeric[j] && nrow(x) >= 10) {
      alike <- numeric[which(abs(crossprod(z, z[, j])) > 0.98)]
      twins[alike[twins[alike] == alike & alike > numeric[j]]] <- numeric[j]
    }
  }
  twins
}

# The `columns` of `x` that change, and their `values`, if the variables in `group` are the donors'.
shuffled_features <- function(group, x, donors, model) {
  design <- model$design
  computed <- unique(unlist(lapply(group, `[[`, "computed")))
  columns <- which(design$features$input %in% c(pluck(group, "input", 0L), computed))
  # A term that also reads other columns keeps the row's own values of those.
  mixed <- Filter(function(input) !all(design$inputs[[input]]$columns %in% names(group)), computed)
  if (length(mixed) > 0) {
    x[, columns] <- donors[, columns]
    donors <- recomputed(
      x, mixed, design, design$features$size == 0 | design$features$kind == "level"
    )
  }
  list(columns = columns, values = donors[, columns, drop = FALSE])
}

# The rows `x` as they would be with the `variables` held at their `values`.
held_at <- function(x, variables, values, design) {
  for (k in seq_along(variables)) {
    x <- with_input(x, variables[[k]]$input, values[[k]], design$features)
  }
  recomputed(x, unique(unlist(lapply(variables, `[[`, "computed"))), design)
}

# `x` with the `wanted` features of the computed `inputs` made again from its source features.
recomputed <- function(x, inputs, design, wanted = TRUE) {
  features <- design$features
  sources <- which(features$kind == "source")
  names(sources) <- pluck(design$inputs, "name", "")[features$input[sources]]
  for (input in inputs) {
    term <- design$inputs[[input]]
    columns <- lapply(stats::setNames(nm = unname(term$columns)), function(name) {
      source <- sources[[name]]
      from_source(x[, source], design$inputs[[features$input[source]]], design$readers[[name]])
    })
    numbers <- within_extremes(term_numbers(term, evaluate_term(term, columns, design$scope)), term)
    x <- with_input(x, input, numbers, features, wanted)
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

with_input <- function(x, input, values, features, wanted = TRUE) {
  for (j in which(features$input == input & wanted)) {
    x[, j] <- switch(features$kind[j],
      level = ifelse(is.na(values) | values == 0, features$default[j], values == features$size[j]),
      missing = !is_usable(values),
      if (features$kind[j] %in% steady_kinds) values else 0
    )
  }
  x
}
