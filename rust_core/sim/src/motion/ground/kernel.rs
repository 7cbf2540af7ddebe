//! The SIMD kernel for eight ground agents: the constraints on their velocities, and the velocities chosen.

use crowdsim_simd::*;

use super::orca;
use super::orca::{HalfPlane, VelocityObstacle};
use super::packet::{Neighbours, Walkers};
use super::time_gap::TimeGap;
use super::walls::{NEAREST_WALLS, NearWalls};
use crate::behaviour::perception::neighbours::GROUND_NEIGHBOURS;
use crate::motion::turn_limit::TurnLimit;

/// Two bodies may overlap a little, but never come nearer than this share of their summed radii.
const HARD_CORE: f32 = 0.95;
/// How fast an overlap pushes two agents apart, per second.
const SPRING: f32 = 6.0;
/// One over the seconds that a follower looks ahead. Its time gap does the rest.
const FOLLOWING_URGENCY: f32 = 2.0;
/// Metres a second. An evasion may be backwards, so it is no faster than this or than the desired speed.
const MAX_DODGE_SPEED: f32 = 1.5;
/// How fast a held-up agent takes a new velocity, per second.
const SETTLING: f32 = 6.0;

impl<'a, S: Simd> Walkers<'a, S> {
    /// How much more than half of the avoidance an agent does, for a neighbour of over twice or under half its size.
    /// On equal terms, a crowd would carry a giant away.
    #[inline(always)]
    fn extra_share(&self, rank: usize) -> F<S> {
        let (radius, touching) = (
            load(self.top_speed.simd, &self.packet.radius),
            load(self.top_speed.simd, &self.packet.touching[rank]),
        );
        let smaller = (touching - radius * 2.0) / touching;
        clamp_abs(
            (smaller - clamp_abs(smaller, splat(radius.simd, 1.0 / 3.0))) * 1.5,
            splat(radius.simd, 0.5),
        )
    }

    /// Whether no neighbour constrains any lane's desired velocity or its `pace`. It is far less work than building
    /// the constraints.
    #[inline(always)]
    pub fn have_room(&self, pace: V2<S>, gap: Option<&TimeGap>, neighbours: Neighbours<S>) -> bool {
        let simd = self.top_speed.simd;
        let (wanted, paced) = (self.desired - self.velocity, pace - self.velocity);
        // Each agent has half of the room that a pair has to spare.
        let change = wanted.dot(wanted).max(paced.dot(paced)).sqrt() * 2.0 + 1e-3;
        let (horizon, stride) = (load(simd, &self.packet.urgency).recip(), self.top_speed * (2.0 * self.dt));
        let (following, own_change) = (horizon.min(1.0 / FOLLOWING_URGENCY), paced.length() + 1e-3);
        let mut is_near = change.lt(0.0);
        for (rank, touching) in self.packet.touching.iter().enumerate() {
            let [x, z, vx, vz] = neighbours.transpose(rank);
            let (offset, closing) = (V2 { x, z } - self.position, self.velocity - V2 { x: vx, z: vz });
            let closing = closing.x.abs() + closing.z.abs();
            let mut foreseen = (closing + change) * horizon;
            if let Some(gap) = gap {
                // A follower has all of the room, and its leader needs none.
                let role = load(simd, &gap.roles[rank]);
                foreseen =
                    role.gt(0.0).select((closing + own_change) * following, role.ge(0.0).keep(foreseen));
            }
            let reach = foreseen.max(stride) + load(simd, touching);
            is_near = is_near | offset.dot(offset).lt(reach * reach);
            if rank == 0 && is_near.any() {
                return false;
            }
        }
        !is_near.any()
    }
}

/// Room for what a packet works out about its neighbours, by rank.
pub struct Encounters<S: Simd> {
    /// The offset, the relative velocity and the radius to avoid the neighbour by.
    approaches: [(V2<S>, V2<S>, F<S>); GROUND_NEIGHBOURS],
    obstacles: [VelocityObstacle<S>; GROUND_NEIGHBOURS],
}

impl<S: Simd> Encounters<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = V2::zero(simd);
        Self {
            approaches: [(zero, zero, zero.x); _],
            obstacles: [VelocityObstacle::new(zero, zero, zero.x, zero.x); _],
        }
    }
}

