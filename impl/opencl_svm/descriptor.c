#include "impl/core/descriptor.h"

static const som_option_spec options[] = {
    {"memory", SOM_OPTION_CHOICE, "auto",
     .help = "Fine- or coarse-grained SVM, or plain copies; `auto` is the finest offered.",
     .choices = "auto|fine|coarse|copy"},
    {"platform", SOM_OPTION_TEXT,
     .help = "Part of the platform's name or version, such as `pocl` or `nvidia`.", .most = 90},
    {"device_type", SOM_OPTION_CHOICE, "any",
     .help = "`any` prefers a GPU. `--device` chooses among GPUs.", .choices = "any|gpu|cpu"},
    {"maps", SOM_OPTION_INTEGER,
     .help = "With 2, the stimuli search two copies of the map, and the update copies the first "
             "to the second, as in e-FGPSOM. By default there is 1.",
     .least = 1, .most = 2},
    {0}};

const som_descriptor som_opencl_svm_descriptor = {
    .name = "opencl-svm",
    .about = "FGPSOM and e-FGPSOM in OpenCL",
    .worker = "opencl",
    .options = options,
    .algorithms = SOM_HAS(SOM_ONLINE),
    .metrics = SOM_HAS(SOM_EUCLIDEAN) | SOM_HAS(SOM_MANHATTAN),
    .on_gpu = true,
    .copies_rows = true,
    .tested_with = "device_type=cpu memory=fine|device_type=cpu memory=coarse|"
                   "device_type=cpu memory=copy|device_type=gpu memory=auto|"
                   "device_type=gpu memory=copy|device_type=cpu memory=fine maps=2|"
                   "device_type=cpu memory=coarse maps=2|device_type=cpu memory=copy maps=2|"
                   "device_type=gpu memory=auto maps=2|device_type=gpu memory=copy maps=2",
};
