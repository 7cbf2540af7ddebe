// DetourCrowd on a navigation mesh of one square. Walkers are given velocities, not targets, so it pays for
// no path finding.
#include <DetourCommon.h>
#include <DetourCrowd.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "peer.h"

struct Peer {
    dtNavMesh mesh;
    dtCrowd crowd;
    std::vector<Walker> walkers;
    float step = 0;
};

namespace {

// Metres. It holds the whole crush, far from any edge.
constexpr unsigned short kFloorSize = 400;

// Metres. DetourCrowd picks its six neighbours from the first 32 agents that its grid returns, so at the
// others' range it misses the nearest and walks through them.
constexpr float kSight = 1.0F;

bool buildFloor(dtNavMesh& mesh) {
    constexpr unsigned short kBorder = 0xffff;
    const std::array<unsigned short, 12> corners{0,          0, 0,          0,          0, kFloorSize,
                                                 kFloorSize, 0, kFloorSize, kFloorSize, 0, 0};
    const std::array<unsigned short, 8> square{0, 1, 2, 3, kBorder, kBorder, kBorder, kBorder};
    const unsigned short flags = 1;
    const unsigned char area = 0;
    const float half = kFloorSize / 2.0F;

    dtNavMeshCreateParams params{};
    params.verts = corners.data();
    params.vertCount = params.nvp = 4;
    params.polys = square.data();
    params.polyFlags = &flags;
    params.polyAreas = &area;
    params.polyCount = 1;
    dtVset(params.bmin, -half, 0, -half);
    dtVset(params.bmax, half, 1, half);
    params.cs = params.ch = params.walkableClimb = 1;

    unsigned char* data = nullptr;
    int size = 0;
    return dtCreateNavMeshData(&params, &data, &size) &&
           dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA));
}

// Coarse sampling: on the crush, finer sampling was slower and overlapped more.
void setAvoidance(dtCrowd& crowd, float horizon) {
    dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
    avoidance.horizTime = horizon;
    avoidance.adaptiveDivs = 5;
    avoidance.adaptiveRings = 2;
    avoidance.adaptiveDepth = 1;
    crowd.setObstacleAvoidanceParams(0, &avoidance);
}

bool addWalker(dtCrowd& crowd, const Walker& walker) {
    dtCrowdAgentParams params{};
    params.radius = walker.radius;
    params.height = 2;
    params.maxSpeed = walker.speed;
    params.maxAcceleration = 8;
    params.collisionQueryRange = kSight;
    params.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE;
    const std::array<float, 3> start{walker.start.x, 0, walker.start.z};
    const int index = crowd.addAgent(start.data(), &params);
    return index >= 0 && crowd.getAgent(index)->state == DT_CROWDAGENT_STATE_WALKING;
}

}  // namespace

Peer* peer_new(const Walker* walkers, std::size_t count, Rules rules) {
    auto peer = std::make_unique<Peer>();
    peer->walkers.assign(walkers, walkers + count);
    peer->step = rules.step;
    float widest = 0;
    for (const Walker& walker : peer->walkers) {
        widest = std::max(widest, walker.radius);
    }
    if (!buildFloor(peer->mesh) || !peer->crowd.init(static_cast<int>(count), widest, &peer->mesh)) {
        return nullptr;
    }
    setAvoidance(peer->crowd, rules.horizon);
    const auto add = [&](const Walker& walker) { return addWalker(peer->crowd, walker); };
    return std::all_of(peer->walkers.begin(), peer->walkers.end(), add) ? peer.release() : nullptr;
}

void peer_step(Peer* peer) {
    int index = 0;
    for (const Walker& walker : peer->walkers) {
        const float* position = peer->crowd.getAgent(index)->npos;
        std::array<float, 3> way{walker.goal.x - position[0], 0, walker.goal.z - position[2]};
        dtVscale(way.data(), way.data(), walker.speed / std::max(dtVlen(way.data()), walker.speed));
        peer->crowd.requestMoveVelocity(index++, way.data());
    }
    peer->crowd.update(peer->step, nullptr);
}

Point peer_position(Peer* peer, std::size_t index) {
    const float* position = peer->crowd.getAgent(static_cast<int>(index))->npos;
    return {position[0], 0, position[2]};
}

void peer_free(Peer* peer) { delete peer; }
