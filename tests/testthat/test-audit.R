dirty <- function() {
  d <- transform(mixer(120), id = 1:120, line = c("north", "south"), kelvin = mixer(120)$y + 273.15)
  d$flow <- replace(paste(d$flow, "kg"), 3:4, c("Bad Input", "ask the night shift"))
  d$temp[5:7] <- -9999
  d$line[9] <- "NORTH"
  d$y[10] <- d$kelvin[10] <- -999
  d
}

test_that("an audit lists each finding as data, and changes nothing", {
  d <- dirty()
  audit <- expect_silent(data.audit(d, y ~ .))
  expect_identical(d, dirty())
  expect_named(audit, c("kind", "column", "rows", "reason", "action"))
  found <- paste(audit$kind, audit$column, vapply(audit$rows, toString, ""), audit$action)
  expect_setequal(found, c(
    "numbers flow  convert", "status flow 3 missing", "text flow 4 missing",
    "spelling line 9 convert", "sentinel temp 5, 6, 7 missing", "sentinel y 10 missing",
    "sentinel kelvin 10 missing", "identifier id  drop", "copy kelvin  drop"
  ))
  cells <- tidy(audit)
  expect_equal(cells$row[cells$column == "temp"], 5:7)
  expect_equal(audit$kind[cells$finding], cells$kind)
  expect_output(print(audit), "sentinel in rows 5, 6 and 7 of `temp`.*-9999")
  expect_draws(audit)
  expect_draws(data.audit(mixer()))
  expect_output(print(audit[c("kind", "action")]), "identifier")
})

test_that("a clean table has no finding and raises nothing, and a dirty one a single message", {
  expect_equal(
    nrow(expect_silent(selfx(y ~ ., mixer(), learners = "ridge", folds = "random"))$audit), 0
  )
  said <- list()
  hear <- function(condition) said <<- c(said, list(condition))
  quietly(withCallingHandlers(selfx(y ~ ., dirty(), effort = "quick"), selfx_finding = hear))
  expect_length(said, 1)
  expect_s3_class(said[[1]], "message")
  expect_match(conditionMessage(said[[1]]), "$audit", fixed = TRUE)
})

test_that("the repaired table gives the model of the dirty one, and keeps its class", {
  d <- dirty()
  audit <- data.audit(d, y ~ .)
  repaired <- quietly(data.repair(d, audit))
  by_hand <- transform(mixer(120), line = c("north", "south"))
  by_hand[3:4, "flow"] <- by_hand[5:7, "temp"] <- by_hand[10, "y"] <- NA
  expect_equal(without_audit(repaired), by_hand)
  expect_equal(fitted(auto(d)), fitted(auto(by_hand)))
  expect_equal(fitted(auto(d, repairs = audit)), fitted(auto(by_hand)))
  expect_s3_class(quietly(data.repair(tibble::as_tibble(d))), "tbl_df")
  expect_identical(without_audit(data.repair(d, within(audit, action <- "keep"))), d)
  expect_equal(quietly(data.repair(d, "none"))$temp, d$temp)
  x <- as.matrix(mixer(30))
  expect_equal(quietly(data.repair(rbind(x, colSums(x)))), x)
})

test_that("each repair can be undone, and all at once", {
  d <- dirty()
  model <- auto(d)
  undone <- function(kinds) {
    audit <- within(model$audit, action[kind %in% kinds] <- "keep")
    suppressWarnings(auto(d, repairs = audit, learners = "lm"))
  }
  expect_equal(c(nobs(model), nobs(undone("sentinel"))), c(119, 120))
  expect_equal(min(model.frame(undone("sentinel"))$temp), -9999)
  expect_equal(levels(model.frame(undone("spelling"))$line), c("north", "south", "NORTH"))
  expect_equal(
    setdiff(undone(c("copy", "identifier"))$features, undone(NULL)$features), c("id", "kelvin")
  )
  none <- auto(d, repairs = "none", learners = "lm")
  expect_equal(coef(none), coef(undone(c("sentinel", "copy", "identifier"))))
  expect_equal(
    as.character(guess(none, transform(d[1, ], conc = -9999), type = "status")), "outside"
  )
})

