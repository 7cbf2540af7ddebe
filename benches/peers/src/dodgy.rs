//! dodgy_2d's avoidance, fed the nearest neighbours from a cell grid. Its own `Simulator` has no limit on
//! their number.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use glam::Vec3;

use crate::crush::{RULES, Walker};
use crate::grid::Grid;
use crate::race::Engine;

/// Metres.
const CELL: f32 = 1.0;
/// Metres. Most searches find all their neighbours within the first of these.
const REACHES: [f32; 3] = [2.1, 3.0, RULES.sight];
const NEIGHBOURS: usize = RULES.neighbours as usize;
const OPTIONS: AvoidanceOptions = AvoidanceOptions {
    obstacle_margin: 0.0,
    time_horizon: RULES.horizon,
    obstacle_time_horizon: RULES.horizon,
};

pub struct Dodgy {
    walkers: Vec<Walker>,
    agents: Vec<Agent>,
    /// The agents as the step found them, in the grid's order.
    sorted: Vec<Agent>,
    grid: Grid,
}

impl Dodgy {
    pub fn new(walkers: &[Walker]) -> Self {
        let agent = |walker: &Walker| Agent {
            position: flat(walker.start),
            velocity: Vec2::ZERO,
            radius: walker.radius,
            avoidance_responsibility: 1.0,
        };
        let agents = walkers.iter().map(agent).collect();
        Self { walkers: walkers.to_vec(), agents, sorted: Vec::new(), grid: Grid::default() }
    }
}

impl Engine for Dodgy {
    fn step(&mut self) {
        self.grid.sort(self.agents.iter().map(place), CELL);
        self.sorted.clear();
        self.sorted.extend(self.grid.order.iter().map(|&id| self.agents[id as usize].clone()));
        let (mut nearest, mut neighbours) = (Vec::new(), Vec::new());
        for (slot, &id) in self.grid.order.iter().enumerate() {
            find_nearest(&self.grid, &self.sorted, slot, &mut nearest);
            neighbours.clear();
            neighbours.extend(nearest.iter().map(|&key| Cow::Borrowed(&self.sorted[key as u32 as usize])));

            let (agent, Walker { goal, speed, .. }) =
                (&mut self.agents[id as usize], self.walkers[id as usize]);
            let wanted = (flat(goal) - agent.position).clamp_length_max(speed);
            agent.velocity =
                agent.compute_avoiding_velocity(&neighbours, &[], wanted, speed, RULES.step, &OPTIONS);
            agent.position += agent.velocity * RULES.step;
        }
    }

    fn positions(&self) -> Vec<Vec3> {
        self.agents.iter().map(place).collect()
    }
}

/// Lists the nearest agents, nearest first, each as its squared distance's bits above its slot.
fn find_nearest(grid: &Grid, sorted: &[Agent], slot: usize, nearest: &mut Vec<u64>) {
    let agent = &sorted[slot];
    for reach in REACHES {
        nearest.clear();
        grid.near(place(agent), reach, |run| {
            for (other, neighbour) in run.clone().zip(&sorted[run]) {
                let squared = neighbour.position.distance_squared(agent.position);
                if squared < reach * reach && other != slot {
                    nearest.push(u64::from(squared.to_bits()) << 32 | other as u64);
                }
            }
        });
        if nearest.len() >= NEIGHBOURS {
            break;
        }
    }
    nearest.sort_unstable();
    nearest.truncate(NEIGHBOURS);
}

fn flat(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

fn place(agent: &Agent) -> Vec3 {
    Vec3::new(agent.position.x, 0.0, agent.position.y)
}
