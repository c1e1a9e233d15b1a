plant_rows <- function(n, seed) {
  set.seed(seed)
  d <- data.frame(
    a = rnorm(n, 50, 3), b = rexp(n), n = sample(1:4, n, TRUE),
    kind = sample(c("red", "Green", "blue"), n, TRUE), lot = sample(LETTERS[1:12], n, TRUE)
  )
  effect <- (d$a - 50) / 2 + sin(d$a / 2) + log(d$b + 0.1) + (d$kind == "red") +
    match(d$lot, LETTERS) %% 3
  transform(d, y = effect + rnorm(n, sd = 0.05 + 0.1 * d$n^2 / 4))
}
train <- plant_rows(400, 1)
train$a[1:30] <- NA
train$b[31:33] <- c(-9999, -9999, 60)
odd <- plant_rows(120, 2)
odd$a[1:12] <- c(NA, -9999, 5000, 70, 1e35, Inf, 5, 99999, 32767, -99.9, 0, -Inf)
odd$b[c(1, 13:18)] <- c(NA, -9999, 8, 15, 30, 80, 0)
odd$kind[19:24] <- c(NA, "pink", "RED", " blue", "green", "")
odd$lot[c(19, 25, 26)] <- c("Z", NA, "a")
odd[27, ] <- NA
odd <- rbind(odd, train[40:60, ])
graded <- function(d) {
  d$y <- cut(d$y, c(-Inf, 0, 1.5, 99, Inf), c("low", "off spec", "0", "unused"))
  d
}

learners_for <- function(kind) {
  entries <- catalogue()$entries
  setNames(nm = entries$learner[entries[[kind]] & entries$switch != "baseline"])
}

test_that("every learner of numbers is exported, with gaps, sentinels and unseen labels", {
  alone <- function(learner) auto(plant_rows(150, 1), y ~ I(a - 50) + b + kind, learners = learner)
  models <- lapply(learners_for("takes_numbers"), alone)
  expect_equal(names(models)[pluck(models, "learner", "") == "mean"], character())
  expect_exports(models, odd)
})

test_that("every learner of classes is exported, and so are blends and the mean", {
  alone <- function(learner) suppressWarnings(auto(graded(train[1:150, ]), learners = learner))
  models <- c(lapply(learners_for("takes_classes"), alone), list(
    classes = auto(graded(train), effort = "normal"), numbers = auto(train, effort = "normal"),
    mean = suppressWarnings(auto(transform(train, y = rnorm(400)))),
    paper = fit(plant_rows(60, 3), c("a", "b"), runOPC = list(runNN = TRUE)),
    skewed = auto(transform(train, y = exp(y / 3))), one = auto(train, y ~ a)
  ))
  scored <- expect_exports(models, odd)
  expect_setequal(scored[[1]]$selfx_status, c("none", "outside", "filled", "ok"))
  expect_exports(models[c("numbers", "numbers")], list(odd[0, ], odd[50, ]))
})

test_that("members with the Huber loss are exported with their correction", {
  d <- plant_rows(400, 1)
  d$y <- d$y + 20 * (runif(400) < 0.05) * d$b
  learners <- list(blend = NULL, gbm = "gbm", nets = "nets", dense = "dense")
  models <- lapply(learners, function(learners) auto(d, learners = learners))
  is_corrected <- function(member) !is.null(member$pipeline$correction)
  for (model in models) expect_true(any(vapply(model$members, is_corrected, TRUE)))
  expect_exports(models, odd)
})

test_that("trees agree on and next to every split", {
  d <- plant_rows(150, 1)[c("a", "b", "y")]
  models <- lapply(c(gbm = "gbm", rf = "rf_default"), function(own) auto(d, learners = own))
  on_splits <- function(model) {
    trees <- model$members[[1]]$pipeline$state
    cuts <- head(unique(trees$value[trees$input == 1]), 1000)
    data.frame(a = c(cuts, cuts * (1 + 2^-52), cuts * (1 - 2^-53)), b = 1)
  }
  expect_gt(nrow(on_splits(models$gbm)), 30)
  expect_exports(models, lapply(models, on_splits))
})

