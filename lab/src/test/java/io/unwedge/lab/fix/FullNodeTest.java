package io.unwedge.lab.fix;

import static io.unwedge.lab.fix.Fixing.assertNothingLeftOpen;
import static io.unwedge.lab.fix.Fixing.changes;
import static io.unwedge.lab.fix.Fixing.fix;
import static io.unwedge.lab.fix.Fixing.killAfterEveryWrite;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.unwedge.lab.DriverInPods;
import io.unwedge.lab.Lab;
import io.unwedge.lab.Namespace;
import io.unwedge.lab.Pods;
import io.unwedge.lab.VolumeKind;
import io.unwedge.lab.Workload;
import io.unwedge.lab.junit.ClusterTest;
import io.unwedge.lab.junit.Outcome;
import io.unwedge.lab.junit.Unwedge;
import io.unwedge.lab.proxy.ApiProxy;
import io.unwedge.lab.proxy.Request;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Dead nodes with the workloads of a real cluster: each pod's recovery goes at its own pace. */
@Tag("long")
@ClusterTest
class FullNodeTest {
    private static void powerOff(Lab lab, String... nodes) {
        Stream.of(nodes).forEach(node -> lab.host(node).powerOff());
        Stream.of(nodes).forEach(lab::awaitNotReady);
    }

    private static String words(String text) {
        return text.replaceAll("\\s+", " ");
    }

    @Test
    void namesThePodsWithoutAPlaceAndEndsOnceTheOthersRun(Lab lab, Unwedge unwedge) {
        Namespace shop = lab.namespace("shop");
        Workload broker = shop.statefulSet("kafka")
                .on("node1")
                .withPod(Pods.avoids("peer"))
                .create();
        Workload db = shop.statefulSet("db").on("node1").create();
        Workload local = shop.statefulSet("local").localTo("node1").create();
        lab.kubectl(
                        "patch",
                        "node",
                        "node1",
                        "--subresource=status",
                        "-p",
                        "{\"status\":{\"capacity\":{\"example.com/card\":\"1\"}}}")
                .text();
        Workload big = shop.statefulSet("big")
                .withPod(pod -> pod.getContainers()
                        .get(0)
                        .setResources(new ResourceRequirementsBuilder()
                                .addToLimits("example.com/card", new Quantity("1"))
                                .build()))
                .create();
        List.of(broker, db, local, big).forEach(each -> each.awaitRunningOn("node1"));
        Workload peers = shop.deployment("peer")
                .volume(VolumeKind.NONE)
                .withPod(Pods.avoids("peer"))
                .create();
        peers.scale(2);
        lab.await(
                "a peer on each other node",
                () -> peers.pods().stream()
                                .filter(pod -> pod.getSpec().getNodeName() != null)
                                .count()
                        == 2);
        List<String> freed = List.of(broker.volume(), big.volume());
        powerOff(lab, "node1");

        Outcome outcome = unwedge.run(fix("node/node1", "--yes", "--node-is-off", "node1"))
                .expect(3);

        assertThat(words(outcome.out()))
                .contains(
                        "pod shop/kafka-0 has no place",
                        "pod shop/big-0 lacks room",
                        "pod shop/local-0 needs claim shop/local, which is local to node1",
                        "Done, but not every pod has a place",
                        "pod shop/kafka-0 has no node to go to",
                        "pod shop/db-0 runs on");
        assertThat(words(outcome.err())).contains("of 3 pods done after", "the deadline is in");
        assertThat(freed).allMatch(volume -> lab.attachments(volume).isEmpty());
        assertThat(changes(lab)).doesNotContain("delete pods local-0");
        assertNothingLeftOpen(lab, unwedge);

        peers.scale(1);
        broker.awaitRunningAwayFrom("node1");
        lab.assertDataSafe();
    }

