# 12 random runs and five rounds of four, beside scikit-optimize: Rscript bench/experiments.R
# [SEEDS]

source("bench/common.R")
source("bench/processes.R")

ours <- function(runs, process) {
  model <- suppressWarnings(suppressMessages(selfx(y ~ ., runs, effort = "quick")))
  model.suggest(model, minimize = ~ y, limits = process$limits, n = 4)$settings
}

peer <- function(runs, process) {
  numbers <- t(rbind(cbind(simplify2array(process$limits), 0), as.matrix(runs)))
  found <- python_peer("bench/peer_skopt.py", numbers, c(ncol(runs) - 1, nrow(runs)))
  setNames(data.frame(matrix(found, 4, byrow = TRUE)), names(process$limits))
}

shortfall <- function(seed, process, propose) {
  set.seed(seed)
  measured <- function(runs) cbind(runs[names(process$limits)], y = process$truth(runs))
  runs <- measured(random_runs(process, 12))
  for (round in 1:5) runs <- rbind(runs, measured(propose(runs, process)))
  min(runs$y) - process$least
}

set.seed(1)
reactor$least <- least_of(reactor)
processes <- list(Branin = branin, `Hartmann-6` = hartmann, reactor = reactor)
seeds <- seq_len(as.integer(c(commandArgs(trailingOnly = TRUE), 15)[1]))
for (name in names(processes)) {
  found <- sapply(
    c(ours, peer), function(own) median(sapply(seeds, shortfall, processes[[name]], own))
  )
  cat(
    sprintf(
      "%-10s median shortfall %.4f, peer %.4f, ratio %.2f\n", name, found[1], found[2],
      found[1] / found[2]
    )
  )
}
