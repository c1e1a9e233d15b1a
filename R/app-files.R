# The part of the app that reads a file: for the data, for the laboratory's sheet and for new rows.
# Its `role` is the name of that table in the script, and starts the ids of its inputs.

most_file_bytes <- 500 * 1024^2
file_endings <- list(text = c("csv", "tsv", "txt", "dat"), excel = c("xlsx", "xlsm", "xls"))
file_separators <- c(comma = ",", semicolon = ";", tab = "\t", bar = "|", space = " ")
decimal_marks <- c(point = ".", comma = ",")
file_encodings <- c(
  "UTF-8", "Windows-1252", "Windows-1250", "Windows-1251", "UTF-16LE", "UTF-16BE", "GB18030",
  "CP932"
)

file_inputs <- function(role, label) {
  id <- shiny::NS(role)
  limit <- paste0("CSV or Excel, up to ", most_file_bytes / 1024^2, " MB")
  is_kind <- function(kind) paste0("output['", id("kind"), "'] === '", kind, "'")
  shiny::tagList(
    shiny::div(!!!sends(id("size")), shiny::fileInput(
      id("file"), label, accept = paste0(".", unlist(file_endings)), placeholder = limit,
      width = "100%"
    )),
    shiny::conditionalPanel(is_kind("excel"), app_select(id("sheet"), "Sheet")),
    shiny::conditionalPanel(is_kind("text"), shiny::div(
      class = "side-by-side",
      app_select(id("separator"), "Separator", c("automatic", names(file_separators))),
      app_select(id("decimal"), "Decimal mark", c("automatic", names(decimal_marks))),
      app_select(id("encoding"), "Encoding", file_encodings)
    )),
    shiny::conditionalPanel(
      paste0("output['", id("kind"), "']"),
      shiny::numericInput(id("skip"), "Rows to skip above the header", 0, min = 0, width = "100%")
    )
  )
}

file_preview <- function(role) {
  shiny::uiOutput(shiny::NS(role, "preview"))
}

# A reactive description of the file for file_steps(), which is NULL until it has been read well.
file_server <- function(session, runner, role) {
  id <- shiny::NS(role)
  input <- function(name) session$input[[id(name)]]
  upload <- upload_server(session, id)
  kind <- shiny::reactive(upload()$kind)
  sheets <- runner$answer(id("sheets"), shiny::reactive({
    if (identical(kind(), "excel")) {
      new_request_for("Opening the workbook", list(), "view_sheets", upload()$datapath)
    }
  }))
  shiny::observe(offer(session, id("sheet"), shiny::req(sheets()$value)))
  file <- shiny::reactive({
    sheet <- unkeyed(input("sheet"), sheets()$value)
    if (identical(kind(), "text") || !is.null(sheet)) {
      list(
        role = role, path = upload()$datapath, name = upload()$name, is_excel = kind() == "excel",
        sheet = sheet, separator = as.list(file_separators)[[input("separator")]],
        decimal = as.list(decimal_marks)[[input("decimal")]], encoding = input("encoding"),
        skip = max(round(typed_number(input("skip")) %||% 0), 0)
      )
    }
  })
  cells <- runner$answer(id("cells"), shiny::reactive({
    if (!is.null(file())) {
      new_request_for("Reading the file", list(cells_step(file())), "view_cells")
    }
  }))
  session$output[[id("kind")]] <- kind
  shiny::outputOptions(session$output, id("kind"), suspendWhenHidden = FALSE)
  session$output[[id("preview")]] <- shiny::renderUI({
    if (!is.null(shiny::req(upload())$refusal)) {
      return(notice(upload()$refusal, "danger"))
    }
    list(
      shown_answer(if (is.null(file())) sheets() else cells(), show_cells),
      if (!is.null(cells()$error) && kind() == "text") {
        hint("Choose the separator and the encoding, and skip any rows above the header.")
      }
    )
  })
  shiny::reactive({
    read <- cells()$value
    if (!is.null(read) && is.null(read$fault)) c(file(), read[c("delimiter", "has_commas")])
  })
}

show_cells <- function(cells) {
  if (is.list(cells)) {
    list(
      if (!is.null(cells$fault)) notice(cells$fault, "danger"),
      app_table(cells$preview, "The first rows of the file")
    )
  }
}

# The reactive upload, with its `kind` or a `refusal`. Choosing another file ends the last one at
# once, although the new one may take long to arrive, or be refused.
upload_server <- function(session, id) {
  upload <- shiny::reactiveVal()
  shiny::observeEvent(session$input[[id("size")]], priority = 1, {
    bytes <- typed_number(session$input[[id("size")]]$value)
    upload(if (isTRUE(bytes > most_file_bytes)) {
      list(refusal = paste0(
        "The file has ", format_count(ceiling(bytes / 1024^2)), " MB, and the app reads up to ",
        most_file_bytes / 1024^2, " MB. Export fewer tags or a shorter period, or read it in R."
      ))
    })
  })
  shiny::observeEvent(session$input[[id("file")]], {
    file <- as.list(session$input[[id("file")]][1, ])
    ending <- tolower(sub(".*[.]", "", file$name))
    file$kind <- Find(function(kind) ending %in% file_endings[[kind]], names(file_endings))
    file$refusal <- if (is.null(file$kind)) {
      paste0(
        "The app reads only files that end in ", enumerate(unlist(file_endings), last = "or"), "."
      )
    }
    upload(file)
  })
  upload
}
