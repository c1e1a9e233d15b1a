# One table of a historian's export: when its rows were taken, and the digest that it is learned
# from.

# A digest samples about so many rows (see core/src/signals/align/digest.rs).
digest_rows <- 1e5
# A tag's step is judged from so many of its first readings.
first_readings <- 2001

# An export has its `label` in messages, whether it `is_long`, the `format` and `clock` of its times
# and the `repairs` for it. Its rows are in a `table`, or stay `remote` in a database or in files,
# of which the `table` is then only the start. with_digest() adds its `digest`, and with_layout()
# its `layout`.
new_export <- function(table, label, format, request, repairs, remote = NULL) {
  check_distinct_names(table, arg = label)
  columns <- take_columns(table, request$time, label)
  clock <- learn_time_columns(columns, format, request$zone, request$origin)
  if (is.null(remote)) clock <- with_midnights_checked(clock, request$time[1])
  new_record(
    "selfx_export", label = label, table = table, remote = remote, format = format, clock = clock,
    repairs = repairs,
    is_long = !is.null(request$value) && has_columns(table, c(request$tag, request$value))
  )
}

# A window is some rows of an export: their `table`, their `times`, which are NA outside the wanted
# period, and the number that are `untimed`. In a long table it has the `tags` of the rows.
new_window <- function(table, clock, export, request) {
  tags <- if (export$is_long) combinations_of(take_columns(table, request$tag))
  times <- clock$numbers %||% clock_instants(clock, request$zone, tags$places)
  untimed <- if (anyNA(times)) sum(is.na(times)) else 0
  if (any(is.finite(request$period))) {
    times[times < request$period[1] | times > request$period[2]] <- NA
  }
  if (!is.null(request$tags) && export$is_long) {
    is_wanted <- Reduce(`|`, lapply(tags$labels, `%in%`, request$tags))
    times[!is_wanted[tags$places]] <- NA
  }
  list(table = table, times = times, tags = tags, untimed = untimed)
}

# The `labels` of each different combination of some `columns`, and each row's place among those.
combinations_of <- function(columns) {
  parts <- lapply(columns, distinct_places)
  if (length(parts) == 1) {
    labels <- lapply(parts, function(part) as_labels(part$distinct))
    return(list(labels = labels, places = parts[[1]]$places))
  }
  with_part <- function(places, part) {
    distinct_places(places * as.double(length(part$distinct)) + part$places)$places
  }
  places <- Reduce(with_part, parts, 0)
  first <- which(!duplicated(places))
  list(labels = lapply(columns, function(x) as_labels(x[first])), places = places)
}

# The `distinct` values in the order in which they come, and the `places` of all among them.
distinct_places <- function(x) {
  if (is.character(x)) {
    numbered <- text_places(x)
    return(list(distinct = x[numbered$firsts], places = numbered$places))
  }
  if (is.factor(x)) {
    codes <- distinct_places(as.integer(x))
    return(list(distinct = levels(x)[codes$distinct], places = codes$places))
  }
  # Most values show early, and matching a few is far quicker than unique() on millions.
  distinct <- unique(utils::head(x, 2e4))
  places <- match(x, distinct)
  if (anyNA(places)) {
    distinct <- c(distinct, unique(x[is.na(places)]))
    places <- match(x, distinct)
  }
  list(distinct = distinct, places = places)
}

# The columns of a table that hold readings, and those that a long table has besides.
reading_columns <- function(table, export, request) {
  if (export$is_long) {
    return(request$value)
  }
  names <- setdiff(
    names(table), c(column_names_in(table, request$time), request$tag, request$quality)
  )
  if (is.null(request$tags) || export$label == "lab") names else intersect(names, request$tags)
}

other_columns <- function(table, export, request) {
  used <- c(request$time, request$tag, request$value)
  if (export$is_long) setdiff(names(table), column_names_in(table, used))
}

column_names_in <- function(table, names) {
  names(table)[match_columns(names, table)]
}

# A column as far as it is plain numbers, with either decimal mark.
plain_numbers <- function(x, name) {
  if (!is_single_column(x)) abort_several_values(name)
  if (!is_text(x)) {
    return(column_numbers(x, name))
  }
  text <- distinct_places(as.character(x))
  readable <- replace(text$distinct, !validEnc(text$distinct), NA)
  suppressWarnings(as.double(sub(",", ".", readable, fixed = TRUE, useBytes = TRUE)))[text$places]
}

# The rows of a `window` that are in the digest of an export with `count` readings in all. Besides
# those that the core picks, there is one for each word of each tag.
rows_of_digest <- function(window, export, request, count) {
  table <- window$table
  if (count <= digest_rows || nrow(table) == 0) {
    return(which(!is.na(window$times)))
  }
  readings <- take_columns(table, reading_columns(table, export, request))
  others <- Filter(is_single_column, .subset(table, other_columns(table, export, request)))
  numbers <- Map(plain_numbers, readings, names(readings))
  places <- window$tags$places
  sources <- lapply(unname(numbers), function(values) {
    tags <- seq_len(max(lengths(window$tags$labels), 1))
    list(
      times = window$times, values = values, tags = tags, places = places, sparse = !export$is_long
    )
  })
  needs_steps <- is.null(request$every) || length(others) > 0 || !export$is_long
  args <- list(
    sources = sources, share = 2^-ceiling(log2(count / digest_rows)),
    first_readings = if (needs_steps) first_readings else 0
  )
  is_text_column <- vapply(readings, is_text, TRUE)
  words <- Map(readings[is_text_column], numbers[is_text_column], f = function(x, numbers) {
    first_of_each(x, places, which(is.na(numbers) & !is.na(window$times)))
  })
  labels <- lapply(
    Filter(has_few_values, others), first_of_each, places, which(!is.na(window$times))
  )
  sort(unique(c(rust("digest", args, request$threads, "Checking")$rows, unlist(c(words, labels)))))
}

# Among some `rows`, the first with each value of `x` at each of the `places`.
first_of_each <- function(x, places, rows) {
  values <- distinct_places(x[rows])
  key <- if (is.null(places)) {
    values$places
  } else {
    places[rows] * length(values$distinct) + values$places
  }
  rows[!duplicated(as.double(key), nmax = if (max(key, 0) < length(key)) max(key, 2) else NA)]
}

# Labels and codes have few values, unlike a row's id or a second clock.
most_labels <- 1000

has_few_values <- function(x) {
  sample <- x[thin(length(x), 10 * most_labels)]
  is_whole <- is_text(x) ||
    is.logical(x) ||
    (is.numeric(x) && all(sample == round(sample), na.rm = TRUE))
  is_whole && length(unique(sample)) <= most_labels
}

take_window <- function(window, rows) {
  window$table <- list2DF(take_rows(window$table, rows), length(rows))
  window$times <- window$times[rows]
  if (!is.null(window$tags)) window$tags$places <- window$tags$places[rows]
  window
}

# The digest of an export in memory is a window in the order of time, with the `rows` that it has of
# the table. An audit that the user gave is about all rows.
digest_of_window <- function(window, export, request) {
  rows <- seq_along(window$times)
  if (export$repairs$mode != "given") {
    count <- if (anyNA(window$times)) sum(!is.na(window$times)) else length(rows)
    rows <- rows_of_digest(window, export, request, count)
    rows <- rows[order(window$times[rows])]
  }
  c(take_window(window, rows), list(rows = rows))
}
