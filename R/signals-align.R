#' From a historian's export to one row for each moment
#'
#' Puts the readings of many tags, each on its own clock, on one even grid of time, and adds
#' laboratory samples. The result is the table that [selfx()] and [anomaly.detector()] take.
#' [selfX-times] says how times are read.
#'
#' @section What a row holds:
#' A row uses only readings up to its time. Its `summary` is one of these:
#' * `"last"`: the latest reading.
#' * `"mean"`: the mean over the step that ends at the row's time, with each reading weighted by how
#'   long it held.
#' * `"min"`, `"max"`: the extremes of the readings that held in that step.
#' * `"increase"`: what a totalizer added in that step, across resets and rollovers.
#'
#' So the row at midnight has the mean of the day before. A summary is `NA` unless good readings
#' held for 98% of its step. Tags of labels are carried along as text, and always take `"last"`.
#'
#' How long a reading holds is judged from the tag's earlier readings. That of a tag which reports
#' regularly expires after 3.5 of its steps. A tag that reports on change holds, also after a ramp;
#' once it has 30 readings, for three times its longest silence. For `"last"`, a reading also holds
#' for one step of the grid. Status text such as `"Bad Input"` gives `NA` until the next reading. So
#' does a sentinel, and a reading of bad quality.
#'
#' Steps of four hours or more follow the wall clock, and months the calendar. A few stray times far
#' beyond all others do not stretch the grid. A laboratory value goes on the nearest row alone, and
#' samples on one row are averaged.
#'
#' @section Quality:
#' A column of quality codes is found by its name or its codes. These are known:
#'
#' | System | Good | Bad |
#' |---|---|---|
#' | OPC DA, Ignition | 192 to 255 | 0 to 63, and from 256 |
#' | OPC UA, PI | 0 | the top bit set, or negative |
#' | IP.21 | 0, 4 | 2 |
#' | AVEVA | 0, 133 | 1 |
#' | Text | `Good`, `OK` | `Bad`, `Failed` |
#' | Flags | `TRUE` in a column `Good` | `TRUE` in a column `Questionable` |
#'
#' Other codes, and those that do not show their system, get a warning: give `good`. In a wide
#' table, a column such as `flow_quality` is about the tag that it is named after.
#'
#' @section Lines that share their tags:
#' Readings that differ in a column of labels, and come at the same times or in turn, get a column
#' each, such as `flow.A` and `flow.B`. Where that is in doubt, a warning names the column: add it
#' to `tag`. Different numbers of one series at one time count as their mean.
#'
#' @section Exports larger than memory:
#' `data` may be a dbplyr table or an Arrow data set. The engine filters the period and the `tags`,
#' and hands over the rest in windows of 12 million cells, or the option `selfX.window_cells`. The
#' values are those that the same table gives in memory. Its times must sort in the engine, as
#' timestamps, numbers and year-first text do. Its findings have no row numbers.
#'
#' @param data A table, or a list of tables. Each is wide, with a column for each tag, or long, with
#'   the columns `tag` and `value`. Rows may be in any order.
#' @param time The name of the column of times, or the names of a date and a time of day.
#' @param every The grid's step, as in `"5 min"` or `"1 month"`. The default is the usual step of
#'   the readings.
#' @param tag,value The names of those columns in a long table. `tag` may name several, such as a
#'   line and a tag. Without `value`, it names the columns that tell apart the lines of a wide
#'   table.
#' @param lab A table of samples, wide or long, with the same `time` columns.
#' @param format As for [strptime()]. It is needed where a date could be read in two ways.
#' @param tz The plant's time zone. The default is that of the date-times, or else your own.
#' @inheritParams modeling.owa
#' @inheritParams data.audit
#' @param summary One summary for all tags of numbers, or several that are named by tag, as in
#'   `c(flow = "mean", meter = "increase")`. The other tags then take `"last"`.
#' @param start A time on the grid, or a time of day such as `"06:00"` for shifts.
#' @param quality,good The name of the column of quality codes, and the codes that are good.
#' @param origin Day 0 of a spreadsheet's serial dates: `"1899-12-30"`, or `"1904-01-01"` for a
#'   workbook that counts from 1904.
#' @param from,to The first and the last time to read. A date stands for its first moment.
#' @param tags The tags to read. The default is all.
#' @return A data frame with the column `time`, and a column for each tag and laboratory value.
#'   Its attribute `audit` has the findings, and for several tables says in which `table` each lies.
#'   For a long table, `na` may be named by tags.
#' @export
#' @examples
#' export <- data.frame(
#'   stamp = paste("2024-03-01", c("08:00", "08:01", "08:02", "08:03", "08:00", "08:02")),
#'   tag = rep(c("flow", "valve"), c(4, 2)),
#'   value = c("7.1", "7.3", "Bad Input", "7.2", "open", "shut")
#' )
#' samples <- data.frame(stamp = "2024-03-01 08:01:10", purity = 98.2)
#' signals.align(export, "stamp", tag = "tag", value = "value", lab = samples)
#'
#' # The means of shifts that begin at 06:00
#' shifts <- signals.align(plant, "time", "8 hours", summary = "mean", start = "06:00")
#' head(shifts[1:4])
signals.align <- function(data, time, every = NULL, tag = NULL, value = NULL, lab = NULL,
                          format = NULL, tz = NULL, threads = NULL, repairs = "auto", na = NULL,
                          summary = "last", start = NULL, quality = NULL, good = NULL,
                          origin = NULL, from = NULL, to = NULL, tags = NULL) {
  check_given(c("data", "time"))
  request <- new_align_request(
    time, every, tag, value, format, tz, threads, summary, start, quality, good, origin, tags
  )
  exports <- open_exports(data, lab, request, repairs, na)
  request$zone <- export_zone(exports, tz)
  spelling <- exports[[1]]$clock$spelling
  request$period <- c(
    check_moment(from, "from", request, spelling) %||% -Inf,
    check_moment(to, "to", request, spelling) %||% Inf
  )
  exports <- lapply(exports, with_digest, request)
  is_lab <- pluck(exports, "label", "") == "lab"
  has_rows <- vapply(exports, function(export) length(export$digest$times) > 0, TRUE)
  if (!any(has_rows & !is_lab)) abort_no_readings(request)
  exports <- said_once(lapply(exports[has_rows], with_layout, request))
  if (any(is_lab & !has_rows)) {
    warn_selfx("lab", "No sample of `lab` lies within the times of `data`.")
  }
  is_lab <- is_lab[has_rows]
  series <- shared_tags(exports[!is_lab])
  check_names_are_used(request, na, exports)
  summaries <- summary_of_tags(request$summary, series)

  sample <- as.double(unlist(lapply(exports[!is_lab], times_of_readings)))
  if (length(series) == 0 || length(sample) == 0) abort_no_readings(request)
  period <- range(sample)
  if (exports[[1]]$repairs$mode != "none") {
    period <- rust("period_without_strays", list(times = sample))$ends
  }
  grid <- new_grid(period, series, sample, request, spelling)
  audit <- audit_of_exports(exports, request, period)
  tell_export_findings(audit, exports, summaries)
  placed <- if (any(is_lab)) place_samples(exports[[which(is_lab)]], request, grid)
  check_export_columns(c("time", names(series), names(placed$columns)))
  aligned <- align_exports(exports[!is_lab], request, series, summaries, grid)

  times <- as_grid_times(grid$times[-1], request$zone)
  note(paste(
    c(describe_aligned(aligned, times, grid, request$zone, exports), placed$text), collapse = " "
  ))
  tell_conflicts(aligned$conflicts, series, length(times))
  with_audit(
    list2DF(c(list(time = times), aligned$columns, placed$columns)), as_export_audit(audit, exports)
  )
}

