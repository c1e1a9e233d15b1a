# The search of selfx(). A `search` has the `effort` and the `orness`, and perhaps the `learners` to
# keep to and a function to `borrow` base models (see fit-targets.R).

quick_search <- list(effort = "quick", orness = 0.4)

# The `choice`, with what planned_sets() gives.
search_model <- function(problem, design, search) {
  long <- problem_rows(problem) > long_rows
  planned <- planned_sets(if (long) sampled_problem(problem) else problem, design, search)
  choose <- if (long) choose_on_holdout else choose_by_blend
  choice <- choose(planned$sets, problem, search, planned$skewed)
  planned$sets <- choice$sets
  planned$steps <- c(
    planned$steps, describe_treatments(choice$members), describe_losses(choice$members)
  )
  c(planned, list(choice = choice))
}
