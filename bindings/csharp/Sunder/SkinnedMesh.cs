using Sunder.Native;

namespace Sunder
{
    /// <summary>A morph target: offsets of 3 floats for each vertex. Any of them may be left out.</summary>
    public sealed class MorphSource
    {
        public string Name;
        /// <summary>Its default.</summary>
        public float Weight;
        public Floats Positions, Normals, Tangents;
    }

    /// <summary>A mesh and how it hangs on a skeleton.</summary>
    public sealed unsafe class SkinnedMesh : Record
    {
        /// <summary>Required. Its transform and <c>Material</c> are not read.</summary>
        public SunderMesh Mesh;
        public SunderJoint[] Joints;
        /// <summary>4 floats for each vertex. Without them, the mesh is rigid and hangs on its first joint.</summary>
        public Floats JointIndices, Weights;
        /// <summary>The fifth to eighth influences.</summary>
        public Floats MoreJointIndices, MoreWeights;
        public MorphSource[] Morphs;
        /// <summary>Meshes in a row that share a name, and their joints, become one range.</summary>
        public string Name;

        internal override int NativeSize => sizeof(RawSkinnedMesh);

        internal override void WriteTo(Call call, void* target)
        {
            var raw = (RawSkinnedMesh*)target;
            *raw = RawSkinnedMesh.Default;
            raw->Mesh = (RawMesh*)call.Write(Call.Required(Mesh, nameof(Mesh)));
            raw->Joints = (SunderJoint*)call.Pin(Joints);
            raw->JointCount = Arrays.Length(Joints);
            raw->JointIndices[0] = Mesh.Attribute(call, JointIndices, 4, nameof(JointIndices));
            raw->JointIndices[1] = Mesh.Attribute(call, MoreJointIndices, 4, nameof(MoreJointIndices));
            raw->Weights[0] = Mesh.Attribute(call, Weights, 4, nameof(Weights));
            raw->Weights[1] = Mesh.Attribute(call, MoreWeights, 4, nameof(MoreWeights));
            raw->MorphCount = Arrays.Length(Morphs);
            raw->Morphs = (RawMorphSource*)call.Allocate((long)raw->MorphCount * sizeof(RawMorphSource));
            for (int i = 0; i < raw->MorphCount; i++)
                raw->Morphs[i] = WriteMorph(call, Call.Required(Morphs[i], nameof(Morphs)));
            raw->Name = call.Text(Name);
        }

        private RawMorphSource WriteMorph(Call call, MorphSource morph) => new RawMorphSource
        {
            Name = call.Text(morph.Name),
            Weight = morph.Weight,
            Positions = Mesh.Attribute(call, morph.Positions, 3, nameof(morph.Positions)),
            Normals = Mesh.Attribute(call, morph.Normals, 3, nameof(morph.Normals)),
            Tangents = Mesh.Attribute(call, morph.Tangents, 3, nameof(morph.Tangents)),
        };
    }
}
