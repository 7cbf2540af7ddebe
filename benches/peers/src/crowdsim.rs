//! crowdSim, driven as any shot drives it: an ordinary scene, and its whole step.

use std::sync::Arc;

use crowdsim_scene::{Point, Scene};
use crowdsim_sim::Simulation;
use crowdsim_simd::Workers;
use glam::Vec3;

use crate::crush::{Crush, RULES, Walker};
use crate::race::{Engine, Failure};

pub struct CrowdSim(Simulation);

/// A group of walkers for each radius, placed by rows of points.
pub fn crush_scene(crush: &Crush) -> Result<Scene, Failure> {
    let mut text = String::new();
    let mut points = Vec::new();
    for wall in &crush.walls {
        text += &format!("[[obstacle]]\nwall = {wall:?}\n");
    }
    for group in crush.walkers.chunk_by(|a, b| a.radius == b.radius) {
        let (file, radius) = (format!("{}.csv", points.len()), group[0].radius);
        text += &format!("[[group]]\nkind = 'walker'\npoints = '{file}'\nradius = {radius}\n");
        text += &format!("look_ahead = {}\n", RULES.horizon);
        // The peers change their velocity at once, so a person's gentle starts would not be the same task.
        text += "max_force = 6\nturn_rate = 240\n";
        text.extend(crush.time_gap.map(|gap| format!("time_gap = {gap}\n")));
        points.push((file, Arc::new(group.iter().map(row).collect())));
    }
    let mut scene = Scene::from_toml(&text)?;
    scene.assets.points.extend(points);
    Ok(scene)
}

impl CrowdSim {
    pub fn start(scene: &Scene) -> Result<Self, Failure> {
        Ok(Self(Simulation::new(scene, Workers::new(1))?))
    }
}

fn row(walker: &Walker) -> Point {
    let (goal, speed) = (Some(walker.goal.into()), Some(walker.speed.into()));
    Point { position: walker.start.into(), goal, speed, ..Point::default() }
}

impl Engine for CrowdSim {
    fn step(&mut self) {
        self.0.step();
    }

    fn positions(&self) -> Vec<Vec3> {
        let frame = self.0.frame();
        frame.agents.iter().map(|agent| frame.world_position(agent).as_vec3()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn walkers_start_where_the_peers_start_them() {
        for crush in [Crush::plain(), Crush::mixed()] {
            let positions = CrowdSim::start(&crush_scene(&crush).unwrap()).unwrap().positions();
            assert_eq!(positions.len(), crush.walkers.len());
            assert!(
                positions.iter().zip(&crush.walkers).all(|(at, walker)| at.distance(walker.start) < 1e-4)
            );
        }
    }
}
