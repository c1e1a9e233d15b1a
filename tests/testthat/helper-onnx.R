# What onnxruntime gives for a model on each of some tables. SELFX_PYTHON names a Python that has
# it.
score_onnx <- function(models, tables) {
  python <- Sys.getenv("SELFX_PYTHON")
  testthat::skip_if(python == "", "SELFX_PYTHON is not set.")
  as_cells <- function(x) {
    if (is.character(x) || is.factor(x)) {
      replace(as.character(x), is.na(x), "")
    } else {
      replace(sprintf("%a", as.double(x)), is.na(x), "nan")
    }
  }
  files <- tempfile(rep("model", length(models)))
  on.exit(unlink(files))
  jobs <- unlist(Map(models, tables, files, f = function(model, table, file) {
    job <- list(
      file = jsonlite::unbox(model.export(model, file)), columns = lapply(table, as_cells)
    )
    jsonlite::toJSON(job)
  }))
  # R's library path would make Python load another Python's library.
  said <- system2(
    python, testthat::test_path("score_onnx.py"), TRUE, input = jobs, env = "LD_LIBRARY_PATH="
  )
  testthat::expect_length(said, length(jobs))
  lapply(said, jsonlite::fromJSON)
}

# Each of the `models` gives the same in onnxruntime as in R, on the `table` or on its own.
expect_exports <- function(models, table) {
  if (inherits(models, "selfx_model")) models <- list(model = models)
  tables <- if (is.data.frame(table)) rep(list(table), length(models)) else table
  scored <- score_onnx(models, tables)
  for (k in seq_along(scored)) {
    ask <- function(...) suppressWarnings(suppressMessages(predict(models[[k]], tables[[k]], ...)))
    same <- function(output, expected) {
      found <- suppressWarnings(as.double(unlist(scored[[k]][[output]])))
      gaps <- abs(found - expected) / pmax(abs(expected), 1)
      gaps[is.na(found) != is.na(expected)] <- Inf
      label <- paste(names(models)[k], output, "in row", which.max(c(gaps, 0)))
      testthat::expect_lt(max(gaps, 0, na.rm = TRUE), 1e-9, label = label)
    }
    status <- as.character(unlist(scored[[k]]$selfx_status))
    testthat::expect_equal(status, as.character(ask(type = "status")), label = names(models)[k])
    if (is.factor(ask())) {
      same("selfx_prob", c(ask(type = "prob")))
      testthat::expect_equal(
        scored[[k]]$selfx_fit, replace(as.character(ask()), status == "none", "")
      )
    } else {
      ranges <- ask(interval = "prediction")
      ranges <- if (is.list(ranges)) do.call(rbind, ranges) else ranges
      for (end in c("fit", "lwr", "upr")) same(paste0("selfx_", end), ranges[, end])
    }
  }
  invisible(scored)
}