test_that("the terms of formulas are exported", {
  k <- 2
  formulas <- c(
    y ~ log(b) + I(a^2) + sqrt(b) + a:b + I(b^k / (1 + a)) + log10(b) + pmin(a, 52) + tan(a / 100),
    y ~ poly(b, 3) + scale(a) + poly(n, 2, raw = TRUE) + I(a - mean(a)) + I(n %% 2) + exp(-b),
    y ~ splines::ns(b, 4) + splines::bs(a, df = 5),
    y ~ factor(n) + cut(b, c(0, 0.5, 1, Inf)) + I(a > 50 & b < 1) + ifelse(is.na(a), 0, a) + lot,
    y ~ kind * b + kind:lot + factor(n):b + I(lot %in% c("A", "D")) + ifelse(a > 50, "high", "low")
  )
  models <- lapply(setNames(formulas, 1:5), auto, d = plant_rows(400, 1), learners = "ridge")
  expect_false("mean" %in% pluck(models, "learner", ""))
  # Far out, a spline has digits to lose.
  expect_exports(
    models, transform(odd, n = replace(n, 30:32, c(NA, 9, 2.5)), a = replace(a, c(6, 10, 12), 30))
  )
  own <- sqrt <- function(x) x + 1
  for (formula in c(y ~ own(a), y ~ sqrt(a), y ~ gamma(n) + a, y ~ a + nchar(kind))) {
    expect_error(
      model.export(auto(train, formula, learners = "ridge"), tempfile()),
      "the term `(own|sqrt|gamma|nchar).*Make it a column", class = "selfx_error"
    )
  }
})

test_that("spectra, several targets, a borrowed model and flagged values are exported", {
  set.seed(1)
  shares <- proportions(matrix(runif(240, 0.5, 1.5), 80), 1)
  bands <- outer(c(15, 30, 45), 1:60, function(centre, at) exp(-((at - centre) / 7)^2))
  x <- (shares %*% bands) * rlnorm(80, 0, 0.3) + rnorm(80, sd = 0.2) + rnorm(4800, sd = 1e-3)
  spectra <- data.frame(x, y = 100 * shares[, 1] + rnorm(80, sd = 0.2))
  two <- transform(friedman(500, 5, 0.5), z = replace(y / 2 + rnorm(500, sd = 0.2), -(1:25), NA))
  stopped <- transform(toy(300), a = a + 20, b = b + 5, y = y + 60)
  stopped$a[100:130] <- 0
  stopped$y[100:130] <- stopped$y[100:130] + 5
  models <- list(spectra = auto(spectra), two = auto(two, cbind(y, z) ~ .), stopped = auto(stopped))
  expect_match(models$spectra$steps, "spectrum", all = FALSE)
  expect_true("equals" %in% models$stopped$design$features$kind)
  expect_false(is.null(models$two$models$z$members[[1]]$method$base_model))
  spectra[1:5, c(1, 10, 20:21, 30:32, 40:44)] <- NA
  expect_exports(models, list(spectra, transform(two, x1 = replace(x1, 1, NA)), stopped))
})

test_that("lags, windows, the calendar, a late laboratory and lines are exported", {
  set.seed(1)
  n <- 900
  d <- data.frame(
    t = as.POSIXct("2024-03-10", "Europe/Berlin") + 3600 * seq_len(n), u = round(rnorm(n), 1),
    line = rep(c("east", "west"), each = n / 2)
  )
  window <- embed(c(rep(0, 5), d$u), 6)
  daily <- cos(2 * pi * as.POSIXlt(d$t)$hour / 24)
  drift <- 1.5 * ar1(n, 0.98)
  d$y <- window[, 3] + 2 * apply(window, 1, var) + 2 * daily + drift + rnorm(n, sd = 0.05)
  sparse <- transform(d, y = replace(y, seq_len(n) %% 3 > 0, NA))
  series <- function(d, ...) auto(d, y ~ u, time = "t", lags = 5, ...)
  lines <- series(d, group = "line")
  lines$line_offsets <- c(west = 1.5)
  models <- list(
    dense = series(d, delay = 1), sparse = series(sparse, delay = 2), lines = sealed(lines),
    trees = series(transform(d, y = y - drift), learners = c("extra_trees", "gbm")),
    classes = series(transform(d, y = ifelse(y > median(y), "up", "down")), delay = 1)
  )
  kinds <- unlist(lapply(models, function(model) model$design$features$kind))
  expect_true(all(c("lag", "known", "variance", "cosine") %in% kinds))
  gappy <- function(d) {
    transform(d, u = replace(u, c(20, 50:53, 100:120), NA), y = replace(y, c(200:280, 600:900), NA))
  }
  tables <- lapply(
    list(d, sparse, d, d, transform(d, y = ifelse(y > median(y), "up", "down"))), gappy
  )
  # A held value and a wild one
  tables[[1]]$y[c(400:430, 500)] <- c(rep(d$y[400], 31), 70 * sd(d$y))
  tables[[2]]$y[400:500] <- 0 * sparse$y[400:500] + 1
  scored <- expect_exports(models, tables)
  expect_true(all(c("none", "stale", "filled", "ok") %in% scored[[1]]$selfx_status))
})

