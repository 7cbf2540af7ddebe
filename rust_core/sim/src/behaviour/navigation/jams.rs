//! Rerouting round jams. Once a second, each delayed agent compares its expected wait with the cost of a diversion.

use std::collections::{BTreeMap, BTreeSet};

use crowdsim_nav::{Hint, Opening};
use crowdsim_scene::math::flat;
use crowdsim_scene::{Kind, Mode, Seed};

use super::{passages, route};
use crate::model::Model;
use crate::model::routes::{RouteSource, Routes};
use crate::state::State;
use crate::state::journey::Stage;
use crate::state::navigation::Progress;
use crate::world::navigation::Navigation;

/// An agent that makes less than this share of its speed is held up.
const HELD_UP: f32 = 0.45;
/// Seconds for which an agent is held up before it looks for a diversion.
const REACTION_SECONDS: u8 = 2;
/// An agent turns back from a moving queue only if that saves this many times its patience.
const RELUCTANCE: f32 = 12.0;
/// The cost of a second of extra walking, in seconds of queueing.
const DETOUR_COST: f32 = 1.4;
/// A diversion that has grown by this many metres is given up: the agent has been carried past the jam.
const MAX_SETBACK: f32 = 5.0;
/// Agents a second that pass an opening, for each body's width of it.
const FLOW: f32 = 0.65;
/// How far ahead a queue is seen, in metres.
const QUEUE_SIGHT: f32 = 40.0;
/// Metres gained that count as progress.
const MIN_PROGRESS: f32 = 0.5;
/// A queue is blocked once its first `HEAD` agents have made no progress for `BLOCKED` seconds.
const HEAD: usize = 3;
const BLOCKED: u8 = 6;
/// An opening within this many metres of the head of a blocked queue is taken to be the blockage.
const NEAR_OPENING: f32 = 3.0;
/// The most diversions that are evaluated in a second, since each may take a search.
const MAX_DIVERSIONS_TRIED: usize = 8;

/// An agent that is held up, or is on a diversion.
struct Queuer {
    id: usize,
    field: u32,
    left: f32,
    /// The openings ahead, each with the metres to it.
    openings: Vec<(Opening, f32)>,
}

/// The wait that a queueing agent expects.
struct Wait<'a> {
    queuer: &'a Queuer,
    /// Seconds of waiting beyond the agent's patience.
    seconds: f32,
    is_moving: bool,
}

/// By opening: the seconds that its whole queue will take to pass.
struct Queues<'a> {
    nav: &'a Navigation,
    seconds: BTreeMap<Opening, f32>,
}

impl Queues<'_> {
    fn seconds_each(&self, opening: Opening, radius: f32) -> f32 {
        2.0 * radius / (FLOW * self.nav.mesh.width(opening))
    }

    /// Adds an agent of that radius to the queues of its route, or with a negative radius, takes it out.
    fn join(&mut self, openings: &[(Opening, f32)], radius: f32) {
        for &(opening, _) in openings {
            *self.seconds.entry(opening).or_default() += self.seconds_each(opening, radius);
        }
    }

    fn wait_at(&self, opening: Opening) -> f32 {
        self.seconds.get(&opening).copied().unwrap_or(0.0)
    }

    /// The opening of a route that has the longest queue.
    fn bottleneck(&self, openings: &[(Opening, f32)]) -> Option<(Opening, f32)> {
        openings.iter().rev().copied().max_by(|a, b| self.wait_at(a.0).total_cmp(&self.wait_at(b.0)))
    }
}

/// Diverts the agents that would save time by it.
pub fn reroute(model: &Model, state: &mut State) {
    let is_due = state.step.is_multiple_of(model.clock.steps_in(1.0).max(1));
    let Some(nav) = model.world.nav.as_ref().filter(|_| is_due) else { return };
    let routed = model
        .groups
        .iter()
        .filter(|params| !params.in_ranks && !model.routes.of.is_empty())
        .flat_map(|params| params.ids.clone());
    let queuers: Vec<Queuer> = routed.filter_map(|id| note_progress(model, nav, state, id)).collect();
    let mut queues = Queues { nav, seconds: BTreeMap::new() };
    queuers.iter().for_each(|it| queues.join(&it.openings, model.bodies[it.id].radius));
    let in_use = queuers.iter().filter_map(|it| Some((it.field, state.routes[it.id].avoided?)));
    let mut in_use: BTreeSet<_> = in_use.collect();

    let mut jams = Vec::from_iter(waits(model, state, &queuers, &queues));
    // Each second has its own order, so that every jam is evaluated in time.
    jams.sort_by_key(|(_, waiting)| Seed::new(state.step.into()).at(waiting[0].queuer.id as u64).bits());
    for (key @ (field, jammed), waiting) in jams.into_iter().take(MAX_DIVERSIONS_TRIED) {
        if !in_use.contains(&key) && in_use.len() >= Routes::max_diversions(nav) {
            continue;
        }
        // From the back of the queue, where there is most to gain.
        for Wait { queuer, seconds, is_moving } in waiting.into_iter().rev() {
            let (id, body) = (queuer.id, &model.bodies[queuer.id]);
            let (heading, openings) = model.routes.with_field(nav, field, Some(jammed), |field| {
                let mut hint = Hint::default();
                let heading = nav.mesh.steer(field, state.agents.position[id], 0.5, &mut hint);
                (heading, Vec::from_iter(nav.mesh.openings_ahead(field, &hint)))
            });
            if heading.goal.is_none() {
                break;
            }
            let other_wait = queues.bottleneck(&openings).map_or(0.0, |it| queues.wait_at(it.0));
            let (position, further) = (state.agents.position[id], (heading.distance - queuer.left).max(0.0));
            let onward = flat(heading.target - position)
                .normalize_or_zero()
                .dot(nav.mesh.way_through(jammed, position));
            let reluctance =
                if is_moving && onward < -0.1 { RELUCTANCE * model.params_of(id).patience } else { 0.0 };
            if DETOUR_COST * further / body.speed + other_wait + reluctance < seconds {
                queues.join(&queuer.openings, -body.radius);
                queues.join(&openings, body.radius);
                in_use.insert(key);
                model.walking_group(id).for_each(|id| divert(model, state, id, Some(jammed)));
            }
        }
    }
}

