# Simulates the file of vignette("selfX"): a spray dryer's runs, with the flaws of a spreadsheet
# that is kept by hand.

set.seed(1)
n <- 400
runs <- data.frame(
  run = sprintf("R%04d", seq_len(n)), feed = round(runif(n, 80, 140)),
  inlet = round(runif(n, 160, 210)), solids = round(rnorm(n, 45, 2.5), 1),
  humidity = round(runif(n, 4, 16), 1), nozzle = sample(c("fine", "coarse"), n, TRUE),
  operator = sample(c("A", "B", "C"), n, TRUE)
)
load <- with(runs, feed * (100 - solids) / 55 / (inlet - 75))
runs$moisture <- with(runs, round(
  0.6 + 2.4 * load^1.6 + 0.07 * humidity + 0.45 * (nozzle == "coarse") + rnorm(n, sd = 0.12), 2
))
runs$humidity[c(31, 32, 33, 210)] <- -9999
runs$moisture[c(17, 140, 141)] <- "no sample"
runs$nozzle[c(88, 301)] <- toupper(runs$nozzle[c(88, 301)])
write.csv(runs, "inst/extdata/dryer.csv", row.names = FALSE, quote = FALSE)
