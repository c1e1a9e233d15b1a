# An export that stays in a database or in Arrow's files. The engine hands it over in windows of
# time, once for its digest. They are aligned on the way by what the first one shows, and must be
# read again only if the whole digest shows more.

is_remote <- function(data) {
  inherits(data, c("tbl_lazy", "Dataset", "ArrowTabular", "arrow_dplyr_query"))
}

# A window has at most about so many cells.
window_cells <- function() {
  check_number(getOption("selfX.window_cells", 1.2e7), "selfX.window_cells", 10)
}

# The spelling of a remote table's times is learned from so many of its first rows.
remote_start_rows <- 1e4

# `labels` are columns with few different texts.
collected <- function(query, label, labels = NULL) {
  rlang::check_installed("dplyr", "to read a database or an Arrow data set.")
  query <- dplyr::ungroup(query)
  if (length(labels) > 0 && !inherits(query, "tbl_lazy")) {
    # Arrow hands over a factor several times as fast as its text.
    query <- dplyr::compute(query)
    for (name in labels) query[[name]] <- arrow::call_function("dictionary_encode", query[[name]])
  }
  as_table(as.data.frame(dplyr::collect(query)), label)
}

# The first rows of a remote table. Dates in text that do not start with the year need all rows to
# show their order, and can be read only at once.
start_of_remote <- function(data, label, request) {
  start <- collected(utils::head(data, remote_start_rows), label)
  x <- take_column(start, request$time[1], label)
  if (!is_text(x) || is_time_text(x, year_first_dates) || nrow(start) < remote_start_rows) {
    return(start)
  }
  rows <- extent_of(dplyr::ungroup(data), request$time[1])$rows
  if (rows > window_cells() / ncol(start)) abort_unsorted_times(request$time[1])
  collected(data, label)
}

# The `export` whose engine gives only the wanted tags, and the period with a margin for its zone.
with_engine_filters <- function(export, request) {
  query <- dplyr::ungroup(export$remote)
  if (!is.null(request$tags) && export$is_long) {
    columns <- take_columns(export$table, request$tag)
    is_among <- Map(names(columns), columns, f = function(name, x) {
      tags <- if (is.numeric(x)) declared_numbers(request$tags) else request$tags
      if (length(tags) > 0) rlang::expr(!!rlang::sym(name) %in% !!tags) else FALSE
    })
    query <- dplyr::filter(query, !!Reduce(function(a, b) rlang::expr(!!a | !!b), is_among))
  } else if (!is.null(request$tags)) {
    names <- names(export$table)
    is_needed <- names %in% c(unlist(request[c("time", "tag", "tags", "quality")])) |
      has_word(paste0(quality_words, "|", line_words), names) | vapply(export$table, is_text, TRUE)
    query <- dplyr::select(query, !!!rlang::syms(names[is_needed]))
  }
  scale <- time_scale(export, request)
  if (!is.null(scale)) {
    margin <- if (is.null(request$zone)) 1 else 2 * day_seconds
    query <- between_times(query, request$time[1], scale, request$period + c(-1, 1) * margin)
  }
  replace(export, "remote", list(query))
}

# How the first column of times maps to seconds `from` its values and back `to` a value that the
# engine can compare it with. It is NULL if the column does not sort in the order of time.
time_scale <- function(export, request) {
  x <- take_column(export$table, request$time[1])
  spelling <- export$clock$spelling
  date <- spelling$date %||% spelling$format
  as_date <- function(seconds) .Date(seconds %/% day_seconds)
  if (inherits(x, "POSIXct")) {
    list(from = as.double, to = function(seconds) .POSIXct(floor(seconds), "UTC"))
  } else if (inherits(x, "Date")) {
    list(from = function(x) day_seconds * as.double(x), to = as_date)
  } else if (is.numeric(x) && is.null(date)) {
    origin <- spelling$origin %||% 0
    unit <- spelling$unit %||% 1
    list(from = function(x) origin + unit * as.double(x), to = function(seconds) {
      (seconds - origin) / unit
    })
  } else if (isTRUE(matches("^%Y.?%m.?%d", date)) && !is.factor(x)) {
    day <- replace_all("(%d).*", "\\1", date)
    list(
      from = function(x) day_seconds * as.double(as.Date(format(x, scientific = FALSE), day)),
      to = function(seconds) {
        if (is.numeric(x)) {
          as.double(format(.POSIXct(seconds - seconds %% day_seconds, "UTC"), date))
        } else {
          format(as_date(seconds), day)
        }
      }
    )
  }
}

# The rows from the first of the `ends` up to the second. An infinite end is no limit.
between_times <- function(query, name, scale, ends) {
  column <- rlang::sym(name)
  if (is.finite(ends[1])) query <- dplyr::filter(query, !!column >= !!scale$to(ends[1]))
  if (is.finite(ends[2])) query <- dplyr::filter(query, !!column < !!scale$to(ends[2]))
  query
}

# The number of `rows` of a query, and of `untimed` ones; and its `first` and `last` time as they
# are.
extent_of <- function(query, name) {
  column <- rlang::sym(name)
  extent <- collected(label = "data", dplyr::summarise(
    query, rows = !!quote(n()), untimed = sum(as.integer(is.na(!!column)), na.rm = TRUE),
    first = min(!!column, na.rm = TRUE), last = max(!!column, na.rm = TRUE)
  ))
  replace(extent, 1:2, lapply(extent[1:2], function(count) max(as.double(count), 0, na.rm = TRUE)))
}

