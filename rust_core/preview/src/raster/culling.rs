//! Quick tests that leave out the triangles which would change no sample. In a crowd that is nearly all of them.

use glam::{BVec3, IVec2, Vec2, Vec3};

/// Some of a grid's samples: from the first column and row, up to but not including the second.
pub type Window = [IVec2; 2];

/// The corners of a box, from its lowest and its highest.
pub fn corners([low, high]: [Vec3; 2]) -> impl Iterator<Item = Vec3> + Clone {
    (0..8).map(move |it| Vec3::select(BVec3::new(it & 1 != 0, it & 2 != 0, it & 4 != 0), high, low))
}

/// The samples among some places on a grid, and `margin` more on each side.
pub fn window_round(places: impl Iterator<Item = Vec2>, margin: f32, size: [usize; 2]) -> Window {
    let (low, high) = places.fold((Vec2::MAX, Vec2::MIN), |(low, high), it| (low.min(it), high.max(it)));
    let size = Vec2::new(size[0] as f32, size[1] as f32);
    [low - margin, high + margin].map(|it| (it + 0.5).max(Vec2::ZERO).min(size).as_ivec2())
}

/// The least window that holds every sample of another that is wanted, by column and row.
pub fn narrowed([low, high]: Window, is_wanted: impl Fn(usize, usize) -> bool) -> Option<Window> {
    let rows = (low.y..high.y).filter_map(|y| {
        let mut wanted = (low.x..high.x).filter(|&x| is_wanted(x as usize, y as usize));
        let first = wanted.next()?;
        Some([IVec2::new(first, y), IVec2::new(wanted.next_back().unwrap_or(first), y) + 1])
    });
    rows.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// A vertex on a grid of samples, worked out once for all its triangles.
#[derive(Clone, Copy)]
pub struct GridPoint {
    place: Vec2,
    /// The first sample past it along each axis, or the edge of the window.
    next: IVec2,
    /// It is greater for what is in front.
    nearness: f32,
}

impl GridPoint {
    /// Samples outside the window are ignored.
    #[inline]
    pub fn new(place: Vec2, nearness: f32, [low, high]: Window) -> Self {
        Self { place, next: (place + 0.5).as_ivec2().max(low).min(high), nearness }
    }
}

/// False only if a triangle covers no sample, or is behind each that it covers. `held` gives the nearness at a column
/// and a row.
#[inline]
pub fn may_show([a, b, c]: [&GridPoint; 3], held: impl Fn(usize, usize) -> f32) -> bool {
    let (low, high) = (a.next.min(b.next).min(c.next), a.next.max(b.next).max(c.next));
    if (low.x == high.x) | (low.y == high.y) {
        return false;
    }
    let nearness = a.nearness.max(b.nearness).max(c.nearness);
    let covers = |x: i32, y: i32| {
        let centre = IVec2::new(x, y).as_vec2() + 0.5;
        let (a, b, c) = (a.place - centre, b.place - centre, c.place - centre);
        // Rounding must not leave out a sample on an edge.
        let slack = 1e-5 * (a.length_squared() + b.length_squared() + c.length_squared());
        let [u, v, w] = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
        ((u >= -slack) & (v >= -slack) & (w >= -slack)) | ((u <= slack) & (v <= slack) & (w <= slack))
    };
    (low.y..high.y).any(|y| (low.x..high.x).any(|x| held(x as usize, y as usize) < nearness && covers(x, y)))
}

#[cfg(test)]
mod tests {
    use super::super::triangle;
    use super::*;

    #[test]
    fn only_triangles_that_would_change_a_sample_are_kept() {
        let mut kept = 0;
        for index in 0..5000 {
            let wave =
                |at: usize, rate: f32| Vec2::from([1.0, 1.7].map(|it| libm::sinf(at as f32 * rate * it)));
            let corners = [0, 1, 2].map(|it| 5.0 + 7.0 * wave(index, 0.37) + 1.5 * wave(3 * index + it, 2.3));
            // The left half is hidden.
            let held = |x: usize, _| if x < 5 { 2.0 } else { 0.0 };
            let mut shows = false;
            triangle::fill(corners, Vec3::AXES, [10, 10], |at, _| shows |= held(at % 10, at / 10) < 1.0);
            let points = corners.map(|it| GridPoint::new(it, 1.0, [IVec2::ZERO, IVec2::splat(10)]));
            let is_kept = may_show(points.each_ref(), held);
            assert!(is_kept || !shows, "{corners:?}");
            kept += i32::from(is_kept) - i32::from(shows);
        }
        assert!(kept < 10, "{kept} were kept in vain");
    }
}
