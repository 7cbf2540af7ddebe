//! The `crowdSim` command. Its changes are MEL commands in one modifier, which the shim undoes if any fails.

mod files;
mod mel;
mod rig;

use crowdsim_sim::limits::MAX_AGENTS;
use crowdsim_sim::{Kind, Scene};

use crate::ffi::{Answer, Flag, Given, Maya, Request, Takes};
use crate::{Result, solver};
use mel::{Mel, plug};

const DEFAULT_AGENTS: usize = 500;

/// Short name, long name, what it takes, and its line of help.
const FLAGS: [(&str, &str, Takes, &str); 8] = [
    (
        "a",
        "agents",
        Takes::Integer,
        "N     how many agents, shared among the groups in proportion (queryable)",
    ),
    ("m", "mode", Takes::Text, "NAME    replaces the groups: flock, battle, walk or school (queryable)"),
    ("s", "seed", Takes::Integer, "N       picks another of the possible crowds (queryable)"),
    (
        "at",
        "attach",
        Takes::Texts,
        "NODE  drives a transform with the lowest free id; repeatable (queryable)",
    ),
    ("sc", "scene", Takes::Text, "FILE   replaces all settings and groups with a scene file's"),
    ("ss", "saveScene", Takes::Text, "FILE   writes a .toml scene for the crowdsim command"),
    ("wc", "writeCache", Takes::Text, "FILE  writes a .crowd cache from startTime to endTime"),
    ("h", "help", Takes::Nothing, "        gives this text"),
];

pub fn flags() -> Vec<Flag> {
    FLAGS
        .map(|(short, long, takes, _)| Flag {
            short_name: format!("-{short}"),
            long_name: format!("-{long}"),
            takes,
        })
        .into()
}

fn help() -> String {
    let lines: String =
        FLAGS.iter().map(|(short, long, _, help)| format!("  -{short:<3}-{long} {help}\n")).collect();
    format!(
        "crowdSim [FLAGS]                 makes a crowd, and returns its solver\n\
         crowdSim -edit FLAGS [SOLVER]    changes one\n\
         crowdSim -query FLAG [SOLVER]    asks about one\n{lines}"
    )
}

impl Answer {
    fn text(text: impl Into<String>) -> Self {
        Self { form: Takes::Text, integer: 0, texts: vec![text.into()] }
    }

    /// MEL's integers have 32 bits, so a larger number is given as text.
    fn whole(number: u64) -> Self {
        let integer = |integer| Self { form: Takes::Integer, integer, texts: Vec::new() };
        i32::try_from(number).map_or_else(|_| Self::text(number.to_string()), integer)
    }
}

impl Request {
    fn all(&self, name: &'static str) -> impl Iterator<Item = &Given> {
        self.flags.iter().filter(move |flag| flag.long_name.strip_prefix('-') == Some(name))
    }

    fn text(&self, name: &'static str) -> Option<&str> {
        self.all(name).next().map(|flag| flag.text.as_str())
    }

    fn count(&self, name: &'static str, least: usize, most: usize) -> Result<Option<usize>> {
        let checked = |flag: &Given| {
            let count = usize::try_from(flag.integer).ok().filter(|count| (least..=most).contains(count));
            count.ok_or(format!("-{name} cannot be {}: give a number from {least} to {most}", flag.integer))
        };
        self.all(name).next().map(checked).transpose()
    }
}

pub fn run(request: &Request, maya: &Maya) -> Result<Answer> {
    if request.text("help").is_some() {
        return Ok(Answer::text(help()));
    }
    let mel = Mel::new(maya)?;
    match (request.query, request.edit, request.objects.first()) {
        (true, true, _) => Err("give -query or -edit, not both".into()),
        (true, _, name) => query(&mel, request, &find_solver(&mel, name)?),
        (_, true, name) => change(&mel, request, Some(find_solver(&mel, name)?)),
        (_, _, Some(name)) => Err(format!("to change {name:?}, give -edit; a new crowd takes no name")),
        (_, _, None) => change(&mel, request, None),
    }
}

/// The solver named, or else the one selected, or else the only one.
fn find_solver(mel: &Mel, name: Option<&String>) -> Result<String> {
    let list = |flag| mel.texts(&format!("ls {flag} -type {}", solver::TYPE));
    let found = match name {
        Some(name) => mel.matching(solver::TYPE, name)?,
        None => list("-selection")
            .and_then(|selected| if selected.is_empty() { list("") } else { Ok(selected) })?,
    };
    match (&found[..], name) {
        ([solver], _) => Ok(solver.clone()),
        ([], Some(name)) => {
            Err(format!("{name:?} is not a {}: give the name that crowdSim returned", solver::TYPE))
        }
        ([], None) => Err("the scene has no crowd: make one with crowdSim -agents 500".into()),
        _ => Err(format!("name one of {}", found.join(", "))),
    }
}