test_that("models of format 1 are exported", {
  old <- readRDS(test_path("fixtures", "saved-1.rds"))
  expect_exports(old$objects[c("learners", "selfx", "sensor")], old$data)
})

test_that("names stay exact, and the metadata describe the model", {
  d <- setNames(toy(), c("status", "fit", "Temp (\u00b0C) {x}", "y"))
  d$status <- paste(d$status, "kg")
  model <- auto(d, learners = "lm")
  metadata <- expect_exports(model, setNames(toy(), names(d)))[[1]]$metadata
  expect_equal(strsplit(metadata$inputs, "\n")[[1]], names(d)[1:3])
  expect_equal(metadata$`unit:status`, "kg")
  expect_equal(scan(text = metadata$`range:fit`, quiet = TRUE), range(d$fit))
  expect_equal(as.double(sub("RMSE ", "", metadata$`error:y`)), model$metrics[["RMSE"]])
  expect_equal(metadata$selfx_version, format(packageVersion("selfX")))
})

test_that("a failed export leaves an earlier file as it was", {
  folder <- withr::local_tempdir()
  file <- file.path(folder, "model.onnx")
  writeLines("earlier", file)
  clash <- auto(setNames(toy(), c("selfx_fit", "b", "c", "y")), learners = "lm")
  expect_error(model.export(clash, file), "`selfx_fit`.*Rename", class = "selfx_error")
  expect_equal(readLines(file), "earlier")
  model <- auto(toy(), learners = "lm")
  expect_error(
    model.export(model, file.path(folder, "no", "m.onnx")), "folder", class = "selfx_error"
  )
  expect_equal(expect_invisible(model.export(model, file)), file)
  expect_gt(file.size(file), 1000)
  expect_equal(list.files(folder, all.files = TRUE, no.. = TRUE), "model.onnx")
})

test_that("a held laboratory value is exported as predict() reads it", {
  d <- series(500)
  d$y <- rep((d$y + cumsum(rnorm(500, sd = 0.5)))[seq(1, 500, 5)], each = 5)
  m <- auto(d[1:350, ], y ~ a + b, time = "t", lags = 3, delay = 2)
  expect_true(uses_known(m$design))
  expect_exports(m, transform(d[353:500, ], y = replace(y, c(11, 30:33, 60:75), NA)))
})

exported_bytes <- function(model) {
  file <- withr::local_tempfile(fileext = ".onnx")
  model.export(model, file)
  readBin(file, "raw", file.size(file))
}

test_that("a file says so if a learner is made of training rows, and only then", {
  says_so <- function(bytes) length(grepRaw("training_rows_in", bytes, fixed = TRUE)) > 0
  expect_message(
    bytes <- exported_bytes(auto(plant_rows(100, 1), learners = "gp")), "holds training rows"
  )
  expect_true(says_so(bytes))
  ridge <- auto(plant_rows(100, 1), learners = "ridge")
  expect_silent(bytes <- exported_bytes(ridge))
  expect_false(says_so(bytes))
})

test_that("no prototype of the status is a training row", {
  set.seed(1)
  d <- data.frame(a = rnorm(60), b = rnorm(60), c = rnorm(60))
  d <- d[c(1:60, 1:20), ]
  d$y <- d$a + d$b + d$c + rnorm(80, sd = 0.1)
  cloud <- auto(d, learners = "ridge")$support$cloud
  standard <- t((t(d[1:3]) - cloud$scales[1, ]) * cloud$scales[2, ])
  whitened <- t(t(standard %*% cloud$loadings) / cloud$spreads[1:3])
  # The rows have unit variance there, which shows that these are the prototypes' coordinates.
  expect_equal(unname(apply(whitened, 2, sd)), rep(1, 3), tolerance = 0.15)
  prototypes <- cloud$prototypes[, 1:3]
  expect_lte(nrow(prototypes), 60 / 3)
  distances <- as.matrix(dist(rbind(prototypes, whitened)))
  expect_gt(min(distances[seq_len(nrow(prototypes)), -seq_len(nrow(prototypes))]), 0.01)
})
