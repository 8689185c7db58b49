package io.unwedge.lab.guest;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.unwedge.lab.VolumeKind;
import io.unwedge.lab.Workload;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** A StatefulSet on the guest that writes to a volume of a real server. The volume's name is its namespace's. */
record Tenant(Guest guest, Server server, Workload workload, String volume) {
    /** It keeps its file open, so that what waits for a silent server is a write, and not a look-up. */
    private static final String WRITER = """
            trap exit TERM
            exec 3>/data/ledger
            line=0
            while :; do
              line=$((line + 1))
              echo $line | dd conv=fsync status=none >&3
              sleep 3 & wait
            done
            """;

    /** One line in each block after the first. */
    private static final String RAW_WRITER = """
            trap exit TERM
            line=0
            while :; do
              line=$((line + 1))
              echo $line | dd of=/dev/data bs=4096 seek=$line conv=notrunc,sync,fsync status=none
              sleep 3 & wait
            done
            """;

    private static final String IDLER = "trap exit TERM; sleep inf & wait";

    /** Does not wait for the pod. */
    static Tenant create(Guest guest, Server.Kind kind, String... mountOptions) {
        return running(kind == Server.Kind.RAW ? RAW_WRITER : WRITER, guest, kind, mountOptions);
    }

    /** One that leaves its volume alone. */
    static Tenant idle(Guest guest, Server.Kind kind) {
        return running(IDLER, guest, kind);
    }

    private static Tenant running(String command, Guest guest, Server.Kind kind, String... mountOptions) {
        Server server = guest.server(kind);
        String name = kind.name().toLowerCase(Locale.ROOT) + "-"
                + UUID.randomUUID().toString().substring(0, 6);
        Workload workload = guest.lab()
                .namespace(name)
                .statefulSet("db")
                .volume(kind == Server.Kind.RAW ? VolumeKind.BLOCK : VolumeKind.DISK)
                .withVolume(server.create(name + "-db", List.of(mountOptions)))
                .withPod(Tenant::pin)
                .command(command)
                .create();
        return new Tenant(guest, server, workload, name + "-db");
    }

    /** A second pod on the same claim, which does nothing with it. */
    Workload addIdleSharer() {
        Workload sharer = workload.namespace()
                .deployment("sharer")
                .claim("db")
                .withPod(Tenant::pin)
                .command(IDLER)
                .create();
        guest.await(sharer + " to run", sharer::isRunning);
        return sharer;
    }

    /** The host's network spares the emulator the network plugins. */
    private static void pin(PodSpec pod) {
        pod.setNodeSelector(Map.of("kubernetes.io/hostname", Guest.NODE));
        pod.setHostNetwork(true);
        pod.setAutomountServiceAccountToken(false);
    }

    String namespace() {
        return workload.namespace().name();
    }

    String uid() {
        return workload.pod().getMetadata().getUid();
    }

    /** As the server has it. */
    String ledger() {
        return server.read(volume, "ledger");
    }

    void awaitWrite() {
        guest.await(workload + " to run", workload::isRunning);
        if (server.kind() == Server.Kind.ISCSI || server.kind() == Server.Kind.RAW) {
            // When the target returns, the kernel fails a command that is older than six timeouts: three minutes by
            // default.
            guest.on("echo 3600 | tee /sys/block/sd*/device/timeout");
        }
        String before = ledger();
        guest.await(workload + " to write", () -> !ledger().equals(before));
    }

    /** Call it once the server is silent. */
    void awaitBlocked() {
        guest.await(workload + " to block", this::isBlocked);
    }

    boolean isBlocked() {
        if (workload.pods().isEmpty()) {
            return false;
        }
        // On NFS it can be the shell that waits, since closing its copy of the file flushes it.
        String blocked = "for pid in $(pgrep -x -r D 'dd|sh'); do grep -q " + uid().replace('-', '_')
                + " /proc/$pid/cgroup && exit 0; done; exit 1";
        return guest.host().run("sh", "-c", blocked).status() == 0;
    }

    /** The pod then sticks in Terminating, if its server is silent. */
    void stop() {
        workload.scale(0);
        guest.await(workload + " to be deleted", () -> workload.pods().stream().allMatch(Pod::isMarkedForDeletion));
    }

    void awaitGone() {
        guest.await(workload + " to be gone", () -> workload.pods().isEmpty());
    }

    /** Its first container still runs, and no line of its ledger is missing. */
    void assertWroteThroughout() {
        awaitWrite();
        List<String> lines = ledger().lines().toList();
        assertThat(lines)
                .isEqualTo(IntStream.rangeClosed(1, lines.size())
                        .mapToObj(String::valueOf)
                        .toList());
        assertThat(workload.pod().getStatus().getContainerStatuses().get(0).getRestartCount())
                .isZero();
    }

    /** With its superblock gone, only a socket can hold an old write, so the wait ends when none has anything to send. */
    void assertNothingLands(String checksum) {
        server.bringBack();
        guest.await("the sockets to drain", () -> !hasQueuedData());
        assertThat(server.checksum(volume)).as("what the server stores").isEqualTo(checksum);
        assertCanaryIntact();
    }

    /** Without what waits for Ceph's monitors, which is never a write. */
    boolean hasQueuedData() {
        return server.addresses().stream()
                .flatMap(address -> guest.on(
                                "ss --tcp --numeric --no-header exclude syn-sent dst " + address + " dport != :6789")
                        .lines())
                .anyMatch(line -> !line.split("\\s+", -1)[2].equals("0"));
    }

    /** The way out that a refusal names first: the write that waited lands, and the pod ends by itself. */
    void assertEndsOnceTheServerIsBack() {
        String stored = ledger();
        server.bringBack();
        awaitGone();
        assertThat(ledger()).startsWith(stored).isNotEqualTo(stored);
        assertCanaryIntact();
    }

    void assertCanaryIntact() {
        assertThat(server.read(volume, "canary")).isEqualTo(volume);
    }

    /** The arguments of {@code unwedge} that release its mount by hand. */
    List<String> release() {
        return List.of(
                "node",
                "repair",
                "release-mount",
                "--pod",
                uid(),
                "--volume",
                volume,
                "--allow",
                "lossy",
                "--yes",
                "-o",
                "json");
    }
}
