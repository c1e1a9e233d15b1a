# Algorithm 7 for one signal, written out from Table 1.
cusum_by_hand <- function(y, threshold, most = 0) {
  nu <- threshold * IQR(y) / 2
  run <- function(h) {
    out <- matrix(0, length(y), 3)
    theta <- y[1]
    g <- c(0, 0)
    changes <- 0
    for (t in seq_along(y)) {
      g <- pmax(g + c(1, -1) * (y[t] - theta) - nu, 0)
      theta <- 0.9 * theta + 0.1 * y[t]
      changes <- if (any(g > h)) changes + 1 else 0
      out[t, ] <- c(g, changes > most)
      if (changes > most) {
        g <- c(0, 0)
        changes <- 0
        theta <- y[t]
      }
    }
    out
  }
  h <- threshold * min(apply(run(Inf)[, 1:2], 2, function(g) IQR(g[g > 0])))
  run(if (isTRUE(h > 0)) h else nu)[, 3] == 1
}

test_that("the paper's script runs, with either method", {
  inputs <- c("mpg", "disp", "hp", "drat", "wt", "gear")
  for (method in c("calibrated", "paper")) {
    result <- unsupervised.anomalies.detection.owa(mtcars, inputs, method = method)
    expect_equal(result[inputs], mtcars[inputs], ignore_attr = "class")
    added <- if (method == "calibrated") c("episode", "shifted")
    last <- c("score", "variable", added, "anomaly")
    expect_equal(tail(names(result), length(last)), last)
    expect_lte(sum(result$anomaly), 2)
    expect_draws(result)
  }
})

test_that("the paper's method is Algorithm 7", {
  for (seed in 1:6) {
    d <- signals(300, 3, 0.5, seed)^3
    threshold <- c(1.5, 3)[seed %% 2 + 1]
    result <- detect(d, threshold, "paper", MaxChanges = c(V2 = 2))
    outlier <- rowSums(sapply(d, function(y) {
      abs(y - mean(quantile(y, c(0.25, 0.75)))) > (threshold + 0.5) * IQR(y)
    })) > 0
    change <- rowSums(mapply(cusum_by_hand, d, threshold, c(0, 2, 0))) > 0
    expect_equal(result$vote_change == 1, change)
    expect_equal(result$anomaly, outlier & change)
    expect_equal(result$score, owa(cbind(outlier, change)))
  }
  expect_equal(sum(detect(d, method = "paper", h = 1e9)$vote_change), 0)
})

test_that("clean data is left alone, however many and slow the signals", {
  for (case in list(c(0, 0.005), c(0.9, 0.01), c(0.99, 0.03))) {
    d <- signals(2000, 30, case[1])
    expect_lte(mean(detect(d)$anomaly), case[2])
    expect_lte(mean(detect(d, reference = 1:600)$anomaly), case[2])
  }
  set.seed(1)
  s <- data.frame(v = sin(1:300 / 9) + rnorm(300, sd = 0.05))
  expect_false(any(detect(s)$anomaly))
  s$v[250] <- 30
  expect_equal(which(detect(s)$anomaly), 250)
})

test_that("each kind of fault is found and blamed on its signal", {
  for (phi in c(0, 0.9)) {
    d <- signals(2500, 8, phi)
    d$V1[700] <- d$V1[700] + 10
    d$V2[901:1000] <- d$V2[901:1000] + 8
    d$V3[1201:1400] <- d$V3[1200]
    for (reference in list(NULL, 1:500)) {
      result <- detect(d, reference = reference)
      expect_equal(which(result$anomaly[690:730]), 11)
      expect_gte(mean(result$anomaly[901:1000]), 0.9)
      expect_gte(mean(result$anomaly[1201:1400]), 0.8)
      episodes <- subset(anomaly.episodes(result), peak > 1.3)
      expect_equal(episodes$variables, c("V1", "V2", "V3"))
      expect_equal(episodes$detector[3], "stuck")
      expect_lt(episodes$duration[2], 125)
      expect_lt(mean(result$anomaly[-c(700, 901:1000, 1201:1400)]), 0.015)
    }
  }
  d <- signals(2000, 4)
  d$V4 <- d$V4 + pmax(1:2000 - 1000, 0) / 300
  result <- detect(d, reference = 1:800, follow = FALSE)
  expect_gt(mean(result$anomaly[1600:2000] & result$variable[1600:2000] == "V4"), 0.95)
})

