package io.unwedge.reach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unwedge.host.NodeIdentity;
import io.unwedge.host.Repair;
import io.unwedge.host.RepairResult;
import io.unwedge.host.RepairResult.Outcome;
import io.unwedge.node.Protocol;
import io.unwedge.process.Deadline;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Uid;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The node is a shell on this machine, and the archive holds a script in place of Unwedge. */
@EnabledOnOs(OS.LINUX)
class CarriedTransportTest {
    private static final NodeIdentity NODE = NodeIdentity.named(new NodeName("node1"));
    private static final Repair REPAIR = new Repair.CleanOrphan(new Uid("11111111-1111-1111-1111-111111111111"));
    private static final RepairResult DONE = RepairResult.of(Outcome.DONE, "gone");

    @TempDir
    private Path folder;

    private Path onNode;

    @BeforeEach
    void makeTheNodesFolder() throws IOException {
        onNode = Files.createDirectory(folder.resolve("the node's tmp"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sh", "bash"})
    void copiesOnceForSeveralRequestsAndRemovesTheCopy(String shell) throws Exception {
        try (NodeClient client = client("echo Welcome; exec " + shell, answering(), CarriedTransport.IDLE)) {
            assertThat(client.repair(NODE, REPAIR, true)).isEqualTo(DONE);
            List<File> first = copies();
            assertThat(client.repair(NODE, REPAIR, false)).isEqualTo(DONE);

            assertThat(copies()).hasSize(1).isEqualTo(first);
            assertThat(Protocol.readRequest(Files.readString(folder.resolve("request"))))
                    .isEqualTo(new Protocol.Request(NODE, REPAIR, false));
        }
        assertThat(copies()).isEmpty();
    }

    @Test
    void theNodeRemovesAnAbandonedCopyAndOnlyAReadBringsAnother() throws Exception {
        try (NodeClient client = client("exec sh", answering(), Duration.ofSeconds(3))) {
            client.repair(NODE, REPAIR, true);
            assertThat(Deadline.in(Duration.ofMinutes(1)).poll(() -> copies().isEmpty()))
                    .isTrue();

            assertThat(client.repair(NODE, REPAIR, false).outcome()).isEqualTo(Outcome.REFUSED);
            assertThat(copies()).isEmpty();
            client.repair(NODE, REPAIR, true);
            assertThat(folder.resolve("starts")).hasContent("--version\n--version");
        }
    }

    @Test
    void runsNothingThatArrivedDamaged() throws Exception {
        try (NodeClient client = client("stdbuf -o0 tr '\\001' '\\002' | sh", answering(), CarriedTransport.IDLE)) {
            assertThat(client.repair(NODE, REPAIR, true).reason()).contains("arrived damaged");
            assertThat(folder.resolve("starts")).doesNotExist();
            assertThat(copies()).isEmpty();
        }
    }

    /** The folder above the copy is the node's /tmp or /var/lib. */
    @ParameterizedTest
    @ValueSource(strings = {"", "\\n"})
    void anAnswerThatIsCutShortRemovesNothing(String ending) throws Exception {
        Path others = Files.createFile(onNode.resolve("someone's data"));
        String login =
                "[ ! -e '%1$s/cut' ] || exec sh; touch '%1$s/cut'; printf \"unwedge-carry ok x86_64 %%s%2$s\" \"$TMPDIR\""
                        .formatted(folder, ending);
        try (NodeClient client = client(login, answering(), CarriedTransport.IDLE)) {
            assertThat(client.repair(NODE, REPAIR, true).outcome()).isEqualTo(Outcome.REFUSED);
        }
        assertThat(others).exists();
    }

    @Test
    void bringsNoCopyOnceItIsClosed() throws Exception {
        NodeClient client = client("exec sh", answering(), CarriedTransport.IDLE);
        client.close();

        assertThat(client.repair(NODE, REPAIR, true).outcome()).isEqualTo(Outcome.REFUSED);
        assertThat(copies()).isEmpty();
    }

    @Test
    void saysWhyACopyDoesNotRun() throws Exception {
        try (NodeClient client = client("exec sh", "echo Exec format error >&2; exit 126", CarriedTransport.IDLE)) {
            assertThat(client.repair(NODE, REPAIR, true).reason()).contains("does not run there: Exec format error");
            assertThat(copies()).isEmpty();
        }
    }

    @Test
    void aFailedLoginDeliversNothingAndALostAnswerMayHave() throws Exception {
        String login = "[ ! -e '%s/down' ] || { echo refused >&2; exit 255; }; exec sh".formatted(folder);
        try (NodeClient client = client(login, "exit 0", CarriedTransport.IDLE)) {
            client.repair(NODE, REPAIR, true);
            assertThat(client.repair(NODE, REPAIR, false).outcome()).isEqualTo(Outcome.UNVERIFIED);

            Files.createFile(folder.resolve("down"));
            assertThat(client.repair(NODE, REPAIR, false).outcome()).isEqualTo(Outcome.REFUSED);
            Files.delete(folder.resolve("down"));
        }
    }

    @Test
    @Tag("long")
    void thisProcessRunsFromItsOwnCopy() {
        CommandTransport shell = new CommandTransport(new CommandTemplate(List.of("env", "TMPDIR=" + onNode, "sh")));
        try (NodeClient client =
                new NodeClient(new CarriedTransport(shell, new NodeArchive(null), CarriedTransport.IDLE))) {
            RepairResult result = client.repair(new NodeIdentity(NODE.node(), "another-boot", ""), REPAIR, true);

            assertThat(result.reason()).contains("boot").doesNotContain("cannot copy");
        }
    }

    @Test
    void namesTheArchiveThatAnotherKindOfMachineNeeds() {
        assertThatThrownBy(() -> new NodeArchive(null).forMachine(NODE.node(), "s390x"))
                .hasMessageContainingAll("linux-s390x.tar.gz", "--node-archive");
    }

    @ParameterizedTest
    @CsvSource({
        "ssh {node} sudo sh, true",
        "docker exec -i {node} /bin/bash, true",
        "gcloud compute ssh {node} \"--command=sudo sh\", true",
        "ssh {node} sudo unwedge, false",
        "./on-node.sh, false",
        "my-ssh, false"
    })
    void knowsACommandThatEndsInAShell(String command, boolean shell) {
        assertThat(CommandTemplate.parse(command).endsInAShell()).isEqualTo(shell);
    }

    private String answering() throws IOException {
        Files.writeString(folder.resolve("answer"), Protocol.write(new Protocol.Repaired(DONE)));
        return "cd '%s'; if [ $1 = node ]; then head -n 1 >request; cat answer; else echo $1 >>starts; fi"
                .formatted(folder);
    }

    private NodeClient client(String login, String program, Duration idle) throws Exception {
        Path top = Files.createDirectory(folder.resolve("unwedge"));
        Files.writeString(top.resolve("unwedge"), "#!/bin/sh\n" + program + "\n")
                .toFile()
                .setExecutable(true);
        byte[] moreThanAPipeHolds = new byte[300_000];
        new Random(1).nextBytes(moreThanAPipeHolds);
        Files.write(top.resolve("runtime"), moreThanAPipeHolds);
        Path archive = folder.resolve("archive.tar.gz");
        new ProcessBuilder("tar", "-czf", archive.toString(), "-C", folder.toString(), "unwedge")
                .start()
                .waitFor();
        CommandTemplate command = new CommandTemplate(List.of("env", "TMPDIR=" + onNode, "sh", "-c", login));
        return new NodeClient(new CarriedTransport(new CommandTransport(command), new NodeArchive(archive), idle));
    }

    private List<File> copies() {
        return List.of(onNode.toFile().listFiles());
    }
}
