# What a formula takes from the user's workspace. A model keeps copies of just that, so it behaves
# as it did in training wherever it is loaded, and holds nothing else.

# The `functions` and `variables` that `f` does not define itself.
global_names <- function(f) {
  suppressWarnings(codetools::findGlobals(f, merge = FALSE))
}

# A list of the constants and functions that the calls of `terms` find in `env`.
formula_scope <- function(terms, table, env) {
  scope <- list()
  for (term in Filter(function(term) !is.null(term$call), terms)) {
    f <- as.function(list(term$call), env %||% globalenv())
    absent <- setdiff(global_names(f)$variables, names(term$columns))
    find_columns(table, absent[!vapply(absent, exists, TRUE, environment(f))])
    globals <- copy_globals(f, names(term$columns), new.env())
    for (name in names(globals)) {
      whole <- is.null(scope[[name]]) || !is.list(globals[[name]])
      scope[name] <- list(
        if (whole) globals[[name]] else utils::modifyList(scope[[name]], globals[[name]])
      )
    }
  }
  scope
}

# Only the part of `scope` that the `terms` still use.
used_scope <- function(scope, terms) {
  scope[names(scope) %in% unlist(lapply(terms, function(term) all.names(term$call)))]
}

# `copies` remembers the functions that are copied already, so that they may call each other.
copy_globals <- function(f, except, copies) {
  names <- global_names(f)
  names$variables <- setdiff(names$variables, except)
  globals <- list()
  for (name in unique(unlist(names))) {
    mode <- if (name %in% names$variables) "any" else "function"
    if (!exists(name, environment(f), mode = mode)) next
    value <- get(name, environment(f), mode = mode)
    if (!identical(value, get0(name, baseenv())) || is.null(value)) {
      globals[name] <- list(detached(used_fields(value, name, body(f)), copies))
    }
  }
  globals
}

# Of a list or an environment that `code` only reads as `name$field`, those fields.
used_fields <- function(value, name, code) {
  fields_in <- function(code) {
    if (rlang::is_call(code, "$") && identical(code[[2]], as.name(name))) {
      as.character(code[[3]])
    } else if (is.call(code)) {
      unlist(lapply(as.list(code), fields_in))
    } else if (identical(code, as.name(name))) {
      NA
    }
  }
  fields <- if (is.list(value) || is.environment(value)) unique(fields_in(code))
  if (is.null(fields) || anyNA(fields)) {
    return(value)
  }
  sapply(fields, function(field) do.call(`$`, list(value, field)), simplify = FALSE)
}

# `value` without any tie to the frame in which it was made, or to the text of its source file.
detached <- function(value, copies) {
  if (rlang::is_closure(value) && !isNamespace(environment(value))) {
    return(detached_function(value, copies))
  }
  if (is.environment(value) && !isNamespace(value)) {
    abort_selfx(
      "formula", "`formula` uses a whole environment, which a model cannot keep. Put the values ",
      "that it needs in a list."
    )
  }
  if (is.list(value) && !isS4(value)) {
    value <- `attributes<-`(lapply(unclass(value), detached, copies), attributes(value))
  }
  if (!is.null(attr(value, ".Environment"))) environment(value) <- asNamespace("stats")
  value
}

detached_function <- function(f, copies) {
  known <- Find(function(pair) identical(pair$original, f), copies$pairs)
  if (!is.null(known)) {
    return(known$copy)
  }
  enclosure <- new.env(parent = baseenv())
  code <- rlang::zap_srcref(f)
  copy <- as.function(c(formals(code), list(body(code))), enclosure)
  copies$pairs <- c(copies$pairs, list(list(original = f, copy = copy)))
  list2env(copy_globals(f, NULL, copies), enclosure)
  copy
}
