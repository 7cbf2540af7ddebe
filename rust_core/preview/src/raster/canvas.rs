//! Shaded triangles in, an anti-aliased picture out: a z-buffer, one sun, shadows on the ground, and haze.
//! All light is linear until a pixel is written.

use crowdsim_review::camera::Camera;
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use super::body::Body;
use super::culling::{self, GridPoint, Window, may_show};
use super::environment::Environment;
use super::picture::Picture;
use super::shader::Shader;
use super::shadow::ShadowMap;
use super::surfaces::SurfaceColours;
use super::triangle;
use crate::colours::{decode, encode};

/// Intensities: the sky on an upright face, the extra on a level face, and the sun on a face turned to it.
const SKY_LIGHT: f32 = 0.27;
const ZENITH_LIGHT: f32 = 0.08;
const SUN_LIGHT: f32 = 0.96;
/// A soft light on bodies from the camera's side, which keeps faces bright under a high sun.
const FILL_LIGHT: f32 = 0.32;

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
    /// Has a linear colour, and casts a shadow.
    Solid(Vec3),
}

/// The nearest surface at one sample.
#[derive(Clone, Copy, Default)]
struct Sample {
    /// One over the distance ahead of the lens; zero for the sky.
    inverse_depth: f32,
    /// The light that leaves it. The ground is lit last, so it has its normal here.
    light: Vec3,
    is_ground: bool,
}

/// A picture being drawn.
pub struct Canvas {
    pub camera: Camera,
    samples: Vec<Sample>,
    /// In samples.
    size: [usize; 2],
    /// Samples along a pixel's side.
    supersampling: usize,
    /// Samples across something a metre wide and a metre ahead.
    focal: f32,
    sun: Vec3,
    /// Level, and towards the camera.
    fill: Vec3,
    shadows: Vec<ShadowMap>,
    /// The height of the lowest ground so far.
    lowest: f32,
    /// A buffer for a body's vertices.
    grid: Vec<GridPoint>,
}

impl Canvas {
    /// An empty canvas of `size` pixels, each of `supersampling` by `supersampling` samples.
    pub fn new(camera: Camera, size: [usize; 2], supersampling: usize) -> Self {
        let size = size.map(|pixels| pixels * supersampling);
        // From over the viewer's left shoulder, so that figures are lit and shadows show beside them.
        let level_right = camera.axes.z_axis.cross(Vec3::Y).normalize_or(Vec3::X);
        let right = if camera.is_upright() { camera.axes.x_axis } else { level_right };
        let sun = (Vec3::Y * 1.25 - right * 0.75 + right.cross(Vec3::Y) * 0.45).normalize();
        Self {
            camera,
            samples: vec![Sample::default(); size[0] * size[1]],
            size,
            supersampling,
            focal: size[1] as f32 / (2.0 * camera.half_height),
            sun,
            fill: right.cross(Vec3::Y),
            shadows: ShadowMap::cascade(size[0].clamp(512, 4096), &camera, sun),
            lowest: f32::MAX,
            grid: Vec::new(),
        }
    }

    /// Pixels across a metre at `point`; `None` if nothing within `reach` metres of it can be seen.
    pub fn pixels_per_metre(&self, point: Vec3, reach: f32) -> Option<f32> {
        let view = self.camera.view(point);
        let half =
            Vec2::new(self.size[0] as f32, self.size[1] as f32) * (0.5 * (view.z + reach) / self.focal);
        let seen = view.z > -reach && view.truncate().abs().cmple(half + reach).all();
        seen.then(|| self.focal / (self.supersampling as f32 * view.z.max(self.near())))
    }

    /// Metres ahead of the lens where drawing starts.
    fn near(&self) -> f32 {
        (self.camera.distance * 0.05).min(0.25)
    }

    /// From view space to the grid of samples.
    fn projection(&self) -> impl Fn(Vec3) -> Vec2 + Copy + use<> {
        let (near, focal) = (self.near(), self.focal);
        let middle = Vec2::new(self.size[0] as f32, self.size[1] as f32) * 0.5;
        move |view| middle + Vec2::new(view.x, -view.y) * (focal / view.z.max(near))
    }

