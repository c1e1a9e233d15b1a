# The printout, the table and the plots of latent variables.

#' @export
print.selfx_latent <- function(x, ...) {
  x <- open_saved(x)
  count <- ncol(x$loadings)
  percent <- function(share) paste0(round(100 * share), "%")
  is_scored <- !is.na(x$t2)
  beyond <- function(name) {
    paste0(
      format_number(x$limits[[name]]), ", passed by ",
      count_of(sum(x[[name]][is_scored] > x$limits[[name]]), "row")
    )
  }
  print_fields(c(
    paste0(
      if (is.null(x[["output"]])) "PCA" else paste("PLS for", quote_names(x$output$name)), " of ",
      count_of(length(x$variables), "column"), " in ", count_of(sum(is_scored), "row")
    ),
    Components = paste0(count, if (!is.null(x$validated)) ", chosen by validation"),
    Explained = paste0(
      percent(sum(x$explained)), " of the columns' variance",
      if (!is.null(x$vip)) paste0(", and ", percent(sum(x$explained_output)), " of the output's")
    ),
    `On held-out rows` = if (!is.null(x$validated)) {
      paste(
        percent(max(x$validated[count], 0)),
        if (is.null(x$vip)) "of each column, from the others (Q2)" else "of the output's (Q2)"
      )
    },
    `Most important` = if (!is.null(x$vip)) {
      enumerate(names(sort(x$vip[x$vip >= 1], decreasing = TRUE)))
    },
    `Limit of T2` = beyond("t2"), `Limit of SPE` = beyond("spe")
  ))
  say(
    "By chance alone, about ", count_of(round((1 - x$level) * sum(is_scored)), "row"),
    " would pass each limit."
  )
  if (isTRUE(x$validated[count] < least_validated_share)) {
    say("The components predict next to nothing in held-out rows, so they may show only noise.")
  }
  invisible(x)
}

least_validated_share <- 0.05

#' @export
tidy.selfx_latent <- function(x, ...) {
  x <- open_saved(x)
  table <- data.frame(variable = x$variables, x$loadings, row.names = NULL)
  table$vip <- unname(x$vip)
  table
}

#' Plot latent variables
#'
#' @param x,object A result of [latent.variables()].
#' @param type
#' * `"scores"`: the rows on two components, with the ellipse that should hold the share `level`.
#' * `"loadings"`: the columns on two components. Columns that lie together move together. Many
#'   columns are drawn in their order, as a spectrum is.
#' * `"vip"`: the columns that matter most in PLS. Those above 1 matter more than the average.
#' * `"t2"`, `"spe"`, or both as `"charts"`: each row against the limit.
#' * `"contributions"`: the columns that make up the T2 and the SPE of one row.
#' * `"validation"`: what each number of components predicted in held-out rows.
#' @param newdata Other rows to show, in place of those that the components were learned from.
#' @param row The row whose contributions are shown. The default is the one furthest past a limit.
#' @param components The two components to draw.
#' @param ... Not used.
#' @return A ggplot. `plot()` draws it and returns it invisibly.
#' @export
#' @examples
#' components <- latent.variables(plant[1:900, c("feed", "temperature", "purity")])
#' plot(components, "charts", newdata = plant)
#' plot(components, "contributions", newdata = plant)
plot.selfx_latent <- function(x, ...) {
  draw(x, ...)
}

#' @rdname plot.selfx_latent
#' @export
autoplot.selfx_latent <- function(object, type = "scores", newdata = NULL, row = NULL,
                                  components = NULL, ...) {
  check_no_dots(...)
  latent <- open_saved(object)
  type <- check_choice(type, "type", c(
    "scores", "loadings", if (!is.null(latent$vip)) "vip", "t2", "spe", "charts", "contributions",
    if (!is.null(latent$validated)) "validation"
  ))
  count <- ncol(latent$loadings)
  components <- components %||% seq_len(min(count, 2))
  if (!length(components) %in% 1:2 || !all(components %in% seq_len(count)) ||
        anyDuplicated(components) > 0) {
    abort_argument("components", paste("two different numbers from 1 to", count), components)
  }
  rows <- statistics_of(latent, newdata)
  if (all(is.na(rows$t2))) abort_selfx("data", "No row has a value, so there is nothing to plot.")
  plot <- switch(type,
    scores = plot_scores(latent, rows$scores, components),
    loadings = plot_loadings(latent, components), vip = plot_vip(latent),
    contributions = plot_row_contributions(latent, rows, newdata, row),
    validation = plot_validation(latent),
    plot_charts(latent, rows, if (type == "charts") c("t2", "spe") else type)
  )
  plot + plot_theme()
}

