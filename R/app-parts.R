# What the app's pages are built from. htmltools escapes every text, so none can become markup.

# An element with these attributes sends its `key` and its value as the input `name`: see app.js.
sends <- function(name, key = "") {
  list(`data-sends` = name, `data-key` = key)
}

app_button <- function(label, name, key = "", class = "btn-primary") {
  shiny::tags$button(label, type = "button", class = paste("btn", class), !!!sends(name, key))
}

next_button <- function(label, step) {
  shiny::tags$p(class = "onward", app_button(label, "go", step))
}

two_columns <- function(left, right) {
  shiny::div(class = "two-columns", shiny::div(left), shiny::div(right))
}

app_select <- function(id, label, choices = NULL) {
  shiny::selectInput(id, label, choices, selectize = FALSE, width = "100%")
}

# selfX's messages name its arguments, so a field shows which one it sets.
with_argument <- function(label, argument) {
  shiny::tagList(label, shiny::tags$code(class = "argument", argument))
}

hint <- function(...) {
  shiny::tags$p(class = "hint", ...)
}

# A sentence of selfX's, with the names that it has in backticks set apart.
sentence <- function(text) {
  parts <- strsplit(text, "`", fixed = TRUE)[[1]]
  is_name <- seq_along(parts) %% 2 == 0
  unname(Map(parts, is_name, f = function(part, is_name) {
    shiny::tags$span(part, class = if (is_name) "name", .noWS = "outside")
  }))
}

notice <- function(text, kind = "secondary", ...) {
  role <- if (kind == "danger") "alert" else "status"
  shiny::div(class = paste0("alert alert-", kind), role = role, sentence(text), ...)
}

# What `show` makes of the value of an `answer` from the runner; or else why there is none.
shown_answer <- function(answer, show = function(value) NULL, with_warnings = TRUE) {
  if (is.null(answer)) {
    return(hint("Working..."))
  }
  if (!is.null(answer$error)) {
    again <- if (answer$was_cut_off) app_button("Start again", "again", class = "btn-secondary")
    return(notice(answer$error, if (answer$was_cut_off) "secondary" else "danger", again))
  }
  shiny::tagList(show(answer$value), if (with_warnings) lapply(answer$warnings, notice, "warning"))
}

# `cells` is a data frame of text. `leading` has an element to put before each row.
app_table <- function(cells, caption, leading = NULL) {
  tags <- shiny::tags
  headings <- c(if (!is.null(leading)) "Episode", names(cells))
  row <- function(i) {
    tags$tr(
      if (!is.null(leading)) tags$td(leading[[i]]),
      lapply(unname(cells), function(column) tags$td(column[i], title = column[i]))
    )
  }
  shiny::div(
    class = "scrolling", tabindex = 0, role = "region", `aria-label` = caption,
    tags$table(
      class = "table table-sm",
      tags$thead(tags$tr(unname(Map(tags$th, short_labels(headings), title = headings)))),
      tags$tbody(lapply(seq_len(nrow(cells)), row))
    )
  )
}

app_figures <- function(figures) {
  shiny::div(class = "figures", lapply(unname(figures), function(figure) {
    shiny::tags$img(src = figure$image, alt = figure$description)
  }))
}

app_fields <- function(fields) {
  tags <- shiny::tags
  tags$dl(unname(Map(names(fields), fields, f = function(name, text) {
    list(tags$dt(name), tags$dd(sentence(text)))
  })))
}

# Text as the choices of an input. The browser gets a key for each, so that a name comes back
# exactly, and a choice outlives a change of table.
keyed <- function(texts) {
  vapply(enc2utf8(as.character(texts)), rlang::hash, "", USE.NAMES = FALSE)
}

# Those of the `texts` whose `keys` the browser sent, or NULL.
unkeyed <- function(keys, texts) {
  chosen <- texts[keyed(texts) %in% keys]
  if (length(chosen) > 0) chosen
}

# A list of choices shows so many characters of a name.
shown_width <- 44

# Offers the `texts` in a select input, after an entry for `none` of them, and keeps what is chosen.
offer <- function(session, id, texts, none = NULL) {
  choices <- stats::setNames(keyed(texts), short_labels(texts, shown_width))
  choices <- c(if (!is.null(none)) stats::setNames("none", none), choices)
  chosen <- intersect(c(shiny::isolate(session$input[[id]]), choices), choices)
  shiny::updateSelectInput(session, id, choices = choices, selected = utils::head(chosen, 1))
}

offer_several <- function(session, id, texts) {
  shiny::updateCheckboxGroupInput(
    session, id, choiceNames = as.list(short_labels(texts, shown_width)),
    choiceValues = as.list(keyed(texts)),
    selected = shiny::isolate(session$input[[id]])
  )
}

# The number in a numeric input, or NULL.
typed_number <- function(value) {
  if (is.numeric(value) && length(value) == 1 && is.finite(value)) as.double(value)
}

typed_text <- function(value) {
  if (rlang::is_string(value) && nzchar(trimws(value))) trimws(value)
}
