//! The part of a frame that posing reads.

use std::sync::{Arc, OnceLock};

use crowdsim_geometry::grid::HashGrid;
use crowdsim_scene::{Agent, Bend, Event, EventKind, Frame, Mode};
use crowdsim_simd::prefetch::prefetch;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Metres: the side of a cell of [`FrameSample::near`].
const CELL: f32 = 4.0;
/// The agents whose roots share a line of the processor's cache.
const SHARERS: usize = 64 / size_of::<Root>();

/// The shortest way between two points, on a plane that wraps at this size.
#[inline]
pub fn shortest_way(from: Vec3, to: Vec3, wrap: Option<Vec2>) -> Vec3 {
    let offset = to - from;
    let across = |size: Vec2| (offset.xz() / size).round() * size;
    wrap.map(across).map_or(offset, |across| offset - Vec3::new(across.x, 0.0, across.y))
}

/// An agent's position and heading.
#[derive(Clone, Copy)]
pub struct Root {
    pub position: Vec3,
    pub yaw: f32,
}

/// An agent's mode, the step on which it began, and its target.
#[derive(Clone, Copy, PartialEq)]
pub struct ModeState {
    pub mode: Mode,
    pub present: bool,
    pub since: u32,
    pub target: i32,
}

impl ModeState {
    /// The mode whose clips play. A soldier over a fallen enemy stays on guard, and cheers only once the battle is won.
    pub fn clip_mode(self) -> Mode {
        if self.mode == Mode::VICTORY && self.target >= 0 { Mode::APPROACH } else { self.mode }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ActionKind {
    Attack,
    Hit,
    FatalHit,
    Shot,
}

/// One agent's part in an event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ActionEvent {
    pub agent: u32,
    pub step: u32,
    pub kind: ActionKind,
    /// For an attack: who is struck, and how they take it.
    pub victim: Option<(u32, ActionKind)>,
}

/// A hit that an agent stays on its feet through.
#[derive(Clone, Copy)]
pub struct RecoilEvent {
    pub agent: u32,
    pub step: u32,
    /// The level direction in which it pushes.
    pub way: Vec3,
    pub staggers: bool,
    /// Whether it came from a blast or a vehicle, and not from another agent.
    pub frightens: bool,
}

impl RecoilEvent {
    fn of(event: &Event, frame: &Frame) -> Option<Self> {
        let is_hit = matches!(event.kind, EventKind::Flinch | EventKind::Stagger);
        let agent = frame.agents.get(event.agent as usize).filter(|_| is_hit)?;
        let way = (frame.world_position(agent) - event.place).as_vec3().with_y(0.0).normalize_or_zero();
        let (staggers, frightens) = (event.kind == EventKind::Stagger, event.other < 0);
        Some(Self { agent: event.agent, step: event.step, way, staggers, frightens })
    }
}

/// One frame, as arrays by agent id.
pub struct FrameSample {
    pub roots: Vec<Root>,
    pub walked: Vec<u16>,
    pub modes: Vec<ModeState>,
    /// Pitch and roll.
    pub leans: Vec<[f32; 2]>,
    /// Empty unless some fish has muscles.
    pub bends: Vec<Bend>,
    /// From the events since the previous sample.
    pub actions: Vec<ActionEvent>,
    pub recoils: Vec<RecoilEvent>,
    /// The id and velocity of each agent that is dying or knocked down, in order.
    struck: Vec<(u32, Vec3)>,
    /// A bit for each agent that is off its feet, or empty if none is. Unlike `modes`, it stays in the processor's cache.
    prone: Vec<u64>,
    grid: OnceLock<HashGrid<u32>>,
}

impl FrameSample {
    /// Extrapolates a frame by `seconds`, so that no agent seems to stop where the frames end.
    pub fn new(frame: &Frame, seconds: f32, events: &[Event]) -> Self {
        let agents = || frame.agents.iter();
        let travel =
            |agent: &Agent| ((agent.velocity * Agent::EFFORT).length() * seconds / Agent::WALKED_UNIT) as i32;
        let mut actions = Vec::new();
        for event in events {
            let action = |agent, kind| ActionEvent { agent, step: event.step, kind, victim: None };
            match (event.kind, u32::try_from(event.other)) {
                (EventKind::Blow, Ok(other)) => {
                    let falls = frame.agents.get(other as usize).is_some_and(|other| other.mode.is_prone());
                    let kind = if falls { ActionKind::FatalHit } else { ActionKind::Hit };
                    let attack = ActionEvent {
                        victim: Some((other, kind)),
                        ..action(event.agent, ActionKind::Attack)
                    };
                    actions.extend([attack, action(other, kind)]);
                }
                // A copy may strike at someone who was not copied.
                (EventKind::Blow, Err(_)) => actions.push(action(event.agent, ActionKind::Attack)),
                (EventKind::Shot, _) => actions.push(action(event.agent, ActionKind::Shot)),
                _ => {}
            }
        }
        let bits =
            |agents: &[Agent]| agents.iter().rfold(0, |bits, it| bits << 1 | u64::from(it.mode.is_prone()));
        let mut prone = Vec::from_iter(frame.agents.chunks(64).map(bits));
        if prone.iter().all(|&bits| bits == 0) {
            prone.clear();
        }
        Self {
            roots: agents()
                .map(|a| Root { position: a.position + a.velocity * seconds, yaw: a.yaw })
                .collect(),
            walked: agents()
                .map(|a| a.walked.wrapping_add(if seconds == 0.0 { 0 } else { travel(a) as u16 }))
                .collect(),
            modes: agents()
                .map(|a| ModeState { mode: a.mode, present: a.present, since: a.since, target: a.target })
                .collect(),
            leans: agents().map(|agent| [agent.pitch, agent.roll]).collect(),
            bends: frame.bends.clone(),
            actions,
            struck: (0..)
                .zip(agents())
                .filter(|(_, a)| matches!(a.mode, Mode::DYING | Mode::DOWN))
                .map(|(id, a)| (id, a.velocity))
                .collect(),
            recoils: events.iter().filter_map(|event| RecoilEvent::of(event, frame)).collect(),
            prone,
            grid: OnceLock::new(),
        }
    }

