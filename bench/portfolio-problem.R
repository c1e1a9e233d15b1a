# A table as the search of selfx() gets it, with the features of its test rows.

internal <- asNamespace("selfX")

search_problem <- function(table) {
  problem <- design <- NULL
  keep <- function(frame) {
    problem <<- frame$problem
    design <<- frame$design
    stop(structure(class = c("kept", "condition"), list()))
  }
  suppressMessages({
    trace("search_model", bquote(.(keep)(environment())), where = internal, print = FALSE)
    tryCatch(
      suppressWarnings(selfx(y ~ ., table$train, folds = "random", threads = 1)), kept = identity
    )
    untrace("search_model", where = internal)
  })
  search <- list(effort = "quick", orness = 0.4)
  planned <- internal$planned_sets(problem, design, search)
  piloted <- internal$run_pilots(planned$sets, problem, search, planned$skewed)
  test <- internal$design_matrix(design, internal$read_new_rows(design, table$test), 1)
  y <- table$test$y[test$rows]
  if (is.factor(y)) y <- match(as.character(y), design$target$levels) - 1
  list(
    problem = problem, design = design, sets = piloted$sets, set = piloted$ahead[1],
    skewed = planned$skewed, test = list(x = test$x, y = as.double(y))
  )
}

# The RMSE or the log loss of predictions as the core gives them.
error_of <- function(y, predicted) {
  if (ncol(predicted) == 1) {
    sqrt(mean((y - predicted)^2))
  } else {
    -mean(log(predicted[cbind(seq_along(y), y + 1)] + 1e-4))
  }
}

# A text for each row of a table of settings, by which the store knows it.
setting_keys <- function(settings) {
  do.call(paste, settings)
}