test_that("an audit is refused for another table, or with an unknown action", {
  d <- dirty()
  audit <- data.audit(d)
  for (other in list(d[-1, ], d[120:1, ])) {
    edits <- list(audit, subset(audit, kind == "status"), transform(audit, action = "missing"))
    for (edited in c(edits, list(list2DF(as.list(audit))))) {
      expect_error(
        quietly(data.repair(other, edited)), "another table", class = "selfx_error_audit"
      )
    }
  }
  expect_error(
    data.repair(d, within(audit, action[1] <- "mend")), "\"mend\"", class = "selfx_error"
  )
  expect_error(auto(d, repairs = within(audit, action <- "flag")), class = "selfx_error_audit")
  expect_error(data.repair(d, "some"), "`repairs`", class = "selfx_error_argument")
  expect_error(auto(d, na = list(tmp = 0)), "`tmp`", class = "selfx_error_column")
  expect_error(auto(d, time = "id", na = list(id = 1)), "`id`", class = "selfx_error_argument")
  expect_error(auto(d, na = list(0)), "`na`", class = "selfx_error_argument")
})

test_that("declared values are missing, as numbers or as text, in training and in new rows", {
  clean <- transform(mixer(), line = c("a", "b"))
  clean[1:10, "temp"] <- clean[11:20, "conc"] <- clean[21:30, "line"] <- NA
  d <- transform(
    clean, temp = replace(temp, 1:10, 7.5), line = replace(line, 21:30, "void"),
    conc = replace(chartr(".", ",", conc), 11:20, c("7,50", "void"))
  )
  expected <- guess(auto(clean), clean)
  for (na in list(c(7.5, "void"), list(temp = 7.5, conc = c("7.5", "void"), line = "void"))) {
    m <- auto(d, na = na)
    expect_equal(m$audit$rows[m$audit$kind == "declared"], list(1:10, 11:20, 21:30))
    expect_equal(guess(m, d), expected)
    expect_equal(guess(auto(d, repairs = m$audit), d), expected)
  }
})

test_that("findings do not depend on the order of the columns", {
  set.seed(1)
  wide <- cbind(dirty(), matrix(rt(120 * 300, 2), 120))
  wide$dose <- replace(runif(120, 0, 20), 1:8 * 15, 150)
  wide$conc[50] <- 100 * wide$conc[50]
  sorted <- function(audit) sort(do.call(paste, audit))
  expected <- sorted(data.audit(wide, y ~ .))
  for (k in 1:5) expect_equal(sorted(data.audit(wide[sample(ncol(wide))], y ~ .)), expected)
})

test_that("a model's audit quotes no stray text, and nothing of a column that it does not use", {
  d <- transform(dirty(), id = 987001:987120)
  expect_match(toString(data.audit(d, y ~ .)$reason), "night shift.*987001")
  for (model in list(auto(d), auto(transform(d, z = conc + pump), cbind(y, z) ~ . - conc))) {
    expect_false(any(grepl("night shift|987001|987120", c(model$audit$reason, model$steps))))
    expect_length(grepRaw("night shift", serialize(model, NULL)), 0)
  }
  expect_output(print(summary(auto(d))), "The audit.*sentinel +temp +5, 6 and 7 +missing")
})

test_that("a column that cannot be read is a finding of the audit, and an error of a fit", {
  d <- transform(mixer(), flow = paste(flow, c("kg", "t")))
  expect_equal(actions(d), "unreadable keep")
  expect_error(auto(d, repairs = data.audit(d)), "several units", class = "selfx_error_text")
})

