// Parses an OBJ with tinyobjloader's default options, as `cmf check` does with ours.
#include <cstdio>
#include <tiny_obj_loader.h>

int main(int argc, char** argv) {
    tinyobj::ObjReader reader;
    if (argc != 2 || !reader.ParseFromFile(argv[1])) {
        std::fprintf(stderr, "%s\n", reader.Error().c_str());
        return 1;
    }
    return reader.GetShapes().empty();
}
