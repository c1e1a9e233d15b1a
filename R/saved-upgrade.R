# With saved-format-1.R, the only code that knows older formats. Format 2 judged new rows by rules,
# which become stored facts here.

# An `object` of an older `version`, in the present format. `open` opens the objects within it.
upgrade <- function(object, version, open) {
  if (version == 1) object <- from_format_1(object)
  if (inherits(object, "selfx_targets")) {
    object$models <- lapply(object$models, open)
  } else if (inherits(object, "selfx_model")) {
    object <- model_from_format_2(object)
  } else if (!inherits(object, c("selfx_selection", "selfx_grammar"))) {
    object$readers <- lapply(object$measures, function(measure) {
      list(kind = "number", measure = measure)
    })
    object$measures <- NULL
  }
  if (inherits(object, "selfx_fusion")) object$readers <- fusion_readers(object)
  with_named_state(object)
}

model_from_format_2 <- function(model) {
  design <- structure(model$design, class = "selfx_design")
  design$readers <- lapply(design$readers, reader_from_format_2)
  model$runs$readers <- lapply(model$runs$readers, reader_from_format_2)
  if (!is.null(design$target$levels)) {
    for (name in design$target$columns) {
      is_labelled <- design$readers[[name]]$kind == "category"
      if (is_labelled) design$readers[[name]]$na <- c("N/A", "n/a", "#N/A")
    }
  }
  if (!is.null(design$lab)) {
    # Only the model's steps say that its target was interpolated.
    filling <- if (any(matches("` was interpolated in ", model$steps))) "interpolated" else "held"
    if (design$lab$before) filling <- "backfilled"
    design$sampling <- list(
      filling = filling, bridge = min(5, design$lab$every %/% 2),
      rounding = rust("rounding", list(values = model$observed))$value
    )
    design$lab <- NULL
  }
  if (!is.null(design$shutdown)) design$shutdown$scale <- min(model$scales)
  # The prototypes of format 2 were training rows, which every exported file gave away.
  if (!is.null(model$support$cloud)) {
    model$support$cloud <- rust("fit_support", list(
      x = model$kept$x, features = design$features, rows_depend = model$kept$rows_depend,
      rows_per_prototype = 3
    ))$cloud
  }
  model$members <- lapply(model$members, member_from_format_2)
  if (!is.null(model$fallback)) {
    model$fallback$members <- lapply(model$fallback$members, member_from_format_2)
  }
  replace(model, "design", list(design))
}

# Format 2 had other names for some parts of a member.
member_from_format_2 <- function(member) {
  member <- renamed(member, view = "feature_set")
  member$method <- renamed(member$method, donor = "base_model")
  if (!is.null(member$method$base_model)) {
    base_members <- member$method$base_model$members
    member$method$base_model$members <- lapply(base_members, member_from_format_2)
  }
  if (!is.null(member$feature_set$spectrum)) {
    member$feature_set$spectrum <- renamed(member$feature_set$spectrum, reach = "half_width")
  }
  member$pipeline$steps <- renamed(member$pipeline$steps, bridge = "interpolate")
  member$pipeline$state <- switch(member$method$learner,
    denfis = renamed(member$pipeline$state, reach = "radius"),
    linear_trees = renamed(member$pipeline$state, planes = "leaf_models", reach = "bounds"),
    member$pipeline$state
  )
  member
}

# The `parts` in their order, with new names. `...` has the form `old = "new"`.
renamed <- function(parts, ...) {
  new_names <- c(...)
  is_old <- names(parts) %in% names(new_names)
  if (any(is_old)) names(parts)[is_old] <- new_names[names(parts)[is_old]]
  parts
}

# A `span` had the range, and whether the column was continuous. A well-known code was a reading
# within one width of the range, or ten for a few settings, and always between -900 and 1,000.
reader_from_format_2 <- function(reader) {
  if (reader$kind == "plain") reader$kind <- "number"
  span <- reader$span
  if (!is.null(span)) {
    reader$range <- span[1:2]
    reader$plausible <- plausible_in_format_2(span[1:2], if (span[3] == 1) 1 else 10)
    reader$span <- NULL
  }
  reader
}

plausible_in_format_2 <- function(range, widths) {
  ends <- range + c(-1, 1) * widths * diff(range)
  c(min(-900, if (range[1] < 0) ends[1]), max(1000, if (diff(range) > 0) ends[2] else 1e29))
}

# A fusion knew a code by its distance from the latest readings.
fusion_readers <- function(fusion) {
  fused <- fusion$value[is.finite(fusion$value)]
  plausible <- plausible_in_format_2(range(fused, if (length(fused) == 0) 0), 1)
  lapply(stats::setNames(nm = fusion$variables), function(name) {
    list(kind = "number", measure = fusion$readers[[name]]$measure, plausible = plausible)
  })
}
