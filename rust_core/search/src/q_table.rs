//! Tabular Q-learning (Watkins 1989). A caller may play many episodes against one table on any threads, and gets the
//! same bits so long as it hands back their moves in order.

use crate::Random;

/// One action, and what came of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// Where it was taken.
    pub state: usize,
    /// Which it was.
    pub action: usize,
    /// What it earned. A move whose reward is not finite teaches nothing.
    pub reward: f64,
    /// Where it led, unless it ended the episode.
    pub next: Option<usize>,
}

/// What each action has been found to be worth in each state.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct QTable {
    actions: usize,
    discount: f64,
    /// By state and then action: the value, and how many moves have taught it.
    cells: Vec<(f64, u32)>,
}

impl QTable {
    /// A table that knows nothing. A reward counts for `discount` times as much for each move that it is put off.
    pub fn new(states: usize, actions: usize, discount: f64) -> Self {
        Self { actions, discount, cells: vec![(0.0, 0); states * actions] }
    }

    /// The rewards to expect from an action, and the best ones after it.
    pub fn value(&self, state: usize, action: usize) -> f64 {
        self.cells[state * self.actions + action].0
    }

    /// The action of most value, or the first of several.
    pub fn best(&self, state: usize) -> usize {
        let better =
            |best, other| if self.value(state, other) > self.value(state, best) { other } else { best };
        (1..self.actions).fold(0, better)
    }

    /// Any action, with a probability of `curiosity`, and otherwise the best.
    pub fn choose(&self, state: usize, curiosity: f64, random: &mut Random) -> usize {
        if random.unit() < curiosity { random.below(self.actions) } else { self.best(state) }
    }

    /// Learns from a move. A value heeds each move less than the last, so that it settles where rewards are noisy.
    pub fn learn(&mut self, taken: &Move) {
        let later = taken.next.map_or(0.0, |next| self.value(next, self.best(next)));
        let (value, lessons) = &mut self.cells[taken.state * self.actions + taken.action];
        if taken.reward.is_finite() {
            *lessons = lessons.saturating_add(1);
            *value += (taken.reward + self.discount * later - *value) * libm::pow(f64::from(*lessons), -0.7);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In a corridor of five cells, leaving by the near end earns 0.75 and by the far end 1.
    #[test]
    fn values_settle_on_the_discounted_rewards() {
        let (mut table, random) = (QTable::new(5, 2, 0.9), &mut Random::new(1));
        for _ in 0..20_000 {
            let state = random.below(5);
            let action = table.choose(state, 0.5, random);
            let next = (state + 2 * action).checked_sub(1).filter(|&next| next < 5);
            table.learn(&Move { state, action, reward: next.map_or([0.75, 1.0][action], |_| 0.0), next });
        }
        table.learn(&Move { state: 2, action: 1, reward: f64::NAN, next: None });
        assert_eq!([0, 1, 2, 3, 4].map(|state| table.best(state)), [0, 1, 1, 1, 1]);
        for (state, value) in [0.75, 0.729, 0.81, 0.9, 1.0].into_iter().enumerate() {
            assert!((table.value(state, table.best(state)) - value).abs() < 1e-3, "{state}");
        }
    }
}
