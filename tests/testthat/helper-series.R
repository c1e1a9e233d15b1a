# A plant whose target follows `a` three rows later and `b` one row later.
series <- function(n = 300, seed = 1, sd = 0.1) {
  set.seed(seed)
  later <- function(x, rows) c(rep(0, rows), head(x, -rows))
  d <- data.frame(
    t = .POSIXct(600 * seq_len(n), "UTC"), a = ar1(n, 0.7), b = ar1(n, 0.7), c = rnorm(n)
  )
  d$y <- 2 * later(d$a, 3) - later(d$b, 1) + rnorm(n, sd = sd)
  d
}

maintain <- function(...) {
  quietly(model.maintain(...))
}

last_action <- function(model) {
  tail(model$history$action, 1)
}
