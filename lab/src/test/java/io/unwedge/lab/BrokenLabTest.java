package io.unwedge.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unwedge.lab.host.Command;
import io.unwedge.lab.host.Fault;
import io.unwedge.lab.host.Folder;
import io.unwedge.lab.host.Io;
import io.unwedge.lab.junit.ClusterTest;
import io.unwedge.lab.junit.LabSetup;
import io.unwedge.lab.junit.SharedLab;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Ruins one lab step by step, to show that the checkers can fail and that even a ruin goes down cleanly. */
@Tag("long")
@ClusterTest
@SharedLab
@LabSetup(nodes = 2)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BrokenLabTest {
    @Test
    @Order(1)
    void aPowerCutEndsAHungCallAndLosesNoWrite(Lab lab) {
        Namespace cut = lab.namespace("cut");
        Workload writer = cut.pod("writer").on("node1").start();
        lab.faults().hang(Fault.STAGE, "node1");
        Workload waiter = cut.pod("waiter").on("node1").create();
        lab.awaitHanging(Fault.STAGE, "node1");
        List<String> cgroups = containerCgroups(lab);
        assertThat(cgroups).isNotEmpty();

        lab.host("node1").powerOff();
        lab.assertDataSafe();
        lab.host("node1").powerOn();
        lab.faults().healAll();

        waiter.awaitRunningOn("node1");
        writer.awaitWrite();
        assertThat(lab.storageLog().lines())
                .anyMatch(line -> line.endsWith("stage node1 cut-waiter UNAVAILABLE: the node lost power"));
        assertThatThrownBy(writer::assertNeverRestarted).hasMessageContaining("stopped or restarted");
        lab.assertDataSafe();
        assertThat(containerCgroups(lab)).isNotEmpty().doesNotContainAnyElementsOf(cgroups);
    }

    private static List<String> containerCgroups(Lab lab) {
        return lab.host("node1")
                .run("find", "/sys/fs/cgroup", "-path", "*/k8s.io/*", "-type", "d")
                .text()
                .lines()
                .toList();
    }

    @Test
    @Order(2)
    void twoWritersOfANodeAttachedDiskAreCaught(Lab lab) {
        Namespace bus = lab.namespace("bus");
        Workload first = bus.pod("first")
                .on("node1")
                .volume(VolumeKind.NODE_ATTACHED)
                .withVolume(volume -> volume.setAccessModes(List.of("ReadWriteMany")))
                .start();
        bus.pod("second").on("node2").claim("first").start();

        assertThatThrownBy(lab::assertDataSafe)
                .hasMessageContaining("bus-first was mounted on node2 while mounted on node1");
        lab.await(
                "a write to be lost",
                () -> lab.ledger().lost().stream()
                        .anyMatch(write -> write.volume().equals(first.volume())));
        assertThatThrownBy(lab.ledger()::assertNothingLost).hasMessageContaining("acknowledged writes are lost");
    }

    @Test
    @Order(3)
    void aDetachWhileMountedIsCaught(Lab lab) {
        Workload db = lab.namespace("torn")
                .pod("db")
                .on("node2")
                .volume(VolumeKind.BLOCK)
                .start();

        lab.client().resource(lab.attachments(db.volume()).get(0)).delete();

        lab.await(
                "the violation",
                () -> lab.storageLog().violations().stream()
                        .anyMatch(line -> line.endsWith("torn-db was detached from node2 while mounted there")));
    }

    @Test
    @Order(4)
    void nothingIsLeftOfAFrozenNodeOrADeadMount(Lab lab) {
        Folder folder = lab.folder();
        Incident.BACKEND_DOWN.cause(lab);
        lab.host("node2").freeze();
        List<String> inits = Io.names(folder.resolve("hosts")).stream()
                .map(host -> lab.host(host).boot().orElseThrow())
                .toList();
        List<String> cgroups = Io.read(folder.onDisk("node2", "/cgroups"))
                .orElseThrow()
                .lines()
                .toList();
        assertThat(Command.run("losetup").text()).contains(folder.root() + "/");
        assertThat(inits).allMatch(BrokenLabTest::hasMountNamespace);

        Command.run(folder.resolve("bin/hosts").toString(), "down").text();

        assertThat(folder.root()).doesNotExist();
        assertThat(Command.run("losetup").text()).doesNotContain(folder.root() + "/");
        assertThat(Command.run("ip", "netns").text()).doesNotContain("unwedge" + folder.id() + "-");
        assertThat(cgroups)
                .isNotEmpty()
                .allSatisfy(cgroup -> assertThat(Path.of(cgroup)).doesNotExist());
        assertThat(inits).noneMatch(BrokenLabTest::hasMountNamespace);
    }

    /** A process that has ended keeps the link until it is reaped, but the link then leads nowhere. */
    private static boolean hasMountNamespace(String pid) {
        return Files.exists(Path.of("/proc", pid, "ns/mnt"));
    }
}
