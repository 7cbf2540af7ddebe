//! The colours of teams and modes, and conversion between sRGB and linear light.

use std::sync::LazyLock;

pub use crowdsim_animate::teams::{Colour, for_population};
use crowdsim_character::colour::{to_bytes, to_linear};
use crowdsim_scene::Mode;
use glam::{DVec3, Vec3};

/// The background of panels, charts and contact sheets.
pub const BACKGROUND: Colour = [24, 28, 34];

/// Linear values in the table of [`encode`]: enough that every byte has its own.
const STEPS: usize = 1 << 13;

/// The linear colour of an sRGB one. Tables, since every sample needs this or [`encode`].
#[inline]
pub fn decode([red, green, blue]: Colour) -> Vec3 {
    static TABLE: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| to_linear(byte as f32 / 255.0)));
    let table = &*TABLE;
    Vec3::new(table[usize::from(red)], table[usize::from(green)], table[usize::from(blue)])
}

/// The sRGB colour of a linear one.
pub fn encode(linear: Vec3) -> Colour {
    static TABLE: LazyLock<[u8; STEPS + 1]> =
        LazyLock::new(|| std::array::from_fn(|step| to_bytes([step as f32 / STEPS as f32; 3])[0]));
    let table = &*TABLE;
    linear.to_array().map(|share| table[((share * STEPS as f32 + 0.5) as usize).min(STEPS)])
}

/// A team's colour, changed to show what an agent is doing.
pub fn for_mode(team: Colour, mode: Mode) -> Colour {
    match mode {
        Mode::APPROACH | Mode::CHARGE | Mode::SHOOT => mix(team, [255, 255, 255], 0.12),
        Mode::DUEL => mix(team, [255, 255, 255], 0.3),
        Mode::VICTORY | Mode::CHEER => mix(team, [255, 226, 130], 0.25),
        Mode::ROUT => mix(team, [235, 235, 235], 0.5),
        Mode(Mode::FIRST_OF_USER..) => mix(team, [255, 190, 40], 0.5),
        Mode::DYING => mix(team, [50, 46, 46], 0.35),
        Mode::DEAD => mix(team, [66, 62, 62], 0.66),
        _ => team,
    }
}

/// A colour as a scene gives it, from 0 to 1.
pub fn of_setting(colour: DVec3) -> Colour {
    colour.to_array().map(|share| (255.0 * share + 0.5) as u8)
}

/// A colour `amount` of the way from one to another.
pub fn mix(from: Colour, to: Colour, amount: f32) -> Colour {
    [0, 1, 2].map(|i| (f32::from(from[i]) + (f32::from(to[i]) - f32::from(from[i])) * amount + 0.5) as u8)
}

/// A colour as CSS writes it.
pub fn css([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_comes_back_through_the_tables() {
        assert!((0..=255).all(|byte| encode(decode([byte; 3])) == [byte; 3]));
        assert_eq!(encode(Vec3::new(-1.0, 0.5, 9.0)), [0, 188, 255]);
    }
}
