//! Builds the stand-in classes into the host and exports them, so that the plug-in finds them when loaded.

fn main() {
    let mut build = cxx_build::bridge("src/api.rs");
    if std::env::var_os("CARGO_FEATURE_SANITIZE").is_some() {
        build.flag("-fsanitize=address");
        // First, since it must come before any library whose allocations it watches.
        println!("cargo::rustc-link-lib=asan");
    }
    build
        .files([
            "cpp/values.cpp",
            "cpp/surfaces.cpp",
            "cpp/nodes.cpp",
            "cpp/commands.cpp",
            "cpp/messages.cpp",
        ])
        .include("cpp")
        .std("c++17")
        .link_lib_modifier("+whole-archive")
        .compile("stand_in");
    println!("cargo::rustc-link-arg=-rdynamic");
    println!("cargo::rerun-if-changed=cpp");
    println!("cargo::rerun-if-changed=src/api.rs");
}
