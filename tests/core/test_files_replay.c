// Each real character is posed and sliced on a server, and must be the same on a client and a late joiner.
#include "corpus.h"
#include "structure_fixture.h"

#include "base/transform.h"
#include "shared/backends.h"
#include "shared/posing.h"

#include <sunder/io.h>

enum {
    SERVER,
    CLIENT,
    JOINER,
    PEER_COUNT,
    CUTS = 3,
    MOST_QUICK_TRIANGLES = 2500
};

typedef struct peer {
    sunder_physics *physics;
    sunder_world *world;
    sunder_character *character;
} peer;

static peer open_peer(const sunder_character_asset *asset, uint32_t log, const sunder_matrix *matrices)
{
    peer result = {0};
    sunder_character_id id;
    sunder_world_desc desc = sunder_world_desc_default();
    sunder_world_character_desc character_desc = sunder_world_character_desc_default();
    assert_ok(create_physics(test.context, NULL, NULL, &result.physics));
    desc.physics = result.physics;
    desc.log = log;
    assert_ok(sunder_world_create(test.context, &desc, &result.world));
    assert_ok(
        sunder_character_create(test.context, &(sunder_character_desc){.asset = asset}, &result.character));
    character_desc.character = result.character;
    character_desc.matrices = matrices;
    assert_ok(sunder_world_add_character(test.context, result.world, &character_desc, &id));
    return result;
}

static void cut_through_bones(const peer *server, const sunder_part *part, const part_pose *now,
                              uint64_t seed)
{
    random_stream rng = {seed};
    uint32_t bones = sunder_skeleton_get_info(sunder_part_get_info(part)->skeleton)->bone_count;
    for (int cuts = 0, tries = 0; cuts < CUTS; tries++) {
        sunder_blade blade = sunder_blade_default();
        bool changed;
        blade.point = load3(now->matrices[random_bits(&rng) % bones].columns[3]);
        blade.normal = D(random_between(&rng, -1, 1), 1, 0.2);
        assert_ok(sunder_character_slice(test.context, server->character, &blade, &changed));
        cuts += changed;
        assert_true(tries < 200);
    }
}

static void assert_same_limbs(const peer *a, const peer *b)
{
    uint32_t index = 0;
    for (const sunder_limb_view *ours; (ours = sunder_world_get_limb(a->world, index)); index++) {
        assert_non_null(sunder_world_get_limb(b->world, index));
        const sunder_mesh *mesh = ours->limb->mesh,
                          *other = sunder_world_get_limb(b->world, index)->limb->mesh;
        assert_true(mesh->vertex_count == other->vertex_count && mesh->index_count == other->index_count);
        assert_memory_equal(mesh->positions.data, other->positions.data,
                            mesh->vertex_count * sizeof(sunder_vec3));
        assert_memory_equal(mesh->normals.data, other->normals.data,
                            mesh->vertex_count * sizeof(sunder_vec3));
        assert_memory_equal(mesh->indices, other->indices, mesh->index_count * sizeof(uint32_t));
    }
    assert_true(index > 0 && !sunder_world_get_limb(b->world, index));
}

static void synchronise(const peer peers[PEER_COUNT])
{
    sunder_world *server = peers[SERVER].world;
    size_t log_size = sunder_world_log_size(server), size = sunder_world_snapshot_size(server);
    char *buffer = malloc(log_size + size);
    assert_ok(sunder_world_take_log(test.context, server, buffer, log_size));
    assert_ok(sunder_world_follow_log(test.context, peers[CLIENT].world, buffer, log_size));
    assert_ok(sunder_world_save(test.context, server, buffer, size));
    assert_ok(sunder_world_restore(test.context, peers[JOINER].world, buffer, size));
    free(buffer);
    for (int i = SERVER; i < PEER_COUNT; i++) {
        assert_ok(sunder_world_step(test.context, peers[i].world));
        assert_int_equal(sunder_world_hash(peers[i].world), sunder_world_hash(server));
        if (i != SERVER)
            assert_same_limbs(&peers[SERVER], &peers[i]);
    }
}

static void replay_file(const char *path, uint64_t seed)
{
    sunder_wardrobe *wardrobe;
    sunder_part *part;
    sunder_character_asset *asset;
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    part_pose now = {0};
    peer peers[PEER_COUNT];
    assert_ok(sunder_wardrobe_create(test.context, NULL, &wardrobe));
    assert_ok(sunder_wardrobe_part(test.context, wardrobe, path, true, &part));
    desc.leader = part;
    desc.damage_levels = false;
    assert_ok(sunder_character_asset_create(test.context, &desc, &asset));
    const sunder_part_info *info = sunder_part_get_info(part);
    part_pose_sample(&now, part, info->clip_count ? &info->clips[info->clip_count / 2] : NULL, 0.37);
    // Only the server has the pose.
    for (int i = SERVER; i < PEER_COUNT; i++)
        peers[i] = open_peer(asset, i == SERVER ? SUNDER_LOG_WRITE : SUNDER_LOG_FOLLOW,
                             i == SERVER ? now.matrices : NULL);
    cut_through_bones(&peers[SERVER], part, &now, seed);
    synchronise(peers);
    for (int i = SERVER; i < PEER_COUNT; i++) {
        sunder_character_destroy(peers[i].character);
        sunder_world_destroy(peers[i].world);
        peers[i].physics->destroy(peers[i].physics->self);
    }
    part_pose_free(&now);
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(part);
    sunder_wardrobe_destroy(wardrobe);
}

TEST(every_character_is_cut_alike_on_a_client_and_on_a_late_joiner)
{
    visit_corpus("characters/", MOST_QUICK_TRIANGLES, replay_file);
}

RUN_TESTS(set_up, tear_down)
