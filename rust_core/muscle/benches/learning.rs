//! Five whole lessons on one thread, so that wall time is CPU time: `cargo bench -p crowdsim-muscle`.

use std::time::Instant;

use crowdsim_muscle::learn::{Exam, Lesson, Pupil};
use crowdsim_muscle::{Ability, Gait};

const TARGETS: usize = 200;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("no pool has been made yet");
    let hand_set = Ability::of(&Gait::HAND_SET).speed;
    println!("the hand-set gait makes {:.3} lengths a second", Gait::in_lengths(hand_set));
    println!("seed  seconds  speed  reached  at random  turns");
    for seed in 1..=5 {
        let (lesson, started) = (Lesson { seed, ..Lesson::default() }, Instant::now());
        let mut pupil = Pupil::new(&lesson);
        while pupil.study(&lesson) {}
        let (seconds, controller) = (started.elapsed().as_secs_f64(), pupil.controller());
        let exam = Exam::new(controller.gait).expect("it learns to swim");
        let [reached, by_chance] = [Some(&controller), None].map(|it| 100.0 * exam.score(it, seed, TARGETS));
        let speed = 100.0 * Ability::of(&controller.gait).speed / hand_set;
        println!(
            "{seed:4}  {seconds:7.1}  {speed:4.0}%  {reached:6.1}%  {by_chance:8.1}%  {:?}",
            controller.turns
        );
    }
}
