using System;
using System.Collections.Generic;
using System.Linq;
using static Sunder.Tests.Expect;
using static Sunder.Tests.Models;

namespace Sunder.Tests
{
    internal static class FractureTests
    {
        public static void ChunksFillTheModelAndWeighWhatItsMaterialDoes()
        {
            var wood = SunderMaterial.Preset("wood");
            wood.Name = "chêne 木";
            wood.ChunkSize = 0;
            var wall = Breakable.Fracture(Box(2, 1, 0.25f), new FractureDesc { Materials = new[] { wood } });
            Near(0.5, Volume(wall));
            Near(0.5 * wood.Density, wall.Describe().Chunks.Sum(chunk => chunk.Mass), 0.01);
            Equal("chêne 木", wall.GetMaterial(0).Name);
        }

        public static void TwoSitesHalveACube()
        {
            var desc = new FractureDesc { Sites = new[] { new DVec3(-1, 0.5, 0), new DVec3(1, 0.5, 0) } };
            var solid = new Solid(new[] { Box(1, 1, 1) });
            var halves = Breakable.FractureSolid(solid, desc);
            Near(1, solid.Info.Volume);
            Near(1, halves.GetBond(0).Area);
            Equal(BondKind.Cut, halves.GetBond(0).Kind);
            Near(0.5, Math.Abs(halves.GetBond(0).Outline[3].Y));
            Near(0.25, halves.GetColliders(0)[0].Vertices.Max(vertex => vertex.X), 0.01);
        }

        public static void AStencilCutsOutItsOutline()
        {
            float[] square = { 0.25f, 0.25f, 0.75f, 0.25f, 0.75f, 0.75f, 0.25f, 0.75f };
            var desc = new FractureDesc { Stencil = new Stencil { Corners = square, CornerCounts = new[] { 4 } } };
            var pane = Breakable.Fracture(Box(1, 1, 0.1f), desc);
            Near(0.025, pane.Describe().Chunks.Where(chunk => chunk.Site == 1).Sum(chunk => chunk.Volume), 1e-3);
            desc.Stencil.CornerCounts[0] = 5;
            Throws<ArgumentException>(() => Breakable.Fracture(Box(1, 1, 0.1f), desc), "Corners has 8");
        }

        public static void ChildrenFillTheirChunk()
        {
            var wall = Breakable.Fracture(Box(1, 1, 1), new FractureDesc { ChunkCount = 3, Depth = 2 });
            Near(wall.GetChunk(1).Volume, Volume(wall.GetChildren(1)));
            Near(wall.GetChunk(2).Volume, Volume(Breakable.FractureChunk(wall, 2)));
            That(wall.GetChildren(1).GetChildren(0) == null, "the last level has children");
        }

        public static void ABreakableIsMadeOfYourOwnChunks()
        {
            var cube = Breakable.Fracture(Box(1, 1, 1), new FractureDesc { Blade = LevelBlade(0.5) });
            var made = new Breakable(new BreakableDesc
            {
                Graph = cube.Describe(),
                Sections = cube.GetMeshes(0).Concat(cube.GetMeshes(1)).ToArray(),
                Colliders = cube.GetColliders(0).Concat(cube.GetColliders(1)).ToArray(),
            });
            Near(1, Volume(made));
        }

        public static void ABlobLoadsAndADamagedOneIsRefused()
        {
            byte[] blob = Wall().Save();
            Near(0.5, Volume(Breakable.Load(blob)));
            blob[blob.Length / 2] ^= 1;
            Equal(Result.InvalidData, Throws<SunderException>(() => Breakable.Load(blob)).Result);
        }

        public static void TheThreadPoolGivesTheSameBits()
        {
            byte[] serial = Wall(200).Save();
            SunderLibrary.UseThreadPool = true;
            byte[] parallel = Wall(200).Save();
            SunderLibrary.UseThreadPool = false;
            Same(serial, parallel);
        }

        public static void CallbacksSteerAndReportEvenThroughACollection()
        {
            var stages = new List<FractureStage>();
            var desc = new FractureDesc { Density = point => point.X > 0 ? 1 : 0 };
            desc.Progress = stage =>
            {
                stages.Add(stage);
                CollectGarbage();
            };
            Chunk[] chunks = Breakable.Fracture(Box(2, 1, 1), desc).Describe().Chunks;
            That(chunks.Count(chunk => chunk.Centre.X > 0) > chunks.Length / 2, "the dense half has no more chunks");
            Equal(FractureStage.Cut, stages.First());
            Equal(FractureStage.Done, stages.Last());
        }

        public static void ADrawingShowsBothFacesOfABrokenBond()
        {
            SunderMesh cube = Box(1, 1, 1);
            var drawable = new Drawable(Breakable.Fracture(cube, new FractureDesc { Blade = LevelBlade(0.5) }));
            var drawing = new Drawing(drawable);
            Equal(0, Listed<Draw>(drawing.GetDraws).Where(IsInterior).Sum(draw => draw.IndexCount));
            drawing.Break(0);
            Draw faces = Listed<Draw>(drawing.GetDraws).Single(IsInterior);
            int[] shown = drawing.GetIndices().Skip(faces.FirstIndex).Take(faces.IndexCount).ToArray();
            int[] chunks = drawable.GetVertexChunks();
            Same(new[] { 0, 1 }, shown.Select(index => chunks[index]).Distinct().OrderBy(chunk => chunk));
            SunderMesh mesh = drawable.GetMesh();
            foreach (int index in shown)
                Near(0.5, mesh.Positions.ToArray<Vec3>()[index].Y + mesh.Transform[13]);
        }

        private static bool IsInterior(Draw draw) => draw.RenderMaterial == Constants.Interior;
    }
}
