//! The settings that a job tries, and the scene of each take.

use std::path::Path;
use std::str::FromStr;

use crowdsim_formats::{Error, load_assets};
use crowdsim_sim::scene::{Group, Section, Setting, Shot, Type, Value, World, suggest};
use crowdsim_sim::{Scene, SceneError};

use crate::command::{Failure, Outcome};

/// The most takes in a job: more than can be told apart on a contact sheet.
pub const MAX_TAKES: usize = 256;

/// Seeds and ranges of them.
#[derive(Clone)]
pub struct Seeds(Vec<u32>);

impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut seeds = Vec::new();
        for part in text.split(',') {
            let (first, last) = part.split_once(':').unwrap_or((part, part));
            let range =
                first.trim().parse::<u32>().ok().zip(last.trim().parse().ok()).filter(|(a, b)| a <= b);
            let (first, last) = range.ok_or("give whole numbers and rising ranges, like 1:8 or 3,7,20:22")?;
            seeds.extend((first..=last).take(MAX_TAKES + 1));
            if seeds.len() > MAX_TAKES {
                return Err(format!("a job has at most {MAX_TAKES} takes"));
            }
        }
        Ok(Self(seeds))
    }
}

impl Seeds {
    pub fn sweep(&self) -> Sweep {
        let values = self.0.iter().map(|&seed| f64::from(seed).into()).collect();
        Sweep { key: "seed".into(), owner: Owner::Shot, setting: "seed", values }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Shot,
    World,
    Group(usize),
}

/// One setting, and the values that it is tried at.
pub struct Sweep {
    key: String,
    owner: Owner,
    setting: &'static str,
    values: Vec<Value>,
}

impl Sweep {
    /// Reads `GROUP.SETTING=A,B`. In place of a group there may be `world`, or nothing for the top level.
    pub fn parse(text: &str, scene: &Scene) -> Outcome<Self> {
        let wrong = |cure: &str| Failure::Usage(format!("--set {text:?}: {cure}"));
        let mut keys: Vec<(String, Owner, &Setting)> = Vec::new();
        let groups =
            (0..scene.groups.len()).map(|i| (scene.group_name(i) + ".", Owner::Group(i), Group::TABLE));
        let others =
            [("world.".into(), Owner::World, World::TABLE), (String::new(), Owner::Shot, Shot::TABLE)];
        for (prefix, owner, table) in groups.chain(others) {
            // Every take is exported in the same chunks.
            let settings = table
                .settings
                .iter()
                .filter(|it| owner != Owner::Shot || !["version", "frames"].contains(&it.name));
            keys.extend(settings.map(|setting| (format!("{prefix}{}", setting.name), owner, setting)));
        }
        let found = keys
            .iter()
            .find_map(|key| Some((key, text.strip_prefix(&key.0)?.trim_start().strip_prefix('=')?)));
        let Some(((key, owner, setting), list)) = found else {
            let (key, _) = text.split_once('=').ok_or_else(|| wrong("write it like red.speed=1.2,1.5"))?;
            return Err(wrong(&format!(
                "no such setting can be swept; {}",
                suggest(key, keys.iter().map(|key| key.0.as_str()))
            )));
        };
        let values: Vec<_> = items(list).into_iter().map(|item| value(item, setting.value_type)).collect();
        values.iter().try_for_each(|value| setting.check(value)).map_err(|fault| wrong(&fault))?;
        Ok(Self { key: key.clone(), owner: *owner, setting: setting.name, values })
    }

    fn apply(&self, scene: &mut Scene, value: &Value) -> Result<(), SceneError> {
        let section: &mut Section = match self.owner {
            Owner::Shot => &mut scene.shot,
            Owner::World => &mut scene.world,
            Owner::Group(index) => &mut scene.groups[index],
        };
        section.set(self.setting, value.clone())
    }
}

/// Parts a list at the commas that are outside brackets and quotes.
fn items(list: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let parts = list.split(|letter| {
        is_quoted ^= letter == '"';
        depth += i32::from(letter == '[' && !is_quoted) - i32::from(letter == ']' && !is_quoted);
        letter == ',' && depth == 0 && !is_quoted
    });
    parts.map(str::trim).collect()
}

/// What cannot be read as its type is left as text, for the setting's own check to refuse.
fn value(text: &str, value_type: Type) -> Value {
    let list = |item_type| {
        let inner = text.strip_prefix('[')?.strip_suffix(']')?;
        let items = items(inner).into_iter().filter(|_| !inner.trim().is_empty());
        Some(Value::List(items.map(|item| value(item, item_type)).collect()))
    };
    let read = match value_type {
        Type::Bool => text.parse().ok().map(Value::Bool),
        Type::Integer | Type::Number => text.parse().ok().map(Value::Number),
        Type::Span | Type::Pair | Type::Vector => list(Type::Number),
        Type::List(item_type) => list(*item_type),
        _ => None,
    };
    read.unwrap_or_else(|| text.trim_matches('"').into())
}

/// A checked scene for each combination of values, with those values in words. The last sweep changes fastest.
pub fn takes(scene: &Scene, path: &Path, sweeps: &[Sweep]) -> Outcome<Vec<(Scene, String)>> {
    let mut takes = vec![(scene.clone(), Vec::new())];
    for (index, sweep) in sweeps.iter().enumerate() {
        if sweeps[..index].iter().any(|earlier| earlier.key == sweep.key) {
            return Err(Failure::Usage(format!(
                "{} is swept twice; give all its values in one list",
                sweep.key
            )));
        }
        if takes.len() * sweep.values.len() > MAX_TAKES {
            return Err(Failure::Usage(format!("a job has at most {MAX_TAKES} takes; try fewer values")));
        }
        let earlier = std::mem::take(&mut takes);
        for (take, value) in
            earlier.iter().flat_map(|take| sweep.values.iter().map(move |value| (take, value)))
        {
            let (mut scene, mut changes) = take.clone();
            sweep.apply(&mut scene, value).map_err(|error| Error::in_scene(path, error))?;
            changes.push(format!("{} = {value}", sweep.key));
            takes.push((scene, changes));
        }
    }
    let checked = |(mut take, changes): (Scene, Vec<String>)| {
        let changes = if changes.is_empty() { "the scene as it is".into() } else { changes.join(", ") };
        let names = |scene: &Scene| scene.files().into_iter().map(|file| file.name).collect::<Vec<_>>();
        let loaded = if names(&take) == names(scene) { Ok(()) } else { load_assets(&mut take, path) };
        let checked = loaded.and_then(|()| take.check().map_err(|error| Error::in_scene(path, error)));
        checked.map_err(|error| Failure::Failed(format!("with {changes}: {error}")))?;
        take.assets = Default::default();
        Ok((take, changes))
    };
    takes.into_iter().map(checked).collect()
}
