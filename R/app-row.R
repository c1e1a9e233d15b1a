# The part of the app's result that explains one row, and lets the user move its inputs.

status_words <- c(
  ok = "The inputs are like those that the model has learned from.",
  filled = "An input is missing, so the prediction is less sure.",
  stale = "The last known result is old, so the prediction is less sure.",
  outside = "The model has never seen such inputs. Do not rely on this prediction.",
  none = "The row lacks inputs, or the earlier rows that the model needs."
)

row_inputs <- function(rows) {
  shiny::div(
    class = "halves",
    shiny::div(
      shiny::numericInput("row", "Row of the table", rows, min = 1, max = rows, step = 1),
      shiny::uiOutput("trial", role = "status"), shiny::uiOutput("levers")
    ),
    shiny::div(shiny::uiOutput("why"))
  )
}

# Returns the reactive number of the row, or NULL.
row_server <- function(session, answer, table, drivers) {
  output <- session$output
  row <- shiny::reactive({
    number <- typed_number(session$input$row)
    if (any(number %in% seq_len(table()$rows %||% 0))) number
  })
  levers <- shiny::reactive(drivers()$value$levers)
  asked_of_row <- function(name, request) {
    answer(name, c("predict", "settings"), function(result) {
      if (!is.null(row()) && isFALSE(drivers()$was_cut_off)) request(result)
    })
  }
  moves <- shiny::reactiveVal(list())
  trial <- asked_of_row("trial", function(result) {
    new_request_for(
      "Predicting", c(result$steps, list(numbers_step())), "view_trial", row(), moves(),
      result$choices,
      result$answer$value$has_classes
    )
  })
  why <- asked_of_row("why", function(result) {
    steps <- c(result$steps, list(numbers_step(), why_step(row())))
    new_request_for("Explaining the row", steps, "view_why", row(), names(levers()))
  })
  shiny::observeEvent(list(row(), drivers(), session$input$reset), moves(list()), priority = 1)
  shiny::observeEvent(session$input$move, moves(moved(moves(), session$input$move, levers())))
  output$trial <- shiny::renderUI({
    if (is.null(row())) {
      return(notice(paste0("Give a row from 1 to ", format_count(table()$rows), "."), "danger"))
    }
    shown_answer(if (isTRUE(drivers()$was_cut_off)) drivers() else trial(), show_trial, FALSE)
  })
  output$why <- shiny::renderUI({
    shiny::req(row(), !isTRUE(drivers()$was_cut_off))
    shown_answer(why(), with_warnings = FALSE, function(why) {
      list(
        shiny::tags$p(shiny::tags$strong("The row as it is. "), sentence(why$text)),
        app_figures(Filter(length, list(why$figure)))
      )
    })
  })
  output$levers <- shiny::renderUI({
    session$input$reset
    values <- shiny::req(why()$value$values)
    list(
      unname(Map(
        show_lever, names(levers()), short_labels(names(levers())), levers(),
        values[names(levers())]
      )),
      app_button("Back to the row's values", "reset", class = "btn-secondary btn-sm")
    )
  })
  row
}

# The `moves`, with the one that the page has `sent`.
moved <- function(moves, sent, levers) {
  for (input in unkeyed(sent$key, names(levers))) {
    labels <- levers[[input]]$labels
    moves[[input]] <- if (is.null(labels)) typed_number(sent$value) else unkeyed(sent$value, labels)
  }
  moves
}

# A slider has about so many steps.
slider_steps <- 100

show_lever <- function(name, short_name, lever, value) {
  tags <- shiny::tags
  sending <- c(sends("move", keyed(name)), `aria-label` = name)
  value <- if (!is.na(value %||% NA)) as.vector(value)
  controls <- if (is.null(lever$labels)) {
    steps <- pretty(lever$range, slider_steps)
    common <- c(sending, list(step = signif(diff(steps)[1], 1)))
    list(
      tags$input(
        type = "range", class = "form-range", min = min(steps), max = max(steps), value = value,
        !!!common
      ),
      tags$input(type = "number", class = "form-control form-control-sm", value = value, !!!common)
    )
  } else {
    option <- function(label) {
      tags$option(label, value = keyed(label), selected = if (label %in% value) NA)
    }
    tags$select(
      class = "form-select form-select-sm", !!!sending,
      if (!any(value %in% lever$labels)) tags$option(value), lapply(lever$labels, option)
    )
  }
  shiny::div(class = "lever", shiny::span(short_name, title = name), controls)
}

show_trial <- function(trial) {
  status <- as.character(trial$.status)
  prediction <- if (status == "none") {
    "No prediction."
  } else if (is.factor(trial$.fitted) || is.logical(trial$.fitted)) {
    percent <- if (trial$probability > 0.99) "over 99" else round(100 * trial$probability)
    paste0(trial$.fitted, ", with a probability of ", percent, "%.")
  } else {
    paste0(
      format_number(trial$.fitted, 4), ", and nine times in ten from ",
      format_number(trial$.lower, 4), " to ", format_number(trial$.upper, 4), "."
    )
  }
  shiny::div(
    class = paste0("alert alert-", if (status == "ok") "success" else "warning"),
    shiny::tags$strong(prediction),
    shiny::div(paste0("Status: ", status, ". ", status_words[[status]]))
  )
}
