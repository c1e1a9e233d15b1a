# The steps after the last row of a history, as rows that a forecast can read.

# For each coming step, line by line: the row of the `history` that is its line's last, its lead,
# its time as users know it, and its row of a `table` that has only the time and the line. Of the
# history it also has the `order` in time, and each row's `past_times` and `lines`.
coming_steps <- function(design, history, horizon, known_lines) {
  time <- design$time
  timeline <- table_timeline(design, history, "newdata")
  order <- timeline$order
  if (length(order) == 0) abort_short_history("It has no row with a time.", NULL)
  lines <- group_labels(design, history, known_lines) %||% character(nrow(history))
  order <- order[order(match(lines, lines)[order], timeline$position[order])]
  ends <- order[!duplicated(lines[order], fromLast = TRUE)]
  lasts <- rep(ends, each = horizon)
  past_times <- if (is.null(time$column)) {
    stats::ave(seq_along(lines), lines, FUN = seq_along)
  } else {
    as_stamps(timeline$times, time)
  }
  times <- do.call(c, lapply(ends, function(row) later_times(past_times[row], time, horizon)))
  table <- list2DF(take_rows(Filter(is_single_column, history), NA * lasts), length(lasts))
  if (!is.null(time$group)) {
    table[[find_columns(table, time$group)]] <- take_column(history, time$group)[lasts]
  }
  if (!is.null(time$column)) {
    if (inherits(take_column(history, time$column), "Date")) {
      times <- as.Date(times)
      past_times <- as.Date(past_times)
    }
    table[[find_columns(table, time$column)]] <- times
  }
  list(
    lasts = lasts, leads = rep_len(seq_len(horizon), length(lasts)), times = times, table = table,
    order = order, past_times = past_times, lines = lines
  )
}

# The times of so many steps after the `last`. Days and months keep to the calendar.
later_times <- function(last, time, count) {
  if (is.null(time$column)) {
    return(last + seq_len(count))
  }
  days <- time$step / day_seconds
  months <- days / (365.2425 / 12)
  if (!time$in_seconds || days %% 1 != 0 && months < 0.9) {
    return(last + time$step * seq_len(count))
  }
  later <- as.POSIXlt(rep(last, count))
  later$isdst <- rep(-1L, count)
  later$gmtoff <- NULL
  if (months > 0.9 && abs(months - round(months)) < 0.1 && days %% 7 != 0) {
    is_month_end <- as.POSIXlt(last + day_seconds)$mday == 1
    later$mon <- later$mon + round(months) * seq_len(count) + is_month_end
    # Day 0 of a month is the last of the one before.
    later$mday <- rep(if (is_month_end) 0L else min(later$mday[1], 28L), count)
  } else {
    later$mday <- later$mday + round(days) * seq_len(count)
  }
  as.POSIXct(later)
}

# The table of the `steps`, with the columns that are known `ahead` from the `future`.
with_plan <- function(steps, future, ahead, design) {
  ahead <- setdiff(ahead, c(design$time$column, design$time$group))
  if (length(ahead) == 0) {
    return(steps$table)
  }
  if (is.null(future)) {
    abort_selfx(
      c("future", "argument"), "The model knows ", quote_names(ahead), " ahead, so it needs ",
      "`future`: a table with those values for the next ", count_of(max(steps$leads), "step"), "."
    )
  }
  future <- with_times(as_table(future, "future"), design$time$clock)
  plan <- take_rows(take_columns(future, ahead, "future"), rows_of_plan(future, steps, design))
  table <- steps$table
  table[find_columns(table, ahead, "newdata")] <- plan
  table
}

# For each of the `steps`, its row of the `future`.
rows_of_plan <- function(future, steps, design) {
  time <- design$time
  lines <- group_labels(design, future, unique(steps$lines))
  line_of_step <- if (is.null(lines)) "" else steps$lines[steps$lasts]
  lines <- lines %||% character(nrow(future))
  leads <- stats::ave(seq_along(lines), lines, FUN = seq_along)
  rows <- match(paste(line_of_step, steps$leads), paste(lines, leads))
  is_timed <- !is.null(time$column) && has_columns(future, time$column)
  if (is_timed) {
    planned <- time_values(take_column(future, time$column), time)
    wanted <- time_values(steps$times, time)
    rows <- unlist(Map(wanted, line_of_step, f = function(when, line) {
      distances <- replace(abs(planned - when), lines != line, NA)
      c(which(distances < time$step / 2 & distances == min(distances, Inf, na.rm = TRUE)), NA)[1]
    }))
  }
  if (anyNA(rows)) {
    first <- which(is.na(rows))[1]
    abort_selfx(
      c("future", "argument"), "`future` has no row for step ", steps$leads[first],
      if (is_timed) paste0(", at ", format(steps$times[first])),
      if (any(nzchar(line_of_step))) paste(", of", quote_text(line_of_step[first])),
      ". Give a row for each of the ", count_of(max(steps$leads), "step"),
      " after `newdata`, or ask for a shorter `horizon`."
    )
  }
  rows
}
