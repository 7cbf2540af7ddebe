//! Discrete oriented polytopes: bounds along a few fixed directions.

use glam::Vec3;

/// Three axes, four corners and six edges of a cube.
const DIRECTIONS: [[f32; 3]; 13] = [
    [1.0, 0.0, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, 0.0, 1.0],
    [1.0, 1.0, 1.0],
    [1.0, 1.0, -1.0],
    [1.0, -1.0, 1.0],
    [1.0, -1.0, -1.0],
    [1.0, 1.0, 0.0],
    [1.0, -1.0, 0.0],
    [1.0, 0.0, 1.0],
    [1.0, 0.0, -1.0],
    [0.0, 1.0, 1.0],
    [0.0, 1.0, -1.0],
];

/// The most directions that any `K` uses.
const MOST: usize = DIRECTIONS.len();

/// A convex bound with `K` faces: 6 (a box), 14 (corners cut), 18 (edges cut) or 26 (both).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dop<const K: usize>(
    /// The lower limit along each direction, then the upper ones.
    [f32; K],
);

impl<const K: usize> Dop<K> {
    const SLABS: usize = {
        assert!(matches!(K, 6 | 14 | 18 | 26), "a k-DOP has 6, 14, 18 or 26 faces");
        K / 2
    };

    #[inline(always)]
    fn direction(slab: usize) -> Vec3 {
        Vec3::from(DIRECTIONS[if K == 18 && slab >= 3 { slab + 4 } else { slab }])
    }

    /// Directions are not unit, so distances along them are stretched by this.
    #[inline(always)]
    fn stretch(slab: usize) -> f32 {
        Self::direction(slab).length()
    }

    #[inline(always)]
    fn slab(&self, slab: usize) -> (f32, f32) {
        (self.0[slab], self.0[slab + Self::SLABS])
    }

    #[inline(always)]
    fn from_slabs(slab: impl Fn(usize) -> (f32, f32)) -> Self {
        let mut limits = [0.0; K];
        for i in 0..Self::SLABS {
            (limits[i], limits[i + Self::SLABS]) = slab(i);
        }
        Self(limits)
    }

    /// The bound of one point.
    #[inline]
    pub fn at(point: Vec3) -> Self {
        Self::from_slabs(|i| {
            let along = if i < 3 { point[i] } else { Self::direction(i).dot(point) };
            (along, along)
        })
    }

    /// The tightest bound of the points. That of no points overlaps nothing.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self::from_slabs(|_| (f32::INFINITY, f32::NEG_INFINITY));
        points.into_iter().fold(empty, |dop, point| dop.union(&Self::at(point)))
    }

    /// The tightest bound of both.
    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self::from_slabs(|i| {
            (lesser(self.slab(i).0, other.slab(i).0), greater(self.slab(i).1, other.slab(i).1))
        })
    }

    /// The bound with every face moved out by `margin` metres.
    pub fn inflated(&self, margin: f32) -> Self {
        Self::from_slabs(|i| {
            let (low, high) = self.slab(i);
            (low - margin * Self::stretch(i), high + margin * Self::stretch(i))
        })
    }

    /// Whether contact is possible. False proves that the contents are apart.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.gap(other) <= 0.0
    }

    /// A distance that the contents of the two bounds are at least apart.
    #[inline]
    pub fn gap(&self, other: &Self) -> f32 {
        let apart = |i: usize| {
            let ((low, high), (other_low, other_high)) = (self.slab(i), other.slab(i));
            greater(greater(low - other_high, other_low - high), 0.0)
        };
        // The axes are at right angles, so their gaps add up.
        let boxes = Vec3::new(apart(0), apart(1), apart(2)).length();
        (3..Self::SLABS).fold(boxes, |gap, i| greater(gap, apart(i) * (1.0 / Self::stretch(i))))
    }

    /// The least and greatest corner of the box round the bound.
    pub fn extent(&self) -> (Vec3, Vec3) {
        (Vec3::from_slice(&self.0), Vec3::from_slice(&self.0[Self::SLABS..]))
    }

    /// The vertices of the polytope. Slow: find them once, in the rest pose.
    pub fn corners(&self) -> Vec<Vec3> {
        let tolerance = self.rounding(Vec3::ZERO);
        let face = |i: usize| (Self::direction(i % Self::SLABS), self.0[i]);
        let mut corners: Vec<Vec3> = Vec::new();
        for (i, j) in (0..K).flat_map(|i| (0..i).map(move |j| (i, j))) {
            for k in 0..j {
                let ((a, at_a), (b, at_b), (c, at_c)) = (face(i), face(j), face(k));
                let corner = (at_a * b.cross(c) + at_b * c.cross(a) + at_c * a.cross(b)) / a.dot(b.cross(c));
                let is_corner = corner.is_finite() && self.gap(&Self::at(corner)) <= tolerance;
                if is_corner && corners.iter().all(|known| known.distance(corner) > tolerance) {
                    corners.push(corner);
                }
            }
        }
        corners
    }

    /// More than the rounding error, in metres, of arithmetic between `point` and anything in the bound.
    #[inline]
    pub(crate) fn rounding(&self, point: Vec3) -> f32 {
        let (low, high) = self.extent();
        1e-6 * (low.abs().max(high.abs()) + point.abs()).element_sum() + 1e-20
    }
}

/// A ray made ready to be tested against many bounds.
pub(crate) struct SlabRay<const K: usize> {
    origin: Dop<K>,
    inverse: [f32; MOST],
}

impl<const K: usize> SlabRay<K> {
    #[inline]
    pub(crate) fn new(origin: Vec3, direction: Vec3) -> Self {
        let along = Dop::<K>::at(direction);
        let mut inverse = [0.0; MOST];
        for (i, inverse) in inverse.iter_mut().enumerate().take(K / 2) {
            // Huge but finite along a slab, because zero times infinity is not a number.
            *inverse = if along.0[i].abs() < 1e-30 { 1e30 } else { 1.0 / along.0[i] };
        }
        Self { origin: Dop::at(origin), inverse }
    }

    /// Where the ray, `radius` thick, enters the bound, if it does so before `end`.
    #[inline(always)]
    pub(crate) fn enters(&self, dop: &Dop<K>, radius: f32, end: f32) -> Option<f32> {
        let (mut near, mut far) = (0.0, end);
        for i in 0..K / 2 {
            let (low, high) = dop.slab(i);
            let margin = radius * Dop::<K>::stretch(i);
            let a = (low - (self.origin.0[i] + margin)) * self.inverse[i];
            let b = (high - (self.origin.0[i] - margin)) * self.inverse[i];
            near = greater(near, lesser(a, b));
            far = lesser(far, greater(a, b));
        }
        (near <= far).then_some(near)
    }
}

/// One instruction, where `f32::min` takes several to treat NaN.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
