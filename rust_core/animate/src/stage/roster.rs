//! The agents whose performance has memory, and their states on one tick.

use std::sync::Arc;

use crowdsim_character::capture::LEG;
use crowdsim_scene::Seed;
use crowdsim_simd::Workers;
use glam::Vec2;

use super::animal::Animal;
use super::fallen::Fallen;
use super::falls::{Falls, StoredFall};
use super::foot::Footing;
use super::path::Path;
use super::person::{Person, PersonTick};
use crate::ground::Ground;
use crate::look::Body;
use crate::sample::{FrameSample, prefetch_roots};

/// Agents in one job.
const CHUNK: usize = 256;
/// Raise this when a state's layout or meaning changes. Stored checkpoints of another version are not used.
const VERSION: u32 = 1;
/// About how many bytes a tick takes for each agent that can fall. Few fall at once, and ticks share those at rest.
const FALL_BYTES: usize = 64;

struct Actor {
    id: usize,
    body: Arc<Body>,
    seed: Seed,
    /// A hash of its motion, size and seed. A stored state is of no use with another.
    signature: u32,
}

pub struct Roster {
    people: Vec<Actor>,
    animals: Vec<Actor>,
    /// By id: its index in its list. Empty if both lists are.
    indices: Vec<u32>,
    /// None if nobody can fall.
    pub falls: Option<Falls>,
    /// Every agent's, by id.
    pub seeds: Vec<Seed>,
    pub ground: Ground,
    pub wrap: Option<Vec2>,
}

/// By job: each actor's signature and state, once it has begun.
type Chunks<S> = Vec<Vec<Option<(u32, S)>>>;

/// Every actor's state on one tick. By default none has begun.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct States {
    people: Chunks<Person>,
    animals: Chunks<Animal>,
    #[serde(skip)]
    pub fallen: Fallen,
}

fn state<S>(chunks: &Chunks<S>, index: usize) -> Option<&(u32, S)> {
    chunks.get(index / CHUNK)?.get(index % CHUNK)?.as_ref()
}

impl Roster {
    /// `agents` gives each agent's body and seed, by id.
    pub fn new<'a>(
        agents: impl Iterator<Item = (&'a Arc<Body>, Seed)>,
        ground: Ground,
        wrap: Option<Vec2>,
    ) -> Self {
        let (people, animals, indices, seeds) = Default::default();
        let mut roster = Self { people, animals, indices, seeds, falls: None, ground, wrap };
        for (id, (body, seed)) in agents.enumerate() {
            roster.seeds.push(seed);
            let (list, motion) = match (&body.matching, &body.quadruped) {
                (Some(matching), _) => (&mut roster.people, matching.database.fingerprint.bits()),
                (_, Some(quadruped)) => (&mut roster.animals, quadruped.gaits.len() as u64),
                _ => continue,
            };
            roster.indices.resize(id, 0);
            roster.indices.push(list.len() as u32);
            let signature = seed.at(motion).at(body.size.to_bits()).bits() as u32;
            list.push(Actor { id, body: body.clone(), seed, signature });
        }
        roster
    }

    pub fn is_empty(&self) -> bool {
        self.indices.is_empty() && self.falls.is_none()
    }

    /// The bytes that the states of one tick take.
    pub fn bytes_a_tick(&self) -> usize {
        self.people.len() * size_of::<Option<(u32, Person)>>()
            + self.animals.len() * size_of::<Option<(u32, Animal)>>()
            + self.falls.as_ref().map_or(0, |falls| FALL_BYTES * falls.count())
    }

