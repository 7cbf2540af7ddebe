#include "schema.h"

#include <maya/MFnEnumAttribute.h>
#include <maya/MFnMatrixAttribute.h>
#include <maya/MFnNumericAttribute.h>
#include <maya/MFnTypedAttribute.h>
#include <maya/MFnUnitAttribute.h>
#include <maya/MPxNode.h>

#include "text.h"

namespace crowdsim {
namespace {

MObject createNumber(const Attribute& about, const MString& name, MFnNumericData::Type type, double initial) {
    MFnNumericAttribute numeric;
    const MObject object = numeric.create(name, name, type, initial);
    if (!about.range.empty()) {
        numeric.setMin(about.range[0]);
        numeric.setMax(about.range[1]);
    }
    if (about.range.size() > 2) {
        numeric.setSoftMax(about.range[2]);
    }
    return object;
}

MObject createChoice(const Attribute& about, const MString& name, double initial) {
    MFnEnumAttribute choice;
    const MObject object = choice.create(name, name, static_cast<short>(initial));
    auto value = static_cast<short>(about.range[0]);
    for (const rust::String& field : about.choices) {
        choice.addField(toMaya(field), value++);
    }
    return object;
}

// The short name is the long one, so that a new setting cannot clash with Maya's abbreviations.
MObject createPlain(const Attribute& about, const MString& name, double initial) {
    switch (about.form) {
    case Form::Bool: return createNumber(about, name, MFnNumericData::kBoolean, initial);
    case Form::Integer: return createNumber(about, name, MFnNumericData::kInt, initial);
    case Form::Number: return createNumber(about, name, MFnNumericData::kDouble, initial);
    case Form::Choice: return createChoice(about, name, initial);
    case Form::Distance: return MFnUnitAttribute().create(name, name, MFnUnitAttribute::kDistance, initial);
    case Form::Angle: return MFnUnitAttribute().create(name, name, MFnUnitAttribute::kAngle, initial);
    case Form::Time: return MFnUnitAttribute().create(name, name, MFnUnitAttribute::kTime, initial);
    case Form::Matrix: return MFnMatrixAttribute().create(name, name);
    case Form::Mesh: return MFnTypedAttribute().create(name, name, MFnData::kMesh);
    case Form::Curve: return MFnTypedAttribute().create(name, name, MFnData::kNurbsCurve);
    case Form::Points: return MFnTypedAttribute().create(name, name, MFnData::kDynArrayAttrs);
    default: return MFnTypedAttribute().create(name, name, MFnData::kString);
    }
}

bool isGeometry(const Attribute& about) { return about.form == Form::Mesh || about.form == Form::Curve; }

MObject withAccess(const Attribute& about, const MObject& object) {
    MFnAttribute attribute(object);
    attribute.setKeyable(about.keyable);
    attribute.setWritable(!about.output);
    attribute.setStorable(!about.output && !isGeometry(about));
    return object;
}

MObject createAttribute(const Attribute& about) {
    const MString name = toMaya(about.name);
    const auto child = [&](std::size_t i) {
        return i < about.children.size()
                   ? withAccess(about, createPlain(about, toMaya(about.children[i]), about.initial[i]))
                   : MObject();
    };
    const MObject object = about.children.empty()
                               ? createPlain(about, name, about.initial[0])
                               : MFnNumericAttribute().create(name, name, child(0), child(1), child(2));
    MFnAttribute attribute(object);
    attribute.setHidden(about.hidden);
    attribute.setArray(about.array);
    if (about.form == Form::File) {
        attribute.setUsedAsFilename(true);
    }
    if (about.output && about.array) {
        attribute.setUsesArrayDataBuilder(true);
    }
    // Otherwise a deleted group, mesh or curve would leave its last value behind.
    if (!about.output && about.array) {
        attribute.setDisconnectBehavior(MFnAttribute::kDelete);
    } else if (!about.output && isGeometry(about)) {
        attribute.setDisconnectBehavior(MFnAttribute::kReset);
    }
    return withAccess(about, object);
}

} // namespace

void Schema::create(const NodeType& type) {
    slots_.clear();
    places_.clear();
    for (const Attribute& about : type.attributes) {
        places_.emplace(std::string(about.name), slots_.size());
        slots_.push_back({about, createAttribute(about)});
        check(MPxNode::addAttribute(slots_.back().object),
              ("the attribute " + std::string(about.name)).c_str());
    }
    for (const Slot& slot : slots_) {
        for (const rust::String& affected : slot.about.affects) {
            check(MPxNode::attributeAffects(slot.object, named(affected).object), "attributeAffects");
        }
    }
}

const Slot& Schema::named(rust::Str name) const {
    const auto found = places_.find(std::string_view(name.data(), name.size()));
    if (found == places_.end()) {
        throw std::runtime_error("there is no attribute " + std::string(name));
    }
    return slots_[found->second];
}

const Slot* Schema::output(const MObject& attribute) const {
    for (const Slot& slot : slots_) {
        if (slot.about.output && slot.object == attribute) {
            return &slot;
        }
    }
    return nullptr;
}

} // namespace crowdsim
