# selfx() on the accuracy suite, against the peers' scores on the same outer folds:
# Rscript bench/suite.R DATA [EFFORT]

source("bench/common.R")
effort <- c(commandArgs(trailingOnly = TRUE)[-1], "normal")[1]
peers <- read.csv(data_file("suite-peers.csv"))
scored <- setdiff(names(peers), c("dataset", "folds", "autogluon_cpu_s"))
best_peer <- apply(peers[scored], 1, min, na.rm = TRUE)

scores <- t(vapply(peers$dataset, FUN.VALUE = numeric(3), function(name) {
  d <- read.csv(data_file("suite", paste0(name, ".csv")))
  rowMeans(vapply(seq_len(peers$folds[peers$dataset == name]), FUN.VALUE = numeric(3), function(k) {
    set.seed(k)
    train <- d[sample(which(d$fold != k)), names(d) != "fold"]
    time <- system.time(model <- suppressMessages(selfx(y ~ ., train, effort = effort)))
    test <- d[d$fold == k, ]
    c(
      rmse = rmse(test$y, predict(model, test)), reported = model$metrics[["RMSE"]],
      cpu_s = time[["user.self"]] + time[["sys.self"]]
    )
  }))
}))

ratio <- scores[, "rmse"] / best_peer
print(round(cbind(scores, ratio, autogluon_cpu_s = peers$autogluon_cpu_s), 3))
cat(sprintf(
  "%s: RMSE / best peer %.3f (worst %.3f), CPU time 1/%.1f of AutoGluon's\n",
  effort, exp(mean(log(ratio))), max(ratio), sum(peers$autogluon_cpu_s) / sum(scores[, "cpu_s"])
))
