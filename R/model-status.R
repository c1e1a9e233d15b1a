# Why a prediction may not be trusted: each row's status, and one warning for all.

statuses <- c(none = 1L, outside = 2L, stale = 3L, filled = 4L, ok = 5L)

as_status <- function(codes) {
  `attributes<-`(codes, list(levels = names(statuses), class = "factor"))
}

# Rows of the table that were predicted: those that are `stale`; and for each input those in which
# it is a `gap`, `beyond` its range, in a new `combination`, `unseen` or `undefined`. It is NULL if
# all is well. `served` is what the core found for the `made` rows.
find_doubts <- function(design, made, served) {
  labelled <- is_labelled(design$inputs)
  well <- !anyNA(made$inputs) && !anyNA(made$x) && !any(
    served$blamed > 0, made$stale, made$inputs[, labelled] == 0, lengths(made$undefined) > 0
  )
  if (well) {
    return(NULL)
  }
  running <- !made$rows %in% made$idle
  features <- design$features
  blamed <- c(0L, features$input)[served$blamed + 1]
  measured <- seq_along(design$inputs) %in% measured_inputs(design)
  rows_where <- function(test) {
    lapply(seq_along(design$inputs), function(j) made$rows[which(test(j) & running)])
  }
  holed <- features$input %in% which(measured) & colSums(is.na(made$x)) > 0
  list(
    stale = made$rows[which(made$stale & running)],
    gap = rows_where(function(j) {
      (measured[j] & is.na(made$inputs[made$rows, j])) |
        rowSums(is.na(made$x[, holed & features$input == j, drop = FALSE])) > 0
    }),
    beyond = rows_where(function(j) blamed == j & served$in_combination == 0),
    combination = rows_where(function(j) blamed == j & served$in_combination == 1),
    unseen = rows_where(function(j) labelled[j] & made$inputs[made$rows, j] == 0),
    undefined = lapply(made$undefined, intersect, made$rows[running])
  )
}

status_of <- function(doubts, made) {
  codes <- rep(statuses[["none"]], nrow(made$inputs))
  codes[c(made$rows, made$idle)] <- statuses[["ok"]]
  if (!is.null(doubts)) {
    codes[unlist(doubts$gap)] <- statuses[["filled"]]
    codes[doubts$stale] <- statuses[["stale"]]
    outside <- doubts[c("beyond", "combination", "unseen", "undefined")]
    codes[unlist(outside, use.names = FALSE)] <- statuses[["outside"]]
  }
  as_status(codes)
}

report_doubts <- function(doubts, design, made) {
  if (length(made$idle) > 0) {
    note("Took ", count_of(length(made$idle), "row"), " for a shutdown, like those in training.")
  }
  for (text in describe_respelled(made$respelled)) note(text)
  usual <- isTRUE(made$repairs$usual)
  if (usual) note(made$repairs$text)
  texts <- c(
    repaired = if (!usual) made$repairs$text, describe_unpredicted(design, made),
    if (!is.null(doubts)) describe_doubts(doubts, design),
    stale = if (length(made$held) > 0 && length(doubts$stale) > 0) {
      paste0(
        "In ", count_of(length(made$held), "row"), " the target stands still for far longer than ",
        "in training, so it was taken for held and not for measured."
      )
    }
  )
  if (length(texts) > 0) warn_selfx(unique(names(texts)), paste(texts, collapse = " "))
}

describe_unpredicted <- function(design, made) {
  n <- nrow(made$inputs)
  if (length(made$rows) == n || !design$fills_gaps) {
    return(NULL)
  }
  left <- setdiff(seq_len(n), c(made$rows, made$idle))
  measured <- measured_inputs(design)
  blind <- left[rowSums(!is.na(made$inputs[left, measured, drop = FALSE])) == 0]
  if (length(blind) > 0 && length(measured) > 0) {
    c(missing = paste0(
      "None of ", quote_names(input_names(design)[measured]), " has a value in ",
      count_of(length(blind), "row"), ", such as row ", blind[1], ". The prediction there is NA."
    ))
  } else if (length(left) == n) {
    c(history = paste("No row of `newdata` can be predicted.", history_needed(design)))
  }
}

describe_doubts <- function(doubts, design) {
  counts <- function(rows) {
    if (any(lengths(rows) > 0)) counts_by_name(stats::setNames(lengths(rows), input_names(design)))
  }
  said <- function(...) paste0(..., recycle0 = TRUE)
  unseen <- counts(doubts$unseen)
  if (!is.null(unseen)) {
    note("Took labels that the model has not seen for typical ones in ", unseen, ".")
  }
  unusual <- Map(doubts$gap, design$inputs, doubts$undefined, f = function(rows, term, undefined) {
    if (!isTRUE(term$missing > 0)) setdiff(rows, undefined)
  })
  causes <- c(
    said("values beyond the range of ", counts(doubts$beyond)), said("new labels in ", unseen),
    said("a new combination of values, above all of ", counts(doubts$combination))
  )
  c(
    outside = if (length(causes) > 0) {
      paste0(
        "Predictions outside the training data may be far off: ", paste(causes, collapse = "; "),
        "."
      )
    },
    filled = said("Predictions are less certain for the gaps in ", counts(unusual), "."),
    stale = if (length(doubts$stale) > 0) describe_stale(length(doubts$stale), design)
  )
}

describe_stale <- function(count, design) {
  paste0(
    "The known values of ", quote_names(design$target$name), " are stale in ",
    count_of(count, "row"), ": in training the latest was at most ",
    describe_span(design$ages$oldest[1], design$time), " old. ",
    if (isTRUE(design$does_without)) "The model does without them, and is" else "The model is",
    " less certain there."
  )
}