    #[inline]
    fn is_prone(&self, id: usize) -> bool {
        self.prone.get(id / 64).is_some_and(|bits| bits >> (id % 64) & 1 == 1)
    }

    /// The velocity of an agent that is dying or knocked down, or else zero.
    pub fn blow(&self, id: usize) -> Vec3 {
        self.struck.binary_search_by_key(&(id as u32), |it| it.0).map_or(Vec3::ZERO, |at| self.struck[at].1)
    }

    /// The ids of those who are present and standing within a few metres of a point.
    pub fn near(&self, point: Vec3) -> impl Iterator<Item = usize> {
        let grid = self.grid.get_or_init(|| {
            let mut grid = HashGrid::square(CELL);
            let standing =
                (0..).zip(&self.roots).zip(&self.modes).filter(|(_, it)| it.present && !it.mode.fallen());
            standing.for_each(|((id, root), _)| grid.insert(root.position.xz(), id));
            grid
        });
        grid.nearest_four(point.xz()).map(|&id| id as usize)
    }
}

/// An agent's root on one of some samples, as the agent foresees it. Nobody foresees being felled, so from a fall that
/// begins after the sample `from`, the path runs straight on.
#[inline(always)]
pub fn foreseen_root(
    samples: &[Arc<FrameSample>],
    id: usize,
    [from, sample]: [usize; 2],
    wrap: Option<Vec2>,
) -> Root {
    if samples[sample].is_prone(id) {
        return root_past_fall(samples, id, [from, sample], wrap);
    }
    samples[sample].roots[id]
}

#[cold]
fn root_past_fall(
    samples: &[Arc<FrameSample>],
    id: usize,
    [from, sample]: [usize; 2],
    wrap: Option<Vec2>,
) -> Root {
    let Some(last) = (from..sample).rfind(|&it| !samples[it].is_prone(id)) else {
        return samples[sample].roots[id];
    };
    let [before, root] = [last.saturating_sub(1), last].map(|it| samples[it].roots[id]);
    let step = shortest_way(before.position, root.position, wrap);
    Root { position: root.position + step * (sample - last) as f32, ..root }
}

/// Fetches the roots of the agents that come soon after this one. A path crosses more arrays than the processor can
/// follow by itself.
#[inline]
pub fn prefetch_roots(samples: &[Arc<FrameSample>], id: usize) {
    share_of(samples, id).for_each(|sample| prefetch(&sample.roots, id + 2 * SHARERS));
}

/// The same, with all else that footprints are placed from.
#[inline]
pub fn prefetch_gaits(samples: &[Arc<FrameSample>], id: usize) {
    for FrameSample { roots, modes, walked, .. } in share_of(samples, id) {
        prefetch(roots, id + 2 * SHARERS);
        prefetch(modes, id + 2 * SHARERS);
        prefetch(walked, id + 2 * SHARERS);
    }
}

/// The samples that one agent fetches. The processor drops prefetches that come all at once.
fn share_of(samples: &[Arc<FrameSample>], id: usize) -> impl Iterator<Item = &FrameSample> {
    samples.iter().skip(id % SHARERS).step_by(SHARERS).map(|sample| &**sample)
}
