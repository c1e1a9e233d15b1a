# Linear models and fixed seeds give the same digits on every processor.

test_that("a model's printouts", {
  set.seed(1)
  expect_snapshot({
    model <- modeling.owa(mtcars, list("wt", c("hp", "wt")), "mpg", only_lm, selfX = FALSE)
    model
    summary(model)
    model.health(model, transform(mtcars, mpg = mpg + 10, hp = 100 * hp))
    model.maintain(model, transform(mtcars, mpg = mpg + 10), trust = TRUE)
  })
})

test_that("what selfx() says about a table", {
  d <- transform(
    mixer(80), id = 1:80, site = "A", line = c("north", "south"), flow = paste0("$", flow)
  )
  d$flow[3:4] <- c("Bad Input", ">2400")
  d$temp[5:7] <- -9999
  d$line[1] <- "NORTH"
  d$y[c(10, 11)] <- c(100 * d$y[10], NA)
  set.seed(1)
  expect_snapshot(transform = function(lines) gsub("[0-9]+[.][0-9]+", "#", lines), {
    model <- selfx(y ~ ., d, effort = "quick")
    predicted <- predict(model, transform(d[1:2, ], conc = -999, line = "west"))
  })
})

test_that("the other results' printouts", {
  set.seed(1)
  expect_snapshot({
    cleaned <- outliers.missing.treatment(initial.cleandata(cbind(airquality, spare = NA)))
    test.normality(cleaned)
    test.correlation(mtcars)
    normalization.owa(cleaned)
    relief.owa(mtcars, c("wt", "hp", "qsec"), "mpg", k = 2)
    anomaly.detector(plant[1:500, c("feed", "steam", "temperature")])
    equation.grammar("a * exp(b)")
  })
})

test_that("errors name the cause and the remedy", {
  d <- toy()
  expect_snapshot(error = TRUE, {
    selfx(Y ~ ., d)
    selfx(y ~ lag(a), d)
    selfx(y ~ ., d[1:5, ])
    selfx(y ~ ., d, effort = "high")
    modeling.owa(transform(d, a = paste(round(a, 1), c("bar", "psi"))), "a", "y")
    modeling.owa(airquality, "Wind", "Ozone")
  })
})
