package io.unwedge.node;

import static io.unwedge.node.FakeNode.DB;
import static io.unwedge.node.FakeNode.HOST;
import static io.unwedge.node.FakeNode.POD;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.host.Repair;
import io.unwedge.host.RepairResult.Outcome;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubeletRestartTest {
    private static final Repair RESTART = new Repair.RestartKubelet("10@100");
    private FakeNode node;

    @BeforeEach
    void start(@TempDir Path top) {
        node = new FakeNode(top);
    }

    @Test
    void signalsASupervisedKubeletOnce() {
        node.staged(DB, "8:16");
        node.published(POD, DB, "8:16", "ext4", "/dev/sdb");
        node.onSignal = pid -> {
            node.end(pid);
            node.process(50, "kubelet", "S", HOST, null);
        };

        assertThat(node.repair(RESTART).reason()).endsWith("is now 50@500");
        assertThat(node.repair(RESTART).outcome()).isEqualTo(Outcome.NOTHING_TO_DO);
        assertThat(node.signalled).containsExactly(10);
    }

    @Test
    void restartsTheDatastoreFirstAndDetachedOnMicroK8s() {
        node.directory("/run/systemd/system");
        node.directory("/var/snap/microk8s/common/var/lib/kubelet/pods");
        node.process(10, "kubelite", "S", HOST, null);
        node.file("/proc/10/cgroup", "0::/system.slice/snap.microk8s.daemon-kubelite.service\n");
        node.process(11, "snap.microk8s.daemon-k8s-dqlite", "S", HOST, null);

        assertThat(node.repair(RESTART).outcome()).as("no new kubelet appears").isEqualTo(Outcome.UNVERIFIED);
        assertThat(node.actions())
                .singleElement()
                .asString()
                .startsWith("systemd-run ")
                .endsWith(" snap.microk8s.daemon-k8s-dqlite snap.microk8s.daemon-kubelite");
    }

    /** Bottlerocket has no shell. */
    @Test
    void restartsOneUnitWithoutAShell() {
        node.directory("/run/systemd/system");
        node.file("/proc/10/cgroup", "0::/runtime.slice/kubelet.service\n");

        node.repair(RESTART);

        assertThat(node.actions())
                .containsExactly("systemd-run --quiet --collect --unit=unwedge-restart systemctl restart kubelet");
    }

    @Test
    void findsTheUnitOfAKubeliteThatHasLeftItsGroup() {
        node.directory("/run/systemd/system");
        node.directory("/var/snap/microk8s/common/var/lib/kubelet/pods");
        node.file("/etc/systemd/system/multi-user.target.wants/snap.microk8s.daemon-kubelite.service", "");
        node.process(10, "kubelite", "S", HOST, null);
        node.file("/proc/10/cgroup", "4:memory:/systemd/system.slice\n");

        assertThat(node.inspect().kubelet().services()).containsExactly("snap.microk8s.daemon-kubelite");
    }

    @ParameterizedTest
    @CsvSource({"dead,would hang", "metadata,no readable vol_data.json", "lone,no pod's directory leads to"})
    void refusesWhereARestartWouldDoHarm(String kind, String reason) {
        node.staged(DB, "8:16");
        if (!kind.equals("lone")) {
            node.published(POD, DB, "8:16", "ext4", "/dev/sdb");
        }
        if (kind.equals("dead")) {
            node.silent.add("8:16");
        } else if (kind.equals("metadata")) {
            node.remove(FakeNode.folder(POD, DB) + "/vol_data.json");
        }

        assertThat(node.repair(RESTART).reason()).contains(reason);
        assertThat(node.signalled).isEmpty();
    }
}
