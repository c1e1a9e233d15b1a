# Preparation and feature selection: Rscript bench/prepare.R

source("bench/common.R")
set.seed(1)

correlated <- function(n, p, factors = 5) {
  x <- matrix(rnorm(n * factors), n)[, rep_len(seq_len(factors), p)] + rnorm(n * p)
  as.data.frame(x)
}

d <- correlated(1e5, 20)
a <- timed(function() test.correlation(d, threads = 1))
b <- timed(function() pcaPP::cor.fk(as.matrix(d)))
stopifnot(all.equal(a$value$table$estimate, b$value[lower.tri(b$value)]))
report_ratio("Kendall / pcaPP::cor.fk", a, b)

d <- correlated(1e4, 50)
a <- timed(function() pca.fa.owa(d, threads = 1))
b <- timed(function() {
  variances <- prcomp(d, scale. = TRUE)$sdev^2
  noise <- replicate(100, eigen(cor(matrix(rnorm(1e4 * 50), 1e4)), only.values = TRUE)$values)
  factanal(d, sum(cumprod(variances > apply(noise, 1, quantile, 0.95))))
})
stopifnot(a$value$factors == b$value$factors)
report_ratio("pca.fa.owa / R", a, b)

inputs <- paste0("x", 1:10)
found <- replicate(100, {
  sum(relief.owa(friedman_table(500), inputs, "y", k = 5)$selected %in% inputs[1:5])
})
cat("RELIEF finds", mean(found), "of Friedman's 5 inputs\n")

d <- friedman_table(1e6, 19)
dirty <- as.data.frame(lapply(d, function(v) replace(v, sample(1e6, 2000), c(NA, 1e4))))
dirty[1:10, ] <- NA
jobs <- list(
  initial.cleandata = function() initial.cleandata(dirty),
  outliers.missing.treatment = function() outliers.missing.treatment(dirty, threads = 2),
  relief.owa = function() relief.owa(d, names(d)[1:19], "y", threads = 2)
)
for (name in names(jobs)) {
  extra <- extra_memory(jobs[[name]])[["extra"]] / (as.numeric(object.size(d)) / 2^20)
  seconds <- timed(jobs[[name]])$seconds
  cat(sprintf(
    "%-28s 1,000,000 x 20: %.2f s, extra memory %.1f times the table\n", name, seconds, extra
  ))
}
