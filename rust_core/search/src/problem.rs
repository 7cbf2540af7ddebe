//! What to search, and when to stop.

use std::ops::RangeInclusive;

const MAX_DIMENSIONS: usize = 10_000;

/// A box to search for the lowest cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The range of each coordinate, 1 to 10,000 of them. A range of one value fixes its coordinate.
    pub bounds: Vec<RangeInclusive<f64>>,
    /// Points to start from, clamped to the bounds. The rest of the population starts at random.
    pub starts: Vec<Vec<f64>>,
    /// When to stop.
    pub limits: Limits,
    /// The same seed gives the same search, on every machine.
    pub seed: u64,
}

/// A search stops at the first limit that it meets. It needs `iterations` or `evaluations`, since its
/// schedule follows the share of them that is spent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// The most times that the whole population moves.
    pub iterations: Option<u64>,
    /// The most points whose cost is asked for.
    pub evaluations: Option<u64>,
    /// A cost that is good enough.
    pub target: Option<f64>,
}

/// Why a search cannot start.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{setting} {fault}")]
pub struct Error {
    /// The name of the field that is wrong.
    pub setting: &'static str,
    /// What is wrong with it, and the cure.
    pub fault: String,
}

pub(crate) fn require(ok: bool, setting: &'static str, fault: impl FnOnce() -> String) -> Result<(), Error> {
    if ok { Ok(()) } else { Err(Error { setting, fault: fault() }) }
}

impl Limits {
    /// Stops when this many costs have been asked for.
    pub fn evaluations(count: u64) -> Self {
        Self { evaluations: Some(count), ..Self::default() }
    }

    /// Stops when the population has moved this many times.
    pub fn iterations(count: u64) -> Self {
        Self { iterations: Some(count), ..Self::default() }
    }

    fn check(&self) -> Result<(), Error> {
        require(self.iterations.or(self.evaluations).is_some(), "limits", || {
            "would never end the search: give iterations, evaluations or both".into()
        })?;
        require(self.evaluations != Some(0), "evaluations", || "is 0: allow at least 1".into())?;
        require(!self.target.is_some_and(f64::is_nan), "target", || "is NaN: give a cost, or none".into())
    }
}

impl Problem {
    /// A search from random points, with seed 0.
    pub fn new(bounds: Vec<RangeInclusive<f64>>, limits: Limits) -> Self {
        Self { bounds, starts: Vec::new(), limits, seed: 0 }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let dimensions = self.bounds.len();
        require((1..=MAX_DIMENSIONS).contains(&dimensions), "bounds", || {
            format!("has {dimensions} ranges: give 1 to {MAX_DIMENSIONS}")
        })?;
        for (axis, range) in self.bounds.iter().enumerate() {
            require((0.0..f64::INFINITY).contains(&width(range)), "bounds", || {
                format!("has {range:?} for coordinate {axis}: give finite ends, the lower first")
            })?;
        }
        for (index, start) in self.starts.iter().enumerate() {
            require(start.len() == dimensions && start.iter().all(|x| x.is_finite()), "starts", || {
                format!("has an unusable point at {index}: give {dimensions} finite coordinates")
            })?;
        }
        self.limits.check()
    }

    /// Searches work in the unit cube, so that one step length suits every coordinate.
    pub(crate) fn to_unit(&self, point: &[f64]) -> Vec<f64> {
        let share = |(x, range): (&f64, &RangeInclusive<f64>)| {
            if width(range) > 0.0 { (x - range.start()) / width(range) } else { 0.5 }
        };
        point.iter().zip(&self.bounds).map(share).collect()
    }

    pub(crate) fn to_bounds(&self, unit: &[f64]) -> Vec<f64> {
        // Rounding could carry the sum past the upper end.
        unit.iter().zip(&self.bounds).map(|(u, r)| (r.start() + u * width(r)).min(*r.end())).collect()
    }
}

fn width(range: &RangeInclusive<f64>) -> f64 {
    range.end() - range.start()
}
