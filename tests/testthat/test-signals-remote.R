# tools/test-conda.sh runs these with DuckDB and Arrow.

history <- function(minutes = 600) {
  set.seed(1)
  tag <- function(tag, seconds, value) {
    data.frame(t = as.POSIXct("2024-03-30 12:00", "UTC") + seconds, tag, value, quality = 192L)
  }
  every <- 60 * seq_len(minutes)
  d <- rbind(
    tag("flow", every + round(runif(minutes, -5, 5)), rnorm(minutes, 50))[-(200:260), ],
    tag("meter", every, cumsum(runif(minutes, 5, 9)) %% 1000),
    tag("set point", c(0, 500, 530, 9000), c(1, 2, 3, 2))
  )
  d$value[c(70, 400)] <- -9999
  d$quality[c(30, 31, 800)] <- 0L
  d[order(d$t), ]
}

in_database <- function(d, driver, frame = parent.frame()) {
  connection <- DBI::dbConnect(driver)
  withr::defer(DBI::dbDisconnect(connection), frame)
  dplyr::copy_to(connection, d, "history")
}

expect_as_in_memory <- function(remote, d, cells = 600, tag = "tag", value = "value") {
  withr::local_options(selfX.window_cells = cells)
  wanted <- list(
    list(), list(every = "1 hour", summary = c(flow = "mean", meter = "increase")),
    list(
      every = "7 min", summary = "max", from = "2024-03-30 14:00", to = "2024-03-30 20:00",
      tags = "flow"
    )
  )
  for (arguments in wanted) {
    aligned <- function(data) {
      all <- c(list(data, "t", tag = tag, value = value, tz = "UTC"), arguments)
      suppressWarnings(suppressMessages(do.call(signals.align, all)))
    }
    rows <- aligned(remote)
    expected <- aligned(d)
    testthat::expect_setequal(names(rows), names(expected))
    testthat::expect_identical(as.list(rows)[names(expected)], as.list(expected)[names(expected)])
    testthat::expect_setequal(attr(rows, "audit")$reason, attr(expected, "audit")$reason)
  }
}

test_that("a database gives what memory gives, whatever its times and values are stored as", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  d <- history()
  wide <- data.frame(t = as.double(d$t), flow = ifelse(d$tag == "flow", d$value, NA))
  wide$meter <- ifelse(d$tag == "meter", d$value, NA)
  expect_as_in_memory(in_database(wide, RSQLite::SQLite()), wide, tag = NULL, value = NULL)
  unix <- transform(d, t = 1000 * as.double(t))
  expect_as_in_memory(in_database(unix, RSQLite::SQLite()), unix)
  text <- transform(history(3000), t = format(t, "%F %T"), value = replace(format(value), 9, "Bad"))
  expect_as_in_memory(in_database(text, RSQLite::SQLite()), text, 8000)
  expect_as_in_memory(in_database(text, RSQLite::SQLite()), text, 1e6)
})

test_that("dates that do not sort in the engine are refused, with the remedy", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  withr::local_options(selfX.window_cells = 600)
  remote <- in_database(transform(history(), t = format(t, "%d/%m/%Y %T")), RSQLite::SQLite())
  expect_error(
    signals.align(remote, "t", tag = "tag", value = "value"), "`t`.*mutate",
    class = "selfx_error_time"
  )
})

test_that("DuckDB gives what memory gives, and a column's name stays a name", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("duckdb")
  d <- history()
  names(d)[2] <- "tag\"; DROP TABLE history; --"
  expect_as_in_memory(in_database(d, duckdb::duckdb()), d, tag = names(d)[2])
})

test_that("Parquet files give what memory gives, also past the size of a digest", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  for (minutes in c(600, 70000)) {
    d <- history(minutes)
    d$t[5] <- as.POSIXct("2090-01-01", "UTC")
    folder <- withr::local_tempdir()
    arrow::write_dataset(d, folder, max_rows_per_file = minutes / 2)
    expect_as_in_memory(arrow::open_dataset(folder), d, minutes)
  }
})

test_that("windows are read once, and again only if a later one shows something new", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  withr::local_options(selfX.window_cells = 600)
  passes <- function(d) {
    count <- 0
    namespace <- asNamespace("selfX")
    quietly(trace("fold_windows", function() count <<- count + 1, print = FALSE, where = namespace))
    on.exit(quietly(untrace("fold_windows", where = namespace)))
    aligned <- function(data) {
      without_audit(quietly(signals.align(data, "t", 30, "tag", "value", summary = "mean")))
    }
    expect_identical(aligned(in_database(d, RSQLite::SQLite())), aligned(d))
    count
  }
  set.seed(1)
  d <- data.frame(t = rep(1:500, each = 2), tag = c("a", "b"), value = rnorm(1000))
  expect_equal(passes(d), 1)
  expect_equal(passes(within(d, value[900] <- -9999)), 2)
  expect_equal(passes(within(d, tag[900] <- "c")), 2)
})
