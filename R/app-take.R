# The app's last page: what the user takes away.

# For each: the `questions` that give it, its button, its file, and what it is for.
take_aways <- list(
  settings = list(
    questions = "settings", label = "The settings", file = "selfx-settings.csv",
    use = "A table for Excel."
  ),
  episodes = list(
    questions = "watch", label = "The episodes", file = "selfx-episodes.csv",
    use = "A table for Excel."
  ),
  report = list(
    questions = c("predict", "settings"), label = "The report", file = "selfx-report.html",
    use = "One page to hand over, which opens in any browser."
  ),
  model = list(
    questions = c("predict", "settings"), label = "The model", file = "selfx-model.rds",
    use = "For readRDS() in R. It holds some of your rows, so share it with care."
  ),
  detector = list(
    questions = "watch", label = "The detector", file = "selfx-detector.rds",
    use = "For readRDS() in R, to watch live data."
  ),
  onnx = list(
    questions = c("predict", "settings"), label = "ONNX", file = "selfx-model.onnx",
    use = "To run the model without R. Some learners hold your rows, so share it with care."
  ),
  script = list(
    questions = c("predict", "settings", "watch"), label = "The R script", file = "selfx-script.R",
    use = "It gives the same results without the app."
  ),
  predictions = list(label = "Download all rows", file = "selfx-predictions.csv")
)

take_page <- function() {
  list(
    shiny::uiOutput("take_aways"), shiny::uiOutput("take_status"),
    shiny::conditionalPanel(
      "output.has_result", shiny::tags$h2("Results for a new file"),
      two_columns(
        file_inputs("new", "A file with the same columns"),
        list(file_preview("new"), shiny::uiOutput("predictions"))
      )
    ),
    shiny::div(hidden = NA, lapply(shiny::NS("download", names(take_aways)), shiny::downloadLink))
  )
}

take_server <- function(session, runner, table, work, shown) {
  output <- session$output
  answer <- answers_on(runner, work)
  uploaded <- file_server(session, runner, "new")
  new_file <- shiny::reactive(if (!is.null(uploaded())) read_like(uploaded(), table()$file))
  # The steps after those of the result, or NULL.
  predicting <- function(result) {
    if (!is.null(new_file())) {
      layout <- table()$layout
      layout$lab <- NULL
      c(file_steps(new_file()), list(
        rows_step(layout, "new", "new_rows"),
        predictions_step(result$choices, isTRUE(result$answer$value$has_classes))
      ))
    }
  }
  predictions <- answer("predictions", app_questions, function(result) {
    steps <- predicting(result)
    if (!is.null(steps)) {
      new_request_for("Judging the new rows", c(result$steps, steps), "view_predictions")
    }
  })
  output$has_result <- shiny::reactive(!is.null(work$result()))
  shiny::outputOptions(output, "has_result", suspendWhenHidden = FALSE)
  output$take_aways <- shiny::renderUI({
    if (is.null(work$result())) work$absence() else take_buttons(work$result()$choices$question)
  })
  output$predictions <- shiny::renderUI({
    shiny::req(new_file())
    shown_answer(predictions(), function(predictions) {
      list(
        shiny::tags$h2("The last results of", count_of(predictions$rows, "row")),
        app_table(predictions$preview, "The last results"),
        shiny::tags$p(app_button(take_aways$predictions$label, "take", "predictions"))
      )
    })
  })
  download_server(session, runner, work, function(kind, result) {
    has_model <- result$choices$question != "watch"
    settings <- if (result$choices$question == "settings") list(settings_step(result$choices))
    details <- if (has_model) c(list(importance_step()), lapply(shown$row(), why_step))
    new_rows <- if (!is.null(predictions()$value)) predicting(result)
    later <- switch(kind,
      script = c(if (!has_failed(shown$settings())) settings, details, new_rows),
      settings = settings, predictions = new_rows
    )
    list(steps = c(result$steps, later), marks = marks_like(new_file() %||% table()$file))
  })
}

# A few new rows may not show their decimal mark. A `file` with the separator of the `first` has its
# mark.
read_like <- function(file, first) {
  if (identical(file$delimiter, first$delimiter) && marks_like(first)$decimal == ",") {
    file$decimal <- file$decimal %||% ","
  }
  under_own_name(file, first)
}

# A downloaded table is written like the user's own `file`, so that the same spreadsheet opens it.
marks_like <- function(file) {
  has_commas <- isTRUE(file$has_commas) && !identical(file$delimiter, ",")
  decimal <- file$decimal %||% if (has_commas) "," else "."
  is_continental <- decimal == "," || identical(file$delimiter, ";")
  list(separator = if (is_continental) ";" else ",", decimal = decimal)
}

take_buttons <- function(question) {
  offered <- Filter(function(take_away) question %in% take_away$questions, take_aways)
  shiny::div(
    class = "take-aways",
    unname(Map(names(offered), offered, f = function(kind, take_away) {
      shiny::div(app_button(take_away$label, "take", kind), hint(take_away$use))
    }))
  )
}

# A click has the worker write the file, which the browser then fetches. `plan_of(kind, result)`
# gives the `steps` for it, and the `marks` of a table.
download_server <- function(session, runner, work, plan_of) {
  # The requests for files, in the order of the clicks, and the result that they are about.
  wanted <- shiny::reactiveVal()
  waiting <- shiny::reactive(if (identical(wanted()$result, work$result())) wanted()$requests)
  ready <- list()
  fetch <- function(kind, path) {
    ready[[kind]] <<- list(path = path, result = work$result())
    session$sendCustomMessage("selfx-fetch", shiny::NS("download", kind))
  }
  shiny::observeEvent(session$input$take, {
    kind <- session$input$take$key
    shiny::req(kind %in% names(take_aways), work$result())
    path <- file.path(runner$folder, take_aways[[kind]]$file)
    plan <- plan_of(kind, work$result())
    if (kind == "script") {
      writeLines(enc2utf8(script_text(plan$steps)), path, useBytes = TRUE)
      return(fetch(kind, path))
    }
    request <- new_request_for("Writing the file", plan$steps, "view_file", kind, path, plan$marks)
    earlier <- if (is.null(file()$error)) waiting() else waiting()[-1]
    wanted(list(
      result = work$result(), requests = c(earlier, list(c(request, clicked = Sys.time())))
    ))
  })
  request <- shiny::reactive(if (length(waiting()) > 0) waiting()[[1]])
  file <- runner$answer("file", request)
  shiny::observeEvent(file()$value, {
    fetch(request()$args[[1]], file()$value)
    wanted(list(result = work$result(), requests = waiting()[-1]))
  })
  session$output$take_status <- shiny::renderUI({
    if (!is.null(request())) shown_answer(file(), with_warnings = FALSE)
  })
  lapply(names(take_aways), function(kind) {
    id <- shiny::NS("download", kind)
    session$output[[id]] <- shiny::downloadHandler(take_aways[[kind]]$file, function(file) {
      shiny::req(identical(ready[[kind]]$result, work$result()))
      file.copy(ready[[kind]]$path, file)
    })
    shiny::outputOptions(session$output, id, suspendWhenHidden = FALSE)
  })
}
