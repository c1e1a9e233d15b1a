# Hands the app's work to another R process, so that the page stays alive.
#
# A page says what it wants as a reactive *request*: the `steps` of the script, and a `view` of
# their results. An answer is shown only while its request is still the one that is wanted. So no
# old result can look current, and a worker that died is replaced by running the steps again.

poll_milliseconds <- 50
# Work that is no longer wanted may go on for the first time, since most ends by itself. If it has
# not heeded an interrupt after the second, its process is ended.
patience_seconds <- c(unwanted = 1, interrupted = 5)

# `view` names a function in app-views-*.R, which gets `...`. `label` is shown while it is worked
# on.
new_request_for <- function(label, steps, view, ...) {
  list(label = label, steps = lapply(steps, `[`, c("name", "code")), view = view, args = list(...))
}

progress_bar <- function() {
  shiny::div(
    class = "work", shiny::uiOutput("progress", role = "status"),
    shiny::conditionalPanel("output.is_working", app_button("Stop", "stop", class = "btn-danger"))
  )
}

# Gives the tab's `folder`, and `answer(name, request)`, which makes a reactive answer. That is
# NULL, or has a `value` or an `error`, and any `warnings`. Earlier requests are served first.
new_runner <- function(session) {
  folder <- tempfile("selfx-app-")
  dir.create(folder, mode = "0700")
  state <- rlang::env(folder = folder, worker = new_worker(folder), job = NULL, requests = list())
  answers <- shiny::reactiveValues()
  progress <- shiny::reactiveVal()
  session$onSessionEnded(function() {
    state$worker$close(grace = 0)
    unlink(folder, recursive = TRUE)
  })
  open_requests <- shiny::reactive({
    wanted <- Filter(length, lapply(state$requests, function(request) request()))
    is_answered <- function(name) identical(answers[[name]]$request, wanted[[name]])
    wanted[!vapply(as.character(names(wanted)), is_answered, TRUE)]
  })
  shiny::observe({
    open <- open_requests()
    done <- advance(state, open)
    if (!is.null(done)) answers[[done$name]] <- done
    progress(if (length(open) > 0) progress_of(state, open[[1]]$label))
    if (length(open) > 0 || !is.null(state$job)) shiny::invalidateLater(poll_milliseconds)
  })
  shiny::observeEvent(session$input$stop, {
    open <- open_requests()
    for (name in names(open)) {
      answers[[name]] <- cut_off(name, open[[name]], "You stopped this work.")
    }
  })
  start_again <- function() {
    for (name in names(answers)) if (isTRUE(answers[[name]]$was_cut_off)) answers[[name]] <- NULL
  }
  shiny::observeEvent(list(session$input$again, session$input$run), start_again())
  show_progress(session$output, progress)
  list(folder = folder, answer = function(name, request) {
    state$requests[[name]] <- request
    shiny::reactive(if (identical(answers[[name]]$request, request())) answers[[name]])
  })
}

new_worker <- function(folder) {
  variables <- c(TMPDIR = folder, TERM = "dumb")
  callr::r_session$new(callr::r_session_options(env = variables), wait = FALSE)
}

# Whether the work for an `answer` ended in an error of its own, as it would if run again.
has_failed <- function(answer) {
  !is.null(answer$error) && !answer$was_cut_off
}

cut_off <- function(name, request, reason) {
  list(name = name, request = request, error = reason, was_cut_off = TRUE)
}

# Starts, interrupts or collects the worker's job, given the `open` requests. Returns any answer.
advance <- function(state, open) {
  job <- state$job
  if (is.null(job)) {
    if (length(open) > 0) start_job(state, names(open)[1], open[[1]])
    return(NULL)
  }
  reply <- state$worker$read()
  is_wanted <- identical(open[[job$name]], job$request)
  if (is.null(reply) && state$worker$is_alive()) {
    if (!is_wanted) give_up(state)
    return(NULL)
  }
  state$job <- NULL
  if (!is.null(reply$result)) {
    c(job[c("name", "request")], reply$result, was_cut_off = FALSE)
  } else if (is_wanted && is.null(job$interrupted)) {
    cut_off(job$name, job$request, "The R process ended, perhaps because memory ran out.")
  }
}

start_job <- function(state, name, request) {
  if (!state$worker$is_alive()) state$worker <- new_worker(state$folder)
  if (state$worker$get_state() == "starting") state$worker$read()
  if (state$worker$get_state() == "idle") {
    unlink(progress_file(state$folder))
    settings <- list(selfX.threads = getOption("selfX.threads"))
    state$worker$call(run_request_of_app, list(request, state$folder, settings), package = TRUE)
    state$job <- list(name = name, request = request, started = Sys.time())
  }
}

give_up <- function(state) {
  seconds_since <- function(time) as.double(Sys.time() - time, units = "secs")
  if (is.null(state$job$interrupted)) {
    if (seconds_since(state$job$started) > patience_seconds[["unwanted"]]) {
      state$job$interrupted <- Sys.time()
      state$worker$interrupt()
    }
  } else if (seconds_since(state$job$interrupted) > patience_seconds[["interrupted"]]) {
    state$worker$close(grace = 0)
    state$job <- NULL
  }
}

# The `label` of the work, and the `share` of its present stage that is done.
progress_of <- function(state, label) {
  file <- progress_file(state$folder)
  is_current <- !is.null(state$job) && is.null(state$job$interrupted) && file.exists(file)
  stage <- if (is_current) attempt(readRDS(file))
  list(label = paste(unique(c(label, stage$label)), collapse = ": "), share = stage$share)
}

show_progress <- function(output, progress) {
  output$progress <- shiny::renderUI({
    now <- shiny::req(progress())
    shiny::tags$label(now$label, shiny::tags$progress(value = now$share))
  })
  output$is_working <- shiny::reactive(!is.null(progress()))
  shiny::outputOptions(output, "is_working", suspendWhenHidden = FALSE)
}
