# 90% intervals on held-out rows of the suite and the turbine, beside one width for all rows and
# ranger's quantile forest: Rscript bench/intervals.R DATA [EFFORT]

source("bench/common.R")
effort <- c(commandArgs(trailingOnly = TRUE)[-1], "normal")[1]
peers <- read.csv(data_file("suite-peers.csv"))

interval_of <- function(model, d) {
  suppressWarnings(suppressMessages(predict(model, d, "prediction")))
}
is_held <- function(p, y) y >= p[, 2] & y <= p[, 3]

# Gneiting and Raftery, "Strictly Proper Scoring Rules, Prediction, and Estimation".
interval_score <- function(p, y) mean(p[, 3] - p[, 2] + 20 * pmax(p[, 2] - y, y - p[, 3], 0))

# The conformal quantile of the absolute held-out errors, as selfX 2.0.0 gives it.
even_interval <- function(model, fit) {
  errors <- sort(abs(residuals(model, type = "cv")))
  outer(fit, c(0, -1, 1) * errors[ceiling(0.9 * (length(errors) + 1))], `+`)
}

forest_interval <- function(train, test) {
  filled <- function(d) replace(d, is.na(d), 0)
  forest <- ranger::ranger(y ~ ., filled(train), quantreg = TRUE, respect.unordered.factors = TRUE)
  predict(forest, filled(test), type = "quantiles", quantiles = c(0.5, 0.05, 0.95))$predictions
}

held_out <- function(d, folds) {
  do.call(rbind, lapply(seq_len(folds), function(k) {
    set.seed(k)
    train <- d[sample(which(d$fold != k)), names(d) != "fold"]
    test <- d[d$fold == k, ]
    model <- suppressMessages(selfx(y ~ ., train, effort = effort))
    own <- interval_of(model, test)
    ok <- predict(model, test, type = "status") %in% c("ok", "filled")
    cbind(own, even_interval(model, own[, 1]), forest_interval(train, test), y = test$y, ok)
  }))
}

summarise <- function(found) {
  y <- found[, "y"]
  held <- is_held(found, y)
  by_fifth <- function(key) {
    tapply(held, ceiling(5 * rank(key, ties.method = "random") / length(y)), mean)
  }
  fifths <- c(by_fifth(found[, 1]), by_fifth(found[, 3] - found[, 2]))
  even <- interval_score(found[, 4:6], y)
  c(
    rows = length(y), inside = mean(found[, "ok"]), cover = mean(held), least = min(fifths),
    most = max(fifths), width = mean(found[, 3] - found[, 2]) / mean(found[, 6] - found[, 5]),
    score = interval_score(found, y) / even, forest = interval_score(found[, 7:9], y) / even
  )
}

table <- t(vapply(peers$dataset, FUN.VALUE = numeric(8), function(name) {
  d <- read.csv(data_file("suite", paste0(name, ".csv")), stringsAsFactors = TRUE)
  summarise(held_out(d, peers$folds[peers$dataset == name]))
}))
print(round(table, 3))
print(round(exp(colMeans(log(table[, c("score", "forest")]))), 3))

turbine <- read.csv(data_file("gas_turbine", "gt_2011.csv"))
set.seed(1)
turbine$fold <- sample(rep_len(1:3, nrow(turbine)))
for (target in c("TEY", "NOX")) {
  d <- turbine[setdiff(names(turbine), c("CO", "NOX", target))]
  d$y <- turbine[[target]]
  print(round(summarise(held_out(d, 1)), 3))
  model <- suppressMessages(selfx(y ~ . - fold, d[sample(which(d$fold != 1)), ], effort = effort))
  test <- d[d$fold == 1, ]
  down <- vapply(model$features, FUN.VALUE = 0, function(input) {
    mean(is_held(interval_of(model, replace(test, input, NA)), test$y))
  })
  cat(
    target, "with one input down: cover from", round(min(down), 3), "to", round(max(down), 3), "\n"
  )
}
