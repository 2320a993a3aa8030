//! Meshes to test with, and ways to compare them.

use cmf::{Attribute, Format, Layout, LoadOptions, Material, Mesh, Part, SaveOptions, Textures};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

pub fn as_format(format: Format) -> LoadOptions {
    LoadOptions { format: Some(format), ..Default::default() }
}

pub fn obj(text: impl AsRef<[u8]>) -> Mesh {
    cmf::load_bytes(text.as_ref(), &as_format(Format::Obj)).unwrap().mesh
}

pub fn layout(layout: Layout) -> SaveOptions {
    SaveOptions { layout: Some(layout), ..Default::default() }
}

pub fn saved(mesh: &Mesh, options: &SaveOptions) -> Vec<u8> {
    let mut file = Vec::new();
    cmf::save_to(mesh, &mut file, options).unwrap();
    file
}

pub fn saved_and_loaded(mesh: &Mesh, options: &SaveOptions) -> Mesh {
    cmf::load_bytes(&saved(mesh, options), &as_format(options.format.unwrap_or(Format::Cmf))).unwrap().mesh
}

/// The bits of every attribute at each corner.
pub fn corner_bits(mesh: &Mesh) -> Vec<Vec<u32>> {
    fn values<const N: usize>(attribute: Option<&Attribute<[f32; N]>>, corner: usize) -> Vec<u32> {
        attribute.into_iter().flat_map(|attribute| attribute.at(corner)).map(f32::to_bits).collect()
    }
    let at = |c| {
        let basic = [values(Some(mesh.positions()), c), values(mesh.normals(), c), values(mesh.uvs(), c)];
        [basic, [values(mesh.tangents(), c), values(mesh.second_uvs(), c), values(mesh.colors(), c)]].concat().concat()
    };
    (0..mesh.corner_count()).map(at).collect()
}

/// Each part's name, material and triangles, whatever their order and first corners.
pub fn part_contents(mesh: &Mesh) -> Vec<(String, Option<Material>, Vec<Vec<u32>>)> {
    let bits = corner_bits(mesh);
    let triangle =
        |t: usize| (0..3).map(|first| [0, 1, 2].map(|c| &bits[3 * t + (first + c) % 3][..]).concat()).min().unwrap();
    let contents = |part: &Part| {
        let mut triangles = Vec::from_iter(part.triangles().map(triangle));
        triangles.sort();
        (part.name.clone(), part.material.map(|material| mesh.materials()[material].clone()), triangles)
    };
    mesh.parts().iter().map(contents).collect()
}

fn any_attribute<const N: usize>(corners: usize) -> impl Strategy<Value = Attribute<[f32; N]>> {
    use prop::num::f32::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    let float = prop_oneof![POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO, -2.0f32..2.0, Just(1.0)];
    let values = prop::collection::vec(prop::array::uniform::<_, N>(float), 1..20);
    (values, prop::collection::vec(0..1000u32, corners), any::<bool>()).prop_map(|(values, picks, is_indexed)| {
        let indices = Vec::from_iter(picks.iter().map(|pick| pick % values.len() as u32));
        let attribute = Attribute::indexed(values, indices).unwrap();
        if is_indexed { attribute } else { Attribute::per_corner(Vec::from_iter(attribute.corners())) }
    })
}

/// Any finite floats as positions, normals and UVs, joined in any way.
pub fn any_basic_mesh() -> impl Strategy<Value = Mesh> {
    (1..30usize).prop_flat_map(|n| (any_attribute(3 * n), any_attribute(3 * n), any_attribute(3 * n))).prop_map(
        |(positions, normals, uvs)| Mesh::new(positions).unwrap().with_normals(normals).unwrap().with_uvs(uvs).unwrap(),
    )
}

/// The same with every attribute, and with two parts that take turns.
pub fn any_full_mesh() -> impl Strategy<Value = Mesh> {
    let more = |mesh: Mesh| {
        let corners = mesh.corner_count();
        (Just(mesh), any_attribute(corners), any_attribute(corners), any_attribute(corners), "\\PC{0,5}")
    };
    any_basic_mesh().prop_flat_map(more).prop_map(|(mesh, tangents, uvs, colors, name)| {
        let every_other = |first| (first..mesh.triangle_count()).step_by(2).map(|t| t..t + 1).collect();
        let parts = vec![
            Part { name: name.clone(), material: Some(0), ranges: every_other(0) },
            Part { name: String::new(), material: None, ranges: every_other(1) },
        ];
        let materials = vec![Material { name, ..painted() }];
        let mesh = mesh.with_tangents(tangents).unwrap().with_second_uvs(uvs).unwrap().with_colors(colors).unwrap();
        mesh.with_parts(parts, materials).unwrap()
    })
}

pub fn painted() -> Material {
    let textures =
        Textures::from_paths(["a b.png", "maps/n.png", "m.png", "r.png", "ao.png", "é.png"].map(String::from));
    Material::basic("paint".into(), [0.1, 0.2, 0.3, 0.4], 0.7, 0.3, textures)
}

/// A triangle with both UV sets.
pub fn with_material(material: Material) -> Mesh {
    let mesh = obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n");
    let mesh = mesh.with_second_uvs(Attribute::per_corner(vec![[0.25, 0.5], [0.5, 0.5], [0.25, 1.0]])).unwrap();
    mesh.with_parts(vec![Part::new("", Some(0), 0..1)], vec![material]).unwrap()
}

/// A wavy sheet of `side` by `side` quads with UVs, as two objects that meet in the middle.
pub fn sheet_obj(side: usize) -> String {
    let mut text = String::new();
    for (x, z) in (0..=side).flat_map(|x| (0..=side).map(move |z| (x as f32 / side as f32, z as f32 / side as f32))) {
        let height = 0.4 * x * (1.0 - x) * (1.0 - 2.0 * z) + 0.2 * z * z;
        text += &format!("v {x} {height} {z}\nvt {x} {z}\n");
    }
    for x in 0..side {
        text += if 2 * x < side { "o left\nusemtl red\n" } else { "o right\nusemtl blue\n" };
        for a in (1..=side).map(|z| x * (side + 1) + z) {
            text += &format!("f {a}/{a} {0}/{0} {1}/{1} {2}/{2}\n", a + 1, a + side + 2, a + side + 1);
        }
    }
    text
}