test_that("every entry point reads the same text and the same codes", {
  set.seed(1)
  level <- 50 + ar1(200, 0.9)
  clean <- round(data.frame(t = 1:200, a = level + rnorm(200, sd = 0.1), b = level), 2)
  clean$a[c(20, 90, 150)] <- clean$b[60] <- NA
  d <- transform(clean, a = replace(chartr(".", ",", a), c(20, 90, 150), "-200"))
  d$b[60] <- 1
  signals <- c("a", "b")
  expect_equal(quietly(signals.fuse(d, signals, na = 1))$value, signals.fuse(clean, signals)$value)
  expect_equal(quietly(signals.peaks(d$a)), signals.peaks(clean$a))
  treat <- function(...) without_audit(quietly(outliers.missing.treatment(...)))
  expect_equal(treat(d, na = list(b = 1)), treat(clean))
  detector <- quietly(anomaly.detector(d, signals, na = 1))
  expect_equal(tidy(detector), tidy(anomaly.detector(clean, signals)))
  expect_setequal(detector$audit$kind, c("numbers", "declared", "sentinel"))
  # Under watch the code is a fault, and only the declared value is a gap.
  expect_equal(predict(detector, d)$anomaly[c(20, 60)], c(TRUE, FALSE))

  long <- data.frame(t = d$t, tag = rep(signals, each = 200), value = c(d$a, d$b))
  aligned <- list(
    quietly(signals.align(d, "t", na = list(b = 1))),
    quietly(signals.align(long, "t", tag = "tag", value = "value", na = list(b = 1)))
  )
  for (rows in aligned) expect_equal(rows[signals], clean[signals])
  audit <- attr(aligned[[2]], "audit")
  expect_equal(audit$rows, list(260L, c(20L, 90L, 150L)))
  kept <- within(audit, action[kind == "sentinel"] <- "keep")
  undone <- quietly(signals.align(long, "t", tag = "tag", value = "value", repairs = kept))
  expect_equal(c(undone$a[20], undone$b[60]), c(-200, NA))
})

test_that("a sentinel among laboratory samples is not averaged with its neighbour", {
  lab <- data.frame(t = c(2, 2.1, 5:14), y = c(98, -9999, 90 + 1:10))
  align <- function(...) quietly(signals.align(data.frame(t = 1:20, a = 1:20), "t", lab = lab, ...))
  expect_equal(align()$y[2], 98)
  audit <- attr(align(), "audit")
  expect_equal(audit$table, "lab")
  expect_equal(align(repairs = within(audit, action <- "keep"))$y[2], mean(c(98, -9999)))
})

test_that("a detector's excursions are findings, and can be kept", {
  d <- transform(mixer(400), temp = replace(temp + 300, 100:104, 20))
  detector <- quietly(anomaly.detector(d, c("temp", "conc")))
  expect_equal(detector$audit$rows[detector$audit$kind == "excursion"], list(100:104))
  upper <- function(...) tidy(quietly(anomaly.detector(d, c("temp", "conc"), ...)))$upper[1]
  expect_equal(upper(repairs = detector$audit), upper(), tolerance = 1e-3)
  expect_equal(upper(repairs = within(detector$audit, action <- "keep")), upper(repairs = "none"))
  expect_gt(upper(repairs = "none"), upper() + 10)
})

test_that("a spelling of NA is a gap under watch, and a failure is alarmed", {
  d <- round(toy(300), 2)
  detector <- anomaly.detector(d[1:200, ])
  live <- function(text) predict(detector, transform(d[201:300, ], c = replace(c, 50, text)))
  expect_equal(live("?")$score, live(NA)$score)
  expect_true(live("I/O Timeout")$anomaly[50])
})