abort_no_readings <- function(request) {
  abort_selfx(
    "data", "`data` holds no reading with a time",
    if (any(is.finite(request$period))) " between `from` and `to`",
    if (!is.null(request$tags)) " for these `tags`", "."
  )
}

# The checked arguments. signals.align() settles the `zone`, which is NULL if the times are plain
# numbers, and adds the `period` to read.
new_align_request <- function(time, every, tag, value, format, tz, threads, summary, start, quality,
                              good, origin, tags) {
  time <- check_names(time, "time")
  if (length(time) > 2) abort_argument("time", "one column, or a date and a time of day", time)
  if (is.null(tag) && !is.null(value)) {
    abort_selfx("argument", "`value` needs the column `tag` too.")
  }
  if (!is.null(good) && (!is.atomic(good) || length(good) == 0)) {
    abort_argument("good", "some codes", good)
  }
  check_format_and_zone(format, tz, time)
  if (!is.null(origin) && (length(origin) != 1 || is.numeric(origin) || is.na(origin))) {
    abort_argument("origin", "one date, such as \"1904-01-01\"", origin)
  }
  names_or_null <- function(x, name, ...) if (!is.null(x)) check_names(x, name, ...)
  list(
    time = time, every = check_every(every), tag = names_or_null(tag, "tag"),
    value = names_or_null(value, "value", TRUE), format = format, zone = tz %||% session_zone(),
    threads = resolve_threads(threads), summary = check_summary(summary), start = start,
    quality = names_or_null(quality, "quality", TRUE), good = good,
    tags = names_or_null(tags, "tags"),
    origin = if (!is.null(origin)) wall_clock(origin, "origin", NULL)
  )
}

