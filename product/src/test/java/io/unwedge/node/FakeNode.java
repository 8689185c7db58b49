package io.unwedge.node;

import io.unwedge.host.Inspection;
import io.unwedge.host.NodeIdentity;
import io.unwedge.host.Repair;
import io.unwedge.host.RepairResult;
import io.unwedge.host.VolumeId;
import io.unwedge.node.inspect.Probes;
import io.unwedge.node.system.Host;
import io.unwedge.node.system.Programs;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Uid;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** A machine made of files in a folder: /proc, /sys and a kubelet's root. Its programs only record what they are asked. */
final class FakeNode implements Programs {
    static final String ROOT = "/var/lib/kubelet";
    static final Uid POD = new Uid("11111111-1111-1111-1111-111111111111");
    static final Uid OTHER = new Uid("22222222-2222-2222-2222-222222222222");
    static final VolumeId DB = new VolumeId("db", "disk.example", "vol-1");
    static final NodeIdentity NODE = new NodeIdentity(new NodeName("node1"), "boot-1", "");
    static final int HOST = 1;
    /** The process id of a probe that never ends. */
    static final int PROBE = 90;

    private final Path top;
    private final Map<Integer, List<String>> tables = new TreeMap<>();
    private final Map<Integer, Integer> namespaces = new TreeMap<>();
    final FakeTicker ticker = new FakeTicker();
    private int nextMount = 100;
    final List<String> commands = new ArrayList<>();
    final List<Integer> signalled = new ArrayList<>();
    /** Devices whose probe never ends. */
    final Set<String> silent = new HashSet<>();

    final Map<String, String> probeErrors = new HashMap<>();
    /** What stat says of links in /proc. */
    final Map<String, Integer> devicesOfLinks = new HashMap<>();

    /** What a command that starts so prints. */
    final Map<String, String> outputs = new HashMap<>();

    String typeOfLinks = "tmpfs";
    String mountOptions = "rw";
    String serverAddress = "192.0.2.9";
    Consumer<String> onCommand = command -> {};
    Consumer<Integer> onSignal = pid -> {};

    FakeNode(Path top) {
        this.top = top;
        process(9, "java", "S", HOST, null);
        link("/proc/self", "9");
        process(10, "kubelet", "S", HOST, null);
        mount(HOST, "8:1", "/", "ext4", "/dev/sda1");
        mount(HOST, "0:30", "/sys/fs/fuse/connections", "fusectl", "fusectl");
        file("/proc/sys/kernel/hostname", "Node1\n");
        file("/proc/sys/kernel/random/boot_id", "boot-1\n");
        file("/proc/uptime", "1000.00 1.00\n");
        directory(ROOT + "/pods");
    }

    NodeTool tool() {
        return new NodeTool(host());
    }

    Host host() {
        return new Host(
                top,
                this,
                Clock.fixed(Instant.parse("2026-01-02T03:04:05Z"), ZoneOffset.UTC),
                ticker,
                Duration.ofMillis(100),
                Duration.ofMillis(600),
                null,
                List.of());
    }

    Inspection inspect() {
        return tool().inspect();
    }

    RepairResult repair(Repair repair) {
        return tool().repair(NODE, repair, false);
    }

    void kubeletLogs(String... messages) {
        file(
                "/var/log/kubelet.log",
                Stream.of(messages)
                        .map(message -> "I0102 03:04:05.000006     10 kubelet.go:2549] " + message + "\n")
                        .collect(Collectors.joining()));
    }

    /** The kubelet says that it cannot end the pod. */
    void terminating(Uid pod) {
        kubeletLogs("\"Error syncing pod, skipping\" err=\"failed to \\\"KillPodSandbox\\\"\" podUID=\"" + pod + "\"");
    }

    static String folder(Uid pod, VolumeId volume) {
        return ROOT + "/pods/" + pod + "/volumes/kubernetes.io~csi/" + volume.name();
    }

    static String staging(VolumeId volume) {
        return ROOT + "/plugins/kubernetes.io/csi/" + volume.driver() + "/" + volume.stagingName();
    }

    /** A directory with valid metadata and an empty mount point. */
    void volumeDirectory(String directory, String mountPoint, VolumeId volume) {
        directory(directory + "/" + mountPoint);
        file(
                directory + "/vol_data.json",
                "{\"driverName\":\"" + volume.driver() + "\",\"volumeHandle\":\"" + volume.handle() + "\"}");
    }

    void staged(VolumeId volume, String device) {
        volumeDirectory(staging(volume), "globalmount", volume);
        mount(HOST, device, staging(volume) + "/globalmount", "ext4", "/dev/sdb");
    }

    void published(Uid pod, VolumeId volume, String device, String type, String source) {
        volumeDirectory(folder(pod, volume), "mount", volume);
        directory(ROOT + "/pods/" + pod + "/containers");
        mount(HOST, device, folder(pod, volume) + "/mount", type, source);
    }

