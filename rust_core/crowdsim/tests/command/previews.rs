//! `preview`: the pictures decode, and show the agents where they should be.

use std::io::Cursor;

use crate::Desk;

/// A PNG's width, and its pixels.
fn read_png(desk: &Desk, name: &str) -> (usize, Vec<[u8; 3]>) {
    let mut reader = png::Decoder::new(Cursor::new(desk.bytes(name))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width;
    (width as usize, bytes.as_chunks().0.to_vec())
}

/// The columns of the pixels that are strongly red (0) or blue (2).
fn columns((width, pixels): &(usize, Vec<[u8; 3]>), part: usize) -> Vec<usize> {
    let is_strong = |pixel: [u8; 3]| pixel[part] / 3 * 2 > pixel[1].max(pixel[2 - part]) && pixel[part] > 60;
    (0..pixels.len()).filter(|&i| is_strong(pixels[i])).map(|i| i % width).collect()
}

#[test]
fn each_army_is_in_the_picture_on_its_own_side() {
    let desk = Desk::with_fight();
    // Too narrow for the legend, whose patches have the same colours.
    for (angle, left, right) in [("", 0, 2), ("--angle 180,30", 2, 0)] {
        desk.ok(&format!("preview fight.crowd -o a.png --frame -10 --size 300x200 {angle}"));
        let picture = read_png(&desk, "a.png");
        let (left, right) = (columns(&picture, left), columns(&picture, right));
        assert!(left.len() > 300 && left.iter().all(|x| (1..150).contains(x)));
        assert!(right.len() > 300 && right.iter().all(|x| (150..299).contains(x)));
    }
}

#[test]
fn a_close_up_shows_its_subject_large() {
    let desk = Desk::with_fight();
    for subject in ["--agent 0", "--at -3,1,0"] {
        desk.ok(&format!("preview fight.crowd -o a.png --frame -10 --size 200x200 --distance 5 {subject}"));
        let picture = read_png(&desk, "a.png");
        assert!(columns(&picture, 0).len() > 2000 && columns(&picture, 2).is_empty(), "{subject}");
    }
}

#[test]
fn a_gif_plays_in_real_time_and_follows_a_flock_that_travels() {
    let desk = Desk::new();
    desk.write(
        "far.toml",
        "[[group]]\nname = 'red'\nkind = 'bird'\ncount = 30\nat = [0, 20, 0]\ngoal = [9000, 20, 0]",
    );
    desk.ok("run far.toml");
    desk.ok("preview far.crowd -o far.gif --size 240x160 --every 8");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut shown, mut delays) = ((240, vec![[0; 3]; 240 * 160]), Vec::new());
    for frame in options.read_info(Cursor::new(desk.bytes("far.gif"))).unwrap() {
        let frame = frame.unwrap();
        for (pixel, &[red, green, blue, alpha]) in shown.1.iter_mut().zip(frame.buffer.as_chunks().0) {
            *pixel = if alpha == 0 { *pixel } else { [red, green, blue] };
        }
        let birds = columns(&shown, 0);
        assert!(birds.len() > 30 && birds.iter().all(|x| (1..239).contains(x)), "picture {}", delays.len());
        delays.push(frame.delay);
    }
    assert_eq!((delays.len(), delays.iter().sum::<u16>()), (30, 1000));
}
