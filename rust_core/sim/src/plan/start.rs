//! From a scene to its plan and its first state.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

use super::{Body, NO_GOAL, Plan, Profile};
use crate::battle::{Battle, Rules, Script};
use crate::cast::group_key;
use crate::event::Log;
use crate::limits::MAX_SPREAD;
use crate::math::{flat, heading, level, right_of, yaw_of};
use crate::modes::ModeRule;
use crate::scene::{Group, Point};
use crate::state::{NOBODY, Poses, State};
use crate::step::{Journey, WALL_FORESIGHT};
use crate::world::World;
use crate::{Cast, Clock, Kind, Mode, Scene, SceneError, placement};

impl Plan {
    /// Checks a scene and places its agents.
    pub fn new(scene: &Scene, log: &mut Log) -> Result<(Plan, State), SceneError> {
        scene.check()?;
        let (cast, clock) = (Cast::new(scene), Clock::new(scene));
        let middles: Vec<DVec3> = scene.groups.iter().map(|group| middle_of(scene, group)).collect();
        let bodies = bodies(scene, &cast, &clock);
        let walking = || bodies.iter().filter(|body| cast.groups[usize::from(body.group)].kind.walks());
        let fastest = walking().map(|body| body.max_speed).fold(0.0, f32::max);
        let widest = walking().map(|body| body.radius).fold(0.0, f32::max);
        // Lists of neighbours go stale as agents move, so fast crowds and long steps search more often.
        let search_every =
            [4, 2].into_iter().find(|&n| n as f32 * clock.dt() * fastest.max(4.0) <= 0.9).unwrap_or(1);
        let wall_reach = widest + fastest * (search_every as f32 * clock.dt() + WALL_FORESIGHT);
        let world = World::new(scene, middle(middles.iter().copied()), wall_reach);

        let profile = |(index, group): (usize, &Group)| {
            let own_goals = scene.rows(group).is_some_and(|rows| rows.iter().any(|row| row.goal.is_some()));
            Profile::new(group, index, &cast, &world, middles[index], group.goal().is_none() && !own_goals)
        };
        let profiles: Vec<Profile> = scene.groups.iter().enumerate().map(profile).collect();
        let modes: Vec<ModeRule> =
            scene.modes.iter().map(|mode| ModeRule::new(mode, &cast, &clock, &profiles)).collect();
        let herds = |w: &super::Weights| w.separation + w.cohesion + w.alignment > 0.0;
        let herds_on_ground = profiles.iter().enumerate().any(|(group, profile)| {
            profile.kind.walks()
                && (herds(&profile.weights) || modes.iter().any(|mode| herds(&mode.weights[group])))
        });
        let rules = Rules::new(scene, &cast);
        let script = Script::new(scene, &cast, &clock, &rules.foes, log);
        let mut plan = Plan {
            cast,
            clock,
            dt: clock.dt(),
            world,
            profiles,
            bodies,
            goals: Vec::new(),
            discs: Vec::new(),
            berths: Vec::new(),
            search_every,
            herds_on_ground,
            rules,
            modes,
            cues: Vec::new(),
            script,
        };
        plan.share_goals(scene);
        plan.cues = crate::storyboard::cues(scene, &plan, log);

        let mut poses = Poses::default();
        let place = |index| plan.place_group(scene, index, &middles, &mut poses);
        let facings: Vec<f32> = (0..scene.groups.len()).map(place).collect::<Result<_, _>>()?;
        plan.share_berths(&poses);
        let journey = |(profile, middle): (&Profile, &DVec3)| {
            std::iter::repeat_n(Journey::new(profile, plan.world.local(*middle)), profile.ids.len())
        };
        let journeys = plan.profiles.iter().zip(&middles).flat_map(journey).collect();
        let battle = Battle::new(&plan, &mut poses, &facings);
        let ordered = vec![false; plan.bodies.len()];
        let sight = vec![f32::MAX; plan.bodies.len()];
        Ok((plan, State { step: 0, poses, sight, journeys, ordered, battle }))
    }

