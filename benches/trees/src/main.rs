//! Times the four kinds of k-DOP tree beside parry3d, on one thread, and checks that they agree.
//!
//! `cargo run --release --manifest-path benches/trees/Cargo.toml -- MESH.obj`

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use crowdsim_geometry::DopTree;
use glam::Vec3;
use parry3d::math::{Pose, Vector};
use parry3d::query::{self, PointQuery, Ray, RayCast};
use parry3d::shape::{Capsule, TriMesh};

const QUERIES: usize = 20_000;
/// Contenders take turns, and each keeps its best round.
const ROUNDS: usize = 15;
const KINDS: [&str; 4] = ["Ground ray", "Line of sight", "Nearest point", "Capsule, 3 m"];
const REACH: f32 = 5.0;
const RADIUS: f32 = 0.3;

/// Answers a query of one kind from an eye point and a direction: a distance, or -1 for nothing.
type Answer = Box<dyn Fn(usize, Vec3, Vec3) -> f32>;
type Build = fn(&[[Vec3; 3]]) -> Answer;

fn ours<const K: usize>(triangles: &[[Vec3; 3]]) -> Answer {
    let tree = DopTree::<K>::new(triangles.to_vec());
    Box::new(move |kind, eye, direction| {
        match kind {
            0 => tree.cast(eye, -Vec3::Y, REACH).map(|hit| hit.distance),
            1 => tree.cast(eye, direction, 50.0).map(|hit| hit.distance),
            2 => tree.nearest(eye, REACH).map(|near| near.distance),
            _ => tree.clearance(eye, eye + 3.0 * direction, RADIUS).map(|_| 0.0),
        }
        .unwrap_or(-1.0)
    })
}

fn parry(triangles: &[[Vec3; 3]]) -> Answer {
    let vector = |v: Vec3| Vector::from(v.to_array());
    let indices = (0..triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let vertices = triangles.iter().flatten().copied().map(vector).collect();
    let mesh = TriMesh::new(vertices, indices).expect("the mesh has triangles");
    Box::new(move |kind, eye, direction| {
        let (eye, direction) = (vector(eye), vector(direction));
        match kind {
            0 => mesh.cast_local_ray(&Ray::new(eye, -Vector::Y), REACH, false),
            1 => mesh.cast_local_ray(&Ray::new(eye, direction), 50.0, false),
            2 => mesh.project_local_point_with_max_dist(eye, false, REACH).map(|on| on.point.distance(eye)),
            _ => {
                let capsule = Capsule::new(eye, eye + 3.0 * direction, RADIUS);
                let test = query::intersection_test(&Pose::IDENTITY, &mesh, &Pose::IDENTITY, &capsule);
                test.expect("parry3d tests capsules against meshes").intersecting.then_some(0.0)
            }
        }
        .unwrap_or(-1.0)
    })
}

fn read_obj(text: &str) -> Result<Vec<[Vec3; 3]>, Box<dyn Error>> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for line in text.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["v", x, y, z, ..] => vertices.push(Vec3::new(x.parse()?, y.parse()?, z.parse()?)),
            ["f", a, ref rest @ ..] => {
                let vertex = |word: &str| -> Result<Vec3, Box<dyn Error>> {
                    let number: usize = word.split('/').next().unwrap_or(word).parse()?;
                    Ok(*vertices.get(number.wrapping_sub(1)).ok_or("a face names a missing vertex")?)
                };
                for pair in rest.windows(2) {
                    triangles.push([vertex(a)?, vertex(pair[0])?, vertex(pair[1])?]);
                }
            }
            _ => {}
        }
    }
    Ok(triangles)
}

/// Eyes 1.6 m above the floors, spread by area, looking roughly level.
fn eyes(triangles: &[[Vec3; 3]]) -> Vec<(Vec3, Vec3)> {
    let mut total = 0.0;
    let areas = triangles.iter().map(|&[a, b, c]| {
        let normal = (b - a).cross(c - a);
        total += if normal.y > 0.7 * normal.length() { normal.y } else { 0.0 };
        total
    });
    let areas: Vec<f32> = areas.collect();
    let eye = |i: usize| {
        let [t, u, v, x, y, z] =
            [2.0, 3.0, 5.0, 7.0, 11.0, 13.0_f64].map(|p| (p.sqrt() * i as f64).fract() as f32);
        let [a, b, c] = triangles[areas.partition_point(|&area| area < t * total)];
        (
            a.lerp(b.lerp(c, v), u.sqrt()) + 1.6 * Vec3::Y,
            Vec3::new(x - 0.5, 0.3 * (y - 0.5), z - 0.5).normalize(),
        )
    };
    (1..=QUERIES).map(eye).collect()
}

fn timed<T>(best: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    *best = best.min(start.elapsed().as_secs_f64());
    result
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of an OBJ file")?;
    let triangles = read_obj(&std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?)?;
    if triangles.is_empty() {
        return Err(format!("{path} has no faces").into());
    }
    let eyes = eyes(&triangles);
    let contenders: [(&str, Build); 5] = [
        ("parry3d", parry),
        ("k = 6", ours::<6>),
        ("k = 14", ours::<14>),
        ("k = 18", ours::<18>),
        ("k = 26", ours::<26>),
    ];
    let mut seconds = [[f64::MAX; 1 + KINDS.len()]; 5];
    let mut answers = vec![Vec::new(); 5];
    for _ in 0..ROUNDS {
        for ((contender, seconds), answers) in contenders.iter().zip(&mut seconds).zip(&mut answers) {
            let answer = timed(&mut seconds[0], || contender.1(&triangles));
            answers.clear();
            for (kind, best) in seconds[1..].iter_mut().enumerate() {
                timed(best, || {
                    answers.extend(eyes.iter().map(|&(eye, direction)| answer(kind, eye, direction)))
                });
            }
        }
    }
    println!("{} triangles. In brackets: speed as a multiple of parry3d's.\n", triangles.len());
    println!("| Tree | Build | {} | Answers over 1 mm from parry3d's |\n|-|-|-|-|-|-|-|", KINDS.join(" | "));
    for ((contender, own), given) in contenders.iter().zip(&seconds).zip(&answers) {
        print!("| {} | {:.1} ms ({:.2}) |", contender.0, own[0] * 1e3, seconds[0][0] / own[0]);
        for (own, peer) in own.iter().zip(&seconds[0]).skip(1) {
            print!(" {:.0} ns ({:.2}) |", own * 1e9 / QUERIES as f64, peer / own);
        }
        let differing = given.iter().zip(&answers[0]).filter(|(a, b)| (*a - *b).abs() > 1e-3).count();
        println!(" {differing} of {} |", given.len());
    }
    Ok(())
}
