//! A set of capture as one run of frames, with what matching needs to know of each.

use std::sync::{Arc, OnceLock};

use crowdsim_character::capture::{BuiltInMotion, Key, LowerBody, MotionSet, RATE, Take};
use crowdsim_character::human;
use crowdsim_scene::Seed;
use crowdsim_simd::Level;
use glam::{Quat, Vec3};

use super::features::{Features, FuturePath, HORIZONS, PoseFeatures};
use super::manoeuvre::Manoeuvre;
use super::tree::SearchTree;

/// The fewest frames that must follow one that is switched to, and the number from which it has no handicap.
const LEAST_LEFT: usize = 9;
const ENOUGH_LEFT: f32 = 24.0;
/// The frames of standing that must follow the start of an idle.
const IDLE: usize = 60;
/// Metres a second: the mean speed of the hands over that time, above which someone who stands is gesturing.
const GESTURING: f32 = 0.17;
/// How many idles are drawn, to take the one that is most like the pose.
const IDLES_DRAWN: u32 = 10;
/// The most that an agent's dislike of a take adds to its cost. It keeps neighbours on different takes.
const DISLIKE: f32 = 1.5;

/// What is known of one frame.
#[derive(Clone, Copy)]
pub struct FrameInfo {
    pub take: u32,
    /// The last frame of its take.
    pub last: u32,
    /// For each foot: the frames until it lifts or lands, and its way to its next footprint, in the root's space.
    pub until: [f32; 2],
    pub to_landing: [Vec3; 2],
    /// The most alike pose of the cycles: whether it is of the run, and its phase.
    pub in_cycle: (bool, f32),
}

pub struct Database {
    pub set: Arc<MotionSet>,
    pub keys: Vec<Key>,
    pub frames: Vec<FrameInfo>,
    pub features: Vec<Features>,
    /// The height of the pelvis of the actor standing.
    pub upright: f32,
    /// By role: its rotations then.
    pub neutral: [Quat; human::JOINTS.len()],
    /// A hash of its keys.
    pub fingerprint: Seed,
    /// By which feet are down. A switch never lifts or lands a foot.
    trees: [SearchTree; 4],
    /// The frames from which to stand, to walk and to run.
    entries: [Vec<u32>; 3],
}

fn contacts(key: &Key) -> usize {
    usize::from(key.contacts[0]) + 2 * usize::from(key.contacts[1])
}

impl Database {
    /// That of a built-in set, which is made on first use.
    pub fn built_in(motion: BuiltInMotion) -> Arc<Self> {
        static DATABASES: [OnceLock<Arc<Database>>; 2] = [const { OnceLock::new() }; 2];
        DATABASES[motion as usize].get_or_init(|| Arc::new(Self::new(motion.set().clone()))).clone()
    }

    pub fn new(set: Arc<MotionSet>) -> Self {
        let keys: Vec<Key> = set.takes.iter().flat_map(|take| take.keys.iter().copied()).collect();
        let (mut frames, mut features) = (Vec::new(), Vec::new());
        let (mut candidates, mut entries): ([Vec<u32>; 4], [Vec<u32>; 3]) = Default::default();
        let cycles = set.cycles.each_ref().map(|cycle| MeasuredTake::new(&cycle.keys).poses);
        for (index, Take { keys, .. }) in set.takes.iter().enumerate() {
            let (first, take) = (frames.len(), MeasuredTake::new(keys));
            for (at, pose) in take.poses.iter().enumerate() {
                let (frame, left, path) = ((first + at) as u32, keys.len() - 1 - at, take.path(at));
                let stands = take.manoeuvres[at] == Manoeuvre::Standing;
                let gestures = stands && take.hand_speed(at) > GESTURING;
                let handicap = 3.0 * (1.0 - left as f32 / ENOUGH_LEFT).max(0.0) + 4.0 * f32::from(gestures);
                features.push(Features::new(pose, &path, handicap));
                let [(left_until, left_way), (right_until, right_way)] =
                    [0, 1].map(|side| take.next_change(at, side));
                frames.push(FrameInfo {
                    take: index as u32,
                    last: (first + keys.len() - 1) as u32,
                    until: [left_until, right_until],
                    to_landing: [left_way, right_way],
                    in_cycle: nearest_in_cycles(pose, &cycles, &set),
                });
                // One frame of standing is much like the next.
                if left >= LEAST_LEFT && (!stands || at % 4 == 0) {
                    candidates[contacts(&keys[at])].push(frame);
                }
                let kinds =
                    [(Manoeuvre::Standing, IDLE), (Manoeuvre::Walking, 15), (Manoeuvre::Running, LEAST_LEFT)];
                for (entries, (kind, lasts)) in entries.iter_mut().zip(kinds) {
                    let holds = left > lasts && take.manoeuvres[at..at + lasts].iter().all(|it| *it == kind);
                    entries.extend(
                        (holds && !gestures && (!stands || keys[at].contacts == [true; 2])).then_some(frame),
                    );
                }
            }
        }
        let hash = |seed: Seed, it: &Features| it.0.iter().fold(seed, |seed, it| seed.at(it.to_bits()));
        Self {
            fingerprint: features.iter().step_by(16).fold(Seed::new(keys.len() as u64), hash),
            upright: set.neutral.lower_body().pelvis.y,
            neutral: set.neutral.turns(),
            trees: candidates.map(|frames| SearchTree::new(frames, &features)),
            set,
            keys,
            frames,
            features,
            entries,
        }
    }