test_that("a factor holds labels, and comes back with its own levels", {
  set.seed(1)
  codes <- factor(rep(sample(0:24), 8))
  d <- data.frame(a = rep(1:25, 8) + rnorm(200, sd = 0.1), y = codes)
  expect_identical(levels(predict(auto(d), d)), levels(codes))
  d$y <- factor(c("good ", "Scrap", "N/A")[1 + d$a %/% 9], c("Scrap", "unused", "good ", "N/A"))
  m <- auto(d)
  expect_identical(levels(predict(m, d)), levels(d$y))
  expect_gt(mean(predict(m, d) == d$y), 0.95)
  expect_s3_class(model.frame(auto(transform(toy(200), tool = codes)))$tool, "factor")
})

test_that("bands and codes beside words are labels", {
  bands <- list(c("< 100", "100 to 500", "> 500"), c("1", "2", "> 2"))
  for (labels in c(bands, list(c("101", "205", "None")))) {
    d <- transform(toy(90), g = labels)
    expect_equal(prepare(d)$design$inputs[[4]]$levels, labels)
  }
  expect_equal(column_kind(rep(c("0", "1", "?"), 30)), "numeric text")
})

test_that("a class that is not available is a gap, in new rows too", {
  d <- transform(toy(200), y = ifelse(y > 0, "good", "bad"))
  new <- transform(toy(200, seed = 2), y = ifelse(y > 0, "good", "bad"))
  new$y[1:40] <- "N/A"
  health <- model.health(auto(d), new)
  expect_equal(health$status, "ok")
  expect_equal(health$error$rows, 160)
})

test_that("a sweep is an input, and a row number is told by its name or a sorted target", {
  d <- transform(toy(101), load = 0:100, octane_number = sample(500, 101))
  expect_equal(actions(d), character())
  expect_equal(actions(transform(d, RunNo = sample(101))), "identifier drop")
  expect_equal(actions(transform(d, y = 3 * load + c / 10)), character())
  expect_equal(actions(transform(d[order(d$y), ], load = 0:100)), "identifier keep")
  expect_equal(actions(transform(toy(25), cetane_number = sample(30:60, 25))), character())
})

test_that("a formula without an intercept is refused", {
  for (formula in c(y ~ a - 1, y ~ 0 + .)) {
    expect_error(auto(toy(), formula), "intercept", class = "selfx_error_formula")
  }
})

test_that("a given format and zone hold for new rows too", {
  withr::local_timezone("UTC")
  d <- transform(series(400), t = as.POSIXct("2024-01-02", "Asia/Tokyo") + 3600 * 1:400)
  text <- transform(d, t = format(t, "%d/%m/%Y %H:%M"))
  m <- auto(text, time = "t", lags = 3, format = "%d/%m/%Y %H:%M", tz = "Asia/Tokyo")
  expect_equal(predict(m, text[1:9, ]), predict(auto(d, time = "t", lags = 3), d[1:9, ]))
  expect_equal(model.health(m, text)$status, model.health(m, d)$status)
  detector <- anomaly.detector(
    text[1:300, ], time = "t", format = "%d/%m/%Y %H:%M", tz = "Asia/Tokyo"
  )
  expect_equal(predict(detector, text[301:400, ]), predict(detector, d[301:400, ]))
  expect_error(auto(text, format = "%d"), "`time`", class = "selfx_error_argument")
})

test_that("a duration and a few grades are no timestamps, and ids are no input under any audit", {
  d <- transform(toy(90), residence_time = rnorm(90, 43200, 900), npk = c("10-10-10", "20-20-20"))
  expect_equal(actions(d), character())
  d$tag <- paste0("S", 1:90)
  expect_false("tag" %in% auto(d, repairs = data.audit(d), learners = "lm")$features)
})

test_that("an audit that knew no target does not let a copy of the target in", {
  d <- transform(trees, twin = Volume * 28.3, Girth = replace(Girth, 5, -9999))
  audit <- data.audit(d)
  audit$action <- "keep"
  model <- suppressWarnings(quietly(selfx(Volume ~ ., d, repairs = audit, learners = "lm")))
  expect_false("twin" %in% model$columns)
  expect_equal(model$audit$action[model$audit$kind == "sentinel"], "keep")
})
