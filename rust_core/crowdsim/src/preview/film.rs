//! Pictures as an MP4 film, which ffmpeg encodes.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::process::{Command, Stdio};

use crowdsim_formats::{AtomicFile, Cache, Error, Result};
use indicatif::ProgressBar;

use super::stage::Stage;
use super::{View, painter};

/// Players want an even size, and the colours of HD television.
const ENCODING: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p \
                        -colorspace bt709 -color_primaries bt709 -color_trc bt709 -movflags +faststart";

/// Draws `every` so many of `frames`, of which there is at least one, to play in real time.
pub fn write_mp4(
    cache: &mut Cache,
    frames: &[i64],
    every: Option<u32>,
    view: &View,
    file: &mut AtomicFile,
    bar: &ProgressBar,
) -> Result<()> {
    let (path, every) = (file.path().to_owned(), every.unwrap_or(1));
    let failed = |cause: io::Error| Error::writing(&path, cause);
    // ffmpeg reads meanings into file names, so it is given none of the user's.
    let folder = tempfile::tempdir().map_err(failed)?;
    let [film, log] = ["film.mp4", "log"].map(|name| folder.path().join(name));
    let (rate, [width, height]) = (cache.clock().fps / f64::from(every), view.size);
    let input = format!("-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -framerate {rate} -i -");
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(input.split(' ')).args(ENCODING.split(' ')).arg(&film);
    ffmpeg.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(File::create(&log).map_err(failed)?);
    let mut ffmpeg = ffmpeg.spawn().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Error::new(
            &path,
            "an .mp4 needs ffmpeg, which is not on the PATH; install it, or write a .gif or an .html",
        ),
        _ => Error::writing(&path, format!("ffmpeg would not start ({cause})")),
    })?;

    let frames: Vec<_> = frames.iter().copied().step_by(every as usize).collect();
    bar.set_length(frames.len() as u64);
    let fed = ffmpeg.stdin.take().map_or(Ok(()), |mut pipe| {
        let (stage, moments) = Stage::plan(cache, &frames, view, 1.0)?;
        let (mut draw, batch) = painter(cache, &stage, &path)?;
        for moments in moments.chunks(batch) {
            draw(moments)?
                .iter()
                .try_for_each(|it| pipe.write_all(it.pixels.as_flattened()))
                .map_err(failed)?;
            bar.inc(moments.len() as u64);
        }
        Ok(())
    });
    let status = ffmpeg.wait().map_err(failed)?;
    // A broken pipe only says that ffmpeg stopped. Its own words say why.
    if !status.success() && !fed.as_ref().is_err_and(|error: &Error| error.path != path) {
        let words = fs::read_to_string(log).unwrap_or_default();
        let why = words.lines().next().map_or(status.to_string(), str::to_owned);
        return Err(Error::writing(&path, format!("ffmpeg failed ({why})")));
    }
    fed?;
    File::open(film).and_then(|mut film| io::copy(&mut film, file)).map(drop).map_err(failed)
}
