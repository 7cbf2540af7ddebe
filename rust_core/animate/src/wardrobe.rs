//! Who wears what. An agent's body and look are drawn by its group's name and its own index, and by nothing else.

use std::collections::BTreeMap;
use std::sync::Arc;

use crowdsim_character::body::{Look, Physique, Props, Role, Species, Wish, breed};
use crowdsim_character::human;
use crowdsim_sim::scene::{Group, split_clip, suggest};
use crowdsim_sim::{Cast, Key, Kind, Scene, SceneError, Troupe};

use crate::body::{Body, Flesh, Variant, size_of, tailored};
use crate::gait::Sole;
use crate::poser::BLOW_REACH;
use crate::repertoire::{Repertoire, STEADY_BEAT};
use crate::sources::{Rig, Tailor, species, standard_biped, unpack};
use crate::track::{Cadence, SMOOTHING};

/// How many bodies are generated for a group.
const BODIES: usize = 12;
/// The settings that a group's bodies and clips depend on, beside its size. Groups that agree in them share bodies.
pub const SETTINGS: [&str; 13] = [
    "kind",
    "species",
    "character",
    "clips",
    "joint_map",
    "character_scale",
    "character_turn",
    "hidden_parts",
    "height",
    "build",
    "diversity",
    "costume_seed",
    "bow_range",
];

/// What the agents of a group have in common.
pub struct Company {
    /// None for a file's character.
    generated: Option<(Species, Role)>,
    costumes: Key,
    /// By index: the costume of each agent that an edit has dressed anew.
    changes: BTreeMap<usize, u32>,
    /// The draws of its agents' clips and phases, and those of their deaths, which the simulation shares.
    pub habits: Key,
    pub deaths: Key,
    /// How a flyer beats, and its usual speed.
    pub beat: Option<Cadence>,
    pub speed: f32,
    pub swims: bool,
    pub has_muscles: bool,
}

impl Company {
    /// An agent's own key under one of the group's.
    pub fn draw(&self, key: Key, index: usize) -> Key {
        let own = key.at(index as u32);
        self.changes
            .get(&index)
            .filter(|&&costume| costume > 0)
            .map_or(own, |&costume| own.named("edit").at(costume))
    }

    pub fn look(&self, index: usize, team: Option<[f32; 3]>) -> Option<Look> {
        self.generated
            .map(|(species, role)| Look::new(species, role, self.draw(self.costumes, index).bits(), team))
    }
}

#[derive(Default)]
pub struct Wardrobe {
    pub variants: Vec<Variant>,
    /// By agent id: an index into `variants`.
    pub worn: Vec<u32>,
    /// By group.
    pub companies: Vec<Company>,
    warnings: Vec<String>,
}

/// The bodies of the groups that are alike, each made when it is first drawn.
struct Stock {
    files: BTreeMap<String, Arc<Rig>>,
    /// Empty for a file's character.
    physiques: Vec<Physique>,
    bodies: BTreeMap<usize, Arc<Body>>,
    variants: BTreeMap<(usize, Props), u32>,
    warnings: Vec<String>,
}

/// Checks a scene's characters and clips without posing anybody, and gives the warnings about them.
pub fn review(scene: &Scene) -> Result<Vec<String>, SceneError> {
    Ok(Wardrobe::new(scene, &Cast::new(scene), 1)?.warnings)
}

impl Wardrobe {
    /// Dresses at most `most` of each group.
    pub fn new(scene: &Scene, cast: &Cast, most: usize) -> Result<Self, SceneError> {
        let (mut wardrobe, mut stocks) = (Self::default(), BTreeMap::new());
        for (group, troupe) in scene.groups.iter().zip(&cast.groups) {
            let key = format!(
                "{:?}",
                (SETTINGS.map(|name| group.value(name)), usual_size(group), group.has_muscles())
            );
            if !stocks.contains_key(&key) {
                let stock = Stock::new(scene, group, most).map_err(|fault| SceneError {
                    line: group.line("joint_map"),
                    message: format!("group {:?}: {fault}", troupe.name),
                })?;
                stocks.insert(key.clone(), stock);
            }
            stocks
                .get_mut(&key)
                .into_iter()
                .for_each(|stock| wardrobe.dress(scene, cast, group, troupe, stock, most));
        }
        Ok(wardrobe)
    }