# The times at which to cut the rows between two `ends` into windows of at most `most` rows.
window_cuts <- function(query, name, scale, most, ends = c(-Inf, Inf), extent = NULL) {
  extent <- extent %||% extent_of(between_times(query, name, scale, ends), name)
  if (extent$rows - extent$untimed <= most) {
    return(numeric())
  }
  span <- scale$from(c(extent$first, extent$last))
  if (anyNA(span)) abort_unsorted_times(name)
  # Windows are cut a little short, so that few have to be cut again.
  count <- ceiling(1.15 * extent$rows / most)
  cuts <- unique(scale$from(scale$to(span[1] + diff(span) * seq_len(count - 1) / count)))
  cuts <- cuts[cuts > span[1] & cuts > ends[1] & cuts < ends[2]]
  if (length(cuts) == 0) {
    return(numeric())
  }
  within <- Map(c(ends[1], cuts), c(cuts, ends[2]), f = function(from, to) {
    window_cuts(query, name, scale, most, c(from, to))
  })
  sort(c(cuts, unlist(within)))
}

abort_unsorted_times <- function(name) {
  abort_selfx(
    "time", "`data` is too large to be read at once, and the text in ", quote_names(name), " does ",
    "not sort in the order of time. Let the engine make it a timestamp first, with mutate()."
  )
}

# The `export` with the `cuts` between its windows, its number of `rows` and of `untimed` ones, and
# the `ends` of its first column of times. One that fits into a window is an export in memory from
# here on.
with_windows <- function(export, request) {
  export <- with_engine_filters(export, request)
  name <- request$time[1]
  extent <- extent_of(export$remote, name)
  most <- window_cells() / ncol(export$table)
  if (extent$rows <= most) {
    table <- collected(export$remote, export$label)
    return(new_export(table, export$label, export$format, request, export$repairs))
  }
  scale <- time_scale(export, request)
  if (is.null(scale)) abort_unsorted_times(name)
  cuts <- window_cuts(export$remote, name, scale, most, extent = extent)
  ends <- stats::setNames(list(c(extent$first, extent$last)), name)
  replace(
    export, c("cuts", "rows", "untimed", "ends"), list(cuts, extent$rows, extent$untimed, ends)
  )
}

# Calls `step(state, window, is_last)` on each window in turn, and returns the last state.
fold_windows <- function(export, request, step, state, progress) {
  ends <- c(-Inf, export$cuts, Inf)
  count <- length(ends) - 1
  scale <- time_scale(export, request)
  labels <- intersect(request$tag, names(Filter(is.character, export$table)))
  show <- new_progress(progress, environment())
  for (k in seq_len(count)) {
    query <- between_times(export$remote, request$time[1], scale, ends[k + 0:1])
    table <- collected(query, export$label, labels)
    clock <- read_time_columns(take_columns(table, request$time), export$clock$spelling)
    state <- step(state, new_window(table, clock, export, request), k == count)
    table <- clock <- NULL
    show(k, count)
  }
  state
}

# The `export` with the same `digest` as digest_of_window() gives for the whole table, but without
# its `rows`. `guess_from(digest)` may give a `plan` and a `step` to align the windows by. The
# export then has that plan and its last `state` as its `guess`.
with_remote_digest <- function(export, request, guess_from) {
  step <- function(state, window, is_last) {
    is_first <- is.null(state$digest)
    state$count <- state$count + sum(!is.na(window$times))
    state$digest <- joined_digest(
      state$digest, window, export, request, state$count, is_first || is_last
    )
    if (is_first) state$guess <- guess_from(state$digest)
    if (!is.null(state$guess)) {
      aligned <- attempt(state$guess$step(state$guess$state, list(window), is_last))
      state$guess <- if (!is.null(aligned)) replace(state$guess, "state", list(aligned))
    }
    state
  }
  state <- fold_windows(export, request, step, list(count = 0), "Reading the export")
  replace(export, c("digest", "guess"), list(state$digest, state$guess))
}

# The `digest` so far with that of one more `window`, of `count` readings in all. It is condensed
# once in a while, and if it `is_needed`.
joined_digest <- function(digest, window, export, request, count, is_needed) {
  window <- take_window(window, rows_of_digest(window, export, request, count))
  joined <- list(
    table = joined_tables(digest$table, window$table), times = c(digest$times, window$times),
    condensed = digest$condensed
  )
  if (export$is_long) {
    # The tags keep the order in which the engine first gave them.
    all <- combinations_of(joined_tables(digest$tags$labels, window$tags$labels))
    of_window <- utils::tail(all$places, length(window$tags$labels[[1]]))
    places <- c(all$places[digest$tags$places], of_window[window$tags$places])
    joined$tags <- list(labels = all$labels, places = places)
  }
  if (is_needed || length(joined$times) > 2 * max(joined$condensed, digest_rows)) {
    rows <- rows_of_digest(joined, export, request, count)
    joined <- take_window(joined, rows[order(joined$times[rows])])
    joined$condensed <- length(rows)
  }
  joined
}

joined_tables <- function(first, second) {
  if (is.null(first)) second else list2DF(Map(c, first, second))
}
