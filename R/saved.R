# Objects that users save are plain lists. Each carries the version of its format, and as an
# attribute a checksum of every part.

format_version <- 3L

# Call this last, whenever such an object is made or changed.
sealed <- function(object) {
  object$format_version <- format_version
  structure(object, checksums = stats::setNames(checksums(object), names(object)))
}

# Every saved object is opened here: it comes back whole and in the present format, or this stops.
open_saved <- function(object) {
  recent <- recently_opened()
  for (entry in recent) {
    if (identical(entry$given, object)) {
      return(entry$opened)
    }
  }
  version <- saved_format(object)
  opened <- if (version > 1) checked(object) else object
  if (version < format_version) opened <- sealed(upgrade(opened, version, open_saved))
  entry <- list2env(list(given = object, opened = opened), parent = emptyenv())
  entries <- c(entry, utils::head(recent, most_cached - 1))
  opened_cache$recent <- rlang::new_weakref(new.env(), list2env(list(entries = entries)))
  opened
}

# A live row should not wait for a large model's checksums each time. The garbage collector empties
# this cache, so it keeps no model alive. R would copy a list into the reference, but not an
# environment.
opened_cache <- new.env()
most_cached <- 32

recently_opened <- function() {
  if (!is.null(opened_cache$recent)) rlang::wref_value(opened_cache$recent)$entries
}

# The result of `compute()`, which depends only on an `opened` object. It stays under its `name` for
# as long as the object is in the cache.
kept_with <- function(opened, name, compute) {
  for (entry in recently_opened()) {
    if (identical(entry$opened, opened)) {
      if (is.null(entry[[name]])) entry[[name]] <- compute()
      return(entry[[name]])
    }
  }
  compute()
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
