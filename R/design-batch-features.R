# The inputs and features of a design of batches (see design-batch.R).

# An end quality gets these statistics of each tag (see core/src/model/feature.rs). If there are too
# many tags for all of them, it gets the first ones, down to the quarters.
end_statistics <- data.frame(
  kind = c(
    "batch mean", "last", rep("part", 6), "first", "lowest", "highest", "deviation", "trend",
    "total",
    rep("part", 8)
  ),
  size = c(0, 0, 2:7, rep(0, 6), 8:15)
)
fewest_end_statistics <- 8

# A target of each row gets these, with spans that are the given shares of a usual batch.
row_kinds <- c(
  smooth = 1 / 64, smooth = 1 / 20, smooth = 1 / 6, slope = 1 / 16, slope = 1 / 6, slope = 1 / 2,
  rise = 1 / 6, total = 0
)
least_span <- 3

# A category gets the time spent at each of so many labels.
most_dwell_labels <- 12

# The input behind the feature of a batch's age. It reads no column.
age_term <- list(name = "time since the start", columns = character())

# Marks the inputs that no batch has two values of.
with_constants_marked <- function(design, inputs, batches) {
  rows <- unlist(batches)
  batch <- rep(seq_along(batches), lengths(batches))
  for (k in measured_inputs(design)) {
    known <- which(!is.na(inputs[rows, k]))
    changes <- diff(inputs[rows[known], k]) != 0
    if (!any(changes & diff(batch[known]) == 0)) design$inputs[[k]]$is_constant <- TRUE
  }
  design
}

# The `prepared` table with the features of its `batches`.
with_batch_features <- function(prepared) {
  batches <- prepared$batches
  design <- prepared$design
  inputs <- prepared$inputs
  rows <- unlist(batches)
  moving <- moving_inputs(design)
  categories <- moving[is_labelled(design$inputs[moving])]
  tags <- setdiff(moving, categories)
  for (k in tags) design$inputs[[k]]$path <- learn_path(inputs[rows, k])
  features <- design$features
  for (k in constant_inputs(design)) {
    gaps <- is.na(inputs[last_of_each(batches), k])
    design$inputs[[k]]$missing <- mean(is.na(inputs[rows, k]))
    if (!any(gaps)) features <- features[!(features$input == k & features$kind == "missing"), ]
  }
  if (is_end_quality(design)) {
    is_of_one_row <- (features$input %in% tags & feature_is(features, "learned")) |
      (features$input %in% categories & features$kind == "missing")
    features <- features[!is_of_one_row, ]
    room <- most_features - nrow(features) - most_dwell_labels * length(categories) - 1
    parts <- utils::head(end_statistics, max(room %/% max(length(tags), 1), fewest_end_statistics))
  } else {
    spans <- pmax(round(row_kinds * design$batch$usual_age), least_span) * (row_kinds > 0)
    parts <- unique(data.frame(kind = names(row_kinds), size = unname(spans)))
    normal <- means_by_age(inputs[rows, tags, drop = FALSE], prepared$timeline$ages[rows])
    design$inputs[tags] <- Map(
      function(term, curve) c(term, list(normal = curve)), design$inputs[tags], normal
    )
  }
  design$inputs <- c(design$inputs, list(age_term))
  design$features <- rbind(
    features, path_features(design, tags, parts), dwell_features(design, categories),
    new_features(age_term$name, length(design$inputs), "age")
  )
  prepared$inputs <- cbind(inputs, prepared$timeline$ages, deparse.level = 0)
  replace(prepared, "design", list(design))
}

# Statistics are rounded to about this share of their tag's range.
path_resolution <- 2^-30
# A tag may go unread for this many times its longest usual gap, and always for so many steps.
patience_factor <- 1.5
least_patience <- 3
# A reading is held within this many widths of its range in training.
reading_margin <- 0.5

learn_path <- function(values) {
  known <- which(!is.na(values))
  gaps <- diff(known) - 1
  usual_gap <- if (any(gaps > 0)) stats::quantile(gaps, 0.95, names = FALSE) else 0
  ends <- range(values[known])
  width <- diff(ends)
  list(
    patience = max(patience_factor * usual_gap, least_patience),
    resolution = path_resolution * 2^ceiling(log2(width)),
    lower = ends[1] - reading_margin * width, upper = ends[2] + reading_margin * width
  )
}

path_features <- function(design, tags, parts) {
  count <- 2^floor(log2(pmax(parts$size, 1)))
  words <- ifelse(parts$size > 0, paste(parts$kind, parts$size), parts$kind)
  words[parts$kind == "part"] <- paste(
    "part", parts$size - count + 1, "of", count
  )[parts$kind == "part"]
  inputs <- rep(tags, each = nrow(parts))
  new_features(
    paste(input_names(design)[inputs], words, recycle0 = TRUE), inputs, parts$kind, parts$size
  )
}

dwell_features <- function(design, categories) {
  do.call(rbind, lapply(categories, function(k) {
    levels <- utils::head(design$inputs[[k]]$levels, most_dwell_labels)
    new_features(
      paste("time at", design$inputs[[k]]$name, "=", levels), k, "dwell", seq_along(levels)
    )
  }))
}

age_bins <- 32

# For each column of `x`, its `means` in bins of equally many rows, and the `ages` of those.
means_by_age <- function(x, ages) {
  bins <- findInterval(ages, unique(stats::quantile(ages, 0:(age_bins - 1) / age_bins)))
  means <- group_means(cbind(ages, x), bins)
  lapply(seq_len(ncol(x)) + 1, function(j) {
    known <- !is.nan(means[, j])
    list(ages = means[known, 1], means = means[known, j])
  })
}

# For each of the `groups` in rising order, the means of the columns of `x` without their gaps.
group_means <- function(x, groups) {
  counts <- if (anyNA(x)) {
    rowsum(1 * !is.na(x), groups)
  } else {
    c(rowsum(rep(1, length(groups)), groups))
  }
  unname(rowsum(x, groups, na.rm = TRUE) / counts)
}

# A row for each of the `batches`, by which their inputs are monitored: its last, with each tag's
# mean. A unit may be of any age so far, so there the mean is freed of what is normal at its ages.
batch_levels <- function(design, inputs, ages, batches) {
  levels <- inputs[last_of_each(batches), , drop = FALSE]
  rows <- unlist(batches)
  tags <- which(lengths(lapply(design$inputs, `[[`, "path")) > 0)
  values <- inputs[rows, tags, drop = FALSE]
  for (j in seq_along(tags)) {
    normal <- design$inputs[[tags[j]]]$normal
    if (length(normal$ages) > 1) {
      expected <- stats::approx(normal$ages, normal$means, ages[rows], rule = 2)$y
      values[, j] <- values[, j] - expected + mean(normal$means)
    }
  }
  levels[, tags] <- group_means(values, rep(seq_along(batches), lengths(batches)))
  replace(levels, is.nan(levels), NA)
}
