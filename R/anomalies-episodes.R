#' List and explain anomalous events
#'
#' `anomaly.episodes()` joins flagged rows into episodes, and says how deep each went and how the
#' plant recovered. `anomaly.explain()` says which signals are to blame for one, and how.
#'
#' Where only a relation between signals is broken, blame goes to the signal whose fault would best
#' explain all that is seen. Of two signals that are tied only to each other, either may be at
#' fault. The results of one detector's calls may be joined with [rbind()] first.
#'
#' @param result A result of [unsupervised.anomalies.detection.owa()], or of `predict()` on an
#'   [anomaly.detector()].
#' @param time Each row's time, such as `data$time`. By default it is the detector's `time`, and
#'   without one rows are counted.
#' @param gap Flagged rows with at most this many normal rows between them are one episode. The
#'   result's own numbers are for the default.
#' @return `anomaly.episodes()` gives a data frame with a row for each episode:
#'   * its `start`, its `end`, its `duration` in rows, and the `peak` score;
#'   * the `variables` blamed, most often first, and the `detector` that voted highest;
#'   * for the first of them, in its own units, the `depth` of its furthest point from what was
#'     expected, and the area `lost` between the two, summed over rows;
#'   * the rows of `recovery` from that point until it was back, or `NA` if the alarm is still on or
#'     the signal stayed `shifted`;
#'   * `resilience`, from 0 to 1. After Francis and Bekera, "A metric and frameworks for resilience
#'     analysis of engineered and infrastructure systems", it multiplies the performance at the
#'     deepest point, that after the episode, and the speed of recovery. Performance is the signal's
#'     limit over its deviation, and speed is five rows over `recovery`; neither passes 1;
#'   * the number of the `episode`.
#'
#'   `anomaly.explain()` gives a row for each `variable`, most to blame first: its `share` of the
#'   blame; the `kind` of fault (`"spike"`, `"level"`, `"drift"`, `"noise"`, `"stuck"`, `"dead"` or
#'   `"relation"`); the `expected` and `actual` means over the episode; and the time at which it
#'   `first` left normal. A signal that stayed normal has no `kind` and no `first`.
#' @seealso [plot.selfx_anomalies()]
#' @export
#' @examples
#' sensors <- c("feed", "steam", "temperature", "pressure", "vibration")
#' result <- unsupervised.anomalies.detection.owa(plant, sensors, reference = 1:800, time = "time")
#' anomaly.episodes(result)
#' anomaly.explain(result, 2)
anomaly.episodes <- function(result, time = NULL, gap = 5) {
  check_given("result")
  parts <- ordered_parts(result, time)
  episodes <- find_episodes(parts, gap)
  over <- function(f, type) vapply(episodes$rows, f, type, USE.NAMES = FALSE)
  first <- over(min, 0L)
  last <- over(max, 0L)
  trace <- if (length(first) > 0) trace_of(parts)
  upsets <- over(function(i) measure_upset(parts, trace, i), numeric(4))
  data.frame(
    start = parts$time[first], end = parts$time[last], duration = last - first + 1L,
    peak = over(function(i) max(parts$score[i]), 0),
    variables = over(function(i) toString(blamed(parts$variable[i])), ""),
    detector = over(function(i) {
      names(which.max(vapply(parts$votes, function(v) sum(v[i]), 0)))
    }, ""),
    depth = upsets[1, ], lost = upsets[2, ], recovery = upsets[3, ], resilience = upsets[4, ],
    episode = episodes$numbers
  )
}

# The flagged `rows` of each episode among ordered `parts`, and their `numbers`.
find_episodes <- function(parts, gap = 5) {
  flagged <- which(parts$anomaly)
  apart <- diff(c(-Inf, flagged)) > check_number(gap, "gap", 0, whole = TRUE) + 1
  own <- parts$episode[flagged]
  if (gap == 5 && !is.null(own)) apart <- apart | diff(c(0, replace(own, is.na(own), 0))) != 0
  list(rows = split(flagged, cumsum(apart)), numbers = own[apart] %||% seq_len(sum(apart)))
}

