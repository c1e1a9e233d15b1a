# model.optimize() on simulated processes, beside DEoptim: Rscript bench/settings.R [SEEDS]

source("bench/common.R")
source("bench/processes.R")

cost_of <- function(process, d) eval(process$cost[[2]], d)

model_of <- function(process, seed) {
  set.seed(seed)
  runs <- random_runs(process, 400)
  runs$y <- process$truth(runs) + rnorm(400, sd = process$noise)
  model <- suppressMessages(selfx(y ~ ., runs))
  model$input_ranges <- lapply(runs[names(process$limits)], range)
  model
}

cheapest <- function(model, process) {
  model.optimize(model, minimize = process$cost, subject = ~ y >= process$least)$settings
}

# The least cost at which the target truly has its least value with a chance of 90%.
true_cost <- function(process) {
  needed <- process$least + qnorm(0.9) * process$noise
  least_of(process, function(d) cost_of(process, d) + 50 * pmax(needed - process$truth(d), 0))
}

hypervolume <- function(cost, y, corner) {
  best <- pmax(cummax(y[order(cost)]), corner[2])
  sum(diff(pmin(c(sort(cost), corner[1]), corner[1])) * (best - corner[2]))
}

front_share <- function(model, process) {
  front <- model.optimize(model, maximize = ~ y, minimize = process$cost)$front
  dense <- random_runs(process, 2e5)
  # A third of the values lie on a limit, as those of a front do.
  dense[] <- Map(dense, process$limits, model$input_ranges, f = function(x, ends, seen) {
    pmin(pmax(mean(ends) + 1.5 * (x - mean(ends)), min(seen)), max(seen))
  })
  dense <- dense[predict(model, dense, type = "status") == "ok", ]
  y <- predict(model, dense)
  corner <- c(max(cost_of(process, front)), min(front$y))
  hypervolume(cost_of(process, front), front$y, corner) /
    hypervolume(cost_of(process, dense), y, corner)
}

# DEoptim runs until it comes within 0.1% of the target's range of our optimum.
time_beside_peer <- function(model, process, name) {
  goal <- eval(bquote(~ y - .(process$cost[[2]])))
  ours <- timed(function() model.optimize(model, maximize = goal))
  loss <- function(x) {
    d <- list2DF(as.list(setNames(x, names(process$limits))))
    cost_of(process, d) - suppressWarnings(predict(model, d))
  }
  ends <- simplify2array(model$input_ranges)
  reached <- 0.001 * diff(range(model$observed)) - ours$value$goals[[1]]
  control <- DEoptim::DEoptim.control(VTR = reached, trace = FALSE)
  report_ratio(name, ours, timed(function() DEoptim::DEoptim(loss, ends[1, ], ends[2, ], control)))
}

seeds <- seq_len(as.integer(c(commandArgs(trailingOnly = TRUE), 20)[1]))
processes <- list(mixes = mixes, oven = oven, blend = blend)
for (name in names(processes)) {
  process <- processes[[name]]
  models <- lapply(seeds, model_of, process = process)
  found <- do.call(rbind, lapply(models, cheapest, process))
  chances <- pnorm(process$truth(found), process$least, process$noise)
  cat(sprintf(
    "%-6s mean holds %.0f%%, chance %.3f (0.9 in %.0f%%), cost / least %.3f, front %.3f\n",
    name, 100 * mean(chances > 0.5), mean(chances), 100 * mean(chances >= 0.9),
    mean(cost_of(process, found)) / true_cost(process), front_share(models[[1]], process)
  ))
  time_beside_peer(models[[1]], process, name)
}
