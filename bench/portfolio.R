# Picks the portfolio of selfx() from the predictions that bench/portfolio-store.R has stored, and
# writes it to inst/portfolio.csv: Rscript bench/portfolio.R STORE [judge]
#
# With "judge", it writes nothing. It picks from two thirds of the sources at a time, and prints
# the error on the tables of the other third, beside that on the tables that it picked from.

source("bench/common.R")
source("bench/portfolio-problem.R")

arguments <- commandArgs(trailingOnly = TRUE)
settings <- read.csv("bench/portfolio-settings.csv")
keys <- setting_keys(settings)

# A portfolio serves tables of up to `most_rows`. It is picked from the stored tables of `from` to
# `to` rows, and may take so many CPU seconds on the average one that it serves, by effort.
bands <- data.frame(
  most_rows = c(500, 2500, 20000), from = c(0, 250, 1000), to = c(750, Inf, Inf),
  quick = c(0.25, 0.6, 1), normal = c(1, 2.2, 3.4), best = c(4, 10, 18)
)

# Every portfolio starts from these. They cost next to nothing, and they extrapolate, which a plant
# needs more than random splits can show.
always <- list(numbers = keys[c(1:3, 5)], classes = keys[settings$target == "classes"][1])

# The refit's share of a member's prediction, beside the folds' own fits.
refit_share <- 0.55
# This share of the baseline's error is added to each error. Otherwise the few tables that can be
# predicted almost perfectly would decide everything.
error_floor <- 0.03
# A setting must gain this much in the mean logarithm of the error.
least_gain <- 2e-4

read_table <- function(file) {
  table <- readRDS(file)
  table$predictions <- Filter(length, table$predictions[intersect(names(table$predictions), keys)])
  y <- table$problem$data$target$values
  classes <- table$problem$data$target$classes
  baseline <- if (classes > 0) pmax(tabulate(y + 1, classes), 0.5) / length(y) else mean(y)
  part <- function(y, predictions) {
    constant <- matrix(baseline, length(y), length(baseline), byrow = TRUE)
    list(y = y, predictions = predictions, baseline = constant)
  }
  averaged <- function(found) refit_share * found$refit + (1 - refit_share) * found$folds
  table$parts <- list(
    held_out = part(y, lapply(table$predictions, `[[`, "held_out")),
    test = part(table$test_y, lapply(table$predictions, averaged))
  )
  table$known <- new.env()
  table
}

# The logarithm of the error of a blend of the `chosen` settings, on one `part` of a table.
log_error <- function(part, chosen, weights) {
  blend <- if (ncol(part$baseline) == 1) {
    Reduce(`+`, Map(`*`, weights, part$predictions[chosen]))
  } else {
    logs <- lapply(c(list(part$baseline), part$predictions[chosen]), function(p) log(p + 1e-4))
    proportions(exp(Reduce(`+`, Map(`*`, weights, logs))), 1)
  }
  log(error_of(part$y, blend) + error_floor * error_of(part$y, part$baseline))
}

log_errors <- function(table, chosen) {
  chosen <- intersect(names(table$predictions), chosen)
  name <- toString(match(chosen, keys))
  if (is.null(table$known[[name]])) {
    candidates <- unname(table$parts$held_out$predictions[chosen])
    args <- list(problem = table$problem, candidates = candidates)
    weights <- internal$rust("blend_weights", args)$weights
    table$known[[name]] <- vapply(table$parts, log_error, 0, chosen, weights)
  }
  table$known[[name]]
}

# The test rows alone are too few to choose by. The held-out rows flatter a blend, but only by a
# little for each member, which leans the choice to the safe side of more variety.
mean_error <- function(tables, chosen, parts = c("held_out", "test")) {
  mean(vapply(tables, log_errors, c(held_out = 0, test = 0), chosen)[parts, ])
}

# On those of the `tables` that are typical of their band.
mean_seconds <- function(tables) {
  tables <- Filter(function(table) table$is_typical, tables)
  seconds <- function(table) vapply(table$predictions[keys], function(p) c(p$cpu_s, 0)[1], 0)
  stats::setNames(rowMeans(vapply(tables, seconds, numeric(length(keys)))), keys)
}

