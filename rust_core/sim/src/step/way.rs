//! The perceive phase for those on foot who have a goal: which way it lies, round whatever is between.

use crowdsim_nav::Hint;
use glam::{Vec2, Vec3};

use crate::Workers;
use crate::math::{flat, level};
use crate::plan::{Plan, Profile, Route};
use crate::scene::OnArrival;
use crate::state::State;
use crate::workers::CHUNK;

/// Seconds for which an agent with no field keeps to a waypoint, at the most.
const KEEP: f32 = 0.75;

/// What one agent knows of its way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Way {
    hint: Hint,
    /// The point that it heads for, and the metres left from there.
    target: Vec2,
    beyond: f32,
    /// The step at which one with no field looks again.
    due: u32,
    /// Whether the way ends short of the goal.
    pub falls_short: bool,
}

/// The direction of an agent's goal, times the distance along the way there.
#[inline]
pub fn to_goal(plan: &Plan, ways: &[Way], id: usize, position: Vec3) -> Option<Vec3> {
    if plan.routes.of.get(id).is_some_and(|&route| route != Route::Straight) {
        let (way, distance) = (ways[id].target - flat(position)).normalize_and_length();
        return Some(level(way * (distance + ways[id].beyond)));
    }
    Some(plan.profile(id).on_its_plane(plan.world.offset_to_goal(position, plan.goal(id)?)))
}

/// How far off the next bend of an agent's way is, unless it has the end in sight.
#[inline]
pub fn to_bend(ways: &[Way], id: usize, position: Vec3) -> Option<f32> {
    ways.get(id).filter(|way| way.beyond > 0.0).map(|way| way.target.distance(flat(position)))
}

/// From its goal to an agent's own place there, which matters only once the goal is in sight.
#[inline]
pub fn berth(plan: &Plan, ways: &[Way], id: usize) -> Vec2 {
    if ways.get(id).is_some_and(|way| way.beyond > 0.0) { Vec2::ZERO } else { plan.berths[id] }
}

/// Whether an agent leaves the shot at the end of its way. One that cannot reach its goal waits instead.
#[inline]
pub fn leaves(profile: &Profile, ways: &[Way], id: usize) -> bool {
    profile.on_arrival == OnArrival::Leave && !ways.get(id).is_some_and(|way| way.falls_short)
}

/// Brings every way up to date with where its agent stands, except where the agent's intent is `lasting`.
pub fn find(plan: &Plan, state: &mut State, lasting: &[bool], workers: &Workers) {
    let Some(nav) = &plan.world.nav else { return };
    let State { step, poses, ways, .. } = state;
    let keep = plan.clock.steps_in(KEEP).max(1);
    workers.map(ways.chunks_mut(CHUNK).enumerate(), |(job, ways)| {
        for (id, way) in
            (job * CHUNK..).zip(ways).filter(|(id, _)| lasting.get(*id) != Some(&true) && poses.active(*id))
        {
            let (body, position) = (&plan.bodies[id], poses.position[id]);
            match plan.routes.of[id] {
                Route::Straight => {}
                Route::Shared(field) => {
                    let (field, lane) = (&plan.routes.fields[field as usize], body.key.named("lane").unit());
                    let heading = nav.mesh.steer(field, position, lane, &mut way.hint);
                    way.target = flat(heading.target);
                    let beyond = heading.distance - way.target.distance(flat(position));
                    way.beyond = if heading.is_last { 0.0 } else { beyond.max(1e-3) };
                    way.falls_short = heading.goal.is_none();
                }
                Route::Own => {
                    let off = way.target.distance(flat(position));
                    if *step < way.due && (way.beyond == 0.0 || off > 0.6) {
                        continue;
                    }
                    let goal = position + plan.world.offset(position, plan.goals[body.goal as usize]);
                    let next = nav.waypoint([position, goal], body.radius, 1.0, true);
                    (way.target, way.beyond) =
                        next.map_or((flat(goal), 0.0), |next| (flat(next.target), next.beyond));
                    way.due = *step + keep - (*step + id as u32) % keep;
                }
            }
        }
    });
}
