package io.unwedge.node;

import static io.unwedge.node.FakeNode.DB;
import static io.unwedge.node.FakeNode.POD;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.host.Filesystem.Health;
import io.unwedge.host.Hazards;
import io.unwedge.host.Inspection;
import io.unwedge.host.Repair;
import io.unwedge.host.RepairResult.Outcome;
import io.unwedge.host.VolumeId;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MultipathTest {
    private static final Repair RELEASE = new Repair.ReleaseMount(POD, DB, List.of(), List.of());
    private FakeNode node;

    @BeforeEach
    void start(@TempDir Path top) {
        node = new FakeNode(top);
        node.terminating(POD);
        node.disk("dm-0", "253:0", "virtual");
        node.file("/sys/class/block/dm-0/dm/uuid", "mpath-3600");
        node.file("/sys/class/block/dm-0/dm/name", "mpatha");
    }

    /** Each path is its state in the map, that of its session, that of its device, and the number of its requests in flight. */
    private void paths(String first, String second, boolean queues) {
        StringBuilder status = new StringBuilder("mpatha: 0 65536 multipath 2 0 0 0 2 1 ");
        int inFlight = 0;
        for (int index : List.of(1, 2)) {
            String[] path = (index == 1 ? first : second).split(" ", -1);
            String name = index == 1 ? "sdb" : "sdc";
            node.disk(name, "8:" + 16 * index, "host" + index + "/session" + index + "/target" + index);
            node.file("/sys/class/block/dm-0/slaves/" + name, "");
            node.file("/sys/class/iscsi_session/session" + index + "/state", path[1]);
            node.file("/sys/class/block/" + name + "/device/state", path[2]);
            node.file("/sys/class/block/" + name + "/inflight", "0 " + path[3]);
            inFlight += path[2].equals("blocked") ? 1 : Integer.parseInt(path[3]);
            status.append("A 0 1 2 8:" + 16 * index + " " + path[0] + " 0 0 1 ");
        }
        node.file("/sys/class/block/dm-0/inflight", "0 " + inFlight);
        node.outputs.put("dmsetup status", status.toString());
        node.outputs.put(
                "dmsetup table", "mpatha: 0 65536 multipath " + (queues ? "1 queue_if_no_path" : "0") + " 0 2 1");
    }

    @ParameterizedTest
    @CsvSource({
        "A LOGGED_IN running 0,      A LOGGED_IN running 0,      true,  ANSWERS",
        "F FREE transport-offline 0, A LOGGED_IN running 0,      true,  ANSWERS",
        "A LOGGED_IN running 1,      A LOGGED_IN running 0,      true,  UNKNOWN",
        "A FAILED blocked 0,         A LOGGED_IN running 0,      true,  UNKNOWN",
        "A LOGGED_IN running 1,      A LOGGED_IN running 1,      true,  SILENT",
        "F LOGGED_IN running 0,      A LOGGED_IN running 1,      true,  SILENT",
        "A FAILED blocked 0,         A FAILED blocked 0,         true,  SILENT",
        "F FREE transport-offline 0, F FREE transport-offline 0, true,  SILENT",
        "F LOGGED_IN running 0,      F LOGGED_IN running 0,      true,  SILENT",
        "F FREE transport-offline 0, F FREE transport-offline 0, false, IO_ERROR"
    })
    void isSilentAndIsCutOnlyIfNoPathCanTakeItsRequests(String first, String second, boolean queues, Health health) {
        node.published(POD, DB, "253:0", "ext4", "/dev/mapper/mpatha");
        paths(first, second, queues);

        assertThat(node.inspect().filesystem("253:0").orElseThrow().health()).isEqualTo(health);
        node.repair(RELEASE);
        assertThat(node.actions().isEmpty()).isEqualTo(health != Health.SILENT);
    }

    @ParameterizedTest
    @CsvSource({"true, 0, ANSWERS", "false, 0, ANSWERS", "true, 1, SILENT"})
    void aMirrorThatHasLostOneMapIsJudgedByItsOwnRequests(boolean queues, int inFlight, Health health) {
        paths("F FREE transport-offline 0", "F FREE transport-offline 0", queues);
        node.disk("sdd", "8:48", "host3/session3/target3");
        node.file("/sys/class/iscsi_session/session3/state", "LOGGED_IN");
        node.disk("md0", "9:0", "virtual");
        node.file("/sys/class/block/md0/slaves/dm-0", "");
        node.file("/sys/class/block/md0/slaves/sdd", "");
        node.file("/sys/class/block/md0/inflight", "0 " + inFlight);
        node.published(POD, DB, "9:0", "ext4", "/dev/md0");

        assertThat(node.inspect().filesystem("9:0").orElseThrow().health()).isEqualTo(health);
    }

    @Test
    void theMapFailsForGoodOnceItsPathsAreGone() {
        node.published(POD, DB, "253:0", "ext4", "/dev/mapper/mpatha");
        paths("F FREE transport-offline 0", "F FREE transport-offline 0", true);

        node.repair(RELEASE);

        String wipe = "dmsetup wipe_table --noflush --nolockfs --noudevsync mpatha";
        assertThat(node.actions())
                .containsSubsequence(
                        wipe,
                        "iscsiadm --mode session --sid 1 --logout",
                        "iscsiadm --mode session --sid 2 --logout",
                        wipe,
                        "dmsetup remove --deferred --noudevsync mpatha");
    }

    @ParameterizedTest
    @CsvSource({"A LOGGED_IN running 0, 0", "F LOGGED_IN running 0, 1"})
    void aRawDeviceIsListedWhileItIsSilentAndIsNeverCut(String second, int silent) {
        node.link(FakeNode.ROOT + "/pods/" + POD + "/volumeDevices/kubernetes.io~iscsi/raw", "/dev/dm-0");
        paths("F LOGGED_IN running 0", second, true);

        Inspection seen = node.inspect();

        assertThat(seen.filesystems())
                .hasSize(silent)
                .allMatch(each -> each.raw() && each.pods().equals(List.of(POD)));
        assertThat(Hazards.silentDevices(seen)).hasSize(silent);
        assertThat(Hazards.silent(seen)).isEmpty();
        assertThat(node.repair(new Repair.ReleaseMount(POD, VolumeId.named("raw"), List.of(), List.of()))
                        .outcome())
                .isEqualTo(silent == 0 ? Outcome.NOTHING_TO_DO : Outcome.REFUSED);
        assertThat(node.actions()).isEmpty();
    }
}