    /// Draws a triangle, smoothly shaded.
    pub fn triangle(&mut self, corners: [Vertex; 3], surface: Surface) {
        let positions = corners.map(|corner| corner.position);
        let facing =
            (corners[0].normal + corners[1].normal + corners[2].normal).dot(self.camera.eye() - positions[0]);
        let normals = corners.map(|corner| corner.normal * facing.signum());
        let (lights, is_ground) = match surface {
            Surface::Ground => {
                self.lowest = positions.iter().fold(self.lowest, |lowest, it| lowest.min(it.y));
                (normals, true)
            }
            Surface::Solid(colour) => {
                self.shadows.iter_mut().for_each(|map| map.cast(positions, |_| |_| true));
                (normals.map(|normal| colour * self.light(normal, 1.0)), false)
            }
        };
        let lights = Mat3::from_cols(lights[0], lights[1], lights[2]);
        self.rasterise(positions, is_ground, |_| |_, weights| Some(lights * weights));
    }

    /// Draws a body and its shadow, after all the ground. What is hidden costs little, so it is quickest to draw the
    /// nearest bodies first.
    pub fn body(&mut self, body: &Body) {
        let (bounds, mut grid) = (body.bounds(), std::mem::take(&mut self.grid));
        if self.may_shade_ground(bounds) {
            self.shadows.iter_mut().for_each(|map| map.cast_body(body, bounds, &mut grid));
        }
        match self.on_screen(culling::corners(bounds)) {
            Some((window, [_, nearest])) => {
                let exposed = culling::narrowed(window, |x, y| self.sample(x, y).inverse_depth < nearest);
                exposed.inspect(|&window| self.body_within(body, window, &mut grid));
            }
            None => {
                for (shader, triangles) in body.parts() {
                    triangles.iter().for_each(|&triangle| self.body_triangle(body, triangle, shader));
                }
            }
        }
        self.grid = grid;
    }

    fn sample(&self, x: usize, y: usize) -> &Sample {
        &self.samples[y * self.size[0] + x]
    }

    /// The samples among some points with a pixel to spare, and the points' least and greatest inverse depth. None if
    /// the lens cuts through them.
    fn on_screen(&self, points: impl Iterator<Item = Vec3> + Clone) -> Option<(Window, [f32; 2])> {
        let views = points.map(|point| self.camera.view(point));
        let [near, far] =
            views.clone().fold([f32::MAX, f32::MIN], |[near, far], it| [near.min(it.z), far.max(it.z)]);
        let window =
            || culling::window_round(views.map(self.projection()), self.supersampling as f32, self.size);
        (near > self.near()).then(|| (window(), [far.recip(), near.recip()]))
    }

    /// False only if no ground is in sight where the shadow of a box could fall.
    fn may_shade_ground(&self, [low, high]: [Vec3; 2]) -> bool {
        // A shadow is blurred over the cells round it.
        let blur = 2.0 * self.shadows.iter().map(ShadowMap::cell).fold(0.0, f32::max);
        let corners = culling::corners([low - blur, high + blur]);
        let on_floor = |point: Vec3| point - self.sun * ((point.y - self.lowest).max(0.0) / self.sun.y);
        let Some(([low, high], [far, near])) = self.on_screen(corners.clone().chain(corners.map(on_floor)))
        else {
            return true;
        };
        let is_within = |it: &Sample| it.is_ground && (far..=near).contains(&it.inverse_depth);
        (low.y..high.y).rev().any(|y| (low.x..high.x).any(|x| is_within(self.sample(x as usize, y as usize))))
    }

    /// Draws the triangles that show in a window. `grid` is a buffer.
    fn body_within(&mut self, body: &Body, window: Window, grid: &mut Vec<GridPoint>) {
        let (views, project) = (body.positions().map(|it| self.camera.view(it)), self.projection());
        grid.clear();
        grid.extend(views.map(|view| GridPoint::new(project(view), view.z.recip(), window)));
        for (shader, triangles) in body.parts() {
            for &triangle @ [a, b, c] in triangles {
                let on_grid = [&grid[a as usize], &grid[b as usize], &grid[c as usize]];
                if may_show(on_grid, |x, y| self.sample(x, y).inverse_depth) {
                    self.body_triangle(body, triangle, shader);
                }
            }
        }
    }

