features_of <- function(model, rows) {
  design <- model$design
  derived <- design_matrix(design, read_new_rows(design, rows), 1)
  `colnames<-`(derived$x[order(derived$rows), , drop = FALSE], design$features$name)
}

test_that("an end quality's features are the statistics of the batch so far", {
  rows <- withr::with_seed(2, made_batches("a", 48))[1:32, ]
  made <- features_of(quality_model(), rows)[32, ]
  heat <- rows$heat
  slope <- cov(heat, 1:32) * 31 / 32 / (var(1:32) * 31 / 32 + 1)
  expected <- c(
    `heat batch mean` = mean(heat), `heat part 2 of 2` = mean(heat[17:32]),
    `heat part 3 of 8` = mean(heat[9:12]), `heat first` = heat[1], `heat last` = heat[32],
    `heat lowest` = min(heat), `heat highest` = max(heat), `heat total` = sum(heat),
    `heat deviation` = sd(heat) * sqrt(31 / 32), `heat trend` = 32 * slope, raw = rows$raw[1],
    `time at step = react` = 32, `time since the start` = 31
  )
  expect_equal(made[names(expected)], expected, tolerance = 1e-7)
})

test_that("a gap lies on a straight line once it has ended, and until then the reading holds", {
  rows <- withr::with_seed(2, made_batches("a", 48))
  gappy <- replace(rows, "heat", list(replace(rows$heat, 11:13, NA)))
  means <- features_of(quality_model(), gappy)[, "heat batch mean"]
  expect_equal(means[13], mean(rows$heat[c(1:10, 10, 10, 10)]))
  expect_equal(means[20], mean(approx(1:48, gappy$heat, 1:20)$y))
  expect_equal(
    features_of(quality_model(), rows[-(11:13), ])[17, "heat batch mean"], means[20],
    ignore_attr = TRUE
  )
})

test_that("a smoothed input is the mean with exponential weights", {
  rows <- withr::with_seed(2, engines(1))[1:40, ]
  features <- life_model()$design$features
  k <- which(features$kind == "smooth" & startsWith(features$name, "wear"))[1]
  weights <- ((features$size[k] - 1) / (features$size[k] + 1))^(39:0)
  expect_equal(
    features_of(life_model(), rows)[[40, k]], weighted.mean(rows$wear, weights), tolerance = 1e-5
  )
})

test_that("a row's results depend only on the earlier rows of its own batch", {
  for (case in batch_cases()) {
    rows <- case$rows
    whole <- results_of(case$model, rows)
    for (last in sample(nrow(rows), 4)) {
      earlier <- seq_len(last)
      expect_identical(results_of(case$model, rows[earlier, ]), whole[earlier, , drop = FALSE])
    }
    own <- which(rows$batch == "y")
    expect_identical(results_of(case$model, rows[own, ]), whole[own, ])
    mixed <- if (case$is_timed) {
      sample(nrow(rows))
    } else {
      order(ave(seq_along(rows$batch), paste(rows$batch), FUN = seq_along))
    }
    expect_identical(results_of(case$model, rows[mixed, ]), whole[mixed, ])
  }
})

test_that("the exported file of a model of batches agrees with predict()", {
  models <- lapply(batch_cases(), `[[`, "model")
  tables <- lapply(batch_cases(), function(case) {
    if (case$is_timed) case$rows[sample(nrow(case$rows)), ] else case$rows
  })
  expect_exports(models, tables)
  expect_exports(models[1:4], lapply(1:4, function(k) head(tables[[k]], k %% 2)))
})

test_that("a row without a batch has no prediction, and a dead sensor widens the interval", {
  rows <- withr::with_seed(3, made_batches("a", 45))
  width <- function(rows) diff(guess(quality_model(), rows, interval = "prediction")[45, 2:3])
  dead <- replace(rows, "heat", list(replace(rows$heat, 15:45, NA)))
  expect_gt(width(dead), 3 * width(rows))
  expect_equal(as.character(predict(quality_model(), dead, type = "status")[45]), "filled")
  rows$batch[5] <- ""
  expect_equal(which(is.na(guess(quality_model(), rows))), 5)
})

test_that("a unit that lacks a few early rows keeps its age, and one that lacks many gets NA", {
  rows <- withr::with_seed(2, engines(1))
  expect_equal(features_of(life_model(), rows[3:5, ])[, "time since the start"], 2:4)
  expect_warning(late <- predict(life_model(), rows[50:52, ]), "lacks its start")
  expect_equal(late, rep(NA_real_, 3))
})

test_that("two batches of one name are told apart by a long pause, and are otherwise an error", {
  case <- batch_cases()[[2]]
  first <- case$rows[which(case$rows$batch == "y"), ]
  later <- transform(first, t = t + 86400 * 30)
  expect_equal(guess(case$model, rbind(first, later)), rep(guess(case$model, first), 2))
  twice <- withr::with_seed(1, made_batches(c("a", "a")))
  expect_error(
    predict(quality_model(), twice), "two batches of one name", class = "selfx_error_batch"
  )
})
