package io.unwedge.reach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unwedge.cluster.FakeApi;
import io.unwedge.cluster.client.ApiClient;
import io.unwedge.host.NodeIdentity;
import io.unwedge.host.Repair;
import io.unwedge.host.RepairResult;
import io.unwedge.host.RepairResult.Outcome;
import io.unwedge.host.VolumeId;
import io.unwedge.node.NodeTool;
import io.unwedge.node.Protocol;
import io.unwedge.node.system.Host;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.guard.Fenced;
import io.unwedge.snapshot.Gap;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Uid;
import io.unwedge.snapshot.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeClientTest {
    private static final NodeIdentity NODE = NodeIdentity.named(new NodeName("node1"));
    private static final Uid POD = new Uid("11111111-1111-1111-1111-111111111111");
    private static final Repair RELEASE =
            new Repair.ReleaseMount(POD, new VolumeId("db", "d.example", "h/é 1"), List.of(POD), List.of(7));

    @TempDir
    private Path folder;

    private String script(String body) throws IOException {
        return "sh '" + Files.writeString(folder.resolve("way to node"), body) + "' {node}";
    }

    @Test
    void carriesARequestAndSkipsABanner() throws IOException {
        RepairResult done = new RepairResult(Outcome.DONE, "gone", List.of("unmount"), List.of());
        Files.writeString(folder.resolve("answer"), Protocol.write(new Protocol.Repaired(done)));
        String command = script(
                "cd \"$(dirname \"$0\")\"; echo \"$@\" >words; echo 'Welcome {to} node'; tee request; printf 'motd: '; cat answer");

        assertThat(client(command).repair(NODE, RELEASE, true)).isEqualTo(done);
        assertThat(folder.resolve("words")).hasContent("node1 node serve");
        assertThat(Protocol.readRequest(Files.readString(folder.resolve("request"))))
                .isEqualTo(new Protocol.Request(NODE, RELEASE, true));
    }

    @Test
    void aLostAnswerIsUnverifiedAndAGap() throws IOException {
        NodeClient reach = client(script("echo 'Connection closed' >&2; exit 255"));
        Snapshot.Builder into = new Snapshot.Builder();

        reach.inspect(NODE.node(), null, Instant.EPOCH, into);

        assertThat(reach.repair(NODE, RELEASE, false).outcome()).isEqualTo(Outcome.UNVERIFIED);
        assertThat(into.buildLive(Instant.EPOCH).gaps())
                .singleElement()
                .extracting(Gap::detail)
                .asString()
                .contains("status 255", "Connection closed");
    }

    /** Each line stands for what the far end of a login does. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "true | unwedge | echo 'sh: 1: unwedge: not found' >&2; exit 127",
                "true | unwedge | echo 'sudo: unwedge: command not found' >&2; exit 1",
                "true | sh | echo 'sudo: a password is required' >&2; exit 1",
                "true | sh | echo 'ops@node1: Permission denied (publickey).' >&2; exit 255",
                "true | sh | echo 'Host key verification failed.' >&2; exit 255",
                "true | sh | echo unwedge-listening; exit 255",
                "true | sh | echo unwedge-listening; echo unwedge-carry failed it has no tar",
                "true | sh | echo unwedge-listening; echo unwedge-carry ok s390x /nowhere",
                "true | unwedge | echo '{\"unwedgeNode\":1,\"rejected\":\"another boot\"}'",
                "true | unwedge | echo '{\"unwedgeNode\":2,\"rejected\":\"\"}'",
                "false | sh | echo 'ssh: connect to host node1 port 22: No route to host' >&2; exit 255",
                "false | unwedge | echo 'Error response from daemon: container is not running' >&2; exit 1"
            })
    void aMachineThatAnswersInAnyWayIsNotOff(boolean alive, String program, String login) throws IOException {
        Snapshot.Builder seen = new Snapshot.Builder();
        Stream.of(new Need.KubeletPing(NODE.node()), new Need.Power(NODE.node(), ""))
                .forEach(knock -> seen.add(Gap.of(knock, Gap.Why.SILENT, "")));

        client(script(login) + " " + program).inspect(NODE.node(), null, Instant.EPOCH, seen);

        assertThat(Fenced.silent(seen.buildLive(Instant.EPOCH), NODE.node()))
                .isInstanceOf(alive ? GuardResult.Refuse.class : GuardResult.Proven.class);
    }

    @ParameterizedTest
    @CsvSource({"PERSON, --node-exec, chart", "CONTROLLER, agent.enabled, --node"})
    void advisesOnlyWhatTheAskerCanDo(Asker asker, String advised, String notAdvised) throws IOException {
        NodeTool here = new NodeTool(Host.local(Host.PROBE_DEADLINE, Host.PATIENCE, null, List.of()));
        try (FakeApi api = new FakeApi();
                ApiClient cluster = api.client(null);
                NodeClient client = NodeClient.inCluster(here, cluster, null, null, "kube-system", null, asker)) {
            assertThat(client.repair(NODE, RELEASE, true).reason())
                    .contains(advised)
                    .doesNotContain(notAdvised);
        }
    }

    @Test
    void givesUpOnASilentCommand() throws IOException {
        NodeTransport way = new CommandTransport(CommandTemplate.parse(script("exec sleep 600")));

        assertThatThrownBy(() -> way.ask(new Protocol.Request(NODE, null, false), Duration.ofMillis(100)))
                .isInstanceOfSatisfying(
                        NodeUnreachable.class,
                        failure -> assertThat(failure.why()).isEqualTo(Gap.Why.SILENT));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-v", "a b", "a;b", "$HOME", ""})
    void runsNothingForANameThatNoNodeHas(String name) {
        assertThatThrownBy(() -> CommandTemplate.parse("ssh {node}").serveOn(new NodeName(name)))
                .isInstanceOf(NodeUnreachable.class);
    }

    @Test
    void splitsWordsAsAShellDoes() {
        assertThat(CommandTemplate.parse(" ssh  -o 'A b' \"c\\\"\\d\" e\\ f '' ops@{node}")
                        .words())
                .containsExactly("ssh", "-o", "A b", "c\"\\d", "e f", "", "ops@{node}");
        assertThatThrownBy(() -> client("ssh 'a")).isInstanceOf(UserError.class).hasMessageContaining("never closed");
    }

    @Test
    void rejectsAnotherVersionAndAnUnknownAction() {
        String request = Protocol.write(new Protocol.Request(NODE, RELEASE, false));

        assertThatThrownBy(() -> Protocol.readRequest(request.replace("Node\":1", "Node\":2")))
                .hasMessageContaining("one release");
        assertThatThrownBy(() -> Protocol.readRequest(request.replace("release-mount", "format")))
                .hasMessageContaining("no action \"format\"");
    }

    private static NodeClient client(String command) {
        return NodeClient.of(
                new NodeTool(Host.local(Host.PROBE_DEADLINE, Host.PATIENCE, null, List.of())), command, null);
    }
}
