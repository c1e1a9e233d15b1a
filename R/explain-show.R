# The printout, the table and the plots of an explanation.

# The `contributions` of the rows that have them, with a column for each band or other column that
# has an effect, the largest first. Each has its `name`, and `about` it what described_columns()
# gave.
explained_parts <- function(x) {
  columns <- colnames(x$contributions)
  rows <- which(!is.na(x$prediction))
  bands <- x$spectrum$points$band[match(columns, x$spectrum$points$variable)] %||% NA
  keys <- ifelse(is.na(rep_len(bands, length(columns))), seq_along(columns), -bands)
  summed <- function(values) t(rowsum(t(values[rows, , drop = FALSE]), keys, reorder = FALSE))
  contributions <- summed(x$contributions)
  largest_error <- max(summed(x$errors), 0)
  keys <- unique(keys)
  names <- columns[abs(keys)]
  about <- by_name(x$columns, names)
  names[keys < 0] <- x$spectrum$bands$name[-keys[keys < 0]]
  about[keys < 0] <- lapply(names[keys < 0], function(name) list(label = paste("the band", name)))
  sizes <- colSums(abs(contributions))
  kept <- utils::head(order(-sizes), max(sum(sizes > 1e-9 * max(sizes)), 1))
  list(
    contributions = unname(contributions[, kept, drop = FALSE]), names = names[kept],
    about = about[kept], rows = rows, keys = keys[kept], largest_error = largest_error
  )
}

# "85, against 78" or "\"red\"" for one of the `rows` or their mean, or NULL.
describe_reading <- function(about, rows) {
  values <- about$values[rows]
  if (is.character(values)) {
    if (length(unique(values)) == 1 && !is.na(values[1])) quote_text(clip_text(values[1], 20))
  } else if (length(values) > 0) {
    own <- if (all(is.na(values))) "missing" else format_number(mean(values, na.rm = TRUE), 4)
    usual <- mean(about$usual[rows], na.rm = TRUE)
    paste0(own, if (is.finite(usual)) paste(" against", format_number(usual, 4)))
  }
}

explained_words <- function(x) {
  if (is.null(x$class)) {
    quote_names(x$target)
  } else {
    paste("the probability that", quote_names(x$target), "is", quote_text(x$class))
  }
}

reference_words <- function(x) {
  if (x$is_against_training) "the training rows" else "the reference"
}

# A printout names up to three parts, each with at least this share of the largest.
least_named_share <- 0.1

largest_parts <- function(sizes) {
  utils::head(order(-sizes), min(3, sum(sizes >= least_named_share * max(sizes))))
}

#' @export
print.selfx_explanation <- function(x, ...) {
  if (all(is.na(x$prediction))) {
    say("No row has a prediction of ", quote_names(x$target), ", so there is nothing to explain.")
    return(invisible(x))
  }
  parts <- explained_parts(x)
  count <- length(parts$rows)
  names <- unlist(Map(parts$about, parts$names, f = function(about, name) {
    about$label %||% quote_names(name)
  }))
  means <- colMeans(parts$contributions)
  spreads <- colMeans(abs(sweep(parts$contributions, 2, means)))
  causes <- vapply(largest_parts(abs(means)), FUN.VALUE = "", function(k) {
    reading <- describe_reading(parts$about[[k]], parts$rows)
    paste0(
      names[k], if (!is.null(reading)) paste0(" (", reading, ")"),
      if (means[k] < 0) " takes away " else " adds ", format_number(abs(means[k]))
    )
  })
  varying <- largest_parts(spreads)
  say(
    if (count > 1) paste0("On average over ", count_of(count, "row"), ", the") else "The",
    " model puts ", explained_words(x), " at ", format_number(mean(x$prediction[parts$rows]), 4),
    ", against ", format_number(x$baseline, 4), " for ", reference_words(x), ".",
    if (max(abs(means)) > least_named_share * max(spreads)) {
      paste0(" Above all, ", enumerate(causes), ".")
    },
    if (max(spreads) > 0) {
      paste0(
        " From row to row, it moves most with ",
        enumerate(paste0(names[varying], " (by ", format_number(spreads[varying]), ")")), "."
      )
    }
  )
  if (count < length(x$prediction)) {
    say(count_of(length(x$prediction) - count, "row has", "rows have"), " no prediction.")
  }
  if (parts$largest_error > 1e-6 * max(abs(parts$contributions))) {
    say(
      "The contributions are sampled, with a standard error of at most ",
      format_number(parts$largest_error, 2), "."
    )
  }
  invisible(x)
}

#' @export
tidy.selfx_explanation <- function(x, ...) {
  by_row <- t(x$contributions)
  data.frame(
    row = c(col(by_row)), variable = rownames(by_row)[row(by_row)], contribution = c(by_row),
    error = c(t(x$errors))
  )
}

#' @export
tidy.selfx_explanations <- function(x, ...) {
  stack_targets(lapply(x, tidy))
}

#' @export
plot.selfx_explanation <- function(x, ...) {
  draw(x, ...)
}

#' @export
plot.selfx_explanations <- plot.selfx_explanation

#' @export
autoplot.selfx_explanations <- function(object, ..., target = names(object)[1]) {
  ggplot2::autoplot(object[[check_choice(target, "target", names(object))]], ...)
}

