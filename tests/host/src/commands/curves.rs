//! Making and asking about NURBS curves.

use std::{f64::consts::TAU, sync::Arc};

use glam::DVec3;

use super::{Call, Entry, attributes::assign, name_of, names_of, shapes::shape};
use crate::{
    Result,
    graph::{
        Data, NodeId,
        curve::Curve,
        evaluate::{curve, world_matrix},
        scene,
    },
    mel::value::Value,
};

pub const COMMANDS: &[Entry] = &[
    ("curve", "name/n:1 degree/d:1 point/p:3 knot/k:1 worldSpace/ws", new_curve),
    ("circle", "name/n:1 radius/r:1 normal/nr:3 center/c:3 constructionHistory/ch:1", circle),
    ("pointOnCurve", "parameter/pr:1 turnOnPercentage/top:1 position/p", |call| {
        let curve = placed(call)?;
        let ([from, to], given) = (curve.domain(), call.number("parameter")?.unwrap_or(0.0));
        let parameter =
            if call.switch("turnOnPercentage", false)? { from + given * (to - from) } else { given };
        Ok(Value::floats((curve.point(parameter.clamp(from, to)) / unit()).to_array()))
    }),
    ("arclen", "", |call| {
        let curve = placed(call)?;
        let ([from, to], pieces) = (curve.domain(), 256 * (curve.points.len() - curve.degree));
        let at = |piece: usize| curve.point(from + (to - from) * piece as f64 / pieces as f64);
        Ok(((0..pieces).map(|piece| at(piece).distance(at(piece + 1))).sum::<f64>() / unit()).into())
    }),
];

fn unit() -> f64 {
    scene(|s| s.settings.linear.1)
}

fn placed(call: &Call) -> Result<Curve> {
    let name = call.names(0).pop().ok_or("No object given.")?;
    let shape = scene(|s| s.plug(&format!("{name}.create")))?.node;
    Some(curve(shape, world_matrix(shape))).filter(Curve::is_sound).ok_or(format!("{name} holds no curve."))
}

pub fn set_curve(shape: NodeId, curve: Curve) -> Result<()> {
    scene(|s| assign(s, s.own(shape, "create"), Data::Curve(Arc::new(curve))))
}

fn numbers(call: &Call, flag: &str) -> Result<Vec<f64>> {
    call.all(flag).map(Value::number).collect()
}

fn new_curve(call: &Call) -> Result<Value> {
    let points = numbers(call, "point")?.chunks(3).map(|point| DVec3::from_slice(point) * unit()).collect();
    let mut curve = Curve::clamped(call.number("degree")?.unwrap_or(3.0) as usize, points);
    if call.has("knot") {
        curve.knots = numbers(call, "knot")?;
    }
    if !curve.is_sound() {
        return Err("curve: too few points for the degree, or knots that do not fit them".into());
    }
    // Maya names the transform as asked, but the shape only `curveShape#`.
    let (transform, shape) = shape(call, "nurbsCurve", "curve#")?;
    scene(|s| {
        let name = s.free_name("curveShape#");
        s.change(crate::graph::changes::Change::Name(shape, name));
    });
    set_curve(shape, curve)?;
    Ok(name_of(transform).into())
}

/// Periodic, of eight spans, and with no history.
fn circle(call: &Call) -> Result<Value> {
    let vector =
        |flag, or| numbers(call, flag).map(|n| if n.is_empty() { or } else { DVec3::from_slice(&n) });
    let (across, along) = vector("normal", DVec3::Z)?.normalize_or(DVec3::Z).any_orthonormal_pair();
    let centre = vector("center", DVec3::ZERO)?;
    let reach = call.number("radius")?.unwrap_or(1.0) * 6.0 / (4.0 + 2.0 * libm::cos(TAU / 8.0));
    let point = |index: i32| {
        let (sin, cos) = libm::sincos(TAU * f64::from(index % 8) / 8.0);
        (centre + reach * (across * cos + along * sin)) * unit()
    };
    let (transform, shape) = shape(call, "nurbsCurve", "nurbsCircle#")?;
    set_curve(
        shape,
        Curve { degree: 3, knots: (-2..=10).map(f64::from).collect(), points: (0..11).map(point).collect() },
    )?;
    Ok(names_of([transform], false))
}
