package io.unwedge.lab.repair;

import static io.unwedge.lab.fix.Fixing.assertNothingLeftOpen;
import static io.unwedge.lab.fix.Fixing.awaitFinding;
import static io.unwedge.lab.fix.Fixing.fix;
import static io.unwedge.lab.repair.Repairing.NODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.lab.Incident;
import io.unwedge.lab.Lab;
import io.unwedge.lab.Scene;
import io.unwedge.lab.VolumeKind;
import io.unwedge.lab.host.Io;
import io.unwedge.lab.host.NamespaceHost;
import io.unwedge.lab.junit.ClusterTest;
import io.unwedge.lab.junit.LabSetup;
import io.unwedge.lab.junit.Needs;
import io.unwedge.lab.junit.SharedLab;
import io.unwedge.lab.junit.Unwedge;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lost metadata on a node that has neither Java nor Unwedge. */
@ClusterTest
@SharedLab
@Tag("long")
@LabSetup(nodes = 1)
class NothingInstalledTest {
    private static final String CAUSE = "volume-metadata-missing";

    @Test
    @Needs({"ssh", "/usr/sbin/sshd", "sudo"})
    void fixesOverSsh(Lab lab, Unwedge unwedge) {
        Scene scene = loseMetadata(lab, unwedge, "ssh");
        String ssh = startSshd(lab);

        assertThat(words(unwedge.run(fix("-n", "ssh", "--yes")).expect(3).out()))
                .contains("--node-exec 'ssh {node} sudo sh'", "--node-pod busybox");
        assertThat(words(unwedge.run(fix("-n", "ssh", "--yes", "--node-exec", ssh + " sudo unwedge"))
                        .expect(3)
                        .out()))
                .contains("end the command in sh");
        unwedge.run(fix("-n", "ssh", "--yes", "--node-exec", ssh + " sh")).expect(3);
        unwedge.run(fix("-n", "ssh", "--yes", "--node-exec", ssh + " sudo sh")).expect(0);

        assertThat(lab.log(NODE, "sshd")).contains("Accepted publickey for ops");
        assertMendedWithoutATrace(scene, unwedge);
    }

    @Test
    void fixesThroughAPodOfAStockImage(Lab lab, Unwedge unwedge) {
        Scene scene = loseMetadata(lab, unwedge, "stock");

        Unwedge.Run watch = unwedge.start("node/" + NODE, "--watch", "--node-pod", "lab.invalid/busybox:1");
        watch.awaitOutput(CAUSE);
        assertThat(lab.on(NODE, "ls /tmp")).contains("unwedge-");
        watch.interrupt();
        watch.await();
        assertThat(lab.on(NODE, "ls /tmp")).as("after Ctrl-C").doesNotContain("unwedge-");

        unwedge.run(fix("-n", "stock", "--yes", "--node-pod", "lab.invalid/busybox:1"))
                .expect(0);

        assertThat(lab.client().pods().inNamespace("kube-system").list().getItems())
                .isEmpty();
        assertMendedWithoutATrace(scene, unwedge);
    }

    /** A lab's hosts share the machine's files, so the node's own mounts hide some, and give it a /tmp of its own. */
    private static Scene loseMetadata(Lab lab, Unwedge unwedge, String namespace) {
        Path program = Path.of(Unwedge.configuredProgram().get(0));
        lab.on(
                NODE,
                "for folder in /usr/lib/jvm '%s' '%s' /tmp; do [ ! -d \"$folder\" ] || mount -t tmpfs none \"$folder\"; done"
                        .formatted(System.getProperty("java.home"), program.getParent()));
        assertThat(lab.host(NODE).run("java", "-version").status()).isEqualTo(127);
        assertThat(lab.host(NODE).run(program.toString(), "--version").status()).isEqualTo(127);
        Scene scene = Incident.METADATA_MISSING.cause(new Scene(lab.namespace(namespace), NODE, NODE, VolumeKind.DISK));
        awaitFinding(lab, unwedge, namespace, CAUSE);
        return scene;
    }

    /**
     * Returns the command that logs in as a user who may use sudo. Only the node's own mounts know that user. Both ends are in the lab's
     * network, and read none of the machine's keys or settings.
     */
    static String startSshd(Lab lab) {
        Path keys = Io.folder(lab.folder().resolve("ssh"));
        String address = new NamespaceHost(lab.folder(), NODE).address();
        lab.on(NODE, """
                set -e; cd '%s'; mkdir -p /run/sshd
                for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done
                echo "node $(cat host.pub)" >known
                install -m 644 user.pub /run/ops.pub
                { cat /etc/passwd; echo 'ops:x:4242:65534::/:/bin/sh'; } >/run/passwd
                printf 'root:*:::::::\\nops:*:::::::\\n' >/run/shadow
                printf 'Defaults env_reset,use_pty,!fqdn\\nops ALL=(ALL) NOPASSWD: ALL\\n' >/run/sudoers
                chmod 644 /run/passwd; chmod 440 /run/shadow /run/sudoers
                for file in passwd shadow sudoers; do mount --bind /run/$file /etc/$file; done
                /usr/sbin/sshd -f /dev/null -h "$PWD/host" -E /var/log/sshd.log -o ListenAddress=%s -o StrictModes=no \\
                  -o AuthorizedKeysFile=/run/ops.pub -o PasswordAuthentication=no </dev/null >/dev/null 2>&1
                """.formatted(keys, address));
        lab.await("sshd to listen", () -> lab.log(NODE, "sshd").contains("Server listening"));
        return ("%s on control ssh -F none -i %s/user -o UserKnownHostsFile=%s/known -o HostKeyAlias=node -o HostName=%s"
                        + " -o IdentityAgent=none -o BatchMode=yes ops@{node}")
                .formatted(lab.folder().resolve("bin/hosts"), keys, keys, address);
    }

    private static void assertMendedWithoutATrace(Scene scene, Unwedge unwedge) {
        Lab lab = scene.lab();
        assertThat(scene.namespace().exists()).isFalse();
        assertThat(lab.attachments(scene.workload("db").volume())).isEmpty();
        assertThat(lab.on(NODE, "ls /tmp /var/lib")).doesNotContain("unwedge-");
        lab.await(
                "Unwedge's processes on the node to end",
                () -> lab.on(NODE, "ps -eo args=")
                        .lines()
                        .noneMatch(line -> line.equals("sh") || line.contains("/tmp/unwedge-")));
        assertNothingLeftOpen(lab, unwedge);
        lab.assertDataSafe();
    }

    private static String words(String wrapped) {
        return wrapped.replaceAll("\\s+", " ");
    }
}
