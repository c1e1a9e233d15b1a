# A design says how a table becomes the matrix that a model's members read.

# A design is plain data, and is saved with its model. A field that does not apply is absent. Those
# that are no arguments here are added while the model is trained.
#
# * `target` and `inputs`: terms (see formula.R). A category has its `levels`, and one column of a
#   term that gives several has its `part`. `missing` is the share of training rows without it.
# * `readers`: for each column of the table that they use, how to read it (see read-column.R).
# * `scope`: what else their calls use.
# * `features`: a row for each column of the matrix (see design-features.R).
# * `time`: how rows follow each other (see design-timeline.R), or NULL.
# * `sampling`: how new rows may fill in the target between its samples (see design-learn.R).
# * `shutdown`: in a model of format 2 that never learned its idle rows, the limits of the `inputs`
#   that mark them, and the target's `level` there with the `scale` of its error.
# * `group`: the column that names each row's line or batch, or NULL.
# * `batch`: what a model of batches knows of them (see design-batch.R), or NULL.
# * `forecast`: what a forecast knows, and its leads (see design-forecast.R), or NULL.
# * `units`: the column of any batches or units that are held out whole. They are no lines.
# * `weights`: the column of the rows' weights, or NULL; and their `usual_weight`.
# * `fills_gaps`: whether a row with a gap is predicted, and `needs_input`: unless it has only gaps.
# * `ages`: how old the target's known values were in training (see design-matrix.R).
# * `does_without`: whether the model has a fallback for rows whose known target is late.
new_design <- function(target, inputs, readers, fills_gaps, needs_input, features = NULL,
                       scope = NULL, group = NULL, weights = NULL) {
  new_record(
    "selfx_design", target = target, inputs = inputs, readers = readers, fills_gaps = fills_gaps,
    needs_input = needs_input, features = features, scope = scope, group = group, weights = weights
  )
}

# For numeric columns that are taken as they are.
plain_design <- function(inputs, target, readers) {
  new_design(
    column_term(target), lapply(inputs, column_term), readers,
    fills_gaps = FALSE, needs_input = FALSE, features = plain_features(inputs)
  )
}

input_names <- function(design) {
  pluck(design$inputs, "name", "")
}

is_labelled <- function(terms) {
  lengths(lapply(terms, `[[`, "levels")) > 0
}

# The features at `kept`, and the sources that go with them.
with_sources <- function(design, kept) {
  features <- design$features
  computed <- columns_of(Filter(is_computed, design$inputs[unique(features$input[kept])]))
  needed <- input_names(design) %in% computed | seq_along(design$inputs) %in% design$shutdown$inputs
  sort(union(kept, which(!feature_is(features, "learned") & needed[features$input])))
}

# The inputs that the features at `kept` are made from.
inputs_behind <- function(design, kept) {
  sort(unique(design$features$input[kept]))
}

# The design that makes only the features at `kept`, and so asks for no other input.
prune_design <- function(design, kept) {
  used <- inputs_behind(design, kept)
  design$features <- design$features[kept, ]
  design$inputs <- design$inputs[used]
  design$features$input <- match(design$features$input, used)
  if (!is.null(design$shutdown)) design$shutdown$inputs <- match(design$shutdown$inputs, used)
  terms <- c(list(design$target), design$inputs)
  design$readers <- design$readers[names(design$readers) %in% columns_of(terms)]
  design$scope <- used_scope(design$scope, terms)
  design
}

# The table's columns that a design needs for a prediction.
design_columns <- function(design) {
  ordering <- if (uses_history(design)) c(design$time$column, design$time$group)
  union(columns_of(design$inputs), ordering)
}

# The inputs that the plant supplies, unlike the clock and the target's own past.
measured_inputs <- function(design) {
  features <- design$features
  unique(features$input[feature_is(features, "measured")])
}

# For each input of a forecast, whether its values are known in advance.
is_known_ahead <- function(design) {
  known <- c(design$forecast$ahead, design$time$column, design$time$group)
  vapply(design$inputs, function(term) all(term$columns %in% known), TRUE)
}
