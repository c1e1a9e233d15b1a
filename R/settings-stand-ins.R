# Of a column that it does not use, a model has only a summary (see model-unused.R). A search draws
# stand-ins for the missing values from that, and can then treat the column like any other. They
# say nothing about the target, and the user never sees them as data.

# The `summary` of a column, completed by the values that the user has `given` for it. They are all
# that is known of a time, or of labels that the model has not kept.
with_given_values <- function(summary, given, name, reader) {
  is_complete <- !is.na(summary$middle) && !summary$has_others
  if (is_complete || length(given) == 0) {
    return(summary)
  }
  values <- lapply(given, function(x) suppressWarnings(read_column(x, name, reader)$values))
  if (summary$kind == "label") {
    labels <- distinct_labels(unlist(lapply(values, as_labels)))
    is_new <- match_levels(labels, as.character(summary$labels)) == 0
    summary$labels <- values <- c(summary$labels, labels[is_new])
  } else {
    values <- do.call(c, values)
    values <- values[is.finite(values)]
    if (summary$kind == "number" && length(values) > 0) summary$range <- range(values)
  }
  if (is.na(summary$middle) && length(values) > 0) summary$middle <- values[1]
  summary
}

# `count` numbers between 0 and 1 in a random order, one in each of `count` equal parts. Several
# such columns make a Latin hypercube.
stratified_shares <- function(count) {
  (sample.int(count) - stats::runif(count)) / count
}

# A stand-in for each of the `count` runs whose kept `columns` are given.
stand_ins <- function(summary, columns, count) {
  if (summary$kind == "label") {
    return(factor(rep_len(summary$labels, count)[sample.int(count)], summary$labels))
  }
  if (summary$kind == "time") {
    return(rep(summary$middle, count))
  }
  if (!is.null(summary$choices)) {
    return(rep_len(summary$choices, count)[sample.int(count)])
  }
  shares <- stratified_shares(count)
  values <- if (follows_partner(summary, columns)) {
    # Uniform noise of this width has the trend's standard deviation.
    trend_values(summary, columns) + sqrt(12) * summary$trend$sd * (shares - 0.5)
  } else {
    summary$range[1] + shares * diff(summary$range)
  }
  values[c(which.min(values), which.max(values))] <- summary$range
  as_summarised(values, summary)
}

# The value that a column would usually have beside the other `columns`.
usual_values <- function(summary, columns) {
  if (!follows_partner(summary, columns)) {
    return(summary$middle)
  }
  as_summarised(round(trend_values(summary, columns), set_decimals(summary$range)), summary)
}

follows_partner <- function(summary, columns) {
  any(summary$trend$partner %in% names(columns))
}

trend_values <- function(summary, columns) {
  trend <- summary$trend
  values <- trend$centre[2] + trend$slope * (columns[[trend$partner]] - trend$centre[1])
  replace(values, is.na(values), summary$middle)
}

# Numbers within the summary's range, and of its type.
as_summarised <- function(values, summary) {
  values <- pmin(pmax(values, summary$range[1]), summary$range[2])
  if (summary$kind == "flag") values > 0.5 else if (summary$whole) round(values) else values
}

# The decimal places that divide a range into 2,000 steps or more, as finely as a person would set.
set_decimals <- function(ends) {
  ceiling(3.3 - log10(diff(ends)))
}
