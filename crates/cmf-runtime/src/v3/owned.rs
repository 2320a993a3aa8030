//! From a view of a scene to a copy that owns its memory.

use std::borrow::Cow;
use std::sync::Arc;

use super::scene::Scene;
use crate::base::error::Result;
use crate::base::memory;
use crate::scene::{GeometryData, Node, Property, PropertyValue, SceneData, Skin, Target};

fn text(text: &str) -> Result<Cow<'static, str>> {
    memory::string(text).map(Cow::Owned)
}

fn each<T, U>(items: impl ExactSizeIterator<Item = T>, mut copy: impl FnMut(T) -> Result<U>) -> Result<Vec<U>> {
    let mut all = memory::with_capacity(items.len())?;
    items.into_iter().try_for_each(|item| memory::push(&mut all, copy(item)?)).map(|()| all)
}

impl Scene<'_> {
    /// Fails if reading every node and property would take far longer than the file's size suggests.
    #[doc(hidden)]
    pub fn check_texts(&self) -> Result<()> {
        let graph = &self.graph;
        let of_properties = graph.properties.iter().flat_map(|property| [property.name, property.text]);
        graph.text.check(graph.nodes.iter().map(|node| node.name).chain(of_properties))
    }

    /// Everything in it, decoded and in memory of its own.
    pub fn to_data(&self) -> Result<SceneData> {
        let at_rest = self.triangles_at_rest()?;
        let properties =
            self.graph.owners().map(|owner| Ok((owner, each(self.properties(owner).flattened(), property)?)));
        Ok(SceneData {
            images: each(self.images().iter(), |image| image.copied().map(Arc::new))?,
            cameras: memory::collect(self.cameras().iter().cloned())?,
            lights: memory::collect(self.lights().iter().cloned())?,
            clips: self.each_clip(|clip| self.clip_data(clip))?,
            properties: properties.collect::<Result<_>>()?,
            ..at_rest
        })
    }

    /// Only what decides its vertices at rest.
    #[doc(hidden)]
    pub fn triangles_at_rest(&self) -> Result<SceneData> {
        self.check_texts()?;
        let geometry = |(number, buffers)| {
            let target =
                |Target { name, deltas }| Ok(Target { name: text(&name)?, deltas: memory::copied(&deltas)?.into() });
            Ok(GeometryData { buffers, targets: each(self.targets(number), target)? })
        };
        let node =
            |node: Node| Ok(Node { name: text(&node.name)?, weights: memory::copied(&node.weights)?.into(), ..node });
        let skin = |Skin { name, joints }| Ok(Skin { name: text(&name)?, joints: memory::copied(&joints)?.into() });
        Ok(SceneData {
            nodes: each(self.nodes(), node)?,
            meshes: memory::collect(self.meshes().iter().cloned())?,
            geometries: each(self.to_meshes()?.into_iter().enumerate(), geometry)?,
            materials: memory::collect(self.materials().iter().cloned())?,
            skins: each((0..self.skin_count()).map(|number| self.skin(number)), skin)?,
            conventions: self.conventions(),
            ..SceneData::default()
        })
    }
}

fn property(Property { name, value }: Property) -> Result<Property<'static>> {
    use PropertyValue::*;
    let value = match value {
        Null => Null,
        Flag(flag) => Flag(flag),
        Integer(integer) => Integer(integer),
        Number(number) => Number(number),
        Text(own) => Text(text(&own)?),
        List(inside) => List(inside),
        Group(inside) => Group(inside),
    };
    Ok(Property { name: text(&name)?, value })
}
