//! One step: substeps that each move the links freely, and then correct them once for every joint and contact.

use glam::{Quat, Vec3};

use crate::articulation::{Articulation, GRAVITY, Link};
use crate::contacts::{Contact, Contacts, SelfContact};
use crate::joint::Joint;
use crate::rigid_body::RigidBody;

/// The fewest and the most substeps, and how many more there are for each metre a second at which a link nears a surface.
const SUBSTEPS: [usize; 2] = [5, 20];
const SUBSTEPS_BY_SPEED: f32 = 3.0;
/// The same for each radian by which a joint is forced past its limits, as when an arm is pinned under the body.
const SUBSTEPS_BY_STRAIN: f32 = 120.0;
/// Of cloth and flesh on the ground.
const FRICTION: f32 = 0.85;
/// A joint's damping over its stiffness, in seconds: when it is limp, and what full strength adds.
const LIMP_DAMPING: f32 = 0.008;
const TENSE_DAMPING: f32 = 0.04;
/// The rate, each second, at which a dropped thing that touches anything stops rolling.
const ROLLING_DRAG: f32 = 12.0;
/// Radians a second. The first-order turns go wrong beyond about this.
const FASTEST_SPIN: f32 = 60.0;
/// The drag at which that limit is halved. A body that has lain for a while spins fast only when a strained joint and
/// its contacts feed each other, and it would then kick itself into the ground.
const CALMING_DRAG: f32 = 1.0;

/// What a ragdoll does of its own accord.
#[derive(Clone, Copy, Default)]
pub struct Muscles<'a> {
    /// By link: the [`Joint::bend`] that it pulls toward. Links past the end are limp.
    pub targets: &'a [Quat],
    /// From 0 to 1.
    pub strength: f32,
    /// Whether it still grips what it holds.
    pub holds: bool,
}

/// What a step's contacts pressed on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Support {
    pub is_any: bool,
    pub is_moving: bool,
}

/// `drag` is the rate, each second, at which all motion dies away.
pub(crate) fn step(
    model: &Articulation,
    bodies: &mut [RigidBody],
    contacts: &Contacts,
    muscles: Muscles,
    drag: f32,
    seconds: f32,
) -> Support {
    let closing = |it: &Contact| (it.velocity - bodies[it.link].velocity).dot(it.normal);
    let impact = contacts.planes.iter().map(closing).fold(0.0, f32::max);
    let excess =
        |(link, it): (usize, &Joint)| it.excess(it.bend(bodies[it.parent].rotation, bodies[link].rotation));
    let strain = model.joints(false).map(excess).fold(0.0, f32::max);
    let more = (SUBSTEPS_BY_SPEED * impact).max(SUBSTEPS_BY_STRAIN * strain);
    let substeps = SUBSTEPS[0] + (more as usize).min(SUBSTEPS[1] - SUBSTEPS[0]);
    let (substep, mut support) = (seconds / substeps as f32, Support::default());
    // The body, or a thing that it has dropped, falls freely while it has nothing in reach.
    let is_loose = |link: usize| !muscles.holds && model.links[link].is_held();
    let is_grounded = contacts.planes.iter().any(|it| !is_loose(it.link));
    let drags = |link: usize| {
        if is_loose(link) { contacts.planes.iter().any(|it| it.link == link) } else { is_grounded }
    };
    let slowing = |link: usize| {
        let drag = f32::from(drags(link)) * drag;
        ((1.0 + drag * substep).recip(), FASTEST_SPIN / (1.0 + drag / CALMING_DRAG))
    };
    let slowings = Vec::from_iter((0..bodies.len()).map(slowing));
    let rate = substep.recip();
    for count in 1..=substeps {
        for (body, &(kept, fastest)) in bodies.iter_mut().zip(&slowings) {
            body.velocity = (body.velocity - Vec3::Y * (GRAVITY * substep)) * kept;
            body.spin = body.spin.clamp_length_max(fastest) * kept;
            body.coast(substep);
        }
        for (index, joint) in model.joints(muscles.holds) {
            let (before, after) = bodies.split_at_mut(index);
            let (pair, links) = ([&mut before[joint.parent], &mut after[0]], [joint.parent, index]);
            let pull = muscles.targets.get(index).map(|&target| (target, muscles.strength));
            solve_joint(joint, pair, links.map(|it| &model.links[it]), pull, substep);
        }
        for contact in &contacts.own {
            solve_self_contact(contact, model, bodies, rate);
        }
        for contact in &contacts.planes {
            let (link, body) = (&model.links[contact.link], &mut bodies[contact.link]);
            if !solve_contact(contact, link, body, count as f32 * substep, substep) {
                continue;
            }
            if link.is_held() {
                body.spin /= 1.0 + ROLLING_DRAG * substep;
            } else {
                support = Support { is_any: true, is_moving: support.is_moving || contact.is_moving };
            }
        }
    }
    bodies.iter_mut().for_each(|body| body.rotation = body.rotation.normalize());
    support
}

