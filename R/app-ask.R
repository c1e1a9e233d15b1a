# The app's third page: the question, in plain words.

app_questions <- c(
  `Predict a column` = "predict", `Watch for anomalies` = "watch",
  `Find the best settings` = "settings"
)
app_aims <- c(
  `As high as possible` = "maximize", `As low as possible` = "minimize",
  `Close to a value` = "wanted", `Within limits, with the most or least of an input` = "within"
)
span_units <- c("rows", "minutes", "hours", "days")

asking <- function(questions, ...) {
  shiny::conditionalPanel(paste0("input.question === '", questions, "'", collapse = " || "), ...)
}

ask_page <- function() {
  shiny::div(
    class = "thirds",
    shiny::div(
      shiny::radioButtons("question", "What do you want?", app_questions),
      asking(c("predict", "settings"), app_select("target", "Which column is the result?")),
      asking("watch", shiny::numericInput(
        "normal", "How many of the first rows, or batches, are known to be normal?", NA, min = 1,
        width = "100%"
      ), hint("Leave it empty if you do not know. Most of the table must then be normal.")),
      asking("settings", goal_inputs()),
      shiny::tags$p(app_button("Run", "run")), shiny::uiOutput("ask_status")
    ),
    shiny::div(order_inputs()),
    shiny::div(
      column_boxes("left_out", "Columns to leave out"),
      asking("predict", hint("Leave out any that is not known when the prediction is needed.")),
      asking(
        "settings", column_boxes("fixed", "Columns that you measure but cannot set"),
        hint("They stay at their last value in the table.")
      )
    )
  )
}

column_boxes <- function(id, label) {
  shiny::div(class = "boxes", shiny::checkboxGroupInput(id, label, character(), width = "100%"))
}

order_inputs <- function() {
  span <- function(id, label) {
    shiny::tags$fieldset(
      shiny::tags$legend(with_argument(label, id)),
      shiny::div(
        class = "side-by-side span", shiny::numericInput(id, label, NA, min = 0),
        app_select(paste0(id, "_unit"), "Unit", span_units)
      )
    )
  }
  list(
    app_select("time", with_argument("Which column holds the time?", "time")),
    shiny::conditionalPanel("input.time !== 'none'", format_input("format")),
    app_select("batch", with_argument("Which names the batch?", "batch")),
    shiny::conditionalPanel(
      "input.time !== 'none' && input.batch === 'none'",
      app_select("line", with_argument("Which names lines that run side by side?", "group")),
      asking("predict", span("horizon", "To forecast: how far ahead?")),
      asking(c("predict", "settings"), span("lags", "How long may an input take to act?")),
      asking("predict", span("delay", "If earlier results may be used: how late do they come?"))
    )
  )
}

goal_inputs <- function() {
  aiming <- function(aim, ...) {
    shiny::conditionalPanel(paste0("!output.has_labels && input.aim === '", aim, "'"), ...)
  }
  number <- function(id, label) shiny::numericInput(id, label, NA, width = "100%")
  list(
    shiny::conditionalPanel("output.has_labels", app_select("label", "What should it be?")),
    shiny::conditionalPanel(
      "!output.has_labels", app_select("aim", "What should it be?", app_aims)
    ),
    aiming("wanted", number("wanted", "The value")),
    aiming(
      "within",
      shiny::div(class = "side-by-side", number("least", "At least"), number("most", "At most")),
      shiny::div(
        class = "side-by-side",
        app_select("direction", "With", c(`the most` = "maximize", `the least` = "minimize")),
        app_select("goal_input", "Of")
      )
    )
  )
}

# The reactive choices that count for the chosen `question`. Each has the name of the argument that
# it sets, or is the `target`, the columns `left_out` or `fixed`, the number of `normal` cases, or
# the `goal`.
choices_server <- function(session, table) {
  input <- session$input
  column <- function(id) unkeyed(input[[id]], table()$columns)
  labels <- shiny::reactive(unlist(table()$labels[column("target")], use.names = FALSE))
  shiny::observe(offer_columns(session, shiny::req(table())))
  shiny::observe(offer(session, "label", labels()))
  session$output$has_labels <- shiny::reactive(length(labels()) > 0)
  shiny::outputOptions(session$output, "has_labels", suspendWhenHidden = FALSE)
  shiny::reactive({
    question <- input$question
    choices <- c(
      list(question = question), order_choices(input, column),
      switch(question,
        watch = list(normal = typed_number(input$normal)),
        predict = list(target = column("target")),
        settings = list(target = column("target"), goal = goal_choices(input, column, labels()))
      )
    )
    needed <- unlist(choices[c("target", "time", "batch", "group", "mode")])
    choices$left_out <- setdiff(column("left_out"), needed)
    if (question == "settings") {
      choices$fixed <- setdiff(column("fixed"), c(needed, choices$left_out))
    }
    Filter(length, choices)
  })
}

