# How an audit prints, and where in the table its findings lie.

#' @export
print.selfx_audit <- function(x, ...) {
  if (!all(names(bind_findings()) %in% names(x))) {
    return(NextMethod())
  }
  if (nrow(x) == 0) say("The audit found nothing.")
  most <- 30
  for (k in utils::head(seq_len(nrow(x)), most)) {
    rows <- x$rows[[k]]
    places <- c(
      if (length(rows) > 4) {
        paste0(count_of(length(rows), "row"), " from row ", format_count(rows[1]))
      },
      if (length(rows) %in% 1:4) name_rows(rows),
      if (!is.na(x$column[k])) quote_names(clip_text(x$column[k], 40)), x$table[k]
    )
    label <- format(rownames(x))[k]
    writeLines(
      paste0(label, " ", x$kind[k], " in ", paste(places, collapse = " of "), " -> ", x$action[k])
    )
    writeLines(
      strwrap(x$reason[k], prefix = strrep(" ", nchar(label) + 3), width = getOption("width") - 6)
    )
  }
  if (nrow(x) > most) say("... and ", count_of(nrow(x) - most, "more finding"), ".")
  invisible(x)
}

# Some of the findings still belong to the same table.
#' @export
`[.selfx_audit` <- function(x, ...) {
  part <- NextMethod()
  if (is.data.frame(part)) attr(part, "table") <- attr(x, "table", exact = TRUE)
  part
}

#' @method transform selfx_audit
#' @export
transform.selfx_audit <- function(`_data`, ...) { # nolint: object_name.
  structure(NextMethod(), class = class(`_data`), table = attr(`_data`, "table", exact = TRUE))
}

#' @rdname data.audit
#' @param x An audit.
#' @param ... Not used.
#' @export
tidy.selfx_audit <- function(x, ...) {
  check_no_dots(...)
  rows <- lapply(x$rows, function(rows) if (length(rows) > 0) rows else NA_integer_)
  finding <- rep(seq_len(nrow(x)), lengths(rows))
  data.frame(
    finding, kind = x$kind[finding], column = x$column[finding], row = as.integer(unlist(rows)),
    action = x$action[finding]
  )
}

# An audit as a table of text, for a report.
audit_table <- function(audit) {
  list_rows <- function(rows) if (length(rows) > 0) enumerate(format_count(rows), 4) else "all"
  rows <- vapply(audit$rows, list_rows, "")
  data.frame(kind = audit$kind, column = audit$column, rows, audit[c("action", "reason")])
}

#' @rdname data.audit
#' @export
plot.selfx_audit <- function(x, ...) {
  draw(x, ...)
}

action_colours <- c(
  keep = "#8A929A", convert = "#A6CEE3", flag = "#E69F00", missing = "#D1495B", drop = "#5E3C99"
)

#' @export
autoplot.selfx_audit <- function(object, ...) {
  check_no_dots(...)
  count <- max(attr(object, "table")$rows, unlist(object$rows), 1)
  labs <- ggplot2::labs(x = "Row", y = NULL, title = "Where the findings lie")
  if (nrow(object) == 0) {
    return(
      ggplot2::ggplot() + labs + ggplot2::labs(subtitle = "The audit found nothing.") + plot_theme()
    )
  }
  most <- 60
  columns <- unique(object$column)
  labels <- replace(short_labels(columns, 24), is.na(columns), "(whole rows)")
  lines <- paste0(labels[match(object$column, columns)], ": ", object$kind)
  lines <- factor(lines, rev(unique(lines[order(match(object$column, columns))])))
  shown <- which(as.integer(lines) > nlevels(lines) - most)
  marks <- do.call(rbind, lapply(shown, function(k) {
    data.frame(line = lines[k], action = object$action[k], row_shares(object$rows[[k]], count))
  }))
  ggplot2::ggplot(marks, ggplot2::aes(.data$middle, .data$line, fill = .data$action)) +
    ggplot2::geom_tile(ggplot2::aes(alpha = .data$share, width = .data$width), height = 0.7) +
    ggplot2::scale_alpha(
      "Share of\nnearby rows", range = c(0.25, 1), limits = 0:1, breaks = c(0.1, 0.5, 1),
      guide = if (any(marks$share < 1)) "legend" else "none"
    ) +
    ggplot2::scale_fill_manual(
      "Action", values = action_colours, limits = intersect(audit_actions, marks$action)
    ) +
    ggplot2::scale_x_continuous(labels = format_count) +
    ggplot2::expand_limits(x = c(0, count)) +
    labs +
    ggplot2::labs(
      caption = if (nlevels(lines) > most) paste(most, "of", nlevels(lines), "findings")
    ) +
    plot_theme(nlevels(droplevels(marks$line)))
}

# The `count` rows in stretches that are wide enough to be seen, and the share of each among `rows`.
row_shares <- function(rows, count) {
  if (length(rows) == 0) {
    return(data.frame(middle = (count + 1) / 2, width = count, share = 1))
  }
  width <- ceiling(count / 300)
  counts <- tabulate(ceiling(rows / width))
  stretches <- which(counts > 0)
  data.frame(middle = 0.5 + width * (stretches - 0.5), width, share = counts[stretches] / width)
}
