//! A soldier on foot who keeps his place in straight ranks, behind those who surge at the front.

use crowdsim_scene::Mode;
use crowdsim_simd::prefetch::{AHEAD, prefetch};
use crowdsim_simd::*;

use super::{Kernel, Packed, is_under_way};
use crate::behaviour::battle::front::{PRESSED_SPACING, PRESSING_RANKS};
use crate::behaviour::battle::soldier::{MAX_REACTION_TIME, SLOT_GAIN, SWAY, SWAY_RATE};
use crate::behaviour::intent::AvoidancePolicy;
use crate::model::Model;
use crate::state::State;
use crate::state::battle::army::Army;

pub struct Ranks<'a> {
    model: &'a Model,
    state: &'a State,
    army: &'a Army,
    /// By battalion: its anchor, and how far its ranks have closed up.
    anchors: Vec<[[f32; 4]; 2]>,
    wheels: Vec<[f32; 4]>,
}

impl<'a> Ranks<'a> {
    pub fn new(model: &'a Model, state: &'a State, group: usize) -> Option<Self> {
        let army = state.battle.army_of(model, model.groups[group].ids.clone().next()?)?;
        if model.groups[group].mount.is_some() || !model.rules.heroes.is_empty() || !army.heard_at.is_empty()
        {
            return None;
        }
        let (mut anchors, mut wheels) = (Vec::new(), Vec::new());
        for battalion in &army.battalions {
            let (anchor, pressing) =
                if army.is_split { (&battalion.anchor, battalion.pressing) } else { (&army.anchor, 0.0) };
            let [place, motion, [x, z, yaw_rate, _]] = anchor.records()?;
            anchors.push([place, motion]);
            wheels.push([x, z, yaw_rate, pressing]);
        }
        (!anchors.is_empty()).then_some(Self { model, state, army, anchors, wheels })
    }
}

impl Kernel<11> for Ranks<'_> {
    #[inline(always)]
    fn gather(&self, id: usize) -> Option<[f32; 11]> {
        let Self { model, state, army, .. } = *self;
        let (soldier, body, mode) = (&state.battle.soldiers[id], &model.bodies[id], state.agents.mode[id]);
        prefetch(&state.battle.soldiers, id + AHEAD);
        prefetch(&model.bodies, id + AHEAD);
        let is_routine = soldier.duty.in_ranks()
            && soldier.detour.is_none()
            && soldier.gives_room_to[0] < 0
            && mode.0 < Mode::FIRST_OF_USER
            && !matches!(mode, Mode::SHOOT | Mode::BRACE)
            && is_under_way(model, state, id);
        let (at, slot, [lag, phase, ..]) =
            (state.agents.position[id], army.slot_of(soldier), body.seed.bits().to_le_bytes());
        let (battalion, depth) = (f32::from_bits(soldier.battalion), -soldier.slot.y);
        let (lag, phase) = (f32::from(lag), f32::from(phase));
        is_routine.then_some([
            at.x,
            at.z,
            slot.x,
            slot.y,
            depth,
            battalion,
            lag,
            phase,
            body.speed,
            body.max_speed,
            body.radius,
        ])
    }

    #[inline(always)]
    fn intents<S: Simd>(
        &self,
        [x, z, aside, forward, depth, battalion, lag, phase, speed, max_speed, radius]: [F<S>; 11],
    ) -> Packed<S> {
        let (simd, battalions) = (x.simd, battalion.bits().row());
        let [[front_x, front_z, ahead_x, ahead_z], [vx, vz, ax, az]] =
            transpose_pairs(simd, &self.anchors, &battalions);
        let [pivot_aside, pivot_forward, yaw_rate, pressing] = transpose(simd, &self.wheels, &battalions);
        let (ahead, velocity, zero) = (V2 { x: ahead_x, z: ahead_z }, V2 { x: vx, z: vz }, V2::zero(simd));

        let spacing = self.model.groups[self.army.group].spacing.max(1e-3);
        let closing =
            (-(radius * (PRESSED_SPACING * 2.0)) + spacing).max(0.0).min(spacing / 4.0) * PRESSING_RANKS;
        let forward = forward + pressing * closing;
        let point = V2 { x: front_x, z: front_z } + ahead * forward - ahead.right() * aside;

        let delay = lag / 255.0 * MAX_REACTION_TIME;
        let earlier = velocity - V2 { x: ax, z: az } * (delay * 2.0);
        let wheeling = (ahead.right() * (forward - pivot_forward) + ahead * (aside - pivot_aside)) * yaw_rate;
        let carried = earlier.or(earlier.dot(velocity).gt(0.0), zero) - wheeling;
        let phase = phase / 64.0 + self.state.step as f32 * self.model.dt * SWAY_RATE;
        let wave = (fraction(phase) - 0.5).abs() * 4.0 - 1.0;
        let offset = point + carried.right() * (wave * SWAY) - carried * (delay * 0.6) - V2 { x, z };

        let far = offset.dot(offset);
        let is_settled = far.lt(0.03 * 0.03) & carried.x.abs().max(carried.z.abs()).le(0.0);
        let catching_up = zero.or(is_settled, offset * splat(simd, SLOT_GAIN));
        let desired =
            carried + clamp_length(catching_up, far.gt(4.0 * 4.0).select(max_speed * 0.8, speed * 1.2));
        let look = ahead.or(far.lt(1.0) & desired.dot(desired).lt(0.6 * 0.6), zero);
        let avoidance = far
            .lt(1.0)
            .select(f32::from(AvoidancePolicy::Straight as i8), f32::from(AvoidancePolicy::Passing as i8));
        let desired = clamp_length(desired, max_speed);
        Packed {
            halves: [
                [desired.x, desired.z, desired.dot(desired).sqrt().max(speed), avoidance],
                [look.x, look.z, zero.x, zero.x],
            ],
            lasts: zero.x.gt(0.0),
            holds: pressing.le(0.0) | (depth / spacing).ge(PRESSING_RANKS),
        }
    }
}

/// What a number from 0 to 2^23 has over a whole one.
#[inline(always)]
fn fraction<S: Simd>(number: F<S>) -> F<S> {
    let nearest = (number + 8_388_608.0) - 8_388_608.0;
    number - (nearest - nearest.gt(number).keep(1.0))
}

/// Rounds as glam's `clamp_length_max` does.
#[inline(always)]
fn clamp_length<S: Simd>(vector: V2<S>, limit: F<S>) -> V2<S> {
    let is_long = vector.dot(vector).gt(limit * limit);
    if !is_long.any() {
        return vector;
    }
    let length = vector.dot(vector).sqrt();
    (V2 { x: vector.x / length, z: vector.z / length } * limit).or(is_long, vector)
}