    /// The state of an agent whose motion is matched.
    pub fn person<'a>(&self, states: &'a States, id: usize) -> Option<&'a Person> {
        state(&states.people, *self.indices.get(id)? as usize).map(|it| &it.1)
    }

    /// The state of a four-legged agent.
    pub fn animal<'a>(&self, states: &'a States, id: usize) -> Option<&'a Animal> {
        state(&states.animals, *self.indices.get(id)? as usize).map(|it| &it.1)
    }

    /// The states on a tick, but for the falls, from those on the tick before. `samples` start from that one too.
    /// `is_left_out` is by id, and may be short. An agent that is left out has no state.
    pub fn step(
        &self,
        before: &States,
        samples: &[Arc<FrameSample>],
        (tick, interval): (i64, f32),
        is_left_out: &[bool],
        workers: &Workers,
    ) -> States {
        let path = |&Actor { id, .. }: &Actor| {
            (is_left_out.get(id) != Some(&true)).then(|| {
                prefetch_roots(samples, id);
                Path { samples, interval, tick, id, wrap: self.wrap }
            })
        };
        let people = step_each(&self.people, &before.people, workers, |actor, before| {
            let (path, matching, (biped, legs)) =
                (path(actor)?, actor.body.matching.as_ref()?, actor.body.legs.as_ref()?);
            let (size, sole) = (biped.leg / LEG, &legs.soles[0]);
            let footing =
                Footing { path: &path, ground: &self.ground, size, length: sole.ball.z - sole.heel.z };
            let tick = PersonTick {
                database: &matching.database,
                footing,
                ball: sole.ball.z,
                seed: actor.seed,
                level: workers.level(),
            };
            match before {
                Some(person) if !path.has_jumped(size) => Some(person.next(&tick)),
                _ => path.has_begun().then(|| Person::start(&tick)),
            }
        });
        let animals = step_each(&self.animals, &before.animals, workers, |actor, before| {
            let (path, body) = (path(actor)?, actor.body.quadruped.as_ref()?);
            let size = body.height / LEG;
            let footing = Footing { path: &path, ground: &self.ground, size, length: 0.05 * size };
            match before {
                Some(animal) if !path.has_jumped(size) => Some(animal.next(body, &footing)),
                _ => path.has_begun().then(|| Animal::start(body, &footing, actor.seed)),
            }
        });
        States { people, animals, fallen: Fallen::default() }
    }

    /// Stored states, unless they are of another version or are damaged. An actor that has changed starts again.
    /// `sample` is of their tick.
    pub fn restore(&self, bytes: &[u8], sample: Option<&FrameSample>) -> Option<States> {
        let (VERSION, bytes) = postcard::take_from_bytes(bytes).ok()? else { return None };
        let (mut states, bytes): (States, _) = postcard::take_from_bytes(bytes).ok()?;
        if let Some((falls, sample)) = self.falls.as_ref().zip(sample) {
            // A checkpoint of a scene in which nobody could fall has no list of falls.
            let none = || sample.modes.iter().all(|it| !it.mode.is_prone()).then(Vec::new);
            let stored = postcard::from_bytes::<Vec<StoredFall>>(bytes).ok().or_else(none)?;
            states.fallen = falls.restore(stored, sample);
        }
        keep_fitting(&mut states.people, &self.people, Person::magnitude);
        keep_fitting(&mut states.animals, &self.animals, Animal::magnitude);
        Some(states)
    }
}

impl States {
    /// The bytes that [`Roster::restore`] reads. `sample` is of their tick, and is given if anybody can fall.
    pub fn save(&self, sample: Option<&FrameSample>) -> Vec<u8> {
        let bytes = postcard::to_extend(&(VERSION, self), Vec::new());
        match sample {
            Some(sample) => {
                bytes.and_then(|bytes| postcard::to_extend(&Falls::store(&self.fallen, sample), bytes))
            }
            None => bytes,
        }
        .unwrap_or_default()
    }
}

fn step_each<S: Copy + Send + Sync>(
    actors: &[Actor],
    before: &Chunks<S>,
    workers: &Workers,
    step: impl Fn(&Actor, Option<S>) -> Option<S> + Sync,
) -> Chunks<S> {
    workers.map(actors.chunks(CHUNK).enumerate(), |(job, actors)| {
        let next = |(index, actor): (usize, &Actor)| {
            Some((actor.signature, step(actor, state(before, index).map(|it| it.1))?))
        };
        (job * CHUNK..).zip(actors).map(next).collect()
    })
}

fn keep_fitting<S>(chunks: &mut Chunks<S>, actors: &[Actor], magnitude: fn(&S) -> f32) {
    for (job, chunk) in chunks.iter_mut().enumerate() {
        for (index, state) in (job * CHUNK..).zip(chunk) {
            let fits = |it: &(u32, S)| {
                actors.get(index).is_some_and(|actor| actor.signature == it.0) && magnitude(&it.1) < 1e8
            };
            state.take_if(|it| !fits(it));
        }
    }
}
