#' Select the inputs that matter for a target, by RELIEF
#'
#' Algorithm 6 of the paper. RELIEF compares each row with its ten nearest neighbours, and credits
#' an input when a difference in it goes with a difference in the target. So it also finds inputs
#' that matter only together. A numeric target uses RReliefF. A factor, character or logical one, of
#' at most 100 classes, uses ReliefF.
#'
#' The weights are computed on the training rows of five random folds and divided by the largest.
#' In each fold, six cut-offs then select inputs:
#'
#' * `k_best`: the first `k`.
#' * `percentile`: the first 80%.
#' * `threshold`: those above 0.1.
#' * `threshold_range`: those above the lowest fifth of the weights' range.
#' * `difference` and `slope`: those before the first drop of 0.2, and of 1.5 / inputs.
#'
#' Each cut-off ranks the inputs by the number of folds in which it chose them, and the ranks vote
#' by [owa()]. A tie goes to the higher mean weight, then to the earlier input.
#'
#' Beyond 3,000 rows, a seeded sample of that many is compared with its neighbours, which are sought
#' among 400,000 / inputs rows (3,000 at least).
#'
#' @inheritParams pca.fa.owa
#' @param varsINPUT The names of the numeric columns to choose from.
#' @param varsOUTPUT The name of the target.
#' @param k How many inputs to select.
#' @return A [selfx_selection]. Its `table` also has the mean raw `weight`.
#' @export
#' @examples
#' set.seed(1)
#' result <- relief.owa(mtcars, names(mtcars)[-1], "mpg")
#' result
#' plot(result)
relief.owa <- function(data, varsINPUT, varsOUTPUT, k = 3, orness = 0.4, threads = NULL) {
  check_given(c("data", "varsINPUT", "varsOUTPUT"))
  table <- as_table(data)
  inputs <- check_names(varsINPUT, "varsINPUT")
  target <- check_names(varsOUTPUT, "varsOUTPUT", single = TRUE)
  check_target_is_no_input(inputs, target)
  k <- check_number(k, "k", 1, whole = TRUE)
  orness <- check_orness(orness)

  at <- find_columns(table, target)
  classes <- target_classes(table[[at]], target)
  if (length(classes) > 0) table[[at]] <- match_levels(table[[at]], classes) - 1
  threads <- resolve_threads(threads)
  clean <- inputs_and_target(table, inputs, target, threads)
  check_enough_rows(length(clean$y), 10, "five folds and the neighbours of each row")
  check_target_varies(if (length(classes) > 0) classes[clean$y + 1] else clean$y, target)
  folds <- sample(rep_len(1:5, length(clean$y)))
  data <- list(x = clean$x, target = list(values = clean$y, classes = length(classes)))
  weighed <- weigh_inputs(data, draw_seed(), threads, relief = relief_plan(k, folds))
  criteria <- relief_criteria(weighed[[1]])
  result <- new_selection("relief", inputs, criteria, paste0(cutoff_names, "_rank"), k, orness)
  for (text in result$notes) warn_selfx("relief", text)
  result
}

target_classes <- function(column, name) {
  if (is.logical(column) || column_kind(column) == "category") {
    classes <- learn_levels(as_labels(column))
    if (length(classes) > 100) {
      abort_selfx(
        "limit", "The target ", quote_names(name), " has ", format_count(length(classes)),
        " different labels, and the limit is 100. It may be an identifier."
      )
    }
    classes
  }
}

relief_plan <- function(k, folds = NULL) {
  list(k = k, neighbours = 10, folds = folds)
}

cutoff_names <- c("k_best", "percentile", "threshold", "threshold_range", "difference", "slope")

# From one result of weigh_inputs(), what rank_variables() needs.
relief_criteria <- function(weighed) {
  counts <- weighed$relief$counts
  colnames(counts) <- cutoff_names
  weight <- weighed$relief$weights
  # A constant's weight of 0 is often above that of a weak input, yet it is of no use at all.
  varying <- seq_along(weight) %in% weighed$varying
  counts[!varying, ] <- 0
  notes <- if (weighed$relief$informed == 0) {
    "Every weight is 0, because similar rows differ in the target either never or always."
  } else if (max(weight) <= 0) {
    "No input looks relevant: none has a weight above 0."
  }
  list(
    values = counts, voted = counts, tie_break = ifelse(varying, weight, -Inf),
    columns = list(weight = weight), details = list(notes = notes)
  )
}
