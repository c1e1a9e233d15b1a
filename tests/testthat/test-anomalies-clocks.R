stamped <- function(n, seed = 1) {
  set.seed(seed)
  shared <- ar1(n, 0.7)
  data.frame(
    t = .POSIXct(1.7e9 + 60 * seq_len(n), "UTC"), feed = 50 + shared + rnorm(n, sd = 0.3),
    level = 20 + shared + rnorm(n, sd = 0.3), temp = 180 + ar1(n, 0.5)
  )
}

live <- function(detector, d, size = 1) {
  results <- lapply(split(d, ceiling(seq_len(nrow(d)) / size)), function(chunk) {
    on.exit(detector <<- update(detector, chunk))
    as.data.frame(suppressMessages(predict(detector, chunk)))[c("score", "episode")]
  })
  `row.names<-`(do.call(rbind, results), NULL)
}

test_that("stamps in the future cost only their own rows", {
  d <- stamped(560)
  d$temp[505:560] <- d$temp[505:560] + 1:56 / 5
  detector <- anomaly.detector(d[1:500, ], time = "t")
  for (strays in list(20, 20:22)) {
    new <- d[501:560, ]
    new$t[strays] <- new$t[strays] + 86400 * 3650 * seq_along(strays)
    for (size in c(1, 7)) {
      expect_identical(
        live(detector, new, size)$score[-strays], predict(detector, new[-strays, ])$score
      )
    }
  }
  new <- d[501:560, ]
  new$t[11:40] <- new$t[11:40] + 86400 * 365
  expect_false(anyNA(live(detector, new)$episode[45:60]))
})

test_that("a stamp in the future of the reference blinds nothing", {
  d <- stamped(600)
  d$t[200] <- d$t[200] + 86400 * 3650
  detector <- quietly(anomaly.detector(d[1:500, ], time = "t"))
  expect_equal(detector$audit$rows, list(200L))
  expect_silent(predict(detector, d[501:600, ]))
})

test_that("a true outage gives the same in chunks as in one pass", {
  d <- stamped(900)[-(531:800), ]
  detector <- anomaly.detector(d[1:500, ], time = "t")
  expect_identical(live(detector, d[501:630, ])$score, predict(detector, d[501:630, ])$score)
})

test_that("rows that come more slowly hide no stuck sensor, and raise no alarm of their own", {
  d <- stamped(4000)
  detector <- anomaly.detector(d[1:500, ], time = "t")
  slow <- d[seq(600, 4000, 20), ]
  expect_lt(mean(predict(detector, slow)$anomaly), 0.02)
  result <- predict(detector, transform(slow, temp = temp[1]))
  expect_gt(mean(result$anomaly), 0.85)
  expect_equal(nrow(anomaly.episodes(result)), 1)
})

test_that("each line side by side is monitored as it would be alone", {
  lines <- list(A = stamped(800), B = transform(stamped(800, 2), feed = feed + 20))
  lines$A$temp[601:700] <- lines$A$temp[600]
  lines$B$level[651:660] <- 30
  d <- do.call(rbind, unname(Map(cbind, lines, line = names(lines))))
  d <- d[order(d$t), ]
  detector <- anomaly.detector(d[1:1000, ], time = "t", mode = "line")
  new <- d[1001:1600, ]
  result <- predict(detector, new)
  for (line in names(lines)) {
    alone <- anomaly.detector(lines[[line]][1:500, ], time = "t")
    expect_equal(result$score[new$line == line], predict(alone, lines[[line]][501:800, ])$score)
  }
  expect_equal(
    live(detector, new, 37), as.data.frame(result)[c("score", "episode")], ignore_attr = TRUE
  )
  episodes <- anomaly.episodes(result)
  expect_equal(sub(",.*", "", episodes$variables[episodes$duration > 5]), c("temp", "level"))
  expect_equal(anomaly.explain(result, episodes$episode[episodes$duration > 5][1])$kind[1], "stuck")
  after_a <- update(detector, new[new$line == "A", ])
  expect_equal(
    expect_silent(predict(after_a, new[new$line == "B", ]))$score, result$score[new$line == "B"]
  )
  expect_draws(result)

  third <- cbind(transform(stamped(800, 3), feed = feed - 20)[501:800, ], line = "C")
  expect_warning(expect_gt(mean(predict(detector, third)$anomaly), 0.9), "\"C\"")
  taught <- update(detector, third[1:200, ], normal = TRUE)
  expect_lt(mean(predict(taught, third[201:300, ])$anomaly), 0.05)
  expect_equal(unique(tidy(taught)$mode), c("A", "B", "C"))
})
