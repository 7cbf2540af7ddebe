//! Times sampling, blending and model matrices beside ozz-animation-rs, on one thread:
//! `benches/posing/with-ozz run --release`. With `CROWDSIM_TEST_DATA` set, it also times a Rocketbox person.

mod archive;
mod engines;
mod race;
mod rigs;

use engines::{CrowdSim, Ozz};
use race::{Crowd, Engine, Failure};

/// Metres by which a joint may be apart in the two engines. ozz's keys are thinned and quantised, and crowdSim's are not.
const TOLERANCE: f32 = 0.01;

fn main() -> Result<(), Failure> {
    println!(
        "| Rig | Clips blended | Bodies | ozz, ns a body | crowdSim, ns a body | Speed, ozz = 1 | Furthest apart |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for rig in rigs::all()? {
        // The contexts of ten bodies stay in the processor's caches, which is ozz's best case.
        for (clips, bodies) in [(1, 10), (2, 10), (2, 10_000)] {
            let crowd = Crowd::new(&rig, clips, bodies);
            let mut engines: [&mut dyn Engine; 2] = [&mut Ozz::new(&rig, &crowd)?, &mut CrowdSim::new(&rig)];
            let gap = race::furthest_apart(&crowd, &mut engines)?;
            if gap > TOLERANCE {
                return Err(format!("{}: a joint is {gap} m apart in the two engines", rig.name).into());
            }
            let [theirs, ours] = race::race(&crowd, &mut engines)?;
            let (name, ratio, gap) = (&rig.name, theirs / ours, 1e3 * gap);
            println!(
                "| {name} | {clips} | {bodies} | {theirs:.0} | {ours:.0} | **{ratio:.1}** | {gap:.1} mm |"
            );
        }
    }
    Ok(())
}
