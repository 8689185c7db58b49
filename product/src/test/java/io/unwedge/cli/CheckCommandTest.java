package io.unwedge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cluster.FakeApi;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The user has every permission. */
class CheckCommandTest {
    @TempDir
    Path home;

    private Predicate<String> allowed = review -> true;

    private String check(String... flags) throws IOException {
        StringWriter out = new StringWriter();
        try (FakeApi api = new FakeApi()) {
            api.always(
                    "POST", call -> call.reply(201, "{\"status\": {\"allowed\": " + allowed.test(call.body()) + "}}"));
            api.hold("""
                {'apiVersion': 'v1', 'kind': 'Node', 'metadata': {'name': 'node1'}, 'status': {'conditions': [{'type': 'Ready', 'status': 'True'}]}}
                """);
            int status = Main.run(
                    Stream.concat(Stream.of("check", "-s", api.url()), Stream.of(flags))
                            .toList(),
                    new Invocation(
                            "unwedge",
                            InputStream.nullInputStream(),
                            new PrintWriter(out),
                            new PrintWriter(out),
                            Map.of("HOME", home.toString()),
                            false));
            assertThat(status).as("%s", out).isZero();
        }
        return out.toString().replaceAll("\\s+", " ");
    }

    @Test
    void permissionsAloneAreNotAllThatItTakes() throws IOException {
        assertThat(check())
                .contains("no fence provider is configured", "no node access is configured", "No permission is lacking")
                .doesNotContain("Everything");
        JsonNode json = JsonMapper.shared().readTree(check("-o", "json"));
        assertThat(List.of(
                        json.at("/can/fix").asBoolean(),
                        json.at("/nodeAccess/ok").asBoolean(),
                        json.at("/ready").asBoolean()))
                .containsExactly(true, false, false);
    }

    @Test
    void asksForTheRightsOfEveryCommandAndConfinesTheCanarysJobsToOneNamespace() throws IOException {
        assertThat(JsonMapper.shared()
                        .readTree(check("-o", "json"))
                        .path("permissions")
                        .valueStream()
                        .map(right -> Stream.of("for", "verb", "resource", "namespace")
                                .map(field -> right.path(field).asString(""))
                                .collect(Collectors.joining(" "))
                                .strip()))
                .contains(
                        "diagnose get cronjobs",
                        "history create events default",
                        "history list volumerecoveries",
                        "canary create jobs default",
                        "canary patch persistentvolumes");
    }

    @Test
    void listsTheKubeletsFinerPermissionsForSomeoneWithoutTheProxy() throws IOException {
        assertThat(check()).doesNotContain("nodes/metrics");

        allowed = review -> !review.contains("\"proxy\"") && !review.contains("\"stats\"");
        assertThat(check())
                .contains("may get: nodes/healthz, nodes/log, nodes/metrics, nodes/pods", "may not get: nodes/stats");
        JsonNode json = JsonMapper.shared().readTree(check("-o", "json"));
        assertThat(json.path("insteadOfProxy")
                        .valueStream()
                        .map(right -> right.path("resource").asString() + " " + right.path("allowed")))
                .hasSize(5)
                .contains("nodes/metrics true", "nodes/stats false");
        assertThat(json.path("roles").asString()).contains("nodes/proxy").doesNotContain("nodes/stats");
    }

    @Test
    void nodeAccessIsTriedAndNotTakenOnTrust() throws IOException {
        Path fencing = Files.writeString(
                home.resolve("fencing.yaml"),
                "providers: [{name: p, machine: '{node}', timeout: 2m, command: {status: [sh, -c, echo on, '{machine}']}}]");
        assertThat(check("--fencing", fencing.toString(), "--node-exec", "false {node}"))
                .contains("cannot inspect node1", "Without node access")
                .doesNotContain("Without a fence", "Everything");
    }
}
