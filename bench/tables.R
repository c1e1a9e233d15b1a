# Tables that need an expert's treatment, beside that by hand: Rscript bench/tables.R DATA

source("bench/common.R")
auto <- function(formula, d, ...) suppressWarnings(suppressMessages(selfx(formula, d, ...)))
guess <- function(...) suppressWarnings(suppressMessages(predict(...)))

# `make(n)` gives a table with the true `mean`, and `by_hand(train, test)` the expert's predictions.
compare <- function(name, n, make, by_hand) {
  ratios <- vapply(1:3, FUN.VALUE = numeric(2), function(seed) {
    set.seed(seed)
    d <- make(n + 2000)
    train <- d[1:n, names(d) != "mean"]
    test <- d[-(1:n), ]
    found <- cbind(guess(auto(y ~ ., train), test), by_hand(train, test))
    c(rmse(test$y, found[, 1]) / rmse(test$y, found[, 2]), mean(found[, 1]) / mean(test$mean))
  })
  cat(sprintf(
    "%-18s error / by hand %.2f, mean prediction / true mean %.3f\n", name, mean(ratios[1, ]),
    mean(ratios[2, ])
  ))
}

compare("150 labels", 1500, function(n) {
  label <- sample(150, n, TRUE)
  d <- data.frame(label = paste0("L", label), a = runif(n), b = rnorm(n), c = rnorm(n))
  d$mean <- 10 + rnorm(150, sd = 2)[label] + 2 * sin(6 * d$a) + d$b
  transform(d, y = d$mean + rnorm(n, sd = 0.3))
}, function(train, test) {
  test$label[!test$label %in% train$label] <- train$label[1]
  predict(lm(y ~ label + sin(6 * a) + b, train), test)
})

compare("Skewed target", 600, function(n) {
  d <- data.frame(matrix(rnorm(5 * n), n))
  d$mean <- exp(1 + d$X1 + 0.6 * d$X2 - 0.5 * d$X3 + 0.15^2 / 2)
  transform(d, y = d$mean * exp(rnorm(n, -0.15^2 / 2, 0.15)))
}, function(train, test) exp(guess(auto(log(y) ~ ., train), test)))

compare("Scattered spectra", 120, function(n) {
  bands <- outer(c(40, 70, 120, 150), 1:200, function(centre, at) exp(-((at - centre) / 15)^2))
  shares <- proportions(matrix(runif(4 * n, 0.5, 1.5), n), 1)
  x <- (shares %*% bands) * rlnorm(n, 0, 0.25) + rnorm(n, sd = 0.2) + rnorm(200 * n, sd = 0.001)
  data.frame(x, mean = 100 * shares[, 1], y = 100 * shares[, 1] + rnorm(n, sd = 0.2))
}, function(train, test) {
  snv <- function(d) data.frame(t(scale(t(d[1:200]))), y = d$y)
  guess(auto(y ~ ., snv(train)), snv(test))
})

# A target with 25 values, beside a related one with 800.
ratios <- vapply(1:5, FUN.VALUE = 0, function(seed) {
  set.seed(seed)
  d <- friedman_table(2800, 6)
  d$rare <- 5 + 0.5 * d$y + d$x6 + rnorm(2800, sd = 0.2)
  train <- transform(d[1:800, ], rare = replace(rare, -sample(800, 25), NA))
  test <- d[-(1:800), ]
  rmse(test$rare, guess(auto(cbind(y, rare) ~ ., train), test)[, "rare"]) /
    rmse(test$rare, guess(auto(rare ~ . - y, train), test))
})
cat(sprintf("A rare target: error / alone %.2f\n", mean(ratios)))

slump <- read.csv(data_file("concrete_slump.csv"))[-1]
names(slump)[8:10] <- targets <- c("slump", "flow", "strength")
set.seed(1)
slump <- slump[sample(nrow(slump)), ]
found <- lapply(1:5, function(k) {
  held <- seq_len(nrow(slump)) %% 5 == k - 1
  one <- function(name) {
    guess(auto(reformulate(".", name), slump[!held, c(names(slump)[1:7], name)]), slump[held, ])
  }
  joint <- timed(
    function() guess(auto(cbind(slump, flow, strength) ~ ., slump[!held, ]), slump[held, ]), 1
  )
  apart <- timed(function() sapply(targets, one), 1)
  squares <- function(own) c(colSums((own$value - slump[held, targets])^2), seconds = own$seconds^2)
  sqrt(cbind(squares(joint), squares(apart)))
})
total <- sqrt(Reduce(`+`, lapply(found, `^`, 2)))
cat(
  "Three outputs together / apart:", paste(rownames(total), round(total[, 1] / total[, 2], 2)), "\n"
)
