//! Answers for `tests/host/python`, which stands in for `maya.cmds`.

use crate::{
    Result,
    mel::{self, value::Value},
};

/// As `maya.cmds` gives it: an empty list is None.
fn python(value: &Value) -> String {
    match value {
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Array(_, items) if !items.borrow().is_empty() => {
            format!("[{}]", items.borrow().iter().map(python).collect::<Vec<_>>().join(", "))
        }
        Value::Nothing | Value::Array(..) => "None".into(),
        other => format!("\"{}\"", mel::value::escape(&other.text())),
    }
}

/// Each answer is `(succeeded, result or message)`.
pub fn serve() -> Result<()> {
    for line in std::io::stdin().lines() {
        match mel::evaluate(&line.map_err(|error| error.to_string())?) {
            Ok(value) => println!("(True, {})", python(&value)),
            Err(message) => println!("(False, {})", python(&mel::caught(&message).into())),
        }
    }
    Ok(())
}
