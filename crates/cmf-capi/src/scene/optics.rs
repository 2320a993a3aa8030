//! Cameras and lights, both ways.

#![allow(dead_code, reason = "only C names the enumerators")]

use std::ffi::c_char;

use bytemuck::Zeroable;
use cmf::scene::{Camera, Light, LightKind, Projection};

use crate::arguments::{choice, string};
use crate::call::Result;
use crate::lender::Lender;

/// How a camera sees.
#[repr(C)]
pub enum CMF_Projection {
    /// From a point.
    CMF_PERSPECTIVE = 0,
    /// Along parallel lines.
    CMF_ORTHOGRAPHIC = 1,
}

/// A camera at a node.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_Camera {
    /// `sizeof(CMF_Camera)`.
    pub StructSize: u32,
    /// Its node.
    pub Node: u32,
    /// Its name, which may be empty. When writing, NULL stands for "".
    pub Name: *const c_char,
    /// A #CMF_Projection.
    pub Projection: u32,
    /// In perspective, from the bottom of the picture to its top, in radians.
    pub VerticalAngle: f32,
    /// In perspective, width over height, or 0 for the window's.
    pub Aspect: f32,
    /// If it is orthographic, from the middle of the picture to its side.
    pub HalfWidth: f32,
    /// If it is orthographic, from the middle of the picture to its top.
    pub HalfHeight: f32,
    /// The distance to the near plane.
    pub Near: f32,
    /// The distance to the far plane, or 0 for none.
    pub Far: f32,
    /// Where it looks, in its node's space. When writing, zeros mean -Z.
    pub Forward: [f32; 3],
    /// The top of its picture, in its node's space. When writing, zeros mean +Y.
    pub Up: [f32; 3],
    /// Must be 0.
    pub Reserved: u32,
}

/// The shape of a light.
#[repr(C)]
pub enum CMF_LightKind {
    /// It shines all round.
    CMF_LIGHT_POINT = 0,
    /// It shines in a cone.
    CMF_LIGHT_SPOT = 1,
    /// It shines from infinitely far.
    CMF_LIGHT_SUN = 2,
}

/// A light at a node, in glTF's units.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_Light {
    /// `sizeof(CMF_Light)`.
    pub StructSize: u32,
    /// Its node.
    pub Node: u32,
    /// Its name, which may be empty. When writing, NULL stands for "".
    pub Name: *const c_char,
    /// A #CMF_LightKind.
    pub Kind: u32,
    /// Linear red, green and blue.
    pub Color: [f32; 3],
    /// In candela, or for a sun in lux.
    pub Intensity: f32,
    /// The distance past which it may be ignored, or 0 for none.
    pub Range: f32,
    /// From a spot's axis to where it begins to fade, in radians.
    pub InnerAngle: f32,
    /// From a spot's axis to its edge, in radians. When writing, 0 means a quarter of pi.
    pub OuterAngle: f32,
    /// Where it shines, in its node's space. When writing, zeros mean -Z.
    pub Forward: [f32; 3],
    /// Must be 0.
    pub Reserved: u32,
}

fn or<T: Default + PartialEq>(given: T, default: T) -> T {
    if given == T::default() { default } else { given }
}

impl CMF_Camera {
    pub(super) fn new(camera: &Camera, lender: &mut Lender) -> Result<Self> {
        let lent = Self {
            StructSize: size_of::<Self>() as u32,
            Node: camera.node as u32,
            Name: lender.text(&camera.name)?,
            Near: camera.near,
            Far: camera.far,
            Forward: camera.forward,
            Up: camera.up,
            ..Self::zeroed()
        };
        Ok(match camera.projection {
            Projection::Perspective { vertical_angle, aspect } => {
                Self { VerticalAngle: vertical_angle, Aspect: aspect, ..lent }
            }
            Projection::Orthographic { half_width: HalfWidth, half_height: HalfHeight } => {
                Self { Projection: CMF_Projection::CMF_ORTHOGRAPHIC as u32, HalfWidth, HalfHeight, ..lent }
            }
        })
    }

    /// A copy, under the contract of [`crate::arguments`].
    pub(super) unsafe fn read(self) -> Result<Camera> {
        choice(self.Reserved, &[()], "Reserved")?;
        let projections = [
            Projection::Perspective { vertical_angle: self.VerticalAngle, aspect: self.Aspect },
            Projection::Orthographic { half_width: self.HalfWidth, half_height: self.HalfHeight },
        ];
        Ok(Camera {
            // SAFETY: the same contract.
            name: unsafe { string(self.Name, "Name") }?,
            node: self.Node as usize,
            projection: choice(self.Projection, &projections, "Projection")?,
            near: self.Near,
            far: self.Far,
            forward: or(self.Forward, Camera::default().forward),
            up: or(self.Up, Camera::default().up),
        })
    }
}

impl CMF_Light {
    pub(super) fn new(light: &Light, lender: &mut Lender) -> Result<Self> {
        Ok(Self {
            StructSize: size_of::<Self>() as u32,
            Node: light.node as u32,
            Name: lender.text(&light.name)?,
            Kind: light.kind as u32,
            Color: light.color,
            Intensity: light.intensity,
            Range: light.range,
            InnerAngle: light.inner_angle,
            OuterAngle: light.outer_angle,
            Forward: light.forward,
            Reserved: 0,
        })
    }

    /// A copy, under the contract of [`crate::arguments`].
    pub(super) unsafe fn read(self) -> Result<Light> {
        choice(self.Reserved, &[()], "Reserved")?;
        Ok(Light {
            // SAFETY: the same contract.
            name: unsafe { string(self.Name, "Name") }?,
            node: self.Node as usize,
            kind: choice(self.Kind, LightKind::ALL, "Kind")?,
            color: self.Color,
            intensity: self.Intensity,
            range: self.Range,
            inner_angle: self.InnerAngle,
            outer_angle: or(self.OuterAngle, Light::default().outer_angle),
            forward: or(self.Forward, Light::default().forward),
        })
    }
}
