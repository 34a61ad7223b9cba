// A striker that pushes a plug out of a structure. It first spends energy on breaking the rim, and then
// shares its momentum with the plug (Recht and Ipson, Ballistic perforation dynamics, 1963).
#include "world/structures/damage.h"

// The plug leaves this many times as fast as the striker, and spreads by this fraction of that at its edge.
#define PLUG_SPEED_RATIO 1.15
#define PLUG_SPREAD 0.2

// A chunk that is only grazed is thrown as if this much more of it had been in the way.
#define GRAZED_FRACTION 0.2

// Setting the plug moving is inelastic. This fraction of the lost energy cracks the plug.
#define CRACKING_FRACTION 0.5

// Up to this fraction of the energy that a striker has left behind a plank pulls the nails around it.
#define SHOCK_FRACTION 0.4

// A plug that is thinner than this fraction of the striker's width fails by a fan of cracks, which its rim's
// work has paid for. It leaves in its single chunks: in one piece, long shards would wedge it in its frame.
#define FAN_THINNESS 0.04

// An impact just short of breaking a rim takes this fraction of its health. Less than the second is ignored.
#define MAX_RIM_WEAR 0.5
#define MIN_RIM_WEAR 0.01

// A chunk is part of a sheet if its thickness is less than this fraction of its width.
#define SHEET_THINNESS 0.2

// No hinged plug is looked for below this fraction of the speed that would make a hole.
#define MIN_HINGE_SPEED 0.05

// Brittle materials resist more at higher strain rates. This is the factor, at so many times a speed.
static double rate_hardening(double speed_ratio)
{
    return sqrt(sqrt(sqrt(sqrt(maximum(speed_ratio, 1)))));
}

// What an impact would do to its target, in the structure's space.
typedef struct perforation {
    prism swept;
    dvec3 axis;
    bool only_alike;
    plug local, hinged;    // The plug in the prism, and a larger part that may snap off.
    double breaking_speed; // Of the local plug.
} perforation;

static sunder_result measure_local_plug(sunder_world *world, const contact_impact *impact, perforation *plan)
{
    TRY(su_find_plug(world, impact->structure, impact->chunk, &plan->swept, plan->only_alike, &plan->local));
    double perimeter = (plan->swept.is_round ? PI : 4) * (plan->swept.half.x + plan->swept.half.y);
    su_measure_plug(world, impact->structure->live, plan->axis, perimeter, &plan->local);
    plan->breaking_speed = su_breaking_speed(impact, &plan->local, false);
    return SUNDER_OK;
}

// The direction in which the plug is pushed. At the edge of a sheet a contact's normal leans, but the sheet
// still bends along its own normal.
static dvec3 pushing_axis(const contact_impact *impact)
{
    const graph_chunk *chunk = structure_chunk(impact->structure, impact->chunk);
    dvec3 axes[3], edges = su_equivalent_box(chunk_moments(chunk, chunk->centre), axes);
    double cosine = dot(impact->local_normal, axes[2]);
    bool faces_sheet = edges.z < SHEET_THINNESS * edges.y && square(cosine) > 0.5;
    return faces_sheet ? scale(axes[2], cosine > 0 ? 1 : -1) : impact->local_normal;
}

// Finds both plugs. If a plug of mixed parts holds, the struck part is tried alone: a pane breaks in a frame
// that holds. A striker that is larger than the pane meets the frame in a later step.
static sunder_result measure_perforation(sunder_world *world, const contact_impact *impact, perforation *plan)
{
    *plan = (perforation){.swept = su_swept_prism(world, impact), pushing_axis(impact)};
    TRY(measure_local_plug(world, impact, plan));
    if (plan->local.is_mixed && plan->breaking_speed >= impact->speed) {
        double mixed_speed = plan->breaking_speed;
        plan->only_alike = true;
        TRY(measure_local_plug(world, impact, plan));
        plan->only_alike = plan->breaking_speed < mixed_speed;
        TRY(plan->only_alike ? SUNDER_OK : measure_local_plug(world, impact, plan));
    }
    if (impact->is_in_hole || !(impact->speed > MIN_HINGE_SPEED * plan->breaking_speed))
        return SUNDER_OK;
    // The structure beyond the hole gets no more force than the hole's rim passes on.
    double hardening = rate_hardening(impact->speed / plan->breaking_speed);
    plug rim = plan->local;
    rim.force *= hardening;
    return su_find_hinged_plug(world, impact, plan->axis, &rim,
                               minimum(impact->speed, hardening * plan->breaking_speed), &plan->hinged);
}

// The outcome of a perforation. Speeds are relative to the target before the impact.
typedef struct exit_motion {
    double rim_impulse, plug_impulse;
    double speed, lost_energy;
} exit_motion;

