# What all plots share.

plot_colours <- c(main = "#1F6FB2", accent = "#D1495B", muted = "#8A929A")

plot_theme <- function() {
  ggplot2::theme_minimal() + ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(),
    plot.title.position = "plot",
    legend.position = "bottom"
  )
}

# Every plot() method draws what autoplot() builds, so it also works inside a loop or a function.
draw <- function(x, ...) {
  plot <- ggplot2::autoplot(x, ...)
  print(plot)
  invisible(plot)
}

# Long tags lose their middle, since they tend to differ at either end. Labels stay distinct.
short_labels <- function(names, width = 28) {
  names <- encodeString(as.character(names))
  long <- nchar(names) > width
  half <- (width - 2) %/% 2
  names[long] <- paste0(
    substr(names[long], 1, half), "..", substring(names[long], nchar(names[long]) - half + 1)
  )
  make.unique(names, sep = " #")
}

# A factor that a y axis lists from the top down.
top_down <- function(labels) {
  factor(labels, rev(unique(labels)))
}

# At most `most` evenly spaced positions out of `n`.
thin <- function(n, most) {
  unique(round(seq(1, n, length.out = min(n, most))))
}
