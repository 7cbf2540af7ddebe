//! The two runtimes, each used as its own callers use it.

use std::cell::RefCell;
use std::hint::black_box;
use std::rc::Rc;

use crowdsim_character::{Mixer, Playing, Skeleton, Transform};
use glam::{Affine3A, Vec3};
use ozz_animation_rs::{
    BlendingJobRc, BlendingLayer, LocalToModelJobRc, SamplingContext, SamplingJobRc, SoaTransform,
};
use ozz_glam::Mat4;

use crate::archive;
use crate::race::{Crowd, Engine, Failure};
use crate::rigs::Rig;

pub struct CrowdSim<'a> {
    skeleton: &'a Skeleton,
    mixer: Mixer,
    playing: Vec<Playing>,
    pose: Vec<Transform>,
    matrices: Vec<Affine3A>,
}

impl<'a> CrowdSim<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        let (mixer, (playing, pose, matrices)) = (Mixer::new(&rig.clips.each_ref()), Default::default());
        Self { skeleton: &rig.skeleton, mixer, playing, pose, matrices }
    }
}

impl Engine for CrowdSim<'_> {
    fn pose(&mut self, _: usize, phase: f32, weights: &[f32]) -> Result<(), Failure> {
        self.playing.clear();
        self.playing.extend(weights.iter().enumerate().map(|(clip, &weight)| Playing {
            clip,
            phase,
            weight,
        }));
        self.mixer.blend(&self.playing, &mut self.pose);
        self.skeleton.local_to_model(&self.pose, &mut self.matrices);
        black_box(&self.matrices);
        Ok(())
    }

    fn positions(&self) -> Vec<Vec3> {
        self.matrices.iter().map(|matrix| matrix.translation.into()).collect()
    }
}

pub struct Ozz {
    /// By body, and then by clip. Each has its own context, and all bodies share the buffers that they write to.
    sampling: Vec<SamplingJobRc>,
    /// None for one clip.
    blending: Option<BlendingJobRc>,
    local_to_model: LocalToModelJobRc,
    matrices: Rc<RefCell<Vec<Mat4>>>,
}

impl Ozz {
    pub fn new(rig: &Rig, crowd: &Crowd) -> Result<Self, Failure> {
        let skeleton = Rc::new(archive::skeleton(&rig.skeleton)?);
        let buffer = || Rc::new(RefCell::new(vec![SoaTransform::default(); skeleton.num_soa_joints()]));
        let mut clips = Vec::new();
        for clip in &rig.clips[..crowd.clips] {
            clips.push((Rc::new(archive::animation(&rig.skeleton, clip)?), buffer()));
        }
        let sampling = crowd.bodies.iter().flat_map(|_| &clips).map(|(animation, output)| {
            let mut job = SamplingJobRc::default();
            job.set_animation(animation.clone());
            job.set_context(SamplingContext::new(animation.num_tracks()));
            job.set_output(output.clone());
            job
        });
        let locals = if clips.len() > 1 { buffer() } else { clips[0].1.clone() };
        let blending = (clips.len() > 1).then(|| {
            let mut job = BlendingJobRc::default();
            job.set_skeleton(skeleton.clone());
            job.layers_mut().extend(clips.iter().map(|(_, sampled)| BlendingLayer::new(sampled.clone())));
            job.set_output(locals.clone());
            job
        });
        let matrices = Rc::new(RefCell::new(vec![Mat4::IDENTITY; skeleton.num_joints()]));
        let mut local_to_model = LocalToModelJobRc::default();
        local_to_model.set_skeleton(skeleton.clone());
        local_to_model.set_input(locals);
        local_to_model.set_output(matrices.clone());
        Ok(Self { sampling: sampling.collect(), blending, local_to_model, matrices })
    }
}

impl Engine for Ozz {
    fn pose(&mut self, body: usize, phase: f32, weights: &[f32]) -> Result<(), Failure> {
        for job in &mut self.sampling[body * weights.len()..][..weights.len()] {
            job.set_ratio(phase);
            job.run()?;
        }
        if let Some(job) = &mut self.blending {
            job.layers_mut().iter_mut().zip(weights).for_each(|(layer, &weight)| layer.weight = weight);
            job.run()?;
        }
        self.local_to_model.run()?;
        black_box(&self.matrices);
        Ok(())
    }

    fn positions(&self) -> Vec<Vec3> {
        self.matrices.borrow().iter().map(|matrix| Vec3::from_slice(&matrix.w_axis.to_array())).collect()
    }
}
