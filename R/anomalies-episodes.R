#' List and plot anomalous events
#'
#' Joins flagged rows into episodes. `plot()` draws the signals and the score with the episodes
#' shaded: in red for the signals that were blamed, and in grey for the others.
#'
#' @param result,x,object A result of [unsupervised.anomalies.detection.owa()], or of `predict()` on
#'   an [anomaly.detector()].
#' @param time Each row's time, such as `data$time`. Without it, rows are counted.
#' @param gap Flagged rows with at most this many normal rows between them are one episode.
#' @return A data frame with a row for each episode: its `start`, its `end`, its `duration` in rows,
#'   the `peak` score, the `variables` blamed (most often first) and the `detector` that voted
#'   highest.
#' @export
#' @examples
#' sensors <- c("feed", "steam", "temperature", "pressure", "vibration")
#' result <- unsupervised.anomalies.detection.owa(plant, sensors, reference = 1:800)
#' anomaly.episodes(result, time = plant$time)
#' plot(result, time = plant$time)
anomaly.episodes <- function(result, time = NULL, gap = 5) {
  check_given("result")
  parts <- anomaly_parts(result)
  time <- episode_times(time, nrow(result))
  rows <- episode_rows(parts$anomaly, gap)
  over <- function(f, type) vapply(rows, f, type, USE.NAMES = FALSE)
  first <- over(min, 0L)
  last <- over(max, 0L)
  data.frame(
    start = time[first], end = time[last], duration = last - first + 1L,
    peak = over(function(i) max(parts$score[i]), 0),
    variables = over(function(i) toString(blamed(parts$variable[i])), ""),
    detector = over(function(i) names(which.max(vapply(parts$votes, function(v) sum(v[i]), 0))), "")
  )
}

# Our columns come after the signals, so the last with a name is ours even if a signal shares it.
anomaly_parts <- function(result) {
  find <- function(name) utils::tail(grep(paste0("^", name, "([.][0-9]+)?$"), names(result)), 1)
  at <- lapply(c(score = "score", variable = "variable", anomaly = "anomaly"), find)
  if (!is.data.frame(result) || any(lengths(at) == 0) || at$score < 4) {
    abort_argument("result", "a whole result of anomaly detection", result)
  }
  paper <- startsWith(names(result)[at$score - 1], "vote_change")
  votes <- if (paper) c("outlier", "change") else calibrated_votes
  first_vote <- at$score - length(votes)
  c(lapply(at, function(j) result[[j]]), list(
    votes = stats::setNames(.subset(result, first_vote + seq_along(votes) - 1), votes),
    signals = names(result)[seq_len(first_vote - 1)], limit = if (paper) 0.5 else 1
  ))
}

episode_times <- function(time, n) {
  if (inherits(time, "POSIXlt")) time <- as.POSIXct(time)
  if (!is.null(time) && (!is.atomic(time) || length(time) != n)) {
    abort_argument("time", paste("one value for each of the", count_of(n, "row")), time)
  }
  time %||% seq_len(n)
}

# The flagged rows of each episode.
episode_rows <- function(anomaly, gap) {
  flagged <- which(anomaly)
  split(flagged, cumsum(diff(c(-Inf, flagged)) > check_number(gap, "gap", 0, whole = TRUE) + 1))
}

# The variables with a tenth or more of the blame, most first.
blamed <- function(variable) {
  names <- unique(variable[!is.na(variable)])
  counts <- tabulate(match(variable, names), length(names))
  names[order(-counts)][sort(counts, decreasing = TRUE) >= min(max(counts, 0), sum(counts) / 10)]
}

#' @rdname anomaly.episodes
#' @param variables The signals to draw. The default is the eight most blamed.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @export
plot.selfx_anomalies <- function(x, ...) {
  draw(x, ...)
}

#' @rdname anomaly.episodes
#' @export
autoplot.selfx_anomalies <- function(object, time = NULL, gap = 5, variables = NULL, ...) {
  parts <- anomaly_parts(object)
  time <- episode_times(time, nrow(object))
  if (is.character(time) || is.factor(time)) time <- parse_times(time, "time")
  blame <- tabulate(match(parts$variable[parts$anomaly], parts$signals), length(parts$signals))
  worst <- parts$signals[sort(utils::head(order(-blame), 8))]
  shown <- variables_to_plot(variables %||% worst, parts$signals, 8)
  panels <- short_labels(c(shown, paste0("score (alarm above ", parts$limit, ")")), 60)
  series <- c(
    lapply(.subset(object, match(shown, names(object))), column_numbers, name = ""),
    list(pmin(parts$score, 5))
  )
  lines <- do.call(rbind, unname(Map(function(values, panel) {
    rows <- extremes(values, 1500)
    data.frame(time = time[rows], value = values[rows], panel = factor(panel, panels))
  }, series, panels)))
  lines$value[!is.finite(lines$value)] <- NA

  episodes <- episode_rows(parts$anomaly, gap)
  # A single row is widened until it can be seen.
  margin <- max(1, nrow(object) %/% 600)
  shades <- expand.grid(episode = seq_along(episodes), panel = factor(panels, panels))
  shades$from <- time[pmax(vapply(episodes, min, 0L) - margin, 1)][shades$episode]
  shades$to <- time[pmin(vapply(episodes, max, 0L) + margin, nrow(object))][shades$episode]
  guilty <- vapply(
    episodes, function(i) c(shown %in% blamed(parts$variable[i]), TRUE), !is.na(panels)
  )
  shades$role <- c("muted", "accent")[1 + c(t(guilty))]

  ggplot2::ggplot(lines) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$from, xmax = .data$to, fill = .data$role), shades,
      ymin = -Inf, ymax = Inf, alpha = 0.3
    ) +
    ggplot2::geom_line(
      ggplot2::aes(.data$time, .data$value),
      colour = plot_colours[["main"]], linewidth = 0.3, na.rm = TRUE
    ) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    ggplot2::scale_fill_manual(values = plot_colours, guide = "none") +
    ggplot2::scale_y_continuous(n.breaks = 3) +
    ggplot2::labs(
      title = paste0(count_of(length(episodes), "episode"), ", red where a signal is blamed"),
      caption = shown_of(shown, parts$signals), x = if (is.numeric(time)) "Row or time", y = NULL
    ) +
    plot_theme() +
    ggplot2::theme(strip.text = ggplot2::element_text(hjust = 0, margin = ggplot2::margin(0, 0, 1)))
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
