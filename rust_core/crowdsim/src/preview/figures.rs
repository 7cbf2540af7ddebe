//! Small figures that stand in for agents: a walker, a soldier, a bird and a fish.

use std::f32::consts::{PI, TAU};

use crowdsim_sim::{Kind, Mode};
use glam::{Affine3A, Quat, Vec3, vec3};

use super::canvas::Canvas;
use super::colours::{Colour, mix};
use super::shapes::{BALL, Pen, Profile, SPIKE};

const SKIN: Colour = [226, 180, 146];
const HAIR: Colour = [74, 54, 42];
const STEEL: Colour = [214, 220, 228];
const DARK: Colour = [36, 36, 44];

const TRUNK: &Profile = &[(0.0, 0.0), (0.05, 0.88), (0.35, 0.8), (0.82, 1.0), (0.95, 0.7), (1.0, 0.0)];
const DOME: &Profile = &[(0.0, 1.0), (0.45, 0.9), (0.8, 0.55), (1.0, 0.0)];
const STREAMLINED: &Profile = &[(0.0, 0.15), (0.3, 0.62), (0.62, 1.0), (0.86, 0.7), (1.0, 0.0)];
const DIAMOND: &Profile = &[(0.0, 0.3), (0.7, 1.0), (1.0, 0.0)];

/// A person fewer pixels tall than this has no limbs, which would not show.
const PLAIN_BELOW: f32 = 7.0;

/// One agent, ready to draw.
pub struct Figure {
    pub kind: Kind,
    /// Relative to the camera's target.
    pub position: Vec3,
    pub rotation: Quat,
    /// The agent's radius, in metres.
    pub radius: f32,
    pub colour: Colour,
    pub mode: Mode,
    /// Metres a second.
    pub speed: f32,
    /// Seconds on this agent's own clock, which drives its limbs.
    pub time: f32,
}

impl Figure {
    /// Draws the figure. One too small to make out is enlarged.
    pub fn draw(&self, canvas: &mut Canvas) {
        // Each model's longest side, the radius that it is drawn for, and the fewest pixels it may cover.
        let (length, radius, least) = match self.kind {
            Kind::Walker | Kind::Soldier => (1.8, self.radius.clamp(0.25, 0.4), 4.0),
            Kind::Bird | Kind::Fish => (1.0, 0.33, 11.0),
        };
        let scale = self.radius / radius;
        // Shadows fall into the picture from outside it.
        let reach = 3.0 * length * scale + 0.1 * canvas.camera.distance;
        let Some(per_metre) = canvas.pixels_per_metre(self.position, reach) else { return };
        let pixels = per_metre * length * scale;
        let scale = scale * (least / pixels).clamp(1.0, 4.0);
        let placement =
            Affine3A::from_scale_rotation_translation(Vec3::splat(scale), self.rotation, self.place(scale));
        let pen = &mut Pen::new(canvas, placement, pixels);
        match self.kind {
            Kind::Bird => self.bird(pen),
            Kind::Fish => self.fish(pen),
            _ if pixels < PLAIN_BELOW => {
                pen.solid([Vec3::ZERO, Vec3::Y * 1.8], [0.4; 2], DIAMOND, self.colour)
            }
            Kind::Walker => self.walker(pen),
            Kind::Soldier => self.soldier(pen),
        }
    }

    /// A person turns about the feet, so one who lies down is raised to rest on the ground and not in it.
    fn place(&self, scale: f32) -> Vec3 {
        let lying = 1.0 - (self.rotation * Vec3::Y).y.abs();
        self.position + Vec3::Y * if self.kind.walks() { 0.14 * scale * lying } else { 0.0 }
    }

    /// A wave between -1 and 1, `rate` times a second.
    fn wave(&self, rate: f32, lag: f32) -> f32 {
        libm::sinf(TAU * (self.time * rate - lag))
    }

    /// How far the left leg swings forward, in radians.
    fn stride(&self, lag: f32) -> f32 {
        if self.mode.fallen() { 0.0 } else { (0.36 * self.speed).min(0.7) * self.wave(1.0, lag) }
    }

    /// The colour of skin or steel, dulled in the dead so that the living stand out.
    fn dulled(&self, colour: Colour) -> Colour {
        if self.mode == Mode::DEAD { mix(colour, self.colour, 0.55) } else { colour }
    }

    /// Legs, trunk and head, leaning forward by `lean` metres, under a cap of the given colour.
    fn body(&self, pen: &mut Pen, lean: f32, cap: Colour) {
        let braced = if self.mode == Mode::DUEL { 0.3 } else { 0.0 };
        let apart = if self.mode.fallen() { 0.1 } else { 0.02 };
        for side in [1.0, -1.0] {
            let swing = side * (self.stride(0.0) + braced);
            let bend = 0.1 + 1.6 * (side * self.stride(-0.25)).max(0.0) + braced;
            let hip = vec3(0.1 * side, 0.92, 0.0);
            let knee = hip + hanging(swing + 0.4 * bend) * 0.45 + Vec3::X * (apart * side);
            let foot = knee + hanging(swing - 0.6 * bend) * 0.45 + Vec3::X * (apart * side);
            pen.limb(&[hip, knee, foot], 0.1, mix(self.colour, DARK, 0.55));
        }
        let neck = vec3(0.0, 1.52, lean);
        pen.solid([vec3(0.0, 0.8, 0.0), neck], [0.25, 0.17], TRUNK, self.colour);
        pen.solid([neck, neck + Vec3::Y * 0.28], [0.12, 0.13], BALL, self.dulled(SKIN));
        let brow = neck + vec3(0.0, 0.15, -0.015);
        pen.solid([brow, brow + vec3(0.0, 0.16, -0.03)], [0.135, 0.145], DOME, self.dulled(cap));
    }