    /** A whole disk, at this place below /sys/devices. */
    void disk(String name, String device, String parent) {
        String path = "/devices/" + parent + "/block/" + name;
        file("/sys" + path + "/dev", device);
        link("/sys/class/block/" + name, "../.." + path);
        link("/sys/dev/block/" + device, "../.." + path);
    }

    void process(int pid, String name, String state, int namespace, @Nullable Uid pod, String... arguments) {
        String base = "/proc/" + pid;
        file(
                base + "/stat",
                pid + " (" + name + ") " + state + " 1 0 0 0 0 0 0 0 0 0 0 0 0 0 20 0 1 0 " + pid * 10 + " 0");
        file(base + "/status", "Name:\t" + name + "\nUid:\t0\t0\t0\t0\n");
        file(
                base + "/cgroup",
                pod == null
                        ? "0::/system.slice/" + name + ".service\n"
                        : "0::/kubepods.slice/kubepods-pod" + pod.value().replace('-', '_') + ".slice/cri.scope\n");
        file(base + "/cmdline", name + "\0" + String.join("\0", arguments));
        link(base + "/ns/mnt", "mnt:[" + namespace + "]");
        link(base + "/ns/pid", "pid:[4026531836]");
        namespaces.put(pid, namespace);
        writeTables();
    }

    void end(int pid) {
        remove("/proc/" + pid + "/stat");
        namespaces.remove(pid);
    }

    void open(int pid, int descriptor, String path, int mount) {
        link("/proc/" + pid + "/fd/" + descriptor, path);
        file("/proc/" + pid + "/fdinfo/" + descriptor, "pos:\t0\nmnt_id:\t" + mount + "\n");
    }

    /** Returns the mount's id. */
    int mount(int namespace, String device, String path, String type, String source) {
        tables.computeIfAbsent(namespace, none -> new ArrayList<>())
                .add(++nextMount + " 1 " + device + " / " + path.replace(" ", "\\040") + " rw shared:1 - " + type + " "
                        + source + " " + mountOptions + ",addr=" + serverAddress + "\n");
        writeTables();
        return nextMount;
    }

    void unmount(String path) {
        tables.get(HOST).removeIf(line -> line.contains(" " + path + " "));
        writeTables();
    }

    private void writeTables() {
        namespaces.forEach((pid, namespace) ->
                file("/proc/" + pid + "/mountinfo", String.join("", tables.getOrDefault(namespace, List.of()))));
    }

    Path at(String path) {
        return top.resolve(path.substring(1));
    }

    void file(String path, String content) {
        change(path, () -> Files.writeString(at(path), content));
    }

    void directory(String path) {
        change(path, () -> Files.createDirectories(at(path)));
    }

    void link(String path, String target) {
        change(path, () -> {
            Files.deleteIfExists(at(path));
            Files.createSymbolicLink(at(path), Path.of(target));
        });
    }

    void remove(String path) {
        change(path, () -> Files.deleteIfExists(at(path)));
    }

    private void change(String path, IORunnable change) {
        try {
            Files.createDirectories(at(path).getParent());
            change.run();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The commands that could change something. */
    List<String> actions() {
        return commands.stream()
                .filter(command -> !command.matches("(stat|dmesg|journalctl|dmsetup status|dmsetup table) .*"))
                .toList();
    }

    @Override
    public Child start(List<String> words) {
        String command = String.join(" ", words);
        commands.add(command);
        onCommand.accept(command);
        Ended ended = new Ended(
                0,
                outputs.keySet().stream()
                        .filter(command::startsWith)
                        .map(outputs::get)
                        .findFirst()
                        .orElse(""));
        if (command.startsWith("stat --cached")) {
            ended = new Ended(
                    0,
                    String.join(
                            "\n",
                            words.stream()
                                    .filter(devicesOfLinks::containsKey)
                                    .map(link ->
                                            Probes.MARK + Probes.HOLDERS + " " + devicesOfLinks.get(link) + " " + link)
                                    .toList()));
        } else if (command.contains(" %T ")) {
            ended = new Ended(0, Probes.MARK + " " + typeOfLinks);
        } else if (command.startsWith("stat -f")) {
            String device = words.get(3).substring(Probes.MARK.length()).split(" ", 2)[0];
            if (silent.contains(device)) {
                return new Child(new CompletableFuture<>(), () -> {}, PROBE);
            }
            ended = probeErrors.containsKey(device)
                    ? new Ended(
                            1,
                            "stat: cannot read file system information for '" + words.get(4) + "': "
                                    + probeErrors.get(device))
                    : new Ended(0, Probes.MARK + device + " 4096 100 40 50 20");
        }
        return new Child(CompletableFuture.completedFuture(ended), () -> {}, 0);
    }

    @Override
    public void signal(int pid, boolean force) {
        signalled.add(pid);
        onSignal.accept(pid);
    }
}
