//! Filtered look-ups in the small copies of characters' textures.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use crowdsim_character::{Image, Pixels, Wrap};
use glam::{U8Vec4, Vec2, Vec4};

use crate::colours::{decode, encode};

/// The UDIM tile that a triangle with these UVs lies in, and what to add to the UVs to bring them into its picture.
pub fn tile_of([a, b, c]: [Vec2; 3]) -> (u16, Vec2) {
    let middle = (a + b + c) / 3.0;
    // Tiles are counted upwards, and V runs down.
    let (column, row) = (middle.x.floor().clamp(0.0, 9.0), (1.0 - middle.y).floor().clamp(0.0, 99.0));
    (Image::FIRST_TILE + (column + 10.0 * row) as u16, Vec2::new(-column, row))
}

/// A picture, and copies of it that halve down to one texel.
pub struct Mipmap {
    levels: Vec<Pixels>,
    /// Whether red, green and blue are in sRGB. Alpha never is.
    is_srgb: bool,
}

impl Mipmap {
    fn new(picture: &Pixels, is_srgb: bool) -> Self {
        let mut mipmap = Self { levels: vec![picture.clone()], is_srgb };
        while let Some(last) = mipmap.levels.last().filter(|last| last.size != [1, 1]) {
            let size = last.size.map(|side| side.div_ceil(2));
            let texel = |index: usize| {
                let middle = Vec2::new((index % size[0]) as f32, (index / size[0]) as f32) + 0.5;
                let mean = mipmap.bilinear(last, middle / sides(size), [Wrap::Clamp; 2]);
                let mut bytes = mean.to_array().map(|share| (255.0 * share + 0.5) as u8);
                if is_srgb {
                    bytes[..3].copy_from_slice(&encode(mean.truncate()));
                }
                bytes
            };
            let rgba = (0..size[0] * size[1]).map(texel).collect();
            mipmap.levels.push(Pixels { size, rgba });
        }
        mipmap
    }

    /// The level, which may lie between two, for samples whose UVs change by `steps` along a row and a column.
    pub fn level(&self, steps: [Vec2; 2]) -> f32 {
        let [across, down] = steps.map(|step| (step * sides(self.levels[0].size)).length_squared());
        (0.5 * libm::log2f(across.max(down).max(1.0))).min((self.levels.len() - 1) as f32)
    }

    /// Linear red, green, blue and alpha.
    pub fn sample(&self, uv: Vec2, level: f32, wrap: [Wrap; 2]) -> Vec4 {
        let finer = self.bilinear(&self.levels[level as usize], uv, wrap);
        match level - (level as usize) as f32 {
            0.0 => finer,
            part => finer.lerp(self.bilinear(&self.levels[level as usize + 1], uv, wrap), part),
        }
    }

    fn bilinear(&self, level: &Pixels, uv: Vec2, wrap: [Wrap; 2]) -> Vec4 {
        let at = uv * sides(level.size) - 0.5;
        let first = at.floor();
        let pair = |first: f32, side: usize, wrap: Wrap| {
            let index = i64::from(first as i32);
            [wrapped(index, side, wrap), wrapped(index + 1, side, wrap)]
        };
        let (columns, rows) = (pair(first.x, level.size[0], wrap[0]), pair(first.y, level.size[1], wrap[1]));
        let texel = |row: usize, column: usize| match level.rgba[row * level.size[0] + column] {
            [red, green, blue, alpha] if self.is_srgb => {
                decode([red, green, blue]).extend(f32::from(alpha) / 255.0)
            }
            bytes => U8Vec4::from(bytes).as_vec4() / 255.0,
        };
        let upper = texel(rows[0], columns[0]).lerp(texel(rows[0], columns[1]), at.x - first.x);
        let lower = texel(rows[1], columns[0]).lerp(texel(rows[1], columns[1]), at.x - first.x);
        upper.lerp(lower, at.y - first.y)
    }
}

