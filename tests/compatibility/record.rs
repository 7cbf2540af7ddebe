//! A record of public names, one a line, which may only grow. The tests of the command and of the plug-in share this.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/compatibility")
}

/// Fails unless the record and the product have the same names. With `CROWDSIM_RECORD` set, new ones are recorded.
pub fn check(file: &str, names: Vec<String>) {
    let text = fs::read_to_string(folder().join(file)).unwrap();
    let (recorded, present): (BTreeSet<_>, BTreeSet<_>) =
        (text.lines().collect(), names.iter().map(String::as_str).collect());
    let lost: Vec<_> = recorded.difference(&present).collect();
    assert!(
        lost.is_empty(),
        "users' scripts and scenes depend on these lines of {file}; put them back: {lost:#?}"
    );
    if std::env::var_os("CROWDSIM_RECORD").is_some() {
        return fs::write(
            folder().join(file),
            present.iter().flat_map(|name| [name, "\n"]).collect::<String>(),
        )
        .unwrap();
    }
    let new: Vec<_> = present.difference(&recorded).collect();
    assert!(
        new.is_empty(),
        "{file} lacks these; if they are meant to stay for good, run scripts/record: {new:#?}"
    );
}
