//! USD's values, and the attributes of meshes and transforms.

use crowdsim_character::Skin;
use glam::{Affine3A, DVec3, Mat4, Quat};

use crate::rig::bounds;
use crate::text::{Names, Text};
use crate::tracks::Track;

impl Text {
    pub(super) fn tuple<T: Into<f64>, const N: usize>(&mut self, numbers: [T; N], places: usize) {
        for (index, number) in numbers.into_iter().enumerate() {
            self.add(if index == 0 { "(" } else { "," });
            self.number(number, places);
        }
        self.add(")");
    }

    pub(super) fn quaternion(&mut self, rotation: Quat, places: usize) {
        self.tuple([rotation.w, rotation.x, rotation.y, rotation.z], places);
    }

    pub(super) fn matrix(&mut self, matrix: Affine3A) {
        for (index, row) in Mat4::from(matrix).to_cols_array_2d().into_iter().enumerate() {
            self.add(if index == 0 { "(" } else { "," });
            self.tuple(row, 8);
        }
        self.add(")");
    }

    pub(super) fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        self.add("[");
        for (index, item) in items.into_iter().enumerate() {
            self.add(if index == 0 { "" } else { "," });
            each(self, item);
        }
        self.add("]");
    }

    /// An attribute that is a list. `more` follows it on its line.
    pub(super) fn array<T>(
        &mut self,
        name: &str,
        items: impl IntoIterator<Item = T>,
        each: impl FnMut(&mut Self, T),
        more: &str,
    ) {
        write!(self, "{name} = ");
        self.list(items, each);
        writeln!(self, "{more}");
    }

    pub(super) fn whole(&mut self, number: usize) {
        self.number(number as f64, 0);
    }

    /// An attribute with a value for each of some frames.
    pub(super) fn samples<T>(
        &mut self,
        name: &str,
        keys: impl Iterator<Item = (f64, T)>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        writeln!(self, "{name}.timeSamples = {{");
        for (frame, value) in keys {
            self.number(frame, 2);
            self.add(": ");
            each(self, value);
            self.add(",\n");
        }
        self.add("}\n");
    }

    /// All of a mesh that is the same in any pose and any colours. It must have `MaterialBindingAPI`.
    pub(super) fn faces(&mut self, skin: &Skin) {
        self.add("rel material:binding = </Shot/Colours>\nuniform token subdivisionScheme = \"none\"\n");
        self.array("int[] faceVertexCounts", &skin.triangles, |text, _| text.add("3"), "");
        self.array(
            "int[] faceVertexIndices",
            skin.triangles.as_flattened(),
            |text, &it| text.number(it, 0),
            "",
        );
        if !skin.uvs.is_empty() {
            // USD counts up from the bottom of a picture.
            let each = |text: &mut Text, uv: &glam::Vec2| text.tuple([uv.x, 1.0 - uv.y], 4);
            self.array("texCoord2f[] primvars:st", &skin.uvs, each, " (interpolation = \"vertex\")");
        }
        if skin.parts.len() < 2 {
            return;
        }
        let parts = skin
            .parts
            .iter()
            .enumerate()
            .flat_map(|(index, part)| part.triangles.clone().map(move |_| index));
        self.array("int[] primvars:displayColor:indices", parts, Text::whole, "");
    }

    /// A subset for each part, to give materials to.
    pub(super) fn subsets(&mut self, skin: &Skin) {
        let mut names = Names::default();
        self.add("uniform token subsetFamily:materialBind:familyType = \"nonOverlapping\"\n");
        for part in &skin.parts {
            writeln!(self, "def GeomSubset \"{}\" {{", names.like(&part.name));
            self.add("uniform token elementType = \"face\"\nuniform token familyName = \"materialBind\"\n");
            self.array("int[] indices", part.triangles.clone(), Text::whole, "\n}");
        }
    }

    pub(super) fn points(&mut self, skin: &Skin, places: usize) {
        let each = |text: &mut Text, point: glam::Vec3| text.tuple(point.to_array(), places);
        self.array("float3[] extent", bounds(skin.positions.iter().copied()), each, "");
        self.array("point3f[] points", skin.positions.iter().copied(), each, "");
        if !skin.normals.is_empty() {
            let each = |text: &mut Text, normal: &glam::Vec3| text.tuple(normal.to_array(), 3);
            self.array("normal3f[] normals", &skin.normals, each, " (interpolation = \"vertex\")");
        }
    }

    /// The colour of each part.
    pub(super) fn colours(&mut self, colours: &[[f32; 3]]) {
        let more = if colours.len() < 2 { "" } else { " (interpolation = \"uniform\")" };
        self.array("color3f[] primvars:displayColor", colours, |text, &colour| text.tuple(colour, 4), more);
    }

    /// A prim's transform and visibility. Places are doubles, so a shot far from the world's origin does not shake.
    pub(super) fn motion(&mut self, track: &Track, origin: DVec3) {
        let places = track.root.iter().map(|&(frame, place, _)| (frame, origin + place.as_dvec3()));
        self.samples("double3 xformOp:translate", places, |text, place| text.tuple(place.to_array(), 5));
        let rotations = track.root.iter().map(|&(frame, _, rotation)| (frame, rotation));
        // Pixar's reader takes the angle from the cosine alone, so a slight turn needs many digits of it.
        self.samples("quatd xformOp:orient", rotations, |text, rotation| {
            let [x, y, z, w] = rotation.as_dquat().normalize().to_array();
            text.tuple([w, x, y, z], 9);
        });
        self.add("uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\"]\n");
        if track.shown.iter().any(|key| !key.1) {
            let each =
                |text: &mut Text, shown| text.add(if shown { "\"inherited\"" } else { "\"invisible\"" });
            self.samples("token visibility", track.shown.iter().copied(), each);
        }
    }
}
