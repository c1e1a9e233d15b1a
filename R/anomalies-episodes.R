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
#'   * the number of the `episode`, and any `batch`.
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
  upsets <- over(function(i) measure_upset(parts, trace, i), unmeasured_upset)
  rownames(upsets) <- names(unmeasured_upset)
  episodes <- data.frame(
    start = parts$time[first], end = parts$time[last], duration = last - first + 1L,
    peak = over(function(i) max(parts$score[i]), 0),
    variables = over(function(i) toString(blamed(parts$variable[i])), ""),
    detector = over(function(i) {
      names(which.max(vapply(parts$votes, function(v) sum(v[i]), 0)))
    }, ""),
    t(upsets), episode = episodes$numbers
  )
  if (!is.null(parts$read)) {
    episodes$batch <- take_column(result, parts$detector$batch$column)[parts$rows[first]]
  }
  # Those of lines side by side are put in the order of time.
  `row.names<-`(episodes[order(parts$from_input[first] %||% first), ], NULL)
}

# The `gap` by which a detector numbers its episodes (see core/src/anomaly/detector.rs).
episode_gap <- 5

# The flagged `rows` of each episode among ordered `parts`, and their `numbers`.
find_episodes <- function(parts, gap = episode_gap) {
  flagged <- which(parts$anomaly)
  is_first <- diff(c(-Inf, flagged)) > check_number(gap, "gap", 0, whole = TRUE) + 1
  numbers <- parts$episode[flagged]
  # The detector also ends an episode at a long gap in time or a change of mode.
  if (gap == episode_gap && !is.null(numbers)) {
    is_first <- is_first | diff(c(0, replace(numbers, is.na(numbers), 0))) != 0
  }
  if (!is.null(parts$read)) is_first <- is_first | diff(c(0, parts$line[flagged])) != 0
  list(
    rows = split(flagged, cumsum(is_first)),
    numbers = numbers[is_first] %||% seq_len(sum(is_first))
  )
}

# The variables with a tenth or more of the blame, most first. The first is always among them.
blamed <- function(variable) {
  names <- unique(variable[!is.na(variable)])
  counts <- tabulate(match(variable, names), length(names))
  least <- min(max(counts, 0), sum(counts) / 10)
  most_first <- order(-counts)
  names[most_first[counts[most_first] >= least]]
}

unmeasured_upset <- c(depth = NA_real_, lost = NA_real_, recovery = NA_real_, resilience = NA_real_)

# A recovery within so many rows counts as immediate.
quick_recovery_rows <- 5

# Those measures for the episode with these `flagged` rows, in its most blamed signal.
measure_upset <- function(parts, trace, flagged) {
  j <- match(blamed(parts$variable[flagged])[1], parts$signals)
  if (is.na(j)) {
    return(unmeasured_upset)
  }
  rows <- min(flagged):max(flagged)
  distance_from <- function(levels, rows) {
    distances <- abs(parts$x[rows, j] - levels[rows, j])
    replace(distances, !is_usable(distances), NA)
  }
  distances <- distance_from(trace$expected, rows)
  if (all(is.na(distances))) {
    return(unmeasured_upset)
  }
  deepest <- rows[which.max(distances)]
  depth <- max(distances, na.rm = TRUE)
  after <- max(rows) + 1
  recovery <- NA
  last_distance <- NULL
  goes_on <- after <= nrow(parts$x) && identical(parts$line[after], parts$line[after - 1])
  if (goes_on && !has_stayed_shifted(parts, j, rows)) {
    recovery <- row_of_return(rows, distances / trace$half_width[rows, j], deepest) - deepest
    last_distance <- distance_from(trace$usual, after)
  }
  performance <- pmin(1, trace$half_width[deepest, j] / c(depth, last_distance), na.rm = TRUE)
  c(
    depth = depth, lost = sum(distances, na.rm = TRUE), recovery = recovery,
    resilience = prod(performance) * min(1, quick_recovery_rows / recovery)
  )
}

# An alarm lingers for a few rows after its signal is back. So this is the first of an episode's
# `rows` within half of the limit once the signal has last been beyond it, or else the row after
# them.
row_of_return <- function(rows, share_of_limit, deepest) {
  beyond <- rows[which(share_of_limit > 1)]
  back <- if (length(beyond) > 0) rows[which(rows > max(beyond, deepest) & share_of_limit < 0.5)]
  if (length(back) > 0) back[1] else max(rows) + 1
}

# An alarm also ends when its level becomes normal. The signal `j` is then shifted in most of the
# next five rows, and was not before the episode's `rows`.
has_stayed_shifted <- function(parts, j, rows) {
  is_shifted <- function(rows) parts$shifted[rows] %in% parts$signals[j]
  isTRUE(mean(is_shifted(max(rows) + 1:5)) > 0.5 && !is_shifted(max(rows[1] - 1, 1)))
}

#' @rdname anomaly.episodes
#' @param episode The number of an episode. The default is the last.
#' @export
anomaly.explain <- function(result, episode = NULL, time = NULL) {
  check_given("result")
  parts <- ordered_parts(result, time)
  flagged <- rows_of_episode(parts, episode)
  explain_rows(parts, trace_of(parts), flagged)
}

# The flagged rows of the `episode` that a user names, which by default is the last.
rows_of_episode <- function(parts, episode, gap = episode_gap) {
  episodes <- find_episodes(parts, gap)
  numbers <- unique(stats::na.omit(episodes$numbers))
  if (length(numbers) == 0) abort_selfx("data", "The result has no episode to explain.")
  episode <- episode %||% numbers[length(numbers)]
  if (!is.numeric(episode) || !isTRUE(episode %in% numbers)) {
    abort_argument("episode", paste("one of", enumerate(numbers, last = "or")), episode)
  }
  unlist(episodes$rows[episodes$numbers %in% episode], use.names = FALSE)
}

explain_rows <- function(parts, trace, flagged) {
  evidence <- trace$evidence[flagged, , drop = FALSE]
  evidence[is.na(evidence)] <- 0
  # Each row's blame goes to its signal. Any signal gets up to half as much again, which it reaches
  # at three times its limit. The fourth power leaves almost none to a signal within its limit.
  is_blamed <- outer(parts$variable[flagged], parts$signals, `==`)
  blame <- is_blamed + pmin(evidence, 3)^4 / (2 * 3^4)
  share <- colSums(blame, na.rm = TRUE) / sum(blame, na.rm = TRUE)
  is_out <- evidence > 1 | blame >= 1
  kinds <- c(names(parts$votes), "dead")
  kind <- vapply(seq_along(share), function(j) {
    counts <- tabulate(trace$kind[flagged[which(is_out[, j])], j], length(kinds))
    if (any(counts > 0)) kinds[which.max(counts)] else NA_character_
  }, "")
  rows <- min(flagged):max(flagged)
  means <- function(x) {
    x <- x[rows, , drop = FALSE]
    means <- unname(colMeans(replace(x, !is_usable(x), NA), na.rm = TRUE))
    replace(means, is.nan(means), NA)
  }
  first_out <- flagged[apply(is_out, 2, function(column) which(column)[1])]
  explained <- data.frame(
    variable = parts$signals, share = share, kind = kind, expected = means(trace$expected),
    actual = means(parts$x), first = parts$time[first_out]
  )
  explained <- explained[order(-share), ]
  row.names(explained) <- NULL
  explained
}
