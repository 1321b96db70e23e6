//! A new file is a new transition, so the folder is watched.

fn main() {
    println!("cargo::rerun-if-changed=transitions");
    println!("cargo::rerun-if-changed=include");
}
