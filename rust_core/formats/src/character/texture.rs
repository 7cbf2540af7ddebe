//! Textures, reduced to a few flat colours.

use std::io::Cursor;

use glam::{Vec2, Vec3};

/// The longest side of a picture that is read, in pixels.
const MAX_SIDE: usize = 8192;
/// The most colours that one mesh is given.
const MAX_COLOURS: usize = 12;

pub(super) struct Texture {
    size: [usize; 2],
    channels: usize,
    bytes: Vec<u8>,
}

impl Texture {
    /// Decodes a PNG or a JPEG. A picture that cannot be read costs only its colours.
    pub fn decode(file: &[u8]) -> Option<Self> {
        let (size, bytes) = if file.starts_with(b"\x89PNG") {
            let mut decoder = png::Decoder::new(Cursor::new(file));
            decoder.set_transformations(png::Transformations::normalize_to_color8());
            let mut reader = decoder.read_info().ok()?;
            let size = [reader.info().width as usize, reader.info().height as usize];
            let mut bytes =
                vec![0; reader.output_buffer_size().filter(|_| size[0].max(size[1]) <= MAX_SIDE)?];
            reader.next_frame(&mut bytes).ok()?;
            (size, bytes)
        } else {
            let mut decoder = zune_jpeg::JpegDecoder::new(Cursor::new(file));
            decoder.decode_headers().ok()?;
            let size: [usize; 2] = decoder.dimensions().filter(|(x, y)| *x.max(y) <= MAX_SIDE)?.into();
            (size, decoder.decode().ok()?)
        };
        let channels = bytes.len().checked_div(size[0] * size[1]).filter(|&channels| channels > 0)?;
        Some(Self { size, channels, bytes })
    }

    /// The colour at a place, from 0 to 1 as stored. V runs down the picture.
    fn at(&self, uv: Vec2) -> Vec3 {
        let [x, y] =
            [0, 1].map(|i| ((uv[i].rem_euclid(1.0) * self.size[i] as f32) as usize).min(self.size[i] - 1));
        let pixel = &self.bytes[(y * self.size[0] + x) * self.channels..];
        Vec3::from([0, 1, 2].map(|i| f32::from(pixel[if self.channels < 3 { 0 } else { i }]) / 255.0))
    }

    /// Multiplies each triangle's colour by the one of a few that is nearest to the texture at its middle.
    pub fn paint(&self, triangles: &mut [([u32; 3], [f32; 3])], uvs: &[Vec2]) {
        let mut palette: Vec<Vec3> = Vec::new();
        for (corners, colour) in triangles {
            let middle: Vec2 = corners.iter().filter_map(|&corner| uvs.get(corner as usize)).sum();
            let seen = self.at(middle / 3.0);
            let nearest =
                palette.iter().copied().min_by(|a, b| a.distance(seen).total_cmp(&b.distance(seen)));
            let chosen = nearest.filter(|near| near.distance(seen) < 0.16 || palette.len() == MAX_COLOURS);
            palette.extend(chosen.is_none().then_some(seen));
            let linear = chosen.unwrap_or(seen).map(|share| libm::powf(share, 2.2));
            *colour = (linear * Vec3::from(*colour)).into();
        }
    }
}
