package io.unwedge.lab.guest;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.unwedge.lab.Lab;
import io.unwedge.lab.host.Command;
import io.unwedge.lab.host.Folder;
import io.unwedge.lab.host.GuestHost;
import io.unwedge.lab.host.Host;
import io.unwedge.lab.host.Io;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A node with a kernel of its own: Debian's, under QEMU, with systemd, the journal and cgroup v2. */
public final class Guest {
    /** Generous, because the machine is emulated. */
    public static final Duration PATIENCE = Duration.ofMinutes(10);

    public static final String NODE = GuestHost.NAME;

    /** Takes the arguments of {@code unwedge}, and spares the emulator the start of a JVM. */
    public static final String PRODUCT = "unwedge-resident";

    private static final List<String> SCRIPTS =
            List.of("build", "debian", "image", "machine", "rbd", "servers", "share", "volume", "Resident.java");

    private final Lab lab;
    private final GuestHost host;

    private Guest(Lab lab) {
        this.lab = lab;
        this.host = new GuestHost(lab.folder());
    }

    /** Adds the guest to the lab unless it has one, and leaves it as it is. The first time, this builds the image. */
    public static Guest of(Lab lab) {
        Folder folder = lab.folder();
        for (String script : SCRIPTS) {
            Io.write(folder.resolve("bin/guest/" + script), Io.resource("/io/unwedge/lab/guest/" + script))
                    .toFile()
                    .setExecutable(true);
        }
        Guest guest = new Guest(lab);
        Command.run(folder.resolve("bin/guest/build").toString()).text();
        if (!Files.isDirectory(folder.resolve("hosts/" + NODE))) {
            guest.host.operate("add");
        }
        return guest;
    }

    public Lab lab() {
        return lab;
    }

    public Host host() {
        return host;
    }

    public boolean isOn() {
        return host.boot().isPresent();
    }

    /** Boots it if it is off, and returns when it takes pods. */
    public void start() {
        if (!isOn()) {
            pods().withGracePeriod(0).delete();
            lab.client().nodes().withName(NODE).delete();
            host.powerOn();
        }
        await(
                "the guest to take pods",
                () -> lab.isReady(NODE) && lab.node(NODE).getSpec().getTaints().isEmpty());
    }

    /** Afterwards {@code unwedge} and {@link #PRODUCT} are on the guest's PATH. */
    public void install(Path productJar) {
        host.operate("install", productJar.toString());
    }

    /** The value for {@code --node-exec}. */
    public String nodeExec() {
        return lab.folder().resolve("bin/hosts") + "  on {node} " + PRODUCT;
    }

    /** Runs a shell command line in the guest and returns its output; throws if it fails. */
    public String on(String commandLine) {
        return host.run("sh", "-c", commandLine).text();
    }

    public void await(String what, BooleanSupplier condition) {
        lab.await(what, PATIENCE, condition);
    }

    /** Asks systemd to power off, and returns what the console showed from then until QEMU ended. */
    public String shutDown() {
        int before = console().length();
        host.run("systemctl", "poweroff"); // the connection may end before the command does
        await("the guest to power off", () -> !isOn());
        return console().substring(before);
    }

    public String console() {
        return Io.read(lab.folder().resolve("log/guest-console.log")).orElse("");
    }

    /** Brings every server back, deletes the lab's StatefulSets and Deployments, and waits until the guest's volumes are unmounted. */
    public void clear() {
        for (Server.Kind kind : Server.Kind.values()) {
            if (kind.host(lab.folder()).boot().isPresent()) {
                kind.host(lab.folder()).plug();
            }
        }
        lab.kubectl("delete", "statefulsets,deployments", "--all", "--all-namespaces")
                .text();
        if (isOn()) {
            await("the guest to have no pods", () -> pods().list().getItems().isEmpty());
            await(
                    "the guest to unmount",
                    () -> host.mounts().stream().noneMatch(line -> line.contains(" /var/lib/kubelet/")));
        }
    }

    private FilterWatchListDeletable<Pod, PodList, PodResource> pods() {
        return lab.client().pods().inAnyNamespace().withField("spec.nodeName", NODE);
    }

    /** Starts the server unless it runs. */
    public Server server(Server.Kind kind) {
        return Server.start(this, kind);
    }
}
