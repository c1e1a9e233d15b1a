# 10-minute means of 200 tags in Parquet files, beside DuckDB's windowed SQL:
# Rscript bench/align-parquet.R [MILLIONS OF READINGS]
# It needs arrow, dbplyr, duckdb and callr. Each run has a process of its own, for its peak memory.

millions <- as.integer(c(commandArgs(trailingOnly = TRUE), 200)[1])
folder <- tempfile()
dir.create(folder)
set.seed(1)
for (part in seq_len(millions %/% 5)) {
  scans <- 25000 * (part - 1) + 1:25000
  arrow::write_parquet(sink = file.path(folder, sprintf("part-%03d.parquet", part)), data.frame(
    t = .POSIXct(1.7e9 + rep(10 * scans, each = 200) + round(runif(5e6, -2, 2), 3), "UTC"),
    tag = paste0("tag", 1:200), value = round(rnorm(5e6, 50), 4)
  ), chunk_size = 5e5)
}

in_process <- function(work) {
  callr::r(args = list(work, folder), function(work, folder) {
    connection <- function() {
      connection <- DBI::dbConnect(duckdb::duckdb(), config = list(threads = "2"))
      files <- DBI::dbQuoteString(connection, file.path(folder, "*.parquet"))
      DBI::dbExecute(connection, paste0("CREATE VIEW history AS FROM read_parquet(", files, ")"))
      connection
    }
    seconds <- system.time(means <- work(folder, connection))[["elapsed"]]
    peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    list(seconds = seconds, gb = as.double(gsub("[^0-9]", "", peak)) / 2^20, means = means)
  })
}

# A reading holds until the next, which may be in the next step.
peer <- in_process(function(folder, connection) {
  means <- DBI::dbGetQuery(connection(), "
    WITH timed AS (
      SELECT tag, value, epoch_us(t) / 1e6 AS since FROM history
    ), held AS (
      SELECT tag, value, since, lead(since) OVER (PARTITION BY tag ORDER BY since) AS until,
        600 * (floor(since / 600) + 1) AS edge
      FROM timed
    ), parts AS (
      SELECT tag, value, edge, least(until, edge) - since AS seconds FROM held
      WHERE until IS NOT NULL
      UNION ALL SELECT tag, value, edge + 600, until - edge FROM held WHERE until > edge
    )
    SELECT tag, edge, sum(value * seconds) / sum(seconds) AS mean FROM parts GROUP BY ALL")
  means[means$tag == "tag7", ]
})
cat(sprintf("DuckDB's SQL: %.0f s, %.1f GB\n", peer$seconds, peer$gb))

runs <- list(
  Arrow = function(folder, connection) {
    data <- arrow::open_dataset(folder)
    selfX::signals.align(data, "t", "10 min", "tag", "value", summary = "mean", threads = 2)[c(
      "time", "tag7"
    )]
  },
  DuckDB = function(folder, connection) {
    data <- dplyr::tbl(connection(), "history")
    selfX::signals.align(data, "t", "10 min", "tag", "value", summary = "mean", threads = 2)[c(
      "time", "tag7"
    )]
  }
)
for (name in names(runs)) {
  ours <- in_process(runs[[name]])
  apart <- abs(
    ours$means$tag7 - peer$means$mean[match(as.double(ours$means$time), peer$means$edge)]
  )
  cat(sprintf(
    "Through %s: %.0f s, %.2f of DuckDB's time, %.1f GB; the means differ by %.0e\n",
    name, ours$seconds, ours$seconds / peer$seconds, ours$gb, max(apart, na.rm = TRUE)
  ))
}
unlink(folder, recursive = TRUE)
