//! A small language of conditions, such as `enemy_distance < 10 and not speed > 2`, compiled once.

use crate::scene::suggest;

/// The deepest nesting, which also bounds the stack that evaluation needs.
const DEPTH: usize = 32;

type Binary = fn(f32, f32) -> f32;

fn truth(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

/// Each operator with how tightly it binds. Longer spellings come before their prefixes.
const OPERATORS: &[(&str, u8, Binary)] = &[
    ("or", 1, |a, b| truth(a != 0.0 || b != 0.0)),
    ("and", 2, |a, b| truth(a != 0.0 && b != 0.0)),
    ("<=", 4, |a, b| truth(a <= b)),
    (">=", 4, |a, b| truth(a >= b)),
    ("==", 4, |a, b| truth(a == b)),
    ("!=", 4, |a, b| truth(a != b)),
    ("<", 4, |a, b| truth(a < b)),
    (">", 4, |a, b| truth(a > b)),
    ("+", 5, |a, b| a + b),
    ("-", 5, |a, b| a - b),
    ("*", 6, |a, b| a * b),
    ("/", 6, |a, b| a / b),
    ("%", 6, |a, b| a.rem_euclid(b)),
];
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATION: u8 = 7;

#[derive(Clone, Copy, Debug)]
enum Step {
    Number(f32),
    Fact(usize),
    Unary(fn(f32) -> f32),
    Binary(Binary),
}

/// A compiled expression. Zero is false, and any other number true.
#[derive(Clone, Debug)]
pub struct Expression {
    steps: Vec<Step>,
}

impl Expression {
    /// Compiles text that may name any of `facts`. A fault points at its character.
    pub fn parse(text: &str, facts: &[&str]) -> Result<Self, String> {
        let mut parser = Parser { rest: text.trim_start(), facts, steps: Vec::new() };
        let parsed = parser.expression(0, 0).and_then(|()| match parser.rest.chars().next() {
            None => Ok(()),
            Some('=') => Err("write `==` to compare".to_owned()),
            Some(_) => Err("expected an operator, such as `<`, `and` or `or`".to_owned()),
        });
        let at = text[..text.len() - parser.rest.len()].chars().count();
        parsed.map_err(|fault| {
            format!("at character {}: {fault}\n    {text}\n    {}^", at + 1, " ".repeat(at))
        })?;
        Ok(Self { steps: parser.steps })
    }

    /// Whether it reads the fact with that index.
    pub fn uses(&self, fact: usize) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Fact(used) if *used == fact))
    }

    pub fn holds(&self, fact: impl Fn(usize) -> f32) -> bool {
        self.value(fact).abs() > 0.0
    }

    fn value(&self, fact: impl Fn(usize) -> f32) -> f32 {
        let (mut stack, mut top) = ([0.0; DEPTH + 2], 0);
        for step in &self.steps {
            (top, stack[0]) = match *step {
                Step::Number(number) => (top + 1, number),
                Step::Fact(index) => (top + 1, fact(index)),
                Step::Unary(apply) => (top, apply(stack[top])),
                Step::Binary(apply) => (top - 1, apply(stack[top - 1], stack[top])),
            };
            stack[top] = stack[0];
        }
        stack[top]
    }
}

struct Parser<'a> {
    rest: &'a str,
    facts: &'a [&'a str],
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    /// The name or number that comes next.
    fn word(&self) -> &'a str {
        let end = self.rest.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '.'));
        &self.rest[..end.unwrap_or(self.rest.len())]
    }

    fn comes(&self, token: &str) -> bool {
        self.rest.starts_with(token) && (self.word().is_empty() || self.word() == token)
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.comes(token);
        if found {
            self.rest = self.rest[token.len()..].trim_start();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(format!("expected `{token}`")) }
    }

    /// Reads operators for as long as they bind tighter than `loosest`.
    fn expression(&mut self, loosest: u8, depth: usize) -> Result<(), String> {
        if depth >= DEPTH {
            return Err("it is nested too deeply".into());
        }
        self.operand(depth)?;
        let mut last = 0;
        while let Some(&(token, binding, apply)) =
            OPERATORS.iter().find(|op| self.comes(op.0)).filter(|op| op.1 > loosest)
        {
            if binding == COMPARISON && last == COMPARISON {
                return Err("join two comparisons with `and`".into());
            }
            self.take(token);
            self.expression(binding, depth + 1)?;
            self.steps.push(Step::Binary(apply));
            last = binding;
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<(), String> {
        let word = self.word();
        let step = if self.take("not") {
            self.expression(NOT, depth + 1)?;
            Step::Unary(|a| truth(a == 0.0))
        } else if self.take("-") {
            self.expression(NEGATION, depth + 1)?;
            Step::Unary(|a| -a)
        } else if self.comes("(") {
            return self.arguments(1, depth);
        } else if self.take("abs") {
            self.arguments(1, depth)?;
            Step::Unary(f32::abs)
        } else if self.take("min") || self.take("max") {
            self.arguments(2, depth)?;
            Step::Binary(if word == "min" { f32::min } else { f32::max })
        } else if word.is_empty() {
            return Err("expected a number or a name".into());
        } else {
            let fact = self.facts.iter().position(|fact| *fact == word).map(Step::Fact);
            let number = word.parse::<f32>().ok().filter(|number| number.is_finite()).map(Step::Number);
            let step = fact.or(number).ok_or_else(|| {
                format!("`{word}` is not known: {}", suggest(word, self.facts.iter().copied()))
            })?;
            self.take(word);
            step
        };
        self.steps.push(step);
        Ok(())
    }

    fn arguments(&mut self, count: usize, depth: usize) -> Result<(), String> {
        for index in 0..count {
            self.expect(if index == 0 { "(" } else { "," })?;
            self.expression(0, depth + 1)?;
        }
        self.expect(")")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn value(text: &str) -> Result<f32, String> {
        Expression::parse(text, &["x", "order"]).map(|expression| expression.value(|fact| [3.0, 10.0][fact]))
    }

    #[test]
    fn operators_bind_as_usual() {
        for (text, expected) in [
            ("1 + 2 * x - 4 / 2", 5.0),
            ("order - x - 1", 6.0),
            ("-(x + 1) % 3", 2.0),
            ("x < 4 and not order <= 9 or 0", 1.0),
            ("0 and 1 or x != 3", 0.0),
            (" max(x, abs(-7.5)) + min(1, 2)", 8.5),
        ] {
            assert_eq!(value(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn faults_point_at_their_character() {
        for (text, expected) in [
            ("x < ordr", "at character 5: `ordr` is not known: did you mean `order`?"),
            ("x = 3", "at character 3: write `==`"),
            ("(x + 1", "at character 7: expected `)`"),
            ("1 < x < 5", "at character 7: join two"),
            ("x <", "at character 4: expected a number"),
            (&"(".repeat(500), "nested too deeply"),
        ] {
            assert!(value(text).unwrap_err().contains(expected), "{:?}", value(text));
        }
    }

    proptest! {
        #[test]
        fn any_text_gives_a_value_or_a_placed_fault(text in r"(x|order|[0-9.]|min\(|not |[-+*/%<>=(), é]){0,80}") {
            prop_assert!(value(&text).err().is_none_or(|fault| fault.starts_with("at character")));
        }
    }
}
