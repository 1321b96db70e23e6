//! A new file is a new effect or transition, so the folder is watched.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
