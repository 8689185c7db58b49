package io.unwedge.node;

import io.unwedge.node.system.Host;
import io.unwedge.node.system.MountInfo;
import io.unwedge.snapshot.Mount;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The image's {@code unwedge-node}: from a privileged container, starts {@code unwedge node} in the node's namespaces.
 *
 * <p>A JVM cannot change its mount namespace, so this one starts another through nsenter. The runtime has mounted the container's own
 * files somewhere on the node, and the second JVM runs from there, with the image's C library. So nothing is copied to the node, and the
 * pod needs no hostPath, whose copies of the node's mounts would keep volumes busy.
 */
public final class AgentEntry {
    private static final String NSENTER = "/usr/bin/nsenter";
    private static final String STAT = "/usr/bin/stat";

    /** A copy of the dynamic loader. A process is named after the file that it was started from, and later runs find a probe by its name. */
    private static final String LOADER_NAMED_STAT = "/opt/unwedge/loader/stat";

    private static final String HOST_PATH =
            "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/run/current-system/sw/bin";

    /** A process of the node, and where it sees the container's root. */
    private record Outside(long pid, String root) {}

    private AgentEntry() {}

    /** The first argument is the path of the script whose first line starts this. */
    public static void main(String[] arguments) throws InterruptedException {
        try {
            Outside outside = outside();
            ProcessBuilder builder = new ProcessBuilder(command(outside)).inheritIO();
            Stream.of(arguments).skip(1).forEach(builder.command()::add);
            builder.environment().put("PATH", HOST_PATH);
            builder.environment().put("LOCPATH", outside.root() + "/usr/lib/locale");
            System.exit(builder.start().waitFor());
        } catch (IOException failure) {
            System.err.println("unwedge: cannot enter the node: " + failure.getMessage());
            System.exit(2);
        }
    }

    /** Process 1, unless the runtime and the kubelet have a mount namespace of their own, as OpenShift can give them. */
    private static Outside outside() throws IOException {
        Mount own = mounts("self")
                .containing("/")
                .orElseThrow(() -> new IOException("/ is not in this process's mount table"));
        List<Long> candidates = new ArrayList<>(List.of(1L));
        Stream.iterate(
                        ProcessHandle.current().parent(),
                        Optional::isPresent,
                        each -> each.flatMap(ProcessHandle::parent))
                .forEach(ancestor -> candidates.add(ancestor.orElseThrow().pid()));
        for (long pid : candidates) {
            for (String root : placesOf(own, mounts(Long.toString(pid)))) {
                Path there = Path.of("/proc/" + pid + "/root" + root + NSENTER);
                if (Files.exists(there) && Files.isSameFile(there, Path.of(NSENTER))) {
                    return new Outside(pid, root);
                }
            }
        }
        throw new IOException("this must run as root in a privileged container, in a pod with hostPID");
    }

    /** Where another mount table shows the files of the container's root. A table that has them at / is the container's own. */
    static List<String> placesOf(Mount own, MountInfo table) {
        return table.stream()
                .filter(mount -> mount.device().equals(own.device()) && MountInfo.within(own.root(), mount.root()))
                .map(mount -> Path.of(
                                mount.path(), own.root().substring(mount.root().length()))
                        .toString())
                .filter(path -> !path.equals("/"))
                .toList();
    }

    private static List<String> command(Outside outside) throws IOException {
        String home = System.getProperty("java.home");
        LoadedLibraries libraries = LoadedLibraries.ofThisProcess();
        String folders = libraries.paths().stream()
                .map(path -> outside.root() + Host.parent(path))
                .distinct()
                .collect(Collectors.joining(":"));
        List<String> command = new ArrayList<>(List.of(
                NSENTER,
                "--target=" + outside.pid(),
                "--mount",
                "--net",
                "--uts",
                "--ipc",
                "--cgroup",
                "--",
                outside.root() + libraries.loader(),
                "--inhibit-cache",
                "--library-path",
                folders,
                outside.root() + home + "/bin/java"));
        command.addAll(LoadedLibraries.JAVA_OPTIONS);
        // Talos has no stat, and no mount can be probed without one.
        List<String> stat = List.of(
                outside.root() + LOADER_NAMED_STAT,
                "--inhibit-cache",
                "--library-path",
                folders,
                outside.root() + STAT);
        command.add("-D" + Host.LENT_STAT + "=" + String.join("\n", stat));
        command.addAll(List.of("--module=io.unwedge/io.unwedge.cli.Main", "node"));
        return command;
    }

    private static MountInfo mounts(String process) throws IOException {
        return MountInfo.parse(read("/proc/" + process + "/mountinfo"));
    }

    private static String read(String path) throws IOException {
        return new String(Files.readAllBytes(Path.of(path)), StandardCharsets.UTF_8);
    }
}
