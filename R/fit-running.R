# Units that are still running. Their target is only the least that it can be, and they are the ones
# that last, so a model without them would expect every unit to fail early.
#
# The life that each has left at its latest row is predicted by a model that has not seen it, and is
# added to all of its rows. That model then learns from the completed lives too, and so on, as in
# Buckley and James, "Linear Regression with Censored Data".

# The lives of the last few rounds are averaged.
completion_rounds <- 12
averaged_rounds <- 4
# An error is drawn from those of so many failed rows whose prediction is nearest.
nearest_errors <- 50

# The `problem`, in which the cases that are `running` have their completed target. It also has
# `plausible` targets, in which each completed life is off by a likely error.
with_completed_lives <- function(problem, design, running) {
  cases <- problem$cases
  units <- split(seq_along(cases$y), cases$groups)
  cap <- cap_of(cases$y, units)
  units <- Filter(function(rows) running[rows[1]], units)
  latest <- vapply(units, function(rows) rows[which.max(cases$elapsed[rows])], 0L)
  completed <- function(lives) {
    y <- cases$y
    y[unlist(units)] <- y[unlist(units)] + rep(pmax(lives - y[latest], 0), lengths(units))
    pmin(y, cap)
  }
  trial <- problem
  trial$folds$splits <- lapply(problem$folds$splits, function(split) {
    replace(split, "train", list(split$train[!running[split$train]]))
  })
  rounds <- vector("list", completion_rounds)
  for (round in seq_along(rounds)) {
    rounds[[round]] <- held_out_lives(trial, design)
    trial <- replace(problem, "seed", draw_seed())
    trial$cases$y <- completed(rounds[[round]][latest])
  }
  predicted <- rowMeans(do.call(cbind, utils::tail(rounds, averaged_rounds)))
  trial$cases$y <- completed(predicted[latest])
  drawn <- completed(
    predicted[latest] + drawn_errors(predicted[latest], predicted[!running], cases$y[!running])
  )
  replace(trial, "plausible", list(drawn))
}

# Nothing that grows with the age is an input here. The first units to fail are the short-lived
# ones, and would teach that no unit gets older.
held_out_lives <- function(problem, design) {
  kinds <- design$features$kind
  columns <- setdiff(learned_features(design), which(kinds %in% c("age", "total", "dwell")))
  cleaning <- list(fenced = integer(), coded = which(kinds == "code"))
  sets <- list(new_set("all", list(list(columns = columns, cleaning = cleaning)), "main"))
  items <- function(...) list(portfolio_item("extra_trees", list(trees = 20)))
  tried <- run_trials(item_candidates(1, sets, items, FALSE, most_piloted), sets, problem, "pooled")
  tried$predictions[[1]][, 1]
}

# For each of the `lives`, an error to either side, as large as one that was made in `predicting` a
# like life that was then `observed`.
drawn_errors <- function(lives, predicting, observed) {
  vapply(lives, FUN.VALUE = 0, function(life) {
    near <- utils::head(order(abs(predicting - life)), nearest_errors)
    near <- near[sample.int(length(near), 1)]
    sample(c(-1, 1), 1) * (observed[near] - predicting[near])
  })
}

# A completed life is itself a prediction, and so is too easy to hit. The `choice` keeps what it has
# learned from those lives, and is judged on the `plausible` ones of the `problem`.
judged_on_plausible_lives <- function(choice, problem, orness) {
  choice$members <- fit_as_planned(choice, problem)
  problem$cases$y <- problem$plausible
  choice$assessment <- assess(choice$assessment$held_out, problem, orness)
  choice$candidates[1, names(choice$assessment$pooled)] <- as.list(choice$assessment$pooled)
  list(choice = choice, problem = problem)
}
