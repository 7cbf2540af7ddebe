//! The crowd as one PointInstancer, whose prototypes are the pages of a flipbook.

use std::io::{self, Seek};

use crowdsim_formats::AtomicFile;

use crate::rig::bounds;
use crate::text::{Text, quoted};
use crate::{Flipbook, Rig, Shoot};

/// What changes on each frame. An attribute's samples must stand together, so each waits in a file of its own.
const CHANGING: [&str; 6] = [
    "point3f[] positions",
    "vector3f[] velocities",
    "quath[] orientations",
    "int[] protoIndices",
    "int64[] invisibleIds",
    "float3[] extent",
];

pub fn write(shoot: &mut Shoot, file: &mut AtomicFile) -> io::Result<()> {
    let (animator, count, mut text) = (shoot.animator.clone(), shoot.cast.agents(), Text::default());
    let mut book = Flipbook::new(&animator, &shoot.cast);
    let mut files = CHANGING.iter().map(|_| file.scratch()).collect::<io::Result<Vec<_>>>()?;
    // Room for a spear, or for one who lies flat.
    let margin = 2.0 * animator.variants().iter().map(|variant| variant.size()).fold(0.0, f32::max);
    shoot.play(|frame, poses| {
        for (attribute, scratch) in files.iter_mut().enumerate() {
            write!(text, "{}: ", frame.number);
            match attribute {
                0 => text.list(poses, |text, pose| text.tuple(pose.position.to_array(), 4)),
                1 => text.list(&frame.agents, |text, agent| text.tuple(agent.velocity.to_array(), 3)),
                2 => text.list(poses, |text, pose| text.quaternion(pose.rotation, 4)),
                3 => text.list(0..count, |text, id| text.number(book.page(id, &poses[id]), 0)),
                4 => text.list((0..count).filter(|&id| !poses[id].present), Text::whole),
                _ => {
                    let [low, high] = bounds(poses.iter().map(|pose| pose.position));
                    text.list([low - margin, high + margin], |text, corner| text.tuple(corner.to_array(), 3));
                }
            }
            text.add(",\n");
            text.pour(scratch)?;
        }
        Ok(())
    })?;

    let rigs: Vec<Rig> =
        book.models.iter().map(|it| Rig::of(animator.variant(it.id), shoot.style.detail)).collect();
    text.add("class Scope \"Characters\" {\n");
    for (index, (model, rig)) in book.models.iter().zip(&rigs).enumerate() {
        writeln!(text, "def Mesh \"character{index}\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) {{");
        super::labels(&mut text, shoot, &shoot.cast.groups[shoot.cast.group_of(model.id)]);
        text.faces(&rig.skin);
        text.colours(&shoot.colours(model.id, &rig.skin));
        text.subsets(&rig.skin);
        text.add("}\n");
    }
    text.add("}\ndef PointInstancer \"Crowd\" {\ndouble3 xformOp:translate = ");
    text.tuple(shoot.origin.to_array(), 5);
    text.add("\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n");
    text.array("int64[] ids", 0..count, Text::whole, "");
    text.array("float3[] scales", 0..count, |text, id| text.tuple([book.scale(id); 3], 3), "");
    text.array(
        "custom uniform string[] crowdSim:groups",
        &shoot.cast.groups,
        |text, it| text.add(&quoted(&it.name)),
        "",
    );
    let group = |text: &mut Text, id| text.whole(shoot.cast.group_of(id));
    text.array("int[] primvars:group", 0..count, group, " (interpolation = \"vertex\")");
    for (name, mut scratch) in CHANGING.into_iter().zip(files) {
        writeln!(text, "{name}.timeSamples = {{");
        text.pour(file)?;
        scratch.rewind()?;
        io::copy(&mut scratch, file)?;
        text.add("}\n");
    }
    let path = |text: &mut Text, page| write!(text, "</Shot/Crowd/Prototypes/pose{page}>");
    text.array("rel prototypes", 0..book.pages().len(), path, "");
    // Plain prims: Maya freezes prototypes that are instances themselves.
    text.add("def Scope \"Prototypes\" {\n");
    for (page, (model, pose)) in book.pages().enumerate() {
        writeln!(
            text,
            "def Mesh \"pose{page}\" (prepend references = </Shot/Characters/character{model}>) {{"
        );
        text.points(&rigs[model].frozen(&pose), 4);
        text.add("}\n");
        text.pour(file)?;
    }
    text.add("}\n}\n");
    text.pour(file)
}
