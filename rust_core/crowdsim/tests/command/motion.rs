//! Matched motion in caches, and `crowdsim motion`.

use crowdsim_animate::Pose;
use crowdsim_formats::Cache;
use crowdsim_simd::Workers;
use test_macros::{data_test, test_data};

use crate::TestDir;

const STREET: &str = "frames = [1, 330]
[[group]]\nname = 'east'\nkind = 'walker'\ncount = 3\nat = [-6, 0, 0]\ngoal = [9, 0, 0]\nglance = 0
[[group]]\nname = 'west'\nkind = 'walker'\ncount = 3\nat = [6, 0, 0]\ngoal = [-9, 0, 0]\nglance = 0\n";

/// The poses on some frames, read in that order.
fn poses(dir: &TestDir, name: &str, edits: Option<&str>, frames: &[i64]) -> Vec<Vec<Pose>> {
    let mut cache = Cache::open_edited(&dir.path(name), edits.map(|it| dir.path(it)).as_deref()).unwrap();
    let animator = crowdsim_shot::animator(&cache.scene().unwrap()).unwrap();
    let (mut window, workers) = (animator.window(), Workers::new(1));
    let pose = |&frame: &i64| {
        let mut poses = Vec::new();
        animator.pose_all(&window.at(&mut cache, frame as f64, &workers).unwrap(), &workers, &mut poses);
        poses
    };
    frames.iter().map(pose).collect()
}

fn checkpoints(dir: &TestDir, name: &str) -> usize {
    dir.bytes(name).windows(8).filter(|bytes| bytes == b"\xc5CHKPERF").count()
}

#[test]
fn stored_checkpoints_a_late_start_and_a_replay_all_give_the_same_poses() {
    for fps in [24, 60] {
        let (dir, frames) = (TestDir::new(), [231, 199, 200, 215]);
        dir.write("street.toml", format!("fps = {fps}\n{STREET}"));
        dir.ok("run street.toml");
        dir.ok("run street.toml --paths-only -o bare.crowd");
        dir.ok("run street.toml --paths-only --frames 200:230 -o part.crowd");
        assert!(checkpoints(&dir, "street.crowd") > 0);
        assert_eq!(["bare.crowd", "part.crowd"].map(|name| checkpoints(&dir, name)), [0, 1]);
        let replayed = poses(&dir, "bare.crowd", None, &frames);
        assert!(
            ["street.crowd", "part.crowd"].iter().all(|name| poses(&dir, name, None, &frames) == replayed),
            "{fps}"
        );
    }
}

#[test]
fn the_stored_falls_of_a_battle_are_those_of_a_replay() {
    let (dir, frames) = (TestDir::new(), [193, 230]);
    let army = |x: i32| format!("[[group]]\nkind = 'soldier'\ncount = 12\nfiles = 6\nat = [{x}, 0, 0]\n");
    let walker = "[[group]]\nname = 'far'\nkind = 'walker'\ncount = 1\nat = [0, 0, 60]\nwander = 1\n";
    let blast = "[[blast]]\nframe = 150\nat = [0, 0, 0]\nradius = 4";
    dir.write("fight.toml", format!("frames = [1, 300]\n{}{}{walker}{blast}", army(-3), army(3)));
    dir.ok("run fight.toml");
    dir.ok("run fight.toml --paths-only -o bare.crowd");
    dir.ok("run fight.toml --frames 190:230 -o part.crowd");
    dir.ok("retake fight.crowd -o again.crowd --pick far --seed 2");
    crowdsim::Scene::open(dir.path("fight.toml")).unwrap().simulate(dir.path("api.crowd"), None).unwrap();
    let soldiers = |name| Vec::from_iter(poses(&dir, name, None, &frames).iter().map(|it| it[..24].to_vec()));
    for name in ["fight.crowd", "part.crowd", "again.crowd", "api.crowd"] {
        assert!(checkpoints(&dir, name) > 0 && soldiers(name) == soldiers("bare.crowd"), "{name}");
    }
}