component_titles <- function(latent, components) {
  paste0(colnames(latent$loadings), " (", round(100 * latent$explained), "%)")[components]
}

most_plotted_scores <- 20000
most_numbered_rows <- 5

plot_scores <- function(latent, scores, components) {
  rows <- which(!is.na(scores[, 1]))
  spreads <- sqrt(latent$variances[components])
  centres <- latent$centres[components]
  distances <- colSums(((t(scores[rows, components, drop = FALSE]) - centres) / spreads)^2)
  limit <- latent_limits(latent$spe[!is.na(latent$spe)], length(components), latent$level)$t2
  furthest <- utils::head(order(-distances), min(most_numbered_rows, sum(distances > limit)))
  shown <- union(thin(length(rows), most_plotted_scores), furthest)
  is_flat <- length(components) == 1
  points <- data.frame(
    x = if (is_flat) rows else scores[rows, components[1]],
    y = scores[rows, utils::tail(components, 1)],
    row = rows, role = ifelse(distances > limit, "accent", "main")
  )
  angles <- seq(0, 2 * pi, length.out = 200)
  outline <- if (is_flat) {
    ggplot2::geom_hline(yintercept = centres + c(-1, 1) * spreads * sqrt(limit))
  } else {
    ggplot2::annotate(
      "path", centres[1] + spreads[1] * sqrt(limit) * cos(angles),
      centres[2] + spreads[2] * sqrt(limit) * sin(angles)
    )
  }
  titles <- c(if (is_flat) "Row", component_titles(latent, components))
  ggplot2::ggplot(points[shown, ], ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$role), alpha = min(0.9, 20 / sqrt(length(shown)))
    ) +
    outline +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$row), points[furthest, ], vjust = -0.7, size = 3,
      check_overlap = TRUE
    ) +
    ggplot2::scale_colour_manual(values = plot_colours, guide = "none") +
    ggplot2::labs(
      title = "Scores", x = titles[1], y = titles[2],
      subtitle = paste0(
        100 * latent$level, "% of normal rows lie within the ",
        if (is_flat) "lines." else "ellipse."
      ),
      caption = if (length(furthest) > 0) "The furthest rows have their numbers."
    )
}

# More columns than this cannot be named in a plot.
most_named_columns <- 40

# Curves of `values` along the columns, which has a column for each curve.
plot_along_columns <- function(values, variables) {
  curves <- data.frame(
    column = c(row(values)), value = c(values), name = colnames(values)[col(values)]
  )
  breaks <- thin(length(variables), 6)
  ggplot2::ggplot(curves, ggplot2::aes(.data$column, .data$value, colour = .data$name)) +
    ggplot2::geom_line() +
    ggplot2::scale_colour_manual(
      NULL, values = group_colours(ncol(values)), guide = if (ncol(values) > 1) "legend" else "none"
    ) +
    ggplot2::scale_x_continuous(NULL, breaks = breaks, labels = short_labels(variables, 14)[breaks])
}

plot_bars <- function(values, variables) {
  bars <- data.frame(label = short_labels(variables), value = values)[order(-values), ]
  ggplot2::ggplot(bars, ggplot2::aes(.data$value, top_down(.data$label))) +
    ggplot2::geom_col(fill = plot_colours[["main"]]) +
    ggplot2::labs(y = NULL)
}

plot_loadings <- function(latent, components) {
  loadings <- latent$loadings[, components, drop = FALSE]
  titles <- colnames(loadings) <- component_titles(latent, components)
  if (nrow(loadings) > most_named_columns) {
    return(
      plot_along_columns(loadings, latent$variables) + ggplot2::labs(title = "Loadings", y = NULL)
    )
  }
  if (ncol(loadings) == 1) {
    return(plot_bars(c(loadings), latent$variables) + ggplot2::labs(title = "Loadings", x = titles))
  }
  points <- data.frame(
    x = loadings[, 1], y = loadings[, 2], label = short_labels(latent$variables, 20)
  )
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y, label = .data$label)) +
    ggplot2::geom_segment(ggplot2::aes(xend = 0, yend = 0), colour = plot_colours[["muted"]]) +
    ggplot2::geom_point(colour = plot_colours[["main"]]) +
    ggplot2::geom_text(ggplot2::aes(hjust = ifelse(.data$x < 0, 1.15, -0.15)), size = 3) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(0.25)) +
    ggplot2::labs(
      title = "Loadings", subtitle = "Columns that point the same way move together.",
      x = titles[1], y = titles[2]
    )
}

