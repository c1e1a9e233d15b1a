# What users read of findings.

# For each kind: what it is called, and what it means in words that quote nothing.
finding_kinds <- rbind(
  numbers = c(noun = "text", meaning = "The cells hold numbers as text."),
  limit = c("detection limits", "A cell gives a limit, which is used as its value."),
  status = c("status text", "The text says that there is no reading."),
  text = c("stray text", "The text is not a number, although the column holds numbers."),
  spelling = c("rare spellings", "A rare label differs from a common one only in case or spacing."),
  declared = c("declared values", "The values were declared to mean no reading."),
  unreadable = c("text that cannot be read", "The numbers can be read in more than one way."),
  timestamps = c("timestamps", "It holds times, which are used only if `time` names them."),
  unusable = c("values of another type", "It holds neither one number nor one label in each row."),
  identifier = c("identifiers", "It only identifies the rows."),
  total = c("totals", "The values are sums or other statistics of the other rows."),
  sentinel = c("sentinels", "One value lies apart from all others, like a code for no reading."),
  rounding = c("rounding errors", "It is constant apart from rounding errors."),
  thousands = c("doubtful points", "Its decimal points seem to be thousands marks."),
  copy = c("copies of the target", "It is the target itself, apart from its unit and rounding."),
  held = c("held values", "The value is held after each sample, while the inputs move."),
  backfilled = c("held values", "The value is held before each sample, while the inputs move."),
  interpolated = c("interpolated values", "The value runs straight between samples."),
  idle = c("idle rows", "The plant, or a part of it, stood still."),
  slip = c("slipped decimal points", "A value is off by a power of ten, given its row."),
  far = c("far values", "The values lie far beyond the column's others."),
  totalizer = c("totalizers", "It only rises, so its increase is the signal."),
  scale = c("another unit", "It is on another scale than the other sensors."),
  time = c("stray times", "A time lies far from those of the rows around it."),
  units = c(
    "names of units", "It names units whose clocks start anew, so whole units are held out."
  ),
  batch = c("odd batches", "The batch is unlike the others, and would widen the limits."),
  excursion = c("excursions", "The values lie so far out that they would widen the limits.")
)

# The kinds that are found while text is converted.
text_kinds <- c("numbers", "limit", "status", "text", "spelling", "declared")

# Users may add findings of their own kinds.
kind_words <- function(kinds, part) {
  words <- rbind(finding_kinds, c("other findings", "The finding is the user's own."))
  unname(words[match(kinds, rownames(finding_kinds), nrow(words)), part])
}

exact_number <- function(x) {
  format_number(x, 10)
}

from_to <- function(ends) {
  paste("from", format_number(ends[1], 4), "to", format_number(ends[2], 4))
}

some_texts <- function(text) {
  enumerate(quote_text(clip_text(text, 40)), most = 4)
}

sentinel_reason <- function(evidence) {
  function(values, ...) {
    paste0(
      exact_number(values[1]), " ", evidence, ", and the others run ", from_to(values[2:3]), "."
    )
  }
}

filling_reason <- function(filling) {
  function(values, ...) {
    paste0(
      "The value ", filling, " ", count_of(values[1], "sample"), ", about one in ",
      count_of(round(values[2]), "row"), ", while the inputs move without it."
    )
  }
}

# `values` are a totalizer's number of falls, and any capacity.
describe_falls <- function(values) {
  if (!is.na(values[2])) {
    paste(" until it rolls over at", exact_number(values[2]))
  } else if (values[1] > 0) {
    " until it is reset"
  }
}

fixed_reason <- function(text) {
  function(...) text
}