fn query(mel: &Mel, request: &Request, solver: &str) -> Result<Answer> {
    let shot = mel.shot(solver)?;
    let asked: Vec<&str> = request.flags.iter().map(|flag| flag.long_name.as_str()).collect();
    match asked[..] {
        ["-agents"] => Ok(Answer::whole(shot.scene()?.agents() as u64)),
        ["-seed"] => Ok(Answer::whole(shot.scene()?.shot.seed())),
        ["-mode"] => {
            let groups = &shot.scene()?.groups;
            let modes = [(Kind::Soldier, "battle"), (Kind::Walker, "walk"), (Kind::Fish, "school")];
            let mode = modes.into_iter().find(|mode| groups.iter().any(|group| group.kind() == mode.0));
            Ok(Answer::text(mode.map_or("flock", |mode| mode.1)))
        }
        ["-attach"] => {
            let texts = mel.connected(solver, "outTranslate")?.into_iter().map(|(_, node)| node).collect();
            Ok(Answer { form: Takes::Texts, integer: 0, texts })
        }
        _ => Err("-query takes one of -agents, -mode, -seed or -attach".into()),
    }
}

/// The scene whose groups the request asks for, if it asks for new ones.
fn wanted_scene(
    mel: &Mel,
    request: &Request,
    solver: Option<&str>,
    agents: Option<usize>,
) -> Result<Option<Scene>> {
    let mode = match (request.text("scene"), request.text("mode"), solver) {
        (Some(_), Some(_), _) => return Err("give -scene or -mode, not both".into()),
        (Some(path), ..) => return files::read_scene(path).map(Some),
        (_, None, Some(_)) => return Ok(None),
        (_, mode, _) => mode.unwrap_or("flock"),
    };
    let present = solver.map(|solver| mel.shot(solver)).transpose()?;
    let present = present.and_then(|shot| shot.scene().map(Scene::agents).ok()).filter(|&count| count > 0);
    let agents = agents.or(present).unwrap_or(DEFAULT_AGENTS).min(MAX_AGENTS);
    Scene::preset(mode, agents).map(Some).map_err(|error| error.message)
}

/// Creates a crowd, or edits `existing`.
fn change(mel: &Mel, request: &Request, existing: Option<String>) -> Result<Answer> {
    let agents = request.count("agents", 1, MAX_AGENTS)?;
    let seed = request.count("seed", 0, i32::MAX as usize)?;
    let scene = wanted_scene(mel, request, existing.as_deref(), agents)?;
    let (solver, top) = match &existing {
        Some(solver) => (solver.clone(), None),
        None => rig::new_solver(mel).map(|(solver, top)| (solver, Some(top)))?,
    };
    if let Some(scene) = &scene {
        let get = |attribute| format!("getAttr {}", plug(&solver, attribute));
        let space = solver::space(mel.holds(&get("upAxis"))?, mel.number(&get("sceneScale"))?);
        if request.text("scene").is_some() {
            files::set_shot(mel, &solver, scene, space)?;
        } else if existing.is_none() {
            rig::set_section(mel, &solver, &scene.shot, space, true)?;
        }
        rig::replace_groups(mel, &solver, scene, space, top)?;
    }
    if let Some(seed) = seed {
        mel.set(&solver, "seed", &[seed as f64])?;
    }
    if let Some(agents) = agents {
        set_agents(mel, &solver, agents)?;
    }

    let shot = mel.shot(&solver)?;
    let attached: Vec<&str> = request.all("attach").map(|flag| flag.text.as_str()).collect();
    rig::attach(mel, &solver, &attached, shot.live()?.cast.agents())?;
    if existing.is_none() && !mel.holds("about -batch")? {
        rig::frame_camera(mel, &shot)?;
    }
    // Files come last, since undo cannot take them back.
    files::write(mel, &solver, &shot, request.text("saveScene"), request.text("writeCache"))?;
    Ok(Answer::text(solver))
}

fn set_agents(mel: &Mel, solver: &str, agents: usize) -> Result<()> {
    let mut scene = mel.shot(solver)?.scene()?.clone();
    if scene.agents() == agents {
        return Ok(());
    }
    scene.set_agents(agents).map_err(|error| error.message)?;
    let nodes = mel.connected(solver, "inGroups")?;
    nodes
        .iter()
        .zip(&scene.groups)
        .try_for_each(|((_, node), group)| mel.set(node, "count", &[scene.count(group) as f64]))
}