    /// An arm on the left (1) or right (-1), raised forward by `raise` and bent by `bend`. Gives its hand.
    fn arm(&self, pen: &mut Pen, side: f32, lean: f32, raise: f32, bend: f32) -> Vec3 {
        let out = Vec3::X * side * if self.mode.fallen() { 0.18 } else { 0.04 };
        let shoulder = vec3(0.25 * side, 1.4, lean * 0.85);
        let elbow = shoulder + (hanging(raise) * 0.3 + out).normalize() * 0.3;
        let hand = elbow + hanging(raise + bend) * 0.28;
        pen.limb(&[shoulder, elbow, hand], 0.072, self.colour);
        hand
    }

    fn walker(&self, pen: &mut Pen) {
        self.body(pen, 0.02, HAIR);
        for side in [1.0, -1.0] {
            self.arm(pen, side, 0.02, -side * self.stride(0.0), 0.3);
        }
    }

    fn soldier(&self, pen: &mut Pen) {
        // The sword rises slowly and falls fast.
        let beat = (self.time * 0.9).rem_euclid(1.0);
        let raised = if beat < 0.75 { beat / 0.75 } else { (1.0 - beat) / 0.25 };
        // The trunk's lean; the sword arm's raise and bend; the blade's angle; the shield arm's bend.
        let (lean, raise, bend, blade, guard) = match self.mode {
            Mode::DUEL => {
                (0.2 - 0.22 * raised, 0.9 + 1.5 * raised, 0.2 + 0.7 * raised, 1.4 + 2.7 * raised, 1.7)
            }
            Mode::VICTORY | Mode::CHEER => (0.0, 2.7 + 0.2 * self.wave(1.5, 0.0), 0.2, PI, 0.6),
            Mode::APPROACH | Mode::CHARGE | Mode::SHOOT => (0.1, 0.7, 1.0, 2.5, 1.6),
            Mode::DYING | Mode::DEAD => (0.0, 0.0, 0.0, 0.0, 0.1),
            _ => (0.03, 0.5 * self.stride(0.0), 1.2, 2.8, 1.3),
        };
        self.body(pen, lean, mix(STEEL, self.colour, 0.55));
        let hand = self.arm(pen, -1.0, lean, raise, bend);
        pen.solid([hand, hand + hanging(blade) * 0.85], [0.03, 0.045], SPIKE, self.dulled(STEEL));
        let grip = self.arm(pen, 1.0, lean, 0.15 * guard, guard);
        let facing = vec3(0.45, 0.0, 0.9) * 0.09;
        pen.solid([grip, grip + facing], [0.27, 0.3], DOME, mix(self.colour, DARK, 0.15));
    }

    fn bird(&self, pen: &mut Pen) {
        let back = mix(self.colour, DARK, 0.45);
        pen.solid([vec3(0.0, 0.0, -0.2), vec3(0.0, 0.0, 0.27)], [0.06; 2], STREAMLINED, back);
        pen.sheet(&[vec3(0.0, 0.0, -0.1), vec3(0.08, 0.0, -0.34), vec3(-0.08, 0.0, -0.34)], back);
        // The tip trails the rest of the wing.
        let (inner, outer) = (0.15 + 0.65 * self.wave(2.3, 0.0), 0.85 * self.wave(2.3, 0.12));
        for side in [1.0, -1.0] {
            let spread = |angle| vec3(side * libm::cosf(angle), libm::sinf(angle), 0.0);
            let wrist = spread(inner) * 0.23;
            // The wing is tilted, so that it never vanishes edge on.
            let (front, rear) = (wrist + vec3(0.0, 0.03, 0.16), wrist - vec3(0.0, 0.05, 0.06));
            pen.sheet(&[Vec3::Z * 0.13, front, rear, vec3(0.0, -0.04, -0.07)], mix(self.colour, DARK, 0.2));
            pen.sheet(&[front, wrist + spread(outer) * 0.3 - Vec3::Z * 0.08, rear], back);
        }
    }

    fn fish(&self, pen: &mut Pen) {
        let fin = mix(self.colour, DARK, 0.35);
        let root = vec3(0.06 * self.wave(2.0, 0.0), 0.0, -0.3);
        let tip = vec3(0.14 * self.wave(2.0, 0.15), 0.0, -0.52);
        pen.solid([root, vec3(-0.3 * root.x, 0.0, 0.48)], [0.075, 0.14], STREAMLINED, self.colour);
        for up in [0.17, -0.17] {
            pen.sheet(&[root + Vec3::Z * 0.06, tip + Vec3::Y * up, root.lerp(tip, 0.6)], fin);
        }
        pen.sheet(&[vec3(0.0, 0.12, 0.22), vec3(0.0, 0.24, 0.0), vec3(0.0, 0.06, -0.1)], fin);
    }
}

/// The direction of something that hangs down, swung forward by `angle`.
fn hanging(angle: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(angle);
    vec3(0.0, -cos, sin)
}
