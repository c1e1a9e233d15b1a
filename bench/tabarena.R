# selfx() on twelve of TabArena's data sets, against the benchmark's published errors on the same
# split: Rscript bench/tabarena.R DATA [EFFORT [TABLE ...]]

source("bench/common.R")
source("bench/scores.R")

arguments <- commandArgs(trailingOnly = TRUE)
effort <- c(arguments[-1], "normal")[1]
peers <- read.csv(data_file("tabarena-peers.csv"))
if (length(arguments) > 2) peers <- peers[peers$dataset %in% arguments, ]

# A few test rows decide the log loss of the smaller tables, so it moves with the seed.
seeds <- if (effort == "best") 1 else 1:3

one_fit <- function(seed, name, metric) {
  d <- read.csv(data_file("tabarena", paste0(name, ".csv")), stringsAsFactors = TRUE)
  set.seed(seed)
  train <- d[sample(which(!d$test)), names(d) != "test"]
  model <- NULL
  cpu_s <- cpu_seconds(model <- suppressMessages(selfx(y ~ ., train, effort = effort)))
  test <- d[d$test, ]
  type <- if (metric == "rmse") "response" else "prob"
  predicted <- suppressWarnings(suppressMessages(predict(model, test, type = type)))
  c(error = scores[[metric]](test$y, predicted), cpu_s = cpu_s)
}

found <- t(mapply(peers$dataset, peers$metric, FUN = function(name, metric) {
  rowMeans(vapply(seeds, one_fit, numeric(2), name, metric))
}))
ratio <- found[, "error"] / peers$CatBoost_tuned_ens
print(round(cbind(found, ratio), 4))
cat(sprintf(
  "%s: error / tuned CatBoost's %.3f (worst %.3f), %.0f CPU seconds in all, at most %.0f\n",
  effort, geometric_mean(ratio), max(ratio), sum(found[, "cpu_s"]), max(found[, "cpu_s"])
))
others <- peers[!names(peers) %in% c("dataset", "metric", "CatBoost_tuned_ens_seconds")]
print(round(sort(sapply(others / peers$CatBoost_tuned_ens, geometric_mean)), 3))
