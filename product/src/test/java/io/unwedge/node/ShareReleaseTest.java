package io.unwedge.node;

import static io.unwedge.node.FakeNode.DB;
import static io.unwedge.node.FakeNode.OTHER;
import static io.unwedge.node.FakeNode.POD;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.host.Inspection;
import io.unwedge.host.Repair;
import io.unwedge.host.RepairResult.Outcome;
import io.unwedge.host.VolumeId;
import io.unwedge.node.inspect.NodeScan;
import io.unwedge.node.system.Host;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShareReleaseTest {
    private static final String MOUNT = FakeNode.folder(POD, DB) + "/mount";
    private static final Repair RELEASE = new Repair.ReleaseMount(POD, DB, List.of(), List.of());
    private static final int SMB = 445;
    private static final int OSD = 6800;
    private FakeNode node;

    @BeforeEach
    void start(@TempDir Path top) {
        node = new FakeNode(top);
        node.terminating(POD);
        node.silent.add("0:50");
        node.onCommand = command -> node.unmount(command.replace("umount -c -i ", ""));
    }

    private void smb() {
        node.published(POD, DB, "0:50", "cifs", "//filer/db");
        node.directory("/sys/class/bdi/cifs-1");
    }

    private void ceph() {
        node.published(POD, DB, "0:50", "ceph", "192.0.2.8:6789:/db");
        node.directory("/sys/class/bdi/ceph-1");
        node.file("/sys/kernel/debug/ceph/a.client1/osdmap", "epoch 3\nosd0\t(1)192.0.2.9:6800\t100%\t(exists, up)\n");
    }

    /** With data to send to 192.0.2.9. An inode of zero is a socket that has been closed. */
    private static String socket(int localPort, int port, int inode) {
        return " 0: 010200C0:%04X 090200C0:%04X 01 00001000:00000000 00:00000000 00000000 0 0 %d 1\n"
                .formatted(localPort, port, inode);
    }

    private void sockets(int pid, String... lines) {
        node.file("/proc/" + pid + "/net/tcp", "heading\n" + String.join("", lines));
    }

    @Test
    void isDoneOnlyWhenTheKernelHasNoShareTooManyAndNoSocketHasData() {
        smb();
        sockets(9, socket(768, SMB, 77));

        assertThat(node.repair(RELEASE).reason()).endsWith("its superblock is still alive");
        assertThat(node.actions()).startsWith("ss --kill --tcp --numeric dst 192.0.2.9:445 sport = :768");
        assertThat(node.inspect().saw(Inspection.Part.SUPERBLOCKS)).isFalse();
        node.remove("/sys/class/bdi/cifs-1");
        assertThat(node.repair(RELEASE).reason()).contains("a socket still holds data");
        sockets(9);

        assertThat(node.repair(RELEASE).outcome()).isEqualTo(Outcome.DONE);
    }

    @ParameterizedTest
    @CsvSource({"hard, the option hard", "multichannel, several channels"})
    void refusesWhatItCannotCut(String option, String reason) {
        node.mountOptions = "rw," + option;
        smb();

        assertThat(node.repair(RELEASE).reason()).contains(reason);
        assertThat(node.actions()).isEmpty();
    }

    @Test
    void leavesAConnectionThatAnotherShareUsesUntilTheKernelHasClosedIt() {
        smb();
        node.published(OTHER, new VolumeId("web", "disk.example", "vol-2"), "0:51", "cifs", "//filer/web");
        node.directory("/sys/class/bdi/cifs-2");
        sockets(9, socket(768, SMB, 77));

        assertThat(node.repair(RELEASE).reason()).contains("shares its connection with //filer/web");
        assertThat(node.actions()).isEmpty();
        sockets(9, socket(768, SMB, 0));
        node.repair(RELEASE);

        assertThat(node.actions()).startsWith("ss --kill --tcp --numeric dst 192.0.2.9:445 sport = :768");
    }

    @Test
    void refusesAShareWhoseConnectionIsInAPodsNetwork() {
        smb();
        node.process(20, "driver", "S", 2, OTHER);
        node.link("/proc/20/ns/net", "net:[2]");
        sockets(20, socket(768, SMB, 77));

        assertThat(node.repair(RELEASE).reason()).contains("another network namespace");
        assertThat(node.actions()).isEmpty();
    }

    @Test
    void shutsCephDownBeforeItDropsTheKernelsConnectionsAndNoDaemons() {
        ceph();
        node.process(20, "ceph-osd", "S", FakeNode.HOST, null);
        node.link("/proc/20/fd/5", "socket:[78]");
        sockets(9, socket(768, OSD, 77), socket(769, OSD, 78), socket(770, SMB, 79));

        node.repair(RELEASE);

        assertThat(node.actions())
                .containsSubsequence(
                        "umount -c -i -f /run/unwedge/force",
                        "ss --kill --tcp --numeric dst 192.0.2.9:6800 sport = :768",
                        "umount -c -i " + MOUNT)
                .noneMatch(command -> command.endsWith(":769") || command.endsWith(":770"));
    }

    @Test
    void aShareThatIsMountedDuringAScanHidesNoOther() {
        smb();
        node.directory("/sys/class/bdi/cifs-0");
        node.remove("/sys/class/bdi/cifs-1");
        // A scan first looks at the time after it has listed the queues.
        node.ticker.onRead = () -> node.directory("/sys/class/bdi/cifs-1");

        assertThat(new NodeScan(node.host()).unseen).containsKey(Inspection.Part.SUPERBLOCKS);
    }

    @Test
    void leavesAConnectionThatALazilyUnmountedShareMayUse() {
        smb();
        node.directory("/sys/class/bdi/cifs-2");
        sockets(9, socket(768, SMB, 77));

        assertThat(node.repair(RELEASE).reason()).contains("may share its connection");
        assertThat(node.actions()).isEmpty();
    }

    @Test
    void refusesAShareWhoseAddressLeadsToNoSocket() {
        node.serverAddress = "fe80:0000:0000:0000:0000:0000:0000:0009%2";
        smb();

        assertThat(node.repair(RELEASE).reason()).contains("connection cannot be found");
        assertThat(node.actions()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void dropsWhatTheClientLeftInALaterConnection(boolean connectedAtTheCut) {
        smb();
        sockets(9, connectedAtTheCut ? socket(768, SMB, 77) : "");
        node.repair(RELEASE);
        node.remove("/sys/class/bdi/cifs-1");
        sockets(9, socket(769, SMB, 0), socket(770, SMB, 78), socket(771, OSD, 0));

        assertThat(node.repair(RELEASE).reason()).contains("a socket still holds data");
        assertThat(node.actions())
                .anyMatch(command -> command.endsWith(":769"))
                .noneMatch(command -> command.endsWith(":770") || command.endsWith(":771"));
    }

    @Test
    void refusesAShareThatIsMountedUnderTwoNames() {
        node.mount(FakeNode.HOST, "0:50", FakeNode.staging(DB) + "/globalmount", "ceph", "192.0.2.7:6789:/db");
        ceph();

        assertThat(node.repair(RELEASE).reason()).contains("under several names");
        assertThat(node.actions()).isEmpty();
    }

    /** A mount on top of it would spread to every mount of the other volume. */
    @Test
    void bindsCephOnNoSpareMountOfAnotherVolume() {
        ceph();
        node.mount(FakeNode.HOST, "0:60", Host.FORCE_POINT, "nfs4", "filer:/web");

        node.repair(RELEASE);

        assertThat(node.actions()).startsWith("umount -c -i " + Host.FORCE_POINT);
    }

    @Test
    void forcesNothingThroughAPathThatCephHasLeftDuringTheProbe() {
        ceph();
        node.onCommand = command -> node.unmount(command.startsWith("stat -f") ? MOUNT : "none");

        assertThat(node.repair(RELEASE).reason()).contains("has no mount under");
        assertThat(node.actions()).isEmpty();
    }

    @Test
    void refusesCephWithoutDebugfs() {
        ceph();
        node.remove("/sys/kernel/debug/ceph/a.client1/osdmap");

        assertThat(node.repair(RELEASE).reason()).contains("debugfs");
        assertThat(node.actions()).isEmpty();
    }
}
