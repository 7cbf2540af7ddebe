//! How people differ from discs that only avoid each other: they keep a time gap, and give way to the people ahead.
//!
//! The gap, with the density of the [`Stream`], sets a walker's pace. The right of way keeps a doorway from jamming.
//! The constants are fitted to the figures in `docs/validation.md`.

use crowdsim_simd::*;

use super::packet::{Neighbours, Walkers};
use super::stream::Stream;
use super::walls::NearWalls;
use crate::behaviour::perception::neighbours::GROUND_NEIGHBOURS;

/// How many of the nearest neighbours a walker keeps its distance from.
const NEIGHBOURS_FOLLOWED: usize = 6;
/// Two walkers whose directions have a cosine below this are opposed, and neither follows the other.
const OPPOSED: f32 = -0.5;
/// The cosine of the widest angle off its direction at which a walker keeps the gap to another.
const CONE: f32 = 0.65;
/// How much further off a neighbour at a right angle would seem.
const ASIDE: f32 = 0.6;
/// Metres from one person's middle to the next in a queue that has stopped.
const STANDSTILL: f32 = 0.43;
/// The share of that distance at which the gap is used up. The density stops a stream sooner.
const NO_GAP: f32 = 0.87;
/// People close up as they slow down. In a shuffle they keep this share of their time gap.
const CLOSED_UP: f32 = 0.58;
/// How soon they open up again. The gap is whole at about 80% of their own speed.
const OPENING: f32 = 0.54;
/// The share of its speed that even the most hemmed-in walker tries for.
const MIN_PACE: f32 = 0.05;
/// The share of their summed radii within which the rear walker steps back.
const RETREAT_DISTANCE: f32 = 1.02;
/// The further standstill distances that the rear walker leaves where it stands in the other's way.
const WAY_ROOM: f32 = 0.87;
/// How fast the rear walker steps back, per second.
const RETREAT: f32 = 3.6;
/// The multiple of the standstill distance within which a walker edges away from others.
const COMFORT: f32 = 2.5;
/// The cosine of the widest angle off its direction at which a walker edges away.
const BESIDE: f32 = -0.3;
/// The tangent of the turn that another would cause at no distance.
const SWERVE: f32 = 0.18;
/// The shares that a walker takes up of the drift of the walkers just ahead, to the left and to the right. They make
/// a roundabout of a jam.
const DRIFT: [f32; 2] = [0.48, 0.64];
/// The fastest drift, as a share of its speed.
const MAX_DRIFT: f32 = 0.3;

/// The response of eight walkers to their neighbours. It changes nothing for an agent with no time gap.
#[derive(Clone, Default)]
#[repr(align(32))]
pub struct TimeGap {
    /// The speed that keeps the time gap.
    pub pace: Row,
    /// The tangent of the turn to the right that leads to more room.
    pub swerve: Row,
    /// How fast the walkers ahead are drifting to the right, as a share of the walker's speed.
    pub drift: Row,
    /// The velocity with which the walker steps back from neighbours that have the right of way.
    pub retreat: [Row; 2],
    /// By rank: 1 if the walker follows that neighbour, -1 if it leads, and 0 if they are opposed or the neighbour
    /// stands.
    pub roles: [Row; GROUND_NEIGHBOURS],
}

/// The standstill distance of two bodies whose radii sum to `touching`. Bodies of about human size queue as people do,
/// and others in proportion.
#[inline(always)]
fn standstill<S: Simd>(touching: F<S>) -> F<S> {
    (touching * 1.2).min(STANDSTILL).max(touching * 0.86)
}

