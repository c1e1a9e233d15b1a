# How the training rows behaved (see core/src/trust/profile.rs), for all and for each line. Lines
# are groups that run side by side and go on, unlike batches.

most_lines <- 12

is_group_an_input <- function(design) {
  isTRUE(design$group %in% columns_of(design$inputs))
}

# The labels of the lines among the `cases`, or NULL.
find_lines <- function(cases, design) {
  labels <- unique(cases$groups)
  if (!is.null(design$units) || length(labels) < 2 || length(labels) > most_lines) {
    return(NULL)
  }
  side_by_side <- is.null(cases$times) || is_overlapping(cases$times, cases$groups)
  if (is_group_an_input(design) || (side_by_side && !has_word(batch_words, design$group))) labels
}

# Whether any group starts before an earlier one has ended.
is_overlapping <- function(times, groups) {
  starts <- tapply(times, groups, min)
  ends <- tapply(times, groups, max)[order(starts)]
  any(sort(starts)[-1] < cummax(ends)[-length(ends)])
}

# The flags of the labels whose shares are monitored: all but those of the lines.
monitored_flags <- function(design) {
  features <- design$features
  which(feature_is(features, "flag") & !input_names(design)[features$input] %in% design$group)
}

label_flags <- function(design, inputs) {
  flags <- design$features[monitored_flags(design), ]
  1 * (inputs[, flags$input, drop = FALSE] == rep(flags$size, each = nrow(inputs)))
}

# `losses` are those of the held-out rows.
fit_profiles <- function(cases, losses, design, threads) {
  flags <- label_flags(design, cases$inputs)
  columns <- cbind(cases$y, losses, cases$inputs, flags)
  profiles <- rust("profiles", list(x = columns), threads)$columns
  list(
    target = profiles[[1]], loss = profiles[[2]],
    inputs = profiles[2 + seq_len(ncol(cases$inputs))],
    flags = profiles[2 + ncol(cases$inputs) + seq_len(ncol(flags))]
  )
}

# With fewer rows, the mean and the spread of a line are too uncertain to judge new rows by.
least_profile_rows <- 30

# A list of profiles, named by line. A line with few held-out rows has the error of `all`.
line_profiles <- function(cases, losses, design, all, threads) {
  lines <- find_lines(cases, design)
  lapply(stats::setNames(nm = lines), function(line) {
    rows <- which(cases$groups == line)
    of_line <- if (length(rows) >= least_profile_rows) {
      fit_profiles(take_rows(cases[c("y", "inputs")], rows), losses[rows], design, threads)
    }
    has_enough_errors <- isTRUE(of_line$loss$rows >= least_profile_rows)
    if (has_enough_errors) of_line else replace(of_line %||% all, "loss", all["loss"])
  })
}
