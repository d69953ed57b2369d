//! Links the optimised Linux binary for a quick start, since the kernel's work is half of a short run.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=startup.ld");
    let is = |name, value: &str| var(name).is_ok_and(|given| given == value);
    let mentions = |name, text| var(name).is_ok_and(|given| given.contains(text));
    if !is("CARGO_CFG_TARGET_OS", "linux") || !is("PROFILE", "release") {
        return;
    }
    // GNU ld and lld read the script. A linker of the user's choice, such as mold, may refuse it.
    let is_linker_chosen = var("RUSTC_LINKER").is_ok() || var("MOLD_PATH").is_ok();
    if !is_linker_chosen && !mentions("CARGO_ENCODED_RUSTFLAGS", "link") {
        println!("cargo::rustc-link-arg-bins=-T{}/startup.ld", env!("CARGO_MANIFEST_DIR"));
    }
    if is("CARGO_CFG_TARGET_ENV", "gnu") && !mentions("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        // A fixed address, as Go links helm and kubectl. Libraries, stack and heap are still placed at random.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // In place of libgcc_s, which would be one more library to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
