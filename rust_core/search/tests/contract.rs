//! What a search promises its caller: limits, repeatability, switches and bad input.

use crowdsim_search::{FishSwarm, Limits, Outcome, Parts, Problem, Rule, Stop, one_by_one};

fn bumpy(x: &[f64]) -> f64 {
    x.iter().map(|x| (x - 1.0) * (x - 1.0) + 1.0 - libm::cos(5.0 * (x - 1.0))).sum()
}

fn problem(limits: Limits) -> Problem {
    Problem::new(vec![-4.0..=6.0; 4], limits)
}

/// The outcome, and every point whose cost was asked for.
fn watch(swarm: FishSwarm, problem: &Problem) -> (Outcome, Vec<Vec<f64>>) {
    let mut asked = Vec::new();
    let cost = |x: &[f64]| {
        asked.push(x.to_vec());
        bumpy(x)
    };
    (swarm.minimise(problem, one_by_one(cost)).unwrap(), asked)
}

/// One bit for each part.
fn parts(bits: u32) -> Parts {
    let on = |bit: u32| bits >> bit & 1 == 1;
    Parts {
        prey: on(0),
        swarm: on(1),
        follow: on(2),
        random_move: on(3),
        crowding: on(4),
        bulletin_board: on(5),
        shrinking: on(6),
        convergence: on(7),
        divergence: on(8),
        chaos: on(9),
        pattern: on(10),
    }
}
const ALL_PARTS: u32 = (1 << 11) - 1;

#[test]
fn the_board_holds_the_best_of_all_evaluations_and_never_worsens() {
    for swarm in [FishSwarm::plain(), FishSwarm::improved()] {
        let (found, asked) = watch(swarm, &problem(Limits::evaluations(4_000)));
        for record in &found.history {
            let costs = asked[..record.evaluations as usize].iter().map(|x| bumpy(x));
            assert_eq!(record.cost, costs.fold(f64::INFINITY, f64::min));
        }
        assert!(found.history.is_sorted_by(|a, b| a.cost >= b.cost && a.evaluations < b.evaluations));
        assert_eq!(found.history.last().unwrap().cost, found.cost);
    }
}

#[test]
fn without_the_board_the_result_can_worsen() {
    let swarm = FishSwarm::with(Parts { bulletin_board: false, ..Parts::PLAIN });
    let (found, _) = watch(swarm, &problem(Limits::iterations(50)));
    assert!(found.history.windows(2).any(|pair| pair[1].cost > pair[0].cost));
}

#[test]
fn the_budget_is_spent_exactly() {
    for budget in [1, 29, 30, 31, 777, 5_000] {
        let (found, asked) = watch(FishSwarm::improved(), &problem(Limits::evaluations(budget)));
        assert_eq!((found.stop, asked.len() as u64), (Stop::Evaluations, budget));
    }
}

#[test]
fn an_iteration_limit_stops_the_search_and_paces_its_schedule() {
    for limit in [0, 1, 100] {
        let (found, _) = watch(FishSwarm::improved(), &problem(Limits::iterations(limit)));
        assert_eq!((found.stop, found.history.len() as u64), (Stop::Iterations, limit + 1));
        assert_eq!(found.cost < 1e-12, limit == 100);
    }
}

#[test]
fn a_target_stops_the_search_within_a_batch() {
    let limits = Limits { target: Some(0.01), ..Limits::evaluations(20_000) };
    let (found, asked) = watch(FishSwarm::improved(), &problem(limits));
    assert_eq!(found.stop, Stop::Target);
    let first_hit = asked.iter().position(|x| bumpy(x) <= 0.01).unwrap();
    assert!(found.cost <= 0.01 && asked.len() - first_hit <= 60);
}

#[test]
fn a_given_start_leads_to_a_well_too_narrow_to_find() {
    let well = |x: &[f64]| x.iter().map(|x| (x - 3.0).abs()).sum::<f64>().min(0.1);
    let cost = |starts| {
        let problem = Problem { starts, ..problem(Limits::evaluations(10_000)) };
        FishSwarm::improved().minimise(&problem, one_by_one(well)).unwrap().cost
    };
    assert_eq!(cost(vec![]), 0.1);
    assert!(cost(vec![vec![3.01; 4]]) < 1e-6);
}

