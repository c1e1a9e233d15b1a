# Simulated processes whose truth is known. Each has the `limits` of its inputs, and a `truth`.

branin <- list(
  limits = list(x1 = c(-5, 10), x2 = c(0, 15)), least = 0.397887,
  truth = function(d) {
    (d$x2 - 5.1 / (4 * pi^2) * d$x1^2 + 5 / pi * d$x1 - 6)^2 + 10 * (1 - 1 / (8 * pi)) * cos(d$x1) +
      10
  }
)

hartmann <- list(
  limits = setNames(rep(list(0:1), 6), paste0("x", 1:6)), least = -3.32237,
  truth = function(d) {
    steep <- c(
      10, 3, 17, 3.5, 1.7, 8, 0.05, 10, 17, 0.1, 8, 14, 3, 3.5, 1.7, 10, 17, 8, 17, 8, 0.05, 10,
      0.1, 14
    )
    centres <- 1e-4 * c(
      1312, 1696, 5569, 124, 8283, 5886, 2329, 4135, 8307, 3736, 1004, 9991,
      2348, 1451, 3522, 2883, 3047, 6650, 4047, 8828, 8732, 5743, 1091, 381
    )
    apply(d[paste0("x", 1:6)], 1, function(x) {
      -sum(c(1, 1.2, 3, 3.2) * exp(-colSums(matrix(steep * (x - centres)^2, 6))))
    })
  }
)

# The yield of B that is lost in A -> B -> C, with the prices of the catalyst and the time.
reactor <- list(
  limits = list(kelvin = c(320, 400), minutes = c(2, 60), catalyst = c(0.2, 3), ph = c(4, 10)),
  truth = function(d) {
    rate <- function(energy) exp(energy * (1 / 360 - 1 / d$kelvin))
    first <- 0.08 * rate(5000) * d$catalyst / (0.8 + d$catalyst) * 2 * exp(-(d$ph - 7.6)^2 / 6)
    second <- 0.012 * rate(8000) * (1 + 0.3 * d$catalyst)
    yield <- first / (second - first) * (exp(-first * d$minutes) - exp(-second * d$minutes))
    100 * (1 - yield) + 3 * d$catalyst + 0.2 * d$minutes
  }
)

# A yield that is near its best only in a small part of four inputs' ranges. The seed places that
# part, and its axes are `tilted` or those of the inputs. A run is measured with some `noise`.
narrow_peak <- function(tilted) {
  centre <- runif(4, 0.2, 0.8)
  widths <- if (tilted) c(0.12, 0.2, 0.35, 0.5) else runif(4, 0.15, 0.35)
  axes <- if (tilted) qr.Q(qr(matrix(rnorm(16), 4))) else diag(4)
  list(
    limits = setNames(rep(list(0:1), 4), paste0("x", 1:4)), least = 0, noise = 1,
    truth = function(d) {
      away <- sweep(as.matrix(d[paste0("x", 1:4)]), 2, centre) %*% axes
      100 * (1 - exp(-rowSums(sweep(away, 2, widths, "/")^2) / 2))
    }
  )
}

random_runs <- function(process, n) {
  data.frame(lapply(process$limits, function(ends) runif(n, ends[1], ends[2])))
}

# The least `loss` within the limits, by a dense search and a local one.
least_of <- function(process, loss = process$truth) {
  ends <- simplify2array(process$limits)
  within <- function(x) data.frame(t(pmin(pmax(x, ends[1, ]), ends[2, ])))
  runs <- random_runs(process, 2e5)
  start <- unlist(runs[which.min(loss(runs)), ])
  control <- list(parscale = ends[2, ] - ends[1, ], maxit = 5000)
  optim(start, function(x) loss(within(x)), control = control)$value
}

# These also have a `cost`, the `least` value that the target must have, and its `noise`.
mixes <- list(
  limits = list(cement = c(150, 450), slag = c(0, 200), water = c(140, 220), days = c(7, 56)),
  truth = function(d) {
    19 * ((d$cement + 0.6 * d$slag) / d$water)^1.1 * (d$days / (6 + 0.8 * d$days))
  },
  cost = ~ 20 + 0.11 * cement + 0.05 * slag + 0.1 * days - 0.03 * water, least = 40, noise = 1.5
)
oven <- list(
  limits = list(heat = c(100, 200), time = c(5, 40), fan = c(0, 1), belt = c(0, 1), load = c(0, 1)),
  truth = function(d) 100 * (1 - exp(-d$time / 15 * exp((d$heat - 150) / 35))) + 8 * sin(3 * d$fan),
  cost = ~ 30 + 0.2 * heat + 0.9 * time + 6 * fan, least = 80, noise = 2
)
blend <- list(
  limits = list(a = c(0, 10), b = c(0, 10), c = c(0, 10)),
  truth = function(d) 4 * sqrt(d$a * d$b) + 1.5 * d$c - 0.06 * d$c^2 + 10,
  cost = ~ 10 + 3 * a + 2 * b + c, least = 35, noise = 1
)
