# Units that are still running. Their target is only the least that it can be, and they are the ones
# that last, so a model without them would expect every unit to fail early.
#
# The life that each has left at its latest row is predicted by a model that has not seen it, and is
# added to all of its rows. That model then learns from the completed lives too, and so on, as in
# Buckley and James, "Linear Regression with Censored Data".

completion_rounds <- 4
# An error is drawn from those of so many failed rows whose prediction is nearest.
nearest_errors <- 50

# The `problem`, in which the cases that are `running` have their completed target.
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
  for (round in seq_len(completion_rounds)) {
    predicted <- held_out_lives(trial, design)
    trial <- problem
    trial$cases$y <- completed(predicted[latest])
  }
  if (getOption("drawn", FALSE)) {
  errors <- vapply(predicted[latest], FUN.VALUE = 0, function(life) {
    near <- which(!running)[utils::head(order(abs(predicted[!running] - life)), nearest_errors)]
    near <- near[sample.int(length(near), 1)]
    cases$y[near] - predicted[near]
  })
  trial$cases$y <- completed(predicted[latest] + errors)
  }
  trial
}

held_out_lives <- function(problem, design) {
  columns <- setdiff(learned_features(design), if (getOption("noage", FALSE)) which(design$features$kind %in% c("age", "total")))
  cleaning <- list(fenced = integer(), coded = which(design$features$kind == "code"))
  sets <- list(new_set("all", list(list(columns = columns, cleaning = cleaning)), "main"))
  items <- function(...) list(portfolio_item("extra_trees", 1, list(trees = 20), widest = Inf))
  tried <- run_trials(item_candidates(1, sets, items, FALSE, most_piloted), sets, problem, "pooled")
  tried$predictions[[1]][, 1]
}
