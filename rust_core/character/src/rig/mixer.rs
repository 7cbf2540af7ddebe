//! Sampling and blending a skeleton's clips, eight joints at a time.
//!
//! Only the channels that some clip changes are stored, and every clip has the same ones. So a blend is a weighted sum
//! of rows of numbers, and needs no memory of the last frame.

use crowdsim_simd::{LANES, Level, Simd, dispatch, splat};
use glam::Vec3;

use super::clip::Clip;
use super::lanes::{self, PackedQuats, Quats};
use super::skeleton::Transform;

/// A channel that changes by less than this share of its size is constant: the change is only rounding.
const ROUNDING: f32 = 5e-7;
/// The most clips that are blended without allocating.
const USUAL_CLIPS: usize = 4;

/// One clip of a blend.
#[derive(Clone, Copy, Debug)]
pub struct Playing {
    /// An index into the clips that the [`Mixer`] was made from.
    pub clip: usize,
    /// How far through it is, as [`Clip::phase`] gives.
    pub phase: f32,
    /// Above 0. The weights of a blend need not sum to 1.
    pub weight: f32,
}

/// The clips of one skeleton, laid out for the lanes.
pub struct Mixer {
    /// It has the constant channels.
    base: Vec<Transform>,
    /// The joints whose rotation changes, whose translation does, and whose scale does.
    turned: Vec<usize>,
    moved: Vec<usize>,
    scaled: Vec<usize>,
    clips: Vec<Keys>,
}

/// One clip. Each list has all of its first key, then all of its second, and so on.
struct Keys {
    /// The index of the last key.
    last: usize,
    /// Each is on the same side of the hypersphere as the key before.
    rotations: Vec<PackedQuats>,
    /// The translations, and then the scales.
    vectors: Vec<Vec3>,
}

/// The keys to each side of a time, with their weights in the whole blend.
#[derive(Clone, Copy, Default)]
struct Span<'a> {
    rotations: [&'a [PackedQuats]; 2],
    vectors: [&'a [Vec3]; 2],
    weights: [f32; 2],
}

impl Mixer {
    /// Every pose of the clips has the same joints.
    pub fn new(clips: &[&Clip]) -> Self {
        let poses = || clips.iter().flat_map(|clip| &clip.poses);
        let base = poses().next().cloned().unwrap_or_default();
        let changing = |is_same: fn(&Transform, &Transform) -> bool| {
            let changes = |&joint: &usize| poses().any(|pose| !is_same(&pose[joint], &base[joint]));
            Vec::from_iter((0..base.len()).filter(changes))
        };
        let turned = changing(|a, b| a.rotation.abs_diff_eq(b.rotation, ROUNDING));
        let moved = changing(|a, b| is_near(a.translation, b.translation));
        let scaled = changing(|a, b| is_near(a.scale, b.scale));
        let mut mixer = Self { base, turned, moved, scaled, clips: Vec::new() };
        mixer.clips = clips.iter().map(|clip| mixer.keys(clip)).collect();
        mixer
    }

    fn keys(&self, clip: &Clip) -> Keys {
        let (mut rotations, mut vectors) = (Vec::new(), Vec::new());
        let mut latest = Vec::from_iter(self.turned.iter().map(|&joint| clip.poses[0][joint].rotation));
        for pose in &clip.poses {
            for (latest, &joint) in latest.iter_mut().zip(&self.turned) {
                let own = pose[joint].rotation;
                *latest = if own.dot(*latest) < 0.0 { -own } else { own };
            }
            rotations.extend(latest.chunks(LANES).map(PackedQuats::new));
            vectors.extend(self.moved.iter().map(|&joint| pose[joint].translation));
            vectors.extend(self.scaled.iter().map(|&joint| pose[joint].scale));
        }
        Keys { last: clip.poses.len() - 1, rotations, vectors }
    }

    /// Fills `pose` with a blend of clips. With no clip, it is left as it is.
    pub fn blend(&self, playing: &[Playing], pose: &mut Vec<Transform>) {
        self.blend_at(lanes::level(), playing, pose);
    }

    fn blend_at(&self, level: Level, playing: &[Playing], pose: &mut Vec<Transform>) {
        let (mut few, mut many) = ([Span::default(); USUAL_CLIPS], Vec::new());
        let spans = few.get_mut(..playing.len()).unwrap_or_else(|| {
            many.resize(playing.len(), Span::default());
            &mut many
        });
        let total: f32 = playing.iter().map(|it| it.weight).sum();
        spans.iter_mut().zip(playing).for_each(|(span, it)| *span = self.span(it, total));
        let Some((first, others)) = spans.split_first() else { return };

        pose.clone_from(&self.base);
        dispatch!(level, simd => self.blend_rotations(simd, first, others, pose));
        let sum = |index: usize| {
            let of = |it: &Span| it.vectors[0][index] * it.weights[0] + it.vectors[1][index] * it.weights[1];
            others.iter().fold(of(first), |sum, span| sum + of(span))
        };
        for (index, &joint) in self.moved.iter().enumerate() {
            pose[joint].translation = sum(index);
        }
        for (index, &joint) in self.scaled.iter().enumerate() {
            pose[joint].scale = sum(self.moved.len() + index);
        }
    }

    /// `total` is the sum of the blend's weights.
    fn span(&self, playing: &Playing, total: f32) -> Span<'_> {
        let Keys { last, rotations, vectors } = &self.clips[playing.clip];
        let at = playing.phase * *last as f32;
        let index = (at as u32 as usize).min(*last);
        let (keys, part, weight) =
            ([index, (index + 1).min(*last)], at - index as f32, playing.weight / total);
        let (packets, count) = (self.turned.len().div_ceil(LANES), self.moved.len() + self.scaled.len());
        Span {
            rotations: keys.map(|key| &rotations[key * packets..][..packets]),
            vectors: keys.map(|key| &vectors[key * count..][..count]),
            weights: [weight * (1.0 - part), weight * part],
        }
    }

    #[inline(always)]
    fn blend_rotations<S: Simd>(&self, simd: S, first: &Span, others: &[Span], pose: &mut [Transform]) {
        for (packet, joints) in self.turned.chunks(LANES).enumerate() {
            let mut sum = first.rotations(simd, packet);
            for span in others {
                let own = span.rotations(simd, packet);
                // A quaternion and its negative are one rotation, and the nearer gives the short way round.
                sum = sum.plus(own.scaled(sum.dot(own).lt(0.0).select(-1.0, 1.0)));
            }
            sum.normalize().scatter(joints, pose);
        }
    }
}