# Adds to the `chosen` settings the one that gains most for each second, until the `budget` is
# spent. A gain seldom grows as others join, so only the best by its last gain is measured again.
extend <- function(chosen, tables, budget) {
  seconds <- mean_seconds(tables)
  # Even the cheapest setting adds to the work of blending and to the model.
  costs <- seconds + budget / 50
  hopes <- rep(Inf, length(keys))
  repeat {
    error <- mean_error(tables, chosen)
    hopes[keys %in% chosen | seconds == 0 | sum(seconds[chosen]) + seconds > budget] <- -Inf
    measured <- integer()
    while (!which.max(hopes) %in% measured && max(hopes) > -Inf) {
      k <- which.max(hopes)
      gain <- error - mean_error(tables, c(chosen, keys[k]))
      hopes[k] <- (gain - least_gain) / costs[k]
      measured <- c(measured, k)
    }
    if (max(hopes) <= 0) {
      return(chosen)
    }
    chosen <- c(chosen, keys[which.max(hopes)])
  }
}

# Without those that later ones have made needless.
prune <- function(chosen, tables, kept) {
  for (key in setdiff(chosen, kept)) {
    others <- setdiff(chosen, key)
    if (mean_error(tables, others) - mean_error(tables, chosen) < least_gain) chosen <- others
  }
  chosen
}

# For each effort, the settings. Each starts from those of the one before.
pick <- function(tables, band, target) {
  chosen <- always[[target]]
  lapply(band[c("quick", "normal", "best")], function(budget) {
    pruned <- prune(extend(chosen, tables, budget), tables, always[[target]])
    chosen <<- extend(pruned, tables, budget)
  })
}

# For each effort, the error over that of a blend of all settings: on the tables of sources that
# were left out of the choice, and on those that were in it.
judge <- function(tables, band, target) {
  sources <- sub("^classes[.]", "", vapply(tables, `[[`, "", "source"))
  third <- match(sources, unique(sources)) %% 3
  ratios <- lapply(0:2, function(k) {
    picked <- pick(tables[third != k], band, target)
    over_all <- function(chosen, some) {
      mean_error(some, chosen, "test") - mean_error(some, keys, "test")
    }
    rbind(
      left_out = vapply(picked, over_all, 0, tables[third == k]),
      picked_from = vapply(picked, over_all, 0, tables[third != k])
    )
  })
  data.frame(target, most_rows = band$most_rows, round(exp(Reduce(`+`, ratios) / 3), 3))
}

portfolio_rows <- function(tables, band, target) {
  picked <- pick(tables, band, target)
  do.call(rbind, lapply(names(picked), function(effort) {
    cat(sprintf(
      "%s, %d rows, %s: %d settings in %.2f s, with %.3f of the error of all\n", target,
      band$most_rows, effort, length(picked[[effort]]), sum(mean_seconds(tables)[picked[[effort]]]),
      exp(mean_error(tables, picked[[effort]]) - mean_error(tables, keys))
    ))
    chosen <- settings[keys %in% picked[[effort]], ]
    data.frame(target, most_rows = band$most_rows, effort, chosen[names(chosen) != "target"])
  }))
}

stored <- lapply(list.files(arguments[1], full.names = TRUE), read_table)
is_judging <- identical(arguments[2], "judge")
jobs <- expand.grid(band = seq_len(nrow(bands)), target = names(always), stringsAsFactors = FALSE)
results <- parallel::mclapply(seq_len(nrow(jobs)), mc.cores = 2, function(job) {
  band <- bands[jobs$band[job], ]
  tables <- Filter(x = stored, function(table) {
    table$target == jobs$target[job] && table$rows > band$from && table$rows <= band$to
  })
  tables <- lapply(tables, function(table) {
    c(table, is_typical = sum(table$rows > bands$most_rows) + 1 == jobs$band[job])
  })
  (if (is_judging) judge else portfolio_rows)(tables, band, jobs$target[job])
})
results <- do.call(rbind, results)
if (is_judging) {
  print(results)
} else {
  write.csv(results, "inst/portfolio.csv", quote = FALSE, na = "", row.names = FALSE)
}
