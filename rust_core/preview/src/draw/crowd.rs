//! The agents of a frame as figures, and the legend that explains their colours.

use std::sync::OnceLock;

use crowdsim_animate::{Animator, FrameWindow, PoseContext};
use crowdsim_character::body::Detail;
use crowdsim_scene::{Frame, GroupInfo, Kind, Mode, Population, Scene};
use glam::{Affine3A, DVec3, Vec3};

use super::figures::{FigureRenderer, PackedSkins, marker};
use crate::colours::{self, Colour};
use crate::raster::canvas::Canvas;
use crate::raster::picture::Line;
use crate::raster::shader::mean_colour;
use crate::raster::texture::TextureCache;

/// The legend names no more teams than this, and no more letters of each.
const MAX_TEAMS: usize = 8;
const MAX_TEAM_NAME: usize = 20;
/// An agent that spans fewer pixels than this is a marker, since its limbs would not show.
const MARKER_BELOW: f32 = 8.0;
/// The most agents that are posed, at about 3 kB each, and the most of a flock that are enlarged as bodies.
const MAX_POSED: usize = 250_000;
const MAX_FLYERS: usize = 10_000;

/// The population, with its team colours and bodies.
pub struct Crowd {
    population: Population,
    colours: Vec<Colour>,
    /// The error says why there are no bodies: the crowd is huge, or the cache has lost its scene or a character.
    pub animator: Result<Animator, String>,
    /// Whether the view frames the whole crowd, and is neither the scene's camera nor a close-up.
    is_overview: bool,
    textures: TextureCache,
    /// By variant.
    skins: Vec<PackedSkins>,
    /// By look: its linear colour from afar.
    mean_colours: Vec<OnceLock<Vec3>>,
}

impl Crowd {
    pub fn of(population: &Population, scene: &Scene, is_overview: bool) -> Self {
        let animator = if population.agents() > MAX_POSED {
            Err(format!("at most {MAX_POSED} agents are posed"))
        } else {
            crowdsim_shot::cache_animator(scene, population)
        };
        let looks = animator.as_ref().map_or(0, |animator| animator.library().looks().len());
        Self {
            skins: animator.iter().flat_map(Animator::variants).map(|_| PackedSkins::default()).collect(),
            population: population.clone(),
            colours: colours::for_population(population),
            animator,
            is_overview,
            textures: TextureCache::default(),
            mean_colours: vec![OnceLock::new(); looks],
        }
    }

    /// The size in pixels below which a group's bodies start to take on their team's colour; at half that size they
    /// have it fully. This happens only in an overview, to tell teams apart or to show a flock against the sky.
    pub fn tinted_below(&self, group: &GroupInfo) -> f32 {
        match group.kind.walks() {
            true if self.is_overview && self.population.teams.len() > 1 => 16.0,
            false if self.is_overview => 24.0,
            _ => 0.0,
        }
    }

    /// Whether any agent is on foot.
    pub fn walks(&self) -> bool {
        self.population.groups.iter().any(|group| group.kind.walks())
    }

    /// Whether all agents are fish.
    pub fn swims(&self) -> bool {
        self.population.groups.iter().all(|group| group.kind == Kind::Fish)
    }

    /// The window of frames that posing needs, unless no agent is posed.
    pub fn window(&self) -> Option<FrameWindow> {
        self.animator.as_ref().ok().map(Animator::window)
    }

    /// An agent's height on foot, or else its length, in metres.
    fn size(&self, id: usize, walks: bool) -> f32 {
        let by_radius = self.population.radii[id] * if walks { 6.0 } else { 3.0 };
        // A long, low beast shows by its width.
        let width = if walks { 2.0 * self.population.radii[id] } else { 0.0 };
        self.animator.as_ref().map_or(by_radius, |animator| animator.variant(id).size().max(width))
    }

    /// The middle of an agent, and the distance from which it is seen well.
    pub fn close_up(&self, frame: &Frame, id: usize) -> Option<(DVec3, f32)> {
        let place = frame.world_position(frame.agents.get(id)?);
        let walks = self.population.groups[self.population.group_of(id)].kind.walks();
        let size = self.size(id, walks);
        Some(if walks { (place + DVec3::Y * f64::from(0.5 * size), 3.2 * size) } else { (place, 6.0 * size) })
    }

    /// Draws every agent that is present. An agent too small to make out is enlarged.
    pub fn draw(&self, canvas: &mut Canvas, frame: &Frame, moment: Option<&PoseContext>) {
        let (posing, mut bodies) = (self.animator.as_ref().ok().zip(moment), Vec::new());
        for group in &self.population.groups {
            let walks = group.kind.walks();
            for id in group.ids.clone().filter(|&id| frame.agents[id].present) {
                let (agent, size) = (&frame.agents[id], self.size(id, walks));
                let position = canvas.camera.relative(frame.world_position(agent));
                // Shadows fall into the picture from outside it.
                let reach = 3.0 * size + 0.1 * canvas.camera.distance;
                let Some(pixels) = canvas.pixels_per_metre(position, reach).map(|each| each * size) else {
                    continue;
                };
                let scale = (if walks { 4.0 } else { 9.0 } / pixels).clamp(1.0, 4.0);
                let team = colours::decode(colours::for_mode(self.colours[group.team], agent.mode));
                let tint = (2.0 - 2.0 * pixels / self.tinted_below(group)).clamp(0.0, 1.0);
                let shows = pixels * scale >= MARKER_BELOW
                    && (walks || group.ids.len() <= MAX_FLYERS || scale == 1.0);
                if shows && posing.is_some() {
                    bodies.push((canvas.camera.view(position).z, id, scale, pixels, (team, 0.9 * tint)));
                } else {
                    let along = agent.rotation() * if walks { Vec3::Y } else { Vec3::Z } * (size * scale);
                    let from = if walks { position } else { position - along / 2.0 };
                    let colour = (tint < 1.0).then(|| self.mean_colour(id)).flatten().unwrap_or(team);
                    marker(canvas, [from, from + along], 0.26 * size * scale, colour);
                }
            }
        }
        let Some((animator, moment)) = posing else { return };
        let mut figures = FigureRenderer::new(&self.textures, &self.skins);
        bodies.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, id, scale, pixels, tint) in bodies {
            animator.pose(moment, id, &mut figures.pose);
            let at = canvas.camera.relative(frame.origin + figures.pose.position.as_dvec3());
            let placement =
                Affine3A::from_scale_rotation_translation(Vec3::splat(scale), figures.pose.rotation, at);
            figures.draw(canvas, (animator.variant(id), animator.look(id)), placement, pixels, tint);
        }
    }

    fn mean_colour(&self, id: usize) -> Option<Vec3> {
        let animator = self.animator.as_ref().ok()?;
        let mean = || mean_colour(animator.variant(id).skin(Detail::Low), animator.look(id), &self.textures);
        Some(*self.mean_colours[animator.look_index(id)].get_or_init(mean))
    }

    /// A line for each team, with how many stand, fight and have fallen.
    pub fn legend(&self, frame: &Frame) -> Vec<Line> {
        let name = |team: usize| self.population.teams[team].chars().take(MAX_TEAM_NAME).collect::<String>();
        let teams = 0..self.population.teams.len().min(MAX_TEAMS);
        let width = teams.clone().map(|team| name(team).chars().count()).max().unwrap_or(0);
        let line = |team: usize| {
            let groups = self.population.groups.iter().filter(|group| group.team == team);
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