plot_vip <- function(latent) {
  line <- list(linetype = "dashed", colour = plot_colours[["accent"]])
  plot <- if (length(latent$vip) > most_named_columns) {
    plot_along_columns(cbind(VIP = latent$vip), latent$variables) +
      do.call(ggplot2::geom_hline, c(yintercept = 1, line)) + ggplot2::labs(y = "VIP")
  } else {
    plot_bars(latent$vip, latent$variables) +
      do.call(ggplot2::geom_vline, c(xintercept = 1, line)) + ggplot2::labs(x = "VIP")
  }
  plot + ggplot2::labs(
    title = paste("What matters for", short_labels(latent$output$name, 40)),
    subtitle = "Columns above 1 matter more than the average one."
  )
}

chart_titles <- c(t2 = "T2", spe = "SPE")

plot_charts <- function(latent, rows, names) {
  panels <- factor(chart_titles[names], chart_titles)
  points <- do.call(rbind, Map(names, panels, f = function(name, panel) {
    scored <- which(!is.na(rows[[name]]))
    row <- scored[extremes(rows[[name]][scored], 2000)]
    data.frame(row, value = rows[[name]][row], limit = latent$limits[[name]], panel)
  }))
  ggplot2::ggplot(points, ggplot2::aes(.data$row, .data$value)) +
    (if (nrow(points) > length(names)) ggplot2::geom_line(colour = plot_colours[["main"]])) +
    ggplot2::geom_point(
      data = points[points$value > points$limit, ], colour = plot_colours[["accent"]], size = 1
    ) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$limit), points[!duplicated(points$panel), ],
      linetype = "dashed"
    ) +
    ggplot2::facet_grid(rows = ggplot2::vars(.data$panel), scales = "free_y") +
    ggplot2::labs(
      title = "How unusual each row is", x = "Row", y = NULL,
      subtitle = paste0("Dashed: the limit for ", 100 * latent$level, "% of normal rows")
    )
}

most_contributing_columns <- 15

plot_row_contributions <- function(latent, rows, newdata, row) {
  excess <- pmax(rows$t2 / latent$limits$t2, rows$spe / latent$limits$spe, na.rm = TRUE)
  row <- check_number(row %||% which.max(excess), "row", 1, length(excess), whole = TRUE)
  if (is.na(excess[row])) abort_selfx("data", "Row ", row, " has no value in any column.")
  parts <- row_contributions(latent, latent_rows(latent, newdata)[row, , drop = FALSE])
  sizes <- abs(parts$t2) / latent$limits$t2 + parts$spe / max(latent$limits$spe, 1e-9)
  shown <- parts[utils::head(order(-sizes), most_contributing_columns), ]
  panels <- paste0(
    chart_titles, " ", format_number(c(rows$t2[row], rows$spe[row])), " (limit ",
    format_number(unlist(latent$limits[names(chart_titles)])), ")"
  )
  sides <- c("above its mean", "below its mean", "missing")
  bars <- data.frame(
    label = top_down(short_labels(shown$variable)), value = c(shown$t2, shown$spe),
    side = factor(sides[ifelse(is.na(shown$z), 3, 1 + (shown$z < 0))], sides),
    panel = rep(factor(panels, panels), each = nrow(shown))
  )
  ggplot2::ggplot(bars, ggplot2::aes(.data$value, .data$label, fill = .data$side)) +
    ggplot2::geom_col() +
    ggplot2::scale_fill_manual(
      "The column is", values = stats::setNames(plot_colours[c("accent", "main", "muted")], sides)
    ) +
    ggplot2::facet_wrap(ggplot2::vars(.data$panel), scales = "free_x") +
    ggplot2::scale_x_continuous(n.breaks = 4) +
    ggplot2::labs(
      title = paste("What makes row", row, "unusual"), x = "Contribution", y = NULL,
      caption = shown_of(shown$variable, parts$variable)
    )
}

plot_validation <- function(latent) {
  shares <- data.frame(count = seq_along(latent$validated), share = pmax(latent$validated, -1))
  shares$role <- ifelse(shares$count == ncol(latent$loadings), "accent", "main")
  ggplot2::ggplot(shares, ggplot2::aes(.data$count, .data$share, fill = .data$role)) +
    ggplot2::geom_col() +
    ggplot2::scale_fill_manual(values = plot_colours, guide = "none") +
    ggplot2::scale_x_continuous(breaks = function(ends) unique(round(pretty(ends)))) +
    ggplot2::labs(
      title = "How many components", subtitle = "Red: the number that was chosen",
      x = "Components", y = "Q2, in held-out rows"
    )
}
