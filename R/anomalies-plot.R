#' Plot and sum up the verdicts of a detector
#'
#' `plot()` draws the signals against time, the most blamed first, and then the score. Each signal
#' has the band in which it was expected. Episodes are red where it is blamed and grey elsewhere,
#' and a line along the foot shows where it was `shifted`. `tidy()` is [anomaly.episodes()], and
#' `summary()` counts the alarms and lists the worst episodes.
#'
#' Of batches, `plot()` draws one against the band of the good ones, and `summary()` lists those
#' that were flagged.
#'
#' @param x,object A result of [unsupervised.anomalies.detection.owa()], or of `predict()` on an
#'   [anomaly.detector()].
#' @inheritParams anomaly.episodes
#' @param variables The signals to draw. The default is the eight most blamed.
#' @param batch The name of the batch to draw. The default is the one with the highest score.
#' @param episode The number of one episode to draw closely, with the signals that it blames.
#' @param ... Passed to `autoplot()` or [anomaly.episodes()].
#' @return `plot()` and `autoplot()` give a ggplot, `tidy()` a data frame, and `summary()` a list.
#' @export
#' @examples
#' sensors <- c("feed", "steam", "temperature", "pressure", "vibration")
#' result <- unsupervised.anomalies.detection.owa(plant, sensors, reference = 1:800, time = "time")
#' summary(result)
#' plot(result)
plot.selfx_anomalies <- function(x, ...) {
  draw(x, ...)
}

#' @rdname plot.selfx_anomalies
#' @export
autoplot.selfx_anomalies <- function(object, time = NULL, gap = 5, variables = NULL, ...,
                                     batch = NULL, episode = NULL) {
  parts <- ordered_parts(object, time)
  if (length(parts$score) == 0) abort_selfx("data", "There is nothing to plot.")
  flagged <- if (!is.null(episode)) rows_of_episode(parts, episode, gap)
  if (!is.null(parts$read)) {
    return(plot_one_batch(parts, batch, variables, flagged[1]))
  }
  if (is_text(parts$time)) parts$time <- parse_times(parts$time, "time")
  parts$trace <- trace_of(parts)
  if (!is.null(episode)) {
    blame <- explain_rows(parts, parts$trace, flagged)
    variables <- variables %||%
      utils::head(union(blame$variable[1], blame$variable[!is.na(blame$kind)]), 5)
    parts <- around_episode(parts, flagged)
  }
  count <- function(names) tabulate(match(names, parts$signals), length(parts$signals))
  worst <- parts$signals[order(-count(parts$variable[parts$anomaly]), -count(parts$shifted))]
  shown <- variables_to_plot(variables %||% utils::head(worst, 8), parts$signals, 8)
  panels <- short_labels(c(shown, paste0("score (alarm above ", parts$limit, ")")), 60)
  panels <- factor(panels, panels)
  episodes <- find_episodes(parts, gap)$rows
  lines <- signal_lines(parts, shown, panels)
  ggplot2::ggplot(lines, ggplot2::aes(.data$time)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$low, ymax = .data$high, group = .data$line),
      fill = plot_colours[["main"]], alpha = 0.13, na.rm = TRUE
    ) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$from, xmax = .data$to, fill = .data$role),
      episode_shades(parts, episodes, shown, panels),
      ymin = -Inf, ymax = Inf, alpha = 0.3, inherit.aes = FALSE
    ) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$value, group = .data$line),
      colour = plot_colours[["main"]], linewidth = 0.3, na.rm = TRUE
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$value), lines[lines$is_alone, ], colour = plot_colours[["main"]],
      size = 0.3
    ) +
    ggplot2::geom_rug(data = lines[lines$shifted, ], colour = "#E69F00") +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    ggplot2::scale_fill_manual(values = plot_colours, guide = "none") +
    ggplot2::scale_y_continuous(n.breaks = if (length(shown) > 4) 3 else 5) +
    ggplot2::labs(
      title = paste0(
        if (is.null(episode)) {
          count_of(length(episodes), "episode")
        } else {
          paste("Around episode", episode)
        },
        ", red where a signal is blamed"
      ),
      subtitle = paste0(
        "The band is what was expected", if (any(lines$shifted)) "; orange marks a shifted signal"
      ),
      caption = shown_of(shown, parts$signals), y = NULL,
      x = if (is.numeric(parts$time)) "Row or time"
    ) +
    plot_theme() +
    ggplot2::theme(strip.text = ggplot2::element_text(hjust = 0, margin = ggplot2::margin(1, 1, 1)))
}

# One episode is drawn with its own length before and after it, but at least so many rows.
least_rows_around <- 50

