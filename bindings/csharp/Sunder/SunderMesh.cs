using System;
using Sunder.Native;

namespace Sunder
{
    /// <summary>Triangles of one render material, counter-clockwise from outside.</summary>
    public sealed unsafe partial class SunderMesh : Record
    {
        /// <summary>3 floats for each vertex. Required.</summary>
        public Floats Positions;
        /// <summary>3 floats for each vertex.</summary>
        public Floats Normals;
        /// <summary>4 floats for each vertex; the last is the handedness.</summary>
        public Floats Tangents;
        /// <summary>With null, each three vertices are a triangle.</summary>
        public int[] Indices;
        /// <summary>Places the mesh in the model's space. Column-major and affine; it may scale and mirror.</summary>
        public DoubleArray16 Transform = SunderTransform.Identity.ToMatrix();
        /// <summary>Your own id for the mesh's look, which comes back on the chunks.</summary>
        public int RenderMaterial;
        public string RenderMaterialName;
        /// <summary>What the mesh is made of: an index into the materials given with it.</summary>
        public int Material;
        /// <summary>What can be seen through it. Do not draw a chunk's section that is invisible.</summary>
        public Opacity Opacity;
        /// <summary>Its render material is drawn from behind too.</summary>
        public bool DoubleSided;

        /// <summary>Each set has 2 floats for each vertex.</summary>
        public Floats[] Uvs { get; } = new Floats[Constants.MaxUvSets];
        /// <summary>Each set has 4 floats for each vertex.</summary>
        public Floats[] Colors { get; } = new Floats[Constants.MaxColorSets];

        public int VertexCount => (int)(Positions.Count / 3);
        public int TriangleCount => (Indices?.Length ?? VertexCount) / 3;

        internal override int NativeSize => sizeof(RawMesh);

        internal override void ReadFrom(void* source)
        {
            var raw = (RawMesh*)source;
            int count = raw->VertexCount;
            Positions = Arrays.Gather<float>(raw->Positions, count, 3);
            Normals = Arrays.Gather<float>(raw->Normals, count, 3);
            Tangents = Arrays.Gather<float>(raw->Tangents, count, 4);
            for (int set = 0; set < Uvs.Length; set++)
                Uvs[set] = Arrays.Gather<float>(raw->Uvs[set], count, 2);
            for (int set = 0; set < Colors.Length; set++)
                Colors[set] = Arrays.Gather<float>(raw->Colors[set], count, 4);
            Indices = raw->Indices == null ? null : ReadIndices(raw);
            Transform = raw->Transform;
            RenderMaterial = raw->RenderMaterial;
            RenderMaterialName = Utf8.Read(raw->RenderMaterialName);
            Material = raw->Material;
            Opacity = raw->Opacity;
            DoubleSided = raw->DoubleSided;
        }

        internal override void WriteTo(Call call, void* target)
        {
            if (Positions.Count % 3 != 0)
                throw new ArgumentException($"Positions has {Positions.Count} floats, which is not 3 for each vertex");
            var raw = (RawMesh*)target;
            *raw = RawMesh.Default;
            raw->VertexCount = VertexCount;
            raw->Positions = Positions.View(call, 3L * VertexCount, nameof(Positions));
            raw->Normals = Attribute(call, Normals, 3, nameof(Normals));
            raw->Tangents = Attribute(call, Tangents, 4, nameof(Tangents));
            for (int set = 0; set < Uvs.Length; set++)
                raw->Uvs[set] = Attribute(call, Uvs[set], 2, nameof(Uvs));
            for (int set = 0; set < Colors.Length; set++)
                raw->Colors[set] = Attribute(call, Colors[set], 4, nameof(Colors));
            raw->Indices = call.Pin(Indices);
            raw->IndexCount = Arrays.Length(Indices);
            raw->Transform = Transform;
            raw->RenderMaterial = RenderMaterial;
            raw->RenderMaterialName = call.Text(RenderMaterialName);
            raw->Material = Material;
            raw->Opacity = Opacity;
            raw->DoubleSided = DoubleSided;
        }

        /// <summary>An empty array counts as none, since that is what Unity's meshes give for what they lack.</summary>
        internal RawView Attribute(Call call, Floats values, long width, string name) =>
            values.Count == 0 ? default(RawView) : values.View(call, width * VertexCount, name);

        private static int[] ReadIndices(RawMesh* raw) => raw->IndexSize == sizeof(ushort)
            ? Array.ConvertAll(Arrays.Copy<ushort>(raw->Indices, raw->IndexCount), index => (int)index)
            : Arrays.Copy<int>(raw->Indices, raw->IndexCount);
    }
}
