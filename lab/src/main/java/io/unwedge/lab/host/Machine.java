package io.unwedge.lab.host;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The machine that labs run on. */
public final class Machine {
    private static final Map<String, Path> INSTALLED = new ConcurrentHashMap<>();

    private Machine() {}

    /** Why no lab can run here, if so. */
    public static Optional<String> obstacle() {
        if (!System.getProperty("os.name").equals("Linux")) {
            return Optional.of("the lab needs Linux, and this is " + System.getProperty("os.name"));
        }
        if (new UnixSystem().getUid() != 0) {
            return Optional.of("the lab needs root, to make namespaces, mounts and loop devices");
        }
        return obstacleIn(Path.of("/sys/fs/cgroup"));
    }

    static Optional<String> obstacleIn(Path cgroups) {
        if (Files.isDirectory(cgroups.resolve("freezer"))) {
            return Optional.empty();
        }
        if (!Files.isWritable(cgroups.resolve("cgroup.subtree_control"))) {
            return Optional.of("the lab needs to make cgroups in " + cgroups + ", which is read-only or not mounted");
        }
        // Only the machine's own root has no type, and only it may both hold processes and hand controllers down.
        if (Files.exists(cgroups.resolve("cgroup.type"))
                && !Io.read(cgroups.resolve("cgroup.procs")).orElse("").isBlank()) {
            return Optional.of("the lab cannot use the cgroup controllers of a container that has processes in "
                    + cgroups + " itself: start the container with --cgroupns=host");
        }
        return Optional.empty();
    }

    public static void require() {
        obstacle().ifPresent(reason -> {
            throw new LabException(reason);
        });
    }

    /** Installs what is missing, and returns the folder of the Kubernetes binaries. */
    public static Path install(String kubernetesVersion) {
        require();
        return INSTALLED.computeIfAbsent(kubernetesVersion, version -> {
            Command.Result result = Command.run("bash", "-c", Io.resource("install"), "install", version);
            if (result.status() != 0) {
                throw new LabException(result.err().strip());
            }
            return Path.of(result.text());
        });
    }
}
