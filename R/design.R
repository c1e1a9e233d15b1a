# A design says how a table becomes the matrix that a model's members read. It is plain data:
#
# * `target` and `inputs`: terms (see formula.R). A category has its `levels`, and one column of a
#   term that gives several has its `part`. `missing` is the share of training rows without it.
# * `readers`: for each column of the table that they use, how to read it (see design-columns.R).
# * `scope`: what else their calls use.
# * `features`: a row for each column of the matrix, made by core/src/derive.rs from one `input`.
#   No learner gets those of the kind "source": they keep the columns that terms are computed from.
#   The flag of a level is on by `default` if an unseen or missing label counts as that level.
# * `time`: how rows follow each other (see timeline.R), or NULL.
# * `lab_every` and `shutdown`: how to tell rows that are no measurements (see design-rows.R).
# * `strict`: whether the table must be clean, as for modeling.owa(). Such a design has no readers,
#   only the `measures` of its columns.

most_levels <- 1e4
# Each of this many commonest levels gets a column of its own.
most_indicators <- 30

plain_design <- function(inputs, target, table) {
  list(
    target = column_term(target), inputs = lapply(inputs, column_term), strict = TRUE,
    measures = measures_of(take_columns(table, c(inputs, target))),
    features = new_features(inputs, seq_along(inputs), "value")
  )
}

new_features <- function(name, input, kind, size = 0, default = FALSE) {
  n <- length(name)
  list2DF(list(
    name = name, input = rep_len(input, n), kind = rep_len(kind, n),
    size = rep_len(as.double(size), n), default = rep_len(default, n)
  ))
}

is_design <- function(design) {
  is.list(design) && rlang::is_bool(design$strict) && is.list(design$inputs) &&
    is.data.frame(design$features) && identical(max(design$features$input), length(design$inputs))
}

# The columns of the matrix that learners may get.
learned_features <- function(design) {
  which(design$features$kind != "source")
}

# The target in `table`, with NA where it is unusable; or NULL if the table lacks it.
design_target <- function(design, table) {
  if (has_columns(table, design$target$columns)) {
    read <- read_terms(design, list(design$target), table, most_slips = rare_share)
    for (text in describe_new_repairs(design, list(design$target), read)$text) note(text)
    replace(read$values[, 1], !is_usable(read$values[, 1]), NA)
  }
}

# Slips are rare. In more of a batch than this, they are readings in another unit.
rare_share <- 0.1

# The matrix `x` for the `rows` of `table` that can be predicted, in the order of time. Also the
# `inputs` of all rows, their `timeline`, the rows in which the plant is `idle`, the counts of
# `respelled` labels, and the `repairs` made.
design_matrix <- function(design, table, threads, most_slips = 1) {
  read <- read_terms(design, design$inputs, table, most_slips = most_slips)
  inputs <- read$values
  timeline <- table_timeline(design, table, "newdata")
  idle <- idle_rows(design$shutdown, inputs)
  if (design$strict) {
    rows <- predictable_rows(inputs)
    made <- list(x = inputs[rows, , drop = FALSE], rows = rows)
  } else {
    for (j in unique(design$features$input[design$features$kind == "known"])) {
      inputs[, j] <- lab_samples_of(design, replace(inputs[, j], idle, NA), timeline)
    }
    made <- derive_features(design, inputs, timeline, threads)
  }
  c(made, list(
    inputs = inputs, timeline = timeline, idle = idle, respelled = read$respelled,
    repairs = describe_new_repairs(design, design$inputs, read)
  ))
}

# `x` and its `rows`: those of the `wanted` ones that have the history for every feature.
derive_features <- function(design, inputs, timeline, threads, wanted = rep(TRUE, nrow(inputs))) {
  features <- design$features
  order <- timeline$order
  if (all(features$kind %in% c("value", "source") & features$size == 0) && all_usable(inputs)) {
    rows <- order[wanted[order]]
    return(list(x = inputs[rows, features$input, drop = FALSE], rows = rows))
  }
  args <- list(
    features = features, inputs = inputs[order, , drop = FALSE], rows = which(wanted[order]),
    depth = timeline$depth, carry = if (uses_history(design)) design$time$lags else 0,
    delay = min(design$time$delay, max_rows)
  )
  made <- rust("derive", args, threads, "Preparing inputs")
  list(x = made$x, rows = order[made$rows])
}

# The features at `kept`, and the sources that go with them.
with_sources <- function(design, kept) {
  features <- design$features
  computed <- columns_of(Filter(is_computed, design$inputs[unique(features$input[kept])]))
  needed <- pluck(design$inputs, "name", "") %in% computed |
    seq_along(design$inputs) %in% design$shutdown$inputs
  sort(union(kept, which(features$kind == "source" & needed[features$input])))
}

# The design that makes only the features at `kept`, and so asks for no other input.
prune_design <- function(design, kept) {
  design$features <- design$features[kept, ]
  used <- sort(unique(design$features$input))
  design$inputs <- design$inputs[used]
  design$features$input <- match(design$features$input, used)
  if (!is.null(design$shutdown)) design$shutdown$inputs <- match(design$shutdown$inputs, used)
  terms <- c(list(design$target), design$inputs)
  design$readers <- design$readers[columns_of(terms)]
  design$scope <- used_scope(design$scope, terms)
  design
}

# The table's columns that a design needs for a prediction.
design_columns <- function(design) {
  ordering <- if (uses_history(design)) c(design$time$column, design$time$group)
  union(columns_of(design$inputs), ordering)
}
