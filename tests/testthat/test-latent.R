# Three hidden causes behind `columns` tags.
tags <- function(n, columns = 12, seed = 1) {
  set.seed(0)
  loadings <- matrix(rnorm(3 * columns), 3)
  set.seed(seed)
  causes <- matrix(rnorm(3 * n), n)
  d <- data.frame(50 + causes %*% loadings + rnorm(n * columns, sd = 0.2))
  cbind(d, y = c(causes %*% c(3, -2, 1)) + rnorm(n, sd = 0.3))
}
inputs <- function(d) d[names(d) != "y"]
signed_like <- function(x, model) sweep(x, 2, sign(colSums(x * model)), "*")

test_that("PCA is that of prcomp(), on long and on wide tables", {
  for (d in list(inputs(tags(700)), inputs(tags(20, 60)), mtcars)) {
    found <- latent.variables(d, components = 3)
    peer <- prcomp(d, scale. = TRUE, rank. = 3)
    expect_equal(signed_like(found$loadings, peer$rotation), peer$rotation)
    expect_equal(signed_like(found$scores, peer$x), peer$x, ignore_attr = TRUE)
    expect_equal(found$explained, peer$sdev[1:3]^2 / ncol(d), ignore_attr = TRUE)
    expect_equal(found$t2, unname(mahalanobis(peer$x, 0 * 1:3, cov(peer$x))))
    expect_equal(found$spe, unname(rowSums((scale(d) - peer$x %*% t(peer$rotation))^2)))
    expect_equal(predict(found, d[7, ]), found$scores[7, , drop = FALSE])
  }
})

test_that("PLS is that of the pls package", {
  skip_if_not_installed("pls")
  for (d in list(tags(300), tags(25, 80))) {
    found <- latent.variables(d, varsOUTPUT = "y", components = 4)
    peer <- pls::plsr(
      reformulate(names(inputs(d)), "y"), ncomp = 4, data = d, scale = TRUE, method = "oscorespls"
    )
    expect_equal(found$scores, unclass(peer$scores), ignore_attr = TRUE)
    expect_equal(found$loadings, unclass(peer$loadings), ignore_attr = TRUE)
    expect_equal(found$explained, pls::explvar(peer) / 100, ignore_attr = TRUE)
    fresh <- tags(10, ncol(d) - 1, 2)
    expect_equal(predict(found, inputs(fresh)), c(predict(peer, fresh, ncomp = 4)))
    explained <- c(peer$Yloadings)^2 * colSums(peer$scores^2)
    vip <- sqrt((ncol(d) - 1) * unclass(peer$loading.weights)^2 %*% proportions(explained))
    expect_equal(found$vip, vip[, 1])
    expect_equal(sum(found$explained_output), cor(found$fitted, d$y)^2)
  }
})

test_that("validation finds the number of hidden causes, and says when there are none", {
  for (d in list(tags(300), tags(40, 100), tags(3000, 8))) {
    expect_equal(ncol(latent.variables(inputs(d))$scores), 3)
    expect_true(ncol(latent.variables(d, varsOUTPUT = "y")$scores) %in% 1:4)
  }
  set.seed(1)
  expect_output(print(latent.variables(data.frame(matrix(rnorm(1000), 100)))), "only\\s+noise")
})

test_that("gaps and sentinels hardly move the scores, and an empty row has none", {
  d <- tags(400)
  whole <- latent.variables(d, varsOUTPUT = "y", components = 3)
  holed <- as.matrix(d)
  holed[sample(length(holed), 0.15 * length(holed))] <- NA
  holed[5, ] <- NA
  holed[6:8, 2] <- -9999
  expect_message(found <- latent.variables(holed, varsOUTPUT = "y", components = 3), "-9999")
  expect_lt(rmse(found$fitted[-5], whole$fitted[-5]), 0.1 * sd(d$y))
  expect_true(is.na(found$t2[5]) && is.na(found$spe[5]) && all(is.na(found$scores[5, ])))
  expect_equal(predict(found, holed[1:9, ]), found$fitted[1:9])
  expect_equal(ncol(quietly(latent.variables(holed[, 1:12]))$scores), 3)
  expect_equal(sum(row_contributions(found, found$x[6, , drop = FALSE])$t2), found$t2[6])
})

test_that("about the promised share of new rows passes each limit", {
  for (size in list(c(500, 12), c(40, 100))) {
    found <- latent.variables(inputs(tags(size[1], size[2])))
    fresh <- tags(4000, size[2], 2)
    for (type in c("t2", "spe")) {
      share <- mean(predict(found, fresh, type) > found$limits[[type]])
      expect_true(share > 0.01 && share < 0.12, label = paste(type, share))
    }
  }
})

test_that("a sensor that stops agreeing has the largest part of the SPE", {
  found <- latent.variables(inputs(tags(300)))
  faulty <- transform(tags(1, seed = 3), X5 = X5 + 3)
  expect_gt(predict(found, faulty, "spe"), found$limits$spe)
  parts <- row_contributions(found, latent_rows(found, faulty))
  expect_equal(parts$variable[which.max(parts$spe)], "X5")
  expect_equal(
    colSums(parts[c("t2", "spe")]),
    sapply(c("t2", "spe"), predict, object = found, newdata = faulty)
  )
})

test_that("every plot draws, and bad input is named", {
  types <- c("scores", "loadings", "vip", "t2", "spe", "charts", "contributions")
  for (components in c(1, 3)) {
    found <- latent.variables(
      tags(60, 50 %/% components), varsOUTPUT = "y", components = components
    )
    for (type in types) expect_draws(found, type)
  }
  found <- latent.variables(mtcars)
  for (type in setdiff(types, "vip")) expect_draws(found, type, newdata = mtcars[1, ])
  expect_draws(found, "validation")
  expect_draws(latent.variables(mtcars[1:2], components = 2), "contributions")
  expect_equal(tidy(found)$PC1, unname(found$loadings[, 1]))
  expect_message(latent.variables(cbind(mtcars, k = 1)), "`k`, as empty or constant")
  expect_error(latent.variables(mtcars, components = 12), "components", class = "selfx_error")
  expect_error(latent.variables(mtcars, "mpg"), "two numeric", class = "selfx_error")
  expect_error(quietly(latent.variables(mtcars[1:3, ])), "rows", class = "selfx_error")
  expect_error(latent.variables(iris, varsOUTPUT = "Species"), "Species", class = "selfx_error")
  expect_error(predict(found, mtcars[-1]), "mpg", class = "selfx_error")
  expect_error(plot(found, components = c(1, 9)), "components", class = "selfx_error")
})
