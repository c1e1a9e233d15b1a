#' Export a model as ONNX
#'
#' Writes one file that onnxruntime 1.21 or later scores without R. It holds the whole pipeline,
#' from sentinels, gaps, labels, terms and lags to the interval and the status, and agrees with
#' [predict()][predict.selfx_model] to nine digits. Another runtime needs opset 21, and 5 of
#' `ai.onnx.ml`, with loops, strings and trees in double precision.
#'
#' @section Inputs:
#' There is one of the shape \[rows\] for each column that the model needs, under that column's
#' name.
#' * A number is a double, in the unit of training, and NaN if it is missing.
#' * A label is a string, and empty if it is missing. Its case and spacing do not matter.
#' * A date is a double that counts days since 1970, and a time one that counts seconds since then
#'   in UTC.
#'
#' A model with lags takes its `time` and its `group` too. Give it the rows that you would give to
#' `predict()`: in any order, with gaps in time, with lines side by side, and with the target as the
#' plant records it, whether sparse, held or interpolated. A model of batches takes its `batch` as a
#' string, and each batch from its start.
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
#' @section The data that it holds:
#' Some learners are made of training rows: Gaussian processes, support vector regression, nearest
#' neighbours and fuzzy rules. If the model has such a member, a message and the metadata's
#' `training_rows_in` name it. Choose other `learners` in [selfx()] for a file without rows.
#'
#' Any other file holds only summaries: the fitted model, each input's range and labels, the sizes
#' of the held-out errors, and, for the status, means of at least three rows each.
#'
#' @section Formula terms:
#' These can be exported: arithmetic, comparisons, `&`, `|`, `!`, `%in%`, `:`, `I()`, `ifelse()`,
#' `is.na()`, `abs()`, `sqrt()`, exponentials, logarithms, `sin()`, `cos()`, `tan()`, their
#' hyperbolic forms, rounding to whole numbers, `pmin()`, `pmax()`, `factor()`, `cut()`, `scale()`,
#' and `poly()`, `ns()` and `bs()` of one column. Any other term, such as your own function, is an
#' error: make it a column of the table.
#'
#' @param model A [selfx_model]. Export it again after [model.maintain()].
#' @param file The path to write. An earlier file there is replaced only once the new one is whole.
#' @param level The share of rows that the interval should hold.
#' @param horizon For a forecast, the one lead that the file predicts at. The default is the
#'   longest. To look beyond the last measurement, give the file rows for the coming times too.
#' @return The `file`, invisibly.
#' @seealso `vignette("deployment")`
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(Ozone ~ ., airquality, effort = "quick")
#' file <- model.export(model, tempfile(fileext = ".onnx"))
#' file.size(file)
#' unlink(file)
model.export <- function(model, file, level = 0.9, horizon = NULL) {
  check_given(c("model", "file"))
  model <- at_horizon(open_model(model), horizon)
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
    targets = targets, sums = core_sums(model), classes = classes, level = level,
    keys = as_utf8(names(metadata)), values = as_utf8(unname(metadata))
  )
  write_whole(file, function(draft) rust("export", c(args, file = as_utf8(draft)), 1, "Exporting"))
  holding <- learners_holding_rows(models)
  if (length(holding) > 0) {
    note(
      "The file holds training rows, because the model uses ", paste(holding, collapse = " and "),
      ". Share it only with those who may see the data."
    )
  }
  invisible(file)
}

# The labels of those learners in the `models` that are made of training rows.
learners_holding_rows <- function(models) {
  in_method <- function(method) {
    borrowed <- lapply(method$base_model$members, function(member) in_method(member$method))
    c(method$learner, unlist(borrowed))
  }
  members <- unlist(lapply(unname(models), function(model) {
    do.call(c, lapply(c(list(model), other_predictors(model)), `[[`, "members"))
  }), recursive = FALSE)
  engines <- unique(unlist(lapply(members, function(member) in_method(member$method))))
  holding <- Filter(function(learner) learner$holds_rows, catalogue()$learners[engines])
  has_centres <- any(vapply(models, function(model) !is.null(model$familiar), TRUE))
  c(
    unique(vapply(holding, function(learner) learner$entries[[1]]$label, "")),
    if (has_centres) "lookup of familiar rows"
  )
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
  history <- function(model) {
    design <- model$design
    rows <- max(history_depth(design$features)$rows, design$ages$usual, has_totalizers(design))
    if (is.null(design$forecast)) rows else design$forecast$lead + max(rows, own_past_rows(design))
  }
  entries <- c(do.call(c, lapply(unname(models), target_metadata)), list(
    selfx_version = format(utils::packageVersion("selfX")), inputs = inputs,
    targets = names(models), classes = models[[1]]$outcome$labels, level = level,
    horizon = models[[1]]$design$forecast$lead,
    history = max(vapply(models, history, 0)), training_rows_in = learners_holding_rows(models)
  ))
  vapply(Filter(length, entries[!duplicated(names(entries))]), as_metadata_text, "")
}

target_metadata <- function(model) {
  design <- model$design
  error <- error_name(model$outcome)
  of_target <- list(
    error = paste(error, as_metadata_text(model$metrics[[error]])),
    unit = unit_name(design$readers[[design$target$name]])
  )
  of_column <- function(name) {
    reader <- design$readers[[name]]
    seen <- model$runs$table[[name]]
    keyed_by(name, list(
      unit = unit_name(reader), labels = labels_of(name, design),
      range = reader$range %||% if (is.numeric(seen)) range(seen, na.rm = TRUE)
    ))
  }
  c(keyed_by(model$target, of_target), do.call(c, lapply(columns_of(design$inputs), of_column)))
}

keyed_by <- function(column, entries) {
  stats::setNames(entries, paste0(names(entries), ":", column))
}

# One line for each value.
as_metadata_text <- function(values) {
  if (is.numeric(values)) values <- format(values, digits = 15, trim = TRUE, decimal.mark = ".")
  paste(values, collapse = "\n")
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
