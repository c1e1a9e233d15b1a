# Runs in the app's second R process: the steps of the script, and then a view of their results.

# For each sequence of steps, by their names: the `code` that was last run, its `warnings`, and the
# environment `results`, whose parents hold those of the earlier steps.
steps_done <- new.env()

progress_file <- function(folder) {
  file.path(folder, "progress.rds")
}

# The `value` or the `error`, and the `warnings` of the view and the steps; or NULL if interrupted.
run_request_of_app <- function(request, folder, settings = list()) {
  before <- options(c(settings, width = 84, readr.show_progress = FALSE))
  on.exit(options(before))
  tell_progress <- function(news) {
    share <- if (news$total > 0) round(news$done / news$total, 2)
    saveRDS(list(label = news$label, share = share), progress_file(folder))
  }
  answer <- function() {
    done <- run_steps(request$steps)
    view <- with_warnings(do.call(request$view, c(list(done$results), request$args)))
    list(value = view$value, warnings = unique(c(done$warnings, view$warnings)))
  }
  tryCatch(
    withCallingHandlers(suppressMessages(answer()), selfx_progress = tell_progress),
    error = function(cause) list(error = plain_message(cause)), interrupt = function(cause) NULL
  )
}

# Runs the `steps` that have changed since they were last run. Only the last one's warnings are
# kept, since the others' were shown with their own results.
run_steps <- function(steps) {
  package <- asNamespace("selfX")
  exports <- mget(getNamespaceExports(package), package, inherits = TRUE)
  done <- list(results = list2env(exports, parent = globalenv()))
  for (k in seq_along(steps)) {
    so_far <- steps[seq_len(k)]
    path <- paste(pluck(so_far, "name", ""), collapse = "/")
    if (!identical(steps_done[[path]]$code, so_far)) {
      outdated <- names(steps_done)[startsWith(paste0(names(steps_done), "/"), paste0(path, "/"))]
      rm(list = outdated, envir = steps_done)
      results <- new.env(parent = done$results)
      run <- with_warnings(for (line in steps[[k]]$code) eval(line, results))
      steps_done[[path]] <- list(code = so_far, results = results, warnings = run$warnings)
    }
    done <- steps_done[[path]]
  }
  done
}

# The `value` of some `code`, and the texts of selfX's own `warnings`.
with_warnings <- function(code) {
  warnings <- character()
  value <- withCallingHandlers(code, warning = function(cause) {
    if (inherits(cause, "selfx_warning")) warnings <<- c(warnings, plain_message(cause))
    tryInvokeRestart("muffleWarning")
  })
  list(value = value, warnings = warnings)
}

plain_message <- function(condition) {
  cli::ansi_strip(as_legible(conditionMessage(condition)))
}

# Text that a browser can be sent, also if its file was read in the wrong encoding.
as_legible <- function(text) {
  iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "?")
}
