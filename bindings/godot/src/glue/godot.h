// What every file of the addon needs: Godot's methods, Sunder, and conversions between their maths.
#pragma once

#include "glue/memory.h"
#include "glue/values.h"
#include "godot_api.h"
#include "math/affine.h"

#include <string.h>
#include <sunder/sunder.h>

#define ADDON_FOLDER "res://addons/sunder/"

static inline affine from_godot(gd_transform t)
{
    matrix rows = {to_dvec3(t.rows[0]), to_dvec3(t.rows[1]), to_dvec3(t.rows[2])};
    return (affine){matrix_transpose(rows), to_dvec3(t.origin)};
}

static inline gd_transform to_godot(affine mapping)
{
    matrix rows = matrix_transpose(mapping.linear);
    return (gd_transform){{to_vec3(rows.x), to_vec3(rows.y), to_vec3(rows.z)}, to_vec3(mapping.offset)};
}

static inline gd_transform pose_to_godot(transform pose)
{
    return to_godot(affine_from_transform(&pose));
}

static inline gd_aabb box_to_godot(box bounds)
{
    return (gd_aabb){to_vec3(bounds.min), to_vec3(box_extent(bounds))};
}

static inline box box_from_godot(gd_aabb bounds)
{
    dvec3 corner = to_dvec3(bounds.position);
    return box_including((box){corner, corner}, add(corner, to_dvec3(bounds.size)));
}

static inline affine global_transform(gd_object *node)
{
    return from_godot(Node3D_get_global_transform(node));
}

// A map's rotation and translation, with the mean of its scales.
static inline transform evenly_scaled(affine mapping)
{
    transform placed = rigid_part(mapping);
    placed.scale = maximum(cbrt(fabs(matrix_determinant(mapping.linear))), 1e-6);
    return placed;
}

// The bounds of a box after any affine map.
static inline box affine_box(const affine *mapping, box bounds)
{
    box result = empty_box();
    for (int i = 0; i < 8; i++) {
        dvec3 corner = {i & 1 ? bounds.max.x : bounds.min.x, i & 2 ? bounds.max.y : bounds.min.y,
                        i & 4 ? bounds.max.z : bounds.min.z};
        result = box_including(result, affine_point(mapping, corner));
    }
    return result;
}

// Sunder's colours are linear, and those of Godot's inspector are sRGB.
static inline float srgb_to_linear(float value)
{
    return value < 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static inline float linear_to_srgb(float value)
{
    return value < 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

static inline gd_color color_to_godot(const float linear[3], float alpha)
{
    return (gd_color){linear_to_srgb(linear[0]), linear_to_srgb(linear[1]), linear_to_srgb(linear[2]), alpha};
}

// Loops over a node's children, without its internal ones.
#define FOR_CHILDREN(child, node)                                                                       \
    for (int64_t child##_index = 0; child##_index < Node_get_child_count(node, false); child##_index++) \
        for (gd_object * (child) = Node_get_child(node, child##_index, false); (child); (child) = NULL)
