using System;
using System.Linq;

namespace Sunder
{
    public sealed partial class SunderMesh
    {
        /// <summary>
        /// The same mesh in other axes and units, with corners, tangents and UVs as that engine's importer has them.
        /// </summary>
        public SunderMesh Converted(Axes from, Axes to)
        {
            bool swaps = Coordinates.ConvertSwapsCorners(from, to);
            Func<DVec3, DVec3> turn = direction => Coordinates.ConvertDirection(from, to, direction);
            var mesh = new SunderMesh
            {
                Positions = Map(Positions, 3, 1, point => Coordinates.ConvertPoint(from, to, point)),
                Normals = Map(Normals, 3, 1, turn),
                Tangents = Map(Tangents, 4, swaps ? -1 : 1, turn),
                Indices = (int[])Indices?.Clone(),
                Transform = ConvertedTransform(from, to),
                RenderMaterial = RenderMaterial,
                RenderMaterialName = RenderMaterialName,
                Material = Material,
                Opacity = Opacity,
                DoubleSided = DoubleSided,
            };
            for (int set = 0; set < Uvs.Length; set++)
                mesh.Uvs[set] = Coordinates.ConvertFlipsV(from, to) ? Flipped(Uvs[set]) : Uvs[set];
            Colors.CopyTo(mesh.Colors, 0);
            if (swaps)
                mesh.ReverseWinding();
            return mesh;
        }

        /// <summary>Swaps two corners of each triangle, as for Godot, whose front faces run clockwise.</summary>
        public void ReverseWinding()
        {
            int[] swapped = (int[])Indices?.Clone() ?? Enumerable.Range(0, VertexCount).ToArray();
            for (int i = 0; i + 2 < swapped.Length; i += 3)
                Array.Reverse(swapped, i + 1, 2);
            Indices = swapped;
        }

        private static Floats Flipped(Floats uvs) =>
            uvs.ToArray<float>()?.Select((value, i) => i % 2 == 0 ? value : 1 - value).ToArray();

        private static float[] Map(Floats source, int width, float handedness, Func<DVec3, DVec3> convert)
        {
            float[] values = source.ToArray<float>();
            for (int i = 0; i + width <= source.Count; i += width)
            {
                var converted = (Vec3)convert(new DVec3(values[i], values[i + 1], values[i + 2]));
                values[i] = converted.X;
                values[i + 1] = converted.Y;
                values[i + 2] = converted.Z;
                if (width == 4)
                    values[i + 3] *= handedness;
            }
            return values;
        }

        private DoubleArray16 ConvertedTransform(Axes from, Axes to)
        {
            DoubleArray16 matrix = Transform;
            for (int column = 0; column < 4; column++)
            {
                var unit = new DVec3(column == 0 ? 1 : 0, column == 1 ? 1 : 0, column == 2 ? 1 : 0);
                DVec3 moved = Apply(Coordinates.ConvertPoint(to, from, unit), column == 3 ? 1 : 0);
                DVec3 image = Coordinates.ConvertPoint(from, to, moved);
                matrix[4 * column] = image.X;
                matrix[4 * column + 1] = image.Y;
                matrix[4 * column + 2] = image.Z;
            }
            return matrix;
        }

        private DVec3 Apply(DVec3 point, double w) => new DVec3(Row(0, point, w), Row(1, point, w), Row(2, point, w));

        private double Row(int row, DVec3 point, double w) =>
            Transform[row] * point.X + Transform[row + 4] * point.Y + Transform[row + 8] * point.Z
            + Transform[row + 12] * w;
    }
}
