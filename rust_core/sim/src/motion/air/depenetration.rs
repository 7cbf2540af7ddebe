//! Keeps flyers apart where flocking alone does not: when fish dart across each other, or a flock is squeezed.
//!
//! Two flyers on a collision course both swerve. The lighter one swerves more. A keyframed agent never swerves.

use std::ops::Range;

use crowdsim_simd::{CHUNK, Workers};
use glam::Vec3;

use crate::model::Model;
use crate::motion::turn_limit::TurnLimit;
use crate::spatial::cells::{Cells, Sphere};
use crate::state::agents::AgentStates;

/// The least seconds by which a contact is predicted, and the seconds for each metre of a body's radius.
const LOOK_AHEAD: f32 = 0.17;
const LOOK_AHEAD_BY_SIZE: f32 = 0.9;
/// Passes over the pairs: first within each body's limits, and then without them for any penetration that is left.
const GENTLE_PASSES: u8 = 8;
const FIRM_PASSES: u8 = 24;
/// The share of the smaller radius by which two bodies may sink into each other.
const MAX_OVERLAP: f32 = 0.2;
/// How far a push may take a body from its course in a step, as a share of a step at its top speed.
const LEEWAY: f32 = 0.6;
/// The most neighbours of about its own size that a flyer tests, so that a heap on one point costs no more than a
/// crowd.
const MAX_CANDIDATES: usize = 96;

/// The most parts into which the flyers are cut, for threads to share.
const PARTS: usize = 32;

/// Two flyers, by their indices in the list, and the offset from the first to the second.
type Pair = ([u32; 2], Vec3);

/// The pairs that the flyers of one part found. The list is in spatial order, so most lie within that part and its
/// neighbour on one side, or else within it and its neighbour on the other. The third list has the rest.
type PartPairs = [Vec<Pair>; 3];

/// One body during the step.
#[derive(Clone, Copy, Default)]
struct Flyer {
    id: usize,
    /// The position at the start of the step.
    place: Vec3,
    velocity: Vec3,
    last_velocity: Vec3,
    radius: f32,
    /// Zero for a keyframed agent.
    inverse_mass: f32,
    top_speed: f32,
    look_ahead: f32,
    /// The radius plus the leeway.
    reach: f32,
    /// The last pass in which its pairs need looking at, counting through both kinds.
    unsettled: u8,
}

/// Room for the work, which is kept from step to step.
#[derive(Default)]
pub struct Depenetration {
    flyers: Vec<Flyer>,
    cells: Cells,
}

impl Depenetration {
    /// Corrects the moves that these flyers have just made. Each is given with its velocity in the step before.
    pub fn separate(
        &mut self,
        model: &Model,
        agents: &mut AgentStates,
        at_risk: &[Vec<(u32, Vec3)>],
        workers: &Workers,
    ) {
        let (Self { flyers, cells }, count) = (self, at_risk.iter().map(Vec::len).sum());
        if count == 0 {
            return;
        }
        // It never shrinks, since filling it again would be work for one thread.
        flyers.resize(flyers.len().max(count), Flyer::default());
        let (flyers, turn_limit) = (&mut flyers[..count], TurnLimit::new(model));
        let mut rest = &mut *flyers;
        let jobs = at_risk.iter().filter_map(|part| Some((part, rest.split_off_mut(..part.len())?)));
        workers.map(jobs, |(part, flyers)| {
            for (flyer, &(id, last_velocity)) in flyers.iter_mut().zip(part) {
                *flyer = Flyer::new(model, agents, id as usize, last_velocity, turn_limit);
            }
        });
        let part = count.div_ceil(PARTS).max(CHUNK / 2);
        cells.build(flyers, Flyer::sweep, workers);
        let pairs = workers.map((0..count).step_by(part), |first| pairs(model, flyers, cells, first, part));
        let boxed = |flyer: &Flyer, velocity| model.confined_move(flyer.id, flyer.place, velocity).1;
        let gentle = |flyer: &Flyer, velocity| {
            let velocity =
                turn_limit.limited(flyer.last_velocity, boxed(flyer, velocity), model.params_of(flyer.id));
            velocity.clamp_length_max(0.9999 * flyer.top_speed)
        };
        let (sidestep, push_apart) = (
            |a: &Flyer, b: &Flyer, offset| a.sidestep(b, offset, model.dt),
            |a: &Flyer, b: &Flyer, offset| a.push_apart(b, offset, model.dt),
        );
        relax(flyers, (&pairs, part), 0..GENTLE_PASSES, (sidestep, gentle), workers);
        relax(
            flyers,
            (&pairs, part),
            GENTLE_PASSES..GENTLE_PASSES + FIRM_PASSES,
            (push_apart, boxed),
            workers,
        );
        let moves = workers.map(flyers.chunks(part), |flyers| {
            let changed = flyers.iter().filter(|flyer| flyer.velocity != agents.velocity[flyer.id]);
            Vec::from_iter(changed.map(|flyer| {
                let (position, velocity) = model.confined_move(flyer.id, flyer.place, flyer.velocity);
                // After a push, a flyer goes on at no more than its top speed.
                (flyer.id, position, velocity.clamp_length_max(0.9999 * flyer.top_speed))
            }))
        });
        for (id, position, velocity) in moves.into_iter().flatten() {
            (agents.position[id], agents.velocity[id]) = (position, velocity);
        }
    }
}

