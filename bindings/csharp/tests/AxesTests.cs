using static Sunder.Tests.Expect;
using static Sunder.Tests.Models;

namespace Sunder.Tests
{
    internal static class AxesTests
    {
        public static void PointsFollowEachEngine()
        {
            var point = new DVec3(1, 2, 3);
            Near(new DVec3(-1, 2, 3), Coordinates.ConvertPoint(Axes.Gltf, Axes.Unity, point));
            Near(new DVec3(100, 300, 200), Coordinates.ConvertPoint(Axes.Gltf, Axes.Unreal, point));
            Near(-1, Coordinates.ConvertMatrix(Axes.Gltf, Axes.Unity, SunderMatrix.At(1, 2, 3)).Columns[12]);
        }

        public static void AConvertedTransformMovesConvertedPointsAlike()
        {
            var quarterTurn = SunderTransform.At(5, 0, 0);
            quarterTurn.Rotation = new Quat(0, 0.70710678f, 0, 0.70710678f);
            var converted = Coordinates.ConvertTransform(Axes.Gltf, Axes.Unity, quarterTurn);
            Near(new DVec3(5, 0, -1), quarterTurn.TransformPoint(new DVec3(1, 0, 0)));
            Near(new DVec3(-5, 0, -1), converted.TransformPoint(new DVec3(-1, 0, 0)));
        }

        public static void AConvertedMeshStillFacesOutward()
        {
            SunderMesh mesh = Box(1, 2, 3);
            mesh.Transform[12] = 4;
            mesh.Tangents = new float[] { 1, 0, 0, 1 };
            mesh.Uvs[0] = new float[] { 0.25f, 0.125f };
            SunderMesh converted = mesh.Converted(Axes.Gltf, Axes.Unity), unreal = mesh.Converted(Axes.Gltf, Axes.Unreal);
            Same(new float[] { 0.25f, 0.875f }, converted.Uvs[0].ToArray<float>());
            Same(new float[] { 0.25f, 0.125f }, unreal.Uvs[0].ToArray<float>());
            Same(mesh.Indices, unreal.Indices);
            Near(6, Volume(converted));
            Near(-4, converted.Transform[12]);
            Near(1, converted.Transform[0]);
            Same(new float[] { -1, 0, 0, -1 }, converted.Tangents.ToArray<float>());
            converted.ReverseWinding();
            Near(-6, Volume(converted));
        }
    }
}
