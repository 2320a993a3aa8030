//! The options that errors name. See [`Error::worded`](crate::Error::worded).

use cmf_runtime::Setting;
pub use cmf_runtime::base::limits::{MAX_DECOMPRESSED, MAX_INSTANCES, MAX_NESTING, MAX_PIXELS, MAX_TRIANGLES};

pub use crate::base::side_files::ASSET_ROOT;

macro_rules! settings {
    ($($constant:ident = $name:literal, $field:literal;)*) => {
        $(#[doc = concat!("`", $field, "`.")] pub const $constant: Setting = Setting::new($name);)*
    };
}

settings! {
    FROM = "from", "LoadOptions::format";
    ONLY = "only", "Edits::only";
    EXCLUDE = "exclude", "Edits::exclude";
    ADD_CLIPS = "add-clips", "Edits::add_clips";
    CLIP = "clip", "Edits::clip";
    TIME = "time", "Edits::time";
    CREASE_ANGLE = "crease-angle", "Edits::crease_angle";
    TANGENTS = "tangents", "Edits::tangents";
    CENTER = "center", "Edits::center";
    SCALE = "scale", "Edits::scale";
    SOURCE_UP = "source-up", "Edits::source_up";
    TO = "to", "SaveOptions::format";
    LAYOUT = "layout", "SaveOptions::layout";
    PACK = "pack", "SaveOptions::packed";
    SCENE = "scene", "Layout::V3";
    INFLUENCES = "influences", "SaveOptions::influences";
    CLIP_ERROR = "clip-error", "SaveOptions::clip_error";
    COMPRESS = "compress", "SaveOptions::compress";
    LEVEL = "level", "SaveOptions::level";
    QUANTIZE = "quantize", "SaveOptions::quantize";
    LODS = "lods", "SaveOptions::lods";
    IMAGES = "images", "SaveOptions::images";
    GPU_IMAGES = "gpu-images", "SaveOptions::gpu_images";
    MAX_IMAGE_SIZE = "max-image-size", "SaveOptions::max_image_size";
    NAME = "name", "SaveOptions::name";
    FORCE = "force", "SaveOptions::force";
    POSITION_BITS = "position-bits", "Quantization::position_bits";
    GRID = "grid", "Quantization::grid";
    UV_BITS = "uv-bits", "Quantization::uv_bits";
    NORMAL_BITS = "normal-bits", "Quantization::normal_bits";
    MODE = "mode", "PreviewOptions::mode";
    SIZE = "size", "PreviewOptions::size";
    VIEW = "view", "PreviewOptions::view";
}