static exit_motion compute_exit_motion(const contact_impact *impact, const plug *pushed, bool is_hinged)
{
    double limit = su_breaking_speed(impact, pushed, is_hinged), mass = impact->striker_mass;
    if (!pushed->count || limit >= impact->speed)
        return (exit_motion){0};
    double left = sqrt(square(impact->speed) - square(limit)), ratio = is_hinged ? 1 : PLUG_SPEED_RATIO;
    bool slows_down = impact->striker.info.motion == SUNDER_MOTION_DYNAMIC;
    double speed = slows_down ? left * mass / (mass + ratio * pushed->mass) : impact->speed;
    return (exit_motion){impact->reduced_mass * (impact->speed - left), ratio * pushed->mass * speed, speed,
                         pushed->mass * left * speed / 2};
}

// Cone cracks make the hole wider than the striker, by up to the striker's own radius.
static hole_shape perforation_hole(const perforation *plan)
{
    const prism *swept = &plan->swept;
    double widening = minimum(plan->local.thickness / 2, minimum(swept->half.x, swept->half.y)),
           corner = swept->is_round ? 1 : sqrt(2);
    float u_radius = clamp_to_float(corner * swept->half.x + widening);
    float v_radius = clamp_to_float(corner * swept->half.y + widening);
    return (hole_shape){swept->point, to_vec3(swept->axes.normal), to_vec3(swept->axes.u),
                        .radii = {u_radius, v_radius}};
}

// A chunk gets a part of its plug's momentum in proportion to this.
static double momentum_weight(const world_structure *structure, const plug_chunk *member,
                              const hole_shape *hole)
{
    bool is_large = su_is_much_larger_than_hole(structure, member->chunk, hole);
    double moved_mass = is_large ? member->swept_mass : structure_chunk(structure, member->chunk)->mass;
    return member->swept_mass + GRAZED_FRACTION * moved_mass;
}

// Divides the plug's momentum among its chunks. Those that are much larger than the hole have it cut out of
// them, and leave the plug.
static sunder_result throw_plug(sunder_world *world, const contact_impact *impact, const perforation *plan,
                                const exit_motion *motion)
{
    structure_state *state = world->structures;
    const hole_shape hole = perforation_hole(plan);
    pending_throw thrown = {.structure = impact->structure};
    if (motion->speed >= PASSING_SPEED && !is_island_piece(impact->striker.piece))
        thrown.striker = handle_of_body(impact->striker.id, impact->striker.piece);
    double total = 0,
           widening = (double)hole.radii[0] * hole.radii[1] / (plan->swept.half.x * plan->swept.half.y);
    uint32_t count = state->plug_chunks.count;
    for (uint32_t i = 0; i < count; i++)
        total += momentum_weight(impact->structure, &state->plug_chunks.items[i], &hole);
    state->plug_chunks.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const plug_chunk member = state->plug_chunks.items[i];
        const graph_chunk *chunk = structure_chunk(impact->structure, member.chunk);
        bool is_large = su_is_much_larger_than_hole(impact->structure, member.chunk, &hole);
        double mass = is_large ? widening * member.swept_mass : chunk->mass;
        double impulse = motion->plug_impulse * momentum_weight(impact->structure, &member, &hole) / total;
        double speed = minimum(impulse / mass, PLUG_SPEED_RATIO * motion->speed);
        dvec3 out =
            is_large ? splat(0) : project_on_plane(sub(chunk->centre, plan->local.centre), plan->axis);
        double radius = maximum(maximum(plan->swept.half.x, plan->swept.half.y), length(out));
        dvec3 direction = add_scaled(plan->axis, out, PLUG_SPREAD / radius);
        thrown.chunk = member.chunk;
        thrown.impulse = rotate(impact->space.rotation, scale(direction, is_large ? speed : speed * mass));
        if (is_large && state->is_trial) {
            TRY(PUSH(&world->memory, &state->assumed_holes, member.chunk));
        } else if (is_large) {
            TRY(su_make_hole(world, &thrown, &hole, impact->tag));
        } else {
            TRY(PUSH(&world->memory, &state->throws, thrown));
            state->plug_chunks.items[state->plug_chunks.count++] = member;
        }
    }
    return SUNDER_OK;
}

static sunder_result damage_rim(sunder_world *world, const contact_impact *impact, uint32_t count,
                                double fraction)
{
    impact->structure->live->hits.count = 0;
    TRY(su_wear_rim(world, impact->structure->live, count, fraction));
    return su_commit_hits(world, impact->structure, impact->tag);
}

// Breaks the rim of the hinged plug, and throws its chunks as it rotates.
static sunder_result snap_off(sunder_world *world, const contact_impact *impact, const perforation *plan,
                              double speed)
{
    for (uint32_t i = 0; speed > 0 && i < plan->hinged.count; i++) {
        pending_throw thrown = {.structure = impact->structure,
                                world->structures->plug_chunks.items[i].chunk};
        const graph_chunk *chunk = structure_chunk(impact->structure, thrown.chunk);
        double fraction = su_hinged_speed_ratio(&plan->hinged, plan->axis, chunk->centre);
        thrown.impulse = scale(impact->normal, fraction * speed * chunk->mass);
        TRY(PUSH(&world->memory, &world->structures->throws, thrown));
    }
    return damage_rim(world, impact, plan->hinged.count, 1);
}

