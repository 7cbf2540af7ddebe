//! Motion under a spring and a damper.

/// A unit mass on a damped spring.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// The force for each unit from rest. Above zero.
    pub stiffness: f64,
    /// The force for each unit of speed. At 0 the motion is harmonic, and at twice the root of the stiffness it comes
    /// to rest soonest.
    pub damping: f64,
}

impl Spring {
    /// The offset from rest and the velocity, `time` seconds after they were these.
    pub fn after(self, [offset, velocity]: [f64; 2], time: f64) -> [f64; 2] {
        let decay = self.damping / 2.0;
        let excess = decay * decay - self.stiffness;
        let rate = excess.abs().sqrt();
        // The two motions that start as 1 and as `time` do, with the decay folded in so that neither overflows.
        let (even, odd) = if rate * time < 1e-6 {
            (libm::exp(-decay * time), time * libm::exp(-decay * time))
        } else if excess < 0.0 {
            let fade = libm::exp(-decay * time);
            (fade * libm::cos(rate * time), fade * libm::sin(rate * time) / rate)
        } else {
            let [slow, fast] = [rate - decay, -rate - decay].map(|rate| libm::exp(rate * time));
            ((slow + fast) / 2.0, (slow - fast) / (2.0 * rate))
        };
        [
            offset * even + (velocity + decay * offset) * odd,
            velocity * even - (self.stiffness * offset + decay * velocity) * odd,
        ]
    }
}
