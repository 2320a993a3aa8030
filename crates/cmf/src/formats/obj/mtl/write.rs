//! Writing a material library. Every float reads back exactly.

use std::fmt::Write as _;

use cmf_runtime::ImageSlot::{self, *};
use cmf_runtime::{AlphaMode, Channel, ImageUse, Material, Wrap};

use crate::base::error::Result;
use crate::base::output::Sink;
use crate::formats::obj::names::as_name;
use crate::formats::shared::signature::SIGNATURE;
use crate::options::Loss;

/// MTL cannot say what alpha does, so our own libraries say it after this, in a comment.
pub(super) const ALPHA_MODE: &str = "# alpha_mode ";

/// Returns what MTL cannot say.
pub(crate) fn write(materials: &[Material], names: &[String], sink: &mut Sink) -> Result<Vec<Loss>> {
    let mut library = Library { text: format!("# {SIGNATURE}\n"), losses: Vec::new() };
    materials.iter().zip(names).for_each(|(material, name)| library.material(material, name));
    sink.put(library.text.as_bytes())?;
    Ok(library.losses)
}

struct Library {
    text: String,
    losses: Vec<Loss>,
}

impl Library {
    fn material(&mut self, material: &Material, name: &str) {
        let &Material { base_color: [r, g, b, alpha], metallic, roughness, alpha_mode, .. } = material;
        let alpha = if alpha_mode == AlphaMode::Opaque { 1.0 } else { alpha };
        let _ = writeln!(self.text, "\nnewmtl {name}\nKd {r} {g} {b}\nd {alpha}\nPm {metallic}\nPr {roughness}");
        let light @ [r, g, b] = material.emissive.map(|x| (x * material.emissive_strength).clamp(0.0, f32::MAX));
        let emits = light != [0.0; 3];
        if emits {
            let _ = writeln!(self.text, "Ke {r} {g} {b}");
        }
        if material.unlit {
            self.text += "illum 0\n";
        }
        let opacity = opacity_slot(material);
        let _ = match alpha_mode {
            AlphaMode::Mask => writeln!(self.text, "{ALPHA_MODE}mask {}", material.alpha_cutoff),
            AlphaMode::Blend if alpha >= 1.0 && opacity.is_none() => writeln!(self.text, "{ALPHA_MODE}blend"),
            _ => Ok(()),
        };
        // Other programs put an image in its factor's place, which would switch on one whose factor is 0.
        let maps = [
            ("map_Kd", Some(BaseColor)),
            ("map_d", opacity),
            // Blender reads only the first, and others take that for heights unless they have the second.
            ("map_Bump", Some(Normal)),
            ("norm", Some(Normal)),
            ("map_Pm", (metallic != 0.0).then_some(Metallic)),
            ("map_Pr", (roughness != 0.0).then_some(Roughness)),
            ("map_ao", Some(Occlusion)),
            ("map_Ke", emits.then_some(Emissive)),
        ];
        for (keyword, slot) in maps {
            if let Some(slot) = slot.filter(|&slot| !material.textures[slot].is_empty()) {
                self.map(keyword, material, slot);
            }
        }
        self.lose(material.double_sided, Loss::OfMaterial("double-sidedness"));
        let is_weakened = material.has_image(Occlusion) && material.occlusion_strength != 1.0;
        self.lose(is_weakened, Loss::OfMaterial("occlusion strength"));
    }

    /// Simple readers take an option for a part of the path, so only those that matter are written.
    fn map(&mut self, keyword: &str, material: &Material, slot: ImageSlot) {
        let (usage, path, plain) = (material.images[slot], &material.textures[slot], ImageUse::default());
        self.text += keyword;
        let [width, b, c, height, u, v] = usage.transform;
        let is_upright = [b, c] == [0.0; 2];
        if is_upright && [u, v] != [0.0; 2] {
            let _ = write!(self.text, " -o {u} {v} 0");
        }
        if is_upright && [width, height] != [1.0; 2] {
            let _ = write!(self.text, " -s {width} {height} 1");
        }
        let wraps = [usage.wrap_u, usage.wrap_v];
        if wraps == [Wrap::Clamp; 2] {
            self.text += " -clamp on";
        }
        if slot == Normal && material.normal_scale != 1.0 {
            let _ = write!(self.text, " -bm {}", material.normal_scale);
        }
        let is_shared = material.textures.iter().any(|(other, same)| other != slot && same == path);
        if slot.usual_channel().is_some_and(|usual| usage.channel != usual || (is_shared && usual != Channel::Alpha)) {
            let _ = write!(self.text, " -imfchan {}", ['r', 'g', 'b', 'm'][usage.channel as usize]);
        }
        // A path that starts with a dash would be an option.
        let _ = writeln!(self.text, " {}{}", if path.starts_with('-') { "./" } else { "" }, as_name(path));

        self.lose(!is_upright || usage.uv_set != 0, Loss::TextureTransforms);
        self.lose(wraps != [Wrap::Clamp; 2] && wraps != [Wrap::Repeat; 2], Loss::OfMaterial("image wrapping"));
        let filters = |usage: ImageUse| (usage.magnify, usage.minify, usage.mipmaps);
        self.lose(filters(usage) != filters(plain), Loss::OfMaterial("image filtering"));
    }

    fn lose(&mut self, is_lost: bool, loss: Loss) {
        self.losses.extend((is_lost && !self.losses.contains(&loss)).then_some(loss));
    }
}

/// The slot whose image gives alpha. Other programs use a base colour's only if `map_d` names it too.
fn opacity_slot(material: &Material) -> Option<ImageSlot> {
    let path = material.textures[BaseColor].to_ascii_lowercase();
    let may_have_alpha = !(path.is_empty() || path.ends_with(".jpg") || path.ends_with(".jpeg"));
    let slot = if material.textures[Opacity].is_empty() { may_have_alpha.then_some(BaseColor) } else { Some(Opacity) };
    slot.filter(|_| material.alpha_mode != AlphaMode::Opaque)
}
