# The plots of a model of classes, on its held-out rows.

class_plots <- function() {
  list(
    predictions = plot_confusion, confusion = plot_confusion, calibration = plot_calibration,
    roc = plot_roc, abstain = plot_abstention
  )
}

class_colours <- function(levels) {
  ggplot2::scale_colour_manual(
    NULL,
    values = group_colours(length(levels)), limits = levels, labels = short_labels(levels, 20),
    guide = if (length(levels) <= 20) "legend" else "none"
  )
}

plot_confusion <- function(model, ...) {
  check_no_dots(...)
  table <- confusion_table(model)
  dimnames(table) <- lapply(dimnames(table), short_labels, 20)
  crowded <- nrow(table) * max(nchar(rownames(table)), 6) > 36
  cells <- as.data.frame(table, responseName = "rows")
  cells$share <- c(table / pmax(rowSums(table), 1))
  cells$observed <- factor(cells$observed, rev(rownames(table)))
  ggplot2::ggplot(cells, ggplot2::aes(.data$predicted, .data$observed)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$share), colour = "grey90") +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$rows), cells[cells$rows > 0, ], size = min(4, 45 / nrow(table))
    ) +
    ggplot2::scale_fill_gradient(low = "white", high = "#6FAEDF", limits = 0:1, guide = "none") +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = if (crowded) 45 else 0)) +
    ggplot2::labs(
      title = paste("Held-out rows of", short_labels(model$target, 40)), x = "Predicted",
      y = "Observed", subtitle = "The darker a cell, the more of the observed class it holds"
    ) +
    plot_theme(nrow(table))
}

# One `curve(probabilities, hits, weights)` for each class, or for the second of two.
by_class <- function(model, curve) {
  rows <- held_out_classes(model)
  levels <- levels(rows$observed)
  if (length(levels) == 2) levels <- levels[2]
  do.call(rbind, lapply(intersect(levels, rows$observed), function(class) {
    cbind(curve(rows$probabilities[, class], rows$observed == class, rows$weights), class)
  }))
}

# Curves of `y` against `x` in the unit square, beside its diagonal.
square_plot <- function(curves, ...) {
  ggplot2::ggplot(curves, ggplot2::aes(.data$x, .data$y, colour = .data$class)) +
    ggplot2::geom_abline(colour = plot_colours[["muted"]], linetype = "dashed") +
    ggplot2::geom_path(data = curves[curves$class %in% curves$class[duplicated(curves$class)], ]) +
    class_colours(unique(curves$class)) +
    ggplot2::coord_equal(xlim = 0:1, ylim = 0:1) +
    ggplot2::labs(...) +
    plot_theme()
}

plot_calibration <- function(model, ...) {
  check_no_dots(...)
  curves <- by_class(model, function(probabilities, hits, weights) {
    bins <- max(3, min(10, round(sqrt(sum(hits)) / 2)))
    sums <- rowsum(weights * cbind(probabilities, hits, 1), ceiling(bins * probabilities))
    data.frame(x = sums[, 1] / sums[, 3], y = sums[, 2] / sums[, 3], rows = sums[, 3])
  })
  square_plot(
    curves,
    title = paste("Calibration of", short_labels(model$target, 40)), x = "Predicted probability",
    y = "Share that was this class", subtitle = "Correct probabilities follow the dashed line"
  ) +
    ggplot2::geom_point(ggplot2::aes(size = .data$rows)) +
    ggplot2::scale_size("Rows", range = c(1, 4))
}

plot_roc <- function(model, ...) {
  check_no_dots(...)
  curves <- by_class(model, function(probabilities, hits, weights) {
    sums <- rowsum(weights * cbind(!hits, hits), -probabilities)
    along <- function(counts) c(0, cumsum(counts) / sum(counts))[thin(length(counts) + 1, 1000)]
    data.frame(x = along(sums[, 1]), y = along(sums[, 2]))
  })
  square_plot(
    curves,
    title = paste("ROC curves of", short_labels(model$target, 40)),
    subtitle = paste("AUC", format_number(model$metrics[["AUC"]])),
    x = "Share of the other rows taken for the class", y = "Share of the class found"
  )
}

plot_abstention <- function(model, ...) {
  check_no_dots(...)
  rows <- held_out_classes(model)
  top <- do.call(pmax, as.data.frame(rows$probabilities))
  sums <- rowsum(rows$weights * cbind(1, rows$observed == rows$predicted), -top)
  curve <- data.frame(
    limit = sort(unique(top), TRUE), abstained = 1 - cumsum(sums[, 1]) / sum(sums[, 1]),
    accuracy = cumsum(sums[, 2]) / cumsum(sums[, 1])
  )
  curve <- curve[curve$abstained <= 0.9, ]
  limits <- c(0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
  places <- findInterval(-limits, -curve$limit)
  marked <- places > 0 & places < nrow(curve)
  marks <- cbind(curve[places[marked], -1], limit = limits[marked])
  curve_geom <- if (nrow(curve) > 1) ggplot2::geom_line else ggplot2::geom_point
  ggplot2::ggplot(curve[thin(nrow(curve), 1000), ], ggplot2::aes(.data$abstained, .data$accuracy)) +
    curve_geom(colour = plot_colours[["main"]]) +
    ggplot2::geom_point(data = marks) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$limit), marks, hjust = -0.2, vjust = 1.3, check_overlap = TRUE
    ) +
    ggplot2::labs(
      title = paste("What abstaining gains for", short_labels(model$target, 40)),
      subtitle = "The numbers are values of `abstain` in predict()",
      x = "Share of the rows abstained", y = "Accuracy on the others"
    ) +
    plot_theme()
}
