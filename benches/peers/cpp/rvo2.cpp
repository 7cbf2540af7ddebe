// RVO2, with each walker wanting to go straight to its goal.
#include <RVO.h>

#include <algorithm>
#include <vector>

#include "peer.h"

struct Peer {
    RVO::RVOSimulator simulator;
    std::vector<Walker> walkers;
};

Peer* peer_new(const Walker* walkers, std::size_t count, Rules rules) {
    auto* peer = new Peer;
    peer->walkers.assign(walkers, walkers + count);
    peer->simulator.setTimeStep(rules.step);
    for (const Walker& walker : peer->walkers) {
        peer->simulator.addAgent({walker.start.x, walker.start.z}, rules.sight, rules.neighbours,
                                 rules.horizon, rules.horizon, walker.radius, walker.speed);
    }
    return peer;
}

void peer_step(Peer* peer) {
    for (std::size_t index = 0; index < peer->walkers.size(); ++index) {
        const Walker& walker = peer->walkers[index];
        const RVO::Vector2 way =
            RVO::Vector2(walker.goal.x, walker.goal.z) - peer->simulator.getAgentPosition(index);
        peer->simulator.setAgentPrefVelocity(index,
                                             way * (walker.speed / std::max(RVO::abs(way), walker.speed)));
    }
    peer->simulator.doStep();
}

Point peer_position(Peer* peer, std::size_t index) {
    const RVO::Vector2& position = peer->simulator.getAgentPosition(index);
    return {position.x(), 0, position.y()};
}

void peer_free(Peer* peer) { delete peer; }
