package io.unwedge.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.storage.VolumeAttachment;
import io.unwedge.lab.junit.ClusterTest;
import io.unwedge.lab.junit.LabSetup;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@ClusterTest
@Tag("long")
class DriverInPodsTest {
    @Test
    @LabSetup(nodes = 2)
    void attachesOnlyWhileALeaderAndItsPluginRun(Lab lab) {
        DriverInPods driver = DriverInPods.install(lab, "node2", Pods.toleratesDeadNodeFor(1));
        Pod first = driver.awaitLeader();
        assertThat(first.getSpec().getNodeName()).isEqualTo("node2");

        driver.freeze(first, DriverInPods.PLUGIN);
        Workload db = lab.namespace("shop").statefulSet("db").on("node1").create();
        db.namespace().awaitEvent("DeadlineExceeded");
        VolumeAttachment timedOut = lab.attachments(db.volume()).get(0);
        assertThat(timedOut.getMetadata().getAnnotations()).containsEntry("csi.alpha.kubernetes.io/node-id", "node1");
        lab.await(
                "the next call to time out",
                () -> !timedOut.getStatus()
                        .getAttachError()
                        .equals(lab.attachments(db.volume()).get(0).getStatus().getAttachError()));
        driver.thaw(first, DriverInPods.PLUGIN);
        db.awaitRunningOn("node1");

        lab.host("node2").powerOff();
        Workload web = db.namespace().deployment("web").on("node1").create();
        lab.awaitNotReady("node2");
        assertThat(lab.attachments(web.volume()))
                .singleElement()
                .extracting(VolumeAttachment::getFinalizers)
                .as("no attacher has touched it")
                .isEqualTo(List.of());
        web.awaitRunningOn("node1");
        Pod second = driver.awaitLeader();
        assertThat(second.getSpec().getNodeName()).isEqualTo("node1");

        driver.crash(second, DriverInPods.ATTACHER);
        lab.namespace("storage").awaitEvent("Back-off restarting failed container csi-attacher");
        lab.assertDataSafe();
    }
}
