// The images of imported materials, found and arranged as glTF needs them.
#pragma once

#include "import/import.h"

// These set `image` to an index in the document, or to SUNDER_NONE. They warn of an image that cannot be
// read, and take NULL for no path.
sunder_result sio_import_image(importer *import, const char *path, uint32_t *image);
// Gives a normal map, whether the image is one or holds heights.
sunder_result sio_import_bump_image(importer *import, const char *path, uint32_t *image);

// An image that may be made of two of a material's maps.
typedef struct packed_image {
    uint32_t index;         // In the document, or SUNDER_NONE.
    bool has_map[2];        // Whether each map is in it.
    const char *alpha_mode; // For a colour image that is not opaque: "MASK" or "BLEND".
} packed_image;

// Makes an image of the colour map, with the opacity map as its alpha.
sunder_result sio_import_color_image(importer *import, const char *color, const char *opacity,
                                     packed_image *image);

// Makes an image with roughness in green and metalness in blue.
sunder_result sio_import_surface_image(importer *import, const char *roughness, const char *metalness,
                                       bool is_glossiness, packed_image *image);
