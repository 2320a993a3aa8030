//! A generated character, and a plain way to pose it in full precision.

use cmf_runtime::gpu::GpuMesh;
use cmf_runtime::scene::{
    ClipData, Delta, GeometryData, Interpolation, Joint, Motion, Node, SceneData, SceneMesh, Skin, Target, Track,
    Transform,
};
use cmf_runtime::{Clip, PosedVertex, Repeat, Scene, Semantic, VertexLayout};
use glam::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3};

/// The same numbers on every run.
pub struct Random(pub u64);

impl Random {
    /// From -1 to 1.
    pub fn float(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.0 ^= self.0 >> 29;
        (self.0 >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.float(), self.float(), self.float())
    }
}

pub const JOINTS: usize = 11;
/// The nodes after the joints.
pub const BODY: usize = JOINTS;
pub const SWORD: usize = JOINTS + 1;

fn geometry(semantics: &[Semantic], floats: &[f32]) -> GeometryData {
    let layout = VertexLayout::new(semantics.iter().map(|&own| (own, own.float_format(), None)));
    let indices = Vec::from_iter(0..(4 * floats.len() / layout.stride) as u32);
    GpuMesh::new(layout, bytemuck::cast_slice(floats), &indices, &[indices.len()]).unwrap().into()
}

/// Two limbs of joints, a skinned body with two morph targets, and a sword in one hand. It has no clips.
pub fn character(random: &mut Random) -> SceneData {
    let (mut nodes, mut worlds, mut floats) = (Vec::new(), Vec::<Mat4>::new(), Vec::new());
    for joint in 0..JOINTS {
        let parent = if joint == 6 { Some(1) } else { joint.checked_sub(1) };
        let rotation = Quat::from_scaled_axis(0.5 * random.vector()).to_array();
        let transform = Transform { translation: [0.0, 0.25, 0.0], rotation, ..Transform::default() };
        worlds
            .push(parent.map_or(Mat4::IDENTITY, |parent| worlds[parent]) * Mat4::from_cols_array(&transform.matrix()));
        nodes.push(Node { name: format!("joint {joint}").into(), parent, transform, ..Node::default() });
        for _ in 0..12 {
            let (position, share) =
                (worlds[joint].transform_point3(0.1 * random.vector() + Vec3::Y / 8.0), random.float());
            floats.extend([position.to_array(), random.vector().normalize().to_array()].as_flattened());
            floats.extend([joint as f32, parent.unwrap_or(0) as f32, 0.0, 0.0]);
            floats.extend([1.0 - share.max(0.0) / 2.0, share.max(0.0) / 2.0, 0.0, 0.0]);
        }
    }
    let mut body = geometry(&[Semantic::Position, Semantic::Normal, Semantic::Joints, Semantic::Weights], &floats);
    body.targets = Vec::from_iter([3, 5].map(|step| {
        let delta = |vertex| Delta { vertex, position: (0.1 * random.vector()).into(), ..Delta::default() };
        Target { deltas: Vec::from_iter((0..12 * JOINTS as u32).step_by(step).map(delta)).into(), ..Target::default() }
    }));
    let sword = geometry(&[Semantic::Position], &[0.0, 0.0, 0.0, 0.1, 0.0, 0.0, 0.0, 0.0, 0.8]);
    nodes.push(Node { mesh: Some(0), skin: Some(0), weights: vec![0.25, 0.0].into(), ..Node::default() });
    nodes.push(Node { mesh: Some(1), parent: Some(5), ..Node::default() });
    let joints = (0..).zip(worlds).map(|(node, world)| Joint { node, inverse_bind: world.inverse().to_cols_array() });
    SceneData {
        nodes,
        meshes: [0, 1].map(|geometry| SceneMesh { geometry, materials: vec![None], ..SceneMesh::default() }).into(),
        geometries: vec![body, sword],
        skins: vec![Skin { joints: Vec::from_iter(joints).into(), ..Skin::default() }],
        ..SceneData::default()
    }
}

