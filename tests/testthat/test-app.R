# The app's script and its worker, without a browser. See also test-app-browser.R.

in_worker <- function(steps, view, ...) {
  for (package in app_packages) testthat::skip_if_not_installed(package)
  run_request_of_app(new_request_for("", steps, view, ...), tempdir())
}

# The table in a file with these `lines`, or what is wrong with it.
read_as_app <- function(lines, ..., written_in = "UTF-8", ending = "\n") {
  path <- withr::local_tempfile(fileext = ".csv")
  writeBin(
    iconv(paste0(lines, ending, collapse = ""), "UTF-8", written_in, toRaw = TRUE)[[1]], path
  )
  file <- list(
    role = "raw", path = path, name = "a.csv", is_excel = FALSE, skip = 0, encoding = "UTF-8"
  )
  file <- utils::modifyList(file, list(...))
  cells <- in_worker(list(cells_step(file)), "view_cells")
  cells$error %||% cells$value$fault %||% {
    raw <- run_steps(file_steps(c(file, cells$value["has_commas"])))$results$raw
    `attr<-`(quietly(data.repair(raw, "none")), "audit", NULL)
  }
}

test_that("a file as Windows and spreadsheets save it is the clean table, or names its fault", {
  clean <- stats::setNames(data.frame(c(1.5, 2.25, 3), c(1234, 980, 2500)), c("T \u00b0C", "flow"))
  plain <- c("T \u00b0C,flow", "1.5,1234", "2.25,980", "3,2500")
  continental <- c("T \u00b0C;flow", "1,5;1.234", "2,25;980", "3;2.500")
  expect_equal(read_as_app(plain), clean)
  expect_equal(read_as_app(c(paste0("\ufeff", plain[1]), plain[-1]), ending = "\r\n"), clean)
  expect_equal(read_as_app(continental), clean)
  expect_equal(read_as_app(gsub("([^,]+)", "\"\\1\"", plain)), clean)
  expect_equal(read_as_app(continental, decimal = ","), clean)
  with_status <- c(continental, "4;Bad")
  expect_equal(read_as_app(with_status, decimal = ",")$flow, c(clean$flow, NA))
  tabbed <- gsub(",", "\t", plain)
  expect_match(read_as_app(c("\ufeffa\tb", "1\t2"), written_in = "UTF-16LE"), "encoding")
  names <- file_steps(list(role = "raw", is_excel = FALSE, has_commas = FALSE, encoding = "UTF-8"))
  cells <- data.frame(a = c("007", "8"), b = "12E3", c = "F", d = c("-.5", "1e-3"))
  for (line in names[[2]]$code) eval(line)
  expect_equal(raw, transform(cells, d = c(-0.5, 0.001)))
  expect_equal(read_as_app(tabbed, written_in = "UTF-16LE", encoding = "UTF-16LE"), clean)
  expect_match(read_as_app(plain, written_in = "Windows-1252"), "encoding")
  expect_equal(read_as_app(plain, written_in = "Windows-1252", encoding = "Windows-1252"), clean)
  expect_match(read_as_app(c("A title", plain)), "rows above the header")
  expect_equal(read_as_app(c("A title", plain), skip = 1), clean)
  expect_match(read_as_app(plain[1]), "no rows")
  expect_match(read_as_app(c("pipe,y", "2 inch,1", "\"3 inch,2", "4 inch,3")), "quotation")
  # Only newer versions of readr can read marks for inches.
  inches <- read_as_app(c("pipe,y", "2\" a,1", "3\" b,2", "4 c,3"))
  if (is.character(inches)) expect_match(inches, "quotation") else expect_equal(inches$y, 1:3)
})

test_that("names stay text in the script, whatever they hold", {
  names <- c("y`); stop(\"ran\"); (`", "a\nstop('ran')", "b \\ \"%s\" #", "c")
  set.seed(1)
  table <- stats::setNames(as.data.frame(matrix(rnorm(160), 40)), names)
  table[[1]] <- table[[1]] / 10 + table[[2]]
  choices <- list(question = "predict", target = names[1], left_out = names[3])
  steps <- c(list(table_step(quote(table)), rows_step(NULL)), question_steps(choices, NULL))
  results <- rlang::env(table = table)
  choices[c("goal", "fixed")] <- list(list(aim = "wanted", value = 0.5), names[4])
  steps <- c(steps, list(settings_step(choices)))
  utils::capture.output(quietly(eval(parse(text = script_text(steps)), results)))
  expect_equal(results$model$target, names[1])
  expect_equal(results$model$offered, names[c(2, 4)])
  expect_equal(results$best$settings[[names[1]]], 0.5, tolerance = 0.05)
})

