//! MEL's string and array functions.

use regex_lite::{NoExpand, Regex};

use super::value::{Type, Value, escape};
use crate::Result;

fn regex(pattern: &str) -> Result<Regex> {
    Regex::new(&format!("(?s){pattern}")).map_err(|error| format!("bad pattern \"{pattern}\": {error}"))
}

/// Whether all of `text` fits a pattern of `*`, `?` and `[...]`.
pub fn glob(text: &str, pattern: &str) -> Result<bool> {
    let mut translated = String::new();
    let (mut in_class, mut escaped) = (false, false);
    for c in pattern.chars() {
        match c {
            '\\' if !escaped => {}
            '*' if !in_class && !escaped => translated += ".*",
            '?' if !in_class && !escaped => translated += ".",
            '!' if in_class && translated.ends_with('[') => translated += "^",
            '-' if in_class => translated += "-",
            '[' | ']' if !escaped => {
                in_class = c == '[';
                translated.push(c);
            }
            _ => translated += &regex_lite::escape(&c.to_string()),
        }
        escaped = c == '\\' && !escaped;
    }
    Ok(regex(&format!("^{translated}$"))?.is_match(text))
}

fn split(text: &str, separators: &str) -> Vec<Value> {
    text.split(|c| separators.contains(c)).filter(|part| !part.is_empty()).map(Value::from).collect()
}

fn words(array: &Value) -> Vec<String> {
    array.items().iter().map(Value::text).collect()
}

/// Characters `first..=last`, counted from 1.
fn part(text: &str, first: i32, last: i32) -> Value {
    text.chars().take(last.max(0) as usize).skip(first.max(1) as usize - 1).collect::<String>().into()
}

fn of_strings(name: &str, args: &[Value]) -> Result<Option<Value>> {
    let texts: Vec<String> = args.iter().map(Value::text).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    Ok(Some(match (name, &texts[..]) {
        ("size", [text]) => text.chars().count().into(),
        ("toupper", [text]) => text.to_uppercase().into(),
        ("tolower", [text]) => text.to_lowercase().into(),
        ("capitalizeString", [text]) => {
            (part(text, 1, 1).text().to_uppercase() + &part(text, 2, i32::MAX).text()).into()
        }
        ("strip", [text]) => text.trim().into(),
        ("encodeString", [text]) => escape(text).into(),
        ("fromNativePath" | "toNativePath", [text]) => (*text).into(),
        ("dirname", [path]) => path.rsplit_once('/').map_or("", |(folder, _)| folder).into(),
        ("basename", [path, end]) => {
            let name = path.rsplit('/').next().unwrap_or(path);
            name.strip_suffix(end).unwrap_or(name).into()
        }
        ("basenameEx", [path]) => {
            std::path::Path::new(path).file_stem().unwrap_or_default().display().to_string().into()
        }
        ("plugNode", [plug]) => plug.split('.').next().unwrap_or(plug).into(),
        ("plugAttr", [plug]) => plug.split_once('.').map_or("", |(_, attribute)| attribute).into(),
        ("substring", [text, _, _]) => part(text, args[1].int(), args[2].int()),
        ("startString", [text, _]) => part(text, 1, args[1].int()),
        ("endString", [text, _]) => part(text, text.chars().count() as i32 - args[1].int() + 1, i32::MAX),
        ("startsWith", [text, start]) => text.starts_with(start).into(),
        ("endsWith", [text, end]) => text.ends_with(end).into(),
        ("strcmp", [a, b]) => Value::Int(a.cmp(b) as i32),
        ("gmatch", [text, pattern]) => glob(text, pattern)?.into(),
        ("match", [pattern, text]) => regex(pattern)?.find(text).map_or("", |found| found.as_str()).into(),
        ("isValidString", [text, pattern]) => regex(&format!("^({pattern})$"))?.is_match(text).into(),
        ("substitute", [pattern, text, with]) => {
            regex(pattern)?.replace(text, NoExpand(with)).as_ref().into()
        }
        ("substituteAllString", [text, from, with]) => text.replace(from, with).into(),
        ("stringToStringArray", [text, separators]) => Value::array(Type::Text, split(text, separators)),
        _ => return Ok(None),
    }))
}

pub fn call(name: &str, args: &[Value]) -> Result<Option<Value>> {
    let count =
        |array: &Value, item: &Value| words(array).iter().filter(|word| **word == item.text()).count();
    Ok(Some(match (name, args) {
        ("size", [Value::Array(_, items)]) => items.borrow().len().into(),
        ("clear", [Value::Array(_, items)]) => {
            items.borrow_mut().clear();
            Value::Int(0)
        }
        ("sort", [array @ Value::Array(kind, _)]) => {
            let mut items = array.items();
            match kind {
                Type::Text => items.sort_by_key(Value::text),
                _ => items.sort_by(|a, b| a.float().total_cmp(&b.float())),
            }
            Value::array(*kind, items)
        }
        ("tokenize", [text, separators @ .., Value::Array(_, items)]) => {
            items.replace(split(&text.text(), &separators.first().map_or(" \t\r\n".into(), Value::text)));
            items.borrow().len().into()
        }
        ("stringArrayContains" | "intArrayContains" | "floatArrayContains", [item, array]) => {
            (count(array, item) > 0).into()
        }
        ("stringArrayCount", [item, array]) => count(array, item).into(),
        ("stringArrayFind", [item, from, array]) => {
            let found =
                words(array).iter().zip(0..).position(|(word, i)| i >= from.int() && *word == item.text());
            found.map_or(Value::Int(-1), Value::from)
        }
        ("stringArrayToString" | "intArrayToString" | "floatArrayToString", [array, separator]) => {
            words(array).join(&separator.text()).into()
        }
        ("stringArrayCatenate", [a, b]) => Value::texts([words(a), words(b)].concat()),
        ("stringArrayRemove", [unwanted, array]) => {
            Value::array(Type::Text, array.items().into_iter().filter(|item| count(unwanted, item) == 0))
        }
        ("stringArrayRemoveDuplicates", [array]) => {
            let mut seen = std::collections::BTreeSet::new();
            Value::texts(words(array).into_iter().filter(|word| seen.insert(word.clone())))
        }
        ("stringArrayInsertAtIndex", [index, Value::Array(_, items), item]) => {
            let index = (index.int().max(0) as usize).min(items.borrow().len());
            items.borrow_mut().insert(index, item.text().into());
            true.into()
        }
        ("appendStringArray", [Value::Array(_, items), more, count]) => {
            let more = more.items();
            items.borrow_mut().extend(more.into_iter().take(count.int().max(0) as usize));
            Value::Nothing
        }
        _ => return of_strings(name, args),
    }))
}
