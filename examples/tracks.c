// Rolls a ball through snow, and keeps a height map up to date as an engine would a texture.
#include <sunder/sunder.h>

#include <math.h>
#include <stdio.h>

enum {
    SIDE = 64
};

static float texture[SIDE][SIDE];

static sunder_result upload(sunder_context *context, const sunder_surface *field, sunder_rect part)
{
    sunder_rect whole = sunder_surface_get_info(field)->bounds;
    return sunder_surface_read(context, field, part, &texture[part.y - whole.y][part.x - whole.x], NULL,
                               SIDE);
}

static sunder_result roll(sunder_context *context, sunder_snow *snow, sunder_deformer *ball)
{
    sunder_surface_desc desc = sunder_surface_desc_default();
    desc.texel = 0.05;
    desc.size_x = desc.size_z = SIDE * desc.texel;
    sunder_surface *field = NULL;
    sunder_result result = sunder_snow_add_surface(context, snow, &desc, &field);
    if (result == SUNDER_OK)
        result = upload(context, field, sunder_surface_get_info(field)->bounds);

    for (int frame = 0; frame <= 60 && result == SUNDER_OK; frame++) {
        sunder_transform at = sunder_transform_at(frame / 30.0 - 1, 0.35, 0.6 * sin(frame / 10.0));
        result = sunder_snow_press(context, snow, ball, &at, false, NULL);
        uint32_t count = 0;
        const sunder_rect *changes = sunder_surface_take_changes(field, &count);
        for (uint32_t i = 0; i < count && result == SUNDER_OK; i++)
            result = upload(context, field, changes[i]);
    }
    return result;
}

int main(void)
{
    sunder_context *context = NULL;
    if (sunder_context_create(NULL, &context) != SUNDER_OK)
        return 1;
    sunder_shape_desc shape = sunder_shape_desc_default();
    shape.kind = SUNDER_SHAPE_SPHERE;
    shape.radius = 0.3f;
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    desc.shape = &shape;

    sunder_snow *snow = NULL;
    sunder_deformer *ball = NULL;
    bool rolled = sunder_snow_create(context, &snow) == SUNDER_OK &&
                  sunder_deformer_create(context, &desc, &ball) == SUNDER_OK &&
                  roll(context, snow, ball) == SUNDER_OK;
    if (!rolled)
        fprintf(stderr, "%s\n", sunder_error_message(context));
    for (int y = 0; rolled && y < SIDE; y += 2) {
        for (int x = 0; x < SIDE; x++)
            putchar(texture[y][x] < 0.19f ? '#' : texture[y][x] > 0.21f ? '^' : '.');
        putchar('\n');
    }
    sunder_deformer_destroy(ball);
    sunder_snow_destroy(snow);
    sunder_context_destroy(context);
    return !rolled;
}