    /// The nearest whole frame.
    pub fn index(&self, frame: f32) -> usize {
        ((frame + 0.5) as usize).min(self.keys.len() - 1)
    }

    /// The best frame to switch to from `from` for a path, if its cost is under `bound`. `taste` is the agent's own.
    pub fn search(
        &self,
        level: Level,
        from: usize,
        path: &FuturePath,
        bound: f32,
        taste: Seed,
    ) -> Option<u32> {
        let extra = |frame: u32| {
            let take = self.frames[frame as usize].take;
            // To skip a little back or ahead would stutter.
            let is_near = take == self.frames[from].take && frame.abs_diff(from as u32) < 12;
            if is_near { f32::INFINITY } else { DISLIKE * taste.at(take).unit() }
        };
        self.trees[contacts(&self.keys[from])].nearest(
            level,
            &self.features[from].with_path(path),
            bound,
            &extra,
        )
    }

    /// A random frame in which the actor keeps up about this many metres a second, or stands.
    pub fn any_frame(&self, speed: f32, draw: Seed) -> Option<u32> {
        let entries = &self.entries[usize::from(speed > 0.5) + usize::from(speed > 2.1)];
        entries.get(draw.below(entries.len().max(1))).copied()
    }

    /// A frame of a long idle: at random, but not far from the pose of `from`.
    pub fn idle_after(&self, from: usize, draw: Seed) -> Option<u32> {
        let query = self.features[from].with_path(&[Vec3::ZERO; 3]);
        let drawn = (0..IDLES_DRAWN).filter_map(|index| self.any_frame(0.0, draw.at(index)));
        drawn
            .map(|it| (self.features[it as usize].cost(&query), it))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|it| it.1)
    }

    /// The seconds of each of [`Manoeuvre::ALL`], without the mirror images.
    pub fn coverage(&self) -> [f32; Manoeuvre::ALL.len()] {
        let mut seconds = [0.0; Manoeuvre::ALL.len()];
        self.features.iter().for_each(|it| seconds[Manoeuvre::of(&it.path()) as usize] += 0.5 / RATE);
        seconds
    }
}

/// A take, with its root's path.
struct MeasuredTake<'a> {
    keys: &'a [Key],
    /// Along X, about Y and along Z. They run straight on for a second past the end.
    roots: Vec<Vec3>,
    /// In the take's space.
    feet: Vec<[Vec3; 2]>,
    poses: Vec<PoseFeatures>,
    manoeuvres: Vec<Manoeuvre>,
}

