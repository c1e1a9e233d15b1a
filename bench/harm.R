# Whether the repairs harm clean tables, and mend faulty ones:
# Rscript bench/harm.R DATA [clean] [faulty] [public]

source("bench/common.R")
source("bench/scores.R")
source("bench/harm-tables.R")
parts <- commandArgs(trailingOnly = TRUE)[-1]
if (length(parts) == 0) parts <- c("clean", "faulty", "public")

hushed <- function(code) suppressWarnings(suppressMessages(code))

# The error on `fresh` rows, which lack any column that a fault added.
fresh_error <- function(train, fresh, seed, ...) {
  set.seed(seed)
  model <- hushed(selfx(y ~ ., train, effort = "quick", ...))
  fresh[setdiff(names(train), names(fresh))] <- NA
  errors <- fresh$y - hushed(predict(model, fresh))
  sqrt(mean(replace(errors, is.na(errors), sd(fresh$y))^2))
}

# The geometric mean over the `seeds` of `ratio(train, fresh, seed)`, for tables of one kind.
over_seeds <- function(make, seeds, ratio) {
  geometric_mean(vapply(seeds, FUN.VALUE = 0, function(seed) {
    set.seed(seed)
    train <- make(300)
    fresh <- make(1500)
    ratio(train, fresh, seed)
  }))
}

warns <- function(d) {
  tryCatch(
    is.null(suppressMessages(selfx(y ~ ., d, learners = "lm"))),
    warning = function(said) inherits(said, "selfx_finding")
  )
}

if ("clean" %in% parts) {
  ratios <- vapply(clean_tables, over_seeds, 0, 1:5, function(train, fresh, seed) {
    fresh_error(train, fresh, seed) / fresh_error(train, fresh, seed, repairs = "none")
  })
  # The audit alone is quick, so it gets more tables.
  found <- t(vapply(clean_tables, FUN.VALUE = c(changed = 0, warned = 0), function(make) {
    rowSums(vapply(1:40, FUN.VALUE = logical(2), function(seed) {
      set.seed(seed)
      d <- make(c(60, 150, 300, 1500)[seed %% 4 + 1])
      c(any(data.audit(d, y ~ .)$action %in% c("missing", "drop")), warns(d))
    }))
  }))
  print(found[rowSums(found) > 0, , drop = FALSE])
  print(round(ratios[ratios != 1], 3))
  cat(sprintf(
    "%d clean kinds: error over that without repairs %.3f (worst %.3f)\n",
    length(ratios), geometric_mean(ratios), max(ratios)
  ))
  cat("Of", 40 * nrow(found), "clean tables:", paste(colSums(found), colnames(found)), "\n")
}

if ("faulty" %in% parts) {
  ratios <- sapply(faults, function(spoil) {
    vapply(clean_tables, over_seeds, 0, 1, function(train, fresh, seed) {
      tables <- spoil(train)
      fresh_error(tables$dirty, fresh, seed) / fresh_error(tables$by_hand, fresh, seed)
    })
  })
  print(round(ratios[apply(ratios, 1, max) > 1.1, ], 2))
  print(
    round(rbind(mean = apply(ratios, 2, geometric_mean), `above 1.1` = colSums(ratios > 1.1)), 3)
  )
  cat(sprintf("Faulty tables: error over that after repair by hand %.3f\n", geometric_mean(ratios)))
}

package_tables <- function(package) {
  found <- new.env()
  items <- data(package = package)$results[, "Item"]
  files <- unique(gsub(".*[(]|[)]", "", items))
  do.call(data, list(list = files, package = package, envir = found))
  Filter(is.data.frame, as.list(found))
}

# Every table is audited without a target, and with each of up to 25 columns as its target.
if ("public" %in% parts) {
  files <- list.files(data_file("tabarena"), full.names = TRUE)
  tables <- c(
    do.call(c, lapply(c("datasets", "MASS", "mlbench"), package_tables)),
    lapply(setNames(files, basename(files)), read.csv, stringsAsFactors = TRUE)
  )
  changes <- do.call(rbind, Map(tables, names(tables), f = function(d, name) {
    formulas <- lapply(tail(names(d), 25), function(target) reformulate(".", as.name(target)))
    audit <- do.call(rbind, lapply(c(list(NULL), formulas), function(own) data.audit(d, own)))
    audit <- unique(audit[audit$action %in% c("convert", "missing", "drop"), 1:5])
    data.frame(table = rep(name, nrow(audit)), audit[-(3:4)], rows = lengths(audit$rows))
  }))
  print(unique(changes), row.names = FALSE)
  cat(length(tables), "public tables:", sum(unique(changes)$rows), "cells or rows changed\n")
}
