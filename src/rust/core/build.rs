//! Rust has had AVX-512 since 1.89. An older compiler builds the same loops for AVX2.

fn main() {
    autocfg::new().emit_rustc_version(1, 89);
    autocfg::rerun_path("build.rs");
}
