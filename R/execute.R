# Runs a grid of trials (see core/src/search/trials.rs), on this machine's threads or on workers.

# For each of the `trials`, its `outputs` and `note`, its `failure`, or how far `behind` it was when
# it left. Only the main grid of a search has a `race` (see racing.rs), and uses workers.
run_grid <- function(problem, sets, trials, race) {
  grid <- list(
    problem = core_problem(problem), sets = lapply(unname(sets), `[`, "views"), trials = trials,
    race = race
  )
  advance <- function(...) rust("trials", c(grid, list(...)), problem$threads, "Cross-validating")
  if (race == "none" || !has_workers()) {
    return(advance()$verdicts)
  }
  workers <- open_workers(grid)
  done <- list()
  # After Ctrl-C too, unless the workers could not be stopped and would keep R waiting.
  on.exit(if (is.null(progress$wanted) || can_cancel()) attempt(workers$close()))
  progress <- NULL
  repeat {
    progress <- advance(done = done)
    if (is.null(progress$wanted)) break
    done <- c(done, workers$run(progress$wanted))
  }
  progress$verdicts
}
