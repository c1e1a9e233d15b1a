# Simulates data/reactor.rda: 60 batches of a polymerisation, with a row every two minutes.

set.seed(25)

wander <- function(n, sd, memory = 0.9) {
  as.vector(stats::filter(rnorm(n, sd = sd * sqrt(1 - memory^2)), memory, "recursive"))
}

simulate_batch <- function(batch, fault) {
  impurity <- round(runif(1, 0.2, 1), 2)
  lengths <- c(heat = sample(18:26, 1), feed = sample(48:60, 1), cook = sample(22:32, 1), cool = 14)
  step <- rep(names(lengths), lengths)
  share <- unlist(lapply(lengths, function(n) seq_len(n) / n), use.names = FALSE)
  n <- length(step)
  set_point <- c(feed = 70 + rnorm(1, sd = 1), cook = 82 + rnorm(1, sd = 1))
  temperature <- wander(n, 0.3) + ifelse(
    step == "heat", 25 + (set_point[["feed"]] - 25) * share,
    ifelse(
      step == "feed", set_point[["feed"]],
      ifelse(step == "cook", set_point[["cook"]] - 12 * exp(-10 * share), 35 + 47 * exp(-3 * share))
    )
  )
  if (fault == "cooling") temperature <- temperature + (step == "feed") * 9 * pmax(share - 0.4, 0)
  feed <- (step == "feed") * (12 * exp(rnorm(1, sd = 0.04)) + wander(n, 0.2))
  rate <- 0.06 * exp((temperature - 70) / 14) * (1.15 - 0.3 * impurity)
  monomer <- polymer <- numeric(n)
  for (i in seq_len(n)[-1]) {
    reacted <- monomer[i - 1] * (1 - exp(-rate[i]))
    monomer[i] <- monomer[i - 1] + feed[i] - reacted
    polymer[i] <- polymer[i - 1] + reacted
  }
  made <- diff(c(0, polymer))
  # Chains are shorter when they grow hot, and with an impure monomer.
  chain_length <- sum(made * exp(-(temperature - 70) / 25)) / sum(made) * (1.1 - 0.2 * impurity)
  leak <- (fault == "leak") * (step %in% c("cook", "cool")) * 0.25
  data.frame(
    batch, minute = 2L * (seq_len(n) - 1L), step, impurity,
    temperature = round(temperature + rnorm(n, sd = 0.15), 1),
    jacket = round(
      temperature + 3 * c(diff(temperature), 0) - 0.8 * made + rnorm(n, sd = 0.5), 1
    ),
    pressure = round(
      1 + 0.02 * (temperature - 25) + 0.006 * monomer - leak + rnorm(n, sd = 0.015), 2
    ),
    feed = round(feed, 1),
    torque = round(20 + 0.04 * polymer * chain_length + wander(n, 1.2) + rnorm(n, sd = 0.4), 1),
    viscosity = c(rep(NA, n - 1), round(1400 * chain_length^1.5 + rnorm(1, sd = 12)))
  )
}

faults <- replace(rep("none", 60), c(54, 58), c("cooling", "leak"))
reactor <- do.call(rbind, Map(simulate_batch, seq_along(faults), faults))
save(reactor, file = "data/reactor.rda", compress = "xz", version = 2)
