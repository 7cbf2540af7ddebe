//! The move phase: from velocities to new positions, on the ground and within each group's box.

use crowdsim_scene::math::{flat, level};
use crowdsim_scene::{Agent, Kind};
use crowdsim_simd::prefetch::{AHEAD, prefetch};
use crowdsim_simd::{CHUNK, Level, Workers, dispatch};
use glam::Vec3;

use super::air::AirAgents;
use super::collision::air::DEFLECT_SECONDS;
use super::ground::GroundAgents;
use crate::model::Model;
use crate::model::group::GroupParams;
use crate::state::State;
use crate::world::ground::Ground;

/// Moves every agent by the velocity that the avoid phase found.
pub fn move_agents(
    model: &Model,
    state: &mut State,
    ground: &GroundAgents,
    air: &AirAgents,
    workers: &Workers,
) {
    let agents = &mut state.agents;
    let triangle_hint = state.triangle_hint.chunks_mut(CHUNK).chain(std::iter::repeat_with(Default::default));
    let jobs = agents
        .position
        .chunks_mut(CHUNK)
        .zip(agents.velocity.chunks_mut(CHUNK))
        .zip(agents.angles.chunks_mut(CHUNK).zip(agents.turned.chunks_mut(CHUNK)));
    let jobs = jobs.zip(triangle_hint).zip(agents.walked.chunks_mut(CHUNK));
    workers.map(
        jobs.enumerate(),
        |(job, ((((positions, velocities), (angles, turned)), triangle_hint), walked))| {
            let first = job * CHUNK;
            let mut yaws = [0.0; CHUNK];
            yaws.iter_mut().zip(&*angles).for_each(|(yaw, angles)| *yaw = angles.y);
            let groups = model.groups_among(first..first + positions.len());
            for (params, ids) in
                groups.filter(|(params, ids)| params.kind != Kind::Spectator && !ids.is_empty())
            {
                let (run, walks) = (ids.start - first..ids.end - first, params.kind.walks());
                let (positions, velocities) = (&mut positions[run.clone()], &mut velocities[run.clone()]);
                let triangle_hint = triangle_hint.get_mut(run.clone()).filter(|_| walks).unwrap_or_default();
                let present = &agents.present[ids.clone()];
                if let Some(all) = state.battle.carried(model.bodies[ids.start].group.into()) {
                    for (velocity, mode) in velocities.iter_mut().zip(&agents.mode[ids]) {
                        *velocity = if mode.is_prone() { Vec3::ZERO } else { level(all) };
                    }
                } else if walks {
                    ground.write_back(ids, present, velocities, &mut angles[run.clone()], &mut turned[run]);
                } else {
                    air.write_back(ids, present, velocities, &mut angles[run]);
                }
                advance(model, params, workers.level(), positions, velocities, triangle_hint);
            }
            dispatch!(workers.level(), _simd => count_distance(walked, velocities, &yaws, angles, model.dt));
        },
    );
}

/// Moves agents of one group. `triangle_hint` is empty unless they walk on a mesh.
fn advance(
    model: &Model,
    params: &GroupParams,
    level: Level,
    positions: &mut [Vec3],
    velocities: &mut [Vec3],
    triangle_hint: &mut [u32],
) {
    let has_moved = triangle_hint.is_empty()
        && dispatch!(level, _simd => advance_freely(model, params, positions, velocities));
    if let Some(ground) =
        model.world.ground.as_ref().filter(|_| !triangle_hint.is_empty() && params.container.is_none())
    {
        dispatch!(level, _simd => advance_on_ground(ground, model.dt, positions, velocities, triangle_hint));
    } else if !has_moved {
        advance_each(model, params, positions, velocities, triangle_hint);
    }
    if model.world.wrap.is_some() {
        positions.iter_mut().for_each(|position| *position = model.world.wrapped(*position));
    }
}

