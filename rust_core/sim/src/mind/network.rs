//! Networks from sensors to effectors. The effectors are a turn to the right, a change of pace and a climb.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

use super::facts::Outlook;
use super::vocabulary::{Aspect, Fact, Vocabulary};
use crate::expression::Expression;
use crate::limits::MAX_NEURONS;
use crate::math::{flat, heading, level};
use crate::scene::Arbitration;
use crate::{Mode, Scene, SceneError, scene};

/// Each neuron's weights, and then its bias.
type Layer = Vec<Vec<f32>>;

pub struct Network {
    pub mode: Option<Mode>,
    /// Subjects, each with whether it attracts.
    nodes: Vec<(usize, bool)>,
    arbitration: Arbitration,
    inputs: Vec<Expression<Fact>>,
    layers: Vec<Layer>,
    pub weight: f32,
}

/// Reads a file of weights for that many inputs. Numbers are parted by spaces or commas; with semicolons or tabs between
/// them, a comma is a decimal point.
fn layers(text: &str, inputs: usize) -> Result<Vec<Layer>, String> {
    let (mut layers, mut is_new, mut neurons) = (Vec::<Layer>::new(), true, 0);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with('#')) {
        let line = if line.contains([';', '\t']) { line.replace(',', ".") } else { line.to_owned() }
            .replace('\u{2212}', "-");
        let words =
            line.split(|c: char| c.is_whitespace() || ",;\"".contains(c)).filter(|word| !word.is_empty());
        let read =
            |word: &str| word.parse().ok().filter(|weight: &f32| weight.abs() <= 1e6).ok_or(word.to_owned());
        let weights: Vec<f32> = words.map(read).collect::<Result<_, _>>().map_err(|word| {
            format!(
                "line {number} has {:?}: give numbers within a million",
                word.chars().take(20).collect::<String>()
            )
        })?;
        if std::mem::replace(&mut is_new, weights.is_empty()) && !is_new {
            layers.push(Vec::new());
        }
        let feeds = layers.len().checked_sub(2).map_or(inputs, |before| layers[before].len());
        neurons += usize::from(!is_new);
        if neurons > MAX_NEURONS {
            return Err(format!("has over {MAX_NEURONS} neurons: use a smaller network"));
        } else if !is_new && weights.len() != feeds + 1 {
            return Err(format!(
                "line {number} has {} numbers: give {feeds} weights and a bias",
                weights.len()
            ));
        }
        layers.last_mut().filter(|_| !is_new).into_iter().for_each(|layer| layer.push(weights.clone()));
    }
    match layers.last().map_or(0, Vec::len) {
        1..=3 => Ok(layers),
        outputs => Err(format!("ends in {outputs} neurons: give 1 to 3, for turn, pace and climb")),
    }
}

impl Network {
    pub fn new(network: &scene::Network, scene: &Scene, words: &Vocabulary) -> Result<Self, SceneError> {
        let (attract, avoid) = (words.subjects_in(network, "attract")?, words.subjects_in(network, "avoid")?);
        let nodes: Vec<_> =
            attract.into_iter().map(|it| (it, true)).chain(avoid.into_iter().map(|it| (it, false))).collect();
        let inputs = words.expressions(network, "inputs")?;
        let layers = match network.weights() {
            Some(name) => (scene.assets.texts.get(&name).ok_or("is not loaded".to_owned()))
                .and_then(|text| layers(text, inputs.len()))
                .map_err(|fault| network.error("weights", format!("`weights` {name:?} {fault}")))?,
            None if inputs.is_empty() && !nodes.is_empty() => Vec::new(),
            None => return Err(network.error("", "give `attract` or `avoid`, or `inputs` with `weights`")),
        };
        let (mode, arbitration, weight) = (words.mode_in(network)?, network.arbitrate(), network.weight());
        Ok(Self { mode, nodes, arbitration, inputs, layers, weight })
    }

    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        let nodes = self.nodes.iter().map(|node| Fact::Of(node.0, Aspect::Clarity));
        self.inputs.iter().flat_map(Expression::facts).chain(nodes)
    }

    /// The turn, the pace and the climb, each from -1 to 1.
    pub fn effectors(&self, outlook: &Outlook) -> Vec3 {
        let signals = self.nodes.iter().filter_map(|&(subject, attracts)| {
            let percept = outlook.percept(subject)?;
            let (bearing, rise) =
                (outlook.bearing_of(percept), outlook.offset_to(percept.place).normalize_or_zero().y);
            Some(if attracts {
                // It turns to a faint one as to a bright one, and slows as it comes up.
                let pace =
                    (outlook.gap_to(percept) / outlook.plan.bodies[outlook.id].speed.max(0.1) - 1.0).min(0.0);
                (Vec3::new(bearing / FRAC_PI_2, pace, rise), 0.5 * percept.clarity.sqrt())
            } else {
                let nearness = (1.0
                    - outlook.gap_to(percept) / outlook.plan.profile(outlook.id).alarm_distance)
                    .max(0.0);
                let urgency =
                    percept.clarity * nearness * nearness * (1.0 - bearing.abs() / FRAC_PI_2).max(0.0);
                (Vec3::new(-(1f32.copysign(bearing)), 0.0, -0.5 * rise), 3.0 * urgency)
            })
        });
        let (sum, total) = match self.arbitration {
            Arbitration::Blend => {
                signals.fold((Vec3::ZERO, 0.0), |sum, it| (sum.0 + it.0 * it.1, sum.1 + it.1))
            }
            Arbitration::Strongest => {
                signals.max_by(|a, b| a.1.total_cmp(&b.1)).map_or((Vec3::ZERO, 0.0), |it| (it.0 * it.1, it.1))
            }
        };
        let inputs =
            self.inputs.iter().map(|input| input.value(|fact| outlook.fact(fact)).clamp(-1e9, 1e9)).collect();
        let outputs = self.layers.iter().fold(inputs, |values: Vec<f32>, layer| {
            let sum = |weights: &Vec<f32>| {
                weights.iter().zip(values.iter().chain(&[1.0])).map(|(a, b)| a * b).sum::<f32>()
            };
            layer.iter().map(|weights| libm::tanhf(sum(weights))).collect()
        });
        let neural =
            Vec3::from_array(std::array::from_fn(|index| outputs.get(index).copied().unwrap_or(0.0)));
        (sum / total.max(1e-6) + neural).clamp(Vec3::NEG_ONE, Vec3::ONE)
    }

    /// The velocity that its effectors ask for.
    pub fn velocity(&self, outlook: &Outlook) -> Vec3 {
        let ([turn, pace, climb], body) =
            (self.effectors(outlook).to_array(), &outlook.plan.bodies[outlook.id]);
        let way = level(heading(outlook.state.poses.angles[outlook.id].y - turn * FRAC_PI_2)).with_y(climb);
        let way =
            if outlook.plan.profile(outlook.id).kind.walks() { level(flat(way)) } else { way.normalize() };
        way * (body.speed + pace * if pace < 0.0 { body.speed } else { body.max_speed - body.speed })
    }
}
