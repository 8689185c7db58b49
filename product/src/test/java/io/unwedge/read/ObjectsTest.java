package io.unwedge.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unwedge.read.object.ApiObjects;
import io.unwedge.read.object.ItemRelay;
import io.unwedge.snapshot.Attachment;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Lease;
import io.unwedge.snapshot.Message;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectsTest {
    private static final String POD_YAML = """
            apiVersion: v1
            kind: Pod
            metadata:
              creationTimestamp: "2024-03-05T10:00:00Z"
              name: db-0
              namespace: shop
              uid: u-1
            spec:
              containers:
              - name: main
                args:
                - |
                  kind: Node
              nodeName: node1
              volumes:
              - name: data
                persistentVolumeClaim:
                  claimName: db
            status:
              phase: Pending
              podIP: ***HIDDEN***
            """;

    private final Inputs inputs = new Inputs();

    private static String item(String kind, String namespace, String name) {
        return "{\"kind\": \"%s\", \"metadata\": {\"namespace\": \"%s\", \"name\": \"%s\"}, \"status\": {}}"
                .formatted(kind, namespace, name);
    }

    private static String list(String... items) {
        return "{\"items\": [" + String.join(",\n", items) + "], \"kind\": \"List\"}\n";
    }

    @Test
    void readsAPod() {
        Pod pod = inputs.read(Inputs.POD_JSON).pod(Inputs.POD).orElseThrow();
        assertThat(pod.node()).isEqualTo(new NodeName("node1"));
        assertThat(pod.phase()).isEqualTo(Pod.Phase.PENDING);
        assertThat(pod.claims()).containsExactly(ObjectRef.claim("shop", "db"));
        assertThat(pod.meta().detail()).isEqualTo(Meta.Detail.FULL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"kubelet", "kubelet.exe"})
    void aPodsStatusIsDatedByItsKubeletsWritesAlone(String manager) {
        Pod pod = inputs.read("""
                {"kind": "Pod", "apiVersion": "v1", "spec": {"nodeName": "node1"},
                 "metadata": {"name": "db-0", "namespace": "shop", "managedFields": [
                  {"manager": "%s", "subresource": "status", "time": "2026-03-01T12:00:00Z"},
                  {"manager": "gate", "subresource": "status", "time": "2026-03-01T12:05:00Z"}]}}
                """.formatted(manager)).pods().get(0);
        assertThat(pod.statusWritten()).isEqualTo("2026-03-01T12:00:00Z");
    }

    @Test
    void aLeaseIsDatedByItsHolderAndByTheServer() {
        Lease lease = inputs.read("""
                {"kind": "Lease", "apiVersion": "coordination.k8s.io/v1",
                 "metadata": {"name": "node1", "namespace": "kube-node-lease",
                  "managedFields": [{"time": "2026-03-01T12:00:00Z"}, {"time": "2026-02-01T12:00:00Z"}]},
                 "spec": {"renewTime": "2026-03-01T11:50:00.250000Z"}}
                """).leaseOf(new NodeName("node1")).orElseThrow();
        assertThat(lease.renewed()).isEqualTo("2026-03-01T11:50:00.250Z");
        assertThat(lease.written()).isEqualTo("2026-03-01T12:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({
        "shop,    Pod,    shop,   1",
        "tenant,  Pod,    shop,   0",
        "default, Pod,    shop,   0",
        "default, Node,   '',     1",
        "tenant,  Node,   tenant, 0",
        "tenant,  Widget, tenant, 0"
    })
    void anEventCountsOnlyWhereKubernetesWouldStoreIt(String storedIn, String kind, String namespace, int messages) {
        String event = """
                {"kind": "Event", "apiVersion": "v1", "metadata": {"name": "e", "namespace": "%s"}, "type": "Warning",
                 "involvedObject": {"kind": "%s", "namespace": "%s", "name": "db"},
                 "reason": "FailedMount", "message": "transport endpoint is not connected"}
                """.formatted(storedIn, kind, namespace);

        assertThat(inputs.read(event).messages()).hasSize(messages);
    }

    @Test
    void everyWrappingGivesTheSamePod() {
        List<String> expected = Inputs.content(inputs.read(Inputs.POD_JSON));
        String kindless = Inputs.POD_JSON.replace(", \"kind\": \"Pod\", \"apiVersion\": \"v1\"", "");
        String yamlItem = "- " + POD_YAML.indent(2).substring(2);
        for (String text : List.of(
                list(Inputs.POD_JSON),
                "[" + kindless + "]",
                "{\"items\": [" + kindless + "], \"kind\": \"PodList\"}",
                list().strip() + Inputs.POD_JSON,
                POD_YAML,
                "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n---\n" + POD_YAML,
                "apiVersion: v1\nitems:\n" + yamlItem + "kind: List\n",
                "apiVersion: v1\nitems:\n" + yamlItem.indent(2) + "kind: List\n",
                yamlItem,
                POD_YAML.replace("  nodeName", "  ...\n  nodeName"))) {
            assertThat(Inputs.content(inputs.read(text))).as(text).isEqualTo(expected);
        }
        assertThat(inputs.warnings).isEmpty();
    }

    @Test
    void aListsKindMayFollowItemsThatDoNotTellTheirs() {
        Snapshot snapshot =
                inputs.read("{\"items\": [{\"metadata\": {\"name\": \"shop\"}}], \"kind\": \"NamespaceList\"}");
        assertThat(snapshot.count(Kind.NAMESPACE)).isEqualTo(1);
    }

    @Test
    void anotherGroupsNodeIsNotANode() {
        Snapshot snapshot =
                inputs.read("- apiVersion: longhorn.io/v1beta2\n  kind: Node\n  metadata:\n    name: node1\n");
        assertThat(snapshot.nodes()).isEmpty();
    }

    @Test
    void yamlScalarsFlowStyleAndAliases() {
        Attachment attachment = inputs.read("""
                kind: VolumeAttachment
                metadata: {name: csi-1, finalizers: [a, "b"]}
                spec:
                  attacher: disk.example.com # a comment
                  nodeName: 'node1'
                status:
                  attachError: &failure
                    message: 'rpc error: code = Internal desc = can''t
                      attach'
                  detachError: *failure
                """).attachments().get(0);
        assertThat(attachment.meta().finalizers()).containsExactly("a", "b");
        assertThat(attachment.attacher()).isEqualTo("disk.example.com");
        assertThat(attachment.detachError().message()).isEqualTo("rpc error: code = Internal desc = can't attach");
    }

    @Test
    void keepsOnlyTheMachinerysAnnotations() {
        Snapshot snapshot = inputs.read(POD_YAML.replace("  name: db-0\n", """
                name: db-0
                annotations:
                  kubectl.kubernetes.io/last-applied-configuration: secret
                  notunwedge.io/token: secret
                  unwedge.io/ignore: "true"
                """.indent(2)));
        assertThat(snapshot.pods().get(0).meta().annotations()).containsOnlyKeys("unwedge.io/ignore");
    }

    @Test
    void aMadeUpTerminatedStateIsNoRun() {
        String status = "\"Pending\", \"containerStatuses\": [{\"state\": {\"terminated\": {\"reason\": \"%s\"}}}]";
        assertThat(Stream.of("ContainerStatusUnknown", "Error")
                        .map(reason -> inputs.read(Inputs.POD_JSON.replace("\"Pending\"", status.formatted(reason))))
                        .map(snapshot -> snapshot.pods().get(0).everRan()))
                .containsExactly(false, true);
    }

    @Test
    void nowIgnoresADeletionDeadline() {
        Snapshot snapshot = inputs.read(Inputs.POD_JSON.replace(
                "\"uid\"",
                "\"deletionTimestamp\": \"2024-03-05T12:00:00Z\", \"deletionGracePeriodSeconds\": 3600, \"uid\""));
        assertThat(snapshot.now()).isEqualTo("2024-03-05T11:00:00Z");
    }

    @Test
    void eventsOfBothApisAreCountedOnceAndKeptWhereTheyMatter() {
        String warning = """
                {"kind": "Event", "apiVersion": "events.k8s.io/v1", "metadata": {"uid": "e1"}, "type": "Warning",
                 "regarding": {"kind": "Pod", "namespace": "shop", "name": "db-0"}, "reason": "FailedMount", "note": "no",
                 "eventTime": "2024-03-05T10:00:00.000001Z", "reportingController": "kubelet", "reportingInstance": "node1",
                 "series": {"count": 7, "lastObservedTime": "2024-03-05T10:09:00.000000Z"}}""";
        String chatter =
                "{\"kind\": \"Event\", \"metadata\": {\"uid\": \"e2\"}, \"type\": \"Normal\", \"reason\": \"Sync\"}";
        Snapshot snapshot = inputs.read(list(warning, warning, chatter));
        assertThat(snapshot.events()).isEqualTo(2);
        assertThat(snapshot.messages())
                .singleElement()
                .extracting(Message::subject, Message::node, Message::count, Message::last)
                .containsExactly(Inputs.POD, new NodeName("node1"), 7L, Instant.parse("2024-03-05T10:09:00Z"));
    }

    @Test
    void onlyARealListingCovers() {
        ObjectRef absent = ObjectRef.claim("shop", "absent");
        String claim = item("PersistentVolumeClaim", "shop", "a");
        String pod = item("Pod", "shop", "p");
        assertThat(inputs.read(claim).knownAbsent(absent)).isFalse();
        assertThat(inputs.read(list(claim, pod)).knownAbsent(absent)).isFalse();
        assertThat(inputs.read(list(pod, item("Pod", "other", "p"))).knownAbsent(absent))
                .isFalse();
        String dump = list(claim, pod, item("Pod", "shop", "q"));
        assertThat(inputs.read(dump).knownAbsent(absent)).isTrue();
        assertThat(inputs.read(dump).knownAbsent(ObjectRef.claim("other", "absent")))
                .isFalse();
        assertThat(inputs.read("$ kubectl get pod,pvc -l app=db -o json\n" + dump)
                        .knownAbsent(absent))
                .isFalse();
        assertThat(inputs.read(dump.replace("\"List\"", "\"List\", \"metadata\": {\"continue\": \"x\"}"))
                        .knownAbsent(absent))
                .isFalse();
        assertThat(inputs.bundle("b/cluster-resources/pvcs/shop.json", list()).knownAbsent(absent))
                .isTrue();
    }

    @Test
    void aLongListKeepsItsOrderAndEveryItemBeforeACut() {
        List<String> names = IntStream.range(0, ItemRelay.WITHOUT_A_THREAD + 555)
                .mapToObj(number -> "db-" + number)
                .toList();
        String items = names.stream()
                .map(name -> Inputs.POD_JSON.replace("db-0", name))
                .collect(Collectors.joining(","));
        for (String end : List.of("]}", ", {\"metadata\": {\"na")) {
            assertThat(inputs.read("{\"kind\": \"List\", \"items\": [" + items + end)
                            .pods())
                    .extracting(pod -> pod.ref().name())
                    .isEqualTo(names);
        }
    }

    @Test
    void aCutOffListKeepsWhatCameBeforeAndCoversNothing() {
        String whole = list(Inputs.POD_JSON, item("Pod", "other", "p"), item("Pod", "other", "q"));
        Snapshot snapshot = inputs.read(whole.substring(0, whole.length() - 50));
        assertThat(snapshot.pods()).hasSize(2);
        assertThat(snapshot.covers(Query.in(Kind.POD, "shop"))).isFalse();
        assertThat(snapshot.gaps()).hasSize(1);
        assertThat(inputs.warnings).singleElement().asString().contains("standard input", "cut off");
    }

    @Test
    void theLastItemOfACutOffYamlListIsNotFull() {
        Snapshot snapshot =
                inputs.read("apiVersion: v1\nitems:\n- " + POD_YAML.indent(2).substring(2));
        assertThat(snapshot.pods().get(0).meta().detail()).isEqualTo(Meta.Detail.DESCRIBED);
        assertThat(inputs.warnings).singleElement().asString().contains("cut off");
    }

    @Test
    void aTabInYamlIsAWarning() {
        inputs.read(POD_YAML.replace("  phase", "\tphase"));
        assertThat(inputs.warnings).singleElement().asString().contains("line 20", "tab");
    }

    @Test
    void anApiAnswerIsAddedWholeOrNotAtAll() throws IOException {
        String page =
                "{\"kind\": \"PodList\", \"metadata\": {\"continue\": \"next\"}, \"items\": [" + Inputs.POD_JSON + "]}";
        Snapshot.Builder builder = new Snapshot.Builder();
        for (String bad : List.of(page.substring(0, page.length() - 1), "{\"kind\": \"Status\"}", "<html>", "")) {
            assertThatThrownBy(() -> ApiObjects.read(Inputs.stream(bad), Kind.POD, builder))
                    .isInstanceOf(IOException.class);
        }
        assertThat(builder.buildLive(Instant.EPOCH).pods()).isEmpty();
        assertThat(ApiObjects.read(Inputs.stream(page), Kind.POD, builder).continueToken())
                .isEqualTo("next");
        assertThat(builder.buildLive(Instant.EPOCH).pods()).hasSize(1);
    }
}
