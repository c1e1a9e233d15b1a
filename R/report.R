#' A report to hand over
#'
#' Writes one HTML page that needs no other file. It opens with a verdict: what the model is good
#' for, its error beside that of a naive guess, the period and ranges in which it holds, and what
#' was dropped. Then come what was done to the data, the errors, what drives the model and
#' which inputs act together, the leaderboard and the maintenance history.
#'
#' @param file The page to write. Its name must end in `.html`, and an older page is replaced.
#' @param title The page's heading.
#' @inheritParams model.health
#' @return `file`, invisibly.
#' @export
#' @examplesIf rlang::is_installed(c("htmltools", "base64enc"))
#' set.seed(1)
#' model <- selfx(mpg ~ wt + hp, mtcars, effort = "quick")
#' page <- selfx.report(model, tempfile(fileext = ".html"))
#' if (interactive()) browseURL(page)
selfx.report <- function(model, file, title = paste("A model of", toString(model$target)),
                         threads = NULL) {
  check_given(c("model", "file"))
  model <- open_model(model)
  is_html <- rlang::is_string(file) && grepl("[.]html?$", file, ignore.case = TRUE)
  if (!is_html) abort_argument("file", "the name of a file that ends in .html", file)
  check_output_file(file)
  if (!rlang::is_string(title)) abort_argument("title", "one text", title)
  rlang::check_installed(c("htmltools", "base64enc"), "to write a report.")

  page <- htmltools::htmlTemplate(
    system.file("report.html", package = "selfX", mustWork = TRUE),
    title = title, body = report_parts(model, resolve_threads(threads)),
    version = unname(getNamespaceVersion("selfX")), date = format(Sys.Date()), document_ = FALSE
  )
  write_whole(
    file, function(draft) writeLines(enc2utf8(as.character(page)), draft, useBytes = TRUE)
  )
}

report_parts <- function(model, threads) {
  if (!has_targets(model)) {
    return(report_body(model, threads))
  }
  tags <- htmltools::tags
  htmltools::tagList(
    tags$h2("Verdict"), report_fields(vapply(model$models, describe_use, "")),
    said_once(unname(Map(model$target, model$models, f = function(name, single) {
      list(tags$h1(name), report_body(single, threads))
    })))
  )
}

# htmltools escapes every text, so none of the user's can become markup.
report_body <- function(model, threads) {
  tags <- htmltools::tags
  about <- summary(model)
  importance <- model.importance(model, threads = threads)
  varied <- leading_variables(importance, model)
  board <- model$leaderboard
  shown <- c(
    "input_set", "learner", "normalization", about$shown, "weight", "status", "note"
  )
  history <- model$history
  steps <- without_status_text(
    setdiff(about$steps, describe_audit(model$audit %||% bind_findings()))
  )
  htmltools::tagList(
    tags$h2("Verdict"), report_fields(about$verdict), report_table(known_ranges(model)),
    tags$h2("The model"), report_fields(about$headline[-1]),
    tags$h2("What was done to the data"),
    if (NROW(model$audit) > 0) report_audit(model$audit),
    if (length(steps) > 0) tags$ul(lapply(steps, tags$li)),
    if (length(about$steps) == 0) tags$p("The table was used as it came."),
    tags$h2("The error to expect"),
    lapply(about$findings, tags$p),
    error_figures(model),
    if (!is.null(model$design$batch)) {
      report_figure(plot_progress(model), "The error as a batch goes on", 3.5)
    },
    if (is_forecast(model)) report_leads(model),
    tags$h2("What drives the model"),
    if (length(about$details) > 0) tags$pre(paste(about$details, collapse = "\n")),
    report_figure(
      importance_plot(importance, model), "Importance", 1.5 + min(nrow(importance), 30) / 6
    ),
    if (length(varied) > 0) report_figure(plot_effects(model, varied, threads), "Effects", 4.5),
    report_interactions(model.interactions(model, threads = threads)),
    tags$h2("Leaderboard"),
    report_figure(plot_leaderboard(model), "The learners' errors", 5.5),
    report_table(board[intersect(shown, names(board))]),
    tags$h2("Health history"),
    if (nrow(history) == 0) {
      tags$p("The model has not been maintained yet.")
    } else {
      list(
        report_figure(plot_history(model), "Error and decisions over time", 4),
        tags$p("The latest decisions, newest first:"),
        report_table(
          history[utils::head(rev(seq_len(nrow(history))), 50), names(history) != "limit"]
        )
      )
    }
  )
}

