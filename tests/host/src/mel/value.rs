//! MEL's values and the conversions between them.

use std::{cell::RefCell, rc::Rc};

use glam::DVec3;
use maya_mel::ast::{BinaryOp, TypeName};

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Int,
    Float,
    Text,
    Vector,
    Matrix,
}

impl Type {
    pub fn named(name: &TypeName) -> Type {
        match name {
            TypeName::Int => Type::Int,
            TypeName::Float => Type::Float,
            TypeName::String => Type::Text,
            TypeName::Vector => Type::Vector,
            TypeName::Matrix => Type::Matrix,
        }
    }

    pub fn name(self) -> &'static str {
        ["int", "float", "string", "vector", "matrix"][self as usize]
    }

    pub fn zero(self) -> Value {
        match self {
            Type::Int => Value::Int(0),
            Type::Float => Value::Float(0.0),
            Type::Text => Value::Text(String::new()),
            Type::Vector => Value::Vector(DVec3::ZERO),
            Type::Matrix => Value::Matrix(Vec::new()),
        }
    }
}

/// Arrays are shared, because MEL passes them to procedures by reference.
pub type Items = Rc<RefCell<Vec<Value>>>;

#[derive(Clone, Debug)]
pub enum Value {
    Nothing,
    Int(i32),
    Float(f64),
    Text(String),
    Vector(DVec3),
    /// By rows.
    Matrix(Vec<Vec<f64>>),
    Array(Type, Items),
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value::Int(value.into())
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Value {
        Value::Int(value as i32)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Value {
        Value::Float(value)
    }
}

impl From<String> for Value {
    fn from(value: String) -> Value {
        Value::Text(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Value {
        Value::Text(value.into())
    }
}

impl Value {
    pub fn array(of: Type, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Array(of, Rc::new(RefCell::new(items.into_iter().collect())))
    }

    pub fn floats(items: impl IntoIterator<Item = f64>) -> Value {
        Value::array(Type::Float, items.into_iter().map(Value::Float))
    }

    pub fn texts(items: impl IntoIterator<Item = impl Into<String>>) -> Value {
        Value::array(Type::Text, items.into_iter().map(|item| Value::Text(item.into())))
    }

    /// The type of the value, or of its items.
    pub fn kind(&self) -> Type {
        match self {
            Value::Int(_) => Type::Int,
            Value::Float(_) => Type::Float,
            Value::Nothing | Value::Text(_) => Type::Text,
            Value::Vector(_) => Type::Vector,
            Value::Matrix(_) => Type::Matrix,
            Value::Array(of, _) => *of,
        }
    }

    /// An array's items, or the value alone.
    pub fn items(&self) -> Vec<Value> {
        match self {
            Value::Array(_, items) => items.borrow().clone(),
            Value::Nothing => Vec::new(),
            single => vec![single.clone()],
        }
    }

    pub fn float(&self) -> f64 {
        match self {
            Value::Int(value) => f64::from(*value),
            Value::Float(value) => *value,
            Value::Text(text) => leading_number(text),
            Value::Vector(vector) => vector.length(),
            Value::Nothing | Value::Matrix(_) | Value::Array(..) => 0.0,
        }
    }

    pub fn int(&self) -> i32 {
        self.float() as i32
    }

    pub fn truth(&self) -> bool {
        self.float() != 0.0
    }

    /// The value as a command's numeric argument, which unlike a cast refuses words.
    pub fn number(&self) -> Result<f64> {
        let Value::Text(text) = self else { return Ok(self.float()) };
        boolean_word(text)
            .map(f64::from)
            .or_else(|| text.trim().parse().ok())
            .ok_or_else(|| format!("expected a number, not \"{text}\""))
    }

    pub fn text(&self) -> String {
        match self {
            Value::Nothing => String::new(),
            Value::Int(value) => value.to_string(),
            Value::Float(value) => digits(*value, 10),
            Value::Text(text) => text.clone(),
            Value::Vector(vector) => vector.to_array().map(|part| digits(part, 10)).join(" "),
            Value::Matrix(rows) => {
                let row =
                    |row: &Vec<f64>| row.iter().map(|&part| digits(part, 10)).collect::<Vec<_>>().join(", ");
                format!("<< {} >>", rows.iter().map(row).collect::<Vec<_>>().join(";\n   "))
            }
            Value::Array(_, items) => items.borrow().iter().map(|item| item.text() + "\n").collect(),
        }
    }

    pub fn vector(&self) -> DVec3 {
        let from =
            |parts: Vec<f64>| DVec3::from_array([0, 1, 2].map(|i| parts.get(i).copied().unwrap_or(0.0)));
        match self {
            Value::Vector(vector) => *vector,
            Value::Array(_, items) => from(items.borrow().iter().map(Value::float).collect()),
            Value::Text(text) => from(text.split_whitespace().map(leading_number).collect()),
            other => DVec3::splat(other.float()),
        }
    }

    pub fn to(&self, kind: Type) -> Result<Value> {
        Ok(match (self, kind) {
            (Value::Array(of, items), Type::Vector) if *of != Type::Text && items.borrow().len() == 3 => {
                Value::Vector(self.vector())
            }
            (Value::Array(of, _), _) => return Err(format!("cannot convert {of:?}[] to {kind:?}")),
            (Value::Matrix(_), Type::Matrix) => self.clone(),
            (Value::Matrix(_), _) | (_, Type::Matrix) => {
                return Err(format!("cannot convert {:?} to {kind:?}", self.kind()));
            }
            (_, Type::Int) => Value::Int(self.int()),
            (_, Type::Float) => Value::Float(self.float()),
            (_, Type::Text) => Value::Text(self.text()),
            (_, Type::Vector) => Value::Vector(self.vector()),
        })
    }

    /// A copy of the items, each converted.
    pub fn to_items(&self, kind: Type) -> Result<Vec<Value>> {
        match self {
            Value::Array(..) | Value::Nothing => self.items().iter().map(|item| item.to(kind)).collect(),
            Value::Vector(vector) if kind == Type::Float => Ok(vector.to_array().map(Value::Float).into()),
            other => Err(format!("cannot convert {:?} to {kind:?}[]", other.kind())),
        }
    }
}

pub fn boolean_word(word: &str) -> Option<bool> {
    match word {
        "true" | "on" | "yes" => Some(true),
        "false" | "off" | "no" => Some(false),
        _ => None,
    }
}

fn leading_number(text: &str) -> f64 {
    let text = text.trim_start();
    let end = text.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).unwrap_or(text.len());
    (1..=end).rev().find_map(|end| text[..end].parse().ok()).unwrap_or(0.0)
}

/// C's `%.{count}g`.
pub fn digits(value: f64, count: usize) -> String {
    let scientific = format!("{value:.*e}", count - 1);
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if (-4..count as i32).contains(&exponent) {
        return scientific.parse().unwrap_or(value).to_string();
    }
    format!("{}e{exponent:+03}", mantissa.trim_end_matches('0').trim_end_matches('.'))
}

/// Every binary operator but the two that short-circuit.
pub fn operate(op: &BinaryOp, left: &Value, right: &Value) -> Result<Value> {
    use BinaryOp::*;
    let either = |kind| left.kind() == kind || right.kind() == kind;
    if matches!(left, Value::Array(..)) || matches!(right, Value::Array(..)) {
        return Err(format!("illegal operation {op:?} on an array"));
    }
    if either(Type::Matrix) {
        return operate_on_matrix(op, left, right);
    }
    let both_text = left.kind() == Type::Text && right.kind() == Type::Text;
    let (a, b) = (left.float(), right.float());
    let equal = match (left, right) {
        (Value::Vector(a), Value::Vector(b)) => a == b,
        _ if both_text => left.text() == right.text(),
        _ => a == b,
    };
    Ok(match op {
        EqEq => equal.into(),
        NotEq => (!equal).into(),
        Add if either(Type::Text) => (left.text() + &right.text()).into(),
        _ if both_text => return Err(format!("illegal operation {op:?} on strings")),
        Lt => (a < b).into(),
        Le => (a <= b).into(),
        Gt => (a > b).into(),
        Ge => (a >= b).into(),
        Mul if left.kind() == Type::Vector && right.kind() == Type::Vector => {
            left.vector().dot(right.vector()).into()
        }
        Caret if either(Type::Vector) => Value::Vector(left.vector().cross(right.vector())),
        _ if either(Type::Vector) => Value::Vector(arithmetic(op, left.vector(), right.vector())?),
        Div | Rem if b == 0.0 => return Err("division by zero".into()),
        _ if either(Type::Float) || either(Type::Text) => arithmetic(op, a, b)?.into(),
        _ => Value::Int(arithmetic(op, a as i64, b as i64)? as i32),
    })
}

fn operate_on_matrix(op: &BinaryOp, left: &Value, right: &Value) -> Result<Value> {
    let size = |rows: &[Vec<f64>]| (rows.len(), rows.first().map_or(0, Vec::len));
    let filled = |(rows, columns): (usize, usize), cell: &dyn Fn(usize, usize) -> Result<f64>| {
        let row = |row| (0..columns).map(|column| cell(row, column)).collect();
        (0..rows).map(row).collect::<Result<_>>().map(Value::Matrix)
    };
    match (left, op, right) {
        (Value::Matrix(a), BinaryOp::EqEq, Value::Matrix(b)) => Ok((a == b).into()),
        (Value::Matrix(a), BinaryOp::NotEq, Value::Matrix(b)) => Ok((a != b).into()),
        (Value::Matrix(a), BinaryOp::Mul, Value::Matrix(b)) if size(a).1 == b.len() => {
            filled((a.len(), size(b).1), &|r, c| Ok(a[r].iter().zip(b).map(|(a, b)| a * b[c]).sum()))
        }
        (Value::Matrix(a), BinaryOp::Add | BinaryOp::Sub, Value::Matrix(b)) if size(a) == size(b) => {
            filled(size(a), &|r, c| arithmetic(op, a[r][c], b[r][c]))
        }
        (Value::Matrix(a), BinaryOp::Mul | BinaryOp::Div, by @ (Value::Int(_) | Value::Float(_)))
        | (by @ (Value::Int(_) | Value::Float(_)), BinaryOp::Mul, Value::Matrix(a)) => {
            filled(size(a), &|r, c| arithmetic(op, a[r][c], by.float()))
        }
        _ => Err(format!("illegal operation {op:?} on a matrix")),
    }
}

fn arithmetic<T>(op: &BinaryOp, a: T, b: T) -> Result<T>
where
    T: std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<Output = T>,
    T: std::ops::Div<Output = T> + std::ops::Rem<Output = T>,
{
    match op {
        BinaryOp::Add => Ok(a + b),
        BinaryOp::Sub => Ok(a - b),
        BinaryOp::Mul => Ok(a * b),
        BinaryOp::Div => Ok(a / b),
        BinaryOp::Rem => Ok(a % b),
        _ => Err(format!("illegal operation {op:?} on numbers")),
    }
}

/// The text that a string literal stands for.
pub fn unquote(literal: &str) -> String {
    let mut text = String::new();
    let mut chars = literal[1..literal.len() - 1].chars();
    while let Some(c) = chars.next() {
        match if c == '\\' { (true, chars.next().unwrap_or('\\')) } else { (false, c) } {
            (true, 'n') => text.push('\n'),
            (true, 't') => text.push('\t'),
            (true, 'r') => text.push('\r'),
            (true, '\n') => {}
            (_, c) => text.push(c),
        }
    }
    text
}

/// The inside of a string literal that stands for `text`.
pub fn escape(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n")
        .replace('\t', "\\t")
        .replace('\r', "\\r")
}
