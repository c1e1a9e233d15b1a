# Weekly maintenance on the gas turbine, and health checks on a simulated plant:
# Rscript bench/maintenance.R DATA

source("bench/common.R")

years <- function(years) {
  do.call(rbind, lapply(data_file("gas_turbine", paste0("gt_", years, ".csv")), read.csv))
}
set.seed(1)
frozen <- model <- suppressMessages(selfx(NOX ~ . - CO, years(2011:2013), effort = "quick"))
later <- years(2014:2015)
predicted <- NULL
seconds <- system.time(for (week in split(later, (seq_len(nrow(later)) - 1) %/% 168)) {
  predicted <- rbind(predicted, predict(model, week, interval = "prediction"))
  model <- suppressWarnings(suppressMessages(model.maintain(model, week)))
})[["elapsed"]]
covers <- function(y, interval) mean(y >= interval[, "lwr"] & y <= interval[, "upr"])
cat(sprintf(
  "turbine: RMSE %.2f (frozen %.2f), 90%% intervals cover %.1f%%, %d steps in %.0f s\n",
  rmse(later$NOX, predicted[, "fit"]), rmse(later$NOX, predict(frozen, later)),
  100 * covers(later$NOX, predicted), nrow(model$history), seconds
))
print(table(model$history$action))

# Four sensors with this memory, and noise of sd 0.5.
simulate <- function(n, memory) {
  x <- replicate(4, as.numeric(stats::filter(rnorm(n + 200), memory, "recursive"))[-(1:200)])
  x <- x * sqrt(1 - memory^2)
  data.frame(x, y = 2 * x[, 1] + sin(2 * x[, 2]) + 0.5 * x[, 3] + rnorm(n, sd = 0.5))
}
for (memory in c(0, 0.9)) {
  shares <- rowMeans(vapply(1:6, FUN.VALUE = numeric(3), function(seed) {
    set.seed(seed)
    model <- suppressMessages(selfx(y ~ ., simulate(1000, memory), effort = "quick"))
    status <- function(bias) {
      batch <- simulate(100, memory)
      batch$y <- batch$y + bias
      model.health(model, batch)$status
    }
    fresh <- simulate(5000, memory)
    c(
      mean(replicate(100, status(0)) == "ok"), mean(replicate(20, status(1.5)) == "degraded"),
      covers(fresh$y, predict(model, fresh, interval = "prediction"))
    )
  }))
  cat(sprintf(
    "autocorrelation %.1f: %.1f%% of healthy batches ok, %.0f%% of biased ones degraded, %s\n",
    memory, 100 * shares[1], 100 * shares[2], sprintf("intervals cover %.1f%%", 100 * shares[3])
  ))
}
