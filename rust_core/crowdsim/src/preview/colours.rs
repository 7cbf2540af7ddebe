//! The colours of teams, modes, the ground and the sky.

use crowdsim_sim::{Cast, Kind, Mode};
use glam::{DVec3, Vec3};

/// Red, green and blue.
pub type Colour = [u8; 3];

/// The colours given to teams in turn. A team named after one gets that one.
const TEAMS: [(&str, Colour); 10] = [
    ("blue", [44, 98, 214]),
    ("red", [212, 48, 42]),
    ("yellow", [238, 196, 40]),
    ("purple", [136, 72, 190]),
    ("orange", [240, 128, 32]),
    ("green", [22, 132, 84]),
    ("pink", [236, 120, 176]),
    ("black", [44, 46, 54]),
    ("white", [238, 238, 232]),
    ("brown", [124, 82, 50]),
];

/// A colour for each of the distinct `names`. Under water, those that show against blue come first.
fn for_teams(names: &[&str], under_water: bool) -> Vec<Colour> {
    let is_named = |colour: &str, name: &str| name.eq_ignore_ascii_case(colour);
    let is_free = |(colour, _): &&(&str, Colour)| !names.iter().any(|name| is_named(colour, name));
    let mut free = TEAMS.iter().skip(usize::from(under_water)).filter(is_free).chain(TEAMS.iter().cycle());
    let mut choose = |name| TEAMS.iter().find(|(colour, _)| is_named(colour, name)).or_else(|| free.next());
    names.iter().filter_map(|name| choose(name)).map(|&(_, colour)| colour).collect()
}

/// The colour of each team of a cast.
pub fn for_cast(cast: &Cast) -> Vec<Colour> {
    let names: Vec<_> = cast.teams.iter().map(String::as_str).collect();
    for_teams(&names, cast.groups.iter().all(|group| group.kind == Kind::Fish))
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

/// The colour of linear red, green and blue.
pub fn of_linear(linear: [f32; 3]) -> Colour {
    linear.map(|share| (255.0 * libm::powf(share, 1.0 / 2.2) + 0.5) as u8)
}

pub fn to_linear(colour: Colour) -> [f32; 3] {
    colour.map(|part| libm::powf(f32::from(part) / 255.0, 2.2))
}

/// A colour `amount` of the way from one to another.
pub fn mix(from: Colour, to: Colour, amount: f32) -> Colour {
    [0, 1, 2].map(|i| (f32::from(from[i]) + (f32::from(to[i]) - f32::from(from[i])) * amount + 0.5) as u8)
}

/// The look of the surroundings. Colours run from 0 to 255.
pub struct Weather {
    pub ground: Vec3,
    /// Ground too steep to stand on.
    pub rock: Vec3,
    /// The colour of the far distance.
    pub haze: Vec3,
    /// How soon things behind the camera's target fade into the haze.
    pub haziness: f32,
    overhead: Vec3,
}

impl Weather {
    pub const DAY: Self = Self {
        ground: Vec3::new(158.0, 176.0, 122.0),
        rock: Vec3::new(176.0, 166.0, 148.0),
        haze: Vec3::new(222.0, 230.0, 232.0),
        haziness: 0.16,
        overhead: Vec3::new(140.0, 184.0, 230.0),
    };

    pub const UNDER_WATER: Self = Self {
        ground: Vec3::new(150.0, 178.0, 164.0),
        rock: Vec3::new(120.0, 140.0, 146.0),
        haze: Vec3::new(104.0, 178.0, 196.0),
        haziness: 0.5,
        overhead: Vec3::new(170.0, 224.0, 232.0),
    };

    /// The sky along a ray that climbs `rise` for each metre ahead.
    pub fn sky(&self, rise: f32) -> Vec3 {
        self.haze.lerp(self.overhead, (rise * 4.0).clamp(0.0, 1.0))
    }
}
