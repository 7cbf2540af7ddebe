//! Scalar boids on a cell-sorted grid: the usual fast way to flock, for crowdSim to be measured against.

use glam::Vec3;

use crate::crush::RULES;
use crate::grid::Grid;
use crate::race::Engine;

/// Metres a second, and metres a second squared: those of crowdSim's birds.
const CRUISE: f32 = 8.0;
const SLOWEST: f32 = 4.8;
const FASTEST: f32 = 12.0;
const MAX_FORCE: f32 = 14.0;
/// The cosine of half the field of view, which is 300 degrees.
const VIEW_EDGE: f32 = -0.866;
/// The weights of the three rules.
const SEPARATION: f32 = 0.6;
const COHESION: f32 = 1.0;
const ALIGNMENT: f32 = 2.0;

#[derive(Clone, Copy)]
pub struct Bird {
    pub position: Vec3,
    pub velocity: Vec3,
    pub id: u32,
}

pub struct Boids {
    /// Metres within which birds are neighbours.
    sight: f32,
    /// In the last step's cell order, so that sorting them again moves little.
    birds: Vec<Bird>,
    positions: Vec<Vec3>,
    sorted: Vec<Bird>,
    /// Room for one bird's neighbours.
    near: Vec<u32>,
    grid: Grid,
}

impl Boids {
    pub fn new(birds: &[Bird], sight: f32) -> Self {
        let (birds, near) = (birds.to_vec(), vec![0; birds.len() + 1]);
        Self { sight, birds, positions: Vec::new(), sorted: Vec::new(), near, grid: Grid::default() }
    }

    /// Fills the front of `near`, and says how far. Most candidates are too far away, at random, so they are
    /// sifted without a branch.
    fn find_neighbours(&mut self, slot: usize) -> usize {
        let (centre, limit, near) = (self.positions[slot], self.sight * self.sight, &mut self.near[..]);
        let mut count = 0;
        self.grid.near(centre, self.sight, |run| {
            for (other, position) in run.clone().zip(&self.positions[run]) {
                near[count] = other as u32;
                count += usize::from(position.distance_squared(centre) < limit);
            }
        });
        count
    }

    fn flocking_force(&self, bird: Bird, neighbours: &[u32]) -> Vec3 {
        let heading = bird.velocity.normalize_or_zero();
        let (mut away, mut offsets, mut velocities, mut seen) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, 0.0);
        for other in neighbours.iter().map(|&slot| &self.sorted[slot as usize]) {
            let offset = other.position - bird.position;
            let squared = offset.length_squared();
            if squared == 0.0 {
                continue;
            }
            away -= offset * squared.recip();
            // Compares signed squares, to save a square root.
            let ahead = offset.dot(heading);
            if ahead * ahead.abs() > VIEW_EDGE * VIEW_EDGE.abs() * squared {
                offsets += offset;
                velocities += other.velocity;
                seen += 1.0;
            }
        }
        let mut force = SEPARATION * away + (heading * CRUISE - bird.velocity);
        if seen > 0.0 {
            force +=
                (COHESION * offsets + ALIGNMENT * velocities) * f32::recip(seen) - ALIGNMENT * bird.velocity;
        }
        force.clamp_length_max(MAX_FORCE)
    }
}

impl Engine for Boids {
    fn step(&mut self) {
        self.grid.sort(self.birds.iter().map(|bird| bird.position), self.sight);
        self.sorted.clear();
        self.sorted.extend(self.grid.order.iter().map(|&slot| self.birds[slot as usize]));
        self.positions.clear();
        self.positions.extend(self.sorted.iter().map(|bird| bird.position));
        for slot in 0..self.sorted.len() {
            let (bird, count) = (self.sorted[slot], self.find_neighbours(slot));
            let force = self.flocking_force(bird, &self.near[..count]);
            let velocity = (bird.velocity + force * RULES.step).clamp_length(SLOWEST, FASTEST);
            self.birds[slot] = Bird { position: bird.position + velocity * RULES.step, velocity, ..bird };
        }
    }

    fn positions(&self) -> Vec<Vec3> {
        let mut positions = vec![Vec3::ZERO; self.birds.len()];
        for bird in &self.birds {
            positions[bird.id as usize] = bird.position;
        }
        positions
    }
}
