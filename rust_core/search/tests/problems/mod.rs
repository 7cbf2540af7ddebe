//! Standard problems with known optima, shared by the tests and the `parts` example.

use std::f64::consts::{E, TAU};

use crowdsim_search::{FishSwarm, Limits, Problem, one_by_one};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

const DIMENSIONS: usize = 10;
const RUNS: u64 = 10;

/// A function whose lowest value is 0, at the origin.
pub struct Function {
    pub name: &'static str,
    /// Each coordinate is searched from minus this to plus this.
    range: f64,
    cost: fn(&[f64]) -> f64,
}

pub const FUNCTIONS: [Function; 5] = [
    Function { name: "Sphere", range: 100.0, cost: sphere },
    Function { name: "Rosenbrock", range: 30.0, cost: rosenbrock },
    Function { name: "Rastrigin", range: 5.12, cost: rastrigin },
    Function { name: "Griewank", range: 600.0, cost: griewank },
    Function { name: "Ackley", range: 32.0, cost: ackley },
];

fn sphere(x: &[f64]) -> f64 {
    dot(x, x)
}

fn rosenbrock(x: &[f64]) -> f64 {
    let term = |a: f64, b: f64| 100.0 * sphere(&[b - a * a]) + sphere(&[a - 1.0]);
    x.windows(2).map(|pair| term(pair[0] + 1.0, pair[1] + 1.0)).sum()
}

fn rastrigin(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x + 10.0 * (1.0 - libm::cos(TAU * x))).sum()
}

fn griewank(x: &[f64]) -> f64 {
    let ripple: f64 = x.iter().zip(1..).map(|(x, n)| libm::cos(x / f64::from(n).sqrt())).product();
    sphere(x) / 4000.0 + (1.0 - ripple)
}

fn ackley(x: &[f64]) -> f64 {
    let count = x.len() as f64;
    let ripple = x.iter().map(|x| libm::cos(TAU * x)).sum::<f64>() / count;
    20.0 * (1.0 - libm::exp(-0.2 * (sphere(x) / count).sqrt())) + (E - libm::exp(ripple))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The median and the worst of ten runs' costs.
pub struct Score {
    pub median: f64,
    pub worst: f64,
}

fn score(run: impl FnMut(u64) -> f64) -> Score {
    let mut costs: Vec<f64> = (0..RUNS).map(run).collect();
    costs.sort_by(f64::total_cmp);
    let middle = costs.len() / 2;
    Score { median: (costs[middle - 1] + costs[middle]) / 2.0, worst: costs[costs.len() - 1] }
}

fn search(swarm: &FishSwarm, range: f64, budget: u64, seed: u64, cost: impl Fn(&[f64]) -> f64) -> f64 {
    let problem = Problem::new(vec![-range..=range; DIMENSIONS], Limits::evaluations(budget));
    swarm.minimise(&Problem { seed, ..problem }, one_by_one(cost)).expect("valid settings").cost
}

impl Function {
    /// 50,000 evaluations a run, with the optimum moved within the central 40% of the box. Rotating the
    /// function stops a search from solving one coordinate at a time.
    pub fn score(&self, swarm: &FishSwarm, rotated: bool) -> Score {
        score(|seed| {
            let mut random = Pcg64Mcg::seed_from_u64(1_000 + seed);
            let shift = random_point(&mut random, 0.4 * self.range);
            let axes = rotated.then(|| random_axes(&mut random));
            search(swarm, self.range, 50_000, seed, |point| {
                let x: [f64; DIMENSIONS] = std::array::from_fn(|d| point[d] - shift[d]);
                (self.cost)(&axes.map_or(x, |axes| axes.map(|axis| dot(&axis, &x))))
            })
        })
    }
}

fn random_point(random: &mut Pcg64Mcg, range: f64) -> [f64; DIMENSIONS] {
    std::array::from_fn(|_| range * (2.0 * f64::from(random.next_u32()) / f64::from(u32::MAX) - 1.0))
}

/// Unit vectors at right angles, by Gram and Schmidt's process.
fn random_axes(random: &mut Pcg64Mcg) -> [[f64; DIMENSIONS]; DIMENSIONS] {
    let mut axes = [[0.0; DIMENSIONS]; DIMENSIONS];
    for row in 0..DIMENSIONS {
        let mut axis = random_point(random, 1.0);
        for earlier in &axes[..row] {
            let along = dot(&axis, earlier);
            axis.iter_mut().zip(earlier).for_each(|(x, e)| *x -= along * e);
        }
        let length = sphere(&axis).sqrt();
        axes[row] = axis.map(|x| x / length);
    }
    axes
}

/// The way from (0, 0) to (10, 0) round a disc of radius 2 at (5, 0), in 20,000 evaluations a run. The
/// shortest is 10.811.
pub fn disc_score(swarm: &FishSwarm) -> Score {
    score(|seed| search(swarm, 5.0, 20_000, seed, way_round_disc))
}

/// Length plus 100 times each segment's depth in the disc, for sideways offsets at evenly spaced stations.
fn way_round_disc(offsets: &[f64]) -> f64 {
    let spacing = 10.0 / (offsets.len() + 1) as f64;
    let (mut from, mut cost) = ([-5.0, 0.0], 0.0);
    for offset in offsets.iter().chain(&[0.0]) {
        let along = [spacing, offset - from[1]];
        let share = (-dot(&from, &along) / sphere(&along)).clamp(0.0, 1.0);
        let nearest = [from[0] + share * along[0], from[1] + share * along[1]];
        cost += sphere(&along).sqrt() + 100.0 * (2.0 - sphere(&nearest).sqrt()).max(0.0);
        from = [from[0] + spacing, *offset];
    }
    cost
}
