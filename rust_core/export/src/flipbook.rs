//! A few bodies in a few poses, which a whole crowd can share.
//!
//! Maya's [`crowdsim_animate::Bank`] is filled before the shot is known, and guesses a pose from one frame. This follows the
//! exact poses of a finished shot, and holds only those that it uses.

use std::collections::BTreeMap;

use crowdsim_animate::{Animator, Pose};
use crowdsim_character::{Clip, Transform};
use crowdsim_sim::Cast;

/// The most bodies of a group.
const MODELS: usize = 8;
/// Pages for each second of a clip, and the fewest and most of one clip.
const RATE: f32 = 24.0;
const PAGES: [f32; 2] = [12.0, 48.0];

/// A body that stands in for others of its group.
pub struct Model {
    /// The agent whose body it is.
    pub id: usize,
    /// For each clip, the number of each of its pages that has been used.
    numbers: Vec<BTreeMap<u32, u32>>,
}

/// Gives each pose the nearest page: a model, at a moment of one of its clips. Pages are numbered as they are first used.
pub struct Flipbook<'a> {
    animator: &'a Animator,
    /// Each model's clips.
    clips: Vec<Vec<&'a Clip>>,
    /// The bodies.
    pub models: Vec<Model>,
    /// By agent: an index into `models`.
    pub model_of: Vec<usize>,
    /// A model, a clip and a time in seconds.
    pages: Vec<(usize, usize, f32)>,
}

impl<'a> Flipbook<'a> {
    /// Picks the models. It has no pages yet.
    pub fn new(animator: &'a Animator, cast: &Cast) -> Self {
        let mut book =
            Self { animator, clips: Vec::new(), models: Vec::new(), model_of: Vec::new(), pages: Vec::new() };
        for group in &cast.groups {
            let first = book.models.len();
            for id in group.ids.clone() {
                let is_alike = |model: &Model| animator.variant_index(model.id) == animator.variant_index(id);
                let (alike, count) =
                    (book.models[first..].iter().position(is_alike), book.models.len() - first);
                if alike.is_none() && count < MODELS {
                    let clips: Vec<_> = animator.variant(id).clips().collect();
                    book.models.push(Model { id, numbers: vec![BTreeMap::new(); clips.len()] });
                    book.clips.push(clips);
                }
                book.model_of.push(first + alike.unwrap_or(if count < MODELS { count } else { id % MODELS }));
            }
        }
        book
    }

    /// How much larger an agent is than its model.
    pub fn scale(&self, id: usize) -> f32 {
        self.animator.variant(id).size() / self.animator.variant(self.models[self.model_of[id]].id).size()
    }

    /// The number of the page that shows an agent's pose.
    pub fn page(&mut self, id: usize, pose: &Pose) -> u32 {
        let (model, (index, share)) = (self.model_of[id], pose.leading);
        let index = index.min(self.clips[model].len() - 1);
        let clip = self.clips[model][index];
        let count = (clip.duration * RATE).round().clamp(PAGES[0], PAGES[1]);
        let step = (share * count).round() % if clip.cycle.is_some() { count } else { count + 1.0 };
        *self.models[model].numbers[index].entry(step as u32).or_insert_with(|| {
            self.pages.push((model, index, clip.duration * step / count));
            self.pages.len() as u32 - 1
        })
    }

    /// The model and the pose of each page so far.
    pub fn pages(&self) -> impl ExactSizeIterator<Item = (usize, Vec<Transform>)> {
        self.pages.iter().map(|&(model, clip, time)| {
            let mut pose = Vec::new();
            self.clips[model][clip].sample(time, &mut pose);
            (model, pose)
        })
    }
}
