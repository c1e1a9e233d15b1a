#' From a historian's export to one row for each moment
#'
#' Puts the readings of many tags, each on its own clock, on one even grid of time, and adds
#' laboratory samples. The result is the table that [selfx()] and [anomaly.detector()] take.
#'
#' @section What a row holds:
#' Each tag's latest reading at the row's time, and never a later one. Status text such as
#' `"Bad Input"` gives `NA` until the next reading. So does a sentinel, and a reading that a long
#' table's column of quality or status marks as bad. Different numbers of one tag at one time count
#' as their mean. Tags and columns of labels are carried along as text.
#'
#' How long a reading holds is judged from the tag's earlier readings. That of a tag which reports
#' regularly expires after 3.5 of its steps. A tag that reports on change holds, also after a ramp;
#' once it has 30 readings, for three times its longest silence.
#'
#' A laboratory value goes on the nearest row alone. Samples on one row are averaged.
#'
#' @section Times:
#' They may be dates, date-times, a spreadsheet's serial numbers, Unix time, text in the usual
#' spellings, or plain numbers. Times without a zone are in `tz`. In the hour that comes twice when
#' the clocks go back, the order of the rows tells the two apart. Date-times keep their instant, so
#' if a reader has marked local times as UTC, mend them with [lubridate::force_tz()] or leave `tz`
#' out. Steps of four hours or more follow the wall clock, and monthly readings the calendar.
#'
#' @param data A table, or a list of tables. Each is wide, with a column for each tag, or long, with
#'   the columns `tag` and `value`. Rows may be in any order.
#' @param time The name of the column of times, or the names of a date and a time of day.
#' @param every The grid's step, as in `"5 min"`. The default is the usual step of the readings.
#' @param tag,value The names of those columns in a long table.
#' @param lab A table of samples, wide or long, with the same `time` columns.
#' @param format As for [strptime()]. It is needed where the day and the month could be either way
#'   round.
#' @param tz The plant's time zone. The default is that of the date-times, or else your own.
#' @inheritParams modeling.owa
#' @inheritParams data.audit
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
signals.align <- function(data, time, every = NULL, tag = NULL, value = NULL, lab = NULL,
                          format = NULL, tz = NULL, threads = NULL, repairs = "auto", na = NULL) {
  check_given(c("data", "time"))
  names <- check_export_names(time, tag, value, format, tz)
  tables <- lapply(if (is.list(data) && !is.data.frame(data)) data else list(data), as_table)
  if (length(tables) == 0) abort_argument("data", "a table or a list of tables", data)
  if (!is.null(tag) && !any(vapply(tables, has_columns, TRUE, c(tag, value)))) {
    find_columns(tables[[1]], c(tag, value))
  }
  labels <- if (length(tables) == 1) "data" else paste0("data[[", seq_along(tables), "]]")
  tables <- c(stats::setNames(tables, labels), if (!is.null(lab)) list(lab = as_table(lab, "lab")))
  # An audit of several tables has a column that says which one each finding is about.
  first <- if (is.null(if (is.data.frame(repairs)) repairs[["table"]])) tables[[1]]
  repairs <- new_repairs(repairs, na, first, names = NULL)
  exports <- Map(tables, names(tables), f = function(table, label) {
    own <- repairs_of_table(repairs, label, table, label == labels[1])
    read_export(
      table, names, format, if (label == "lab") "lab" else "data", own, resolve_threads(threads)
    )
  })
  tags <- unlist(lapply(exports, function(own) lapply(own$sources, `[[`, "tags")))
  check_na_columns(na, c(names$time, names$tag))
  check_na(na, c(tags, unlist(lapply(tables, names))))
  audit <- audit_of_exports(exports)
  tell_findings(audit, "attr(result, \"audit\")")
  samples <- unname(exports[!names(exports) %in% labels])
  exports <- unname(exports[labels])
  zone <- export_zone(c(exports, samples), tz)
  read <- timed_sources(exports, zone)
  grid <- align_sources(read, every, zone, resolve_threads(threads))
  axis <- calendar_axis(grid$step, zone, read$sample)
  if (!is.null(axis)) {
    origin <- if (!is.null(axis$step)) 0
    grid <- align_sources(
      on_axis(read, axis), axis$step %||% every, "UTC", resolve_threads(threads), origin
    )
    grid$words <- axis$words
  }
  columns <- Map(with_labels, lapply(grid$columns, `[[`, "values"), read$labels)
  names(columns) <- read$tags
  placed <- if (!is.null(lab)) place_samples(on_axis(timed_sources(samples, zone), axis), grid)
  check_export_columns(c("time", read$tags, names(placed$columns)))
  times <- grid$start + grid$step * (seq_len(grid$rows) - 1)
  times <- as_grid_times((axis$from %||% identity)(times), zone)
  note(paste(collapse = " ", c(
    describe_grid(columns, times, grid, zone), describe_untimed(read$untimed), placed$text
  )))
  aligned <- list2DF(c(list(time = times), columns, placed$columns))
  with_audit(aligned, as_audit(audit, if (length(tables) == 1) tables[[1]]))
}

