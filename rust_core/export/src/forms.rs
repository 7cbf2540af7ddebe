//! The cheapest form of each agent that the shot's camera cannot tell from the exact one.
//!
//! The choice is made from every frame of the cache, so it holds through the shot, and is the same in every chunk.

use std::collections::BTreeSet;
use std::io;

use crowdsim_animate::{Animator, Pose, PoseBank, Variant};
use crowdsim_character::body::Detail;
use crowdsim_scene::Frame;
use crowdsim_shot::Lens;
use crowdsim_simd::Workers;
use glam::{Affine3A, DVec3, Vec3};

use crate::deviation::{JointBoxes, mesh_deviations};
use crate::options::{Options, Style};
use crate::source::ExportSource;

const DEFAULT_TOLERANCE: f32 = 1.0;
const DEFAULT_WIDTH: u32 = 1920;
/// A body this many times its size outside the view may cast its shadow into it. A shadow's edge is soft, so it is
/// allowed this many times the tolerance.
const SHADOW_REACH: f32 = 2.0;
const SHADOW_TOLERANCE: f32 = 4.0;
/// The share of the tolerance that a coarse mesh may use up. The rest lets its skeleton have fewer keys.
const MESH_SHARE: f32 = 0.7;
/// Agents in one job.
const JOB: usize = 256;

/// How one agent is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It is left out.
    Culled,
    /// An instance that is never in the picture, for reflections. It has few poses.
    Unseen,
    /// An instance of a mesh that is already posed.
    Shared(Detail),
    /// A skeleton with a key on every frame.
    Exact(Detail),
    /// A skeleton with only the keys that the camera needs, and a mesh that is this many metres from the usual one.
    Reduced(Detail, f32),
}

impl Form {
    pub fn of_style(style: Style, variant: &Variant) -> Self {
        let detail = style.detail.unwrap_or(variant.usual_detail());
        if style.skinned { Self::Exact(detail) } else { Self::Shared(detail) }
    }

    pub fn detail(self) -> Detail {
        match self {
            Self::Culled | Self::Unseen => Detail::Low,
            Self::Shared(detail) | Self::Exact(detail) | Self::Reduced(detail, _) => detail,
        }
    }

    pub fn is_skinned(self) -> bool {
        matches!(self, Self::Exact(_) | Self::Reduced(..))
    }
}

/// The error that a picture may have.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pixels: f32,
    width: f32,
}

impl Tolerance {
    pub fn new(options: &Options) -> Self {
        Self {
            pixels: options.tolerance.unwrap_or(DEFAULT_TOLERANCE),
            width: options.width.unwrap_or(DEFAULT_WIDTH) as f32,
        }
    }

    /// Metres by which a body may be wrong, if it has any part in the picture. It lies within `radius` of `position`.
    pub fn allowance(&self, lens: &Lens, position: DVec3, radius: f32) -> Option<f32> {
        let outside = lens.distance_outside(position) - radius;
        let pixels = self.pixels * if outside > 0.0 { SHADOW_TOLERANCE } else { 1.0 };
        (outside <= SHADOW_REACH * radius).then(|| pixels * lens.pixel_size(position, radius, self.width))
    }
}

/// How far a variant reaches from its agent's position in any of its clips, with its props.
pub fn radius(variant: &Variant, boxes: &JointBoxes) -> f32 {
    let mut placed = Vec::new();
    let reaches = variant.clips().flat_map(|clip| clip.poses.iter().step_by(4)).map(|pose| {
        variant.skeleton().local_to_model(pose, &mut placed);
        let [low, high] = boxes.extent(&placed);
        low.abs().max(high.abs()).length()
    });
    reaches.fold(variant.size(), f32::max)
}

/// What is measured once for each variant.
struct Measures {
    boxes: JointBoxes,
    radius: f32,
    /// By detail.
    mesh_deviations: [f32; 3],
}

/// What the frames so far ask of an agent.
#[derive(Clone, Copy)]
struct Needs {
    /// Its least allowance, if it was ever in the picture.
    allowance: Option<f32>,
    can_share: bool,
}