report_leads <- function(model) {
  errors <- model$metrics_by_lead
  list(
    report_figure(plot_leads(model), "The error by lead", 3.5),
    report_table(errors[thin(nrow(errors), 24), ]),
    if (!is.null(model$outlook)) {
      report_figure(plot_outlook(model), "The forecast after the last row", 4)
    }
  )
}

report_interactions <- function(pairs) {
  notable <- utils::head(notable_pairs(pairs), 5)
  drawn <- notable[!is.na(surface_numbers(pairs)[notable])]
  list(
    if (nrow(pairs) > 0) htmltools::tags$p(describe_interactions(pairs)),
    if (length(notable) > 0) report_table(tidy(pairs)[notable, ]),
    if (length(drawn) > 0) {
      report_figure(ggplot2::autoplot(pairs, drawn[1]), "The strongest interaction", 5)
    }
  )
}

class_figure_names <- c(
  confusion = "Predicted against observed classes", calibration = "Calibration",
  roc = "ROC curves", abstain = "Accuracy against the share abstained"
)

error_figures <- function(model) {
  if (has_classes(model$outcome)) {
    plots <- class_plots()[-1]
    return(lapply(names(plots), function(name) {
      report_figure(plots[[name]](model), class_figure_names[[name]], 5)
    }))
  }
  list(
    report_figure(plot_predictions(model), "Predicted against observed values", 5),
    if (!is.null(model$times) || !is.null(model$design$batch)) {
      list(
        report_figure(plot_time(model), "Measured and predicted values over time", 4),
        report_figure(plot_residuals(model), "Residuals over time", 3)
      )
    }
  )
}

# A report travels further than its table, so it quotes no text of a cell.
report_audit <- function(audit) {
  audit <- discreet_audit(audit, audit$column, c("status", "limit"))
  height <- 1.5 + min(nrow(audit), 60) / 5
  list(
    report_table(audit_table(audit)),
    report_figure(ggplot2::autoplot(audit), "Where the audit's findings lie", height)
  )
}

# The steps of a model that was saved in format 1 or 2 may quote some.
without_status_text <- function(steps) {
  sub("^(Took status text) [(].*[)]( for missing values in )", "\\1\\2", steps)
}

report_fields <- function(fields) {
  tags <- htmltools::tags
  tags$dl(
    unname(Map(function(name, text) list(tags$dt(name), tags$dd(text)), names(fields), fields))
  )
}

report_figure <- function(plot, description, height) {
  image <- tempfile(fileext = ".png")
  on.exit(unlink(image))
  ggplot2::ggsave(image, plot, width = 8, height = height, dpi = 130, bg = "white")
  htmltools::tags$img(src = base64enc::dataURI(file = image, mime = "image/png"), alt = description)
}

report_table <- function(table) {
  tags <- htmltools::tags
  texts <- lapply(table, function(column) {
    replace(
      if (is.numeric(column)) format_number(column) else as.character(column), is.na(column), ""
    )
  })
  filled <- vapply(texts, function(text) any(nzchar(text)), TRUE)
  classes <- ifelse(vapply(table, is.numeric, TRUE), "number", "text")[filled]
  row <- function(cell, texts) tags$tr(unname(Map(cell, unname(texts), class = classes)))
  tags$table(
    tags$thead(row(tags$th, gsub("_", " ", names(table)[filled]))),
    tags$tbody(
      lapply(seq_len(nrow(table)), function(i) row(tags$td, lapply(texts[filled], `[`, i)))
    )
  )
}
