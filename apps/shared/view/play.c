// Plays a scene in a window, where the user can orbit the camera and shoot.
#include "shared/view/scene_view.h"

// A click shoots an iron ball, whose radius is this fraction of a typical chunk's width.
#define BALL_RADIUS 0.4
#define BALL_SPEED 45
// A click on a character takes this much health instead.
#define CLICK_DAMAGE 34

// Hits the character under the click, or else shoots a ball, aimed high by as much as it will fall.
static void shoot_at_click(scene_runner *scene, const camera *view, const user_input *input)
{
    dvec3 ray = camera_ray(view, input->click_x, input->click_y);
    double range = length(sub(view->eye, view->target)), radius = BALL_RADIUS * scene->chunk_size;
    sunder_world_hit found = sunder_world_hit_default();
    if (sunder_world_cast_ray(scene->world, view->eye, scale(ray, 3 * range), 0, &found))
        range = length(sub(found.point, view->eye));
    const scene_character *target = scene_find_character(scene, found.character);
    if (target && target->character) {
        scene_add_action(scene, (sunder_action){0, SUNDER_ACTION_HIT, add(view->eye, scene->offset),
                                                scale(ray, 3 * range),
                                                .character = (uint32_t)(target - scene->characters.items),
                                                .amount = CLICK_DAMAGE});
        return;
    }
    double speed = fmin(BALL_SPEED * sqrt(fmax(scene->chunk_size / 0.3, 0.1)), 500);
    dvec3 velocity = add_scaled(scale(ray, speed), (dvec3){0, GRAVITY / 2, 0}, range / speed);
    scene_shoot_iron_ball(scene, view->eye, velocity, radius);
}

sunder_result view_play(scene_view *viewer, scene_runner *scene)
{
    fputs("Drag to orbit, scroll to zoom, click to shoot; Space pauses and Esc quits.\n", stderr);
    if (scene->script.key_help)
        fprintf(stderr, "%s\n", scene->script.key_help);
    bool paused = false;
    for (user_input input; !(input = display_next_frame(viewer->screen)).quit;) {
        paused ^= input.toggled_pause;
        viewer->frame.width = input.width > 0 ? input.width : 1;
        viewer->frame.height = input.height > 0 ? input.height : 1;
        if (input.drag_x != 0 || input.drag_y != 0 || input.wheel != 0)
            camera_orbit(&viewer->frame.camera, input.drag_x, input.drag_y, input.wheel);
        scene->steering = input.steering;
        if (input.clicked)
            shoot_at_click(scene, &viewer->frame.camera, &input);
        TRY(paused ? SUNDER_OK : scene_advance(scene, input.seconds));
        TRY(view_draw_scene(viewer, scene));
        renderer_present(viewer->renderer);
    }
    return SUNDER_OK;
}
