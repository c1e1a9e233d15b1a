# The script that the app runs and that its user can download. It is built as calls and never as
# text, so a name or a typed word is always a constant or a symbol in it.

# `code` is run, and `shown` is written under the `comment`. They differ only in where a table comes
# from, and in lines that print.
new_step <- function(name, comment, code, shown = code) {
  list(name = name, comment = comment, code = Filter(length, code), shown = Filter(length, shown))
}

# A call without the arguments that are NULL.
call_of <- function(.function, ...) {
  as.call(c(str2lang(.function), Filter(Negate(is.null), list(...))))
}

assigning <- function(name, value) {
  call("<-", as.name(name), value)
}

script_text <- function(steps) {
  blocks <- lapply(steps, function(step) {
    lines <- lapply(step$shown, deparse, width.cutoff = 80, backtick = TRUE)
    c("", paste("#", step$comment), trimws(unlist(lines), "right"))
  })
  c(
    "# Gives the results of selfx.app(). Run it in the folder that holds your files.",
    "library(selfX)", unlist(blocks)
  )
}

# The step that reads a file as `cells`. Of text it makes no numbers yet, since a reader that
# guesses would take a decimal comma for a thousands mark.
cells_step <- function(file) {
  reading <- function(path) {
    if (file$is_excel) {
      return(list(assigning("cells", call_of(
        "readxl::read_excel", path, sheet = file$sheet, skip = file$skip, na = c("", "NA"),
        guess_max = most_excel_rows
      ))))
    }
    list(
      bquote(text <- readr::read_file(.(path), readr::locale(encoding = .(file$encoding)))),
      bquote(if (!validUTF8(text)) stop(.(wrong_encoding))),
      if (!startsWith(file$encoding, "UTF-16")) {
        bquote(if (any(readBin(.(path), "raw", 8) == 0)) stop(.(wide_encoding)))
      },
      assigning("separator", file$separator %||% separator_in_header(file$skip)),
      assigning("cells", call_of(
        "readr::read_delim", quote(I(text)), delim = quote(separator), skip = file$skip,
        trim_ws = TRUE, col_types = quote(readr::cols(.default = "c"))
      ))
    )
  }
  comment <- file$comment %||% "Read a file."
  new_step(paste0(file$role, "_cells"), comment, reading(file$path), reading(file$name))
}

# The code for the first separator that the header has. A comma comes last, since names hold those
# too.
separator_in_header <- function(skip) {
  bquote(Find(nomatch = ",", x = c("\t", ";", "|"), function(mark) {
    header <- readr::read_lines(I(text), skip = .(skip), skip_empty_rows = TRUE, n_max = 1)
    any(grepl(mark, gsub("\"[^\"]*\"", "", header), fixed = TRUE))
  }))
}

wrong_encoding <- "The file has another encoding. That of Windows is mostly Windows-1252."
wide_encoding <- "The file has another encoding. That of Excel's Unicode text is UTF-16LE."
most_excel_rows <- 2^20

# The steps that read a file as the table that its `role` names.
file_steps <- function(file) {
  # Unless the user names the mark, selfX reads commas itself: it weighs the whole table.
  mark <- if (!file$is_excel) file$decimal %||% if (!file$has_commas) "."
  code <- list(
    quote(table <- as.data.frame(cells)), if (identical(mark, ",")) converting_commas,
    if (!is.null(mark)) converting_numbers, assigning(file$role, quote(table))
  )
  list(cells_step(file), new_step(file$role, "Make a table of its cells.", code))
}

converting_commas <- quote(table[] <- lapply(table, function(text) {
  is_number <- grepl("^-?([0-9]{1,3}([.][0-9]{3})+|[0-9]+)(,[0-9]+)?$", text)
  replace(text, is_number, chartr(",", ".", gsub(".", "", text[is_number], fixed = TRUE)))
}))