/// Adds a step's travel and turn to each agent's count, which is all that its gait needs of the past.
#[inline(always)]
fn count_distance(walked: &mut [u16], velocities: &[Vec3], yaws: &[f32], angles: &[Vec3], dt: f32) {
    // Adding this rounds a float to a whole number in its low bits, which takes no branch.
    const ROUNDER: f32 = (1 << 23) as f32;
    for ((walked, velocity), (yaw, angles)) in walked.iter_mut().zip(velocities).zip(yaws.iter().zip(angles))
    {
        let (way, turn) = (*velocity * Agent::EFFORT * dt, angles.y - yaw);
        let metres = (way.length_squared() + turn * turn).sqrt();
        *walked = walked.wrapping_add((metres / Agent::WALKED_UNIT + ROUNDER).to_bits() as u16);
    }
}

/// Seconds ahead at which a group's box starts to limit its moves. A flyer eases up to the walls.
fn box_look_ahead(model: &Model, params: &GroupParams) -> f32 {
    if params.kind.walks() { model.dt } else { DEFLECT_SECONDS.max(model.dt) }
}

/// Moves agents of one group, if their box stops none of them. With no branch, it takes many at a time.
#[inline(always)]
fn advance_freely(model: &Model, params: &GroupParams, positions: &mut [Vec3], velocities: &[Vec3]) -> bool {
    let (dt, look_ahead, mut is_free) = (model.dt, box_look_ahead(model, params), true);
    if let Some(container) = params.container {
        for (position, velocity) in positions.iter().zip(velocities) {
            is_free &= container.holds(*position + *velocity * look_ahead);
        }
    }
    if is_free {
        for (position, velocity) in positions.iter_mut().zip(velocities) {
            *position += *velocity * dt;
        }
    }
    is_free
}

/// Moves up to [`CHUNK`] agents who walk on a mesh and have no box. Heights are found first, in a loop with no long
/// branch, so that the CPU finds several at once.
#[inline(always)]
fn advance_on_ground(
    ground: &Ground,
    dt: f32,
    positions: &mut [Vec3],
    velocities: &mut [Vec3],
    triangle_hint: &mut [u32],
) {
    let mut heights = [f32::NAN; CHUNK];
    let agents = positions.iter().zip(&*velocities).zip(&*triangle_hint);
    for (index, (height, ((position, velocity), &triangle))) in heights.iter_mut().zip(agents).enumerate() {
        prefetch(ground.tree.triangles(), triangle_hint.get(index + AHEAD).map_or(0, |&soon| soon as usize));
        if *velocity != Vec3::ZERO {
            *height = ground.height_on(triangle, flat(*position) + flat(*velocity) * dt).unwrap_or(f32::NAN);
        }
    }
    for (height, ((position, velocity), triangle)) in
        heights.into_iter().zip(positions.iter_mut().zip(velocities).zip(triangle_hint))
    {
        let free = *position + *velocity * dt;
        let mut to = free.with_y(height);
        if height.is_nan() {
            to = if *velocity == Vec3::ZERO { free } else { ground.stride(*position, flat(free), triangle) };
        }
        if to != free {
            *velocity = (to - *position) / dt;
        }
        *position = to;
    }
}

/// Moves any agents of one group. Where the ground or the box changes a move, the velocity follows.
fn advance_each(
    model: &Model,
    params: &GroupParams,
    positions: &mut [Vec3],
    velocities: &mut [Vec3],
    triangle_hint: &mut [u32],
) {
    let (world, dt, container) = (&model.world, model.dt, params.container);
    let ground = world.ground.as_ref().filter(|_| !triangle_hint.is_empty());
    let look_ahead = box_look_ahead(model, params);
    for (index, (position, velocity)) in positions.iter_mut().zip(velocities).enumerate() {
        let soon = *position + *velocity * look_ahead;
        let mut to = *position + *velocity * dt;
        let escapes = container.as_ref().filter(|container| !container.holds(soon));
        if escapes.is_some() || (ground.is_some() && *velocity != Vec3::ZERO) {
            let free = to;
            if let Some(container) = escapes {
                let held = params.held_inside(container, *position, soon);
                to = if look_ahead > dt { *position + (held - *position) * (dt / look_ahead) } else { held };
            }
            if let Some(ground) = ground {
                to = ground.stride(*position, flat(to), &mut triangle_hint[index]);
            }
            if to != free {
                *velocity = (to - *position) / dt;
            }
        }
        *position = to;
    }
}
