//! MEL's maths functions.

use std::cell::Cell;

use glam::{DQuat, DVec3};

use super::value::Value;
use crate::Result;

thread_local!(static RANDOM: Cell<u64> = const { Cell::new(0) });

/// The next of a repeatable series in 0..1. It is not Maya's series.
fn random() -> f64 {
    RANDOM.set(RANDOM.get().wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    (RANDOM.get() >> 11) as f64 / (1u64 << 53) as f64
}

fn of_one(name: &str, x: f64) -> Option<f64> {
    Some(match name {
        "abs" => x.abs(),
        "sign" => f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        "sqrt" => x.sqrt(),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "trunc" => x.trunc(),
        "exp" => libm::exp(x),
        "log" => libm::log(x),
        "log10" => libm::log10(x),
        "sin" => libm::sin(x),
        "cos" => libm::cos(x),
        "tan" => libm::tan(x),
        "sind" => libm::sin(x.to_radians()),
        "cosd" => libm::cos(x.to_radians()),
        "tand" => libm::tan(x.to_radians()),
        "asin" => libm::asin(x),
        "acos" => libm::acos(x),
        "atan" => libm::atan(x),
        "asind" => libm::asin(x).to_degrees(),
        "acosd" => libm::acos(x).to_degrees(),
        "atand" => libm::atan(x).to_degrees(),
        "deg_to_rad" => x.to_radians(),
        "rad_to_deg" => x.to_degrees(),
        "rand" => x * random(),
        _ => return None,
    })
}

fn of_numbers(name: &str, numbers: &[f64]) -> Option<f64> {
    let ramp = |low: f64, high: f64, x: f64| ((x - low) / (high - low)).clamp(0.0, 1.0);
    Some(match (name, numbers) {
        (_, &[x]) => return of_one(name, x),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("pow", &[a, b]) => libm::pow(a, b),
        ("fmod", &[a, b]) => a % b,
        ("hypot", &[a, b]) => libm::hypot(a, b),
        ("atan2", &[a, b]) => libm::atan2(a, b),
        ("atan2d", &[a, b]) => libm::atan2(a, b).to_degrees(),
        ("rand", &[a, b]) => a + (b - a) * random(),
        ("clamp", &[low, high, x]) => x.max(low).min(high),
        ("linstep", &[low, high, x]) => ramp(low, high, x),
        ("smoothstep", &[low, high, x]) => {
            let t = ramp(low, high, x);
            t * t * (3.0 - 2.0 * t)
        }
        _ => return None,
    })
}

pub fn call(name: &str, args: &[Value]) -> Result<Option<Value>> {
    Ok(Some(match (name, args) {
        ("abs", [Value::Vector(v)]) => Value::Vector(v.abs()),
        ("mag", [v]) => v.vector().length().into(),
        ("unit", [v]) => Value::Vector(v.vector().normalize_or_zero()),
        ("dot", [a, b]) => a.vector().dot(b.vector()).into(),
        ("cross", [a, b]) => Value::Vector(a.vector().cross(b.vector())),
        ("angle", [a, b]) => a.vector().angle_between(b.vector()).into(),
        ("rot", [v, axis, angle]) => Value::Vector(
            DQuat::from_axis_angle(axis.vector().normalize_or(DVec3::Y), angle.float()) * v.vector(),
        ),
        ("equivalent", [a, b]) => ((a.float() - b.float()).abs() <= 0.0001).into(),
        ("equivalentTol", [a, b, within]) => ((a.float() - b.float()).abs() <= within.float()).into(),
        ("seed", [seed]) => {
            RANDOM.set(seed.int() as u64);
            Value::Nothing
        }
        _ => {
            let Some(result) = of_numbers(name, &args.iter().map(Value::float).collect::<Vec<_>>()) else {
                return Ok(None);
            };
            if args.iter().any(|arg| matches!(arg, Value::Array(..))) {
                return Err(format!("{name} takes numbers, not an array"));
            }
            let whole = args.iter().all(|arg| matches!(arg, Value::Int(_)));
            let keeps_type = matches!(name, "abs" | "sign" | "min" | "max" | "clamp");
            if whole && keeps_type { Value::Int(result as i32) } else { result.into() }
        }
    }))
}