#[test]
fn every_point_is_within_the_bounds() {
    let bounds = vec![-0.1..=0.3, 2.0..=2.0, 1e9..=2e9];
    let problem = Problem { bounds, starts: vec![vec![9.0; 3]], ..problem(Limits::evaluations(3_000)) };
    let (_, asked) = watch(FishSwarm::improved(), &problem);
    assert!(asked.iter().all(|point| point.iter().zip(&problem.bounds).all(|(x, range)| range.contains(x))));
}

#[test]
fn threads_change_nothing_and_the_seed_does() {
    let problem = problem(Limits::evaluations(2_000));
    let (alone, _) = watch(FishSwarm::improved(), &problem);
    for threads in [2, 8] {
        let spread = |points: &[Vec<f64>], costs: &mut [f64]| {
            let share = points.len().div_ceil(threads);
            std::thread::scope(|scope| {
                for (points, costs) in points.chunks(share).zip(costs.chunks_mut(share)) {
                    scope.spawn(|| one_by_one(bumpy)(points, costs));
                }
            });
        };
        assert_eq!(FishSwarm::improved().minimise(&problem, spread).unwrap(), alone);
    }
    assert_ne!(watch(FishSwarm::improved(), &Problem { seed: 1, ..problem }).0, alone);
}

#[test]
fn nan_costs_are_survived() {
    let problem = problem(Limits::evaluations(10_000));
    let holed = |x: &[f64]| if x[0] < 0.9 || x[1] > 2.0 { -f64::NAN } else { bumpy(x) };
    assert!(FishSwarm::improved().minimise(&problem, one_by_one(holed)).unwrap().cost < 1e-9);

    let found = FishSwarm::improved().minimise(&problem, one_by_one(|_| f64::NAN)).unwrap();
    assert_eq!(found.cost, f64::INFINITY);
    assert!(found.point.iter().all(|x| x.is_finite()));
}

#[test]
fn each_part_and_the_rule_change_the_search() {
    // Wide sight, so that the school is crowded at times.
    let full = FishSwarm { visual: 0.6, ..FishSwarm::improved() };
    let asked = |swarm| watch(swarm, &problem(Limits::evaluations(6_000))).1;
    let usual = asked(full);
    for bit in 0..ALL_PARTS.count_ones() {
        let parts = parts(ALL_PARTS ^ 1 << bit);
        assert!(asked(FishSwarm { parts, ..full }) != usual, "{parts:?}");
    }
    assert!(asked(FishSwarm { rule: Rule::Particle, ..full }) != usual);
}

#[test]
fn every_choice_of_parts_ends_with_a_true_cost() {
    for bits in 0..=ALL_PARTS {
        let swarm = FishSwarm { fish: 5, ..FishSwarm::with(parts(bits)) };
        let (found, asked) = watch(swarm, &problem(Limits::evaluations(100)));
        assert!(asked.len() <= 100);
        assert_eq!(found.cost, bumpy(&found.point), "{:?}", swarm.parts);
    }
    assert_eq!(watch(FishSwarm::with(parts(0)), &problem(Limits::evaluations(100))).0.stop, Stop::Idle);
}

#[test]
fn bad_settings_are_refused_by_name() {
    type Spoil = fn(&mut FishSwarm, &mut Problem);
    let cases: [(&str, Spoil); 14] = [
        ("fish", |swarm, _| swarm.fish = 1),
        ("fish", |swarm, _| swarm.fish = usize::MAX),
        ("tries", |swarm, _| swarm.tries = 0),
        ("visual", |swarm, _| swarm.visual = f64::NAN),
        ("step", |swarm, _| swarm.step = 0.0),
        ("bounds", |_, problem| problem.bounds.clear()),
        ("bounds", |_, problem| problem.bounds[1] = 1.0..=0.0),
        ("bounds", |_, problem| problem.bounds[1] = f64::MIN..=f64::MAX),
        ("starts", |_, problem| problem.starts = vec![vec![0.0]]),
        ("starts", |_, problem| problem.starts = vec![vec![f64::NAN; 4]]),
        ("starts", |_, problem| problem.starts = vec![vec![0.0; 4]; 31]),
        ("limits", |_, problem| problem.limits = Limits::default()),
        ("evaluations", |_, problem| problem.limits = Limits::evaluations(0)),
        ("target", |_, problem| problem.limits.target = Some(f64::NAN)),
    ];
    for (setting, spoil) in cases {
        let (mut swarm, mut problem) = (FishSwarm::improved(), problem(Limits::iterations(1)));
        spoil(&mut swarm, &mut problem);
        assert_eq!(swarm.minimise(&problem, one_by_one(bumpy)).unwrap_err().setting, setting);
    }
}