pub fn linear(node: usize, motion: Motion, times: &[f32], values: &[f32]) -> Track {
    Track { node, motion, interpolation: Interpolation::Linear, times: times.into(), values: values.into() }
}

pub fn clip(name: &str, tracks: Vec<Track>) -> ClipData {
    let duration = tracks.iter().flat_map(|track| track.times.last().copied()).fold(0.0, f32::max);
    ClipData { name: name.into(), duration, tracks, ..ClipData::default() }
}

/// Every joint sways at 30 frames a second, and the root also travels.
pub fn sway(random: &mut Random, frames: usize) -> ClipData {
    let times = Vec::from_iter((0..frames).map(|frame| frame as f32 / 30.0));
    let mut wave = || {
        let (size, phase, speed) = (random.vector(), 3.0 * random.vector(), 5.0 * random.vector());
        times.iter().map(move |&time| size * (phase + speed * time).sin())
    };
    let mut tracks = vec![linear(0, Motion::Translation, &times, &Vec::from_iter(wave().flat_map(<[f32; 3]>::from)))];
    for joint in 0..JOINTS {
        let values = Vec::from_iter(wave().flat_map(|axis| Quat::from_scaled_axis(0.6 * axis).to_array()));
        tracks.push(linear(joint, Motion::Rotation, &times, &values));
    }
    clip("sway", tracks)
}

/// Each motion in each way, with a few keys far apart and at times of their own.
pub fn flail(random: &mut Random) -> ClipData {
    let mut tracks = Vec::new();
    let of_joints = (0..JOINTS).flat_map(|joint| Motion::ALL[..3].iter().map(move |&motion| (joint, motion)));
    for (node, motion) in of_joints.chain([(BODY, Motion::Weights)]) {
        let mut pick = |count: usize| ((random.float() + 1.0) / 2.0 * count as f32) as usize;
        let (interpolation, keys, is_left_out) = (Interpolation::ALL[pick(3)], 1 + pick(4), pick(2) == 0);
        let times = Vec::from_iter((0..keys).map(|key| 0.3 + key as f32 * 0.5 + 0.2 * random.float()));
        let mut track = Track { interpolation, ..linear(node, motion, &times, &[]) };
        for part in (0..keys).flat_map(|_| 0..if interpolation == Interpolation::Cubic { 3 } else { 1 }) {
            let is_slope = interpolation == Interpolation::Cubic && part != 1;
            track.values.extend(match motion {
                Motion::Translation => (0.2 * random.vector()).to_array().to_vec(),
                Motion::Rotation => Quat::from_scaled_axis(1.5 * random.vector()).to_array().to_vec(),
                Motion::Scale => (0.2 * random.vector() + f32::from(!is_slope)).to_array().to_vec(),
                Motion::Weights => vec![random.float(), random.float()],
            });
        }
        tracks.extend((motion == Motion::Weights || !is_left_out).then_some(track));
    }
    clip("flail", tracks)
}

/// The character with one clip of each kind.
pub fn animated(seed: u64) -> SceneData {
    let random = &mut Random(seed);
    SceneData { clips: vec![sway(random, 41), flail(random)], ..character(random) }
}

