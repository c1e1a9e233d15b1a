# How to read each series of an export, which the audit (see audit.R) learns from its digest; and
# the readings of a window as the `sources` that core/src/signals/align/readings.rs takes.

export_rules <- c(signal_rules, "totalizer in signals")

# The `export` with its `layout`:
# * `quality`, `splits` and `spellings`: see signals-quality.R and signals-series.R.
# * `series`: for each by its name, the `column` that it is in, the `parts` of its name, its
#   `reader`, any `labels`, the `codes` that mean no reading, its `movement`, and its first `times`
#   and its last.
# * `audit`: the findings, with the rows of the digest.
with_layout <- function(export, request) {
  digest <- export$digest
  if (!export$is_long && export$label != "lab") warn_of_other_clocks(digest$table, export, request)
  quality <- learn_quality(digest$table, export, request)
  layout <- list(
    quality = quality, splits = learn_splits(digest, export, request, quality),
    spellings = learn_tag_spellings(digest, export, request)
  )
  if (length(setdiff(layout$splits, request$tag)) > 0) {
    note(
      "Kept apart the readings that differ in ", quote_names(setdiff(layout$splits, request$tag)),
      "."
    )
  }
  columns <- setdiff(reading_columns(digest$table, export, request), layout$splits)
  series <- do.call(c, lapply(columns, find_series, digest, export, request, layout))
  check_column_limit(length(series), max_columns, "signals.align()")
  check_export_columns(names(series))
  replace(export, "layout", list(c(layout, learn_series(series, export, request))))
}

warn_of_other_clocks <- function(table, export, request) {
  columns <- take_columns(table, reading_columns(table, export, request))
  clocks <- vapply(columns, function(x) inherits(x, "POSIXt") || is_time_text(x), TRUE)
  if (any(utils::head(clocks, -1))) {
    warn_selfx(
      "time", "All readings were placed at `time`, although there are times in ",
      quote_names(names(columns)[clocks]), " too. If tags have their own columns of times, pass a ",
      "list with a table for each."
    )
  }
}

check_export_columns <- function(names) {
  if (anyDuplicated(names) > 0) {
    abort_selfx(
      "duplicate", "The result would have two columns called ",
      quote_names(names[duplicated(names)][1]), ". Rename that tag or column."
    )
  }
}

# The series of one `column` of a digest, with their `rows` there and their `readings`.
find_series <- function(column, digest, export, request, layout) {
  x <- as_readings(take_column(digest$table, column), column)
  is_reading <- export$is_long | !is_blank(x)
  x <- without_rows(x, rows_of_bad_quality(digest$table, column, layout$quality))
  in_digest <- series_in(digest, column, export, request, layout)
  names <- in_digest$names[in_digest$places %||% rep(1, length(x))]
  # Tags keep the order of the table, and a tag's lines are sorted.
  parts <- in_digest$parts
  order <- order(match(parts[, 1], parts[, 1]), in_digest$names, method = "radix")
  is_present <- in_digest$names %in% stats::na.omit(names) & !duplicated(parts)
  order <- order[is_present[order]]
  check_export_columns(in_digest$names[order])
  rows <- split(seq_along(x), factor(names, in_digest$names[order]))
  Map(rows, order, f = function(rows, k) {
    times <- sort(unique(digest$times[rows[is_reading[rows]]]))
    list(
      column = column, parts = parts[k, ], rows = rows, readings = x[rows],
      times = utils::head(times, first_readings), last = utils::tail(times, 1)
    )
  })
}

# Text or doubles.
as_readings <- function(x, name) {
  if (is_text(x) || inherits(x, c("Date", "POSIXt"))) as.character(x) else column_numbers(x, name)
}

# The `series` with what the `audit` of their readings shows.
learn_series <- function(series, export, request) {
  repairs <- export$repairs
  is_plain_wide <- identical(names(series), unname(pluck(series, "column", "")))
  na <- lapply(series, function(one) {
    unique(unlist(lapply(unique(c(one$parts, one$column)), na_values, na = repairs$na)))
  })
  by_series <- list(mode = repairs$mode, na = na, audit = if (is_plain_wide) repairs$audit)
  readings <- lapply(series, `[[`, "readings")
  if (export$is_long) readings <- with_plain_numbers(readings)
  read <- audit_columns(readings, by_series, export_rules, request$threads, kind_of = reading_kind)
  audit <- with_action(read$audit, "flag", "keep")
  audit$action[audit$kind == "totalizer"] <- "keep"
  is_code <- audit$kind == "sentinel" & audit$action == "missing" & repairs$mode == "auto"
  code_rows <- split(audit$rows[is_code], factor(audit$column[is_code], names(series)))
  learn <- function(one, values, reader, na, rows) {
    facts <- if (is.character(values)) {
      list(labels = distinct_labels(as_labels(values)))
    } else {
      codes <- c(declared_numbers(na), unique(values[unlist(rows)]))
      list(codes = codes, movement = movement_of(values[is_usable(values) & !values %in% codes]))
    }
    c(one[c("column", "parts", "times", "last")], list(reader = reader), facts)
  }
  learned <- Map(learn, series, read$columns, read$readers, na, code_rows)
  audit$series <- audit$column
  if (!is_plain_wide) audit <- in_columns_of_table(audit, series, repairs)
  list(series = learned, audit = audit)
}

# A tag moves up and down if this share of its moves are falls, and those are this share as large as
# its rises.
falling_share <- 0.3

