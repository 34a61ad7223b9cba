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

SoftBodyMotionProperties &motion_of(Body &body)
{
    return *static_cast<SoftBodyMotionProperties *>(body.GetMotionProperties());
}

// The settings that take it count its references.
SoftBodySharedSettings *make_mesh(const sunder_cloth_desc &desc)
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

sunder_body_id backend::create_cloth(const sunder_cloth_desc *given)
{
    sunder_cloth_desc desc = given ? *given : sunder_cloth_desc_default();
    SoftBodyCreationSettings settings(make_mesh(desc), to_jolt(desc.origin), Quat::sIdentity(), moving_layer);
    // Each of Jolt's iterations is a substep.
    settings.mNumIterations = std::max(desc.iterations * desc.substeps, 1u);
    settings.mLinearDamping = desc.damping;
    settings.mVertexRadius = desc.thickness;
    settings.mCollisionGroup = group_for({desc.channel, desc.ignores}, true);
    BodyID made = bodies().CreateAndAddSoftBody(settings, EActivation::Activate);
    if (made.IsInvalid())
        return 0;
    add_record(made).mask = {desc.channel, desc.ignores};
    sunder_body_id id = body_id_of(made);
    steer_cloth(id, desc.origin, desc.positions, true);
    return id;
}

void backend::steer_cloth(sunder_body_id id, sunder_dvec3 origin, const sunder_vec3 *targets, bool jump)
{
    Body &body = *body_of(to_jolt(id));
    if (jump)
        bodies().SetPosition(body.GetID(), to_jolt(origin), EActivation::Activate);
    const Array<SoftBodyVertex> &vertices = motion_of(body).GetVertices();
    Vec3 shift(to_jolt(origin) - body.GetCenterOfMassPosition());
    bool moved = false;
    cloth_joints.clear();
    for (size_t i = 0; i < vertices.size(); i++) {
        cloth_joints.push_back(Mat44::sTranslation(to_jolt(targets[i]) + shift));
        moved |= vertices[i].mInvMass == 0 &&
                 !vertices[i].mPosition.IsClose(cloth_joints[i].GetTranslation(), 1e-6f);
    }
    TempAllocatorMalloc scratch;
    motion_of(body).SkinVertices(body.GetCenterOfMassTransform(), cloth_joints.data(), uint(vertices.size()),
                                 jump, scratch);
    if (moved)
        bodies().ActivateBody(body.GetID());
}

void backend::read_cloth(sunder_body_id id, sunder_dvec3 origin, sunder_vec3 *positions)
{
    Body &body = *body_of(to_jolt(id));
    Vec3 shift(body.GetCenterOfMassPosition() - to_jolt(origin));
    for (const SoftBodyVertex &vertex : motion_of(body).GetVertices())
        *positions++ = vector_of(vertex.mPosition + shift);
}

} // namespace sunder::jolt
