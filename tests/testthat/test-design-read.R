test_that("a table in which every column is text gives the clean table's model", {
  d <- round(toy(60), 4)
  expected <- predict(auto(d), d)
  commas <- data.frame(lapply(d, function(v) chartr(".", ",", v)))
  with_units <- rbind(c("bar", "m/s", "kg", "%"), d)
  glued <- transform(d, a = paste0(a, "bar"), b = paste0(b, "m3/h"))
  for (messy in list(commas, with_units, glued)) expect_equal(predict(auto(messy), d), expected)
  expect_equal(fitted(fit(glued)), fitted(fit(d)))
  expect_equal(column_kind(c("1A", "2A", "3A")), "category")
})

test_that("a row of totals is neither learned nor taken for a leak", {
  d <- toy(60) + 10
  totals <- rbind(d, colSums(d))
  m <- auto(totals)
  expect_match(m$steps, "totals in row 61", all = FALSE)
  expect_equal(predict(m, d), predict(auto(d), d))
  expect_error(fit(totals), "Row 61 holds totals", class = "selfx_error_totals")
  d[c(5, 50), ] <- -9999
  expect_false(any("copy" == data.audit(d, y ~ .)$kind))
})

test_that("new rows are read as the training rows were, whatever their reader made of them", {
  d <- toy(80)
  d$on <- rep(c(TRUE, FALSE), 40)
  d$line <- factor(rep(c("01", "02", "10", "11"), each = 20))
  d$grade <- sample(c("A", "F"), 80, replace = TRUE)
  d$y <- d$y + 5 * d$on + 3 * as.integer(d$line) + 4 * (d$grade == "F")
  m <- auto(d)
  new <- d[d$grade == "F", ]
  reread <- transform(new, on = as.character(on), line = as.integer(paste(line)), grade = FALSE)
  expect_equal(predict(m, reread), predict(m, new))
  expect_message(predict(m, transform(new[1:2, ], grade = "Z")), "`grade` \\(2 rows\\)") |>
    expect_warning("new labels in `grade`", class = "selfx_warning_outside")
  expect_error(predict(m, transform(new, a = Sys.Date())), "times", class = "selfx_error_type")
})

test_that("another unit is an error, and a row without any input a warning", {
  d <- transform(toy(60), a = paste(round(a, 3), "bar"))
  m <- auto(d, y ~ a + b)
  expect_error(predict(m, data.frame(a = "14.5 psi", b = 1)), "psi", class = "selfx_error_type")
  dead <- data.frame(a = c("1 bar", "I/O Timeout"), b = NA)
  expect_warning(predict(m, dead), "no number in `a`.*row 2", class = "selfx_warning_missing")
})

test_that("year-first times are read in their common spellings", {
  spelled <- c(
    "2024-03-01 14:30", "2024.03.01 14:30", "2024/3/1 2:30:00 PM", "2024-03-01T20:00:00+05:30",
    "2024-03-01 11:30-03"
  )
  expected <- as.POSIXct("2024-03-01 14:30", "UTC")
  expect_equal(parse_times(c(spelled, "Total"), "t"), expected + c(rep(0, 5), NA))
  expect_equal(parse_times("2024-03-01 12:00 AM", "t"), as.POSIXct("2024-03-01", "UTC"))
  expect_error(parse_times(c(spelled, "01/03/2024"), "t"), "Row 6", class = "selfx_error_time")
})

test_that("a copy of the target is left out, but a precise cause stays", {
  d <- toy(100)
  for (copy in list(1.8 * d$y + 32, round(1.8 * d$y, 1), round(d$y), d$y)) {
    expect_false("copy" %in% auto(cbind(d, copy), learners = "lm")$features)
  }
  expect_warning(auto(transform(d, twin = y + rnorm(100, sd = 0.01))), "`. - twin`", fixed = TRUE)
  d$y <- 3 * d$a + rnorm(100, sd = 0.005)
  expect_lt(auto(d)$metrics[["RMSE"]], 0.02)
})

test_that("any value far below zero may be a sentinel, in up to a third of the rows", {
  d <- transform(toy(120), y = y + 20)
  for (code in c(-200, -273.15, -3276.8)) {
    m <- auto(transform(d, y = replace(y, 1:40 * 3, code)), learners = "lm")
    expect_equal(coef(m), coef(lm(y ~ ., d[-(1:40 * 3), ])))
  }
})
