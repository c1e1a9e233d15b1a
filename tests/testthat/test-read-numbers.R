read <- function(...) read_number_text(c(...), "v")$values

test_that("currencies, units, limits and negatives are read in their usual spellings", {
  expect_equal(read("$1,200.50", "($5.25)", "-$3.10", "$-4.00"), c(1200.5, -5.25, -3.1, -4))
  expect_equal(read("12,5 \u20ac", "\u20ac 3,25", "100,- \u20ac"), c(12.5, 3.25, 100))
  expect_equal(read("12.5 \u00b0C", "13 deg C", "(2.5) degC"), c(12.5, 13, -2.5))
  expect_equal(read("5.2-", "\uff13.1", "\u20133"), c(-5.2, 3.1, -3))
  expect_equal(read("<0.01", "0.5", "\u2264 0.02", ">2360", "n.d."), c(0.01, 0.5, 0.02, 2360, NA))
  expect_equal(read("1500 1/min", "1 600 1/min"), c(1500, 1600))
  expect_equal(read("12.1 m\u00b3/h", "13.2 m3/h", "14"), c(12.1, 13.2, 14))
  expect_equal(tail(read(1:30 / 4, "Error 5", "3 samples lost"), 3), c(7.5, NA, NA))
})

test_that("mixed units and doubtful marks are refused, never half read", {
  mixed <- list(
    c("1.2k", "950"), c("1.2 t", "950 kg"), c("45%", "0.47"), c("5 mW", "5 MW"),
    c(paste0(1:9, ",23,456"), 1:30)
  )
  for (x in mixed) expect_error(read(x), "`v`", class = "selfx_error_text")
  d <- mixer()
  dotted <- formatC(d$flow, big.mark = ".", decimal.mark = ",", format = "d")
  for (spelled in list(dotted, as.numeric(dotted))) {
    expect_warning(prepare(transform(d, flow = spelled)), "`flow`.*thousands")
  }
  # Decimal commas in another column settle it.
  expect_read_as(transform(d, flow = dotted, temp = chartr(".", ",", temp)), d)
})

test_that("labels that hold numbers stay labels", {
  labels <- list(
    paste0("B", 1:50), paste("Line", 1:3), paste0("TI-", 100:140, ".PV"), paste0("S", 1:30, ".1"),
    paste0(1:30, c("A", "B")), c("1st shift", "2nd shift"), rep(c("304", "316", "316L"), 9),
    rep(c("5 kg", "500 g"), 5), paste("Lot", 1001:1040), c("10-20", "20-30"),
    rep(c(1:3, 1:3, "A", "B"), 5)
  )
  for (x in labels) expect_equal(column_kind(x), "category", label = x[1])
})

test_that("a unit that training did not name must fit its values", {
  m <- auto(mixer())
  row <- mixer(1)
  expect_equal(predict(m, transform(row, flow = paste(flow, "kg"))), predict(m, row))
  expect_error(predict(m, transform(row, flow = "2.3 t")), "`flow`", class = "selfx_error_type")
})

test_that("new data in another unit is converted, by every saved object", {
  skip_if_not_installed("units")
  d <- mixer(60)
  in_kg <- transform(d, flow = units::set_units(flow, "kg"))
  in_t <- transform(d, flow = units::set_units(flow / 1000, "t"))
  objects <- list(
    auto(in_kg), fit(in_kg, runOPC = only_lm), normalization.owa(in_kg),
    clustering.owa(in_kg, k = 2), equation.discovery(in_kg, "flow", "y", effort = "quick")
  )
  for (object in objects) expect_equal(predict(object, in_t), predict(object, in_kg))
  detector <- anomaly.detector(in_kg)
  expect_equal(predict(detector, in_t)$score, predict(detector, in_kg)$score)
  in_m <- transform(d, flow = units::set_units(flow, "m"))
  expect_error(predict(objects[[1]], in_m), "`flow` held values in kg", class = "selfx_error_type")
})

test_that("durations count in the unit that they had in training", {
  withr::local_timezone("UTC")
  skip_if_not_installed("lubridate")
  d <- mixer(60)
  hours <- transform(d, flow = as.difftime(flow, units = "hours"))
  hours$y <- as.difftime(d$y, units = "days")
  m <- auto(hours)
  expected <- predict(auto(d), d)
  spans <- list(
    as.difftime(60 * d$flow, units = "mins"), lubridate::hours(d$flow), lubridate::dhours(d$flow)
  )
  for (span in spans) expect_equal(predict(m, replace(d, "flow", list(span))), expected)
})

test_that("haven's declared-missing values are gaps, and its codes are labels", {
  skip_if_not_installed("haven")
  d <- transform(mixer(), line = c("north", "east", "west"))
  coded <- d
  coded$temp <- haven::labelled_spss(
    replace(d$temp, 1:2, c(7.777, 12.001)), na_values = 7.777, na_range = c(12.0005, 12.002)
  )
  coded$line <- haven::labelled(rep(c(1, 2, 3), 50), c(north = 1, east = 2, west = 3))
  d$temp[1:2] <- NA
  expect_read_as(coded, d)
  m <- auto(coded)
  expect_equal(predict(m, transform(d, line = 1:3)), predict(m, d))
})

test_that("new numbers in a doubtful spelling are not half read", {
  d <- mixer()
  m <- auto(transform(d, conc = paste0(100 * conc, "%")))
  row <- transform(d[1, ], conc = 12)
  expect_error(predict(m, transform(row, flow = "1.250")), "`flow`.*thousands")
  expect_warning(predict(m, d), "`conc` was in percent", class = "selfx_warning_unit")
  expect_equal(read("5.2 \u00b1 0.1", "6.1 +/- 0.2"), c(5.2, 6.1))
})
