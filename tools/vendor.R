# Packs the crates into src/rust/vendor.tar.xz, and lists their authors and licences in
# inst/AUTHORS and DESCRIPTION. tools/tarball.sh runs it on a copy of the package.

cargo <- function(...) {
  args <- c(..., "--locked", "--manifest-path", "src/rust/Cargo.toml")
  lines <- system2("cargo", args, stdout = TRUE)
  if (!is.null(attr(lines, "status"))) stop("cargo failed.")
  lines
}

desktops <- c(
  "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-unknown-linux-musl",
  "x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-gnu",
  "aarch64-pc-windows-gnullvm"
)
tree <- cargo("tree", "--edges", "normal,build", "--prefix", "none", paste0("--target=", desktops))
built <- unique(sub("^(\\S+) v(\\S+).*", "\\1-\\2", tree))

stage <- tempfile()
vendor <- file.path(stage, "vendor")
invisible(cargo("vendor", "--quiet", "--versioned-dirs", "--respect-source-config", vendor))
for (crate in list.files(vendor, full.names = TRUE)) {
  # Cargo wants a manifest for every crate in the lock file, also for those that it never builds.
  unwanted <- if (basename(crate) %in% built) {
    c("tests", "benches", "examples", "docs", ".github", "Cargo.lock")
  } else {
    setdiff(list.files(crate), "Cargo.toml")
  }
  unlink(file.path(crate, unwanted), recursive = TRUE)
  if (!basename(crate) %in% built) {
    dir.create(file.path(crate, "src"))
    file.create(file.path(crate, "src", "lib.rs"))
  }
  sums <- file.path(crate, ".cargo-checksum.json")
  package <- jsonlite::read_json(sums)$package
  jsonlite::write_json(
    list(files = setNames(list(), character()), package = package), sums, auto_unbox = TRUE
  )
}
dir.create(file.path(stage, ".cargo"))
writeLines(
  c("[source.crates-io]", 'replace-with = "vendored"', "[source.vendored]", 'directory = "vendor"'),
  file.path(stage, ".cargo", "config.toml")
)
packing <- c("-cJf", "src/rust/vendor.tar.xz", "-C", stage, "vendor", ".cargo")
stopifnot(system2("tar", packing, env = "XZ_OPT=-9e") == 0)

crates <- jsonlite::fromJSON(cargo("metadata", "--format-version", "1"))$packages
crates <- crates[paste0(crates$name, "-", crates$version) %in% built & !is.na(crates$source), ]
authors <- vapply(crates$authors, function(names) toString(sub(" *<.*", "", names)), "")
authors[authors == ""] <- paste("the authors of", crates$name[authors == ""])
licensed <- vapply(file.path(vendor, paste0(crates$name, "-", crates$version)), function(crate) {
  any(grepl("licen[cs]e|copying", list.files(crate), ignore.case = TRUE))
}, TRUE)
writeLines(useBytes = TRUE, con = "inst/AUTHORS", c(
  "selfX is built with these Rust crates. Their licence texts are in src/rust/vendor.tar.xz.",
  paste0(
    "These ship none, and name a standard licence instead: ", toString(crates$name[!licensed]), "."
  ),
  "", paste0(crates$name, " ", crates$version, " (", crates$license, "): ", authors)
))

description <- paste(readLines("DESCRIPTION", encoding = "UTF-8"), collapse = "\n")
names <- toString(sort(unique(unlist(strsplit(authors, ", "))), method = "radix"))
copyright <- paste0(
  "Copyright: The 'Rust' crates, whose licences are in inst/AUTHORS, are by ", names, "."
)
field <- regexpr("Copyright:[^\n]*(\n [^\n]*)*", description)
regmatches(description, field) <- paste(strwrap(copyright, 80, exdent = 4), collapse = "\n")
writeLines(description, "DESCRIPTION", useBytes = TRUE)
