# The readings of one table of an export. A source is as core/src/signals/align.rs takes it, but
# with the names of its `tags`, and for each its `labels` or NULL.

# The `clock`, the `sources` and the `audit` of a table, which is long if it has the columns `tag`
# and `value`. `repairs` are those for this table.
read_export <- function(table, names, format, arg, repairs, threads) {
  check_distinct_names(table, arg = arg)
  clock <- read_export_clock(take_columns(table, names$time, arg), format)
  if (!is.null(names$tag) && has_columns(table, c(names$tag, names$value))) {
    read <- read_long(table, names, repairs, threads)
    source <- read$source
    source$values <- without_bad_quality(source$values, table[!names(table) %in% unlist(names)])
    return(list(clock = clock, sources = list(source), series = source$places, audit = read$audit))
  }
  columns <- .subset(table, -find_columns(table, names$time))
  if (arg == "data") check_not_long_export(columns, clock$seconds %||% clock$numbers)
  if (arg == "data") warn_of_other_clocks(columns)
  read <- read_tags(columns, repairs, threads)
  sources <- Map(read$tags, names(read$tags), f = function(own, name) {
    list(values = own$values, tags = name, labels = list(own$labels), sparse = TRUE)
  })
  list(clock = clock, sources = unname(sources), audit = read$audit)
}

warn_of_other_clocks <- function(columns) {
  clocks <- vapply(columns, function(x) inherits(x, "POSIXt") || is_time_text(x), TRUE)
  if (any(utils::head(clocks, -1))) {
    warn_selfx(
      "time", "All readings were placed at `time`, although there are times in ",
      quote_names(names(columns)[clocks]), " too. If tags have their own columns of times, pass a ",
      "list with a table for each."
    )
  }
}

# A long table read as a wide one would have its tags averaged.
check_not_long_export <- function(columns, times) {
  rows <- utils::head(order(times), 5000)
  if (sum(duplicated(times[rows])) >= length(rows) / 2 && length(columns) <= 4) {
    tells_apart <- function(x) is_text(x) && mean(duplicated(paste(times[rows], x[rows]))) < 0.1
    tags <- Filter(function(x) tells_apart(x) && text_kind(x[rows]) == "category", columns)
    if (length(tags) > 0 && length(columns) > 1) {
      abort_selfx(
        "long", "`data` has several rows for each time, and ", quote_names(names(tags)[1]),
        " tells them apart. Name that column in `tag`, and the column of readings in `value`."
      )
    }
  }
}

# A reading that one of the `others` marks as bad counts as status text.
without_bad_quality <- function(values, others) {
  for (name in names(others)[has_word("quality|qual|status|state|flag|good", names(others))]) {
    rows <- which(others[[name]] %in% bad_marks(unique(others[[name]]), name))
    if (length(rows) > 0) {
      note(
        "Left out ", count_of(length(rows), "reading"), " that ", quote_names(name),
        " marks as bad."
      )
      values[rows] <- Inf
    }
  }
  values
}

# OPC numbers a good reading 192, and bad ones from 0 to 63. PI numbers them 0, and below.
bad_marks <- function(marks, name) {
  if (is.logical(marks)) {
    if (has_word("good", name)) FALSE
  } else if (is.numeric(marks) && isTRUE(max(marks, -1, na.rm = TRUE) == 0)) {
    marks[which(marks < 0)]
  } else if (is_text(marks)) {
    marks[matches("(?i)^bad", tidy_text(marks)) | matches(failed_text, tidy_text(marks))]
  } else if (is.numeric(marks) && 192 %in% marks && all(marks %in% c(0:255, NA))) {
    intersect(marks, 0:63)
  }
}

failed_text <- "(?i)^(error|err|fail(ed|ure)?|(i/o )?timeout|comm fail|not connect(ed)?)$"

# The `sources` of all tables with their tags as numbers, the `tags`, and each one's `labels`.
shared_tags <- function(sources) {
  tags <- unique(unlist(lapply(sources, `[[`, "tags")))
  labels <- vector("list", length(tags))
  for (source in sources) {
    at <- match(source$tags, tags)
    labels[at] <- Map(labels[at], source$labels, f = function(a, b) {
      sort(as.character(union(a, b)), method = "radix")
    })
  }
  sources <- lapply(sources, function(source) {
    at <- match(source$tags, tags)
    for (k in which(lengths(labels[at]) > 0)) {
      rows <- if (is.null(source$places)) TRUE else which(source$places == k)
      own <- source$values[rows]
      known <- c(source$labels[[k]], NA)[replace(own, !is.finite(own), NA)]
      source$values[rows] <- if (is.null(source$labels[[k]])) NA else match(known, labels[[at[k]]])
    }
    replace(source[names(source) != "labels"], "tags", list(at))
  })
  list(sources = sources, tags = tags, labels = labels)
}

with_labels <- function(values, labels) {
  if (length(labels) > 0) labels[values] else values
}
