//! Links the few things that the commands take from GCC's C++ and unwinding libraries into them.
//! Loading those libraries would cost a quarter of the time that a small model takes.

use std::env;
use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if !env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        return;
    }
    let compiler = cc::Build::new().cpp(true).get_compiler();
    for library in ["stdc++", "gcc_eh"] {
        // Some distributions ship the archive in a package of its own, and then only the name comes back.
        let found = compiler.to_command().arg(format!("-print-file-name=lib{library}.a")).output();
        if found.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_absolute()) {
            println!("cargo::rustc-link-lib=static:-bundle={library}");
        }
    }
}
