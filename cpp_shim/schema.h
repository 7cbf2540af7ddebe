// A node type's attributes, made from Rust's description of them.
#pragma once

#include <maya/MObject.h>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "crowdsim-bridge/src/lib.rs.h"

namespace crowdsim {

struct Slot {
    Attribute about;
    MObject object;
};

class Schema {
public:
    // Creates and adds the attributes. Maya allows this only while it registers the type.
    void create(const NodeType& type);
    const std::vector<Slot>& slots() const { return slots_; }
    const Slot& named(rust::Str name) const;
    // Null unless the attribute is one of this type's outputs.
    const Slot* output(const MObject& attribute) const;

private:
    std::vector<Slot> slots_;
    // By name, since a group reads each of its many attributes so.
    std::map<std::string, std::size_t, std::less<>> places_;
};

} // namespace crowdsim