    @Test
    void aRecoveryThatWaitsHoldsUpNoOtherPodAndNoOtherNode(Lab lab, Unwedge unwedge) {
        Workload slow = lab.namespace("slow")
                .statefulSet("db")
                .on("node1")
                .withPod(Pods.unreadyAwayFrom("node1"))
                .create();
        Workload neighbour =
                lab.namespace("neighbour").statefulSet("db").on("node1").create();
        Workload last = lab.namespace("last").statefulSet("db").on("node1").create();
        Workload elsewhere =
                lab.namespace("elsewhere").statefulSet("db").on("node2").create();
        List.of(slow, neighbour, last).forEach(each -> each.awaitRunningOn("node1"));
        elsewhere.awaitRunningOn("node2");
        powerOff(lab, "node1", "node2");

        Unwedge.Run first = unwedge.start("fix", "-n", "slow", "--yes", "--node-is-off", "node1", "--timeout", "20m");
        lab.await(
                "the first run to attend its journal, without the node's lock",
                () -> locks(lab).size() == 1 && locks(lab).get(0).startsWith("unwedge-recovery-"));
        Unwedge.Run second = unwedge.start(fix("-n", "neighbour", "--yes", "--node-is-off", "node1"));
        neighbour.awaitRunningAwayFrom("node1");
        assertThat(second.await().expect(0).out()).contains("Done and verified");
        assertThat(first.kill().wasKilled())
                .as("the first run was still waiting")
                .isTrue();

        Unwedge.Run third = unwedge.start("fix", "-A", "--yes", "--node-is-off", "node1,node2", "--timeout", "20m");
        last.awaitRunningOn("node3");
        elsewhere.awaitRunningOn("node3");
        slow.scale(0);
        assertThat(third.await().expect(0).out()).contains("Left half done");
        assertNothingLeftOpen(lab, unwedge);
        lab.assertDataSafe();
    }

    private static List<String> locks(Lab lab) {
        return lab.client().leases().inNamespace("kube-system").withLabel("unwedge.io/state").list().getItems().stream()
                .map(lease -> lease.getMetadata().getName())
                .toList();
    }

    @Test
    void theAttacherGoesFirstAndABatchSurvivesAKillAfterEachOfItsWrites(Lab lab, Unwedge unwedge) {
        DriverInPods driver = DriverInPods.install(lab, "node1");
        String attacher = driver.awaitLeader().getMetadata().getName();
        lab.kubectl("create", "priorityclass", "payments", "--value=1000").text();
        Namespace shop = lab.namespace("shop");
        List<Workload> all = List.of(
                shop.statefulSet("cart").on("node1").create(),
                shop.statefulSet("db").on("node1").create(),
                shop.statefulSet("pay")
                        .on("node1")
                        .withPod(pod -> pod.setPriorityClassName("payments"))
                        .create());
        all.forEach(each -> each.awaitRunningOn("node1"));
        powerOff(lab, "node1");

        assertThat(killAfterEveryWrite(unwedge, fix("-n", "shop", "--yes", "--node-is-off", "node1")))
                .isGreaterThanOrEqualTo(13);

        assertThat(changes(lab))
                .filteredOn(write -> write.startsWith("delete pods"))
                .containsExactly(
                        "delete pods " + attacher, "delete pods pay-0", "delete pods cart-0", "delete pods db-0");
        assertThat(lab.audit().productWrites())
                .filteredOn(write -> write.namespace().equals("storage"))
                .extracting(write -> write.verb() + " " + write.resource() + " " + write.status())
                .containsExactly("delete leases 200", "delete pods 200");
        all.forEach(each -> each.awaitRunningAwayFrom("node1"));
        assertNothingLeftOpen(lab, unwedge);
        lab.assertDataSafe();
    }

    @Test
    void aRunKilledInAWaveOfDeletesIsFinishedByTheNext(Lab lab, Unwedge unwedge) {
        Namespace shop = lab.namespace("shop");
        List<Workload> all = Stream.of("a", "b", "c", "d")
                .map(name -> shop.statefulSet(name).on("node1").create())
                .toList();
        all.forEach(each -> each.awaitRunningOn("node1"));
        powerOff(lab, "node1");
        String[] fix = fix("-n", "shop", "--yes", "--node-is-off", "node1");
        CompletableFuture<Unwedge.Run> run = new CompletableFuture<>();
        // The deletes of b and c are held until the run is dead, so d's arrives only if it does not wait for them.
        run.complete(unwedge.through(new ApiProxy.Interceptor() {
                    @Override
                    public boolean admit(Request request) {
                        boolean held = request.isWrite() && request.path().matches(".*/pods/[bc]-0");
                        if (held) {
                            run.join().command().await(Duration.ofMinutes(1));
                        }
                        return !held;
                    }

                    @Override
                    public boolean deliver(Request request, int status) {
                        if (request.isWrite() && request.path().endsWith("/pods/d-0")) {
                            run.join().command().kill();
                        }
                        return true;
                    }
                })
                .start(fix));

        assertThat(run.join().await().wasKilled()).isTrue();
        assertThat(changes(lab))
                .filteredOn(write -> write.startsWith("delete pods"))
                .containsExactly("delete pods a-0", "delete pods d-0");

        unwedge.run(fix).expect(0);

        all.forEach(each -> each.awaitRunningAwayFrom("node1"));
        assertThat(changes(lab))
                .filteredOn(write -> write.startsWith("delete pods"))
                .hasSize(4);
        assertNothingLeftOpen(lab, unwedge);
        lab.assertDataSafe();
    }
}