    fn body_triangle(&mut self, body: &Body, triangle: [u32; 3], shader: &Shader) {
        let [a, b, c] = body.corners(triangle);
        let facing = (b - a).cross(c - a).dot(self.camera.eye() - a);
        if !body.is_closed || facing > 0.0 {
            let light = |normal: Vec3| self.light(normal, 1.0) + FILL_LIGHT * normal.dot(self.fill).max(0.0);
            let normal = |vertex: u32| Vec3::from(body.normals[vertex as usize]) * facing.signum();
            let lights = Vec3::from(triangle.map(|vertex| light(normal(vertex))));
            let (width, supersampling, is_opaque) = (self.size[0], self.supersampling, shader.is_opaque());
            self.rasterise([a, b, c], false, |on_screen| {
                let face = shader.on_triangle(body.skin, triangle, on_screen);
                move |index, weights| {
                    // A see-through surface covers its share of each pixel's samples.
                    let rank = || index / width % supersampling * supersampling + index % supersampling;
                    let threshold = || (rank() as f32 + 0.5) / (supersampling * supersampling) as f32;
                    (is_opaque || face.covers(weights, threshold()))
                        .then(|| face.colour(weights) * lights.dot(weights))
                }
            });
        }
    }

    /// The light on a face that is reached by a share of the sun.
    fn light(&self, normal: Vec3, unshaded: f32) -> f32 {
        SKY_LIGHT + ZENITH_LIGHT * normal.y + SUN_LIGHT * normal.dot(self.sun).max(0.0) * unshaded
    }

