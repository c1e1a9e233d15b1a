# Progress of long work: a bar on a console, a few lines in a log, and nothing in a knitted report.

# A function of the work `done` and its `total`, which is 0 if unknown. A bar ends with the `frame`.
new_progress <- function(label, frame) {
  if (isTRUE(getOption("knitr.in.progress"))) {
    return(function(done, total) NULL)
  }
  if (cli::is_dynamic_tty()) {
    bar <- cli::cli_progress_bar(label, auto_terminate = FALSE, .envir = frame)
    return(function(done, total) {
      cli::cli_progress_update(id = bar, set = done, total = if (total > 0) total else NA)
    })
  }
  started <- proc.time()[["elapsed"]]
  due <- getOption("cli.progress_show_after", 15)
  function(done, total) {
    spent <- proc.time()[["elapsed"]] - started
    if (spent >= due) {
      due <<- 4 * max(spent, 15)
      share <- if (total > 0) paste0(": ", round(100 * done / total), "%")
      note(label, share, " after ", round(spent), " s.")
    }
  }
}
