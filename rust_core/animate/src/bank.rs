//! A capped bank of still poses, for crowds that are drawn as instances.
//!
//! It is made from the groups' looks alone, and an agent's pose is picked from one frame alone. So it is far cheaper than
//! an [`crate::Animator`], and coarser: there is no blending, and duels trade blows to a steady beat.

use std::collections::BTreeMap;

use crowdsim_character::body::Look;
use crowdsim_character::{Clip, Transform, motions};
use crowdsim_sim::scene::Section;
use crowdsim_sim::{Agent, Cast, Key, Kind, Mode, Scene, SceneError};

use crate::Variant;
use crate::repertoire::{Repertoire, pick};
use crate::wardrobe::{SETTINGS, Wardrobe};

/// The most bodies that one group shows.
const BODIES: usize = 6;
/// The metres a second under which an agent stands, and over which one in a duel steps.
const STANDING: f32 = 0.15;
const SHUFFLING: f32 = 1.4;
/// Seconds between an archer's shots.
const RELOAD: f32 = 3.0;

/// Some poses of one clip, in slots side by side.
#[derive(Clone, Copy, Default)]
struct Strip {
    first: usize,
    count: usize,
    duration: f32,
    /// Metres in a cycle, of a gait.
    stride: f32,
}

impl Strip {
    fn looped(self, cycles: f64) -> usize {
        self.first + (cycles * self.count as f64 + 0.5) as usize % self.count
    }

    fn once(self, seconds: f32) -> usize {
        self.first + ((seconds / self.duration).clamp(0.0, 1.0) * (self.count - 1) as f32 + 0.5) as usize
    }
}

/// One body in one costume, and its strips.
struct Figure {
    variant: usize,
    look: Option<Look>,
    kind: Kind,
    /// By mode: the stand, the walk and the run.
    manners: Vec<[Strip; 3]>,
    /// The attack, the block, the shot and the death.
    acts: [Option<Strip>; 4],
}

/// One slot of a [`Bank`].
pub struct Still<'a> {
    /// The character.
    pub variant: &'a Variant,
    /// Its colours, if it is generated.
    pub look: Option<&'a Look>,
    /// Its pose.
    pub joints: &'a [Transform],
}

/// The poses that a scene's agents share.
pub struct Bank {
    wardrobe: Wardrobe,
    figures: Vec<Figure>,
    /// By group: its kind, and its choices among the figures.
    groups: Vec<(Kind, Vec<usize>)>,
    /// A figure and its joints.
    slots: Vec<(usize, Vec<Transform>)>,
}

/// Samples clips into slots, each clip once.
struct Sampler<'a> {
    clips: Vec<(&'a Clip, Strip)>,
    poses: Vec<Vec<Transform>>,
    first: usize,
    /// The share of the wanted poses that there is room for.
    share: f32,
}

impl<'a> Sampler<'a> {
    fn strip(&mut self, clip: &'a Clip, wanted: usize, stride: f32) -> Strip {
        if let Some(known) = self.clips.iter().find(|known| std::ptr::eq(known.0, clip)) {
            return known.1;
        }
        let count = ((wanted as f32 * self.share) as usize).clamp(1, clip.poses.len());
        let strip =
            Strip { first: self.first + self.poses.len(), count, duration: clip.duration.max(0.01), stride };
        for index in 0..count {
            // A clip that plays once keeps its last pose, whatever else goes.
            let share = match clip.cycle {
                Some(_) => index as f32 / count as f32,
                None => 1.0 - (count - 1 - index) as f32 / (count - 1).max(1) as f32,
            };
            let mut pose = Vec::new();
            clip.sample(share * clip.duration, &mut pose);
            self.poses.push(pose);
        }
        self.clips.push((clip, strip));
        strip
    }

    fn manners(
        &mut self,
        repertoire: &'a Repertoire,
        kind: Kind,
        modes: usize,
        taste: u64,
    ) -> Vec<[Strip; 3]> {
        let manner = |mode: usize| {
            let manner = repertoire.manner(Mode(mode as u8));
            let [walk, run] = repertoire.gaits(manner, taste);
            let is_lively =
                mode == usize::from(Mode::VICTORY.0) || mode == usize::from(Mode::CHEER.0) || mode >= 100;
            let stand = self.strip(&repertoire.stand(manner, taste).clip, if is_lively { 5 } else { 2 }, 0.0);
            let walk = self.strip(&walk.clip, if kind.walks() { 16 } else { 12 }, walk.stride);
            [stand, walk, self.strip(&run.clip, 12, run.stride)]
        };
        (0..modes).map(manner).collect()
    }

