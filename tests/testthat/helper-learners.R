golden <- function(name) {
  path <- testthat::test_path("fixtures", name)
  read_json <- function(path) jsonlite::fromJSON(path, simplifyDataFrame = FALSE)
  if (endsWith(name, ".csv")) read.csv(path) else read_json(path)
}

golden_splits <- c("mtcars3", "mtcars10", "smooth")

golden_split <- function(name) {
  d <- golden(if (name == "smooth") "data_smooth.csv" else "data_mtcars.csv")
  x <- as.matrix(d[if (name == "mtcars3") c("cyl", "disp", "wt") else 2:(ncol(d) - 1)])
  y <- d[[ncol(d)]]
  train <- d$split == "train"
  list(x = x[train, ], y = y[train], test_x = x[!train, ], test_y = y[!train])
}

# Fits one leaderboard entry, and returns its `state` and a function that predicts.
fit_learner <- function(id, x, y, normalisation = "none", seed = 1L, options = list()) {
  entry <- all_entries[all_entries$learner == id, ]
  method <- new_method(entry$engine, options, normalisation)
  member <- new_member(method, list(columns = seq_len(ncol(x))), entry$output)
  members <- fit_members(list(member), bare_problem(x, y, seed = seed))
  list(state = members[[1]]$pipeline$state, predict = function(x) {
    predict_members(members, x, 1)[, 1]
  })
}

bare_problem <- function(x, y, fold = blocked_folds(length(y)), seed = 1L) {
  new_problem(new_cases(x, y), number_outcome(), new_folds(fold, "given"), seed, 1)
}

all_entries <- catalogue()$entries[catalogue()$entries$takes_numbers, ]

# The median test RMSE over seeds, under the best normalisation.
golden_rmse <- function(id, name, seeds = 1:21) {
  s <- golden_split(name)
  scaled <- all_entries$uses_scale[all_entries$learner == id]
  min(vapply(if (scaled) c("zscore", "minmax") else "none", function(normalisation) {
    median(vapply(seeds, function(seed) {
      rmse(s$test_y, fit_learner(id, s$x, s$y, normalisation, seed)$predict(s$test_x))
    }, 0))
  }, 0))
}