check_export_names <- function(time, tag, value, format, tz) {
  time <- check_names(time, "time")
  if (length(time) > 2) abort_argument("time", "one column, or a date and a time of day", time)
  if (is.null(tag) != is.null(value)) abort_selfx("argument", "`tag` and `value` go together.")
  check_clock(format, tz, time)
  list(
    time = time, tag = if (!is.null(tag)) check_names(tag, "tag", TRUE),
    value = if (!is.null(value)) check_names(value, "value", TRUE)
  )
}

check_export_columns <- function(names) {
  if (anyDuplicated(names) > 0) {
    abort_selfx(
      "duplicate", "The result would have two columns called ",
      quote_names(names[duplicated(names)][1]), ". Rename that tag or column."
    )
  }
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
  on_walls <- any(vapply(clocks, function(own) anyNA(own$offset %||% NA), TRUE))
  if (on_walls && "UTC" %in% zones && !c(tz, "UTC")[1] %in% c("UTC", "Etc/UTC", "GMT")) {
    warn_selfx(
      "zone", "One table has date-times in UTC, and another has times in ", tz, ". If the first ",
      "are really local, as a spreadsheet's are, mend them with lubridate::force_tz()."
    )
  }
  tz %||% zone_of(.POSIXct(0, zones[1]))
}

as_grid_times <- function(times, zone) {
  if (is.null(zone)) times else .POSIXct(times, zone)
}

# What shared_tags() gives, with each source's `times` and the number of `untimed` rows.
timed_sources <- function(exports, zone) {
  times <- lapply(exports, function(own) {
    own$clock$numbers %||% clock_instants(own$clock, zone, own$series)
  })
  sources <- Map(
    exports, times, f = function(own, times) lapply(own$sources, c, list(times = times))
  )
  untimed <- sum(vapply(times, function(own) if (anyNA(own)) sum(is.na(own)) else 0L, 0L))
  sample <- unlist(lapply(times, function(own) own[thin(length(own), 2000)]))
  c(shared_tags(do.call(c, sources)), list(untimed = untimed, sample = sample[is.finite(sample)]))
}

align_sources <- function(read, every, zone, threads, origin = NULL) {
  if (length(read$tags) == 0 || length(read$sample) == 0) {
    abort_selfx("data", "`data` holds no reading with a time.")
  }
  check_column_limit(length(read$tags), max_columns, "signals.align()")
  step <- if (is_duration(every)) check_duration(every, "every") else every
  if (!is.null(step)) check_number(step, "every", 1e-6)
  bulk <- stats::quantile(read$sample, c(0.02, 0.98), names = FALSE, type = 1)
  wanted <- list(
    labelled = lengths(read$labels) > 0, step = step, in_seconds = !is.null(zone),
    origin = origin %||% if (is.null(zone)) 0 else as.double(
      trunc(.POSIXct(bulk[1], zone), "days")
    ),
    most_rows = min(max_rows, 5e8 / length(read$tags)), longest = 100 * diff(bulk)
  )
  grid <- rust("align", list(sources = read$sources, wanted = wanted), threads, "Aligning")
  if (length(grid) == 0) abort_selfx("time", "No tag has two times to show a step. Give `every`.")
  if (is.null(grid$columns)) abort_large_grid(grid, bulk, zone)
  grid
}

