# A member is a `method` on a `feature_set` (see core/src/model/recipe.rs), with its `output`,
# its `weight` and, once it is fitted, its `pipeline`.

# The fields are those of `Method` in recipe.rs. A `loss` is added by with_loss().
new_method <- function(learner, options = NULL, normalisation = "none", warp = FALSE,
                       detrend = FALSE, row_limit = NULL, native = NULL, made = NULL,
                       base_model = NULL, by_lead = NULL) {
  method <- list(
    learner = learner, options = as.list(options), normalisation = normalisation, warp = warp,
    detrend = detrend, row_limit = row_limit
  )
  method <- c(method, native = native, made = made, by_lead = by_lead)
  c(method, if (!is.null(base_model)) list(base_model = base_model))
}

new_member <- function(method, feature_set, output = 1L, weight = 1, gain = 1) {
  member <- list(method = method, feature_set = feature_set, output = output, weight = weight)
  c(member, gain = if (gain != 1) gain)
}

# Fits the `members` on `rows`. With the number of a `split`, they are the very fits of that split.
fit_members <- function(members, problem, rows = problem$folds$training, split = 0) {
  args <- list(
    members = members, data = as_dataset(problem$cases, problem$outcome), rows = rows,
    rows_depend = problem$folds$rows_depend, seed = problem$seed, split = split
  )
  pipelines <- rust("fit", args, problem$threads, "Fitting the winner")$pipelines
  Map(replace, members, "pipeline", lapply(pipelines, list))
}

predict_members <- function(members, x, threads) {
  rust("predict", list(members = members, x = x), threads, "Predicting")$value
}

# What each member's learner can show of itself.
describe_members <- function(members) {
  rust("describe", list(members = members))$members
}

is_learner <- function(member) {
  member$method$learner != "mean"
}

member_columns <- function(members) {
  unlist(lapply(members, function(member) member$feature_set$columns))
}

# The `members` for a matrix that has only the columns `kept`.
renumber_members <- function(members, kept) {
  renumber <- function(columns) match(intersect(columns, kept), kept)
  lapply(members, function(member) {
    member$feature_set$columns <- renumber(member$feature_set$columns)
    if (!is.null(member$feature_set$cleaning)) {
      member$feature_set$cleaning <- lapply(member$feature_set$cleaning, renumber)
    }
    member
  })
}
