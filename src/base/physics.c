// The defaults of what a physics backend is given.
#include "base/context.h"

#include <sunder/physics.h>

void sunder_shape_desc_init(sunder_shape_desc *desc, size_t size)
{
    su_clear_sized(desc, size);
}

void sunder_body_desc_init(sunder_body_desc *desc, size_t size)
{
    const sunder_body_desc defaults = {
        .mass.axes.w = 1, .state = {.rotation.w = 1, .awake = true}, .friction = 0.5f};
    su_write_sized(desc, size, &defaults, sizeof defaults);
}

void sunder_joint_desc_init(sunder_joint_desc *desc, size_t size)
{
    const sunder_joint_desc defaults = {.rotations = {{.w = 1}, {.w = 1}}};
    su_write_sized(desc, size, &defaults, sizeof defaults);
}

void sunder_cloth_desc_init(sunder_cloth_desc *desc, size_t size)
{
    su_clear_sized(desc, size);
}