test_that("overruling one finding leaves those that only the question shows", {
  table <- quote(transform(trees, twin = Volume, Girth = replace(Girth, 5, -9999)))
  choices <- list(question = "predict", target = "Volume")
  steps <- list(table_step(table), rows_step(NULL))
  audit <- in_worker(
    c(steps, list(used_step(choices["question"]), audit_step(choices["question"]))), "view_audit"
  )
  overruled <- stats::setNames("drop", audit$value$findings$key)
  model <- quietly(run_steps(c(steps, question_steps(choices, overruled))))$results$model
  expect_equal(nobs(model), 30)
  expect_false("twin" %in% model$columns)
})

test_that("a step runs again only if it or an earlier one has changed", {
  drawing <- function(name, size) new_step(name, "", list(assigning(name, call("runif", size))))
  first <- run_steps(list(drawing("a", 1), drawing("b", 1)))$results
  same <- run_steps(list(drawing("a", 1), drawing("b", 2)))$results
  expect_identical(get("a", same), get("a", first))
  changed <- run_steps(list(drawing("a", 2), drawing("b", 2)))$results
  expect_false(identical(changed$b, same$b))
})

test_that("every view answers for classes, batches and forecasts", {
  for (case in list(
    list(quote(iris), list(target = "Species"), 60),
    list(
      quote(reactor[reactor$batch <= 25, ]),
      list(target = "viscosity", time = "minute", batch = "batch"), 90
    ),
    list(
      quote(plant[1:400, 1:4]), list(target = "temperature", time = "time", horizon = "30 minutes"),
      400
    )
  )) {
    choices <- c(question = "predict", case[[2]])
    row <- case[[3]]
    steps <- c(list(table_step(case[[1]]), rows_step(NULL)), question_steps(choices, NULL))
    has_classes <- in_worker(steps, "view_model")$value$has_classes
    expect_length(in_worker(steps, "view_errors", choices)$value, 2)
    levers <- in_worker(c(steps, list(importance_step())), "view_drivers", choices)$value$levers
    steps <- c(steps, list(numbers_step()))
    why <- in_worker(c(steps, list(why_step(row))), "view_why", row, names(levers))
    expect_match(why$value$text, "The model puts")
    trial <- function(moves) in_worker(steps, "view_trial", row, moves, choices, has_classes)$value
    expect_equal(trial(why$value$values[1]), trial(list()))
    expect_false(identical(trial(lapply(levers[1], function(lever) lever$range[2])), trial(list())))
  }
})

test_that("batches are watched, with and without known normal ones", {
  for (normal in list(NULL, 50)) {
    choices <- list(question = "watch", time = "minute", batch = "batch", normal = normal)
    table <- quote(reactor[setdiff(names(reactor), c("viscosity", "impurity"))])
    steps <- c(list(table_step(table), rows_step(NULL)), question_steps(choices, NULL))
    found <- in_worker(steps, "view_anomalies")$value
    expect_true("58" %in% found$listed$Batch)
    expect_lte(sum(found$batches), 4)
    expect_gt(nrow(in_worker(steps, "view_episode", found$numbers[1])$value$blamed), 0)
  }
})

test_that("a spreadsheet finds no formula in a downloaded table", {
  skip_if_not_installed("readr")
  table <- stats::setNames(data.frame(c("=1+1", " @x", "-5,2", "a-b"), -1.5), c("+name", "y"))
  path <- withr::local_tempfile()
  write_for_spreadsheet(table, path, marks_like(list(delimiter = ";", has_commas = TRUE)))
  back <- utils::read.csv2(path, check.names = FALSE, fileEncoding = "UTF-8-BOM")
  expect_equal(as.list(back), list(`'+name` = c("'=1+1", "' @x", "-5,2", "a-b"), y = rep(-1.5, 4)))
})

test_that("only a table starts the app", {
  for (package in app_packages) skip_if_not_installed(package)
  expect_error(selfx.app("file.csv"), "a data frame", class = "selfx_error")
  expect_s3_class(selfx.app(trees), "shiny.appobj")
})
