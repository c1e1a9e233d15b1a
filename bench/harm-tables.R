# Clean tables that look odd, and the faults that bench/harm.R puts into them. Each function makes
# `n` rows with the target `y`.

wander <- function(n, memory = 0.9) {
  as.numeric(stats::filter(rnorm(n + 100), memory, "recursive"))[-(1:100)] * sqrt(1 - memory^2)
}

# On or off in stretches of ten rows.
switched <- function(n, share = 0.7) {
  rep(runif(ceiling(n / 10)) < share, each = 10)[seq_len(n)]
}

# The inputs `...`, an ordinary one `z` that adds to the target, and the noise of that target.
with_target <- function(mean, ..., noise = 0.3) {
  z <- rnorm(length(mean))
  data.frame(..., z = z + 20, y = mean + z + rnorm(length(mean), sd = noise))
}

designs <- list(
  factorial = function(n) {
    d <- expand.grid(a = c(-1, 0, 1), b = c(-1, 0, 1), c = c(-1, 1))[rep_len(1:18, n), ]
    with_target(10 + 2 * d$a - d$b^2 + d$a * d$c, d)
  },
  dose_ladder = function(n) {
    dose <- sample(c(0, 0.1, 1, 10, 100, 1000), n, TRUE)
    with_target(5 + 2 * log10(dose + 0.01), dose)
  },
  powers_of_two = function(n) {
    memory <- 2^sample(4:16, n, TRUE)
    with_target(log2(memory), memory)
  },
  cold_level = function(n) {
    temp <- sample(c(-196, seq(10, 120, 10)), n, TRUE)
    with_target(10 + temp / 30, temp)
  },
  sweep = function(n) {
    load <- rep_len(0:100, n)
    with_target(load / 10, load)
  },
  mixture = function(n) {
    shares <- round(100 * proportions(matrix(rexp(3 * n), n), 1))
    with_target(c(shares %*% c(0.1, 0.2, 0.05)), shares)
  },
  standards = function(n) {
    y <- rep(sample(seq(5, 600, 5), n / 10, TRUE), each = 10)
    data.frame(signal = y * rnorm(n, 1, 0.05), room = wander(n), damp = wander(n), y)
  },
  precise_cause = function(n) {
    flow <- round(runif(n, 10, 100))
    data.frame(
      flow, drop = flow^2 * rnorm(n, 1, 0.2), y = round(3.2 * flow + rnorm(n, sd = 0.05), 2)
    )
  }
)

counts <- list(
  defects = function(n) {
    a <- rnorm(n)
    data.frame(a, b = rnorm(n), y = rpois(n, exp(0.5 + a)))
  },
  overdispersed = function(n) {
    a <- rnorm(n)
    data.frame(a, b = rpois(n, 3), y = rnbinom(n, size = 1.5, mu = exp(3 + a)))
  },
  mostly_zero = function(n) {
    a <- rnorm(n)
    data.frame(a, b = rnorm(n), y = (a > 0.5) * rpois(n, 30 + 5 * a))
  },
  logged_counts = function(n) {
    germs <- log(rpois(n, exp(rnorm(n, 1.5, 1.5))) + 0.1)
    with_target(germs, germs)
  },
  ratings = function(n) {
    a <- rnorm(n)
    data.frame(a, b = sample(-2:2, n, TRUE), y = pmin(9, pmax(1, round(5 + 2 * a + rnorm(n)))))
  }
)

