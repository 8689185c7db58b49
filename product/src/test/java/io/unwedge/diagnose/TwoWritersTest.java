package io.unwedge.diagnose;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.fixture.DiskSketch;
import io.unwedge.fixture.World;
import io.unwedge.snapshot.AccessMode;
import io.unwedge.snapshot.PodVolume;
import io.unwedge.snapshot.VolumeSource;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A ReadWriteOnce claim is bound to a volume that Kubernetes lets two nodes have. */
class TwoWritersTest {
    private final World world = new World();
    private final DiskSketch disk =
            world.disk("db").iscsi().volumeModes(AccessMode.READ_WRITE_ONCE, AccessMode.READ_ONLY_MANY);

    private void runsOn(String pod, String node) {
        disk.attachedTo(node);
        world.pod(pod).uses("db").runningOn(node);
    }

    @Test
    void podsOnTwoNodesAreNoAllClear() {
        runsOn("a", "node1");
        runsOn("b", "node2");
        assertThat(Said.of(world)).containsExactly("multi-attach likely [] [a, b]");
        assertThat(world.diagnose().findings().get(0).summary()).contains("two nodes are writing to claim shop/db");
    }

    @Test
    void aPodThatFailsItsProbeStillWrites() {
        runsOn("a", "node1");
        runsOn("b", "node2");
        world.pod("b").notReady();
        assertThat(Said.of(world)).containsExactly("multi-attach likely [] [a, b]");
    }

    @Test
    void aCloudDiskCountsUnlessItIsMountedReadOnly() {
        disk.source(
                new VolumeSource("csi", "ebs.csi.aws.com", "vol-1", "", "ext4", false),
                "kubernetes.io/csi/ebs.csi.aws.com^vol-1");
        runsOn("a", "node1");
        runsOn("b", "node2");
        assertThat(Said.of(world)).hasSize(1);
        disk.mountOptions("noatime", "ro");
        assertThat(Said.of(world)).isEmpty();
    }

    @Test
    void podsOnOneNodeShareItsKernel() {
        runsOn("a", "node1");
        runsOn("b", "node1");
        assertThat(Said.of(world)).isEmpty();
    }

    @Test
    void aReaderIsNoSecondWriter() {
        runsOn("a", "node1");
        disk.attachedTo("node2");
        world.pod("b").volume(new PodVolume.FromClaim("data", "db", true)).runningOn("node2");
        assertThat(Said.of(world)).isEmpty();
    }

    @Test
    void norIsOneWhoseContainersMountItReadOnly() {
        runsOn("a", "node1");
        disk.attachedTo("node2");
        world.pod("b")
                .volume(new PodVolume.FromClaim("data", "db", false))
                .mountsReadOnly("data")
                .runningOn("node2");
        assertThat(Said.of(world)).isEmpty();
    }

    @Test
    void aCsiVolumeThatIsClaimedForReadersHasNoWriter() {
        disk.source(
                new VolumeSource("csi", "rbd.csi.ceph.com", "set", "", "ext4", false),
                "kubernetes.io/csi/rbd.csi.ceph.com^set");
        runsOn("a", "node1");
        runsOn("b", "node2");
        assertThat(Said.of(world)).hasSize(1);
        disk.mode(AccessMode.READ_ONLY_MANY);
        assertThat(Said.of(world)).isEmpty();
    }

    @Test
    void norIsAPodThatIsBeingDeleted() {
        runsOn("a", "node1");
        runsOn("b", "node2");
        world.pod("b").terminating(Duration.ofSeconds(1));
        assertThat(Said.of(world)).isEmpty();
    }

    @Test
    void aShareARawDeviceAndAClaimForManyMayHaveTwo() {
        runsOn("a", "node1");
        runsOn("b", "node2");
        disk.mode(AccessMode.READ_WRITE_MANY);
        assertThat(Said.of(world)).isEmpty();
        disk.mode(AccessMode.READ_WRITE_ONCE).rawBlock();
        assertThat(Said.of(world)).isEmpty();
        world.disk("files").share("nas");
        world.pod("c").uses("files").runningOn("node1");
        world.pod("d").uses("files").runningOn("node2");
        assertThat(Said.of(world)).isEmpty();
    }
}
