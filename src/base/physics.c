// The defaults of what a physics backend is given.
#include <sunder/physics.h>

sunder_shape_desc sunder_shape_desc_default(void)
{
    return (sunder_shape_desc){0};
}

sunder_body_desc sunder_body_desc_default(void)
{
    return (sunder_body_desc){.mass.axes.w = 1, .state = {.rotation.w = 1, .awake = true}, .friction = 0.5f};
}

sunder_joint_desc sunder_joint_desc_default(void)
{
    return (sunder_joint_desc){.rotations = {{.w = 1}, {.w = 1}}};
}

sunder_cloth_desc sunder_cloth_desc_default(void)
{
    return (sunder_cloth_desc){0};
}
