using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using static Sunder.Tests.Expect;
using static Sunder.Tests.Models;

namespace Sunder.Tests
{
    internal static class StructureTests
    {
        public static void AColumnsAnchorBearsItsWeight()
        {
            Structure column = Column();
            column.SetLoad(1, new DVec3(0, -500, 0), new DVec3(0, 2, 0));
            column.Update(Constants.Unlimited);
            That(column.TryGetBond(0, out var anchor), "there is no anchor");
            Near(300 * 9.81 + 500, anchor.Force.Y, 5);
            That(!column.TryGetBond(2, out anchor), "there is a third bond");
        }

        public static void ABrokenBondFreesWhatStoodOnIt()
        {
            Structure column = Column();
            column.Damage(new Damage { Kind = DamageKind.Bond, Bond = 1, Tag = 7 });
            column.Update(Constants.Unlimited);
            var freed = Freed(column).Single();
            Near(200, freed.Mass);
            Equal(7UL, freed.Tag);
            Same(new[] { 1 }, column.GetChunks(freed.Island));
            Equal(2, Structure.Load(ColumnGraph(), column.Save()).GetIslands().Count());
        }

        public static void AWornBondShowsACrackAndAnInsideHasTexturesAndATint()
        {
            Breakable cube = Breakable.Fracture(new[] { Box(1, 1, 1) }, new FractureDesc { ChunkCount = 2 });
            var structure = new Structure(new BondGraph(cube.Describe()));
            structure.Damage(new Damage { Kind = DamageKind.Bond, Bond = 0, Force = 1000 });
            var cracks = new Cracks(cube);
            var edges = new List<Crack>();
            cracks.Update(structure, 0);
            cracks.GetEdges(edges);
            That(edges.Count >= 6 && edges.All(edge => edge.Wear > 0 && edge.Wear < 1), "no crack shows");

            var tints = new float[6];
            var dark = new Albedo { Pixels = new byte[] { 60, 60, 60, 255 }, Width = 1, Height = 1 };
            cube.TintInteriors(new[] { dark }, tints);
            That(tints[0] < 0.3, "dark concrete is pale inside");
            byte[] colors = new byte[64], normals = new byte[64];
            SunderMaterial.MakeInteriorTextures((int)TextureKind.Plain, 4, colors, normals);
            Same(new byte[] { 128, 128, 255, 255 }, normals.Take(4));
            Near(1, SunderMaterial.GetInteriorInfo(TextureKind.Plaster).Roughness);
        }

        public static void AJobOnAWorkerSplitsAsACallDoes()
        {
            Breakable wall = Wall();
            var graph = new BondGraph(wall.Describe());
            Structure direct = new Structure(graph), deferred = new Structure(graph);
            var impact = new ImpactDesc { Chunk = 3, Point = wall.GetChunk(3).Centre };
            That(direct.Fracture(wall, impact), "the chunk did not split");
            using (Job job = deferred.BeginFracture(wall, impact))
            {
                Task.Run(() => job.Run()).Wait();
                That(job.Apply(), "the job changed nothing");
            }
            Same(direct.Save(), deferred.Save());
            Near(wall.GetChunk(3).Volume, Volume(deferred.GetPieces(0)));
            Throws<InvalidOperationException>(() => new Drawable(deferred.GetPieces(0)), "use a copy");
            var drawable = new Drawable(deferred.GetPieces(0).Clone());
            Equal(deferred.GetSplit(0).ChunkCount, drawable.GetVertexChunks().Max() + 1);
        }

        public static void ASliceFreesAllAboveTheBlade()
        {
            Breakable wall = Wall();
            var structure = new Structure(new BondGraph(wall.Describe()));
            That(structure.Slice(wall, Constants.NoIsland, LevelBlade(0.75)), "the blade missed");
            structure.Update(Constants.Unlimited);
            Near(0.125 * wall.GetMaterial(0).Density, Freed(structure).Sum(one => one.Mass), 0.5);
        }

        private static IEnumerable<StructureEvent> Freed(Structure structure) =>
            Listed<StructureEvent>(structure.GetEvents).Where(one => one.Kind == StructureEventKind.IslandFreed);

        private static Structure Column() => new Structure(ColumnGraph());

        /// <summary>200 kg on top of 100 kg.</summary>
        private static BondGraph ColumnGraph() => new BondGraph(new BondGraphDesc
        {
            Chunks = new[]
            {
                new Chunk { Centre = new DVec3(0, 0.5, 0), Mass = 100 },
                new Chunk { Centre = new DVec3(0, 1.5, 0), Mass = 200 },
            },
            Bonds = new[]
            {
                new Bond { A = 0, B = Constants.Ground, Area = 1 },
                new Bond { A = 0, B = 1, Area = 1, Centroid = new DVec3(0, 1, 0) },
            },
        });
    }
}
