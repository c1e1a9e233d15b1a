# The only caller of the generated wrappers.

# Runs one operation of src/rust/src/ops and returns its result. `progress` names the bar that
# appears if the work takes long. Leaving early, by Ctrl-C or otherwise, stops the threads.
rust <- function(operation, args = list(), threads = 1L, progress = "Working") {
  job <- job_start(operation, args, as.integer(threads))
  on.exit(job_finish(job))
  show <- NULL
  repeat {
    state <- job_wait(job, 0.05)
    if (state[1] == 1) break
    Sys.sleep(0) # lets R act on an interrupt
    if (is.null(show)) show <- new_progress(progress, environment())
    show(state[2], state[3])
  }
  result <- job_finish(job)
  if (!is.null(result$err)) abort_from_rust(result$kind, result$err)
  result$ok
}

abort_from_rust <- function(kind, text) {
  switch(kind,
    damaged = abort_damaged(text),
    memory = abort_memory("It ran out during the work."),
    numeric = abort_selfx(kind, "The computation failed: ", text, "."),
    internal = abort_selfx(kind, "This is a bug in selfX; please report it: ", text),
    abort_selfx(kind, text)
  )
}

resolve_threads <- function(threads) {
  threads <- threads %||% getOption("selfX.threads") %||% default_threads()
  check_number(threads, "threads", 1, 1024, whole = TRUE)
}

# A few rows are done before a second thread could start.
threads_for <- function(rows, threads) {
  if (rows < 100 && is.null(threads)) 1 else resolve_threads(threads)
}

# future sets `mc.cores` to 1 in its workers. mirai does not, so its daemons are asked.
default_threads <- function() {
  on_daemon <- if (isNamespaceLoaded("mirai")) get0("on_daemon", asNamespace("mirai"))
  if (!is.null(on_daemon) && on_daemon()) {
    return(1)
  }
  checking <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false") ||
    nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))
  max(1, min(available_cores(), as.integer(getOption("mc.cores")), if (checking) 2))
}

# All randomness in Rust descends from this draw, so set.seed() governs it.
draw_seed <- function() {
  sample.int(.Machine$integer.max, 1)
}