fn divert(model: &Model, state: &mut State, id: usize, avoided: Option<Opening>) {
    let position = state.agents.position[id];
    (state.routes[id].avoided, state.routes[id].hint) = (avoided, Hint::default());
    route::replan(model, state, id, position);
    let left = route::to_goal(model, &state.routes, id, position).unwrap_or_default().length();
    state.routes[id].progress = Progress { left, best: left, ..Progress::default() };
    state.journeys[id].renew(state.step);
}

/// Notes how far a walker has got in the last second, and gives its route if it counts toward a queue.
fn note_progress(model: &Model, nav: &Navigation, state: &mut State, id: usize) -> Option<Queuer> {
    let (RouteSource::Shared(field), body, params) =
        (model.routes.of[id], &model.bodies[id], model.params_of(id))
    else {
        return None;
    };
    let (position, last) = (state.agents.position[id], std::mem::take(&mut state.routes[id].progress));
    let walks = state.agents.present[id] && state.agents.mode[id] == Mode::WALK && body.speed > 0.1;
    if !walks
        || params.kind != Kind::Walker
        || state.journeys[id].stage != Stage::ToGoal
        || route::is_led(model, state, id)
    {
        return None;
    }
    let (left, way) = (route::to_goal(model, &state.routes, id, position)?.length(), &state.routes[id]);
    // The crowd at the goal itself is no jam.
    let is_near_goal = left < 2.0 * model.arrival_radii[body.goal as usize] || params.exit_rate.is_some();
    if way.is_partial
        || is_near_goal && way.crossing.is_none() && route::to_corner(&state.routes, id, position).is_none()
    {
        return None;
    }
    let is_new = last.left == 0.0;
    if way.avoided.is_some() && !is_new && left > last.best + MAX_SETBACK {
        divert(model, state, id, None);
        return None;
    }
    // Waiting for a turn at a door is no sign that the door is blocked.
    let has_progressed = is_new || left < last.best - MIN_PROGRESS || passages::waits(model, state, id);
    let progress = Progress {
        left,
        best: if has_progressed { left } else { last.best },
        slow: if is_new || last.left - left > HELD_UP * body.speed { 0 } else { last.slow.saturating_add(1) },
        stalled: if has_progressed { 0 } else { last.stalled.saturating_add(1) },
    };
    state.routes[id].progress = progress;
    let way = &state.routes[id];
    (progress.slow > 0 || progress.stalled > 1 || way.avoided.is_some()).then(|| {
        let openings = model.routes.with_field(nav, field, way.avoided, |field| {
            // The hint of an agent that has the goal in sight may be many cells old.
            let mut hint = way.hint;
            nav.mesh.steer(field, position, 0.5, &mut hint);
            let ahead = nav.mesh.openings_ahead(field, &hint).map(|(opening, rest)| (opening, left - rest));
            ahead.take_while(|it| it.1 < QUEUE_SIGHT || way.avoided.is_some()).collect()
        });
        Queuer { id, field, left, openings }
    })
}

/// By field and jammed opening: the agents whose wait exceeds their patience, from the front of the queue.
fn waits<'a>(
    model: &Model,
    state: &State,
    queuers: &'a [Queuer],
    queues: &Queues,
) -> BTreeMap<(u32, Opening), Vec<Wait<'a>>> {
    let mut places: Vec<_> =
        queuers.iter().filter_map(|it| Some((queues.bottleneck(&it.openings)?, it))).collect();
    places.sort_by(|a, b| a.0.0.cmp(&b.0.0).then(a.0.1.total_cmp(&b.0.1)));
    let mut waits = BTreeMap::<_, Vec<_>>::new();
    for queue in places.chunk_by(|a, b| a.0.0 == b.0.0) {
        // Agents at the side of a queue may stand for long while its head moves on.
        let stalled = |queuer: &Queuer| state.routes[queuer.id].progress.stalled;
        let (((_, to_go), _), mut ahead) = (queue[0], 0.0);
        let blocked = queue.iter().take(HEAD).map(|it| stalled(it.1)).min().unwrap_or(0);
        for &((bottleneck, _), queuer) in queue {
            let (body, progress) = (&model.bodies[queuer.id], state.routes[queuer.id].progress);
            let is_moving = blocked < BLOCKED || progress.stalled < REACTION_SECONDS;
            // The head of the queue is blocked. The longer that has lasted, the longer it is likely to last.
            let wait = ahead + if is_moving { 0.0 } else { 3.0 * f32::from(blocked) };
            let jammed = if is_moving || to_go < NEAR_OPENING { bottleneck } else { queuer.openings[0].0 };
            let patience = model.params_of(queuer.id).patience * (0.5 + body.seed.named("patience").unit());
            let decides = model.walking_group(queuer.id).start == queuer.id
                && progress.slow.max(progress.stalled) >= REACTION_SECONDS;
            if decides && wait > patience {
                waits.entry((queuer.field, jammed)).or_default().push(Wait {
                    queuer,
                    seconds: wait - patience,
                    is_moving,
                });
            }
            ahead += queues.seconds_each(bottleneck, body.radius);
        }
    }
    waits
}
