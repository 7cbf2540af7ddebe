//! A perspective camera that looks at a point.

use glam::{DVec3, Mat3, Vec3};

/// The usual [`Camera::half_height`]: a view of about 32 degrees.
pub const HALF_HEIGHT: f32 = 0.29;

/// Everything is drawn relative to `target`, so that a set far from the origin keeps its detail.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// The point in the middle of the picture.
    pub target: DVec3,
    /// Metres from the lens to the target.
    pub distance: f32,
    /// The directions right, up and ahead.
    pub axes: Mat3,
    /// Half the picture's height, one metre in front of the lens.
    pub half_height: f32,
}

impl Camera {
    /// A camera with the usual lens.
    pub fn new(target: DVec3, distance: f32, axes: Mat3) -> Self {
        Self { target, distance, axes, half_height: HALF_HEIGHT }
    }

    /// The axes of a camera that stands `azimuth` round from +Z towards +X, and `elevation` up, in radians.
    pub fn axes(azimuth: f32, elevation: f32) -> Mat3 {
        let (sin_a, cos_a) = libm::sincosf(azimuth);
        let (sin_e, cos_e) = libm::sincosf(elevation);
        let ahead = -Vec3::new(sin_a * cos_e, sin_e, cos_a * cos_e);
        let right = Vec3::new(cos_a, 0.0, -sin_a);
        Mat3::from_cols(right, right.cross(ahead), ahead)
    }

    /// A point of the world, relative to the target.
    pub fn relative(&self, point: DVec3) -> Vec3 {
        (point - self.target).as_vec3()
    }

    /// The lens, relative to the target.
    pub fn eye(&self) -> Vec3 {
        -self.axes.z_axis * self.distance
    }

    /// How far right of, above and ahead of the lens a relative point is.
    pub fn view(&self, point: Vec3) -> Vec3 {
        self.axes.transpose() * point + Vec3::Z * self.distance
    }
}
