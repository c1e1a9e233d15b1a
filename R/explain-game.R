# The game of core/src/explain, whose players are the user's columns.

# The players of a `model`. A whole spectrum is one.
#
# * `names`: of the players.
# * `of_column`: the player of each column, under that column's name.
# * `owners`: for each feature, the players that it is made from.
# * `joint`: the inputs that are computed from several players.
model_players <- function(model) {
  kept_with(model, "players", function() new_players(model$design, model_spectrum(model)))
}

new_players <- function(design, spectrum) {
  by_input <- lapply(design$inputs, function(term) {
    if (is_age(term)) age_column(design) else unname(term$columns)
  })
  columns <- unique(unlist(by_input))
  keys <- replace(seq_along(columns), columns %in% spectrum$points$variable, 0L)
  of_column <- stats::setNames(match(keys, unique(keys)), columns)
  input <- rep(seq_along(by_input), lengths(by_input))
  owners <- unname(split(unname(of_column)[match(unlist(by_input), columns)], input))
  owners <- lapply(owners, unique)
  list(
    names = c("the spectrum", columns)[unique(keys) + 1], of_column = of_column,
    owners = lapply(owners, function(players) list(players = players))[design$features$input],
    joint = which(lengths(owners) > 1 & is_derived(design))
  )
}

# The column that stands for the time since a batch's start.
age_column <- function(design) {
  design$time$column %||% design$group
}

numbered_predictor <- function(model, number) {
  if (number == 0) model else other_predictors(model)[[number]]
}

# The game of some `rows` and `references`, which are features. `number` is that of the predictor,
# as in new_served(). The model's own also predicts familiar composites as predict() would.
new_game <- function(model, players, rows, references, number = 0) {
  list(
    predictor = core_predictor(numbered_predictor(model, number)), familiar = core_familiar(model),
    bounds = as.double(model$outcome$bounds), players = length(players$names),
    owners = players$owners, rows = rows, references = references
  )
}

# R completes composites of at most so many cells at a time.
most_composite_cells <- 4e6

# A list of what an `operation` of the core gives for consecutive parts of a `game`'s rows. If they
# are `paired`, each has its own reference.
play <- function(operation, game, args, players, model, threads, paired = FALSE) {
  run <- function(game, wants_composites = FALSE) {
    all <- c(args, list(game = game, wants_composites = wants_composites))
    rust(operation, all, threads, "Explaining")
  }
  if (length(players$joint) == 0) {
    return(list(run(game)))
  }
  part_of <- function(rows) {
    sides <- c("rows", if (paired) "references")
    replace(game, sides, take_rows(game[sides], rows))
  }
  count <- nrow(game$rows)
  at_once <- max(most_composite_cells %/% max(length(run(part_of(1), TRUE)$x), 1), 1)
  is_present <- !feature_is(model$design$features, "looks_back")
  show <- new_progress("Explaining", environment())
  lapply(unname(split(seq_len(count), (seq_len(count) - 1) %/% at_once)), function(rows) {
    show(rows[1] - 1, count)
    part <- part_of(rows)
    part$completed <- recomputed(run(part, TRUE)$x, players$joint, model$design, is_present)
    run(part)
  })
}

# A `reference` is used whole up to so many rows.
most_references <- 1000
# At least so many rows stand for those of training, and more if a row's exact values would then
# take at most so many composites.
least_training_references <- 48
composites_per_row <- 2200

# At most `count` rows `x` with their `weights`, which stand for all the `cases`. They have the same
# mean of the `predictions`. Its `core` says what they stand for (see explain/reference.rs).
condensed <- function(cases, predictions, count) {
  weights <- cases$weights %||% rep(1, nrow(cases$x))
  args <- list(x = cases$x, predictions = predictions, weights = weights, count = count)
  sample <- rust("condense", args)
  means <- colSums(cases$x * weights, TRUE) / colSums((!is.na(cases$x)) * weights)
  list(
    x = cases$x[sample$rows, , drop = FALSE],
    core = list(weights = sample$weights, rows = nrow(cases$x), means = unname(means))
  )
}

# condensed() for the rows that a model keeps, or that one of its stages does. `number` is that of
# the predictor, and `output` the column of its predictions.
training_reference <- function(model, number, output, threads) {
  kept_with(model, paste("reference", number, output), function() {
    predictor <- numbered_predictor(model, number)
    kept <- predictor$kept %||% model$kept
    if (!is.null(model$design$forecast)) {
      # The lead is none of the user's columns, so the reference has the same.
      kept$x[, lead_column(model$design)] <- model$design$forecast$lead
      kept$fitted <- NULL
    }
    fitted <- kept$fitted %||% predict_cases(predictor, model, kept["x"], threads)$value
    count <- composites_per_row %/% 2^min(length(model_players(model)$names), 20)
    condensed(kept, fitted[, output], min(max(count, least_training_references), most_references))
  })
}

# The Shapley values of the features `x` against a condensed() `reference`: the `contributions` and
# their standard `errors`, with a column for each player, and the `baseline`.
shapley_values <- function(x, reference, model, players, number, output, threads) {
  game <- new_game(model, players, x, reference$x, number)
  args <- list(reference = reference$core, output = output, seed = model$seed)
  parts <- play("shapley", game, args, players, model, threads)
  stacked <- function(name) do.call(rbind, lapply(parts, `[[`, name))
  list(
    contributions = stacked("contributions"), errors = stacked("errors"),
    baseline = parts[[1]]$baseline
  )
}
