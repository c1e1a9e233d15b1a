# End qualities, their intervals, odd batches and remaining lives:
# Rscript bench/batches.R DATA [quality] [cover] [watch] [life] [scale]

source("bench/common.R")
source("bench/batch-processes.R")
parts <- commandArgs(trailingOnly = TRUE)[-1]
if (length(parts) == 0) parts <- c("quality", "cover", "watch", "life", "scale")

record <- function(name) read.csv(data_file("batches", paste0(name, ".csv")))
hushed <- function(code) suppressWarnings(suppressMessages(code))

# Whether each row is the one at which this `share` of its batch has run.
is_at <- function(batch, share) {
  ave(batch, batch, FUN = seq_along) == pmax(round(share * ave(batch, batch, FUN = length)), 1)
}

if ("quality" %in% parts) {
  about <- record("sbr-batches")
  qualities <- names(about)[2:6]
  d <- merge(record("sbr"), about[c("batch", qualities)])
  fold <- about$fold[match(d$batch, about$batch)]
  formula <- reformulate(".", str2lang(paste0("cbind(", toString(qualities), ")")))
  predicted <- guessed <- as.matrix(d[qualities])
  seconds <- cpu_seconds(for (k in 1:5) {
    set.seed(k)
    model <- hushed(selfx(formula, d[fold != k, ], time = "time", batch = "batch"))
    predicted[fold == k, ] <- hushed(predict(model, d[fold == k, ]))
    guessed[fold == k, ] <- rep(colMeans(about[about$fold != k, qualities]), each = sum(fold == k))
  })
  for (share in c(0.25, 0.5, 0.75, 1)) {
    squares <- function(fit) colSums((fit - d[qualities])[d$time == 200 * share, ]^2)
    ratios <- sqrt(squares(predicted) / squares(guessed))
    cat(
      sprintf("sbr at %3.0f%%: %.3f (%s)\n", 100 * share, mean(ratios), toString(round(ratios, 2)))
    )
  }
  cat(sprintf("%.1f CPU seconds for each quality\n", seconds / 25))
}

if ("cover" %in% parts) {
  shares <- c(0.25, 0.5, 0.75, 0.9, 1)
  for (name in names(batch_processes)) {
    for (count in c(20, 60)) {
      results <- vapply(1:12, FUN.VALUE = matrix(0, 4, length(shares)), function(seed) {
        set.seed(seed)
        model <- hushed(
          selfx(y ~ ., batch_processes[[name]](count), batch = "batch", effort = "quick")
        )
        fresh <- batch_processes[[name]](150)
        served <- hushed(augment(model, newdata = fresh, interval = "prediction"))
        vapply(shares, FUN.VALUE = numeric(4), function(share) {
          with(served[is_at(fresh$batch, share), ], c(
            mean(y >= .lower & y <= .upper), mean(.upper - .lower) / sd(y),
            rmse(y, .fitted) / sd(y),
            mean(.status == "outside")
          ))
        })
      })
      cat(name, "with", count, "batches\n")
      print(
        round(
          `dimnames<-`(
            rowMeans(results, dims = 2), list(c("cover", "width", "error", "outside"), shares)
          ),
          2
        )
      )
    }
  }
}

if ("watch" %in% parts) {
  phases <- list(etch = "Step_Number", sbr = NULL, nylon = "Tag01")
  for (name in names(phases)) {
    for (phase in unique(list(phases[[name]], NULL))) {
      d <- record(name)
      about <- record(paste0(name, "-batches"))
      signals <- setdiff(names(d), c("batch", "time", phases[[name]]))
      counts <- rowSums(sapply(1:5, function(k) {
        is_reference <- about$role == "normal" & about$watch_fold != k
        detector <- hushed(
          anomaly.detector(
            d[d$batch %in% about$batch[is_reference], ], signals, batch = "batch", phase = phase
          )
        )
        verdicts <- anomaly.batches(predict(detector, d[!d$batch %in% about$batch[is_reference], ]))
        roles <- about$role[match(verdicts$batch[verdicts$anomaly], about$batch)]
        c(
          sum(roles == "faulty") / 5, sum(roles == "normal"), nrow(detector$audit),
          detector$core$path$is_warped
        )
      }))
      cat(sprintf(
        "%s%s: found %.1f of %d, flagged %d of %d normal; %d findings, %d of 5 warped\n", name,
        if (is.null(phase)) "" else " by phase", counts[1], sum(about$role == "faulty"), counts[2],
        sum(about$role == "normal"), counts[3], counts[4]
      ))
    }
  }
}

if ("life" %in% parts) {
  train <- record("engines-train")
  test <- transform(record("engines-test"), life = pmin(life, 125))
  is_last <- !duplicated(test$unit, fromLast = TRUE)
  score <- function(label, d, ...) {
    d$life <- pmin(d$life, 125)
    seconds <- cpu_seconds(model <- hushed(selfx(life ~ ., d, time = "cycle", batch = "unit", ...)))
    served <- hushed(augment(model, newdata = test, interval = "prediction"))
    is_covered <- test$life >= served$.lower & test$life <= served$.upper
    with(served[is_last, ], cat(sprintf(
      "%s: RMSE %.1f (reported %.1f), bias %.1f, cover %.2f (all %.2f), outside %.2f, %.0f CPU s\n",
      label,
      rmse(life, .fitted), model$metrics[["RMSE"]], mean(.fitted - life),
      mean(is_covered[is_last]), mean(is_covered), mean(.status == "outside"), seconds
    )))
  }
  for (effort in c("quick", "normal")) {
    set.seed(1)
    score(paste("All engines,", effort), train, effort = effort)
  }
  # All engines started together, and the record ends when the 16th has failed.
  lives <- tapply(train$cycle, train$unit, max)
  now <- sort(lives)[16]
  young <- train[train$cycle <= now, ]
  running <- names(lives)[lives > now]
  young$life[young$unit %in% running] <- now - young$cycle[young$unit %in% running]
  set.seed(1)
  score(paste(sum(lives <= now), "failed, the rest running"), young, running = running)
  score("The same without the running ones", young[!young$unit %in% running, ])
}

if ("scale" %in% parts) {
  set.seed(1)
  d <- wide_batches(1000, 500, 30)
  plain <- friedman_table(5e5, 20)
  fit <- function() model <<- selfx(y ~ ., d, time = "time", batch = "batch", threads = 2)
  seconds <- system.time(memory <- extra_memory(fit))[["elapsed"]]
  peer <- timed(function() selfx(y ~ ., plain, threads = 2), 1)$seconds
  cat(sprintf(
    "1,000 batches: %.0f s, %.2f of the time on 500,000 x 20; peak %.1f GB; R2 %.2f\n", seconds,
    seconds / peer, memory[["peak"]] / 1024, model$metrics[["R2"]]
  ))
  calls <- list(
    predict = function() predict(model, d, interval = "prediction"),
    `predict one batch` = function() predict(model, d[1:300, ], interval = "prediction"),
    detector = function() {
      detector <<- anomaly.detector(d[names(d) != "y"], time = "time", batch = "batch")
    },
    `its predict` = function() predict(detector, d),
    `its predict, one batch` = function() predict(detector, d[1:300, ])
  )
  for (name in names(calls)) {
    cat(sprintf("%s: %.2f s\n", name, timed(function() hushed(calls[[name]]()), 1)$seconds))
  }
}
