# The printout and the plots of settings.

#' @export
tidy.selfx_settings <- function(x, ...) {
  x$settings
}

#' @export
print.selfx_settings <- function(x, ...) {
  if (x$kind == "design") {
    return(print_design(x))
  }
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
  if (length(x$advice$held) > 0) {
    say(
      quote_names(x$advice$held), " only moved on from run to run, and so was not set. To set it, ",
      "give its range in `limits`."
    )
  }
  if (x$kind != "optimum") {
    say(
      "Run these, add the results to your table, fit again, and ask for the next runs. Give a run ",
      "that fails the result NA."
    )
  }
  invisible(x)
}

print_design <- function(x) {
  say("The first experiments, spread over the limits and in a random order:")
  print_table(x$settings, 40, digits = 5)
  if (length(x$logged) > 0) say(quote_names(x$logged), " is spread by its logarithm.")
  say("Run these, fit a model of the results with selfx(), and ask it for the next runs.")
  invisible(x)
}

print_settings <- function(x) {
  advice <- x$advice
  values <- vapply(x$settings[1, seq_along(advice$notes), drop = FALSE], format, "", digits = 7)
  notes <- advice$notes
  moves <- advice$moves
  if (!is.null(moves)) {
    places <- match(utils::head(moves$name, most_listed_inputs), names(notes))
    values <- values[places]
    notes <- paste0(
      "usually ", moves$usual[seq_along(places)], ifelse(nzchar(notes[places]), "; now ", ""),
      notes[places], recycle0 = TRUE
    )
  }
  notes <- ifelse(nzchar(notes), paste0("(", notes, ")"), "")
  writeLines(
    trimws(paste(" ", format(clip_text(names(values), 40)), format(values), notes), "right")
  )
  if (!is.null(moves)) {
    further <- moves$name[-seq_len(most_listed_inputs)]
    say(
      "The search moved ", nrow(moves), " of the ", length(advice$notes),
      " inputs, and those that ",
      "matter most come first",
      if (length(further) > 0) paste(". It also moved", quote_names(further)),
      ". `$settings` has them all. It takes every input for one that you can set. Hold the others ",
      "at their present values with `fixed`, as in fixed = latest_row[c(\"a\", \"b\")]."
    )
  }
}

print_advice <- function(x) {
  advice <- x$advice
  print_settings(x)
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
      "err on the good side. What is to be expected above does not allow for that.", indent = 2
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
  if (object$kind == "design") {
    return(plot_design(object))
  }
  types <- c("response", if (!is.null(object$front)) "front")
  type <- check_choice(type %||% types[length(types)], "type", types)
  if (type == "front") plot_front(object) else plot_response(object)
}

# Panels with the points of a `table` on each pair of its first four columns, which have these
# `labels`. The rows that are `marked` are drawn in red.
plot_pairs <- function(table, labels, size, marked = NULL) {
  pairs <- utils::combn(min(length(labels), 4), 2, simplify = FALSE)
  in_pairs <- function(rows) {
    do.call(rbind, lapply(pairs, function(pair) {
      panel <- paste(labels[pair[2]], "against", labels[pair[1]])
      data.frame(x = rows[[pair[1]]], y = rows[[pair[2]]], panel)
    }))
  }
  single <- length(pairs) == 1
  wrapped <- ggplot2::label_wrap_gen(30)
  ggplot2::ggplot(in_pairs(table), ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(colour = plot_colours[["main"]], size = size) +
    (if (!is.null(marked)) {
      ggplot2::geom_point(data = in_pairs(marked), colour = plot_colours[["accent"]], size = 3)
    }) +
    (if (!single) ggplot2::facet_wrap("panel", scales = "free", labeller = wrapped)) +
    ggplot2::labs(x = if (single) labels[1], y = if (single) labels[2]) +
    plot_theme()
}

plot_front <- function(x) {
  names <- x$aims$name
  labels <- paste0(short_labels(names, 40), " (", x$aims$aim, ")")
  plot_pairs(by_name(as.list(x$front), names), labels, 1, by_name(as.list(x$goals), names)) +
    ggplot2::labs(title = "The trade-off between the goals", subtitle = "Red: the chosen settings")
}

plot_design <- function(x) {
  numbers <- Filter(
    function(values) is.numeric(values) && !is_constant(values), as.list(x$settings)
  )
  is_logged <- names(numbers) %in% x$logged
  numbers[is_logged] <- lapply(numbers[is_logged], log10)
  labels <- paste0(ifelse(is_logged, "log10 of ", ""), short_labels(names(numbers), 30))
  if (length(numbers) == 0) abort_selfx("data", "No number varies, so there is nothing to plot.")
  if (length(numbers) == 1) {
    numbers <- c(list(seq_along(numbers[[1]])), numbers)
    labels <- c("Run", labels)
  }
  plot_pairs(numbers, labels, 2) + ggplot2::labs(title = "The first experiments")
}

# With several outputs, each input takes a column of panels, and only so many can be read.
most_response_columns <- 5

plot_response <- function(x) {
  curves <- x$response
  if (is.null(curves)) {
    abort_selfx("data", "No numeric input is free to move, so there is nothing to plot.")
  }
  inputs <- unique(curves$input)
  if (length(unique(curves$output)) > 1 && length(inputs) > most_response_columns) {
    shares <- curves$fit /
      stats::ave(curves$fit, curves$output, FUN = function(fit) diff(range(fit)))
    moves <- tapply(shares, curves[c("input", "output")], function(share) diff(range(share)))
    strongest <- order(-apply(moves, 1, max, 0, na.rm = TRUE))[seq_len(most_response_columns)]
    curves <- curves[curves$input %in% rownames(moves)[strongest], ]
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
      y = if (nlevels(curves$output) == 1) levels(curves$output),
      caption = shown_of(levels(curves$input), inputs)
    ) +
    plot_theme()
}
