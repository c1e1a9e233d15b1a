# The laboratory's samples in signals.align(). Each goes on its nearest row alone.

# The `columns` of the samples in an `export`, and a `text` on them.
place_samples <- function(export, request, grid) {
  tags <- shared_tags(list(export))
  times <- grid$times
  count <- length(times) - 1
  halfway <- c(times[-1] - diff(times) / 2, times[count + 1] + grid$step / 2)
  parts <- lapply(read_window(export$window, export, request, tags)$sources, function(source) {
    tag <- source$tags[source$places %||% rep(1, length(source$values))]
    samples <- data.frame(tag, row = findInterval(source$times, halfway), value = source$values)
    samples[is.finite(samples$value) & !is.na(tag), ]
  })
  samples <- do.call(rbind, c(parts, list(data.frame(tag = 0, row = 0, value = 0)[0, ])))
  for (k in seq_along(tags)) {
    samples <- samples[!(samples$tag == k & samples$value %in% tags[[k]]$codes), ]
  }
  inside <- samples$row %in% seq_len(count)
  if (!any(inside) && nrow(samples) > 0) {
    warn_selfx("lab", "No sample of `lab` lies within the times of `data`.")
  }
  columns <- Map(tags, seq_along(tags), f = function(tag, k) {
    of_tag <- samples[inside & samples$tag == k, ]
    value <- stats::ave(of_tag$value, of_tag$row, FUN = if (length(tag$labels) > 0) min else mean)
    with_labels(replace(rep(NA_real_, count), of_tag$row, value), tag$labels)
  })
  shared <- sum(duplicated(samples[inside, c("tag", "row")]))
  list(columns = columns, text = c(
    paste0("Put ", count_of(sum(inside), "laboratory value"), " on their nearest rows."),
    if (shared > 0) paste0("Averaged ", format_count(shared), " of them with others on their row."),
    if (!all(inside)) paste0("Left out ", format_count(sum(!inside)), " that lie outside the grid.")
  ))
}
