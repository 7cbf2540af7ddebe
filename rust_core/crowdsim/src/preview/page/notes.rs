//! What a page can tell of its shot: events, findings, and agents' reasons.

use std::collections::BTreeMap;

use crowdsim_formats::{Cache, Result};
use crowdsim_review::{Finding, Limits, check};
use crowdsim_sim::{Scene, Timeline, Workers};
use indicatif::ProgressBar;
use serde_json::{Value, json};

/// The most events of a kind, and the most findings, that are listed.
const LISTED: usize = 500;
/// The most explanations in a page, and the fewest seconds between two of one agent.
const MAX_EXPLAINED: usize = 12_000;
const EXPLAINED_EVERY: f64 = 0.5;

/// By kind, the rarest first: how many there are, and the frame and agent of an even share of them.
pub fn events(cache: &mut Cache, range: [i64; 2]) -> Result<Value> {
    let (mut kinds, agents) = (BTreeMap::<_, Vec<_>>::new(), cache.cast().agents());
    cache.each_event(range, |frame, event| {
        kinds
            .entry(event.kind.name())
            .or_default()
            .extend(((event.agent as usize) < agents).then_some((frame, event.agent)));
        Ok(())
    })?;
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    kinds.sort_by_key(|(_, all)| all.len());
    let kind = |(kind, all): (&str, Vec<(i64, u32)>)| {
        let listed: Vec<_> = all.iter().step_by(all.len().div_ceil(LISTED).max(1)).collect();
        json!({"kind": kind, "total": all.len(), "listed": listed})
    };
    Ok(kinds.into_iter().map(kind).collect())
}

/// What `crowdsim check` finds with its usual limits.
pub fn findings(cache: &mut Cache, range: [i64; 2], bar: &ProgressBar) -> Result<Value> {
    let progress = || {
        bar.inc(1);
        true
    };
    let report = check(cache, range, &Limits::default(), 0.0, progress)?;
    let finding = |it: &Finding| json!({"frame": it.frame, "id": it.id, "words": it.describe(cache.cast())});
    Ok(
        json!({"total": report.total(), "listed": report.findings.iter().take(LISTED).map(finding).collect::<Value>()}),
    )
}

/// Every agent's reasons on some of `frames`. A cache holds none, so its scene is simulated again, and they are given
/// only for agents who turn out to be where the cache has them.
pub fn minds(cache: &mut Cache, scene: &Scene, frames: &[i64]) -> Result<Value> {
    let (most, mut samples) = (MAX_EXPLAINED / scene.agents().max(1), Vec::new());
    let Some(mut timeline) = (most >= 4).then(|| Timeline::new(scene, Workers::new(0)).ok()).flatten() else {
        return Ok(json!([]));
    };
    timeline.set_budget(0);
    let (first, last) = (frames[0], frames[frames.len() - 1]);
    let gap = ((last - first) / most as i64 + 1).max((EXPLAINED_EVERY * cache.clock().fps) as i64);
    for run in frames.chunk_by(|a, b| (a - first) / gap == (b - first) / gap) {
        let (number, cached) = (run[0] as f64, cache.frame(run[0])?);
        let live = timeline.frame(number).agents;
        let pairs = live.iter().zip(&cached.agents).enumerate();
        let is_same = |(id, (a, b)): (usize, (&crowdsim_sim::Agent, &crowdsim_sim::Agent))| {
            (a.position == b.position && a.mode == b.mode && a.present == b.present).then_some(id)
        };
        let agents: Vec<_> = pairs.map(|pair| timeline.explain(number, is_same(pair)?)).collect();
        samples.push(json!({"frame": run[0], "agents": agents}));
    }
    Ok(samples.into())
}
