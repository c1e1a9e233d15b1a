# The printout and the plots of settings.

#' @export
tidy.selfx_settings <- function(x, ...) {
  x$settings
}

#' @export
print.selfx_settings <- function(x, ...) {
  aims <- ifelse(
    x$aims$aim == "nearest",
    paste0(quote_code(x$aims$name), " near ", format_number(x$aims$wanted, 6)),
    paste0("the ", x$aims$aim, " ", quote_code(x$aims$name))
  )
  unmet <- x$advice$unmet
  if (!is.null(unmet)) say(describe_unmet(unmet, x$settings$.chance[1], x$level))
  title <- if (x$kind == "optimum") "Settings" else "Experiments to run next,"
  say(if (is.null(unmet)) paste0(title, " for ", enumerate(aims), ":") else "The closest settings:")
  if (x$kind == "optimum" && x$answers == 1) {
    print_advice(x)
    if (nrow(x$settings) > 1) cat("\nThese settings and the next best ones:\n")
  }
  if (x$kind != "optimum" || nrow(x$settings) > 1 || x$answers > 1) {
    shown <- x$settings[names(x$settings) != ".chance" | nrow(x$advice$conditions) > 0]
    print_table(shown, 20, digits = 5)
  }
  if (x$kind != "optimum") {
    say("Run these, add the results to your table, fit again, and ask for the next runs.")
  }
  invisible(x)
}

print_advice <- function(x) {
  advice <- x$advice
  values <- vapply(x$settings[1, seq_along(advice$notes), drop = FALSE], format, "", digits = 7)
  notes <- ifelse(nzchar(advice$notes), paste0("(", advice$notes, ")"), "")
  writeLines(
    trimws(paste(" ", format(clip_text(names(values), 40)), format(values), notes), "right")
  )
  expected <- advice$expected
  cat("\nExpect:\n")
  lines <- if (advice$of_classes) {
    paste0(quote_text(expected$output), " with a probability of ", format_number(expected$fit, 2))
  } else {
    paste0(
      "`", expected$output, "` of ", format_number(expected$fit, 4),
      ", with nine in ten measurements from ", format_number(expected$lower, 4), " to ",
      format_number(expected$upper, 4)
    )
  }
  others <- x$goals[1, !names(x$goals) %in% names(x$settings), drop = FALSE]
  lines <- c(
    lines,
    paste0(quote_code(names(others)), " of ", format_number(unlist(others), 5), recycle0 = TRUE)
  )
  for (line in lines) say(line, indent = 2)
  print_conditions(advice$conditions, x$settings$.chance[1], x$kind == "optimum")
  remarks <- advice_remarks(x)
  if (length(remarks) > 0) say("\n")
  for (remark in remarks) say(remark)
}

print_conditions <- function(conditions, chance, allows) {
  if (nrow(conditions) > 0) cat("\nConditions:\n")
  percents <- as_percent(conditions$chance)
  for (k in seq_len(nrow(conditions))) {
    condition <- conditions[k, ]
    say(
      quote_code(condition$text),
      if (is.na(condition$chance)) " holds" else paste(" has a chance of", percents[k]),
      if (condition$binds) ", and limits the result", ".", indent = 2
    )
  }
  if (sum(!is.na(conditions$chance)) > 1) {
    say("The chance that all of them hold is ", as_percent(chance), ".", indent = 2)
  }
  if (allows && any(!is.na(conditions$chance) & conditions$binds)) {
    say(
      "These chances are cautious, because a search favours settings where the model happens to ",
      "err on the good side.", indent = 2
    )
  }
}

advice_remarks <- function(x) {
  c(
    if (x$settings$.status[1] == "outside") {
      "These settings lie outside the data, so the prediction may be far off."
    } else if (x$advice$at_edge) {
      paste(
        "These settings are at the edge of the combinations in the data. To look beyond that edge,",
        "use model.suggest()."
      )
    },
    if (x$advice$steady) "The prediction is for these settings held steady.",
    if (!is.null(x$front)) {
      paste0(
        "These settings are one of ", nrow(x$front), " compromises between the goals. `$front` ",
        "lists them all, and plot() draws them."
      )
    }
  )
}

#' @export
plot.selfx_settings <- function(x, ...) {
  draw(x, ...)
}

#' @export
autoplot.selfx_settings <- function(object, type = NULL, ...) {
  check_no_dots(...)
  types <- c("response", if (!is.null(object$front)) "front")
  type <- check_choice(type %||% types[length(types)], "type", types)
  if (type == "front") plot_front(object) else plot_response(object)
}

plot_front <- function(x) {
  names <- x$aims$name
  labels <- paste0(short_labels(names, 40), " (", x$aims$aim, ")")
  pairs <- utils::combn(min(length(names), 4), 2, simplify = FALSE)
  in_pairs <- function(goals) {
    do.call(rbind, lapply(pairs, function(pair) {
      panel <- paste(labels[pair[2]], "against", labels[pair[1]])
      data.frame(x = goals[[names[pair[1]]]], y = goals[[names[pair[2]]]], panel)
    }))
  }
  single <- length(pairs) == 1
  wrapped <- ggplot2::label_wrap_gen(30)
  ggplot2::ggplot(in_pairs(x$front), ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(colour = plot_colours[["main"]], size = 1) +
    ggplot2::geom_point(data = in_pairs(x$goals), colour = plot_colours[["accent"]], size = 3) +
    (if (!single) ggplot2::facet_wrap("panel", scales = "free", labeller = wrapped)) +
    ggplot2::labs(
      title = "The trade-off between the goals", subtitle = "Red: the chosen settings",
      x = if (single) labels[1], y = if (single) labels[2]
    ) +
    plot_theme()
}

plot_response <- function(x) {
  curves <- x$response
  if (is.null(curves)) {
    abort_selfx("data", "No numeric input is free to move, so there is nothing to plot.")
  }
  for (part in c("input", "output")) {
    names <- unique(curves[[part]])
    curves[[part]] <- factor(curves[[part]], names, short_labels(names, 20))
  }
  panels <- if (nlevels(curves$output) == 1) {
    ggplot2::facet_wrap("input", scales = "free_x")
  } else {
    ggplot2::facet_grid(output ~ input, scales = "free")
  }
  ggplot2::ggplot(curves, ggplot2::aes(.data$value, .data$fit)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), fill = plot_colours[["main"]],
      alpha = 0.15
    ) +
    ggplot2::geom_line(colour = plot_colours[["muted"]], linetype = "dotted") +
    ggplot2::geom_line(
      ggplot2::aes(y = ifelse(.data$outside, NA_real_, .data$fit)), colour = plot_colours[["main"]],
      na.rm = TRUE
    ) +
    ggplot2::geom_point(
      data = curves[curves$chosen, ], colour = plot_colours[["accent"]], size = 2
    ) +
    panels +
    ggplot2::scale_x_continuous(n.breaks = 4) +
    ggplot2::labs(
      title = "The response as one input moves from the settings", x = NULL,
      subtitle = "The band holds nine in ten measurements. Dotted: outside the data.",
      y = if (nlevels(curves$output) == 1) levels(curves$output)
    ) +
    plot_theme()
}
