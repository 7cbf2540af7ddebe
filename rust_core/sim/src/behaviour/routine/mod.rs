//! The intents of agents in a routine, eight at a time: most of a large crowd only walks to a far goal, wanders in a
//! flock or keeps its place in the ranks.
//!
//! Each routine gives the very bits that [`super::arbitration::intent`] would, and leaves to it any agent with more on
//! its mind.

mod far_goal;
mod ranks;
mod wandering;

use std::ops::Range;

use crowdsim_simd::*;

use crate::model::Model;
use crate::state::State;
use far_goal::FarGoal;
use ranks::Ranks;
use wandering::Wandering;

/// Agents whose numbers are gathered before any is worked on. A load soon after the stores that it spans is slow.
const RUN: usize = 64;

/// The intents of eight agents.
struct Packed<S: Simd> {
    /// As [`super::intent::Intent::pack`] gives them.
    halves: [[F<S>; 4]; 2],
    lasts: Mask<S>,
    /// The lanes for which the routine holds.
    holds: Mask<S>,
}

/// A routine that needs `N` numbers of each agent.
trait Kernel<const N: usize> {
    /// None for an agent who is not in the routine.
    fn gather(&self, id: usize) -> Option<[f32; N]>;
    fn intents<S: Simd>(&self, numbers: [F<S>; N]) -> Packed<S>;
}

/// The intents of consecutive agents.
pub struct Outputs<'a> {
    pub halves: [&'a mut [[f32; 4]]; 2],
    pub lasting: &'a mut [bool],
}

