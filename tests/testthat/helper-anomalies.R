detect <- function(d, ...) unsupervised.anomalies.detection.owa(d, names(d), ...)

signals <- function(n, p, phi = 0, seed = 1) {
  set.seed(seed)
  as.data.frame(replicate(p, ar1(n, phi)))
}

# Three sensors, of which two follow one cause.
sensors <- function(n, seed = 1) {
  set.seed(seed)
  cause <- ar1(n, 0.7)
  data.frame(
    feed = 50 + cause + rnorm(n, sd = 0.3), level = 20 + cause + rnorm(n, sd = 0.3),
    temp = 180 + ar1(n, 0.5)
  )
}

# The verdicts on the rows after the first `n`.
detect_after <- function(d, n, ...) {
  quietly(predict(anomaly.detector(d[1:n, ], ...), d[-(1:n), ]))
}
