# The app's first page: where the table comes from.

app_examples <- list(
  `A plant, with a row every ten minutes` = quote(selfX::plant),
  `Sixty batches of a reactor` = quote(selfX::reactor),
  `Ozone and the weather` = quote(datasets::airquality)
)

is_app_table <- function(x) {
  is.data.frame(x) || (is.matrix(x) && !is.null(colnames(x)))
}

# The tables on offer from the workspace, by name. A `given` one comes first.
workspace_tables <- function(given) {
  tables <- Filter(is_app_table, as.list(globalenv(), sorted = TRUE))
  tables <- c(stats::setNames(list(given$table), given$name %||% "")[!is.null(given)], tables)
  tables[!duplicated(names(tables))]
}

data_page <- function(given) {
  sources <- c(`A file` = "file", `My R workspace` = "workspace", `An example` = "example")
  from <- function(source, ...) {
    shiny::conditionalPanel(paste0("input.source === '", source, "'"), ...)
  }
  two_columns(
    list(
      shiny::radioButtons(
        "source", "Where is the table?", sources, if (!is.null(given)) "workspace", inline = TRUE,
        width = "100%"
      ),
      from("file", file_inputs("raw", "File")),
      from("workspace", app_select("workspace", "Table")),
      from("example", app_select("example", "Example", names(app_examples))),
      shiny::checkboxInput(
        "aligns", "It is a historian's export, or has a laboratory's sheet", width = "100%"
      ),
      shiny::conditionalPanel("input.aligns", layout_inputs())
    ),
    list(
      from("file", file_preview("raw")), shiny::uiOutput("raw_table"),
      shiny::conditionalPanel(
        "input.aligns", shiny::conditionalPanel("input.has_lab", file_preview("lab")),
        shiny::uiOutput("aligned_table")
      ),
      shiny::uiOutput("after_data")
    )
  )
}

layout_inputs <- function() {
  list(
    app_select("stamp", with_argument("The time of each reading", "time")),
    shiny::div(
      class = "side-by-side", app_select("tag", with_argument("Its tag", "tag")),
      app_select("value", with_argument("Its value", "value"))
    ),
    shiny::div(
      class = "side-by-side",
      shiny::textInput("every", with_argument("A row every", "every"), placeholder = "10 min"),
      format_input("stamp_format")
    ),
    shiny::checkboxInput("has_lab", "Add a laboratory's sheet", width = "100%"),
    shiny::conditionalPanel(
      "input.has_lab", file_inputs("lab", "The sheet"),
      app_select("lab_stamp", "The time of each sample")
    )
  )
}

format_input <- function(id) {
  shiny::textInput(id, with_argument("Times look like", "format"), placeholder = "%d/%m/%Y %H:%M")
}

# The reactive table, or NULL: what view_table() says of it, its `name`, the `steps` that make it,
# any `file` that it is from, and the `layout` that it was aligned with.
data_server <- function(session, runner, given) {
  input <- session$input
  origin <- origin_server(session, runner, given)
  viewing <- function(name, label, steps) {
    runner$answer(name, shiny::reactive({
      if (!is.null(steps())) new_request_for(label, steps(), "view_table", name)
    }))
  }
  raw <- viewing("raw", "Reading the table", shiny::reactive(origin()$steps))
  lab_file <- file_server(session, runner, "lab")
  lab_steps <- shiny::reactive({
    if (!is.null(lab_file())) file_steps(under_own_name(lab_file(), origin()$file))
  })
  lab <- viewing("lab", "Reading the sheet", lab_steps)
  layout <- layout_server(session, raw, lab)
  steps <- shiny::reactive({
    if (!is.null(raw()$value) && (!input$aligns || !is.null(layout()))) {
      has_lab <- !is.null(layout()$lab)
      c(origin()$steps, if (has_lab) lab_steps(), list(rows_step(layout())))
    }
  })
  rows <- viewing("rows", "Making the table", steps)
  table <- shiny::reactive({
    if (!is.null(rows()$value)) {
      c(
        rows()$value,
        list(name = origin()$name, file = origin()$file, steps = steps(), layout = layout())
      )
    }
  })
  show_data(session, origin, raw, steps, rows, table)
  table
}

# The reactive `name` and `steps` of the table as it comes, and any `file`.
origin_server <- function(session, runner, given) {
  input <- session$input
  file <- file_server(session, runner, "raw")
  tables <- workspace_tables(given)
  offer(session, "workspace", names(tables))
  from_workspace <- shiny::reactive({
    for (name in unkeyed(input$workspace, names(tables))) {
      copy <- file.path(runner$folder, paste0(keyed(name), ".rds"))
      if (!file.exists(copy)) saveRDS(tables[[name]], copy, compress = FALSE)
      return(list(name = name, steps = list(table_step(call("readRDS", copy), as.name(name)))))
    }
  })
  shiny::reactive(switch(input$source,
    file = if (!is.null(file())) {
      list(name = file()$name, file = file(), steps = file_steps(file()))
    },
    workspace = from_workspace(),
    example = list(name = input$example, steps = list(table_step(app_examples[[input$example]])))
  ))
}

# The reactive arguments of signals.align(), or NULL while they are not wanted or not complete.
layout_server <- function(session, raw, lab) {
  input <- session$input
  shiny::observe({
    columns <- shiny::req(raw()$value)$columns
    offer(session, "stamp", columns)
    for (id in c("tag", "value")) offer(session, id, columns, "Each has a column")
  })
  shiny::observe(offer(session, "lab_stamp", shiny::req(lab()$value)$columns))
  shiny::reactive({
    column <- function(id) unkeyed(input[[id]], raw()$value$columns)
    lab_stamp <- if (input$has_lab) unkeyed(input$lab_stamp, lab()$value$columns)
    awaits_lab <- input$has_lab && is.null(lab_stamp)
    if (input$aligns && !is.null(column("stamp")) && !awaits_lab) {
      list(
        time = column("stamp"), every = typed_text(input$every), tag = column("tag"),
        value = column("value"), format = typed_text(input$stamp_format),
        lab = if (!is.null(lab_stamp)) renamed_lab(lab_stamp, column("stamp"))
      )
    }
  })
}

# The code for the laboratory's sheet, whose column of times gets the name of the export's.
renamed_lab <- function(from, to) {
  if (from == to) {
    quote(lab)
  } else {
    bquote(setNames(lab, replace(names(lab), names(lab) == .(from), .(to))))
  }
}

show_data <- function(session, origin, raw, steps, rows, table) {
  output <- session$output
  preview <- function(table) app_table(table$preview, "The first rows of the table")
  output$raw_table <- shiny::renderUI({
    if (is.null(origin())) {
      return(hint(switch(session$input$source,
        file = "The file needs a row of names, and below it a row for each moment, run or sample.",
        workspace = "Your workspace holds no table."
      )))
    }
    shown_answer(raw(), function(table) if (is.null(origin()$file)) preview(table))
  })
  output$aligned_table <- shiny::renderUI({
    shiny::req(steps())
    list(shiny::tags$h2("On one grid of time"), shown_answer(rows(), preview))
  })
  output$after_data <- shiny::renderUI(
    if (!is.null(table())) next_button("Check the table", "check")
  )
  output$table_title <- shiny::renderText({
    now <- shiny::req(table())
    paste0(now$name, ": ", count_of(now$rows, "row"), ", ", count_of(length(now$columns), "column"))
  })
}

without_table <- function() {
  list(notice("There is no table yet."), next_button("Choose a table", "data"))
}
