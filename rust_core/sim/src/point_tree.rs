//! The nearest of many agents, at any distance.

use glam::Vec3;

/// A k-d tree of agents' positions, stored as a partly sorted list.
#[derive(Default)]
pub struct PointTree {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    position: Vec3,
    id: u32,
    /// The bounds of the part of the list that this node splits.
    low: Vec3,
    high: Vec3,
}

const LEAF: usize = 8;

impl PointTree {
    pub fn new(agents: impl Iterator<Item = (u32, Vec3)>) -> Self {
        let mut nodes: Vec<Node> =
            agents.map(|(id, position)| Node { position, id, low: position, high: position }).collect();
        split(&mut nodes);
        Self { nodes }
    }

    /// The nearest agent closer than `reach` that `accept` takes, with its distance. The lower id wins a tie.
    pub fn nearest(&self, from: Vec3, reach: f32, accept: impl Fn(u32) -> bool) -> Option<(u32, f32)> {
        let mut best = (reach * reach, None);
        search(&self.nodes, from, &accept, &mut best);
        Some((best.1?, best.0.sqrt()))
    }

    /// Visits each agent within `reach`.
    pub fn each_within(&self, from: Vec3, reach: f32, visit: &mut impl FnMut(u32)) {
        sweep(&self.nodes, from, reach * reach, visit);
    }
}

fn sweep(nodes: &[Node], from: Vec3, squared: f32, visit: &mut impl FnMut(u32)) {
    if nodes.len() <= LEAF {
        return nodes
            .iter()
            .filter(|it| from.distance_squared(it.position) <= squared)
            .for_each(|it| visit(it.id));
    }
    let (before, rest) = nodes.split_at(nodes.len() / 2);
    if from.distance_squared(from.clamp(rest[0].low, rest[0].high)) <= squared {
        [before, &rest[..1], &rest[1..]].into_iter().for_each(|part| sweep(part, from, squared, visit));
    }
}

fn split(nodes: &mut [Node]) {
    if nodes.len() <= LEAF {
        return;
    }
    let (low, high) = nodes
        .iter()
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), n| (low.min(n.position), high.max(n.position)));
    let axis = (high - low).max_position();
    let order = |a: &Node, b: &Node| a.position[axis].total_cmp(&b.position[axis]).then(a.id.cmp(&b.id));
    let (before, middle, after) = nodes.select_nth_unstable_by(nodes.len() / 2, order);
    (middle.low, middle.high) = (low, high);
    split(before);
    split(after);
}

fn search(nodes: &[Node], from: Vec3, accept: &impl Fn(u32) -> bool, best: &mut (f32, Option<u32>)) {
    let consider = |node: &Node, best: &mut (f32, Option<u32>)| {
        let found = (from.distance_squared(node.position), Some(node.id));
        if found < *best && accept(node.id) {
            *best = found;
        }
    };
    if nodes.len() <= LEAF {
        return nodes.iter().for_each(|node| consider(node, best));
    }
    let (before, rest) = nodes.split_at(nodes.len() / 2);
    let (middle, after) = (&rest[0], &rest[1..]);
    let gap = from.distance_squared(from.clamp(middle.low, middle.high));
    // In a heap on one point, later ids cannot win, and looking at them all would take the square of the time.
    let spent = |best: &(f32, Option<u32>)| middle.low == middle.high && (gap, Some(middle.id)) > *best;
    if gap > best.0 {
        return;
    }
    let axis = (middle.high - middle.low).max_position();
    let in_order = from[axis] <= middle.position[axis] || middle.low == middle.high;
    let (first, second) = if in_order { (before, after) } else { (after, before) };
    search(first, from, accept, best);
    consider(middle, best);
    if !spent(best) {
        search(second, from, accept, best);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Key;

    #[test]
    fn nearest_equals_brute_force_with_ties_and_a_filter() {
        let key = Key::new(3);
        let points: Vec<(u32, Vec3)> = (0..700).map(|id| (id, (key.at(id).cube() * 2.0).round())).collect();
        let tree = PointTree::new(points.iter().copied());
        for query in 0..200u32 {
            let from = (key.at(query + 1000).cube() * 8.0).round() / 2.0;
            let found =
                points.iter().filter(|(id, _)| id % 3 != 0).map(|&(id, at)| (from.distance_squared(at), id));
            let expected = found.filter(|found| found.0 < 4.0).min_by(|a, b| a.partial_cmp(b).unwrap());
            assert_eq!(tree.nearest(from, 2.0, |id| id % 3 != 0).map(|f| f.0), expected.map(|f| f.1));
        }
    }
}
