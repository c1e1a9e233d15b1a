# A design's table of features. What each kind of feature is, core/src/model/feature.rs says.

most_features <- 5000
# Each of this many commonest levels gets a column of its own.
most_indicators <- 30

new_features <- function(name, input, kind, size = 0, default = FALSE) {
  n <- length(name)
  list2DF(list(
    name = name, input = rep_len(input, n), kind = rep_len(kind, n),
    size = rep_len(as.double(size), n), default = rep_len(default, n)
  ))
}

# For each feature, whether its kind has the `property`, a column of catalogue()$kinds.
feature_is <- function(features, property) {
  kinds <- catalogue()$kinds
  .subset2(kinds, property)[match(features$kind, kinds$id)]
}

# The inputs that have a feature with the `property`.
inputs_with <- function(design, property) {
  sort(unique(design$features$input[feature_is(design$features, property)]))
}

# The columns of the matrix that learners may get.
learned_features <- function(design) {
  which(feature_is(design$features, "learned"))
}

# See design-totalizers.R.
has_totalizers <- function(design) {
  any(lengths(lapply(design$inputs, `[[`, "increase")) > 0)
}

# Whether any feature looks at earlier rows.
uses_history <- function(design) {
  any(feature_is(design$features, "looks_back")) || has_totalizers(design)
}

# Whether the target's own past is an input.
uses_known <- function(design) {
  any(feature_is(design$features, "known"))
}

# The rows before its origin that a forecast's means and seasons read, if they are there.
own_past_rows <- function(design) {
  features <- design$features
  spans <- features$size * (feature_is(features, "cycles") + (features$kind == "known mean"))
  max(spans) + design$time$delay
}

# The column of a forecast's matrix that holds the lead.
lead_column <- function(design) {
  which(design$features$kind == "lead")
}

# Whether each feature is its input as it stands.
is_unchanged <- function(features) {
  features$kind %in% c("value", "source")
}

# The `rows` of history and the `known` values of the target that the features reach back.
history_depth <- function(features) {
  largest <- function(chosen) max(features$size[chosen], 0)
  list(
    rows = max(
      largest(feature_is(features, "reading") | feature_is(features, "delayed")),
      largest(feature_is(features, "cycles") > 0), largest(feature_is(features, "window")) - 1
    ),
    known = largest(feature_is(features, "known"))
  )
}

plain_features <- function(names) {
  new_features(names, seq_along(names), "value")
}

# These keep the `inputs` that terms are computed from.
source_features <- function(names, inputs) {
  new_features(names[inputs], as.integer(inputs), "source")
}

# A number is itself, a flag if it is often missing, and one for each of its doubtful values in
# `flags`. A category is a flag for each common level and, if it has many, the target's mean in
# each. `rows` are those that are learned from.
basic_features <- function(terms, inputs, rows, y, flags = NULL) {
  parts <- lapply(seq_along(terms), function(j) {
    name <- terms[[j]]$name
    levels <- terms[[j]]$levels
    doubtful <- if (!is_computed(terms[[j]])) flags[[name]]
    gaps <- sum(is.na(inputs[rows, j]))
    flagged <- seq_len(min(length(levels) - (length(levels) == 2), most_indicators))
    kind <- c(
      if (is.null(levels)) "value", rep("level", length(flagged)), if (length(levels) > 6) "code",
      if (gaps >= max(5, 0.05 * length(rows))) "missing"
    )
    size <- replace(numeric(length(kind)), kind == "level", flagged)
    suffix <- c(value = "", level = " = ", code = " (mean)", missing = " (missing)")[kind]
    typical <- if (is.null(levels)) -1 else typical_level(inputs[rows, j], y[rows])
    list(
      name = c(
        paste0(name, suffix, c("", levels)[size + 1]),
        paste0(name, " = ", exact_number(doubtful), recycle0 = TRUE)
      ),
      kind = c(kind, rep("equals", length(doubtful))), size = c(size, doubtful),
      default = c(size == typical, logical(length(doubtful)))
    )
  })
  all_of <- function(field) unlist(lapply(parts, `[[`, field), use.names = FALSE)
  input <- rep(seq_along(parts), lengths(lapply(parts, `[[`, "kind")))
  new_features(
    as.character(all_of("name")), input, as.character(all_of("kind")), all_of("size"),
    as.logical(all_of("default"))
  )
}

# The level that an unseen or missing label is taken for: of the common ones, that whose target is
# nearest to the mean of all.
typical_level <- function(codes, y) {
  counts <- tabulate(codes, most_indicators)
  common <- which(counts > max(counts) / 2)
  if (length(common) == 0) {
    return(1)
  }
  means <- vapply(common, function(level) mean(y[which(codes == level)]), 0)
  common[which.min(abs(means - mean(y)))]
}

lag_features <- function(numbers, lags) {
  means <- unique(c(if (lags >= 8) ceiling((lags + 1) / 3), if (lags >= 2) lags + 1))
  spreads <- if (lags >= 2) c("variance", "minimum", "maximum")
  kind <- c(rep("lag", lags), rep("mean", length(means)), spreads)
  size <- c(seq_len(lags), means, rep(lags + 1, length(spreads)))
  each <- rep(seq_len(nrow(numbers)), each = length(kind))
  new_features(
    paste(numbers$name[each], kind, size, recycle0 = TRUE), numbers$input[each], kind, size
  )
}

known_features <- function(name, input, count) {
  new_features(paste(name, "known", seq_len(count)), input, "known", seq_len(count))
}

calendar_features <- function(name, input, periods) {
  size <- rep(periods, each = 2)
  new_features(paste(name, c("sin", "cos"), size), input, c("sine", "cosine"), size)
}

# The `features` as they are while their inputs hold still at the `values`, a column for each.
steady_features <- function(values, features) {
  rust("steady_features", list(features = features, values = values))$x
}

# The matrix `x` with the `wanted` features of one `input` as they are when it holds at `values`.
with_steady_input <- function(x, features, input, values, wanted = TRUE) {
  columns <- which(features$input == input & wanted & !feature_is(features, "timing"))
  if (any(feature_is(features, "path")[columns])) {
    return(with_shifted_path(x, features, columns, values))
  }
  if (length(columns) > 0) {
    values <- matrix(as.double(values), nrow(x), length(columns))
    x[, columns] <- steady_features(values, features[columns, ])
  }
  x
}

# A tag of a batch never holds still. So its whole path is shifted, until its mean or its present
# value is at `values`. `columns` are its features.
with_shifted_path <- function(x, features, columns, values) {
  shift <- values - x[, columns[feature_is(features, "steady")[columns]][1]]
  shift[is.na(shift)] <- 0
  duration <- x[, features$kind == "age"] + 1
  moves <- outer(rep(1, nrow(x)), feature_is(features, "steady")[columns]) +
    outer(duration, features$kind[columns] == "total")
  x[, columns] <- x[, columns] + shift * moves
  x
}
