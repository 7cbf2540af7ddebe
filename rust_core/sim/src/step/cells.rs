//! A hashed grid of balls in the air, built afresh for each step.

use glam::{IVec3, Vec3};

#[derive(Clone, Copy, Default)]
pub struct Ball {
    pub middle: Vec3,
    pub radius: f32,
    cell: IVec3,
    /// Its place in the list that the grid was built from.
    pub index: u32,
}

/// Balls by a hash of the cube that the middle of each is in.
pub struct Cells {
    per_metre: f32,
    /// Where each bucket starts in `balls`, and then where the last ends. There is a power of two of them.
    starts: Vec<u32>,
    balls: Vec<Ball>,
}

impl Cells {
    /// From the middle and the radius of each.
    pub fn new(balls: impl Iterator<Item = (Vec3, f32)>) -> Self {
        let ball = |(index, (middle, radius))| Ball { middle, radius, cell: IVec3::ZERO, index };
        let mut balls: Vec<Ball> = (0..).zip(balls).map(ball).collect();
        let usual = balls.iter().map(|ball| ball.radius).sum::<f32>() / balls.len().max(1) as f32;
        let starts = vec![0; (2 * balls.len()).next_power_of_two() + 1];
        let mut cells =
            Self { per_metre: (5.0 * usual).recip(), starts, balls: vec![Ball::default(); balls.len()] };
        for ball in &mut balls {
            ball.cell = cells.cell(ball.middle);
            let bucket = cells.bucket(ball.cell);
            cells.starts[bucket] += 1;
        }
        (1..cells.starts.len()).for_each(|bucket| cells.starts[bucket] += cells.starts[bucket - 1]);
        for ball in balls {
            let bucket = cells.bucket(ball.cell);
            cells.starts[bucket] -= 1;
            cells.balls[cells.starts[bucket] as usize] = ball;
        }
        cells
    }

    fn cell(&self, point: Vec3) -> IVec3 {
        // A cast is quicker than a floor. It only makes the cells on the axes wider.
        (point * self.per_metre).as_ivec3()
    }

    fn bucket(&self, cell: IVec3) -> usize {
        let [x, y, z] = cell.as_uvec3().to_array();
        x.wrapping_add(y.wrapping_mul(0x9e37_79b9)).wrapping_add(z.wrapping_mul(0x85eb_ca6b)) as usize
            & (self.starts.len() - 2)
    }

    /// Visits at least all whose middles are within `reach` of a point, until `visit` says that it has had enough.
    pub fn near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(&Ball) -> bool) {
        let (low, high) = (self.cell(point - reach), self.cell(point + reach));
        if (high.as_vec3() - low.as_vec3() + 1.0).element_product() > self.balls.len() as f32 {
            self.balls.iter().any(visit);
            return;
        }
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let (cell, bucket) = (IVec3::new(x, y, z), self.bucket(IVec3::new(x, y, z)));
                    let balls = &self.balls[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
                    if balls.iter().any(|ball| ball.cell == cell && visit(ball)) {
                        return;
                    }
                }
            }
        }
    }
}
