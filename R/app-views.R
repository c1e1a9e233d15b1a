# What the app's worker sends to the page: small lists of text and pictures. Each view gets the
# environment of the script's `results`.

# The page shows so many rows and columns of a table, and so many episodes and labels.
most_shown <- c(rows = 8, columns = 200, episodes = 200, labels = 50, levers = 8)

result_of <- function(results, name) {
  get(name, results)
}

# The first rows and columns of a table, as text.
shown_cells <- function(table, rows = most_shown[["rows"]], digits = 7) {
  columns <- utils::head(as.list(table), most_shown[["columns"]])
  cells <- lapply(columns, function(column) {
    column <- utils::head(column, rows)
    if (!is.null(dim(column)) || is.list(unclass(column))) {
      return(rep("(several values)", NROW(column)))
    }
    is_plain_number <- is.double(column) && !is.object(column)
    text <- if (is_plain_number) format_number(column, digits) else as.character(column)
    replace(as_legible(text), is.na(column), "")
  })
  list2DF(stats::setNames(cells, as_legible(names(columns))))
}

shown_figure <- function(plot, description, width = 7.6, height = 4.8) {
  image <- tempfile(fileext = ".png")
  on.exit(unlink(image))
  ggplot2::ggsave(image, plot, width = width, height = height, dpi = 120, bg = "white")
  list(image = base64enc::dataURI(file = image, mime = "image/png"), description = description)
}

printed <- function(x) {
  paste(utils::capture.output(print(x)), collapse = "\n")
}

view_sheets <- function(results, path) {
  readxl::excel_sheets(path)
}

# A `preview` of a file, any `fault` in how it was read, the `delimiter` that it was read with, and
# whether it `has_commas` in its numbers.
view_cells <- function(results) {
  cells <- result_of(results, "cells")
  has_commas <- function(text) {
    any(grepl("^-?[0-9.]+,[0-9]+$", text[thin(length(text), 1000)], useBytes = TRUE))
  }
  list(
    preview = shown_cells(cells), fault = reading_fault(cells, results$text), delimiter = attr(cells, "spec")$delim,
    has_commas = any(vapply(Filter(is.character, cells), has_commas, TRUE))
  )
}

# A workbook has no `text`.
reading_fault <- function(cells, text) {
  ragged <- if (!is.null(text)) readr::problems(cells)
  if (!is.null(text) && has_stray_quote(cells, text)) {
    "A quotation mark is not closed in its cell, so that rows would be lost. Remove it from the file."
  } else if (NROW(ragged) > 0) {
    paste0(
      "Row ", format_count(ragged$row[1]), " has ", ragged$actual[1], ", where the header has ",
      ragged$expected[1], ". Check the separator, and skip any rows above the header."
    )
  } else if (nrow(cells) == 0) {
    "There are no rows below the header. Check the file, its sheet and the rows to skip."
  }
}

# Such a mark has no partner, or finds one some lines later.
has_stray_quote <- function(cells, text) {
  spans_lines <- function(column) any(grepl("\"", grep("\n", column, fixed = TRUE, value = TRUE)))
  quotes <- sum(charToRaw(text) == charToRaw("\""))
  quotes %% 2 == 1 || (quotes > 0 && any(vapply(cells, spans_lines, TRUE)))
}

# The size and a `preview` of the table called `name`, its `columns`, and the `labels` of each that
# has only a few.
view_table <- function(results, name) {
  table <- result_of(results, name)
  if (nrow(table) == 0 || ncol(table) == 0) abort_selfx("data", "The table is empty.")
  has_name <- !is.na(names(table)) & nzchar(names(table))
  has_few_labels <- function(column) {
    inherits(column, c("character", "factor", "logical")) && length(unique(column)) <= most_shown[["labels"]]
  }
  few <- table[has_name & !duplicated(names(table)) & vapply(table, has_few_labels, TRUE)]
  labels <- lapply(Filter(has_few_labels, attempt(as_numbers(few)) %||% few), function(column) {
    sort(as.character(unique(column)))
  })
  list(
    rows = nrow(table), columns = unique(names(table)[has_name]), preview = shown_cells(table),
    labels = labels
  )
}

view_audit <- function(results) {
  audit <- result_of(results, "audit")
  if (nrow(audit) == 0) {
    return(list())
  }
  findings <- data.frame(
    key = eval(finding_keys, results), column = audit$column, rows = lengths(audit$rows),
    reason = audit$reason, action = audit$action
  )
  # Numbers that are stored as text are many, and hardly need a decision.
  findings <- findings[order(audit$kind == "numbers"), ]
  figure <- shown_figure(autoplot(audit), "Where the findings lie", height = 3 + min(nrow(audit), 30) / 10)
  list(findings = findings, figure = figure)
}

view_model <- function(results) {
  model <- result_of(results, "model")
  about <- summary(model)
  list(verdict = about$verdict, summary = printed(about), has_classes = !is.null(about$confusion))
}

view_errors <- function(results, choices) {
  model <- result_of(results, "model")
  types <- if (!is.null(choices$horizon)) {
    c(forecast = "The forecast after the last row", leads = "The error by lead")
  } else if (is.factor(stats::fitted(model))) {
    c(confusion = "Predicted against observed classes", calibration = "Calibration")
  } else if (!is.null(choices$batch)) {
    c(predictions = "Predicted against observed values", progress = "The error as a batch goes on")
  } else {
    c(predictions = "Predicted against observed values", time = "Observed and predicted, row by row")
  }
  if (is.null(model$outlook)) types <- types[names(types) != "forecast"]
  Map(function(type, text) shown_figure(autoplot(model, type), text), names(types), types)
}