# For each kind of evidence, the function that words it.
finding_reasons <- c(
  list(
    numbers = function(mark, unit) {
      features <- c(
        if (isTRUE(mark %in% c(",", "either"))) "decimal commas",
        if (!is.null(unit)) paste("the unit", quote_text(unit))
      )
      paste0("The cells hold numbers", if (length(features) > 0) " with ", enumerate(features), ".")
    },
    `numbers:factor` = function() "The levels are numbers, but a factor is taken to hold labels.",
    limit = function(text) {
      paste0("The limit itself is used as the value of ", some_texts(text), ".")
    },
    status = function(text) {
      paste0("The text ", some_texts(text), " says that there is no reading.")
    },
    text = function(text) paste0("The column holds numbers, and here has ", some_texts(text), "."),
    spelling = function(text) {
      paste0(
        "The rare ", some_texts(text[1]), " differs only in spelling from ", some_texts(text[2]),
        "."
      )
    },
    declared = function(values) {
      shown <- if (is.character(values)) some_texts(values) else enumerate(exact_number(values), 4)
      paste0("The argument `na` says that there is no reading at ", shown, ".")
    },
    unreadable = function(text) text,
    `identifier:labels` = function(values, ...) {
      paste0(
        "It has ", count_of(values[1], "different label"), " in ", count_of(values[2], "row"),
        ", so it only identifies the rows, or holds numbers or times in an unknown format."
      )
    },
    `identifier:named` = function(values, ...) {
      paste0("It is named like an id, and holds different whole numbers ", from_to(values), ".")
    },
    `identifier:sorted` = function(...) "It counts the rows, which are sorted by the target.",
    `sentinel:known` = sentinel_reason("is a well-known code for no reading"),
    `sentinel:negative` = sentinel_reason("repeats below zero in a positive column"),
    `sentinel:shared` = sentinel_reason("is a code for no reading in other columns"),
    `sentinel:unexplained` = sentinel_reason("repeats far below zero in otherwise usual rows"),
    `sentinel:spike` = function(values, ...) {
      paste(
        exact_number(values), "is a code for no reading, and far commoner than any other value."
      )
    },
    `sentinel:doubtful` = sentinel_reason("repeats, and may be a real level or mean no reading"),
    rounding = function(values, ...) {
      paste0(
        "It is ", format_number(values, 7), " in every row, apart from rounding errors."
      )
    },
    thousands = function(values, ...) {
      paste0(
        "It holds ", values[1], " beside ", values[2], ", whose point seems to be a thousands mark."
      )
    },
    `copy:exact` = function(...) finding_kinds["copy", "meaning"],
    `copy:twin` = function(...) "It has the target's own values, to within 1% of their spread.",
    held = filling_reason("is held after each of"),
    backfilled = filling_reason("is held before each of"),
    interpolated = filling_reason("runs straight between"),
    idle = function(values, name) {
      paste0(
        quote_names(name), " is near zero, and ", count_of(values, "other column"),
        if (values == 1) " leaves its" else " leave their", " running range."
      )
    },
    totalizer = function(values, ...) {
      paste0(
        "It only rises", describe_falls(values),
        ", as a totalizer does, so its increase is the signal."
      )
    },
    `totalizer:ageing` = function(values, ...) {
      paste0(
        "It only rises", describe_falls(values),
        ", and the target follows its total, as with ageing."
      )
    },
    `scale:slope` = function(ratio, other) {
      paste0(
        "It moves ", format_number(ratio), " times as far as ", quote_names(other),
        ", so it is in another unit or on another scale."
      )
    },
    `scale:level` = function(levels, other) {
      paste0(
        "It reads about ", format_number(levels[1]), " where ", quote_names(other), " reads ",
        format_number(levels[2]), ", so it may be in another unit or on another scale."
      )
    },
    `time:far` = function(name, example) {
      paste0(quote_names(name), " has the time ", example, ", which lies far beyond all others.")
    },
    `time:misplaced` = function(name, example) {
      paste0(
        quote_names(name), " has the time ", example, ", far from those of the rows on either side."
      )
    },
    units = function(count, clock) {
      paste0(
        "It names ", count_of(count, "unit"), ", whose ", quote_names(clock), " starts anew and ",
        "ends at different times, so whole units are held out. To learn from each unit's past ",
        "too, pass it as `batch`."
      )
    },
    batch = function(label, what) {
      paste0("The batch ", quote_text(label), " is unlike the others in ", what, ".")
    },
    slip = function(values, ...) {
      paste0(
        format_number(values[1], 6), " is off by a power of ten from the ",
        format_number(values[2]), " that the rest of its row implies."
      )
    },
    far = function(values, ...) {
      paste0(
        format_number(values[1], 6), " lies far beyond the others, which run ",
        from_to(values[2:3]),
        ", and nothing else in its row is unusual."
      )
    }
  ),
  lapply(finding_kinds[c("timestamps", "unusable", "total", "excursion"), "meaning"], fixed_reason)
)

