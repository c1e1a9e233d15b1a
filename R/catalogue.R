# The lists that the core keeps: learners, losses, metrics and kinds of feature.

catalogue_cache <- new.env()

catalogue <- function() {
  if (is.null(catalogue_cache$lists)) catalogue_cache$lists <- read_catalogue()
  catalogue_cache$lists
}

read_catalogue <- function() {
  lists <- rust("catalogue")
  learners <- stats::setNames(lists$learners, pluck(lists$learners, "id", ""))
  learners <- lapply(learners, function(learner) {
    learner$holds_rows <- learner$holds_rows == 1
    learner
  })
  as_flags <- function(table) {
    flags <- vapply(table, is.integer, TRUE)
    replace(table, flags, lapply(table[flags], as.logical))
  }
  list(
    learners = learners, entries = do.call(rbind, lapply(unname(learners), learner_entries)),
    metrics = as_flags(as_rows(lists$metrics)), kinds = as_flags(as_rows(lists$kinds)),
    losses = as_flags(as_rows(lists$losses)), groups = lists$groups,
    longest_bridge = lists$longest_bridge
  )
}

# One row for each name on the leaderboard. Entries with the same `engine` share a fit.
learner_entries <- function(learner) {
  entries <- as_rows(learner$entries)
  data.frame(
    learner = entries$id, label = entries$label, output = entries$output, engine = learner$id,
    family = learner$family, switch = learner$switch, in_paper = learner$in_paper == 1,
    uses_scale = learner$uses_scale == 1, takes_numbers = learner$takes_numbers == 1,
    takes_classes = learner$takes_classes == 1, takes_any_loss = learner$takes_any_loss == 1
  )
}

entries_of <- function(ids) {
  entries <- catalogue()$entries
  entries[match(ids, entries$learner), ]
}

loss_labels <- function(ids) {
  losses <- catalogue()$losses
  losses$label[match(ids, losses$id)]
}
