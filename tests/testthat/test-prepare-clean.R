test_that("a clean table comes back identical, in silence", {
  for (d in list(mtcars, as.matrix(mtcars), tibble::as_tibble(iris))) {
    expect_identical(expect_silent(initial.cleandata(d)), d)
  }
})

test_that("empty rows, empty columns and constants go, and are named", {
  d <- data.frame(
    a = c(1, NA, 3), site = c("A", " ", "A"), spare = NA, tag = c("p", "", "q"),
    on = c(TRUE, NA, NA),
    row.names = c("r1", "r2", "r3")
  )
  messages <- capture_messages(clean <- initial.cleandata(d))
  expect_identical(clean, d[-2, c("a", "tag")])
  expect_match(paste(messages, collapse = ""), "1 row \\(2\\).*`spare`.*`site` and `on`")
  expect_s3_class(quietly(initial.cleandata(tibble::as_tibble(d))), "tbl_df")
  expect_error(initial.cleandata(d[1, ]), "nothing would be left", class = "selfx_error")
})

test_that("a repeated name is an error, and numeric text a warning", {
  d <- toy()
  expect_error(
    initial.cleandata(setNames(d, c("a", "a", "c", "y"))), "`a` at positions 1 and 2",
    class = "selfx_error_duplicate"
  )
  d$b[4] <- "Bad Input"
  expect_warning(clean <- initial.cleandata(d), "text in `b`", class = "selfx_warning_text")
  expect_identical(clean, d)
})

test_that("an export with a timestamp, units, accents and empty margins reads as the clean table", {
  d <- setNames(toy(), c("Temp\u00e9rature (\u00b0C)", "flow, m\u00b3/h", "c", "y"))
  stamps <- format(as.POSIXct("2024-03-01", tz = "UTC") + 60 * 1:40)
  lines <- c(
    paste0("time,", paste0("\"", names(d), "\"", collapse = ","), ",,"),
    paste0(do.call(paste, c(list(stamps), lapply(d, format, digits = 17), sep = ",")), ",,"),
    ",,,,,,"
  )
  export <- read.csv(text = lines, check.names = FALSE, encoding = "UTF-8")
  names(export)[2:5] <- names(d)
  same <- function(f, part) {
    results <- lapply(list(export, d), function(data) withr::with_seed(1, quietly(f(data))))
    expect_equal(part(results[[1]]), part(results[[2]]), ignore_attr = "row.names")
  }
  same(initial.cleandata, function(result) result[names(d)])
  same(outliers.missing.treatment, function(result) result[names(d)])
  same(test.normality, function(result) result$normal)
  for (f in list(test.correlation, pca.fa.owa, normalization.owa)) same(f, function(r) r$table)
  same(clustering.owa, function(result) result$cluster[1:40])
})

test_that("every procedure reads numbers stored as text, and refuses a wrong separator", {
  clean <- round(toy(), 5)
  d <- transform(clean, a = chartr(".", ",", a))
  result <- function(f, d) {
    found <- withr::with_seed(1, quietly(f(d)))
    if (is.data.frame(found)) without_audit(found) else tidy(found)
  }
  relief <- function(d) relief.owa(d, c("a", "b"), "y")
  for (f in list(
    test.normality, test.correlation, outliers.missing.treatment, pca.fa.owa, relief,
    normalization.owa, clustering.owa
  )) {
    expect_equal(result(f, d), result(f, clean))
    expect_error(f(read.csv(text = "a;b;y\n1;2;3\n4;5;6")), "read.csv2", class = "selfx_error")
    expect_error(f(toy()[0, ]), class = "selfx_error_rows")
  }
})