    /// Gives each agent its goal: its own, its group's, or the end of its path.
    fn share_goals(&mut self, scene: &Scene) {
        let mut known = HashMap::new();
        for (group, profile) in scene.groups.iter().zip(&self.profiles) {
            let mut index_of = |goal: DVec3| {
                let goal = self.world.local(goal);
                *known.entry((goal.to_array().map(f32::to_bits), profile.kind.walks())).or_insert_with(|| {
                    self.goals.push(goal);
                    self.goals.len() as u32 - 1
                })
            };
            let path_end = group.path().last().copied().filter(|_| !group.path_loop());
            let shared = group.goal().or(path_end).map_or(NO_GOAL, &mut index_of);
            let rows = scene.rows(group).unwrap_or_default();
            for (index, body) in self.bodies[profile.ids.clone()].iter_mut().enumerate() {
                body.goal = rows.get(index).and_then(|row| row.goal).map_or(shared, &mut index_of);
            }
        }
    }

    /// Adds a group's agents to `poses`, and returns the yaw that the group faces.
    fn place_group(
        &self,
        scene: &Scene,
        index: usize,
        middles: &[DVec3],
        poses: &mut Poses,
    ) -> Result<f32, SceneError> {
        let (group, profile) = (&scene.groups[index], &self.profiles[index]);
        let given_yaw = group.facing().map(f32::to_radians);
        let group_yaw = given_yaw.unwrap_or_else(|| self.natural_facing(group, index, middles));
        let (ahead, at, rows) = (heading(group_yaw), group.at(), scene.rows(group));
        let starts: Vec<DVec3> = match rows {
            Some(rows) => rows[..profile.ids.len()].iter().map(|row| row.position).collect(),
            None => {
                placement::place(group, profile.ids.len(), group_key(scene, &self.cast.groups[index].name))
                    .into_iter()
                    .map(|place| {
                        at + level(ahead * place.z - right_of(ahead) * place.x).with_y(place.y).as_dvec3()
                    })
                    .collect()
            }
        };
        let setting = if rows.is_some() { "points" } else { "at" };
        for (id, start) in profile.ids.clone().zip(starts) {
            let fault = |fault: String| {
                let agent = id - profile.ids.start;
                group.error(setting, format!("`{setting}` puts agent {agent} at {start:.1}, {fault}"))
            };
            let position = self.stand_at(start, profile.kind).map_err(fault)?;
            let own_way =
                self.goal(id).filter(|_| rows.is_some() && given_yaw.is_none() && profile.path.is_none());
            let own_way = own_way.map(|goal| flat(self.world.offset_to_goal(position, goal)));
            let yaw = own_way.filter(|way| *way != Vec2::ZERO).map_or(group_yaw, yaw_of);
            self.enter(id, position, yaw, poses);
        }
        Ok(group_yaw)
    }

