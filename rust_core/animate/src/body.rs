//! A body with its clips, and the characters that are dressed from it.

use std::sync::{Arc, OnceLock};

use crowdsim_character::body::{Detail, Physique, Props};
use crowdsim_character::{Biped, Character, Clip, Skeleton, Skin, Transform};
use crowdsim_sim::scene::Group;
use glam::{Quat, Vec3};

use crate::gait::Sole;
use crate::repertoire::Repertoire;
use crate::simplify::simplify;
use crate::sources::Rig;
use crate::spine::Spine;
use crate::wardrobe::usual_size;

pub(crate) enum Flesh {
    Generated(Physique),
    File(Arc<Rig>),
}

pub(crate) struct Body {
    pub skeleton: Skeleton,
    /// Metres: the height of one on foot, or a flyer's length.
    pub size: f32,
    pub legs: Option<(Biped, [Sole; 2])>,
    pub repertoire: Repertoire,
    pub flesh: Flesh,
    pub spine: OnceLock<Spine>,
}

impl Body {
    /// How it bends if it has muscles.
    pub fn spine(&self) -> &Spine {
        self.spine.get_or_init(|| match &self.flesh {
            Flesh::Generated(_) => Spine::new(&self.skeleton, 0.0, self.size),
            Flesh::File(rig) => Spine::of(&rig.character),
        })
    }
}

/// A character that agents share: one body with one set of props.
pub struct Variant {
    pub(crate) body: Arc<Body>,
    props: Props,
    skins: [OnceLock<Skin>; 3],
}

impl Variant {
    pub(crate) fn new(body: Arc<Body>, props: Props) -> Self {
        Self { body, props, skins: Default::default() }
    }

    /// Its joints.
    pub fn skeleton(&self) -> &Skeleton {
        &self.body.skeleton
    }

    /// Metres: the height of one on foot, or a flyer's length.
    pub fn size(&self) -> f32 {
        self.body.size
    }

    /// Its measures, if it is human.
    pub fn biped(&self) -> Option<&Biped> {
        self.body.legs.as_ref().map(|legs| &legs.0)
    }

    /// The clips that it plays, on its own skeleton. Gaits are on the spot.
    pub fn clips(&self) -> impl Iterator<Item = &Clip> {
        self.body.repertoire.clips()
    }

    /// Its mesh, which is made when first asked for. A file's is as modelled at [`Detail::High`].
    pub fn skin(&self, detail: Detail) -> &Skin {
        let slot = &self.skins[detail as usize];
        match (&self.body.flesh, detail) {
            (Flesh::Generated(physique), _) => slot.get_or_init(|| physique.skin(detail, self.props)),
            (Flesh::File(rig), Detail::High) => &rig.character.skin,
            (Flesh::File(rig), Detail::Medium) => slot.get_or_init(|| simplify(&rig.character, 6000)),
            (Flesh::File(rig), Detail::Low) => slot.get_or_init(|| simplify(&rig.character, 500)),
        }
    }
}

/// The height of a character on foot, or else its length.
pub(crate) fn size_of(character: &Character, group: &Group) -> f32 {
    let size = character.size();
    if group.kind().walks() { size.y } else { size.z }.max(1e-6)
}

/// A file's character as a group wants it: without its hidden parts, facing +Z, and to scale.
pub(crate) fn tailored(Rig { mut character, biped }: Rig, group: &Group) -> Character {
    let (hidden, skin) = (group.hidden_parts(), &mut character.skin);
    let all = std::mem::take(&mut skin.triangles);
    skin.parts.retain(|part| !hidden.contains(&part.name));
    for part in &mut skin.parts {
        let first = skin.triangles.len();
        skin.triangles.extend(&all[part.triangles.clone()]);
        part.triangles = first..skin.triangles.len();
    }
    // A rig that rests lying down is stood up by its clips, which must be left as they are.
    let squaring =
        biped.map(|biped| biped.humanoid.squaring(&biped.skeleton)).filter(|turn| (*turn * Vec3::Y).y > 0.99);
    let given =
        group.given("character_turn").map(|_| Quat::from_rotation_y(group.character_turn().to_radians()));
    let turn = Transform { rotation: given.or(squaring).unwrap_or_default(), ..Transform::IDENTITY };
    let skeleton = character.skeleton.clone();
    each_pose(&mut character, |pose| skeleton.carry(pose, &turn));

    // A skin must fit the muscles that move it.
    let fitted = (group.has_muscles() && group.given("character_scale").is_none()).then(|| usual_size(group));
    let scale = group
        .height()
        .or(fitted)
        .map_or(group.character_scale(), |height| height / size_of(&character, group));
    each_pose(&mut character, |pose| pose.iter_mut().for_each(|joint| joint.translation *= scale));
    character.skin.positions.iter_mut().for_each(|position| *position *= scale);
    character.skin.bones.iter_mut().for_each(|(_, bind)| bind.translation *= scale);
    character
}

fn each_pose(character: &mut Character, change: impl Fn(&mut [Transform])) {
    let mut rest = character.skeleton.rest();
    change(&mut rest);
    character.skeleton.joints.iter_mut().zip(rest).for_each(|(joint, rest)| joint.rest = rest);
    character.clips.iter_mut().flat_map(|clip| &mut clip.poses).for_each(|pose| change(pose));
}