/// Shares the `change` of velocity that each pair needs between its two flyers, as far as is `allowed`, until no pair
/// needs any. Two neighbouring parts are one job, so no flyer is in two jobs at once.
fn relax(
    flyers: &mut [Flyer],
    (pairs, part): (&[PartPairs], usize),
    passes: Range<u8>,
    (change, allowed): (
        impl Fn(&Flyer, &Flyer, Vec3) -> Option<Vec3> + Sync,
        impl Fn(&Flyer, Vec3) -> Vec3 + Sync,
    ),
    workers: &Workers,
) {
    for pass in passes.clone() {
        let mut is_settled = true;
        for (list, skipped, parts) in [(0, 0, 2), (1, 1, 2), (2, 0, pairs.len())] {
            let some = flyers.get_mut(skipped * part..).unwrap_or_default();
            let jobs = some.chunks_mut(parts * part).zip(pairs[skipped..].chunks(parts)).enumerate();
            let settled = workers.map(jobs, |(job, (flyers, pairs))| {
                let (first, mut is_settled) = ((skipped + job * parts) * part, true);
                for &(pair, offset) in pairs.iter().flat_map(|lists| &lists[list]) {
                    let [a, b] = pair.map(|index| index as usize - first);
                    if pass > passes.start && flyers[a].unsettled.max(flyers[b].unsettled) < pass {
                        continue;
                    }
                    if let Some(change) = change(&flyers[a], &flyers[b], offset) {
                        share(flyers, [a, b], change, &allowed, pass);
                        is_settled = false;
                    }
                }
                is_settled
            });
            is_settled &= !settled.contains(&false);
        }
        if is_settled {
            return;
        }
    }
}

fn share(
    flyers: &mut [Flyer],
    [a, b]: [usize; 2],
    change: Vec3,
    allowed: impl Fn(&Flyer, Vec3) -> Vec3,
    pass: u8,
) {
    let (light, heavy, change) =
        if flyers[a].inverse_mass > flyers[b].inverse_mass { (a, b, -change) } else { (b, a, change) };
    let share = flyers[light].inverse_mass / (flyers[a].inverse_mass + flyers[b].inverse_mass);
    let before = flyers[light].velocity;
    flyers[light].velocity = allowed(&flyers[light], before + change * share);
    flyers[light].unsettled = pass + 1;
    // The heavier flyer makes up what the lighter could not do, as against a wall.
    if flyers[heavy].inverse_mass > 0.0 {
        let done = (flyers[light].velocity - before).dot(change) / change.length_squared().max(1e-12);
        let rest = change * (1.0 - done).clamp(0.0, 1.0);
        flyers[heavy].velocity = allowed(&flyers[heavy], flyers[heavy].velocity - rest);
        flyers[heavy].unsettled = pass + 1;
    }
}

