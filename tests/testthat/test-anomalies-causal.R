# What is said of a row depends only on that row and those before it.

# A plant with related, rounded, cyclic, wrapping and on/off signals. With `grades`, two of them
# follow a schedule.
random_plant <- function(n, grades) {
  grade <- if (grades) rep(1:2, each = 90, length.out = n) else rep(1, n)
  level <- as.numeric(stats::filter(0.4 * grade, 0.6, "recursive", init = 1))
  cause <- ar1(n, sample(c(0, 0.7, 0.97), 1))
  signals <- data.frame(
    feed = 50 + 40 * level + cause + rnorm(n, sd = 0.3),
    steam = 200 - 50 * level + cause + rnorm(n, sd = 0.3),
    coarse = round(2 * ar1(n, 0.9)), daily = 10 * sin(2 * pi * seq_len(n) / 24) + rnorm(n),
    wind = cumsum(rnorm(n, sd = 25)) %% 360, pump = as.numeric(runif(n) < 0.3)
  )
  list(signals = signals[c(1, 2, sample(3:6, sample(0:4, 1)))], grade = LETTERS[grade])
}

# The `signals` with gaps, sentinels, stuck stretches, steps and noise among the `rows`.
with_faults <- function(signals, rows, count) {
  for (k in seq_len(count)) {
    j <- sample(ncol(signals), 1)
    at <- intersect(rows[sample(length(rows), 1)] + 0:sample(c(0, 4, 40), 1), rows)
    x <- signals[at, j]
    noise <- rnorm(length(at), sd = 8)
    signals[at, j] <- switch(sample(6, 1), NA, -9999, Inf, x[1], x + 15, x + noise)
  }
  signals
}

# Ascending times with short gaps, long gaps and ties, as numbers, as times or as text.
random_times <- function(n, kind) {
  seconds <- 3600 * cumsum(sample(c(1, 0, 3, 40), n, TRUE, c(0.97, 0.01, 0.01, 0.01)))
  times <- .POSIXct(1.7e9 + seconds, "UTC")
  switch(kind, number = seconds, time = times, text = format(times, "%Y-%m-%d %H:%M:%S"))
}

# Tables that have the same first `cut` rows as `d`, and other rows after them.
other_futures <- function(d, cut, signals) {
  later <- (cut + 1):nrow(d)
  changed <- d
  changed[signals] <- with_faults(d[signals], later, 10)
  wild <- d
  wild[later, signals] <- 1000 * d[later, signals]
  if (!is.null(d$grade)) wild$grade[later] <- "new"
  # One word turns a whole column into text.
  worded <- d
  worded[[signals[1]]][cut + 1] <- "Bad Input"
  list(
    removed = d[seq_len(cut), ], thinned = d[-sample(later, length(later) %/% 2), ],
    repeated = d[c(seq_len(nrow(d)), later), ], changed = changed, wild = wild, worded = worded
  )
}

hushed <- function(code) suppressWarnings(suppressMessages(code))

verdicts_of <- function(result, rows) {
  lapply(result[grep("^(vote_|score|variable|episode|shifted|anomaly)", names(result))], `[`, rows)
}

detector_cases <- expand.grid(
  time = c("none", "number", "time", "text"), modes = c("none", "discovered", "named"),
  stringsAsFactors = FALSE
)

# A faulty table `d` for one of those cases, and the `arguments` that describe it.
random_case <- function(case, n, reference_rows) {
  plant <- random_plant(n, case$modes != "none")
  d <- with_faults(plant$signals, seq_len(reference_rows), 1)
  # Three decimals survive the conversion to text.
  d <- round(with_faults(d, (reference_rows + 1):n, 8), 3)
  arguments <- list(varsINPUT = names(d), follow = runif(1) < 0.8)
  if (case$time != "none") {
    d$t <- random_times(n, case$time)
    arguments$time <- "t"
  }
  if (case$modes == "named") {
    d$grade <- plant$grade
    arguments$mode <- "grade"
  }
  list(d = d, arguments = arguments)
}

test_that("later rows change no earlier verdict of predict(), before or after update()", {
  for (seed in seq_len(2 * nrow(detector_cases))) {
    set.seed(seed)
    case <- random_case(detector_cases[1 + seed %% nrow(detector_cases), ], 800, 400)
    detector <- hushed(do.call(anomaly.detector, c(list(case$d[1:400, ]), case$arguments)))
    live <- case$d[401:800, ]
    whole <- hushed(predict(detector, live))
    expect_true(any(whole$anomaly))
    cut <- sample(50:350, 1)
    seen <- seq_len(sample(cut - 1, 1))
    updated <- hushed(update(detector, live[seen, ]))
    futures <- other_futures(live, cut, detector$variables)
    for (name in names(futures)) {
      label <- paste("seed", seed, "with the later rows", name)
      expect_identical(
        verdicts_of(hushed(predict(detector, futures[[name]])), 1:cut), verdicts_of(whole, 1:cut),
        label = label
      )
      unseen <- setdiff(1:cut, seen)
      expect_identical(
        verdicts_of(hushed(predict(updated, futures[[name]][-seen, ])), seq_along(unseen)),
        verdicts_of(whole, unseen),
        label = paste(label, "after update()")
      )
    }
    expect_identical(hushed(update(updated, live[-seen, ])), hushed(update(detector, live)))
  }
})

test_that("with a reference, later rows change no earlier verdict on a whole table", {
  for (seed in seq_len(nrow(detector_cases))) {
    set.seed(seed)
    case <- random_case(detector_cases[seed, ], 700, 400)
    cut <- sample(450:650, 1)
    early_verdicts <- function(d) {
      arguments <- c(list(d, reference = 1:400), case$arguments)
      verdicts_of(hushed(do.call(unsupervised.anomalies.detection.owa, arguments)), 1:cut)
    }
    expected <- early_verdicts(case$d)
    futures <- other_futures(case$d, cut, case$arguments$varsINPUT)
    for (name in names(futures)) {
      label <- paste("seed", seed, "with the later rows", name)
      expect_identical(early_verdicts(futures[[name]]), expected, label = label)
    }
  }
})

test_that("later rows change no earlier fused value, in predict() or update()", {
  for (seed in 1:15) {
    set.seed(seed)
    level <- 20 + 5 * ar1(500, 0.95)
    gauge <- function() round(level + rnorm(500, runif(1), runif(1, 0.05, 0.5)), sample(0:3, 1))
    d <- as.data.frame(replicate(sample(2:5, 1), gauge()))
    d <- round(with_faults(with_faults(d, 1:200, 1), 201:500, 6), 3)
    fusion <- hushed(signals.fuse(d[1:200, ]))
    live <- d[201:500, ]
    whole <- hushed(predict(fusion, live))
    cut <- sample(50:250, 1)
    seen <- seq_len(sample(cut - 1, 1))
    updated <- hushed(update(fusion, live[seen, ]))
    expect_identical(updated$value, whole[seen])
    futures <- other_futures(live, cut, names(d))
    for (name in names(futures)) {
      label <- paste("seed", seed, "with the later rows", name)
      expect_identical(hushed(predict(fusion, futures[[name]]))[1:cut], whole[1:cut], label = label)
      later <- hushed(update(updated, futures[[name]][-seen, ]))$value
      expect_identical(c(updated$value, later)[1:cut], whole[1:cut], label = label)
    }
  }
})
