# 12 random runs and five rounds of four, beside scikit-optimize:
# Rscript bench/experiments.R [SEEDS] [PROCESS ...]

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

# How far the true value of the best run is from the optimum. Whoever proposes the runs gets the
# same process, first runs and noise.
shortfall <- function(seed, make_process, propose) {
  set.seed(seed)
  process <- make_process()
  runs <- random_runs(process, 12)
  noise <- rnorm(32, sd = c(process$noise, 0)[1])
  for (round in 1:5) {
    measured <- cbind(runs, y = process$truth(runs) + noise[seq_len(nrow(runs))])
    runs <- rbind(runs, propose(measured, process)[names(runs)])
  }
  min(process$truth(runs)) - process$least
}

set.seed(1)
reactor$least <- least_of(reactor)
processes <- list(
  Branin = function() branin, `Hartmann-6` = function() hartmann, reactor = function() reactor,
  `noisy-reactor` = function() c(reactor, noise = 1),
  peak = function() narrow_peak(FALSE), `tilted-peak` = function() narrow_peak(TRUE)
)

if (sys.nframe() == 0) {
  arguments <- commandArgs(trailingOnly = TRUE)
  seeds <- seq_len(as.integer(c(arguments, 40)[1]))
  for (name in if (length(arguments) > 1) arguments[-1] else names(processes)) {
    found <- sapply(c(ours, peer), function(propose) {
      quantile(sapply(seeds, shortfall, processes[[name]], propose), c(0.5, 0.8))
    })
    cat(sprintf(
      "%-13s %s of the shortfall %.4f, peer %.4f, ratio %.2f\n", name,
      c("median", "80th percentile"), found[, 1], found[, 2], found[, 1] / found[, 2]
    ), sep = "")
  }
}
