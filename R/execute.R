# Runs a grid of trials (see core/src/search/trials.rs), on this machine's threads or on the
# workers of the user's future::plan().

# For each of the `trials`, its `outputs` and `note`, its `failure`, or how far `behind` it was when
# it left. Only the main grid of a search has a `race` (see racing.rs), and uses workers.
run_grid <- function(problem, sets, trials, race, kept_fits = "none") {
  grid <- list(
    problem = core_problem(problem), sets = lapply(unname(sets), `[`, "feature_sets"),
    trials = trials, race = race, kept_fits = kept_fits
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

# What a worker remembers between the chunks of one grid.
worker_cache <- new.env()

has_workers <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan(), "uniprocess")
}

# Runs on a worker. `data` comes with its first chunk only. Returns NULL if that has not happened.
run_chunk <- function(key, data, tasks) {
  if (!is.null(data) || is.null(tasks)) worker_cache$grid <- list(key = key, data = data)
  if (identical(worker_cache$grid$key, key) && !is.null(tasks)) {
    threads <- resolve_threads(getOption("selfX.threads", 1))
    suppressMessages(
      rust("tasks", list(grid = worker_cache$grid$data, numbers = tasks), threads)$done
    )
  }
}

send_chunk <- function(key, data, tasks) {
  sent <- list(chunk = list(key, data, tasks), version = getNamespaceVersion("selfX"))
  work <- quote({
    installed <- if (requireNamespace("selfX", quietly = TRUE)) getNamespaceVersion("selfX")
    list(version = installed, results = if (identical(installed, version)) {
      do.call(asNamespace("selfX")$run_chunk, chunk)
    })
  })
  old <- options(future.globals.maxSize = Inf)
  on.exit(options(old))
  # A frame of ours as the future's environment would travel with it, data and all.
  on_worker(future::future(work, envir = globalenv(), substitute = FALSE, globals = sent))
}

on_worker <- function(code) {
  tryCatch(code, error = function(cause) {
    abort_selfx(
      "worker", "A worker of future::plan() failed or was lost. Set the plan again, or use ",
      "plan(\"sequential\"). The cause: ", conditionMessage(cause)
    )
  })
}

chunk_results <- function(future) {
  reply <- on_worker(future::value(future))
  ours <- getNamespaceVersion("selfX")
  if (!identical(reply$version, ours)) {
    abort_selfx(
      "worker", "A worker has ", if (is.null(reply$version)) "no selfX" else "selfX ",
      reply$version, ", and this session has version ", ours, ". Install the same one on all."
    )
  }
  reply$results
}

# `run(tasks)` runs the tasks of the grid `data` with these numbers, and `close()` lets the workers
# forget the data. Workers that stay alive get the data once and then many small chunks. A batch job
# gets one chunk.
open_workers <- function(data) {
  key <- basename(tempfile(paste0(Sys.getpid(), "-")))
  count <- min(future::nbrOfWorkers(), 50)
  lasting <- inherits(future::plan(), "cluster")
  unserved <- count
  send <- function(tasks, again = FALSE) {
    unserved <<- unserved - 1
    send_chunk(key, if (again || !lasting || unserved >= 0) data, tasks)
  }
  list(
    run = function(tasks) run_chunks(tasks, if (lasting) 8 * count else count, count, send),
    close = function() {
      if (lasting) {
        lapply(lapply(seq_len(count), function(k) send_chunk("", NULL, NULL)), chunk_results)
      }
    }
  )
}

# Older versions of future cannot stop a worker.
can_cancel <- function() {
  utils::packageVersion("future") >= "1.49.0"
}

cancel_futures <- function(futures) {
  if (length(futures) > 0 && can_cancel()) {
    attempt(getExportedValue("future", "cancel")(futures))
    # Collecting them frees their workers.
    for (cancelled in futures) suppressWarnings(attempt(future::value(cancelled)))
  }
}

run_chunks <- function(tasks, chunks, workers, send) {
  waiting <- unname(split(seq_along(tasks), rep_len(seq_len(chunks), length(tasks))))
  results <- vector("list", length(tasks))
  running <- list()
  on.exit(cancel_futures(lapply(running, `[[`, "future")))
  show <- new_progress("Cross-validating on workers", environment())
  while (length(waiting) + length(running) > 0) {
    while (length(waiting) > 0 && length(running) < workers) {
      running <- c(running, list(list(places = waiting[[1]], future = send(tasks[waiting[[1]]]))))
      waiting <- waiting[-1]
    }
    done <- Position(function(job) on_worker(future::resolved(job$future, timeout = 0.01)), running)
    if (is.na(done)) {
      Sys.sleep(0.01)
    } else {
      places <- running[[done]]$places
      outcomes <- chunk_results(running[[done]]$future)
      if (is.null(outcomes)) {
        running[[done]]$future <- send(tasks[places], again = TRUE)
      } else {
        results[places] <- outcomes
        running[[done]] <- NULL
      }
    }
    show(sum(lengths(results) > 0), length(tasks))
  }
  results
}
