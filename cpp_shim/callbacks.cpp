#include "callbacks.h"

#include <maya/MAnimMessage.h>
#include <maya/MEventMessage.h>
#include <maya/MGlobal.h>
#include <maya/MSceneMessage.h>

#include <optional>
#include <vector>

#include "crowdsim-bridge/src/lib.rs.h"

namespace crowdsim {
namespace {

// Maya calls all of these on its main thread.
std::vector<MCallbackId> lasting;
// Maya spins for as long as an idle callback exists, so there is one only while work waits.
std::optional<MCallbackId> idle;

void stopWaiting() {
    if (idle) {
        MMessage::removeCallback(*idle);
        idle.reset();
    }
}

void resample(void* /*unused*/) {
    stopWaiting();
    MGlobal::executeCommand("crowdSim -resample");
}

void resampleOnIdle(void* /*unused*/) {
    if (!idle) {
        MStatus status;
        const MCallbackId id = MEventMessage::addEventCallback("idle", resample, nullptr, &status);
        idle = status ? std::optional(id) : std::nullopt;
    }
}

void curvesEdited(MObjectArray& /*curves*/, void* /*unused*/) { resampleOnIdle(nullptr); }

void resampleIfSuspect(void* /*unused*/) {
    if (samples_are_suspect()) {
        resampleOnIdle(nullptr);
    }
}

} // namespace

void addCallbacks() {
    // A batch session may lack an event, which is no fault: it has no idle either.
    MStatus status;
    const auto keep = [&](MCallbackId id) {
        if (status) {
            lasting.push_back(id);
        }
    };
    keep(MAnimMessage::addAnimCurveEditedCallback(curvesEdited, nullptr, &status));
    for (const char* event : {"Undo", "Redo", "timeUnitChanged"}) {
        keep(MEventMessage::addEventCallback(event, resampleOnIdle, nullptr, &status));
    }
    for (const char* event : {"timeChanged", "DragRelease"}) {
        keep(MEventMessage::addEventCallback(event, resampleIfSuspect, nullptr, &status));
    }
    // Any renderer's batch job opens the scene first, whose referenced animation may be newer than its
    // samples.
    for (const auto message : {MSceneMessage::kBeforeSave, MSceneMessage::kBeforeExport,
                               MSceneMessage::kAfterOpen, MSceneMessage::kBeforeSoftwareRender}) {
        keep(MSceneMessage::addCallback(message, resample, nullptr, &status));
    }
}

void removeCallbacks() {
    stopWaiting();
    for (const MCallbackId id : lasting) {
        MMessage::removeCallback(id);
    }
    lasting.clear();
}

} // namespace crowdsim
