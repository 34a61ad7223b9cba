// Cloth as soft bodies. Each vertex is skinned to a joint of its own, which is its target, so that Jolt moves
// the pins and keeps the distance limits through its substeps.
#include "jolt/backend.hpp"

#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>

using namespace JPH;

namespace sunder::jolt
{
namespace
{

SoftBodyMotionProperties &soft_body_motion(Body &body)
{
    return *static_cast<SoftBodyMotionProperties *>(body.GetMotionProperties());
}

// The result is reference counted, and the creation settings take ownership of it.
SoftBodySharedSettings *make_soft_body_settings(const sunder_cloth_desc &desc)
{
    auto *mesh = new SoftBodySharedSettings;
    for (uint32_t i = 0; i < desc.vertex_count; i++) {
        const sunder_vec3 &p = desc.positions[i];
        mesh->mVertices.emplace_back(Float3(p.x, p.y, p.z), Float3(0, 0, 0),
                                     desc.max_distances[i] > 0 ? 1 / desc.masses[i] : 0);
        mesh->mInvBindMatrices.emplace_back(i, Mat44::sTranslation(-to_jolt(p)));
        mesh->mSkinnedConstraints.emplace_back(i, desc.max_distances[i], FLT_MAX, 0.0f);
        mesh->mSkinnedConstraints.back().mWeights[0] = {i, 1};
    }
    for (const uint32_t *corners = desc.indices; corners + 3 <= desc.indices + desc.index_count; corners += 3)
        mesh->AddFace({corners[0], corners[1], corners[2]});
    for (const sunder_cloth_edge *edge = desc.edges; edge < desc.edges + desc.edge_count; edge++)
        if (desc.max_distances[edge->vertices[0]] > 0 || desc.max_distances[edge->vertices[1]] > 0)
            mesh->mEdgeConstraints.emplace_back(edge->vertices[0], edge->vertices[1], edge->compliance);
    mesh->CalculateEdgeLengths();
    mesh->Optimize();
    return mesh;
}

} // namespace

sunder_body_id backend::create_cloth(const sunder_cloth_desc *desc)
{
    SoftBodyCreationSettings settings(make_soft_body_settings(*desc), to_jolt(desc->origin),
                                      Quat::sIdentity(), moving_layer);
    // Each of Jolt's iterations is a substep.
    settings.mNumIterations = std::max(desc->iterations * desc->substeps, 1u);
    settings.mLinearDamping = desc->damping;
    settings.mVertexRadius = desc->thickness;
    settings.mCollisionGroup = make_collision_group({desc->channel, desc->ignores}, true);
    BodyID jolt_id = bodies().CreateAndAddSoftBody(settings, EActivation::Activate);
    if (jolt_id.IsInvalid())
        return 0;
    add_record(jolt_id).mask = {desc->channel, desc->ignores};
    sunder_body_id id = body_id_of(jolt_id);
    steer_cloth(id, desc->origin, desc->positions, true);
    return id;
}

void backend::steer_cloth(sunder_body_id id, sunder_dvec3 origin, const sunder_vec3 *targets, bool jump)
{
    Body &body = *find_body(to_jolt(id));
    if (jump)
        bodies().SetPosition(body.GetID(), to_jolt(origin), EActivation::Activate);
    const Array<SoftBodyVertex> &vertices = soft_body_motion(body).GetVertices();
    Vec3 shift(to_jolt(origin) - body.GetCenterOfMassPosition());
    bool moved = false;
    cloth_joints.clear();
    for (size_t i = 0; i < vertices.size(); i++) {
        cloth_joints.push_back(Mat44::sTranslation(to_jolt(targets[i]) + shift));
        moved |= vertices[i].mInvMass == 0 &&
                 !vertices[i].mPosition.IsClose(cloth_joints[i].GetTranslation(), 1e-6f);
    }
    TempAllocatorMalloc scratch;
    soft_body_motion(body).SkinVertices(body.GetCenterOfMassTransform(), cloth_joints.data(),
                                        uint(vertices.size()), jump, scratch);
    if (moved)
        bodies().ActivateBody(body.GetID());
}

void backend::read_cloth(sunder_body_id id, sunder_dvec3 origin, sunder_vec3 *positions)
{
    Body &body = *find_body(to_jolt(id));
    Vec3 shift(body.GetCenterOfMassPosition() - to_jolt(origin));
    for (const SoftBodyVertex &vertex : soft_body_motion(body).GetVertices())
        *positions++ = to_vec3(vertex.mPosition + shift);
}

} // namespace sunder::jolt
