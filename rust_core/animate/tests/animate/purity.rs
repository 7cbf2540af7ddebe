//! A pose depends on the scene and the time alone, and costumes on their seed alone.

use crowdsim_formats::{Cache, CacheWriter};
use crowdsim_scene::Scene;
use crowdsim_sim::{Simulation, Timeline};
use crowdsim_simd::Workers;

use crate::motion::FIGHT;
use crate::{PosedShot, scene};

/// Checks that playing, jumping about on other threads, and a cache all give the same bits.
pub fn check_purity(scene: &Scene) {
    let (mut shot, [first, last]) = (PosedShot::new(scene, 2), scene.shot.frames());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.crowd");
    let mut writer = CacheWriter::create(&path, scene, [first, last]).unwrap();
    writer.add_events(shot.timeline.events());
    (first..=last).for_each(|frame| writer.add_frame(&shot.timeline.frame(frame as f64)).unwrap());
    writer.finish(0, &[]).unwrap();

    let (mut cache, workers) = (Cache::open(&path).unwrap(), Workers::new(3));
    let animator = crowdsim_shot::animator(&cache.scene().unwrap()).unwrap();
    let mut timeline = Timeline::new(scene, workers.clone()).unwrap();
    for is_cached in [true, false] {
        let (mut window, mut poses, count) = (animator.window(), Vec::new(), shot.poses.len());
        for time in (0..20).map(|jump| (count - 1 + jump * 131) % count).chain([0]) {
            let frame = first as f64 + time as f64 / 2.0;
            let moment = if is_cached {
                window.at(&mut cache, frame, &workers).unwrap()
            } else {
                window.at(&mut timeline, frame, &workers).unwrap()
            };
            animator.pose_all(&moment, &workers, &mut poses);
            assert!(poses == shot.poses[time], "{time} half frames in");
        }
    }
}

#[test]
fn poses_are_the_same_played_scrubbed_and_cached() {
    let birds = "[[group]]\nkind = 'bird'\ncount = 2\nat = [0, 30, 0]";
    for time in ["frames = [-20, 220]", "fps = 60\nframes = [1001, 1400]", "fps = 10\nframes = [0, 80]"] {
        check_purity(&scene(&format!("{time}\n[world]\nground = 'slope'\n{FIGHT}{birds}")));
    }
}

#[test]
fn leaving_agents_out_of_the_performance_changes_no_other_pose() {
    let scene = scene("frames = [1, 60]\n[[group]]\nkind = 'walker'\ncount = 4\ngoal = [6, 0, 15]");
    let (mut shot, workers, mut poses) = (PosedShot::new(&scene, 1), Workers::new(1), Vec::new());
    let mut window = shot.animator.window();
    window.leave_out([2]);
    for (time, whole) in shot.poses.iter().enumerate() {
        window.leave_out((time == 30).then_some(0));
        let Ok(moment) = window.at(&mut shot.timeline, 1.0 + time as f64, &workers);
        shot.animator.pose_all(&moment, &workers, &mut poses);
        let is_same = [0, 1, 2, 3].map(|id| poses[id] == whole[id]);
        assert_eq!(is_same, [time < 30, true, false, true], "{time} frames in");
    }
}

/// Every machine must give this. It changes only with a deliberate change to how bodies move. If matched motion
/// changes, raise `VERSION` in `stage/roster.rs` too.
#[test]
fn a_fight_a_walker_a_bird_and_a_fish_have_their_recorded_poses() {
    let walker = "[[group]]\nkind = 'walker'\ncount = 2\nat = [0, 0, 12]\ngoal = [6, 0, 15]";
    let animals =
        ["bird", "fish"].map(|kind| format!("[[group]]\nkind = '{kind}'\ncount = 1\nat = [0, 30, 0]\n"));
    let shot = PosedShot::new(
        &scene(&format!("frames = [1, 240]\n[world]\nground = 'slope'\n{FIGHT}{}{walker}", animals.concat())),
        2,
    );
    let numbers = shot.poses.iter().flatten().flat_map(|pose| {
        let joints = pose.joints.iter().map(|joint| (joint.translation, joint.rotation));
        joints
            .chain([(pose.position, pose.rotation)])
            .flat_map(|(at, turn)| at.to_array().into_iter().chain(turn.to_array()))
    });
    // FNV-1a, a number at a time.
    let hash = numbers.fold(0xcbf2_9ce4_8422_2325, |hash: u64, number| {
        (hash ^ u64::from(number.to_bits())).wrapping_mul(0x100_0000_01b3)
    });
    assert_eq!(format!("{hash:016x}"), "0f4166d796604db4");
}

#[test]
fn feet_cross_the_edge_of_an_endless_plane() {
    let text =
        "[world]\nwrap = [6, 6]\n[[group]]\nkind = 'walker'\ncount = 1\nat = [3, 0, 3]\ngoal = [3, 0, 900]";
    let (degrees, culprit) = PosedShot::new(&scene(text), 8).fastest_turn();
    assert!(degrees < 60.0, "{degrees} degrees a frame: {culprit}");
}

#[test]
fn costumes_move_no_agent_and_one_more_soldier_changes_no_other_look() {
    let looks = |text: &str, ids: [usize; 6]| {
        let animator = crowdsim_shot::animator(&scene(text)).unwrap();
        ids.map(|id| (animator.look(id).clone(), animator.variant(id).skeleton().clone()))
    };
    let state = |text: &str| {
        let mut simulation = Simulation::new(&scene(text), Workers::new(1)).unwrap();
        (0..240).for_each(|_| simulation.step());
        simulation.frame()
    };
    let reseeded = FIGHT.replace("count", "costume_seed = 9\nbuild = 0.9\nheight = 2\ncount");
    let (ids, usual) = ([0, 1, 2, 3, 4, 5], looks(FIGHT, [0, 1, 2, 3, 4, 5]));
    assert_eq!(state(&reseeded), state(FIGHT));
    assert!(looks(&reseeded, ids).iter().zip(&usual).all(|(a, b)| a.0 != b.0));
    assert_eq!(looks(&FIGHT.replacen("count = 3", "count = 4", 1), [0, 1, 2, 4, 5, 6]), usual);
}

#[test]
fn the_joints_of_a_fish_with_muscles_lie_along_its_body_live_and_cached() {
    let fish =
        "[[group]]\nkind = 'fish'\ncount = 1\nspeed = 0.5\nfacing = 0\ngoal = [3, 1, -9]\ndiversity = 0\n";
    let scene = scene(&format!("frames = [1, 60]\n{fish}locomotion = 'muscles'\n{fish}at = [0, 9, 0]"));
    check_purity(&scene);
    let (mut shot, mut sweep) = (PosedShot::new(&scene, 1), 0.0_f32);
    let tail = shot.animator.variant(0).skeleton().find("tail_fin").unwrap();
    for time in 0..60 {
        let frame = shot.timeline.frame(1.0 + time as f64);
        let (agent, on_spine) = (frame.agents[0], frame.bends[0].place(-0.3) * 0.4);
        assert!(shot.at(time, 0, tail).distance(agent.position + agent.rotation() * on_spine) < 1e-4);
        sweep = sweep.max(on_spine.x.abs());
    }
    assert!(sweep > 0.03, "{sweep}");
    assert!(shot.poses[20][1].joints != shot.poses[25][1].joints, "the other fish plays its clips");
}
