# Lowest first. A file may call its own layer and those below, but no files may call in a circle.
layers <- c(
  base = "^(arg|bridge|cata|choq|cond|ext|lists|memo|owa|plots|print|read|saved|time)",
  audit = "^audit",
  procedures = "^(anomalies|clustering|equation|features|latent|prepare|signals)",
  design = "^(design|formula)",
  outcome = "^outcome",
  problem = "^(folds|problem)",
  execution = "^(execute|members)",
  trials = "^(leaderboard|learners|portfolio|sets|trials)",
  policies = "^choose",
  trust = "^trust",
  model = "^model[.]",
  services = "^(explain|model-|report|settings)",
  calls = "^(data-audit|fit|modeling|selfx[.-])",
  adapters = "^(adapter|app|step)"
)

layer_of <- function(files) {
  vapply(files, function(file) which(vapply(layers, grepl, TRUE, file))[1], 0L)
}

# A row for each name that one of the `files` takes `from` another.
calls_between <- function(files) {
  definitions <- lapply(files, function(file) {
    Filter(function(e) rlang::is_call(e, "<-"), parse(file))
  })
  owners <- rep(basename(files), lengths(definitions))
  definitions <- unlist(definitions)
  names <- vapply(definitions, function(e) as.character(e[[2]]), "")
  stopifnot("Two definitions have one name." = !anyDuplicated(names))
  used <- lapply(definitions, function(e) {
    intersect(codetools::findGlobals(as.function(list(e[[3]]))), names)
  })
  calls <- data.frame(file = rep(owners, lengths(used)), name = unlist(used))
  calls$from <- owners[match(calls$name, names)]
  unique(calls[calls$file != calls$from, ])
}

upward <- function(calls) {
  paste(calls$file, "calls", calls$name)[!(layer_of(calls$from) <= layer_of(calls$file)) %in% TRUE]
}

# What is left once the files that call nothing, or that nothing calls, are taken away in turn.
in_circles <- function(calls) {
  repeat {
    left <- calls[calls$from %in% calls$file & calls$file %in% calls$from, ]
    if (nrow(left) == nrow(calls)) break
    calls <- left
  }
  paste(calls$file, "calls", calls$name, recycle0 = TRUE)
}

test_that("no file calls a layer above it, and none call in a circle", {
  folder <- Find(
    function(folder) file.exists(file.path(folder, "selfx.R")),
    c("../../R", "../../00_pkg_src/selfX/R")
  )
  skip_if(is.null(folder), "The source is not beside the tests.")
  calls <- calls_between(list.files(folder, full.names = TRUE))
  expect_gt(nrow(calls), 300)
  expect_equal(upward(calls), character())
  expect_equal(in_circles(calls), character())
  expect_false(any(layer_of(calls$from) == 3 & layer_of(calls$file) %in% 4:7))
  # The app has no statistics of its own: it takes only wording from what is not exported.
  of_app <- calls[startsWith(calls$file, "app") & !startsWith(calls$from, "app"), ]
  internal <- of_app$from[!of_app$name %in% getNamespaceExports("selfX")]
  expect_equal(
    setdiff(internal, c("arguments.R", "conditions.R", "lists.R", "plots.R", "printing.R")),
    character()
  )
})

test_that("an upward call and a circle are noticed", {
  files <- file.path(withr::local_tempdir(), c("read.R", "model.R"))
  writeLines("low <- function() high()", files[1])
  writeLines("high <- function() low()", files[2])
  expect_equal(upward(calls_between(files)), "read.R calls high")
  expect_length(in_circles(calls_between(files)), 2)
})

test_that("a fit crosses into Rust once a stage, however many its folds and learners", {
  crossings <- function(...) {
    count <- 0
    quietly(
      trace("rust", function() count <<- count + 1, print = FALSE, where = asNamespace("selfX"))
    )
    on.exit(quietly(untrace("rust", where = asNamespace("selfX"))))
    auto(airquality, Ozone ~ ., ...)
    count
  }
  expect_lte(crossings(), 20)
  expect_gt(crossings(), 5)
  expect_equal(crossings(effort = "normal"), crossings())
})

test_that("an operation refuses a field that is unknown or missing", {
  args <- list(scores = matrix(1), orness = 0.5)
  expect_equal(rust("owa", args)$value, 1)
  expect_error(rust("owa", c(args, ranks = 1)), "`ranks`", class = "selfx_error")
  expect_error(rust("owa", args[1]), "`orness`", class = "selfx_error")
})
