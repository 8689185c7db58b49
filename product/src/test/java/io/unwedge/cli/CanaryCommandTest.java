package io.unwedge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cluster.FakeApi;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the canary decides before it creates anything. The cluster tests run it in full. */
class CanaryCommandTest {
    private static final String CLAIM = "unwedge-canary-0123456789ab-x7k2p-scratch";
    private static final String UID = "5f2c9d10-aaaa-bbbb-cccc-000000000001";

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private FakeApi api;

    @BeforeEach
    void start() throws IOException {
        api = new FakeApi();
        api.always("selfsubjectaccessreviews", call -> call.reply(201, "{\"status\":{\"allowed\":true}}"));
        api.hold(
                "{'kind':'StorageClass','metadata':{'name':'fast'},'provisioner':'disk.example.com','reclaimPolicy':'Retain',"
                        + "'allowedTopologies':[{'matchLabelExpressions':[{'key':'zone','values':['a']}]}]}",
                "{'kind':'StorageClass','metadata':{'name':'local'},'provisioner':'kubernetes.io/no-provisioner'}",
                "{'kind':'CSINode','metadata':{'name':'down'},'spec':{'drivers':[{'name':'disk.example.com','nodeID':'1'}]}}");
        node("down", "'zone':'a'", "", "False");
        node("far", "'zone':'b'", "", "True");
        node("master", "'zone':'a'", "{'key':'node-role.kubernetes.io/control-plane','effect':'NoSchedule'}", "True");
        node("windows", "'zone':'a','kubernetes.io/os':'windows'", "", "True");
    }

    @AfterEach
    void stop() {
        api.close();
    }

    private void node(String name, String labels, String taint, String ready) {
        api.hold("{'kind':'Node','metadata':{'name':'" + name + "','labels':{" + labels + "}},'spec':{'taints':["
                + taint + "]},'status':{'conditions':[{'type':'Ready','status':'" + ready + "'}]}}");
    }

    private void released(String name, String claim) {
        api.hold("{'kind':'VolumeAttachment','metadata':{'name':'to-" + name
                + "'},'spec':{'nodeName':'far','source':{'persistentVolumeName':'" + name + "'}}}");
        api.hold("{'kind':'PersistentVolume','metadata':{'name':'" + name + "'},'spec':{'storageClassName':'fast',"
                + "'persistentVolumeReclaimPolicy':'Retain','claimRef':{'namespace':'default','name':'" + claim
                + "','uid':'"
                + UID + "'}},'status':{'phase':'Released'}}");
    }

    private int run(String flags) {
        return Main.run(
                List.of(("canary -s " + api.url() + " " + flags).split(" ", -1)),
                new Invocation(
                        "unwedge",
                        InputStream.nullInputStream(),
                        new PrintWriter(out),
                        new PrintWriter(err),
                        Map.of("KUBECONFIG", "no-such-kubeconfig"),
                        false));
    }

    private List<String> writes() {
        return api.requests().stream()
                .filter(request -> !request.startsWith("GET") && !request.endsWith("reviews"))
                .distinct()
                .toList();
    }

    @Test
    void aNodeThatWasNotTestedNeverReadsAsPassed() {
        assertThat(run("--storage-class fast -o json")).as("%s", err).isEqualTo(Exit.FINDINGS);

        JsonNode result = JsonMapper.shared().readTree(out.toString());
        assertThat(result.path("nodes").findValuesAsString("node")).containsExactly("down");
        assertThat(result.at("/nodes/0/cause").asString()).isEqualTo("undetermined");
        assertThat(result.path("skipped").findValuesAsString("node")).containsExactly("far", "master", "windows");
        assertThat(writes()).isEmpty();
        assertThat(run("--storage-class fast -l zone=b")).isEqualTo(Exit.REFUSED);
    }

    @Test
    void hasOnlyAnEarlierCanarysOwnVolumeDeleted() {
        released("pvc-" + UID, CLAIM);
        released("restored-by-hand", CLAIM);
        released("data-" + UID, "unwedge-canary-data");

        run("--storage-class fast far");

        assertThat(writes())
                .containsExactly(
                        "PATCH /api/v1/persistentvolumes/pvc-" + UID,
                        "DELETE /apis/storage.k8s.io/v1/volumeattachments/to-pvc-" + UID);
    }

    @Test
    void aNodeWithoutAnAttachSlotIsNotCalledNotReady() {
        node("full", "'zone':'a'", "", "True");
        api.hold(
                "{'kind':'CSINode','metadata':{'name':'full'},'spec':{'drivers':[{'name':'disk.example.com','allocatable':{'count':0}}]}}");

        assertThat(run("--storage-class fast full")).as("%s", err).isEqualTo(Exit.FINDINGS);

        assertThat(out.toString()).contains("attach-limit-reached").doesNotContain("not Ready");
    }

    @Test
    void startsNoPodOnceAVolumeWaitsForAClaim() {
        api.hold("{'kind':'PersistentVolume','metadata':{'name':'restored'},'spec':{'storageClassName':'fast'}}");
        api.once(
                "GET /api/v1/persistentvolumes",
                call -> call.reply(200, "{\"kind\":\"PersistentVolumeList\",\"metadata\":{},\"items\":[]}"));
        api.always("POST /apis/batch", call -> call.refuse(403, "no"));

        assertThat(run("--storage-class fast node/master")).as("%s", err).isEqualTo(Exit.REFUSED);

        assertThat(out.toString()).contains("restored");
        assertThat(writes()).isEmpty();
    }

    @Test
    void deletesAJobWhoseCreationWasNotAnswered() {
        api.once("POST /apis/batch", call -> call.cut("{"));

        assertThat(run("--storage-class fast node/master")).isEqualTo(Exit.USAGE);

        assertThat(writes())
                .last()
                .asString()
                .matches("DELETE .*/jobs/unwedge-canary-\\w+\\?propagationPolicy=Background");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-o json|missing required option: '--storage-class",
                "--storage-class local|has no provisioner",
                "--storage-class fast pod/db-0|TARGET is a node, not a pod",
                "--storage-class fast nowhere|node 'nowhere' not found",
                "--storage-class fast -l zone=c|no node has the labels",
                "--storage-class fast --size 1GB|is not a size",
                "--storage-class fast --parallel 0|--parallel must be",
                "--storage-class fast --stuck-after 0s|--stuck-after must be"
            })
    void refusesWithoutAWrite(String flags, String message) {
        assertThat(run(flags)).isEqualTo(Exit.USAGE);
        assertThat(err.toString()).contains(message).hasLineCount(1);
        assertThat(writes()).isEmpty();
    }
}
