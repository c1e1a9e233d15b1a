#' Export a model as ONNX
#'
#' Writes one file that any ONNX runtime can score without R. It holds the whole pipeline, from
#' sentinels, gaps, labels, terms and lags to the interval and the status, and agrees with
#' [predict()][predict.selfx_model] to nine digits. It needs opset 21, and 5 of `ai.onnx.ml`.
#'
#' @section Inputs:
#' There is one of the shape \[rows\] for each column that the model needs, under that column's
#' name.
#' * A number is a double, in the unit of training, and NaN if it is missing.
#' * A label is a string, and empty if it is missing. It may be in upper or lower case, or have one
#'   space before or after it. Any other spelling is an unseen label.
#' * A date counts days since 1970, and a time seconds since then in UTC.
#'
#' With lags, the rows must be consecutive steps, so the time is an input only for the calendar. A
#' new label of `group` starts a new series. The target's own column is NaN between its samples,
#' or held after each if it was held or sparse in training.
#'
#' @section Outputs:
#' * `selfx_fit`, `selfx_lwr` and `selfx_upr`: the prediction and its interval, or NaN. Several
#'   targets have a column each.
#' * For classes, `selfx_fit` is the label, or empty, and `selfx_prob` has a column for each class.
#' * `selfx_status`: the status, as a string.
#'
#' The metadata has the `selfx_version`, the `inputs`, the `targets`, any `classes`, and the
#' `level`, with a line for each name. It also has keys such as `unit:flow`, `range:flow`,
#' `labels:grade` and `error:purity`, and the rows of `history` that a prediction needs.
#'
#' @section Formula terms:
#' These can be exported: arithmetic, comparisons, `&`, `|`, `!`, `%in%`, `:`, `I()`, `ifelse()`,
#' `is.na()`, `abs()`, `sqrt()`, exponentials, logarithms, `sin()`, `cos()`, `tan()`, their
#' hyperbolic forms, rounding to whole numbers, `pmin()`, `pmax()`, `factor()`, `cut()`, `scale()`,
#' and `poly()`, `ns()` and `bs()` of one column. Any other term, such as your own function, is an
#' error: make it a column of the table.
#'
#' Like the model, the file may hold training rows. Export again after [model.maintain()].
#'
#' @param model A [selfx_model].
#' @param file The path to write. An earlier file there is replaced only once the new one is whole.
#' @param level The share of rows that the interval should hold.
#' @return The `file`, invisibly.
#' @seealso `vignette("deployment")`
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(Ozone ~ ., airquality, effort = "quick")
#' file <- model.export(model, tempfile(fileext = ".onnx"))
#' file.size(file)
#' unlink(file)
model.export <- function(model, file, level = 0.9) {
  check_given(c("model", "file"))
  model <- open_model(model)
  check_output_file(file)
  level <- check_number(level, "level", 0, 1)
  models <- named_models(model)
  outcome <- models[[1]]$outcome
  targets <- unname(lapply(models, export_target))
  inputs <- unique(unlist(lapply(targets, function(target) pluck(target$columns, "name", ""))))
  check_port_names(inputs)
  metadata <- export_metadata(models, inputs, level)
  classes <- if (has_classes(outcome)) {
    list(
      labels = as_utf8(outcome$labels),
      positions = match(outcome$labels, outcome$levels, outcome$classes + 1L)
    )
  }
  args <- list(
    targets = targets, classes = classes, level = level, keys = as_utf8(names(metadata)),
    values = as_utf8(unname(metadata))
  )
  write_whole(file, function(draft) rust("export", c(args, file = as_utf8(draft)), 1, "Exporting"))
}

check_port_names <- function(inputs) {
  taken <- inputs[matches("^selfx_(fit|lwr|upr|prob|status|[0-9]+)$", inputs)]
  if (length(taken) > 0) {
    abort_selfx(
      "export", "The file needs the name ", quote_names(taken),
      " for itself. Rename that column, and ",
      "fit the model again."
    )
  }
}

export_metadata <- function(models, inputs, level) {
  lines <- function(x) {
    paste(
      if (is.numeric(x)) format(x, digits = 15, trim = TRUE, decimal.mark = ".") else x,
      collapse = "\n"
    )
  }
  of_model <- function(model) {
    design <- model$design
    of_column <- function(name) {
      seen <- model$runs$table[[name]]
      found <- list(
        unit = unit_name(design$readers[[name]]), labels = labels_of(name, design),
        range = design$readers[[name]]$range %||%
          if (is.numeric(seen)) range(seen, na.rm = TRUE)
      )
      stats::setNames(found, paste0(names(found), ":", name))
    }
    error <- error_name(model$outcome)
    own <- list(
      paste(error, lines(model$metrics[[error]])), unit_name(design$readers[[design$target$name]])
    )
    c(
      stats::setNames(own, paste0(c("error:", "unit:"), model$target)),
      do.call(c, lapply(columns_of(design$inputs), of_column))
    )
  }
  found <- c(do.call(c, lapply(unname(models), of_model)), list(
    selfx_version = format(utils::packageVersion("selfX")), inputs = inputs,
    targets = names(models),
    classes = models[[1]]$outcome$labels, level = level,
    history = max(
      vapply(
        models, function(own) max(history_depth(own$design$features)$rows, own$design$ages$usual), 0
      )
    )
  ))
  vapply(Filter(length, found[!duplicated(names(found))]), lines, "")
}

unit_name <- function(reader) {
  if (isTRUE(reader$kind %in% c("clock", "time"))) {
    if (is.null(reader$zone)) "days since 1970-01-01" else "seconds since 1970-01-01 UTC"
  } else if (!is.null(reader$measure$seconds)) {
    describe_duration(reader$measure$seconds)
  } else {
    reader$measure$unit
  }
}