# The variables with a tenth or more of the blame, most first.
blamed <- function(variable) {
  names <- unique(variable[!is.na(variable)])
  counts <- tabulate(match(variable, names), length(names))
  names[order(-counts)][sort(counts, decreasing = TRUE) >= min(max(counts, 0), sum(counts) / 10)]
}

# The depth, area, recovery and resilience of the episode with these `flagged` rows.
measure_upset <- function(parts, trace, flagged) {
  j <- match(blamed(parts$variable[flagged])[1], parts$signals)
  rows <- min(flagged):max(flagged)
  deviation <- function(rows, from) {
    off <- abs(parts$x[rows, j] - from[rows, j])
    replace(off, !is_usable(off), NA)
  }
  off <- deviation(rows, trace$expected)
  if (all(is.na(off))) {
    return(rep(NA_real_, 4))
  }
  deepest <- rows[which.max(off)]
  after <- max(rows) + 1
  depth <- max(off, na.rm = TRUE)
  # An alarm lingers for a few rows after its signal is back.
  excess <- off / trace$reach[rows, j]
  back <- c(rows[which(rows > max(rows[which(excess > 1)], deepest) & excess < 0.5)], after)
  back <- if (any(excess > 1, na.rm = TRUE)) back[1] else after
  # An alarm also ends when its level becomes the normal.
  has_stayed <- mean(parts$shifted[after + 0:4] %in% parts$signals[j]) > 0.5 &&
    !parts$shifted[max(rows[1] - 1, 1)] %in% parts$signals[j]
  recovery <- if (after <= nrow(parts$x) && !isTRUE(has_stayed)) back - deepest else NA
  left <- if (!is.na(recovery)) deviation(after, trace$usual)
  performance <- pmin(1, trace$reach[deepest, j] / c(depth, left), na.rm = TRUE)
  c(depth, sum(off, na.rm = TRUE), recovery, prod(performance) * min(1, 5 / recovery))
}

#' @rdname anomaly.episodes
#' @param episode The number of an episode. The default is the last.
#' @export
anomaly.explain <- function(result, episode = NULL, time = NULL) {
  check_given("result")
  parts <- ordered_parts(result, time)
  episodes <- find_episodes(parts)
  numbers <- unique(stats::na.omit(episodes$numbers))
  if (length(numbers) == 0) abort_selfx("data", "The result has no episode to explain.")
  episode <- episode %||% numbers[length(numbers)]
  if (!is.numeric(episode) || !isTRUE(episode %in% numbers)) {
    abort_argument("episode", paste("one of", enumerate(numbers, last = "or")), episode)
  }
  flagged <- unlist(episodes$rows[episodes$numbers %in% episode], use.names = FALSE)
  explain_rows(parts, trace_of(parts), flagged)
}

explain_rows <- function(parts, trace, flagged) {
  evidence <- trace$evidence[flagged, , drop = FALSE]
  evidence[is.na(evidence)] <- 0
  # Each row's blame goes to its signal, and a little to any other that is out too.
  blame <- outer(parts$variable[flagged], parts$signals, `==`) + pmin(evidence, 3)^4 / 162
  share <- colSums(blame, na.rm = TRUE) / sum(blame, na.rm = TRUE)
  out <- evidence > 1 | blame >= 1
  kinds <- c(names(parts$votes), "dead")
  kind <- vapply(seq_along(share), function(j) {
    counts <- tabulate(trace$kind[flagged[which(out[, j])], j], length(kinds))
    if (any(counts > 0)) kinds[which.max(counts)] else NA_character_
  }, "")
  rows <- min(flagged):max(flagged)
  means <- function(x) {
    x <- x[rows, , drop = FALSE]
    means <- unname(colMeans(replace(x, !is_usable(x), NA), na.rm = TRUE))
    replace(means, is.nan(means), NA)
  }
  explained <- data.frame(
    variable = parts$signals, share = share, kind = kind, expected = means(trace$expected),
    actual = means(parts$x), first = parts$time[flagged[apply(out, 2, match, x = TRUE)]]
  )
  `row.names<-`(explained[order(-share), ], NULL)
}