impl Span<'_> {
    /// Those of a packet at its time, times its weight.
    #[inline(always)]
    fn rotations<S: Simd>(&self, simd: S, packet: usize) -> Quats<S> {
        let from = self.rotations[0][packet].load(simd).scaled(splat(simd, self.weights[0]));
        from.plus(self.rotations[1][packet].load(simd).scaled(splat(simd, self.weights[1])))
    }
}

fn is_near(a: Vec3, b: Vec3) -> bool {
    a.abs_diff_eq(b, ROUNDING * b.abs().max_element())
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    /// Of 19 joints. Some channels are constant, some differ only between clips, and some keys have the other sign.
    fn clip(seed: usize, keys: usize) -> Clip {
        let wave = |at: f32| Vec3::from([1.3, 2.1, 0.7].map(|rate| libm::sinf(at * rate)));
        let transform = |key: usize, joint: usize| {
            let value = |every: usize| match joint % every {
                0 => wave((joint + seed) as f32 + 0.05 * key as f32),
                1 => wave((joint + seed) as f32),
                _ => wave(joint as f32),
            };
            let sign = if joint.is_multiple_of(3) && (key + seed).is_multiple_of(2) { -1.0 } else { 1.0 };
            let rotation = Quat::from_scaled_axis(0.7 * value(3)) * sign;
            Transform { translation: value(5), rotation, scale: 1.0 + 0.2 * value(7) }
        };
        let poses = (0..keys).map(|key| (0..19).map(|joint| transform(key, joint)).collect()).collect();
        Clip { duration: 1.0, poses, ..Clip::default() }
    }

    #[test]
    fn a_blend_agrees_with_plain_sampling_and_mixing() {
        let clips = [clip(0, 9), clip(1, 4), clip(2, 1)];
        let (mixer, [mut pose, mut first, mut second]) = (Mixer::new(&clips.each_ref()), Default::default());
        assert_eq!((mixer.turned.len(), mixer.moved.len(), mixer.scaled.len()), (13, 8, 6));
        for (a, b, phase, part) in [(0, 1, 0.0, 0.0), (0, 1, 0.37, 0.3), (1, 2, 1.0, 0.8), (2, 0, 0.6, 0.5)] {
            let both =
                [(a, 1.0 - part), (b, part)].map(|(clip, it)| Playing { clip, phase, weight: 2.0 * it });
            mixer.blend(&both[..1 + usize::from(part > 0.0)], &mut pose);
            clips[a].sample(phase, &mut first);
            clips[b].sample(phase, &mut second);
            assert_eq!(pose.len(), first.len());
            for (own, plain) in pose.iter().zip(first.iter().zip(&second).map(|(a, b)| a.mix(b, part))) {
                assert!(own.matrix().abs_diff_eq(plain.matrix(), 2e-4), "{own:?} is not {plain:?}");
            }
        }
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        let mixer = Mixer::new(&[&clip(0, 9), &clip(1, 4)]);
        let playing = |it: usize| Playing { clip: it % 2, phase: 0.13 * it as f32, weight: 1.0 + it as f32 };
        for count in 1..USUAL_CLIPS + 3 {
            let on = |level| {
                let mut pose = Vec::new();
                mixer.blend_at(level, &Vec::from_iter((0..count).map(playing)), &mut pose);
                pose
            };
            assert!(Level::available().into_iter().all(|level| on(level) == on(Level::Scalar)));
        }
    }
}