fn sides(size: [usize; 2]) -> Vec2 {
    Vec2::new(size[0] as f32, size[1] as f32)
}

/// The texel that shows at an index along a side.
#[inline]
fn wrapped(index: i64, side: usize, wrap: Wrap) -> usize {
    let side = side as i64;
    (match wrap {
        _ if (0..side).contains(&index) => index,
        Wrap::Repeat => index.rem_euclid(side),
        Wrap::Clamp => index.clamp(0, side - 1),
        Wrap::Mirror => index.rem_euclid(2 * side).min((-1 - index).rem_euclid(2 * side)),
    }) as usize
}

/// An image's tiles, ready to be sampled.
pub struct Tiles {
    /// Held so that no other image can have its address.
    _image: Arc<Image>,
    is_udim: bool,
    mipmaps: BTreeMap<u16, Mipmap>,
}

impl Tiles {
    /// The picture under a triangle unless that tile is missing, its UVs in that picture, and how they wrap.
    pub fn for_triangle(&self, uvs: [Vec2; 3], wrap: [Wrap; 2]) -> Option<(&Mipmap, [Vec2; 3], [Wrap; 2])> {
        if !self.is_udim {
            return Some((self.mipmaps.get(&Image::FIRST_TILE)?, uvs, wrap));
        }
        let (tile, shift) = tile_of(uvs);
        Some((self.mipmaps.get(&tile)?, uvs.map(|uv| uv + shift), [Wrap::Clamp; 2]))
    }
}

/// The images that have been drawn so far, by address and by whether they are read as sRGB.
#[derive(Default)]
pub struct TextureCache(Mutex<HashMap<(usize, bool), Arc<Tiles>>>);

impl TextureCache {
    pub fn get(&self, image: &Arc<Image>, is_srgb: bool) -> Arc<Tiles> {
        let make = || {
            let mipmaps =
                image.tiles.iter().map(|(&number, tile)| (number, Mipmap::new(&tile.small, is_srgb)));
            Arc::new(Tiles { _image: image.clone(), is_udim: image.is_tiled(), mipmaps: mipmaps.collect() })
        };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry((Arc::as_ptr(image).addr(), is_srgb)).or_insert_with(make).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fine_chequer_is_sharp_from_near_and_half_as_bright_from_afar() {
        let rgba = (0..64).map(|index| [255 * ((index + index / 8) % 2); 4]).collect();
        let mipmap = Mipmap::new(&Pixels { size: [8, 8], rgba }, true);
        let seen = |step: f32| {
            let level = mipmap.level([Vec2::X * step, Vec2::Y * step]);
            mipmap.sample(Vec2::new(1.5, 0.5) / 8.0, level, [Wrap::Repeat; 2])
        };
        assert_eq!(seen(0.01), Vec4::ONE);
        for step in [0.25, 0.4, 100.0, f32::MAX] {
            assert!(seen(step).abs_diff_eq(Vec4::splat(0.5), 0.005), "{step}");
        }
    }

    #[test]
    fn each_wrap_shows_its_own_texels() {
        let row = |wrap| [-4, -1, 0, 2, 3, 4, 7].map(|index| wrapped(index, 3, wrap));
        assert_eq!(row(Wrap::Repeat), [2, 2, 0, 2, 0, 1, 1]);
        assert_eq!(row(Wrap::Clamp), [0, 0, 0, 2, 2, 2, 2]);
        assert_eq!(row(Wrap::Mirror), [2, 0, 0, 2, 2, 1, 1]);
    }

    #[test]
    fn udim_tiles_count_rightwards_and_upwards() {
        let tile = |u, v| tile_of([Vec2::new(u, v); 3]);
        assert_eq!(tile(0.5, 0.5), (1001, Vec2::ZERO));
        assert_eq!(tile(2.5, -0.5), (1013, Vec2::new(-2.0, 1.0)));
    }
}
