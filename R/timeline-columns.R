# The columns that tell which rows are which, and how they follow each other,
# where the user names none.

# The name of the first column that is called like the id of a batch, or NULL.
batch_column <- function(table) {
  Find(
    function(name) is_named_batch(table[[name]], name),
    names(table)[has_word(batch_words, names(table))]
  )
}

batch_words <- paste0(
  "batch|lot|campaign|heat|run|charge|cast|melt|coil|wafer|", "specimen|subject|trial|experiment"
)

# `batch` and `HeatNo` are ids; `batch_size`, and `heat` as a number, are not.
is_named_batch <- function(x, name) {
  id <- "[ _.#-]?(id|no|nr|num|number|code|name|#)[.]?"
  ends_in <- function(words, id) has_word(paste0("(", words, ")", id, "$"), name)
  if (is_text(x) && is_single_column(x)) {
    return(ends_in(batch_words, paste0("(", id, ")?")))
  }
  is.vector(x, "numeric") && (ends_in("batch|lot|campaign", "") || ends_in(batch_words, id)) &&
    all(x == round(x), na.rm = TRUE)
}

# The name of the table's first column of timestamps, or NULL.
stamp_column <- function(table) {
  is_stamp <- function(x) {
    (inherits(x, c("Date", "POSIXt")) && !is_time_of_day(x)) || is_time_text(x)
  }
  position <- Position(is_stamp, table)
  if (!is.na(position) && sum(names(table) == names(table)[position], na.rm = TRUE) == 1) {
    names(table)[position]
  }
}

# How the rows follow each other, as core/src/audit/sampling.rs takes it. `time` and `group` name
# columns. Times that cannot be read, or that repeat in a series, only sort the rows.
row_sequence <- function(table, time = NULL, group = NULL) {
  group <- group %||% batch_column(table)
  time <- time %||% stamp_column(table)
  series <- if (is.null(group)) numeric(nrow(table)) else label_codes(take_column(table, group))
  series[is.na(series)] <- 0
  times <- if (!is.null(time)) attempt(time_values(take_column(table, time), list(column = time)))
  order <- order(series, times %||% seq_along(series), na.last = NA)
  steps <- diff(times[order])[diff(series[order]) == 0]
  list(order = order, times = if (isTRUE(all(steps > 0))) times, series = series)
}

# Times in seconds, or a numeric column as it is. They are instants, unless training had only the
# `wall` clock of its `zone`.
time_values <- function(x, time) {
  if (inherits(x, "POSIXct") && !isTRUE(time$wall)) {
    return(as.double(x))
  }
  if (isTRUE(time$in_seconds)) check_stamps(x, time$column)
  if (!column_kind(x) %in% c("time", "category")) {
    read_numbers(x, time$column, list(measure = time$measure))$values
  } else if (isTRUE(time$wall)) {
    wall_clock(x, time$column, time$zone)
  } else {
    as.double(parse_times(x, time$column, time$zone %||% "UTC"))
  }
}

# 2 for a name that is an id's, 1 for one that may be, and otherwise 0.
named_as_id <- function(names) {
  words <- replace_all("([a-z])([A-Z])", "\\1 \\2", names)
  ends_in <- function(last) matches(paste0("(?i)(^|[^a-z])(", last, ")[^a-z]*$"), words)
  is_id <- ends_in("id|idx|row|key|serial|record") |
    matches("(?i)^(id[^a-z]|[.]{3}1$|unnamed)", words)
  may_be <- ends_in("no|nr|num|number|index|sample|batch|lot|run|obs") | names %in% c("X", "V1")
  pmax(2L * is_id, may_be)
}

abort_time_in_batch <- function(rows, time, batch) {
  abort_selfx(
    c("batch", "time"), "Rows ", rows, " have the same ", quote_names(batch), " and the same ",
    quote_names(time),
    ". If they belong to two batches of one name, pass those apart or rename one."
  )
}

# A clock starts anew with each batch if this share of them start at one time, which is within the
# second share of a usual batch's duration from 0.
shared_start_share <- 0.8
near_zero_share <- 0.25

# That time for batches with these `starts` and `ends`, or NULL.
shared_origin <- function(starts, ends, step) {
  usual <- stats::median(starts)
  is_shared <- mean(abs(starts - usual) < step / 2) >= shared_start_share
  if (is_shared && abs(usual) <= near_zero_share * stats::median(ends - starts)) usual
}

# Under one name, a pause of this many times the longest batch separates two batches.
pause_between_namesakes <- 10
