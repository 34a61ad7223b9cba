// What reading and merging parts need of the wardrobe.
#pragma once

#include "rigged/rigged.h"

// Finds the model of a "FILE:NAMES" reference, and loads it if it is new. `names` gets NAMES, or NULL.
sunder_result sio_find_model(loader *load, sunder_wardrobe *wardrobe, const char *reference,
                             rigged_model **found, const char **names);

// Returns the name of a reference's file without its folder and extension, or NULL if memory runs out.
const char *sio_get_reference_stem(pool *memory, const char *reference);

// Like sunder_wardrobe_part(), but picks `default_names` if the reference names no meshes.
sunder_result sio_load_part(sunder_context *context, sunder_wardrobe *wardrobe, const char *reference,
                            const char *default_names, bool clips, sunder_part **part);

// Lists the blended, alpha-tested and transmissive materials of a model.
sunder_result sio_list_see_through_materials(pool *scratch, const sunder_model *library,
                                             const uint32_t **materials, uint32_t *count);

// Merges `parts`, one for each of the desc's references. `hidden` is as for sunder_wardrobe_merge().
sunder_result sio_merge_outfit(sunder_context *context, const sunder_wardrobe *wardrobe,
                               const sunder_outfit_desc *desc, sunder_part *const *parts,
                               sunder_part **merged, uint32_t *hidden);