    /// Draws a flat-shaded triangle.
    pub fn flat_triangle(&mut self, corners: [Vec3; 3], surface: Surface) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
        self.triangle(corners.map(|position| Vertex { position, normal }), surface);
    }

    /// Fills the samples at which a triangle is nearest. `shader` is given the corners on the sample grid, and returns
    /// the fragment function. That takes a sample's index and barycentric weights, and returns its light, or `None` for
    /// a hole.
    fn rasterise<S: Fn(usize, Vec3) -> Option<Vec3>>(
        &mut self,
        corners: [Vec3; 3],
        is_ground: bool,
        shader: impl Fn([Vec2; 3]) -> S,
    ) {
        let (near, project) = (self.near(), self.projection());
        let views = corners.map(|corner| self.camera.view(corner));
        let (polygon, count) = clip([0, 1, 2].map(|i| (views[i], Vec3::AXES[i])), near);
        // Most triangles of a far crowd cover no sample, so the shader is made when it is first needed.
        let mut shade = None;
        for i in 2..count {
            let piece = [polygon[0], polygon[i - 1], polygon[i]];
            // Divided by depth, the weights vary evenly across the screen.
            let values = piece.map(|(view, weights)| weights / view.z);
            triangle::fill(piece.map(|(view, _)| project(view)), values, self.size, |index, value| {
                let inverse_depth = value.element_sum();
                if inverse_depth > self.samples[index].inverse_depth
                    && let Some(light) =
                        shade.get_or_insert_with(|| shader(views.map(project)))(index, value / inverse_depth)
                {
                    self.samples[index] = Sample { inverse_depth, light, is_ground };
                }
            });
        }
    }

    /// Lights each sample, and averages them into pixels. The ground's squares are `square` metres wide.
    pub fn resolve(&self, environment: &Environment, surfaces: &SurfaceColours, square: f32) -> Picture {
        let [width, height] = self.size.map(|samples| samples / self.supersampling);
        let phase =
            self.camera.target.xz().map(|metres| metres.rem_euclid(2.0 * f64::from(square))).as_vec2();
        let mut pixels = Vec::with_capacity(width * height);
        let (mut sums, is_upright) = (vec![Vec3::ZERO; width], self.camera.is_upright());
        for (y, row) in self.samples.chunks_exact(self.size[0]).enumerate() {
            let axes = self.camera.axes;
            let step = axes.x_axis / self.focal;
            let ahead =
                axes.z_axis + axes.y_axis * ((self.size[1] as f32 * 0.5 - y as f32 - 0.5) / self.focal);
            let first = ahead - step * (self.size[0] as f32 * 0.5 - 0.5);
            let sky = environment.sky(ahead.y);
            for (x, (sum, samples)) in sums.iter_mut().zip(row.chunks_exact(self.supersampling)).enumerate() {
                // Neighbouring samples of ground look alike, and shading them is most of the work.
                let ray = first + step * (x * self.supersampling) as f32;
                let mut ground = None;
                for sample in samples {
                    let shade = || self.shade(sample, ray, environment, surfaces, (phase, square));
                    *sum += match sample {
                        Sample { inverse_depth: 0.0, .. } if is_upright => sky,
                        Sample { inverse_depth: 0.0, .. } => environment.sky(ray.y),
                        Sample { is_ground: true, .. } => *ground.get_or_insert_with(shade),
                        _ => shade(),
                    };
                }
            }
            if (y + 1) % self.supersampling == 0 {
                let share = 1.0 / (self.supersampling * self.supersampling) as f32;
                pixels.extend(sums.iter_mut().map(|sum| encode(std::mem::take(sum) * share)));
            }
        }
        Picture { width, height, pixels }
    }

    #[inline]
    fn shade(
        &self,
        sample: &Sample,
        ray: Vec3,
        environment: &Environment,
        surfaces: &SurfaceColours,
        (phase, square): (Vec2, f32),
    ) -> Vec3 {
        let depth = 1.0 / sample.inverse_depth;
        let beyond = (depth / self.camera.distance.max(environment.clear) - 0.9).max(0.0);
        let clearness = 1.0 / (1.0 + environment.haziness * beyond * (0.5 + beyond));
        let colour = if sample.is_ground {
            let point = self.camera.eye() + ray * depth;
            // The offset keeps the cell's number positive, where casting rounds down.
            let cell = (point.xz() + phase) / square + 4096.0;
            let chequer = ((cell.x as i32 ^ cell.y as i32) & 1) as f32 - 0.5;
            let level =
                surfaces.at(self.camera.target.xz() + point.xz().as_dvec2()).unwrap_or(environment.ground);
            let normal = sample.light;
            let ground =
                decode(environment.rock).lerp(decode(level), ((normal.y - 0.45) * 4.0).clamp(0.0, 1.0));
            let unshaded = self.shadows.iter().find_map(|map| map.light(point)).unwrap_or(1.0);
            // The squares fade before they are small enough to shimmer.
            let contrast = 0.08 * clearness * (2.0 - depth / (25.0 * square)).clamp(0.0, 1.0);
            ground * (self.light(normal, unshaded) * (1.0 + contrast * chequer))
        } else {
            sample.light
        };
        // In linear light a little haze pales a dark coat a lot, so it comes on gently.
        let haze = 1.0 - clearness;
        colour.lerp(decode(environment.haze), haze * haze.sqrt())
    }
}

/// A point in view space, and its barycentric weights in the unclipped triangle.
type ClipVertex = (Vec3, Vec3);

/// The part of a triangle at least `near` ahead of the lens, and how many corners that has.
fn clip(corners: [ClipVertex; 3], near: f32) -> ([ClipVertex; 4], usize) {
    let mut polygon = [corners[0]; 4];
    let mut count = 0;
    for (i, &(from, weights)) in corners.iter().enumerate() {
        let (to, next_weights) = corners[(i + 1) % 3];
        if from.z >= near {
            polygon[count] = (from, weights);
            count += 1;
        }
        if (from.z >= near) != (to.z >= near) {
            let t = (near - from.z) / (to.z - from.z);
            polygon[count] = (from.lerp(to, t).with_z(near), weights.lerp(next_weights, t));
            count += 1;
        }
    }
    (polygon, count)
}