# "row 61", or "rows 60, 61 and 62".
name_rows <- function(rows, most = 6) {
  paste(if (length(rows) == 1) "row" else "rows", enumerate(format_count(rows), most))
}

# Where some `findings` of one kind lie.
describe_places <- function(findings) {
  counts <- lengths(findings$rows)
  if (anyNA(findings$column)) {
    rows <- sort(unlist(findings$rows))
    if (length(rows) > 6) count_of(length(rows), "row") else name_rows(rows)
  } else if (any(counts == 0)) {
    quote_names(unique(findings$column), most = 6)
  } else {
    counts_by_name(rowsum(counts, findings$column, reorder = FALSE)[, 1], most = 5)
  }
}

# A few sentences on what an audit's actions did, one for each kind and action.
describe_audit <- function(audit) {
  audit <- audit[!audit$action %in% c("keep", "warn") | audit$kind %in% c("idle", "units"), ]
  keys <- paste(audit$kind, audit$action)
  groups <- split(audit, factor(keys, unique(keys)))
  vapply(groups, USE.NAMES = FALSE, FUN.VALUE = "", function(group) {
    noun <- kind_words(group$kind[1], "noun")
    places <- describe_places(group)
    subject <- paste(noun, "in", places)
    done <- switch(
      group$action[1],
      keep = paste(
        "Kept",
        if (group$kind[1] == "idle") count_of(length(unlist(group$rows)), "idle row") else places
      ),
      convert = if (group$kind[1] == "totalizer") {
        paste("Used the increase of", places)
      } else {
        paste("Converted the", subject)
      },
      flag = paste("Flagged a doubtful value in", places, "for the learners"),
      missing = paste("Treated the", subject, "as missing"),
      drop = paste("Left out", if (all(lengths(group$rows) == 0)) places else subject)
    )
    reason <- group$reason[1]
    if (group$kind[1] == "batch") reason <- paste(utils::head(group$reason, 5), collapse = " ")
    if (length(unique(group$column)) > 1) {
      reason <- paste0(
        "For example, in ", quote_names(group$column[1]), ", ",
        sub("^([A-Z])", "\\L\\1", reason, perl = TRUE)
      )
    }
    paste0(done, ". ", reason)
  })
}

# One message for what was done, and one warning for what stays in doubt. `where` is the code that
# gets the audit from the result, or NULL if the function takes no `repairs`. The `columns` have the
# values that the findings are about.
tell_findings <- function(audit, where = NULL, columns = NULL) {
  done <- describe_audit(audit)
  if (length(done) > 0) {
    pointer <- paste0("See ", where, " for every finding, and ?data.audit to undo one.")
    text <- paste0(c(done, if (!is.null(where)) pointer), "\n", collapse = "")
    message(structure(list(message = text), class = c("selfx_finding", "message", "condition")))
  }
  doubts <- which(audit$action == "warn")
  if (length(doubts) > 0) {
    lines <- vapply(utils::head(doubts, 3), FUN.VALUE = "", function(k) {
      remedy <- if (!is.null(where)) remedy_for(audit, k, where, columns)
      paste(c(describe_doubt(audit[k, ]), remedy), collapse = " ")
    })
    more <- audit[doubts[-(1:3)], ]
    lines <- c(
      "The result may be wrong.", lines,
      if (nrow(more) > 0) paste0("There are more doubtful values in ", describe_places(more), "."),
      if (is.null(where)) {
        "data.audit() lists such faults, and data.repair() or selfx() repairs them."
      } else {
        paste0("See ", where, ".")
      }
    )
    classes <- c("selfx_warning_faults", "selfx_finding", "selfx_warning")
    warning(warningCondition(paste(lines, collapse = "\n"), class = classes))
  }
}