offer_columns <- function(session, table) {
  columns <- table$columns
  offer(session, "target", columns, "Choose a column")
  for (id in c("batch", "line")) offer(session, id, columns, "None")
  offer(session, "goal_input", columns)
  for (id in c("left_out", "fixed")) offer_several(session, id, columns)
  # An aligned table has its time in the first column.
  if (is.null(table$layout)) {
    offer(session, "time", columns, "None")
  } else {
    offer(session, "time", columns[1])
  }
}

order_choices <- function(input, column) {
  question <- input$question
  span <- function(id) {
    count <- typed_number(input[[id]])
    unit <- input[[paste0(id, "_unit")]]
    if (unit == "rows" || is.null(count)) count else paste(format(count, scientific = FALSE), unit)
  }
  choices <- list(time = column("time"))
  if (!is.null(choices$time)) choices$format <- typed_text(input$format)
  # Settings hold for a whole batch, so there its rows only stay in one fold.
  choices[[if (question == "settings") "group" else "batch"]] <- column("batch")
  if (!is.null(choices$time) && is.null(column("batch"))) {
    choices[[if (question == "watch") "mode" else "group"]] <- column("line")
    spans <- switch(question, predict = c("horizon", "lags", "delay"), settings = "lags")
    for (id in spans) choices[[id]] <- span(id)
  }
  choices
}

goal_choices <- function(input, column, labels) {
  aim <- if (length(labels) > 0) "label" else input$aim
  c(list(aim = aim), switch(aim,
    label = list(label = unkeyed(input$label, labels)),
    wanted = list(value = typed_number(input$wanted)),
    within = list(
      least = typed_number(input$least), most = typed_number(input$most),
      direction = if (input$direction == "maximize") "maximize" else "minimize",
      input = column("goal_input")
    )
  ))
}

# What has still to be chosen, or NULL.
missing_choice <- function(choices, table) {
  goal <- choices$goal
  if (choices$question != "watch" && is.null(choices$target)) {
    "Choose the column that is the result."
  } else if (isTRUE(choices$normal < 1) || isTRUE(choices$normal >= table$rows)) {
    "The normal rows must be some of the table's, and leave some to be judged."
  } else if (is.null(goal)) {
    NULL
  } else if (goal$aim == "wanted" && is.null(goal$value)) {
    "Give the value that the result should be close to."
  } else if (goal$aim == "within" && is.null(c(goal$least, goal$most))) {
    "Give a limit for the result."
  } else if (goal$aim == "label" && is.null(goal$label)) {
    "Choose what the result should be."
  }
}

# A list of the reactive `result`, and the reactive `absence` that a page shows in its place. The
# result has the `choices`, the `steps` and the `answer`, and is NULL unless they are those of the
# page now.
ask_server <- function(session, runner, table, choices, overruled) {
  lacking <- shiny::reactive(if (!is.null(table())) missing_choice(choices(), table()))
  plan <- shiny::reactive({
    if (!is.null(table()) && is.null(lacking())) {
      list(choices = choices(), steps = c(table()$steps, question_steps(choices(), overruled())))
    }
  })
  asked <- shiny::reactiveVal()
  shiny::observeEvent(session$input$run, asked(list(plan = plan(), click = session$input$run)))
  is_asked <- shiny::reactive(!is.null(plan()) && identical(plan(), asked()$plan))
  answer <- runner$answer("question", shiny::reactive({
    if (is_asked() && choices()$question == "watch") {
      new_request_for("Looking for anomalies", plan()$steps, "view_anomalies")
    } else if (is_asked()) {
      new_request_for("Fitting a model", plan()$steps, "view_model")
    }
  }))
  result <- shiny::reactive(if (!is.null(answer()$value)) c(plan(), list(answer = answer())))
  open_result_once(session, result)
  session$output$ask_status <- shiny::renderUI({
    if (is.null(table())) {
      without_table()
    } else if (!is.null(lacking())) {
      notice(lacking(), if (is.null(asked())) "secondary" else "danger")
    } else if (is_asked()) {
      shown_answer(answer(), with_warnings = FALSE)
    }
  })
  absence <- shiny::reactive({
    if (is_asked()) {
      return(shown_answer(answer()))
    }
    changed <- "The data or a choice has changed, so the last result no longer holds. Run it again."
    list(
      notice(if (is.null(asked()$plan)) "There is no result yet." else changed),
      next_button("Ask a question", "ask")
    )
  })
  list(result = result, absence = absence)
}

# Goes on to the result when a click on "Run" has led to one, unless the user has gone elsewhere.
open_result_once <- function(session, result) {
  is_awaited <- shiny::reactiveVal(FALSE)
  shiny::observeEvent(session$input$run, is_awaited(TRUE))
  shiny::observe({
    if (is_awaited() && !is.null(result())) {
      is_awaited(FALSE)
      if (shiny::isolate(session$input$step) == "ask") {
        shiny::updateTabsetPanel(session, "step", "result")
      }
    }
  })
}
