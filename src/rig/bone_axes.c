// Compares the rest poses of two skeletons of one rig. Tools disagree on which axis runs along a bone, and on
// its roll, so a rig that has been through another tool may have the same joints with other axes.
#include "rig/link.h"

// The cosine of 45 degrees. Other proportions move a joint by less than that, as seen from its parent.
#define SAME_AXES_COSINE 0.7

// The cosine of 2.5 degrees: of the angle between parallel bones, and of half that between equal axes.
#define PARALLEL_COSINE 0.999

// The tangent of 15 degrees. A heading that is further from a quarter turn comes from a pose.
#define QUARTER_TURN_TANGENT 0.27

// A bone has a direction if the sum of its children's offsets keeps this fraction of their lengths.
#define MIN_CHILD_ALIGNMENT 0.85

// A joint that is closer than this to its parent, in metres, has no direction from it.
#define MIN_BONE_LENGTH 1e-5

bool su_get_bone_offsets(const skeleton_pair *pair, uint32_t bone, dvec3 offsets[2])
{
    uint32_t ancestor = pair->ancestors[bone];
    if (pair->matches[bone] == NONE || ancestor == NONE)
        return false;
    offsets[0] = sub(rest_position(pair->follower, bone), rest_position(pair->follower, ancestor));
    offsets[1] = sub(rest_position(pair->leader, pair->matches[bone]),
                     rest_position(pair->leader, pair->matches[ancestor]));
    return length(offsets[0]) > MIN_BONE_LENGTH && length(offsets[1]) > MIN_BONE_LENGTH;
}

// Returns the cosine and sine, both scaled, of the turn about Y that best fits the follower's bones to the
// leader's. Both are 0 for a skeleton that is too narrow to have a heading.
static dvec2 fit_heading(const skeleton_pair *pair)
{
    dvec2 sum = {0, 0};
    double total = 0;
    dvec3 offsets[2];
    for (uint32_t i = 0; i < pair->follower->info.bone_count; i++) {
        if (!su_get_bone_offsets(pair, i, offsets))
            continue;
        sum.x += offsets[0].x * offsets[1].x + offsets[0].z * offsets[1].z;
        sum.y += offsets[0].z * offsets[1].x - offsets[0].x * offsets[1].z;
        total += length(offsets[0]) * length(offsets[1]);
    }
    return fabs(sum.x) + fabs(sum.y) > 0.01 * total ? sum : (dvec2){0, 0};
}

quat su_find_heading(const skeleton_pair *pair)
{
    dvec2 fit = fit_heading(pair);
    if (fabs(fit.x) < QUARTER_TURN_TANGENT * fabs(fit.y))
        return unit_quat((dvec3){0, fit.y < 0 ? -1 : 1, 0}, 1);
    return fabs(fit.y) < QUARTER_TURN_TANGENT * -fit.x ? (quat){0, 1, 0, 0} : QUAT_IDENTITY;
}

static quat rest_rotation(const sunder_skeleton *skeleton, uint32_t bone)
{
    return rigid_part_of_matrix(&skeleton->info.rest_matrices[bone]).rotation;
}

// A pose turns a bone with its children, so it cannot change where they are in the bone's own axes. The axes
// differ if that has changed for many bones, or if bones are rolled while all the joints are in line.
static bool have_different_axes(const skeleton_pair *pair, quat heading)
{
    uint32_t count = 0, moved = 0, parallel = 0, rolled = 0;
    dvec3 offsets[2];
    for (uint32_t i = 0; i < pair->follower->info.bone_count; i++) {
        if (!su_get_bone_offsets(pair, i, offsets))
            continue;
        quat from = rest_rotation(pair->follower, pair->ancestors[i]),
             to = rest_rotation(pair->leader, pair->matches[pair->ancestors[i]]);
        dvec3 before = normalize(offsets[0]), after = normalize(offsets[1]);
        count++;
        moved += dot(inverse_rotate(from, before), inverse_rotate(to, after)) < SAME_AXES_COSINE;
        parallel += dot(rotate(heading, before), after) > PARALLEL_COSINE;
        rolled += fabsf(quat_mul(quat_conjugate(to), quat_mul(heading, from)).w) < PARALLEL_COSINE;
    }
    dvec2 fit = fit_heading(pair);
    return (moved >= 2 && 3 * moved > count) || (rolled && parallel == count && (fit.x != 0 || fit.y != 0));
}

// The offsets of a bone's shared children, in the follower and in the leader.
typedef struct child_offsets {
    dvec3 sums[2];
    double lengths[2];
} child_offsets;

// Adds to `alignment` the shortest rotation that points a bone as the leader's. A fork, such as the hips, has
// no direction.
static quat swing_to_leader(quat alignment, const child_offsets *children)
{
    for (int k = 0; k < 2; k++)
        if (!(length(children->sums[k]) > MIN_CHILD_ALIGNMENT * children->lengths[k]))
            return alignment;
    dvec3 from = rotate(alignment, normalize(children->sums[0])), to = normalize(children->sums[1]);
    return quat_mul(unit_quat(cross(from, to), 1 + dot(from, to)), alignment);
}

// Swings the follower into the leader's rest pose, from the root down. What then differs is the axes.
sunder_result su_align_bone_axes(arena *scratch, const skeleton_pair *pair, sunder_bone_link *links)
{
    uint32_t count = pair->follower->info.bone_count;
    quat heading = su_find_heading(pair), *alignments;
    if (!have_different_axes(pair, heading))
        return SUNDER_OK;
    child_offsets *children;
    dvec3 offsets[2];
    TRY(ALLOCATE(scratch, alignments, count));
    TRY(ALLOCATE_ZERO(scratch, children, count));
    for (uint32_t i = 0; i < count; i++) {
        for (int k = 0; k < 2 && su_get_bone_offsets(pair, i, offsets); k++) {
            child_offsets *siblings = &children[pair->ancestors[i]];
            siblings->sums[k] = add(siblings->sums[k], offsets[k]);
            siblings->lengths[k] += length(offsets[k]);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (pair->matches[i] == NONE)
            continue;
        uint32_t ancestor = pair->ancestors[i];
        alignments[i] = ancestor == NONE ? heading : swing_to_leader(alignments[ancestor], &children[i]);
        links[i].rotation = quat_mul(quat_conjugate(rest_rotation(pair->leader, pair->matches[i])),
                                     quat_mul(alignments[i], rest_rotation(pair->follower, i)));
    }
    return SUNDER_OK;
}
