//! Reading whole files, within a limit, and text in whatever encoding it was saved.

use std::fs;
use std::path::Path;

use crate::{Error, Result};

/// The bytes in a megabyte, in which the limits on files are given.
pub(crate) const MEGABYTE: u64 = 1 << 20;

/// A path's extension in lower case, which selects its format; empty when it has none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The size of a plain file. A folder is refused, and so is a pipe or a device, which may never end.
pub(crate) fn file_size(path: &Path) -> Result<u64> {
    let about = fs::metadata(path).map_err(|cause| Error::reading(path, cause))?;
    if !about.is_file() {
        return Err(Error::new(path, "is not a plain file; name a file, not a folder or a pipe"));
    }
    Ok(about.len())
}

/// Reads a file, unless it is larger than `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let size = file_size(path)?;
    if size > limit {
        let (size, limit) = (size.div_ceil(MEGABYTE), limit / MEGABYTE);
        let message = format!("is {size} MB, over the limit of {limit} MB for its kind; use a smaller file");
        return Err(Error::new(path, message));
    }
    fs::read(path).map_err(|cause| Error::reading(path, cause))
}

/// Reads a text file; see [`decode`].
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    read_bytes(path, limit).map(decode)
}

/// Decodes UTF-8, UTF-16 or else Windows-1252, drops byte-order marks, and ends every line with `\n`.
fn decode(bytes: Vec<u8>) -> String {
    use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => UTF_16LE.decode(&bytes).0.into_owned(),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => UTF_16BE.decode(&bytes).0.into_owned(),
        _ => String::from_utf8(bytes).unwrap_or_else(|e| WINDOWS_1252.decode(e.as_bytes()).0.into_owned()),
    };
    // Old Windows tools end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if !text.contains('\r') {
        return text;
    }
    // One copy, since the file may be a large share of memory.
    let (mut unified, mut rest) = (String::with_capacity(text.len()), text.as_str());
    while let Some((line, more)) = rest.split_once('\r') {
        unified.extend([line, "\n"]);
        rest = more.strip_prefix("\r\n").or(more.strip_prefix('\n')).unwrap_or(more);
    }
    unified + rest
}
