//! A finished picture, and the writing that goes on top of it.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::colours::{Colour, mix};

const LINE: usize = 18;
pub const LETTER: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);
const MARGIN: usize = 8;

/// Rows of pixels from the top.
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Colour>,
}

/// A line of a panel: texts, each perhaps after a patch of colour.
pub type Line = Vec<(Option<Colour>, String)>;

/// The corner that a panel sits in.
#[derive(Clone, Copy)]
pub enum Corner {
    TopLeft,
    BottomLeft,
}

impl Picture {
    /// Writes lines on a dark panel. Those that would fill over half the height are left out.
    pub fn panel(&mut self, corner: Corner, lines: &[Line]) {
        let lines = &lines[..lines.len().min(self.height / 2 / LINE)];
        // In letters, with room for the patch and for a gap after the text.
        let length = |(patch, text): &(Option<Colour>, String)| {
            text.chars().count() + 2 * usize::from(patch.is_some()) + 2
        };
        let column = |i: usize| lines.iter().filter_map(|line| line.get(i)).map(length).max();
        let columns: Vec<_> = (0..).map_while(column).collect();
        let Some(longest) = columns.iter().sum::<usize>().checked_sub(2) else { return };
        let size = [longest * LETTER + 2 * MARGIN, lines.len() * LINE + MARGIN];
        let top = match corner {
            Corner::TopLeft => MARGIN,
            Corner::BottomLeft => self.height.saturating_sub(size[1] + MARGIN),
        };
        self.rectangle([MARGIN, top], size, [24, 28, 34]);
        for (row, line) in lines.iter().enumerate() {
            let (mut x, y) = (2 * MARGIN, top + MARGIN / 2 + row * LINE + 1);
            for ((patch, text), letters) in line.iter().zip(&columns) {
                if let Some(colour) = patch {
                    self.rectangle([x, y + 3], [10, 10], *colour);
                }
                self.text([x + 2 * LETTER * usize::from(patch.is_some()), y], text);
                x += letters * LETTER;
            }
        }
    }

    fn rectangle(&mut self, [left, top]: [usize; 2], [width, height]: [usize; 2], colour: Colour) {
        for y in top..top + height {
            for x in left..left + width {
                self.blend(x, y, colour, 1.0);
            }
        }
    }

    pub fn text(&mut self, [left, top]: [usize; 2], text: &str) {
        let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
        for (place, glyph) in
            text.chars().filter_map(|letter| glyph(letter).or_else(|| glyph('?'))).enumerate()
        {
            for (y, row) in glyph.rows().enumerate() {
                for (x, &ink) in row.iter().enumerate() {
                    self.blend(left + place * LETTER + x, top + y, [255; 3], (f32::from(ink) / 255.0).sqrt());
                }
            }
        }
    }

    pub fn blend(&mut self, x: usize, y: usize, colour: Colour, amount: f32) {
        if x < self.width && y < self.height {
            let pixel = &mut self.pixels[y * self.width + x];
            *pixel = mix(*pixel, colour, amount);
        }
    }
}
