package io.unwedge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.audit.HazardId;
import io.unwedge.cluster.FakeApi;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class AuditCommandTest {
    private record Result(int status, String out, String err) {
        JsonNode json() {
            return JsonMapper.shared().readTree(out);
        }

        List<String> hazards() {
            return json().path("hazards")
                    .valueStream()
                    .map(hazard -> hazard.path("id").asString() + " "
                            + hazard.path("subject").asString())
                    .toList();
        }
    }

    private final List<String> objects = new ArrayList<>();

    AuditCommandTest() {
        for (String node : List.of("node1", "node2")) {
            add("v1", "Node", "", node, "'status':{'conditions':[{'type':'Ready','status':'True'}]}");
            add("storage.k8s.io/v1", "CSINode", "", node, "'spec':{'drivers':[{'name':'disk'}]}");
        }
        database("shop", "db", "node1", true);
        database("blog", "db", "node2", true);
    }

    private void add(String version, String kind, String namespace, String name, String rest) {
        objects.add("{'apiVersion':'%s','kind':'%s',%s,'metadata':{'namespace':'%s','name':'%s','uid':'%5$s'}}"
                .formatted(version, kind, rest, namespace, name));
    }

    private void database(String namespace, String name, String node, boolean owned) {
        String volume = namespace + "-" + name;
        add("v1", "Namespace", "", namespace, "'spec':{}");
        add("apps/v1", "StatefulSet", namespace, name, "'spec':{'replicas':1}");
        add(
                "v1",
                "PersistentVolumeClaim",
                namespace,
                name,
                "'spec':{'volumeName':'" + volume + "'},'status':{'phase':'Bound'}");
        add(
                "v1",
                "PersistentVolume",
                "",
                volume,
                "'status':{'phase':'Bound'},'spec':{'accessModes':['ReadWriteOnce'],'csi':{'driver':'disk','volumeHandle':'"
                        + volume + "'}}");
        objects.add(
                ("{'apiVersion':'v1','kind':'Pod','metadata':{'namespace':'%s','name':'%s-0','uid':'%s','ownerReferences':"
                                + "[{'kind':'StatefulSet','name':'%2$s','uid':'%2$s','controller':%s}]},'status':{'phase':'Running'},"
                                + "'spec':{'nodeName':'%s','volumes':[{'name':'data','persistentVolumeClaim':{'claimName':'%2$s'}}]}}")
                        .formatted(namespace, name, volume, owned, node));
    }

    private Result run(String arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String dump =
                ("{'kind':'List','apiVersion':'v1','items':[" + String.join(",", objects) + "]}").replace('\'', '"');
        int status = Main.run(
                List.of(arguments.split(" ", -1)),
                new Invocation(
                        "unwedge",
                        new ByteArrayInputStream(dump.getBytes(StandardCharsets.UTF_8)),
                        new PrintWriter(out),
                        new PrintWriter(err),
                        Map.of("NO_COLOR", "1", "COLUMNS", "100"),
                        false));
        return new Result(status, out.toString(), err.toString());
    }

    @Test
    void passesWhereEveryPodMoves() {
        Result result = run("audit -f - -o json");

        assertThat(result.status()).as(result.toString()).isZero();
        assertThat(result.json().at("/nodes/0/node").asString()).isEqualTo("node1");
        assertThat(Stream.of("namespace", "name", "outcome", "reason")
                        .map(field ->
                                result.json().at("/nodes/0/pods/0/" + field).asString()))
                .containsExactly("shop", "db-0", "moves", "pod shop/db-0 fits on node2");
        assertThat(run("audit -f -").out())
                .contains("all 2 pods with a volume would move; no hazard", "fences were not checked");
    }

    @Test
    void failsOnAPodThatWouldNotMoveUnlessItIsOutOfScope() {
        database("shop", "bare", "node1", false);

        assertThat(run("audit -f -").status()).isEqualTo(1);
        assertThat(Stream.of("-n blog", "node/node2", "-n shop sts/db")
                        .map(scope -> run("audit -f - " + scope).status()))
                .containsOnly(0);
    }

    @Test
    void failsOnAHazardUntilItIsIgnored(@TempDir Path folder) throws IOException {
        Path fencing = Files.writeString(
                folder.resolve("fencing.yaml"),
                "providers: [{name: bmc, redfish: {}, nodes: [{name: node2, machine: 'https://192.0.2.1/redfish/v1/Systems/2'}]}]");

        assertThat(run("audit -f - -o json --fencing " + fencing).hazards()).containsExactly("no-fence node/node1");
        assertThat(run("audit -f - -o json --fencing none --ignore no-fence=node/node1")
                        .hazards())
                .containsExactly("no-fence node/node2");
        assertThat(run("audit -f - --fencing none").status()).isEqualTo(1);
        Result ignoring = run("audit -f - --fencing none --ignore no-fence");
        assertThat(ignoring.status()).isZero();
        assertThat(ignoring.out()).contains("ignored: no-fence");
    }

    @Test
    void aDetachThatIsAFenceNeedsConsentAndLeavesAHazardOnlyForThePodsThatItCannotStop(@TempDir Path folder)
            throws IOException {
        Path fencing = Files.writeString(
                folder.resolve("fencing.yaml"), "providers: [{name: san, exclusiveAttach: {drivers: [disk]}}]");
        objects.replaceAll(object -> object.replace(
                "'status':{'conditions'", "'status':{'volumesInUse':['kubernetes.io/csi/disk^any'],'conditions'"));
        objects.add("{'apiVersion':'storage.k8s.io/v1','kind':'VolumeAttachment',"
                + "'metadata':{'name':'a','uid':'a','finalizers':['external-attacher/disk']},'status':{'attached':true},"
                + "'spec':{'attacher':'disk','nodeName':'node1','source':{'persistentVolumeName':'shop-db'}}}");
        String audit = "audit -f - -o json --fencing " + fencing;

        Result result = run(audit);
        assertThat(result.json().at("/nodes/0/pods/0/outcome").asString()).isEqualTo("needs-consent");
        assertThat(result.hazards()).containsExactly("no-fence node/node2");
        assertThat(result.json().at("/hazards/0/summary").asString()).contains("blog/db-0", "no VolumeAttachment");
        assertThat(run(audit + " -n shop").status()).isEqualTo(1);
        assertThat(run(audit + " -n shop --allow disruptive").status()).isZero();
    }

    @Test
    void anAllowedLossIsNoLongerAMatterOfConsent() {
        database("shop", "bare", "node1", false);
        assertThat(run("audit -f - -n shop pod/bare-0 -o json --allow lossy")
                        .json()
                        .at("/nodes/0/pods/0/outcome")
                        .asString())
                .as("nothing recreates it")
                .isEqualTo("stays");
    }

    @Test
    void theOnlyNodeNeedsNoFence() {
        objects.removeIf(object -> object.contains("node2"));

        Result result = run("audit -f - -o json --fencing none");

        assertThat(result.hazards()).isEmpty();
        assertThat(result.json().at("/nodes/0/pods/0/reason").asString()).contains("has no other node");
    }

    @ParameterizedTest
    @CsvSource({
        "--ignore no-fense,unknown hazard",
        "-n shopp,not found",
        "node/node9,not found",
        "--fencing policy/default,needs a cluster"
    })
    void aMistakeDoesNotPassTheGate(String flags, String error) {
        Result result = run("audit -f - " + flags);

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(error).hasLineCount(1);
    }

    @Test
    void readsAClusterWithoutWritingAndSaysWhatItMayNotSee() throws IOException {
        try (FakeApi api = new FakeApi()) {
            api.hold(objects.stream()
                    .map(object -> object.replace("'namespace':'',", ""))
                    .toArray(String[]::new));
            String audit = "audit -o json -s " + api.url();
            assertThat(run(audit).hazards()).containsExactly("no-fence node/node1", "no-fence node/node2");
            assertThat(run(audit + " --ignore no-fence").status()).isZero();

            assertThat(run(audit + " -n shop cronjob/nightlyy").err()).contains("not found");

            api.always("csinodes", call -> call.refuse(403, "no"));
            Result partial = run(audit + " --ignore no-fence");

            assertThat(partial.status()).isEqualTo(3);
            assertThat(partial.json().path("missing").toString()).contains("csinodes");
            assertThat(api.requests())
                    .allMatch(request -> request.startsWith("GET ") || request.endsWith("/selfsubjectaccessreviews"));
        }
    }

    private Result underPolicy(String spec) throws IOException {
        try (FakeApi api = new FakeApi()) {
            api.hold(objects.stream()
                    .map(object -> object.replace("'namespace':'',", ""))
                    .toArray(String[]::new));
            api.always(
                    "recoverypolicies/default",
                    call -> call.reply(
                            200, ("{'metadata':{'name':'default'},'spec':{" + spec + "}}").replace('\'', '"')));
            return run("audit -n shop -o json --ignore no-fence -s " + api.url());
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'mode':'Recover'|moves|fits on node2",
                "'mode':'Recover','paused':true|needs-consent|is paused",
                "'mode':'Recover','namespaceSelector':{'matchLabels':{'a':'b'}}|needs-consent|namespaceSelector",
                "'mode':'Recover','nodeSelector':{'matchLabels':{'a':'b'}}|needs-consent|nodeSelector",
                "'mode':'Recover','brakes':{'standAsideTaints':['leaving']}|needs-consent|the taint leaving",
                "'paused':true|moves|fits on node2"
            })
    void aPodThatTheControllerWouldLeaveNeedsAPerson(String spec, String outcome, String reason) throws IOException {
        objects.set(0, objects.get(0).replace("'status'", "'spec':{'taints':[{'key':'leaving'}]},'status'"));

        Result result = underPolicy(spec);

        assertThat(result.json().at("/nodes/0/pods/0/outcome").asString()).isEqualTo(outcome);
        assertThat(result.json().at("/nodes/0/pods/0/reason").asString()).contains(reason);
        assertThat(result.status()).isEqualTo(outcome.equals("moves") ? 0 : 1);
    }

    @Test
    void thePolicyAllowsARiskOnlyWhereItRecoversDeadNodes() throws IOException {
        objects.replaceAll(
                object -> object.replace("'volumes':[", "'volumes':[{'name':'logs','hostPath':{'path':'/srv'}},")
                        .replace(
                                "'spec':{'nodeName'",
                                "'spec':{'containers':[{'name':'db','volumeMounts':[{'name':'logs','mountPath':'/srv'}]}],'nodeName'"));
        String lossy = "'causes':{'node-down-holding-volume':{'allow':['lossy']}}";

        assertThat(underPolicy("'mode':'Recover'").out()).contains("needs-consent");
        assertThat(underPolicy("'mode':'Recover'," + lossy).status()).isZero();
        assertThat(underPolicy(lossy).out()).contains("needs-consent", "only observes");
    }

    @Test
    void aStormHoldsAFailOverThatOnlyTheDetachFences() throws IOException {
        objects.replaceAll(object -> object.replace(
                "'status':{'conditions'", "'status':{'volumesInUse':['kubernetes.io/csi/disk^any'],'conditions'"));
        objects.add("{'apiVersion':'storage.k8s.io/v1','kind':'VolumeAttachment',"
                + "'metadata':{'name':'a','uid':'a','finalizers':['external-attacher/disk']},'status':{'attached':true},"
                + "'spec':{'attacher':'disk','nodeName':'node1','source':{'persistentVolumeName':'shop-db'}}}");
        String spec = "'mode':'Recover','allow':['disruptive'],"
                + "'fencing':{'providers':[{'name':'san','exclusiveAttach':{'drivers':['disk']}}]}";
        assertThat(underPolicy(spec).status()).isZero();

        add("v1", "Node", "", "node3", "'status':{'conditions':[{'type':'Ready','status':'Unknown'}]}");

        assertThat(underPolicy(spec).json().at("/nodes/0/pods/0/reason").asString())
                .contains("maxUnhealthyNodes");
    }

    @Test
    void aProviderThatFailsOrCallsAReadyNodeOffIsNoFence(@TempDir Path folder) throws IOException {
        Path fencing = Files.writeString(
                folder.resolve("fencing.yaml"),
                "providers: [{name: own, machine: '{node}', command: {status: [cat, '" + folder + "/{machine}']}}]");
        try (FakeApi api = new FakeApi()) {
            api.hold(objects.stream()
                    .map(object -> object.replace("'namespace':'',", ""))
                    .toArray(String[]::new));
            String audit = "audit -o json -s " + api.url() + " --fencing " + fencing;
            Files.writeString(folder.resolve("node1"), "on");
            assertThat(run(audit).hazards()).containsExactly("no-fence node/node2");

            Files.writeString(folder.resolve("node2"), "off");

            assertThat(run(audit).json().at("/hazards/0/summary").asString()).contains("although the Node is Ready");
        }
    }

    @Test
    void anArchiveGivesTheSameForecastsAsItsCluster(@TempDir Path folder) throws IOException {
        objects.replaceAll(object -> object.replace("'namespace':'',", "")
                .replace("'status':{'conditions'", "'status':{'allocatable':{'cpu':'1'},'conditions'")
                .replace(
                        "'spec':{'nodeName'",
                        "'spec':{'containers':[{'resources':{'requests':{'cpu':'600m'}}}],'nodeName'"));
        Path archive = folder.resolve("cluster.tar.gz");
        try (FakeApi api = new FakeApi()) {
            api.hold(objects.toArray(String[]::new));
            JsonNode live = run("audit -o json -s " + api.url()).json().path("nodes");
            assertThat(run("collect -o " + archive + " -s " + api.url()).status())
                    .isZero();

            assertThat(live.toString()).contains("too little cpu");
            assertThat(run("audit -o json -f " + archive).json().path("nodes")).isEqualTo(live);
            for (String command : List.of("audit -s " + api.url(), "audit -f " + archive, "-A -f " + archive)) {
                assertThat(run(command + " -o json")
                                .json()
                                .at("/cluster/server")
                                .asString(""))
                        .as(command)
                        .isEqualTo(api.url());
                assertThat(run(command + " -o html").out()).as(command).contains(api.url());
            }
        }
    }

    @Test
    void filesNameTheirClusterOnlyIfTheyAgreeOnIt(@TempDir Path folder) throws IOException {
        String line = "Kubernetes control plane is running at https://api.%s.example.com:6443\n";
        Files.writeString(folder.resolve("cluster-info.txt"), line.formatted("one"));
        String audit = "audit -o json -f - -f " + folder;
        assertThat(run(audit).json().at("/cluster/server").asString("")).isEqualTo("https://api.one.example.com:6443");

        Files.writeString(folder.resolve("other.txt"), line.formatted("two"));
        assertThat(run(audit).json().has("cluster")).isFalse();
    }

    @Test
    void aLiveAuditReadsTheAttachersLease() throws IOException {
        add("apps/v1", "Deployment", "shop", "disk-csi", "'spec':{'replicas':1}");
        add(
                "coordination.k8s.io/v1",
                "Lease",
                "shop",
                "external-attacher-leader-disk",
                "'spec':{'holderIdentity':'gone','leaseDurationSeconds':15,'renewTime':'2020-01-01T00:00:00.000000Z'}");
        try (FakeApi api = new FakeApi()) {
            api.hold(objects.stream()
                    .map(object -> object.replace("'namespace':'',", ""))
                    .toArray(String[]::new));
            Result result = run("audit -o json --ignore no-fence -s " + api.url());
            assertThat(result.json().at("/nodes/0/pods/0/reason").asString()).contains("leader Lease ran out");
            assertThat(result.status()).isEqualTo(1);
        }
    }

    @Test
    void textFitsOneScreenAndWideIsWhole() {
        IntStream.range(10, 70).forEach(number -> database("shop", "bare" + number, "node1", false));

        assertThat(run("audit -f - --fencing none").out().lines()).hasSizeLessThanOrEqualTo(40);
        assertThat(run("audit -f - -o wide").out()).contains("shop/bare69-0", "blog/db-0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "wide", "json", "yaml", "markdown", "html"})
    void aNameStaysTextInEveryFormat(String format) {
        database("shop", "<img>\\u001b[2J", "node1", false);

        Result result = run("audit -f - -o " + format);

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).contains("needs-consent", "[2J").doesNotContain("\u001b");
        if (format.equals("html") || format.equals("markdown")) {
            assertThat(result.out().replaceAll("`[^`]*`", "")).doesNotContain("<img>");
        }
    }

    @ParameterizedTest
    @EnumSource(HazardId.class)
    void explainHasEveryHazard(HazardId id) {
        assertThat(run("explain " + id.id()).out()).startsWith(id.id() + "\n").contains("When to accept it");
    }
}
