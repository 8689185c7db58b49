package io.unwedge.cluster.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unwedge.cause.Cause;
import io.unwedge.cluster.FakeStore;
import io.unwedge.diagnose.Evidence;
import io.unwedge.fixture.World;
import io.unwedge.plan.Fence;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Loss;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PlannedPod;
import io.unwedge.plan.PlannedVolume;
import io.unwedge.plan.Risk;
import io.unwedge.recover.Journals;
import io.unwedge.recover.StateUnavailable;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Uid;
import io.unwedge.snapshot.UniqueVolumeName;
import io.unwedge.snapshot.VolumeName;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class JournalsTest {
    /** As the first release stores it. Never change this text: every later release must read it. */
    private static final String VERSION_1 = """
            {"version":1,"id":"1a2b3c4d","outcome":"open","summary":"","updated":"2026-03-01T12:00:02Z",
             "plan":{"procedure":"fail-over","cause":"node-down-holding-volume","title":"fail over","made":"2026-03-01T12:00:00Z",
              "nodes":["node1"],
              "pods":[{"namespace":"shop","name":"db-0","uid":"p-1","risks":["lossy"],"owner":{"kind":"StatefulSet","name":"db","uid":"s-1"}}],
              "waiting":[{"namespace":"shop","name":"bare","uid":"p-2","risks":["safe"]}],
              "volumes":[{"name":"db","uniqueName":"kubernetes.io/csi/d^h","attachedAfter":"2026-03-01T11:00:00Z","plugins":["kubernetes.io/csi:d"]}],
              "replacements":[{"namespace":"shop","running":1,"owner":{"kind":"StatefulSet","name":"db","uid":"s-1"}}],
              "fence":{"node":"node1","by":"operator","at":"2026-03-01T12:00:00Z","lastHeartbeat":"2026-03-01T11:50:00.123456Z"},
              "steps":[{"text":"cordon node1","proof":"it is off","risks":["safe"],"command":["kubectl","cordon","node1"]}],
              "notes":[{"text":"readmit it","command":["unwedge","fix"]}],
              "facts":{"placeholder":"true"}},
             "entries":[{"verb":"cordon","target":"node1","text":"cordon node1","state":"not-applied","result":"no","at":"2026-03-01T12:00:01Z",
              "proof":[{"source":"lease","text":"silent"}]}]}""";

    private final FakeStore api = new FakeStore();
    private final ConfigMapJournals journals = new ConfigMapJournals(api.client(), "state");
    private final Journal journal = first();
    private final Journal closed = journal.close(Journal.Outcome.VERIFIED, "it \"runs\"\n", World.NOW);

    JournalsTest() throws IOException {}

    private static Journal first() {
        NodeName node = new NodeName("node1");
        Meta.Owner owner = new Meta.Owner("StatefulSet", "db", new Uid("s-1"));
        Plan.Draft draft = new Plan.Draft();
        draft.pods.add(new PlannedPod(
                ObjectRef.pod("shop", "db-0"), new Uid("p-1"), owner, List.of(Risk.LOSSY), List.of(), false));
        draft.waiting.add(new PlannedPod(
                ObjectRef.pod("shop", "bare"), new Uid("p-2"), null, List.of(Risk.SAFE), List.of(), false));
        draft.volumes.add(new PlannedVolume(
                "db",
                new UniqueVolumeName("kubernetes.io/csi/d^h"),
                List.of("kubernetes.io/csi:d"),
                World.ago(World.LONG_AGO),
                null));
        draft.replacements.add(new Plan.Replacement("shop", owner, 1));
        draft.steps.add(
                new Plan.Step("cordon node1", List.of(Risk.SAFE), "it is off", List.of("kubectl", "cordon", "node1")));
        draft.note("readmit it", "unwedge", "fix");
        draft.facts = draft.facts.with("placeholder", "true");
        Plan plan = draft.plan("fail-over", Cause.NODE_DOWN_HOLDING_VOLUME, "fail over", World.NOW, List.of(node))
                .withFence(new Fence(node, "operator", World.NOW, Instant.parse("2026-03-01T11:50:00.123456Z")));
        Journal.Entry entry = new Journal.Entry(
                "cordon",
                "node1",
                "cordon node1",
                List.of(new Evidence("lease", "silent")),
                Journal.State.NOT_APPLIED,
                "no",
                World.NOW.plusSeconds(1));
        return new Journal("1a2b3c4d", plan, List.of(entry), Journal.Outcome.OPEN, "", World.NOW.plusSeconds(2));
    }

    @AfterEach
    void stop() {
        api.close();
    }

    private void fails(Journals store, Journal saved, boolean lasting, String reason) {
        assertThatThrownBy(() -> store.save(saved))
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        StateUnavailable.class,
                        failure -> assertThat(failure.lasting()).isEqualTo(lasting));
    }

    @Test
    void readsVersionOneAlsoWithFieldsThatWereAddedLater() {
        assertThat(JournalFormat.read(VERSION_1)).isEqualTo(journal);
        assertThat(JournalFormat.read(VERSION_1.replace("\"title\"", "\"later\":[1],\"title\"")))
                .isEqualTo(journal);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "uid":"p-1",         |                  | plan.pods[0].uid is missing or malformed
            "uid":"p-1"          | "uid":null       | plan.pods[0].uid is missing or malformed
            "name":"db-0",       |                  | name is missing or malformed
            "running":1,         |                  | plan.replacements[0].running is missing or malformed
            "nodes":["node1"]    | "nodes":[null]   | plan.nodes[0] is missing or malformed
            "entries"            | "other"          | entries is missing or malformed
            {"placeholder":"true"} | null           | plan.facts is missing or malformed
            "placeholder":"true" | "placeholder":null | plan.facts.placeholder is missing or malformed
            2026-03-01T12:00:01Z | noon             | entries[0].at is missing or malformed
            "not-applied"        | "postponed"      | entries[0].state has a value that this release does not know
            "risks":["lossy"]    | "risks":[],"losses":[{"kind":"new"}] | plan.pods[0].losses[0] has a value that this release does not know
            "version":1,         |                  | it has no format version
            "silent"}]}]}        | "sil             | it is not complete JSON
            """)
    void namesTheFieldThatCannotBeRead(String part, @Nullable String replacement, String problem) {
        assertThatThrownBy(() -> JournalFormat.read(VERSION_1.replace(part, replacement == null ? "" : replacement)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(problem);
    }

    @Test
    void takesVersionOnesLossesFromTheNotesOnThatVeryPod() {
        String notes = Stream.of(
                        "nothing will recreate pod shop/db-0",
                        "pod shop/db-0 loses its emptyDir tmp",
                        "pod shop/db-01 loses its emptyDir other",
                        "once pod shop/db-0 is gone, Kubernetes deletes its claim kept",
                        "once pod shop/db-0 is gone, Kubernetes deletes its claim db, and with it volume pvc-1 and its data")
                .map(text -> "{\"text\":\"" + text + "\",\"command\":[]},")
                .collect(Collectors.joining());
        String lossy = VERSION_1.replace("\"notes\":[", "\"notes\":[" + notes);

        assertThat(JournalFormat.read(lossy).plan().pods().get(0).losses())
                .containsExactly(
                        new Loss.NotRecreated(),
                        new Loss.EmptyDirContents("tmp"),
                        new Loss.ErasedVolume("db", new VolumeName("pvc-1")));
        assertThat(JournalFormat.read(lossy.replace("lossy", "safe"))
                        .plan()
                        .pods()
                        .get(0)
                        .losses())
                .as("named in a safe plan, and so never approved")
                .isEmpty();
    }

    @Test
    void readsBackEveryKindOfLoss() {
        List<Loss> losses = List.of(
                new Loss.NotRecreated(),
                new Loss.EmptyDirContents("tmp"),
                new Loss.HostPathContents("/srv"),
                new Loss.ErasedVolume("db", new VolumeName("pvc-1")));
        assertThat(losses)
                .<Class<?>>map(Object::getClass)
                .containsExactlyInAnyOrder(Loss.class.getPermittedSubclasses());
        Plan.Draft draft = new Plan.Draft();
        draft.pods.add(
                new PlannedPod(ObjectRef.pod("shop", "db-0"), new Uid("p-1"), null, List.of(Risk.LOSSY), losses, true));
        Journal lossy = Journal.open("r", draft.plan("any", Cause.UNDETERMINED, "", World.NOW, List.of()));

        assertThat(JournalFormat.read(JournalFormat.write(lossy))).isEqualTo(lossy);
        assertThat(JournalFormat.write(lossy))
                .contains(
                        "\"kind\":\"not-recreated\"",
                        "{\"kind\":\"erased-volume\",\"claim\":\"db\",\"volume\":\"pvc-1\"}");
    }

    @ParameterizedTest
    @EnumSource(Cause.class)
    void readsBackWhatItWritesForEveryCause(Cause cause) {
        Journal bare =
                Journal.open("r", new Plan.Draft().plan("any", cause, "", World.NOW, List.of(new NodeName("n"))));
        assertThat(JournalFormat.read(JournalFormat.write(bare))).isEqualTo(bare);
    }

    @Test
    void anotherProcessReadsTheLastSave() throws StateUnavailable {
        journals.save(journal);
        journals.save(closed);
        assertThat(new ConfigMapJournals(api.client(), "state").list()).containsExactly(closed);
        journals.remove(List.of(closed));
        assertThat(journals.list()).isEmpty();
    }

    @Test
    void aLaterVersionOrABrokenJournalIsNamedAndNotSkipped() throws StateUnavailable {
        journals.save(journal);
        api.change(
                map -> map.putObject("data").put("journal.json", VERSION_1.replace("\"version\":1", "\"version\":2")));
        assertThatThrownBy(journals::list)
                .hasMessageContainingAll("configmap/unwedge-recovery-1a2b3c4d", "version 2", "later release");
        for (String broken :
                List.of("", "[]", VERSION_1.substring(0, 200), VERSION_1.replace("2026-03-01T12:00:02Z", "noon"))) {
            api.change(map -> map.putObject("data").put("journal.json", broken));
            assertThatThrownBy(journals::list)
                    .isInstanceOf(StateUnavailable.class)
                    .hasMessageContaining("configmap/unwedge-recovery-1a2b3c4d");
        }
    }

    @Test
    void goesOnAfterASaveWhoseAnswerWasLost() throws StateUnavailable {
        api.applyNextWriteButLoseItsAnswer();
        fails(journals, journal, false, "cannot reach");
        journals.save(closed);
        assertThat(journals.list()).containsExactly(closed);
    }

    @Test
    void neverOverwritesARunThatTookOver() throws StateUnavailable {
        journals.save(journal);
        ConfigMapJournals successor = new ConfigMapJournals(api.client(), "state");
        successor.list();
        successor.save(closed);
        assertThat(journals.list()).containsExactly(closed);
        fails(journals, journal, true, "someone else");
    }

    @Test
    void tellsAMissingRoleFromASickServer() {
        api.answerNextWrite(403, "configmaps is forbidden");
        fails(journals, journal, true, "unwedge check");
        api.answerNextWrite(503, "etcd is away");
        fails(journals, journal, false, "etcd is away");
    }

    @Test
    void aNamespaceThatTheCloudManagesTakesAnotherAndNoRole() {
        api.answerNextWrite(403, "GKE Warden authz: the namespace is managed and the verb is denied");
        fails(journals, journal, true, "--state-namespace");
    }
}