describe_grid_step <- function(step, zone) {
  if (is.null(zone)) format_number(step) else describe_duration(step)
}

abort_large_grid <- function(grid, bulk, zone) {
  span <- function(ends) paste(format(as_grid_times(ends, zone), trim = TRUE), collapse = " to ")
  abort_selfx(
    "limit", "A grid in steps of ", describe_grid_step(grid$step, zone), " from ",
    span(grid$start + c(0, grid$rows - 1) * grid$step), " would have ", count_of(grid$rows, "row"),
    ", which is too many. Most readings are from ", span(bulk), ". Remove any stray time, or give ",
    "a longer `every`."
  )
}

# The `columns` of the samples that were `read`, and a `text` on them.
place_samples <- function(read, grid) {
  parts <- lapply(read$sources, function(own) {
    tag <- own$tags[own$places %||% rep(1, length(own$values))]
    row <- floor((own$times - grid$start) / grid$step + 0.5) + 1
    data.frame(tag, row, value = own$values)[is.finite(own$values) & !is.na(tag), ]
  })
  all <- do.call(rbind, c(parts, list(data.frame(tag = 0, row = 0, value = 0)[0, ])))
  inside <- (all$row >= 1 & all$row <= grid$rows) %in% TRUE
  if (!any(inside) && nrow(all) > 0) {
    warn_selfx("lab", "No sample of `lab` lies within the times of `data`.")
  }
  columns <- Map(seq_along(read$tags), read$labels, f = function(tag, labels) {
    own <- all[inside & all$tag == tag, ]
    value <- stats::ave(own$value, own$row, FUN = if (length(labels) > 0) min else mean)
    with_labels(replace(rep(NA_real_, grid$rows), own$row, value), labels)
  })
  shared <- sum(duplicated(all[inside, c("tag", "row")]))
  list(columns = stats::setNames(columns, read$tags), text = c(
    paste0("Put ", count_of(sum(inside), "laboratory value"), " on their nearest rows."),
    if (shared > 0) paste0("Averaged ", format_count(shared), " of them with others on their row."),
    if (!all(inside)) paste0("Left out ", format_count(sum(!inside)), " that lie outside the grid.")
  ))
}

describe_grid <- function(columns, times, grid, zone) {
  gaps <- vapply(columns, function(own) if (anyNA(own)) sum(is.na(own)) else 0L, 0L)
  conflicts <- stats::setNames(grid$conflicts, names(columns))
  ends <- format(range(times), trim = TRUE)
  c(
    paste0(
      "Aligned ", count_of(length(columns), "tag"), " on ", count_of(length(times), "row"),
      " in steps of ", grid$words %||% describe_grid_step(grid$step, zone), ", from ", ends[1],
      " to ", ends[2],
      if (!is.null(zone)) paste0(" (", zone, ")"), "."
    ),
    if (any(gaps > 0)) {
      paste0("Gaps, left as NA: ", counts_by_name(sort(gaps, TRUE)), ".")
    } else {
      "No tag has a gap."
    },
    if (any(conflicts > 0)) {
      paste0(
        "Averaged different readings at one time in ", counts_by_name(conflicts),
        ". If the clocks went back, give `tz`."
      )
    }
  )
}

describe_untimed <- function(count) {
  if (count > 0) paste0("Left out ", count_of(count, "row"), " without a time.")
}
