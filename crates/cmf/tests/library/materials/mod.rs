//! Materials as MTL and FBX say them, and as exporters mean them.

mod cases;
mod fbx;
mod mtl;
mod scene;

use std::io::Cursor;

use cmf::{ImageSlot, Material, Mesh};

/// A PNG of 8 by 8 pixels, from each one's column.
fn png(pixel: impl Fn(u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbaImage::from_fn(8, 8, |x, _| pixel(x).into()).write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// The image that the tests call by this name.
fn picture(name: &str) -> Option<Vec<u8>> {
    Some(match name {
        "paint.png" => png(|_| [200, 100, 50, 255]),
        "normal.png" => png(|_| [128, 128, 255, 255]),
        "grey.png" => png(|x| [30 * x as u8, 30 * x as u8, 30 * x as u8, 255]),
        "stencil.png" => png(|x| if x < 4 { [0, 0, 0, 255] } else { [255; 4] }),
        "leaf.png" => png(|x| [0, 200, 0, [0, 0, 0, 128, 255, 255, 255, 255][x as usize]]),
        "window.png" => png(|x| [0, 0, 200, [0, 100, 100, 255, 255, 255, 255, 255][x as usize]]),
        _ => return None,
    })
}

/// Options whose side files are the pictures, and `library` for any MTL.
fn with_pictures(format: cmf::Format, library: &str) -> cmf::LoadOptions {
    let library = library.to_owned();
    let resolver = cmf::Resolver::new(move |path| match path.to_str().unwrap() {
        path if path.ends_with(".mtl") => Ok(library.clone().into()),
        path => picture(path).ok_or(std::io::ErrorKind::NotFound.into()),
    });
    cmf::LoadOptions { format: Some(format), resolver: Some(resolver), ..Default::default() }
}

/// Where a slot's image is sampled at each corner of the first part that has material `number`.
fn sampled(mesh: &Mesh, number: usize, slot: ImageSlot) -> Vec<[f32; 2]> {
    let usage = mesh.materials()[number].images[slot];
    let (uvs, t) = ([mesh.uvs(), mesh.second_uvs()][usage.uv_set as usize].unwrap(), usage.transform);
    let part = mesh.parts().iter().find(|part| part.material == Some(number)).unwrap();
    let corners = part.triangles().flat_map(|triangle| 3 * triangle..3 * triangle + 3).map(|corner| uvs.at(corner));
    corners.map(|[u, v]| [t[0] * u + t[2] * v + t[4], t[1] * u + t[3] * v + t[5]]).collect()
}

fn slots(material: &Material) -> Vec<ImageSlot> {
    material.slots().collect()
}
