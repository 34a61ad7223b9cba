// The real characters, posed and cut on a server, as a client and a late joiner come to have them.
#include "corpus.h"
#include "stand.h"

#include "base/transform.h"
#include "shared/backends.h"
#include "shared/posing.h"

#include <sunder/io.h>

enum {
    SERVER,
    CLIENT,
    JOINER,
    SIDE_COUNT,
    CUTS = 3,
    MOST_QUICK_TRIANGLES = 2500
};

typedef struct side {
    sunder_physics *physics;
    sunder_world *world;
    sunder_character *character;
} side;

static side open_side(const sunder_character_asset *asset, uint32_t log, const sunder_matrix *matrices)
{
    side made = {0};
    sunder_character_id id;
    sunder_world_desc desc = sunder_world_desc_default();
    sunder_world_character_desc figure = sunder_world_character_desc_default();
    assert_ok(create_physics(the.context, NULL, NULL, &made.physics));
    desc.physics = made.physics;
    desc.log = log;
    assert_ok(sunder_world_create(the.context, &desc, &made.world));
    assert_ok(
        sunder_character_create(the.context, &(sunder_character_desc){.asset = asset}, &made.character));
    figure.character = made.character;
    figure.matrices = matrices;
    assert_ok(sunder_world_add_character(the.context, made.world, &figure, &id));
    return made;
}

static void cut_through_bones(const side *server, const sunder_part *part, const posture *now, uint64_t seed)
{
    random_stream luck = {seed};
    uint32_t bones = sunder_skeleton_get_info(sunder_part_get_info(part)->skeleton)->bone_count;
    for (int cuts = 0, tries = 0; cuts < CUTS; tries++) {
        sunder_blade blade = sunder_blade_default();
        bool changed;
        blade.point = load3(now->matrices[random_bits(&luck) % bones].columns[3]);
        blade.normal = D(random_between(&luck, -1, 1), 1, 0.2);
        assert_ok(sunder_character_slice(the.context, server->character, &blade, &changed));
        cuts += changed;
        assert_true(tries < 200);
    }
}

static void assert_same_limbs(const side *a, const side *b)
{
    uint32_t index = 0;
    for (const sunder_limb_view *ours; (ours = sunder_world_get_limb(a->world, index)); index++) {
        assert_non_null(sunder_world_get_limb(b->world, index));
        const sunder_mesh *own = ours->limb->mesh,
                          *other = sunder_world_get_limb(b->world, index)->limb->mesh;
        assert_true(own->vertex_count == other->vertex_count && own->index_count == other->index_count);
        assert_memory_equal(own->positions.data, other->positions.data,
                            own->vertex_count * sizeof(sunder_vec3));
        assert_memory_equal(own->normals.data, other->normals.data, own->vertex_count * sizeof(sunder_vec3));
        assert_memory_equal(own->indices, other->indices, own->index_count * sizeof(uint32_t));
    }
    assert_true(index > 0 && !sunder_world_get_limb(b->world, index));
}

static void share(const side sides[SIDE_COUNT])
{
    sunder_world *server = sides[SERVER].world;
    size_t log_size = sunder_world_log_size(server), size = sunder_world_snapshot_size(server);
    char *buffer = malloc(log_size + size);
    assert_ok(sunder_world_take_log(the.context, server, buffer, log_size));
    assert_ok(sunder_world_follow_log(the.context, sides[CLIENT].world, buffer, log_size));
    assert_ok(sunder_world_save(the.context, server, buffer, size));
    assert_ok(sunder_world_restore(the.context, sides[JOINER].world, buffer, size));
    free(buffer);
    for (int i = SERVER; i < SIDE_COUNT; i++) {
        assert_ok(sunder_world_step(the.context, sides[i].world));
        assert_int_equal(sunder_world_hash(sides[i].world), sunder_world_hash(server));
        if (i != SERVER)
            assert_same_limbs(&sides[SERVER], &sides[i]);
    }
}

static void replay_file(const char *path, uint64_t seed)
{
    sunder_wardrobe *wardrobe;
    sunder_part *part;
    sunder_character_asset *asset;
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    posture now = {0};
    side sides[SIDE_COUNT];
    assert_ok(sunder_wardrobe_create(the.context, NULL, &wardrobe));
    assert_ok(sunder_wardrobe_part(the.context, wardrobe, path, true, &part));
    desc.leader = part;
    desc.damage_levels = false;
    assert_ok(sunder_character_asset_create(the.context, &desc, &asset));
    const sunder_part_info *info = sunder_part_get_info(part);
    posture_set(&now, part, info->clip_count ? &info->clips[info->clip_count / 2] : NULL, 0.37);
    // Only the server has the pose.
    for (int i = SERVER; i < SIDE_COUNT; i++)
        sides[i] = open_side(asset, i == SERVER ? SUNDER_LOG_WRITE : SUNDER_LOG_FOLLOW,
                             i == SERVER ? now.matrices : NULL);
    cut_through_bones(&sides[SERVER], part, &now, seed);
    share(sides);
    for (int i = SERVER; i < SIDE_COUNT; i++) {
        sunder_character_destroy(sides[i].character);
        sunder_world_destroy(sides[i].world);
        sides[i].physics->destroy(sides[i].physics->self);
    }
    posture_free(&now);
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(part);
    sunder_wardrobe_destroy(wardrobe);
}

TEST(every_character_is_cut_alike_on_a_client_and_on_a_late_joiner)
{
    visit_corpus("characters/", MOST_QUICK_TRIANGLES, replay_file);
}

RUN(CASE(every_character_is_cut_alike_on_a_client_and_on_a_late_joiner))
