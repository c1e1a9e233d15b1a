# The plots of model.importance() and model.effects().

plot_importance <- function(model, ...) {
  importance_plot(model.importance(model, ...), model)
}

# A model of nothing but a spectrum is drawn on that spectrum's axis.
importance_plot <- function(importance, model) {
  if (is.null(importance$band) || anyNA(importance$band)) {
    importance_bars(importance, model)
  } else {
    importance_on_spectrum(importance, model)
  }
}

importance_on_spectrum <- function(importance, model) {
  spectrum <- model_spectrum(model)
  heights <- importance$importance[match(spectrum$bands$name, importance$band)]
  plot_on_spectrum(spectrum, t(heights), "Importance") +
    ggplot2::labs(
      title = paste("The bands that the model of", short_labels(model$target, 40), "relies on"),
      subtitle = paste("Together: the rise of the", error_words(model$outcome), "when shuffled")
    )
}

importance_bars <- function(all, model) {
  all <- all[!is_further_point(all), ]
  all$variable[!is.na(all$band)] <- all$band[!is.na(all$band)]
  shown <- utils::head(all, 30)
  shown$label <- top_down(short_labels(shown$variable))
  bars <- if (is.null(shown$part)) {
    ggplot2::geom_col(fill = plot_colours[["main"]])
  } else {
    bars_by_quarter(shown)
  }
  ggplot2::ggplot(shown, ggplot2::aes(.data$importance, .data$label)) + bars +
    ggplot2::labs(
      title = paste("What the model of", short_labels(model$target, 40), "relies on"),
      x = paste("Rise of the", error_words(model$outcome), "when the input is shuffled"), y = NULL,
      caption = shown_of(shown$variable, all$variable)
    ) +
    plot_theme(labels = nrow(shown))
}

# Each bar is divided as the input's importance is among the quarters of a batch.
bars_by_quarter <- function(shown) {
  shares <- pmax(as.matrix(shown[quarter_names]), 0)
  shares <- cbind(replace(shares, is.na(shares) | is.na(shown$part), 0), is.na(shown$part))
  parts <- c(sub("_", " ", quarter_names), "whole batch")
  pieces <- data.frame(
    label = shown$label, importance = c(shown$importance * proportions(shares, 1)),
    part = factor(rep(parts, each = nrow(shown)), parts)
  )
  colours <- c(grDevices::hcl.colors(5, "Blues 3", rev = TRUE)[-1], plot_colours[["muted"]])
  list(
    ggplot2::geom_col(
      ggplot2::aes(fill = .data$part), pieces, position = ggplot2::position_stack(reverse = TRUE)
    ),
    ggplot2::scale_fill_manual("Part of the batch", values = colours)
  )
}

# Of each variable, the 12 labels whose effects are largest.
with_largest_labels <- function(effects) {
  curves <- paste(effects$variable, effects$class)
  size <- abs(effects$prediction - stats::ave(effects$prediction, curves, FUN = stats::median))
  keys <- paste(effects$variable, effects$level)
  largest <- effects[order(-size), ][!duplicated(keys[order(-size)]), ]
  ranks <- stats::ave(seq_len(nrow(largest)), largest$variable, FUN = seq_along)
  effects[keys %in% paste(largest$variable, largest$level)[ranks <= 12], ]
}

plot_effects <- function(model, ...) {
  all <- model.effects(model, ...)
  effects <- with_largest_labels(all)
  names <- unique(effects$variable)
  effects$panel <- factor(effects$variable, names, short_labels(names))
  labelled <- !is.na(effects$level)
  # Labels share the numeric axis, at positions that no other panel uses as a break.
  far <- 10 * max(abs(effects$value), 1, na.rm = TRUE)
  keys <- paste(effects$panel, effects$level)[labelled]
  places <- far * (1 + seq_along(unique(keys)))
  effects$value[labelled] <- places[match(keys, unique(keys))]
  texts <- clip_text(effects$level[labelled][!duplicated(keys)], 10)
  classes <- unique(effects$class)
  effects$class <- effects$class %||% "main"
  colours <- ggplot2::scale_colour_manual(values = plot_colours, guide = "none")
  lines <- effects[!labelled & effects$panel %in% effects$panel[duplicated(effects$panel)], ]
  breaks <- function(limits) {
    if (limits[2] > far) places[places >= limits[1] & places <= limits[2]] else pretty(limits, 4)
  }
  labels <- function(at) ifelse(at %in% places, texts[match(at, places)], format_number(at, 7))
  ggplot2::ggplot(effects, ggplot2::aes(.data$value, .data$prediction, colour = .data$class)) +
    ggplot2::geom_path(data = lines, linewidth = 0.9) +
    ggplot2::geom_point(ggplot2::aes(size = ifelse(labelled, 2.5, 0.8))) +
    (if (is.null(classes)) colours else class_colours(classes)) +
    ggplot2::scale_size_identity() +
    ggplot2::facet_wrap(ggplot2::vars(.data$panel), scales = "free_x") +
    ggplot2::scale_x_continuous(
      breaks = breaks, labels = labels, expand = ggplot2::expansion(0.1),
      guide = ggplot2::guide_axis(
        angle = if (max(table(effects$panel[labelled][!duplicated(keys)]), 0) > 4) 90 else 0
      )
    ) +
    ggplot2::labs(
      title = paste("How each input moves the predicted", short_labels(model$target, 40)),
      x = NULL, y = if (is.null(classes)) "Mean prediction" else "Mean probability",
      caption = paste(collapse = "; ", c(
        shown_of(names, model_variables(model)),
        if (nrow(effects) < nrow(all)) "of many labels, the 12 with the largest effects"
      ))
    ) +
    plot_theme()
}
