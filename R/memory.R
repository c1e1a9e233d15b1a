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
free_memory <- function(root = "") {
  in_proc <- function(file, label) read_amount(file.path(root, "proc", file), label)
  min(
    1024 * (in_proc("meminfo", "MemAvailable") + in_proc("meminfo", "SwapFree")),
    unlist(lapply(cgroup_versions, free_in_cgroups, root)),
    in_proc("self/limits", "Max address space") - 1024 * in_proc("self/status", "VmSize"),
    Inf,
    na.rm = TRUE
  )
}

lines_if_any <- function(file) {
  if (file.access(file, 4) == 0) readLines(file, warn = FALSE)
}

# The number after a `label` in a `file`, or NA.
read_amount <- function(file, label = "") {
  pattern <- paste0("^", label, ":?\\s*(\\d+).*")
  as.numeric(sub(pattern, "\\1", grep(pattern, lines_if_any(file), value = TRUE))[1])
}

# For each version of Linux's control groups: how the line that names R's own group starts, where
# the groups are, the files of their limit and their use, and the labels in their statistics of the
# cache and of the part of it that cannot be given up, such as files in a tmpfs.
cgroup_versions <- list(
  list(
    line = "^0::", folder = "sys/fs/cgroup", limit = "memory.max", used = "memory.current",
    cache = "file", shared = "shmem"
  ),
  list(
    line = "^\\d+:([^:]*,)?memory(,[^:]*)?:", folder = "sys/fs/cgroup/memory",
    limit = "memory.limit_in_bytes", used = "memory.usage_in_bytes", cache = "total_cache",
    shared = "total_shmem"
  )
)

# The bytes left in R's own group and in each above it, since systemd or Slurm may limit any of
# them.
free_in_cgroups <- function(version, root) {
  own <- grep(version$line, lines_if_any(file.path(root, "proc/self/cgroup")), value = TRUE)
  names <- unlist(strsplit(sub(version$line, "", own), "/", fixed = TRUE))
  folders <- Reduce(
    file.path, names[nzchar(names)], file.path(root, version$folder), accumulate = TRUE
  )
  vapply(folders, FUN.VALUE = 0, function(folder) {
    amount <- function(name, label = "") read_amount(file.path(folder, name), label)
    statistic <- function(label) sum(amount("memory.stat", label), na.rm = TRUE)
    amount(version$limit) -
      amount(version$used) +
      statistic(version$cache) -
      statistic(version$shared)
  })
}

# For cross-validating `fits` on a matrix: each thread's copies of its training rows, the products
# of the columns, the trees and kernels of a fit, and every fit's predictions.
check_grid_memory <- function(rows, columns, fits, threads) {
  each_thread <- 4 * rows * columns + 4 * min(columns, 5000)^2 + 600 * min(rows, 50000)
  check_memory(rows * columns + min(threads, 5 * fits) * each_thread + 4 * rows * fits)
}