impl TimeGap {
    /// Recomputes every field from the neighbours.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        walkers: &Walkers<S>,
        [neighbours, intents]: [Neighbours<S>; 2],
        walls: Option<&NearWalls<S>>,
    ) {
        let (simd, desired) = (walkers.top_speed.simd, walkers.desired);
        let (time_gap, zero) = (load(simd, &walkers.packet.time_gap), splat(simd, 0.0));
        let keeps = time_gap.gt(0.0);
        let speed = desired.length();
        let per_speed = speed.recip();
        let (ahead, mut room) = (desired * per_speed, splat(simd, 1e6));
        let (mut swerve, mut drifts, mut retreat) = (zero, [zero; 2], V2::zero(simd));
        let [x, z, _, _] = neighbours.transpose(GROUND_NEIGHBOURS - 1);
        let (width, furthest) = (load(simd, &walkers.packet.radius) * 2.0, V2 { x, z } - walkers.position);
        let mut stream = Stream::new(ahead, standstill(width), furthest.length());
        for rank in 0..GROUND_NEIGHBOURS {
            let ([x, z, vx, vz], [desired_x, desired_z, _, _]) =
                (neighbours.transpose(rank), intents.transpose(rank));
            // Companions neither queue behind each other nor give way.
            let keeps = walkers.packet.strangers(simd, rank, keeps);
            let (offset, theirs) = (V2 { x, z } - walkers.position, V2 { x: desired_x, z: desired_z });
            let (agreement, their_squared) = (ahead.dot(theirs), theirs.dot(theirs));
            let together =
                keeps & (agreement * agreement.abs()).gt(their_squared * (OPPOSED * OPPOSED.abs()));
            // Both walkers of a pair work out the same number, with opposite signs, so only one gives way.
            let behind = keeps & offset.dot(desired + theirs).gt(0.0) & their_squared.gt(0.0);
            self.roles[rank] = together.keep(behind.select(1.0, -1.0)).row();
            stream.add(offset, theirs, keeps & their_squared.gt(0.0), together);
            if rank >= NEIGHBOURS_FOLLOWED {
                continue;
            }
            let (distance, touching) = (offset.length(), load(simd, &walkers.packet.touching[rank]));
            let toward = offset * distance.recip();
            let straight = toward.dot(ahead);
            let standstill = standstill(touching);
            let free = distance * ((-straight + 1.0) * ASIDE + 1.0) - standstill * NO_GAP;
            room = (together & behind & straight.gt(CONE)).select(room.min(free), room);
            let just_ahead = together & behind & straight.gt(0.3) & distance.lt(touching * 1.5);
            let sideways = just_ahead.keep(theirs.cross(V2 { x: vx, z: vz }));
            drifts = [drifts[0].min(sideways), drifts[1].max(sideways)];

            let in_way = (-toward.dot(theirs) * per_speed).max(0.0).min(1.0);
            let elbow = touching * RETREAT_DISTANCE + standstill * in_way * WAY_ROOM;
            retreat = retreat - toward * behind.keep((elbow - distance).max(0.0));
            let near = (-distance / (standstill * COMFORT) + 1.0).max(0.0);
            swerve = swerve - (together & straight.gt(BESIDE)).keep(ahead.cross(toward) * near);
        }
        let per_gap = time_gap.max(1e-3).recip();
        let even = (room * per_gap).max(0.0);
        // A walker with nobody ahead is not slowed by the crowd behind it.
        let in_stream = room.lt(1e6).select(stream.room(walls), room) * per_gap;
        let pace = (even / (even * per_speed * OPENING + CLOSED_UP)).min(in_stream).max(speed * MIN_PACE);
        let drift = clamp_abs(
            (drifts[0] * DRIFT[0] + drifts[1] * DRIFT[1]) * per_speed * per_speed,
            splat(simd, MAX_DRIFT),
        );
        // Companions stay together, and would part if each chose its own side.
        let swerve = swerve * SWERVE + walkers.packet.alone(simd, keeps).keep(stream.swerve());
        (self.pace, self.drift, self.swerve) = (pace.row(), drift.row(), swerve.row());
        self.retreat = (retreat * splat(simd, RETREAT)).rows();
    }
}
