//! Learning to swim by simulated annealing, and then to steer by Q-learning.
//!
//! Trials run on the caller's rayon pool. Each draws from a stream of its own, so threads cannot matter.

mod steering;
mod swimming;

use crowdsim_search::{Chains, QTable};
pub use steering::{Exam, Target};
pub use swimming::{Goal, Lesson, TRIAL_TICKS, trial};

use crate::{Ability, Controller, Gait};

/// Moves that each chain of the annealing tries, and then rounds of episodes of steering.
pub const TRIALS: usize = 300;
/// See [`TRIALS`].
pub const ROUNDS: usize = 40;

/// A fish at school. It is all that an interrupted lesson needs to go on.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Pupil {
    chains: Chains,
    table: QTable,
    /// At the start and after each trial: the least cost so far, and the mean cost of the chains.
    pub costs: Vec<[f64; 2]>,
    /// For each round: the share of its targets that were reached, exploring as it went.
    pub reached: Vec<f64>,
}

impl Pupil {
    /// One that has no gait at all.
    pub fn new(lesson: &Lesson) -> Self {
        let chains = lesson.start();
        Self { costs: vec![[chains.best.1; 2]], chains, table: steering::blank(), reached: Vec::new() }
    }

    /// How many of the [`TRIALS`] and [`ROUNDS`] it has had.
    pub fn progress(&self) -> usize {
        self.chains.trials as usize + self.reached.len()
    }

    /// Has one more trial or round, or says that there are none left. One that has not learned to swim has no rounds.
    pub fn study(&mut self, lesson: &Lesson) -> bool {
        if self.progress() < TRIALS {
            lesson.advance(&mut self.chains);
            let costs = self.chains.present.iter().map(|chain| chain.1);
            self.costs.push([self.chains.best.1, costs.sum::<f64>() / self.chains.present.len() as f64]);
            return true;
        }
        let Some(exam) = Exam::new(self.gait()).filter(|_| self.reached.len() < ROUNDS) else { return false };
        self.reached.push(exam.practise(&mut self.table, lesson.seed, self.reached.len()));
        true
    }

    /// The best gait so far.
    pub fn gait(&self) -> Gait {
        swimming::gait_at(&self.chains.best.0)
    }

    /// All that it has learned.
    pub fn controller(&self) -> Controller {
        Controller { gait: self.gait(), turns: steering::turns(&self.table) }
    }
}

impl Gait {
    /// What it can do, unless it hardly goes forward or cannot turn.
    pub fn ability(&self) -> Option<Ability> {
        Some(Ability::of(self)).filter(|ability| ability.speed >= Ability::SLOWEST && ability.turning > 1e-3)
    }
}
