# Shares what a spectrum contributes among its bands (see core/src/explain/spectrum.rs).

# So many spectra show how their points move together, and what each contributes.
most_studied_spectra <- 150

# For the `output` of a model with a spectrum: the `band_weights`, the `loadings` and the
# `noise_variance` of the core, and each band's share of the usual sizes of their contributions, in
# `shares`.
band_model <- function(model, output, threads) {
  kept_with(model, paste("bands", output), function() {
    spectrum <- model_spectrum(model)
    players <- model_players(model)
    x <- model$kept$x[thin(nrow(model$kept$x), most_studied_spectra), , drop = FALSE]
    reference <- training_reference(model, 0, output, threads)
    values <- shapley_values(x, reference, model, players, 0, output, threads)
    totals <- values$contributions[, spectrum_player(model)]
    learned <- rust("learn_spectrum", threads = threads, args = list(
      x = x[, spectrum$features], contributions = totals, bands = spectrum$points$band,
      seed = model$seed
    ))
    changes <- sweep(x[, spectrum$features], 2, spectrum$points$usual)
    sizes <- colMeans(abs(band_contributions(changes, totals, learned)))
    c(learned, list(shares = proportions(sizes + .Machine$double.xmin)))
  })
}

spectrum_player <- function(model) {
  unname(by_name(model_players(model)$of_column, model_spectrum(model)$points$variable[1]))
}

# A column for each band, for spectra with these `changes` from their reference. A row adds up to
# the spectrum's contribution in `totals`.
band_contributions <- function(changes, totals, learned) {
  adding_up_to(replace(changes, is.na(changes), 0) %*% learned$band_weights, totals)
}

# The `contributions` after each has taken a part, by its size, of what its row lacks of `totals`.
adding_up_to <- function(contributions, totals) {
  shares <- proportions(abs(contributions) + .Machine$double.xmin, 1)
  contributions + (totals - rowSums(contributions)) * shares
}

# The `contributions` of some columns, with those of the `model`'s spectrum shared out by band.
# `changes` are those of all features from their reference.
with_bands <- function(contributions, changes, model, output, threads) {
  spectrum <- model_spectrum(model)
  if (is.null(spectrum)) {
    return(contributions)
  }
  columns <- match(spectrum$points$variable, colnames(contributions))
  by_band <- band_contributions(
    changes[, spectrum$features, drop = FALSE], rowSums(contributions[, columns, drop = FALSE]),
    band_model(model, output, threads)
  )
  contributions[, columns] <- in_equal_parts(by_band, spectrum$points$band)
  contributions
}

# Each column of `values` is divided equally among the places that name it in `owners`.
in_equal_parts <- function(values, owners) {
  parts <- values[, owners, drop = FALSE] / rep(tabulate(owners)[owners], each = nrow(values))
  `colnames<-`(parts, names(owners))
}

# The rows `x` with the point of a `model`'s spectrum that has this `name` at a `value`. The other
# points follow as they usually do.
with_spectrum_moved <- function(x, name, value, model, threads) {
  features <- model_spectrum(model)$features
  learned <- band_model(model, 1, threads)
  point <- match(name, model_spectrum(model)$points$variable)
  covariances <- c(crossprod(learned$loadings, learned$loadings[, point]))
  covariances[point] <- covariances[point] + learned$noise_variance
  change <- value - x[, features[point]]
  change[is.na(change)] <- 0
  x[, features] <- x[, features] + outer(change, covariances / covariances[point])
  x
}
