//! NURBS curves without weights.

use glam::DVec3;

#[derive(Clone, Debug, Default)]
pub struct Curve {
    pub degree: usize,
    /// As Maya counts them: `degree - 1` more than there are points.
    pub knots: Vec<f64>,
    pub points: Vec<DVec3>,
}

impl Curve {
    /// A curve that ends on its first and last points, with a knot at each whole number.
    pub fn clamped(degree: usize, points: Vec<DVec3>) -> Curve {
        let spans = points.len().saturating_sub(degree);
        let knot = |index: usize| (index + 1).saturating_sub(degree).min(spans) as f64;
        Curve { degree, knots: (0..(points.len() + degree).saturating_sub(1)).map(knot).collect(), points }
    }

    pub fn is_sound(&self) -> bool {
        self.degree > 0
            && self.points.len() > self.degree
            && self.knots.len() == self.points.len() + self.degree - 1
            && self.knots.is_sorted()
    }

    pub fn domain(&self) -> [f64; 2] {
        [self.knots[self.degree - 1], self.knots[self.points.len() - 1]]
    }

    /// By de Boor's algorithm.
    pub fn point(&self, parameter: f64) -> DVec3 {
        let (degree, knots) = (self.degree, &self.knots);
        let after = knots.partition_point(|&knot| knot <= parameter);
        let first = after.clamp(degree, self.points.len() - 1) - degree;
        let mut points = self.points[first..=first + degree].to_vec();
        for round in 0..degree {
            for i in 0..degree - round {
                let (from, to) = (knots[first + i + round], knots[first + i + degree]);
                points[i] = points[i].lerp(points[i + 1], (parameter - from) / (to - from));
            }
        }
        points[0]
    }

    /// The degree, the number of points, their coordinates, and the knots.
    pub fn to_numbers(&self) -> Vec<f64> {
        let points = self.points.iter().flat_map(DVec3::to_array);
        [self.degree as f64, self.points.len() as f64]
            .into_iter()
            .chain(points)
            .chain(self.knots.clone())
            .collect()
    }

    pub fn from_numbers(numbers: &[f64]) -> Option<Curve> {
        let (&[degree, count], rest) = numbers.split_first_chunk()?;
        let (points, knots) = rest.split_at_checked(3 * count as usize)?;
        let points = points.chunks(3).map(DVec3::from_slice).collect();
        Some(Curve { degree: degree as usize, knots: knots.into(), points }).filter(Curve::is_sound)
    }
}
