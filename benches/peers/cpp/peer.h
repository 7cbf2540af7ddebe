// The C interface that each C++ engine is wrapped in. src/native.rs holds its Rust twin.
#pragma once

#include <cstddef>

// Metres, with Y up.
struct Point {
    float x;
    float y;
    float z;
};

struct Walker {
    Point start;
    Point goal;
    float radius;  // metres
    float speed;   // metres a second
};

struct Rules {
    float step;     // seconds
    float horizon;  // seconds
    float sight;    // metres
    unsigned neighbours;
};

struct Peer;

#pragma GCC visibility push(default)
extern "C" {
// Null when the engine refuses the crowd.
Peer* peer_new(const Walker* walkers, std::size_t count, Rules rules);
void peer_step(Peer* peer);
Point peer_position(Peer* peer, std::size_t index);
void peer_free(Peer* peer);
}
#pragma GCC visibility pop
