//! A frame depends on the scene and the time alone.

use crowdsim_scene::Scene;
use crowdsim_sim::{Simulation, Timeline};
use crowdsim_simd::Workers;
use proptest::prelude::*;

use crate::support::*;

/// Something of everything, and enough agents to share among threads.
fn mixed(scale: u32, top: &str) -> Scene {
    let count = 20 * scale;
    let mut scene = scene(&format!(
        "{top}\n[world]\nground = 'g'\n[[obstacle]]\nwall = [[0, 14], [0, 22]]\n[[obstacle]]\npillar = {{ at = [3, 26], radius = 1 }}\n\
         [[group]]\nname = 'red'\nkind = 'soldier'\ncount = {count}\nat = [-2, 0, -20]\nanchor = 'front'\n\
         [[group]]\nname = 'blue'\nkind = 'soldier'\ncount = {count}\nat = [2, 0, -20]\nanchor = 'front'\n\
         [[group]]\nkind = 'walker'\ncount = {count}\nat = [-2, 0, 22]\nanchor = 'front'\ngoal = [6, 0, 22]\non_arrival = 'leave'\nradius_spread = 0.2\n\
         [[group]]\nkind = 'walker'\ncount = 20\nat = [20, 0, 22]\nwander = 1\ncohesion = 1\nevade = 'hawk'\n\
         [[group]]\nname = 'birds'\nkind = 'bird'\ncount = {count}\nat = [0, 40, 0]\nevade = 'hawk'\n\
         [[group]]\nname = 'hawk'\nkind = 'bird'\ncount = 2\nat = [20, 40, 0]\npursue = 'birds'"
    ));
    scene.assets.meshes.insert("g".into(), terrain(40, |x, z| libm::sin(x / 5.0) + libm::cos(z / 7.0)));
    scene
}

fn hash_after(scene: &Scene, workers: Workers, steps: u32) -> u64 {
    let mut simulation = Simulation::new(scene, workers).unwrap();
    (0..steps).for_each(|_| simulation.step());
    simulation.state_hash()
}

fn timeline(scene: &Scene) -> Timeline {
    Timeline::new(scene, Workers::new(1)).unwrap()
}

#[test]
fn slow_threads_and_cpus_give_the_same_bits() {
    let scene = mixed(20, "");
    let expected = hash_after(&scene, Workers::new(1), 200);
    for threads in [2, 8] {
        assert_eq!(hash_after(&scene, Workers::new(threads), 200), expected, "{threads} threads");
    }
    for workers in Workers::new(1).on_each_instruction_set() {
        assert_eq!(hash_after(&scene, workers.clone(), 200), expected, "{}", workers.instruction_set());
    }
    assert_ne!(hash_after(&mixed(20, "seed = 2"), Workers::new(1), 200), expected);
}

/// Sorting and depenetration share their work only in crowds of thousands.
#[test]
fn slow_threads_give_the_same_bits_in_a_large_and_squeezed_crowd() {
    let scene = scene(
        "[[group]]\nkind = 'bird'\ncount = 9000\nat = [0, 200, 0]\nspacing = 0.5\n\
         [[group]]\nkind = 'walker'\ncount = 9000\ngoal = [0, 0, 0]\nradius_spread = 0.2",
    );
    let [one, two, five] = [1, 2, 5].map(|threads| hash_after(&scene, Workers::new(threads), 20));
    assert_eq!([two, five], [one; 2]);
}

/// Every machine must give these. They change only with a deliberate change to how crowds move.
#[test]
fn examples_end_in_their_recorded_states() {
    let found =
        ["flock", "crossing"].map(|name| hash_after(&Scene::example(name).unwrap(), Workers::new(1), 240));
    assert_eq!(found.map(|hash| format!("{hash:016x}")), ["371962623b0768da", "74f98edca7f9825c"]);
}

