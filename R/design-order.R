# The columns that tell how a table's rows belong together, where the user names none.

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

# The order of `rows` by that column, or NULL.
time_order <- function(table, rows) {
  name <- stamp_column(table)
  times <- if (!is.null(name)) {
    attempt(time_values(take_column(table, name)[rows], list(column = name)))
  }
  if (!is.null(times)) order(times)
}

# Each row's label of the design's `group`, spelled as any that are `known`; or NULL without one.
group_labels <- function(design, table, known = character()) {
  if (!is.null(design$group) && has_columns(table, design$group)) {
    column <- take_column(table, design$group)
    labels <- as_labels(column)
    found <- which(match_levels(column, as.character(known)) > 0)
    labels[found] <- known[match_levels(column[found], as.character(known))]
    levels <- learn_levels(labels)
    replace(levels[match_levels(labels, levels)], is.na(labels), "")
  }
}
