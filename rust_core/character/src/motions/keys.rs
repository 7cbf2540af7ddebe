//! Clips from key poses.

use crowdsim_geometry::{Ease, InBetween, Keys};
use glam::Vec3;

use super::puppet::{CONTROLS, Control, Puppet, Stance};
use super::record;
use crate::{Clip, Cycle};

/// A time in seconds, and the controls that are keyed then. Each control moves on its own keys alone.
pub(super) type Key<'a> = (f32, &'a [(Control, [f32; 3])]);

/// A curve through keys that never overshoots them, so that a foot keyed twice in one place stays there.
pub(super) fn through(keys: impl IntoIterator<Item = (f32, Vec3)>) -> Keys {
    let (times, values) = keys.into_iter().map(|(time, value)| (f64::from(time), value.as_dvec3())).unzip();
    Keys::new(times, values, InBetween::Hermite(Vec::new()), Ease::Constant, false)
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
        let curves = curves.map(through);
        record(self.name, self.duration, (self.duration * self.rate).round() as usize, self.cycle, |share| {
            puppet.pose(&Stance(
                curves.each_ref().map(|curve| curve.at((share * self.duration).into()).as_vec3()),
            ))
        })
    }
}
