# The app's second page: the audit, with a switch for each finding.

check_page <- function() {
  shiny::uiOutput("findings")
}

# The reactive actions that the user wants in place of the proposed ones, named by finding_keys.
check_server <- function(session, runner, table, choices) {
  overruled <- shiny::reactiveVal(character())
  audit <- runner$answer("audit", shiny::reactive({
    if (!is.null(table()) && session$input$step == "check") {
      steps <- c(table()$steps, list(used_step(choices()), audit_step(choices())))
      new_request_for("Checking the table", steps, "view_audit")
    }
  }))
  audited <- NULL
  shiny::observeEvent(table()$steps, priority = 1, {
    if (!identical(audited, table()$steps)) overruled(character())
    audited <<- table()$steps
  })
  shiny::observeEvent(session$input$switch, {
    findings <- shiny::req(audit()$value$findings)
    finding <- findings[match(session$input$switch$key, keyed(findings$key), 0), ]
    shiny::req(nrow(finding) == 1)
    action <- if (isTRUE(session$input$switch$value)) repair_of(finding) else "keep"
    others <- overruled()[names(overruled()) != finding$key]
    overruled(c(others, if (action != finding$action) stats::setNames(action, finding$key)))
  })
  session$output$findings <- shiny::renderUI({
    if (is.null(table())) {
      return(without_table())
    }
    list(
      shown_answer(
        audit(), function(audit) show_findings(audit, shiny::isolate(overruled())), FALSE
      ),
      next_button("Ask a question", "ask")
    )
  })
  overruled
}

# What a finding's switch turns on: the proposed action, or else leaving out what it is about.
repair_of <- function(finding) {
  is_of_cells <- finding$rows > 0 && !is.na(finding$column)
  if (finding$action != "keep") finding$action else if (is_of_cells) "missing" else "drop"
}

describe_repair <- function(finding) {
  action <- repair_of(finding)
  if (action == "convert") {
    "Convert it"
  } else if (action == "flag") {
    "Offer the model a flag for it"
  } else if (finding$rows == 0) {
    "Leave the column out"
  } else if (action == "drop" || is.na(finding$column)) {
    paste("Leave out", count_of(finding$rows, "row"))
  } else {
    paste("Take", count_of(finding$rows, "cell"), "for missing")
  }
}

show_findings <- function(audit, overruled) {
  findings <- audit$findings
  if (is.null(findings)) {
    return(notice("Nothing was found that needs a repair.", "success"))
  }
  switches <- lapply(seq_len(nrow(findings)), function(k) finding_switch(findings[k, ], overruled))
  shiny::div(
    class = "halves",
    shiny::div(
      shiny::tags$h2(count_of(nrow(findings), "finding")),
      hint("The switches are set as selfX proposes. Change one only if you know better."),
      shiny::div(class = "scrolling tall", switches)
    ),
    app_figures(list(audit$figure))
  )
}

finding_switch <- function(finding, overruled) {
  tags <- shiny::tags
  is_on <- (as.list(overruled)[[finding$key]] %||% finding$action) != "keep"
  tags$label(
    class = "finding form-check form-switch",
    tags$input(
      type = "checkbox", role = "switch", class = "form-check-input", checked = if (is_on) NA,
      !!!sends("switch", keyed(finding$key))
    ),
    tags$strong(if (is.na(finding$column)) "Whole rows" else finding$column),
    shiny::div(sentence(finding$reason)), shiny::div(class = "hint", describe_repair(finding))
  )
}