# type.convert() would also turn names such as 007, 12E3 and F into numbers.
converting_numbers <- quote(table[] <- lapply(table, function(text) {
  number <- "^-?(0|[1-9][0-9]{0,14}|(?=[.]))([.][0-9]+)?([eE][-+][0-9]+)?$"
  if (all(is.na(text) | grepl(number, text, perl = TRUE))) as.numeric(text) else text
}))

# The `file`, with a name for the script that tells it from the `other`, unless they are the same.
under_own_name <- function(file, other) {
  checksum <- function(file) unname(tools::md5sum(file$path))
  if (identical(file$name, other$name) && checksum(file) != checksum(other)) {
    file$name <- paste0(file$role, "-", file$name)
    file$comment <- "Read a file. It had the name of another, so give it the name that it has here."
  }
  file
}

# `source` is the code for a table, and `shown` what the script has in its place.
table_step <- function(source, shown = source) {
  taking <- function(code) list(assigning("raw", call("as.data.frame", code)))
  new_step("raw", "Take a table.", taking(source), taking(shown))
}

# The step that makes the table called `to` from the one called `from`. `layout` has the arguments
# of signals.align(), or is NULL.
rows_step <- function(layout, from = "raw", to = "rows") {
  if (is.null(layout)) {
    return(new_step(to, "It has a row for each case already.", list(assigning(to, as.name(from)))))
  }
  aligned <- do.call(call_of, c(list("signals.align", as.name(from)), layout), quote = TRUE)
  new_step(to, "Put the readings on one grid of time.", list(assigning(to, aligned)))
}

# `choices` are those of choices_server().
used_step <- function(choices) {
  used <- quote(rows)
  if (!is.null(choices$left_out)) used <- bquote(rows[!names(rows) %in% .(choices$left_out)])
  code <- list(assigning("used", used))
  if (choices$question == "watch") code <- c(code, normal_lines(choices))
  new_step("used", "Choose what to learn from.", code)
}

normal_lines <- function(choices) {
  if (is.null(choices$normal)) {
    return(list(quote(normal <- used)))
  }
  cases <- quote(seq_len(nrow(used)))
  if (!is.null(choices$batch)) cases <- bquote(used[[.(choices$batch)]])
  list(
    bquote(is_normal <- .(cases) %in% head(unique(.(cases)), .(choices$normal))),
    quote(normal <- used[is_normal, , drop = FALSE])
  )
}

model_formula <- function(choices) {
  if (!is.null(choices$target)) call("~", as.name(choices$target), quote(.))
}

# The call of a function of a table, with what the `choices` say of its rows.
call_on_rows <- function(name, choices, ...) {
  call_of(
    name, ..., time = choices$time, format = choices$format, batch = choices$batch,
    group = choices$group, mode = choices$mode
  )
}

# A given audit replaces the automatic one whole. So it is made for the very question that is asked.
audit_step <- function(choices) {
  audit <- if (choices$question == "watch") {
    call("$", call_on_rows("anomaly.detector", choices, quote(normal)), quote(audit))
  } else {
    call_on_rows("data.audit", choices, quote(used), model_formula(choices))
  }
  new_step("audit", "See what is wrong with the table.", list(assigning("audit", audit)))
}

# The code for a key to each finding of an `audit`, which holds for any question.
finding_keys <- quote(paste(audit$kind, audit$column, sapply(audit$rows, `[`, 1)))

# `overruled` has actions, named by such keys.
overruling_step <- function(overruled) {
  keys <- split(names(overruled), overruled)
  lines <- Map(keys, names(keys), f = function(keys, action) {
    bquote(audit$action[findings %in% .(keys)] <- .(action))
  })
  code <- c(list(assigning("findings", finding_keys)), unname(lines))
  new_step("overruled", "Overrule some repairs.", code)
}