describe_doubt <- function(finding) {
  rows <- finding$rows[[1]]
  places <- c(
    if (length(rows) > 0) name_rows(rows), if (!is.na(finding$column)) quote_names(finding$column)
  )
  paste0(
    "Kept what may be ", kind_words(finding$kind, "noun"), " in ", paste(places, collapse = " of "),
    ". ", finding$reason
  )
}

# The one line that would repair the finding `k`.
remedy_for <- function(audit, k, where, columns) {
  name <- audit$column[k]
  values <- if (audit$kind[k] %in% c("sentinel", "far")) unique(columns[[name]][audit$rows[[k]]])
  if (audit$kind[k] == "thousands") {
    "If so, read the file again with read.csv2(), or remove those marks."
  } else if (audit$kind[k] == "scale") {
    "If so, convert the sensors to one unit."
  } else if (audit$kind[k] == "totalizer") {
    "To learn from that, give `time`, or use signals.align() with `summary = \"increase\"`."
  } else if (audit$kind[k] %in% c("copy", "identifier")) {
    paste0(
      "If new rows will not have it, leave it out with `. - ",
      deparse(as.name(name), backtick = TRUE), "`."
    )
  } else if (length(values) %in% 1:6) {
    is_short <- !is.double(values) || all(as.double(as.character(values)) == values, na.rm = TRUE)
    control <- c("niceNames", if (!is_short) "digits17")
    code <- deparse1(stats::setNames(list(values), name), control = control)
    paste0("If they are not real readings, pass `na = ", code, "`.")
  } else {
    action <- if (is.na(name)) "drop" else "missing"
    code <- paste0("within(", where, ", action[", k, "] <- ", quote_text(action), ")")
    paste0("If they are not real readings, pass `repairs = ", code, "`.")
  }
}

# The audit that a saved object keeps. It quotes no stray text, and nothing of a column that is not
# `used`, or of the `hidden` kinds.
discreet_audit <- function(audit, used, hidden = NULL) {
  is_private <- audit$kind %in% c("text", "unreadable", hidden) | !audit$column %in% c(used, NA)
  audit$reason[is_private] <- kind_words(audit$kind[is_private], "meaning")
  audit
}

abort_repairs <- function(repairs) {
  abort_argument("repairs", "\"auto\", \"none\" or a result of data.audit()", repairs)
}

abort_other_table <- function(changed = NULL) {
  abort_selfx(
    "audit", "`repairs` is the audit of another table, so its row numbers do not fit this one",
    if (length(changed) > 0) paste0(": ", quote_names(changed), " has other values"),
    ". Call data.audit() on this table, as it is now."
  )
}

abort_flag <- function(finding) {
  abort_selfx(
    "audit", "`repairs` flags the finding ", quote_text(finding$kind), ", but only a few values ",
    "of a numeric input can get a flag. Choose \"keep\", \"missing\" or \"drop\" for it."
  )
}

abort_totals <- function(rows) {
  abort_selfx(
    "totals", sub("^r", "R", name_rows(rows)), if (length(rows) == 1) " holds" else " hold",
    " totals or other statistics of the rest. Remove such rows, as data.repair() and selfx() do."
  )
}

# `na` is for inputs and targets. The `others` order, group or weigh the rows.
check_na_columns <- function(na, others) {
  misplaced <- intersect(names(na), others)
  if (length(misplaced) > 0) {
    abort_selfx(
      "argument", "`na` names ", quote_names(misplaced[1]), ", which is neither an input nor a ",
      "target. Set those cells to NA in the table itself."
    )
  }
}

abort_na_names <- function(absent) {
  abort_selfx("column", "`na` names ", quote_names(absent), ", and the table has no such column.")
}
