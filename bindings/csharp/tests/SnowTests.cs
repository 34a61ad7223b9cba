using System;
using System.Linq;
using static Sunder.Tests.Expect;
using static Sunder.Tests.Models;

namespace Sunder.Tests
{
    internal static class SnowTests
    {
        public static void ABallLeavesAPrintAsDeepAsItSank()
        {
            var snow = new Snow();
            Surface field = Field(snow);
            byte[] untouched = snow.Save();
            var sphere = new ShapeDesc { Kind = ShapeKind.Sphere, Radius = 0.5f };
            var ball = new Deformer(new DeformerDesc { Shape = sphere });
            Equal(field.Handle, snow.Press(ball, SunderTransform.At(0, 0.6, 0)).Surface);
            snow.Lift(ball);
            Near(0.1, Height(snow), 0.005);
            SunderRect changed = Listed<SunderRect>(field.TakeChanges).First();
            var heights = new float[changed.Width * changed.Height];
            field.Read(changed, heights);
            Near(0.1, heights.Min(), 0.005);
            SunderMesh mesh = field.BuildMesh(new SurfaceMeshDesc { Walls = false });
            Near(0.1, mesh.Positions.ToArray<Vec3>().Min(point => point.Y) + mesh.Transform[13], 0.005);
            Throws<ArgumentException>(() => field.Read(changed, heights, new sbyte[heights.Length]), "normals");
            snow.Restore(untouched);
            Near(0.2, Height(snow));
        }

        public static void AMeshPressesWithItsNewPositions()
        {
            var snow = new Snow();
            Field(snow);
            var foot = new Deformer(new DeformerDesc { Meshes = new[] { Box(0.4f, 1, 0.4f, 1) } });
            foot.SetPositions(Box(0.4f, 1, 0.4f, 0.05f).Positions);
            snow.Press(foot, SunderTransform.Identity);
            Near(0.05, Height(snow), 0.005);
            Throws<ArgumentException>(() => foot.SetPositions(new float[3]), "needs 24");
        }

        public static void ADepthImagePressesWithItsNewDepths()
        {
            var snow = new Snow();
            Field(snow);
            var desc = new DeformerDesc { DepthColumns = 8, DepthRows = 8, DepthSpacing = 0.05 };
            desc.Depths = new float[64];
            var sole = new Deformer(desc);
            sole.SetDepths(Enumerable.Repeat(0.15f, 64).ToArray());
            snow.Press(sole, SunderTransform.Identity);
            Near(0.15, Height(snow), 0.005);
            Throws<ArgumentException>(() => sole.SetDepths(new float[63]), "needs 64");
        }

        public static void ASurfaceStaysUntilItOrItsSnowIsDisposed()
        {
            var snow = new Snow();
            Field(snow).Dispose();
            That(!snow.TryGetSample(default(DVec3), 1, out _), "a disposed surface is still there");
            Field(snow);
            CollectGarbage();
            Near(0.2, Height(snow));
            Surface last = Field(snow);
            snow.Dispose();
            Throws<ObjectDisposedException>(() => last.Move(SunderTransform.Identity));
            last.Dispose();
        }

        private static Surface Field(Snow snow) =>
            snow.AddSurface(new SurfaceDesc { SizeX = 1, SizeZ = 1, Substance = Substance.Preset("none") });

        private static double Height(Snow snow)
        {
            That(snow.TryGetSample(default(DVec3), 1, out var sample), "there is no snow");
            return sample.Point.Y;
        }
    }
}
