//! The question that each agent asks at each step.

use glam::{DVec2, Vec2, Vec3};

use super::course::Course;
use super::field::Field;
use super::funnel::{Bend, Funnel};
use super::search::DESTINATION;
use crate::NavMesh;
use crate::mesh::{NONE, edges_of};
use crate::navmesh::tamed;
use crate::plan::{flat, nudged, raised};
use crate::sight::Spot;

/// An answer is kept until the agent has moved this many metres, or this share of the way to its target.
const KEEP_METRES: f32 = 0.5;
const KEEP_SHARE: f32 = 0.2;

/// Within one cell, the other ways are weighed again after this many metres.
const RETHINK: f32 = 2.0;

/// Another way must be this much cheaper to be taken, or an agent would dither between equals.
const LOYALTY: f64 = 0.02;

/// A bend in the open counts as passed within a stride of it, which is taken to be in this range of metres.
/// It stays passed until the agent is nearer to the next vertex of the border.
const STRIDE: [f64; 2] = [0.1, 0.7];
const STAYS_PASSED: f64 = 3.0;

/// A rise or fall of more than this between two calls, in metres, may be a move to another floor.
const JUMP: f32 = 1.0;

/// What [`NavMesh::steer`] remembers of one agent. Start with the default.
///
/// It affects the answers, so it is simulation state: copy it into checkpoints. It notices a change of field,
/// but must be reset for another mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hint {
    /// The field's stamp, or 0 before the first call.
    stamp: u32,
    cell: u32,
    link: u32,
    destination: u32,
    /// Where the answer was worked out.
    from: Vec3,
    target: Vec3,
    /// The distance left, less that to the target.
    beyond: f32,
    /// Metres moved since the ways were last weighed.
    moved: f32,
    /// The last bend in the open that was passed.
    passed: Option<Vec2>,
    is_last: bool,
}

/// Where to go next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heading {
    /// Head straight for this; its height is the agent's own. At a corner it may be only centimetres away,
    /// so take the direction from it and the speed from `distance`.
    pub target: Vec3,
    /// Metres left to `destination`, seen from above and not counting the arcs at corners.
    pub distance: f32,
    /// Whether `target` is the destination itself.
    pub is_last: bool,
    /// Where the route ends: the goal, moved clear of walls, or else the nearest place that can be reached.
    pub destination: Vec3,
    /// Which of the field's goals is reached, or `None`; then [`NavMesh::diagnose`] says why.
    pub goal: Option<usize>,
}

impl NavMesh {
    /// The next point for an agent at `position`, wherever it has been pushed since the last call.
    ///
    /// `lane`, from 0 to 1, is the agent's place across the width of a way; keep it fixed for each agent. The
    /// call allocates only to find an agent afresh: the first time, or when it is off the walkable area.
    pub fn steer(&self, field: &Field, position: Vec3, lane: f32, hint: &mut Hint) -> Heading {
        let position = tamed(position);
        let (at, from) = (flat(position), flat(hint.from));
        let is_known = hint.stamp != 0 && (hint.cell as usize) < self.mesh.cells.len();
        let is_known = is_known && (position.y - hint.from.y).abs() < JUMP;
        let keep = KEEP_METRES.min(KEEP_SHARE * from.distance(flat(hint.target)) as f32);
        let moved = at.distance(from) as f32;
        if !(is_known
            && hint.stamp == field.stamp
            && moved < keep
            && self.mesh.contains(hint.cell as usize, at))
        {
            let walked =
                is_known.then(|| self.mesh.walk(Spot { cell: hint.cell as usize, at: from }, at).ok());
            let spot = walked.flatten().unwrap_or_else(|| self.locate(position).spot);
            self.rethink(field, spot, if lane > 0.0 { lane.min(1.0) } else { 0.0 }, moved, hint);
            hint.from = raised(spot.at, position.y);
        }
        let end = field.destinations.get(hint.destination as usize);
        Heading {
            target: hint.target.with_y(position.y),
            distance: hint.beyond + at.distance(flat(hint.target)) as f32,
            is_last: hint.is_last,
            destination: end.map_or(position, |end| end.place.point),
            goal: end.filter(|end| end.is_goal).map(|end| end.goal),
        }
    }