#' @export
autoplot.selfx_explanation <- function(object, type = NULL, ...) {
  check_no_dots(...)
  if (all(is.na(object$prediction))) {
    abort_selfx("data", "No row has a prediction, so there is nothing to plot.")
  }
  parts <- explained_parts(object)
  plots <- list(waterfall = plot_waterfall, swarm = plot_swarm)
  if (length(object$spectrum) > 0) plots$spectrum <- plot_explained_bands
  by_rows <- names(plots)[1 + (length(parts$rows) > 1)]
  type <- type %||% if (parts$keys[1] < 0) "spectrum" else by_rows
  plots[[check_choice(type, "type", names(plots))]](object, parts)
}

most_plotted_parts <- 12

part_labels <- function(parts) {
  labels <- unlist(Map(parts$about, parts$names, f = function(about, name) {
    if (is.null(about$label)) name else gsub("^the (band )?|`", "", about$label)
  }))
  short_labels(labels)
}

axis_of_prediction <- function(x) {
  if (is.null(x$class)) {
    short_labels(x$target, 40)
  } else {
    paste("probability of", quote_text(short_labels(x$class, 30)))
  }
}

plot_waterfall <- function(x, parts) {
  means <- colMeans(parts$contributions)
  readings <- vapply(lapply(parts$about, describe_reading, parts$rows), toString, "")
  labels <- paste0(part_labels(parts), ifelse(nzchar(readings), paste0(" (", readings, ")"), ""))
  shown <- utils::head(order(-abs(means)), most_plotted_parts)
  steps <- data.frame(label = labels[shown], size = means[shown])
  if (length(shown) < length(means)) {
    others <- paste(count_of(length(means) - length(shown), "other"), "together")
    steps <- rbind(steps, data.frame(label = others, size = sum(means[-shown])))
  }
  steps$end <- x$baseline + cumsum(steps$size)
  steps$start <- steps$end - steps$size
  steps$place <- rev(seq_len(nrow(steps)))
  ends <- c(x$baseline, mean(x$prediction[parts$rows]))
  ggplot2::ggplot(steps) +
    ggplot2::geom_vline(
      xintercept = ends, linetype = c("dashed", "solid"), colour = plot_colours[["muted"]]
    ) +
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$start, xmax = .data$end, ymin = .data$place - 0.35, ymax = .data$place + 0.35,
      fill = ifelse(.data$size < 0, "accent", "main")
    )) +
    ggplot2::geom_text(
      ggplot2::aes(
        pmax(.data$start, .data$end), .data$place,
        label = paste0(ifelse(.data$size < 0, " ", " +"), format_number(.data$size))
      ),
      hjust = 0, size = 3.2
    ) +
    ggplot2::scale_fill_manual(values = plot_colours, guide = "none") +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(c(0.05, 0.22))) +
    ggplot2::scale_y_continuous(breaks = steps$place, labels = steps$label, minor_breaks = NULL) +
    ggplot2::labs(
      title = paste0(
        "Why the predicted ", axis_of_prediction(x), " is ", format_number(ends[2], 4),
        if (length(parts$rows) > 1) paste(" on average over", count_of(length(parts$rows), "row"))
      ),
      subtitle = paste0(
        "From ", format_number(ends[1], 4), " for ", reference_words(x),
        " (dashed) to the prediction (solid)"
      ),
      x = paste("Predicted", axis_of_prediction(x)), y = NULL
    ) +
    plot_theme()
}

plot_swarm <- function(x, parts) {
  shown <- utils::head(seq_along(parts$names), most_plotted_parts)
  rows <- thin(length(parts$rows), most_swarm_rows)
  heights <- lapply(parts$about[shown], function(about) {
    values <- if (is.numeric(about$values)) about$values[parts$rows[rows]] else NA_real_ * rows
    (rank(values, "keep") - 0.5) / sum(!is.na(values))
  })
  points <- data.frame(
    contribution = c(parts$contributions[rows, shown]), height = unlist(heights, use.names = FALSE),
    place = rep(rev(shown), each = length(rows))
  )
  points$place <- points$place + swarm_offsets(points$contribution, points$place)
  ggplot2::ggplot(points, ggplot2::aes(.data$contribution, .data$place, colour = .data$height)) +
    ggplot2::geom_vline(xintercept = 0, colour = plot_colours[["muted"]]) +
    ggplot2::geom_point(size = if (length(rows) > 200) 0.7 else 1.4) +
    ggplot2::scale_colour_gradient(
      "Value", low = plot_colours[["main"]], high = plot_colours[["accent"]], limits = 0:1,
      breaks = 0:1, labels = c("low", "high"), na.value = plot_colours[["muted"]]
    ) +
    ggplot2::scale_y_continuous(
      breaks = rev(shown), labels = part_labels(parts)[shown], minor_breaks = NULL
    ) +
    ggplot2::labs(
      title = paste("What moves the predicted", axis_of_prediction(x)),
      subtitle = "Each point is a row. Grey: a label, or no value.",
      x = paste("Contribution, against", reference_words(x)), y = NULL,
      caption = shown_of(shown, parts$names)
    ) +
    plot_theme()
}

plot_explained_bands <- function(x, parts) {
  points <- x$spectrum$points
  columns <- match(points$variable, colnames(x$contributions))
  by_band <- t(rowsum(t(x$contributions[parts$rows, columns, drop = FALSE]), points$band))
  plot_on_spectrum(x$spectrum, by_band, "Contribution") +
    ggplot2::labs(
      title = paste("What each band adds to the predicted", axis_of_prediction(x)),
      subtitle = paste("Against", reference_words(x)),
      caption = if (any(parts$keys > 0)) "Other inputs are in type = \"waterfall\" and \"swarm\"."
    )
}
