//! Finding the header row of a points file, and what its columns are.

use crate::error::{Fault, Parsed, excerpt};

/// Every column that is read, and the ways to write the unit that it must be in.
pub(super) const COLUMNS: [(&str, &[&str]); 8] = [
    ("x", METRES),
    ("y", METRES),
    ("z", METRES),
    ("goal_x", METRES),
    ("goal_y", METRES),
    ("goal_z", METRES),
    ("speed", &["m/s"]),
    ("start", &["s", "sec", "seconds"]),
];
const METRES: &[&str] = &["m", "metres", "meters"];

/// Titles and notes may fill this many lines above the header.
const MAX_TITLE_LINES: usize = 100;

/// The header row.
pub(super) struct Header {
    /// Its line, from 1.
    pub line: usize,
    /// What parts its cells.
    pub separator: u8,
    /// Its cells.
    pub cells: csv::StringRecord,
    /// For each of [`COLUMNS`], the cell that names it.
    pub places: [Option<usize>; COLUMNS.len()],
}

impl Header {
    /// Finds the first line that names x, y and z.
    pub fn find(text: &str) -> Parsed<Self> {
        for (row, line) in text.lines().zip(1..).take(MAX_TITLE_LINES) {
            for separator in *b",;\t|" {
                let Some(Ok(cells)) = reader(row, separator).records().next() else { continue };
                if ["x", "y", "z"].iter().all(|axis| cells.iter().any(|cell| name_and_unit(cell).0 == *axis))
                {
                    let places = places(&cells).map_err(|message| Fault::at(line, message))?;
                    return Ok(Self { line, separator, cells, places });
                }
            }
        }
        Err("has no header row; start it with the line x,y,z, and save it as CSV".into())
    }
}

/// Reads rows of any length, with the space round each cell dropped.
pub(super) fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(separator);
    builder.from_reader(text.as_bytes())
}

fn places(cells: &csv::StringRecord) -> Result<[Option<usize>; COLUMNS.len()], String> {
    let mut places = [None; COLUMNS.len()];
    for (place, cell) in cells.iter().enumerate() {
        let (name, unit) = name_and_unit(cell);
        let Some(column) = COLUMNS.iter().position(|(known, _)| known.replace('_', "") == name) else {
            refuse_misspelling(cell, &name)?;
            continue;
        };
        let (known, units) = COLUMNS[column];
        if !unit.is_empty() && !units.contains(&unit.as_str()) {
            return Err(format!("the column {} must be in {}; convert it", excerpt(cell), units[0]));
        }
        if places[column].replace(place).is_some() {
            return Err(format!("there are two columns named {known}; remove one"));
        }
    }
    if (1..3).contains(&places[3..6].iter().flatten().count()) {
        return Err("a goal needs all of the columns goal_x, goal_y and goal_z; add the missing ones".into());
    }
    Ok(places)
}

/// Other columns, such as names and notes, are skipped; but a slip in one of ours must not be.
fn refuse_misspelling(cell: &str, name: &str) -> Result<(), String> {
    let near = |known: &&str| strsim::damerau_levenshtein(&known.replace('_', ""), name) == 1;
    match COLUMNS[3..].iter().map(|(known, _)| *known).find(near) {
        Some(known) => Err(format!("unknown column {}; did you mean {known}?", excerpt(cell))),
        None => Ok(()),
    }
}

/// Turns "Goal X (m)" into "goalx" and "m".
fn name_and_unit(cell: &str) -> (String, String) {
    let cell = cell.to_lowercase();
    let (name, unit) = cell.split_once(['(', '[']).unwrap_or((&cell, ""));
    (
        name.chars().filter(|c| c.is_alphanumeric()).collect(),
        unit.trim_end_matches([')', ']']).trim().to_owned(),
    )
}