# The figures of what matters, and for each input that can be moved its `range` or its `labels`.
view_drivers <- function(results, choices) {
  model <- result_of(results, "model")
  importance <- result_of(results, "importance")
  ordering <- unlist(choices[c("target", "time", "batch", "group")])
  inputs <- setdiff(intersect(importance$variable, names(result_of(results, "used"))), ordering)
  inputs <- utils::head(intersect(inputs, model$columns), most_shown[["levers"]])
  figures <- list(shown_figure(autoplot(model, "importance"), "What matters most"))
  if (length(inputs) == 0) {
    return(list(figures = figures))
  }
  effects <- model.effects(model, inputs)
  levers <- lapply(split(effects, factor(effects$variable, inputs)), function(effect) {
    if (all(is.na(effect$value))) {
      list(labels = unique(effect$level))
    } else {
      list(range = range(effect$value, na.rm = TRUE))
    }
  })
  curves <- autoplot(model, "effects", variables = utils::head(inputs, 6))
  list(figures = c(figures, list(shown_figure(curves, "How each input acts"))), levers = levers)
}

# The `table` with numbers in place of any that were stored as text.
as_numbers <- function(table) {
  suppressWarnings(data.repair(table, "none"))
}

view_why <- function(results, row, inputs) {
  why <- result_of(results, "why")
  list(
    text = gsub("\n", " ", printed(why)),
    values = if (length(inputs) > 0) lapply(result_of(results, "numbers")[inputs], `[`, row),
    figure = if (!is.na(why$prediction)) shown_figure(autoplot(why), "Why this prediction")
  )
}

# The prediction of one `row` after some `moves` of its inputs. Where earlier rows count too, they move
# along, so that the row does not follow a jump.
view_trial <- function(results, row, moves, choices, has_classes) {
  table <- result_of(results, "used")
  for (input in names(moves)) {
    values <- if (is.numeric(moves[[input]])) result_of(results, "numbers")[[input]]
    is_known <- is.numeric(values) && is.finite(values[row])
    table[[input]] <- if (is_known) values + (moves[[input]] - values[row]) else moves[[input]]
  }
  if (is.null(unlist(choices[c("time", "batch", "lags", "horizon")]))) {
    table <- table[row, , drop = FALSE]
    row <- 1
  }
  interval <- if (has_classes) "none" else "prediction"
  added <- suppressWarnings(augment(result_of(results, "model"), newdata = table, interval = interval))
  trial <- lapply(added[intersect(c(".fitted", ".lower", ".upper", ".status"), names(added))], `[`, row)
  trial$probability <- added[[paste0(".prob_", trial$.fitted)]][row]
  trial
}

view_settings <- function(results) {
  best <- result_of(results, "best")
  # There is none if only labels can be set.
  figure <- attempt(autoplot(best))
  list(
    text = printed(best),
    figures = if (!is.null(figure)) list(shown_figure(figure, "The effects around the best settings"))
  )
}

# The worst episodes come first.
view_anomalies <- function(results) {
  result <- result_of(results, "result")
  episodes <- result_of(results, "episodes")
  about <- summary(result)
  worst <- utils::head(order(-episodes$duration * episodes$peak), most_shown[["episodes"]])
  columns <- c(
    Batch = "batch", Start = "start", Rows = "duration", Signals = "variables", Kind = "detector"
  )
  columns <- columns[columns %in% names(episodes)]
  listed <- stats::setNames(episodes[worst, columns], names(columns))
  list(
    rows = about$rows, flagged = about$flagged, episodes = nrow(episodes),
    batches = about$batches$anomaly, shifted = as.character(about$shifted_now),
    numbers = episodes$episode[worst], listed = shown_cells(listed, length(worst)),
    figure = shown_figure(autoplot(result), "The signals and their score", 14, 8)
  )
}

view_episode <- function(results, episode) {
  result <- result_of(results, "result")
  blamed <- anomaly.explain(result, episode)
  list(
    blamed = shown_cells(blamed[!is.na(blamed$kind), ], digits = 3),
    figure = shown_figure(autoplot(result, episode = episode), "The episode's signals", height = 5.5)
  )
}

view_predictions <- function(results) {
  predictions <- as.data.frame(result_of(results, "predictions"))
  is_added <- startsWith(names(predictions), ".") | names(predictions) %in% c("anomaly", "score")
  last <- utils::tail(predictions[order(!is_added)], most_shown[["rows"]])
  list(rows = nrow(predictions), preview = shown_cells(last, digits = 5))
}

# Writes one of the `take_aways` to the `path`. `marks` are the separator and decimal mark of a table.
view_file <- function(results, kind, path, marks) {
  writing <- function(table) write_for_spreadsheet(table, path, marks)
  switch(kind,
    predictions = , episodes = writing(result_of(results, kind)),
    settings = writing(tidy(result_of(results, "best"))),
    report = selfx.report(result_of(results, "model"), path),
    model = , detector = saveRDS(result_of(results, kind), path),
    onnx = model.export(result_of(results, "model"), path)
  )
  path
}

write_for_spreadsheet <- function(table, path, marks) {
  # A spreadsheet takes text with such a start for a formula, unless it is a number.
  as_text <- function(text) {
    is_formula <- grepl("^\\s*[-=+@]|^[\t\r]", text) & !grepl("^[-+][0-9.,]+([eE][-+]?\\d+)?$", text)
    replace(text, is_formula, paste0("'", text[is_formula]))
  }
  columns <- lapply(table, function(column) {
    if (inherits(column, "POSIXt")) {
      format(column)
    } else if (is.character(column) || is.factor(column)) {
      as_text(as.character(column))
    } else {
      column
    }
  })
  write <- if (marks$decimal == ",") readr::write_excel_csv2 else readr::write_excel_csv
  write(list2DF(stats::setNames(columns, as_text(names(table)))), path, na = "", delim = marks$separator)
}
