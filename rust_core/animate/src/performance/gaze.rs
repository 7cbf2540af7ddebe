//! What a person looks at: an opponent, what the group watches, or now and then a companion or a passer-by.

use crowdsim_scene::Mode;
use glam::{Vec3, Vec3Swizzles};

use super::blend::Performer;
use super::playback::Focus;
use super::trajectory::Trajectory;
use crate::ease::ramp;
use crate::sample::ModeState;
use crate::stage::path::Heading;

/// Seconds between the frames on which glances are chosen. Each agent uses every third.
const CHOSEN_EVERY: f32 = 2.0 / 3.0;
/// Metres within which someone is a companion, and within which a passer-by is noticed.
const COMPANION: f32 = 1.6;
const NOTICED: f32 = 4.5;
/// The most neighbours that are weighed.
const MOST_WEIGHED: usize = 48;

/// Something to look at.
#[derive(Clone, Copy)]
pub enum Sight {
    /// An agent, and the share of its height that is looked at.
    Agent(usize, f32),
    Point(Vec3),
    /// An agent that the group watches, and the seconds by which this one lags behind it.
    Watched(usize, f32),
}

/// Visits what an agent looks at, each with a weight. The weights come to at most 1.
pub fn sights(agent: &Performer, modes: &[(ModeState, f32)], mut visit: impl FnMut(Sight, f32)) {
    // What an edit asks for comes before all else.
    let mut undirected = 1.0;
    for gaze in &agent.playback.directed_gazes {
        let weight = gaze.weight(agent.trajectory.id, agent.seed, agent.trajectory.context.seconds);
        visit(Sight::Point(gaze.point), undirected * weight);
        undirected *= 1.0 - weight;
    }
    let mut visit = |sight, weight: f32| visit(sight, undirected * weight);
    let mut free = 1.0;
    for &(state, weight) in modes {
        let Ok(id) = usize::try_from(state.target) else { continue };
        visit(Sight::Agent(id, if state.mode == Mode::VICTORY { 0.1 } else { 0.9 }), weight);
        free -= weight;
    }
    let mut lag = 0.0;
    if agent.body.clip_set.stays && agent.playback.focus.is_some() {
        // A spectator's head keeps some of its own movement, and the bored hardly look.
        let attention = |(state, weight): &(ModeState, f32)| match state.mode {
            Mode::BORED | Mode::GROAN => 0.15 * weight,
            _ => 0.8 * weight,
        };
        free *= modes.iter().map(attention).sum::<f32>();
        lag = 0.1 + 0.4 * agent.seed.at(9_u32).unit();
    }
    match agent.playback.focus {
        Some(Focus::Point(point)) => visit(Sight::Point(point), free),
        Some(Focus::Keyed(ref keys, origin)) => {
            let seconds = (agent.trajectory.context.seconds - f64::from(lag)).max(0.0);
            visit(Sight::Point((keys.at(seconds) - origin).as_vec3()), free);
        }
        Some(Focus::Agent(id)) if id != agent.trajectory.id => visit(Sight::Watched(id, lag), free),
        _ => {
            let pressing: f32 = modes.iter().filter(|it| it.0.mode == Mode::PRESS).map(|it| it.1).sum();
            for (watches_fight, share) in [(false, 1.0 - pressing), (true, pressing)] {
                if let Some((id, weight)) = (share > 0.0).then(|| glance(agent, watches_fight)).flatten() {
                    visit(Sight::Agent(id, 0.9), free * share * weight);
                }
            }
        }
    }
}

/// A glance is chosen from how things stand in the middle of it, so it needs no memory.
fn glance(
    Performer { trajectory, playback, seed, .. }: &Performer,
    watches_fight: bool,
) -> Option<(usize, f32)> {
    let context = trajectory.context;
    let third = ((CHOSEN_EVERY / context.interval) as i64).max(1);
    let (tick, stagger) = (context.first + context.now.0 as i64, seed.at(7_u32).below(3) as i64 * third);
    let slot = (2 * (tick + stagger) + 3 * third).div_euclid(6 * third);
    let draw = seed.named("glance").at(slot as u64);
    if draw.unit() >= playback.glance && !watches_fight {
        return None;
    }
    let middle = 3 * third * slot - stagger;
    // From about -1 to 1 over the slot.
    let along = ((tick - middle) as f32 + context.now.1) / (1.5 * third as f32);
    let [from, to] = [1_u32, 2].map(|it| 0.65 + 0.28 * draw.at(it).unit());
    let weight = ramp(along, -from, 0.4 - from) * ramp(along, to, to - 0.45);
    let sample = usize::try_from(middle - context.first)
        .ok()
        .filter(|it| weight > 0.0 && it + 1 < context.samples.len())?;
    let velocity = |id: usize| {
        let [from, to] = [sample, sample + 1].map(|it| context.samples[it].roots[id].position);
        Trajectory { id, ..*trajectory }.offset(from, to) / context.interval
    };
    let (frame, own) = (&context.samples[sample], velocity(trajectory.id));
    let root = frame.roots[trajectory.id];
    let ahead = Heading::new(root.yaw).turn(Vec3::Z);
    let interest = |id: usize| {
        let way = frame.roots[id].position - root.position;
        if watches_fight {
            let is_seen = frame.modes[id].mode == Mode::DUEL && way.dot(ahead) > 0.0;
            return is_seen.then(|| ((0.5 + draw.at(id as u32).unit()) / (1.0 + way.length()), id));
        }
        let distance = Some(way.length()).filter(|&distance| distance < NOTICED)?;
        let bearing = Some(way.xz().dot(ahead.xz()) / distance).filter(|&bearing| bearing >= -0.2)?;
        let passing = velocity(id).distance(own);
        let interest = match () {
            _ if distance < COMPANION && passing < 0.3 && bearing < 0.8 => 2.0 - distance / COMPANION,
            _ if passing > 0.7 && bearing > 0.3 => 1.0 - distance / NOTICED,
            _ => return None,
        };
        Some((interest, id))
    };
    let others = frame.near(root.position + ahead * if watches_fight { 3.0 } else { 1.0 });
    let others = others.filter(|&id| id != trajectory.id).take(MOST_WEIGHED);
    others.filter_map(interest).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| (it.1, 0.85 * weight))
}