/// Each agent's form, by id.
pub fn choose(source: &mut ExportSource, options: &Options) -> io::Result<Vec<Form>> {
    let (animator, agents) = (source.animator.clone(), source.population.agents());
    let (picks, style) = (options.bodies.is_none() && options.detail.is_none(), options.style());
    let plain = |id: usize| Form::of_style(style, animator.variant(id));
    let Some(camera) = source.camera.clone().filter(|_| picks || options.cull) else {
        return Ok((0..agents).map(plain).collect());
    };
    let (workers, tolerance) = (Workers::new(0), Tolerance::new(options));
    let (measures, bank) =
        (measure(&animator, agents, picks, &workers), PoseBank::new(animator.library().clone()));
    let measures = |id: usize| measures[animator.variant_index(id)].as_ref().expect("it is in use");

    let allowance = |frame: &Frame, lens: &Lens, id: usize| {
        let agent = Some(&frame.agents[id]).filter(|agent| agent.present)?;
        tolerance.allowance(lens, frame.origin + agent.position.as_dvec3(), measures(id).radius)
    };
    let for_pose = |id: usize, allowance: f32| allowance - measures(id).mesh_deviations[Detail::Low as usize];

    let (mut needs, frames) =
        (vec![Needs { allowance: None, can_share: picks }; agents], source.all_frames());
    source.play_frames(&frames, |frame, _| {
        let lens = camera.lens(frame.number);
        workers.map(needs.chunks_mut(JOB).enumerate(), |(job, needs)| {
            for (id, needs) in (job * JOB..).zip(needs) {
                let Some(allowance) = allowance(frame, &lens, id) else { continue };
                needs.allowance = Some(needs.allowance.map_or(allowance, |least| least.min(allowance)));
                needs.can_share &= for_pose(id, allowance) > 0.0;
            }
        });
        Ok(())
    })?;
    // Only those who are seen and might yet share a pose are performed.
    let mut hopeful =
        Vec::from_iter((0..agents).filter(|&id| needs[id].allowance.is_some() && needs[id].can_share));
    source.play_contexts(&frames, source.window_of(&hopeful), |frame, context, window| {
        let lens = camera.lens(frame.number);
        let failed = workers.map(hopeful.chunks(JOB), |ids| {
            let (mut pose, mut placed) = (Pose::default(), [Vec::new(), Vec::new()]);
            let fails = |&id: &usize| {
                let Some(allowance) = allowance(frame, &lens, id) else { return false };
                animator.pose(context, id, &mut pose);
                place_with_nearest(&bank, animator.variant_index(id), &pose, &mut placed);
                measures(id).boxes.distance(&placed[0], &placed[1], Vec3::ZERO) > for_pose(id, allowance)
            };
            Vec::from_iter(ids.iter().copied().filter(fails))
        });
        failed.iter().flatten().for_each(|&id| needs[id].can_share = false);
        hopeful.retain(|&id| needs[id].can_share);
        window.leave_out(failed.into_iter().flatten());
        Ok(())
    })?;

    let form = |(id, needs): (usize, Needs)| match needs.allowance {
        None if options.cull => Form::Culled,
        None if picks => Form::Unseen,
        _ if needs.can_share => Form::Shared(Detail::Low),
        Some(allowance) if picks => {
            let coarse =
                Detail::ALL.into_iter().filter(|&detail| detail < animator.variant(id).usual_detail());
            let mut coarse = coarse.zip(measures(id).mesh_deviations);
            coarse.find(|it| it.1 < MESH_SHARE * allowance).map_or(plain(id), |it| Form::Reduced(it.0, it.1))
        }
        _ => plain(id),
    };
    Ok(needs.into_iter().enumerate().map(form).collect())
}

/// By variant, for those in use.
fn measure(
    animator: &Animator,
    agents: usize,
    with_meshes: bool,
    workers: &Workers,
) -> Vec<Option<Measures>> {
    let used = BTreeSet::from_iter((0..agents).map(|id| animator.variant_index(id)));
    workers.map(animator.variants().iter().enumerate(), |(index, variant)| {
        used.contains(&index).then(|| {
            let boxes = JointBoxes::new(variant.skin(variant.usual_detail()));
            let mesh_deviations = if with_meshes { mesh_deviations(variant) } else { [0.0; 3] };
            Measures { radius: radius(variant, &boxes), boxes, mesh_deviations }
        })
    })
}

/// Fills `placed` with the joints of a pose in model space, and those of the shared pose that is nearest to it.
fn place_with_nearest(bank: &PoseBank, variant: usize, pose: &Pose, placed: &mut [Vec<Affine3A>; 2]) {
    let skeleton = bank.library().variants()[variant].skeleton();
    skeleton.local_to_model(&pose.joints, &mut placed[0]);
    skeleton.local_to_model(&bank.pose(bank.nearest(variant, pose.leading)).joints, &mut placed[1]);
}

/// Such as "12 exact, 300 reduced and 688 instanced agents".
pub fn describe(forms: &[Form]) -> String {
    let is_mixed = forms.iter().any(|form| matches!(form, Form::Reduced(..)));
    let word = |form: &Form| match form {
        Form::Exact(_) if is_mixed => "exact",
        Form::Exact(_) => "skinned",
        Form::Reduced(..) => "reduced",
        Form::Shared(_) | Form::Unseen => "instanced",
        Form::Culled => "culled",
    };
    let counts = ["skinned", "exact", "reduced", "instanced", "culled"]
        .map(|name| (forms.iter().filter(|form| word(form) == name).count(), name));
    let parts =
        Vec::from_iter(counts.iter().filter(|it| it.0 > 0).map(|(count, name)| format!("{count} {name}")));
    match parts.split_last() {
        None => "0 agents".into(),
        Some((only, [])) => format!("{only} agents"),
        Some((last, rest)) => format!("{} and {last} agents", rest.join(", ")),
    }
}
