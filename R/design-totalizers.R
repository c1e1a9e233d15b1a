# Inputs that are totalizers. Such a term has an `increase`, as core/src/serve/increase.rs takes it,
# and stands everywhere for what its column added since the step before.

core_increases <- function(design) {
  increases <- Map(
    function(term, k) c(term$increase, input = k), design$inputs, seq_along(design$inputs)
  )
  Filter(function(increase) length(increase) > 1, unname(increases))
}

# The `inputs` with each totalizer's increase. `stamps` has the `times` and the `series` of their
# rows.
with_increases <- function(inputs, design, stamps) {
  increases <- core_increases(design)
  stamped <- core_stamps(stamps, nrow(inputs), design)
  args <- list(stamped = stamped, inputs = inputs, increases = increases)
  inputs[, pluck(increases, "input", 0L)] <- rust("increases", args)$x
  inputs
}

# The `audit` of some `designs`. Only a series has steps to take an increase over, and a formula's
# calls get a column as it is. Where the increase is the signal and cannot be used, the user is
# warned.
with_usable_totalizers <- function(audit, designs, is_in_time) {
  terms <- unlist(lapply(designs, function(design) c(list(design$target), design$inputs)), FALSE)
  fixed <- columns_of(c(Filter(is_computed, terms), lapply(designs, `[[`, "target")))
  is_converted <- audit$kind == "totalizer" & audit$action == "convert"
  audit$action[is_converted & (!is_in_time | audit$column %in% fixed)] <- "warn"
  audit
}

# The `prepared` table (see design-learn.R), with the increase of each totalizer that its audit
# converts.
convert_totalizers <- function(prepared, timeline) {
  audit <- prepared$audit
  design <- prepared$design
  names <- audit$column[audit$kind == "totalizer" & audit$action == "convert"]
  positions <- which(vapply(design$inputs, FUN.VALUE = TRUE, function(term) {
    !is_computed(term) && term$columns %in% names
  }))
  if (length(positions) == 0) {
    return(prepared)
  }
  for (k in positions) {
    design$inputs[[k]]$increase <- rust(
      "learn_increase", list(totals = prepared$inputs[timeline$order, k])
    )
  }
  prepared$inputs <- with_increases(prepared$inputs, design, timeline)
  for (k in positions) {
    name <- design$inputs[[k]]$columns
    prepared$offer$columns[[name]] <- prepared$inputs[, k]
    # A reset leaves a gap, and a total may grow to any size.
    design$inputs[[k]]$missing <- mean(is.na(prepared$inputs[, k]))
    design$readers[[name]][c("range", "plausible")] <- NULL
    prepared$offer$readers[[name]] <- design$readers[[name]]
  }
  replace(prepared, "design", list(design))
}