// Breaks the local plug out. A chunk that is much larger than the hole and cannot be split holds after all,
// and `motion` becomes zero.
static sunder_result punch_through(sunder_world *world, contact_impact *impact, const perforation *plan,
                                   exit_motion *motion)
{
    sunder_structure *live = impact->structure->live;
    const hole_shape hole = perforation_hole(plan);
    bool is_trial = world->structures->is_trial;
    // A trial splits nothing, and takes it that the server's split will make room.
    TRY(is_trial ? SUNDER_OK : su_shatter_in_contact(world, impact));
    if (!(is_trial && su_can_split(impact->structure, impact->chunk)) &&
        su_is_much_larger_than_hole(impact->structure, impact->chunk, &hole) &&
        !su_can_cut_hole(world, impact->structure, impact->chunk, &hole)) {
        *motion = (exit_motion){0};
        return is_trial ? SUNDER_OK
                        : su_make_hole(world, &(pending_throw){.structure = impact->structure, impact->chunk},
                                       &hole, impact->tag);
    }
    TRY(su_find_plug(world, impact->structure, impact->chunk, &plan->swept, plan->only_alike, &(plug){0}));
    TRY(throw_plug(world, impact, plan, motion));
    double energy = CRACKING_FRACTION * motion->lost_energy * impact->striker.settings.damage_scale;
    if (plan->local.thickness < FAN_THINNESS * 2 * minimum(plan->swept.half.x, plan->swept.half.y))
        energy = LARGEST_INPUT;
    live->hits.count = 0;
    TRY(su_wear_rim(world, live, world->structures->plug_chunks.count, 1));
    TRY(su_crack_plug(world, live, world->structures->plug_chunks.count, &energy));
    if (world->structures->plug_chunks.count)
        TRY(su_wear_around_hole(live, world->structures->plug_chunks.items->chunk, hole.point,
                                hole.radii[0]));
    return su_commit_hits(world, impact->structure, impact->tag);
}

// Spends some of the energy that the striker has left on the nails around its hole.
static sunder_result shake_planks_loose(sunder_world *world, const contact_impact *impact,
                                        exit_motion *motion)
{
    double kinetic = impact->reduced_mass * square(motion->speed) / 2, energy = SHOCK_FRACTION * kinetic;
    TRY(su_pull_nails(world, impact, &energy));
    if (energy > 0 && impact->striker.info.motion == SUNDER_MOTION_DYNAMIC) {
        double lost = motion->speed * (1 - sqrt(1 - energy / kinetic));
        motion->speed -= lost;
        motion->rim_impulse += impact->reduced_mass * lost;
    }
    return SUNDER_OK;
}

static void exchange_momentum(sunder_world *world, const contact_impact *impact, const exit_motion *motion)
{
    dvec3 point = impact->pair->merged.point;
    su_replace_impulse(world, &impact->striker,
                       scale(impact->normal, -(motion->rim_impulse + motion->plug_impulse)),
                       is_island_piece(impact->striker.piece) ? point : impact->striker.centre);
    su_replace_impulse(world, &impact->target, scale(impact->normal, motion->rim_impulse), point);
}

sunder_result su_perforate_target(sunder_world *world, contact_impact *impact, bool wears, double *exit_speed)
{
    perforation plan;
    TRY(measure_perforation(world, impact, &plan));
    exit_motion local = compute_exit_motion(impact, &plan.local, false),
                hinged = compute_exit_motion(impact, &plan.hinged, true);
    TRY(plan.hinged.count ? snap_off(world, impact, &plan, local.speed > 0 ? 0 : hinged.speed) : SUNDER_OK);
    double wear = MAX_RIM_WEAR * square(square(impact->speed / plan.breaking_speed));
    if (local.speed > 0)
        TRY(punch_through(world, impact, &plan, &local));
    else if (wears && wear >= MIN_RIM_WEAR)
        TRY(damage_rim(world, impact, plan.local.count, wear));
    if (local.speed > 0 && chunk_material(impact->structure, impact->chunk)->pattern == SUNDER_PATTERN_PLANKS)
        TRY(shake_planks_loose(world, impact, &local));
    const exit_motion *motion = local.speed > hinged.speed ? &local : &hinged;
    *exit_speed = motion->speed;
    if (motion->speed > 0)
        exchange_momentum(world, impact, motion);
    // A small, fast striker would catch on the rough hulls of the rim, so it is moved past them.
    double path = plan.local.thickness * length(impact->velocity) / impact->speed;
    if (local.speed > 0)
        su_advance_body(world, &impact->striker, path + box_max_extent(impact->striker.info.bounds));
    return SUNDER_OK;
}
