//! Shaded triangles in, an anti-aliased picture out: a z-buffer, one sun, shadows on the ground, and haze.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::camera::Camera;
use super::colours::{Colour, Weather};
use super::paint::Paint;
use super::picture::Picture;
use super::raster;
use super::shadow::ShadowMap;

/// A triangle's corner, relative to the camera's target.
#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub position: Vec3,
    /// Of unit length. Faces have two sides, so either way will do.
    pub normal: Vec3,
}

/// What a triangle is part of.
#[derive(Clone, Copy)]
pub enum Surface {
    /// Takes shadows, and is chequered to show scale and motion.
    Ground,
    /// Casts a shadow.
    Solid(Colour),
}

/// The nearest surface at one sample.
#[derive(Clone, Copy, Default)]
struct Sample {
    /// One over the distance ahead of the lens; zero for the sky.
    nearness: f32,
    colour: Colour,
    is_ground: bool,
    /// Light from the sky, and from the sun where nothing blocks it.
    sky: f32,
    sun: f32,
}

/// A picture being drawn.
pub struct Canvas {
    pub camera: Camera,
    samples: Vec<Sample>,
    /// In samples.
    size: [usize; 2],
    /// Samples along a pixel's side.
    fineness: usize,
    /// Samples across something a metre wide and a metre ahead.
    focal: f32,
    sun: Vec3,
    shadows: ShadowMap,
}

impl Canvas {
    /// An empty canvas of `size` pixels, each of `fineness` by `fineness` samples.
    pub fn new(camera: Camera, size: [usize; 2], fineness: usize) -> Self {
        let size = size.map(|pixels| pixels * fineness);
        // From over the viewer's left shoulder, so that figures are lit and shadows show beside them.
        let right = camera.axes.x_axis;
        let sun = (Vec3::Y * 1.25 - right * 0.75 + right.cross(Vec3::Y) * 0.45).normalize();
        Self {
            camera,
            samples: vec![Sample::default(); size[0] * size[1]],
            size,
            fineness,
            focal: size[1] as f32 / (2.0 * camera.half_height),
            sun,
            shadows: ShadowMap::new(size[0].clamp(512, 4096), &camera, sun),
        }
    }

    /// Pixels across a metre at `point`; `None` if nothing within `reach` metres of it can be seen.
    pub fn pixels_per_metre(&self, point: Vec3, reach: f32) -> Option<f32> {
        let view = self.camera.view(point);
        let half =
            Vec2::new(self.size[0] as f32, self.size[1] as f32) * (0.5 * (view.z + reach) / self.focal);
        let seen = view.z > -reach && view.truncate().abs().cmple(half + reach).all();
        seen.then(|| self.focal / (self.fineness as f32 * view.z.max(self.near())))
    }

    /// Metres ahead of the lens where drawing starts.
    fn near(&self) -> f32 {
        self.camera.distance * 0.05
    }

    /// Draws a triangle, smoothly shaded.
    pub fn triangle(&mut self, corners: [Vertex; 3], surface: Surface) {
        let sample = match surface {
            Surface::Ground => Sample { is_ground: true, ..Sample::default() },
            Surface::Solid(colour) => {
                self.shadows.cast(corners.map(|corner| corner.position));
                Sample { colour, ..Sample::default() }
            }
        };
        let facing = (corners[0].normal + corners[1].normal + corners[2].normal)
            .dot(self.camera.eye() - corners[0].position);
        self.light(corners, facing.signum(), sample);
    }

    /// Draws a triangle of a body, anticlockwise from outside. The far side of a closed one is never seen.
    pub fn skin(&mut self, corners: [Vertex; 3], colour: Colour, is_closed: bool) {
        let [a, b, c] = corners.map(|corner| corner.position);
        let outward = (b - a).cross(c - a);
        if !is_closed || outward.dot(self.sun) > 0.0 {
            self.shadows.cast([a, b, c]);
        }
        let facing = outward.dot(self.camera.eye() - a);
        if !is_closed || facing > 0.0 {
            self.light(corners, facing.signum(), Sample { colour, ..Sample::default() });
        }
    }

    /// Lights and fills the front (1) or the back (-1) of a triangle.
    fn light(&mut self, corners: [Vertex; 3], side: f32, sample: Sample) {
        let lit = corners.map(|corner| {
            let normal = corner.normal * side;
            (self.camera.view(corner.position), Vec2::new(0.5 + 0.1 * normal.y, 0.56 * normal.dot(self.sun)))
        });
        let (polygon, count) = clip(lit, self.near());
        for i in 2..count {
            self.fill([polygon[0], polygon[i - 1], polygon[i]], sample);
        }
    }

