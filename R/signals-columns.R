# Runs core/src/signals/align over the windows of the exports, and says what came of it.

summaries <- c("last", "mean", "min", "max", "increase")

check_summary <- function(summary) {
  if (is.list(summary)) summary <- unlist(summary)
  if (!is.character(summary) || (length(summary) != 1 && !rlang::is_named(summary))) {
    abort_argument("summary", "one summary for all tags, or several that are named by tag", summary)
  }
  for (one in summary) check_choice(one, "summary", summaries)
  summary
}

# Each tag's summary. A name stands for all series that have it as a part of theirs.
summary_of_tags <- function(summary, tags) {
  is_label <- lengths(lapply(tags, `[[`, "labels")) > 0
  chosen <- stats::setNames(rep("last", length(tags)), names(tags))
  if (is.null(names(summary))) {
    chosen[!is_label] <- summary
  }
  wanted <- as_utf8(as.character(names(summary)))
  for (k in order(wanted %in% names(tags))) {
    is_named <- as_utf8(names(tags)) == wanted[k] |
      vapply(tags, function(tag) wanted[k] %in% tag$parts, TRUE)
    if (!any(is_named)) {
      abort_selfx(
        "column", "`summary` names ", quote_names(wanted[k]), ", and there is no such tag."
      )
    }
    if (all(is_label[is_named]) && summary[[k]] != "last") {
      abort_selfx(
        "argument", quote_names(wanted[k]), " holds labels, so its `summary` must be \"last\"."
      )
    }
    chosen[is_named & !is_label] <- summary[[k]]
  }
  is_no_total <- chosen == "increase" & pluck(tags, "movement", "") == "up and down"
  if (any(is_no_total)) {
    warn_selfx(
      "summary", "Only a totalizer has an \"increase\". ", quote_names(names(tags)[is_no_total]),
      " goes up and down, and so got its last reading."
    )
  }
  replace(chosen, is_no_total, "last")
}

# For all `tags`, their `columns` on the `grid` and their numbers of `conflicts`; and the number of
# readings of `bad` quality. The exports in memory are one window together.
align_exports <- function(exports, request, tags, summaries, grid) {
  is_remote <- !vapply(exports, function(export) is.null(export$remote), TRUE)
  groups <- c(if (!all(is_remote)) list(exports[!is_remote]), lapply(exports[is_remote], list))
  names <- lapply(groups, function(group) names(shared_tags(group)))
  check_export_columns(unlist(names))
  aligned <- Map(groups, names, f = function(group, names) {
    tags <- by_name(tags, names)
    summaries <- by_name(summaries, names)
    step <- window_aligner(group, request, tags, summaries, grid)
    export <- group[[1]]
    state <- if (is.null(export$remote)) {
      step(NULL, lapply(group, `[[`, "window"), TRUE)
    } else if (identical(export$guess$plan, alignment_plan(export, tags, summaries, grid))) {
      export$guess$state
    } else {
      each <- function(state, window, is_last) step(state, list(window), is_last)
      fold_windows(export, request, each, NULL, "Aligning")
    }
    pieces <- state$pieces
    c(
      state,
      list(columns = if (length(pieces) == 1) pieces[[1]] else do.call(Map, c(f = c, pieces)))
    )
  })
  all_of <- function(part) do.call(c, lapply(aligned, `[[`, part))
  order <- match(names(tags), unlist(names))
  columns <- Map(
    function(tag, values) with_labels(values, tag$labels), tags, all_of("columns")[order]
  )
  list(columns = columns, conflicts = all_of("conflicts")[order], bad = sum(all_of("bad")))
}

# All that decides how the windows of an `export` are aligned.
alignment_plan <- function(export, tags, summaries, grid) {
  layout <- export$layout
  list(
    lapply(layout$quality, function(column) list(sort(column$bad), column$about)),
    layout[c("splits", "spellings")], lapply(layout$series, `[`, c("column", "reader")),
    lapply(tags, function(tag) list(sort(tag$codes), tag$labels)), summaries, grid
  )
}