    /// The local position of an agent that starts at a world point, or what is wrong with that point.
    fn stand_at(&self, start: DVec3, kind: Kind) -> Result<Vec3, String> {
        let position = self.world.wrapped(self.world.local(start));
        if f64::from(position.abs().max_element()) > MAX_SPREAD {
            return Err(format!(
                "over {MAX_SPREAD} m from the middle of the crowd: move it closer, or split the scene"
            ));
        }
        if !kind.walks() {
            return Ok(position);
        }
        self.world.stand(position).ok_or_else(|| {
            let corners = self.world.ground.iter().flat_map(|ground| ground.triangles().as_flattened());
            let (low, high) =
                corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), &p| (low.min(p), high.max(p)));
            let (low, high) = (self.world.global(low), self.world.global(high));
            format!(
                "off the ground, which spans x {:.1} to {:.1} and z {:.1} to {:.1}: move the group, or check \
                 `ground_scale` and `ground_up`",
                low.x, high.x, low.z, high.z
            )
        })
    }

    fn enter(&self, id: usize, position: Vec3, yaw: f32, poses: &mut Poses) {
        let (body, kind) = (&self.bodies[id], self.profile(id).kind);
        // Flyers start on the move, and not quite in line.
        let yaw = if kind.walks() || self.profile(id).ids.len() == 1 {
            yaw
        } else {
            yaw + 0.4 * body.key.named("yaw").signed()
        };
        let speed = if kind.walks() || body.start > 0 { 0.0 } else { body.speed };
        poses.position.push(position);
        poses.velocity.push(level(heading(yaw) * speed) + 0.0);
        poses.angles.push(Vec3::Y * yaw + 0.0);
        poses.mode.push(match kind {
            Kind::Bird => Mode::FLOCK,
            Kind::Fish => Mode::SCHOOL,
            _ if body.start == 0 && (body.goal != NO_GOAL || self.profile(id).blends) => Mode::WALK,
            _ => Mode::IDLE,
        });
        poses.since.push(0);
        poses.target.push(NOBODY);
        poses.present.push(true);
    }

    /// The yaw toward a group's path, its goal or its nearest enemy.
    fn natural_facing(&self, group: &Group, index: usize, middles: &[DVec3]) -> f32 {
        let here = self.world.local(middles[index]);
        let way_to = |point: DVec3| flat(self.world.offset_to_goal(here, self.world.local(point)));
        let enemies = (0..middles.len()).filter(|&other| self.rules.groups_fight(index, other));
        let enemy =
            enemies.map(|other| way_to(middles[other])).min_by(|a, b| a.length().total_cmp(&b.length()));
        let along_path = self.profiles[index]
            .path
            .as_ref()
            .map(|path| flat(path.tangent(path.nearest(here, 0.0, path.length()))));
        along_path
            .or(group.goal().map(way_to))
            .or(enemy)
            .filter(|way| way.length() > 1e-3)
            .map_or(0.0, yaw_of)
    }
}

/// The middle of the bounds of some points.
fn middle(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let (low, high) = points.fold((DVec3::MAX, DVec3::MIN), |(low, high), p| (low.min(p), high.max(p)));
    (low + high) / 2.0
}

fn middle_of(scene: &Scene, group: &Group) -> DVec3 {
    scene.rows(group).map_or(group.at(), |rows| middle(rows.iter().map(|row| row.position)))
}

fn bodies(scene: &Scene, cast: &Cast, clock: &Clock) -> Vec<Body> {
    let mut bodies = Vec::with_capacity(cast.agents());
    for (index, (group, troupe)) in scene.groups.iter().zip(&cast.groups).enumerate() {
        let (rows, root) = (scene.rows(group).unwrap_or_default(), group_key(scene, &troupe.name));
        let (usual, asked_spread, limit) = (group.speed(), group.speed_spread(), group.max_speed());
        let natural_spread = if group.given("speed").is_some() { 0.0 } else { 0.15 };
        let haste = if troupe.kind == Kind::Soldier { 2.5 } else { 1.5 };
        for (place, id) in troupe.ids.clone().enumerate() {
            let (row, key) = (rows.get(place).copied().unwrap_or(Point::default()), root.at(place as u64));
            let spread = asked_spread.unwrap_or(if row.speed.is_some() { 0.0 } else { natural_spread });
            let base = row.speed.map_or(usual, |speed| speed as f32);
            let speed = base * (1.0 + spread * key.named("speed").signed());
            let max_speed = limit.unwrap_or((haste * base).max(speed));
            let start = clock.steps_in(row.start.unwrap_or(0.0) as f32);
            let (radius, speed) = (cast.radii[id], speed.min(max_speed));
            bodies.push(Body { key, radius, speed, max_speed, goal: NO_GOAL, start, group: index as u16 });
        }
    }
    bodies
}