    fn rethink(&self, field: &Field, spot: Spot, lane: f32, moved: f32, hint: &mut Hint) {
        hint.moved += moved;
        let kept = (hint.stamp == field.stamp).then(|| field.advance(hint.link, spot.cell)).flatten();
        let is_settled = kept.is_some() && spot.cell == hint.cell as usize && hint.moved < RETHINK;
        (hint.stamp, hint.cell) = (field.stamp, spot.cell as u32);
        let Some((funnel, bend)) = self.choose(field, spot, kept, is_settled) else {
            *hint = Hint {
                link: NONE,
                destination: NONE,
                target: raised(spot.at, 0.0),
                beyond: 0.0,
                is_last: true,
                ..*hint
            };
            return;
        };
        if !is_settled {
            hint.moved = 0.0;
        }
        if kept != Some(funnel.link) {
            hint.destination = if field.destinations.len() == 1 { 0 } else { funnel.destination() as u32 };
        }
        hint.link = funnel.link;
        let (target, is_last) = aim(funnel, bend, lane.into(), moved.into(), &mut hint.passed);
        (hint.target, hint.is_last) = (raised(target, 0.0), is_last);
        hint.beyond = (bend.length - spot.at.distance(target)).max(0.0) as f32;
    }

    /// The cheapest way out of the agent's cell, favouring the one `kept`.
    pub(super) fn choose<'a>(
        &'a self,
        field: &'a Field,
        spot: Spot,
        kept: Option<u32>,
        is_settled: bool,
    ) -> Option<(Funnel<'a>, Bend)> {
        let from = Spot { at: self.inside(spot), ..spot };
        let weigh = |link| {
            let funnel = Funnel { nav: self, field, from, link };
            (funnel, funnel.first_bend())
        };
        let mut best = kept.map(weigh);
        if is_settled {
            return best;
        }
        let mut bar = best.map_or(f64::INFINITY, |best| best.1.cost - LOYALTY);
        let nodes = edges_of(spot.cell).into_iter().flat_map(|edge| self.graph.nodes_of(edge));
        let exits = nodes.filter_map(|node| field.advance(field.best[node], spot.cell));
        let first = field.destinations.partition_point(|end| end.place.spot.cell < spot.cell);
        let ends = (first..field.destinations.len())
            .take_while(|&i| field.destinations[i].place.spot.cell == spot.cell);
        for link in ends.map(|i| DESTINATION | i as u32).chain(exits).filter(|&link| Some(link) != kept) {
            let way = weigh(link);
            if way.1.cost < bar {
                (best, bar) = (Some(way), way.1.cost);
            }
        }
        best
    }

    /// The point, moved off the outline of its cell so that each side is seen from the front.
    fn inside(&self, spot: Spot) -> DVec2 {
        nudged(spot.at, self.mesh.centre(spot.cell), 1e-6)
    }
}

/// The point to head for, and whether it is the destination.
fn aim(funnel: Funnel, bend: Bend, lane: f64, moved: f64, passed: &mut Option<Vec2>) -> (DVec2, bool) {
    let end = |funnel: &Funnel, bend: &Bend, course: Course| match course.rounding {
        0.0 => (bend.at, bend.is_destination()),
        _ => (funnel.from.at + course.direction * course.reach(), false),
    };
    let (mut ahead, mut next) = (funnel, bend);
    let stride = moved.clamp(STRIDE[0], STRIDE[1]);
    for i in 0..4 {
        let near = if i == 0 && *passed == Some(bend.at.as_vec2()) { STAYS_PASSED } else { stride };
        let Some(beyond) = ahead.beyond(&next, near) else { break };
        (ahead, next) = (beyond, beyond.first_bend());
    }
    let (target, is_last) = end(&ahead, &next, ahead.clear_course(&next, lane));
    if ahead.link == funnel.link {
        return (target, is_last);
    }
    // That was seen from the bend, and the agent is not quite there.
    if funnel.nav.mesh.walk(funnel.from, target).is_err() {
        return end(&funnel, &bend, funnel.clear_course(&bend, lane));
    }
    *passed = Some(bend.at.as_vec2());
    let straight = Bend { at: target, post: None, link: if is_last { next.link } else { 0 }, ..next };
    end(&funnel, &straight, funnel.dodging(Course::along(target - funnel.from.at), &straight))
}

impl Field {
    /// The link of the route from `link` that starts in `cell`, if that comes soon.
    pub(super) fn advance(&self, mut link: u32, cell: usize) -> Option<u32> {
        for _ in 0..8 {
            if link & DESTINATION != 0 {
                let end = self.destinations.get((link & !DESTINATION) as usize)?;
                return (end.place.spot.cell == cell).then_some(link);
            }
            let leg = self.legs.get(link as usize)?;
            if leg.edge as usize / 3 == cell {
                return Some(link);
            }
            link = leg.then;
        }
        None
    }
}
