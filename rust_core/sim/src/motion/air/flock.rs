//! What a flock does as a whole: it holds together, and with nowhere to go, it wheels about its box.
//!
//! Neighbours alone cannot do either. A few flyers that see only each other drift off, and a large flock that learns
//! of a wall from its front rank piles up there.

use crowdsim_scene::math::flat;
use crowdsim_simd::*;
use glam::{DVec3, Vec3};

use crate::model::Model;
use crate::model::group::GroupParams;
use crate::state::State;

/// The pull toward the middle at the flock's edge, as a share of the speed.
const GATHERING: f32 = 0.14;
/// Flocks are wider than they are tall.
const FLATTENING: Vec3 = Vec3::new(1.0, 1.8, 1.0);
/// How closely members of a roaming flock keep to its current.
const CURRENT_WEIGHT: f32 = 0.6;
/// The speed of the currents within a roaming flock, as a share of its own. They keep its shape changing.
const TURBULENCE: f32 = 0.6;

/// One group of flyers, at a neighbour search.
#[derive(Clone, Copy, Default)]
pub struct Flock {
    middle: Vec3,
    /// One over the radius that its members fill at their spacing, or zero where it has no middle.
    per_radius: f32,
    gathering: f32,
    velocity: Vec3,
    current_weight: f32,
    /// The strengths of the currents: two that shear it, and two that bend it.
    currents: [Vec3; 4],
    /// Radians a second, to the left.
    pub turn: f32,
    /// A share of the speed.
    pub climb: f32,
}

impl Flock {
    pub fn new(model: &Model, state: &State, params: &GroupParams, workers: &Workers) -> Self {
        if params.kind.walks() || model.world.wrap.is_some() {
            return Self::default();
        }
        let add = |a: (DVec3, DVec3, u32), b: (DVec3, DVec3, u32)| (a.0 + b.0, a.1 + b.1, a.2 + b.2);
        let parts = workers.map(params.ids.clone().step_by(8 * CHUNK), |first| {
            let (agents, ids) = (&state.agents, first..params.ids.end.min(first + 8 * CHUNK));
            let flying = ids.filter(|&id| agents.present[id] && state.step >= model.bodies[id].start);
            flying
                .map(|id| (agents.position[id].as_dvec3(), agents.velocity[id].as_dvec3(), 1))
                .fold(Default::default(), add)
        });
        let (places, velocities, count) = parts.into_iter().fold(Default::default(), add);
        if count < 2 {
            return Self::default();
        }
        let (middle, velocity) =
            ((places / f64::from(count)).as_vec3(), (velocities / f64::from(count)).as_vec3());
        let radius = 0.8 * params.spacing * libm::cbrtf(count as f32);
        // The pull adds up through the depth of the flock, so a large one would be crushed by the same.
        let gathering = GATHERING * (5.0 * params.spacing / radius).min(1.0);
        let mut flock = Self { middle, per_radius: radius.recip(), gathering, velocity, ..Self::default() };
        if params.roams && !params.has_brain {
            flock.roam(model, state, params);
        }
        flock
    }

    /// Turns at random, and turns back early enough that no member need dodge a wall.
    fn roam(&mut self, model: &Model, state: &State, params: &GroupParams) {
        let (first, time) = (&model.bodies[params.ids.start], state.step as f32 * model.dt);
        let (speed, ahead) = (self.velocity.length(), flat(self.velocity).normalize_or_zero());
        let (seed, wander) = (first.seed.named("wheel"), (4.0 * params.weights.wander).min(1.0));
        self.current_weight = CURRENT_WEIGHT;
        let Some(container) = &params.container else { return };
        for (index, current) in (0u32..).zip(&mut self.currents) {
            let drift = seed.at(index).drift(time * first.speed * self.per_radius * 0.18);
            *current = drift * (TURBULENCE * wander * speed);
        }
        let tightest = params.turning_radius(speed).max(params.spacing);
        let radius = self.per_radius.recip();
        let room = container.half - Vec3::new(5.0, 2.0, 5.0) * tightest - 1.2 * radius / FLATTENING;
        let room = room.max(Vec3::splat(0.5 * tightest));
        let circle = (1.6 * tightest).max(0.3 * flat(room).min_element());
        let noise = seed.named("whim").drift(time * first.speed / circle * 0.3) * wander;

        let home = flat(container.centre - self.middle);
        let soon = ((home - ahead * circle) / flat(room)).length();
        let urgency = (3.0 * soon - 2.0).clamp(0.0, 1.0);
        let bearing = libm::atan2f(home.perp_dot(ahead), home.dot(ahead));
        let homing = (1.5 * bearing).clamp(-1.0, 1.0);
        self.turn = speed / circle * (urgency * homing + (1.0 - urgency) * (2.0 * noise.x).clamp(-1.0, 1.0));
        let height = container.centre.y + noise.y * room.y;
        self.climb = ((height - self.middle.y) / circle * 0.4).clamp(-0.2, 0.2);
    }

    /// For members with these positions and velocities: the pull to the middle as a share of their speed, and the
    /// change of velocity that joins the current.
    #[inline(always)]
    pub fn forces<S: Simd>(&self, position: V3<S>, velocity: V3<S>) -> [V3<S>; 2] {
        let simd = position.x.simd;
        let out = (position - V3::splat(simd, self.middle)) * splat(simd, self.per_radius);
        let V3 { x, y, z } = out.at_most(splat(simd, 1.2));
        // No part depends on its own axis, so the currents squeeze no agent.
        let [a, b, c, d] = self.currents;
        let current = V3 {
            x: y * a.x + z * b.x + (z * z - 0.2) * c.x + y * z * d.x,
            y: (x * a.y + z * b.y) * 0.5 + (x * x - z * z) * c.y + x * z * d.y,
            z: y * a.z + x * b.z + (x * x - 0.2) * c.z + x * y * d.z,
        };
        let inward =
            V3 { y: out.y * FLATTENING.y, ..out }.at_most(splat(simd, 2.5)) * splat(simd, -self.gathering);
        [inward, (V3::splat(simd, self.velocity) + current - velocity) * splat(simd, self.current_weight)]
    }
}