test_that("a lost correlation is found though each signal looks the same", {
  d <- signals(2000, 6, 0.5)
  d$V2[1:1500] <- 0.9 * d$V1[1:1500] + sqrt(0.19) * d$V2[1:1500]
  result <- detect(d, reference = 1:1000)
  expect_gt(mean(result$anomaly[1501:2000]), 0.9)
  expect_lt(mean(result$anomaly[1:1500]), 0.005)
  expect_equal(tail(anomaly.episodes(result)$detector, 1), "relation")
})

test_that("awkward signals give no flood and no NA", {
  d <- signals(1500, 6, 0.8)
  d <- transform(
    d,
    V1 = replace(V1, sample(1500, 300), NA), V2 = round(V2), V3 = V3 > 1.5,
    V4 = pmax(V4, 0), V5 = rep(V5[1:100], each = 15), k = 7, copy = V6, total = V6 + V4,
    skewed = rexp(1500), flag = rep(c(0, 0, 0, 0, 1), 300)
  )
  for (reference in list(NULL, 1:500)) {
    result <- detect(d, reference = reference)
    expect_false(anyNA(result$score))
    expect_lt(mean(result$anomaly), 0.015)
  }
  expect_lt(mean(detect(signals(300, 80), reference = 1:40)$anomaly), 0.03)
  expect_warning(result <- detect(data.frame(a = d$V6, gone = NA)), "ignores `gone`")
  expect_false(any(result$anomaly))
  jumps <- data.frame(k = rep(7:8, each = 50), a = replace(d$V6[1:100], 80, Inf))
  expect_equal(which(detect(jumps, reference = 1:50)$anomaly), c(51, 80))
})

test_that("a signal keeps its name when one of ours clashes with it", {
  d <- setNames(signals(200, 3), c("score", "anomaly", "variable"))
  d$anomaly[50] <- 40
  result <- quietly(detect(tibble::as_tibble(d)))
  expect_s3_class(result, "tbl_df")
  expect_equal(result$anomaly, d$anomaly)
  expect_equal(
    anomaly.episodes(result)[c("start", "variables")], data.frame(start = 50, variables = "anomaly")
  )
})

test_that("scoring in chunks equals scoring at once, through a saved detector of fixed size", {
  sensors <- c("feed", "steam", "temperature", "pressure", "vibration")
  detector <- anomaly.detector(plant[1:800, ], sensors)
  live <- plant[801:3000, ]
  at_once <- predict(detector, live, threads = 2)
  whole <- unsupervised.anomalies.detection.owa(plant, sensors, reference = 1:800)
  expect_identical(at_once$score, whole$score[801:3000])
  size <- object.size(detector)
  scores <- NULL
  for (chunk in split(live, findInterval(1:2200, c(2, 3, 150, 151, 1040)))) {
    scores <- c(scores, predict(detector, rev(chunk))$score)
    detector <- unserialize(serialize(update(detector, chunk), NULL))
  }
  expect_identical(scores, at_once$score)
  expect_equal(object.size(detector), size)
  expect_equal(nrow(predict(detector, live[0, ])), 0)
  expect_output(print(detector), "2,200 rows")
  found <- tapply(whole$anomaly, plant$fault, mean)
  expect_true(found[["none"]] < 0.03 && all(found[-1] > 0.7))
  expect_draws(whole, time = format(plant$time))
  detector$core$position[] <- 0
  expect_error(predict(detector, live), class = "selfx_error_damaged")
})

test_that("bad arguments are named", {
  d <- signals(50, 2)
  expect_error(detect(d, reference = 40:60), "from 1 to 50", class = "selfx_error")
  expect_error(detect(d, reference = 1:3), "at least 10", class = "selfx_error")
  expect_error(detect(d, N = 5), "method = \"paper\"", class = "selfx_error")
  expect_error(detect(d, method = "paper", nu = c(V9 = 1)), "`nu`", class = "selfx_error")
  expect_error(anomaly.episodes(d), "`result`", class = "selfx_error")
})

test_that("a live row without any reading gets a warning", {
  detector <- anomaly.detector(toy(200))
  expect_warning(predict(detector, toy(200)[c(1, NA), ]), "row 2", class = "selfx_warning_missing")
})

test_that("one episode is drawn closely, with the signal that it blames", {
  sensors <- c("feed", "steam", "temperature", "pressure", "vibration")
  result <- unsupervised.anomalies.detection.owa(plant, sensors, reference = 1:800)
  first <- anomaly.episodes(result)[1, ]
  drawn <- autoplot(result, episode = 1)$data
  expect_equal(range(drawn$time), c(first$start - 50, first$end + 50))
  expect_equal(levels(drawn$panel)[1], anomaly.explain(result, 1)$variable[1])
})