impl Flyer {
    fn new(
        model: &Model,
        agents: &AgentStates,
        id: usize,
        last_velocity: Vec3,
        turn_limit: TurnLimit,
    ) -> Self {
        let (body, params, velocity) = (&model.bodies[id], model.params_of(id), agents.velocity[id]);
        // Muscles have limits of their own.
        let (is_fixed, last_velocity) =
            (model.is_kinematic(id), if params.has_muscles { velocity } else { last_velocity });
        Self {
            id,
            place: agents.position[id] - velocity * model.dt,
            velocity: if is_fixed { velocity } else { turn_limit.limited(last_velocity, velocity, params) },
            last_velocity,
            radius: body.radius,
            inverse_mass: if is_fixed { 0.0 } else { (body.radius * body.radius * body.radius).recip() },
            top_speed: body.max_speed,
            look_ahead: (LOOK_AHEAD_BY_SIZE * body.radius).max(LOOK_AHEAD).max(model.dt),
            reach: body.radius + LEEWAY * body.max_speed * model.dt,
            unsettled: 0,
        }
    }

    /// An approximate bounding sphere of the flyer's motion over its look-ahead.
    fn sweep(&self) -> (Vec3, f32) {
        let way = self.velocity.length() * (self.look_ahead - LOOK_AHEAD / 2.0);
        (self.place + self.velocity * (LOOK_AHEAD / 2.0), self.reach + way)
    }

    /// The time of closest approach to another flyer at `offset`, and that flyer's offset then.
    fn nearest(&self, other: &Flyer, offset: Vec3, dt: f32) -> (f32, Vec3) {
        let closing = self.velocity - other.velocity;
        let when = offset.dot(closing) / closing.length_squared().max(1e-9);
        let when = when.min(self.look_ahead.max(other.look_ahead)).max(dt);
        (when, offset - closing * when)
    }

    /// The change of the other's relative velocity by which the two will just miss.
    fn sidestep(&self, other: &Flyer, offset: Vec3, dt: f32) -> Option<Vec3> {
        let ((when, miss), touching) = (self.nearest(other, offset, dt), self.radius + other.radius);
        (miss.length_squared() < 0.99 * touching * touching).then(|| {
            let way = miss
                .try_normalize()
                .unwrap_or_else(|| crowdsim_scene::Seed::new(self.id as u64).at(other.id as u64).cube());
            way * ((touching - miss.length()) / when)
        })
    }

    /// The change that keeps their overlap within [`MAX_OVERLAP`] in this step, or from growing if it starts greater.
    fn push_apart(&self, other: &Flyer, offset: Vec3, dt: f32) -> Option<Vec3> {
        let least = self.radius + other.radius - MAX_OVERLAP * self.radius.min(other.radius);
        let end = offset - (self.velocity - other.velocity) * dt;
        let squared = (least * least).min(offset.length_squared());
        (end.length_squared() < 0.999 * squared)
            .then(|| end.normalize_or(Vec3::X) * ((squared.sqrt() - end.length()) / dt))
    }
}

/// The pairs that may touch soon, as the `part` flyers from `first` on find them.
fn pairs(model: &Model, flyers: &[Flyer], cells: &Cells, first: usize, part: usize) -> PartPairs {
    let mut pairs = PartPairs::default();
    for (index, flyer) in (first as u32..).zip(flyers[first..].iter().take(part)) {
        let ((middle, radius), mut seen) = (flyer.sweep(), 0);
        let mut visit = |theirs: &Sphere| {
            let other = &flyers[theirs.index as usize];
            seen += usize::from(2.0 * other.radius > flyer.radius);
            // The flyer with the larger sphere finds the pair.
            if (theirs.radius, theirs.index) < (radius, index)
                && flyer.inverse_mass + other.inverse_mass > 0.0
            {
                let offset = model.world.offset(flyer.place, other.place);
                let near = flyer.reach + other.reach;
                let may_touch = flyer.nearest(other, offset, model.dt).1.length_squared() < near * near;
                if may_touch {
                    let (own, their) = (first / part, theirs.index as usize / part);
                    let list = (0..2).find(|shift| (own + shift) / 2 == (their + shift) / 2).unwrap_or(2);
                    pairs[list].push(([index, theirs.index], offset));
                }
            }
            seen > MAX_CANDIDATES
        };
        for from in model.world.images(middle) {
            cells.overlapping(from, radius, &mut visit);
        }
    }
    pairs
}
