//! The agents of a frame as figures, and the legend that explains their colours.

use crowdsim_sim::{Agent, Cast, Frame, Kind, Mode};
use glam::DVec3;

use super::canvas::Canvas;
use super::colours::{self, Colour};
use super::figures::Figure;
use super::picture::Line;

/// The legend names no more teams than this, and no more letters of each.
const MAX_TEAMS: usize = 8;
const MAX_LETTERS: usize = 20;

/// The cast, and the colour of each team.
pub struct Crowd {
    cast: Cast,
    colours: Vec<Colour>,
}

/// Where the agents are that are present.
pub fn positions(frame: &Frame) -> Vec<DVec3> {
    frame.agents.iter().filter(|agent| agent.present).map(|agent| frame.world_position(agent)).collect()
}

impl Crowd {
    pub fn of(cast: &Cast) -> Self {
        let names: Vec<_> = cast.teams.iter().map(String::as_str).collect();
        let crowd = Self { cast: cast.clone(), colours: Vec::new() };
        Self { colours: colours::for_teams(&names, crowd.swims()), ..crowd }
    }

    /// Whether any agent is on foot.
    pub fn walks(&self) -> bool {
        self.cast.groups.iter().any(|group| group.kind.walks())
    }

    /// Whether all agents are fish.
    pub fn swims(&self) -> bool {
        self.cast.groups.iter().all(|group| group.kind == Kind::Fish)
    }

    /// The middle of an agent, and the distance from which it is seen well.
    pub fn close_up(&self, frame: &Frame, id: usize) -> Option<(DVec3, f32)> {
        let place = frame.world_position(frame.agents.get(id)?);
        let size = self.cast.radii[id] / 0.3;
        if self.cast.groups[self.cast.group_of(id)].kind.walks() {
            return Some((place + DVec3::Y * f64::from(0.9 * size), 9.0 * size));
        }
        Some((place, 6.0 * size))
    }

    /// Draws everyone present, with their limbs as they are at `seconds`.
    pub fn draw(&self, canvas: &mut Canvas, frame: &Frame, seconds: f64) {
        for group in &self.cast.groups {
            for id in group.ids.clone().filter(|&id| frame.agents[id].present) {
                let agent = &frame.agents[id];
                let figure = Figure {
                    kind: group.kind,
                    position: canvas.camera.relative(frame.world_position(agent)),
                    rotation: agent.rotation(),
                    radius: self.cast.radii[id],
                    colour: colours::for_mode(self.colours[group.team], agent.mode),
                    mode: agent.mode,
                    speed: agent.velocity.length(),
                    time: own_time(id, agent, seconds),
                };
                figure.draw(canvas);
            }
        }
    }

    /// A line for each team, with how many stand, fight and have fallen.
    pub fn legend(&self, frame: &Frame) -> Vec<Line> {
        let name = |team: usize| self.cast.teams[team].chars().take(MAX_LETTERS).collect::<String>();
        let teams = 0..self.cast.teams.len().min(MAX_TEAMS);
        let width = teams.clone().map(|team| name(team).chars().count()).max().unwrap_or(0);
        let line = |team: usize| {
            let groups = self.cast.groups.iter().filter(|group| group.team == team);
            let agents =
                groups.flat_map(|group| &frame.agents[group.ids.clone()]).filter(|agent| agent.present);
            let count = |test: fn(Mode) -> bool| agents.clone().filter(|agent| test(agent.mode)).count();
            let (colour, fallen) = (self.colours[team], count(Mode::fallen));
            let mut line =
                vec![(Some(colour), format!("{:width$} {}", name(team), count(|_| true) - fallen))];
            for (mode, count, words) in
                [(Mode::DUEL, count(|mode| mode == Mode::DUEL), "in duels"), (Mode::DEAD, fallen, "fallen")]
            {
                line.extend(
                    (count > 0).then(|| (Some(colours::for_mode(colour, mode)), format!("{count} {words}"))),
                );
            }
            line
        };
        teams.map(line).collect()
    }
}

/// Agents move out of step with each other, except that two in a duel strike in turn.
fn own_time(id: usize, agent: &Agent, seconds: f64) -> f32 {
    let other = usize::try_from(agent.target).ok().filter(|_| agent.mode == Mode::DUEL).unwrap_or(id);
    let turn = if other < id { 0.55 } else { 0.0 };
    // Steps of the golden ratio spread the agents evenly.
    (seconds.rem_euclid(1000.0) + (id.min(other) as f64 * 0.618_034).fract() * 4.0 + turn) as f32
}