    fn acts(&mut self, repertoire: &'a Repertoire, kind: Kind, taste: u64) -> [Option<Strip>; 4] {
        let Repertoire { attacks, blocks, shots, deaths, .. } = repertoire;
        let [attack, block, shot] = [(attacks, 11), (blocks, 7), (shots, 7)].map(|(acts, wanted)| {
            (!acts.is_empty()).then(|| self.strip(&pick(acts, taste).clip, wanted, 0.0))
        });
        let wanted = if kind == Kind::Soldier { 9 } else { 3 };
        [
            attack,
            block,
            shot,
            (!deaths.is_empty()).then(|| self.strip(&pick(deaths, taste).clip, wanted, 0.0)),
        ]
    }
}

impl Bank {
    /// The settings of a group that a bank depends on.
    pub fn settings() -> impl Iterator<Item = &'static str> {
        SETTINGS.into_iter().chain(["name", "team", "radius"])
    }

    /// A scene of only what a bank depends on.
    pub fn essence(scene: &Scene) -> Result<Scene, SceneError> {
        let mut essence = Scene::default();
        essence.shot.set("seed", scene.shot.seed() as f64)?;
        essence.assets.characters.clone_from(&scene.assets.characters);
        let groups = scene.groups.iter().map(|group| (&**group, Self::settings().collect()));
        for (section, names) in groups.chain(scene.modes.iter().map(|mode| (&**mode, vec!["name", "clip"]))) {
            let mut kept = Section::new(section.table());
            for name in names {
                section.given(name).map_or(Ok(()), |value| kept.set(name, value.clone()))?;
            }
            essence.add(kept);
        }
        essence.groups.iter_mut().try_for_each(|group| group.set("count", BODIES as f64))?;
        Ok(essence)
    }

    /// Fills at most `capacity` slots. `teams` gives each group's linear colour, if it has one.
    pub fn new(
        scene: &Scene,
        capacity: usize,
        teams: impl Fn(&Cast) -> Vec<Option<[f32; 3]>>,
    ) -> Result<Self, SceneError> {
        let scene = Self::essence(scene)?;
        scene.check()?;
        let cast = Cast::new(&scene);
        let (wardrobe, teams) = (Wardrobe::new(&scene, &cast, BODIES)?, teams(&cast));
        // Groups that look alike share the figures of the first of them.
        let (mut styles, mut leaders) = (BTreeMap::new(), Vec::new());
        for (index, group) in scene.groups.iter().enumerate() {
            let style =
                format!("{:?}", (SETTINGS.map(|name| group.value(name)), group.radius(), teams[index]));
            leaders.push(*styles.entry(style).or_insert(index));
        }
        let sample = |group: usize, which: usize, first: usize, share: f32| {
            let (kind, variant) = (cast.groups[group].kind, wardrobe.worn[group * BODIES + which] as usize);
            let (repertoire, taste) =
                (&wardrobe.variants[variant].body.repertoire, Key::new(0).at((group + which) as u64).bits());
            let mut sampler = Sampler { clips: Vec::new(), poses: Vec::new(), first, share };
            let manners = sampler.manners(repertoire, kind, cast.modes.len(), taste);
            let (acts, look) =
                (sampler.acts(repertoire, kind, taste), wardrobe.companies[group].look(which, teams[group]));
            (Figure { variant, look, kind, manners, acts }, sampler.poses)
        };
        let distinct: Vec<usize> = (0..leaders.len()).filter(|&group| leaders[group] == group).collect();
        let wanted: usize = distinct.iter().map(|&group| sample(group, 0, 0, 1.0).1.len()).sum();
        // Each clip keeps at least one pose, so a tight bank leaves some room for that.
        let share = if wanted > capacity { 0.9 * capacity as f32 / wanted as f32 } else { 1.0 };

        let (mut figures, mut slots, mut choices) = (Vec::new(), Vec::new(), vec![Vec::new(); leaders.len()]);
        for (which, &group) in (0..BODIES).flat_map(|which| distinct.iter().map(move |group| (which, group)))
        {
            let (figure, poses) = sample(group, which, slots.len(), share);
            let is_twin = |&other: &usize| {
                let other: &Figure = &figures[other];
                (other.variant, other.look) == (figure.variant, figure.look)
            };
            if slots.len() + poses.len() <= capacity && !choices[group].iter().any(is_twin) {
                slots.extend(poses.into_iter().map(|pose| (figures.len(), pose)));
                choices[group].push(figures.len());
                figures.push(figure);
            }
        }
        let groups =
            leaders.iter().map(|&leader| (cast.groups[leader].kind, choices[leader].clone())).collect();
        Ok(Self { wardrobe, figures, groups, slots })
    }

    /// Every slot that is filled.
    pub fn stills(&self) -> impl Iterator<Item = Still<'_>> {
        self.slots.iter().map(|(figure, joints)| {
            let Figure { variant, look, .. } = &self.figures[*figure];
            Still { variant: &self.wardrobe.variants[*variant], look: look.as_ref(), joints }
        })
    }

    /// The slot of each agent, by id, at so many seconds from the start. A group that the bank had no room for takes any
    /// figure of its kind.
    pub fn pick(&self, cast: &Cast, agents: &[Agent], seconds: f64, step_rate: f64) -> Vec<usize> {
        let mut slots = Vec::with_capacity(agents.len());
        for (index, troupe) in cast.groups.iter().enumerate() {
            let own = self.groups.get(index).filter(|own| own.0 == troupe.kind && !own.1.is_empty());
            let any = || {
                (0..self.figures.len()).filter(|&figure| self.figures[figure].kind == troupe.kind).collect()
            };
            let (choices, draws): (Vec<usize>, _) =
                (own.map_or_else(any, |own| own.1.clone()), Key::new(0).named(&troupe.name));
            slots.extend(troupe.ids.clone().zip(0u32..).map(|(id, index)| {
                let (key, agent) = (draws.at(index), &agents[id]);
                let Some(&figure) = choices.get(key.below(choices.len().max(1))) else { return 0 };
                let age = (seconds - f64::from(agent.since) / step_rate).max(0.0) as f32;
                self.slot(&self.figures[figure], agent, id, f64::from(key.at(1u32).unit()), seconds, age)
            }));
        }
        slots
    }

    /// `start` puts it out of step with the others, and `age` is its seconds in its mode.
    fn slot(&self, figure: &Figure, agent: &Agent, id: usize, start: f64, seconds: f64, age: f32) -> usize {
        let is_gloating = agent.mode == Mode::VICTORY && agent.target >= 0;
        let shown = usize::from(if is_gloating { Mode::APPROACH } else { agent.mode }.0);
        let [stand, walk, run] = *figure.manners.get(shown).unwrap_or(&figure.manners[0]);
        let by_time =
            |strip: Strip| strip.looped(start + seconds * (0.9 + 0.2 * start) / f64::from(strip.duration));
        let speed = agent.velocity.length();
        if !figure.kind.walks() {
            let glides = figure.kind == Kind::Bird && agent.velocity.y < -0.12 * speed;
            return by_time(if glides || speed < STANDING { stand } else { walk });
        }
        match (agent.mode, figure.acts) {
            (Mode::DYING, [.., Some(death)]) => return death.once(age),
            (Mode::DEAD, [.., Some(death)]) => return death.once(f32::MAX),
            (Mode::SHOOT, [_, _, Some(shot), _]) if speed < STANDING => return shot.once(age % RELOAD),
            (Mode::DUEL, [Some(attack), block, ..]) if speed < SHUFFLING => {
                let beats = age / motions::EXCHANGE;
                let strikes = (beats as usize).is_multiple_of(2) == ((id as i32) < agent.target);
                let act = if strikes { Some(attack) } else { block };
                return act.map_or_else(|| by_time(stand), |act| act.once(beats.fract() * act.duration));
            }
            _ if speed < STANDING => return by_time(stand),
            _ => {}
        }
        let pace = self.wardrobe.variants[figure.variant].body.repertoire.pace(glam::Vec3::Z * speed, speed);
        let gait = if pace.running > 0.5 { run } else { walk };
        if gait.stride <= 0.0 {
            return by_time(gait);
        }
        // A whole number of strides in the distance at which the count wraps round.
        let strides = (65536.0 * Agent::WALKED_UNIT / gait.stride + 0.5) as u32;
        gait.looped(start + f64::from(agent.walked) * f64::from(strides) / 65536.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_looks_fits_and_every_agent_has_a_slot_of_its_kind() {
        let army = |team: usize| {
            format!("[[group]]\nkind = 'soldier'\ncount = 3\nteam = 't{team}'\ndiversity = 0\n")
        };
        for (teams, capacity) in [(1, 256), (5, 256), (9, 40)] {
            let text = "[[group]]\nkind = 'bird'\ncount = 3\n".to_owned()
                + &(0..teams).map(army).collect::<String>();
            let scene = Scene::from_toml(&text).unwrap();
            let colours =
                |cast: &Cast| cast.groups.iter().map(|group| Some([group.team as f32 / 10.0; 3])).collect();
            let (bank, cast) = (Bank::new(&scene, capacity, colours).unwrap(), Cast::new(&scene));
            assert!((capacity / 2..=capacity).contains(&bank.stills().count()), "{teams}");
            let agents = vec![Agent { velocity: glam::Vec3::Z, ..Agent::default() }; cast.agents()];
            for (id, slot) in bank.pick(&cast, &agents, 1.0, 24.0).into_iter().enumerate() {
                assert_eq!(bank.figures[bank.slots[slot].0].kind, cast.groups[cast.group_of(id)].kind);
            }
        }
    }
}
