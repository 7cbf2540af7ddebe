//! Kills, full disks and damaged bytes, through the command.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use crate::cases::{each, is_long};
use crate::desk::Desk;

/// The ways to write x.crowd: with a draft that resumes, with checkpoints too, and with a nameless draft.
const WRITERS: [&str; 3] = [
    "run fight.toml -o x.crowd --seed 5",
    "run fight.toml -o x.crowd --seed 5 --checkpoint 0",
    "retake fight.crowd -o x.crowd --pick red:0 --frames 390:400",
];

/// The fight, which stands for an earlier cache, and what each of [`WRITERS`] puts in its place.
struct Takes {
    source: Desk,
    later: [Vec<u8>; 3],
}

impl Takes {
    fn new() -> Self {
        let source = Desk::with_fight();
        let later = WRITERS.map(|line| {
            source.ok(line);
            source.bytes("x.crowd")
        });
        assert!(!later.contains(&source.bytes("fight.crowd")));
        Self { source, later }
    }

    fn lay_out(&self, desk: &Desk) -> Vec<u8> {
        for [from, to] in [["fight.toml"; 2], ["fight.crowd"; 2], ["fight.crowd", "x.crowd"]] {
            desk.write(to, self.source.bytes(from));
        }
        desk.bytes("x.crowd")
    }
}

fn draft_size(desk: &Desk) -> Option<u64> {
    let name = desk.names().into_iter().find(|name| name.ends_with(".draft") || name.ends_with(".part"))?;
    Some(fs::metadata(desk.path(&name)).ok()?.len())
}

#[test]
fn a_kill_during_a_write_spares_the_earlier_cache() {
    let takes = Takes::new();
    each("kill", [9, 200], |dice, desk| {
        let writer = dice.below(WRITERS.len());
        // A run may finish before the kill comes, which does not count.
        for _ in 0..200 {
            let earlier = takes.lay_out(desk);
            let size = dice.below(takes.later[writer].len()) as u64;
            let mut child =
                desk.command(WRITERS[writer]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            while child.try_wait().unwrap().is_none() && draft_size(desk) < Some(size) {
                thread::sleep(Duration::from_micros(200));
            }
            child.kill().unwrap();
            let is_killed = child.wait().unwrap().signal().is_some();
            if !is_killed || draft_size(desk).is_none() {
                assert!(desk.bytes("x.crowd") == takes.later[writer]);
                continue;
            }
            assert!(desk.bytes("x.crowd") == earlier);
            desk.ok(WRITERS[writer]);
            assert!(desk.bytes("x.crowd") == takes.later[writer]);
            return true;
        }
        panic!("no kill came during a write");
    });
}

#[test]
fn a_disk_that_fills_at_any_point_spares_the_earlier_cache() {
    let takes = Takes::new();
    each("full", [6, 100], |dice, desk| {
        let (earlier, writer) = (takes.lay_out(desk), dice.below(WRITERS.len()));
        let whole = takes.later[writer].len();
        let room = if dice.one_in(4) { dice.pick(&[0, whole - 1]) } else { dice.below(whole) };
        let said = String::from_utf8(desk.cut_short(WRITERS[writer], room, true).stderr).unwrap();
        assert!(said.contains("cannot be written") && desk.bytes("x.crowd") == earlier, "{said}");
        desk.ok(WRITERS[writer]);
        assert!(desk.bytes("x.crowd") == takes.later[writer]);
        assert_eq!(desk.names(), ["fight.crowd", "fight.toml", "x.crowd"]);
        true
    });
}

#[test]
fn any_flipped_or_missing_byte_exits_1_and_costs_at_most_one_frame() {
    let desk = Desk::with_fight();
    desk.ok("run fight.toml --agents 2 --frames 60:63 -o sound.crowd");
    desk.ok("export sound.crowd -o sound.csv");
    let (sound, rows) = (desk.bytes("sound.crowd"), desk.text("sound.csv"));
    println!("{} bytes", sound.len());
    for at in (0..sound.len()).step_by(if is_long() { 1 } else { 97 }) {
        let (head, tail) = sound.split_at(at);
        for middle in [&[tail[0] ^ 1 << (at % 8)][..], &[]] {
            desk.write("x.crowd", [head, middle, &tail[1..]].concat());
            desk.refuses(1, "info x.crowd", "damaged");
            desk.refuses(1, "export x.crowd -o x.csv", "damaged");
            let (saved, mut rest) = (desk.text("x.csv"), rows.lines());
            assert!(saved.lines().all(|row| rest.any(|other| other == row)), "byte {at}");
            assert!(saved.lines().count() + 2 >= rows.lines().count(), "byte {at}");
            ["x.crowd", "x.csv"].iter().for_each(|name| fs::remove_file(desk.path(name)).unwrap());
        }
    }
}