    fn dress(
        &mut self,
        scene: &Scene,
        cast: &Cast,
        group: &Group,
        troupe: &Troupe,
        stock: &mut Stock,
        most: usize,
    ) {
        let role = match troupe.kind {
            Kind::Soldier if group.bow_range() > 0.0 => Role::Archer,
            Kind::Soldier => Role::Soldier,
            _ => Role::Walker,
        };
        let costumes = Key::new(group.costume_seed().unwrap_or(scene.shot.seed())).named(&troupe.name);
        let mut company = Company {
            generated: group.character().is_none().then_some((species(group), role)),
            costumes: costumes.named("costume"),
            changes: scene
                .assets
                .costumes
                .range(troupe.ids.clone())
                .map(|(id, &it)| (id - troupe.ids.start, it))
                .collect(),
            habits: Key::new(scene.shot.seed()).named(&troupe.name).named("habits"),
            deaths: troupe.death_key(scene),
            beat: None,
            speed: group.speed().max(0.01),
            swims: troupe.kind == Kind::Fish,
            has_muscles: group.has_muscles(),
        };
        for index in 0..troupe.ids.len().min(most) {
            let which = company.draw(costumes.named("body"), index).below(stock.physiques.len().max(1));
            let props = company.look(index, None).map_or(Props::NONE, |look| look.props);
            if !stock.variants.contains_key(&(which, props)) {
                self.variants.push(Variant::new(stock.body(scene, cast, group, which), props));
                stock.variants.insert((which, props), self.variants.len() as u32 - 1);
            }
            self.worn.push(stock.variants[&(which, props)]);
        }
        if let Some(body) = stock.bodies.values().next() {
            let Cadence { per_second, .. } = body.repertoire.cadence;
            let per_metre = per_second * (1.0 / STEADY_BEAT - 1.0) / company.speed;
            company.beat = (!troupe.kind.walks()).then_some(Cadence { per_second, per_metre });
            let warnings = stock.warnings.iter().cloned().chain(strobing(scene, group, body, &company));
            let warnings = warnings.chain(misfit(group, body));
            self.warnings.extend(warnings.map(|warning| format!("group {:?}: {warning}", troupe.name)));
        }
        self.companies.push(company);
    }

    /// The seconds to each side of a time that poses depend on. A foot in the air is at most three quarters of a cycle
    /// from either of its footprints.
    pub fn reach(&self) -> f32 {
        let bipeds = self.variants.iter().filter(|variant| variant.body.legs.is_some());
        let slowest =
            bipeds.map(|variant| 0.75 / variant.body.repertoire.cadence.per_second).fold(0.0, f32::max);
        let fights = self.variants.iter().any(|variant| !variant.body.repertoire.attacks.is_empty());
        slowest.max(if fights { BLOW_REACH } else { SMOOTHING }).min(6.0) + SMOOTHING
    }
}

/// The size of generated bodies: as given, or else the standard one, scaled for an unusual radius.
pub(crate) fn usual_size(group: &Group) -> f32 {
    let (standard, radius) = (species(group).figure().size, group.radius());
    group.height().unwrap_or(match group.kind() {
        Kind::Walker | Kind::Soldier => standard * (radius / radius.clamp(0.15, 0.4)),
        Kind::Bird if species(group) == Species::Bee => 2.4 * radius,
        Kind::Bird => standard * radius / 0.25,
        Kind::Fish => standard * radius / 0.12,
    })
}