# "up and down", "steady" for rises that are all alike, or "other".
movement_of <- function(values) {
  moves <- diff(values)
  rises <- moves[moves > 0]
  falls <- -moves[moves < 0]
  if (
    length(falls) > max(falling_share * length(moves), 3) && sum(falls) > falling_share * sum(rises)
  ) {
    "up and down"
  } else if (length(unique(signif(rises, 6))) == 1) {
    "steady"
  } else {
    "other"
  }
}

# A tag whose text is all plain numbers needs no finding about that. But beside a tag with decimal
# commas, another's 1.001 is a thousand and one.
with_plain_numbers <- function(readings) {
  if (length(readings) == 0 || !is.character(readings[[1]])) {
    return(readings)
  }
  has_commas <- !is.null(shared_mark(readings))
  lapply(readings, function(text) {
    is_plain <- matches(plain_number, text) &
      !(has_commas & grepl(".", text, fixed = TRUE, useBytes = TRUE))
    if (all(is_plain | is.na(text))) as.double(text) else text
  })
}

# The `audit` of some `series`, which share their columns, with the rows and the columns of the
# digest.
in_columns_of_table <- function(audit, series, repairs) {
  audit <- audit[audit$kind != "numbers", ]
  found_in <- by_name(series, audit$column)
  audit$rows <- unname(Map(function(one, rows) one$rows[rows], found_in, audit$rows))
  audit$reason <- paste0(
    "For the tag ", quote_text(audit$column), ": ", audit$reason, recycle0 = TRUE
  )
  audit$column <- pluck(found_in, "column", "")
  if (is.null(repairs$audit)) {
    return(audit)
  }
  rbind(
    audit[!audit$kind %in% repairs$audit$kind, ],
    cbind(repairs$audit, series = repairs$audit$column)
  )
}

# The `sources` of a `window`, and for each column of quality the number of readings that are `bad`.
# `tags` are the series of all exports. A bad reading is infinite, which ends the hold of the one
# before.
read_window <- function(window, export, request, tags) {
  layout <- export$layout
  table <- window$table
  given <- export$repairs$audit
  bad <- 0
  sources <- lapply(unique(pluck(layout$series, "column", "")), function(column) {
    in_window <- series_in(window, column, export, request, layout)
    numbers <- match(in_window$names, names(tags))
    places <- in_window$places
    if (anyNA(numbers)) places <- match(seq_along(numbers), which(!is.na(numbers)))[places]
    numbers <- numbers[!is.na(numbers)]
    values <- as_readings(take_column(table, column), column)
    if (is.character(values) || any(lengths(lapply(tags[numbers], `[[`, "labels")) > 0)) {
      values <- read_text_readings(
        values, places, by_name(layout$series, names(tags)[numbers]), tags[numbers]
      )
    }
    marked <- rows_of_bad_quality(table, column, layout$quality)
    bad <<- bad + sum(!is.na(window$times[marked]))
    blanked <- c(
      marked, unlist(given$rows[given$column %in% c(column, NA) & given$action == "missing"])
    )
    if (length(blanked) > 0) values[blanked] <- Inf
    times <- without_rows(window$times, unlist(given$rows[given$action == "drop"]))
    list(times = times, values = values, tags = numbers, places = places, sparse = !export$is_long)
  })
  list(sources = sources, bad = bad)
}

# Some `text` as numbers, or as the numbers of the labels of its `tags`, by the readers of its
# `series`.
read_text_readings <- function(text, places, series, tags) {
  distinct <- distinct_places(text)
  is_plain <- matches(plain_number, distinct$distinct)
  values <- as.double(replace(distinct$distinct, !is_plain, NA))[distinct$places]
  is_open <- (!is_plain & !is_blank(distinct$distinct))[distinct$places]
  needs_reader <- vapply(seq_along(tags), FUN.VALUE = TRUE, function(k) {
    length(tags[[k]]$labels) > 0 || identical(series[[k]]$reader$mark, ",")
  })
  places <- places %||% rep(1L, length(text))
  rows <- which(is_open | needs_reader[places])
  for (rows in split(rows, places[rows])) {
    k <- places[rows[1]]
    read <- if (length(tags[[k]]$labels) > 0) {
      match_levels(text[rows], tags[[k]]$labels)
    } else {
      read_numbers(text[rows], series[[k]]$column, series[[k]]$reader)$values
    }
    has_failed <- (is.na(read) | (read == 0 & length(tags[[k]]$labels) > 0)) & !is_blank(text[rows])
    values[rows] <- replace(read, has_failed, Inf)
  }
  values
}

# The series of all `exports`. Those with one name are one tag, with the labels and the codes of
# all.
shared_tags <- function(exports) {
  series <- do.call(c, lapply(unname(exports), function(export) {
    audit <- export$layout$audit
    dropped <- audit$column[audit$action %in% c("drop", "missing") & lengths(audit$rows) == 0]
    Filter(function(one) !one$column %in% dropped, export$layout$series)
  }))
  lapply(split(series, factor(names(series), unique(names(series)))), function(alike) {
    all_of <- function(part) unlist(lapply(alike, `[[`, part), use.names = FALSE)
    times <- if (length(alike) > 1) sort(unique(all_of("times"))) else alike[[1]]$times
    list(
      parts = all_of("parts"), movement = c(all_of("movement"), "other")[1],
      codes = as.double(all_of("codes")),
      labels = sort(as.character(unique(all_of("labels"))), method = "radix"),
      times = utils::head(times, first_readings),
      last = max(all_of("last"), -Inf)
    )
  })
}

with_labels <- function(values, labels) {
  if (length(labels) > 0) labels[values] else values
}
