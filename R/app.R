#' An app for those who do not write R
#'
#' One page leads from a table to a result: read the data, check it, ask a question, see the answer,
#' and take it away. In RStudio it is also under *Addins*. It needs the packages shiny, bslib,
#' callr, readr, readxl and base64enc, and offers to install them.
#'
#' @section The steps:
#' * **Data**: a CSV or Excel file of up to 500 MB, a table of your workspace, or an example. A
#'   historian's export and a laboratory's sheet go through [signals.align()].
#' * **Check**: the findings of [data.audit()], each with a switch. Some show only once a question
#'   is chosen, such as a copy of the column to predict.
#' * **Ask**: predict a column with [selfx()], watch for anomalies with [anomaly.detector()], or
#'   find settings with [model.optimize()].
#' * **Result**: the verdict, the plots, and why for one row, whose inputs you can move. Anomalies
#'   are a list of episodes.
#' * **Take away**: results for a new file, the report, the saved model, ONNX, and an R script.
#'
#' The app computes its results by running that script, so the script gives the same numbers. Put it
#' in one folder with your files.
#'
#' @section Your data:
#' The app listens on this computer only, and needs no network. Each tab of the browser has its own
#' R process and its own temporary files, which go when it closes. Nothing that you type is run as
#' code, and no R object can be uploaded. In a downloaded table, text that a spreadsheet would take
#' for a formula starts with an apostrophe.
#'
#' @param data A table to start with.
#' @return A Shiny app, which runs when it is printed.
#' @export
#' @examplesIf interactive()
#' selfx.app(plant)
selfx.app <- function(data = NULL) {
  rlang::check_installed(app_packages, "to run the app.")
  if (!is.null(data) && !is_app_table(data)) {
    abort_argument("data", "a data frame, or a matrix with column names", data)
  }
  written <- substitute(data)
  given <- if (!is.null(data)) {
    list(table = data, name = if (is.name(written)) as.character(written) else "your_table")
  }
  shiny::shinyApp(
    function(request) app_page(given), function(input, output, session) app_server(session, given),
    onStart = function() {
      before <- options(shiny.maxRequestSize = most_file_bytes)
      shiny::onStop(function() options(before))
    },
    options = list(host = "127.0.0.1")
  )
}

app_packages <- c("base64enc", "bslib", "callr", "readr", "readxl", "shiny")

app_page <- function(given) {
  tags <- shiny::tags
  assets <- system.file("app", package = "selfX", mustWork = TRUE)
  shiny::fluidPage(
    title = "selfX", lang = "en", theme = bslib::bs_theme(version = 5),
    tags$head(
      tags$link(rel = "icon", href = "data:,"), shiny::includeCSS(file.path(assets, "app.css")),
      shiny::includeScript(file.path(assets, "app.js"))
    ),
    tags$header(tags$h1("selfX"), shiny::textOutput("table_title"), progress_bar()),
    tags$main(shiny::tabsetPanel(
      id = "step", type = "pills",
      shiny::tabPanel("1 Data", data_page(given), value = "data"),
      shiny::tabPanel("2 Check", check_page(), value = "check"),
      shiny::tabPanel("3 Ask", ask_page(), value = "ask"),
      shiny::tabPanel("4 Result", result_page(), value = "result"),
      shiny::tabPanel("5 Take away", take_page(), value = "take")
    ))
  )
}

# Each page hands on what the next ones need, as reactive values.
app_server <- function(session, given) {
  runner <- new_runner(session)
  table <- data_server(session, runner, given)
  choices <- choices_server(session, table)
  overruled <- check_server(session, runner, table, choices)
  work <- ask_server(session, runner, table, choices, overruled)
  shown <- result_server(session, runner, table, work)
  take_server(session, runner, table, work, shown)
  shiny::observeEvent(session$input$go, {
    shiny::updateTabsetPanel(session, "step", session$input$go$key)
  })
}
