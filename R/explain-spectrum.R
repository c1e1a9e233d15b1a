# A spectrum among a model's inputs: its points, its bands and its axis.

most_bands <- 20
least_band_points <- 4

# NULL, or the model's spectrum:
#
# * `points`: for each, its `variable`, its `position` on the axis, its `band`, and the `usual`
#   value.
# * `bands`: the `name` of each, and the positions that it runs `from` and `to`.
# * `has_axis`: whether the positions come from the columns' names, or only count them.
# * `features`: those of its points.
model_spectrum <- function(model) {
  kept_with(model, "spectrum", function() list(find_model_spectrum(model)))[[1]]
}

find_model_spectrum <- function(model) {
  design <- model$design
  is_column <- !vapply(design$inputs, is_computed, TRUE)
  readings <- which(design$features$kind == "value" & is_column[design$features$input])
  features <- spectrum_among(model$kept$x, readings, design)
  if (length(features) == 0) {
    return(NULL)
  }
  features <- with_noisy_ends(features, readings, model)
  variable <- input_names(design)[design$features$input[features]]
  axis <- axis_in_names(variable)
  count <- min(most_bands, length(features) %/% least_band_points)
  points <- data.frame(
    variable, position = axis %||% seq_along(features),
    band = as.integer(ceiling(seq_along(features) * count / length(features))),
    usual = colMeans(model$kept$x[, features], na.rm = TRUE)
  )
  firsts <- points[!duplicated(points$band), ]
  lasts <- points[!duplicated(points$band, fromLast = TRUE), ]
  list(
    points = points, has_axis = !is.null(axis),
    bands = data.frame(
      name = paste(firsts$variable, "to", lasts$variable), from = firsts$position,
      to = lasts$position
    ),
    features = features
  )
}

# Neighbours in a spectrum differ in their spread by less than this factor.
largest_spread_ratio <- 5

# Noise may hide the ends of a spectrum from the search for one. So its `features` are extended by
# the `readings` beside them that are named alike, but for their numbers, and are of a like size.
with_noisy_ends <- function(features, readings, model) {
  stems <- gsub("[0-9.,]+", "", model$design$features$name[readings], useBytes = TRUE)
  spreads <- apply(model$kept$x[, readings], 2, stats::sd, na.rm = TRUE)
  is_linked <- stems[-1] == stems[-length(stems)] &
    abs(diff(log(spreads))) < log(largest_spread_ratio)
  runs <- cumsum(c(TRUE, !is_linked %in% TRUE))
  readings[runs %in% runs[readings %in% features]]
}

# The wavelengths in names such as "nm1100" or "X902.5": the first of their numbers that rises or
# falls all along. NULL if none does.
axis_in_names <- function(names) {
  numbers <- regmatches(names, gregexpr("[0-9]+([.,][0-9]+)?", names, useBytes = TRUE))
  for (k in seq_len(min(lengths(numbers)))) {
    axis <- as.double(chartr(",", ".", vapply(numbers, `[[`, "", k)))
    if (all(diff(axis) > 0) || all(diff(axis) < 0)) {
      return(axis)
    }
  }
  NULL
}

# A plot on the axis of a `spectrum`. Its upper panel has the usual spectrum. The lower one is
# called `what`, and has a bar for each band's `height`, or else a point for each of its rows.
plot_on_spectrum <- function(spectrum, heights, what) {
  panels <- factor(c("Mean spectrum", what), c("Mean spectrum", what))
  half_step <- stats::median(diff(spectrum$points$position)) / 2
  heights <- heights[thin(nrow(heights), most_swarm_rows), , drop = FALSE]
  bands <- spectrum$bands[c(col(heights)), ]
  cells <- data.frame(
    from = bands$from - half_step, to = bands$to + half_step, height = c(heights), panel = panels[2]
  )
  marks <- if (nrow(heights) == 1) {
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = .data$from, xmax = .data$to, ymin = 0, ymax = .data$height,
        fill = ifelse(.data$height < 0, "accent", "main")
      ),
      cells, colour = "white"
    )
  } else {
    offsets <- swarm_offsets(cells$height, c(col(heights)))
    cells$position <- (cells$from + cells$to) / 2 + offsets * (cells$to - cells$from)
    ggplot2::geom_point(
      ggplot2::aes(.data$position, .data$height), cells, colour = plot_colours[["main"]],
      size = 0.8, alpha = 0.6
    )
  }
  ggplot2::ggplot() + marks +
    ggplot2::geom_line(
      ggplot2::aes(.data$position, .data$usual), cbind(spectrum$points, panel = panels[1])
    ) +
    ggplot2::scale_fill_manual(values = plot_colours, guide = "none") +
    ggplot2::facet_grid(rows = ggplot2::vars(.data$panel), scales = "free_y") +
    ggplot2::labs(
      x = paste(
        if (spectrum$has_axis) "Position in the spectrum," else "Number of the column,", "from",
        paste(
          short_labels(spectrum$points$variable[c(1, nrow(spectrum$points))]), collapse = " to "
        )
      ),
      y = NULL
    ) +
    plot_theme()
}
