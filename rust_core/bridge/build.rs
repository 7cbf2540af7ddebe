//! Compiles the C++ half of the bridge, and writes its header under `target/cxxbridge`.

fn main() {
    cxx_build::bridge("src/lib.rs").include("include").std("c++17").compile("crowdsim_cxx");
    println!("cargo::rerun-if-changed=src/lib.rs");
    println!("cargo::rerun-if-changed=include/host.h");
}
