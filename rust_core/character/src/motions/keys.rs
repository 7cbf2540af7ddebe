//! Clips from key poses.

use glam::Vec3;

use super::puppet::{CONTROLS, Control, Puppet, Stance};
use super::record;
use crate::{Clip, Cycle};

/// A time in seconds, and the controls that are keyed then. Each control moves on its own keys alone.
pub(super) type Key<'a> = (f32, &'a [(Control, [f32; 3])]);

/// A curve through keys that never overshoots them, so that a foot keyed twice in one place stays there.
pub(super) fn through(keys: &[(f32, Vec3)], time: f32) -> Vec3 {
    let next = keys.partition_point(|key| key.0 <= time);
    if next == 0 || next == keys.len() {
        return keys[next.saturating_sub(1)].1;
    }
    let slope = |at: usize| (keys[at + 1].1 - keys[at].1) / (keys[at + 1].0 - keys[at].0);
    let tangent = |at: usize| {
        if at == 0 || at + 1 == keys.len() {
            return Vec3::ZERO;
        }
        let (a, b) = (slope(at - 1), slope(at));
        Vec3::select((a * b).cmpgt(Vec3::ZERO), 2.0 * a * b / (a + b), Vec3::ZERO)
    };
    let ((start, from), (end, to)) = (keys[next - 1], keys[next]);
    hermite(
        from,
        tangent(next - 1) * (end - start),
        to,
        tangent(next) * (end - start),
        (time - start) / (end - start),
    )
}

pub(super) fn hermite(from: Vec3, leaving: Vec3, to: Vec3, arriving: Vec3, s: f32) -> Vec3 {
    let chord = to - from;
    from + s
        * (leaving + s * (3.0 * chord - 2.0 * leaving - arriving + s * (leaving + arriving - 2.0 * chord)))
}

impl Stance {
    /// The same, but for these controls.
    pub fn with(mut self, controls: &[(Control, [f32; 3])]) -> Self {
        controls.iter().for_each(|&(control, value)| self[control] = value.into());
        self
    }
}

/// A motion that starts from a stance.
pub(super) struct Take<'a> {
    pub name: &'a str,
    /// Seconds.
    pub duration: f32,
    /// Poses a second.
    pub rate: f32,
    pub cycle: Option<Cycle>,
    pub stance: Stance,
    /// Whether it ends in that stance too.
    pub returns: bool,
}

impl Take<'_> {
    /// The clip that passes through these keys, which are in order of time.
    pub fn keyed(&self, puppet: &Puppet, keys: &[Key]) -> Clip {
        let mut curves: [Vec<(f32, Vec3)>; CONTROLS] = self.stance.0.map(|start| vec![(0.0, start)]);
        for &(time, controls) in keys {
            controls.iter().for_each(|&(control, value)| curves[control.slot()].push((time, value.into())));
        }
        if self.returns {
            curves.iter_mut().for_each(|curve| curve.push((self.duration, curve[0].1)));
        }
        record(self.name, self.duration, (self.duration * self.rate).round() as usize, self.cycle, |share| {
            puppet.pose(&Stance(std::array::from_fn(|slot| through(&curves[slot], share * self.duration))))
        })
    }
}
