#' One value from redundant sensors
#'
#' Fuses sensors that measure the same thing in the same unit. Each row uses only its own readings
#' and earlier ones, so it can run live.
#'
#' Each sensor's offset and noise are learned from how it differs from the others, over the last few
#' hundred rows. The value is the mean of the corrected readings, weighted by their precision. A
#' reading that strays counts for little, and one that is stuck, frozen or missing for nothing. A
#' sensor under two names counts once. Two sensors cannot show which of them is the noisier, and no
#' number of them can show a fault that all share.
#'
#' A sensor that moves with the others on another scale, as Fahrenheit does with Celsius, is left
#' out. Unless most sensors share one scale, that is an error.
#'
#' @param data A table whose rows are in time order.
#' @param varsINPUT The names of 2 to 50 sensors. The default is every numeric column.
#' @inheritParams data.audit
#' @return A list with the `value` of each row; each sensor's `trust`, which is its mean share in
#'   the values; its latest `offset` and `noise`; and the `audit`. `predict()` gives the values of
#'   the rows that follow, and `update()` moves past them. `tidy()` has a row for each sensor, and
#'   `plot()` draws the readings, the value and the shares.
#' @export
#' @examples
#' set.seed(1)
#' level <- sin(1:300 / 20)
#' gauges <- data.frame(
#'   sapply(c(a = 0.05, b = 0.05, c = 0.4), function(sd) level + rnorm(300, sd = sd))
#' )
#' gauges$a[150:220] <- gauges$a[150]
#' fused <- signals.fuse(gauges)
#' fused
#' plot(fused)
signals.fuse <- function(data, varsINPUT = NULL, repairs = "auto", na = NULL) {
  check_given("data")
  table <- as_table(data)
  repairs <- new_repairs(repairs, na, table)
  threads <- resolve_threads(NULL)
  read <- read_signals(table, varsINPUT, list(repairs = repairs), signal_rules, threads)
  x <- values_matrix(read$columns, nrow(table))
  if (ncol(x) < 2) abort_selfx("column", "Fusing needs at least two sensors.")
  check_column_limit(ncol(x), 50, "signals.fuse()")
  check_enough_rows(nrow(x), 1, "fusing")
  warn_if_out_of_order(table)
  scales <- if (repairs$mode == "auto") find_other_scales(x)
  read <- carry_out(replace(read, "audit", list(rbind(read$audit, scales))))
  tell_findings(read$audit, "result$audit")
  is_kept <- !colnames(x) %in% read$dropped$columns
  x <- x[, is_kept, drop = FALSE]
  read[c("columns", "readers")] <- lapply(read[c("columns", "readers")], `[`, is_kept)
  audit <- discreet_audit(as_audit(read$audit, table), c(colnames(x), scales$column))
  with_fused(new_fusion(with_ranges(read, repairs, threads)$readers, audit), x)
}

# A fusion that has seen no row: its sensors' names as `variables`, their `readers`, and the
# `audit`. with_fused() adds:
# * `value`, `trust`, `offset` and `noise`, which the help page describes;
# * `state`, which core/src/signals/fuse.rs saves;
# * `shown`, the sample of rows that plot() draws.
new_fusion <- function(readers, audit) {
  parts <- list(variables = names(readers), readers = readers, audit = audit)
  structure(parts, class = "selfx_fusion")
}

fuse_rows <- function(fusion, x) {
  rust("fuse", list(x = x, state = fusion$state), progress = "Fusing")
}

# The fusion that has moved past the rows of `x`.
with_fused <- function(fusion, x) {
  fused <- fuse_rows(fusion, x)
  named <- function(values) stats::setNames(values, fusion$variables)
  rows <- thin(nrow(x), 3000)
  parts <- list(
    value = fused$value, trust = named(proportions(fused$totals)), offset = named(fused$offset),
    noise = named(sqrt(fused$variance)), state = fused$state,
    shown = list(
      rows = rows, x = x[rows, , drop = FALSE], shares = fused$shares[rows, , drop = FALSE]
    )
  )
  sealed(replace(fusion, names(parts), parts))
}

#' @rdname signals.fuse
#' @param object,x A result of `signals.fuse()`.
#' @param newdata The next rows.
#' @param ... Not used.
#' @export
predict.selfx_fusion <- function(object, newdata, ...) {
  check_no_dots(...)
  check_given("newdata")
  object <- open_saved(object)
  fuse_rows(object, live_matrix(object, as_table(newdata, "newdata")))$value
}

#' @rdname signals.fuse
#' @export
update.selfx_fusion <- function(object, newdata, ...) {
  check_no_dots(...)
  check_given("newdata")
  object <- open_saved(object)
  with_fused(object, live_matrix(object, as_table(newdata, "newdata")))
}

#' @rdname signals.fuse
#' @export
tidy.selfx_fusion <- function(x, ...) {
  x <- open_saved(x)
  data.frame(variable = x$variables, x[c("trust", "offset", "noise")], row.names = NULL)
}

#' @export
print.selfx_fusion <- function(x, ...) {
  say(
    "Fused ", count_of(length(x$variables), "sensor"), " in ", count_of(length(x$value), "row"), "."
  )
  print_table(tidy(x), 50)
  invisible(x)
}

#' @export
plot.selfx_fusion <- function(x, ...) {
  draw(x, ...)
}

#' @export
autoplot.selfx_fusion <- function(object, ...) {
  check_no_dots(...)
  shown <- open_saved(object)$shown
  panels <- c("Readings, and their fused value in black", "Share in the value")
  labels <- short_labels(object$variables, 20)
  lines <- data.frame(
    row = shown$rows, value = c(shown$x, shown$shares),
    sensor = factor(rep(labels, each = length(shown$rows)), labels),
    panel = rep(panels, each = length(shown$x))
  )
  lines$value[!is_usable(lines$value)] <- NA
  readings <- lines$panel == panels[1]
  lines$value[readings] <- within_axis(lines$value[readings])
  fused <- data.frame(row = shown$rows, value = object$value[shown$rows], panel = panels[1])
  ggplot2::ggplot(lines, ggplot2::aes(.data$row, .data$value)) +
    ggplot2::geom_line(
      ggplot2::aes(colour = .data$sensor), lines[readings, ],
      linewidth = 0.3, alpha = 0.7, na.rm = TRUE
    ) +
    ggplot2::geom_area(ggplot2::aes(fill = .data$sensor), lines[!readings, ]) +
    ggplot2::geom_line(data = fused, na.rm = TRUE) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    ggplot2::scale_colour_manual(
      NULL, values = group_colours(length(labels)), aesthetics = c("colour", "fill")
    ) +
    ggplot2::labs(x = "Row", y = NULL) +
    plot_theme()
}