impl Stock {
    fn new(scene: &Scene, group: &Group, most: usize) -> Result<Self, String> {
        let roles = || human::JOINTS.iter().map(|joint| joint.0);
        if let Some(row) = group.joint_map().iter().find(|row| !roles().any(|role| role == row[0])) {
            return Err(format!("`joint_map` has no part {:?}: {}", row[0], suggest(&row[0], roles())));
        }
        let rows = group.clips();
        let named =
            rows.iter().flat_map(|row| &row[1..]).filter_map(|entry| split_clip(entry).0.map(str::to_owned));
        let mut files = BTreeMap::new();
        for name in group.character().into_iter().chain(named) {
            if files.contains_key(&name) {
                continue;
            }
            let rig = |character| {
                Rig::new(character, group).map_err(|why| format!("in {name:?} {why}: correct `joint_map`"))
            };
            let mut made = rig(unpack(scene, &name)?)?;
            if group.character().as_ref() == Some(&name) {
                made = rig(tailored(made, group))?;
            }
            files.insert(name, Arc::new(made));
        }
        let wish = Wish { height: usual_size(group), build: group.build(), diversity: group.diversity() };
        let count = if group.character().is_some() {
            0
        } else if wish.diversity > 0.0 {
            BODIES.min(most)
        } else {
            1
        };
        let physiques =
            breed(species(group), &wish, group.costume_seed().unwrap_or(scene.shot.seed()), count);
        Ok(Self {
            files,
            physiques,
            bodies: BTreeMap::new(),
            variants: BTreeMap::new(),
            warnings: Vec::new(),
        })
    }

    fn body(&mut self, scene: &Scene, cast: &Cast, group: &Group, which: usize) -> Arc<Body> {
        let make = || {
            let (skeleton, size, biped, flesh) = match group.character() {
                Some(name) => {
                    let Rig { character, biped } = &*self.files[&name];
                    let flesh = Flesh::File(self.files[&name].clone());
                    (character.skeleton.clone(), size_of(character, group), biped.clone(), flesh)
                }
                None => {
                    let physique = self.physiques[which].clone();
                    let biped = standard_biped(&physique.skeleton()).filter(|_| group.kind().walks());
                    (physique.skeleton(), physique.size, biped, Flesh::Generated(physique))
                }
            };
            let repertoire = Repertoire::new(&mut Tailor {
                scene,
                group,
                modes: &cast.modes,
                skeleton: &skeleton,
                biped: biped.as_ref(),
                files: &self.files,
                warnings: &mut self.warnings,
                built_in: None,
            });
            let legs = biped.map(|biped| ([0, 1].map(|side| Sole::of(&biped, side)), biped));
            Arc::new(Body {
                skeleton,
                size,
                legs: legs.map(|(soles, biped)| (biped, soles)),
                repertoire,
                flesh,
                spine: Default::default(),
            })
        };
        self.bodies.entry(which).or_insert_with(make).clone()
    }
}

/// How many times a second a body beats or steps at a speed. Legs step twice in a cycle.
pub fn repeats(body: &Body, company: &Company, speed: f32) -> f32 {
    let repertoire = &body.repertoire;
    let stride = || repertoire.gaits(repertoire.manner(Default::default()), 0)[1].stride;
    match company.beat {
        Some(beat) => beat.at(speed),
        None if body.legs.is_some() => 2.0 * repertoire.cadence.at(speed),
        None if stride() > 0.0 => 2.0 * speed / stride(),
        None => 0.0,
    }
}

/// A cycle is seen truly only if what repeats in it comes less than half as often as frames do.
fn strobing(scene: &Scene, group: &Group, body: &Body, company: &Company) -> Option<String> {
    let (rate, fps) = (repeats(body, company, group.speed()), scene.shot.fps() as f32);
    let what = if company.beat.is_some() { "beats" } else { "steps" };
    // The simulation knows how fast muscles beat, and warns of that itself.
    (rate >= fps / 2.0 && !company.has_muscles).then(|| {
        let least = (2.0 * rate).floor() + 1.0;
        format!("{rate:.1} {what} a second will strobe at {fps} fps; raise `fps` to {least}, or slow it down")
    })
}

/// A character in the wrong unit is the commonest slip.
fn misfit(group: &Group, body: &Body) -> Option<String> {
    let (file, size, radius) = (group.character()?, body.size, group.radius());
    let is_sized = group.height().is_some() || group.given("character_scale").is_some();
    (!is_sized && !(0.5..25.0).contains(&(size / radius)))
        .then(|| format!("{file:?} measures {size:.2} m, for a `radius` of {radius} m; give a `height` or a `character_scale`"))
}
