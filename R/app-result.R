# The app's fourth page: the verdict, and then the details as they come in.

result_page <- function() {
  shiny::uiOutput("result")
}

# A function that has the runner answer a request on the present result. `request(result)` may give
# NULL, and is asked only for these `questions`.
answers_on <- function(runner, work) {
  function(name, questions, request) {
    runner$answer(name, shiny::reactive({
      result <- work$result()
      if (any(result$choices$question %in% questions)) request(result)
    }))
  }
}

# Returns two reactives: the `settings` that were found, and the number of the explained `row`.
result_server <- function(session, runner, table, work) {
  output <- session$output
  answer <- answers_on(runner, work)
  settings <- answer("settings", "settings", function(result) {
    steps <- c(result$steps, list(settings_step(result$choices)))
    new_request_for("Searching for settings", steps, "view_settings")
  })
  errors <- answer("errors", c("predict", "settings"), function(result) {
    new_request_for("Drawing the errors", result$steps, "view_errors", result$choices)
  })
  drivers <- answer("drivers", c("predict", "settings"), function(result) {
    steps <- c(result$steps, list(importance_step()))
    new_request_for("Finding what matters", steps, "view_drivers", result$choices)
  })
  output$result <- shiny::renderUI({
    result <- work$result()
    if (is.null(result)) {
      work$absence()
    } else if (result$choices$question == "watch") {
      anomalies_result(result$answer, result$choices)
    } else {
      model_result(result, table()$rows)
    }
  })
  output$settings <- shiny::renderUI(shown_answer(settings(), function(best) {
    shiny::div(class = "halves", shiny::tags$pre(best$text), app_figures(best$figures))
  }))
  output$errors <- shiny::renderUI(shown_answer(errors(), app_figures, FALSE))
  output$drivers <- shiny::renderUI({
    shown_answer(drivers(), function(drivers) app_figures(drivers$figures))
  })
  episode_server(session, answer, work)
  list(settings = settings, row = row_server(session, answer, table, drivers))
}

model_result <- function(result, rows) {
  tags <- shiny::tags
  model <- result$answer$value
  list(
    shiny::div(id = "verdict", app_fields(model$verdict[c("Good for", "Error")])),
    lapply(result$answer$warnings, notice, "warning"),
    if (result$choices$question == "settings") {
      list(
        tags$h2("The best settings"), shiny::uiOutput("settings"),
        hint("A model shows what went together, not what causes what. Try the settings first.")
      )
    },
    tags$h2("How it does on rows that it has not seen"), shiny::uiOutput("errors"),
    tags$h2("What matters most"), shiny::uiOutput("drivers"),
    tags$h2("Why, and what if"), row_inputs(rows),
    tags$details(
      tags$summary("What was done, and which learners won"),
      app_fields(model$verdict[c("Period", "Dropped")]), tags$pre(model$summary)
    ),
    next_button("Take it away", "take")
  )
}

anomalies_result <- function(answer, choices) {
  found <- answer$value
  openers <- lapply(found$numbers, function(number) {
    app_button(paste("Open", number), "episode", number, "btn-outline-primary btn-sm")
  })
  list(
    shiny::div(id = "verdict", app_fields(anomalies_verdict(found, choices))),
    lapply(answer$warnings, notice, "warning"),
    if (found$episodes > 0) {
      shiny::div(
        class = "halves",
        shiny::div(
          shiny::tags$h2("The episodes, worst first"), app_table(found$listed, "Episodes", openers),
          if (found$episodes > length(openers)) hint("The table of episodes to take away has all.")
        ),
        shiny::div(shiny::uiOutput("episode"))
      )
    },
    shiny::tags$h2("The whole record"), shiny::div(class = "wide", app_figures(list(found$figure))),
    next_button("Take it away", "take")
  )
}

anomalies_verdict <- function(found, choices) {
  c(
    Found = paste0(
      count_of(found$episodes, "episode"), ", which cover ", format_count(found$flagged),
      " of the ",
      count_of(found$rows, "row"), " that were judged."
    ),
    Batches = if (!is.null(found$batches)) {
      paste0(sum(found$batches), " of ", length(found$batches), " had an alarm.")
    },
    Now = if (length(found$shifted) > 0) {
      paste(quote_names(found$shifted), "has not gone back to normal.")
    },
    Caution = if (is.null(choices$normal)) {
      "No rows are known to be normal, so a lasting shift or a slow drift may pass for normal."
    }
  )
}

episode_server <- function(session, answer, work) {
  chosen <- shiny::reactiveVal()
  shiny::observeEvent(work$result(), chosen(work$result()$answer$value$numbers[1]), priority = 1)
  shiny::observeEvent(session$input$episode, chosen(as.integer(session$input$episode$key)))
  episode <- answer("episode", "watch", function(result) {
    if (any(chosen() %in% result$answer$value$numbers)) {
      new_request_for("Opening the episode", result$steps, "view_episode", chosen())
    }
  })
  session$output$episode <- shiny::renderUI(list(
    shiny::tags$h2("Episode", chosen()),
    shown_answer(episode(), with_warnings = FALSE, function(episode) {
      list(app_table(episode$blamed, "The signals to blame"), app_figures(list(episode$figure)))
    })
  ))
}