    /// Draws a flat-shaded triangle.
    pub fn facet(&mut self, corners: [Vec3; 3], surface: Surface) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
        self.triangle(corners.map(|position| Vertex { position, normal }), surface);
    }

    fn fill(&mut self, corners: [Lit; 3], sample: Sample) {
        let middle = Vec2::new(self.size[0] as f32, self.size[1] as f32) * 0.5;
        let screen = corners.map(|(view, _)| middle + Vec2::new(view.x, -view.y) * (self.focal / view.z));
        // Divided by depth, light varies evenly across the screen.
        let values = corners.map(|(view, light)| light.extend(1.0) / view.z);
        raster::fill(screen, values, self.size, |i, value| {
            if value.z > self.samples[i].nearness {
                self.samples[i] = Sample { nearness: value.z, sky: value.x, sun: value.y, ..sample };
            }
        });
    }

    /// Lights each sample, and averages them into pixels. The ground's squares are `square` metres wide.
    pub fn finish(&self, weather: &Weather, paint: &Paint, square: f32) -> Picture {
        let [width, height] = self.size.map(|samples| samples / self.fineness);
        let phase =
            self.camera.target.xz().map(|metres| metres.rem_euclid(2.0 * f64::from(square))).as_vec2();
        let mut pixels = Vec::with_capacity(width * height);
        let mut sums = vec![Vec3::ZERO; width];
        for (y, row) in self.samples.chunks_exact(self.size[0]).enumerate() {
            let axes = self.camera.axes;
            let step = axes.x_axis / self.focal;
            let ahead =
                axes.z_axis + axes.y_axis * ((self.size[1] as f32 * 0.5 - y as f32 - 0.5) / self.focal);
            let first = ahead - step * (self.size[0] as f32 * 0.5 - 0.5);
            let sky = weather.sky(ahead.y);
            for (x, (sum, samples)) in sums.iter_mut().zip(row.chunks_exact(self.fineness)).enumerate() {
                // Neighbouring samples of ground look alike, and shading them is most of the work.
                let ray = first + step * (x * self.fineness) as f32;
                let mut ground = None;
                for sample in samples {
                    let shade = || self.shade(sample, ray, weather, paint, (phase, square));
                    *sum += match sample {
                        Sample { nearness: 0.0, .. } => sky,
                        Sample { is_ground: true, .. } => *ground.get_or_insert_with(shade),
                        _ => shade(),
                    };
                }
            }
            if (y + 1) % self.fineness == 0 {
                let share = 1.0 / (self.fineness * self.fineness) as f32;
                let average =
                    |sum: &mut Vec3| (std::mem::take(sum) * share + 0.5).to_array().map(|c| c as u8);
                pixels.extend(sums.iter_mut().map(average));
            }
        }
        Picture { width, height, pixels }
    }

    #[inline]
    fn shade(
        &self,
        sample: &Sample,
        ray: Vec3,
        weather: &Weather,
        paint: &Paint,
        (phase, square): (Vec2, f32),
    ) -> Vec3 {
        let depth = 1.0 / sample.nearness;
        let (sky, sun) = (sample.sky * depth, (sample.sun * depth).max(0.0));
        let beyond = (depth / self.camera.distance - 0.9).max(0.0);
        let clearness = 1.0 / (1.0 + weather.haziness * beyond * (0.5 + beyond));
        let colour = if sample.is_ground {
            let point = self.camera.eye() + ray * depth;
            // The offset keeps the cell's number positive, where casting rounds down.
            let cell = (point.xz() + phase) / square + 4096.0;
            let chequer = ((cell.x as i32 ^ cell.y as i32) & 1) as f32 - 0.5;
            // The light from the sky tells how level the ground is.
            let level = paint.at(self.camera.target.xz() + point.xz().as_dvec2()).unwrap_or(weather.ground);
            let ground = weather.rock.lerp(level, ((sky - 0.545) * 40.0).clamp(0.0, 1.0));
            ground * ((sky + sun * self.shadows.light(point)) * (1.0 + 0.035 * clearness * chequer))
        } else {
            Vec3::from(sample.colour.map(f32::from)) * (sky + sun) * 1.08
        };
        weather.haze + (colour - weather.haze) * clearness
    }
}

/// A corner as the camera sees it, and its light from the sky and the sun.
type Lit = (Vec3, Vec2);

/// The part of a triangle at least `near` ahead of the lens, and how many corners that has.
fn clip(corners: [Lit; 3], near: f32) -> ([Lit; 4], usize) {
    let mut polygon = [corners[0]; 4];
    let mut count = 0;
    for (i, &(from, light)) in corners.iter().enumerate() {
        let (to, next_light) = corners[(i + 1) % 3];
        if from.z >= near {
            polygon[count] = (from, light);
            count += 1;
        }
        if (from.z >= near) != (to.z >= near) {
            let t = (near - from.z) / (to.z - from.z);
            polygon[count] = (from.lerp(to, t).with_z(near), light.lerp(next_light, t));
            count += 1;
        }
    }
    (polygon, count)
}
