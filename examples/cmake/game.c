/* Lists the parts of a model. */
#include <cmf.h>
#include <stdio.h>

int main(int argc, char** argv) {
    CMF_Model* model;
    if (CMF_Open(argc > 1 ? argv[1] : "models/house.cmf", NULL, &model) != CMF_OK) {
        fprintf(stderr, "%s\n", CMF_GetError());
        return 1;
    }
    for (uint32_t i = 0; i < CMF_GetInfo(model)->PartCount; i++) {
        const CMF_Part* part = CMF_GetPart(model, i);
        const char* material = part->Material < 0 ? "no material" : CMF_GetMaterial(model, part->Material)->Name;
        printf("%s: %u triangles of %s\n", part->Name, part->Indices.Count / 3, material);
    }
    CMF_Close(model);
    return 0;
}