#[test]
fn a_battle_on_terrain_and_minds_end_in_their_recorded_states() {
    let mut battle = scene(
        "[world]\nground = 'g'\n[[group]]\nname = 'red'\nkind = 'soldier'\ncount = 120\nat = [-12, 0, 0]\n\
         [[group]]\nname = 'blue'\nkind = 'soldier'\ncount = 100\nat = [12, 0, 0]\nbow_range = 30",
    );
    battle.assets.meshes.insert("g".into(), terrain(40, |x, z| libm::sin(x / 5.0) + libm::cos(z / 7.0)));
    assert!(last(&play(&battle, 25.0)).iter().any(|agent| agent.mode.fallen()));
    let [reef, bees] = ["reef", "bees"].map(|name| Scene::example(name).unwrap());
    let found =
        [battle, reef, bees].map(|scene| format!("{:016x}", hash_after(&scene, Workers::new(1), 600)));
    assert_eq!(found, ["d15acf75ccf6ad4f", "dd4e4ba258d9270c", "19327524931886ab"]);
}

#[test]
fn time_the_same_second_is_the_same_state() {
    let mut reference = timeline(&mixed(1, ""));
    for (first, fps) in [(1001.0, 24.0), (0.0, 60.0), (-50.0, 24.0), (-50.0, 60.0), (1.0, 29.97)] {
        let mut other = timeline(&mixed(1, &format!("fps = {fps}\nframes = [{first}, 2000]")));
        for second in [5.0, 0.0, 1.3, 9.0 + 1.0 / 60.0, 2.5] {
            assert_eq!(other.frame(first + second * fps).agents, reference.frame(1.0 + second * 24.0).agents);
        }
        assert_eq!(other.frame(first - 7.5).agents, reference.frame(1.0).agents);
    }
}

#[test]
fn sub_frames_lie_between_their_frames() {
    let mut timeline = timeline(&mixed(1, ""));
    let [after, part, before] = [31.0, 30.25, 30.0].map(|frame| timeline.frame(frame).agents);
    for ((before, part), after) in before.iter().zip(&part).zip(&after) {
        assert!(part.position.distance(before.position.lerp(after.position, 0.25)) < 1e-5);
    }
    assert_ne!(before, part);
}

#[test]
fn a_scene_far_out_moves_as_one_at_home() {
    let at = |x: f64| {
        let text = format!(
            "[[group]]\nkind = 'walker'\ncount = 50\nat = [{}, 0, 0]\ngoal = [{}, 0, 3]",
            x - 5.0,
            x + 9.0
        );
        timeline(&scene(&text)).frame(200.0)
    };
    assert_eq!(at(100_000.0).agents, at(0.0).agents);
    assert_eq!(at(100_000.0).origin.x, 100_000.0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn scrubbing_equals_playing(quarters in prop::collection::vec(0..1400u32, 12), budget in 0..400_000usize) {
        let scene = mixed(1, "");
        let (mut played, mut scrubbed) = (timeline(&scene), timeline(&scene));
        played.set_budget(0);
        scrubbed.set_budget(budget);
        let expected: Vec<_> = (0..1400).map(|quarter| played.frame(1.0 + f64::from(quarter) / 4.0)).collect();
        for quarter in quarters.into_iter().chain([1399]) {
            prop_assert_eq!(&scrubbed.frame(1.0 + f64::from(quarter) / 4.0), &expected[quarter as usize]);
        }
        prop_assert_eq!(scrubbed.events(), played.events());
        prop_assert!(scrubbed.checkpoint_bytes() <= budget.max(played.checkpoint_bytes()));
    }
}

#[test]
fn playing_while_reading_ahead_takes_one_step_for_each_frame_read() {
    let scene = mixed(1, "");
    let [mut straight, mut timeline] = [0, 1].map(|_| Timeline::new(&scene, Workers::new(1)).unwrap());
    let frames = Vec::from_iter((1..=100).map(|number| straight.frame(number.into())));
    // The second time through, every checkpoint is there already.
    for number in (1..60).chain(1..60) {
        for wanted in [number, number + 37] {
            assert!(timeline.approach(wanted as f64) || number == 1, "{wanted}");
            assert!(timeline.frame(wanted as f64).agents == frames[wanted - 1].agents, "{wanted}");
        }
    }
}