# The `plan` and the `step` by which a remote `export` would be aligned if the `digest` of its first
# window were that of all, or NULL.
guess_alignment <- function(export, request, digest) {
  guess <- function() {
    export <- with_layout(replace(export, "digest", list(digest)), request)
    tags <- shared_tags(list(export))
    summaries <- summary_of_tags(request$summary, tags)
    clock <- read_time_columns(export$ends, export$clock$spelling)
    period <- clock$numbers %||% clock_instants(clock, request$zone)
    period <- pmin(pmax(period, request$period[1]), request$period[2])
    # With a stray time, the grid would have more cells than there are readings.
    cells <- length(tags) * diff(period) / (request$every$step %||% NA)
    if (!isTRUE(cells <= export$rows)) {
      return(NULL)
    }
    grid <- new_grid(period, tags, period, request, export$clock$spelling)
    list(
      plan = alignment_plan(export, tags, summaries, grid),
      step = window_aligner(list(export), request, tags, summaries, grid)
    )
  }
  attempt(suppressWarnings(suppressMessages(guess())))
}

# A function that moves the `state`, which is NULL at first, past one window of each of the
# `exports`.
window_aligner <- function(exports, request, tags, summaries, grid) {
  wanted <- unname(Map(tags, summaries, f = function(tag, summary) {
    list(summary = summary, is_label = length(tag$labels) > 0, codes = tag$codes)
  }))
  function(state, windows, is_last) {
    read <- Map(read_window, windows, exports, MoreArgs = list(request = request, tags = tags))
    args <- list(
      sources = do.call(c, unname(lapply(read, `[[`, "sources"))),
      tags = if (is.null(state$progress)) wanted else Map(c, wanted, state$progress),
      grid = grid[c("times", "step", "slack")], is_last = is_last
    )
    columns <- rust("align", args, request$threads, "Aligning")$columns
    list(
      pieces = c(state$pieces, list(lapply(columns, `[[`, "values"))),
      progress = lapply(columns, function(column) list(progress = column$progress)),
      conflicts = (state$conflicts %||% 0) + pluck(columns, "conflicts", 0),
      bad = sum(state$bad, pluck(read, "bad", 0))
    )
  }
}

describe_aligned <- function(aligned, times, grid, zone, exports) {
  gaps <- vapply(aligned$columns, function(x) if (anyNA(x)) sum(is.na(x)) else 0L, 0L)
  ends <- format(times[c(1, length(times))], trim = TRUE)
  untimed <- sum(unlist(lapply(exports, function(export) {
    export$untimed %||% export$window$untimed
  })))
  marking <- unlist(lapply(exports, function(export) {
    names(Filter(function(column) length(column$bad) > 0, export$layout$quality))
  }))
  c(
    paste0(
      "Aligned ", count_of(length(gaps), "tag"), " on ", count_of(length(times), "row"),
      " in steps of ", grid$words, ", from ", ends[1], " to ", ends[2],
      if (!is.null(zone)) paste0(" (", zone, ")"), "."
    ),
    if (aligned$bad > 0) {
      paste0(
        "Left out ", count_of(aligned$bad, "reading"), " that ", quote_names(unique(marking)),
        " marks as bad."
      )
    },
    if (any(gaps > 0)) {
      paste0("Gaps, left as NA: ", counts_by_name(sort(gaps, TRUE)), ".")
    } else {
      "No tag has a gap."
    },
    if (untimed > 0) paste0("Left out ", count_of(untimed, "row"), " without a time.")
  )
}

# A few conflicts are corrections, or the hour that comes twice. Many show series that were not told
# apart.
tell_conflicts <- function(conflicts, tags, rows) {
  if (any(conflicts > 0)) {
    text <- paste0(
      "Averaged different readings at one time in ",
      counts_by_name(stats::setNames(conflicts, names(tags))),
      ". If the clocks went back, give `tz`. ",
      "If they are from several lines, name that column in `tag`."
    )
    times <- lengths(lapply(tags, `[[`, "times"))
    if (any(conflicts > pmax(repeated_share * pmax(times, rows), 2))) {
      warn_selfx("series", text)
    } else {
      note(text)
    }
  }
}
