//! Time and memory on each kind of input at two sizes, one ten times the other.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::inputs::obj::Style;
use crate::inputs::shapes::{self, Shape};
use crate::inputs::{self, awkward, fbx};
use crate::measure::{Cost, Job};
use crate::places;
use crate::table::{Table, megabytes, time};

/// Its name, and its flags.
type Output = (&'static str, &'static str);

const OUTPUTS: &[Output] = &[("classic", ""), ("v2", "--layout v2"), ("packed", "--pack")];
const SCENE_OUTPUTS: &[Output] = &[("v2", "--layout v2"), ("scene", "--scene")];

/// What it is, its file's name, its full size, and how to make it at some size.
type Kind = (&'static str, &'static str, usize, fn(usize) -> Shape);

const KINDS: [Kind; 9] = [
    ("20 M triangles", "scan", 20_000_000, |triangles| shapes::scan(triangles / 4000, 2000)),
    ("A disc of 100,000 corners", "disc", 100_000, awkward::disc),
    ("A comb of 100,000 corners", "comb", 100_000, awkward::comb),
    ("A spiral of 100,000 corners", "spiral", 100_000, awkward::spiral),
    ("A star of 100,000 corners", "star", 100_000, awkward::star),
    ("A vertex in 1 M triangles", "fan", 1_000_000, awkward::fan),
    ("1 M groups", "groups", 1_000_000, |groups| shapes::scan(groups / 1000, 500)),
    ("1 M equal vertices", "equal", 1_000_000, awkward::equal_vertices),
    ("1 M vertices that collide in a weak hash", "grid", 1_000_000, awkward::colliding_grid),
];

pub fn run() -> Result<Vec<Table>> {
    let headings = ["Input", "To", "Time", "At a tenth", "Ratio", "Memory", "At a tenth", "Ratio"];
    let mut table = Table::new(&headings);
    for (title, name, size, make) in KINDS {
        let style = Style { group_size: usize::from(name == "groups"), ..Style::default() };
        let [tenth, full] = [size / 10, size]
            .map(|size| costs(&inputs::obj(&format!("{name}-{size}"), || make(size), style)?, OUTPUTS, None));
        add_rows(&mut table, title, OUTPUTS, tenth?, full?);
    }
    let [tenth, full] = [5_000, 50_000].map(|count| {
        let path = inputs::cached(&format!("objects-{count}.fbx"), |path| fbx::write_objects(path, count))?;
        costs(&path, SCENE_OUTPUTS, None)
    });
    add_rows(&mut table, "An FBX of 50,000 meshes and materials", SCENE_OUTPUTS, tenth?, full?);
    let [tenth, full] = [(4 << 30) / 10, 4 << 30].map(|bytes| {
        let path = places::scratch("long.obj")?;
        let costs = awkward::write_long_obj(&path, bytes).and_then(|triangles| costs(&path, OUTPUTS, Some(triangles)));
        std::fs::remove_file(path)?;
        costs
    });
    add_rows(&mut table, "An OBJ over 4 GiB", OUTPUTS, tenth?, full?);
    Ok(vec![table])
}

/// The cost of each output. If `triangles` is given, the classic one must have so many.
fn costs(input: &Path, outputs: &[Output], triangles: Option<u64>) -> Result<Vec<Cost>> {
    let cost = |(name, flags)| {
        let (cost, output) = (Job::cmf(input, "growth.cmf", flags)?.rough_cost()?, places::scratch("growth.cmf")?);
        let written = output.metadata()?.len() / 96;
        std::fs::remove_file(output)?;
        ensure!(name != "classic" || triangles.is_none_or(|all| all == written), "{written} triangles were written");
        Ok(cost)
    };
    outputs.iter().copied().map(cost).collect()
}

fn add_rows(table: &mut Table, title: &str, outputs: &[Output], tenth: Vec<Cost>, full: Vec<Cost>) {
    for (&(output, _), (tenth, full)) in outputs.iter().zip(tenth.into_iter().zip(full)) {
        let [few, many] = [tenth, full].map(|cost| cost.bytes.unwrap_or_default());
        let times = [time(full.seconds), time(tenth.seconds), format!("{:.1}", full.seconds / tenth.seconds)];
        let memory = [megabytes(many), megabytes(few), format!("{:.1}", many as f64 / few as f64)];
        table.row([title.to_owned(), output.to_owned()].into_iter().chain(times).chain(memory).collect());
    }
}