# The `parts` of the rows around the `flagged` ones, in the same line.
around_episode <- function(parts, flagged) {
  margin <- max(diff(range(flagged)), least_rows_around)
  rows <- max(min(flagged) - margin, 1):min(max(flagged) + margin, length(parts$score))
  if (!is.null(parts$line)) rows <- rows[parts$line[rows] == parts$line[flagged[1]]]
  by_row <- c("score", "variable", "anomaly", "episode", "shifted", "time", "x", "line")
  by_row <- intersect(by_row, names(parts))
  parts[by_row] <- take_rows(parts[by_row], rows)
  parts$trace <- take_rows(parts$trace, rows)
  parts
}

signal_lines <- function(parts, shown, panels) {
  trace <- parts$trace
  line <- function(values, middle, half_width, shifted, panel) {
    values[!is_usable(values)] <- NA
    rows <- extremes(values, 1500)
    # No line reaches a laboratory's value between two gaps.
    is_gap <- is.na(values[rows])
    is_alone <- !is_gap & c(TRUE, utils::head(is_gap, -1)) & c(is_gap[-1], TRUE)
    half_width[!is.finite(half_width)] <- NA
    low <- middle - half_width
    high <- middle + half_width
    data.frame(
      time = parts$time[rows], value = within_axis(values, c(low, high))[rows], low = low[rows],
      high = high[rows], shifted = shifted[rows] %in% TRUE, panel = panel,
      line = parts$line[rows] %||% 1, is_alone = is_alone
    )
  }
  none <- rep(NA, length(parts$score))
  signal <- function(j, panel) {
    shifted <- (parts$shifted %||% none) == parts$signals[j]
    line(parts$x[, j], trace$usual[, j], trace$half_width[, j], shifted, panel)
  }
  # The score's band runs from 0 to its limit. Scores are cut off at 5, so that the band stays
  # visible.
  half <- rep(parts$limit / 2, length(none))
  do.call(rbind, c(
    Map(signal, match(shown, parts$signals), panels[seq_along(shown)]),
    list(line(pmin(parts$score, 5), half, half, none, panels[length(panels)]))
  ))
}

episode_shades <- function(parts, episodes, shown, panels) {
  n <- length(parts$score)
  # A single row is widened until it can be seen.
  margin <- max(1, n %/% 600)
  shades <- expand.grid(episode = seq_along(episodes), panel = panels)
  shades$from <- parts$time[pmax(vapply(episodes, min, 0L) - margin, 1)][shades$episode]
  shades$to <- parts$time[pmin(vapply(episodes, max, 0L) + margin, n)][shades$episode]
  # The last panel is the score's, in which every episode is red.
  is_blamed <- vapply(
    episodes, function(i) c(shown %in% blamed(parts$variable[i]), TRUE), !is.na(panels)
  )
  shades$role <- ifelse(c(t(is_blamed)), "accent", "muted")
  shades
}

#' @rdname plot.selfx_anomalies
#' @export
tidy.selfx_anomalies <- function(x, ...) {
  anomaly.episodes(x, ...)
}

#' @rdname plot.selfx_anomalies
#' @export
summary.selfx_anomalies <- function(object, ...) {
  # Some of a result's columns are a plain table.
  if (is.null(attempt(anomaly_parts(object)))) {
    return(NextMethod())
  }
  parts <- ordered_parts(object)
  structure(class = "summary.selfx_anomalies", list(
    rows = length(parts$score), flagged = sum(parts$anomaly),
    episodes = anomaly.episodes(object, ...), shifted = sort(table(parts$shifted), TRUE),
    shifted_now = stats::na.omit(utils::tail(parts$shifted, 1)),
    batches = if (!is.null(parts$read)) anomaly.batches(object)
  ))
}

#' @export
print.summary.selfx_anomalies <- function(x, ...) {
  if (!is.null(x$batches)) {
    flagged <- x$batches[x$batches$anomaly, names(x$batches) != "anomaly"]
    say(
      "Flagged ", format_count(nrow(flagged)), " of ",
      count_of(nrow(x$batches), "batch", "batches"), "."
    )
    flagged$first <- format(flagged$first)
    if (nrow(flagged) > 0) {
      print_table(
        Filter(function(column) !all(is.na(column)), flagged[order(-flagged$score), ]), 20
      )
    }
    return(invisible(x))
  }
  say(
    "Flagged ", format_count(x$flagged), " of ", count_of(x$rows, "row"), ", in ",
    count_of(nrow(x$episodes), "episode"), "."
  )
  if (length(x$shifted) > 0) {
    say("These signals were shifted from the reference: ", counts_by_name(c(x$shifted)), ".")
  }
  if (length(x$shifted_now) > 0) {
    say(
      quote_names(x$shifted_now), " is still shifted. If the change is intended, accept it with ",
      "update(detector, rows, normal = TRUE)."
    )
  }
  if (nrow(x$episodes) > 0) {
    worst <- x$episodes[order(-x$episodes$duration * x$episodes$peak), ]
    worst$start <- format(worst$start)
    say("The worst episodes come first:")
    print_table(worst[c("episode", "start", "duration", "variables", "detector", "depth")], 10)
  }
  invisible(x)
}
