package io.unwedge.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.cluster.client.ApiClient;
import io.unwedge.diagnose.VolumeLabel;
import io.unwedge.fixture.World;
import io.unwedge.plan.Action;
import io.unwedge.plan.PlannedVolume;
import io.unwedge.plan.Quarantine;
import io.unwedge.plan.SteeringTaints;
import io.unwedge.recover.Actuator;
import io.unwedge.recover.Actuator.Effect;
import io.unwedge.snapshot.Attachment;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Lease;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Uid;
import io.unwedge.snapshot.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ApiWriterTest {
    private final FakeStore api = new FakeStore();
    private final ApiWriter writer = new ApiWriter(api.client(), repair -> {
        throw new AssertionError("no repair is due");
    });
    private final Node node;
    private final Pod pod;
    private final Workload job;
    private final Attachment attachment;
    private final Action.Release release;

    ApiWriterTest() throws IOException {
        World world = new World();
        world.disk("web").attachedTo("node1");
        world.disk("db").attachedTo("node1");
        world.node("node1").tainted("dedicated", "NoExecute");
        world.pod("batch-1").ofJob("batch", 2).creatingOn("node1");
        Snapshot snapshot = world.snapshot();
        node = snapshot.nodes().get(0);
        pod = snapshot.pods().get(0);
        job = snapshot.all(Kind.JOB, Workload.class).get(0);
        attachment = snapshot.attachments().get(0);
        release = new Action.Release(
                node, List.of(new PlannedVolume("db", world.disk("db").uniqueName(), List.of(), null, null)));
    }

    @AfterEach
    void stop() {
        api.close();
    }

    private static Action freeLease() {
        return new Action.FreeLease(new Lease(World.meta(Kind.LEASE, "leader"), "csi-0", null, null, Duration.ZERO));
    }

    @Test
    void aThrottledWriteIsNotSentAgainOnItsOldProof() throws IOException {
        try (FakeApi busy = new FakeApi();
                ApiClient client = busy.client(null)) {
            busy.once("/batch-1", call -> call.refuse(429, "slow down", "Retry-After", "0"));
            busy.once("/batch-1", call -> call.reply(200, "{}"));
            assertThat(new ApiWriter(client, repair -> null).apply(new Action.ForceDelete(pod)))
                    .isEqualTo(new Actuator.Result(Effect.TRY_AGAIN, "slow down"));
        }
    }

    @Test
    void aWavesWritesAreUnderWayTogetherAndAnsweredInItsOrder() throws IOException {
        Phaser arrived = new Phaser(2);
        try (FakeApi slow = new FakeApi();
                ApiClient client = slow.client(null)) {
            slow.once("/batch-1", call -> {
                arrived.arriveAndAwaitAdvance();
                call.refuse(409, "changed");
            });
            slow.once("/leader", call -> {
                arrived.arriveAndAwaitAdvance();
                call.reply(200, "{}");
            });
            assertThat(new ApiWriter(client, repair -> null)
                            .applyAll(List.of(new Action.ForceDelete(pod), freeLease())))
                    .extracting(Actuator.Result::effect)
                    .containsExactly(Effect.TRY_AGAIN, Effect.APPLIED);
        }
    }

    private FakeStore.Write sent(Action action) {
        api.answerNextWrite(200, "");
        assertThat(writer.apply(action).effect()).isEqualTo(Effect.APPLIED);
        return api.writes().get(api.writes().size() - 1);
    }

    @Test
    void everyKindOfActionIsSentOrHandedOn() {
        Quarantine mark = new Quarantine(Cause.STALE_ATTACHMENT, "", "r1", World.NOW, "", false);
        List<Action> requests = List.of(
                new Action.Cordon(node, mark),
                new Action.RestoreCordon(node, mark, true),
                new Action.Uncordon(node, true),
                new Action.Retaint(node, List.of(), List.of()),
                new Action.Probe(node, true),
                release,
                new Action.Tag(pod, "r1"),
                new Action.Evict(pod),
                new Action.ForceDelete(pod),
                new Action.MarkFailed(pod),
                new Action.Detach(attachment, VolumeLabel.named("db")),
                new Action.CreatePlaceholder(node.name(), mark),
                freeLease(),
                new Action.RemovePlaceholder(node),
                new Action.CreditRetry(job, new Uid("u"), true),
                new Action.ScaleToZero(job));
        requests.forEach(this::sent);

        assertThat(api.writes()).hasSameSizeAs(requests);
        assertThat(Stream.of(Action.class.getDeclaredClasses())
                        .filter(type -> type.isRecord() && Action.class.isAssignableFrom(type))
                        .filter(type -> !Action.Fencing.class.isAssignableFrom(type))
                        .filter(type -> requests.stream().noneMatch(type::isInstance)))
                .as("the actions that are no request to the API server")
                .containsExactlyInAnyOrder(Action.OnNode.class, Action.Note.class);
    }

    @Test
    void everyPatchCarriesTheVersionThatWasSeen() {
        Quarantine mark = new Quarantine(Cause.STALE_ATTACHMENT, "", "r1", World.NOW, "", false);
        for (Action action : List.of(
                new Action.Cordon(node, mark),
                new Action.RestoreCordon(node, mark, true),
                new Action.Uncordon(node, true),
                new Action.Retaint(node, List.of(), List.of()),
                new Action.Probe(node, true),
                new Action.MarkFailed(pod),
                new Action.CreditRetry(job, new Uid("u"), true),
                new Action.ScaleToZero(job))) {
            assertThat(sent(action).body().at("/metadata/resourceVersion").asString(""))
                    .as(action.verb())
                    .isEqualTo("1");
        }
    }

    @Test
    void everyDeleteCarriesTheUidAndTheVersion() {
        for (JsonNode options : List.of(
                sent(new Action.ForceDelete(pod)).body(),
                sent(new Action.Detach(attachment, VolumeLabel.named("db"))).body(),
                sent(new Action.RemovePlaceholder(node)).body(),
                sent(freeLease()).body(),
                sent(new Action.Evict(pod)).body().path("deleteOptions"))) {
            assertThat(options.at("/preconditions/uid").asString("")).hasSize(36);
            assertThat(options.at("/preconditions/resourceVersion").asString(""))
                    .isEqualTo("1");
        }
    }

    @Test
    void aReleaseTestsAndRemovesOneEntry() {
        FakeStore.Write write = sent(release);
        assertThat(write.line()).isEqualTo("PATCH /api/v1/nodes/node1/status");
        assertThat(write.body().values())
                .extracting(step ->
                        step.path("op").asString() + " " + step.path("path").asString())
                .containsExactly(
                        "test /metadata/resourceVersion",
                        "test /status/volumesInUse/1",
                        "remove /status/volumesInUse/1");
    }

    @Test
    void otherTaintsAndOthersCordonsStay() {
        assertThat(sent(new Action.Retaint(node, List.of(SteeringTaints.hard("r1")), List.of()))
                        .body()
                        .at("/spec/taints/0/timeAdded")
                        .asString(""))
                .isEqualTo(World.NOW.toString());
        assertThat(sent(new Action.Uncordon(node, false)).body().has("spec")).isFalse();
    }

    @Test
    void aPodThatIsFailedForItsNodeCountsAsDisrupted() {
        FakeStore.Write write = sent(new Action.MarkFailed(pod));
        assertThat(write.body().at("/status/conditions/0/type").asString("")).isEqualTo("DisruptionTarget");
        assertThat(write.contentType())
                .as("a plain merge would drop the other conditions")
                .contains("strategic-merge-patch");
    }

    @ParameterizedTest
    @CsvSource({
        "evict, 409, the object has been modified, TRY_AGAIN",
        "evict, 404, not found, TRY_AGAIN",
        "evict, 429, Cannot evict pod as it would violate the pod's disruption budget., DENIED",
        "evict, 429, Too many requests, TRY_AGAIN",
        "evict, 403, pods is forbidden, DENIED",
        "evict, 400, admission webhook denied the request, DENIED",
        "evict, 500, This pod has more than one PodDisruptionBudget, DENIED",
        "evict, 500, etcdserver: leader changed, UNKNOWN",
        "evict, 504, the request timed out, UNKNOWN",
        "release, 422, the server rejected our request due to an error in our request, TRY_AGAIN",
        "release, 422, admission webhook denied the request, DENIED",
        "release, 422, ValidatingAdmissionPolicy nodes with binding all denied request: no, DENIED"
    })
    void tellsWhatAFailureMeans(String verb, int status, String message, Effect effect) {
        api.answerNextWrite(status, message);
        assertThat(writer.apply(verb.equals("evict") ? new Action.Evict(pod) : release))
                .isEqualTo(new Actuator.Result(effect, message));
        assertThat(api.writes()).hasSize(1);
    }

    @Test
    void aLostAnswerIsUnknownAndTheWriteIsNotRepeated() {
        api.applyNextWriteButLoseItsAnswer();
        assertThat(writer.apply(new Action.ForceDelete(pod)).effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(api.writes()).hasSize(1);
    }
}
