// Draws a part. It is skinned on the processor, since morph targets and cloth move it there.
#ifndef SUNDER_APPS_SHARED_RENDER_COSTUME_H
#define SUNDER_APPS_SHARED_RENDER_COSTUME_H

#include "shared/render/overlay.h"

typedef struct costume costume;

// `character`, whose asset's part it then is, and `looks` may be NULL. All must outlive the costume.
costume *costume_create(const sunder_part *part, const sunder_character *character, const sunder_model *looks,
                        dvec3 origin);
void costume_destroy(costume *own);

// Adds its puppet to a frame, and what `shown` asks for. Without cloth positions, cloth follows the skin.
void costume_show(costume *own, frame *shot, overlay shown, const sunder_character_view *view,
                  const float *morph_weights);

#endif
