# The codes by which a historian says whether a reading is good.

quality_words <- "[a-z]*qualit[a-z]*|qual|[a-z]?status|state|flags?|good|valid|bad|questionable|q"

# Each system's `good` and `bad` codes, and whether some `codes` show that it wrote them.
quality_systems <- list(
  # OPC DA and Ignition. From 64 to 127 a reading is uncertain.
  opc_da = list(
    shown_by = function(codes) any(codes %in% c(192, 216)) && all(codes %in% 0:1023),
    good = function(codes) codes %in% 192:255, bad = function(codes) codes < 64 | codes > 255
  ),
  # OPC UA sets the top bit for bad and the next for uncertain. PI's bad codes are negative too.
  opc_ua = list(
    shown_by = function(codes) 0 %in% codes && all(codes <= 0 | codes >= 2^16) && any(codes != 0),
    good = function(codes) codes >= 0 & codes < 2^30,
    bad = function(codes) codes < 0 | codes >= 2^31
  ),
  aveva = list(
    shown_by = function(codes) 133 %in% codes && all(codes %in% c(0, 1, 16, 133)),
    good = function(codes) codes %in% c(0, 133), bad = function(codes) codes == 1
  ),
  ip21 = list(
    shown_by = function(codes) 0 %in% codes && length(codes) > 1 && all(codes %in% c(0, 2, 4)),
    good = function(codes) codes %in% c(0, 4), bad = function(codes) codes == 2
  )
)

good_text <- "(?i)^(good|ok|valid|gut)([^a-z]|$)|^(?-i)Good[A-Z]"
bad_text <- paste0(
  "(?i)^(bad|invalid|schlecht)|",
  "^(error|err|fail(ed|ure)?|(i/o )?timeout|comm fail|not connect(ed)?)$"
)

# For each different code: TRUE for good, FALSE for bad, and NA if that is not known.
judge_codes <- function(codes, name) {
  labels <- as_labels(codes)
  numbers <- suppressWarnings(as.double(labels))
  flags <- if (all(numbers %in% 0:1)) numbers == 1 else as.logical(labels)
  if (!anyNA(flags) && has_word("good|valid|ok|bad|questionable", name)) {
    return(flags == has_word("good|valid|ok", name))
  }
  if (anyNA(numbers)) {
    is_flag <- !anyNA(flags) && has_word("quality", name)
    return(
      if (is_flag) {
        flags
      } else {
        ifelse(matches(bad_text, labels), FALSE, matches(good_text, labels) | NA)
      }
    )
  }
  system <- Find(function(system) system$shown_by(numbers), quality_systems)
  if (is.null(system)) {
    return(if (length(numbers) == 1 && numbers %in% 0:1) TRUE else rep(NA, length(codes)))
  }
  ifelse(system$bad(numbers), FALSE, system$good(numbers) | NA)
}

# What a column of codes says: its `name`, and its `bad` and `unknown` codes. `good` are the user's.
learn_codes <- function(x, name, good) {
  codes <- unique(x[!is_blank(x)])
  is_good <- if (is.null(good)) {
    judge_codes(codes, name)
  } else {
    match_levels(codes, as_labels(good)) > 0
  }
  if (!is.null(good) && !any(is_good) && length(codes) > 0) {
    abort_selfx(
      "argument", "No code in ", quote_names(name), " is among `good`. It holds ",
      some_texts(as_labels(codes)), "."
    )
  }
  # Small numbers mean the opposite in other systems, so most readings must come out good.
  is_small <- is.numeric(x) &&
    all(codes %in% 0:4) &&
    !has_word("good|valid|ok|bad|questionable", name)
  if (is.null(good) && is_small && isTRUE(mean(x %in% codes[is_good %in% FALSE]) > 0.5)) {
    is_good[] <- NA
  }
  list(name = name, bad = codes[is_good %in% FALSE], unknown = codes[is.na(is_good)])
}

# Whether a column holds codes that no measurement or state would have.
shows_quality <- function(x) {
  codes <- as_labels(unique(x[!is_blank(x)]))
  is_telling <- codes %in% c("192", "216", "2147483648") | matches("(?i)^(good|bad)", codes)
  any(is_telling) && mean(as_labels(x) %in% c("0", codes[is_telling])) > 0.5 &&
    !all(is.na(judge_codes(codes, "")))
}

# The columns of codes in the `table` of a digest, as learn_codes() gives them, with the columns of
# readings that each is `about`. One warning names those whose meaning is not known.
learn_quality <- function(table, export, request) {
  readings <- reading_columns(table, export, request)
  given <- if (!is.null(request$quality) && has_columns(table, request$quality)) request$quality
  others <- if (export$is_long) other_columns(table, export, request) else names(table)
  others <- Filter(
    function(name) is_single_column(table[[name]]) && has_few_values(table[[name]]), others
  )
  about <- if (!is.null(given)) {
    stats::setNames(list(readings), given)
  } else if (export$is_long) {
    is_quality <- has_word(quality_words, others) | vapply(table[others], shows_quality, TRUE)
    lapply(stats::setNames(nm = others[is_quality]), function(name) readings)
  } else if (export$label != "lab") {
    wide_quality(table, others[has_word(quality_words, others)], readings, request$good)
  }
  columns <- Map(names(about), about, f = function(name, about) {
    c(learn_codes(take_column(table, name), name, request$good), list(about = about))
  })
  warn_of_unknown_codes(Filter(function(column) length(column$unknown) > 0, columns))
  columns
}

# In a wide table, "quality" may as well be that of the product. So a column is about the one tag
# whose name it has, or about all if only a historian has such codes.
wide_quality <- function(table, names, readings, good) {
  readings <- setdiff(readings, names)
  about <- lapply(stats::setNames(nm = names), function(name) {
    x <- table[[name]]
    codes <- unique(x[!is_blank(x)])
    owners <- readings[startsWith(name, readings) | endsWith(name, readings)]
    is_readable <- shows_quality(x) || !is.null(good) || any(judge_codes(codes, name) %in% FALSE)
    if (length(owners) > 0 && (is_readable || has_word("quality|qual", name))) {
      owners[which.max(nchar(owners, "bytes"))]
    } else if (length(names) == 1 && is_about_all(x, readings, good)) {
      readings
    } else if (is_readable || (has_word("[a-z]*qual[a-z]*", name) && length(codes) %in% 2:8)) {
      warn_selfx(
        "quality", quote_names(name), " was taken for a tag. If it says which readings are good, ",
        "name it in `quality`, and its good codes in `good`."
      )
      NULL
    }
  })
  Filter(length, about)
}

is_about_all <- function(x, readings, good) {
  !is.null(good) || (shows_quality(x) && (is.numeric(x) || length(readings) == 1))
}

warn_of_unknown_codes <- function(columns) {
  if (length(columns) > 0) {
    codes <- sort(as_labels(columns[[1]]$unknown))
    warn_selfx(
      "quality", "The codes in ", quote_names(names(columns)), ", such as ",
      enumerate(quote_text(clip_text(codes, 30)), 4),
      ", do not show whether a reading is good, so ",
      "those readings were kept. List the good codes in `good`."
    )
  }
}

# The rows of a `table` in which the column of `readings` is marked as bad.
rows_of_bad_quality <- function(table, readings, quality) {
  marking <- Filter(function(column) readings %in% column$about && length(column$bad) > 0, quality)
  unique(unlist(lapply(marking, function(column) {
    which(take_column(table, column$name) %in% column$bad)
  })))
}
