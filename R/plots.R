# What all plots share.

plot_colours <- c(main = "#1F6FB2", accent = "#D1495B", muted = "#8A929A")

group_colours <- function(n) {
  safe <- c("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#666666")
  if (n <= length(safe)) safe[seq_len(n)] else grDevices::hcl.colors(n, "Dark 3")
}

# Adds to the user's theme. `labels` is the number of names along an axis: many need smaller type.
plot_theme <- function(labels = 0) {
  theme <- ggplot2::theme(plot.title.position = "plot")
  if (labels <= 33) {
    return(theme)
  }
  theme + ggplot2::theme(axis.text = ggplot2::element_text(size = max(4, 300 / labels)))
}

# For dozens of panels, where only shapes and names can be read.
small_panels <- function() {
  ggplot2::theme(
    axis.text = ggplot2::element_blank(),
    panel.grid.major = ggplot2::element_blank(),
    panel.spacing = ggplot2::unit(2, "pt"),
    strip.text = ggplot2::element_text(size = 6.5, margin = ggplot2::margin(1, 0, 1, 0))
  )
}

# Every plot() method draws what autoplot() builds, so it also works inside a loop or a function.
draw <- function(x, ...) {
  plot <- ggplot2::autoplot(x, ...)
  print(plot)
  invisible(plot)
}

# Shortened names that stay distinct. A start that all long names share is the first thing to go.
short_labels <- function(names, width = 28) {
  names <- encodeString(as.character(names))
  long <- nchar(names) > width
  if (sum(long) > 1) {
    starts <- function(n) length(unique(substr(names[long], 1, n))) == 1
    shared <- sum(vapply(seq_len(max(nchar(names[long])) - width + 2), starts, TRUE))
    if (shared > 4) names[long] <- paste0("..", substring(names[long], shared + 1))
  }
  make.unique(clip_text(names, width), sep = " #")
}

# The user's choice among `available`, or else the first `most`.
variables_to_plot <- function(variables, available, most) {
  if (length(available) == 0) abort_selfx("data", "There is nothing to plot.")
  variables <- check_names(variables %||% utils::head(available, most), "variables")
  unknown <- setdiff(variables, available)
  if (length(unknown) > 0) {
    abort_selfx("column", "The result has nothing to plot for ", quote_names(unknown), ".")
  }
  variables
}

# A caption, if some variables are left out.
shown_of <- function(shown, all) {
  if (length(shown) < length(all)) paste(length(shown), "of", count_of(length(all), "variable"))
}

# A factor that a y axis lists from the top down.
top_down <- function(labels) {
  factor(labels, rev(unique(labels)))
}

# The rows of the lowest and highest value in each of `bins` stretches, so that no spike is lost.
extremes <- function(values, bins) {
  if (length(values) <= 3 * bins) {
    return(seq_along(values))
  }
  rows <- split(seq_along(values), ceiling(seq_along(values) / length(values) * bins))
  pick <- function(i) sort(c(i[1], i[which.min(values[i])], i[which.max(values[i])]))
  unique(unlist(lapply(rows, pick), use.names = FALSE))
}

# The `values` with those that would flatten all others, such as a sentinel, drawn in. The range of
# `shown` stays in view.
within_axis <- function(values, shown = NULL) {
  ends <- range(
    stats::quantile(values, c(0.02, 0.98), na.rm = TRUE), shown, 0[all(is.na(values))], na.rm = TRUE
  )
  room <- if (ends[1] < ends[2]) 4 * diff(ends) else Inf
  pmin(pmax(values, ends[1] - room), ends[2] + room)
}

# The user's choice among the names of `all` batches.
batches_to_plot <- function(batches, all, arg = "batches") {
  positions <- match_levels(as_labels(batches), all)
  if (length(batches) == 0 || !all((positions > 0) %in% TRUE)) {
    abort_argument(
      arg, paste("among the names of the batches, such as", quote_text(all[1])), batches
    )
  }
  unique(all[positions])
}

# The `title` of an axis of a batch's age, and the `factor` from steps to its unit. The clock in the
# `column` has this `step`, and batches last up to `longest` steps.
age_axis <- function(column, step, in_seconds, longest) {
  if (is.null(column)) {
    return(list(title = "Rows since the start", factor = 1))
  }
  units <- c(Seconds = 1, Minutes = 60, Hours = 3600, Days = 86400)
  unit <- if (in_seconds) units[max(1, findInterval(step * longest, 3 * units))] else 1
  list(
    title = paste(names(unit) %||% short_labels(column, 40), "since the start"),
    factor = step / unname(unit)
  )
}

most_swarm_rows <- 1000
swarm_bins <- 50

# For points with these `values` along an axis, offsets across it from -0.4 to 0.4. Each of the
# `groups` spreads widest where its points are densest.
swarm_offsets <- function(values, groups) {
  bins <- round(swarm_bins * (values - min(values)) / max(diff(range(values)), 1e-300))
  places <- stats::ave(values, groups, bins, FUN = function(x) seq_along(x) - (length(x) + 1) / 2)
  0.4 * places / pmax(stats::ave(places, groups, FUN = max), 2)
}
