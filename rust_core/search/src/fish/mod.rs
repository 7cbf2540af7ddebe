//! The fish swarm's schedule: forage, then learn, with a polish now and then near the end.

mod forage;
mod learn;
mod polish;
mod settings;

pub use settings::{FishSwarm, Parts, Rule};

use crate::ledger::{Ledger, Sample};
use crate::random::Random;
use crate::{Error, Outcome, Problem, Stop};

/// The share of the search after which fish learn from each other instead of foraging.
const LEARN_FROM: f64 = 0.5;
/// The shares of the search at which the best point is polished.
const POLISH_AT: [f64; 6] = [0.7, 0.75, 0.8, 0.85, 0.9, 0.95];

struct Fish {
    now: Sample,
    /// The best place where this fish has been.
    best: Sample,
}

impl Fish {
    fn new(start: Sample) -> Self {
        Self { best: start.clone(), now: start }
    }

    fn go(&mut self, to: Sample) {
        if to.cost < self.best.cost {
            self.best = to.clone();
        }
        self.now = to;
    }
}

/// A search under way.
struct School<'a> {
    settings: FishSwarm,
    fish: Vec<Fish>,
    ledger: Ledger<'a>,
    random: Random,
}

impl FishSwarm {
    /// Searches for the point of lowest cost.
    ///
    /// `evaluate` gets a batch of points, all within the bounds, and writes each one's cost at the same index.
    /// NaN counts as infinity.
    ///
    /// # Errors
    /// When a setting, or a field of the problem, is outside its stated range.
    pub fn minimise(
        &self,
        problem: &Problem,
        mut evaluate: impl FnMut(&[Vec<f64>], &mut [f64]),
    ) -> Result<Outcome, Error> {
        self.check(problem)?;
        Ok(School::new(*self, problem, Ledger::new(problem, &mut evaluate)).run())
    }
}

impl<'a> School<'a> {
    fn new(settings: FishSwarm, problem: &Problem, mut ledger: Ledger<'a>) -> Self {
        let mut random = Random::new(problem.seed);
        let mut starts: Vec<_> = problem.starts.iter().map(|start| problem.to_unit(start)).collect();
        starts.resize_with(settings.fish, || problem.bounds.iter().map(|_| random.unit()).collect());
        let fish = ledger.evaluate(starts).into_iter().map(Fish::new).collect();
        Self { settings, fish, ledger, random }
    }

    fn run(mut self) -> Outcome {
        let mut polished = 0;
        let mut idle = false;
        loop {
            if let Some(stop) = self.ledger.close_iteration().or(idle.then_some(Stop::Idle)) {
                return self.ledger.finish(stop);
            }
            idle = !self.swim();
            let due = POLISH_AT.partition_point(|&share| share <= self.ledger.spent());
            if due > polished || idle {
                polished = due;
                self.polish();
            }
            if !self.settings.parts.bulletin_board && !self.ledger.on_target() {
                self.forget();
            }
        }
    }

    /// Moves the school once, and says whether it found anything to try.
    fn swim(&mut self) -> bool {
        let before = self.ledger.evaluations;
        let learns = self.settings.parts.convergence || self.settings.parts.divergence;
        if !learns || self.ledger.spent() < LEARN_FROM {
            self.forage();
        }
        if learns && self.ledger.evaluations == before {
            self.learn();
        }
        self.ledger.evaluations > before
    }

    /// Wipes the bulletin board, leaving only what the fish know where they are.
    fn forget(&mut self) {
        if let Some(fish) = self.fish.iter().min_by(|a, b| a.now.cost.total_cmp(&b.now.cost)) {
            self.ledger.best = fish.now.clone();
        }
    }
}
