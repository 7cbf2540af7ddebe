//! MEL that maya-mel cannot parse, respelled byte for byte so that it can. The interpreter looks at the original
//! to tell the two apart.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

static UNPARSED: LazyLock<Regex> = LazyLock::new(|| {
    let kept = r#""(?:\\(?s:.)|[^"\\])*"|//.*|/\*(?s:.)*?\*/"#;
    let changed = r"%=|\bmatrix\s+\$\w+\s*\[\s*\d+\s*\]\s*\[|<<[^<>]*;[^<>]*>>";
    Regex::new(&format!("{kept}|({changed})")).expect("a valid pattern")
});

/// `%=` as `/=`, `matrix $m[2][3]` as `matrix $m[2^ 3]`, and `<<1; 2>>` as `<<1, 2>>`.
pub fn respell(text: &str) -> String {
    // A plug-in's command runs thousands of lines, and the pattern is slow.
    if !["%=", "matrix", "<<"].iter().any(|sign| text.contains(sign)) {
        return text.into();
    }
    let replace = |found: &Captures| match found.get(1).map(|part| part.as_str()) {
        None => found[0].to_owned(),
        Some("%=") => "/=".into(),
        Some(literal) if literal.starts_with('<') => literal.replace(';', ","),
        Some(declaration) => declaration[..declaration.len() - 1].replace(']', "^") + " ",
    };
    UNPARSED.replace_all(text, replace).into_owned()
}
