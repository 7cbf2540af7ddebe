//! Builds the stand-in classes into the host and exports them, so that the plug-in finds them when loaded.

fn main() {
    cxx_build::bridge("src/api.rs")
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
