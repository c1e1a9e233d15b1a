# SELFX_PYTHON names a Python with onnxruntime, and SELFX_OLDEST_PYTHON may name one with the oldest
# onnxruntime that the help allows.
onnx_pythons <- function() {
  testthat::skip_if(Sys.getenv("SELFX_PYTHON") == "", "SELFX_PYTHON is not set.")
  setdiff(Sys.getenv(c("SELFX_PYTHON", "SELFX_OLDEST_PYTHON")), "")
}

# For each of the runtimes, what it gives for each of the `models` on its table.
score_onnx <- function(models, tables) {
  pythons <- onnx_pythons()
  # A column is given as text and as numbers, and the file takes the one that it asks for.
  as_cells <- function(x) {
    numbers <- if (is.character(x)) rep(NA, length(x)) else as.double(x)
    list(
      texts = replace(as.character(x), is.na(x), ""),
      numbers = replace(sprintf("%a", numbers), is.na(numbers), "nan")
    )
  }
  files <- tempfile(rep("model", length(models)))
  on.exit(unlink(files))
  jobs <- unlist(Map(models, tables, files, f = function(model, table, file) {
    job <- list(
      file = jsonlite::unbox(suppressMessages(model.export(model, file))),
      columns = lapply(table, as_cells)
    )
    jsonlite::toJSON(job)
  }))
  lapply(pythons, function(python) {
    # R's library path would make Python load another Python's library.
    said <- system2(
      python, testthat::test_path("score_onnx.py"), TRUE, input = jobs, env = "LD_LIBRARY_PATH="
    )
    testthat::expect_length(said, length(jobs))
    lapply(said, jsonlite::fromJSON)
  })
}

# Each of the `models` gives the same in onnxruntime as in R, on the `table` or on its own.
expect_exports <- function(models, table) {
  if (inherits(models, "selfx_model")) models <- list(model = models)
  tables <- if (is.data.frame(table)) rep(list(table), length(models)) else table
  by_runtime <- score_onnx(models, tables)
  for (scored in by_runtime) {
    for (k in seq_along(scored)) {
      label <- paste(names(models)[k], "on", scored[[k]]$runtime)
      expect_same_results(scored[[k]], models[[k]], tables[[k]], label)
    }
  }
  invisible(by_runtime[[1]])
}

expect_same_results <- function(scored, model, table, label) {
  ask <- function(...) suppressWarnings(suppressMessages(predict(model, table, ...)))
  expect_same <- function(output, expected) {
    given <- suppressWarnings(as.double(unlist(scored[[output]])))
    gaps <- abs(given - expected) / pmax(abs(expected), 1)
    gaps[is.na(given) != is.na(expected)] <- Inf
    where <- paste(label, output, "in row", which.max(c(gaps, 0)))
    testthat::expect_lt(max(gaps, 0, na.rm = TRUE), 1e-9, label = where)
  }
  status <- as.character(unlist(scored$selfx_status))
  testthat::expect_equal(status, as.character(ask(type = "status")), label = label)
  if (is.factor(ask())) {
    expect_same("selfx_prob", c(ask(type = "prob")))
    classes <- as.character(unlist(scored$selfx_fit))
    testthat::expect_equal(classes, replace(as.character(ask()), status == "none", ""))
  } else {
    ranges <- ask(interval = "prediction")
    ranges <- if (is.list(ranges)) do.call(rbind, ranges) else ranges
    for (end in c("fit", "lwr", "upr")) expect_same(paste0("selfx_", end), ranges[, end])
  }
}
