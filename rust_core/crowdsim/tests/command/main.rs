//! The `crowdsim` command, run as a user runs it.

mod bodies;
mod characters;
mod checks;
mod edits;
mod exports;
mod farms;
mod plans;
mod previews;
#[cfg(unix)]
mod resuming;
mod retakes;
mod running;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// A short fight, six against six, that starts on frame -10.
const FIGHT: &str = "frames = [-10, 400]
[[group]]\nname = 'red'\nkind = 'soldier'\ncount = 6\nat = [-3, 0, 0]
[[group]]\nname = 'blue'\nkind = 'soldier'\ncount = 6\nat = [3, 0, 0]
";

/// An empty folder to work in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `FIGHT` in fight.toml, and simulated into fight.crowd.
    fn with_fight() -> Self {
        let desk = Self::new();
        desk.write("fight.toml", FIGHT);
        desk.ok("run fight.toml");
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_crowdsim"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs a command that must exit with `code`, and gives its standard output and error.
    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> [String; 2] {
        let output = self.command(line).output().unwrap();
        let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{line}: {texts:?}");
        texts
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        self.exits(0, line)[0].clone()
    }

    #[track_caller]
    fn refuses(&self, code: i32, line: &str, cause: &str) {
        let [_, error] = self.exits(code, line);
        assert!(error.contains(cause), "{line}: {error}");
    }

    fn info(&self, cache: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("info {cache} --json"))).unwrap()
    }
}
