# The status of a prediction, and the one warning that says why some may not be trusted.

statuses <- c("none", "outside", "stale", "filled", "ok")

as_status <- function(numbers) {
  `attributes<-`(numbers, list(levels = statuses, class = "factor"))
}

# `result` is that of the operation `serve`, whose `doubts` count the rows for each input, and
# `read` is what read_new_rows() gave.
report_doubts <- function(result, design, read) {
  doubts <- result$doubts
  if (is.null(doubts) && is.null(read$columns)) {
    return(invisible())
  }
  if (isTRUE(doubts$idle > 0)) {
    note("Took ", count_of(doubts$idle, "row"), " for a shutdown, like those in training.")
  }
  for (text in describe_respelled(read$respelled)) note(text)
  repairs <- describe_new_repairs(design, design$inputs, read)
  is_usual <- isTRUE(repairs$usual)
  if (is_usual) note(repairs$text)
  texts <- c(
    repaired = if (!is_usual) repairs$text,
    describe_unpredicted(design, read$values, which(statuses[result$status] == "none")),
    if (!is.null(doubts)) describe_doubts(doubts, design)
  )
  if (length(texts) > 0) warn_selfx(unique(names(texts)), paste(texts, collapse = " "))
}

# Rows that are only short of history are told of only if no other row is predicted.
describe_unpredicted <- function(design, inputs, rows) {
  if (length(rows) == 0 || !design$fills_gaps) {
    return(NULL)
  }
  if (!is.null(design$forecast)) {
    return(if (length(rows) == nrow(inputs)) abort_short_history(history_needed(design), design))
  }
  measured <- measured_inputs(design)
  blind <- rows[rowSums(is_usable(inputs[rows, measured, drop = FALSE])) == 0]
  if (length(blind) > 0 && length(measured) > 0) {
    c(missing = paste0(
      "None of ", quote_names(input_names(design)[measured]), " has a value in ",
      count_of(length(blind), "row"), ", such as row ", blind[1], ". The prediction there is NA."
    ))
  } else if (!is.null(design$batch)) {
    c(history = paste0(
      "There is no prediction for ", count_of(length(rows), "row"), ", such as row ", rows[1],
      ", whose batch is not named or lacks its start. ", history_needed(design)
    ))
  } else if (length(rows) == nrow(inputs)) {
    c(history = paste("No row of `newdata` can be predicted.", history_needed(design)))
  }
}

abort_short_history <- function(needs, design) {
  abort_selfx(
    c("history", "rows"), "The history in `newdata` is too short",
    if (!is.null(design)) paste(" for a lead of", count_of(design$forecast$lead, "step")), ". ",
    needs
  )
}

describe_doubts <- function(doubts, design) {
  # It is NULL if no input has a count.
  naming <- function(before, counts, after = "") {
    if (any(counts > 0)) {
      paste0(before, counts_by_name(stats::setNames(counts, input_names(design))), after)
    }
  }
  unseen <- doubts$unseen_label
  if (any(unseen > 0)) {
    note(naming("Took labels that the model has not seen for typical ones in ", unseen, "."))
  }
  causes <- c(
    naming("values beyond the range of ", doubts$beyond_range), naming("new labels in ", unseen),
    naming("a new combination of values, above all of ", doubts$new_combination)
  )
  had_gaps <- vapply(design$inputs, function(term) isTRUE(term$missing > 0), TRUE)
  c(
    outside = if (length(causes) > 0) {
      paste0(
        "Predictions outside the training data may be far off: ", paste(causes, collapse = "; "),
        "."
      )
    },
    filled = naming("Predictions are less certain for the gaps in ", doubts$gaps * !had_gaps, "."),
    stale = if (doubts$stale > 0) describe_stale(doubts$stale, design),
    stale = if (doubts$stale > 0 && doubts$held > 0) {
      paste0(
        "In ", count_of(doubts$held, "row"), " the target stands still for far longer than in ",
        "training, so it was taken for held and not for measured."
      )
    }
  )
}

describe_stale <- function(count, design) {
  paste0(
    "The known values of ", quote_names(design$target$name), " are stale in ",
    count_of(count, "row"), ": in training the latest was ",
    if (is.null(design$forecast)) "at most " else "seldom more than ",
    describe_span(design$ages$oldest[1], design$time), " old. ",
    if (isTRUE(design$does_without)) "The model does without them, and is" else "The model is",
    " less certain there."
  )
}
