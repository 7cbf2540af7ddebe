//! Timing between two keys.

use std::f32::consts::{FRAC_PI_2, PI};

/// How motion is spread over the time between two keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Ease {
    /// At one speed throughout.
    #[default]
    Constant,
    /// From rest.
    Accelerate,
    /// To rest.
    Decelerate,
    /// From rest to rest.
    Both,
}

impl Ease {
    /// The fraction of the way covered at the fraction `s` of the time: exactly 0 up to `s = 0`, and
    /// exactly 1 from `s = 1`.
    pub fn at(self, s: f32) -> f32 {
        if s.is_nan() || s <= 0.0 {
            return 0.0;
        }
        if s >= 1.0 {
            return 1.0;
        }
        match self {
            Self::Constant => s,
            Self::Accelerate => 1.0 - libm::cosf(FRAC_PI_2 * s),
            Self::Decelerate => libm::sinf(FRAC_PI_2 * s),
            Self::Both => 0.5 - 0.5 * libm::cosf(PI * s),
        }
    }
}
