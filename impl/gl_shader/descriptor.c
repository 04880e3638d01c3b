#include "impl/core/descriptor.h"

static const som_option_spec options[] = {
    {"reduce", SOM_OPTION_CHOICE, "16",
     .help = "Find the BMU in 4-to-1 passes, in 16-to-1 passes with the distance fused in, or on "
             "the CPU.",
     .choices = "4|16|readback"},
    {0}};

const som_descriptor som_gl_shader_descriptor = {
    .name = "gl-shader",
    .about = "fragment shaders, up to 4 columns",
    .worker = "gl",
    .options = options,
    .algorithms = SOM_HAS(SOM_ONLINE),
    .metrics = SOM_HAS(SOM_EUCLIDEAN) | SOM_HAS(SOM_MANHATTAN),
    .most_dims = 4 /* a node is one texel */,
    .on_gpu = true,
    .copies_rows = true,
    .tested_with = "reduce=readback|reduce=4|reduce=16",
};