heavy_tails <- list(
  lognormal_target = function(n) {
    a <- rnorm(n)
    data.frame(a, b = rnorm(n), y = exp(2 + a + rnorm(n, sd = 0.3)))
  },
  pareto_input = function(n) {
    size <- 1 / runif(n)
    with_target(2 * log(size), size)
  },
  student_noise = function(n) {
    a <- runif(n, 0, 10)
    data.frame(a, b = rnorm(n), y = 50 + a + rt(n, 2.5))
  },
  upsets = function(n) {
    load <- rnorm(n, 190, 50)
    y <- pmax(4, 10 + load / 20 + rnorm(n, sd = 5)) * ifelse(runif(n) < 0.02, runif(n, 4, 16), 1)
    data.frame(load, b = rnorm(n), y = round(y))
  },
  explained_spikes = function(n) {
    rain <- ifelse(runif(n) < 0.03, runif(n, 80, 120), runif(n, 8, 12))
    with_target(rain, rain)
  },
  decades = function(n) {
    a <- runif(n, -3, 3)
    data.frame(a, b = rnorm(n), y = 10^(a / 2 + rnorm(n, sd = 0.03)))
  }
)

regimes <- list(
  two_levels = function(n) {
    high <- switched(n, 0.2)
    with_target(10 + 90 * high, speed = rnorm(n, 100 + 900 * high, 5))
  },
  threshold = function(n) {
    heat <- runif(n)
    with_target(ifelse(heat > 0.95, 200, 20), heat)
  },
  two_conditions = function(n) {
    a <- runif(n)
    b <- runif(n)
    with_target(ifelse(a > 0.7 & b > 0.7, 200, 20), a, b)
  },
  saturation = function(n) {
    a <- rnorm(n)
    data.frame(a, b = rnorm(n), y = pmin(99.9, 90 + 10 * a + rnorm(n)))
  },
  reverse_flow = function(n) {
    flow <- ifelse(runif(n) < 0.05, -runif(n, 20, 30), runif(n, 40, 60))
    with_target(flow / 5, flow)
  }
)

set_points <- list(
  rare_dose = function(n) {
    dose <- ifelse(runif(n) < 0.04, 150, runif(n, 0, 20))
    with_target(dose / 20, dose)
  },
  full_speed = function(n) {
    speed <- ifelse(runif(n) < 0.3, 3000, rnorm(n, 200, 20))
    with_target(sqrt(speed) / 3, speed)
  },
  stepped_target = function(n) {
    y <- rep(round(runif(n / 15, 40, 90), 1), each = 15)
    follower <- as.numeric(stats::filter(y / 2, 0.5, "recursive", init = y[1]))
    data.frame(temp = follower + rnorm(n), a = wander(n), b = wander(n), y)
  },
  ramps = function(n) {
    y <- approx(seq(1, n + 15, 15), runif(n / 15 + 1, 20, 90), seq_len(n))$y
    data.frame(steam = y / 10 + rnorm(n, sd = 0.3), flow = wander(n), y)
  },
  followed_set_point = function(n) {
    wanted <- sample(20:200, n, TRUE)
    data.frame(wanted, power = wanted^1.2 * rnorm(n, 1, 0.1), y = wanted + rnorm(n, sd = 0.1))
  }
)

idle_equipment <- list(
  second_pump = function(n) {
    on <- switched(n)
    first <- runif(n, 40, 60)
    second <- on * runif(n, 40, 60)
    with_target(first + second, first, second, current = on * runif(n, 9, 11))
  },
  shutdown = function(n) {
    on <- switched(n, 0.8)
    feed <- on * runif(n, 80, 120)
    data.frame(feed, temp = rnorm(n, 20 + 160 * on, 3), y = feed * rnorm(n, 0.9, 0.005))
  },
  standby = function(n) {
    speed <- switched(n) * runif(n, 900, 1500)
    with_target(speed / 50, speed)
  },
  night = function(n) {
    sun <- pmax(0, sin(seq_len(n) / 24 * 2 * pi)) * runif(n, 0.5, 1)
    data.frame(sun, wind = rnorm(n), y = sun * rnorm(n, 100, 2))
  }
)

