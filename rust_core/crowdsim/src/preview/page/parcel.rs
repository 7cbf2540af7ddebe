//! The data that a page carries: lists of numbers, then JSON, then the JSON's offset as a u64, all deflated.

use serde_json::{Value, json};

#[derive(Default)]
pub struct Parcel(Vec<u8>);

impl Parcel {
    /// Adds numbers, rounded to steps of 1 / `scale`, and gives what stands for them in the JSON. Each is stored as its
    /// change from the one `stride` before it: doubled, with its sign in the lowest bit, and seven bits to a byte.
    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = f32>, stride: usize, scale: f32) -> Value {
        let (at, mut last, mut count) = (self.0.len(), vec![0; stride.max(1)], 0);
        for number in numbers {
            let whole = i64::from((number * scale).round() as i32);
            let change = whole - std::mem::replace(&mut last[count % stride.max(1)], whole);
            let mut rest = ((change << 1) ^ (change >> 63)) as u64;
            while rest > 127 {
                self.0.push(rest as u8 | 128);
                rest >>= 7;
            }
            self.0.push(rest as u8);
            count += 1;
        }
        json!({"at": at, "count": count, "stride": last.len(), "scale": scale})
    }

    /// Gives it as base 64, which cannot end the element that holds it, whatever the user's names are.
    pub fn seal(mut self, contents: &Value) -> String {
        let start = self.0.len() as u64;
        self.0.extend(contents.to_string().into_bytes());
        self.0.extend(start.to_le_bytes());
        base64(&miniz_oxide::deflate::compress_to_vec_zlib(&self.0, 5))
    }
}

pub fn base64(bytes: &[u8]) -> String {
    base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes)
}
