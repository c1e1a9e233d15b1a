# The audit of signals.align(), from the findings in each export's digest.

# The `repairs` for the table called `label`, of an audit that may cover several.
repairs_of_table <- function(repairs, label, table, is_first) {
  audit <- repairs$audit
  if (!is.null(audit)) {
    audit <- audit[if (is.null(audit$table)) rep(is_first, nrow(audit)) else audit$table == label, ]
    repairs$audit <- check_audit(audit[names(audit) != "table"], table)
  }
  repairs
}

# One audit of the `exports`, whose grid covers the `period`. With several, it says which table each
# finding is in. The rows of a remote table have no numbers.
audit_of_exports <- function(exports, request, period) {
  audits <- lapply(exports, function(export) {
    audit <- export$layout$audit[names(bind_findings())]
    if (export$repairs$mode == "given") {
      return(audit)
    }
    audit$rows <- if (is.null(export$remote)) {
      rows_in_table(audit, export)
    } else {
      lapply(audit$rows, `[`, 0)
    }
    is_checked <- export$repairs$mode == "auto" && export$label != "lab"
    rbind(audit, if (is_checked) time_findings(export, request, period))
  })
  audit <- do.call(rbind, unname(audits))
  if (length(exports) > 1) audit$table <- rep(pluck(exports, "label", ""), vapply(audits, nrow, 0L))
  audit
}

# For each finding in a digest, the rows of the table in which its tag has one of its values.
rows_in_table <- function(audit, export) {
  window <- export$window
  rows <- lapply(audit$rows, function(rows) sort(export$digest$rows[rows]))
  if (length(window$times) <= digest_rows) {
    return(rows)
  }
  tag_of <- function(rows) window$tags$places[rows] %||% integer(length(rows))
  for (column in unique(audit$column[lengths(rows) > 0])) {
    x <- take_column(window$table, column)
    findings <- which(audit$column == column & lengths(rows) > 0)
    alike <- which(x %in% x[unlist(rows[findings])] & !is.na(window$times))
    by_tag <- split(alike, tag_of(alike))
    rows[findings] <- lapply(rows[findings], function(some) {
      of_tag <- by_tag[[as.character(tag_of(some[1]))]]
      of_tag[x[of_tag] %in% x[some]]
    })
  }
  rows
}

time_findings <- function(export, request, period) {
  digest <- export$digest
  name <- request$time[1]
  shown <- function(time) format(as_grid_times(time, request$zone))
  outside <- function(is_outside, action) {
    rows <- as.integer(digest$rows[is_outside])
    if (any(is_outside)) {
      example <- shown(digest$times[is_outside][1])
      new_finding("time:far", NA, sort(rows), action, name = name, example = example)
    }
  }
  times <- export$window$times
  misplaced <- if (!is.null(times)) rust("rows_out_of_place", list(times = times))$rows
  misplaced <- misplaced[times[misplaced] >= period[1] & times[misplaced] <= period[2]]
  bind_findings(list(
    # A tag that reports on change starts its export with its last change, however long ago that
    # was.
    outside(digest$times < period[1], "keep"), outside(digest$times > period[2], "drop"),
    if (length(misplaced) > 0) {
      new_finding(
        "time:misplaced", NA, misplaced, "warn", name = name, example = shown(times[misplaced[1]])
      )
    }
  ))
}

tell_export_findings <- function(audit, exports, summaries) {
  is_far <- audit$kind == "time" & audit$action != "warn"
  tell_findings(audit[!is_far, ], "attr(result, \"audit\")")
  if (any(is_far)) {
    warn_selfx(
      "time", audit$reason[is_far][1],
      " The grid leaves out such stray times. To have it reach them, ", "pass `repairs = \"none\"`."
    )
  }
  totalizers <- unlist(lapply(exports, function(export) {
    audit <- export$layout$audit
    # A clock or a count rises steadily, and nobody wants its increase.
    is_steady <- vapply(export$layout$series, function(one) identical(one$movement, "steady"), TRUE)
    setdiff(audit$series[audit$kind == "totalizer"], names(which(is_steady)))
  }))
  totals <- summaries[intersect(totalizers, names(summaries)[summaries != "increase"])]
  if (length(totals) > 0) {
    text <- paste0(
      quote_names(names(totals)), " only rises, as a totalizer does. For the amount in each step, ",
      "give it the `summary` \"increase\"."
    )
    if (all(totals == "last")) note(text) else warn_selfx("totalizer", text)
  }
}

# An audit remembers its table, so that its rows are never taken for those of another.
as_export_audit <- function(audit, exports) {
  export <- exports[[1]]
  audit <- as_audit(audit, if (length(exports) == 1) export$table)
  if (length(exports) == 1 && !is.null(export$remote)) attr(audit, "table")$rows <- export$rows
  audit
}
