// Copies of what a world or a character may free while a recording still needs it.
#ifndef SUNDER_APPS_SHARED_SCENE_KEEPSAKES_H
#define SUNDER_APPS_SHARED_SCENE_KEEPSAKES_H

#include <sunder/sunder.h>

sunder_result copy_part(sunder_context *context, const sunder_part *source, sunder_part **copy);

// Only what is drawn of it.
sunder_limb *copy_limb(const sunder_limb *source);
void free_limb_copy(sunder_limb *copy);

#endif
