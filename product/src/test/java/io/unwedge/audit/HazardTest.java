package io.unwedge.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.diagnose.Scope;
import io.unwedge.fixture.PodSketch;
import io.unwedge.fixture.World;
import io.unwedge.snapshot.AccessMode;
import io.unwedge.snapshot.CsiDriver;
import io.unwedge.snapshot.CsiNode;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Placement;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.PodVolume;
import io.unwedge.snapshot.Power;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.VolumeSource;
import io.unwedge.snapshot.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each hazard, and beside it the change that its help asks for or a near miss. */
class HazardTest {
    private final World world = new World();
    private final PodSketch db = Audits.stateful(world, "db", "node1");
    private Map<NodeName, FenceStatus> fences = Map.of();

    private List<String> hazards() {
        return Audits.of(world, Scope.EVERYTHING, fences).hazards().stream()
                .map(each -> each.id().id() + " " + each.subject())
                .toList();
    }

    private void driver(String name, String fsType) {
        world.disk("db")
                .source(
                        new VolumeSource("csi", name, "handle", "", fsType, false),
                        "kubernetes.io/csi/" + name + "^handle");
        List.of("node1", "node2", "node3")
                .forEach(node -> world.add(
                        new CsiNode(World.meta(Kind.CSI_NODE, node), List.of(new CsiNode.Driver(name, node, null)))));
    }

    @Test
    void aClaimDeletedUnderARunningPod() {
        assertThat(hazards()).isEmpty();
        world.disk("db").reclaimPolicy("Delete").claimMeta().deleted(World.LONG_AGO, Duration.ZERO);
        assertThat(hazards()).containsExactly("claim-deleted-in-use pvc/shop/db");
        assertThat(Audits.of(world).hazards().get(0).help().command()).contains("patch", "pv", "db");
    }

    @Test
    void storageThatADetachDoesNotCutOff() {
        world.disk("db").iscsi();
        assertThat(hazards()).containsExactly("forced-detach-unsafe driver/iscsi");
        driver("rook-ceph.rbd.csi.ceph.com", "ext4");
        assertThat(hazards()).containsExactly("forced-detach-unsafe driver/rook-ceph.rbd.csi.ceph.com");
        driver("csi.san.synology.com", "nfs");
        assertThat(hazards()).isEmpty();
    }

    @Test
    void aMountThatNoPodHas() {
        world.machine("node1").runs("db").volume("db").in("db");
        assertThat(hazards()).isEmpty();
        world.disk("old");
        world.machine("node2").volume("old");
        assertThat(hazards()).containsExactly("leftover-mount node/node2");
    }

    @Test
    void aNodeWithoutAFenceThatReachesItsVolumes() {
        NodeName node = new NodeName("node1");
        fences = Map.of(node, new FenceStatus.Unfenced("none"));
        assertThat(hazards()).containsExactly("no-fence node/node1");
        fences = Map.of(node, new FenceStatus.Fenced("ceph", new Power.Coverage(World.DRIVER, List.of("other"))));
        assertThat(hazards()).containsExactly("no-fence node/node1");
        fences = Map.of(node, new FenceStatus.Fenced("ceph", new Power.Coverage(World.DRIVER, List.of("standard"))));
        assertThat(hazards()).isEmpty();
    }

    @Test
    void aNodeThatCouldGetThePodAndLacksItsDriver() {
        world.node("node3").withoutDrivers();
        assertThat(hazards()).containsExactly("driver-missing-on-node node/node3");
        world.node("node3").tainted("control-plane", "NoSchedule");
        assertThat(hazards()).isEmpty();
    }

    @Test
    void aHelperThatAVolumeOfAnotherNodeNeeds() {
        world.machine("node2").lacks("mount.nfs");
        assertThat(hazards()).isEmpty();
        db.volume(new PodVolume.Inline("files", new VolumeSource("nfs", "", "/export", "192.0.2.1", "", false)));
        assertThat(hazards()).containsExactly("mount-helper-missing node/node2");
    }

