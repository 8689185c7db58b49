package io.unwedge.lab.guest;

import io.unwedge.lab.Lab;
import io.unwedge.lab.cli.Main;
import io.unwedge.lab.host.Command;
import io.unwedge.lab.host.GuestHost;
import io.unwedge.lab.host.Io;
import io.unwedge.lab.junit.Repository;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** The guest as a contributor's machine, with the commands {@code lab} and {@code unwedge}. It does not join the outer cluster. */
final class InnerLab {
    private static final Duration PATIENCE = Duration.ofMinutes(45);
    private static final String JAVA = "java -XX:+UseSerialGC -XX:TieredStopAtLevel=1";

    /** Nothing is built or fetched inside. The lab insists on a fence agent, which no incident here runs. */
    private static final String MAKE_DISK = """
            mkdir -p "$0"/files/{bin,classes,jars} && cd "$0/files"
            cp "$1"/{etcd,kube-apiserver,kube-controller-manager,kube-scheduler,kubelet,kubectl} /usr/sbin/fence_redfish bin/
            cp "$2" unwedge.jar
            IFS=:
            for entry in $3; do
              if [ -d "$entry" ]; then cp -RL "$entry/." classes/; elif [ -f "$entry" ]; then cp "$entry" jars/; fi
            done
            mke2fs -q -t ext4 -O ^has_journal -d . ../disk.img 2G
            rm -r "$0/files"
            """;

    private static final String ENVIRONMENT = """
            export PATH=/opt/bin:$PATH LAB_KUBERNETES_BIN=/opt/bin LAB=/var/cache/unwedge-lab/lab-0
            export KUBECONFIG=$LAB/pki/admin.kubeconfig
            lab() { %1$s -cp '/opt/classes:/opt/jars/*' %2$s "$@"; }
            unwedge() { %1$s -jar /opt/unwedge.jar "$@"; }
            """.formatted(JAVA, Main.class.getName());

    private final Lab outer;
    private final GuestHost host;

    InnerLab(Lab outer) {
        this.outer = outer;
        this.host = new GuestHost(outer.folder());
    }

    void boot() {
        Guest.of(outer);
        Path folder = outer.folder().resolve("inner");
        Command.run(
                        "bash",
                        "-ec",
                        MAKE_DISK,
                        folder.toString(),
                        outer.folder().setting("BIN"),
                        Repository.productJar().toString(),
                        System.getProperty("java.class.path"))
                .text();
        // With -icount, a busy guest's clock advances by the instructions that it has run. So however slow the emulator
        // is, Kubernetes
        // sees a machine on which its own time limits hold.
        host.operate(
                "boot",
                "",
                "-m",
                "4096",
                "-icount",
                "shift=0",
                "-drive",
                "file=" + folder.resolve("disk.img") + ",format=raw,if=virtio,readonly=on");
        text("mount -r /dev/vdb /opt && ln -s /opt/bin/fence_redfish /usr/sbin/");
    }

    /** Runs a shell command line in the guest and returns its output; throws if it fails. */
    String text(String commandLine) {
        Command.Result result = Command.start(
                        Stream.concat(host.commandPrefix().stream(), Stream.of("sh", "-c", ENVIRONMENT + commandLine))
                                .toList(),
                        Map.of())
                .await(PATIENCE);
        Io.appendLine(outer.folder().resolve("log/inner.log"), "$ " + commandLine + "\n" + result.out() + result.err());
        return result.text();
    }
}
