// What reading and merging parts need of the wardrobe.
#ifndef SUNDER_IO_LOAD_WARDROBE_H
#define SUNDER_IO_LOAD_WARDROBE_H

#include "rigged/rigged.h"

// Finds the model of a "FILE:NAMES" reference, and loads it if it is new. `names` gets NAMES, or NULL.
sunder_result sio_find_model(loader *load, sunder_wardrobe *wardrobe, const char *reference,
                             rigged_model **found, const char **names);

// Merges `parts`, which has one part for each of the desc's references. `hidden` gets the triangles removed.
sunder_result sio_merge_outfit(sunder_context *context, const sunder_wardrobe *wardrobe,
                               const sunder_outfit_desc *desc, sunder_part *const *parts,
                               sunder_part **merged, uint32_t *hidden);

#endif