#[test]
fn an_edit_or_a_retake_changes_the_performance_of_those_that_it_touches_alone() {
    let dir = TestDir::new();
    dir.write("street.toml", STREET);
    dir.write("notes.toml", "[[edit]]\ngroup = 'east'\nagents = [0]\nturn = 90\n[[edit]]\ngroup = 'west'\nhide = true\nframes = [1, 40]");
    dir.ok("run street.toml");
    dir.ok("run street.toml --frames 150:260 -o part.crowd");
    let [approved] = &poses(&dir, "street.crowd", None, &[210])[..] else { panic!() };
    let played = |name, edits| poses(&dir, name, edits, &Vec::from_iter(150..=210)).pop().unwrap();
    let edited = &poses(&dir, "street.crowd", Some("notes.toml"), &[210])[0];
    assert!(
        edited[0] != approved[0]
            && edited[1..] == approved[1..]
            && *edited == played("street.crowd", Some("notes.toml"))
    );

    for name in ["street.crowd", "part.crowd"] {
        dir.ok(&format!("retake {name} --pick east:0 --frames 150:260 --via 5,0,1 -o again.crowd"));
        let retaken = &poses(&dir, "again.crowd", None, &[210])[0];
        assert!(checkpoints(&dir, "again.crowd") > 1);
        assert!(
            retaken[0] != approved[0]
                && retaken[1..] == approved[1..]
                && *retaken == played("again.crowd", None),
            "{name}"
        );
    }
}

#[test]
fn the_report_says_what_a_set_covers_and_what_a_shot_missed() {
    let dir = TestDir::new();
    let row =
        |report: &str, kind: &str| report.lines().find(|line| line.starts_with(kind)).unwrap().to_owned();
    assert!(row(&dir.ok("motion crowdsim:women"), "going backwards").ends_with(" s"));
    let keys = "[[track]]\ngroup = 'dancer'\nsetting = 'at'\nframes = [1, 96]\npoints = [[0, 0, 0], [12, 0, 0]]\ncurve = 'linear'
        [[track]]\ngroup = 'dancer'\nsetting = 'facing'\nframes = [1, 96]\nvalues = [0, 0]";
    dir.write(
        "dance.toml",
        format!("frames = [1, 96]\n[[group]]\nname = 'dancer'\nkind = 'walker'\ncount = 1\n{keys}"),
    );
    dir.ok("run dance.toml");
    let report = dir.ok("motion dance.crowd");
    assert!(row(&report, "sidestepping").contains("dancer:0 from frame"), "{report}");
    assert_eq!(report, dir.ok("motion dance.toml"));
    assert!(dir.ok("bench dance.toml --poses").contains("posed frames a second"));
    let performed = dir.ok("bench dance.toml --performance");
    assert!(performed.contains("performance: ") && !performed.contains("posing"), "{performed}");
}

#[test]
fn capture_that_cannot_be_used_is_refused_with_its_cause() {
    let dir = TestDir::new();
    dir.write("empty/notes.txt", "none yet");
    dir.write("broken/a.bvh", "HIERARCHY\nROOT");
    dir.write("creatures/a.glb", include_bytes!("../../../../examples/creature.glb"));
    for (folder, cause) in [
        ("empty", "holds no motion capture"),
        ("broken", "a.bvh"),
        ("creatures", "not recognised as human"),
        ("gone", "there is no file"),
    ] {
        dir.write("street.toml", format!("{STREET}motion = '{folder}'"));
        dir.refuses(1, "run street.toml", cause);
    }
}

#[data_test]
fn a_folder_travels_in_its_cache_and_in_a_farm_job() {
    let dir = TestDir::new();
    for (from, to) in [
        ("Male1_B3_Walk", "capture/walks/a.BVH"),
        ("Male1_A2_Sway", "capture/b.bvh"),
        ("Male1_A9_LieDown", "capture/c.bvh"),
    ] {
        dir.write(to, std::fs::read(test_data!(format!("mocap/accad_male1/{from}.bvh"))).unwrap());
    }
    dir.write("capture/._b.bvh", [0, 5, 22, 7]);
    dir.write("street.toml", format!("{}motion = 'capture'", STREET.replace("330", "40")));
    let [_, warnings] = dir.exits(0, "run street.toml");
    assert!(warnings.contains("\"capture\" leaves out \"c.bvh\""), "{warnings}");
    dir.ok("farm street.toml -o job");
    assert_eq!(dir.bytes("job/assets/capture/walks/a.BVH"), dir.bytes("capture/walks/a.BVH"));
    let before = poses(&dir, "street.crowd", None, &[30]);
    std::fs::remove_dir_all(dir.path("capture")).unwrap();
    assert!(poses(&dir, "street.crowd", None, &[30]) == before);
}
