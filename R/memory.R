# Refuses work that would not fit into memory, before it starts.

# `numbers` is an estimate of the doubles that the work holds at its peak.
check_memory <- function(numbers) {
  bytes <- 8 * numbers
  if (bytes > 5e7) {
    free <- free_memory()
    if (bytes > free) {
      gc()
      free <- free_memory()
    }
    if (bytes > free) {
      abort_memory(
        "This needs about ", format_bytes(bytes), ", and ", format_bytes(free), " is free."
      )
    }
  }
}

abort_memory <- function(...) {
  abort_selfx("memory", "There is not enough memory. ", ..., " Use fewer rows, columns or threads.")
}

format_bytes <- function(bytes) {
  format(structure(max(bytes, 0), class = "object_size"), units = "auto", standard = "SI")
}

# What Linux has left within the machine, the container and the process's own limit. Past the first
# two it kills R without a warning. Other systems swap or refuse, which core/src/memory.rs handles.
free_memory <- function() {
  read <- function(file, label = "") {
    lines <- if (file.exists(file)) readLines(file, warn = FALSE)
    pattern <- paste0("^", label, ":?\\s*(\\d+).*")
    as.numeric(sub(pattern, "\\1", grep(pattern, lines, value = TRUE))[1])
  }
  group <- function(limit, used, stat, cache) {
    file <- function(name) file.path("/sys/fs/cgroup", name)
    read(file(limit)) - read(file(used)) + read(file(stat), cache)
  }
  min(
    1024 * (read("/proc/meminfo", "MemAvailable") + read("/proc/meminfo", "SwapFree")),
    group("memory.max", "memory.current", "memory.stat", "file"),
    group(
      "memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes", "memory/memory.stat", "cache"
    ),
    read("/proc/self/limits", "Max address space") - 1024 * read("/proc/self/status", "VmSize"),
    Inf,
    na.rm = TRUE
  )
}

# For cross-validating `fits` on a matrix: each thread's copies of its training rows, the products
# of the columns, the trees and kernels of a fit, and every fit's predictions.
check_grid_memory <- function(rows, columns, fits, threads) {
  each_thread <- 4 * rows * columns + 4 * min(columns, 5000)^2 + 600 * min(rows, 50000)
  check_memory(rows * columns + min(threads, 5 * fits) * each_thread + 4 * rows * fits)
}
