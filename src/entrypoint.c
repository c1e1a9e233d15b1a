// Forwards R's registration call to the Rust library, which also keeps the linker from dropping it.
void R_init_selfX_extendr(void *dll);
void register_extendr_panic_hook(void);

void R_init_selfX(void *dll) {
  register_extendr_panic_hook();
  R_init_selfX_extendr(dll);
}
