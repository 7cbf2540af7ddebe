//! Keys, springs and morphs against their formulas.

use crowdsim_geometry::{Ease, InBetween, Keys, Morph, Spring};
use glam::{DVec3, Vec3, vec3};

fn keys(values: &[f64], way: InBetween, ease: Ease, repeats: bool) -> Keys {
    let times = (0..values.len()).map(|key| key as f64).collect();
    Keys::new(times, values.iter().map(|&x| DVec3::X * x).collect(), way, ease, repeats)
}

#[track_caller]
fn near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
}

#[test]
fn cubics_agree_and_hold_their_ends() {
    let rise = |way| keys(&[0.0, 1.0], way, Ease::Constant, false);
    near(rise(InBetween::Hermite(Vec::new())).at(0.25).x, 0.15625);
    let hermite = rise(InBetween::Hermite(vec![DVec3::X * 3.0, DVec3::X * -1.5]));
    let bezier = rise(InBetween::Bezier(vec![DVec3::X, DVec3::X * 1.5]));
    (0..10).map(|tenth| f64::from(tenth) / 10.0).for_each(|time| near(hermite.at(time).x, bezier.at(time).x));
    assert_eq!([-5.0, 9.0].map(|time| hermite.at(time).x), [0.0, 1.0]);
}

#[test]
fn a_smooth_curve_overshoots_no_key() {
    let smooth = keys(&[0.0, 0.1, 5.0, 5.0, 1.0], InBetween::Hermite(Vec::new()), Ease::Constant, false);
    assert!((0..400).all(|step| (0.0..=5.0).contains(&smooth.at(f64::from(step) / 100.0).x)));
}

#[test]
fn easing_times_each_span_and_cycles_wrap() {
    let cycle = keys(&[0.0, 1.0, 0.0], InBetween::Linear, Ease::Both, true);
    near(cycle.at(0.25).x, 0.1464);
    near(cycle.at(2e6 + 1.25).x, 0.8536);
}

#[test]
fn a_throw_lands_on_its_key_under_a_constant_force() {
    let gravity = DVec3::NEG_Y * 9.81;
    let throw = keys(&[0.0, 30.0], InBetween::Thrown(gravity), Ease::Constant, false);
    near(throw.at(0.5).y, 9.81 / 8.0);
    assert!(throw.force(0.3, 0.1).abs_diff_eq(gravity, 1e-9) && throw.at(1.0) == DVec3::X * 30.0);
}

#[test]
fn springs_swing_settle_and_obey_their_force() {
    let released = |damping, time| Spring { stiffness: 100.0, damping }.after([1.0, 0.0], time);
    near(released(2.0, 1.0)[0], -0.33685);
    near(released(0.0, 1.0)[0], libm::cos(10.0));
    near(released(20.0, 0.1)[0], 2.0 * libm::exp(-1.0));
    for damping in [0.0, 2.0, 20.0, 50.0] {
        let ([offset, velocity], step) = (released(damping, 0.2), 1e-7);
        near(
            (released(damping, 0.2 + step)[1] - velocity) / step / 100.0,
            -offset - damping * velocity / 100.0,
        );
        assert!(released(damping, 1e6)[0].abs() <= 1.0);
    }
    let pulled = InBetween::Sprung(Spring { stiffness: 100.0, damping: 2.0 });
    near(keys(&[1.0, 0.0], pulled, Ease::Constant, false).at(2.0).x, -0.33685);
}

#[test]
fn a_morph_keeps_every_vertex_of_both_outlines() {
    let ring = |count: usize, turn: f32| -> Vec<Vec3> {
        let angles = (0..count).map(|index| turn * std::f32::consts::TAU * index as f32 / count as f32);
        angles.map(|angle| vec3(libm::cosf(angle), 0.0, libm::sinf(angle))).collect()
    };
    for (few, many, closed) in (2..12).flat_map(|few| (few..40).map(move |many| (few, many, many % 2 == 0))) {
        let (from, to) = (ring(few, 1.0), ring(many, -1.0));
        let morph = Morph::new(&from, &to, closed);
        assert_eq!(morph.at(0.5).len(), many);
        for (share, outline) in [(0.0, &from), (1.0, &to)] {
            assert!(
                outline.iter().all(|vertex| morph.at(share).iter().any(|at| at.distance(*vertex) < 1e-5))
            );
        }
    }
    // Wound the other way, it still does not collapse on its way.
    assert!(Morph::new(&ring(4, 1.0), &ring(12, -1.0), true).at(0.5).iter().all(|at| at.length() > 0.8));
}
