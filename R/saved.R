# Objects that users save carry the version of their format.

format_version <- 2L

abort_damaged <- function(what) {
  abort_selfx(
    "damaged", "The object is damaged: ", what, ". Load an unchanged copy, or fit it again."
  )
}

# The door for every saved object: returns it in the present format. `parts` names the elements
# that the caller needs, each with a function that checks it.
open_saved <- function(object, parts) {
  parts <- c(list(format_version = rlang::is_scalar_integerish), parts)
  for (name in names(parts)) {
    if (!is.list(object) || !isTRUE(parts[[name]](object[[name]]))) {
      abort_damaged(paste0("its part `", name, "` is missing or altered"))
    }
    if (!isTRUE(object[["format_version"]] %in% seq_len(format_version))) {
      abort_selfx(
        "version", "The object was saved in format ", object[["format_version"]], ", and this ",
        "version of selfX reads formats up to ", format_version, ". Install a newer selfX."
      )
    }
  }
  upgrade(object)
}

is_names <- function(x) {
  is.character(x) && length(x) > 0
}
