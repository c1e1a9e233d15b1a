# The only code that knows older formats.

upgrade <- function(object) {
  if (object$format_version == 1) object <- from_format_1(object)
  object
}

from_format_1 <- function(object) {
  if (inherits(object, "selfx_model")) {
    if (!is_design(object$design)) abort_damaged("its part `design` is missing or altered")
    object$design <- design_from_format_1(object$design)
  } else if (!inherits(object, c("selfx_selection", "selfx_grammar"))) {
    object$measures <- in_seconds(object$variables %||% object$inputs)
  }
  replace(object, "format_version", 2L)
}

# Format 1 counted every duration in seconds.
in_seconds <- function(columns) {
  stats::setNames(rep(list(list(durations = 1)), length(columns)), columns)
}

design_from_format_1 <- function(design) {
  known <- if (!design$strict) names(design$readers)
  term <- function(old) {
    new <- old[setdiff(names(old), c("call", "from_dot"))]
    if (is.call(old$call)) {
      symbols <- all.vars(old$call)
      symbols <- symbols[symbols %in% c(known, enc2native(known))]
      columns <- known[pmin(match(symbols, known), match(symbols, enc2native(known)), na.rm = TRUE)]
      c(
        new,
        list(
          columns = stats::setNames(columns, symbols), call = old$call,
          measure = list(durations = 1)
        )
      )
    } else {
      own <- if (is.null(old$call)) {
        old$name
      } else {
        known[match(as.character(old$call), enc2native(known))]
      }
      c(new, list(columns = if (is.na(own)) as.character(old$call) else own))
    }
  }
  design$target <- term(design$target)
  design$inputs <- lapply(design$inputs, term)
  design$features$default <- FALSE
  if (design$strict) {
    design$measures <- in_seconds(columns_of(c(list(design$target), design$inputs)))
  } else {
    design$readers <- lapply(design$readers, function(old) {
      c(old[names(old) != "unit"], list(measure = list(unit = old$unit, durations = 1)))
    })
    if (!is.null(design$time)) design$time$measure <- list(durations = 1)
  }
  design
}