    @Test
    void controllersThatShareOneNode() {
        List.of("disk-control-1", "disk-control-2")
                .forEach(name -> world.pod(name).container("csi-attacher").runningOn("node3"));
        assertThat(hazards()).containsExactly("single-driver-controller driver/" + World.DRIVER);
        world.pod("disk-control-2").runningOn("node2");
        assertThat(hazards()).isEmpty();
    }

    @Test
    void aRollingUpdateThatMustKeepItsOldPod() {
        db.ofDeployment("web", "1");
        assertThat(hazards()).containsExactly("rolling-update-single-node-volume deployment/shop/web");
        world.disk("db").onlyWhere("kubernetes.io/hostname", "node1");
        assertThat(hazards()).isEmpty();
        world.disk("db").mode(AccessMode.READ_WRITE_ONCE_POD);
        assertThat(hazards()).hasSize(1);
        world.add(new Workload(
                World.meta(Kind.DEPLOYMENT, "web"), 1, 1, Selector.EVERYTHING, "RollingUpdate", null, null, 1));
        assertThat(hazards()).isEmpty();
        world.add(new Workload(World.meta(Kind.DEPLOYMENT, "web"), 1, 1, Selector.EVERYTHING, "Recreate", null, null));
        assertThat(hazards()).isEmpty();
    }

    @Test
    void twoPodsThatShareADiskByLuck() {
        PodSketch backup =
                world.pod("backup").ofStatefulSet("backup").uses("db").runningOn("node1");
        assertThat(hazards())
                .containsExactly(
                        "shared-single-node-volume statefulset/shop/backup",
                        "shared-single-node-volume statefulset/shop/db");
        Placement.PodTerm beside =
                new Placement.PodTerm(Selector.EVERYTHING, List.of(), null, "kubernetes.io/hostname");
        backup.placement(new Placement(
                Selector.EVERYTHING,
                List.of(),
                List.of(),
                List.of(beside),
                List.of(),
                List.of(),
                Placement.Demand.NONE));
        assertThat(hazards()).isEmpty();
    }

    @Test
    void fourSlotsOfFive() {
        world.node("node1").attachLimit(5);
        List.of("a", "b").forEach(name -> Audits.stateful(world, name, "node1"));
        assertThat(hazards()).isEmpty();
        world.disk("unused").attachedTo("node1");
        assertThat(hazards()).containsExactly("attach-slots-low node/node1");
    }

    @Test
    void anFsGroupThatTheKubeletApplies() {
        db.fsGroup(1000);
        assertThat(hazards()).containsExactly("ownership-change-every-mount statefulset/shop/db");
        driver(World.DRIVER, "");
        assertThat(hazards()).isEmpty();
        world.add(new CsiDriver(World.meta(Kind.CSI_DRIVER, World.DRIVER), true, "File"));
        assertThat(hazards()).hasSize(1);
        Pod pod = world.snapshot().pods().get(0);
        world.add(new Pod(
                pod.meta(),
                pod.node(),
                pod.phase(),
                "",
                pod.volumes(),
                pod.containers(),
                pod.conditions(),
                pod.started(),
                pod.placement(),
                pod.terminationGrace(),
                pod.fsGroup(),
                pod.restartPolicy(),
                List.of(),
                List.of(),
                false,
                true,
                null));
        assertThat(hazards()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(HazardId.class)
    void hasAPageThatNamesItsCauseAndARowInTheManual(HazardId id) throws IOException {
        String page = Files.readString(Path.of("../docs/causes/hazards/" + id.id() + ".md"));

        assertThat(page)
                .startsWith("# " + id.id() + "\n")
                .contains("`" + id.leadsTo().id() + "`");
        assertThat(page.lines().filter(line -> line.startsWith("## ")))
                .containsExactly("## What it leads to", "## What to change", "## When to accept it");
        assertThat(Files.readString(Path.of("../docs/audit.md"))).contains("(causes/hazards/" + id.id() + ".md)");
        assertThat(Cause.ofId(id.id())).isEmpty();
    }
}