# All steps from the table to the answer.
question_steps <- function(choices, overruled) {
  repairs <- if (length(overruled) > 0) quote(audit)
  c(
    list(used_step(choices)),
    if (!is.null(repairs)) list(audit_step(choices), overruling_step(overruled)),
    list((if (choices$question == "watch") detector_step else model_step)(choices, repairs))
  )
}

seeding <- quote(set.seed(1))

model_step <- function(choices, repairs) {
  fit <- call_on_rows(
    "selfx", choices, model_formula(choices), quote(used), lags = choices$lags,
    delay = choices$delay, horizon = choices$horizon, repairs = repairs
  )
  code <- list(seeding, assigning("model", fit))
  new_step("model", "Fit a model.", code, c(code, quote(print(summary(model)))))
}

detector_step <- function(choices, repairs) {
  watching <- function(name) call_on_rows(name, choices, quote(normal), repairs = repairs)
  result <- if (!is.null(choices$normal)) {
    quote(predict(detector, used[!is_normal, , drop = FALSE]))
  } else if (!is.null(choices$batch)) {
    quote(predict(detector, used))
  } else {
    watching("unsupervised.anomalies.detection.owa")
  }
  code <- list(
    seeding, assigning("detector", watching("anomaly.detector")), assigning("result", result),
    quote(episodes <- anomaly.episodes(result))
  )
  new_step("detector", "Find the anomalies.", code, c(code, quote(print(summary(result)))))
}

settings_step <- function(choices) {
  goal <- choices$goal
  target <- as.name(choices$target)
  one_sided <- function(code) call("~", code)
  aim <- switch(goal$aim,
    maximize = , minimize = stats::setNames(list(one_sided(target)), goal$aim),
    wanted = list(wanted = call("setNames", goal$value, choices$target)),
    label = list(maximize = one_sided(call("==", target, goal$label))),
    within = c(
      stats::setNames(list(one_sided(as.name(goal$input))), goal$direction),
      subject = call_of(
        "list", if (!is.null(goal$least)) one_sided(call(">=", target, goal$least)),
        if (!is.null(goal$most)) one_sided(call("<=", target, goal$most))
      )
    )
  )
  fixed <- if (!is.null(choices$fixed)) {
    list(numbers_step()$code[[1]], bquote(latest <- lapply(
      numbers[intersect(.(choices$fixed), model$columns)], function(x) tail(x[!is.na(x)], 1)
    )))
  }
  latest <- quote(if (length(latest) > 0) latest)
  search <- c(list("model.optimize", quote(model)), aim, fixed = if (!is.null(fixed)) latest)
  code <- c(seeding, fixed, assigning("best", do.call(call_of, search, quote = TRUE)))
  new_step("settings", "Find the best settings.", code, c(code, quote(print(best))))
}

importance_step <- function() {
  code <- list(seeding, quote(importance <- model.importance(model)))
  new_step("importance", "See what matters most.", code, c(code, quote(print(importance))))
}

# The table's values as the model has read them, in all of its rows.
numbers_step <- function() {
  new_step("numbers", "Repair the cells.", list(quote(
    numbers <- data.repair(used, subset(model$audit, action != "drop" & !is.na(column)))
  )))
}

why_step <- function(row) {
  code <- list(bquote(why <- model.explain(model, used, rows = .(row))))
  new_step("why", "Explain one row.", code, c(code, quote(print(why))))
}

# The step that gives the `predictions` for the table `new_rows`.
predictions_step <- function(choices, has_classes) {
  predicting <- if (choices$question == "watch") {
    quote(predict(detector, new_rows))
  } else if (!is.null(choices$horizon)) {
    quote(forecast(model, new_rows))
  } else {
    interval <- if (!has_classes) "prediction"
    call_of("augment", quote(model), newdata = quote(new_rows), interval = interval)
  }
  code <- list(assigning("predictions", predicting))
  new_step("predictions", "Judge the new rows.", code, c(code, quote(print(head(predictions)))))
}
