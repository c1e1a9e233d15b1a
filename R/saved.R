# Objects that users save are plain lists. Each carries the version of its format, and as an
# attribute a checksum of every part.

format_version <- 3L

# Call this last, whenever such an object is made or changed.
sealed <- function(object) {
  object$format_version <- format_version
  structure(object, checksums = stats::setNames(checksums(object), names(object)))
}

# The door for every saved object: returns it whole and in the present format, or stops.
open_saved <- function(object) {
  recent <- recently_opened()
  for (known in recent) {
    if (identical(known$given, object)) {
      return(known$opened)
    }
  }
  version <- saved_format(object)
  opened <- if (version > 1) checked(object) else object
  if (version < format_version) opened <- sealed(upgrade(opened, version, open_saved))
  recent <- c(list(list(given = object, opened = opened)), utils::head(recent, 30))
  opened_cache$recent <- rlang::new_weakref(new.env(), list2env(list(objects = recent)))
  opened
}

# A live row should not wait for a large model's checksums each time. The garbage collector empties
# this cache, so it keeps no model alive. R would copy a list into the reference, but not an
# environment.
opened_cache <- new.env()

recently_opened <- function() {
  if (!is.null(opened_cache$recent)) rlang::wref_value(opened_cache$recent)$objects
}

saved_format <- function(object) {
  version <- if (is.list(object)) object[["format_version"]]
  if (!rlang::is_scalar_integerish(version, finite = TRUE) || version < 1) {
    abort_part("format_version")
  }
  if (version > format_version) {
    abort_selfx(
      "version", "The object was saved in format ", version, ", and this version of selfX reads ",
      "formats up to ", format_version, ". Install a newer selfX."
    )
  }
  version
}

checked <- function(object) {
  expected <- attr(object, "checksums", exact = TRUE)
  if (!is.character(expected) || !"format_version" %in% names(expected)) abort_part("checksums")
  altered <- !(checksums(unclass(object)[names(expected)]) == expected) %in% TRUE
  if (any(altered)) abort_part(names(expected)[altered][1])
  object
}

# A sealed object without the elements that its user has added.
own_parts <- function(object) {
  object[setdiff(names(object), names(attr(object, "checksums")))] <- NULL
  object
}