# An export (see signals-export.R) for each table of `data`, and last for any `lab`.
open_exports <- function(data, lab, request, repairs, na) {
  if (is.data.frame(data) || is_remote(data) || !is.list(data)) data <- list(data)
  if (length(data) == 0) abort_argument("data", "a table or a list of tables", data)
  names(data) <- if (length(data) == 1) "data" else paste0("data[[", seq_along(data), "]]")
  if (!is.null(lab)) data$lab <- if (is_remote(lab)) collected(lab, "lab") else lab
  remote <- Filter(is_remote, data)
  if (length(remote) > 0 && is.data.frame(repairs)) {
    abort_selfx(
      "audit", "The rows of a database have no numbers, so `repairs` cannot be an audit. Use `na`."
    )
  }
  tables <- Map(data, names(data), f = function(table, label) {
    if (is_remote(table)) start_of_remote(table, label, request) else as_table(table, label)
  })
  wanted <- c(request$tag, request$value)
  if (!any(vapply(tables, has_columns, TRUE, wanted))) find_columns(tables[[1]], wanted)
  # An audit of several tables has a column that says which one each finding is about.
  first <- if (is.null(if (is.data.frame(repairs)) repairs[["table"]])) tables[[1]]
  repairs <- new_repairs(repairs, na, first, names = NULL)
  formats <- formats_of_tables(tables, request)
  unname(Map(tables, names(tables), formats, f = function(table, label, format) {
    of_table <- repairs_of_table(repairs, label, table, label == names(tables)[1])
    new_export(table, label, format, request, of_table, remote[[label]])
  }))
}

# The `format` is for all `tables`. But where it is for some, others may have their times year
# first, or as numbers.
formats_of_tables <- function(tables, request) {
  needs_none <- vapply(tables, FUN.VALUE = TRUE, function(table) {
    x <- if (has_columns(table, request$time)) take_column(table, request$time[1])
    !is_text(x) || is_time_text(x, year_first_dates)
  })
  lapply(needs_none & !all(needs_none), function(is_spared) if (!is_spared) request$format)
}

with_digest <- function(export, request) {
  if (!is.null(export$remote)) export <- with_windows(export, request)
  if (!is.null(export$remote)) {
    return(with_remote_digest(export, request, function(digest) {
      guess_alignment(export, request, digest)
    }))
  }
  if (!is.null(request$zone)) {
    export$clock <- with_summer_time_checked(export$clock, request$time[1], request$zone)
  }
  export$window <- new_window(export$table, export$clock, export, request)
  export$digest <- digest_of_window(export$window, export, request)
  export
}

# NULL if the times are plain numbers.
export_zone <- function(exports, tz) {
  clocks <- lapply(exports, `[[`, "clock")
  plain <- lengths(lapply(clocks, `[[`, "seconds")) == 0 &
    lengths(lapply(clocks, `[[`, "numbers")) > 0
  if (all(plain)) {
    return(NULL)
  }
  if (any(plain)) abort_selfx("time", "Some tables have dates as their `time`, and others numbers.")
  zones <- unlist(lapply(clocks, `[[`, "zone"))
  on_walls <- !all(unlist(lapply(clocks, `[[`, "is_instant")))
  if (on_walls && "UTC" %in% zones && !c(tz, "UTC")[1] %in% c("UTC", "Etc/UTC", "GMT")) {
    warn_selfx(
      "zone", "One table has date-times in UTC, and another has times in ", tz, ". If the first ",
      "are really local, as a spreadsheet's are, mend them with lubridate::force_tz()."
    )
  }
  tz %||% zone_of(list(zone = zones[1]))
}

# The times of those rows of an export's digest that have a reading.
times_of_readings <- function(export) {
  digest <- export$digest
  columns <- take_columns(digest$table, unique(pluck(export$layout$series, "column", "")))
  has_reading <- if (export$is_long) TRUE else Reduce(`|`, lapply(columns, Negate(is_blank)), FALSE)
  given <- export$repairs$audit
  times <- without_rows(digest$times, unlist(given$rows[given$action == "drop"]))
  times[has_reading & !is.na(times)]
}

# What the arguments name must be in some table.
check_names_are_used <- function(request, na, exports) {
  series <- do.call(c, lapply(exports, function(export) export$layout$series))
  known <- c(names(series), unlist(lapply(series, `[[`, "parts")))
  columns <- unlist(lapply(exports, function(export) names(export$table)))
  check_na_columns(na, c(request$time, request$tag))
  check_na(na, c(known, columns))
  if (!any(request$quality %in% columns)) find_columns(exports[[1]]$table, request$quality)
  has_codes <- vapply(exports, function(export) length(export$layout$quality) > 0, TRUE)
  if (!is.null(request$good) && !any(has_codes)) {
    abort_selfx("argument", "`good` needs a column of quality codes. Name it in `quality`.")
  }
  absent <- setdiff(as_utf8(as.character(request$tags)), known)
  if (length(absent) > 0) {
    abort_selfx(
      "column", "`tags` names ", quote_names(absent), ", and `data` has no reading of such a tag."
    )
  }
}
