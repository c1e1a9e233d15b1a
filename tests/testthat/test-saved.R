read_fixture <- function(name, version) {
  readRDS(testthat::test_path("fixtures", paste0(name, "-", version, ".rds")))
}

hushed <- function(code) suppressWarnings(suppressMessages(code))

for (version in seq_len(format_version)) {
  test_that(paste("objects saved in format", version, "predict the same, print and carry on"), {
    for (saved in lapply(c("saved", "saved-models"), read_fixture, version)) {
      d <- saved$data
      for (name in names(saved$objects)) {
        object <- saved$objects[[name]]
        expected <- saved$predictions[[name]]
        predicted <- hushed(predict(object, d))
        if (version == 2 && name == "labels") {
          # That release took two large values for slipped decimal points.
          expect_true(all(predict(object, d, type = "status")[c(7, 33)] == "outside"))
          predicted[c(7, 33)] <- expected[c(7, 33)]
        }
        if (inherits(object, "selfx_detector")) {
          predicted <- as.list(predicted)[names(expected)]
        }
        expect_equal(predicted, expected, tolerance = 1e-6, label = name, ignore_attr = TRUE)
        expect_output(print(object))
      }
      stamps <- if (is.character(d$t)) format(as.POSIXct(d$t, "UTC") + 1e8) else d$t + 1e8
      later <- transform(d, t = stamps, y = y + 0.01, z = z + 0.01)
      for (model in Filter(function(object) inherits(object, "selfx_model"), saved$objects)) {
        maintained <- hushed(model.maintain(model, later, trust = TRUE))
        expect_equal(nrow(maintained$history), nrow(model$history) + 1)
        expect_equal(maintained$format_version, format_version)
        expect_output(print(summary(maintained)), "RMSE")
        expect_equal(tidy(model), model$leaderboard)
        expect_draws(model, type = "effects")
      }
      detector <- saved$objects$detector
      expect_equal(update(detector, d)$rows_seen, detector$rows_seen + nrow(d))
      complete <- d[!is.na(d$b), ]
      expect_length(
        hushed(modeling.owa(complete, saved$selection, "z", only_lm, quiet = TRUE))$features, 1
      )
    }
    saved <- read_fixture("saved", version)
    expect_gt(nrow(equation.discovery(saved$data, "a", "z", saved$grammar, "quick")$front), 1)
  })
}

for (version in 3:format_version) {
  test_that(paste("objects of batches in format", version, "predict the same, and go on"), {
    saved <- read_fixture("saved-batches", version)
    for (name in c("quality", "life")) {
      model <- saved$objects[[name]]
      expect_equal(guess(model, saved$data), saved$predictions[[name]], tolerance = 1e-9)
      expect_equal(nrow(suppressMessages(model.maintain(model, saved$data))$history), 1)
    }
    detector <- saved$objects$detector
    expect_equal(
      predict(detector, saved$data)$score, saved$predictions$detector$score, tolerance = 1e-9
    )
    expect_equal(update(detector, saved$data)$rows_seen, 10 + nrow(saved$data))
  })

  test_that(paste("a forecast and latent variables in format", version, "give the same"), {
    saved <- read_fixture("saved-forecasts", version)
    d <- saved$data
    expect_equal(forecast(saved$objects$forecast, d[1:396, ], d[397:400, ]), saved$coming)
    expect_equal(predict(saved$objects$latent, d[301:310, ]), saved$scores)
  })
}

for (version in 2:format_version) {
  test_that(paste("a faulty plant's objects in format", version, "predict the same, and go on"), {
    saved <- read_fixture("saved-plant", version)
    d <- saved$data
    for (name in names(saved$objects)) {
      object <- saved$objects[[name]]
      predicted <- hushed(predict(object, d))
      expect_equal(
        predicted, saved$predictions[[name]], tolerance = 1e-6, label = name, ignore_attr = TRUE
      )
      expect_output(print(object))
      carried <- if (inherits(object, "selfx_model")) {
        expect_output(print(summary(object)))
        hushed(model.maintain(object, d, trust = TRUE))
      } else {
        hushed(update(object, d))
      }
      expect_equal(carried$format_version, format_version)
    }
    held <- transform(
      d, held = approx(seq_along(held), held, seq_along(held), "constant", rule = 1:2)$y
    )
    expect_equal(hushed(predict(saved$objects$held, held)), saved$predictions$held)
    expect_exports(saved$objects[c("shutdown", "codes")], d)
  })
}

# The path of every part of a list.
part_paths <- function(x, path = integer(), named = FALSE) {
  inner <- if (is.list(x)) {
    lapply(seq_along(x), function(k) part_paths(x[[k]], c(path, k), !is.null(names(x))))
  }
  c(if (length(path) > 0) list(structure(path, named = named)), unlist(inner, recursive = FALSE))
}

with_part <- function(x, path, change) {
  kept <- oldClass(x)
  x <- unclass(x)
  x[[path[1]]] <- if (length(path) == 1) {
    change(x[[path]])
  } else {
    with_part(x[[path[1]]], path[-1], change)
  }
  `oldClass<-`(x, kept)
}

# The parts whose `change` gives other predictions, or a bare error.
unnoticed <- function(object, d, change, most = 60, only_named = FALSE) {
  expected <- hushed(predict(object, d))
  paths <- Filter(function(path) attr(path, "named") || !only_named, part_paths(object))
  Filter(x = paths[thin(length(paths), most)], function(path) {
    found <- tryCatch(
      hushed(predict(with_part(object, path, change), d)), selfx_error = function(e) expected
    )
    !identical(found, expected)
  })
}

test_that("a part that is changed or deleted never moves the predictions in silence", {
  changed <- function(part) {
    if (is.numeric(part)) part + 1L else if (is.logical(part)) !part else c(unclass(part), "x")
  }
  for (saved in lapply(c("saved", "saved-models"), read_fixture, format_version)) {
    for (object in saved$objects) {
      expect_equal(unnoticed(object, saved$data, function(part) NULL), list())
      expect_equal(unnoticed(object, saved$data, changed), list())
    }
  }
})

test_that("a named part that is deleted from an object in format 1 is missed", {
  for (saved in lapply(c("saved", "saved-models"), read_fixture, 1)) {
    for (object in saved$objects) {
      expect_equal(unnoticed(object, saved$data[1:30, ], function(part) NULL, 150, TRUE), list())
    }
  }
})

test_that("an object from a newer format says so, and a note of the user's own does no harm", {
  saved <- read_fixture("saved", format_version)
  for (object in saved$objects) {
    newer <- replace(object, "format_version", format_version + 1L)
    expect_error(predict(newer, saved$data), "newer selfX", class = "selfx_error_version")
    expect_error(print(newer), class = "selfx_error_version")
    expect_equal(
      predict(replace(object, "owner", "line 2"), saved$data), predict(object, saved$data)
    )
  }
})

test_that("a member of format 2 gets the present names, also within its base model", {
  old <- list(
    method = list(learner = "denfis"), view = list(spectrum = list(places = 1:9, reach = 2)),
    pipeline = list(steps = list(bridge = list()), state = list(reach = 0.2))
  )
  new <- list(
    method = list(learner = "denfis"),
    feature_set = list(spectrum = list(places = 1:9, half_width = 2)),
    pipeline = list(steps = list(interpolate = list()), state = list(radius = 0.2))
  )
  old$method$donor <- list(members = list(old))
  new$method$base_model <- list(members = list(new))
  expect_identical(member_from_format_2(old), new)
})