/// The inverse of the mass that a push along a unit vector meets, at an arm from the centre.
#[inline]
fn give(link: &Link, arm: Vec3, way: Vec3) -> f32 {
    link.inverse_mass + link.inverse_inertia * arm.cross(way).length_squared()
}

/// `push` is an impulse times the length of the substep.
#[inline]
fn apply(link: &Link, body: &mut RigidBody, arm: Vec3, push: Vec3, rate: f32) {
    body.correct(push * link.inverse_mass, arm.cross(push) * link.inverse_inertia, rate);
}

#[inline]
fn solve_joint(
    joint: &Joint,
    [parent, own]: [&mut RigidBody; 2],
    links: [&Link; 2],
    pull: Option<(Quat, f32)>,
    substep: f32,
) {
    let (rate, turning) = (substep.recip(), links[0].inverse_inertia + links[1].inverse_inertia);
    let frame = parent.rotation * joint.middle;
    let bend = frame.conjugate() * own.rotation;
    let toward = |target: Quat| {
        let turn = target * bend.conjugate();
        turn.xyz() * 2.0_f32.copysign(turn.w)
    };
    // An implicit spring and damper, which are stable at any stiffness.
    let (spring, strength) = (joint.stiffness * turning * substep, pull.map_or(0.0, |it| it.1));
    let (spring, damper) = (spring * strength * substep, spring * (LIMP_DAMPING + TENSE_DAMPING * strength));
    let softness = (1.0 + spring + damper).recip();
    let mut wanted = pull.map_or(Vec3::ZERO, |it| toward(it.0) * (spring * softness));
    if let Some(within) = joint.limited(bend) {
        wanted += toward(within);
    }
    let turn = (frame * wanted - (own.spin - parent.spin) * (substep * damper * softness)) / turning;
    parent.correct_rotation(turn * -links[0].inverse_inertia, rate);
    own.correct_rotation(turn * links[1].inverse_inertia, rate);

    let arms = [parent.rotation * joint.anchors[0], own.rotation * joint.anchors[1]];
    let gap = (parent.position - own.position) + (arms[0] - arms[1]);
    let square = gap.length_squared();
    if square > 1e-20 {
        let levers = links[0].inverse_inertia * arms[0].cross(gap).length_squared()
            + links[1].inverse_inertia * arms[1].cross(gap).length_squared();
        let push = gap * (square / ((links[0].inverse_mass + links[1].inverse_mass) * square + levers));
        apply(links[0], parent, arms[0], -push, rate);
        apply(links[1], own, arms[1], push, rate);
    }
}

#[inline]
fn solve_self_contact(contact: &SelfContact, model: &Articulation, bodies: &mut [RigidBody], rate: f32) {
    let SelfContact { links: [one, other], points, normal, gap } = *contact;
    let arms = [bodies[one].rotation * points[0], bodies[other].rotation * points[1]];
    let depth = gap - (bodies[one].position - bodies[other].position + arms[0] - arms[1]).dot(normal);
    if depth > 0.0 {
        let links = [&model.links[one], &model.links[other]];
        let push = normal * (depth / (give(links[0], arms[0], normal) + give(links[1], arms[1], normal)));
        apply(links[0], &mut bodies[one], arms[0], push, rate);
        apply(links[1], &mut bodies[other], arms[1], -push, rate);
    }
}

/// Says whether the contact pressed.
#[inline]
fn solve_contact(contact: &Contact, link: &Link, body: &mut RigidBody, elapsed: f32, substep: f32) -> bool {
    let (normal, to_sphere) = (contact.normal, body.rotation * contact.sphere);
    let depth = contact.level - (body.position + to_sphere - contact.velocity * elapsed).dot(normal);
    if depth <= 0.0 {
        return false;
    }
    let arm = to_sphere - normal * link.shape.radius;
    let pressure = depth / give(link, arm, normal);
    let slip = (body.velocity + body.spin.cross(arm) - contact.velocity) * substep;
    let (way, slip) = (slip - normal * slip.dot(normal)).normalize_and_length();
    let grip = (slip / give(link, arm, way)).min(FRICTION * pressure);
    apply(link, body, arm, normal * pressure - way * grip, substep.recip());
    true
}
