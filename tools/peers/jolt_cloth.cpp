// Jolt's soft body on the scene of benchmarks/cloth.yaml: the same particles, links and triangles.
// Usage: jolt_cloth PARTICLES_EACH_WAY FRAMES ITERATIONS
// Prints JSON: processor time per frame, and the links' root-mean-square strain, averaged over
// every tenth frame. One of Jolt's iterations is a substep with one sweep.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/RegisterTypes.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace
{

using Sheet = JPH::SoftBodySharedSettings;

void add_cell(Sheet &sheet, JPH::uint32 first, JPH::uint32 n, bool is_even)
{
    JPH::uint32 corners[] = {first, first + 1, first + 1 + n, first + n};
    int from = is_even ? 0 : 1;
    sheet.mEdgeConstraints.emplace_back(corners[from], corners[from + 2]);
    sheet.AddFace(Sheet::Face(corners[from], corners[from + 1], corners[from + 2]));
    sheet.AddFace(Sheet::Face(corners[from], corners[from + 2], corners[(from + 3) % 4]));
}

JPH::Ref<Sheet> make_sheet(JPH::uint32 n)
{
    JPH::Ref<Sheet> sheet = new Sheet;
    float spacing = 2.0f / float(n - 1);
    for (JPH::uint32 i = 0; i < n * n; i++) {
        JPH::uint32 column = i % n, row = i / n;
        Sheet::Vertex vertex;
        vertex.mPosition = JPH::Float3(spacing * float(column) - 1, 0, spacing * float(row) - 1);
        vertex.mInvMass = float(n * n) / 0.8f;
        sheet->mVertices.push_back(vertex);
        if (column + 1 < n)
            sheet->mEdgeConstraints.emplace_back(i, i + 1);
        if (row + 1 < n)
            sheet->mEdgeConstraints.emplace_back(i, i + n);
        if (column + 1 < n && row + 1 < n)
            add_cell(*sheet, i, n, (column + row) % 2 == 0);
    }
    sheet->CalculateEdgeLengths();
    sheet->Optimize();
    return sheet;
}

JPH::Body *add_bodies(JPH::BodyInterface &bodies, const Sheet *sheet, JPH::uint32 iterations)
{
    JPH::BodyCreationSettings ball(new JPH::SphereShape(0.5f), JPH::RVec3::sZero(),
                                   JPH::Quat::sIdentity(), JPH::EMotionType::Static, 0);
    ball.mFriction = 0.5f;
    bodies.CreateAndAddBody(ball, JPH::EActivation::DontActivate);

    JPH::SoftBodyCreationSettings def(sheet, JPH::RVec3(0, 0.6f, 0), JPH::Quat::sIdentity(), 0);
    def.mNumIterations = iterations;
    def.mLinearDamping = 0.5f;
    def.mFriction = 0.5f;
    def.mVertexRadius = 0.01f;
    def.mAllowSleeping = false;
    JPH::Body *cloth = bodies.CreateSoftBody(def);
    bodies.AddBody(cloth->GetID(), JPH::EActivation::Activate);
    return cloth;
}

double strain(const JPH::Body &cloth, const Sheet &sheet)
{
    const auto &vertices =
        static_cast<const JPH::SoftBodyMotionProperties *>(cloth.GetMotionProperties())
            ->GetVertices();
    double sum = 0;
    for (const Sheet::Edge &edge : sheet.mEdgeConstraints) {
        JPH::Vec3 span = vertices[edge.mVertex[1]].mPosition - vertices[edge.mVertex[0]].mPosition;
        double own = span.Length() / edge.mRestLength - 1;
        sum += own * own;
    }
    return std::sqrt(sum / double(sheet.mEdgeConstraints.size()));
}

} // namespace

int main(int count, char **words)
{
    long numbers[3] = {};
    for (int i = 0; count == 4 && i < 3; i++)
        numbers[i] = std::strtol(words[i + 1], nullptr, 10);
    auto [n, frames, iterations] = numbers;
    if (n < 2 || n > 1000 || frames < 10 || iterations < 1) {
        std::fprintf(stderr, "usage: jolt_cloth PARTICLES_EACH_WAY FRAMES ITERATIONS\n");
        return 2;
    }
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
    JPH::TempAllocatorImpl scratch(64 << 20);
    JPH::JobSystemSingleThreaded jobs(JPH::cMaxPhysicsJobs);
    JPH::BroadPhaseLayerInterfaceTable layers(1, 1);
    layers.MapObjectToBroadPhaseLayer(0, JPH::BroadPhaseLayer(0));
    JPH::ObjectLayerPairFilterTable pairs(1);
    pairs.EnableCollision(0, 0);
    JPH::ObjectVsBroadPhaseLayerFilterTable filter(layers, 1, pairs, 1);
    JPH::PhysicsSystem physics;
    physics.Init(2, 0, 256, 256, layers, filter, pairs);

    JPH::Ref<Sheet> sheet = make_sheet(JPH::uint32(n));
    JPH::Body *cloth = add_bodies(physics.GetBodyInterfaceNoLock(), sheet, JPH::uint32(iterations));
    double seconds = 0, strains = 0, samples = 0;
    for (long frame = 1; frame <= frames; frame++) {
        std::clock_t start = std::clock();
        physics.Update(1.0f / 60, 1, &scratch, &jobs);
        seconds += double(std::clock() - start) / CLOCKS_PER_SEC;
        if (frame % 10 == 0) {
            strains += strain(*cloth, *sheet);
            samples++;
        }
    }
    std::printf("{\"ms_per_frame\": %g, \"strain\": %g}\n", 1e3 * seconds / double(frames),
                std::fmin(strains / samples, 1e30)); // for NaN, which JSON lacks
    return 0;
}
