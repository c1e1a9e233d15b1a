line_rows <- function(line, t, slope = 1, shift = 0) {
  d <- data.frame(t, line, a = rnorm(length(t)) + 2 * (line == "B"))
  transform(d, y = slope * d$a + 10 * (line == "B") + shift + rnorm(length(t), sd = 0.1))
}

set.seed(1)
both <- rbind(line_rows("A", 1:1800), line_rows("B", 1:1800))
two_lines <- auto(both, y ~ a + line, time = "t", group = "line")
later <- list(A = line_rows("A", 9001:9200), B = line_rows("B", 9001:9200))

error_on <- function(model, d) rmse(d$y, guess(model, d))

test_that("each line is judged against its own rows", {
  for (batch in later) expect_equal(model.health(two_lines, batch)$status, "ok")
  health <- model.health(two_lines, rbind(later$A, transform(later$B, y = y + 0.5)[1:30, ]))
  expect_equal(health$status, "degraded")
  expect_match(health$reasons, "^line \"B\": The RMSE on 30 rows.*too low", all = FALSE)
})

test_that("new rows of one line forget nothing of another", {
  m <- two_lines
  for (k in 1:3) m <- maintain(m, line_rows("B", 2000 * k + 1:1200, slope = 1.3), trust = TRUE)
  expect_lt(error_on(m, later$A), 0.13)
  expect_lt(error_on(m, line_rows("B", 9001:9200, slope = 1.3)), 0.15)
  expect_gte(sum(m$kept$groups == "A"), 1500)
  # The other line's clock may be behind.
  expect_equal(tail(maintain(m, line_rows("A", 1801:1900))$history$rows, 1), 100)
  expect_equal(tail(maintain(m, both)$history$rows, 1), 0)
})

test_that("a line that is no input gets its own bias correction", {
  same <- transform(both[both$t <= 300, ], y = y - 10 * (line == "B"))
  m <- auto(same, y ~ a, time = "t", group = "line")
  m <- maintain(m, transform(line_rows("B", 301:400), y = y - 9))
  expect_equal(last_action(m), "bias")
  expect_lt(error_on(m, later$A), 0.13)
  expect_lt(error_on(m, transform(later$B, y = y - 9, line = "b ")), 0.13)
})

test_that("a label that the batch lacks is not forgotten, also without `group`", {
  m <- auto(both[both$t <= 300, ], y ~ a + line)
  m <- maintain(m, line_rows("B", 1:300, shift = 2), trust = TRUE)
  expect_lt(error_on(m, later$A), 0.15)
  expect_lt(error_on(m, line_rows("B", 1:200, shift = 2)), 0.2)
})

test_that("a clock that restarts with each batch loses no rows", {
  set.seed(1)
  d <- transform(expand.grid(minute = 1:40, run = 1:12), x = rnorm(480))
  d$y <- 2 * d$x + 5 * (d$run > 6) + rnorm(480, sd = 0.2)
  for (group in list("run", NULL)) {
    m <- auto(d[1:240, ], y ~ x, time = "minute", group = group)
    m <- maintain(m, d[201:400, ], trust = TRUE)
    expect_equal(m$history$rows, 160)
    expect_lt(error_on(m, d[401:480, ]), 0.3)
  }
})

test_that("a new label that matters is set aside, and spoils no other", {
  graded <- function(seed, grades) {
    d <- transform(toy(300, seed), grade = grades)
    transform(d, y = y + c(A = 0, B = 5, C = -4)[grade])
  }
  m <- auto(graded(1, c("A", "B")))
  for (seed in 2:3) m <- quietly(model.maintain(m, graded(seed, c("A", "B", "C"))))
  expect_match(m$history$reason, "fit it again")
  new <- graded(4, c("A", "B"))
  expect_lt(sqrt(mean((guess(m, new) - new$y)^2)), 0.15)
})

test_that("rows that were predicted well are no longer outside", {
  moved <- function(seed) transform(toy(200, seed), a = a + 3, y = y + 9)
  m <- auto(toy(300), learners = "lm")
  inside <- function(model) mean(predict(model, moved(9), type = "status") == "ok")
  expect_lt(inside(m), 0.85)
  expect_gt(inside(quietly(model.maintain(m, moved(2)))), 0.97)
})

test_that("maintenance frees a blend of its share of the mean", {
  m <- auto(toy(300), learners = "lm")
  half <- function(member) replace(member, "weight", 0.5)
  member <- new_member(new_method("mean"), m$members[[1]]$feature_set)
  mean <- fit_members(list(member), kept_problem(m, 1))
  shrunk <- sealed(replace(m, "members", list(lapply(c(m$members, mean), half))))
  maintained <- quietly(model.maintain(shrunk, toy(200, 2)))
  expect_equal(maintained$history$action, "refit")
  expect_equal(guess(maintained, toy(50, 3)), toy(50, 3)$y, tolerance = 0.1)
})
