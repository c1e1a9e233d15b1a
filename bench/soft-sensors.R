# Soft sensors against a linear model built by hand on the same lags: Rscript bench/soft-sensors.R
# DATA

source("bench/common.R")

cases <- list(
  debutanizer = list(formula = y ~ ., delay = 8, by_hand = 0.0462),
  sru = list(formula = y1 ~ . - y2, delay = 10, by_hand = 0.0341),
  gas_furnace = list(formula = CO2 ~ ., delay = 1, by_hand = 0.4375)
)
for (name in names(cases)) {
  case <- cases[[name]]
  d <- read.csv(data_file(paste0(name, ".csv")))
  train <- seq_len(floor(0.7 * nrow(d)))
  set.seed(1)
  fit <- timed(function() selfx(case$formula, d[train, ], lags = 12, delay = case$delay), 1)
  error <- rmse(d[[fit$value$target]][-train], predict(fit$value, d)[-train])
  cat(sprintf(
    "%-12s RMSE %.4f, %.2f of the linear model's, in %.0f s\n",
    name, error, error / case$by_hand, fit$seconds
  ))
}
