//! When a plug-in's callbacks are called. As in Maya, a batch session has only those of files.

use std::cell::Cell;

use crate::{Result, api::ffi, graph::scene, mel::value::Value, require};

thread_local!(pub static CURVE_EDITED: Cell<bool> = const { Cell::new(false) });

pub fn event(name: &str) {
    if scene(|s| s.interface) {
        ffi::notify(name);
    }
}

/// `flushIdleQueue`. Maya is never idle while a script runs, so this is the host's only idle time.
pub fn idle() -> Result<Value> {
    if CURVE_EDITED.take() {
        event("curveEdited");
    }
    event("idle");
    require(ffi::callback_count("idle") == 0, || "an idle callback stays, and would keep Maya busy".into());
    Ok(Value::Nothing)
}