/// The routine of one group in one step.
pub enum Routine<'a> {
    FarGoal(FarGoal<'a>),
    Wandering(Wandering<'a>),
    Ranks(Ranks<'a>),
    None,
}

impl<'a> Routine<'a> {
    pub fn of_group(model: &'a Model, state: &'a State, group: usize) -> Self {
        let params = &model.groups[group];
        let is_plain_scene = model.world.wrap.is_none()
            && model.world.traffic.is_empty()
            && state.street.circles.is_empty()
            && !model.flocks_on_ground;
        if !is_plain_scene || params.keyed || params.has_brain {
            return Self::None;
        }
        FarGoal::new(model, state, params)
            .map(Self::FarGoal)
            .or_else(|| Wandering::new(model, state, params).map(Self::Wandering))
            .or_else(|| Ranks::new(model, state, group).map(Self::Ranks))
            .unwrap_or(Self::None)
    }

    /// Renews the expired intents of those of `ids` who are in the routine, and lists the others in `left`.
    pub fn choose(&self, level: Level, ids: Range<usize>, outputs: Outputs, left: &mut Vec<usize>) {
        match self {
            Self::FarGoal(kernel) => dispatch!(level, simd => run(simd, kernel, ids, outputs, left)),
            Self::Wandering(kernel) => dispatch!(level, simd => run(simd, kernel, ids, outputs, left)),
            Self::Ranks(kernel) => dispatch!(level, simd => run(simd, kernel, ids, outputs, left)),
            Self::None => left.extend(ids.zip(outputs.lasting).filter(|(_, lasts)| !**lasts).map(|it| it.0)),
        }
    }
}

#[inline(always)]
fn run<S: Simd, const N: usize>(
    simd: S,
    kernel: &impl Kernel<N>,
    ids: Range<usize>,
    Outputs { halves: [firsts, seconds], lasting }: Outputs,
    left: &mut Vec<usize>,
) {
    let (mut columns, mut indices) = ([[0.0; RUN]; N], [0; RUN]);
    for first in (0..ids.len()).step_by(RUN) {
        let mut count = 0;
        for (index, &lasts) in (first..).zip(&lasting[first..ids.len().min(first + RUN)]) {
            if lasts {
                continue;
            }
            let Some(numbers) = kernel.gather(ids.start + index) else {
                left.push(ids.start + index);
                continue;
            };
            for (column, number) in columns.iter_mut().zip(numbers) {
                column[count % RUN] = number;
            }
            (indices[count % RUN], count) = (index, count + 1);
        }
        for (packet, indices) in indices[..count].chunks(LANES).enumerate() {
            let mut numbers = [splat(simd, 0.0); N];
            for (lanes, column) in numbers.iter_mut().zip(&columns) {
                *lanes = load(simd, &column.as_chunks().0[packet]);
            }
            let Packed { halves, lasts, holds } = kernel.intents(numbers);
            let (halves, lasts, holds) =
                ([records(halves[0]), records(halves[1])], lasts.lanes(), holds.lanes());
            for (lane, &index) in (0..LANES).zip(indices) {
                if holds >> lane & 1 == 1 {
                    (firsts[index], seconds[index]) = (halves[0][lane], halves[1][lane]);
                    lasting[index] = lasts >> lane & 1 == 1;
                } else {
                    left.push(ids.start + index);
                }
            }
        }
    }
}

/// Whether an agent has set off, and has neither a seat nor an errand.
#[inline(always)]
fn is_under_way(model: &Model, state: &State, id: usize) -> bool {
    let body = &model.bodies[id];
    !body.is_seated && state.step >= body.start && !state.street.is_busy(id)
}

#[cfg(test)]
mod tests {
    use crowdsim_scene::Scene;

    use super::*;
    use crate::behaviour::arbitration;
    use crate::run::simulation::Simulation;

    #[test]
    fn routines_give_the_bits_of_the_general_intent() {
        let army = |name: &str, x: i32| {
            format!(
                "[[group]]\nname = '{name}'\nkind = 'soldier'\ncount = 400\nat = [{x}, 0, 0]\nanchor = 'front'\n"
            )
        };
        let walkers = "[[group]]\nkind = 'walker'\ncount = 150\ngoal = [22, 0, 3]\n";
        for text in [
            walkers.to_owned(),
            format!("{walkers}on_arrival = 'leave'\n[[obstacle]]\nwall = [[12, -6], [12, 6]]"),
            "[[group]]\nkind = 'bird'\ncount = 150\nat = [0, 200, 0]\n".into(),
            "[[group]]\nkind = 'fish'\ncount = 150\ncontainer = [14, 8, 14]\nat = [0, 50, 0]\nwander = 2"
                .into(),
            army("red", -16) + &army("blue", 16),
            army("red", 0) + "goal = [-30, 0, 30]",
        ] {
            let mut simulation = Simulation::new(&Scene::from_toml(&text).unwrap(), Workers::new(1)).unwrap();
            let mut compared = 0;
            for _ in 0..100 {
                (0..5).for_each(|_| simulation.step());
                let (model, state) = (&*simulation.model, &simulation.state);
                let ids = model.groups[0].ids.clone();
                for level in Level::available() {
                    let [mut firsts, mut seconds] = [(); 2].map(|()| vec![[0.0; 4]; ids.len()]);
                    let (mut lasting, mut left) = (vec![false; ids.len()], Vec::new());
                    let outputs = Outputs { halves: [&mut firsts, &mut seconds], lasting: &mut lasting };
                    Routine::of_group(model, state, 0).choose(level, ids.clone(), outputs, &mut left);
                    for id in ids.clone().filter(|id| !left.contains(id)) {
                        let intent = arbitration::intent(model, state, id);
                        let packed = intent.pack(model.groups[0].kind.walks(), state.agents.velocity[id]);
                        let bits = |halves: [[f32; 4]; 2]| halves.map(|half| half.map(f32::to_bits));
                        assert_eq!(bits([firsts[id], seconds[id]]), bits(packed), "{text}: agent {id}");
                        assert_eq!(lasting[id], intent.lasts, "{text}: agent {id}");
                        compared += 1;
                    }
                }
            }
            assert!(compared > 2000, "{text}: only {compared} intents were routine");
        }
    }
}
