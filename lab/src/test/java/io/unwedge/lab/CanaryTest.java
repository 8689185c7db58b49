package io.unwedge.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Status;
import io.unwedge.lab.host.Fault;
import io.unwedge.lab.junit.ClusterTest;
import io.unwedge.lab.junit.LabSetup;
import io.unwedge.lab.junit.Outcome;
import io.unwedge.lab.junit.Unwedge;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@ClusterTest
@Tag("long")
class CanaryTest {
    private static final String OBJECTS = "jobs,pods,pvc,pv,volumeattachments";

    private static String[] canary(String storageClass, String... more) {
        return Stream.concat(
                        Stream.of("canary", "--storage-class", storageClass, "--image", "lab.invalid/busybox:1"),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    private static String objects(Lab lab) {
        return lab.kubectl("get", OBJECTS, "-A", "-o", "name").text().strip();
    }

    private static void awaitNothingLeft(Lab lab) {
        lab.await(
                "the canary's objects to go",
                Duration.ofMinutes(5),
                () -> objects(lab).isEmpty());
    }

    private static void retainingClass(Lab lab) {
        lab.client().resource("""
                apiVersion: storage.k8s.io/v1
                kind: StorageClass
                metadata: {name: kept}
                provisioner: disk.lab.invalid
                reclaimPolicy: Retain
                parameters: {zonal: "true"}
                """).create();
    }

    private static List<String> causes(Outcome outcome) {
        return outcome.json()
                .path("nodes")
                .valueStream()
                .map(node -> node.path("node").asString() + " "
                        + (node.get("cause").isNull()
                                ? "passed"
                                : node.get("cause").asString()))
                .toList();
    }

    @Test
    void preemptsNoPodOfLowerPriority(Lab lab, Unwedge unwedge) {
        lab.namespace("batch");
        lab.client().resourceList("""
                apiVersion: scheduling.k8s.io/v1
                kind: PriorityClass
                metadata: {name: low}
                value: -10
                ---
                apiVersion: v1
                kind: LimitRange
                metadata: {name: defaults, namespace: batch}
                spec: {limits: [{type: Container, defaultRequest: {ephemeral-storage: 1Mi}}]}
                """).create();
        lowPod(lab, "node2", "1Mi", """
                {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname,
                  labelSelector: {matchExpressions: [{key: batch.kubernetes.io/job-name, operator: Exists}]}}]}}""");
        lowPod(
                lab,
                "node3",
                lab.node("node3")
                        .getStatus()
                        .getAllocatable()
                        .get("ephemeral-storage")
                        .toString(),
                "{}");

        Outcome outcome =
                unwedge.run(canary("disk", "-n", "batch", "-o", "json")).expect(0);

        assertThat(causes(outcome)).containsExactly("node1 passed", "node3 passed");
        assertThat(outcome.json().at("/skipped/0/reason").asString()).contains("anti-affinity");
        assertThat(objects(lab).lines()).containsExactly("pod/on-node2", "pod/on-node3");
    }

    private static void lowPod(Lab lab, String node, String disk, String affinity) {
        lab.client()
                .resource("""
                apiVersion: v1
                kind: Pod
                metadata: {name: on-%1$s, namespace: batch}
                spec:
                  nodeName: %1$s
                  priorityClassName: low
                  terminationGracePeriodSeconds: 0
                  affinity: %3$s
                  containers: [{name: idle, image: "lab.invalid/busybox:1", command: [sleep, 1d], resources: {requests: {ephemeral-storage: "%2$s"}}}]
                """.formatted(node, disk, affinity.replace('\n', ' ')))
                .create();
    }

    @Test
    void passesOnHealthyNodesUnderTheRestrictedLevelAndLeavesNothing(Lab lab, Unwedge unwedge) {
        lab.namespace("strict");
        lab.kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/enforce=restricted")
                .text();
        lab.cordon("node2");
        retainingClass(lab);

        Outcome late =
                unwedge.run(canary("zonal-disk", "-n", "strict", "-o", "json")).expect(0);

        assertThat(causes(late)).containsExactly("node1 passed", "node2 passed", "node3 passed");
        assertThat(late.json().at("/nodes/0/milliseconds").propertyNames())
                .containsExactly("provision", "schedule", "attach", "mount", "write", "detach", "delete");
        assertThat(objects(lab)).isEmpty();

        // This class binds at once, and node3 is in another zone than its default.
        assertThat(unwedge.run(canary("kept", "-n", "strict", "node/node3"))
                        .expect(0)
                        .out())
                .contains("1 of 1 node passed.");
        assertThat(objects(lab)).isEmpty();
        assertThat(lab.audit().productWrites())
                .extracting(write -> write.verb() + " " + write.resource())
                .containsOnly("create jobs", "delete jobs", "patch persistentvolumes");
        assertThat(lab.storageLog().violations()).isEmpty();
    }

    @Test
    @LabSetup(nodes = 4)
    void namesDeafKubeletsAndAHungAttachOnAnEmptyCluster(Lab lab, Unwedge unwedge) {
        lab.faults().deafen("node1", "nodes");
        lab.faults().hang(Fault.ATTACH, "node2");
        lab.faults().deafen("node3", "all");
        unwedge.run("-A").expect(0);

        Outcome outcome = unwedge.run(canary("disk", "--stuck-after", "45s", "-o", "json"))
                .expect(1);

        assertThat(causes(outcome))
                .containsExactly(
                        "node1 kubelet-volume-manager-stalled",
                        "node2 attach-hung",
                        "node3 kubelet-volume-manager-stalled",
                        "node4 passed");
        // The other nodes' attaches begin with the hung one, so they may all precede a freeze of the driver's
        // controller.
        assertThat(String.join(" ", outcome.json().findValuesAsString("confidence")))
                .matches("confirmed (likely|confirmed) confirmed");
        List<String> admitted = outcome.json().findValues("left").stream()
                .flatMap(JsonNode::valueStream)
                .map(left -> left.asString().replaceFirst(".*/", ""))
                .toList();
        assertThat(objects(lab).lines().map(name -> name.replaceFirst(".*/", "")))
                .as("only what a broken node holds")
                .isSubsetOf(admitted)
                .noneMatch(name -> name.startsWith("unwedge-canary"));

        lab.faults().healAll();
        lab.restartKubelet("node1");
        awaitNothingLeft(lab);
        assertThat(lab.storageLog().violations()).isEmpty();
    }

    @Test
    @LabSetup(nodes = 2)
    void leavesNothingAfterCtrlCOrAKill(Lab lab, Unwedge unwedge) {
        retainingClass(lab);
        Unwedge.Run interrupted = unwedge.start(canary("kept"));
        lab.await("a canary's Job", () -> objects(lab).contains("job"));
        interrupted.interrupt();
        assertThat(interrupted.await().out()).contains("the run was stopped");
        assertThat(objects(lab)).isEmpty();

        // Killed with both Jobs created. One of them can never finish, and its kubelet would not confirm a deletion.
        lab.faults().deafen("node2", "all");
        assertThat(unwedge.runKilledAtWrite(2, canary("disk", "--stuck-after", "10s"))
                        .wasKilled())
                .isTrue();
        assertThat(objects(lab)).contains("job");
        awaitNothingLeft(lab);

        // Killed before the volume exists, so that only the next run can have it deleted.
        assertThat(unwedge.runKilledAtWrite(1, canary("kept", "node1")).wasKilled())
                .isTrue();
        lab.await("the volume alone to be left", () -> objects(lab).matches("persistentvolume/\\S+"));
        unwedge.run(canary("kept", "node1")).expect(0);
        awaitNothingLeft(lab);
    }

    @Test
    @LabSetup(nodes = 1)
    void saysWhatStandsInItsWayAndTakesNoVolumeThatExists(Lab lab, Unwedge unwedge) {
        assertThat(unwedge.run(canary("none")).expect(2).err()).contains("storage class 'none' not found");
        assertThat(unwedge.run(canary("disk", "-n", "nowhere")).expect(2).err()).contains("nowhere", "not found");
        Path reader = lab.access().clusterWide("reader", Access.rule("get,list", "*"), Access.rule("create", "jobs"));
        assertThat(unwedge.as(reader).run(canary("disk")).expect(2).err())
                .contains("needs permission to delete jobs in namespace default");

        lab.namespace("full");
        lab.kubectl("create", "quota", "none", "-n", "full", "--hard=pods=0").text();
        assertThat(unwedge.run(canary("disk", "-n", "full")).expect(2).err())
                .contains("does not admit the canary's pod", "quota");

        lab.faults()
                .fail(Fault.STAGE, "node1", Status.Code.INTERNAL, "mount: wrong fs type, bad option, bad superblock");
        Outcome failed = unwedge.run(canary("disk", "--stuck-after", "30s")).expect(1);
        assertThat(failed.out()).contains("mount failed: bad-mount-options", "0 of 1 node passed; node1 failed.");
        lab.faults().healAll();

        lab.faults().hang(Fault.DETACH, "node1");
        assertThat(unwedge.run(canary("disk", "--stuck-after", "30s")).expect(1).out())
                .contains("detach failed: detach-failed", "Not removed yet");
        lab.faults().healAll();
        awaitNothingLeft(lab);

        lab.client().resource("""
                apiVersion: v1
                kind: PersistentVolume
                metadata: {name: restored}
                spec:
                  storageClassName: disk
                  capacity: {storage: 5Gi}
                  accessModes: [ReadWriteOnce]
                  csi: {driver: disk.lab.invalid, volumeHandle: restored}
                """).create();
        assertThat(unwedge.run(canary("disk")).expect(2).err()).contains("unclaimed PersistentVolumes (restored)");
        assertThat(objects(lab)).isEqualTo("persistentvolume/restored");
    }
}
