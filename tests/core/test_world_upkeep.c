// What a world frees, spares and tells as it runs.
#include "measure.h"
#include "realm.h"

#include "base/context.h"

#include <unistd.h>

TEST(a_graph_that_was_solved_for_one_tilt_goes_with_its_last_instance)
{
    tally heap = {0};
    realm *own = new_realm(SUNDER_LOG_NONE);
    own->context = tallied_context(&heap);
    open_bare(own, false);
    size_t early = 0, with_one = 0;
    for (int i = 0; i < 60; i++) {
        sunder_instance_desc desc = sunder_instance_desc_default();
        sunder_instance_id id;
        desc.asset = own->assets[REALM_WALL];
        desc.transform.scale = 1 + i / 100.0;
        desc.transform.rotation = unit_quat(D(0, 0, i / 1000.0), 1);
        assert_ok(sunder_world_add_instance(own->context, own->world, &desc, &id));
        with_one = heap.bytes;
        assert_ok(sunder_world_remove(own->context, own->world, id));
        step_realm(own, 1);
        early = i == 20 ? heap.bytes : early;
    }
    assert_true(heap.bytes < with_one && heap.bytes <= early + 1000);
    close_realm(own);
    sunder_context_destroy(own->context);
}

static uint32_t bond_count(const realm *own)
{
    const sunder_structure *structure = sunder_world_get_instance(own->world, own->wall)->structure;
    sunder_bond_state bond = sunder_bond_state_default();
    uint32_t count = 0;
    while (sunder_structure_get_bond(structure, count, &bond))
        count++;
    return count;
}

TEST(the_spent_bonds_of_splits_are_freed_on_a_server_and_its_client_alike)
{
    realm *server = new_realm(SUNDER_LOG_WRITE), *client = new_realm(SUNDER_LOG_FOLLOW);
    random_stream luck = {5};
    uint32_t most = 0;
    open_full(server);
    open_full(client);
    for (int i = 0; i < 40; i++) {
        sunder_damage impact = sunder_damage_default();
        impact.kind = SUNDER_DAMAGE_IMPACT;
        impact.point = D(random_between(&luck, -2, 2), 3 - i / 16.0, 0);
        impact.impulse = D(0, 0, -30000);
        assert_ok(sunder_world_damage(the.context, server->world, server->wall, &impact));
        step_realm(server, 1);
        most = max_u32(most, bond_count(server));
    }
    assert_ok(sunder_world_blast(the.context, server->world, D(0, 1, 0), 4, 1, 7));
    step_realm(server, 900);
    assert_true(bond_count(server) < most / 2);
    bytes log = {0};
    take_log(server, &log);
    assert_ok(sunder_world_follow_log(the.context, client->world, log.data, log.size));
    step_realm(client, 941);
    assert_same_damage(server, client);
    free(log.data);
}

TEST(damage_that_names_no_island_misses_debris_that_has_left_the_place)
{
    yard.instance.transform.position.y = 30;
    open_yard();
    add_asset(splat(-0.5), splat(0.5), 20, 0, "concrete");
    add_instance();
    run_steps(60);
    sunder_damage damage = sunder_damage_default();
    damage.radius = 1;
    damage.force = 1e9;
    for (int there = 0; there < 2; there++) {
        damage.point = there ? chunk_place(0) : D(0, 30, 0);
        assert_ok(sunder_world_damage(the.context, yard.world, yard.wall, &damage));
        run_steps(1);
        assert_int_equal(yard.broken > 0, there);
    }
}

TEST(a_default_context_prints_its_warnings)
{
    sunder_context *context;
    char printed[64] = "";
    FILE *capture = tmpfile();
    int original = dup(STDERR_FILENO);
    assert_ok(sunder_context_create(NULL, &context));
    assert_true(capture && dup2(fileno(capture), STDERR_FILENO) >= 0);
    WARN(context, "a loose door");
    assert_true(fflush(stderr) == 0 && dup2(original, STDERR_FILENO) >= 0 && close(original) == 0);
    assert_true(fseek(capture, 0, SEEK_SET) == 0 && fgets(printed, sizeof printed, capture) &&
                fclose(capture) == 0);
    assert_string_equal(printed, "Sunder: a loose door\n");
    sunder_context_destroy(context);
}

TEST(exponentials_and_logarithms_agree_with_the_c_library)
{
    random_stream luck = {6};
    for (int i = 0; i < 1000; i++) {
        double power = random_between(&luck, -40, 40);
        assert_close(su_exp(power), exp(power), 1e-9);
        assert_near(su_ln(exp(power)), power, 1e-9);
    }
}

RUN_IN_YARDS(REALM_CASE(a_graph_that_was_solved_for_one_tilt_goes_with_its_last_instance),
             REALM_CASE(the_spent_bonds_of_splits_are_freed_on_a_server_and_its_client_alike),
             YARD_CASE(damage_that_names_no_island_misses_debris_that_has_left_the_place),
             YARD_CASE(a_default_context_prints_its_warnings),
             YARD_CASE(exponentials_and_logarithms_agree_with_the_c_library))