/// Each node's origin and then each vertex, by the tracks' own sampling.
pub fn reference(data: &SceneData, clip: usize, time: f32) -> Vec<DVec3> {
    let value = |node: usize, motion, rest: &[f32]| {
        let mut value = Vec::from_iter(rest.iter().map(|&float| f64::from(float)));
        let track = data.clips[clip].tracks.iter().find(|track| (track.node, track.motion) == (node, motion));
        track.inspect(|track| track.sample(time.into(), &mut value));
        value
    };
    let mut worlds = Vec::<DMat4>::new();
    for (number, Node { parent, transform, .. }) in data.nodes.iter().enumerate() {
        let local = DMat4::from_scale_rotation_translation(
            DVec3::from_slice(&value(number, Motion::Scale, &transform.scale)),
            DQuat::from_slice(&value(number, Motion::Rotation, &transform.rotation)),
            DVec3::from_slice(&value(number, Motion::Translation, &transform.translation)),
        );
        worlds.push(parent.map_or(local, |parent| worlds[parent] * local));
    }
    let mut points = Vec::from_iter(worlds.iter().map(|world| world.w_axis.truncate()));
    for (number, node) in data.nodes.iter().enumerate().filter(|(_, node)| node.mesh.is_some()) {
        let GeometryData { buffers, targets } = &data.geometries[data.meshes[node.mesh.unwrap()].geometry];
        let floats =
            bytemuck::cast_slice::<u8, f32>(buffers.vertices()).chunks(buffers.description().layout.stride / 4);
        let mut own = Vec::from_iter(floats.clone().map(|vertex| Vec3::from_slice(vertex).as_dvec3()));
        for (target, weight) in targets.iter().zip(value(number, Motion::Weights, &node.weights)) {
            target.deltas.iter().for_each(|at| own[at.vertex as usize] += weight * Vec3::from(at.position).as_dvec3());
        }
        points.extend(own.into_iter().zip(floats).map(|(point, vertex)| {
            let Some(skin) = node.skin else { return worlds[number].transform_point3(point) };
            let moved = |slot: usize| {
                let Joint { node, inverse_bind } = data.skins[skin].joints[vertex[6 + slot] as usize];
                let matrix = worlds[node as usize] * Mat4::from_cols_array(&inverse_bind).as_dmat4();
                f64::from(vertex[10 + slot]) * matrix.transform_point3(point)
            };
            (0..4).map(moved).sum()
        }));
    }
    points
}

pub fn pose_at(scene: &Scene, clip: &Clip, time: f32) -> Vec<f32> {
    let mut pose = vec![f32::NAN; scene.pose_len()];
    clip.sample(time, Repeat::Once, &mut pose);
    pose
}

/// Each node's origin and each vertex of a stored scene, as a game would find them.
pub fn deformed(scene: &Scene, pose: &[f32]) -> Vec<PosedVertex> {
    let mut worlds = vec![[0.0; 16]; scene.node_count()];
    scene.pose_matrices(pose, &mut worlds);
    let origin = |&[.., x, y, z, _]: &[f32; 16]| PosedVertex { position: [x, y, z], ..PosedVertex::default() };
    let mut all = Vec::from_iter(worlds.iter().map(origin));
    for (number, node) in scene.nodes().enumerate().filter(|(_, node)| node.mesh.is_some()) {
        let geometry = &scene.geometries()[scene.meshes()[node.mesh.unwrap()].geometry];
        let (mut matrices, start) = ([worlds[number]; JOINTS], all.len());
        node.skin.inspect(|&skin| scene.skin_matrices(skin, &worlds, &mut matrices));
        all.resize(start + geometry.description.vertex_count as usize, PosedVertex::default());
        scene.deform(number, &scene.vertices().unwrap()[geometry.vertices()], pose, &matrices, &mut all[start..]);
    }
    all
}

/// Times all through a clip and outside it, with those of its keys and the moments before them.
pub fn times_in(clip: &ClipData) -> Vec<f32> {
    let keys = clip.tracks.iter().flat_map(|track| &track.times).flat_map(|&time| [time, time.next_down()]);
    let mut times = Vec::from_iter((-3..204).map(|step| clip.duration * step as f32 / 199.7).chain(keys));
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

/// The farthest that anything in a stored file's clip gets from where the `source` has it.
pub fn farthest(source: &SceneData, file: &[u8], number: usize) -> f64 {
    let scene = open(file);
    let (clip, mut farthest) = (scene.clip(number).unwrap(), 0f64);
    for time in times_in(&source.clips[number]) {
        let posed = deformed(&scene, &pose_at(&scene, &clip, time));
        for (own, wanted) in posed.iter().zip(reference(source, number, time)) {
            let distance = Vec3::from(own.position).as_dvec3().distance(wanted);
            assert!(distance.is_finite());
            farthest = farthest.max(distance);
        }
    }
    farthest
}

pub fn open(file: &[u8]) -> Scene<'_> {
    Scene::open(file, &Default::default()).unwrap()
}
