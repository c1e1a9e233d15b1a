# Generated plants, models of them, and new rows with all that goes wrong in a plant's records. The
# seed picks the kind of clock, of laboratory record, of formula and of learner.

pick <- function(...) {
  options <- list(...)
  options[[sample.int(length(options), 1)]]
}

# The laboratory's record of the values `y`, of which it samples one in `every` rows.
lab_record <- function(y, filling, every) {
  sampled <- seq(1, length(y), every)
  fill <- function(...) approx(sampled, y[sampled], seq_along(y), rule = 2, ...)$y
  switch(filling,
    dense = y, sparse = replace(y, -sampled, NA), held = fill("constant"),
    backfilled = fill("constant", f = 1), interpolated = fill()
  )
}

generated_line <- function(n, line, plan) {
  u <- ar1(n, 0.6)
  v <- exp(ar1(n, 0.3) / 2)
  grade <- sample(c("Low", "high grade", "x.1"), n, TRUE)
  y <- 40 + 2 * c(0, head(u, -1)) + u + log(v) + (grade == "Low") + 2 * ar1(n, 0.98) +
    rnorm(n, sd = 0.05)
  steps <- seq_len(n) + runif(n, -plan$jitter, plan$jitter)
  t <- switch(
    plan$clock, stamps = .POSIXct(1711500000 + 3600 * steps, "Europe/Berlin"),
    dates = .Date(19000 + seq_len(n)), numbers = 2.5 * steps, none = seq_len(n)
  )
  y <- lab_record(y, plan$filling, plan$every)
  data.frame(t, line, u, v, grade, y = if (plan$classes) ifelse(y > 40, "on", "off") else y)
}

generated_case <- function(seed) {
  set.seed(seed)
  fillings <- c("dense", "sparse", "held", "backfilled", "interpolated")
  plan <- list(
    filling = fillings[seed %% 5 + 1], every = sample(4:6, 1), jitter = pick(0, 0.2),
    clock = c("stamps", "dates", "numbers", "none")[seed %% 4 + 1], classes = seed %% 10 == 0,
    lines = pick("A", c("A", "line b"), 1:2)
  )
  rows <- lapply(plan$lines, generated_line, n = 520, plan = plan)
  interleaved <- function(range) {
    table <- do.call(rbind, lapply(rows, function(line) line[range, ]))
    table[order(sequence(rep(length(range), length(rows)))), ]
  }
  formula <- pick(y ~ u + v + grade, y ~ u + log(v), y ~ u + splines::ns(v, 3), log(y) ~ u + v)
  learners <- pick("ridge", c("ridge", "gbm"), "extra_trees")
  model <- suppressWarnings(suppressMessages(selfx(
    if (plan$classes) y ~ u + v else formula, interleaved(1:400),
    time = if (plan$clock != "none") "t", group = if (length(rows) > 1) "line",
    lags = sample(c(0, 2, 4, 9), 1), delay = pick(1, 2, 5, Inf), effort = "quick",
    learners = if (plan$classes) "logistic" else learners
  )))
  if (length(model$lines) > 0 && !plan$classes) {
    model <- sealed(replace(model, "line_offsets", list(setNames(0.5, names(model$lines)[2]))))
  }
  list(model = model, rows = with_faults(interleaved(401:520), plan), plan = plan)
}

with_faults <- function(rows, plan) {
  some <- function(count) sample(nrow(rows), count)
  stretch <- function(count) sample(nrow(rows) - count, 1) + seq_len(count)
  rows$u[c(some(6), stretch(8))] <- NA
  rows$u[some(4)] <- c(Inf, -9999, 12, 1e200)
  rows$v[some(4)] <- c(-Inf, Inf, 0, -1)
  rows$grade[some(5)] <- c(NA, "new", " LOW", "High  Grade.", "xx1")
  rows$y[c(some(3), stretch(25))] <- NA
  frozen <- stretch(30)
  rows$y[frozen] <- rows$y[frozen[1]]
  if (is.character(plan$lines) && length(plan$lines) > 1) {
    respelled <- some(4)
    rows$line[respelled] <- paste0(toupper(rows$line[respelled]), " ")
    rows$line[some(1)] <- NA
    rows$line[rows$line %in% "A" & seq_len(nrow(rows)) > 170] <- "a third"
  }
  if (plan$clock != "none") {
    rows$t[some(1)] <- NA
    rows <- rows[-c(some(6), stretch(5), stretch(16)), ]
  }
  rows
}

generated_cases <- local({
  cases <- NULL
  function() {
    if (is.null(cases)) cases <<- lapply(setNames(nm = 1:40), generated_case)
    cases
  }
})

# All that a user can ask of each row.
results_of <- function(model, rows) {
  ask <- function(...) suppressWarnings(suppressMessages(predict(model, rows, ...)))
  numbers <- if (has_classes(model$outcome)) {
    ask(type = "prob")
  } else {
    cbind(ask(interval = "prediction"), ask(type = "chance", spec = c(3.7, 41)))
  }
  cbind(numbers, as.integer(ask(type = "status")))
}
