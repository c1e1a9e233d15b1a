# A design says how a table becomes the matrix that a model's members read. It is plain data:
#
# * `target` and `inputs`: terms (see formula.R). A category has its `levels`, and one column of a
#   term that gives several has its `part`. `missing` is the share of training rows without it.
# * `readers`: for each column of the table that they use, its `kind`, decimal `mark` and `unit`.
# * `scope`: what else their calls use.
# * `features`: a row for each column of the matrix, made by core/src/derive.rs from one `input`.
# * `time`: how rows follow each other (see timeline.R), or NULL.
# * `strict`: whether the table must be clean, as for modeling.owa().

most_levels <- 1e4
# Each of this many commonest levels gets a column of its own.
most_indicators <- 30

plain_design <- function(inputs, target) {
  term <- function(name) list(name = name)
  list(
    target = term(target), inputs = lapply(inputs, term), strict = TRUE,
    features = new_features(inputs, seq_along(inputs), "value")
  )
}

new_features <- function(name, input, kind, size = 0) {
  n <- length(name)
  list2DF(list(
    name = name, input = rep_len(input, n), kind = rep_len(kind, n),
    size = rep_len(as.double(size), n)
  ))
}

is_design <- function(design) {
  is.list(design) && rlang::is_bool(design$strict) && is.list(design$inputs) &&
    is.data.frame(design$features) && identical(max(design$features$input), length(design$inputs))
}

target_columns <- function(design) {
  if (design$strict) design$target$name else columns_of(list(design$target), design)
}

# The target in `table`, with NA where it is unusable; or NULL if the table lacks it.
design_target <- function(design, table) {
  if (all(target_columns(design) %in% names(table))) {
    y <- term_matrix(design, list(design$target), table)[, 1]
    replace(y, !is_usable(y), NA)
  }
}

# The matrix `x` for the `rows` of `table` that can be predicted, in the order of time. Also the
# `inputs` of all rows, and their `timeline`.
design_matrix <- function(design, table, threads) {
  inputs <- term_matrix(design, design$inputs, table)
  timeline <- table_timeline(design, table, "newdata")
  made <- if (design$strict) {
    rows <- predictable_rows(inputs)
    list(x = inputs[rows, , drop = FALSE], rows = rows)
  } else {
    derive_features(design, inputs, timeline, threads)
  }
  c(made, list(inputs = inputs, timeline = timeline))
}

# `x` and its `rows`: those of the `wanted` ones that have the history for every feature.
derive_features <- function(design, inputs, timeline, threads, wanted = rep(TRUE, nrow(inputs))) {
  features <- design$features
  order <- timeline$order
  if (all(features$kind == "value" & features$size == 0) && all_usable(inputs)) {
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

# The design that makes only the features at `kept`, and so asks for no other input.
prune_design <- function(design, kept) {
  design$features <- design$features[kept, ]
  used <- sort(unique(design$features$input))
  design$inputs <- design$inputs[used]
  design$features$input <- match(design$features$input, used)
  design$readers <- design$readers[columns_of(c(list(design$target), design$inputs), design)]
  design
}

# The table's columns that a design needs for a prediction.
design_columns <- function(design) {
  if (design$strict) {
    return(pluck(design$inputs, "name", ""))
  }
  ordering <- if (uses_history(design)) c(design$time$column, design$time$group)
  union(columns_of(design$inputs, design), ordering)
}