impl<'a> MeasuredTake<'a> {
    fn new(keys: &'a [Key]) -> Self {
        let bodies: Vec<LowerBody> = keys.iter().map(Key::lower_body).collect();
        let (last, mut roots) = (keys.len() - 1, vec![Vec3::ZERO]);
        for at in 0..keys.len() + RATE as usize {
            let way = match bodies.get(at + 1) {
                Some(next) => bodies[at].velocity.midpoint(next.velocity) / RATE,
                None => bodies[last].velocity.with_y(0.0) / RATE,
            };
            roots.push(roots[at] + Quat::from_rotation_y(roots[at].y + 0.5 * way.y) * way);
        }
        let placed = |(body, root): (&LowerBody, &Vec3)| {
            body.feet.map(|foot| Quat::from_rotation_y(root.y) * foot.base + root.with_y(0.0))
        };
        let feet: Vec<[Vec3; 2]> = bodies.iter().zip(&roots).map(placed).collect();
        let pose = |at: usize| {
            let ([from, to], back) = ([at.max(1) - 1, last.min(at + 1)], Quat::from_rotation_y(-roots[at].y));
            PoseFeatures {
                feet: bodies[at].feet.map(|foot| foot.base),
                foot_velocities: [0, 1]
                    .map(|it| back * (feet[to][it] - feet[from][it]) * (RATE / (to - from) as f32)),
                velocity: bodies[at].velocity,
                pelvis_height: bodies[at].pelvis.y,
                hands: hands(&keys[at]),
            }
        };
        let poses = (0..keys.len()).map(pose).collect();
        let mut take = Self { keys, roots, feet, poses, manoeuvres: Vec::new() };
        take.manoeuvres = (0..keys.len()).map(|at| Manoeuvre::of(&take.path(at))).collect();
        take
    }

    fn path(&self, at: usize) -> FuturePath {
        let back = Quat::from_rotation_y(-self.roots[at].y);
        HORIZONS.map(|seconds| back * (self.roots[at + (seconds * RATE + 0.5) as usize] - self.roots[at]))
    }

    /// The frames until a foot lifts or lands, and its way from here to where it then is.
    fn next_change(&self, at: usize, side: usize) -> (f32, Vec3) {
        let is_down = self.keys[at].contacts[side];
        let change = (at..self.keys.len().min(at + 45)).find(|&it| self.keys[it].contacts[side] != is_down);
        change.map_or((if is_down { 45.0 } else { 12.0 }, Vec3::ZERO), |then| {
            let way =
                Quat::from_rotation_y(-self.roots[at].y) * (self.feet[then][side] - self.feet[at][side]);
            ((then - at) as f32, way.with_y(0.0))
        })
    }

    /// Metres a second, over the length of an idle.
    fn hand_speed(&self, at: usize) -> f32 {
        let poses = &self.poses[at..self.poses.len().min(at + IDLE)];
        let travel = |side: usize| -> f32 {
            poses.windows(6).step_by(5).map(|it| it[0].hands[side].distance(it[5].hands[side])).sum()
        };
        travel(0).max(travel(1)) * RATE / poses.len() as f32
    }
}

/// Each wrist from its shoulder, on the standard human.
fn hands(key: &Key) -> [Vec3; 2] {
    let turns = key.turns();
    let bone = |role: usize| {
        turns[role] * (Vec3::from(human::JOINTS[role + 1].2) - Vec3::from(human::JOINTS[role].2))
    };
    human::ARMS.map(|shoulder| (bone(shoulder + 1) + bone(shoulder + 2)) * 1.75)
}

fn nearest_in_cycles(pose: &PoseFeatures, cycles: &[Vec<PoseFeatures>; 2], set: &MotionSet) -> (bool, f32) {
    let runs = pose.velocity.z > (set.cycles[0].speed + set.cycles[1].speed) / 2.0;
    let cycle = &cycles[usize::from(runs)];
    let gap = |at: &usize| {
        let of_foot = |side: usize| {
            pose.feet[side].distance_squared(cycle[*at].feet[side])
                + 0.02
                    * (pose.foot_velocities[side].length() - cycle[*at].foot_velocities[side].length()).abs()
        };
        of_foot(0) + of_foot(1)
    };
    let nearest = (0..cycle.len() - 1).map(|at| (gap(&at), at)).min_by(|a, b| a.0.total_cmp(&b.0));
    (runs, nearest.map_or(0, |it| it.1) as f32 / (cycle.len() - 1) as f32)
}
