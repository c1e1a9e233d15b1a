yields <- function(n, seed) {
  set.seed(seed)
  d <- data.frame(a = rnorm(n), b = rnorm(n))
  parts <- exp(cbind(d$a, 2 * d$b, -d$a * d$b / 2) + rnorm(3 * n, sd = 0.1))
  d[c("gas", "oil", "coke")] <- 100 * parts / rowSums(parts)
  transform(d, heat = 50 + 10 * d$a + rnorm(n))
}
shares <- c("gas", "oil", "coke")
model <- auto(yields(150, 1), cbind(gas, heat, oil, coke) ~ a + b)
fresh <- yields(400, 2)

test_that("targets that add up in training do so in every prediction, at no cost in error", {
  predicted <- guess(model, fresh)
  alone <- sapply(model$models, guess, fresh)
  expect_equal(rowSums(predicted[, shares]), rep(100, 400))
  expect_gte(min(predicted[, shares]), 0)
  expect_equal(predicted[, "heat"], alone[, "heat"])
  expect_lt(
    rmse(predicted[, shares], as.matrix(fresh[shares])),
    rmse(alone[, shares], as.matrix(fresh[shares]))
  )
  intervals <- guess(model, fresh, interval = "prediction")
  expect_equal(sapply(intervals, function(ends) ends[, "fit"]), predicted)
  expect_equal(rowSums(fitted(model)[, shares]), rep(100, 150))
  expect_equal(
    fitted(model) + residuals(model), as.matrix(yields(150, 1)[model$target]), ignore_attr = TRUE
  )
  expect_output(print(model), "gas, oil and coke add up to 100")
})

test_that("the sum holds in explanations, settings, the export and after maintenance", {
  explanations <- suppressWarnings(model.explain(model, fresh[1:50, ]))
  totals <- sapply(explanations, function(each) rowSums(each$contributions) + each$baseline)
  expect_equal(totals, guess(model, fresh[1:50, ]))
  expect_draws(explanations, target = "oil")
  settings <- model.optimize(model, maximize = ~ coke)$settings
  expect_equal(unlist(settings[model$target]), guess(model, settings[c("a", "b")])[1, ])
  maintained <- suppressWarnings(quietly(model.maintain(model, fresh[1:60, ])))
  expect_equal(rowSums(guess(maintained, fresh)[, shares]), rep(100, 400))
  expect_exports(model, rbind(fresh[1:100, ], NA))
})

test_that("rounded shares are a sum, and one that the inputs move is none", {
  rounded <- yields(100, 3)
  rounded[shares] <- round(rounded[shares], 1)
  expect_equal(auto(rounded, cbind(gas, oil, coke) ~ a + b)$sums[[1]]$total, 100)
  d <- transform(
    toy(100), u = 50 * a + rnorm(100, sd = 0.1), v = -50 * a + 5 * b + rnorm(100, sd = 0.1)
  )
  expect_length(auto(d, cbind(u, v) ~ a + b)$sums, 0)
})