rare_grades <- list(
  tenfold_grade = function(n) {
    grade <- sample(letters[1:20], n, TRUE)
    a <- runif(n, 1, 2)
    data.frame(grade, a, y = (10 + a + rnorm(n, sd = 0.3)) * ifelse(grade == "k", 10, 1))
  },
  numbered_grade = function(n) {
    grade <- sample(1:15, n, TRUE)
    with_target(ifelse(grade == 8, 200, 20), grade)
  },
  bands = function(n) {
    band <- sample(4, n, TRUE)
    with_target(c(0, 4, 1, -3)[band], band = c("0", "1", "2", "> 2")[band])
  },
  coded_factor = function(n) {
    tool <- sample(25, n, TRUE)
    with_target(3 * sin(tool^2), tool = factor(100 * tool + 99, 100 * 1:25 + 99))
  }
)

sorted_files <- list(
  by_target = function(n) {
    a <- rnorm(n)
    d <- data.frame(a, b = rnorm(n), y = round(20 + 5 * a + rnorm(n)))
    d[order(d$y), ]
  },
  by_input = function(n) {
    a <- sort(runif(n, 0, 10))
    data.frame(a, b = wander(n), y = round(a^2 + rnorm(n, sd = 0.2)))
  },
  by_batch = function(n) {
    batch <- rep(seq_len(n / 6), each = 6)
    level <- rnorm(n / 6)[batch]
    data.frame(a = level + rnorm(n, sd = 0.4), b = rnorm(n), y = 10 + level)
  }
)

meters <- list(
  totalizer = function(n) {
    flow <- runif(n, 5, 15)
    with_target(flow, flow, total = cumsum(flow) %% 1000)
  },
  coarse_gauge = function(n) {
    level <- 3 * wander(n, 0.99)
    data.frame(level, b = rnorm(n), y = round(50 + level + rnorm(n, sd = 0.05)))
  },
  deadband = function(n) {
    level <- 50 + 3 * wander(n, 0.98)
    held <- Reduce(
      function(last, now) if (abs(now - last) > 1) now else last, level, accumulate = TRUE
    )
    data.frame(level = level + rnorm(n, sd = 0.2), b = wander(n), y = held)
  },
  hours_since_service = function(n) {
    hours <- (seq_len(n) + sample(70, 1)) %% 70
    with_target(hours / 10, hours)
  }
)

clean_tables <- c(
  designs, counts, heavy_tails, regimes, set_points, idle_equipment, rare_grades, sorted_files,
  meters
)

# Each fault gives the `dirty` table, and the table as it would be repaired `by_hand`.
in_cells <- function(column, share, spoil) {
  function(d) {
    name <- if (column == "y") "y" else names(Filter(is.numeric, d))[1]
    rows <- sample(nrow(d), share * nrow(d))
    dirty <- by_hand <- d
    dirty[[name]][rows] <- spoil(d[[name]][rows])
    by_hand[[name]][rows] <- NA
    list(dirty = dirty, by_hand = by_hand)
  }
}

faults <- list(
  code_in_target = in_cells("y", 0.05, function(x) -9999),
  code_in_input = in_cells("input", 0.1, function(x) -9999),
  shared_code = function(d) {
    cells <- outer(runif(nrow(d)) < 0.1, vapply(d, is.numeric, TRUE), `&`)
    list(dirty = replace(d, cells, -2000), by_hand = replace(d, cells, NA))
  },
  status_text = in_cells("input", 0.05, function(x) "Bad Input"),
  decimal_commas = function(d) {
    list(dirty = transform(d, y = chartr(".", ",", signif(d$y, 8))), by_hand = d)
  },
  slips_in_target = in_cells("y", 0.01, function(x) 100 * x),
  slips_in_input = in_cells("input", 0.01, function(x) 100 * x),
  total_row = function(d) {
    total <- lapply(d, function(x) if (is.numeric(x)) sum(x) else x[NA_integer_])
    list(dirty = rbind(d, total), by_hand = d)
  },
  copy_of_target = function(d) list(dirty = transform(d, logged = 1.8 * d$y + 32), by_hand = d)
)
