// Strings, arrays and statuses between Maya and Rust.
#pragma once

#include <maya/MDoubleArray.h>
#include <maya/MStatus.h>
#include <maya/MString.h>
#include <maya/MStringArray.h>

#include <stdexcept>
#include <string>

#include "rust/cxx.h"

namespace crowdsim {

inline MString toMaya(rust::Str text) {
    MString result;
    result.setUTF8(std::string(text).c_str());
    return result;
}

inline rust::String toRust(const MString& text) { return rust::String::lossy(text.asUTF8()); }

inline rust::Vec<rust::String> toRust(const MStringArray& texts) {
    rust::Vec<rust::String> result;
    for (unsigned i = 0; i < texts.length(); ++i) {
        result.push_back(toRust(texts[i]));
    }
    return result;
}

inline rust::Vec<double> toRust(const MDoubleArray& numbers) {
    rust::Vec<double> result;
    for (unsigned i = 0; i < numbers.length(); ++i) {
        result.push_back(numbers[i]);
    }
    return result;
}

inline void check(const MStatus& status, const char* what) {
    if (!status) {
        throw std::runtime_error(std::string("Maya refused ") + what);
    }
}

} // namespace crowdsim
