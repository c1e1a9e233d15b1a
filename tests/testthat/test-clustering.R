groups <- function(k, p, each = 50) {
  repeat {
    centres <- matrix(runif(k * p, 0, 10 * k), k)
    if (min(dist(centres)) > 10) break
  }
  truth <- rep(seq_len(k), each = each)
  list(d = as.data.frame(centres[truth, ] + rnorm(k * each * p)), truth = truth)
}

rings <- function(n = 400) {
  angle <- runif(n, 0, 2 * pi)
  radius <- rep(c(1, 3), each = n / 2) + rnorm(n, sd = 0.1)
  data.frame(a = radius * cos(angle), b = radius * sin(angle))
}

same_partition <- function(a, b) {
  identical(match(a, unique(a)), match(b, unique(b)))
}

test_that("planted groups are found", {
  set.seed(1)
  right <- replicate(30, {
    planted <- groups(sample(2:7, 1), sample(2:6, 1))
    clustering.owa(planted$d)$k == max(planted$truth)
  })
  expect_gte(mean(right), 0.9)
})

test_that("two concentric rings are found, and new rows join the right one", {
  set.seed(1)
  result <- clustering.owa(rings())
  expect_equal(result$algorithm, "DBSCAN")
  expect_true(same_partition(result$cluster, rep(1:2, each = 200)))
  expect_equal(predict(result, rings()[2:1]), result$cluster)
  expect_output(print(result), "2 clusters, found by DBSCAN")
  expect_draws(result)
})

test_that("a single cloud is one cluster", {
  set.seed(1)
  for (p in c(1, 2, 5, 20)) {
    cloud <- as.data.frame(matrix(rnorm(300 * p), 300) %*% matrix(runif(p * p), p))
    expect_equal(clustering.owa(cloud)$k, 1)
  }
  expect_equal(clustering.owa(data.frame(a = round(2 * rnorm(900)), b = rnorm(900)))$k, 1)
  result <- clustering.owa(data.frame(a = rep(1, 20)))
  expect_equal(predict(result, data.frame(a = c(3, NA))), c(1, NA))
  expect_draws(result)
  expect_equal(clustering.owa(cloud, k = 3)$k, 3)
})

test_that("the indices are those of their definitions", {
  set.seed(1)
  result <- clustering.owa(faithful)
  z <- scale(faithful, scale = result$spread)
  expect_equal(
    result$leaderboard$silhouette[1], mean(cluster::silhouette(result$cluster, dist(z))[, 3])
  )
  explained <- 1 - sum(residuals(lm(z ~ factor(result$cluster)))^2) / sum(z^2)
  expect_equal(result$leaderboard$explained[1], explained)
  expect_equal(result$leaderboard$calinski_harabasz[1], explained / (1 - explained) * 270)
})

test_that("a long table is sampled, every row is assigned, and threads change nothing", {
  set.seed(1)
  planted <- groups(3, 3, each = 1500)
  run <- function(threads) {
    withr::with_seed(2, clustering.owa(planted$d, k = 2:4, threads = threads))
  }
  result <- run(2)
  expect_true(same_partition(result$cluster, planted$truth))
  expect_identical(run(1), result)
  expect_identical(predict(unserialize(serialize(result, NULL)), planted$d), result$cluster)
  result$rule$points <- NULL
  expect_error(predict(result, planted$d), class = "selfx_error_damaged")
})

test_that("groups along one column are not drowned by noise columns", {
  set.seed(1)
  truth <- rep(1:3, each = 60)
  d <- data.frame(mode = 12 * truth + rnorm(180), matrix(rnorm(540), 180))
  expect_true(same_partition(clustering.owa(d)$cluster, truth))
})
