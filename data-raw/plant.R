# Simulates the `plant` data set: Rscript data-raw/plant.R

set.seed(2024)
n <- 3000
wander <- function(memory) as.numeric(arima.sim(list(ar = memory), n, sd = sqrt(1 - memory^2)))
later <- function(x, rows) c(rep(x[1], rows), head(x, -rows))
noise <- function(sd) rnorm(n, sd = sd)

# The true process: a heated reactor whose temperature follows steam and feed after a dead time.
feed <- wander(0.9)
heat <- wander(0.85)
temperature <- 0.8 * later(heat, 3) - 0.5 * later(feed, 2)
ambient <- 15 + 5 * sin(2 * pi * (seq_len(n) / 144 - 0.375))
purity <- 92 + 1.5 * later(temperature, 4) - 0.8 * later(feed, 6) - 0.3 * later(temperature, 4)^2
fouling <- pmax(seq_len(n) - 2500, 0) / 500

plant <- data.frame(
  time = as.POSIXct("2024-03-01", tz = "UTC") + 600 * (seq_len(n) - 1),
  feed = 50 + 3 * feed + noise(0.3),
  steam = 12 + 0.8 * heat + noise(0.08),
  temperature = 180 + 4 * temperature + noise(0.4),
  pressure = 6 + 0.25 * feed + noise(0.04),
  vibration = 2 + noise(0.1) + 0.6 * fouling,
  ambient = ambient + noise(0.3),
  purity = purity - 1.5 * fouling + noise(0.15),
  fault = ifelse(fouling > 0, "drift", "none")
)

# Faults of the instruments, which leave the process as it is.
plant$steam[950] <- plant$steam[950] + 6
plant$fault[950] <- "spike"
plant$vibration[1200:1279] <- plant$vibration[1200:1279] + 0.6
plant$fault[1200:1279] <- "shift"
plant$temperature[1500:1559] <- plant$temperature[1500]
plant$fault[1500:1559] <- "stuck"
plant$pressure[1800:1899] <- 12 - plant$pressure[1800:1899]
plant$fault[1800:1899] <- "correlation"

# The laboratory samples every third row, two sensors drop out, and the plant stops for a night.
plant$purity[seq_len(n) %% 3 != 0] <- NA
plant$ambient[sample(n, 30)] <- NA
plant$pressure[400:411] <- NA
plant$time[2101:n] <- plant$time[2101:n] + 12 * 3600

plant[2:8] <- round(plant[2:8], 3)
plant$fault <- factor(plant$fault, c("none", "spike", "shift", "stuck", "correlation", "drift"))
save(plant, file = "data/plant.rda", compress = "xz")