/// The constraints that neighbours and walls put on a packet's velocities. It is reused for many packets.
#[derive(Clone, Copy)]
pub struct Constraints<S: Simd> {
    /// The ORCA half-planes, which avoid future collisions: walls first, then neighbours.
    planes: [HalfPlane<S>; NEAREST_WALLS + GROUND_NEIGHBOURS],
    /// The first of `planes` that is in use.
    first: usize,
    /// The half-planes that keep bodies apart in this step. Only the first `touches` are in use.
    contacts: [HalfPlane<S>; GROUND_NEIGHBOURS],
    touches: usize,
    /// How far overlaps press each body.
    push: V2<S>,
    /// The most by which the desired velocity violates the constraint of an oncoming agent or a pillar.
    pub blocked: F<S>,
    turn_limit: TurnLimit,
}

impl<S: Simd> Constraints<S> {
    #[inline(always)]
    pub fn new(simd: S, turn_limit: TurnLimit) -> Self {
        let (open, zero) = (HalfPlane::open(simd), V2::zero(simd));
        Self {
            planes: [open; _],
            first: 0,
            contacts: [open; _],
            touches: 0,
            push: zero,
            blocked: zero.x,
            turn_limit,
        }
    }

    /// Resets for a packet that nothing constrains.
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.first, self.touches, self.blocked) = (self.planes.len(), 0, splat(self.blocked.simd, 0.0));
    }

    /// Adds the constraints of a packet's neighbours, after [`Self::clear`].
    #[inline(always)]
    pub fn add_neighbours(
        &mut self,
        walkers: &Walkers<S>,
        gap: Option<&TimeGap>,
        neighbours: Neighbours<S>,
        Encounters { approaches, obstacles }: &mut Encounters<S>,
    ) {
        let (simd, packet) = (walkers.top_speed.simd, walkers.packet);
        let (stride, mut in_reach) = (walkers.top_speed * (2.0 * walkers.dt), 0u32);
        // Short loops with no branches run faster than one long one: the CPU overlaps more of their iterations.
        for (rank, approach) in approaches.iter_mut().enumerate() {
            let [x, z, vx, vz] = neighbours.transpose(rank);
            let (offset, closing) = (V2 { x, z } - walkers.position, walkers.velocity - V2 { x: vx, z: vz });
            let radius = load(simd, &packet.touching[rank]);
            let reach = radius + stride;
            in_reach |= u32::from(offset.dot(offset).lt(reach * reach).any()) << rank;
            *approach = (offset, closing, radius);
        }
        self.push = V2::zero(simd);
        while in_reach != 0 {
            let (offset, _, radius) = &mut approaches[in_reach.trailing_zeros() as usize];
            *radius = self.add_contact(*offset, *radius, walkers.dt);
            in_reach &= in_reach - 1;
        }
        for (rank, (&(offset, closing, radius), obstacle)) in
            approaches.iter().zip(&mut *obstacles).enumerate()
        {
            let mut urgency = load(simd, &packet.urgency);
            if let Some(gap) = gap {
                urgency = load(simd, &gap.roles[rank])
                    .abs()
                    .gt(0.0)
                    .select(urgency.max(FOLLOWING_URGENCY), urgency);
            }
            *obstacle = VelocityObstacle::new(offset, closing, radius, urgency);
        }
        let mut blocked = splat(simd, 0.0);
        for (rank, (&(offset, closing, radius), obstacle)) in approaches.iter().zip(&*obstacles).enumerate() {
            let (normal, change) = obstacle.change(offset, closing, radius);
            let (plane, by) = Self::share_avoidance(walkers, gap, rank, normal, change);
            (self.planes[NEAREST_WALLS + rank], blocked) = (plane, blocked.max(by));
        }
        self.blocked = blocked;
    }

    /// The half-plane that does this agent's share of the way out of a neighbour's velocity obstacle, and by how much it
    /// blocks the agent.
    #[inline(always)]
    fn share_avoidance(
        walkers: &Walkers<S>,
        gap: Option<&TimeGap>,
        rank: usize,
        normal: V2<S>,
        change: F<S>,
    ) -> (HalfPlane<S>, F<S>) {
        let mut plane = HalfPlane { normal, least: normal.dot(walkers.velocity) + change * 0.5 };
        if walkers.packet.has_giants {
            plane.least = plane.least + change.abs() * walkers.extra_share(rank);
        }
        let mut blocked = plane.shortfall(walkers.desired);
        if let Some(gap) = gap {
            // A follower does all the avoiding, and its leader none. Neither sidesteps.
            let role = load(change.simd, &gap.roles[rank]);
            plane.least = plane.least + role.gt(0.0).keep(change * 0.5) - role.lt(0.0).keep(1e6);
            blocked = role.abs().le(0.0).keep(blocked);
        }
        (plane, blocked)
    }

    /// Adds a contact with a neighbour that may be reached in this step. Returns the radius to avoid it by.
    #[inline(always)]
    fn add_contact(&mut self, offset: V2<S>, touching: F<S>, dt: f32) -> F<S> {
        let distance = offset.length();
        let away = offset * (splat(touching.simd, -1.0) / distance);
        self.push = self.push + away * (touching - distance).max(0.0);
        // Each agent may use half of the gap, so no two moves can close it. Agents placed in a heap only push.
        let allowed = (distance - touching * HARD_CORE).max(0.0) * (-0.5 / dt);
        let least = distance.gt(touching * 0.8).select(allowed, -1e6);
        self.contacts[self.touches] = HalfPlane { normal: away, least };
        self.touches += 1;
        touching.min(distance)
    }

    #[inline(always)]
    pub fn add_walls(&mut self, desired: V2<S>, near: Option<&NearWalls<S>>) {
        self.first = NEAREST_WALLS;
        if let Some(near) = near {
            self.first -= near.count();
            near.nearest(&mut self.planes[self.first..NEAREST_WALLS]);
            self.blocked = self.blocked.max(near.blocked_by_pillars(desired));
        }
    }

    /// The velocity nearest to `desired` that meets every constraint. Firm agents keep `desired`.
    #[inline(always)]
    pub fn nearest_to(&mut self, desired: V2<S>, walkers: &Walkers<S>, gap: Option<&TimeGap>) -> V2<S> {
        let top_speed = walkers.top_speed.min(desired.length().max(MAX_DODGE_SPEED));
        let mut avoiding = orca::solve(&mut self.planes[self.first..], desired, top_speed);
        if self.touches > 0 {
            avoiding = (avoiding + self.push * splat(walkers.top_speed.simd, SPRING)).at_most(top_speed);
        }
        if let Some(gap) = gap {
            // In a queue each agent answers the others' last step, and would jitter if it did so at once.
            let slack = (load(top_speed.simd, &gap.pace) / walkers.desired.length() * 1.3
                + SETTLING * walkers.dt)
                .min(1.0);
            avoiding = walkers.velocity + (avoiding - walkers.velocity) * slack;
        }
        avoiding.or(walkers.avoidance.ge(0.0), desired)
    }

    /// The final velocity: safe for this step, and within the turn limit.
    #[inline(always)]
    pub fn settle(&self, mut velocity: V2<S>, walkers: &Walkers<S>, near: Option<&NearWalls<S>>) -> V2<S> {
        let (last, max_change) = (walkers.velocity, load(walkers.top_speed.simd, &walkers.packet.max_change));
        if let Some(is_sharp) = self.turn_limit.too_sharp(last, velocity, max_change) {
            velocity = self.turn_limit.turned(last, velocity).or(is_sharp, velocity);
        }
        velocity = self.make_safe(velocity, walkers, near);
        // Slowing down is always safe.
        match self.turn_limit.too_sharp(last, velocity, max_change) {
            Some(is_sharp) => TurnLimit::braked(velocity).or(is_sharp, velocity),
            None => velocity,
        }
    }

    /// Changes a velocity so that this step takes no body into another or into a wall.
    #[inline(always)]
    fn make_safe(&self, mut velocity: V2<S>, walkers: &Walkers<S>, near: Option<&NearWalls<S>>) -> V2<S> {
        let contacts = &self.contacts[..self.touches];
        for _ in 0..2 {
            for contact in contacts.iter().rev() {
                velocity = contact.project(velocity);
            }
            for wall in &self.planes[self.first.min(NEAREST_WALLS)..NEAREST_WALLS] {
                velocity = wall.project(velocity);
            }
        }
        // Standing still is always safe, so slowing down meets whatever the projections have not.
        let speed = velocity.length();
        let mut scale = (walkers.top_speed / speed).min(1.0);
        for contact in contacts {
            scale = scale.min(contact.allowed_share(velocity));
        }
        if let Some(near) = near {
            scale = scale.min(near.allowed_share(velocity));
        }
        let at_rest = walkers.desired.dot(walkers.desired).lt(1e-12) & speed.lt(0.01);
        let velocity = velocity * (!at_rest).keep(scale);
        V2 { x: flush_to_zero(velocity.x), z: flush_to_zero(velocity.z) }
    }
}
