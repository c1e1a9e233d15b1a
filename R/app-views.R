# What the app's worker sends to the page: small lists of text and pictures. Each view gets the
# environment of the script's `results`.

# The page shows so many rows and columns of a table, and so many episodes and labels.
most_shown <- c(rows = 8, columns = 200, episodes = 200, labels = 50, levers = 8)

result_of <- function(results, name) {
  get(name, results)
}

# The first rows and columns of a table, as text.
shown_cells <- function(table, rows = most_shown[["rows"]], digits = 7) {
  columns <- utils::head(as.list(table), most_shown[["columns"]])
  cells <- lapply(columns, function(column) {
    column <- utils::head(column, rows)
    if (!is.null(dim(column)) || is.list(unclass(column))) {
      return(rep("(several values)", NROW(column)))
    }
    is_plain_number <- is.double(column) && !is.object(column)
    text <- if (is_plain_number) format_number(column, digits) else as.character(column)
    replace(as_legible(text), is.na(column), "")
  })
  list2DF(stats::setNames(cells, as_legible(names(columns))))
}

shown_figure <- function(plot, description, width = 7.6, height = 4.8) {
  image <- tempfile(fileext = ".png")
  on.exit(unlink(image))
  ggplot2::ggsave(image, plot, width = width, height = height, dpi = 120, bg = "white")
  list(image = base64enc::dataURI(file = image, mime = "image/png"), description = description)
}

printed <- function(x) {
  paste(utils::capture.output(print(x)), collapse = "\n")
}
