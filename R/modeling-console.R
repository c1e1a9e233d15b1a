# What modeling.owa() writes while it runs, in the paper's format.

announce_modeling <- function(sets, problem, show_steps) {
  if (show_steps) note("... ", length(problem$folds$splits), " FCV created ...")
  for (set in sets) note("... self-X modelling ... ", set$label)
}

print_owa_steps <- function(choice, sets, model) {
  candidates <- choice$tried
  metric_names <- names(model$metrics)
  step <- function(...) writeLines(c("... running OWA ...", paste0("... Self-X selected ", ...)))
  writeLines("DEBUGGING MODE")
  for (row in choice$per_set) {
    best <- candidates[row, ]
    own <- candidates[candidates$set == best$set & candidates$learner == best$learner, ]
    writeLines(paste("... input set:", sets[[best$set]]$label))
    step("algorithm (options): ", best$family, " (", best$learner, ")")
    for (i in seq_len(nrow(own))) {
      writeLines(paste0(
        "... accurate metrics (", toString(metric_names), "), ",
        own$normalization[i], ": ",
        toString(format_number(unlist(own[i, metric_names])))
      ))
    }
    step("normalization (options): ", best$normalization)
  }
  step("features (options): input set ", sets[[choice$candidates$set[1]]]$name)
  step("fold cross-validation (options): FCV", model$fcv)
}

print_final_selection <- function(model) {
  writeLines(c(
    "FINAL SELECTION",
    paste("Self-X feature selection:", paste(model$features, collapse = " ")),
    paste("Self-X selected algorithm:", model$algorithm),
    paste("Self-X selected normalization:", model$normalization),
    paste("Self-X selected FCV:", model$fcv),
    "... completed successfully ..."
  ))
}
