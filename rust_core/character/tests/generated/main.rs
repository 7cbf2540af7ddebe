//! Generated bodies and their built-in clips.

mod bodies;
mod clips;
mod figures;

use crowdsim_character::body::{Prop, Props};

fn every_prop() -> Props {
    Props::of(&Prop::ALL.map(|prop| prop.0))
}
