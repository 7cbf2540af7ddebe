//! What an agent is doing.

/// An agent's mode: an index into [`crate::Cast::modes`]. Maya shows the number, so none ever changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mode(pub u8);

macro_rules! built_in {
    ($($(#[$doc:meta])* $number:literal $mode:ident $name:literal,)+) => {
        impl Mode {
            $($(#[$doc])* pub const $mode: Mode = Mode($number);)+

            /// The names of the built-in modes, by number.
            pub const BUILT_IN: &[&str] = &[$($name),+];
        }
    };
}

built_in! {
    /// Standing, with nowhere to go.
    0 IDLE "idle",
    /// A walker on its way.
    1 WALK "walk",
    /// A bird in flight.
    2 FLOCK "flock",
    /// A fish swimming.
    3 SCHOOL "school",
    /// A soldier advancing.
    4 MARCH "march",
    /// A soldier closing on an opponent.
    5 APPROACH "approach",
    /// A soldier trading blows.
    6 DUEL "duel",
    /// A soldier falling.
    7 DYING "dying",
    /// A soldier lying where he fell.
    8 DEAD "dead",
    /// A soldier standing over the one he beat, or whose side has won.
    9 VICTORY "victory",
    /// A soldier going back to the ranks.
    10 REJOIN "rejoin",
}

impl Mode {
    /// Whether the agent is dying or dead.
    pub fn fallen(self) -> bool {
        self == Mode::DYING || self == Mode::DEAD
    }
}
