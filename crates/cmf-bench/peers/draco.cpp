// Encodes a mesh with Draco at level 7, times decoding it to GPU buffers, and prints the size in
// bytes and the best time in seconds. The decoded indices go to a file.
//
// usage: draco VERTICES INDICES HAS_NORMALS HAS_UVS DECODED_INDICES
// The vertices are interleaved floats (position, normal, UV) and the indices have 32 bits.

#include <draco/compression/decode.h>
#include <draco/compression/encode.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <vector>

using draco::GeometryAttribute;

template <typename T> static std::vector<T> read_file(const char *path) {
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    std::vector<T> values(file.tellg() / sizeof(T));
    file.seekg(0).read(reinterpret_cast<char *>(values.data()), values.size() * sizeof(T));
    return values;
}

// Gives UVs 12 bits a unit, however many units they span.
static void set_uv_precision(draco::Encoder &encoder, const float *uvs, size_t count, size_t stride) {
    float least[2] = {INFINITY, INFINITY}, span = 0;
    for (size_t at = 0; at < 2 * count; at++) least[at % 2] = std::min(least[at % 2], uvs[at / 2 * stride + at % 2]);
    for (float &origin : least) origin = std::floor(origin * 4096) / 4096;
    for (size_t at = 0; at < 2 * count; at++) span = std::max(span, uvs[at / 2 * stride + at % 2] - least[at % 2]);
    int bits = 1;
    while ((1 << bits) - 1 < span * 4096) bits++;
    encoder.SetAttributeExplicitQuantization(GeometryAttribute::TEX_COORD, bits, 2, least, ((1 << bits) - 1) / 4096.0f);
}

// Leaves the attributes as integers, as CMF does, and interleaves them at 16 bits a component.
static void decode(const draco::EncoderBuffer &file, std::vector<uint16_t> &vertices, std::vector<uint32_t> &indices) {
    draco::DecoderBuffer buffer;
    buffer.Init(file.data(), file.size());
    draco::Decoder decoder;
    for (auto type : {GeometryAttribute::POSITION, GeometryAttribute::NORMAL, GeometryAttribute::TEX_COORD}) {
        decoder.SetSkipAttributeTransform(type);
    }
    auto decoded = decoder.DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) std::abort();
    const draco::Mesh &mesh = *decoded.value();
    const int stride = 2 + 2 * mesh.num_attributes();
    vertices.resize(size_t(mesh.num_points()) * stride);
    for (int number = 0, offset = 0; number < mesh.num_attributes(); number++) {
        const draco::PointAttribute &attribute = *mesh.attribute(number);
        const int components = attribute.num_components();
        for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
            auto *cells = reinterpret_cast<const int32_t *>(attribute.GetAddressOfMappedIndex(point));
            std::copy_n(cells, components, &vertices[size_t(point.value()) * stride + offset]);
        }
        offset += components;
    }
    indices.resize(3 * size_t(mesh.num_faces()));
    std::memcpy(indices.data(), &mesh.face(draco::FaceIndex(0)), indices.size() * sizeof(uint32_t));
}

int main(int argc, char **argv) {
    if (argc != 6) return 2;
    const auto floats = read_file<float>(argv[1]);
    auto indices = read_file<uint32_t>(argv[2]);
    const bool has_normals = argv[3][0] == '1', has_uvs = argv[4][0] == '1';
    const size_t stride = 3 + 3 * has_normals + 2 * has_uvs, count = floats.size() / stride;

    draco::Mesh mesh;
    mesh.set_num_points(count);
    auto add = [&](GeometryAttribute::Type type, int components, size_t offset) {
        GeometryAttribute layout;
        layout.Init(type, nullptr, components, draco::DT_FLOAT32, false, components * sizeof(float), 0);
        draco::PointAttribute *attribute = mesh.attribute(mesh.AddAttribute(layout, true, count));
        for (size_t at = 0; at < count; at++) {
            attribute->SetAttributeValue(draco::AttributeValueIndex(at), &floats[at * stride + offset]);
        }
    };
    draco::Encoder encoder;
    add(GeometryAttribute::POSITION, 3, 0);
    if (has_uvs) {
        add(GeometryAttribute::TEX_COORD, 2, stride - 2);
        set_uv_precision(encoder, &floats[stride - 2], count, stride);
    }
    if (has_normals) add(GeometryAttribute::NORMAL, 3, 3);
    for (size_t at = 0; at < indices.size(); at += 3) {
        using Point = draco::PointIndex;
        mesh.AddFace({Point(indices[at]), Point(indices[at + 1]), Point(indices[at + 2])});
    }
    // As Draco's own readers do. It lets the encoder see across seams.
    mesh.DeduplicateAttributeValues();
    mesh.DeduplicatePointIds();

    encoder.SetAttributeQuantization(GeometryAttribute::POSITION, 14);
    encoder.SetAttributeQuantization(GeometryAttribute::NORMAL, 8);
    encoder.SetSpeedOptions(10 - 7, 10 - 7);
    draco::EncoderBuffer file;
    if (!encoder.EncodeMeshToBuffer(mesh, &file).ok()) return 1;

    using Clock = std::chrono::steady_clock;
    std::vector<uint16_t> vertices;
    auto best = Clock::duration::max();
    const auto deadline = Clock::now() + std::chrono::milliseconds(50);
    for (int run = 0; run < 5 || Clock::now() < deadline; run++) {
        const auto start = Clock::now();
        decode(file, vertices, indices);
        best = std::min(best, Clock::now() - start);
    }
    std::ofstream(argv[5], std::ios::binary).write(reinterpret_cast<char *>(indices.data()), indices.size() * 4);
    std::printf("%zu %.9f\n", file.size(), std::chrono::duration<double>(best).count());
}
