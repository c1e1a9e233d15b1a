# Batches of unequal length. Their quality follows the raw material and the heat of the second half.
made_batches <- function(names, lengths = 40:50) {
  do.call(rbind, lapply(names, function(name) {
    n <- lengths[sample.int(length(lengths), 1)]
    share <- seq_len(n) / n
    early <- rnorm(1)
    late <- rnorm(1)
    raw <- rnorm(1)
    data.frame(
      batch = name, t = seq_len(n), step = ifelse(share > 0.8, "cool", "react"), raw,
      heat = 60 + 20 * share + ifelse(share > 0.5, late, early) + rnorm(n, sd = 0.3),
      press = 2 + sin(pi * share) + rnorm(n, sd = 0.05),
      y = 10 + raw + 2 * late + rnorm(1, sd = 0.2)
    )
  }))
}

# Units that wear out, with the cycles that remain.
engines <- function(names) {
  do.call(rbind, lapply(names, function(unit) {
    life <- sample(60:140, 1)
    cycle <- seq_len(life)
    data.frame(
      unit, cycle, wear = exp((cycle - life) / 30) + rnorm(life, sd = 0.1), noise = rnorm(life),
      left = life - cycle
    )
  }))
}

is_last <- function(names) !duplicated(names, fromLast = TRUE)

batch_cache <- new.env()

quality_model <- function() {
  batch_cache$quality <- batch_cache$quality %||%
    auto(withr::with_seed(1, made_batches(1:60)), batch = "batch", time = "t")
  batch_cache$quality
}

life_model <- function() {
  batch_cache$life <- batch_cache$life %||%
    auto(withr::with_seed(1, engines(1:30)), left ~ ., batch = "unit", time = "cycle")
  batch_cache$life
}

# Models of every kind of target and clock, each with new `rows` that have all kinds of gap.
batch_cases <- function() {
  batch_cache$cases <- batch_cache$cases %||% lapply(1:9, function(seed) {
    set.seed(seed)
    clock <- c("none", "counter", "stamps")[seed %% 3 + 1]
    target <- c("end", "row", "class")[(seed - 1) %/% 3 + 1]
    record <- function(names) {
      d <- made_batches(names, if (seed == 1) 30 else 24:34)
      d$raw[d$t > 1] <- NA
      d$heat[runif(nrow(d)) < 0.1] <- NA
      if (target == "row") d$y <- ave(d$press, d$batch, FUN = cumsum) + rnorm(nrow(d), sd = 0.1)
      if (target == "class") d$y <- ifelse(d$y > 10, "good", "poor")
      if (clock == "stamps") d$t <- .POSIXct(1.7e9 + 60 * d$t + 500 * match(d$batch, names), "UTC")
      d[names(d) != "t" | clock != "none"]
    }
    model <- auto(
      record(paste0("b", 1:24)), batch = "batch", time = if (clock != "none") "t",
      lags = if (seed == 5) 2 else 0, delay = if (seed == 5) 3 else Inf, seed = seed
    )
    rows <- record(c("b1", "x", "y", "z", "w"))
    rows$press[rows$batch == "x"][-(1:8)] <- NA
    rows$heat[rows$batch == "y"][1:12] <- NA
    rows$heat[rows$batch == "z"][20] <- Inf
    rows$press[rows$batch == "z"] <- rows$press[rows$batch == "z"] + 5
    rows[which(rows$batch == "b1")[18:21], c("heat", "press")] <- NA
    rows$step[7] <- "hold"
    rows$batch[3] <- NA
    rows <- rows[-c(10:13, which(rows$batch == "w")[1:9]), ]
    list(model = model, rows = rows, is_timed = clock != "none")
  })
  batch_cache$cases
}
